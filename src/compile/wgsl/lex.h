/* Tokens. */
#ifndef SHOAL_COMPILE_WGSL_LEX_H
#define SHOAL_COMPILE_WGSL_LEX_H

#include "compile/wgsl/types.h"

/* clang-format off */
#define KEYWORDS(X) \
    X(ALIAS, "alias") X(BREAK, "break") X(CASE, "case") X(CONST, "const") \
    X(CONST_ASSERT, "const_assert") X(CONTINUE, "continue") X(CONTINUING, "continuing") \
    X(DEFAULT, "default") X(DIAGNOSTIC, "diagnostic") X(DISCARD, "discard") X(ELSE, "else") \
    X(ENABLE, "enable") X(FALSE, "false") X(FN, "fn") X(FOR, "for") X(IF, "if") X(LET, "let") \
    X(LOOP, "loop") X(OVERRIDE, "override") X(REQUIRES, "requires") X(RETURN, "return") \
    X(STRUCT, "struct") X(SWITCH, "switch") X(TRUE, "true") X(VAR, "var") X(WHILE, "while") \
    X(UNDERSCORE, "_")

/* The binary operators come first, in runs of one precedence. */
#define PUNCTUATION(X) \
    X(STAR, "*") X(SLASH, "/") X(PERCENT, "%") \
    X(PLUS, "+") X(MINUS, "-") \
    X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") \
    X(LESS, "<") X(GREATER, ">") X(LESS_EQUAL, "<=") X(GREATER_EQUAL, ">=") \
    X(EQUAL, "==") X(NOT_EQUAL, "!=") \
    X(AND, "&") X(OR, "|") X(XOR, "^") \
    X(AND_AND, "&&") X(OR_OR, "||") \
    X(NOT, "!") X(TILDE, "~") X(INCREMENT, "++") X(DECREMENT, "--") X(ASSIGN, "=") \
    X(ARROW, "->") X(AT, "@") X(COLON, ":") X(COMMA, ",") X(DOT, ".") X(SEMICOLON, ";") \
    X(OPEN_PAREN, "(") X(CLOSE_PAREN, ")") X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") \
    X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") X(OPEN_TEMPLATE, "<") X(CLOSE_TEMPLATE, ">")
/* clang-format on */

#define TOKEN_ENUMERATOR(kind, text) TOKEN_##kind,

typedef enum token_kind {
    TOKEN_END,
    PUNCTUATION(TOKEN_ENUMERATOR) KEYWORDS(TOKEN_ENUMERATOR) TOKEN_NAME,
    TOKEN_RESERVED,
    TOKEN_NUMBER,
    TOKEN_STRING, /* Not WGSL's own: the format of debugPrintf(). */
    TOKEN_COMPOUND_ASSIGN,
    TOKEN_COUNT
} token_kind;

/* How punctuation and keywords are written. */
extern const char *const token_texts[TOKEN_COUNT];

static inline bool token_between(token_kind kind, token_kind first, token_kind last)
{
    return kind >= first && kind <= last;
}

static inline bool token_is_comparison(token_kind kind)
{
    return token_between(kind, TOKEN_LESS, TOKEN_NOT_EQUAL);
}

static inline bool token_is_shift(token_kind kind)
{
    return kind == TOKEN_SHIFT_LEFT || kind == TOKEN_SHIFT_RIGHT;
}

static inline bool token_is_short_circuit(token_kind kind)
{
    return kind == TOKEN_AND_AND || kind == TOKEN_OR_OR;
}

typedef struct token {
    token_kind kind;
    span at;
    union {
        identifier *name; /* Of any word. */
        struct constant *value;
        const char *string;
        token_kind op; /* Of a compound assignment. */
    };
} token;

/* A `<` that may open a template list. */
typedef struct template_candidate {
    size_t token;
    size_t depth;
} template_candidate;

typedef struct lexer {
    compiler *c;
    const char *text; /* Followed by a null character. */
    const char *end;
    const char *next;
    ARRAY(token) tokens;
    ARRAY(template_candidate) candidates;
    size_t depth; /* Of parentheses and brackets. */
    size_t total; /* The tokens so far. */
} lexer;

void lex_start(lexer *l, compiler *c);

/* Replaces `tokens` with those up to the next `;` or `{`, which no template list can cross. */
void lex_more(lexer *l);

/* Reads the number at `next`. */
struct constant *lex_number(lexer *l);

typedef enum name_class { NAME_OUTSIDE, NAME_CONTINUES, NAME_STARTS } name_class;

/* Where a code point past ASCII may stand in a name. */
name_class unicode_name_class(uint32_t code_point);

#endif
