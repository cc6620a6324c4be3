/* SPIRV-Cross writes most subgroup operations only in its Vulkan dialect. So the module is first
 * rid of all that makes that dialect differ from OpenGL's, and then written in it. */
#include "compile/cross/cross.h"

#include "base/pool.h"
#include "base/text.h"
#include "compile/cross/passes.h"
#include "compile/spirv/spirv.h"

#include <spirv_cross_c.h>

#define HAS(feature) SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature)

/* SPIRV-Cross recurses once for each call, branch and loop, even where they only follow one
 * another. A step takes about 5 KiB of stack in version 2021.01. */
enum { SHALLOW_STEPS = 32, STACK_PER_STEP = 16 * KIB };

/* A variable that the program binds. */
typedef struct resource {
    uint32_t id;
    shoal_binding_kind kind;
    uint32_t binding;
    uint32_t elements;
    uint32_t reader; /* A second variable on the same units, or 0. */
} resource;

typedef struct translation {
    arena *memory;
    const cross_options *options;
    ARRAY(resource) resources;
    ARRAY(shoal_glsl_slot) slots;
    uint32_t units[SHOAL_BINDING_SAMPLED_TEXTURE + 1]; /* Taken so far, by kind. */
    uint32_t push_vectors;
    bool has_wide_atomics;
    bool has_volatile;
} translation;

shoal_features cross_features(uint32_t version)
{
    shoal_features all = HAS(SUBGROUPS) | HAS(SUBGROUP_CLUSTERS) | HAS(SUBGROUP_QUADS) |
                         HAS(SCALAR_LAYOUT) | HAS(UNIFORM_STD430);
    shoal_features later = HAS(CUBE_ARRAYS) | HAS(GATHER_OFFSETS);
    shoal_features desktop = HAS(F64) | HAS(I64) | HAS(I64_ATOMICS) | HAS(F32_ATOMIC_ADD) |
                             HAS(F64_ATOMIC_ADD) | HAS(IMAGES_1D) | HAS(EXTENDED_FORMATS) |
                             HAS(FORMATLESS_READS) | HAS(FORMATLESS_WRITES) | HAS(LEVEL_QUERIES);
    return all | (version > 310 ? later : 0) | (glsl_version_is_es(version) ? 0 : desktop);
}

static void list_resources(ir_module *m, translation *job)
{
    size_t count;
    const ir_resource *all = ir_find_resources(m, &count);
    for (const ir_resource *next = all; next < all + count; next++) {
        const ir_inst *variable = next->variable;
        if (variable->args[0] == SpvStorageClassPushConstant)
            continue;
        const ir_inst *type = ir_pointee(m, variable->id);
        resource found = {variable->id, ir_binding_kind(m, variable), next->binding,
                          type->op == SpvOpTypeArray ? (uint32_t)ir_length(m, type) : 1};
        if (found.kind == SHOAL_BINDING_SAMPLER && type->op == SpvOpTypeArray)
            ir_fail(m, SHOAL_ERROR_UNSUPPORTED, "OpenGL has no arrays of separate samplers");
        array_push_in(job->memory, &job->resources, found);
    }
}

