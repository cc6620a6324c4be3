/* Copying and filling views. */
#include "runtime/copy.h"

#include "runtime/buffer.h"
#include "runtime/builtin.h"
#include "runtime/transfer.h"

/* A card's copy engine is built for its link to the host. Within the card's own memory a kernel is
 * several times as fast, which from this size on is worth compiling one. */
#define LEAST_FOR_KERNEL (4 * MIB)

/* Some fills are slower still: those of more than one word, which are made of copies, and any by
 * NVIDIA's OpenGL driver, at 31 GB/s. */
#define LEAST_FOR_SLOW_FILL (128 * KIB)

/* The elements that a workgroup of copy.glsl or fill.glsl stores, and the widest one's bytes. */
enum { GROUP_ELEMENTS = 128 * 4, WIDEST = 16 };

static uint64_t kernel_reach(const shoal_device *device)
{
    return min_u64(device_limit(device, SHOAL_LIMIT_STORAGE_BYTES), UINT32_MAX);
}

/* Leaves room in a binding for what is bound before the bytes and after them. */
static uint64_t kernel_step(const shoal_device *device)
{
    return UINT64_C(1) << floor_log2(kernel_reach(device) - HEAP_GRANULE - WIDEST);
}

/* A rehearsal's scratch has no storage. */
static bool suits_kernel(shoal_view bytes, uint64_t least)
{
    const allocation *storage = bytes.buffer->storage;
    return min_u64(bytes.length, kernel_reach(bytes.buffer->device)) >= least &&
           !(storage &&
             (storage->host || storage->shared || storage->refused & USAGE_STORAGE_READ));
}

static shoal_status copy_by_command(shoal_stream *stream, shoal_view to, shoal_view from,
                                    uint64_t start, uint64_t end)
{
    if (start == end || stream->rehearsing)
        return SHOAL_OK;
    return record_copy(stream, to.buffer->storage, to.offset + start, from.buffer->storage,
                       from.offset + start, end - start);
}

/* Both views are of bytes. `to` starts and ends on multiples of `width`, and `from` holds the whole
 * of the last word that is read. */
static shoal_status dispatch_copy(shoal_stream *stream, shoal_view to, shoal_view from,
                                  uint32_t width)
{
    static const builtin_shader shader = {"runtime/copy.glsl", {"WORDS", "SHIFT"}};
    uint32_t count = (uint32_t)(to.length / width);
    uint32_t to_skipped;
    uint32_t from_skipped;
    to = view_align_down(to, HEAP_GRANULE, &to_skipped);
    from = view_align_down(from, HEAP_GRANULE, &from_skipped);
    return builtin_dispatch(
        stream, &(builtin_variant){&shader, .options = {width / 4, from_skipped % 4 * 8}},
        &(shoal_launch){.groups = {divide_up(count, GROUP_ELEMENTS)},
                        SHOAL_ARGS(shoal_arg_view("to", to), shoal_arg_view("from", from),
                                   shoal_arg_u32("to_first", to_skipped / width),
                                   shoal_arg_u32("from_first", from_skipped / width),
                                   shoal_arg_u32("count", count))});
}

