/* Host tasks: C that runs in stream order on mapped views. */
#ifndef SHOAL_RUNTIME_TASK_H
#define SHOAL_RUNTIME_TASK_H

#include "runtime/stream.h"

enum { TASK_VIEWS = 10 };

/* A view as a running task sees it. One that was not given is NULL and empty. */
typedef struct task_view {
    void *data;
    size_t length; /* Of the live elements. */
} task_view;

typedef struct task_call {
    crew threads;
    const void *arguments;
    task_view views[TASK_VIEWS];
} task_call;

typedef struct task {
    const char *label; /* A constant string, for the profiler. */
    void (*run)(const task_call *call);
    const void *arguments; /* Copied. It may not point to anything of a view's. */
    size_t argument_size;

    /* Checked views, written unless they are read_only. Their counts are read before `run` starts,
     * and one that is past its view is cut to it and reported. */
    shoal_view views[TASK_VIEWS];
} task;

/* Whether algorithms are to run as tasks. An application's own work on the device is ordered only
 * with what goes through the driver. */
static inline bool device_takes_tasks(const shoal_device *device)
{
    return device->info.native_algorithms && !device->shared;
}

/* Called inside a bracket, on a device that takes tasks. In a rehearsal it does nothing. */
shoal_status task_record(shoal_stream *stream, const task *work);

#endif
