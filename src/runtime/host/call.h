/* A call on a host stream: an ordinary call whose arrays are first made into views of a buffer. */
#ifndef SHOAL_RUNTIME_HOST_CALL_H
#define SHOAL_RUNTIME_HOST_CALL_H

#include "runtime/buffer.h"
#include "runtime/stream.h"

#include <shoal/host.h>

/* What must travel for a device to do the work. */
typedef enum array_use {
    ARRAY_READ,
    ARRAY_UPDATED,  /* Both ways, since the call may read it or write only some of it. */
    ARRAY_EACH,     /* Written, for each element of the call's first array. */
    ARRAY_KEPT,     /* Written, for as many elements as the ARRAY_COUNT then holds. */
    ARRAY_COUNT,    /* One u32 that is written. */
    ARRAY_UNTOUCHED /* Only its length and count matter. */
} array_use;

typedef struct host_array {
    const char *name;
    shoal_view *member; /* In a copy of the descriptor, where each attempt puts its own view. */
    array_use use;
    shoal_view given;
} host_array;

/* Calls of one kind take about the same time for each byte. */
enum { HOST_CALL_KINDS = 128 };

typedef struct host_call {
    host_array *arrays; /* Those that are given. */
    size_t array_count;

    /* Optional. Comes first in each attempt, and may change the arrays' uses. */
    shoal_status (*prepare)(struct host_call *call, shoal_device *device);
    shoal_status (*run)(struct host_call *call, shoal_stream *stream);

    unsigned kind;
    bool needs_driver;   /* The CPU cannot run it. */
    bool prefers_device; /* Whatever it costs. */
    bool overwrote;      /* A failed attempt may have changed an array that the call reads. */
} host_call;

/* The buffer of every array. A view's offset into it is the address. */
extern shoal_buffer host_memory;

static inline uint8_t *array_memory(uint64_t address)
{
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Checks that a view is an array that can be reached. */
shoal_status array_check(shoal_view array, const char *name);

/* Chooses where to run the call, runs it and waits. `stream` is a host stream. */
shoal_status host_call_run(const shoal_stream *stream, host_call *call);

#endif
