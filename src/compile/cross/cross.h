/* From SPIR-V to the GLSL of OpenGL and OpenGL ES. */
#ifndef SHOAL_COMPILE_CROSS_CROSS_H
#define SHOAL_COMPILE_CROSS_CROSS_H

#include "compile/spirv/lower.h"

#include <shoal/glsl.h>

typedef struct cross_options {
    uint32_t version;
    bool keep_names; /* For a reader. A driver may reserve words that SPIRV-Cross does not. */
    bool for_nvidia; /* Also make the changes that only its driver needs, and that slow others. */
} cross_options;

static inline bool glsl_version_is_es(uint32_t version)
{
    return version == 310 || version == 320;
}

/* The features that a kernel can be translated with, given a driver that has the extensions. */
shoal_features cross_features(uint32_t version);

/* Translates what spirv_lower() gave. Slots name bindings by its numbers. The result lies in
 * `memory`. */
shoal_status cross_translate(arena *memory, spirv_code code, const cross_options *options,
                             shoal_glsl *result);

#endif
