/* The parts of spirv_narrow(). Until its last step turns the f64 type into f32, they mix the two
 * freely. */
#ifndef SHOAL_COMPILE_SPIRV_NARROW_NARROW_H
#define SHOAL_COMPILE_SPIRV_NARROW_NARROW_H

#include "compile/spirv/passes.h"

typedef struct stored_struct {
    uint32_t type;
    const ir_member *members;
    const uint32_t *positions; /* Where each member starts among the new ones. */
} stored_struct;

typedef struct narrower {
    ir_module *m;
    const bool *holds_f64; /* By id, for the types that the module came with. */
    uint32_t pair;         /* The type of an f64's two words, the low one first. */
    uint32_t decoder;      /* Functions, made on first need. */
    uint32_t encoder;
    ir_layouts *layouts;
    map padded;                /* The set of ids for narrow_is_padded(). */
    stored_struct *structs[2]; /* By id, in storage and in uniform blocks. */
} narrower;

#define narrow_refuse(n, what) \
    ir_fail((n)->m, SHOAL_ERROR_UNSUPPORTED, "%s cannot be narrowed to f32", what)

/* convert.c: the nearest f32 to the f64 in a pair of words, and the words of an f32's f64. */
uint32_t narrow_decode(narrower *n, uint32_t pair);
uint32_t narrow_encode(narrower *n, uint32_t value);

/* stored.c: the type that stands for another in a block, and what it made of a struct. */
uint32_t narrow_stored_type(narrower *n, const ir_inst *type, const ir_member *member,
                            bool is_uniform);
const stored_struct *narrow_struct(narrower *n, const ir_inst *type, bool is_uniform);

/* Whether a member of this type becomes one for each of its lanes. */
bool narrow_spreads(const narrower *n, const ir_inst *type);

/* Whether a stored array's element is a struct of the real one and padding. */
bool narrow_is_padded(const narrower *n, const ir_inst *element);

/* blocks.c: makes blocks hold pairs of words, and converts at each load and store. */
void narrow_blocks(narrower *n);

#endif
