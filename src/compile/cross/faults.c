/* Rewrites of what a GLSL compiler gets wrong: NVIDIA's driver 580, unless another is named. They
 * apply to every driver, so that there is one translation to test. */
#include "compile/cross/passes.h"

/* SPIRV-Cross packs and unpacks the value, and the driver takes that to change nothing. */
static void expand_quantize(ir_module *m, ir_inst *inst)
{
    enum { LOST_BITS = 13, LEAST = 0x38800000, PAST_GREATEST = 0x47800000, INFINITE = 0x7f800000 };
    uint32_t lanes = ir_lanes(ir_def(m, inst->type));
    uint32_t type = ir_vector_type(m, ir_u32_type(m), lanes);
    uint32_t truth = ir_truth_type(m, type);
#define WITH(op, result, value, constant) \
    ir_emit(m, SpvOp##op, result, value, ir_splat(m, type, constant))
    uint32_t bits = ir_cast(m, type, inst->args[0]);
    uint32_t size = WITH(BitwiseAnd, type, bits, INT32_MAX);
    uint32_t odd = WITH(BitwiseAnd, type, WITH(ShiftRightLogical, type, size, LOST_BITS), 1);
    uint32_t near = WITH(IAdd, type, ir_emit(m, SpvOpIAdd, type, size, odd), 0xfff);
    near = WITH(BitwiseAnd, type, near, UINT32_MAX << LOST_BITS);

    /* What is too large becomes infinite or stays NaN, and what is too small becomes zero. */
    uint32_t huge = ir_emit_glsl(m, GLSLstd450UMax, type, size, ir_splat(m, type, INFINITE));
    near = ir_emit(m, SpvOpSelect, type, WITH(ULessThan, truth, near, PAST_GREATEST), near, huge);
    near = ir_emit(m, SpvOpSelect, type, WITH(ULessThan, truth, near, LEAST), ir_splat(m, type, 0),
                   near);
    uint32_t sign = WITH(BitwiseAnd, type, bits, 1U << 31);
#undef WITH
    ir_rewrite(m, inst, SpvOpBitcast, IR_WORDS(ir_emit(m, SpvOpBitwiseOr, type, near, sign)));
}

/* The driver takes a constant index into a runtime array for its length. It then refuses the
 * greater ones that unrolling makes, and if that length is large it crashes or never ends. */
static void hide_constant_indices(ir_module *m, ir_inst *chain, const uint8_t *origins)
{
    const ir_inst *type = ir_pointee(m, chain->args[0]);
    for (uint32_t *index = chain->args + 1; index < chain->args + chain->count; index++) {
        if (type->op == SpvOpTypeRuntimeArray && origins[*index] & IR_CONSTANT) {
            uint32_t integer = ir_def(m, *index)->type;
            *index = ir_emit(m, SpvOpIAdd, integer, *index, ir_hidden_zero(m, integer));
        }
        type = ir_part_type(m, type, ir_constant_value(m, *index));
    }
}

/* The driver converts a float to only 32 bits, so each half is converted by itself. Every step is
 * exact, since a unit is a power of two. */
static uint32_t wide_integer_from(ir_module *m, uint32_t value, uint32_t integer_type)
{
    uint32_t real = ir_def(m, value)->type;
    uint32_t u32 = ir_u32_type(m);
    uint32_t half = ir_emit(m, SpvOpConvertUToF, real, ir_u32(m, 1 << 16));
    uint32_t unit = ir_emit(m, SpvOpFMul, real, half, half);
    uint32_t size = ir_emit_glsl(m, GLSLstd450FAbs, real, value);
    uint32_t high = ir_emit(m, SpvOpConvertFToU, u32, ir_emit(m, SpvOpFDiv, real, size, unit));
    uint32_t taken = ir_emit(m, SpvOpFMul, real, ir_emit(m, SpvOpConvertUToF, real, high), unit);
    uint32_t low = ir_emit(m, SpvOpConvertFToU, u32, ir_emit(m, SpvOpFSub, real, size, taken));
    uint32_t whole = ir_cast(
        m, integer_type, ir_emit(m, SpvOpCompositeConstruct, ir_vector_type(m, u32, 2), low, high));
    uint32_t negative = ir_emit(m, SpvOpFOrdLessThan, ir_bool_type(m), value, ir_null(m, real));
    uint32_t opposite = ir_emit(m, SpvOpISub, integer_type, ir_null(m, integer_type), whole);
    return ir_emit(m, SpvOpSelect, integer_type, negative, opposite, whole);
}

static void expand_conversion(ir_module *m, ir_inst *inst)
{
    const ir_inst *integer = ir_scalar_type(m, ir_def(m, inst->type));
    uint32_t lanes = ir_lanes(ir_def(m, inst->type));
    uint32_t parts[4];
    if (!ir_is_wide(m, integer))
        return;
    for (uint32_t i = 0; i < lanes; i++)
        parts[i] = wide_integer_from(m, ir_lane(m, inst->args[0], i), integer->id);
    ir_rewrite(m, inst, lanes == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct,
               (ir_words){parts, lanes});
}

/* SPIRV-Cross assigns to the lane by its index, which the driver cannot do with 64 bits. */
static void select_wide_lane(ir_module *m, ir_inst *insert)
{
    enum { VECTOR, LANE, INDEX };
    const ir_inst *scalar = ir_type_of(m, insert->args[LANE]);
    uint32_t index = insert->args[INDEX], lanes = ir_lanes(ir_def(m, insert->type)), parts[4];
    if (!ir_is_wide(m, scalar))
        return;
    for (uint32_t i = 0; i < lanes; i++) {
        uint32_t is_chosen =
            ir_emit(m, SpvOpIEqual, ir_bool_type(m), index, ir_splat(m, ir_def(m, index)->type, i));
        parts[i] = ir_emit(m, SpvOpSelect, scalar->id, is_chosen, insert->args[LANE],
                           ir_lane(m, insert->args[VECTOR], i));
    }
    ir_rewrite(m, insert, SpvOpCompositeConstruct, (ir_words){parts, lanes});
}

/* The driver makes 1 from true by negating it, and a size query ignores a negated operand. */
static void settle_level(ir_module *m, ir_inst *query)
{
    enum { PAST_ALL_LEVELS = 31 };
    uint32_t type = ir_def(m, query->args[1])->type;
    uint32_t bound = ir_intern(m, SpvOpConstant, type, IR_WORDS(PAST_ALL_LEVELS));
    query->args[1] = ir_emit_glsl(m, GLSLstd450SMin, type, query->args[1], bound);
}

/* Mesa 22.3 crashes on a factor of 1 or -1. */
static void hide_constant_factors(ir_module *m, ir_inst *product, const uint8_t *origins)
{
    for (uint32_t i = 0; i < 2; i++)
        if (origins[product->args[i]] & IR_CONSTANT)
            product->args[i] = ir_hide(m, product->args[i]);
}

/* Mesa 22.3 scales a double that is zero as if it were a half. */
static void keep_zero(ir_module *m, ir_inst *scaling)
{
    const ir_inst *type = ir_def(m, scaling->type);
    if (!ir_is_wide(m, type))
        return;
    uint32_t value = scaling->args[2], truth = ir_truth_type(m, type->id);
    uint32_t is_zero = ir_emit(m, SpvOpFOrdEqual, truth, value, ir_null(m, type->id));
    uint32_t scaled = ir_repeat(m, scaling);
    ir_rewrite(m, scaling, SpvOpSelect, IR_WORDS(is_zero, value, scaled));
}

/* `b` where `a` compares so with it, and otherwise `a`. */
static uint32_t replace_if(ir_module *m, SpvOp comparison, uint32_t type, uint32_t a, uint32_t b)
{
    uint32_t truth = ir_truth_type(m, type);
    a = ir_cast(m, type, a);
    b = ir_cast(m, type, b);
    return ir_emit(m, SpvOpSelect, type, ir_emit(m, comparison, truth, a, b), b, a);
}

/* Mesa 22.3 crashes where a minimum and a maximum of 64-bit integers both have a constant. */
static void expand_wide_extreme(ir_module *m, ir_inst *inst)
{
    enum GLSLstd450 op = ir_glsl_op(m, inst);
    bool is_signed = op == GLSLstd450SMin || op == GLSLstd450SMax || op == GLSLstd450SClamp;
    bool is_unsigned = op == GLSLstd450UMin || op == GLSLstd450UMax || op == GLSLstd450UClamp;
    if ((!is_signed && !is_unsigned) || !ir_is_wide(m, ir_def(m, inst->type)))
        return;
    uint32_t value = inst->args[2];
    if (op != GLSLstd450SMin && op != GLSLstd450UMin)
        value = replace_if(m, is_signed ? SpvOpSLessThan : SpvOpULessThan, inst->type, value,
                           inst->args[3]);
    if (op != GLSLstd450SMax && op != GLSLstd450UMax)
        value = replace_if(m, is_signed ? SpvOpSGreaterThan : SpvOpUGreaterThan, inst->type, value,
                           inst->args[inst->count - 1]);
    ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(value));
}

void ir_avoid_driver_faults(ir_module *m)
{
    const uint8_t *origins = ir_find_origins(m);
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        if (inst->op == SpvOpQuantizeToF16)
            expand_quantize(m, inst);
        else if (inst->op == SpvOpConvertFToU || inst->op == SpvOpConvertFToS)
            expand_conversion(m, inst);
        else if (inst->op == SpvOpVectorInsertDynamic)
            select_wide_lane(m, inst);
        else if (inst->op == SpvOpImageQuerySizeLod)
            settle_level(m, inst);
        else if (ir_glsl_op(m, inst) == GLSLstd450Ldexp)
            keep_zero(m, inst);
        else if (inst->op == SpvOpExtInst)
            expand_wide_extreme(m, inst);
        else if (inst->op == SpvOpUMulExtended || inst->op == SpvOpSMulExtended)
            hide_constant_factors(m, inst, origins);
        else if (ir_is_chain(inst))
            hide_constant_indices(m, inst, origins);
    }
}
