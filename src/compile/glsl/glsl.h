/* The GLSL front end: glslang, with the rewrites that let OpenGL's dialect through. */
#ifndef SHOAL_COMPILE_GLSL_GLSL_H
#define SHOAL_COMPILE_GLSL_GLSL_H

#include "compile/translation.h"

/* Extensions that need no #extension line here, each followed by a space. */
#define GLSL_IMPLIED_EXTENSIONS                                                                \
    "GL_ARB_arrays_of_arrays GL_ARB_compute_shader GL_ARB_explicit_attrib_location "           \
    "GL_ARB_explicit_uniform_location GL_ARB_shader_atomic_counter_ops "                       \
    "GL_ARB_shader_atomic_counters GL_ARB_shader_bit_encoding GL_ARB_shader_image_load_store " \
    "GL_ARB_shader_image_size GL_ARB_shader_storage_buffer_object "                            \
    "GL_ARB_shading_language_420pack GL_ARB_shading_language_include "                         \
    "GL_ARB_shading_language_packing GL_ARB_texture_query_levels "                             \
    "GL_ARB_uniform_buffer_object GL_GOOGLE_cpp_style_line_directive "                         \
    "GL_GOOGLE_include_directive "

static inline bool glsl_is_es(uint32_t version)
{
    return version == 100 || version == 300 || version == 310 || version == 320;
}

static inline bool glsl_is_version(uint64_t version)
{
    return version % 10 == 0 &&
           ((version >= 100 && version <= 150) || (version >= 300 && version <= 330) ||
            (version >= 400 && version <= 460));
}

/* A version from before compute shaders is raised to the first that has them. */
static inline uint32_t glsl_effective_version(uint32_t version)
{
    return version ? (uint32_t)max_u64(version, glsl_is_es(version) ? 310 : 430) : 460;
}

/* Fills `result`, whose code is yet to be validated. */
void glsl_compile(compiler *c, const assembly *input, const shoal_env *env, translation *result);

/* Gives loose uniforms the initial values and locations that glsl_compile() left in `code`. */
shoal_status glsl_reflect_uniforms(arena *memory, spirv_code code, shoal_reflection *reflection);

/* An address in glslang's code, for telling one build of it from another. */
uintptr_t glsl_compiler_address(void);

#endif
