/* Expressions and types. Locals are resolved here; other names are listed as uses. */
#include "compile/wgsl/fold.h"
#include "compile/wgsl/parse.h"

static expr *make(parser *p, expr_kind kind, span first, expr *const *operands, size_t count)
{
    expr *e = arena_take(p->c->memory, sizeof *e + count * sizeof(expr *));
    *e = (expr){.kind = kind, .count = (uint16_t)count, .at = span_since(p, first)};
    for (size_t i = 0; i < count; i++) {
        e->operands[i] = operands[i];
        if (operands[i]->depth >= e->depth)
            e->depth = operands[i]->depth + 1;
    }
    if (e->depth > MAX_EXPRESSION_DEPTH)
        reject(p->c, p->token->at, "the expression is more than %d operations deep",
               MAX_EXPRESSION_DEPTH);
    return e;
}

expr *parse_make_binary(parser *p, token_kind op, expr *left, expr *right)
{
    expr *e = make(p, EXPR_BINARY, left->at, (expr *[]){left, right}, 2);
    e->op = op;
    return e;
}

expr *parse_make_literal(parser *p, constant *value, span at)
{
    expr *e = make(p, EXPR_LITERAL, at, NULL, 0);
    e->value = value;
    return e;
}

/* Reads expressions between commas, up to `close`, as the operands of a new node. */
static expr *parse_list(parser *p, expr_kind kind, span first, token_kind close)
{
    size_t base = p->stack.count;
    while (!next_is(p, close)) {
        if (p->stack.count - base == MAX_ARGUMENTS)
            reject(p->c, p->token->at, "there are more than %d arguments", MAX_ARGUMENTS);
        expr *item = parse_expression(p);
        array_push_in(p->c->memory, &p->stack, item);
        if (!take(p, TOKEN_COMMA))
            break;
    }
    expect(p, close);
    expr *e = make(p, kind, first, (expr **)p->stack.items + base, p->stack.count - base);
    p->stack.count = base;
    return e;
}

expr *parse_template(parser *p, identifier *name, span at)
{
    expr *e;
    if (take(p, TOKEN_OPEN_TEMPLATE)) {
        if (next_is(p, TOKEN_CLOSE_TEMPLATE))
            parse_expected(p, "a template argument");
        e = parse_list(p, EXPR_NAME, at, TOKEN_CLOSE_TEMPLATE);
    } else {
        e = make(p, EXPR_NAME, at, NULL, 0);
    }
    e->name = name;
    return e;
}

static expr *parse_elaborated_name(parser *p)
{
    span at = p->token->at;
    identifier *name = parse_name(p);
    if (!name->local && name->last_user != p->declaration) {
        name->last_user = p->declaration;
        use *entry = arena_take(p->c->memory, sizeof *entry);
        *entry = (use){name, at, p->locals};
        *p->next_use = entry;
        p->next_use = &entry->next;
    }
    expr *e = parse_template(p, name, at);
    e->symbol = name->local;
    return e;
}

expr *parse_type(parser *p)
{
    if (!next_is(p, TOKEN_NAME) && !next_is(p, TOKEN_RESERVED))
        parse_expected(p, "a type");
    expr *type = parse_elaborated_name(p);
    if (next_is(p, TOKEN_LESS))
        reject(p->c, p->token->at, "this `<` has no matching `>`");
    return type;
}

/* The string that starts a call of debugPrintf(), or NULL. */
static const char *parse_format(parser *p, const identifier *callee)
{
    if (!next_is(p, TOKEN_STRING) || strcmp(callee->text, "debugPrintf") != 0)
        return NULL;
    const char *format = p->token->string;
    advance(p);
    if (!next_is(p, TOKEN_CLOSE_PAREN))
        expect(p, TOKEN_COMMA);
    return format;
}

static expr *parse_primary(parser *p)
{
    token first = *p->token;
    switch (first.kind) {
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        advance(p);
        return parse_make_literal(
            p, constant_scalar(p->c, SCALAR_BOOL, (number){.u = first.kind == TOKEN_TRUE}),
            first.at);
    case TOKEN_NUMBER:
        advance(p);
        return parse_make_literal(p, first.value, first.at);
    case TOKEN_OPEN_PAREN: {
        advance(p);
        expr *inner = parse_expression(p);
        expect(p, TOKEN_CLOSE_PAREN);
        inner->at = span_since(p, first.at);
        return inner;
    }
    case TOKEN_NAME:
    case TOKEN_RESERVED: {
        expr *name = parse_elaborated_name(p);
        if (!take(p, TOKEN_OPEN_PAREN))
            return name;
        const char *format = parse_format(p, name->name);
        expr *call = parse_list(p, EXPR_CALL, first.at, TOKEN_CLOSE_PAREN);
        call->callee = name;
        call->format = format;
        call->depth = (uint16_t)max_u64(call->depth, name->depth + 1U);
        return call;
    }
    default:
        parse_expected(p, "an expression");
    }
}

