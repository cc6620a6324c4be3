/* Reductions whose descriptors have been checked. Both are called inside a bracket. */
#ifndef SHOAL_ALGORITHMS_REDUCE_PLAN_H
#define SHOAL_ALGORITHMS_REDUCE_PLAN_H

#include "algorithms/common/operator.h"

typedef struct reduction {
    fold how;
    shoal_view in;
    shoal_view values;     /* For argmin and argmax; optional. */
    shoal_view outputs[2]; /* One element each, and optional. */
} reduction;

shoal_status reduce_whole(shoal_stream *stream, const reduction *job);

typedef struct segmented_reduction {
    fold how;
    shoal_view in;
    shoal_view offsets;
    shoal_view out; /* One element shorter. At most one of these two is counted. */
} segmented_reduction;

shoal_status reduce_segments(shoal_stream *stream, const segmented_reduction *job);

#endif
