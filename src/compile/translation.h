/* The costly step from assembled source to valid SPIR-V, which is what the disk cache keeps. */
#ifndef SHOAL_COMPILE_TRANSLATION_H
#define SHOAL_COMPILE_TRANSLATION_H

#include "compile/preprocess/preprocess.h"
#include "compile/spirv/lower.h"

/* It has an offset in the assembled text and no file, so it holds wherever that text came from. */
typedef struct translation_message {
    shoal_severity severity;
    size_t offset;
    const char *text;
} translation_message;

typedef struct translation {
    shoal_status status;
    spirv_code code;
    ARRAY(translation_message) messages;
    const shoal_constant *overrides; /* WGSL's, which leave no trace in the code. */
    size_t override_count;
    uint32_t subgroup_size; /* What the source asks for, or 0. */
} translation;

static inline void translation_add(compiler *c, translation *to, shoal_severity severity,
                                   size_t offset, const char *message)
{
    array_push_in(&c->memory, &to->messages, (translation_message){severity, offset, message});
}

/* Takes the result from the disk cache or from a front end, and reports its messages. The code of
 * GLSL and SPIR-V is not yet specialised. Ends the compile if it fails. */
translation translate(compiler *c, const shoal_kernel_desc *desc, const assembly *input,
                      const shoal_env *env);

#endif
