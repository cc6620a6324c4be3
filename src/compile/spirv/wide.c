/* Hides from NVIDIA's driver 580 the steps of 64-bit arithmetic that it can get wrong.
 *
 * Of a shift to the left by a constant, it may keep five bits of the count where it also adds, and
 * lose the sign where it compares. It may negate a uniform twice. */
#include "compile/spirv/passes.h"

static bool shifts_past_a_word(const ir_module *m, uint32_t factor)
{
    uint64_t bits;
    for (uint32_t i = 0; i < ir_lanes(ir_type_of(m, factor)); i++)
        if (ir_constant_lane(m, factor, i, &bits) && bits > UINT32_MAX && is_power_of_two(bits))
            return true;
    return false;
}

static bool is_at_risk(const ir_module *m, const uint8_t *origins, const ir_inst *inst,
                       uint32_t operand)
{
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpShiftLeftLogical:
        return operand == 1 && origins[args[1]] & IR_CONSTANT && origins[args[0]] & IR_INPUT;
    case SpvOpIMul:
        return shifts_past_a_word(m, args[operand]) && origins[args[1 - operand]] & IR_INPUT;
    case SpvOpSNegate:
        return origins[args[0]] & IR_UNIFORM;
    case SpvOpISub:
        return operand == 1 && origins[args[1]] & IR_UNIFORM && !(origins[args[0]] & IR_INPUT);
    default:
        return false;
    }
}

void ir_guard_wide_arithmetic(ir_module *m)
{
    if (!ir_has_capability(m, SpvCapabilityInt64))
        return;
    const uint8_t *origins = ir_find_origins(m);
    ir_for_each (inst, m, IR_CODE) {
        uint32_t count = inst->type && ir_is_wide(m, ir_def(m, inst->type)) ? inst->count : 0;
        uint32_t operand = 0;
        while (operand < count && !is_at_risk(m, origins, inst, operand))
            operand++;
        m->cursor = inst;
        if (operand < count)
            inst->args[operand] = ir_hide(m, inst->args[operand]);
    }
}
