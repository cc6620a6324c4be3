/* Rewrites of what a GLSL compiler gets wrong: NVIDIA's driver 580, unless another is named. They
 * apply to every driver, so that there is one translation to test. */
#include "compile/cross/passes.h"

/* A constant, from those of its lanes. */
static uint32_t vector_of(ir_module *m, ir_words lanes)
{
    return lanes.count == 1 ? lanes.items[0]
                            : ir_intern(m, SpvOpConstantComposite,
                                        ir_vector_type(m, ir_u32_type(m), lanes.count), lanes);
}

static uint32_t splat(ir_module *m, uint32_t lanes, uint32_t value)
{
    uint32_t one = ir_u32(m, value);
    return vector_of(m, (ir_words){(uint32_t[]){one, one, one, one}, lanes});
}

/* SPIRV-Cross packs and unpacks the value, and the driver takes that to change nothing. */
static void expand_quantize(ir_module *m, ir_inst *inst)
{
    enum { LOST_BITS = 13, LEAST = 0x38800000, PAST_GREATEST = 0x47800000, INFINITE = 0x7f800000 };
    uint32_t lanes = ir_lanes(ir_def(m, inst->type));
    uint32_t type = ir_vector_type(m, ir_u32_type(m), lanes);
    uint32_t truth = ir_truth_type(m, type);
#define WITH(op, result, value, constant) \
    ir_emit(m, SpvOp##op, result, value, splat(m, lanes, constant))
    uint32_t bits = ir_cast(m, type, inst->args[0]);
    uint32_t size = WITH(BitwiseAnd, type, bits, INT32_MAX);
    uint32_t odd = WITH(BitwiseAnd, type, WITH(ShiftRightLogical, type, size, LOST_BITS), 1);
    uint32_t near = WITH(IAdd, type, ir_emit(m, SpvOpIAdd, type, size, odd), 0xfff);
    near = WITH(BitwiseAnd, type, near, UINT32_MAX << LOST_BITS);

    /* What is too large becomes infinite or stays NaN, and what is too small becomes zero. */
    uint32_t huge = ir_emit_glsl(m, GLSLstd450UMax, type, size, splat(m, lanes, INFINITE));
    near = ir_emit(m, SpvOpSelect, type, WITH(ULessThan, truth, near, PAST_GREATEST), near, huge);
    near = ir_emit(m, SpvOpSelect, type, WITH(ULessThan, truth, near, LEAST), splat(m, lanes, 0),
                   near);
    uint32_t sign = WITH(BitwiseAnd, type, bits, 1U << 31);
#undef WITH
    ir_rewrite(m, inst, SpvOpBitcast, IR_WORDS(ir_emit(m, SpvOpBitwiseOr, type, near, sign)));
}

/* The first lane of a built-in. `variable` keeps its id for later calls, and starts as 0. */
static uint32_t read_builtin(ir_module *m, SpvBuiltIn which, uint32_t lanes, uint32_t *variable)
{
    for (ir_inst *inst = ir_first(m, IR_GLOBALS); inst && !*variable; inst = ir_next(inst))
        if (inst->op == SpvOpVariable &&
            ir_decoration_or(m, inst->id, IR_WHOLE, SpvDecorationBuiltIn, 0) == which)
            *variable = inst->id;
    if (!*variable) {
        *variable = ir_variable(m, SpvStorageClassInput, ir_vector_type(m, ir_u32_type(m), lanes));
        ir_decorate(m, *variable, IR_WHOLE, SpvDecorationBuiltIn, IR_WORDS(which));
    }
    return ir_cast(m, ir_u32_type(m), ir_lane(m, ir_load(m, *variable), 0));
}

/* The driver takes a constant index into a runtime array for its length, and crashes on a large
 * one. The invocation's index hides it. */
static void hide_far_indices(ir_module *m, ir_inst *chain, uint32_t *local_index)
{
    /* No invocation's index in its workgroup is as great as this. */
    enum { FAR = 4096 };
    const ir_inst *type = ir_pointee(m, chain->args[0]);
    for (uint32_t i = 1; i < chain->count; i++) {
        uint64_t index = 0;
        if (ir_constant_bits(m, chain->args[i], &index) && index >= FAR &&
            type->op == SpvOpTypeRuntimeArray) {
            uint32_t small = read_builtin(m, SpvBuiltInLocalInvocationIndex, 1, local_index);
            chain->args[i] = ir_emit_glsl(m, GLSLstd450UMax, ir_u32_type(m), small,
                                          ir_u32(m, (uint32_t)min_u64(index, UINT32_MAX)));
        }
        type = ir_part_type(m, type, type->op == SpvOpTypeStruct ? index : 0);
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
    if (integer->args[0] != 64)
        return;
    for (uint32_t i = 0; i < lanes; i++)
        parts[i] = wide_integer_from(m, ir_lane(m, inst->args[0], i), integer->id);
    ir_rewrite(m, inst, lanes == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct,
               (ir_words){parts, lanes});
}

/* The driver makes 1 from true by negating it, and a size query ignores a negated operand. */
static void settle_level(ir_module *m, ir_inst *query)
{
    enum { PAST_ALL_LEVELS = 31 };
    uint32_t type = ir_def(m, query->args[1])->type;
    uint32_t bound = ir_intern(m, SpvOpConstant, type, IR_WORDS(PAST_ALL_LEVELS));
    query->args[1] = ir_emit_glsl(m, GLSLstd450SMin, type, query->args[1], bound);
}

/* On Hopper the driver may make one multiply-add of `(x >> 2) + y`, and of `x / 4 + y` always.
 * Where several have the same `x` it can take one for a repeat of another, though their `y` differ.
 */
static void divide_by_shifting(ir_module *m, ir_inst *division)
{
    uint32_t lanes = ir_lanes(ir_def(m, division->type)), shifts[4];
    for (uint32_t i = 0; i < lanes; i++) {
        uint64_t bits;
        if (!ir_constant_lane(m, division->args[1], i, &bits) || !is_power_of_two(bits))
            return;
        shifts[i] = ir_u32(m, floor_log2(bits));
    }
    ir_rewrite(m, division, SpvOpShiftRightLogical,
               IR_WORDS(division->args[0], vector_of(m, (ir_words){shifts, lanes})));
}

/* Whether a value comes from a uniform block or, as they are by now, the push constants. `holders`
 * tells, by id, the variables that have been given such a value. */
static bool is_uniform_value(const ir_module *m, uint32_t value, const bool *holders)
{
    const ir_inst *inst = ir_def(m, value);
    while (inst->op == SpvOpCopyObject || inst->op == SpvOpBitcast ||
           inst->op == SpvOpCompositeExtract)
        inst = ir_def(m, inst->args[0]);
    if (inst->op != SpvOpLoad)
        return false;
    SpvStorageClass storage = ir_type_of(m, inst->args[0])->args[0];
    return storage == SpvStorageClassUniform || storage == SpvStorageClassUniformConstant ||
           holders[inst->args[0]];
}

/* The multiply-add is what it chooses for a uniform `x`, unless it cannot see the count. Other
 * shifts are left, since they may be worked out when a loop is unrolled. No grid has the top bit.
 */
static void hide_count(ir_module *m, ir_inst *shift, const bool *holders, uint32_t *group_counts)
{
    uint64_t count;
    if (!ir_constant_bits(m, shift->args[1], &count) ||
        !is_uniform_value(m, shift->args[0], holders))
        return;
    uint32_t u32 = ir_u32_type(m);
    uint32_t groups = read_builtin(m, SpvBuiltInNumWorkgroups, 3, group_counts);
    uint32_t zero = ir_emit(m, SpvOpShiftRightLogical, u32, groups, ir_u32(m, 31));
    shift->args[1] = ir_emit(m, SpvOpBitwiseXor, u32, zero, ir_u32(m, (uint32_t)count));
}

/* Mesa 22.3 scales a double that is zero as if it were a half. */
static void keep_zero(ir_module *m, ir_inst *scaling)
{
    const ir_inst *type = ir_def(m, scaling->type);
    if (ir_scalar_type(m, type)->args[0] != 64)
        return;
    uint32_t value = scaling->args[2], truth = ir_truth_type(m, type->id);
    uint32_t is_zero = ir_emit(m, SpvOpFOrdEqual, truth, value, ir_null(m, type->id));
    uint32_t scaled = ir_emit_words(m, SpvOpExtInst, type->id, ir_args(scaling));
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
    if ((!is_signed && !is_unsigned) || ir_scalar_type(m, ir_def(m, inst->type))->args[0] != 64)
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
    uint32_t local_index = 0, group_counts = 0;
    bool *holders = ir_table(m, bool);
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        if (inst->op == SpvOpQuantizeToF16)
            expand_quantize(m, inst);
        else if (inst->op == SpvOpConvertFToU || inst->op == SpvOpConvertFToS)
            expand_conversion(m, inst);
        else if (inst->op == SpvOpImageQuerySizeLod)
            settle_level(m, inst);
        else if (inst->op == SpvOpUDiv)
            divide_by_shifting(m, inst);
        else if (ir_glsl_op(m, inst) == GLSLstd450Ldexp)
            keep_zero(m, inst);
        else if (inst->op == SpvOpExtInst)
            expand_wide_extreme(m, inst);
        else if (inst->op == SpvOpStore)
            holders[inst->args[0]] |= is_uniform_value(m, inst->args[1], holders);
        else if (ir_is_chain(inst))
            hide_far_indices(m, inst, &local_index);
        if (inst->op == SpvOpShiftRightLogical || inst->op == SpvOpShiftRightArithmetic)
            hide_count(m, inst, holders, &group_counts);
    }
}
