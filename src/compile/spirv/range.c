/* Upper bounds on integers, so that indices which are plainly in range go unchecked.
 *
 * One walk in the order of the code is enough, because definitions come before their uses and
 * whatever goes round a loop is taken as unknown. The exception is a counter in a variable, which
 * is bounded by its loop's test. */
#include "compile/spirv/passes.h"

#define UNKNOWN UINT32_MAX

/* For a variable's count of stores: many, or writes of another kind. */
enum { MANY_STORES = 3, ESCAPES };

typedef struct fact {
    uint8_t stores;    /* Of a variable. */
    bool starts_small; /* The variable's stores so far include one that is not negative. */
    bool ends_loop;    /* Of a label, as is the rest. Positions count from 1. */
    uint32_t position;
    uint32_t first_source; /* The positions of the blocks that branch to it. */
    uint32_t last_source;
} fact;

typedef struct ranger {
    ir_module *m;
    const uint32_t *group_size;
    uint32_t *ceilings; /* A variable has that of what it holds. */
    fact *facts;
    uint32_t position; /* Of the current block. */
    ARRAY(uint32_t) loads;
} ranger;

static bool is_word(const ir_module *m, uint32_t type)
{
    const ir_inst *scalar = ir_scalar_type(m, ir_def(m, type));
    return scalar->op == SpvOpTypeInt && scalar->args[0] == 32;
}

static uint64_t built_in_ceiling(const ranger *r, uint32_t variable, uint64_t lane)
{
    const uint32_t *size = r->group_size;
    switch (ir_built_in(r->m, variable)) {
    case SpvBuiltInLocalInvocationId:
        return (lane < 3 ? size[lane] : max_u64(size[0], max_u64(size[1], size[2]))) - 1;
    case SpvBuiltInLocalInvocationIndex:
        return (uint64_t)size[0] * size[1] * size[2] - 1;
    default:
        return UNKNOWN;
    }
}

/* `lane` is IR_WHOLE for all of them. */
static uint64_t load_ceiling(const ranger *r, uint32_t pointer, uint64_t lane)
{
    const ir_inst *inst = ir_def(r->m, pointer);
    if (ir_is_chain(inst) && inst->count == 2) {
        if (!ir_constant_bits(r->m, inst->args[1], &lane))
            lane = IR_WHOLE;
        inst = ir_def(r->m, inst->args[0]);
    }
    bool is_input = inst->op == SpvOpVariable && inst->args[0] == SpvStorageClassInput;
    return is_input ? built_in_ceiling(r, inst->id, lane) : r->ceilings[inst->id];
}

/* A literal operand may be taken for a variable or a label, which costs only a check. */
static void note_operand(const ranger *r, const ir_inst *inst, uint32_t operand)
{
    uint32_t id = inst->args[operand];
    const ir_inst *used = id < r->m->ids.count ? ir_def(r->m, id) : NULL;
    if (!used)
        return;
    fact *of = &r->facts[id];
    if (ir_is_chain(used)) {
        r->facts[used->args[0]].stores = ESCAPES;
    } else if (used->op == SpvOpVariable && inst->op == SpvOpStore && operand == 0) {
        of->stores += of->stores < MANY_STORES;
    } else if (used->op == SpvOpVariable && !ir_is_chain(inst)) {
        of->stores = ESCAPES;
    } else if (inst->op >= SpvOpBranch && inst->op <= SpvOpSwitch) {
        of->first_source = of->first_source ? of->first_source : r->position;
        of->last_source = r->position;
    } else if (inst->op == SpvOpLoopMerge && operand == 0) {
        of->ends_loop = true;
    }
}

static void gather_facts(ranger *r)
{
    ir_for_each (inst, r->m, IR_CODE) {
        if (inst->op == SpvOpLabel)
            r->facts[inst->id].position = ++r->position;
        if (inst->op != SpvOpLoad && inst->op != SpvOpLine)
            for (uint32_t i = 0; i < inst->count; i++)
                note_operand(r, inst, i);
    }
}

static bool is_plain_local(const ranger *r, const ir_inst *pointer)
{
    return pointer->op == SpvOpVariable && pointer->args[0] == SpvStorageClassFunction &&
           r->facts[pointer->id].stores != ESCAPES;
}

