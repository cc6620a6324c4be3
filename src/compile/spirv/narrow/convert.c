/* Converting between the two formats with 32-bit integers alone, so that the result does not depend
 * on how a device rounds or treats denormals. */
#include "compile/spirv/narrow/narrow.h"

#define SIGN 0x80000000U
#define F32_INFINITY 0x7f800000U
#define F32_QUIET_NAN 0x7fc00000U
#define F32_LEAST_NORMAL 0x00800000U
#define F64_HIGH_INFINITY 0x7ff00000U

enum {
    REBIAS = 1023 - 127,
    F64_SPECIAL_EXPONENT = 2047,
    /* A significand is held with its leading one here, above 7 bits to round by. */
    LEADING_ONE = 1 << 30,
    ROUNDING_BITS = 7
};

static uint32_t apply(ir_module *m, SpvOp op, uint32_t a, uint32_t b)
{
    bool compares = op >= SpvOpIEqual && op <= SpvOpSLessThanEqual;
    return ir_emit(m, op, compares ? ir_bool_type(m) : ir_u32_type(m), a, b);
}

static uint32_t with(ir_module *m, SpvOp op, uint32_t a, uint32_t constant)
{
    return apply(m, op, a, ir_u32(m, constant));
}

static uint32_t at_most(ir_module *m, uint32_t a, uint32_t constant)
{
    return ir_emit_glsl(m, GLSLstd450UMin, ir_u32_type(m), a, ir_u32(m, constant));
}

static uint32_t choose(ir_module *m, uint32_t condition, uint32_t a, uint32_t b)
{
    return ir_emit(m, SpvOpSelect, ir_u32_type(m), condition, a, b);
}

/* `value` >> `shift`, to nearest with ties to even. */
static uint32_t shift_and_round(ir_module *m, uint32_t value, uint32_t shift)
{
    uint32_t odd = with(m, SpvOpBitwiseAnd, apply(m, SpvOpShiftRightLogical, value, shift), 1);
    uint32_t unit = apply(m, SpvOpShiftLeftLogical, ir_u32(m, 1), shift);
    uint32_t under_half = with(m, SpvOpShiftRightLogical, with(m, SpvOpISub, unit, 1), 1);
    uint32_t sum = apply(m, SpvOpIAdd, apply(m, SpvOpIAdd, value, under_half), odd);
    return apply(m, SpvOpShiftRightLogical, sum, shift);
}

static uint32_t emit_decode(ir_module *m, uint32_t pair)
{
    uint32_t low = ir_emit(m, SpvOpCompositeExtract, ir_u32_type(m), pair, 0);
    uint32_t high = ir_emit(m, SpvOpCompositeExtract, ir_u32_type(m), pair, 1);
    uint32_t exponent = with(m, SpvOpBitwiseAnd, with(m, SpvOpShiftRightLogical, high, 20), 0x7ff);

    /* The last bit of the fraction stands for all that did not fit. */
    uint32_t fraction = with(m, SpvOpShiftLeftLogical, with(m, SpvOpBitwiseAnd, high, 0xfffff), 10);
    fraction = apply(m, SpvOpBitwiseOr, fraction, with(m, SpvOpShiftRightLogical, low, 22));
    uint32_t sticky = at_most(m, with(m, SpvOpBitwiseAnd, low, 0x3fffff), 1);
    fraction = apply(m, SpvOpBitwiseOr, fraction, sticky);

    /* Below the least normal exponent the shift grows, and above it the exponent field does. The
     * leading one, and any carry from rounding, add to that field. */
    uint32_t lower = at_most(m, exponent, REBIAS + 1);
    uint32_t shift = apply(m, SpvOpISub, ir_u32(m, REBIAS + 1 + ROUNDING_BITS), lower);
    uint32_t field = at_most(m, apply(m, SpvOpISub, exponent, lower), 254);
    uint32_t significand = with(m, SpvOpBitwiseOr, fraction, LEADING_ONE);
    uint32_t bits = shift_and_round(m, significand, at_most(m, shift, 31));
    bits = apply(m, SpvOpIAdd, bits, with(m, SpvOpShiftLeftLogical, field, 23));
    bits = at_most(m, bits, F32_INFINITY);
    bits = choose(m, with(m, SpvOpULessThan, shift, 32), bits, ir_u32(m, 0));

    uint32_t payload = with(m, SpvOpShiftRightLogical, fraction, ROUNDING_BITS);
    uint32_t nan = with(m, SpvOpBitwiseOr, payload, F32_QUIET_NAN);
    uint32_t special = choose(m, with(m, SpvOpINotEqual, fraction, 0), nan, bits);
    bits = choose(m, with(m, SpvOpIEqual, exponent, F64_SPECIAL_EXPONENT), special, bits);
    bits = apply(m, SpvOpBitwiseOr, bits, with(m, SpvOpBitwiseAnd, high, SIGN));
    return ir_emit(m, SpvOpBitcast, ir_f32_type(m), bits);
}

