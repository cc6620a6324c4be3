/* Spells out the sign of an integer, for Mesa's software drivers.
 *
 * They make it a clamp between -1 and 1, and LLVM 23.1 takes that to equal -1 only if the integer
 * does. It gets comparisons with zero right. */
#include "compile/spirv/passes.h"

/* Whether `id` is a constant with this value in every lane. */
static bool is_all(const ir_module *m, uint32_t id, int64_t value)
{
    const ir_inst *type = ir_type_of(m, id);
    uint64_t wanted = (uint64_t)value & UINT64_MAX >> (64 - ir_scalar_type(m, type)->args[0]), bits;
    for (uint32_t i = 0; i < ir_lanes(type); i++)
        if (!ir_constant_lane(m, id, i, &bits) || bits != wanted)
            return false;
    return true;
}

void ir_spell_out_signs(ir_module *m)
{
    enum { OPERAND = 2, LEAST, GREATEST };
    ir_for_each (inst, m, IR_CODE) {
        enum GLSLstd450 op = ir_glsl_op(m, inst);
        if (op != GLSLstd450SSign && !(op == GLSLstd450SClamp && is_all(m, inst->args[LEAST], -1) &&
                                       is_all(m, inst->args[GREATEST], 1)))
            continue;
        m->cursor = inst;
        uint32_t type = inst->type, value = inst->args[OPERAND], zero = ir_null(m, type);
        uint32_t truth = ir_vector_type(m, ir_bool_type(m), ir_lanes(ir_def(m, type)));
        uint32_t minus_one = ir_emit(m, SpvOpNot, type, zero);
        uint32_t below = ir_emit(m, SpvOpSLessThan, truth, value, zero);
        uint32_t above = ir_emit(m, SpvOpSGreaterThan, truth, value, zero);
        uint32_t down = ir_emit(m, SpvOpSelect, type, below, minus_one, zero);
        uint32_t up = ir_emit(m, SpvOpSelect, type, above, minus_one, zero);
        ir_rewrite(m, inst, SpvOpISub, IR_WORDS(down, up));
    }
}
