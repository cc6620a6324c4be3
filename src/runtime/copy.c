/* Copying and filling views. */
#include "runtime/buffer.h"
#include "runtime/builtin.h"
#include "runtime/transfer.h"

/* A card's copy engine is built for its link to the host. Within the card's own memory a kernel is
 * several times as fast, which from this size on is worth compiling one. */
#define LEAST_COPIED_BY_KERNEL (4 * MIB)

/* The elements that each workgroup of copy.glsl moves. */
enum { GROUP_ELEMENTS = 128 * 4 };

static bool suits_kernel(shoal_view view)
{
    const allocation *storage = view.buffer->storage;
    return !storage->host && !storage->shared && !(storage->refused & USAGE_STORAGE_READ) &&
           view.offset % sizeof(uint32_t) == 0;
}

static shoal_status copy_by_command(shoal_stream *stream, shoal_view to, shoal_view from,
                                    uint64_t start, uint64_t end)
{
    if (start == end || stream->rehearsing)
        return SHOAL_OK;
    return record_copy(stream, to.buffer->storage, to.offset + start, from.buffer->storage,
                       from.offset + start, end - start);
}

/* Both views are of bytes, and start and end on multiples of `width`. */
static shoal_status dispatch_copy(shoal_stream *stream, shoal_view to, shoal_view from,
                                  uint32_t width)
{
    static const builtin_shader shader = {"runtime/copy.glsl", {"WORDS"}};
    uint32_t count = (uint32_t)(from.length / width);
    uint32_t to_skipped;
    uint32_t from_skipped;
    to = view_align_down(to, HEAP_GRANULE, &to_skipped);
    from = view_align_down(from, HEAP_GRANULE, &from_skipped);
    return builtin_dispatch(
        stream, &(builtin_variant){&shader, .options = {width / sizeof(uint32_t)}},
        &(shoal_launch){.groups = {divide_up(count, GROUP_ELEMENTS)},
                        SHOAL_ARGS(shoal_arg_view("to", to), shoal_arg_view("from", from),
                                   shoal_arg_u32("to_first", to_skipped / width),
                                   shoal_arg_u32("from_first", from_skipped / width),
                                   shoal_arg_u32("count", count))});
}

/* Both views are of bytes, and of one length. */
static shoal_status copy_bytes(shoal_stream *stream, shoal_view to, shoal_view from)
{
    uint64_t size = from.length;
    uint64_t reach = device_limit(stream->device, SHOAL_LIMIT_STORAGE_BYTES);
    if (min_u64(size, reach) < LEAST_COPIED_BY_KERNEL || !suits_kernel(to) || !suits_kernel(from))
        return copy_by_command(stream, to, from, 0, size);

    uint32_t width = to.offset % 16 == from.offset % 16 ? 16 : 4;
    uint64_t start = align_up(to.offset, width) - to.offset;
    uint64_t end = size - (size - start) % width;
    uint64_t step = UINT64_C(1) << floor_log2(min_u64(reach, UINT32_MAX) - HEAP_GRANULE);
    TRY(copy_by_command(stream, to, from, 0, start));
    for (uint64_t at = start; at < end; at += step) {
        uint64_t part = min_u64(step, end - at);
        TRY(dispatch_copy(stream, shoal_slice(to, at, part), shoal_slice(from, at, part), width));
    }
    return copy_by_command(stream, to, from, end, size);
}

static shoal_status copy_view(shoal_stream *stream, shoal_view to, shoal_view from)
{
    TRY(view_check(stream->device, to, VIEW_WRITTEN, "cannot copy to `to`"));
    TRY(view_check(stream->device, from, VIEW_READ, "cannot copy from `from`"));
    if (to.type != from.type && to.type != SHOAL_BYTES && from.type != SHOAL_BYTES)
        return fail(SHOAL_ERROR_INVALID, "cannot copy %s elements of buffer '%s' into a %s view",
                    shoal_type_name(from.type), from.buffer->label, shoal_type_name(to.type));
    uint64_t size = view_size(from);
    if (size > view_size(to))
        return fail(SHOAL_ERROR_RANGE,
                    "cannot copy %" PRIu64 " bytes into a view of buffer '%s' that has %" PRIu64,
                    size, to.buffer->label, view_size(to));
    to = shoal_slice(shoal_cast(to, SHOAL_BYTES), 0, size);
    if (views_overlap(to, from))
        return fail(SHOAL_ERROR_INVALID, "cannot copy between ranges of buffer '%s' that overlap",
                    to.buffer->label);
    return copy_bytes(stream, to, shoal_cast(from, SHOAL_BYTES));
}

shoal_status shoal_copy(shoal_stream *stream, shoal_view to, shoal_view from)
{
    TRY(stream_begin(stream));
    return stream_end(stream, copy_view(stream, to, from));
}

/* Fills by uploading a short run of the pattern, and doubling it with copies. */
static shoal_status fill_by_copies(shoal_stream *stream, allocation *to, uint64_t start,
                                   uint64_t end, uint64_t pattern)
{
    uint64_t run[512];
    uint64_t size = end - start;
    uint64_t done = min_u64(size, sizeof run);
    for (size_t i = 0; i < divide_up(done, sizeof *run); i++)
        run[i] = pattern;
    TRY(record_upload(stream, to, start, (const uint8_t *)run, done));
    for (; done < size; done *= 2)
        TRY(record_copy(stream, to, start + done, to, start, min_u64(done, size - done)));
    return SHOAL_OK;
}

/* Devices fill with an aligned 32-bit word. The ends, and any wider pattern, are copied in. */
static shoal_status fill_on_device(shoal_stream *stream, shoal_view to, uint64_t pattern)
{
    allocation *storage = to.buffer->storage;
    uint64_t end = to.offset + view_size(to);
    uint64_t words_start = align_up(to.offset, 4);
    uint64_t words_end = end & ~UINT64_C(3);
    if ((uint32_t)pattern != pattern >> 32 || words_start >= words_end)
        return fill_by_copies(stream, storage, to.offset, end, pattern);

    TRY(fill_by_copies(stream, storage, to.offset, words_start, pattern));
    TRY(fill_by_copies(stream, storage, words_end, end, pattern));
    return record_fill(stream, storage, words_start, words_end - words_start, (uint32_t)pattern);
}

static shoal_status fill_view(shoal_stream *stream, shoal_view to, shoal_scalar value)
{
    TRY(view_check(stream->device, to, VIEW_WRITTEN, "cannot fill"));
    uint64_t pattern = 0;
    size_t size = shoal_type_size(value.type);
    for (size_t at = 0; size && at < sizeof pattern; at += size)
        memcpy((char *)&pattern + at, &value.u64, size);
    if (value.type != to.type && (pattern || !size))
        return fail(SHOAL_ERROR_INVALID, "cannot fill a %s view of buffer '%s' with a %s",
                    shoal_type_name(to.type), to.buffer->label, shoal_type_name(value.type));
    if (stream->rehearsing)
        return SHOAL_OK;
    uint8_t *memory = pattern ? NULL : idle_memory(stream, to);
    if (!memory)
        return fill_on_device(stream, to, pattern);
    copy_on_host(stream->device, memory, NULL, view_size(to));
    return SHOAL_OK;
}

shoal_status shoal_fill(shoal_stream *stream, shoal_view to, shoal_scalar value)
{
    TRY(stream_begin(stream));
    return stream_end(stream, fill_view(stream, to, value));
}
