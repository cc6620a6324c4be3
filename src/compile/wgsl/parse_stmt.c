/* Statements, and the scopes of locals. */
#include "compile/wgsl/fold.h"
#include "compile/wgsl/parse.h"

static stmt *parse_statement(parser *p);

static stmt *make(parser *p, stmt_kind kind)
{
    stmt *s = arena_new(p->c->memory, stmt);
    s->kind = kind;
    s->at = p->token->at;
    return s;
}

/* Makes a statement of the keyword that comes next. */
static stmt *begin(parser *p, stmt_kind kind)
{
    stmt *s = make(p, kind);
    advance(p);
    return s;
}

static void nest(parser *p)
{
    if (++p->statement_depth > MAX_STATEMENT_DEPTH)
        reject(p->c, p->token->at, "statements are nested more than %d deep", MAX_STATEMENT_DEPTH);
}

static void open_scope(parser *p)
{
    nest(p);
    p->scope_depth++;
}

static void close_scope(parser *p)
{
    for (; p->locals && p->locals->scope_depth == p->scope_depth; p->locals = p->locals->outer)
        p->locals->name->local = p->locals->shadowed;
    p->scope_depth--;
    p->statement_depth--;
}

static void declare_local(parser *p, symbol *decl)
{
    decl->shadowed = decl->name->local;
    if (decl->shadowed && decl->shadowed->scope_depth == p->scope_depth)
        parse_reject_duplicate(p, decl, decl->shadowed);
    decl->scope_depth = p->scope_depth;
    decl->outer = p->locals;
    p->locals = decl->name->local = decl;
}

static attribute *parse_filters(parser *p)
{
    attribute *list = parse_attributes(p);
    parse_allow_attributes(p, list, ALLOW(DIAGNOSTIC), "a statement");
    return list;
}

static stmt *open_block(parser *p)
{
    stmt *block = make(p, STMT_BLOCK);
    block->attributes = parse_filters(p);
    expect(p, TOKEN_OPEN_BRACE);
    open_scope(p);
    return block;
}

static stmt *close_block(parser *p, stmt *block)
{
    expect(p, TOKEN_CLOSE_BRACE);
    close_scope(p);
    return block;
}

/* Stops at what can end a block. No `;` lies between `break` and `if`, so both are in view. */
static stmt *parse_statements(parser *p)
{
    stmt *first = NULL;
    for (stmt **link = &first;;) {
        if (next_is(p, TOKEN_CLOSE_BRACE) || next_is(p, TOKEN_CONTINUING) ||
            next_is(p, TOKEN_END) || (next_is(p, TOKEN_BREAK) && p->token[1].kind == TOKEN_IF))
            return first;
        if (!take(p, TOKEN_SEMICOLON)) {
            *link = parse_statement(p);
            link = &(*link)->next;
        }
    }
}

static stmt *finish_block(parser *p, stmt *block)
{
    block->body = parse_statements(p);
    if (next_is(p, TOKEN_BREAK))
        reject(p->c, p->token->at, "`break if` must be the last statement of a `continuing` block");
    return close_block(p, block);
}

static stmt *parse_block(parser *p)
{
    return finish_block(p, open_block(p));
}

stmt *parse_function_body(parser *p, symbol *decl)
{
    stmt *block = open_block(p);
    for (unsigned i = 0; i < decl->count; i++)
        declare_local(p, decl->children[i]);
    return finish_block(p, block);
}

/* An assignment, an increment or a call. */
static stmt *parse_update(parser *p)
{
    stmt *s = make(p, STMT_ASSIGN);
    if (take(p, TOKEN_UNDERSCORE)) {
        expect(p, TOKEN_ASSIGN);
        s->kind = STMT_PHONY;
        s->value = parse_expression(p);
        return s;
    }
    token_kind first = p->token->kind;
    if (first != TOKEN_NAME && first != TOKEN_RESERVED && first != TOKEN_OPEN_PAREN &&
        first != TOKEN_STAR && first != TOKEN_AND)
        parse_expected(p, "a statement");
    s->target = parse_unary(p);

    token op = *p->token;
    if (take(p, TOKEN_ASSIGN)) {
        s->value = parse_expression(p);
    } else if (take(p, TOKEN_COMPOUND_ASSIGN)) {
        s->kind = STMT_UPDATE;
        s->value = parse_make_binary(p, op.op, s->target, parse_expression(p));
    } else if (take(p, TOKEN_INCREMENT) || take(p, TOKEN_DECREMENT)) {
        constant *one = constant_scalar(p->c, SCALAR_ABSTRACT_INT, (number){.i = 1});
        s->kind = STMT_INCREMENT;
        s->value = parse_make_binary(p, op.kind == TOKEN_INCREMENT ? TOKEN_PLUS : TOKEN_MINUS,
                                     s->target, parse_make_literal(p, one, op.at));
    } else if (s->target->kind == EXPR_CALL && first == TOKEN_NAME) {
        s->kind = STMT_CALL;
        s->value = s->target;
    } else {
        parse_expected(p, "an assignment or a call");
    }
    return s;
}

static stmt *parse_declaration_or_update(parser *p)
{
    if (!next_is(p, TOKEN_VAR) && !next_is(p, TOKEN_LET) && !next_is(p, TOKEN_CONST))
        return parse_update(p);
    stmt *s = make(p, STMT_DECLARE);
    s->declared = arena_new(p->c->memory, symbol);
    parse_variable(p, s->declared);
    declare_local(p, s->declared);
    return s;
}

