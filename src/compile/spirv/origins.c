/* What a driver may find each value to be, once it has inlined, unrolled and folded.
 *
 * Origins spread along a graph whose nodes are ids, with no regard to order or to which call a
 * function is in. A variable and the pointers into it share what they hold, and a function's id
 * stands for what it returns. */
#include "compile/spirv/passes.h"

typedef struct flow {
    struct flow *next;
    uint32_t to;
} flow;

typedef struct tracer {
    ir_module *m;
    flow **flows; /* By the id that they leave. */
    uint8_t *origins;
    ARRAY(uint32_t) pending;
} tracer;

static bool is_pointer(const ir_module *m, uint32_t id)
{
    return ir_def(m, id)->type && ir_type_of(m, id)->op == SpvOpTypePointer;
}

static void add_flow(const tracer *t, uint32_t from, uint32_t to)
{
    t->flows[from] = arena_copy(&t->m->scratch, &(flow){t->flows[from], to}, sizeof(flow));
}

static void derive(const tracer *t, uint32_t from, uint32_t to)
{
    add_flow(t, from, to);
    if (is_pointer(t->m, from) && is_pointer(t->m, to))
        add_flow(t, to, from);
}

static void add_call(const tracer *t, const ir_inst *call)
{
    add_flow(t, call->args[0], call->id);
    uint32_t next = 1;
    for (const ir_inst *inst = ir_def(t->m, call->args[0]); next < call->count;
         inst = ir_next(inst))
        if (inst->op == SpvOpFunctionParameter)
            derive(t, call->args[next++], inst->id);
}

/* A driver does not follow a value through memory that invocations share. */
static void add_store(const tracer *t, const ir_inst *store)
{
    if (ir_is_own(t->m, store->args[0]))
        add_flow(t, store->args[1], store->args[0]);
}

/* An index, or a selection's condition, only chooses among values. */
static void add_flows(const tracer *t)
{
    uint32_t function = 0;
    ir_for_each (inst, t->m, IR_CODE) {
        if (inst->op == SpvOpFunction)
            function = inst->id;
        else if (inst->op == SpvOpFunctionCall)
            add_call(t, inst);
        else if (inst->op == SpvOpReturnValue)
            add_flow(t, inst->args[0], function);
        else if (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory)
            add_store(t, inst);
        else if (ir_is_chain(inst))
            derive(t, inst->args[0], inst->id);
        else
            for (uint32_t i = inst->op == SpvOpSelect; inst->id && i < inst->count; i++)
                if (ir_operand_is_id(t->m, inst, i))
                    derive(t, inst->args[i], inst->id);
    }
}

static bool only_moves(SpvOp op)
{
    return op == SpvOpFunction || op == SpvOpFunctionParameter || op == SpvOpFunctionCall ||
           op == SpvOpVariable || op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain ||
           (op >= SpvOpVectorExtractDynamic && op <= SpvOpCopyObject) || op == SpvOpSelect ||
           op == SpvOpPhi;
}

static bool may_be_constant(const tracer *t, const ir_inst *inst)
{
    for (uint32_t i = 0; !only_moves(inst->op) && i < inst->count; i++)
        if (ir_operand_is_id(t->m, inst, i) && ir_def(t->m, inst->args[i])->type &&
            !(t->origins[inst->args[i]] & IR_CONSTANT))
            return false;
    return true;
}

/* Arithmetic with a constant may fold to nothing. An offset is often zero in one call and an input
 * in another; to allow for that in other operations would take in all of a hash. An address may be
 * a uniform, but what lies there is not. */
static bool may_be_uniform(const tracer *t, const ir_inst *inst)
{
    SpvOp op = inst->op;
    if (op == SpvOpLoad || ir_is_atomic(inst))
        return ir_storage_of(t->m, inst->args[0]) != SpvStorageClassPhysicalStorageBuffer;
    if ((op >= SpvOpIAdd && op <= SpvOpFMul) ||
        (op >= SpvOpShiftLeftLogical && op <= SpvOpBitwiseAnd)) {
        uint8_t left = t->origins[inst->args[0]], right = t->origins[inst->args[1]];
        if (op != SpvOpIAdd && op != SpvOpISub)
            return !(left & right & IR_INPUT);
        return (left & IR_UNIFORM && right & IR_CONSTANT) ||
               (left & IR_CONSTANT && right & IR_UNIFORM);
    }
    return (op < SpvOpUDiv || op > SpvOpSMulExtended) && op != SpvOpShiftRightLogical &&
           op != SpvOpShiftRightArithmetic;
}

static bool may_be(const tracer *t, const ir_inst *inst, ir_origin origin)
{
    return origin == IR_CONSTANT ? may_be_constant(t, inst)
                                 : origin == IR_INPUT || may_be_uniform(t, inst);
}

static bool is_source(ir_module *m, const ir_inst *global, ir_origin origin)
{
    if (global->op != SpvOpVariable)
        return origin == IR_CONSTANT && global->type;
    SpvStorageClass storage = global->args[0];
    if (storage == SpvStorageClassPrivate)
        return origin == IR_CONSTANT && global->count > 1;
    if (origin != IR_UNIFORM)
        return origin == IR_INPUT;
    if (storage == SpvStorageClassUniform)
        return ir_binding_kind(m, global) == SHOAL_BINDING_UNIFORM;
    return storage == SpvStorageClassPushConstant ||
           ir_built_in(m, global->id) == SpvBuiltInNumWorkgroups;
}

static void mark(tracer *t, uint32_t id, ir_origin origin)
{
    array_push_in(&t->m->scratch, &t->pending, id);
    t->origins[id] |= origin;
}

static void spread(tracer *t, ir_origin origin)
{
    ir_for_each (inst, t->m, IR_GLOBALS)
        if (is_source(t->m, inst, origin))
            mark(t, inst->id, origin);
    while (t->pending.count)
        for (const flow *next = t->flows[t->pending.items[--t->pending.count]]; next;
             next = next->next)
            if (!(t->origins[next->to] & origin) && may_be(t, ir_def(t->m, next->to), origin))
                mark(t, next->to, origin);
}

const uint8_t *ir_find_origins(ir_module *m)
{
    tracer t = {m, ir_table(m, flow *), ir_table(m, uint8_t)};
    add_flows(&t);
    spread(&t, IR_CONSTANT);
    spread(&t, IR_INPUT);
    spread(&t, IR_UNIFORM);
    return t.origins;
}
