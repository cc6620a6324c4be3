/* The preprocessor of both languages: includes, macros and conditions. */
#ifndef SHOAL_COMPILE_PREPROCESS_PREPROCESS_H
#define SHOAL_COMPILE_PREPROCESS_PREPROCESS_H

#include "compile/request.h"

typedef struct assembly {
    source code;           /* Of the directives, only GLSL's #version, #extension and #pragma. */
    uint32_t glsl_version; /* As the options or the source give it, or 0. */
} assembly;

/* Assembles the request's first file, and marks the files that it uses. */
assembly preprocess(compiler *c, request *input, const shoal_env *env);

#endif
