/* The built-in functions that only compute. */
#include "compile/wgsl/emit.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>

static const uint16_t minimum[3] = GLSL_FSU(Min);
static const uint16_t maximum[3] = GLSL_FSU(Max);

static uint32_t clamp(emitter *g, datatype *type, uint32_t value, uint32_t low, uint32_t high)
{
    /* SPIR-V's own clamp is undefined when the limits cross. */
    uint32_t raised = GLSL(g, emit_choose(maximum, type->scalar), type, value, low);
    return GLSL(g, emit_choose(minimum, type->scalar), type, raised, high);
}

static uint32_t saturate(emitter *g, datatype *type, uint32_t value)
{
    uint32_t zero = emit_zero(g, type);
    return GLSL(g, GLSLstd450FClamp, type, value, zero, FLOATS(g, type, 1));
}

/* SPIR-V's own is undefined for a falling edge. */
static uint32_t smoothstep(emitter *g, datatype *type, const uint32_t *x)
{
    uint32_t rise = OP(g, SpvOpFSub, type, x[2], x[0]);
    uint32_t width = OP(g, SpvOpFSub, type, x[1], x[0]);
    uint32_t t = saturate(g, type, OP(g, SpvOpFDiv, type, rise, width));
    uint32_t twice = OP(g, SpvOpFAdd, type, t, t);
    uint32_t slope = OP(g, SpvOpFSub, type, FLOATS(g, type, 3), twice);
    return OP(g, SpvOpFMul, type, OP(g, SpvOpFMul, type, t, t), slope);
}

static uint32_t dot(emitter *g, datatype *vector, uint32_t a, uint32_t b)
{
    datatype *type = vector->element;
    if (scalar_in(type->scalar, SET_FLOAT))
        return OP(g, SpvOpDot, type, a, b);
    uint32_t products = OP(g, SpvOpIMul, vector, a, b);
    uint32_t sum = OP(g, SpvOpCompositeExtract, type, products, 0);
    for (uint32_t i = 1; i < vector->rows; i++)
        sum = OP(g, SpvOpIAdd, type, sum, OP(g, SpvOpCompositeExtract, type, products, i));
    return sum;
}

/* The last two operands, an offset and a count, are held within the word. */
static uint32_t bit_field(emitter *g, const expr *e, uint32_t *x)
{
    datatype *u32 = emit_u32_type(g);
    uint32_t *offset = &x[e->count - 2];
    if (!e->operands[e->count - 2]->value || !e->operands[e->count - 1]->value) {
        uint32_t bits = emit_u32(g, 32);
        offset[0] = GLSL(g, GLSLstd450UMin, u32, offset[0], bits);
        offset[1] = GLSL(g, GLSLstd450UMin, u32, offset[1], OP(g, SpvOpISub, u32, bits, offset[0]));
    }
    return emit_result(g, emit_choose(e->builtin->instructions, e->type->scalar), e->type, x,
                       e->count);
}

static uint32_t unpack_bytes(emitter *g, datatype *vector, uint32_t packed)
{
    datatype *type = vector->element;
    SpvOp op = type->scalar == SCALAR_I32 ? SpvOpBitFieldSExtract : SpvOpBitFieldUExtract;
    uint32_t word = emit_convert(g, packed, emit_u32_type(g), type);
    uint32_t width = emit_u32(g, 8);
    uint32_t bytes[4];
    for (uint32_t i = 0; i < 4; i++)
        bytes[i] = OP(g, op, type, word, emit_u32(g, 8 * i), width);
    return emit_result(g, SpvOpCompositeConstruct, vector, bytes, 4);
}

static uint32_t pack_bytes(emitter *g, const expr *e, uint32_t value)
{
    datatype *vector = e->operands[0]->type;
    if (e->builtin->id == BUILTIN_pack4xI8Clamp) {
        uint32_t low = INTS(g, vector, INT8_MIN);
        value = clamp(g, vector, value, low, INTS(g, vector, INT8_MAX));
    } else if (e->builtin->id == BUILTIN_pack4xU8Clamp) {
        value = GLSL(g, GLSLstd450UMin, vector, value, INTS(g, vector, UINT8_MAX));
    }
    value = emit_convert(g, value, vector, type_vector(g->c, SCALAR_U32, 4));
    uint32_t width = emit_u32(g, 8);
    uint32_t packed = OP(g, SpvOpCompositeExtract, e->type, value, 0);
    for (uint32_t i = 1; i < 4; i++) {
        uint32_t byte = OP(g, SpvOpCompositeExtract, e->type, value, i);
        packed = OP(g, SpvOpBitFieldInsert, e->type, packed, byte, emit_u32(g, 8 * i), width);
    }
    return packed;
}