static stmt *parse_if(parser *p)
{
    stmt *s = begin(p, STMT_IF);
    s->value = parse_expression(p);
    s->body = parse_block(p);
    if (!take(p, TOKEN_ELSE))
        return s;
    if (next_is(p, TOKEN_IF)) {
        nest(p);
        s->otherwise = parse_if(p);
        p->statement_depth--;
    } else {
        s->otherwise = parse_block(p);
    }
    return s;
}

static stmt *parse_case(parser *p, size_t *total)
{
    stmt *s = make(p, STMT_CASE);
    size_t base = p->stack.count;
    bool listed = take(p, TOKEN_CASE);
    if (!listed && !next_is(p, TOKEN_DEFAULT))
        parse_expected(p, "`case` or `default`");
    do {
        if (++*total > MAX_CASES)
            reject(p->c, p->token->at, "the switch has more than %d cases", MAX_CASES);
        expr *selector = take(p, TOKEN_DEFAULT) ? NULL : parse_expression(p);
        array_push_in(p->c->memory, &p->stack, selector);
    } while (listed && take(p, TOKEN_COMMA) && !next_is(p, TOKEN_COLON) &&
             !next_is(p, TOKEN_OPEN_BRACE) && !next_is(p, TOKEN_AT));
    s->selector_count = (uint16_t)(p->stack.count - base);
    s->selectors = parse_pop_list(p, base);
    (void)take(p, TOKEN_COLON);
    s->body = parse_block(p);
    return s;
}

static stmt *parse_switch(parser *p)
{
    stmt *s = begin(p, STMT_SWITCH);
    s->value = parse_expression(p);
    attribute *filters = parse_filters(p);
    expect(p, TOKEN_OPEN_BRACE);
    size_t total = 0;
    for (stmt **link = &s->body; !take(p, TOKEN_CLOSE_BRACE); link = &(*link)->next) {
        *link = parse_case(p, &total);
        (*link)->attributes = filters;
    }
    return s;
}

static stmt *begin_loop(parser *p)
{
    stmt *s = begin(p, STMT_LOOP);
    s->loop = arena_new(p->c->memory, loop_parts);
    return s;
}

static stmt *parse_loop(parser *p)
{
    stmt *s = begin_loop(p);
    s->body = open_block(p);
    s->body->body = parse_statements(p);
    if (take(p, TOKEN_CONTINUING)) {
        stmt *block = open_block(p);
        block->body = parse_statements(p);
        if (take(p, TOKEN_BREAK)) {
            expect(p, TOKEN_IF);
            s->loop->break_if = parse_expression(p);
            expect(p, TOKEN_SEMICOLON);
        }
        s->loop->continuing = close_block(p, block);
    }
    (void)close_block(p, s->body);
    return s;
}

static stmt *parse_for(parser *p)
{
    stmt *s = begin_loop(p);
    expect(p, TOKEN_OPEN_PAREN);
    open_scope(p);
    if (!next_is(p, TOKEN_SEMICOLON))
        s->loop->start = parse_declaration_or_update(p);
    expect(p, TOKEN_SEMICOLON);
    if (!next_is(p, TOKEN_SEMICOLON))
        s->value = parse_expression(p);
    expect(p, TOKEN_SEMICOLON);
    if (!next_is(p, TOKEN_CLOSE_PAREN))
        s->loop->continuing = parse_update(p);
    expect(p, TOKEN_CLOSE_PAREN);
    s->body = parse_block(p);
    close_scope(p);
    return s;
}

static stmt *parse_while(parser *p)
{
    stmt *s = begin_loop(p);
    s->value = parse_expression(p);
    s->body = parse_block(p);
    return s;
}

/* A statement that ends in `;`, without it. */
static stmt *parse_simple_statement(parser *p)
{
    stmt *s;
    switch (p->token->kind) {
    case TOKEN_BREAK:
        return begin(p, STMT_BREAK);
    case TOKEN_CONTINUE:
        return begin(p, STMT_CONTINUE);
    case TOKEN_DISCARD:
        return begin(p, STMT_DISCARD);
    case TOKEN_RETURN:
        s = begin(p, STMT_RETURN);
        s->value = next_is(p, TOKEN_SEMICOLON) ? NULL : parse_expression(p);
        return s;
    case TOKEN_CONST_ASSERT:
        s = begin(p, STMT_ASSERT);
        s->value = parse_expression(p);
        return s;
    default:
        return parse_declaration_or_update(p);
    }
}

static stmt *parse_statement(parser *p)
{
    static stmt *(*const compound[TOKEN_COUNT])(parser *) = {
        [TOKEN_OPEN_BRACE] = parse_block, [TOKEN_IF] = parse_if,   [TOKEN_SWITCH] = parse_switch,
        [TOKEN_LOOP] = parse_loop,        [TOKEN_FOR] = parse_for, [TOKEN_WHILE] = parse_while};
    attribute *filters = next_is(p, TOKEN_AT) ? parse_filters(p) : NULL;
    stmt *s;
    if (compound[p->token->kind]) {
        s = compound[p->token->kind](p);
        s->attributes = filters;
    } else {
        parse_allow_attributes(p, filters, 0, "this statement");
        s = parse_simple_statement(p);
        expect(p, TOKEN_SEMICOLON);
    }
    return s;
}
