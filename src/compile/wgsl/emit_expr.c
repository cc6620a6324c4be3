/* Expressions. Operands are evaluated from left to right, and what SPIR-V leaves undefined is given
 * the meaning that WGSL has for it. */
#include "compile/wgsl/emit.h"

uint32_t emit_splat(emitter *g, uint32_t value, const datatype *from, datatype *type)
{
    if (from->kind != TYPE_SCALAR || type->kind != TYPE_VECTOR)
        return value;
    uint32_t parts[] = {value, value, value, value};
    return emit_result(g, SpvOpCompositeConstruct, type, parts, type->rows);
}

static uint32_t float_to_integer(emitter *g, uint32_t value, datatype *from, datatype *to)
{
    double low;
    double high;
    float_range_of_integer(from->scalar, to->scalar, &low, &high);
    uint32_t low_id = FLOATS(g, from, low);
    uint32_t clamped = GLSL(g, GLSLstd450FClamp, from, value, low_id, FLOATS(g, from, high));
    return OP(g, scalar_in(to->scalar, SET_UNSIGNED) ? SpvOpConvertFToU : SpvOpConvertFToS, to,
              clamped);
}

static uint32_t convert_integer(emitter *g, uint32_t value, const datatype *from, datatype *to)
{
    bool is_unsigned = scalar_in(from->scalar, SET_UNSIGNED);
    if (scalar_in(to->scalar, SET_FLOAT))
        return OP(g, is_unsigned ? SpvOpConvertUToF : SpvOpConvertSToF, to, value);
    if (from->size == to->size)
        return OP(g, SpvOpBitcast, to, value);
    if (!is_unsigned)
        return OP(g, SpvOpSConvert, to, value);
    datatype *resized =
        type_with_scalar(g->c, to, from->scalar == SCALAR_U32 ? SCALAR_U64 : SCALAR_U32);
    return emit_convert(g, OP(g, SpvOpUConvert, resized, value), resized, to);
}

uint32_t emit_convert(emitter *g, uint32_t value, datatype *from, datatype *to)
{
    if (from == to)
        return value;
    if (to->kind == TYPE_MATRIX) {
        uint32_t columns[4];
        for (uint32_t i = 0; i < to->count; i++)
            columns[i] = emit_convert(g, OP(g, SpvOpCompositeExtract, from->element, value, i),
                                      from->element, to->element);
        return emit_result(g, SpvOpCompositeConstruct, to, columns, to->count);
    }
    bool from_float = scalar_in(from->scalar, SET_FLOAT);
    bool to_float = scalar_in(to->scalar, SET_FLOAT);
    if (to->scalar == SCALAR_BOOL)
        return OP(g, from_float ? SpvOpFUnordNotEqual : SpvOpINotEqual, to, value,
                  emit_zero(g, from));
    if (from->scalar == SCALAR_BOOL) {
        uint32_t one = to_float ? FLOATS(g, to, 1) : INTS(g, to, 1);
        return OP(g, SpvOpSelect, to, value, one, emit_zero(g, to));
    }
    if (!from_float)
        return convert_integer(g, value, from, to);
    return to_float ? OP(g, SpvOpFConvert, to, value) : float_to_integer(g, value, from, to);
}

static uint32_t index_value(emitter *g, expr *e)
{
    expr *index = e->operands[1];
    if (index->phase == PHASE_RUNTIME)
        return emit_convert(g, emit_value(g, index), index->type, emit_u32_type(g));
    uint32_t known = (uint32_t)fold(g->c, index)->lanes[0].u;
    if (e->uses_override)
        fold_check_operands(g->c, e);
    return emit_u32(g, known);
}

static const place *step_into(emitter *g, const place *base, expr *e)
{
    return e->kind == EXPR_MEMBER ? emit_step_to(g, base, e->index)
                                  : emit_step(g, base, index_value(g, e));
}

const place *emit_place(emitter *g, expr *e)
{
    if (e->kind == EXPR_BUILTIN)
        return emit_view(g, e);
    const place *base = e->kind == EXPR_NAME ? e->symbol->place : emit_place(g, e->operands[0]);
    if (e->type->kind == TYPE_POINTER && e->type->element->kind == TYPE_BUFFER)
        return emit_narrow_buffer(g, base, e->type->element);
    return e->kind == EXPR_INDEX || e->kind == EXPR_MEMBER ? step_into(g, base, e) : base;
}

/* SPIR-V indexes only memory at run time, so this puts a value there. */
static const place *in_memory(emitter *g, expr *e)
{
    if (e->phase != PHASE_RUNTIME) {
        constant *value = fold(g->c, e);
        if (!value->place)
            value->place = emit_global(g, e->type, SPACE_PRIVATE, emit_constant(g, value));
        return value->place;
    }
    if (e->kind == EXPR_NAME)
        return e->symbol->place;
    if (e->kind == EXPR_INDEX || e->kind == EXPR_MEMBER)
        return step_into(g, in_memory(g, e->operands[0]), e);
    return emit_local(g, e->type, emit_value(g, e));
}

