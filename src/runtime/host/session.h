/* What one call on a host stream has to itself, and leaves for a later one. */
#ifndef SHOAL_RUNTIME_HOST_SESSION_H
#define SHOAL_RUNTIME_HOST_SESSION_H

#include "runtime/host/call.h"

typedef struct session {
    list_link link;
    shoal_place place;
    shoal_device *device;
    shoal_stream *stream;
    shoal_buffer *pooled; /* On a device, for all of a call's arrays. */

    /* On the CPU, the caller's memory from its first array to its last, as a buffer. */
    backend_memory memory;
    allocation piece;
    shoal_buffer window;
} session;

/* `place` is SHOAL_PLACE_CPU or SHOAL_PLACE_DEVICE. */
shoal_status session_take(shoal_place place, session **result);
void session_return(session *used);

/* For one that may have work queued, which this waits for. It keeps the thread's message. */
void session_destroy(session *used);

/* These two bind a checked call's arrays, run it, and leave its results in them. */
shoal_status session_run_in_place(session *on, host_call *call);
shoal_status session_run_staged(session *on, host_call *call);

#endif
