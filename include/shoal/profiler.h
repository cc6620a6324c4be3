/* Timing a stream's work on the device. */
#ifndef SHOAL_PROFILER_H
#define SHOAL_PROFILER_H

#include "status.h"

#include <stdio.h>

/* From now until shoal_profiler_stop(), each dispatch, pass of an algorithm, copy, fill and scope
 * is timed under its label. So that each has a time of its own, they no longer overlap. */
SHOAL_API shoal_status shoal_profiler_start(shoal_stream *stream);
SHOAL_API shoal_status shoal_profiler_stop(shoal_stream *stream);

/* Forgets all that was measured, and all that is queued to be. */
SHOAL_API shoal_status shoal_profiler_reset(shoal_stream *stream);

#define SHOAL_MAX_SCOPE_DEPTH 64

/* Names a stretch of the stream, for the profiler and for tools such as RenderDoc and Nsight.
 * Scopes nest. */
SHOAL_API shoal_status shoal_scope_begin(shoal_stream *stream, const char *name);
SHOAL_API shoal_status shoal_scope_end(shoal_stream *stream);

/* The number of a name's latest samples that its figures cover. */
#define SHOAL_PROFILE_HISTORY 1024

typedef struct shoal_timing {
    const char *name;
    uint64_t samples; /* All since the last reset. */
    uint64_t last_ns;
    uint64_t mean_ns;
    uint64_t median_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    SHOAL_RESERVED(3);
} shoal_timing;

typedef struct shoal_profile {
    const shoal_timing *timings; /* In the order that the names first came. */
    size_t count;
    const char *table; /* The same, ready to print. */
} shoal_profile;

/* Gives the times of the work that has finished. It neither submits nor waits, so call
 * shoal_finish() first to have them all. */
SHOAL_API shoal_status shoal_profiler_collect(shoal_stream *stream, shoal_profile **profile);
SHOAL_API void shoal_profile_destroy(shoal_profile *profile);

/* The number of the latest events that a trace holds. */
#define SHOAL_TRACE_HISTORY 262144

/* Writes the same work as a Chrome trace, which Perfetto opens. Beside the device's track, each
 * host thread has one with the device's compiles, transfers, submissions and waits. */
SHOAL_API shoal_status shoal_profiler_write_trace(shoal_stream *stream, FILE *file);

#endif