static void prepare(ir_module *m, void *context)
{
    translation *job = context;
    if (job->options->keep_names)
        ir_part_struct_names(m);
    else
        ir_remove_names(m);
    job->has_wide_atomics = ir_has_capability(m, SpvCapabilityInt64Atomics);
    list_resources(m, job);
    if (glsl_version_is_es(job->options->version)) {
        const uint32_t *readers = ir_split_images(m);
        array_for_each (next, &job->resources)
            next->reader = readers[next->id];
    }
    job->push_vectors = ir_flatten_blocks(m);
    ir_strip_lines(m);
    if (job->options->for_nvidia)
        ir_pair_wide_numbers(m);
    ir_avoid_driver_faults(m);
    ir_unroll_wide_indices(m);
    ir_simplify_wide_casts(m);
    ir_simplify_wide_shifts(m);
    ir_pair_lone_textures(m);
    ir_forget_depth_types(m);
    ir_let_buffers_be_read(m);
    ir_imply_cube_levels(m);
    if (glsl_version_is_es(job->options->version)) {
        ir_raise_precision(m);
        ir_unroll_binding_arrays(m);
    }
    if (job->options->version == 310)
        ir_hide_precise_results(m);
    ir_demote_values(m);
    ir_unnest_continues(m);
    ir_hoist_counters(m);
    ir_nest_rows(m, true);

    /* Before version 1.4, SPIRV-Cross declares every variable and not only the entry point's. */
    m->version = (uint32_t)min_u64(m->version, 0x10300);
    ir_for_each (note, m, IR_DECORATIONS) {
        uint32_t which = note->args[note->op == SpvOpMemberDecorate ? 2 : 1];
        job->has_volatile |= which == SpvDecorationVolatile;
        if (note->op == SpvOpDecorate && which == SpvDecorationDescriptorSet)
            ir_remove(m, note);
    }
}

static const resource *find_resource(const translation *job, uint32_t id)
{
    array_for_each (next, &job->resources)
        if (next->id == id)
            return next;
    return NULL;
}

static shoal_status take_units(translation *job, spvc_compiler compiler, resource variable,
                               const resource *sampler)
{
    uint32_t *next_unit = &job->units[variable.kind];
    spvc_compiler_set_decoration(compiler, variable.id, SpvDecorationBinding, *next_unit);
    if (variable.reader)
        spvc_compiler_set_decoration(compiler, variable.reader, SpvDecorationBinding, *next_unit);
    for (uint32_t i = 0; i < variable.elements; i++) {
        shoal_glsl_slot slot = {variable.kind, (*next_unit)++, variable.binding, i,
                                sampler ? sampler->binding : SHOAL_GLSL_NONE};
        if (!array_push_in(job->memory, &job->slots, slot))
            return fail_no_memory();
    }
    return SHOAL_OK;
}

static shoal_status check(spvc_context context, spvc_result result)
{
    if (result == SPVC_ERROR_OUT_OF_MEMORY)
        return fail_no_memory();
    return result == SPVC_SUCCESS
               ? SHOAL_OK
               : fail(SHOAL_ERROR_UNSUPPORTED, "the kernel cannot be written for OpenGL: %s",
                      spvc_context_get_last_error_string(context));
}

static shoal_status assign_units(translation *job, spvc_context context, spvc_compiler compiler)
{
    bool has_textures = false;
    array_for_each (next, &job->resources) {
        has_textures |= next->kind == SHOAL_BINDING_TEXTURE;
        if (next->kind != SHOAL_BINDING_TEXTURE && next->kind != SHOAL_BINDING_SAMPLER)
            TRY(take_units(job, compiler, *next, NULL));
    }
    if (!has_textures)
        return SHOAL_OK;

    const spvc_combined_image_sampler *pairs;
    size_t count;
    TRY(check(context, spvc_compiler_build_combined_image_samplers(compiler)));
    TRY(check(context, spvc_compiler_get_combined_image_samplers(compiler, &pairs, &count)));
    for (size_t i = 0; i < count; i++) {
        const resource *texture = find_resource(job, pairs[i].image_id);
        if (!texture)
            return fail(SHOAL_ERROR_UNSUPPORTED,
                        "on OpenGL a texture cannot be held in a variable");
        resource pair = {pairs[i].combined_id, SHOAL_BINDING_SAMPLED_TEXTURE, texture->binding,
                         texture->elements};
        TRY(take_units(job, compiler, pair, find_resource(job, pairs[i].sampler_id)));
    }
    return SHOAL_OK;
}

