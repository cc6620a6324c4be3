/* Statements. What cannot be reached is left out. */
#include "compile/wgsl/emit.h"

void emit_bind(emitter *g, symbol *decl, uint32_t value)
{
    decl->id = value;
    if (decl->indexed)
        decl->place = emit_local(g, decl->type, value);
}

static void declare(emitter *g, symbol *decl)
{
    g->at = decl->at;
    if (decl->kind == SYMBOL_VAR) {
        uint32_t value =
            decl->initializer ? emit_value(g, decl->initializer) : emit_zero(g, decl->type);
        decl->place = emit_local(g, decl->type, value);
    } else if (emit_is_place(decl->type)) {
        decl->place = emit_place(g, decl->initializer);
    } else if (decl->kind == SYMBOL_LET) {
        emit_bind(g, decl, emit_value(g, decl->initializer));
    }
}

static void assign_components(emitter *g, const stmt *s)
{
    const expr *target = s->target;
    const place *vector = emit_place(g, target->operands[0]);
    uint32_t value = s->kind == STMT_ASSIGN
                         ? emit_value(g, s->value)
                         : emit_binary(g, s->value, emit_swizzle(g, target, emit_load(g, vector)));
    for (uint32_t i = 0; i < target->type->rows; i++) {
        uint32_t component = OP(g, SpvOpCompositeExtract, target->type->element, value, i);
        emit_store(g, emit_step_to(g, vector, target->swizzle[i]), component);
    }
}

static void assign(emitter *g, const stmt *s)
{
    const place *target = emit_place(g, s->target);
    emit_store(g, target,
               s->kind == STMT_ASSIGN ? emit_value(g, s->value)
                                      : emit_binary(g, s->value, emit_load(g, target)));
}

static void discard_value(emitter *g, expr *e)
{
    if (emit_is_place(e->type))
        (void)emit_place(g, e);
    else if (e->phase == PHASE_RUNTIME)
        (void)emit_value(g, e);
}

static void close_block(emitter *g, SpvOp op, const uint32_t *words, size_t count)
{
    emit_into(g, &g->body, op, words, count);
    g->block = 0;
}

static void merge_at(emitter *g, const stmt *s, uint32_t merge)
{
    emit_label(g, merge);
    if (!(s->ends & ENDS_NEXT))
        close_block(g, SpvOpUnreachable, NULL, 0);
}

/* A block of its own, which goes on to `next`. */
static void emit_arm(emitter *g, uint32_t label, const stmt *s, uint32_t next)
{
    emit_label(g, label);
    emit_statement(g, s);
    emit_branch(g, next);
}

static void emit_if(emitter *g, const stmt *s)
{
    uint32_t condition = emit_value(g, s->value);
    uint32_t taken = emit_new_id(g);
    uint32_t merge = emit_new_id(g);
    uint32_t otherwise = s->otherwise ? emit_new_id(g) : merge;
    DO(g, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    DO(g, SpvOpBranchConditional, condition, taken, otherwise);
    emit_arm(g, taken, s->body, merge);
    if (s->otherwise)
        emit_arm(g, otherwise, s->otherwise, merge);
    merge_at(g, s, merge);
}

static void emit_switch(emitter *g, const stmt *s)
{
    word_list words = {0};
    array_push_in(g->memory, &words, emit_value(g, s->value));
    array_push_in(g->memory, &words, 0);
    uint32_t merge = emit_new_id(g);
    for (const stmt *arm = s->body; arm; arm = arm->next) {
        uint32_t label = emit_new_id(g);
        for (unsigned i = 0; i < arm->selector_count; i++) {
            if (!arm->selectors[i]) {
                words.items[1] = label;
                continue;
            }
            array_push_in(g->memory, &words, (uint32_t)arm->selectors[i]->value->lanes[0].u);
            array_push_in(g->memory, &words, label);
        }
    }
    DO(g, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    close_block(g, SpvOpSwitch, words.items, words.count);

    uint32_t outer = g->break_label;
    uint32_t label = g->break_label = merge;
    for (const stmt *arm = s->body; arm; arm = arm->next)
        emit_arm(g, ++label, arm->body, merge);
    g->break_label = outer;
    merge_at(g, s, merge);
}

static void emit_continuing(emitter *g, const stmt *s, uint32_t header)
{
    bool reached = s->body->ends & (ENDS_NEXT | ENDS_CONTINUE);
    emit_label(g, g->continue_label);
    if (reached && s->loop->continuing)
        emit_statement(g, s->loop->continuing);
    if (reached && s->loop->break_if)
        close_block(g, SpvOpBranchConditional,
                    WORDS(emit_value(g, s->loop->break_if), g->break_label, header));
    emit_branch(g, header);
}

static void emit_loop(emitter *g, const stmt *s)
{
    if (s->loop->start)
        emit_statement(g, s->loop->start);
    uint32_t outer_break = g->break_label;
    uint32_t outer_continue = g->continue_label;
    uint32_t header = emit_new_id(g);
    uint32_t body = emit_new_id(g);
    uint32_t merge = g->break_label = emit_new_id(g);
    g->continue_label = emit_new_id(g);

    emit_branch(g, header);
    emit_label(g, header);
    DO(g, SpvOpLoopMerge, merge, g->continue_label, SpvLoopControlMaskNone);
    emit_branch(g, body);
    if (s->value) {
        emit_label(g, body);
        body = emit_new_id(g);
        DO(g, SpvOpBranchConditional, emit_value(g, s->value), body, merge);
    }
    emit_arm(g, body, s->body, g->continue_label);
    emit_continuing(g, s, header);

    g->break_label = outer_break;
    g->continue_label = outer_continue;
    merge_at(g, s, merge);
}

void emit_statement(emitter *g, const stmt *s)
{
    switch (s->kind) {
    case STMT_BLOCK:
        for (const stmt *inner = s->body; inner && g->block; inner = inner->next)
            emit_statement(g, inner);
        break;
    case STMT_DECLARE:
        declare(g, s->declared);
        break;
    case STMT_ASSIGN:
    case STMT_UPDATE:
    case STMT_INCREMENT:
        if (s->target->kind == EXPR_SWIZZLE)
            assign_components(g, s);
        else
            assign(g, s);
        break;
    case STMT_PHONY:
    case STMT_CALL:
        discard_value(g, s->value);
        break;
    case STMT_IF:
        emit_if(g, s);
        break;
    case STMT_SWITCH:
        emit_switch(g, s);
        break;
    case STMT_LOOP:
        emit_loop(g, s);
        break;
    case STMT_BREAK:
        emit_branch(g, g->break_label);
        break;
    case STMT_CONTINUE:
        emit_branch(g, g->continue_label);
        break;
    case STMT_RETURN:
        if (s->value)
            close_block(g, SpvOpReturnValue, WORDS(emit_value(g, s->value)));
        else
            close_block(g, SpvOpReturn, NULL, 0);
        break;
    default:
        break;
    }
}
