#ifndef SHOAL_ALGORITHMS_REDUCE_LOOPS_H
#define SHOAL_ALGORITHMS_REDUCE_LOOPS_H

#include "algorithms/common/loops.h"

typedef struct reduce_loops {
    uint64_t (*sum)(const void *data, size_t length);
    double (*sum_reals)(const void *data, size_t length);

    /* The greatest key of the size, if there are no elements. */
    uint64_t (*least_key)(const void *data, size_t length, const key_order *order);
    /* The index of the first key that is at most `key`, or `length`. */
    size_t (*find_key)(const void *data, size_t length, const key_order *order, uint64_t key);

    /* To the 64-bit type of the same kind. Only 32-bit builds have it. */
    void (*widen)(const void *data, size_t length, shoal_type type, void *wide);
} reduce_loops;

DECLARE_LOOPS(reduce)

#endif
