#include "compile/preprocess/scanner.h"

#include "compile/comment.h"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* WGSL's names may hold letters of any script. */
static bool is_name_byte(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || is_digit(byte) || byte == '_' || (byte & 0x80);
}

static const char *skip_space(const char *at, bool wgsl)
{
    for (const char *end;;) {
        if (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f') {
            at++;
        } else if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            /* In GLSL a backslash continues a comment too. */
            do
                at = strchrnul(at + 1, '\n');
            while (!wgsl && *at && at[-1] == '\\');
        } else if (at[0] == '/' && at[1] == '*' && (end = block_comment_end(at, wgsl))) {
            at = end;
        } else {
            return at;
        }
    }
}

static const char *skip_number(const char *at)
{
    int exponent = at[0] == '0' && (at[1] | 0x20) == 'x' ? 'p' : 'e';
    do
        at++;
    while (is_name_byte(*at) || *at == '.' ||
           ((*at == '+' || *at == '-') && (at[-1] | 0x20) == exponent));
    return at;
}

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '\n' && *at != '"'; at++)
        at += at[0] == '\\' && at[1] && at[1] != '\n';
    return at + (*at == '"');
}

static const char *skip_symbol(const char *at)
{
    if (at[1] == at[0] && strchr("<>", at[0]))
        return at + (at[2] == '=' ? 3 : 2);
    bool doubled = at[1] == at[0] && strchr("+-&|^#:", at[0]);
    bool assigns = at[1] == '=' && strchr("+-*/%&|^<>=!", at[0]);
    return at + (doubled || assigns ? 2 : 1);
}

pp_token pp_scan(const char **cursor, bool nested_comments)
{
    const char *start = skip_space(*cursor, nested_comments);
    const char *end = start;
    pp_kind kind = PP_END;
    if (is_digit(*start) || (start[0] == '.' && is_digit(start[1]))) {
        kind = PP_NUMBER;
        end = skip_number(start);
    } else if (is_name_byte(*start)) {
        kind = PP_NAME;
        while (is_name_byte(*end))
            end++;
    } else if (*start == '\n') {
        kind = PP_NEWLINE;
        end++;
    } else if (*start == '"') {
        kind = PP_STRING;
        end = skip_string(start);
    } else if (start[0] == '/' && start[1] == '*') {
        kind = PP_OPEN_COMMENT;
        end += strlen(start);
    } else if (*start) {
        kind = PP_SYMBOL;
        end = skip_symbol(start);
    }
    pp_token token = {start, (uint32_t)(end - start), (uint8_t)kind, start != *cursor, false};
    *cursor = end;
    return token;
}

bool pp_is_among(pp_token token, const char *words)
{
    for (const char *end; token.length && (end = strchr(words, ' ')); words = end + 1)
        if ((size_t)(end - words) == token.length && memcmp(words, token.text, token.length) == 0)
            return true;
    return false;
}

bool pp_scan_header_name(const char **cursor, const char *end, pp_token *name)
{
    const char *open = *cursor;
    while (open < end && (*open == ' ' || *open == '\t'))
        open++;
    if (open == end || (*open != '"' && *open != '<'))
        return false;
    /* The search stops at any bracket, so that a line of them is not read again for each. */
    const char *close = open + 1;
    while (close < end && !strchr("\"<>\r\n", *close))
        close++;
    if (close == end || close == open + 1 || *close != (*open == '<' ? '>' : '"'))
        return false;
    *name = (pp_token){open + 1, (uint32_t)(close - open - 1), PP_STRING};
    *cursor = close + 1;
    return true;
}
