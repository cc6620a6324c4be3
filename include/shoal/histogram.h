/* Histograms. algorithm.h has the rules that they follow. */
#ifndef SHOAL_HISTOGRAM_H
#define SHOAL_HISTOGRAM_H

#include "algorithm.h"

#define SHOAL_MAX_BINS (1U << 24)

typedef struct shoal_histogram_desc {
    shoal_view in;
    shoal_view out; /* A u32 for each bin, up to SHOAL_MAX_BINS. */

    /* Bins of equal width from `lower` up to, but not including, `upper`. Without these, an
     * integer is the number of its own bin. Floats need bounds of their own type. Integers take
     * bounds of any integer type, so that `upper` can be one past their greatest value. A range
     * that holds values outside their type is refused.
     *
     * Integers are binned exactly. A float is binned by x - lower and upper - lower, as its own
     * type rounds them. One on an edge goes in the bin above, as may one within rounding error of
     * it. */
    shoal_scalar lower;
    shoal_scalar upper;
    SHOAL_RESERVED(8);
} shoal_histogram_desc;

/* Sets each bin to the number of elements in it. NaNs and elements in no bin are ignored. */
SHOAL_API shoal_status shoal_histogram(shoal_stream *stream, const shoal_histogram_desc *desc);

#endif
