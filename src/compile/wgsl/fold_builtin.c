/* Evaluates the built-in functions that are @const. */
#include "compile/wgsl/builtins.h"
#include "compile/wgsl/fold.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static double degrees(double x)
{
    return x * (180 / M_PI);
}

static double radians(double x)
{
    return x * (M_PI / 180);
}

static double fract(double x)
{
    return x - floor(x);
}

static double inverse_sqrt(double x)
{
    return 1 / sqrt(x);
}

static double quantize(double x)
{
    return float_round(SCALAR_F16, x);
}

static double saturate(double x)
{
    return fmin(fmax(x, 0), 1);
}

static double sign(double x)
{
    return (x > 0) - (x < 0);
}

static double (*const float_functions[BUILTIN_COUNT])(double) = {
    [BUILTIN_abs] = fabs,        [BUILTIN_acos] = acos,
    [BUILTIN_acosh] = acosh,     [BUILTIN_asin] = asin,
    [BUILTIN_asinh] = asinh,     [BUILTIN_atan] = atan,
    [BUILTIN_atanh] = atanh,     [BUILTIN_ceil] = ceil,
    [BUILTIN_cos] = cos,         [BUILTIN_cosh] = cosh,
    [BUILTIN_degrees] = degrees, [BUILTIN_exp] = exp,
    [BUILTIN_exp2] = exp2,       [BUILTIN_floor] = floor,
    [BUILTIN_fract] = fract,     [BUILTIN_inverseSqrt] = inverse_sqrt,
    [BUILTIN_log] = log,         [BUILTIN_log2] = log2,
    [BUILTIN_radians] = radians, [BUILTIN_quantizeToF16] = quantize,
    [BUILTIN_round] = nearbyint, [BUILTIN_saturate] = saturate,
    [BUILTIN_sign] = sign,       [BUILTIN_sin] = sin,
    [BUILTIN_sinh] = sinh,       [BUILTIN_sqrt] = sqrt,
    [BUILTIN_tan] = tan,         [BUILTIN_tanh] = tanh,
    [BUILTIN_trunc] = trunc,
};

static double float_lane(builtin_id id, const number *x)
{
    switch (id) {
    case BUILTIN_atan2:
        return atan2(x[0].f, x[1].f);
    case BUILTIN_pow:
        return pow(x[0].f, x[1].f);
    case BUILTIN_fma:
        return x[0].f * x[1].f + x[2].f;
    case BUILTIN_ldexp:
        return scalbln(x[0].f, (long)fmax((double)x[1].i, INT32_MIN));
    case BUILTIN_mix:
        return x[0].f * (1 - x[2].f) + x[1].f * x[2].f;
    case BUILTIN_step:
        return x[0].f <= x[1].f;
    case BUILTIN_smoothstep: {
        double t = saturate((x[2].f - x[0].f) / (x[1].f - x[0].f));
        return t * t * (3 - 2 * t);
    }
    default:
        return float_functions[id](x[0].f);
    }
}

static uint32_t reverse_bits(uint32_t bits)
{
    uint32_t reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (bits >> i & 1) << (31 - i);
    return reversed;
}

static uint64_t extract_bits(bool is_signed, uint64_t bits, uint64_t offset, uint64_t count)
{
    uint64_t past = (uint64_t)1 << count;
    uint64_t field = bits >> offset & (past - 1);
    return is_signed && field & past / 2 ? field - past : field;
}

static uint64_t integer_lane(const folder *f, builtin_id id, const number *x)
{
    bool is_signed = !scalar_in(f->scalar, SET_UNSIGNED);
    bool negative = is_signed && x[0].i < 0;
    uint32_t bits = (uint32_t)x[0].u;
    switch (id) {
    case BUILTIN_abs:
        return negative ? 0 - x[0].u : x[0].u;
    case BUILTIN_sign:
        return negative ? UINT64_MAX : x[0].u != 0;
    case BUILTIN_countLeadingZeros:
        return bits ? (uint64_t)__builtin_clz(bits) : 32;
    case BUILTIN_countTrailingZeros:
        return bits ? (uint64_t)__builtin_ctz(bits) : 32;
    case BUILTIN_countOneBits:
        return (uint64_t)__builtin_popcount(bits);
    case BUILTIN_firstLeadingBit:
        bits = negative ? ~bits : bits;
        return bits ? floor_log2(bits) : UINT64_MAX;
    case BUILTIN_firstTrailingBit:
        return bits ? (uint64_t)__builtin_ctz(bits) : UINT64_MAX;
    case BUILTIN_reverseBits:
        return reverse_bits(bits);
    case BUILTIN_extractBits:
        return extract_bits(is_signed, bits, x[1].u, x[2].u);
    default: {
        uint64_t mask = (((uint64_t)1 << x[3].u) - 1) << x[2].u;
        return (bits & ~mask) | (x[1].u << x[2].u & mask);
    }
    }
}

