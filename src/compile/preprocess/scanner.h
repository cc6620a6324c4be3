/* Splits GLSL or WGSL into preprocessing tokens. */
#ifndef SHOAL_COMPILE_PREPROCESS_SCANNER_H
#define SHOAL_COMPILE_PREPROCESS_SCANNER_H

#include "base/array.h"

typedef enum pp_kind {
    PP_END,
    PP_NEWLINE,
    PP_NAME,
    PP_NUMBER,
    PP_STRING,
    PP_SYMBOL,
    PP_OPEN_COMMENT /* One that is never closed. */
} pp_kind;

typedef struct pp_token {
    const char *text;
    uint32_t length;
    uint8_t kind;
    bool spaced;  /* White space or a comment comes before it. */
    bool painted; /* It named a macro inside that macro's own expansion, so it never expands. */
} pp_token;

typedef ARRAY(pp_token) pp_tokens;

/* The arguments for "%.*s". */
#define PP_TEXT(token) (int)(token).length, (token).text

/* Takes the next token of null-terminated text. WGSL's block comments nest. */
pp_token pp_scan(const char **cursor, bool nested_comments);

static inline bool pp_is(pp_token token, const char *word)
{
    return token.length == strlen(word) && memcmp(token.text, word, token.length) == 0;
}

static inline bool pp_equal(pp_token a, pp_token b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Whether the token is among `words`, each of which has a space after it. */
bool pp_is_among(pp_token token, const char *words);

/* If `cursor` is at "name" or <name>, perhaps after blanks, gives the name and moves past it. */
bool pp_scan_header_name(const char **cursor, const char *end, pp_token *name);

#endif
