/* Puts back into variables what an optimiser has taken out of them: the phis of loops and switches,
 * and the values that are used after the loop or switch that made them. The code is then like that
 * of the front ends, so a pass may add a way into a merge block.
 *
 * SPIRV-Cross 2021.01 needs that too. It declares such values in too narrow a scope, writes a test
 * that ES refuses for the phis of a case that is fallen into, and aborts where a continue target
 * uses a pointer that was made in an earlier construct. */
#include "compile/spirv/passes.h"

/* Blocks are numbered from 1 in the order of the code. */
typedef struct fact {
    uint32_t block;    /* That it is, or is made in. */
    uint32_t expires;  /* The merge block of the loop or switch that it is made in, or 0. */
    uint32_t variable; /* That holds it too. */
    ir_inst *end;      /* Of a label, as is the rest: its merge instruction, or its terminator. */
    uint32_t switch_merge;
    bool follows_if;
    bool continues;
} fact;

/* The merge blocks of the innermost loop or switch, and of the innermost switch; or 0. */
typedef struct scope {
    uint32_t merge;
    uint32_t switch_merge;
} scope;

typedef struct demoter {
    ir_module *m;
    fact *facts;
    size_t count; /* Of those. The ids that are added here need none. */
    const ir_inst *first_block;
    ir_inst *body; /* What follows the variables there. */
    const fact *block;
} demoter;

static void describe_blocks(const demoter *d)
{
    uint32_t block = 0;
    ir_for_each (inst, d->m, IR_CODE) {
        if (inst->op != SpvOpLabel)
            continue;
        ir_inst *last = ir_terminator(inst);
        const ir_inst *merge = ir_merge_before(last);
        d->facts[inst->id].block = ++block;
        d->facts[inst->id].end = merge ? ir_previous(last) : last;
        if (merge && merge->op == SpvOpLoopMerge)
            d->facts[merge->args[1]].continues = true;
        else if (merge && last->op != SpvOpSwitch)
            d->facts[merge->args[0]].follows_if = true;
    }
}

static void describe_values(const demoter *d)
{
    ARRAY(scope) outer = {0};
    scope inside = {0};
    uint32_t block = 0;
    ir_for_each (inst, d->m, IR_CODE) {
        if (inst->op == SpvOpLabel) {
            block = d->facts[inst->id].block;
            while (outer.count && inside.merge <= block)
                inside = outer.items[--outer.count];
            d->facts[inst->id].switch_merge = inside.switch_merge;
        } else if (inst->op == SpvOpLoopMerge) {
            array_push_in(&d->m->scratch, &outer, inside);
            inside.merge = d->facts[inst->args[0]].block;
        } else if (inst->op == SpvOpSwitch) {
            array_push_in(&d->m->scratch, &outer, inside);
            inside.merge = inside.switch_merge = d->facts[ir_previous(inst)->args[0]].block;
        } else if (inst->type && inst->op != SpvOpVariable) {
            d->facts[inst->id] = (fact){block, inside.merge};
        }
    }
}

static bool has_expired(const demoter *d, uint32_t id)
{
    return id < d->count && d->facts[id].expires && d->facts[id].expires <= d->block->block;
}

static void enter(demoter *d, const ir_inst *label)
{
    d->block = &d->facts[label->id];
    if (ir_is_first_block(label)) {
        d->first_block = label;
        d->body = ir_body(label);
    }
}

/* This makes SPIRV-Cross declare it there. A pointer has no null, but is not for OpenGL. */
static void store_at_top(const demoter *d, const ir_inst *variable)
{
    d->m->cursor = d->body;
    if (ir_pointee(d->m, variable->id)->op != SpvOpTypePointer)
        ir_reset_variable(d->m, variable);
}

static uint32_t add_variable(const demoter *d, uint32_t type)
{
    ir_module *m = d->m;
    m->cursor = ir_next(d->first_block);
    uint32_t variable = ir_emit(m, SpvOpVariable, ir_pointer_type(m, SpvStorageClassFunction, type),
                                SpvStorageClassFunction);
    const ir_inst *held = ir_def(m, type);
    if (held->op == SpvOpTypePointer && held->args[0] == SpvStorageClassPhysicalStorageBuffer)
        ir_decorate(m, variable, IR_WHOLE, SpvDecorationAliasedPointer, IR_NO_WORDS);
    store_at_top(d, ir_def(m, variable));
    return variable;
}