static uint32_t index_into_value(emitter *g, expr *e)
{
    expr *base = e->operands[0];
    expr *index = e->operands[1];
    if (index->phase == PHASE_RUNTIME && base->type->kind != TYPE_VECTOR)
        return emit_load(g, in_memory(g, e));
    uint32_t composite = emit_value(g, base);
    uint32_t index_id = index_value(g, e);
    if (index->value)
        return OP(g, SpvOpCompositeExtract, e->type, composite, (uint32_t)index->value->lanes[0].u);
    if (!g->c->request->desc->unchecked)
        index_id =
            GLSL(g, GLSLstd450UMin, emit_u32_type(g), index_id, emit_u32(g, base->type->count - 1));
    return OP(g, SpvOpVectorExtractDynamic, e->type, composite, index_id);
}

uint32_t emit_swizzle(emitter *g, const expr *e, uint32_t vector)
{
    uint32_t words[] = {vector, vector, e->swizzle[0], e->swizzle[1], e->swizzle[2], e->swizzle[3]};
    return emit_result(g, SpvOpVectorShuffle, e->type, words, 2U + e->type->rows);
}

static uint32_t construct(emitter *g, expr *e)
{
    datatype *type = e->type;
    uint32_t *parts = arena_take(g->memory, e->count * sizeof *parts);
    for (unsigned i = 0; i < e->count; i++)
        parts[i] = emit_value(g, e->operands[i]);
    if (type->kind == TYPE_VECTOR && e->count == 1)
        return emit_splat(g, parts[0], e->operands[0]->type, type);
    if (type->kind != TYPE_MATRIX || e->count == type->count)
        return emit_result(g, SpvOpCompositeConstruct, type, parts, e->count);
    for (size_t i = 0; i < type->count; i++)
        parts[i] = emit_result(g, SpvOpCompositeConstruct, type->element, parts + i * type->rows,
                               type->rows);
    return emit_result(g, SpvOpCompositeConstruct, type, parts, type->count);
}

static uint32_t unary(emitter *g, expr *e)
{
    SpvOp negate = scalar_in(e->type->scalar, SET_FLOAT) ? SpvOpFNegate : SpvOpSNegate;
    SpvOp op = e->op == TOKEN_NOT ? SpvOpLogicalNot : e->op == TOKEN_TILDE ? SpvOpNot : negate;
    return OP(g, op, e->type, emit_value(g, e->operands[0]));
}

static uint32_t short_circuit(emitter *g, expr *e)
{
    expr *left = e->operands[0];
    bool is_or = e->op == TOKEN_OR_OR;
    uint32_t first = emit_value(g, left);
    if (left->value)
        return left->value->lanes[0].u == is_or ? first : emit_value(g, e->operands[1]);
    uint32_t before = g->block;
    uint32_t merge = emit_begin_if(g, is_or ? OP(g, SpvOpLogicalNot, e->type, first) : first);
    uint32_t second = emit_value(g, e->operands[1]);
    uint32_t inside = g->block;
    emit_end_if(g, merge);
    return OP(g, SpvOpPhi, e->type, first, before, second, inside);
}

static uint32_t matrix_operator(emitter *g, const expr *e, uint32_t left, uint32_t right)
{
    type_kind a = e->operands[0]->type->kind;
    type_kind b = e->operands[1]->type->kind;
    if (a == TYPE_SCALAR)
        return OP(g, SpvOpMatrixTimesScalar, e->type, right, left);
    if (e->op == TOKEN_STAR) {
        SpvOp op = b == TYPE_SCALAR   ? SpvOpMatrixTimesScalar
                   : b == TYPE_VECTOR ? SpvOpMatrixTimesVector
                   : a == TYPE_VECTOR ? SpvOpVectorTimesMatrix
                                      : SpvOpMatrixTimesMatrix;
        return OP(g, op, e->type, left, right);
    }
    datatype *column = e->type->element;
    uint32_t columns[4];
    for (uint32_t i = 0; i < e->type->count; i++) {
        uint32_t x = OP(g, SpvOpCompositeExtract, column, left, i);
        uint32_t y = OP(g, SpvOpCompositeExtract, column, right, i);
        columns[i] = OP(g, e->op == TOKEN_PLUS ? SpvOpFAdd : SpvOpFSub, column, x, y);
    }
    return emit_result(g, SpvOpCompositeConstruct, e->type, columns, e->type->count);
}

/* Whether a divisor is known not to be -1. A known one has been checked against zero. */
static bool is_safe_divisor(const expr *divisor)
{
    for (unsigned i = 0; divisor->value && i < divisor->type->rows; i++)
        if (divisor->value->lanes[i].i == -1)
            return false;
    return divisor->value;
}

