/* Tests of one element. This is the host's half of predicate.glsl. */
#ifndef SHOAL_ALGORITHMS_PREDICATE_H
#define SHOAL_ALGORITHMS_PREDICATE_H

#include "algorithms/common/expression.h"

#include <shoal/select.h>

static inline bool predicate_given(const shoal_predicate *test)
{
    return test->comparison || test->value.type || test->upper.type || test->expression;
}

/* `type` is that of the elements. */
shoal_status predicate_check(const shoal_device *device, const shoal_predicate *test,
                             shoal_type type);

/* Gives a pass any user code of a checked predicate, and fills in the shader's `params`. */
shoal_status predicate_apply(shoal_stream *stream, const shoal_predicate *test, shoal_type type,
                             pass *work, uint64_t params[SHOAL_MAX_PARAMS]);

/* The total keys from `low` to `low + span`, wrapping. Every comparison is one of these. */
typedef struct key_range {
    uint64_t low;
    uint64_t span;
    bool empty;
} key_range;

/* The elements that pass a checked comparison. */
key_range predicate_range(const shoal_predicate *test);

/* The elements from `lower` to `upper`, which are of one type, as C would compare them. */
key_range key_range_between(shoal_scalar lower, bool lower_included, shoal_scalar upper,
                            bool upper_included);

#endif