/* Unoptimised code keeps each named value in a variable. One that is stored once holds that value
 * or its initialiser, which is made zero. */
static void read_store(const ranger *r, const ir_inst *store)
{
    ir_inst *variable = ir_def(r->m, store->args[0]);
    uint32_t ceiling = r->ceilings[store->args[1]];
    if (ceiling > INT32_MAX || !is_plain_local(r, variable))
        return;
    if (variable->count == 1)
        ir_rewrite(r->m, variable, SpvOpVariable,
                   IR_WORDS(variable->args[0], ir_null(r->m, ir_pointee(r->m, variable->id)->id)));
    else if (ir_def(r->m, variable->args[1])->op != SpvOpConstantNull)
        return;
    r->facts[variable->id].starts_small = true;
    if (r->facts[variable->id].stores == 1)
        r->ceilings[variable->id] = ceiling;
}

static bool is_store_to(const ir_inst *inst, uint32_t variable)
{
    return inst->op == SpvOpStore && inst->args[0] == variable;
}

/* Lists the loads of a variable that can only be reached from the start of `body`, with no store
 * to it on the way: those in a run of blocks that nothing outside branches into. Gives the store
 * that ends the run, if one does and the run is closed there. */
static const ir_inst *list_guarded_loads(ranger *r, const ir_inst *body, uint32_t variable)
{
    uint32_t first = r->facts[body->id].position;
    uint32_t position = first;
    uint32_t last_source = 0;
    size_t sure = r->loads.count = 0;
    const ir_inst *inst = ir_next(body);
    for (; inst->op != SpvOpFunctionEnd && !is_store_to(inst, variable); inst = ir_next(inst)) {
        if (inst->op == SpvOpLabel) {
            const fact *block = &r->facts[inst->id];
            position = block->position;
            sure = last_source < position ? r->loads.count : sure;
            if (block->first_source < first)
                break;
            last_source = (uint32_t)max_u64(last_source, block->last_source);
        } else if (inst->op == SpvOpLoad && inst->args[0] == variable) {
            array_push_in(&r->m->scratch, &r->loads, inst->id);
        }
    }
    bool is_closed = last_source < position;
    r->loads.count = is_closed ? r->loads.count : sure;
    return is_closed && inst->op == SpvOpStore ? inst : NULL;
}

/* Whether a signed counter only ever starts at zero or above and takes this step, which cannot
 * overflow from `last`. */
static bool only_climbs(const ranger *r, uint32_t variable, const ir_inst *store, uint64_t last)
{
    const ir_inst *sum = store ? ir_def(r->m, store->args[1]) : NULL;
    return sum && sum->op == SpvOpIAdd && r->loads.count &&
           sum->args[0] == r->loads.items[r->loads.count - 1] &&
           last + r->ceilings[sum->args[1]] <= INT32_MAX && r->facts[variable].stores == 2 &&
           r->facts[variable].starts_small;
}

/* The load of a plain local that `value` is, if the variable still holds it at `end`. */
static const ir_inst *fresh_load(const ranger *r, uint32_t value, const ir_inst *end)
{
    const ir_inst *load = ir_def(r->m, value);
    if (load->op != SpvOpLoad || !is_plain_local(r, ir_def(r->m, load->args[0])))
        return NULL;
    for (const ir_inst *inst = end; inst != load; inst = ir_previous(inst))
        if (inst->op == SpvOpLabel || is_store_to(inst, load->args[0]))
            return NULL;
    return load;
}

/* For the branch that goes on into a loop's body if `counter < limit`. */
static void read_loop_test(ranger *r, const ir_inst *branch)
{
    const ir_inst *test = ir_def(r->m, branch->args[0]);
    const fact *body = &r->facts[branch->args[1]];
    bool is_signed = test->op == SpvOpSLessThan || test->op == SpvOpSLessThanEqual;
    bool is_strict = test->op == SpvOpSLessThan || test->op == SpvOpULessThan;
    if ((!is_signed && !is_strict && test->op != SpvOpULessThanEqual) ||
        !r->facts[branch->args[2]].ends_loop || branch->args[1] == branch->args[2] ||
        body->first_source != body->last_source)
        return;
    const ir_inst *counter = fresh_load(r, test->args[0], branch);
    uint64_t last = (uint64_t)r->ceilings[test->args[1]] - is_strict;
    if (!counter || !is_word(r->m, counter->type) || last >= INT32_MAX)
        return;
    const ir_inst *store = list_guarded_loads(r, ir_def(r->m, branch->args[1]), counter->args[0]);
    if (!is_signed || only_climbs(r, counter->args[0], store, last))
        array_for_each (load, &r->loads)
            r->ceilings[*load] = (uint32_t)min_u64(r->ceilings[*load], last);
}

