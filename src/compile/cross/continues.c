/* Takes each `continue` out of nested switches.
 *
 * Mesa 22.3 makes a loop of each switch, and takes a `continue` that leaves the inner of two to be
 * meant for the outer. So it becomes a `break` that raises a flag, which is tested after the
 * switch.
 */
#include "compile/cross/passes.h"

/* A loop's body, or a switch inside it. */
typedef struct scope {
    struct scope *outer;
    uint32_t continues; /* The loop's continue target. */
    uint32_t merge;     /* Of a switch. */
    unsigned switches;  /* From the loop to here. */
    bool tests_flag;
} scope;

typedef struct visit {
    ir_inst *end; /* A block's terminator. */
    scope *inside;
} visit;

typedef struct walker {
    ir_module *m;
    bool *seen; /* By label. */
    ARRAY(visit) visits;
    uint32_t flag;
} walker;

static void reach(walker *w, uint32_t label, scope *inside)
{
    if (!w->seen[label])
        array_push_in(&w->m->scratch, &w->visits,
                      (visit){ir_terminator(ir_def(w->m, label)), inside});
    w->seen[label] = true;
}

/* A merge block is reached from its header before anything inside can lead there. */
static void reach_successors(walker *w, visit from)
{
    const ir_inst *merge = ir_merge_before(from.end);
    scope *inside = from.inside;
    if (merge) {
        reach(w, merge->args[0], inside);
        scope entered = merge->op == SpvOpLoopMerge ? (scope){.continues = merge->args[1]}
                                                    : (scope){inside, inside->continues,
                                                              merge->args[0], inside->switches + 1};
        if (merge->op == SpvOpLoopMerge || from.end->op == SpvOpSwitch)
            inside = arena_copy(&w->m->scratch, &entered, sizeof entered);
        if (merge->op == SpvOpLoopMerge)
            reach(w, merge->args[1], inside);
    }
    for (uint32_t i = 0; i < from.end->count; i++)
        if (ir_operand_is_target(w->m, from.end, i))
            reach(w, from.end->args[i], inside);
}

/* Where a way in is added or removed, neither the front ends nor spirv-opt leave a phi that is not
 * demoted, or start a loop. */
static void check_target(ir_module *m, const ir_inst *block, bool may_head_loop)
{
    const ir_inst *merge = ir_merge_before(ir_terminator(block));
    if (ir_next(block)->op == SpvOpPhi || (!may_head_loop && merge && merge->op == SpvOpLoopMerge))
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "on OpenGL, a switch that a continue leaves must end in a block of its own");
}

/* Ends the block at the cursor with what stands for `continue` in a scope. */
static void leave(walker *w, scope *inside)
{
    ir_module *m = w->m;
    if (inside->switches < 2) {
        ir_emit(m, SpvOpBranch, 0, inside->continues);
        return;
    }
    uint32_t no = ir_null(m, ir_bool_type(m));
    if (!w->flag)
        w->flag =
            ir_global(m, SpvOpVariable, ir_pointer_type(m, SpvStorageClassPrivate, ir_bool_type(m)),
                      IR_WORDS(SpvStorageClassPrivate, no));
    ir_emit(m, SpvOpStore, 0, w->flag, ir_true(m));
    ir_emit(m, SpvOpBranch, 0, inside->merge);
    if (inside->tests_flag)
        return;

    inside->tests_flag = true;
    m->block = ir_def(m, inside->merge);
    check_target(m, m->block, false);
    check_target(m, ir_def(m, inside->continues), true);
    ir_inst *block = m->block, *rest = m->cursor = ir_next(block);
    ir_branch raised = ir_if(m, ir_load(m, w->flag));
    ir_emit(m, SpvOpStore, 0, w->flag, no);
    leave(w, inside->outer);
    m->cursor = rest;
    block->sibling = ir_label(m, raised.merge);
}

/* A new block after the branch takes the place of the continue target. */
static void redirect(walker *w, visit from)
{
    ir_module *m = w->m;
    uint32_t detour = 0;
    for (uint32_t i = 0; i < from.end->count; i++) {
        if (from.end->args[i] == from.inside->continues && ir_operand_is_target(m, from.end, i))
            from.end->args[i] = detour = detour ? detour : ir_new_id(m);
    }
    if (!detour)
        return;
    m->cursor = ir_next(from.end);
    ir_label(m, detour);
    leave(w, from.inside);
}

void ir_unnest_continues(ir_module *m)
{
    walker w = {m, ir_table(m, bool)};
    scope outside = {0};
    ir_for_each (inst, m, IR_CODE)
        if (ir_is_first_block(inst))
            reach(&w, inst->id, &outside);
    for (size_t i = 0; i < w.visits.count; i++)
        reach_successors(&w, w.visits.items[i]);
    array_for_each (next, &w.visits)
        if (next->inside->switches > 1)
            redirect(&w, *next);
    ir_repair_phis(m);
}
