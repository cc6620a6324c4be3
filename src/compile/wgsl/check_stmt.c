/* Statements, and the ways in which each can end. */
#include "compile/wgsl/check.h"

static unsigned check_statement(compiler *c, stmt *s);

/* The level for subgroup_uniformity inside what has these attributes. */
static filter_level check_filter(const attribute *list, filter_level outer)
{
    for (; list; list = list->next)
        if (list->kind == ATTRIBUTE_DIAGNOSTIC && !list->words[1] &&
            strcmp(list->words[0]->text, "subgroup_uniformity") == 0)
            return list->level;
    return outer;
}

/* How two statements in a row can end. */
static unsigned sequence(unsigned first, unsigned second)
{
    return first & ENDS_NEXT ? (first & ~(unsigned)ENDS_NEXT) | second : first;
}

static unsigned check_block(compiler *c, const stmt *block)
{
    unsigned ends = ENDS_NEXT;
    for (stmt *s = block->body; s; s = s->next) {
        ends = sequence(ends, check_statement(c, s));
        if (s->kind == STMT_DECLARE && c->loop && c->loop->body == block && c->loop->has_continued)
            s->declared->skipped_in = c->loop;
    }
    return ends;
}

static void check_condition(compiler *c, expr *condition)
{
    (void)check_value(c, condition);
    check_convert(c, condition, type_scalar(c, SCALAR_BOOL), "the condition");
}

void check_assertion(compiler *c, expr *condition)
{
    check_condition(c, condition);
    check_phase(c, condition, PHASE_CONST, "the condition");
    if (!condition->value->lanes[0].u)
        reject(c, condition->at, "the assertion is false");
}

static void check_writable(compiler *c, const expr *target)
{
    if (target->kind == EXPR_SWIZZLE) {
        for (unsigned i = 1; i < target->type->rows; i++)
            if (memchr(target->swizzle, target->swizzle[i], i))
                reject(c, target->at, "cannot assign to one component twice");
        target = target->operands[0];
    }
    if (!target->is_reference) {
        const expr *whole = target;
        while (whole->kind == EXPR_INDEX || whole->kind == EXPR_MEMBER)
            whole = whole->operands[0];
        if (whole->kind != EXPR_NAME)
            reject(c, target->at, "cannot assign to a value that is not in memory");
        reject(c, target->at, "cannot assign to `%s`: it is %s%s", whole->name->text,
               check_describe(whole),
               whole->type->kind == TYPE_POINTER ? "; use `*` for what it points to" : "");
    }
    if (!(target->access & ACCESS_WRITE))
        reject(c, target->at, "cannot assign to `%s`: it is read-only",
               check_root(target)->name->text);
    if (!type_is_constructible(target->type))
        reject(c, target->at, "cannot assign to %s%s", type_text(c, target->type),
               target->type->kind == TYPE_ATOMIC ? "; use atomicStore" : "");
    check_note_access(c, target, ACCESS_WRITE);
}

static void check_assignment(compiler *c, const stmt *s)
{
    if (s->kind == STMT_ASSIGN)
        check_expr(c, s->target);
    (void)check_value(c, s->value);
    check_writable(c, s->target);
    if (s->kind == STMT_INCREMENT && !type_is_scalar(s->target->type, SET_INT))
        reject(c, s->target->at, "`++` and `--` take an integer, not %s",
               type_text(c, s->target->type));
    check_convert(c, s->value, s->target->type, "the assigned value");
}

static void check_call_statement(compiler *c, expr *call)
{
    const expr *callee = call->callee;
    check_expr(c, call);
    bool must_use = true;
    if (call->kind == EXPR_CALL)
        must_use = attribute_find(callee->symbol->attributes, ATTRIBUTE_MUST_USE);
    else if (call->kind == EXPR_BUILTIN)
        must_use = call->type->kind != TYPE_VOID && call->builtin->class != CLASS_ATOMIC &&
                   call->builtin->class != CLASS_SUBGROUP;
    if (must_use)
        reject(c, call->at, "the result of `%s` must be used", callee->name->text);
}

static unsigned check_if(compiler *c, const stmt *s)
{
    check_condition(c, s->value);
    unsigned ends = check_statement(c, s->body);
    return ends | (s->otherwise ? check_statement(c, s->otherwise) : ENDS_NEXT);
}

/* Checks the case values, and gives the type that they and the selector come to. */
static datatype *check_selectors(compiler *c, const stmt *s)
{
    datatype *type = check_value(c, s->value);
    unsigned defaults = 0;
    for (const stmt *arm = s->body; arm; arm = arm->next) {
        for (unsigned i = 0; i < arm->selector_count; i++) {
            expr *selector = arm->selectors[i];
            defaults += !selector;
            if (selector && type_converts(c, type, check_value(c, selector)))
                type = selector->type;
        }
    }
    if (defaults != 1)
        reject(c, s->at, "a switch needs exactly one `default`");
    type = type_concrete(c, type);
    if (!type_is_scalar(type, SET_INT32))
        reject(c, s->value->at, "a switch takes i32 or u32, not %s", type_text(c, type));
    return type;
}

