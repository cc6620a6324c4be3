/* Module-scope declarations. */
#include "compile/wgsl/parse.h"

/* The attributes of a shader's inputs and outputs. */
#define ALLOW_IO \
    (ALLOW(BUILTIN) | ALLOW(LOCATION) | ALLOW(BLEND_SRC) | ALLOW(INTERPOLATE) | ALLOW(INVARIANT))

static _Noreturn void reject_token(parser *p, span at, const char *what)
{
    span found = p->token->at;
    if (next_is(p, TOKEN_END))
        reject(p->c, (span){p->consumed, 0}, "expected %s, but the text ends", what);
    reject(p->c, at, "expected %s, found `%.*s`", what, (int)found.length,
           p->lexer.text + found.offset);
}

void parse_expected(parser *p, const char *what)
{
    reject_token(p, p->token->at, what);
}

void parse_expected_token(parser *p, token_kind kind)
{
    /* A missing `;` belongs after the last token, which is often a line before the next. */
    span at = kind == TOKEN_SEMICOLON ? (span){p->consumed, 0} : p->token->at;
    reject_token(p, at, arena_printf(p->c->memory, "`%s`", token_texts[kind]));
}

void parse_reject_duplicate(parser *p, const symbol *decl, const symbol *earlier)
{
    diagnose(p->c, SHOAL_SEVERITY_ERROR, decl->at, "`%s` is already declared", decl->name->text);
    diagnose(p->c, SHOAL_SEVERITY_NOTE, earlier->at, "the first declaration is here");
    abandon(p->c, SHOAL_ERROR_COMPILE);
}

void *parse_pop_list(parser *p, size_t base)
{
    size_t size = (p->stack.count - base) * sizeof(void *);
    p->stack.count = base;
    return arena_copy(p->c->memory, p->stack.items + base, size);
}

identifier *parse_name(parser *p)
{
    if (next_is(p, TOKEN_RESERVED))
        reject(p->c, p->token->at, "`%s` is a reserved word", p->token->name->text);
    if (!next_is(p, TOKEN_NAME))
        parse_expected(p, "a name");
    identifier *name = p->token->name;
    advance(p);
    return name;
}

static void parse_declared_name(parser *p, symbol *decl, symbol_kind kind)
{
    decl->kind = kind;
    decl->at = p->token->at;
    decl->name = parse_name(p);
}

void parse_variable(parser *p, symbol *decl)
{
    static const uint8_t kinds[TOKEN_COUNT] = {[TOKEN_VAR] = SYMBOL_VAR,
                                               [TOKEN_LET] = SYMBOL_LET,
                                               [TOKEN_CONST] = SYMBOL_CONST,
                                               [TOKEN_OVERRIDE] = SYMBOL_OVERRIDE};
    token keyword = *p->token;
    advance(p);
    if (next_is(p, TOKEN_OPEN_TEMPLATE))
        decl->qualifiers = parse_template(p, keyword.name, keyword.at);
    parse_declared_name(p, decl, kinds[keyword.kind]);
    if (take(p, TOKEN_COLON))
        decl->declared_type = parse_type(p);
    if (take(p, TOKEN_ASSIGN))
        decl->initializer = parse_expression(p);
    else if (decl->kind == SYMBOL_LET || decl->kind == SYMBOL_CONST)
        parse_expected_token(p, TOKEN_ASSIGN);
    else if (!decl->declared_type)
        reject(p->c, decl->at, "`%s` needs a type or an initializer", decl->name->text);
}

/* Reads a struct's members or a function's parameters, and the token that closes them. */
static void parse_children(parser *p, symbol *decl, symbol_kind kind, token_kind close)
{
    bool is_member = kind == SYMBOL_MEMBER;
    unsigned limit = is_member ? MAX_MEMBERS : MAX_PARAMETERS;
    size_t base = p->stack.count;
    while (!next_is(p, close)) {
        if (decl->count++ == limit)
            reject(p->c, p->token->at, "`%s` has more than %u %s", decl->name->text, limit,
                   is_member ? "members" : "parameters");
        symbol *child = arena_new(p->c->memory, symbol);
        child->attributes = parse_attributes(p);
        parse_allow_attributes(p, child->attributes,
                               ALLOW_IO | (is_member ? ALLOW(ALIGN) | ALLOW(SIZE) : 0),
                               is_member ? "a struct's member" : "a parameter");
        parse_declared_name(p, child, kind);
        expect(p, TOKEN_COLON);
        child->declared_type = parse_type(p);
        array_push_in(p->c->memory, &p->stack, child);
        if (!take(p, TOKEN_COMMA) && !next_is(p, close))
            parse_expected_token(p, TOKEN_COMMA);
    }
    advance(p);
    decl->children = parse_pop_list(p, base);
}

