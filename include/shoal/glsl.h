/* A module as source text for OpenGL or OpenGL ES. This needs no device. */
#ifndef SHOAL_GLSL_H
#define SHOAL_GLSL_H

#include "module.h"

/* The array of uvec4 that stands for the push constants. Set it with glUniform4uiv(), from bytes
 * laid out as reflection says. */
#define SHOAL_GLSL_PUSH "shoal_push"

/* In place of an index. */
#define SHOAL_GLSL_NONE UINT32_MAX

/* One of OpenGL's binding points, and what the program expects there. */
typedef struct shoal_glsl_slot {
    /* STORAGE, UNIFORM, STORAGE_IMAGE or SAMPLED_TEXTURE. Each has its own units, from 0. */
    shoal_binding_kind kind;
    uint32_t unit;

    /* An index into the reflection's bindings. With SHOAL_GLSL_NONE it is the storage block that
     * the kernel prints to, or reports a cut loop in, and takes 32 zeroed bytes. */
    uint32_t binding;
    uint32_t element; /* In an array of bindings. */
    uint32_t sampler; /* Likewise an index, of the separate sampler that a texture is read with. */
} shoal_glsl_slot;

typedef struct shoal_glsl {
    const char *source;
    const shoal_glsl_slot *slots;
    size_t slot_count;
    uint32_t push_vectors; /* The length of SHOAL_GLSL_PUSH, or 0. */
    SHOAL_RESERVED(4);
} shoal_glsl;

/* Translates a module as the OpenGL back ends do, with bounds checks and for any driver. `version`
 * is 430 to 460, or 310 or 320 for ES. The result does not depend on the module's lifetime. */
SHOAL_API shoal_status shoal_glsl_create(const shoal_module *module, uint32_t version,
                                         shoal_glsl **glsl);
SHOAL_API void shoal_glsl_destroy(shoal_glsl *glsl);

#endif