static uint32_t emit_encode(ir_module *m, uint32_t value)
{
    uint32_t bits = ir_emit(m, SpvOpBitcast, ir_u32_type(m), value);
    uint32_t magnitude = with(m, SpvOpBitwiseAnd, bits, ~SIGN);

    /* A denormal moves up until it reads as a normal number with the least exponent. */
    uint32_t capped = at_most(m, magnitude, F32_LEAST_NORMAL);
    uint32_t signed_word = ir_i32_type(m);
    uint32_t top_bit = ir_emit_glsl(m, GLSLstd450FindUMsb, signed_word, capped);
    uint32_t shift = apply(m, SpvOpISub, ir_u32(m, 23), top_bit);
    uint32_t normal = apply(m, SpvOpShiftLeftLogical, magnitude, shift);
    uint32_t bias =
        with(m, SpvOpShiftLeftLogical, apply(m, SpvOpISub, ir_u32(m, REBIAS), shift), 20);

    uint32_t high = apply(m, SpvOpIAdd, with(m, SpvOpShiftRightLogical, normal, 3), bias);
    uint32_t special = with(m, SpvOpBitwiseOr, high, F64_HIGH_INFINITY);
    high = choose(m, with(m, SpvOpULessThan, magnitude, F32_INFINITY), high, special);
    high = choose(m, with(m, SpvOpINotEqual, magnitude, 0), high, ir_u32(m, 0));
    high = apply(m, SpvOpBitwiseOr, high, with(m, SpvOpBitwiseAnd, bits, SIGN));
    uint32_t low = with(m, SpvOpShiftLeftLogical, normal, 29);
    return ir_emit(m, SpvOpCompositeConstruct, ir_vector_type(m, ir_u32_type(m), 2), low, high);
}

static uint32_t define(ir_module *m, uint32_t to, uint32_t from,
                       uint32_t (*emit_body)(ir_module *, uint32_t))
{
    ir_inst *cursor = m->cursor;
    ir_inst *block = m->block;
    uint32_t parameter;
    uint32_t function = ir_begin_function(m, to, from, &parameter);
    ir_emit(m, SpvOpReturnValue, 0, emit_body(m, parameter));
    ir_emit_words(m, SpvOpFunctionEnd, 0, IR_NO_WORDS);
    m->cursor = cursor;
    m->block = block;
    return function;
}

uint32_t narrow_decode(narrower *n, uint32_t pair)
{
    if (!n->decoder)
        n->decoder = define(n->m, ir_f32_type(n->m), n->pair, emit_decode);
    return ir_emit(n->m, SpvOpFunctionCall, ir_f32_type(n->m), n->decoder, pair);
}

uint32_t narrow_encode(narrower *n, uint32_t value)
{
    if (!n->encoder)
        n->encoder = define(n->m, n->pair, ir_f32_type(n->m), emit_encode);
    return ir_emit(n->m, SpvOpFunctionCall, n->pair, n->encoder, value);
}
