/* A selection whose descriptor has been checked. Select, partition, unique and run-length encoding
 * all come to this. */
#ifndef SHOAL_ALGORITHMS_SELECT_PLAN_H
#define SHOAL_ALGORITHMS_SELECT_PLAN_H

#include "algorithms/common/predicate.h"

typedef struct selection {
    shoal_view in;

    /* With neither of these, the first element of each run is kept. */
    const shoal_predicate *keep;
    shoal_view mask;

    bool partitions;

    /* All optional. At most one of `out_values`, `out_indices` and `out_lengths` is given. */
    shoal_view out, out_count;
    shoal_view values, out_values, out_indices, out_lengths;
} selection;

/* Called inside a bracket. */
shoal_status selection_run(shoal_stream *stream, const selection *job);

#endif
