/* Spells out what concerns the sign of an integer, for Mesa's software drivers.
 *
 * They make sign() a clamp between -1 and 1, and LLVM 23.1 takes that to equal -1 only if the
 * integer does. It gets comparisons with zero right. Any other clamp is hidden by spelling out
 * every signed minimum and maximum, since the driver may find those bounds where none are written.
 */
#include "compile/spirv/passes.h"

enum { FIRST = 2, SECOND };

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

/* `b` where `a` compares so with it, and otherwise `a`. This goes by bits, because the driver would
 * make a minimum or maximum again of a plain choice. */
static uint32_t bound_by(ir_module *m, SpvOp comparison, uint32_t type, uint32_t a, uint32_t b)
{
    uint32_t zero = ir_null(m, type), ones = ir_emit(m, SpvOpNot, type, zero);
    uint32_t is_past = ir_emit(m, comparison, ir_truth_type(m, type), a, b);
    uint32_t mask = ir_emit(m, SpvOpSelect, type, is_past, ones, zero);
    uint32_t difference = ir_emit(m, SpvOpBitwiseXor, type, a, b);
    return ir_emit(m, SpvOpBitwiseXor, type, a,
                   ir_emit(m, SpvOpBitwiseAnd, type, difference, mask));
}

/* Mesa 22.3 compares a word that was widened to 64 bits with a constant as if it had no sign. */
static void spell_out_widening(ir_module *m, ir_inst *inst)
{
    uint32_t type = inst->type;
    if (ir_scalar_type(m, ir_type_of(m, inst->args[0]))->args[0] != 32 ||
        !ir_is_wide(m, ir_def(m, type)))
        return;
    uint32_t count = ir_splat(m, ir_def(m, inst->args[0])->type, 32);
    uint32_t wide = ir_repeat(m, inst);
    ir_rewrite(m, inst, SpvOpShiftRightArithmetic,
               IR_WORDS(ir_emit(m, SpvOpShiftLeftLogical, type, wide, count), count));
}

void ir_spell_out_signs(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        enum GLSLstd450 op = ir_glsl_op(m, inst);
        m->cursor = inst;
        if (inst->op == SpvOpSConvert) {
            spell_out_widening(m, inst);
        } else if (op == GLSLstd450SSign) {
            spell_out_sign(m, inst);
        } else if (op == GLSLstd450SMin || op == GLSLstd450SMax || op == GLSLstd450SClamp) {
            uint32_t type = inst->type, value = inst->args[FIRST];
            if (op != GLSLstd450SMin)
                value = bound_by(m, SpvOpSLessThan, type, value, inst->args[SECOND]);
            if (op != GLSLstd450SMax)
                value = bound_by(m, SpvOpSGreaterThan, type, value, inst->args[inst->count - 1]);
            ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(value));
        }
    }
}