/* Where the quotient is undefined, dividing by 1 gives what WGSL asks of both `/` and `%`. */
static uint32_t safe_divisor(emitter *g, datatype *type, uint32_t left, uint32_t right)
{
    datatype *flags = type_with_scalar(g->c, type, SCALAR_BOOL);
    uint32_t bad = OP(g, SpvOpIEqual, flags, right, emit_zero(g, type));
    if (!scalar_in(type->scalar, SET_UNSIGNED)) {
        uint32_t least = OP(g, SpvOpIEqual, flags, left, INTS(g, type, integer_min(type->scalar)));
        uint32_t negates = OP(g, SpvOpIEqual, flags, right, INTS(g, type, -1));
        bad = OP(g, SpvOpLogicalOr, flags, bad, OP(g, SpvOpLogicalAnd, flags, least, negates));
    }
    return OP(g, SpvOpSelect, type, bad, INTS(g, type, 1), right);
}

static uint32_t divide(emitter *g, const expr *e, uint32_t left, uint32_t right)
{
    datatype *type = e->type;
    if (!is_safe_divisor(e->operands[1]))
        right = safe_divisor(g, type, left, right);
    if (scalar_in(type->scalar, SET_UNSIGNED))
        return OP(g, e->op == TOKEN_SLASH ? SpvOpUDiv : SpvOpUMod, type, left, right);
    uint32_t quotient = OP(g, SpvOpSDiv, type, left, right);
    /* Vulkan leaves OpSRem undefined for negative operands. */
    return e->op == TOKEN_SLASH
               ? quotient
               : OP(g, SpvOpISub, type, left, OP(g, SpvOpIMul, type, quotient, right));
}

uint32_t emit_binary(emitter *g, expr *e, uint32_t left)
{
    /* For floats, signed and unsigned integers, and bools. */
    static const uint16_t instructions[TOKEN_XOR + 1][4] = {
        [TOKEN_STAR] = {SpvOpFMul, SpvOpIMul, SpvOpIMul},
        [TOKEN_SLASH] = {SpvOpFDiv},
        [TOKEN_PERCENT] = {SpvOpFRem},
        [TOKEN_PLUS] = {SpvOpFAdd, SpvOpIAdd, SpvOpIAdd},
        [TOKEN_MINUS] = {SpvOpFSub, SpvOpISub, SpvOpISub},
        [TOKEN_SHIFT_LEFT] = {SpvOpShiftLeftLogical},
        [TOKEN_SHIFT_RIGHT] = {0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical},
        [TOKEN_LESS] = {SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan},
        [TOKEN_GREATER] = {SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan},
        [TOKEN_LESS_EQUAL] = {SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual},
        [TOKEN_GREATER_EQUAL] = {SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual,
                                 SpvOpUGreaterThanEqual},
        [TOKEN_EQUAL] = {SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual},
        [TOKEN_NOT_EQUAL] = {SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual,
                             SpvOpLogicalNotEqual},
        [TOKEN_AND] = {SpvOpBitwiseAnd, 0, 0, SpvOpLogicalAnd},
        [TOKEN_OR] = {SpvOpBitwiseOr, 0, 0, SpvOpLogicalOr},
        [TOKEN_XOR] = {SpvOpBitwiseXor},
    };
    datatype *a = e->operands[0]->type;
    datatype *b = e->operands[1]->type;
    uint32_t right = emit_value(g, e->operands[1]);
    if (e->uses_override)
        fold_check_operands(g->c, e);
    if (a->kind == TYPE_MATRIX || b->kind == TYPE_MATRIX)
        return matrix_operator(g, e, left, right);

    left = emit_splat(g, left, a, e->type);
    right = emit_splat(g, right, b, e->type);
    if ((e->op == TOKEN_SLASH || e->op == TOKEN_PERCENT) && scalar_in(a->scalar, SET_INT))
        return divide(g, e, left, right);
    if (token_is_shift(e->op) && !e->operands[1]->value)
        right = OP(g, SpvOpBitwiseAnd, b, right, INTS(g, b, scalar_table[a->scalar].bits - 1));
    const uint16_t *row = instructions[e->op];
    return OP(g, a->scalar == SCALAR_BOOL ? row[3] : emit_choose(row, a->scalar), e->type, left,
              right);
}

uint32_t emit_value(emitter *g, expr *e)
{
    g->at = e->at;
    if (e->phase != PHASE_RUNTIME)
        return emit_constant(g, fold(g->c, e));
    if (e->is_reference || type_is_handle(e->type))
        return emit_load(g, emit_place(g, e));
    switch (e->kind) {
    case EXPR_NAME:
        return e->symbol->id;
    case EXPR_UNARY:
        return unary(g, e);
    case EXPR_BINARY:
        return token_is_short_circuit(e->op) ? short_circuit(g, e)
                                             : emit_binary(g, e, emit_value(g, e->operands[0]));
    case EXPR_INDEX:
        return index_into_value(g, e);
    case EXPR_MEMBER:
        return OP(g, SpvOpCompositeExtract, e->type, emit_value(g, e->operands[0]), e->index);
    case EXPR_SWIZZLE:
        return emit_swizzle(g, e, emit_value(g, e->operands[0]));
    case EXPR_CONSTRUCT:
        return construct(g, e);
    case EXPR_CONVERT:
        return emit_convert(g, emit_value(g, e->operands[0]), e->operands[0]->type, e->type);
    case EXPR_BUILTIN:
        return emit_builtin(g, e);
    default:
        return emit_call(g, e);
    }
}
