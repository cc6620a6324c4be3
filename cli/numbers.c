#include "numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    char kind;
    int sure_digits, enough_digits; /* Of a float: what survives it, and what it survives. */
} traits[SHOAL_TYPE_COUNT] = {
    [SHOAL_U8] = {'u'},        [SHOAL_U16] = {'u'},         [SHOAL_U32] = {'u'},
    [SHOAL_U64] = {'u'},       [SHOAL_I8] = {'i'},          [SHOAL_I16] = {'i'},
    [SHOAL_I32] = {'i'},       [SHOAL_I64] = {'i'},         [SHOAL_F16] = {'f', 3, 5},
    [SHOAL_F32] = {'f', 6, 9}, [SHOAL_F64] = {'f', 15, 17}, [SHOAL_BOOL] = {'u'},
};

char number_kind(shoal_type type)
{
    return traits[type].kind;
}

/* IEEE 754 binary16 has a sign, 5 bits of exponent and 10 of fraction. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_ONE = 0x400 };

uint16_t to_half(double value)
{
    double size = fabs(value);
    int bits = isnan(value) ? HALF_NAN : HALF_INFINITY;
    if (size < 0x1p16) {
        /* A fraction that rounds up carries into the exponent, and from there to infinity. */
        int exponent = size < 0x1p-14 ? -14 : ilogb(size);
        bits = (exponent + 14) * HALF_ONE + (int)rint(ldexp(size, 10 - exponent));
    }
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}

double from_half(uint16_t bits)
{
    int exponent = (bits & HALF_INFINITY) / HALF_ONE, fraction = bits % HALF_ONE;
    double size = exponent ? ldexp(HALF_ONE + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

static double float_value(const shoal_scalar *number)
{
    if (number->type == SHOAL_F16)
        return from_half(number->u16);
    return number->type == SHOAL_F32 ? number->f32 : number->f64;
}

/* Rounds once, straight to the number's type. */
static char *read_float(const char *text, shoal_scalar *number)
{
    char *end;
    if (number->type == SHOAL_F16)
        number->u16 = to_half(strtod(text, &end));
    else if (number->type == SHOAL_F32)
        number->f32 = strtof(text, &end);
    else
        number->f64 = strtod(text, &end);
    return end;
}

static const char *out_of_range(shoal_type type)
{
    return formatted("is out of range for %s", shoal_type_name(type));
}

static const char *parse_float(const char *text, shoal_scalar *number)
{
    const char *end = read_float(text, number);
    if (end == text || *end)
        return "is not a number";
    return isinf(float_value(number)) && !strcasestr(text, "inf") ? out_of_range(number->type)
                                                                  : NULL;
}

static void set_integer(shoal_scalar *number, uint64_t value)
{
    size_t size = shoal_type_size(number->type);
    if (size == 1)
        number->u8 = (uint8_t)value;
    else if (size == 2)
        number->u16 = (uint16_t)value;
    else if (size == 4)
        number->u32 = (uint32_t)value;
    else
        number->u64 = value;
}

static uint64_t unsigned_value(const shoal_scalar *number)
{
    size_t size = shoal_type_size(number->type);
    return size == 1 ? number->u8 : size == 2 ? number->u16 : size == 4 ? number->u32 : number->u64;
}

static uint64_t sign_bit(shoal_type type)
{
    return (uint64_t)1 << (8 * shoal_type_size(type) - 1);
}

static const char *parse_integer(const char *text, shoal_scalar *number)
{
    shoal_type type = number->type;
    /* Reflection shows a GLSL bool as a u32. */
    if ((type == SHOAL_BOOL || type == SHOAL_U32) &&
        (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)) {
        number->u32 = *text == 't';
        return NULL;
    }
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    char *end;
    errno = 0;
    uint64_t size = strtoull(digits, &end, digits[0] == '0' && tolower(digits[1]) == 'x' ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *end)
        return type == SHOAL_BOOL
                   ? "is not true or false"
                   : formatted("is not an integer, as %s needs", shoal_type_name(type));

    uint64_t most = negative ? 0 : type == SHOAL_BOOL ? 1 : 2 * sign_bit(type) - 1;
    if (number_kind(type) == 'i')
        most = sign_bit(type) - !negative;
    if (errno == ERANGE || size > most)
        return out_of_range(type);
    set_integer(number, negative ? -size : size);
    return NULL;
}

const char *parse_number(const char *text, shoal_type type, void *to)
{
    shoal_scalar number = {type};
    const char *problem = (number_kind(type) == 'f' ? parse_float : parse_integer)(text, &number);
    memcpy(to, &number.u64, shoal_type_size(type));
    return problem;
}

static void format_integer(char *text, bool negative, uint64_t size)
{
    snprintf(text, NUMBER_TEXT_SIZE, negative ? "-%" PRIu64 : "%" PRIu64, size);
}

static void format_float(char *text, const shoal_scalar *number)
{
    double value = float_value(number);
    if (isnan(value)) {
        snprintf(text, NUMBER_TEXT_SIZE, "nan");
        return;
    }
    if (fabs(value) < 1e15 && value == rint(value)) {
        format_integer(text, signbit(value), (uint64_t)fabs(value));
        return;
    }
    shoal_scalar read_back = {number->type};
    for (int digits = traits[number->type].sure_digits;; digits++) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == traits[number->type].enough_digits)
            return;
        read_float(text, &read_back);
        if (float_value(&read_back) == value)
            return;
    }
}

const char *format_number(char text[NUMBER_TEXT_SIZE], shoal_type type, const void *from)
{
    shoal_scalar number = {type};
    memcpy(&number.u64, from, shoal_type_size(type));
    uint64_t bits = unsigned_value(&number);
    if (number_kind(type) == 'f')
        format_float(text, &number);
    else if (number_kind(type) == 'i' && bits & sign_bit(type))
        format_integer(text, true, 2 * sign_bit(type) - bits);
    else
        format_integer(text, false, bits);
    return text;
}