static uint32_t dot_packed(emitter *g, const expr *e, const uint32_t *x)
{
    if (shoal_env_has(g->c->request->env, SHOAL_FEATURE_INTEGER_DOT)) {
        emit_capability(g, SpvCapabilityDotProductKHR);
        emit_capability(g, SpvCapabilityDotProductInput4x8BitPackedKHR);
        return OP(g, e->builtin->instructions[0], e->type, x[0], x[1],
                  SpvPackedVectorFormatPackedVectorFormat4x8BitKHR);
    }
    datatype *vector = type_vector(g->c, e->type->scalar, 4);
    uint32_t a = unpack_bytes(g, vector, x[0]);
    return dot(g, vector, a, unpack_bytes(g, vector, x[1]));
}

static uint32_t glsl_call(emitter *g, const expr *e, const uint32_t *x)
{
    uint32_t op = emit_choose(e->builtin->instructions, e->operands[0]->type->scalar);
    uint32_t words[] = {GLSL_SET_ID, op, x[0], x[1], x[2]};
    return emit_result(g, SpvOpExtInst, e->type, words, 2U + e->count);
}

static uint32_t composed(emitter *g, const expr *e, uint32_t *x)
{
    datatype *type = e->type;
    datatype *first = e->operands[0]->type;
    switch (e->builtin->id) {
    case BUILTIN_bitcast:
        return first == type ? x[0] : OP(g, SpvOpBitcast, type, x[0]);
    case BUILTIN_all:
    case BUILTIN_any:
        return first == type ? x[0] : OP(g, e->builtin->instructions[0], type, x[0]);
    case BUILTIN_select:
        x[2] = emit_splat(g, x[2], e->operands[2]->type, type_with_scalar(g->c, type, SCALAR_BOOL));
        return OP(g, SpvOpSelect, type, x[2], x[1], x[0]);
    case BUILTIN_abs:
        return scalar_in(type->scalar, SET_UNSIGNED) ? x[0] : glsl_call(g, e, x);
    case BUILTIN_clamp:
        return e->operands[1]->value && e->operands[2]->value ? glsl_call(g, e, x)
                                                              : clamp(g, type, x[0], x[1], x[2]);
    case BUILTIN_countLeadingZeros:
        x[0] = GLSL(g, GLSLstd450FindUMsb, type, x[0]);
        return OP(g, SpvOpISub, type, INTS(g, type, 31), x[0]);
    case BUILTIN_countTrailingZeros:
        x[0] = GLSL(g, GLSLstd450FindILsb, type, x[0]);
        return GLSL(g, GLSLstd450UMin, type, x[0], INTS(g, type, 32));
    case BUILTIN_dot:
        return dot(g, first, x[0], x[1]);
    case BUILTIN_dot4I8Packed:
    case BUILTIN_dot4U8Packed:
        return dot_packed(g, e, x);
    case BUILTIN_extractBits:
    case BUILTIN_insertBits:
        return bit_field(g, e, x);
    case BUILTIN_mix:
        x[2] = emit_splat(g, x[2], e->operands[2]->type, type);
        return glsl_call(g, e, x);
    case BUILTIN_saturate:
        return saturate(g, type, x[0]);
    case BUILTIN_smoothstep:
        return smoothstep(g, type, x);
    case BUILTIN_unpack4xI8:
    case BUILTIN_unpack4xU8:
        return unpack_bytes(g, type, x[0]);
    default:
        return pack_bytes(g, e, x[0]);
    }
}

static uint32_t print(emitter *g, expr *e)
{
    if (!g->print_set) {
        g->print_set = emit_new_id(g);
        emit_with_string(g, &g->extensions, SpvOpExtension, NULL, 0, "SPV_KHR_non_semantic_info");
    }
    uint32_t *words = arena_new_array(g->memory, uint32_t, 3U + e->count);
    words[0] = g->print_set;
    words[1] = NonSemanticDebugPrintfDebugPrintf;
    words[2] = emit_new_id(g);
    emit_with_string(g, &g->strings, SpvOpString, &words[2], 1, e->format);
    for (unsigned i = 0; i < e->count; i++)
        words[3 + i] = emit_value(g, e->operands[i]);
    return emit_result(g, SpvOpExtInst, e->type, words, 3U + e->count);
}

uint32_t emit_builtin(emitter *g, expr *e)
{
    const builtin *row = e->builtin;
    if (e->uses_override) {
        for (unsigned i = 0; i < e->count; i++)
            if (e->operands[i]->phase == PHASE_OVERRIDE)
                (void)fold(g->c, e->operands[i]);
        fold_check_operands(g->c, e);
    }
    if (row->class == CLASS_TEXTURE)
        return emit_texture_call(g, e);
    if (row->class == CLASS_PRINT)
        return print(g, e);
    if (!builtin_is_const(row))
        return emit_collective(g, e);

    uint32_t x[4] = {0};
    for (unsigned i = 0; i < e->count; i++)
        x[i] = emit_value(g, e->operands[i]);
    if (row->class == CLASS_COMPOSED)
        return composed(g, e, x);
    return row->class == CLASS_GLSL ? glsl_call(g, e, x)
                                    : emit_result(g, row->instructions[0], e->type, x, e->count);
}
