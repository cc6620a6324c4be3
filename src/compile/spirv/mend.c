/* Readies glslang's output for the validator. */
#include "compile/spirv/passes.h"
#include "compile/spirv/spirv.h"

static void drop_repeated_qualifiers(ir_module *m)
{
    map seen = {.memory = &m->scratch};
    ir_for_each (inst, m, IR_DECORATIONS) {
        if (!(inst->op == SpvOpDecorate && inst->count == 2) &&
            !(inst->op == SpvOpMemberDecorate && inst->count == 3))
            continue;
        size_t size = inst->count * sizeof *inst->args;
        if (map_find(&seen, inst->args, size))
            ir_remove(m, inst);
        else
            map_put(&seen, inst->args, size, inst);
    }
}

/* GLSL leaves `%` open for a negative operand. glslang folds it as C does, but emits OpSMod. */
static void take_c_remainders(ir_module *m)
{
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpSpecConstantOp && inst->args[0] == SpvOpSMod)
            inst->args[0] = SpvOpSRem;
    ir_for_each (inst, m, IR_CODE)
        if (inst->op == SpvOpSMod)
            inst->op = SpvOpSRem;
}

static void mend(ir_module *m, void *context)
{
    (void)context;
    drop_repeated_qualifiers(m);
    take_c_remainders(m);
    ir_for_each (inst, m, IR_CODE) {
        bool converts = inst->op >= SpvOpUConvert && inst->op <= SpvOpFConvert;
        const ir_inst *value = converts ? ir_def(m, inst->args[0]) : NULL;
        if (value && value->type == inst->type)
            inst->op = SpvOpCopyObject;
    }
    ir_nest_rows(m, false);
}

shoal_status spirv_mend(arena *memory, spirv_code code, spirv_code *result)
{
    return ir_run(memory, code, mend, NULL, result);
}