/* Those after an `if` may stay, as the front ends write them too. */
static bool keeps_phis(const demoter *d, const ir_inst *label)
{
    bool keeps = d->block->follows_if && d->block->end->op != SpvOpLoopMerge;
    for (const ir_inst *phi = ir_next(label); phi->op == SpvOpPhi; phi = ir_next(phi))
        for (uint32_t i = 0; i < phi->count; i += 2)
            keeps = keeps && !has_expired(d, phi->args[i]);
    return keeps;
}

/* It becomes a load, so it keeps its value when a block stores and then goes elsewhere. */
static void demote_phi(demoter *d, ir_inst *phi)
{
    uint32_t variable = add_variable(d, phi->type);
    for (uint32_t i = 0; i < phi->count; i += 2) {
        d->m->cursor = d->facts[phi->args[i + 1]].end;
        ir_emit(d->m, SpvOpStore, 0, variable, phi->args[i]);
    }
    ir_rewrite(d->m, phi, SpvOpLoad, IR_WORDS(variable));
}

/* No variable can hold these. They are made again where they are needed. */
static bool is_pointer_or_handle(const ir_module *m, const ir_inst *value)
{
    SpvOp type = ir_def(m, value->type)->op;
    if (type == SpvOpTypePointer)
        return ir_is_chain(value) || value->op == SpvOpImageTexelPointer;
    return type == SpvOpTypeImage || type == SpvOpTypeSampler || type == SpvOpTypeSampledImage;
}

static uint32_t variable_with(demoter *d, ir_inst *value)
{
    uint32_t *variable = &d->facts[value->id].variable;
    if (!*variable) {
        *variable = add_variable(d, value->type);
        d->m->cursor = ir_after_phis(value);
        ir_emit(d->m, SpvOpStore, 0, *variable, value->id);
    }
    return *variable;
}

/* Where only one case reaches the end of a switch, SPIRV-Cross declares in that case a variable
 * that is first used there, and another after the switch. */
static void note_use(const demoter *d, const ir_inst *variable)
{
    fact *of = &d->facts[variable->id];
    if (!of->block) {
        *of = (fact){d->block->block, d->block->switch_merge};
    } else if (has_expired(d, variable->id)) {
        store_at_top(d, variable);
        of->expires = 0;
    }
}

/* SPIRV-Cross does not see that a variable is used through a copy of its pointer. */
static uint32_t original_of(const ir_module *m, uint32_t id)
{
    while (ir_def(m, id)->op == SpvOpCopyObject && ir_type_of(m, id)->op == SpvOpTypePointer)
        id = ir_def(m, id)->args[0];
    return id;
}

static void renew_operands(demoter *d, ir_inst *user)
{
    ir_module *m = d->m;
    for (uint32_t i = 0; i < user->count; i++) {
        if (user->args[i] >= d->count || !ir_operand_is_id(m, user, i) || !ir_def(m, user->args[i]))
            continue;
        uint32_t id = user->args[i] = original_of(m, user->args[i]);
        ir_inst *value = ir_def(m, id);
        if (id >= d->count || !value->type || value->section != IR_CODE ||
            value->op == SpvOpFunction)
            continue;
        bool is_foreign = d->block->continues && d->facts[id].block != d->block->block &&
                          value->op != SpvOpFunctionParameter;
        if (value->op == SpvOpVariable) {
            note_use(d, value);
        } else if (is_pointer_or_handle(m, value) && (is_foreign || has_expired(d, id))) {
            m->cursor = user;
            user->args[i] = ir_repeat(m, value);
            renew_operands(d, ir_def(m, user->args[i]));
        } else if (has_expired(d, id)) {
            uint32_t variable = variable_with(d, value);
            /* Nothing may come between a merge instruction and its branch. */
            m->cursor = user == ir_next(d->block->end) ? d->block->end : user;
            user->args[i] = ir_load(m, variable);
        }
    }
}

void ir_demote_values(ir_module *m)
{
    demoter d = {m, ir_table(m, fact), m->ids.count};
    describe_blocks(&d);
    describe_values(&d);
    bool keeps = false;
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpLabel) {
            enter(&d, inst);
            keeps = keeps_phis(&d, inst);
        } else if (inst->op == SpvOpPhi && !keeps) {
            demote_phi(&d, inst);
        }
    }
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpLabel)
            enter(&d, inst);
        else if (d.block && inst->op != SpvOpPhi)
            renew_operands(&d, inst);
    }
    m->cursor = NULL;
}