static expr *parse_singular(parser *p)
{
    for (expr *e = parse_primary(p);;) {
        if (take(p, TOKEN_OPEN_BRACKET)) {
            expr *index = parse_expression(p);
            expect(p, TOKEN_CLOSE_BRACKET);
            e = make(p, EXPR_INDEX, e->at, (expr *[]){e, index}, 2);
        } else if (take(p, TOKEN_DOT)) {
            identifier *name = parse_name(p);
            e = make(p, EXPR_MEMBER, e->at, &e, 1);
            e->name = name;
        } else {
            return e;
        }
    }
}

/* Within an expression `--` is two minus signs. This takes one operator, or the first of those. */
static token_kind take_operator(parser *p)
{
    token_kind op = p->token->kind;
    if (op != TOKEN_DECREMENT) {
        advance(p);
        return op;
    }
    *p->token = (token){TOKEN_MINUS, {p->token->at.offset + 1, 1}};
    return TOKEN_MINUS;
}

expr *parse_unary(parser *p)
{
    span first = p->token->at;
    if (++p->bracket_depth > MAX_BRACKET_DEPTH)
        reject(p->c, first, "the expression is nested more than %d deep", MAX_BRACKET_DEPTH);
    expr *e;
    token_kind op = p->token->kind;
    if (op == TOKEN_MINUS || op == TOKEN_DECREMENT || op == TOKEN_NOT || op == TOKEN_TILDE ||
        op == TOKEN_STAR || op == TOKEN_AND) {
        op = take_operator(p);
        expr *operand = parse_unary(p);
        expr_kind kind = op == TOKEN_STAR ? EXPR_DEREFERENCE : EXPR_UNARY;
        e = make(p, op == TOKEN_AND ? EXPR_ADDRESS : kind, first, &operand, 1);
        e->op = op;
    } else {
        e = parse_singular(p);
    }
    p->bracket_depth--;
    return e;
}

/* The next three go on from a unary expression that has been read. */

static expr *parse_multiplicative(parser *p, expr *left)
{
    while (token_between(p->token->kind, TOKEN_STAR, TOKEN_PERCENT)) {
        token_kind op = take_operator(p);
        left = parse_make_binary(p, op, left, parse_unary(p));
    }
    return left;
}

static expr *parse_shift(parser *p, expr *left)
{
    if (token_is_shift(p->token->kind)) {
        token_kind op = take_operator(p);
        return parse_make_binary(p, op, left, parse_unary(p));
    }
    left = parse_multiplicative(p, left);
    while (next_is(p, TOKEN_PLUS) || next_is(p, TOKEN_MINUS) || next_is(p, TOKEN_DECREMENT)) {
        token_kind op = take_operator(p);
        left = parse_make_binary(p, op, left, parse_multiplicative(p, parse_unary(p)));
    }
    return left;
}

static expr *parse_relational(parser *p, expr *left)
{
    left = parse_shift(p, left);
    if (!token_is_comparison(p->token->kind))
        return left;
    token_kind op = take_operator(p);
    return parse_make_binary(p, op, left, parse_shift(p, parse_unary(p)));
}

expr *parse_expression(parser *p)
{
    expr *e = parse_unary(p);
    token_kind op = p->token->kind;
    if (token_between(op, TOKEN_AND, TOKEN_XOR)) {
        while (take(p, op))
            e = parse_make_binary(p, op, e, parse_unary(p));
    } else {
        e = parse_relational(p, e);
        op = p->token->kind;
        while (token_is_short_circuit(op) && take(p, op))
            e = parse_make_binary(p, op, e, parse_relational(p, parse_unary(p)));
    }
    if (token_between(p->token->kind, TOKEN_STAR, TOKEN_OR_OR))
        reject(p->c, p->token->at, "`%s` cannot follow `%s` without parentheses",
               token_texts[p->token->kind], token_texts[e->op]);
    return e;
}