/* One component of a function that works on each alone. */
static number fold_lane(const folder *f, builtin_id id, const number *x)
{
    switch (id) {
    case BUILTIN_select:
        return x[x[2].u];
    case BUILTIN_max:
        return x[number_less(f->scalar, x[0], x[1])];
    case BUILTIN_min:
        return x[number_less(f->scalar, x[1], x[0])];
    case BUILTIN_clamp:
        return x[number_less(f->scalar, x[0], x[1]) ? 1 : 2 * number_less(f->scalar, x[2], x[0])];
    default:
        return scalar_in(f->scalar, SET_FLOAT) ? fold_float(f, float_lane(id, x))
                                               : integer_wrap(f->scalar, integer_lane(f, id, x));
    }
}

/* Of the square whose columns start at `column`, over the rows in the set `rows`. */
static double determinant(const number *column, unsigned size, unsigned rows)
{
    if (!rows)
        return 1;
    double sum = 0;
    double parity = 1;
    for (unsigned row = 0; row < size; row++) {
        if (rows >> row & 1) {
            sum += parity * column[row].f * determinant(column + size, size, rows & ~(1U << row));
            parity = -parity;
        }
    }
    return sum;
}

static double length(const number *v, const number *origin, unsigned count)
{
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total = hypot(total, origin ? v[i].f - origin[i].f : v[i].f);
    return total;
}

static double refracted(const folder *f, const number *const *v, unsigned size, unsigned i)
{
    double cosine = fold_dot(f, v[1], 1, v[0], size).f;
    double ratio = v[2][0].f;
    double k = 1 - ratio * ratio * (1 - cosine * cosine);
    return k < 0 ? 0 : ratio * v[0][i].f - (ratio * cosine + sqrt(k)) * v[1][i].f;
}

/* Component `i` of a function of whole vectors or matrices. `v` holds the operands' lanes. */
static double geometry_lane(const folder *f, const expr *e, const number *const *v, unsigned i)
{
    unsigned size = e->operands[0]->type->rows;
    switch (e->builtin->id) {
    case BUILTIN_cross:
        return v[0][(i + 1) % 3].f * v[1][(i + 2) % 3].f -
               v[0][(i + 2) % 3].f * v[1][(i + 1) % 3].f;
    case BUILTIN_determinant:
        return determinant(v[0], size, (1U << size) - 1);
    case BUILTIN_distance:
        return length(v[0], v[1], size);
    case BUILTIN_length:
        return length(v[0], NULL, size);
    case BUILTIN_normalize:
        return v[0][i].f / length(v[0], NULL, size);
    case BUILTIN_faceForward:
        return fold_dot(f, v[1], 1, v[2], size).f < 0 ? v[0][i].f : -v[0][i].f;
    case BUILTIN_reflect:
        return v[0][i].f - 2 * fold_dot(f, v[1], 1, v[0], size).f * v[1][i].f;
    case BUILTIN_refract:
        return refracted(f, v, size, i);
    default:
        return v[0][i % e->type->rows * size + i / e->type->rows].f;
    }
}

/* The field that one component packs into. `top` is the field's greatest unsigned value. */
static uint64_t pack_field(const folder *f, builtin_id id, number x, uint64_t top)
{
    switch (id) {
    case BUILTIN_pack4x8snorm:
    case BUILTIN_pack2x16snorm:
        return (uint64_t)(int64_t)floor(0.5 + (double)(top >> 1) * fmin(1, fmax(-1, x.f)));
    case BUILTIN_pack4x8unorm:
    case BUILTIN_pack2x16unorm:
        return (uint64_t)floor(0.5 + (double)top * saturate(x.f));
    case BUILTIN_pack2x16float:
        return number_bits(SCALAR_F16, fold_float(&(folder){f->c, SCALAR_F16, f->at}, x.f));
    case BUILTIN_pack4xI8Clamp:
        return (uint64_t)(int64_t)fmin(INT8_MAX, fmax(INT8_MIN, (double)x.i));
    case BUILTIN_pack4xU8Clamp:
        return min_u64(x.u, top);
    default:
        return x.u;
    }
}

