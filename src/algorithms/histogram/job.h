/* A histogram whose descriptor has been checked. */
#ifndef SHOAL_ALGORITHMS_HISTOGRAM_JOB_H
#define SHOAL_ALGORITHMS_HISTOGRAM_JOB_H

#include <shoal/buffer.h>

/* These two are as in histogram.glsl. */
typedef enum binning { BINNING_DIRECT, BINNING_SCALED, BINNING_FLOAT } binning;

typedef struct bin_layout {
    uint64_t low, span;
    uint32_t scale[5];
    uint32_t bins;
} bin_layout;

typedef struct histogram_job {
    shoal_view in, out;
    binning method;
    bin_layout layout;
} histogram_job;

/* Records one that has bins as a host task, inside a bracket. */
shoal_status histogram_natively(shoal_stream *stream, const histogram_job *job);

#endif