/* Both views are of bytes, and of one length. A kernel stores the aligned middle of `to`. */
static shoal_status copy_bytes(shoal_stream *stream, shoal_view to, shoal_view from)
{
    uint64_t size = from.length;
    if (!suits_kernel(to, LEAST_FOR_KERNEL) || !suits_kernel(from, LEAST_FOR_KERNEL))
        return copy_by_command(stream, to, from, 0, size);

    uint32_t width = to.offset % WIDEST == from.offset % WIDEST ? WIDEST : 4;
    uint64_t start = align_up(to.offset, width) - to.offset;
    uint64_t read_ahead = (to.offset - from.offset) % 4;
    uint64_t end = start + (size - start - read_ahead) / width * width;
    uint64_t step = kernel_step(stream->device);
    for (uint64_t at = start; at < end; at += step) {
        uint64_t part = min_u64(step, end - at);
        TRY(dispatch_copy(stream, shoal_slice(to, at, part),
                          shoal_slice(from, at, part + read_ahead), width));
    }
    TRY(copy_by_command(stream, to, from, 0, start));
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

/* An element, repeated. Whichever element a run starts at, it starts with these bytes. */
typedef struct fill_pattern {
    uint32_t words[WIDEST / 4];
} fill_pattern;

static bool is_one_word(fill_pattern pattern)
{
    return memcmp(pattern.words, pattern.words + 1, WIDEST - 4) == 0;
}

/* Fills by uploading a short run of the pattern, and doubling it with copies. */
static shoal_status fill_by_copies(shoal_stream *stream, allocation *to, uint64_t start,
                                   uint64_t end, fill_pattern pattern)
{
    fill_pattern run[256];
    uint64_t size = end - start;
    uint64_t done = min_u64(size, sizeof run);
    for (size_t i = 0; i < divide_up(done, sizeof *run); i++)
        run[i] = pattern;
    TRY(record_upload(stream, to, start, (const uint8_t *)run, done));
    for (; done < size; done *= 2)
        TRY(record_copy(stream, to, start + done, to, start, min_u64(done, size - done)));
    return SHOAL_OK;
}

/* The view is of bytes, and starts and ends on multiples of WIDEST. */
static shoal_status fill_by_kernel(shoal_stream *stream, shoal_view to, fill_pattern pattern)
{
    static const builtin_shader shader = {"runtime/fill.glsl"};
    uint64_t step = kernel_step(stream->device);
    for (uint64_t at = 0; at < to.length; at += step) {
        uint64_t size = min_u64(step, to.length - at);
        uint32_t count = (uint32_t)(size / WIDEST);
        uint32_t skipped;
        shoal_view part = view_align_down(shoal_slice(to, at, size), HEAP_GRANULE, &skipped);
        TRY(builtin_dispatch(
            stream, &(builtin_variant){&shader},
            &(shoal_launch){.groups = {divide_up(count, GROUP_ELEMENTS)},
                            SHOAL_ARGS(shoal_arg_view("to", part),
                                       shoal_arg_values("pattern", SHOAL_U32, pattern.words, 4),
                                       shoal_arg_u32("to_first", skipped / WIDEST),
                                       shoal_arg_u32("count", count))}));
    }
    return SHOAL_OK;
}

/* Vulkan's own fill is quick enough that creating a buffer need not wait for a compile. */
static bool fills_by_kernel(const shoal_stream *stream, shoal_view to, fill_pattern pattern)
{
    shoal_backend api = stream->device->info.backend;
    if (api == SHOAL_BACKEND_CPU)
        return false;
    if (stream == stream->device->setup_stream)
        return api != SHOAL_BACKEND_VULKAN && suits_kernel(to, LEAST_FOR_KERNEL);
    bool is_quick = api == SHOAL_BACKEND_VULKAN && is_one_word(pattern);
    return suits_kernel(to, is_quick ? LEAST_FOR_KERNEL : LEAST_FOR_SLOW_FILL);
}

/* A kernel stores aligned patterns, and a driver one aligned word. The rest is copied in. */
static shoal_status fill_on_device(shoal_stream *stream, shoal_view to, fill_pattern pattern)
{
    allocation *storage = to.buffer->storage;
    bool by_kernel = fills_by_kernel(stream, to, pattern);
    uint64_t width = by_kernel ? WIDEST : 4;
    uint64_t end = to.offset + to.length;
    uint64_t middle = align_up(to.offset, width);
    uint64_t tail = end - end % width;
    if (by_kernel)
        TRY(fill_by_kernel(stream, shoal_slice(to, middle - to.offset, tail - middle), pattern));
    if (stream->rehearsing)
        return SHOAL_OK;
    if (!by_kernel) {
        if (middle >= tail || !is_one_word(pattern))
            return fill_by_copies(stream, storage, to.offset, end, pattern);
        TRY(record_fill(stream, storage, middle, tail - middle, pattern.words[0]));
    }
    TRY(fill_by_copies(stream, storage, to.offset, middle, pattern));
    return fill_by_copies(stream, storage, tail, end, pattern);
}

shoal_status fill_bytes(shoal_stream *stream, shoal_view to, const void *element, size_t size)
{
    fill_pattern pattern = {0};
    for (size_t at = 0; element && at < sizeof pattern; at += size)
        memcpy((char *)&pattern + at, element, size);
    uint8_t *memory = element || stream->rehearsing ? NULL : idle_memory(stream, to);
    if (!memory)
        return fill_on_device(stream, to, pattern);
    copy_on_host(stream->device, memory, NULL, to.length);
    return SHOAL_OK;
}

static shoal_status fill_view(shoal_stream *stream, shoal_view to, shoal_scalar value)
{
    TRY(view_check(stream->device, to, VIEW_WRITTEN, "cannot fill"));
    size_t size = shoal_type_size(value.type);
    bool zero = size && memcmp(&value.u64, &(uint64_t){0}, size) == 0;
    if (value.type != to.type && !zero)
        return fail(SHOAL_ERROR_INVALID, "cannot fill a %s view of buffer '%s' with a %s",
                    shoal_type_name(to.type), to.buffer->label, shoal_type_name(value.type));
    return fill_bytes(stream, shoal_cast(to, SHOAL_BYTES), zero ? NULL : &value.u64, size);
}

shoal_status shoal_fill(shoal_stream *stream, shoal_view to, shoal_scalar value)
{
    TRY(stream_begin(stream));
    return stream_end(stream, fill_view(stream, to, value));
}
