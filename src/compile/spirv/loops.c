/* Notices loops that the driver has ended early.
 *
 * Mesa's software drivers give each vector of invocations one budget of steps for all its loops
 * (LP_MAX_TGSI_LOOP_ITERATIONS). It never refills, and once it is spent every loop ends after one
 * step. So one more short loop after the kernel has run tells whether any was cut, and the
 * kernel's own loops pay nothing. */
#include "compile/spirv/passes.h"

/* Two would not do: the driver's optimiser moves a step's work ahead of the loop. */
enum { PROBE_STEPS = 8 };

/* Runs a loop of `steps`, which is at least 1, and gives how many it took. */
static uint32_t count_steps(ir_module *m, uint32_t steps)
{
    uint32_t word = ir_u32_type(m);
    uint32_t header = ir_new_id(m);
    uint32_t merge = ir_new_id(m);
    uint32_t taken = ir_new_id(m);
    ir_emit(m, SpvOpBranch, 0, header);
    ir_label(m, header);
    uint32_t before = ir_emit(m, SpvOpPhi, word, ir_u32(m, 0), m->block->id, taken, header);
    ir_insert(m, IR_CODE, NULL, SpvOpIAdd, word, taken, IR_WORDS(before, ir_u32(m, 1)));
    uint32_t more = ir_emit(m, SpvOpULessThan, ir_bool_type(m), taken, steps);
    ir_emit(m, SpvOpLoopMerge, 0, merge, header, SpvLoopControlDontUnrollMask);
    ir_emit(m, SpvOpBranchConditional, 0, more, header, merge);
    m->block = ir_label(m, merge);
    return taken;
}

/* The lanes that fill out a row's last vector run loops too, and one that never ends for them would
 * spend the budget. They are known by their loads, which give zero unless the address is constant.
 */
static void call_in_real_lanes(ir_module *m, const ir_inst *kernel, uint32_t report, uint32_t width)
{
    enum { WIDEST_VECTOR = 16 };
    if (width % WIDEST_VECTOR == 0) {
        ir_emit(m, SpvOpFunctionCall, kernel->type, kernel->id);
        return;
    }
    uint32_t word = ir_u32_type(m);
    uint32_t one = ir_u32(m, 1);
    uint32_t mark = ir_u32(m, REPORT_LANE_MARK);
    ir_emit(m, SpvOpStore, 0, ir_report_word(m, report, mark), one);
    uint32_t flag = ir_load(m, ir_report_word(m, report, ir_u32(m, REPORT_LOOP_CUT)));
    uint32_t zero = ir_emit(m, SpvOpShiftRightLogical, word, flag, one);
    uint32_t seen = ir_load(m, ir_report_word(m, report, ir_emit(m, SpvOpIAdd, word, mark, zero)));
    ir_branch real = ir_if(m, ir_emit(m, SpvOpIEqual, ir_bool_type(m), seen, one));
    ir_emit(m, SpvOpFunctionCall, kernel->type, kernel->id);
    ir_end_if(m, real, 0, 0);
}

void ir_watch_loops(ir_module *m, uint32_t report, uint32_t group_width)
{
    ir_inst *kernel = ir_entry(m);
    uint32_t entry = ir_begin_function(m, kernel->type, 0, NULL);
    call_in_real_lanes(m, kernel, report, group_width);

    /* The count comes from memory, so that the driver cannot work the loop out. */
    uint32_t flag = ir_report_word(m, report, ir_u32(m, REPORT_LOOP_CUT));
    uint32_t expected = ir_u32(m, PROBE_STEPS);
    uint32_t taken =
        count_steps(m, ir_emit(m, SpvOpIAdd, ir_u32_type(m), ir_load(m, flag), expected));
    ir_branch cut = ir_if(m, ir_emit(m, SpvOpULessThan, ir_bool_type(m), taken, expected));
    ir_emit(m, SpvOpStore, 0, flag, ir_u32(m, 1));
    ir_end_if(m, cut, 0, 0);
    ir_emit_words(m, SpvOpReturn, 0, IR_NO_WORDS);
    ir_emit_words(m, SpvOpFunctionEnd, 0, IR_NO_WORDS);
    ir_repair_phis(m);

    ir_forget_notes(m, kernel->id);
    ir_first(m, IR_ENTRY_POINTS)->args[1] = entry;
    ir_for_each (mode, m, IR_MODES)
        mode->args[0] = entry;
}
