/* A sort whose descriptor has been checked. */
#ifndef SHOAL_ALGORITHMS_SORT_JOB_H
#define SHOAL_ALGORITHMS_SORT_JOB_H

#include "algorithms/common/checks.h"

/* The two arrays that a sort reads or writes. `values` has no buffer if there are none. An output
 * with values whose input has none receives the indices. */
typedef struct sort_arrays {
    shoal_view keys, values;
} sort_arrays;

/* An item is a key and any value that is interleaved with it. */
typedef struct sort_job {
    sort_arrays in, out; /* Cut to the same number of items. In place, they coincide. */
    shoal_view items;    /* Only its length and count, which are those of the items. */
    shoal_view offsets;  /* With no buffer if there are no segments. */
    uint32_t key_words, item_words, value_words;
    uint32_t first_bit, bit_count;
    bool descending;
} sort_job;

/* Records the job's kernels, inside a bracket. */
shoal_status sort_on_device(shoal_stream *stream, const sort_job *job);

/* Records it as a host task instead. */
shoal_status sort_natively(shoal_stream *stream, const sort_job *job);

#endif
