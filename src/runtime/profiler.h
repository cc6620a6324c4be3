/* What a stream's profiler has measured. */
#ifndef SHOAL_RUNTIME_PROFILER_H
#define SHOAL_RUNTIME_PROFILER_H

#include "base/clock.h"
#include "runtime/device.h"

#include <shoal/profiler.h>

/* Each holds its latest samples, going round once it is full. */
typedef struct profile_name {
    const char *text;
    uint64_t count;
    ARRAY(uint64_t) samples;
} profile_name;

typedef struct trace_event {
    const profile_name *name;
    const char *activity; /* What the host was doing, or NULL for work on the device. */
    uint64_t start;       /* On the clock of whichever did it. */
    uint64_t duration;
    uint32_t thread;
} trace_event;

typedef struct profiler {
    list_link link; /* In the device's list, while it is on. */
    pthread_mutex_t lock;
    _Atomic uint64_t generation; /* Counts resets. */

    arena memory;
    map by_text;
    ARRAY(profile_name *) names;
    ARRAY(trace_event) events;
    uint64_t event_count;

    /* The marks that the device has passed and not yet ended: scopes, and one command inside. */
    struct open_mark {
        profile_name *name; /* NULL if it is not to be counted. */
        uint64_t generation;
        uint64_t start;
    } open[SHOAL_MAX_SCOPE_DEPTH + 1];
    unsigned depth;

    /* The host's clock less the device's. Each reading is late, so the least is the best. */
    int64_t clock_offset;
} profiler;

/* stream_record() for a mark, and for any command while the stream is profiled. */
shoal_status profiler_record(shoal_stream *stream, const command *next);
void profiler_destroy(shoal_stream *stream);

/* Brackets work on the host, for the traces of the device's streams. */
static inline uint64_t host_span_begin(const shoal_device *device)
{
    return atomic_load_explicit(&device->profiler_count, memory_order_relaxed) ? clock_now() : 0;
}

void host_span_record(shoal_device *device, uint64_t start, const char *activity, const char *name);

/* `activity` is a constant string. */
static inline void host_span_end(shoal_device *device, uint64_t start, const char *activity,
                                 const char *name)
{
    if (start)
        host_span_record(device, start, activity, name);
}

#endif