static unsigned check_switch(compiler *c, stmt *s)
{
    datatype *type = check_selectors(c, s);
    check_convert(c, s->value, type, "the selector");
    map seen = {.memory = c->memory};
    stmt *outer = c->breakable;
    c->breakable = s;
    unsigned ends = 0;
    for (stmt *arm = s->body; arm; arm = arm->next) {
        for (unsigned i = 0; i < arm->selector_count; i++) {
            expr *selector = arm->selectors[i];
            if (!selector)
                continue;
            check_phase(c, selector, PHASE_CONST, "a case's value");
            check_convert(c, selector, type, "a case's value");
            const number *value = selector->value->lanes;
            if (map_find(&seen, value, sizeof *value))
                reject(c, selector->at, "there is already a case for %s",
                       number_text(c, type->scalar, *value));
            (void)map_put(&seen, value, sizeof *value, selector);
        }
        ends |= check_statement(c, arm);
    }
    c->breakable = outer;
    return ends & ENDS_BREAK ? (ends ^ ENDS_BREAK) | ENDS_NEXT : ends;
}

static unsigned check_continuing(compiler *c, stmt *s)
{
    bool outer = c->in_continuing;
    c->in_continuing = s->in_continuing = true;
    unsigned ends = check_statement(c, s->loop->continuing);
    if (s->loop->break_if) {
        check_condition(c, s->loop->break_if);
        ends |= ENDS_BREAK;
    }
    c->in_continuing = outer;
    return ends;
}

static unsigned check_loop(compiler *c, stmt *s)
{
    if (s->loop->start)
        (void)check_statement(c, s->loop->start);
    if (s->value)
        check_condition(c, s->value);
    stmt *outer_loop = c->loop;
    stmt *outer_breakable = c->breakable;
    c->loop = c->breakable = s;
    unsigned ends = check_statement(c, s->body) | (s->value ? ENDS_BREAK : 0);
    unsigned continuing = s->loop->continuing ? check_continuing(c, s) : 0;
    c->loop = outer_loop;
    c->breakable = outer_breakable;

    if (ends != ENDS_RETURN)
        ends |= continuing;
    ends = (ends & ENDS_RETURN) | (ends & ENDS_BREAK ? ENDS_NEXT : 0);
    if (!ends)
        reject(c, s->at, "the loop can never end");
    return ends;
}

static unsigned check_jump(compiler *c, const stmt *s)
{
    bool is_break = s->kind == STMT_BREAK;
    stmt *target = is_break ? c->breakable : c->loop;
    if (!target)
        reject(c, s->at,
               is_break ? "`break` is outside any loop or switch"
                        : "`continue` is outside any loop");
    if (target->in_continuing)
        reject(c, s->at,
               is_break ? "`break` cannot leave a `continuing` block; use `break if`"
                        : "`continue` cannot be in a `continuing` block");
    target->has_continued |= !is_break;
    return is_break ? ENDS_BREAK : ENDS_CONTINUE;
}

static unsigned check_return(compiler *c, const stmt *s)
{
    const symbol *decl = c->function->symbol;
    if (c->in_continuing)
        reject(c, s->at, "`return` cannot be in a `continuing` block");
    if (!s->value != !decl->declared_type)
        reject(c, s->at, "`%s` returns %s", decl->name->text, type_text(c, decl->type));
    if (s->value) {
        (void)check_value(c, s->value);
        check_convert(c, s->value, decl->type, "the returned value");
    }
    return ENDS_RETURN;
}

static unsigned check_by_kind(compiler *c, stmt *s)
{
    switch (s->kind) {
    case STMT_BLOCK:
        return check_block(c, s);
    case STMT_IF:
        return check_if(c, s);
    case STMT_SWITCH:
        return check_switch(c, s);
    case STMT_CASE:
        return check_statement(c, s->body);
    case STMT_LOOP:
        return check_loop(c, s);
    case STMT_BREAK:
    case STMT_CONTINUE:
        return check_jump(c, s);
    case STMT_RETURN:
        return check_return(c, s);
    case STMT_DECLARE:
        check_variable(c, s->declared);
        break;
    case STMT_ASSIGN:
    case STMT_UPDATE:
    case STMT_INCREMENT:
        check_assignment(c, s);
        break;
    case STMT_PHONY:
        (void)check_value(c, s->value);
        break;
    case STMT_CALL:
        check_call_statement(c, s->value);
        break;
    case STMT_ASSERT:
        check_assertion(c, s->value);
        break;
    case STMT_DISCARD:
        check_note_fragment_only(c, "discard", s->at);
        break;
    }
    return ENDS_NEXT;
}

static unsigned check_statement(compiler *c, stmt *s)
{
    filter_level outer = c->subgroup_filter;
    c->subgroup_filter = check_filter(s->attributes, outer);
    s->ends = check_by_kind(c, s) & 0xF;
    c->subgroup_filter = outer;
    return s->ends;
}

void check_body(compiler *c, symbol *decl)
{
    c->function = decl->function;
    c->subgroup_filter = check_filter(decl->attributes, check_filter(c->filters, FILTER_WARNING));
    if (check_statement(c, decl->function->body) & ENDS_NEXT && decl->declared_type)
        reject(c, decl->at, "`%s` can end without returning %s", decl->name->text,
               type_text(c, decl->type));
    c->function = NULL;
}
