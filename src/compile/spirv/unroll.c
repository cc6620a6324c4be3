/* Unrolls the counted loops that ask for it. OpenGL's GLSL has no way to pass the hint on, and an
 * array that a loop indexes stays out of registers unless the loop is unrolled. */
#include "compile/spirv/passes.h"

/* A loop that would pass either of these stays a loop. */
enum { MOST_TRIPS = 256, MOST_ADDED_INSTRUCTIONS = 1 << 17 };

/* `for (counter = a; counter < b; counter += c)`, as glslang lays it out. */
typedef struct loop {
    ir_inst *header;
    ir_inst *test; /* The label of a block of a load, a comparison and a branch. */
    ir_inst *body;
    ir_inst *step; /* The label of a block of a load, an operation, a store and a branch. */
    uint32_t counter;
    uint32_t values[MOST_TRIPS + 1];
    uint32_t trips;
} loop;

typedef struct unrolling {
    ir_module *m;
    ARRAY(uint32_t) names; /* By id: its name in the copy that is being made, or 0. */
    uint64_t room;
} unrolling;

/* Fills `run` from `first`, if the instructions there have these operations. SpvOpNop is any. */
static bool matches(ir_inst *first, const SpvOp *ops, size_t count, ir_inst **run)
{
    for (size_t i = 0; i < count; i++, first = ir_next(first)) {
        if (!first || (ops[i] != SpvOpNop && first->op != ops[i]))
            return false;
        run[i] = first;
    }
    return true;
}

/* Applies `inst` to `value` and the constant that is its second operand. */
static bool evaluate(const ir_module *m, const ir_inst *inst, uint32_t value, uint32_t *result)
{
    uint64_t bits;
    if (inst->count != 2 || !ir_constant_bits(m, inst->args[1], &bits))
        return false;
    uint32_t other = (uint32_t)bits;
    const struct {
        SpvOp op;
        uint32_t result;
    } rows[] = {
        {SpvOpIAdd, value + other},
        {SpvOpISub, value - other},
        {SpvOpIMul, value * other},
        {SpvOpUDiv, other ? value / other : 0},
        {SpvOpShiftLeftLogical, value << other % 32},
        {SpvOpShiftRightLogical, value >> other % 32},
        {SpvOpULessThan, value < other},
        {SpvOpULessThanEqual, value <= other},
        {SpvOpUGreaterThan, value > other},
        {SpvOpSLessThan, (int32_t)value < (int32_t)other},
        {SpvOpSLessThanEqual, (int32_t)value <= (int32_t)other},
        {SpvOpSGreaterThan, (int32_t)value > (int32_t)other},
        {SpvOpSGreaterThanEqual, (int32_t)value >= (int32_t)other},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *result = rows[i].result;
        if (rows[i].op == inst->op)
            return true;
    }
    return false;
}

static bool count_trips(const ir_module *m, const ir_inst *test, const ir_inst *step, loop *found)
{
    for (found->trips = 0; found->trips < MOST_TRIPS; found->trips++) {
        uint32_t *value = &found->values[found->trips];
        uint32_t goes_on;
        if (!evaluate(m, test, *value, &goes_on) || !evaluate(m, step, *value, value + 1))
            return false;
        if (!goes_on)
            return true;
    }
    return false;
}

static bool find_loop(const ir_module *m, ir_inst *merge, loop *found)
{
    enum { START, ENTER, HEADER, MERGE, GO_ON, TEST, LOAD, COMPARE, FORK, BODY, TOP_COUNT };
    enum { LEAVE, STEP, RELOAD, CHANGE, STORE, REPEAT, AFTER, END_COUNT };
    static const SpvOp top_ops[] = {
        SpvOpStore, SpvOpBranch, SpvOpLabel, SpvOpLoopMerge,         SpvOpBranch,
        SpvOpLabel, SpvOpLoad,   SpvOpNop,   SpvOpBranchConditional, SpvOpLabel};
    static const SpvOp end_ops[] = {SpvOpBranch, SpvOpLabel,  SpvOpLoad, SpvOpNop,
                                    SpvOpStore,  SpvOpBranch, SpvOpLabel};
    ir_inst *top[TOP_COUNT];
    ir_inst *end[END_COUNT];
    ir_inst *first = merge;
    for (int i = 0; first && i < MERGE; i++)
        first = ir_previous(first);
    uint64_t start;
    if (!matches(first, top_ops, TOP_COUNT, top) ||
        !matches(ir_previous(ir_def(m, merge->args[1])), end_ops, END_COUNT, end) ||
        !ir_constant_bits(m, top[START]->args[1], &start))
        return false;

    uint32_t counter = top[START]->args[0];
    *found = (loop){top[HEADER], top[TEST], top[BODY], end[STEP], counter, {(uint32_t)start}};
    const uint32_t equal[][2] = {
        {ir_def(m, counter)->op, SpvOpVariable},
        {ir_def(m, counter)->args[0], SpvStorageClassFunction},
        {ir_pointee(m, counter)->args[0], 32},
        {top[ENTER]->args[0], top[HEADER]->id},
        {top[GO_ON]->args[0], top[TEST]->id},
        {top[LOAD]->args[0], counter},
        {top[FORK]->args[0], top[COMPARE]->id},
        {top[FORK]->args[1], top[BODY]->id},
        {top[FORK]->args[2], merge->args[0]},
        {end[LEAVE]->args[0], end[STEP]->id},
        {end[RELOAD]->args[0], counter},
        {end[STORE]->args[0], counter},
        {end[STORE]->args[1], end[CHANGE]->id},
        {end[AFTER]->id, merge->args[0]},
    };
    for (size_t i = 0; i < COUNT_OF(equal); i++)
        if (equal[i][0] != equal[i][1])
            return false;
    return count_trips(m, top[COMPARE], end[CHANGE], found) &&
           top[COMPARE]->args[0] == top[LOAD]->id && end[CHANGE]->args[0] == end[RELOAD]->id;
}

