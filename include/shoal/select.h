/* Choosing among elements, in their order. algorithm.h has the rules that these calls follow.
 *
 * An `out_count` is one u32, ready for shoal_counted(). It may be the input's own count. */
#ifndef SHOAL_SELECT_H
#define SHOAL_SELECT_H

#include "algorithm.h"

/* Floats compare as in C: -0 equals +0, and a NaN passes only SHOAL_COMPARE_NOT_EQUAL. */
typedef enum shoal_comparison {
    SHOAL_COMPARE_NONE,
    SHOAL_COMPARE_LESS,
    SHOAL_COMPARE_LESS_EQUAL,
    SHOAL_COMPARE_GREATER,
    SHOAL_COMPARE_GREATER_EQUAL,
    SHOAL_COMPARE_EQUAL,
    SHOAL_COMPARE_NOT_EQUAL,
    SHOAL_COMPARE_BETWEEN /* From `value` to `upper`, both included. */
} shoal_comparison;

/* A test of one element: a comparison, as in {SHOAL_COMPARE_GREATER, shoal_f32(0)}, or an
 * expression. */
typedef struct shoal_predicate {
    shoal_comparison comparison;
    shoal_scalar value; /* These two have the element's type. */
    shoal_scalar upper;

    const char *expression; /* In the element `x` and its index `i`. */
    shoal_scalar params[SHOAL_MAX_PARAMS];
} shoal_predicate;

typedef struct shoal_mask_desc {
    shoal_view in;
    shoal_view out; /* u32 or bool. It may be the same memory as a 32-bit input. */
    shoal_predicate keep;
    SHOAL_RESERVED(8);
} shoal_mask_desc;

/* Writes 1 for each element that passes, and 0 for the others. */
SHOAL_API shoal_status shoal_mask(shoal_stream *stream, const shoal_mask_desc *desc);

/* Every output is optional, and has room for the whole input. */
typedef struct shoal_select_desc {
    shoal_view in;

    /* Give one of these. A mask is u32, i32 or bool, and keeps the elements where it is not 0. */
    shoal_predicate keep;
    shoal_view mask;

    shoal_view out;
    shoal_view out_count; /* Receives the number kept. */

    /* What goes with each element: either `values` and `out_values`, or `out_indices`. */
    shoal_view values;
    shoal_view out_values;
    shoal_view out_indices; /* Receives, as u32, the place in `in` that each element came from. */
    SHOAL_RESERVED(8);
} shoal_select_desc;

/* Writes the elements that are kept. */
SHOAL_API shoal_status shoal_select(shoal_stream *stream, const shoal_select_desc *desc);

/* Writes the elements that are kept and then the others, both in their order. */
SHOAL_API shoal_status shoal_partition(shoal_stream *stream, const shoal_select_desc *desc);

/* A run is neighbouring elements with the same bits, so -0 and +0 differ and a NaN can repeat.
 * Every output is optional, and has room for the whole input. */
typedef struct shoal_unique_desc {
    shoal_view in;
    shoal_view out;
    shoal_view out_count; /* Receives the number of runs. */

    /* As in shoal_select_desc. */
    shoal_view values;
    shoal_view out_values;
    shoal_view out_indices;
    SHOAL_RESERVED(8);
} shoal_unique_desc;

/* Selects the first element of each run. */
SHOAL_API shoal_status shoal_unique(shoal_stream *stream, const shoal_unique_desc *desc);

typedef struct shoal_run_length_desc {
    shoal_view in;
    shoal_view out;         /* Optional: the element of each run. */
    shoal_view out_lengths; /* u32. Both have room for the whole input. */
    shoal_view out_count;   /* Optional: the number of runs. */
    SHOAL_RESERVED(8);
} shoal_run_length_desc;

/* Run-length encodes the input, with runs as in shoal_unique(). */
SHOAL_API shoal_status shoal_run_length(shoal_stream *stream, const shoal_run_length_desc *desc);

#endif