static void parse_function(parser *p, symbol *decl)
{
    parse_allow_attributes(p, decl->attributes,
                           ALLOW(COMPUTE) | ALLOW(VERTEX) | ALLOW(FRAGMENT) | ALLOW(MUST_USE) |
                               ALLOW(WORKGROUP_SIZE) | ALLOW(SUBGROUP_SIZE) | ALLOW(DIAGNOSTIC) |
                               ALLOW(EARLY_DEPTH_TEST),
                           "a function");
    parse_declared_name(p, decl, SYMBOL_FUNCTION);
    function *f = decl->function = arena_new(p->c->memory, function);
    f->symbol = decl;
    expect(p, TOKEN_OPEN_PAREN);
    parse_children(p, decl, SYMBOL_PARAMETER, TOKEN_CLOSE_PAREN);
    if (take(p, TOKEN_ARROW)) {
        f->result_attributes = parse_attributes(p);
        parse_allow_attributes(p, f->result_attributes, ALLOW_IO, "a return type");
        decl->declared_type = parse_type(p);
    }
    f->body = parse_function_body(p, decl);
}

/* A module-scope declaration that ends in `;`, without it. Gives the attributes that it takes. */
static unsigned parse_simple_declaration(parser *p, symbol *decl)
{
    switch (p->token->kind) {
    case TOKEN_VAR:
        parse_variable(p, decl);
        return ALLOW(GROUP) | ALLOW(BINDING);
    case TOKEN_OVERRIDE:
        parse_variable(p, decl);
        return ALLOW(ID);
    case TOKEN_CONST:
        parse_variable(p, decl);
        return 0;
    case TOKEN_ALIAS:
        advance(p);
        parse_declared_name(p, decl, SYMBOL_ALIAS);
        expect(p, TOKEN_ASSIGN);
        decl->declared_type = parse_type(p);
        return 0;
    case TOKEN_CONST_ASSERT:
        advance(p);
        decl->kind = SYMBOL_ASSERT;
        decl->initializer = parse_expression(p);
        return 0;
    case TOKEN_LET:
        reject(p->c, p->token->at, "`let` belongs in a function; use `const` here");
    case TOKEN_ENABLE:
    case TOKEN_REQUIRES:
    case TOKEN_DIAGNOSTIC:
        reject(p->c, p->token->at, "a directive must come before all declarations");
    default:
        parse_expected(p, "a declaration");
    }
}

static void parse_declaration(parser *p)
{
    symbol *decl = p->declaration = arena_new(p->c->memory, symbol);
    decl->global = arena_new(p->c->memory, global);
    p->next_use = &decl->global->uses;
    decl->attributes = parse_attributes(p);
    if (take(p, TOKEN_FN)) {
        parse_function(p, decl);
    } else if (take(p, TOKEN_STRUCT)) {
        parse_allow_attributes(p, decl->attributes, 0, "a struct");
        parse_declared_name(p, decl, SYMBOL_STRUCT);
        expect(p, TOKEN_OPEN_BRACE);
        parse_children(p, decl, SYMBOL_MEMBER, TOKEN_CLOSE_BRACE);
    } else {
        unsigned allowed = parse_simple_declaration(p, decl);
        parse_allow_attributes(p, decl->attributes, allowed, "this declaration");
        expect(p, TOKEN_SEMICOLON);
    }

    if (decl->name) {
        if (decl->name->global)
            parse_reject_duplicate(p, decl, decl->name->global);
        decl->name->global = decl;
    }
    array_push_in(p->c->memory, &p->c->declarations, decl);
}

void parse_module(compiler *c)
{
    parser p = {c};
    array_reserve_in(c->memory, &p.stack, 32);
    lex_start(&p.lexer, c);
    lex_more(&p.lexer);
    p.token = p.lexer.tokens.items;
    parse_directives(&p);
    while (!next_is(&p, TOKEN_END))
        if (!take(&p, TOKEN_SEMICOLON))
            parse_declaration(&p);
}
