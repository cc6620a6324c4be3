/* Staging memory, and writing through it. */
#include "runtime/transfer.h"

#include "runtime/buffer.h"
#include "runtime/profiler.h"

/* Transfers up to this size share blocks with other small things, and do not count as staging. */
#define SMALL_TRANSFER (32 * KIB)

/* One thread cannot fill the link to a card, and more than this many gain nothing. */
enum { COPY_THREADS = 12 };
#define COPY_STEP (64 * KIB)

static void copy_step(void *user, size_t index)
{
    const host_copy *copy = user;
    uint64_t end = min_u64((index + 1) * COPY_STEP, copy->size);
    for (uint64_t done = index * COPY_STEP, size; done < end; done += size) {
        uint64_t row = done / copy->row_bytes;
        uint64_t column = done % copy->row_bytes;
        size = min_u64(copy->row_bytes - column, end - done);
        uint8_t *to = copy->to + row * copy->to_pitch + column;
        if (copy->from)
            memcpy(to, copy->from + row * copy->from_pitch + column, size);
        else
            memset(to, 0, size);
    }
}

void copy_rows_on_host(shoal_device *device, host_copy copy)
{
    if (copy.to_pitch == copy.row_bytes && copy.from_pitch == copy.row_bytes)
        copy.row_bytes = copy.size;
    unsigned threads = (unsigned)min_u64(copy.size / (2 * COPY_STEP), COPY_THREADS);
    pool_for(&device->workers, divide_up(copy.size, COPY_STEP), threads, copy_step, &copy);
}

void copy_on_host(shoal_device *device, void *to, const void *from, uint64_t size)
{
    copy_rows_on_host(device, (host_copy){to, from, size, .row_bytes = size});
}

uint8_t *idle_memory(const shoal_stream *stream, shoal_view view)
{
    const allocation *storage = view.buffer->storage;
    bool idle = storage->references == 1 && !storage->shared && !stream->diverted.live;
    return storage->host && idle ? storage->host + view.offset : NULL;
}

shoal_status record_copy(shoal_stream *stream, allocation *to, uint64_t to_offset, allocation *from,
                         uint64_t from_offset, uint64_t size)
{
    command_range ranges[] = {allocation_range(from, from_offset, size, USAGE_COPY_READ),
                              allocation_range(to, to_offset, size, USAGE_COPY_WRITE)};
    return stream_record(stream, &(command){COMMAND_COPY, .ranges = ranges, .range_count = 2});
}

shoal_status record_fill(shoal_stream *stream, allocation *to, uint64_t offset, uint64_t size,
                         uint32_t word)
{
    command_range range = allocation_range(to, offset, size, USAGE_COPY_WRITE);
    return stream_record(
        stream, &(command){COMMAND_FILL, .ranges = &range, .range_count = 1, .fill_word = word});
}

static shoal_status await_staging_room(shoal_stream *stream, uint64_t size)
{
    shoal_device *device = stream->device;
    while (device->memory.zones[ZONE_STAGING].allocated + size > STAGING_PIECES * STAGING_PIECE) {
        TRY(stream_flush(stream));
        uint64_t oldest = device->queue.retired + 1;
        if (oldest > device->queue.submitted)
            break;
        TRY(queue_finish(device, oldest));
    }
    return SHOAL_OK;
}

shoal_status take_staging(shoal_stream *stream, heap_zone small_zone, uint64_t whole, uint64_t size,
                          allocation **piece)
{
    if (whole <= SMALL_TRANSFER)
        return stream_temporary(stream, small_zone, size, piece);
    TRY(stream_check_live(stream, "transfer more than 32 KiB"));
    TRY(await_staging_room(stream, size));
    shoal_status status = stream_temporary(stream, ZONE_STAGING, size, piece);
    if (status != SHOAL_ERROR_DEVICE_MEMORY || !stream->staged)
        return status;
    /* Any block holds any piece, so a transfer that has begun can end in the memory that it has. */
    TRY(stream_flush(stream));
    return stream_temporary(stream, ZONE_STAGING, size, piece);
}

/* Even a middling transfer goes in a few pieces, so that the host's copy overlaps the device's. */
uint64_t piece_size_for(uint64_t size)
{
    return min_u64(UINT64_C(1) << floor_log2(max_u64(size / 4, MIB)), STAGING_PIECE);
}

/* Drivers copy slowly between offsets that are not aligned. So pieces start at the view's first
 * aligned byte, and the few bytes before that go last. */
transfer_piece next_piece(uint64_t offset, uint64_t size, uint64_t done)
{
    uint64_t step = piece_size_for(size);
    uint64_t head = size > step ? align_up(offset, HEAP_GRANULE) - offset : 0;
    uint64_t first = (head + done) % size;
    return (transfer_piece){first, min_u64(step, size - max_u64(first, done))};
}

static void plain_bytes(shoal_device *device, void *to, const void *data, uint64_t first,
                        uint64_t size)
{
    copy_on_host(device, to, (const uint8_t *)data + first, size);
}

static shoal_status upload_pieces(shoal_stream *stream, allocation *to, uint64_t offset,
                                  upload_source *source, const void *data, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        transfer_piece piece = next_piece(offset, size, done);
        allocation *staging;
        TRY(take_staging(stream, ZONE_UPLOAD, size, piece.size, &staging));
        source(stream->device, staging->host, data, piece.first, piece.size);
        TRY(record_copy(stream, to, offset + piece.first, staging, 0, piece.size));
        done += piece.size;
        if (piece.size < size)
            TRY(stream_flush(stream));
    }
    return SHOAL_OK;
}

shoal_status record_upload(shoal_stream *stream, allocation *to, uint64_t offset,
                           const uint8_t *data, uint64_t size)
{
    return upload_pieces(stream, to, offset, plain_bytes, data, size);
}

shoal_status write_from(shoal_stream *stream, shoal_view to, upload_source *source,
                        const void *data, uint64_t size)
{
    if (stream->rehearsing || size == 0)
        return SHOAL_OK;
    uint8_t *memory = idle_memory(stream, to);
    uint64_t span = host_span_begin(stream->device);
    if (memory)
        source(stream->device, memory, data, 0, size);
    else
        TRY(upload_pieces(stream, to.buffer->storage, to.offset, source, data, size));
    host_span_end(stream->device, span, "write", to.buffer->label);
    return SHOAL_OK;
}

static shoal_status write_view(shoal_stream *stream, shoal_view to, const void *data, uint64_t size)
{
    TRY(view_check(stream->device, to, VIEW_WRITTEN, "cannot write"));
    if (size > view_size(to))
        return fail(SHOAL_ERROR_RANGE,
                    "cannot write %" PRIu64 " bytes into a view of buffer '%s' that has %" PRIu64,
                    size, to.buffer->label, view_size(to));
    if (size && !data)
        return fail(SHOAL_ERROR_INVALID, "cannot write from NULL");
    return write_from(stream, to, plain_bytes, data, size);
}

shoal_status shoal_write(shoal_stream *stream, shoal_view to, const void *data, uint64_t size)
{
    TRY(stream_begin(stream));
    return stream_end(stream, write_view(stream, to, data, size));
}

shoal_status end_download(shoal_stream *stream, shoal_status status)
{
    if (status != SHOAL_OK)
        (void)queue_finish(stream->device, stream->serial);
    return status;
}
