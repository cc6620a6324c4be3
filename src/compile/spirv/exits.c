/* Keeps the values that invocations leave a loop with, on Mesa's software drivers.
 *
 * They run a vector of invocations until the last has left the loop, and 22.3 goes on overwriting
 * what the others loaded in their own last step, unless it passes through a phi. A second way out,
 * at the top and never taken, gives each variable that phi. */
#include "compile/spirv/passes.h"

static bool branches_to(const ir_inst *inst, uint32_t label)
{
    if (inst->op == SpvOpBranchConditional)
        return inst->args[1] == label || inst->args[2] == label;
    return inst->op == SpvOpBranch && inst->args[0] == label;
}

/* Whether the loop can be left after a step has stored something, and can take another exit. It
 * cannot if later code uses its results directly, as it still may where blocks are out of order. */
static bool wants_exit(const ir_module *m, const ir_lifetime *lives, const ir_inst *loop)
{
    const ir_inst *merge = ir_def(m, loop->args[0]);
    if (ir_next(loop)->op != SpvOpBranch || ir_next(merge)->op == SpvOpPhi)
        return false;
    bool stored = false;
    bool wanted = false;
    for (const ir_inst *inst = ir_next(loop); inst != merge; inst = ir_next(inst)) {
        if (inst->op == SpvOpFunctionEnd || lives[inst->id].last_used > lives[merge->id].defined)
            return false;
        stored |= inst->op == SpvOpStore || inst->op == SpvOpFunctionCall;
        wanted |= inst->op == SpvOpReturnValue ||
                  (stored && (inst->op == SpvOpReturn || branches_to(inst, merge->id)));
    }
    return wanted;
}

/* An optimiser moves a loop's first work and its test into the header, ahead of the exit. */
static void empty_headers(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpLabel)
            continue;
        m->block = inst;
        m->cursor = ir_after_phis(inst);
        if (m->cursor->op != SpvOpLoopMerge || ir_next(m->cursor)->op != SpvOpBranch)
            ir_end_loop_header(m);
    }
    ir_repair_phis(m);
}

void ir_add_loop_exits(ir_module *m, uint32_t report)
{
    ir_strip_lines(m);
    empty_headers(m);
    ir_demote_values(m);
    const ir_lifetime *lives = ir_find_lifetimes(m);
    const ir_inst *function = NULL;
    uint32_t word = 0, bound = 0;
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpFunction) {
            function = inst;
            word = 0;
        }
        if (inst->op != SpvOpLoopMerge || !wants_exit(m, lives, inst))
            continue;
        if (!word) {
            m->cursor = ir_body(function);
            word = ir_load(m, ir_report_word(m, report, ir_u32(m, REPORT_LOOP_CUT)));
        }
        /* The word is 0 or 1, which the driver cannot know. Each loop has its own test, since the
         * driver does know that of an outer loop to have failed. */
        m->cursor = inst;
        uint32_t never = ir_emit(m, SpvOpUGreaterThan, ir_bool_type(m), word, ir_u32(m, ++bound));
        ir_inst *branch = ir_next(inst);
        ir_rewrite(m, branch, SpvOpBranchConditional,
                   IR_WORDS(never, inst->args[0], branch->args[0]));
    }
    m->cursor = NULL;
}
