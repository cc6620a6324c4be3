/* Works out signed remainders from quotients. Vulkan and GLSL leave a remainder undefined where an
 * operand is negative, and drivers do differ. */
#include "compile/spirv/passes.h"

/* What takes a remainder to the sign of its divisor: that divisor, or zero. */
static uint32_t correction(ir_module *m, uint32_t rest, uint32_t divisor)
{
    uint32_t type = ir_def(m, rest)->type, zero = ir_null(m, type);
    uint32_t truth = ir_truth_type(m, type);
    uint32_t signs = ir_emit(m, SpvOpBitwiseXor, type, rest, divisor);
    uint32_t differ = ir_emit(m, SpvOpSLessThan, truth, signs, zero);
    uint32_t is_exact = ir_emit(m, SpvOpIEqual, truth, rest, zero);
    uint32_t step = ir_emit(m, SpvOpSelect, type, differ, divisor, zero);
    return ir_emit(m, SpvOpSelect, type, is_exact, zero, step);
}

void ir_expand_remainders(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpSRem && inst->op != SpvOpSMod)
            continue;
        m->cursor = inst;
        uint32_t type = inst->type, dividend = inst->args[0];
        uint32_t divisor = ir_cast(m, type, inst->args[1]);
        uint32_t quotient = ir_emit(m, SpvOpSDiv, type, dividend, divisor);
        uint32_t whole = ir_emit(m, SpvOpIMul, type, quotient, divisor);
        if (inst->op == SpvOpSRem) {
            ir_rewrite(m, inst, SpvOpISub, IR_WORDS(dividend, whole));
        } else {
            uint32_t rest = ir_emit(m, SpvOpISub, type, dividend, whole);
            ir_rewrite(m, inst, SpvOpIAdd, IR_WORDS(rest, correction(m, rest, divisor)));
        }
    }
}
