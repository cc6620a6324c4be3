/* Streams: ordered work on a device.
 *
 * A stream places barriers, batches and submits by itself. Calls on different streams are ordered
 * only through tickets. A device's default stream may be used from any thread, and a further
 * stream from one thread at a time. */
#ifndef SHOAL_STREAM_H
#define SHOAL_STREAM_H

#include "status.h"

typedef struct shoal_stream_desc {
    const char *label;
    SHOAL_RESERVED(4);
} shoal_stream_desc;

/* `desc` may be NULL. */
SHOAL_API shoal_status shoal_stream_create(shoal_device *device, const shoal_stream_desc *desc,
                                           shoal_stream **stream);

/* Waits for the stream's work and destroys it. A default stream is left as it is. */
SHOAL_API void shoal_stream_destroy(shoal_stream *stream);

SHOAL_API shoal_device *shoal_stream_device(const shoal_stream *stream);

/* A point in a stream. It is a plain value, good for as long as the stream. */
typedef struct shoal_ticket {
    shoal_stream *stream;
    uint64_t serial;
} shoal_ticket;

#define SHOAL_FOREVER UINT64_MAX

/* Submits what is queued. The ticket, which may be NULL, stands for all of it. */
SHOAL_API shoal_status shoal_submit(shoal_stream *stream, shoal_ticket *ticket);

/* Waits for a ticket, from any thread, or fails with SHOAL_ERROR_TIMEOUT. This and every other
 * wait also report, once, a fault that the device found while running the stream's work, such as a
 * count past the end of its view. */
SHOAL_API shoal_status shoal_ticket_wait(shoal_ticket ticket, uint64_t timeout_ns);

/* The same without waiting: work that is still running is no error. */
SHOAL_API shoal_status shoal_ticket_poll(shoal_ticket ticket, bool *done);

/* Orders the stream's later calls after a ticket of another stream. The host waits only if the
 * ticket is another device's. */
SHOAL_API shoal_status shoal_stream_after(shoal_stream *stream, shoal_ticket ticket);

/* Submits what is queued and waits for it. */
SHOAL_API shoal_status shoal_finish(shoal_stream *stream);

/* Between these two, dispatches, algorithms, writes, copies and fills on the stream run nothing,
 * and reads are refused. The algorithms start compiling the kernels that they would use, and the
 * end gives the scratch memory that they would need. `scratch_bytes` may be NULL. A default
 * stream refuses other threads' calls meanwhile, except the one that ends the rehearsal. */
SHOAL_API shoal_status shoal_rehearsal_begin(shoal_stream *stream);
SHOAL_API shoal_status shoal_rehearsal_end(shoal_stream *stream, uint64_t *scratch_bytes);

/* Makes the stream hold at least this much scratch memory, so that later calls allocate none. */
SHOAL_API shoal_status shoal_stream_reserve(shoal_stream *stream, uint64_t scratch_bytes);

/* Waits for the stream and gives back the scratch memory that it keeps for the algorithms, and the
 * memory that its device keeps for later buffers. */
SHOAL_API shoal_status shoal_stream_trim(shoal_stream *stream);

/* Where the output of kernel printf goes. The functions are called once a dispatch has run, in the
 * order of the dispatches, from whichever thread next waits on the device or submits to it, and at
 * the latest by a wait for that dispatch. They must not call into Shoal. */
typedef struct shoal_printer {
    /* One call of printf. `kernel` is the label. The strings last until this returns. */
    void (*print)(void *user, const char *kernel, const char *message);
    /* Follows the messages of a dispatch if `count` more did not fit. May be NULL. */
    void (*dropped)(void *user, const char *kernel, uint64_t count);
    void *user;
    /* Room for each dispatch's messages, 1 MiB by default. A message takes 4 bytes, and 4 for each
     * of its numbers, or 8 for one of 64 bits. */
    uint64_t bytes;
    SHOAL_RESERVED(4);
} shoal_printer;

/* Sets the printer for later dispatches. With NULL, as at first, their messages are discarded. */
SHOAL_API shoal_status shoal_stream_set_printer(shoal_stream *stream, const shoal_printer *printer);

typedef struct shoal_stream_stats {
    uint64_t dispatches; /* An algorithm that runs as native C counts as one. */
    uint64_t barriers;   /* Between commands of one submission. */
    uint64_t submissions;
    uint64_t scratch_bytes; /* Held now. */
    SHOAL_RESERVED(4);
} shoal_stream_stats;

SHOAL_API shoal_stream_stats shoal_stream_get_stats(shoal_stream *stream);

#endif
