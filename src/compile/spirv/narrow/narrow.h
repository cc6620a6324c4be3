/* The parts of spirv_narrow(). Until its last step turns the f64 type into f32, they mix the two
 * freely. */
#ifndef SHOAL_COMPILE_SPIRV_NARROW_NARROW_H
#define SHOAL_COMPILE_SPIRV_NARROW_NARROW_H

#include "compile/spirv/passes.h"

typedef struct narrower {
    ir_module *m;
    const bool *holds_f64; /* By id, for the types that the module came with. */
    uint32_t pair;         /* The type of an f64's two words, the low one first. */
    uint32_t decoder;      /* Functions, made on first need. */
    uint32_t encoder;
} narrower;

#define narrow_refuse(n, what) \
    ir_fail((n)->m, SHOAL_ERROR_UNSUPPORTED, "%s cannot be narrowed to f32", what)

/* convert.c: the nearest f32 to the f64 in a pair of words, and the words of an f32's f64. */
uint32_t narrow_decode(narrower *n, uint32_t pair);
uint32_t narrow_encode(narrower *n, uint32_t value);

/* blocks.c: makes blocks hold pairs of words, and converts at each load and store. */
void narrow_blocks(narrower *n);

#endif
