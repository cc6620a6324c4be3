#include "runtime/scratch.h"

#include "runtime/buffer.h"
#include "runtime/copy.h"
#include "runtime/stream.h"

/* Short enough that Vulkan zeroes it with no kernel to compile. A graph zeroes its ring on every
 * replay, so its own is smaller still. */
#define RING_SIZE (3 * MIB)
#define GRAPH_RING_SIZE MIB

/* The ring is zeroed only between calls, so each call starts with this much of it to use. */
#define RING_SHARE (2 * SCRATCH_SMALL)

/* Batches that use the old memory keep it alive. */
static shoal_status replace(shoal_stream *stream, allocation **held, uint64_t size)
{
    allocation *fresh = NULL;
    if (size) {
        TRY(error_context(stream_allocate(stream, ZONE_DEVICE, size, &fresh), "scratch memory"));
        heap_count_scratch(&stream->device->memory, fresh);
    }
    allocation_release(*held);
    *held = fresh;
    return SHOAL_OK;
}

static shoal_status grow_large(shoal_stream *stream, uint64_t size)
{
    allocation **large = &stream->scratch.large;
    uint64_t have = *large ? (*large)->size : 0;
    uint64_t limit = device_limit(stream->device, SHOAL_LIMIT_BUFFER_BYTES);
    if (size > limit)
        return fail(SHOAL_ERROR_LIMIT,
                    "the call needs %" PRIu64 " bytes of scratch memory, and the device's largest "
                    "buffer has %" PRIu64,
                    size, limit);
    if (size <= have)
        return SHOAL_OK;
    /* A little to spare, so that slowly growing inputs do not allocate every time. */
    return replace(stream, large, min_u64(max_u64(size, have + have / 32), limit));
}

static shoal_status part_of(shoal_stream *stream, allocation *piece, uint64_t offset, uint64_t size,
                            shoal_view *view)
{
    TRY(stream_view_of(stream, piece, offset + size, view));
    *view = shoal_slice(*view, offset, size);
    return SHOAL_OK;
}

/* A rehearsal goes through the fill too, in case that takes a kernel. */
static shoal_status prepare_ring(shoal_stream *stream)
{
    scratch_space *scratch = &stream->scratch;
    if (!scratch->ring)
        TRY(replace(stream, &scratch->ring, stream->diverted.live ? GRAPH_RING_SIZE : RING_SIZE));
    if (scratch->ring_left >= RING_SHARE)
        return SHOAL_OK;
    shoal_view whole;
    TRY(part_of(stream, scratch->ring, 0, scratch->ring->size, &whole));
    TRY(fill_bytes(stream, whole, NULL, 1));
    scratch->ring_left = stream->rehearsing ? 0 : whole.length;
    return SHOAL_OK;
}

static shoal_status take_small(shoal_stream *stream, uint64_t size, uint64_t room, shoal_view *view)
{
    scratch_space *scratch = &stream->scratch;
    bool first = scratch->ring_used == 0;
    scratch->ring_used += room;
    if (first)
        TRY(prepare_ring(stream));
    if (stream->rehearsing)
        return part_of(stream, NULL, 0, size, view);
    scratch->ring_left -= room;
    return part_of(stream, scratch->ring, scratch->ring_left, size, view);
}

static uint64_t room_for(uint64_t size)
{
    return multiply_sizes(divide_up(max_u64(size, 1), HEAP_GRANULE), HEAP_GRANULE);
}

static shoal_status take_large(shoal_stream *stream, uint64_t size, uint64_t zeroed,
                               shoal_view *view)
{
    scratch_space *scratch = &stream->scratch;
    uint64_t offset = scratch->large_used;
    scratch->large_used = add_sizes(offset, room_for(size));
    if (stream->rehearsing) {
        scratch->rehearsed = max_u64(scratch->rehearsed, scratch->large_used);
    } else {
        TRY(grow_large(stream, scratch->large_used));
        TRY(batch_hold(stream->batch, scratch->large));
    }
    shoal_view whole;
    TRY(part_of(stream, stream->rehearsing ? NULL : scratch->large, offset, room_for(size),
                &whole));
    *view = shoal_slice(whole, 0, size);
    return zeroed ? fill_bytes(stream, shoal_slice(whole, 0, room_for(zeroed)), NULL, 1) : SHOAL_OK;
}

shoal_status stream_scratch(shoal_stream *stream, uint64_t size, uint64_t zeroed, shoal_view *view)
{
    uint64_t room = room_for(size);
    if (room <= SCRATCH_SMALL && stream->scratch.ring_used + room <= RING_SHARE)
        return take_small(stream, size, room, view);
    return take_large(stream, size, zeroed, view);
}

shoal_status stream_scratch_apart(shoal_stream *stream, uint64_t size, shoal_view *view)
{
    allocation *piece = NULL;
    if (!stream->rehearsing) {
        TRY(error_context(stream_temporary(stream, ZONE_DEVICE, size, &piece), "scratch memory"));
        heap_count_scratch(&stream->device->memory, piece);
    }
    return stream_view_of(stream, piece, size, view);
}

shoal_status stream_scratch_reused(shoal_stream *stream, uint64_t size, shoal_view *view)
{
    if (add_sizes(stream->scratch.large_used, room_for(size)) <=
        device_limit(stream->device, SHOAL_LIMIT_BUFFER_BYTES))
        return take_large(stream, size, 0, view);
    return stream_scratch_apart(stream, size, view);
}

void scratch_end_call(scratch_space *scratch, bool taken_back)
{
    /* The fill that zeroed the ring may be among the commands taken back. */
    if (taken_back && scratch->ring_used)
        scratch->ring_left = 0;
    scratch->ring_used = scratch->large_used = 0;
}

void scratch_release(shoal_stream *stream)
{
    (void)replace(stream, &stream->scratch.ring, 0);
    (void)replace(stream, &stream->scratch.large, 0);
    stream->scratch.ring_left = 0;
}

shoal_status shoal_stream_reserve(shoal_stream *stream, uint64_t scratch_bytes)
{
    TRY(stream_begin(stream));
    shoal_status status = grow_large(stream, scratch_bytes);
    if (status == SHOAL_OK && !stream->scratch.ring)
        status = replace(stream, &stream->scratch.ring, RING_SIZE);
    return stream_end(stream, status);
}

shoal_status shoal_stream_trim(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    shoal_status status = stream_check_live(stream, "trim");
    if (status == SHOAL_OK)
        scratch_release(stream);
    TRY(stream_end(stream, status));
    TRY(shoal_finish(stream));
    heap_trim(&stream->device->memory);
    return SHOAL_OK;
}

static shoal_status set_rehearsing(shoal_stream *stream, bool rehearsing, uint64_t *scratch_bytes)
{
    TRY(rehearsing ? stream_begin(stream) : stream_begin_anywhere(stream));
    if (stream->rehearsing == rehearsing)
        return stream_end(stream, fail(SHOAL_ERROR_INVALID, "stream '%s' is %s a rehearsal",
                                       stream->label, rehearsing ? "already in" : "not in"));
    if (scratch_bytes)
        *scratch_bytes = stream->scratch.rehearsed;
    stream->scratch.rehearsed = 0;
    stream->rehearsing = rehearsing;
    if (rehearsing)
        stream->holder = pthread_self();
    return stream_end(stream, SHOAL_OK);
}

shoal_status shoal_rehearsal_begin(shoal_stream *stream)
{
    return set_rehearsing(stream, true, NULL);
}

shoal_status shoal_rehearsal_end(shoal_stream *stream, uint64_t *scratch_bytes)
{
    return set_rehearsing(stream, false, scratch_bytes);
}
