/* Constant values, and the evaluation of const- and override-expressions. */
#ifndef SHOAL_COMPILE_WGSL_FOLD_H
#define SHOAL_COMPILE_WGSL_FOLD_H

#include "compile/wgsl/compiler.h"

/* An integer is extended to 64 bits by its own sign, a bool is 0 or 1, and a float of any width is
 * the double of the same value. */
typedef union number {
    uint64_t u;
    int64_t i;
    double f;
} number;

/* Never changes once made. */
struct constant {
    datatype *type;
    constant **items;    /* Of an array or a struct; NULL if all are zero. */
    constant *converted; /* Links the other forms that an abstract array has been given. */

    const struct place *place; /* The emitter's. */
    uint32_t id;

    number lanes[]; /* Of a scalar, a vector, or a matrix by columns. */
};

/* The zero value. */
constant *constant_new(compiler *c, datatype *type);
constant *constant_scalar(compiler *c, scalar_kind scalar, number value);
constant *constant_item(compiler *c, const constant *composite, uint32_t index);
constant *constant_convert(compiler *c, constant *value, datatype *type, span at);

/* A scalar stands for a vector of any size. */
static inline number constant_lane(const constant *value, unsigned lane)
{
    return value->lanes[value->type->kind == TYPE_SCALAR ? 0 : lane];
}

uint64_t integer_max(scalar_kind scalar);
int64_t integer_min(scalar_kind scalar);
number integer_wrap(scalar_kind scalar, uint64_t bits);

/* To the nearest value of the type, which may be an infinity. */
double float_round(scalar_kind scalar, double value);

/* The least and greatest values of a float type that convert to an integer type. */
void float_range_of_integer(scalar_kind from, scalar_kind to, double *low, double *high);

/* To and from the bits that memory holds. */
uint64_t number_bits(scalar_kind scalar, number value);
number number_from_bits(scalar_kind scalar, uint64_t bits);

const char *number_text(compiler *c, scalar_kind scalar, number value);
bool number_less(scalar_kind scalar, number a, number b);

/* One operation in progress: the kind of number that it works in, and whom to blame. */
typedef struct folder {
    compiler *c;
    scalar_kind scalar;
    span at;
} folder;

/* Rounds a result to the folder's type, and refuses one that is not finite. */
number fold_float(const folder *f, double exact);
number fold_operator(const folder *f, token_kind op, number a, number b);

/* The sum of products of `count` numbers from `b` and from every `stride`th of `a`. */
number fold_dot(const folder *f, const number *a, size_t stride, const number *b, unsigned count);

/* The operands have their values. */
constant *fold_builtin(compiler *c, const expr *e);
void fold_check_builtin(compiler *c, const expr *e);

/* The value of a checked expression whose phase is not PHASE_RUNTIME. */
constant *fold(compiler *c, expr *e);

/* Refuses what the operands with known values make wrong whatever the others are, such as a
 * division by zero. */
void fold_check_operands(compiler *c, const expr *e);

/* A size or count, which must be above zero. `what` names it in the message. */
uint32_t fold_positive(compiler *c, expr *e, const char *what);

uint32_t fold_buffer_size(compiler *c, expr *size);

/* The elements of an array, after overrides have their values; 0 for a runtime array. */
uint32_t fold_array_count(compiler *c, const datatype *array);

#endif
