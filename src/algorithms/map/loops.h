#ifndef SHOAL_ALGORITHMS_MAP_LOOPS_H
#define SHOAL_ALGORITHMS_MAP_LOOPS_H

#include "algorithms/common/loops.h"

/* An output may be the same memory as a 32-bit `data` or `indices`. */
typedef struct map_loops {
    void (*mask)(const void *data, size_t length, const key_test *test, uint32_t *out);

    /* Gives 1 plus the place of an index that is not below `limit`, or 0 if none is. */
    size_t (*gather)(const void *data, size_t limit, const uint32_t *indices, size_t length,
                     void *out);
} map_loops;

DECLARE_LOOPS(map)

#endif
