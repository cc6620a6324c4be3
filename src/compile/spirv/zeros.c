/* Zeros that a driver cannot see to be zero, with which passes keep it from a wrong step. */
#include "compile/spirv/passes.h"

/* A fourth power leaves 0 or 1 when it is divided by 16. A square would not do, since optimisers
 * know that its second bit is clear. */
uint32_t ir_zero_from(ir_module *m, uint32_t value)
{
    uint32_t type = ir_def(m, value)->type;
    uint32_t square = ir_emit(m, SpvOpIMul, type, value, value);
    uint32_t fourth = ir_emit(m, SpvOpIMul, type, square, square);
    return ir_emit(m, SpvOpBitwiseAnd, type, fourth, ir_splat(m, type, 4));
}

static uint32_t group_counts_variable(ir_module *m)
{
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpVariable && ir_built_in(m, inst->id) == SpvBuiltInNumWorkgroups)
            return inst->id;
    uint32_t variable = ir_variable(m, SpvStorageClassInput, ir_vector_type(m, ir_u32_type(m), 3));
    ir_decorate(m, variable, IR_WHOLE, SpvDecorationBuiltIn, IR_WORDS(SpvBuiltInNumWorkgroups));
    return variable;
}

uint32_t ir_hidden_zero(ir_module *m, uint32_t type)
{
    if (!m->group_counts)
        m->group_counts = group_counts_variable(m);
    const ir_inst *scalar = ir_scalar_type(m, ir_def(m, type));
    uint32_t zero = ir_zero_from(m, ir_lane(m, ir_load(m, m->group_counts), 0));
    zero = scalar->args[0] == 32 ? ir_cast(m, scalar->id, zero)
                                 : ir_emit(m, SpvOpSConvert, scalar->id, zero);
    return ir_broadcast(m, type, zero);
}

uint32_t ir_hide(ir_module *m, uint32_t value)
{
    uint32_t type = ir_def(m, value)->type;
    return ir_emit(m, SpvOpBitwiseXor, type, value, ir_hidden_zero(m, type));
}