static number unpack_field(const folder *f, builtin_id id, uint64_t bits, unsigned width,
                           unsigned i)
{
    uint64_t top = ((uint64_t)1 << width) - 1;
    number plain = {.u = extract_bits(false, bits, (uint64_t)i * width, width)};
    number extended = {.u = extract_bits(true, bits, (uint64_t)i * width, width)};
    switch (id) {
    case BUILTIN_unpack4x8snorm:
    case BUILTIN_unpack2x16snorm:
        return fold_float(f, fmax((double)extended.i / (double)(top >> 1), -1));
    case BUILTIN_unpack4x8unorm:
    case BUILTIN_unpack2x16unorm:
        return fold_float(f, (double)plain.u / (double)top);
    case BUILTIN_unpack2x16float:
        return fold_float(f, number_from_bits(SCALAR_F16, plain.u).f);
    default:
        return f->scalar == SCALAR_I32 ? extended : plain;
    }
}

static number pack(const folder *f, builtin_id id, const constant *vector)
{
    unsigned width = 32U / vector->type->rows;
    uint64_t top = ((uint64_t)1 << width) - 1;
    number packed = {0};
    for (unsigned i = 0; i < vector->type->rows; i++)
        packed.u |= (pack_field(f, id, vector->lanes[i], top) & top) << i * width;
    return packed;
}

static number dot_packed(const folder *f, builtin_id id, uint64_t a, uint64_t b)
{
    number sum = {0};
    for (unsigned i = 0; i < 4; i++)
        sum.i += unpack_field(f, id, a, 8, i).i * unpack_field(f, id, b, 8, i).i;
    return sum;
}

/* Lower components take lower bits. */
static number bitcast_lane(const folder *f, const constant *from, unsigned i)
{
    unsigned from_bits = scalar_table[from->type->scalar].bits;
    unsigned to_bits = scalar_table[f->scalar].bits;
    uint64_t bits = 0;
    for (unsigned got = 0; got < to_bits; got += from_bits) {
        unsigned at = i * to_bits + got;
        bits |= number_bits(from->type->scalar, from->lanes[at / from_bits]) >> at % from_bits
                                                                                    << got;
    }
    number result = number_from_bits(f->scalar, bits);
    return scalar_in(f->scalar, SET_FLOAT) ? fold_float(f, result.f) : result;
}

static constant *fold_split(compiler *c, const expr *e)
{
    constant *result = constant_new(c, e->type);
    constant **parts = result->items = arena_new_array(c->memory, constant *, 2);
    parts[0] = constant_new(c, type_item(e->type, 0));
    parts[1] = constant_new(c, type_item(e->type, 1));
    for (unsigned i = 0; i < parts[0]->type->rows; i++) {
        double x = e->operands[0]->value->lanes[i].f;
        if (e->builtin->id == BUILTIN_modf) {
            parts[0]->lanes[i].f = modf(x, &parts[1]->lanes[i].f);
        } else {
            int exponent = 0;
            parts[0]->lanes[i].f = frexp(x, &exponent);
            parts[1]->lanes[i].i = exponent;
        }
    }
    return result;
}

static number result_lane(const folder *f, const expr *e, unsigned i)
{
    builtin_id id = e->builtin->id;
    const constant *first = e->operands[0]->value;
    const number *v[4] = {first->lanes, first->lanes, first->lanes, first->lanes};
    for (unsigned k = 1; k < e->count; k++)
        v[k] = e->operands[k]->value->lanes;

    switch (id) {
    case BUILTIN_bitcast:
        return bitcast_lane(f, first, i);
    case BUILTIN_all:
    case BUILTIN_any: {
        number result = v[0][0];
        for (unsigned k = 1; k < first->type->rows; k++)
            result = fold_operator(f, id == BUILTIN_all ? TOKEN_AND : TOKEN_OR, result, v[0][k]);
        return result;
    }
    case BUILTIN_dot:
        return fold_dot(f, v[0], 1, v[1], first->type->rows);
    case BUILTIN_dot4I8Packed:
    case BUILTIN_dot4U8Packed:
        return dot_packed(f, id, v[0][0].u, v[1][0].u);
    case BUILTIN_cross:
    case BUILTIN_determinant:
    case BUILTIN_distance:
    case BUILTIN_faceForward:
    case BUILTIN_length:
    case BUILTIN_normalize:
    case BUILTIN_reflect:
    case BUILTIN_refract:
    case BUILTIN_transpose:
        return fold_float(f, geometry_lane(f, e, v, i));
    case BUILTIN_pack4x8snorm ... BUILTIN_pack4xU8Clamp:
        return pack(f, id, first);
    case BUILTIN_unpack4x8snorm ... BUILTIN_unpack4xU8:
        return unpack_field(f, id, v[0][0].u, 32U / e->type->rows, i);
    default: {
        number x[4] = {{0}};
        for (unsigned k = 0; k < e->count; k++)
            x[k] = constant_lane(e->operands[k]->value, i);
        return fold_lane(f, id, x);
    }
    }
}

