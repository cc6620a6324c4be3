/* Numeric literals, with wgpu's suffixes `li`, `lu` and `lf` for the 64-bit types. */
#include "compile/wgsl/compiler.h"
#include "compile/wgsl/fold.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>

typedef struct literal {
    span at;
    const char *start;
    const char *suffix;
    bool hex;
    bool has_point;
    bool has_exponent;
} literal;

static const char *skip_digits(const char *at, bool hex)
{
    while (hex ? isxdigit((unsigned char)*at) : *at >= '0' && *at <= '9')
        at++;
    return at;
}

static literal scan(const char *start)
{
    literal n = {.start = start};
    n.hex = start[0] == '0' && (start[1] == 'x' || start[1] == 'X') &&
            isxdigit((unsigned char)start[start[2] == '.' ? 3 : 2]);
    const char *at = skip_digits(n.hex ? start + 2 : start, n.hex);
    n.has_point = *at == '.';
    if (n.has_point)
        at = skip_digits(at + 1, n.hex);
    if ((*at | 0x20) == (n.hex ? 'p' : 'e')) {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        n.has_exponent = isdigit((unsigned char)*digits);
        if (n.has_exponent)
            at = skip_digits(digits, false);
    }
    n.suffix = at;
    return n;
}

/* Moves past the suffix, if there is one that suits the literal, and gives the type. */
static scalar_kind read_suffix(const literal *n, const char **end)
{
    const char *at = n->suffix;
    bool is_float = n->has_point || n->has_exponent;
    bool wide = *at == 'l';
    char letter = at[wide];
    *end = at + wide + 1;
    if (letter == 'i' && !is_float)
        return wide ? SCALAR_I64 : SCALAR_I32;
    if (letter == 'u' && !is_float)
        return wide ? SCALAR_U64 : SCALAR_U32;
    if (letter == 'f' && (!n->hex || n->has_exponent))
        return wide ? SCALAR_F64 : SCALAR_F32;
    if (*at == 'h' && (!n->hex || n->has_exponent))
        return SCALAR_F16;
    *end = at;
    return is_float ? SCALAR_ABSTRACT_FLOAT : SCALAR_ABSTRACT_INT;
}

static bool read_integer(const literal *n, scalar_kind scalar, uint64_t *value)
{
    *value = 0;
    for (const char *at = n->hex ? n->start + 2 : n->start; at < n->suffix; at++) {
        unsigned digit = (unsigned)(*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
        if (__builtin_mul_overflow(*value, n->hex ? 16 : 10, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return *value <= integer_max(scalar);
}

static bool read_float(compiler *c, const literal *n, scalar_kind scalar, double *value)
{
    /* The application's locale may write a comma for the point. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        abandon(c, SHOAL_ERROR_HOST_MEMORY);
    double exact = strtod_l(n->start, NULL, plain);
    freelocale(plain);
    *value = float_round(scalar, exact);
    return isfinite(*value) && (!n->hex || *value == exact);
}

constant *lex_number(lexer *l)
{
    compiler *c = l->c;
    literal n = scan(l->next);
    scalar_kind scalar = read_suffix(&n, &l->next);
    n.at = (span){(uint32_t)(n.start - l->text), (uint32_t)(l->next - n.start)};
    if (n.at.length > MAX_TOKEN_BYTES)
        reject(c, (span){n.at.offset, 1}, "the number is longer than %d bytes", MAX_TOKEN_BYTES);
    if (!n.hex && !n.has_point && !n.has_exponent && *n.start == '0' && n.suffix - n.start > 1)
        reject(c, n.at, "an integer cannot start with 0");

    constant *value = constant_new(c, type_scalar(c, scalar));
    bool fits = scalar_in(scalar, SET_FLOAT) ? read_float(c, &n, scalar, &value->lanes[0].f)
                                             : read_integer(&n, scalar, &value->lanes[0].u);
    if (!fits)
        reject(c, n.at, "%.*s cannot be represented as %s", (int)n.at.length, n.start,
               scalar_table[scalar].name);
    return value;
}
