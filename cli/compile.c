/* shoal compile: a kernel as SPIR-V to ship, or as GLSL to read. */
#include "files.h"
#include "source.h"

/* In the order of --to's choices. */
typedef enum target { TO_SPIRV, TO_GLSL, TO_ESSL } target;

static bool write_module(const shoal_module *module, target to, const char *path)
{
    size_t count;
    const uint32_t *words = shoal_module_spirv(module, &count);
    if (to == TO_SPIRV)
        return write_files(&(output){path, {{(unsigned char *)words, count * sizeof *words}}}, 1);

    shoal_glsl *glsl;
    if (!succeeded(shoal_glsl_create(module, to == TO_ESSL ? 310 : 430, &glsl)))
        return false;
    bool done =
        write_files(&(output){path, {{(unsigned char *)glsl->source, strlen(glsl->source)}}}, 1);
    shoal_glsl_destroy(glsl);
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
    const char *problem = type_constants(parsed, env, &desc);
    if (problem)
        return fail(NULL, "%s", problem);
    if (!succeeded(shoal_module_compile(env, &desc, &module)))
        return false;
    print_warnings(module);
    bool done = spares_sources(module, path) &&
                write_module(module, choice < 0 ? TO_SPIRV : (target)choice, path);
    shoal_module_release(module);
    return done;
}
