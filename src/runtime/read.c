/* Reading views: in place where they are mapped, and otherwise through staging memory. */
#include "runtime/buffer.h"
#include "runtime/profiler.h"
#include "runtime/transfer.h"

/* Uncached memory is read by aligned loads of this size. Past two, the device copies quicker. */
enum { UNCACHED_LOAD = 16 };

static shoal_status deliver(shoal_device *device, const epilogue *self)
{
    copy_on_host(device, self->data, self->source->host, self->size);
    return SHOAL_OK;
}

static shoal_status download_pieces(shoal_stream *stream, shoal_view from, uint8_t *data)
{
    uint64_t size = view_size(from);
    for (uint64_t done = 0; done < size;) {
        transfer_piece piece = next_piece(from.offset, size, done);
        allocation *staging;
        TRY(take_staging(stream, ZONE_HOST, size, piece.size, &staging));
        TRY(record_copy(stream, staging, 0, from.buffer->storage, from.offset + piece.first,
                        piece.size));
        TRY(stream_add_epilogue(stream,
                                (epilogue){deliver, staging, piece.size, data + piece.first}));
        done += piece.size;
        if (piece.size < size)
            TRY(stream_flush(stream));
    }
    return SHOAL_OK;
}

static shoal_status download(shoal_stream *stream, shoal_view from, void *data)
{
    return end_download(stream, download_pieces(stream, from, data));
}

static shoal_status check_read(shoal_stream *stream, shoal_view from, unsigned use,
                               const void *data)
{
    TRY(view_check(stream->device, from, use, "cannot read"));
    if (from.length && !data)
        return fail(SHOAL_ERROR_INVALID, "cannot read into NULL");
    return stream_check_live(stream, "read");
}

shoal_status shoal_read_async(shoal_stream *stream, shoal_view from, void *data)
{
    TRY(stream_begin(stream));
    shoal_status status = check_read(stream, from, VIEW_READ, data);
    return stream_end(stream, status == SHOAL_OK ? download(stream, from, data) : status);
}

static shoal_status apply_count(shoal_stream *stream, shoal_view *view, uint64_t timeout_ns)
{
    uint32_t count = 0;
    TRY(shoal_read_within(stream, view_count(*view), &count, timeout_ns));
    return view_apply_count(view, count);
}

/* memcpy() would load a few bytes twice over. */
static void read_uncached(void *data, const uint8_t *memory, uint64_t offset, uint64_t size)
{
    typedef uint8_t load __attribute__((vector_size(UNCACHED_LOAD)));
    const volatile load *from = (const volatile load *)memory + offset / UNCACHED_LOAD;
    uint64_t skipped = offset % UNCACHED_LOAD;
    load loaded[2];
    if (size == 0)
        return;
    loaded[0] = from[0];
    if (skipped + size > UNCACHED_LOAD)
        loaded[1] = from[1];
    memcpy(data, (const uint8_t *)loaded + skipped, size);
}

static shoal_status submit_and_wait(shoal_stream *stream, uint64_t timeout_ns, shoal_ticket *end)
{
    bool done;
    TRY(shoal_submit(stream, end));
    TRY(queue_wait(stream->device, end->serial, timeout_ns, &done));
    return done ? SHOAL_OK : fail_still_running(stream, timeout_ns);
}

/* A download ends by writing to `data`, which a read that has timed out may not do. So one piece
 * is taken from its staging memory here, and several start only once the stream is idle. */
static shoal_status download_within(shoal_stream *stream, shoal_view from, void *data,
                                    uint64_t timeout_ns, shoal_ticket *end)
{
    uint64_t size = view_size(from);
    if (size == 0 || size > piece_size_for(size)) {
        TRY(submit_and_wait(stream, timeout_ns, end));
        TRY(download(stream, from, data));
        return shoal_submit(stream, end);
    }
    allocation *staging;
    TRY(take_staging(stream, ZONE_HOST, size, size, &staging));
    TRY(record_copy(stream, staging, 0, from.buffer->storage, from.offset, size));
    allocation_retain(staging);
    shoal_status status = submit_and_wait(stream, timeout_ns, end);
    if (status == SHOAL_OK)
        copy_on_host(stream->device, data, staging->host, size);
    allocation_release(staging);
    return status;
}

/* Mapped memory is read in place, with the stream held so that no later call can change it. */
static shoal_status start_read(shoal_stream *stream, shoal_view from, void *data,
                               uint64_t timeout_ns, shoal_ticket *end)
{
    TRY(check_read(stream, from, VIEW_MAY_BE_COUNTED, data));
    if (from.count_buffer)
        TRY(apply_count(stream, &from, timeout_ns));
    const allocation *storage = from.buffer->storage;
    bool slow = storage->memory->uncached && view_size(from) > UNCACHED_LOAD;
    const uint8_t *mapped = slow || storage->shared ? NULL : storage->host;
    if (!mapped && timeout_ns != SHOAL_FOREVER)
        return download_within(stream, from, data, timeout_ns, end);
    if (!mapped) {
        TRY(download(stream, from, data));
        return shoal_submit(stream, end);
    }
    TRY(submit_and_wait(stream, timeout_ns, end));
    if (storage->memory->uncached)
        read_uncached(data, mapped, from.offset, view_size(from));
    else
        copy_on_host(stream->device, data, mapped + from.offset, view_size(from));
    return SHOAL_OK;
}

shoal_status shoal_read(shoal_stream *stream, shoal_view from, void *data)
{
    return shoal_read_within(stream, from, data, SHOAL_FOREVER);
}

shoal_status shoal_read_within(shoal_stream *stream, shoal_view from, void *data,
                               uint64_t timeout_ns)
{
    shoal_ticket end = {0};
    TRY(stream_begin(stream));
    uint64_t span = host_span_begin(stream->device);
    TRY(stream_end(stream, start_read(stream, from, data, timeout_ns, &end)));
    TRY(shoal_ticket_wait(end, SHOAL_FOREVER));
    host_span_end(stream->device, span, "read", from.buffer->label);
    return SHOAL_OK;
}
