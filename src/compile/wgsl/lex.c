/* Text to tokens, with template lists told from comparisons ("Template Lists"). */
#include "compile/characters.h"
#include "compile/comment.h"
#include "compile/wgsl/compiler.h"
#include "compile/wgsl/names.h"

#define TOKEN_TEXT(kind, text) [TOKEN_##kind] = (text),
const char *const token_texts[TOKEN_COUNT] = {PUNCTUATION(TOKEN_TEXT) KEYWORDS(TOKEN_TEXT)};

/* What a character means alone, twice over, and before `=`. */
static const struct {
    uint8_t alone;
    uint8_t doubled;
    uint8_t with_equals;
} punctuation[128] = {
    ['*'] = {TOKEN_STAR, 0, TOKEN_COMPOUND_ASSIGN},
    ['/'] = {TOKEN_SLASH, 0, TOKEN_COMPOUND_ASSIGN},
    ['%'] = {TOKEN_PERCENT, 0, TOKEN_COMPOUND_ASSIGN},
    ['^'] = {TOKEN_XOR, 0, TOKEN_COMPOUND_ASSIGN},
    ['+'] = {TOKEN_PLUS, TOKEN_INCREMENT, TOKEN_COMPOUND_ASSIGN},
    ['-'] = {TOKEN_MINUS, TOKEN_DECREMENT, TOKEN_COMPOUND_ASSIGN},
    ['&'] = {TOKEN_AND, TOKEN_AND_AND, TOKEN_COMPOUND_ASSIGN},
    ['|'] = {TOKEN_OR, TOKEN_OR_OR, TOKEN_COMPOUND_ASSIGN},
    ['<'] = {TOKEN_LESS, TOKEN_SHIFT_LEFT, TOKEN_LESS_EQUAL},
    ['>'] = {TOKEN_GREATER, TOKEN_SHIFT_RIGHT, TOKEN_GREATER_EQUAL},
    ['='] = {TOKEN_ASSIGN, TOKEN_EQUAL},
    ['!'] = {TOKEN_NOT, 0, TOKEN_NOT_EQUAL},
    ['~'] = {TOKEN_TILDE},
    ['@'] = {TOKEN_AT},
    [':'] = {TOKEN_COLON},
    [','] = {TOKEN_COMMA},
    ['.'] = {TOKEN_DOT},
    [';'] = {TOKEN_SEMICOLON},
    ['('] = {TOKEN_OPEN_PAREN},
    [')'] = {TOKEN_CLOSE_PAREN},
    ['['] = {TOKEN_OPEN_BRACKET},
    [']'] = {TOKEN_CLOSE_BRACKET},
    ['{'] = {TOKEN_OPEN_BRACE},
    ['}'] = {TOKEN_CLOSE_BRACE},
};

static const name_class ascii_classes[256] = {['a' ... 'z'] = NAME_STARTS,
                                              ['A' ... 'Z'] = NAME_STARTS,
                                              ['_'] = NAME_STARTS,
                                              ['0' ... '9'] = NAME_CONTINUES};

static span span_of(const lexer *l, const char *start, size_t length)
{
    return (span){(uint32_t)(start - l->text), (uint32_t)length};
}

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

/* The length of the blank past ASCII at `at`, or 0. Only some of them end a line. */
static unsigned wide_blank(const char *at, bool line_break)
{
    uint32_t code = 0;
    unsigned length = utf8_decode(at, &code);
    bool blank = code == 0x85 || code == 0x2028 || code == 0x2029 ||
                 (!line_break && (code == 0x200E || code == 0x200F));
    return blank ? length : 0;
}

static const char *skip_line_comment(const char *at)
{
    for (;; at++) {
        if (*at > '\r' && is_ascii(*at))
            continue;
        if (!*at || (*at >= '\n' && *at <= '\r') || wide_blank(at, true))
            return at;
    }
}

static const char *skip_block_comment(const lexer *l, const char *start)
{
    const char *end = block_comment_end(start, true);
    if (!end)
        reject(l->c, span_of(l, start, 2), "the comment is never closed");
    return end;
}

static const char *skip_blanks(const lexer *l, const char *at)
{
    for (;;) {
        while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
            at++;
        if (at[0] == '/' && at[1] == '/')
            at = skip_line_comment(at);
        else if (at[0] == '/' && at[1] == '*')
            at = skip_block_comment(l, at);
        else if (!is_ascii(*at) && wide_blank(at, false))
            at += wide_blank(at, false);
        else
            return at;
    }
}

static _Noreturn void reject_character(const lexer *l, const char *at)
{
    reject(l->c, span_of(l, at, 1), "%s", unexpected_character(l->c->memory, at));
}

static identifier *lex_word(lexer *l)
{
    const char *start = l->next;
    const char *at = start;
    for (;;) {
        while (ascii_classes[(unsigned char)*at])
            at++;
        uint32_t code = 0;
        unsigned length = is_ascii(*at) ? 0 : utf8_decode(at, &code);
        if (!length || unicode_name_class(code) < (at == start ? NAME_STARTS : NAME_CONTINUES))
            break;
        at += length;
    }
    if (at == start)
        reject_character(l, at);
    if (at - start > MAX_TOKEN_BYTES)
        reject(l->c, span_of(l, start, 1), "the name is longer than %d bytes", MAX_TOKEN_BYTES);
    l->next = at;
    return name_intern(l->c, start, (size_t)(at - start));
}