/* Declares `inst` as each instruction of the body, without its first label or its last branch. */
#define for_each_in_body(inst, found)                                               \
    for (ir_inst * (inst) = ir_next((found)->body); ir_next(inst) != (found)->step; \
         (inst) = ir_next(inst))

/* Gives each id of the body the name `mark`, or with IR_WHOLE a new id. */
static void rename_body(unrolling *u, const loop *found, uint32_t mark)
{
    while (u->names.count < u->m->ids.count)
        array_push_in(&u->m->scratch, &u->names, 0);
    for_each_in_body(inst, found) if (inst->id) u->names.items[inst->id] =
        mark == IR_WHOLE ? ir_new_id(u->m) : mark;
}

/* The body only loads the counter, is entered only at the top, and is left only at the bottom. */
static bool is_plain(unrolling *u, const loop *found, uint64_t *size)
{
    enum { UNSEEN = 1, SEEN };
    rename_body(u, found, UNSEEN);
    bool plain = true;
    for_each_in_body(inst, found)
    {
        ++*size;
        plain &= inst->op != SpvOpLabel || u->names.items[inst->id] == SEEN;
        for (uint32_t i = 0; i < inst->count; i++) {
            uint32_t id = ir_operand_is_id(u->m, inst, i) ? inst->args[i] : 0;
            if (u->names.items[id])
                u->names.items[id] = SEEN;
            else if (id == found->counter)
                plain &= inst->op == SpvOpLoad;
            else if (id && ir_def(u->m, id)->op == SpvOpLabel)
                plain &= id == found->body->id && inst->op == SpvOpPhi;
            else if (id)
                plain &= id != ir_next(found->test)->id && id != ir_next(ir_next(found->test))->id;
        }
    }
    return plain;
}

/* The copy goes on in the block `label`. Gives the block that it ends in. */
static uint32_t copy_body(unrolling *u, const loop *found, uint32_t value, uint32_t label)
{
    ir_module *m = u->m;
    rename_body(u, found, IR_WHOLE);
    uint32_t *names = u->names.items;
    names[found->body->id] = label;
    for_each_in_body(inst, found)
    {
        ir_inst *copy =
            ir_insert(m, IR_CODE, m->cursor, inst->op, inst->type, names[inst->id], ir_args(inst));
        for (uint32_t i = 0; i < inst->count; i++)
            if (ir_operand_is_id(m, inst, i) && names[inst->args[i]])
                copy->args[i] = names[inst->args[i]];
        if (inst->op == SpvOpLoad && inst->args[0] == found->counter)
            ir_rewrite(m, copy, SpvOpCopyObject,
                       IR_WORDS(ir_intern(m, SpvOpConstant, inst->type, IR_WORDS(value))));
        for (const ir_inst *note = m->ids.items[inst->id].notes; note; note = note->sibling)
            if (note->op == SpvOpDecorate)
                ir_decorate(m, copy->id, IR_WHOLE, note->args[1],
                            (ir_words){note->args + 2, note->count - 2U});
        label = inst->op == SpvOpLabel ? copy->id : label;
    }
    return label;
}

/* The copies go in the header. The test stays after them, since later code may use its values. */
static void unroll(unrolling *u, const loop *found)
{
    ir_module *m = u->m;
    ir_inst *merge = ir_next(found->header);
    m->cursor = ir_next(merge);
    ir_remove(m, merge);
    uint32_t label = found->header->id;
    for (uint32_t trip = 0; trip < found->trips; trip++)
        label = copy_body(u, found, found->values[trip], label);
    uint32_t last = ir_intern(m, SpvOpConstant, ir_pointee(m, found->counter)->id,
                              IR_WORDS(found->values[found->trips]));
    ir_emit(m, SpvOpStore, 0, found->counter, last);

    ir_inst *fork = ir_previous(found->body);
    ir_rewrite(m, fork, SpvOpBranch, IR_WORDS(merge->args[0]));
    while (ir_next(fork)->id != merge->args[0])
        ir_remove(m, ir_next(fork));
}

/* Whether the body's blocks come between the test and the step, as they need not. */
static bool is_in_order(const loop *found)
{
    const ir_inst *inst = found->body;
    while (inst && inst != found->step && inst->op != SpvOpFunctionEnd)
        inst = ir_next(inst);
    return inst == found->step && found->body != found->step;
}

void ir_unroll_loops(ir_module *m)
{
    unrolling u = {m, .room = MOST_ADDED_INSTRUCTIONS};
    loop found;
    for (ir_inst *inst = ir_first(m, IR_CODE); inst; inst = ir_next(inst)) {
        if (inst->op != SpvOpLoopMerge || !(inst->args[2] & SpvLoopControlUnrollMask) ||
            !find_loop(m, inst, &found) || !is_in_order(&found))
            continue;
        uint64_t size = 0;
        bool plain = is_plain(&u, &found, &size);
        rename_body(&u, &found, 0);
        if (!plain || size * found.trips > u.room)
            continue;
        u.room -= size * found.trips;
        unroll(&u, &found);
        inst = found.header;
    }
}
