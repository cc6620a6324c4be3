/* Makes every index zero that is into an invocation's own array of one element. Through Vulkan,
 * NVIDIA's driver 580 reads another member where that index varies and the array is in a copy of a
 * uniform struct. */
#include "compile/spirv/passes.h"

static void fix_chain(ir_module *m, ir_inst *chain)
{
    const ir_inst *type = ir_pointee(m, chain->args[0]);
    for (uint32_t i = 1; i < chain->count; i++) {
        if (type->op == SpvOpTypeArray && ir_length(m, type) == 1)
            chain->args[i] = ir_u32(m, 0);
        type = ir_part_type(m, type, ir_constant_value(m, chain->args[i]));
    }
}

void ir_fix_lone_indices(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE)
        if (ir_is_chain(inst) && ir_is_own(m, inst->id))
            fix_chain(m, inst);
}
