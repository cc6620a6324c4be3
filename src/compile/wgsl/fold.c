/* Evaluates operators, constructors and accesses. */
#include "compile/wgsl/fold.h"

#include <inttypes.h>
#include <math.h>

static _Noreturn void reject_overflow(const folder *f)
{
    reject(f->c, f->at, "the result cannot be represented as %s", scalar_table[f->scalar].name);
}

number fold_float(const folder *f, double exact)
{
    number result = {.f = float_round(f->scalar, exact)};
    if (!isfinite(result.f) && !f->c->allow_nonfinite)
        reject_overflow(f);
    return result;
}

static bool compare(scalar_kind scalar, token_kind op, number a, number b)
{
    bool equal = scalar_in(scalar, SET_FLOAT) ? a.f == b.f : a.u == b.u;
    if (op == TOKEN_EQUAL || op == TOKEN_NOT_EQUAL)
        return equal == (op == TOKEN_EQUAL);
    if (equal)
        return op == TOKEN_LESS_EQUAL || op == TOKEN_GREATER_EQUAL;
    return op == TOKEN_LESS || op == TOKEN_LESS_EQUAL ? number_less(scalar, a, b)
                                                      : number_less(scalar, b, a);
}

static double float_arithmetic(token_kind op, double a, double b)
{
    switch (op) {
    case TOKEN_PLUS:
        return a + b;
    case TOKEN_MINUS:
        return a - b;
    case TOKEN_STAR:
        return a * b;
    case TOKEN_SLASH:
        return a / b;
    default:
        return fmod(a, b);
    }
}

static number shift_right(scalar_kind scalar, number a, uint64_t count)
{
    count = min_u64(count, 63);
    return scalar_in(scalar, SET_UNSIGNED) ? (number){.u = a.u >> count}
                                           : (number){.i = a.i >> count};
}

static number shift_left(const folder *f, number a, uint64_t count)
{
    number result = integer_wrap(f->scalar, count < 64 ? a.u << count : 0);
    if (shift_right(f->scalar, result, count).u != a.u)
        reject_overflow(f);
    return result;
}

/* The divisor is not zero. */
static number divide(const folder *f, token_kind op, number a, number b)
{
    if (scalar_in(f->scalar, SET_UNSIGNED))
        return (number){.u = op == TOKEN_SLASH ? a.u / b.u : a.u % b.u};
    if (a.i == integer_min(f->scalar) && b.i == -1)
        reject_overflow(f);
    return (number){.i = op == TOKEN_SLASH ? a.i / b.i : a.i % b.i};
}

number fold_operator(const folder *f, token_kind op, number a, number b)
{
    if (token_is_comparison(op))
        return (number){.u = compare(f->scalar, op, a, b)};
    if (scalar_in(f->scalar, SET_FLOAT))
        return fold_float(f, float_arithmetic(op, a.f, b.f));

    number result;
    bool overflow;
    switch (op) {
    case TOKEN_PLUS:
        overflow = __builtin_add_overflow(a.i, b.i, &result.i);
        break;
    case TOKEN_MINUS:
        overflow = __builtin_sub_overflow(a.i, b.i, &result.i);
        break;
    case TOKEN_STAR:
        overflow = __builtin_mul_overflow(a.i, b.i, &result.i);
        break;
    case TOKEN_SLASH:
    case TOKEN_PERCENT:
        return divide(f, op, a, b);
    case TOKEN_SHIFT_LEFT:
        return shift_left(f, a, b.u);
    case TOKEN_SHIFT_RIGHT:
        return shift_right(f->scalar, a, b.u);
    case TOKEN_AND:
        return (number){.u = a.u & b.u};
    case TOKEN_OR:
        return (number){.u = a.u | b.u};
    default:
        return (number){.u = a.u ^ b.u};
    }
    /* Concrete integers wrap. */
    if (overflow && f->scalar == SCALAR_ABSTRACT_INT)
        reject_overflow(f);
    return integer_wrap(f->scalar, result.u);
}

number fold_dot(const folder *f, const number *a, size_t stride, const number *b, unsigned count)
{
    number sum = fold_operator(f, TOKEN_STAR, a[0], b[0]);
    for (size_t i = 1; i < count; i++)
        sum = fold_operator(f, TOKEN_PLUS, sum, fold_operator(f, TOKEN_STAR, a[i * stride], b[i]));
    return sum;
}

static constant *fold_unary(compiler *c, const expr *e)
{
    folder f = {c, e->type->scalar, e->at};
    constant *result = constant_new(c, e->type);
    for (unsigned i = 0; i < e->type->rows; i++) {
        number a = e->operands[0]->value->lanes[i];
        if (e->op == TOKEN_NOT)
            result->lanes[i].u = !a.u;
        else if (e->op == TOKEN_TILDE)
            result->lanes[i] = integer_wrap(f.scalar, ~a.u);
        else if (scalar_in(f.scalar, SET_FLOAT))
            result->lanes[i].f = -a.f;
        else
            result->lanes[i] = fold_operator(&f, TOKEN_MINUS, (number){0}, a);
    }
    return result;
}