static uint64_t largest_of(const ranger *r, const uint32_t *ids, uint32_t count)
{
    uint64_t largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = max_u64(largest, r->ceilings[ids[i]]);
    return largest;
}

static uint64_t arithmetic_ceiling(const ranger *r, const ir_inst *inst)
{
    uint64_t a = r->ceilings[inst->args[0]];
    uint64_t b = r->ceilings[inst->args[1]];
    uint64_t exact = 0;
    ir_constant_bits(r->m, inst->args[1], &exact);
    switch (inst->op) {
    case SpvOpIAdd:
        return a + b;
    case SpvOpIMul:
        return a * b;
    case SpvOpBitwiseAnd:
        return min_u64(a, b);
    case SpvOpUDiv:
        return exact ? a / exact : UNKNOWN;
    case SpvOpUMod:
        return exact ? exact - 1 : UNKNOWN;
    case SpvOpShiftRightLogical:
        return b < 32 ? a >> exact : UNKNOWN;
    default:
        return b < 32 ? a << b : UNKNOWN;
    }
}

static uint64_t ceiling_of(const ranger *r, const ir_inst *inst)
{
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpLoad:
        return load_ceiling(r, args[0], IR_WHOLE);
    case SpvOpCompositeExtract:
        if (ir_def(r->m, args[0])->op == SpvOpLoad && inst->count == 2)
            return load_ceiling(r, ir_def(r->m, args[0])->args[0], args[1]);
        return r->ceilings[args[0]];
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return is_word(r->m, ir_def(r->m, args[0])->type) ? r->ceilings[args[0]] : UNKNOWN;
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct:
        return largest_of(r, args, inst->count);
    case SpvOpVectorShuffle:
        for (uint32_t i = 2; i < inst->count; i++)
            if (args[i] == UINT32_MAX)
                return UNKNOWN;
        return largest_of(r, args, 2);
    case SpvOpSelect:
        return largest_of(r, args + 1, 2);
    case SpvOpExtInst:
        return ir_glsl_op(r->m, inst) == GLSLstd450UMin
                   ? min_u64(r->ceilings[args[2]], r->ceilings[args[3]])
                   : UNKNOWN;
    case SpvOpIAdd:
    case SpvOpIMul:
    case SpvOpBitwiseAnd:
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpShiftRightLogical:
    case SpvOpShiftLeftLogical:
        return arithmetic_ceiling(r, inst);
    default:
        return UNKNOWN;
    }
}

static void read_value(const ranger *r, const ir_inst *inst)
{
    uint64_t ceiling = UNKNOWN;
    if (ir_constant_bits(r->m, inst->id, &ceiling)) {
        /* An index with its top bit set is negative. */
        if (ceiling >> (ir_def(r->m, inst->type)->args[0] - 1))
            return;
    } else {
        ceiling = is_word(r->m, inst->type) ? ceiling_of(r, inst) : UNKNOWN;
    }
    r->ceilings[inst->id] = (uint32_t)min_u64(ceiling, r->ceilings[inst->id]);
}

const uint32_t *ir_find_ceilings(ir_module *m, const uint32_t group_size[3])
{
    ranger r = {m, group_size, ir_table(m, uint32_t), ir_table(m, fact)};
    memset(r.ceilings, 0xff, m->ids.count * sizeof *r.ceilings);
    gather_facts(&r);
    for (ir_section section = IR_GLOBALS; section <= IR_CODE; section++) {
        ir_for_each (inst, m, section) {
            if (inst->op == SpvOpStore)
                read_store(&r, inst);
            else if (inst->op == SpvOpBranchConditional)
                read_loop_test(&r, inst);
            else if (inst->type && ir_scalar_type(m, ir_def(m, inst->type))->op == SpvOpTypeInt)
                read_value(&r, inst);
        }
    }
    return r.ceilings;
}