static const char *lex_string(lexer *l)
{
    static const char escapes[] = "nrt\"\\";
    static const char meanings[] = "\n\r\t\"\\";
    const char *start = l->next;
    char string[MAX_TOKEN_BYTES];
    size_t length = 0;
    const char *at = start + 1;
    for (; *at != '"'; at++) {
        if (!*at || *at == '\n')
            reject(l->c, span_of(l, start, 1), "the string does not end on its line");
        if (length == sizeof string)
            reject(l->c, span_of(l, start, 1), "the string is longer than %d bytes",
                   MAX_TOKEN_BYTES);
        const char *escape = at[0] == '\\' && at[1] ? strchr(escapes, at[1]) : NULL;
        if (*at == '\\' && !escape)
            reject(l->c, span_of(l, at, 1), "a string takes only \\n, \\r, \\t, \\\" and \\\\");
        string[length++] = *(escape ? &meanings[escape - escapes] : at);
        at += escape != NULL;
    }
    l->next = at + 1;
    return arena_substring(l->c->memory, string, length);
}

static template_candidate *open_candidate(lexer *l)
{
    if (!l->candidates.count)
        return NULL;
    template_candidate *last = &l->candidates.items[l->candidates.count - 1];
    return last->depth == l->depth ? last : NULL;
}

static void lex_punctuation(lexer *l, token *t)
{
    const char *at = l->next++;
    unsigned char first = (unsigned char)*at;
    t->kind = t->op = punctuation[first].alone;
    template_candidate *candidate = first == '>' ? open_candidate(l) : NULL;
    if (candidate) {
        l->tokens.items[candidate->token].kind = TOKEN_OPEN_TEMPLATE;
        l->candidates.count--;
        t->kind = TOKEN_CLOSE_TEMPLATE;
    } else if (at[1] == at[0] && punctuation[first].doubled) {
        t->kind = t->op = punctuation[first].doubled;
        l->next++;
        if (at[2] == '=' && token_is_shift(t->op)) {
            t->kind = TOKEN_COMPOUND_ASSIGN;
            l->next++;
        }
    } else if (at[1] == '=' && punctuation[first].with_equals) {
        t->kind = punctuation[first].with_equals;
        l->next++;
    } else if (first == '-' && at[1] == '>') {
        t->kind = TOKEN_ARROW;
        l->next++;
    } else if (!t->kind) {
        reject_character(l, at);
    }
}

/* `t` is the newest token. */
static void track_templates(lexer *l, const token *t)
{
    switch (t->kind) {
    case TOKEN_LESS:
        if (l->tokens.count > 1 && (t[-1].kind == TOKEN_NAME || t[-1].kind == TOKEN_VAR))
            array_push_in(l->c->memory, &l->candidates,
                          (template_candidate){l->tokens.count - 1, l->depth});
        break;
    case TOKEN_OPEN_PAREN:
    case TOKEN_OPEN_BRACKET:
        l->depth++;
        break;
    case TOKEN_CLOSE_PAREN:
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_AND_AND:
    case TOKEN_OR_OR:
        while (open_candidate(l))
            l->candidates.count--;
        if (l->depth && !token_is_short_circuit(t->kind))
            l->depth--;
        break;
    case TOKEN_ASSIGN:
    case TOKEN_COMPOUND_ASSIGN:
    case TOKEN_COLON:
    case TOKEN_SEMICOLON:
    case TOKEN_OPEN_BRACE:
        l->depth = l->candidates.count = 0;
        break;
    default:
        break;
    }
}

void lex_more(lexer *l)
{
    l->tokens.count = 0;
    token *t;
    do {
        array_reserve_in(l->c->memory, &l->tokens, 1);
        t = &l->tokens.items[l->tokens.count++];
        const char *start = l->next = skip_blanks(l, l->next);
        name_class class = ascii_classes[(unsigned char)*start];
        if (class == NAME_STARTS || !is_ascii(*start)) {
            t->name = lex_word(l);
            t->kind = t->name->token;
        } else if (class || (start[0] == '.' && start[1] >= '0' && start[1] <= '9')) {
            t->value = lex_number(l);
            t->kind = TOKEN_NUMBER;
        } else if (*start == '"') {
            t->string = lex_string(l);
            t->kind = TOKEN_STRING;
        } else if (start == l->end) {
            t->kind = TOKEN_END;
        } else {
            lex_punctuation(l, t);
            track_templates(l, t);
        }
        t->at = span_of(l, start, (size_t)(l->next - start));
        if (l->total++ > MAX_TOKENS)
            reject_as(l->c, SHOAL_ERROR_LIMIT, t->at,
                      "the kernel is longer than the limit of %d tokens", MAX_TOKENS);
    } while (t->kind != TOKEN_SEMICOLON && t->kind != TOKEN_OPEN_BRACE && t->kind != TOKEN_END);
}

void lex_start(lexer *l, compiler *c)
{
    size_t size = c->request->size;
    const char *text = arena_substring(c->memory, c->request->text, size);
    *l = (lexer){c, text, text + size, text};
    array_reserve_in(c->memory, &l->tokens, 64);
}
