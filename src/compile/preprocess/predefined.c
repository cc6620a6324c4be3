/* The macros that a source can test without defining them. */
#include "compile/glsl/glsl.h"
#include "compile/preprocess/state.h"

#define NEEDS(feature) SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature)

/* An extension's macro says that a kernel may use it here, as it does under an OpenGL driver.
 * glslang would define every one that it can parse, whatever the device. */
static const struct {
    shoal_features needs;
    const char *names;
} extensions[] = {
    {0, GLSL_IMPLIED_EXTENSIONS
     "GL_ARB_enhanced_layouts GL_ARB_gpu_shader5 GL_ARB_shader_texture_image_samples "
     "GL_EXT_control_flow_attributes GL_EXT_gpu_shader5 GL_EXT_null_initializer "
     "GL_EXT_samplerless_texture_functions GL_EXT_shader_explicit_arithmetic_types "
     "GL_EXT_shader_explicit_arithmetic_types_float32 "
     "GL_EXT_shader_explicit_arithmetic_types_int32 GL_EXT_spirv_intrinsics "
     "GL_KHR_memory_scope_semantics GL_OES_shader_image_atomic"},
    {NEEDS(SUBGROUPS),
     "GL_KHR_shader_subgroup_basic GL_KHR_shader_subgroup_vote GL_KHR_shader_subgroup_arithmetic "
     "GL_KHR_shader_subgroup_ballot GL_KHR_shader_subgroup_shuffle "
     "GL_KHR_shader_subgroup_shuffle_relative"},
    {NEEDS(SUBGROUP_CLUSTERS), "GL_KHR_shader_subgroup_clustered"},
    {NEEDS(SUBGROUP_QUADS), "GL_KHR_shader_subgroup_quad"},
    {NEEDS(SUBGROUP_EXTENDED_TYPES) | NEEDS(I8), "GL_EXT_shader_subgroup_extended_types_int8"},
    {NEEDS(SUBGROUP_EXTENDED_TYPES) | NEEDS(I16), "GL_EXT_shader_subgroup_extended_types_int16"},
    {NEEDS(SUBGROUP_EXTENDED_TYPES) | NEEDS(I64), "GL_EXT_shader_subgroup_extended_types_int64"},
    {NEEDS(SUBGROUP_EXTENDED_TYPES) | NEEDS(F16), "GL_EXT_shader_subgroup_extended_types_float16"},
    {NEEDS(I8), "GL_EXT_shader_explicit_arithmetic_types_int8"},
    {NEEDS(I16), "GL_EXT_shader_explicit_arithmetic_types_int16"},
    {NEEDS(I64), "GL_EXT_shader_explicit_arithmetic_types_int64 GL_ARB_gpu_shader_int64"},
    {NEEDS(F16), "GL_EXT_shader_explicit_arithmetic_types_float16"},
    {NEEDS(F64), "GL_EXT_shader_explicit_arithmetic_types_float64 GL_ARB_gpu_shader_fp64"},
    {NEEDS(STORAGE_8BIT), "GL_EXT_shader_8bit_storage"},
    {NEEDS(STORAGE_16BIT), "GL_EXT_shader_16bit_storage"},
    {NEEDS(I64_ATOMICS), "GL_EXT_shader_atomic_int64"},
    {NEEDS(F32_ATOMIC_ADD), "GL_EXT_shader_atomic_float"},
    {NEEDS(F32_ATOMIC_MIN_MAX), "GL_EXT_shader_atomic_float2"},
    {NEEDS(BUFFER_ADDRESSES),
     "GL_EXT_buffer_reference GL_EXT_buffer_reference2 GL_EXT_buffer_reference_uvec2"},
    {NEEDS(SCALAR_LAYOUT), "GL_EXT_scalar_block_layout"},
};

static void define_as_one(preprocessor *pp, pp_token name)
{
    pp_token *line = arena_new_array(&pp->c->memory, pp_token, 2);
    line[0] = name;
    line[1] = (pp_token){"1", 1, PP_NUMBER, true};
    pp_define(pp, (pp_tokens){line, 2});
}

/* Macros stand in for these constants so that glslang's own limits can be left wide open: its
 * message about a workgroup that is too large names neither the need nor the limit. */
static void define_limit(preprocessor *pp, const char *name, shoal_limit first)
{
    int values[3];
    for (size_t i = 0; i < 3; i++)
        values[i] = (int)min_u64(pp->env->limits[first + i], INT32_MAX);
    pp_define_text(
        pp, name,
        arena_printf(&pp->c->memory, "ivec3(%d, %d, %d)", values[0], values[1], values[2]));
}

void pp_define_version(preprocessor *pp)
{
    const char *cursor = "__VERSION__ GL_core_profile GL_ES GL_es_profile";
    for (pp_token name; (name = pp_scan(&cursor, false)).kind != PP_END;)
        map_remove(&pp->macros, name.text, name.length);

    uint32_t version = glsl_effective_version(pp->glsl_version);
    pp_define_text(pp, "__VERSION__", arena_printf(&pp->c->memory, "%u", version));
    pp_define_text(pp, glsl_is_es(version) ? "GL_es_profile" : "GL_core_profile", "1");
    if (glsl_is_es(version))
        pp_define_text(pp, "GL_ES", "1");
}

void pp_predefine(preprocessor *pp)
{
    pp_define_text(pp, "__LINE__", "");
    for (shoal_feature feature = 0; feature < SHOAL_FEATURE_COUNT; feature++) {
        if (!shoal_env_has(pp->env, feature))
            continue;
        char *name = arena_printf(&pp->c->memory, "SHOAL_HAS_%s", shoal_feature_name(feature));
        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
        define_as_one(pp, (pp_token){name, (uint32_t)strlen(name), PP_NAME});
    }
    if (pp->wgsl)
        return;

    pp_define_version(pp);
    pp_define_text(pp, "__FILE__", "0");
    pp_define_text(pp, "VULKAN", "100");
    define_limit(pp, "gl_MaxComputeWorkGroupSize", SHOAL_LIMIT_GROUP_SIZE_X);
    define_limit(pp, "gl_MaxComputeWorkGroupCount", SHOAL_LIMIT_GROUPS_X);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const char *cursor = extensions[i].needs & ~pp->env->features ? "" : extensions[i].names;
        for (pp_token name; (name = pp_scan(&cursor, false)).kind != PP_END;)
            define_as_one(pp, name);
    }
}
