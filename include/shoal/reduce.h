/* Reductions. algorithm.h has the rules that they follow. */
#ifndef SHOAL_REDUCE_H
#define SHOAL_REDUCE_H

#include "algorithm.h"

typedef struct shoal_reduce_desc {
    shoal_view in;
    shoal_op op;

    /* Give one of these. SHOAL_OP_MIN_MAX fills two elements or two scalars. With `result` the
     * call waits for the stream. */
    shoal_view out;
    shoal_scalar *result;

    /* The type that the work is done in, and that of the result. The default is the type of `out`,
     * or else of `in`. Without a transform it is the input's type, or the 64-bit type that holds
     * every value of that: u32 may be summed into u64 or i64, i32 into i64, and f32 into f64. */
    shoal_type type;

    const char *transform; /* Replaces the element `x` at index `i`. */

    /* For SHOAL_OP_CUSTOM: an associative and commutative expression in `a` and `b`, and the value
     * that changes no other, in the result's type. */
    const char *combine;
    shoal_scalar identity;
    shoal_scalar params[SHOAL_MAX_PARAMS];

    /* Reduces each segment by itself, to one element of `out`: segment s is the elements from
     * offsets[s] up to offsets[s + 1]. The offsets are u32. For a number of segments that is held
     * on the device, count either `offsets` or `out`. If an offset is less than the one before or
     * past the live input, the call keeps within its views and the next wait fails. */
    shoal_view offsets;
    SHOAL_RESERVED(8);
} shoal_reduce_desc;

/* With no elements the result is the identity: 0 for a sum, the type's greatest value (infinity
 * for floats) for a minimum, and its least for a maximum. */
SHOAL_API shoal_status shoal_reduce(shoal_stream *stream, const shoal_reduce_desc *desc);

typedef struct shoal_extreme {
    shoal_scalar key;
    shoal_scalar value; /* The index as a u32, if there are no values. */
} shoal_extreme;

typedef struct shoal_extreme_desc {
    shoal_view keys;
    shoal_view values; /* One for each key. The default is the keys' indices, as u32. */

    /* Give either or both of the views, or else `result`, with which the call waits. */
    shoal_view out_key;
    shoal_view out_value;
    shoal_extreme *result;
    SHOAL_RESERVED(8);
} shoal_extreme_desc;

/* Finds the key that SHOAL_OP_MIN or SHOAL_OP_MAX would, and the lowest of the values or indices
 * that go with it. With no keys, the key is that operator's identity and the value is the greatest
 * of its type, so the index is UINT32_MAX. */
SHOAL_API shoal_status shoal_argmin(shoal_stream *stream, const shoal_extreme_desc *desc);
SHOAL_API shoal_status shoal_argmax(shoal_stream *stream, const shoal_extreme_desc *desc);

#endif
