/* A stream's working memory for algorithms. */
#ifndef SHOAL_RUNTIME_SCRATCH_H
#define SHOAL_RUNTIME_SCRATCH_H

#include "runtime/heap.h"

#include <shoal/buffer.h>

/* Requests up to this size are the cheap ones that stream_scratch() describes. */
#define SCRATCH_SMALL (256 * KIB)

typedef struct scratch_space {
    allocation *ring; /* Zeroed in one go, and handed out a fresh piece at a time. */
    uint64_t ring_left;
    uint64_t ring_used; /* By the current call. */

    allocation *large; /* Each call uses it from the start. */
    uint64_t large_used;
    uint64_t rehearsed; /* The most that a call of the rehearsal has needed of it. */
} scratch_space;

/* Gives `size` bytes, aligned for binding, of which the first `zeroed` are zero. They are the
 * caller's until the outermost bracket ends, and separate requests do not overlap.
 *
 * A small request costs no command and shares no memory with recent calls, so it brings no barrier.
 * A large one is zeroed by a fill, and follows the last call that made one. */
shoal_status stream_scratch(shoal_stream *stream, uint64_t size, uint64_t zeroed, shoal_view *view);

/* The same with nothing zeroed, and large at any size. It suits a host task, which has no barrier
 * to pay for and finds the memory still in its cache. */
shoal_status stream_scratch_reused(shoal_stream *stream, uint64_t size, shoal_view *view);

/* Memory for this call alone, for when the scratch would pass the device's largest buffer. */
shoal_status stream_scratch_apart(shoal_stream *stream, uint64_t size, shoal_view *view);

/* For the stream: at the end of each outermost bracket, and to give the memory back. */
void scratch_end_call(scratch_space *scratch, bool taken_back);
void scratch_release(shoal_stream *stream);

static inline uint64_t scratch_size(const scratch_space *scratch)
{
    return (scratch->ring ? scratch->ring->size : 0) + (scratch->large ? scratch->large->size : 0);
}

#endif
