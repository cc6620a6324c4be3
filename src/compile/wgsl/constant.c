/* Numbers and constant values: their forms, and conversions between them. */
#include "compile/wgsl/fold.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { F16_DIGITS = 11, F16_MIN_EXPONENT = -13, F16_INFINITY = 0x7C00, F16_NAN = 0x7E00 };
static const double f16_max = 65504;

constant *constant_new(compiler *c, datatype *type)
{
    constant *value = arena_alloc(c->memory, sizeof *value + type_lanes(type) * sizeof(number));
    value->type = type;
    return value;
}

constant *constant_scalar(compiler *c, scalar_kind scalar, number value)
{
    constant *result = constant_new(c, type_scalar(c, scalar));
    result->lanes[0] = value;
    return result;
}

constant *constant_item(compiler *c, const constant *composite, uint32_t index)
{
    if (composite->items)
        return composite->items[index];
    constant *item = constant_new(c, type_item(composite->type, index));
    size_t lanes = type_lanes(item->type);
    if (type_is_numeric(composite->type))
        memcpy(item->lanes, composite->lanes + index * lanes, lanes * sizeof(number));
    return item;
}

uint64_t integer_max(scalar_kind scalar)
{
    return UINT64_MAX >> (64 - scalar_table[scalar].bits + !scalar_in(scalar, SET_UNSIGNED));
}

int64_t integer_min(scalar_kind scalar)
{
    return scalar_in(scalar, SET_UNSIGNED) ? 0 : -(int64_t)integer_max(scalar) - 1;
}

number integer_wrap(scalar_kind scalar, uint64_t bits)
{
    if (scalar == SCALAR_I32)
        return (number){.i = (int32_t)(uint32_t)bits};
    return (number){.u = scalar == SCALAR_U32 ? (uint32_t)bits : bits};
}

/* The power of two that the last digit of an f16 near `value` stands for. */
static int f16_unit(double value)
{
    int exponent;
    (void)frexp(value, &exponent);
    return (exponent < F16_MIN_EXPONENT || value == 0 ? F16_MIN_EXPONENT : exponent) - F16_DIGITS;
}

double float_round(scalar_kind scalar, double value)
{
    if (scalar == SCALAR_F32)
        return (float)value;
    if (scalar != SCALAR_F16 || !isfinite(value))
        return value;
    int unit = f16_unit(value);
    double rounded = ldexp(nearbyint(ldexp(value, -unit)), unit);
    return fabs(rounded) > f16_max ? copysign(INFINITY, value) : rounded;
}

void float_range_of_integer(scalar_kind from, scalar_kind to, double *low, double *high)
{
    unsigned digits = from == SCALAR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint64_t max = integer_max(to);
    *low = (double)integer_min(to);
    *high = (double)(max - (max >> digits));
    if (from == SCALAR_F16) {
        *low = fmax(*low, -f16_max);
        *high = f16_max;
    }
}

static uint64_t f16_bits(double value)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return sign | (isnan(value) ? F16_NAN : F16_INFINITY);
    /* A normal number's leading digit carries into the exponent's field. */
    int unit = f16_unit(value);
    uint64_t exponent = (uint64_t)(unit + F16_DIGITS - F16_MIN_EXPONENT);
    return sign | ((exponent << (F16_DIGITS - 1)) + (uint64_t)ldexp(fabs(value), -unit));
}

static double f16_from_bits(unsigned bits)
{
    int exponent = (int)(bits >> (F16_DIGITS - 1) & 0x1F);
    unsigned fraction = bits & 0x3FF;
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0)
        magnitude = ldexp(fraction, F16_MIN_EXPONENT - F16_DIGITS);
    else if (exponent < 0x1F)
        magnitude = ldexp(fraction | 0x400, exponent - 1 + F16_MIN_EXPONENT - F16_DIGITS);
    return bits & 0x8000 ? -magnitude : magnitude;
}

typedef union f32_bits {
    float value;
    uint32_t bits;
} f32_bits;

uint64_t number_bits(scalar_kind scalar, number value)
{
    if (scalar == SCALAR_F16)
        return f16_bits(value.f);
    if (scalar == SCALAR_F32)
        return (f32_bits){.value = (float)value.f}.bits;
    return scalar == SCALAR_I32 ? (uint32_t)value.u : value.u;
}

number number_from_bits(scalar_kind scalar, uint64_t bits)
{
    if (scalar == SCALAR_F16)
        return (number){.f = f16_from_bits((uint16_t)bits)};
    if (scalar == SCALAR_F32)
        return (number){.f = (f32_bits){.bits = (uint32_t)bits}.value};
    return integer_wrap(scalar, bits);
}

const char *number_text(compiler *c, scalar_kind scalar, number value)
{
    if (scalar_in(scalar, SET_FLOAT))
        return arena_printf(c->memory, "%.9g", value.f);
    return scalar_in(scalar, SET_UNSIGNED) ? arena_printf(c->memory, "%" PRIu64, value.u)
                                           : arena_printf(c->memory, "%" PRId64, value.i);
}

bool number_less(scalar_kind scalar, number a, number b)
{
    if (scalar_in(scalar, SET_FLOAT))
        return a.f < b.f;
    return scalar_in(scalar, SET_UNSIGNED) ? a.u < b.u : a.i < b.i;
}

/* False if the value is outside the new type ("Floating Point Conversion"). */
static bool convert_number(scalar_kind from, scalar_kind to, number *value)
{
    bool from_float = scalar_in(from, SET_FLOAT);
    if (to == SCALAR_BOOL) {
        value->u = from_float ? value->f != 0 : value->u != 0;
    } else if (scalar_in(to, SET_FLOAT)) {
        double exact = from_float           ? value->f
                       : from == SCALAR_U64 ? (double)value->u
                                            : (double)value->i;
        value->f = float_round(to, exact);
        return isfinite(value->f) || !isfinite(exact);
    } else if (from_float) {
        double low;
        double high;
        float_range_of_integer(from, to, &low, &high);
        double clamped = fmin(fmax(value->f, low), high);
        value->u = clamped < 0 ? (uint64_t)(int64_t)clamped : (uint64_t)clamped;
    } else if (from == SCALAR_ABSTRACT_INT) {
        return value->i < 0 ? value->i >= integer_min(to) : value->u <= integer_max(to);
    } else {
        *value = integer_wrap(to, value->u);
    }
    return true;
}

constant *constant_convert(compiler *c, constant *value, datatype *type, span at)
{
    if (value->type == type)
        return value;
    /* Remembering conversions keeps the work linear when a large table is used often. */
    constant **link = &value->converted;
    for (; *link; link = &(*link)->converted)
        if ((*link)->type == type)
            return *link;

    constant *result = constant_new(c, type);
    scalar_kind from = value->type->scalar;
    for (unsigned i = 0; i < type_lanes(type); i++) {
        result->lanes[i] = value->lanes[i];
        if (!convert_number(from, type->scalar, &result->lanes[i]))
            reject(c, at, "%s cannot be represented as %s", number_text(c, from, value->lanes[i]),
                   scalar_table[type->scalar].name);
    }
    if (value->items) {
        result->items = arena_new_array(c->memory, constant *, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            result->items[i] = constant_convert(c, value->items[i], type_item(type, i), at);
        *link = result;
    }
    return result;
}
