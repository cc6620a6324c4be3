/* Interned names, and what the language itself declares. */
#ifndef SHOAL_COMPILE_WGSL_NAMES_H
#define SHOAL_COMPILE_WGSL_NAMES_H

#include "compile/wgsl/compiler.h"

typedef enum predeclared_kind {
    PREDECLARED_WORD, /* A keyword or a reserved word. */

    /* Types, and generators of types. */
    PREDECLARED_NUMERIC,
    PREDECLARED_ARRAY,
    PREDECLARED_ATOMIC,
    PREDECLARED_BUFFER,
    PREDECLARED_POINTER,
    PREDECLARED_SAMPLER,
    PREDECLARED_TEXTURE,

    /* Enumerants. */
    PREDECLARED_SPACE,
    PREDECLARED_ACCESS,
    PREDECLARED_FORMAT,

    PREDECLARED_FUNCTION
} predeclared_kind;

typedef struct predeclared {
    const char *name;
    predeclared_kind kind;

    /* By kind: the token_kind, the scalar_kind (SCALAR_NONE for a generator), the type_kind of a
     * sampler, a texture's traits, the enumerant, or the builtin_id. */
    unsigned value;
    uint8_t columns;
    uint8_t rows;
} predeclared;

static inline bool predeclared_is_type(const predeclared *meaning)
{
    return meaning->kind >= PREDECLARED_NUMERIC && meaning->kind <= PREDECLARED_TEXTURE;
}

extern const texel_format texel_formats[];

identifier *name_intern(compiler *c, const char *text, size_t length);

/* Offers every predeclared type, enumerant and function. */
void suggest_predeclared(suggestion *search);

#endif