static shoal_status configure(spvc_context context, spvc_compiler compiler, uint32_t version)
{
    const struct {
        spvc_compiler_option option;
        unsigned value;
    } rows[] = {
        {SPVC_COMPILER_OPTION_GLSL_VERSION, version},
        {SPVC_COMPILER_OPTION_GLSL_ES, glsl_version_is_es(version)},
        {SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true},
    };
    spvc_compiler_options options;
    TRY(check(context, spvc_compiler_create_compiler_options(compiler, &options)));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        TRY(check(context, spvc_compiler_options_set_uint(options, rows[i].option, rows[i].value)));
    return check(context, spvc_compiler_install_compiler_options(compiler, options));
}

static void replace_all(text *source, const char *old, const char *replacement)
{
    text result = {.failed = source->failed};
    const char *rest = text_string(source);
    for (const char *at; (at = strstr(rest, old)); rest = at + strlen(old))
        text_printf(&result, "%.*s%s", (int)(at - rest), rest, replacement);
    text_printf(&result, "%s", rest);
    text_free(source);
    *source = result;
}

/* Puts what OpenGL drivers know in place of Vulkan's extensions. SPIRV-Cross also leaves `volatile`
 * off a block, so where there was one, every coherent block gets it. */
static const char *respell(const translation *job, const char *written)
{
    text source = {0};
    text_printf(&source, "%s", written);
    replace_all(&source, "GL_EXT_shader_atomic_int64", "GL_NV_shader_atomic_int64");
    replace_all(&source, "GL_EXT_shader_atomic_float : require",
                "GL_NV_shader_atomic_float : require\n"
                "#extension GL_NV_shader_atomic_float64 : enable");
    if (job->has_volatile && !strstr(written, "volatile "))
        replace_all(&source, ") coherent ", ") coherent volatile ");
    const char *result = source.failed ? NULL : arena_string(job->memory, source.items);
    text_free(&source);
    return result;
}

typedef struct writing {
    spvc_compiler compiler;
    const char **source;
    spvc_result result;
} writing;

static void *run_compiler(void *user)
{
    writing *work = user;
    work->result = spvc_compiler_compile(work->compiler, work->source);
    return NULL;
}

static shoal_status compile(spvc_context context, spirv_code code, writing work)
{
    spirv_census found = spirv_count_branches(code);
    size_t steps = found.functions + found.most_branches;
    if (steps <= SHALLOW_STEPS)
        run_compiler(&work);
    else if (!run_on_stack(MIB + steps * STACK_PER_STEP, run_compiler, &work))
        return fail_no_memory();
    return check(context, work.result);
}

static shoal_status write_source(translation *job, spvc_context context, spirv_code code,
                                 const char **source)
{
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    const char *written = NULL;
    TRY(check(context, spvc_context_parse_spirv(context, code.words, code.count, &parsed)));
    TRY(check(context, spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed,
                                                    SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler)));
    TRY(configure(context, compiler, job->options->version));
    if (job->has_wide_atomics) {
        TRY(check(context, spvc_compiler_require_extension(compiler, "GL_NV_gpu_shader5")));
        TRY(check(context,
                  spvc_compiler_require_extension(compiler, "GL_EXT_shader_atomic_int64")));
    }
    TRY(assign_units(job, context, compiler));
    TRY(compile(context, code, (writing){compiler, &written}));
    *source = respell(job, written);
    return *source ? SHOAL_OK : fail_no_memory();
}

shoal_status cross_translate(arena *memory, spirv_code code, const cross_options *options,
                             shoal_glsl *result)
{
    translation job = {memory, options};
    TRY(ir_run(memory, code, prepare, &job, &code));

    spvc_context context;
    if (spvc_context_create(&context) != SPVC_SUCCESS)
        return fail_no_memory();
    const char *source = NULL;
    shoal_status status = write_source(&job, context, code, &source);
    spvc_context_destroy(context);
    *result = (shoal_glsl){source, job.slots.items, job.slots.count, job.push_vectors};
    return status;
}
