/* Turns long rows of branches and loops into trees.
 *
 * Each construct in a row lies one step further down the tree of dominators, and for each block the
 * validator and SPIRV-Cross climb that tree to its root. Putting runs of constructs inside
 * `if (true)` makes the climb logarithmic, and drivers fold such a branch away. */
#include "compile/spirv/passes.h"

enum { LONG_ROW = 128, FAN_OUT = 16 };

typedef ARRAY(ir_inst *) block_list;

/* The tables are indexed by label, and describe the code as it was given. */
typedef struct nester {
    ir_module *m;
    bool values_may_leave;
    bool *claimed;      /* It starts a row, or a construct ends or continues there. */
    bool *crossed;      /* A value from before the block is used in it or after it. */
    block_list pending; /* The first blocks of rows that are still to be followed. */
    block_list cuts;    /* Where the current row can be parted. */
} nester;

/* A phi counts as crossing its own block, because a run would end between it and its uses. */
static void find_crossings(nester *n)
{
    const ir_lifetime *lives = ir_find_lifetimes(n->m);
    uint32_t reach = 0;
    ir_for_each (inst, n->m, IR_CODE) {
        if (inst->op == SpvOpLabel)
            n->crossed[inst->id] = reach > lives[inst->id].defined || ir_next(inst)->op == SpvOpPhi;
        else if (inst->id && inst->op != SpvOpFunction && inst->op != SpvOpFunctionParameter &&
                 inst->op != SpvOpVariable)
            reach = (uint32_t)max_u64(reach, lives[inst->id].last_used);
    }
}

/* Gives the block, unless it was claimed before. */
static ir_inst *claim(nester *n, uint32_t label)
{
    bool is_new = !n->claimed[label];
    n->claimed[label] = true;
    return is_new ? ir_def(n->m, label) : NULL;
}

static void start_row(nester *n, ir_inst *block)
{
    if (block)
        array_push_in(&n->m->scratch, &n->pending, block);
}

/* The next block in the row, or NULL. What branches off starts rows of its own. */
static ir_inst *follow(nester *n, const ir_inst *end)
{
    const ir_inst *merge = ir_merge_before(end);
    if (!merge && end->op == SpvOpBranch)
        return claim(n, end->args[0]);
    ir_inst *next = merge ? claim(n, merge->args[0]) : NULL;
    if (merge && merge->op == SpvOpLoopMerge)
        start_row(n, claim(n, merge->args[1]));
    for (uint32_t i = 0; i < end->count; i++)
        if (ir_operand_is_target(n->m, end, i))
            start_row(n, claim(n, end->args[i]));
    return next;
}

static void go_to(ir_module *m, ir_inst *block)
{
    m->block = block;
    m->cursor = ir_after_phis(block->sibling ? block->sibling : block);
}

/* Wraps the code from `cuts[0]` up to `cuts[length]`, in runs. */
static void nest(const nester *n, ir_inst *const *cuts, size_t length)
{
    ir_module *m = n->m;
    size_t step = max_u64(divide_up(length, FAN_OUT), FAN_OUT);
    for (size_t first = 0; step < length && first < length; first += step) {
        size_t end = min_u64(first + step, length);
        go_to(m, cuts[first]);
        ir_branch run = ir_if(m, ir_true(m));
        ir_inst *test = ir_previous(m->block->sibling);
        nest(n, cuts + first, end - first);
        go_to(m, cuts[end]);
        ir_end_if(m, run, 0, 0);
        if (n->values_may_leave) {
            m->cursor = m->block->sibling;
            test->args[2] = ir_label(m, ir_new_id(m))->id;
            ir_emit_words(m, SpvOpUnreachable, 0, IR_NO_WORDS);
        }
    }
}

/* A run starts and ends in a block that follows a construct. The header of a loop is no place for
 * that, since the back edge returns to its top. */
static void nest_row(nester *n, const ir_inst *block)
{
    n->cuts.count = 0;
    const ir_inst *end = ir_terminator(block);
    for (ir_inst *next; (next = follow(n, end));) {
        bool follows_construct = ir_merge_before(end) != NULL;
        end = ir_terminator(next);
        bool heads_loop = ir_previous(end)->op == SpvOpLoopMerge;
        if (follows_construct && !heads_loop && !n->crossed[next->id])
            array_push_in(&n->m->scratch, &n->cuts, next);
    }
    if (n->cuts.count > LONG_ROW)
        nest(n, n->cuts.items, n->cuts.count - 1);
}

void ir_nest_rows(ir_module *m, bool values_may_leave)
{
    nester n = {m, values_may_leave, ir_table(m, bool), ir_table(m, bool)};
    ir_for_each (inst, m, IR_CODE)
        if (ir_is_first_block(inst))
            start_row(&n, inst);
    if (!values_may_leave)
        find_crossings(&n);
    while (n.pending.count)
        nest_row(&n, n.pending.items[--n.pending.count]);
    ir_repair_phis(m);
    m->cursor = NULL;
}
