#ifndef SHOAL_ALGORITHMS_SCAN_LOOPS_H
#define SHOAL_ALGORITHMS_SCAN_LOOPS_H

#include "algorithms/common/loops.h"

/* `out` may be `in`. */
typedef struct scan_span {
    const void *in;
    void *out;
    size_t length;
    bool exclusive;
    bool streams; /* `out` is part of more than the caches hold. */
    size_t ahead; /* Input this many bytes on is fetched on the way. */
} scan_span;

/* Each starts from what the earlier elements came to, and gives the same for later ones. */
typedef struct scan_loops {
    uint64_t (*sums)(scan_span span, uint64_t before);
    double (*sums_of_reals)(scan_span span, double before);
    uint64_t (*least_ranks)(scan_span span, const ranking *ranks, uint64_t before);
} scan_loops;

DECLARE_LOOPS(scan)

#endif