static constant *fold_binary(compiler *c, const expr *e)
{
    const constant *a = e->operands[0]->value;
    const constant *b = e->operands[1]->value;
    folder f = {c, a->type->scalar, e->at};
    constant *result = constant_new(c, e->type);
    bool is_product = e->op == TOKEN_STAR && a->type->kind != TYPE_SCALAR &&
                      b->type->kind != TYPE_SCALAR && a->type->columns + b->type->columns > 2;

    /* In a product, a vector on the left is a matrix of one row. */
    size_t rows = a->type->kind == TYPE_MATRIX ? a->type->rows : 1;
    unsigned inner = b->type->rows;
    for (unsigned i = 0; i < type_lanes(e->type); i++)
        result->lanes[i] =
            is_product ? fold_dot(&f, a->lanes + i % rows, rows, b->lanes + i / rows * inner, inner)
                       : fold_operator(&f, e->op, constant_lane(a, i), constant_lane(b, i));
    return result;
}

static constant *fold_construct(compiler *c, const expr *e)
{
    constant *result = constant_new(c, e->type);
    if (!e->count)
        return result;
    if (!type_is_numeric(e->type)) {
        result->items = arena_new_array(c->memory, constant *, e->count);
        for (unsigned i = 0; i < e->count; i++)
            result->items[i] = e->operands[i]->value;
        return result;
    }
    unsigned filled = 0;
    for (unsigned i = 0; i < e->count; i++)
        for (unsigned lane = 0; lane < type_lanes(e->operands[i]->type); lane++)
            result->lanes[filled++] = e->operands[i]->value->lanes[lane];
    while (filled < type_lanes(e->type))
        result->lanes[filled++] = result->lanes[0];
    return result;
}

static constant *fold_swizzle(compiler *c, const expr *e)
{
    constant *result = constant_new(c, e->type);
    for (unsigned i = 0; i < e->type->rows; i++)
        result->lanes[i] = e->operands[0]->value->lanes[e->swizzle[i]];
    return result;
}

static void check_index(compiler *c, const expr *e)
{
    const datatype *base = e->operands[0]->type;
    const expr *index = e->operands[1];
    int64_t value = index->value->lanes[0].i;
    if (value < 0 || (base->count && value >= base->count))
        reject(c, index->at, "index %" PRId64 " is out of range for %s", value, type_text(c, base));
}

static void check_right_operand(compiler *c, const expr *e)
{
    scalar_kind scalar = e->type->scalar;
    const expr *right = e->operands[1];
    unsigned bits = scalar_table[scalar].bits;
    for (unsigned i = 0; scalar_in(scalar, SET_INT) && i < right->type->rows; i++) {
        uint64_t value = right->value->lanes[i].u;
        if ((e->op == TOKEN_SLASH || e->op == TOKEN_PERCENT) && value == 0)
            reject(c, right->at, "division by zero");
        if (token_is_shift(e->op) && scalar != SCALAR_ABSTRACT_INT && value >= bits)
            reject(c, right->at, "cannot shift %s by %" PRIu64 ": it has %u bits",
                   scalar_table[scalar].name, value, bits);
    }
}

void fold_check_operands(compiler *c, const expr *e)
{
    if (e->kind == EXPR_INDEX && e->operands[1]->value)
        check_index(c, e);
    else if (e->kind == EXPR_BINARY && e->operands[1]->value)
        check_right_operand(c, e);
    else if (e->kind == EXPR_BUILTIN)
        fold_check_builtin(c, e);
}

static constant *fold_node(compiler *c, const expr *e)
{
    switch (e->kind) {
    case EXPR_UNARY:
        return fold_unary(c, e);
    case EXPR_BINARY:
        return fold_binary(c, e);
    case EXPR_INDEX:
        return constant_item(c, e->operands[0]->value, (uint32_t)e->operands[1]->value->lanes[0].u);
    case EXPR_MEMBER:
        return constant_item(c, e->operands[0]->value, e->index);
    case EXPR_SWIZZLE:
        return fold_swizzle(c, e);
    case EXPR_CONSTRUCT:
        return fold_construct(c, e);
    case EXPR_CONVERT:
        return constant_convert(c, e->operands[0]->value, e->type, e->at);
    case EXPR_BUILTIN:
        return fold_builtin(c, e);
    default:
        return e->symbol->value;
    }
}

constant *fold(compiler *c, expr *e)
{
    if (e->value)
        return e->value;
    if (e->kind == EXPR_BINARY && token_is_short_circuit(e->op)) {
        constant *left = fold(c, e->operands[0]);
        bool decides = left->lanes[0].u == (e->op == TOKEN_OR_OR);
        return e->value = decides ? left : fold(c, e->operands[1]);
    }
    for (unsigned i = 0; i < e->count; i++)
        (void)fold(c, e->operands[i]);
    fold_check_operands(c, e);
    return e->value = fold_node(c, e);
}

uint32_t fold_positive(compiler *c, expr *e, const char *what)
{
    int64_t value = fold(c, e)->lanes[0].i;
    if (value <= 0)
        reject(c, e->at, "%s must be greater than 0, but is %" PRId64, what, value);
    return (uint32_t)value;
}

uint32_t fold_buffer_size(compiler *c, expr *size)
{
    uint32_t bytes = fold_positive(c, size, "a buffer's size");
    unsigned unit = c->extensions & EXTENSION_F16 ? 2 : 4;
    if (bytes % unit)
        reject(c, size->at, "a buffer's size must be a multiple of %u, but is %" PRIu32, unit,
               bytes);
    return bytes;
}

uint32_t fold_array_count(compiler *c, const datatype *array)
{
    return array->count_expr ? fold_positive(c, array->count_expr, "an array's size")
                             : array->count;
}
