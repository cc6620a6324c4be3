/* shoal compile: a kernel as SPIR-V to ship, or as GLSL to read. */
#include "files.h"
#include "source.h"

#include <spirv_cross_c.h>

/* In the order of --to's choices. */
typedef enum target { TO_SPIRV, TO_GLSL, TO_ESSL } target;

static const char *translate(spvc_context context, const uint32_t *words, size_t count, target to)
{
    spvc_parsed_ir ir;
    spvc_compiler compiler;
    spvc_compiler_options settings;
    spvc_variable_id sampler;
    const char *text;
    bool failed =
        spvc_context_parse_spirv(context, words, count, &ir) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, ir,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) ||
        spvc_compiler_create_compiler_options(compiler, &settings) ||
        spvc_compiler_options_set_uint(settings, SPVC_COMPILER_OPTION_GLSL_VERSION,
                                       to == TO_ESSL ? 310 : 430) ||
        spvc_compiler_options_set_bool(settings, SPVC_COMPILER_OPTION_GLSL_ES, to == TO_ESSL) ||
        spvc_compiler_install_compiler_options(compiler, settings) ||
        /* OpenGL has no texture without a sampler. */
        spvc_compiler_build_dummy_sampler_for_combined_images(compiler, &sampler) ||
        spvc_compiler_build_combined_image_samplers(compiler) ||
        spvc_compiler_compile(compiler, &text);
    return failed ? NULL : text;
}

static bool write_module(const shoal_module *module, target to, const char *path)
{
    size_t count;
    const uint32_t *words = shoal_module_spirv(module, &count);
    if (to == TO_SPIRV)
        return write_files(&(output){path, {{(unsigned char *)words, count * sizeof *words}}}, 1);

    spvc_context context;
    if (spvc_context_create(&context) != SPVC_SUCCESS)
        return fail(NULL, "out of memory");
    const char *text = translate(context, words, count, to);
    bool done = text ? write_files(&(output){path, {{(unsigned char *)text, strlen(text)}}}, 1)
                     : fail(shoal_module_label(module), "cannot be written for OpenGL: %s",
                            spvc_context_get_last_error_string(context));
    spvc_context_destroy(context);
    return done;
}

static bool spares_sources(const shoal_module *module, const char *path)
{
    size_t count;
    const char *const *sources = shoal_module_dependencies(module, &count);
    for (size_t i = 0; i < count; i++)
        if (is_same_file(sources[i], path))
            return fail(path, "the output would replace the kernel's own source");
    return true;
}

bool command_compile(const options *parsed)
{
    int choice = option_choice(parsed, OPTION_TO);
    const char *path = option_value(parsed, OPTION_OUTPUT);
    const shoal_env *env = deviceless_env(parsed);
    shoal_kernel_desc desc = describe_kernel(parsed);
    shoal_module *module;
    if (!type_constants(parsed, env, &desc) ||
        !succeeded(shoal_module_compile(env, &desc, &module)))
        return false;
    print_warnings(module);
    bool done = spares_sources(module, path) &&
                write_module(module, choice < 0 ? TO_SPIRV : (target)choice, path);
    shoal_module_release(module);
    return done;
}