constant *fold_builtin(compiler *c, const expr *e)
{
    if (e->type->kind == TYPE_STRUCT)
        return fold_split(c, e);
    folder f = {c, e->type->scalar, e->at};
    constant *result = constant_new(c, e->type);
    for (unsigned i = 0; i < type_lanes(e->type); i++)
        result->lanes[i] = result_lane(&f, e, i);
    return result;
}

static void check_at_most(compiler *c, const expr *operand, int64_t least, int64_t most)
{
    for (unsigned i = 0; operand->value && i < operand->type->rows; i++) {
        int64_t value = operand->value->lanes[i].i;
        if (value < least || value > most)
            reject(c, operand->at, "%" PRId64 " is out of range here: the %s is %" PRId64, value,
                   value < least ? "least" : "most", value < least ? least : most);
    }
}

/* Refuses known operands of which some pair of components stand in the relation `op`. */
static void check_never(compiler *c, const expr *e, unsigned first, token_kind op, const char *why)
{
    const constant *a = e->operands[first]->value;
    const constant *b = e->operands[first + 1]->value;
    folder f = {c, e->type->scalar, e->at};
    for (unsigned i = 0; a && b && i < e->type->rows; i++)
        if (fold_operator(&f, op, a->lanes[i], b->lanes[i]).u)
            reject(c, e->at, "%s(): %s", e->builtin->name, why);
}

/* A view's offset or size, which is `start` and some `unit`s more; `least` if it is not known. */
static uint64_t view_bytes(compiler *c, const expr *operand, uint32_t start, uint32_t unit,
                           uint32_t least)
{
    if (!operand->value)
        return least;
    check_at_most(c, operand, least, UINT32_MAX);
    uint64_t bytes = operand->value->lanes[0].u;
    if ((bytes - start) % unit)
        reject(c, operand->at, "%" PRIu64 " bytes do not come to a multiple of %" PRIu32,
               bytes - start, unit);
    return bytes;
}

static void check_view(compiler *c, const expr *e)
{
    const datatype *type = e->type->element;
    uint64_t size = type->size;
    if (type->holds & HOLDS_RUNTIME_ARRAY) {
        uint32_t start;
        uint32_t stride = type_stride(type_runtime_array(type, &start));
        size = e->count == 3 ? view_bytes(c, e->operands[2], start, stride, start + stride)
                             : start + stride;
    }
    uint64_t end = view_bytes(c, e->operands[1], 0, type->align, 0) + size;
    const datatype *buffer = e->operands[0]->type->element;
    if (buffer->count && end > buffer->count)
        reject(c, e->at, "the view ends at byte %" PRIu64 ", past the end of %s", end,
               type_text(c, buffer));
}

void fold_check_builtin(compiler *c, const expr *e)
{
    enum { MAX_SUBGROUP_LANE = 127, F16_MAX_EXPONENT = 16 };
    switch (e->builtin->id) {
    case BUILTIN_clamp:
        check_never(c, e, 1, TOKEN_GREATER, "the low limit is above the high one");
        break;
    case BUILTIN_smoothstep:
        check_never(c, e, 0, TOKEN_EQUAL, "the edges are equal");
        break;
    case BUILTIN_extractBits:
    case BUILTIN_insertBits: {
        const constant *offset = e->operands[e->count - 2]->value;
        const constant *count = e->operands[e->count - 1]->value;
        if (offset && count && offset->lanes[0].u + count->lanes[0].u > 32)
            reject(c, e->at, "%s(): the offset and count reach past 32 bits", e->builtin->name);
        break;
    }
    case BUILTIN_bufferView:
    case BUILTIN_bufferArrayView:
        check_view(c, e);
        break;
    case BUILTIN_ldexp:
        check_at_most(c, e->operands[1], INT64_MIN,
                      e->type->scalar == SCALAR_F16   ? F16_MAX_EXPONENT
                      : e->type->scalar == SCALAR_F32 ? FLT_MAX_EXP
                                                      : DBL_MAX_EXP);
        break;
    case BUILTIN_subgroupBroadcast:
    case BUILTIN_subgroupShuffle ... BUILTIN_subgroupShuffleDown:
        check_at_most(c, e->operands[1], 0, MAX_SUBGROUP_LANE);
        break;
    case BUILTIN_quadBroadcast:
        check_at_most(c, e->operands[1], 0, 3);
        break;
    default:
        for (unsigned i = 0; e->roles && i < e->count; i++) {
            if (e->roles[i] == 'k')
                check_at_most(c, e->operands[i], 0, 3);
            else if (e->roles[i] == 'o')
                check_at_most(c, e->operands[i], -8, 7);
        }
    }
}
