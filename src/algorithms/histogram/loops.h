#ifndef SHOAL_ALGORITHMS_HISTOGRAM_LOOPS_H
#define SHOAL_ALGORITHMS_HISTOGRAM_LOOPS_H

#include "algorithms/common/loops.h"
#include "algorithms/histogram/job.h"

typedef struct bin_rules {
    binning method;
    bin_layout layout;
    key_order order; /* Gives an element's distance from the first that is counted. */

    /* Each bin has 2^this counts side by side, which neighbouring elements take in turn, so that
     * equal elements do not wait on one another. */
    unsigned spread;
} bin_rules;

typedef struct histogram_loops {
    /* Adds to the counts. Those of the first bin may wrap, and are right only in total. */
    void (*count)(const void *data, size_t length, const bin_rules *rules, uint32_t *counts);
} histogram_loops;

DECLARE_LOOPS(histogram)

#endif
