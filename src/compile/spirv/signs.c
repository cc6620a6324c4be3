/* Spells out the sign of an integer, for Mesa's software drivers.
 *
 * They make it a clamp between -1 and 1, and LLVM 23.1 takes that to equal -1 only if the integer
 * does. It gets comparisons with zero right. A clamp that is written as a minimum and a maximum is
 * hidden by spelling out the maximum. */
#include "compile/spirv/passes.h"

enum { FIRST = 2, SECOND, THIRD };

/* Whether `id` is a constant with this value in every lane. */
static bool is_all(const ir_module *m, uint32_t id, int64_t value)
{
    const ir_inst *type = ir_type_of(m, id), *inst = ir_def(m, id);
    /* This is how glslang spreads a scalar operand. */
    bool is_spread = inst->op == SpvOpCompositeConstruct && inst->count == ir_lanes(type);
    uint64_t wanted = (uint64_t)value & UINT64_MAX >> (64 - ir_scalar_type(m, type)->args[0]), bits;
    for (uint32_t i = 0; i < ir_lanes(type); i++)
        if (!ir_constant_lane(m, is_spread ? inst->args[i] : id, i, &bits) || bits != wanted)
            return false;
    return true;
}

static void spell_out_sign(ir_module *m, ir_inst *inst)
{
    uint32_t type = inst->type, value = inst->args[FIRST], zero = ir_null(m, type);
    uint32_t truth = ir_truth_type(m, type);
    uint32_t minus_one = ir_emit(m, SpvOpNot, type, zero);
    uint32_t below = ir_emit(m, SpvOpSLessThan, truth, value, zero);
    uint32_t above = ir_emit(m, SpvOpSGreaterThan, truth, value, zero);
    uint32_t down = ir_emit(m, SpvOpSelect, type, below, minus_one, zero);
    uint32_t up = ir_emit(m, SpvOpSelect, type, above, minus_one, zero);
    ir_rewrite(m, inst, SpvOpISub, IR_WORDS(down, up));
}

/* The greater of `value` and -1 is `value` with its sign bit copied over it. */
static void spell_out_maximum(ir_module *m, ir_inst *inst, uint32_t value)
{
    uint32_t type = inst->type, lanes = ir_lanes(ir_def(m, type));
    uint32_t top = ir_u32_splat(m, lanes, ir_scalar_type(m, ir_def(m, type))->args[0] - 1);
    uint32_t sign = ir_emit(m, SpvOpShiftRightArithmetic, type, value, top);
    ir_rewrite(m, inst, SpvOpBitwiseOr, IR_WORDS(value, sign));
}

void ir_spell_out_signs(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        enum GLSLstd450 op = ir_glsl_op(m, inst);
        const uint32_t *args = inst->args;
        m->cursor = inst;
        if (op == GLSLstd450SSign ||
            (op == GLSLstd450SClamp && is_all(m, args[SECOND], -1) && is_all(m, args[THIRD], 1)))
            spell_out_sign(m, inst);
        else if (op == GLSLstd450SMax && is_all(m, args[SECOND], -1))
            spell_out_maximum(m, inst, args[FIRST]);
        else if (op == GLSLstd450SMax && is_all(m, args[FIRST], -1))
            spell_out_maximum(m, inst, args[SECOND]);
    }
}
