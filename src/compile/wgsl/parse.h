/* What the parser's files share. Its functions are named after the grammar's rules. */
#ifndef SHOAL_COMPILE_WGSL_PARSE_H
#define SHOAL_COMPILE_WGSL_PARSE_H

#include "compile/wgsl/compiler.h"

typedef struct parser {
    compiler *c;
    lexer lexer;
    token *token;
    uint32_t consumed; /* Where the last token ended. */

    ARRAY(void *) stack; /* The items of the lists that are still open. */
    unsigned bracket_depth;
    unsigned statement_depth;

    symbol *declaration; /* The one at module scope being read. */
    use **next_use;
    symbol *locals; /* The innermost. */
    uint16_t scope_depth;
} parser;

static inline void advance(parser *p)
{
    p->consumed = p->token->at.offset + p->token->at.length;
    if (++p->token == p->lexer.tokens.items + p->lexer.tokens.count) {
        lex_more(&p->lexer);
        p->token = p->lexer.tokens.items;
    }
}

static inline bool next_is(const parser *p, token_kind kind)
{
    return p->token->kind == kind;
}

static inline bool take(parser *p, token_kind kind)
{
    if (!next_is(p, kind))
        return false;
    advance(p);
    return true;
}

_Noreturn void parse_expected(parser *p, const char *what);
_Noreturn void parse_expected_token(parser *p, token_kind kind);

static inline void expect(parser *p, token_kind kind)
{
    if (!take(p, kind))
        parse_expected_token(p, kind);
}

/* From the start of `first` to the end of the last token. */
static inline span span_since(const parser *p, span first)
{
    return (span){first.offset, p->consumed - first.offset};
}

/* Moves the items above `base` off the stack. */
void *parse_pop_list(parser *p, size_t base);

identifier *parse_name(parser *p);
expr *parse_expression(parser *p);
expr *parse_unary(parser *p);
expr *parse_type(parser *p);

/* `name`, which has been read, with its template list if one follows. */
expr *parse_template(parser *p, identifier *name, span at);
expr *parse_make_binary(parser *p, token_kind op, expr *left, expr *right);
expr *parse_make_literal(parser *p, constant *value, span at);

#define ALLOW(kind) (1U << ATTRIBUTE_##kind)

attribute *parse_attributes(parser *p);
void parse_allow_attributes(parser *p, const attribute *list, unsigned allowed, const char *where);
void parse_directives(parser *p);

/* Reads a `var`, `let`, `const` or `override` into `decl`. */
void parse_variable(parser *p, symbol *decl);
stmt *parse_function_body(parser *p, symbol *decl);

_Noreturn void parse_reject_duplicate(parser *p, const symbol *decl, const symbol *earlier);

#endif
