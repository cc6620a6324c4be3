/* Upper bounds on integers, so that indices which are plainly in range go unchecked.
 *
 * One walk in the order of the code is enough, because definitions come before their uses and
 * whatever goes round a loop is taken as unknown. Loop counters are left to the driver, which
 * drops a clamp when it unrolls the loop or proves the range. */
#include "compile/spirv/passes.h"

#define UNKNOWN UINT32_MAX

typedef struct ranger {
    ir_module *m;
    const uint32_t *group_size;
    uint32_t *ceilings; /* A variable has that of what it holds. */
    uint8_t *writes;    /* By variable: 1 for one store of the whole, and 2 for anything more. */
} ranger;

static bool is_word(const ir_module *m, uint32_t type)
{
    const ir_inst *scalar = ir_scalar_type(m, ir_def(m, type));
    return scalar->op == SpvOpTypeInt && scalar->args[0] == 32;
}

static uint64_t built_in_ceiling(const ranger *r, uint32_t variable, uint64_t lane)
{
    const uint32_t *size = r->group_size;
    switch (ir_decoration_or(r->m, variable, IR_WHOLE, SpvDecorationBuiltIn, SpvBuiltInMax)) {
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

/* A literal operand may be taken for a variable, which costs only a check. */
static void count_writes(const ranger *r, const ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->count && inst->op != SpvOpLoad; i++) {
        const ir_inst *used = inst->args[i] < r->m->ids.count ? ir_def(r->m, inst->args[i]) : NULL;
        if (!used || (used->op == SpvOpVariable && ir_is_chain(inst)))
            continue;
        if (ir_is_chain(used))
            r->writes[used->args[0]] = 2;
        else if (used->op == SpvOpVariable)
            r->writes[used->id] = inst->op == SpvOpStore && i == 0 && !r->writes[used->id] ? 1 : 2;
    }
}

/* Unoptimised code keeps each named value in a variable. One that is stored once holds that value
 * or its initialiser, which is made zero. */
static void read_store(const ranger *r, const ir_inst *store)
{
    ir_inst *variable = ir_def(r->m, store->args[0]);
    uint32_t ceiling = r->ceilings[store->args[1]];
    if (ceiling == UNKNOWN || r->writes[variable->id] != 1 ||
        variable->args[0] != SpvStorageClassFunction)
        return;
    if (variable->count == 1)
        ir_rewrite(r->m, variable, SpvOpVariable,
                   IR_WORDS(variable->args[0], ir_null(r->m, ir_pointee(r->m, variable->id)->id)));
    else if (ir_def(r->m, variable->args[1])->op != SpvOpConstantNull)
        return;
    r->ceilings[variable->id] = ceiling;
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

const uint32_t *ir_find_ceilings(ir_module *m, const uint32_t group_size[3])
{
    ranger r = {m, group_size, ir_table(m, uint32_t), ir_table(m, uint8_t)};
    memset(r.ceilings, 0xff, m->ids.count * sizeof *r.ceilings);
    ir_for_each (inst, m, IR_CODE)
        if (inst->op != SpvOpLine)
            count_writes(&r, inst);
    for (ir_section section = IR_GLOBALS; section <= IR_CODE; section++) {
        ir_for_each (inst, m, section) {
            uint64_t ceiling = UNKNOWN;
            if (inst->op == SpvOpStore)
                read_store(&r, inst);
            if (!inst->type || ir_scalar_type(m, ir_def(m, inst->type))->op != SpvOpTypeInt)
                continue;
            if (ir_constant_bits(m, inst->id, &ceiling)) {
                /* A narrow index with its top bit set is negative. */
                if (ceiling >> (ir_def(m, inst->type)->args[0] - 1))
                    ceiling = UNKNOWN;
            } else {
                ceiling = is_word(m, inst->type) ? ceiling_of(&r, inst) : UNKNOWN;
            }
            r.ceilings[inst->id] = (uint32_t)min_u64(ceiling, UNKNOWN);
        }
    }
    return r.ceilings;
}
