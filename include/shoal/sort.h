/* Stable sorting, of a whole view or of its segments. */
#ifndef SHOAL_SORT_H
#define SHOAL_SORT_H

#include "buffer.h"

/* An output that is left out is its input, so the default is to sort in place. One that is given
 * has its input's type and at least its length, and either starts where that input does or
 * overlaps no other view of the call. Elements past the live count are left as they are. */
typedef struct shoal_sort_desc {
    shoal_view keys; /* u32, i32, f32, u64, i64 or f64; at most 2^32 - 1. May be counted. */
    shoal_view out_keys;

    /* What goes with each key: at most one of `values`, `out_indices` and `interleaved`. */
    shoal_view values; /* Of any 32- or 64-bit type, and at least as many as the keys. */
    shoal_view out_values;
    shoal_view out_indices; /* Receives, as u32, the place in `keys` that each key came from. */

    /* Each key in `keys` is followed by a value of its size. The view then has two elements for
     * each pair and starts at a multiple of a pair's size, and its count is a count of pairs. */
    bool interleaved;

    bool descending; /* Equal keys keep their order in either direction. */

    /* Compares only these bits of an unsigned key. A `bit_count` of 0 runs to the top. */
    uint32_t first_bit;
    uint32_t bit_count;

    /* Sorts each segment by itself: segment i is the keys from offsets[i] up to offsets[i + 1].
     * The offsets are u32 and may be counted. Elements in no segment are left as they are, in the
     * outputs too. If an offset is less than the one before or past the live keys, nothing is
     * sorted and the next wait says so. */
    shoal_view offsets;
    SHOAL_RESERVED(8);
} shoal_sort_desc;

/* Queues a stable sort, and does not wait. docs/sorting.md gives the order of floats, and what
 * the call costs in time and scratch memory. */
SHOAL_API shoal_status shoal_sort(shoal_stream *stream, const shoal_sort_desc *desc);

#endif
