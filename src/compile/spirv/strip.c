/* Removing what a driver has no use for. */
#include "compile/spirv/passes.h"

static bool is_debug_info(const char *set_name, bool keep_prints)
{
    return strncmp(set_name, "NonSemantic.", strlen("NonSemantic.")) == 0 &&
           !(keep_prints && strcmp(set_name, IR_PRINTF_SET) == 0);
}

void ir_strip_debug_info(ir_module *m, bool keep_prints)
{
    bool found = false;
    ir_for_each (inst, m, IR_IMPORTS) {
        if (is_debug_info(ir_string(inst, 0), keep_prints)) {
            ir_remove(m, inst);
            found = true;
        }
    }
    ir_for_each (inst, m, IR_EXTENSIONS)
        if (!keep_prints && strcmp(ir_string(inst, 0), "SPV_KHR_non_semantic_info") == 0)
            ir_remove(m, inst);
    for (ir_section section = IR_GLOBALS; found && section <= IR_CODE; section++)
        ir_for_each (inst, m, section)
            if (is_debug_info(ir_set_name(m, inst), keep_prints))
                ir_remove(m, inst);
}

void ir_strip_lines(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE)
        if (inst->op == SpvOpLine || inst->op == SpvOpNoLine)
            ir_remove(m, inst);
}

void ir_strip_unused(ir_module *m, const ir_use *uses)
{
    bool reached = true;
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpFunction)
            reached = uses[inst->id].reached;
        if (!reached)
            ir_remove(m, inst);
    }
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpVariable && !uses[inst->id].reached)
            ir_remove(m, inst);
}
