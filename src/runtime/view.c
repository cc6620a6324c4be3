/* Making and checking views. */
#include "runtime/buffer.h"

/* A view that could not be made carries the reason in place of its length. */
#define BAD_SLICE UINT64_MAX
#define BAD_CAST (UINT64_MAX - 1)
#define BAD_COUNT (UINT64_MAX - 2)

static bool is_bad(shoal_view view)
{
    return view.length >= BAD_COUNT;
}

static shoal_view without_count(shoal_view view)
{
    view.count_buffer = NULL;
    view.count_offset = 0;
    return view;
}

shoal_view shoal_slice(shoal_view view, uint64_t first, uint64_t length)
{
    if (is_bad(view))
        return view;
    view.offset = add_sizes(view.offset, multiply_sizes(first, shoal_type_size(view.type)));
    view.length = add_sizes(first, length) <= view.length ? length : BAD_SLICE;
    return without_count(view);
}

shoal_view shoal_cast(shoal_view view, shoal_type type)
{
    if (is_bad(view))
        return view;
    uint64_t size = multiply_sizes(view.length, shoal_type_size(view.type));
    size_t element_size = shoal_type_size(type);
    view.length = element_size && size % element_size == 0 ? size / element_size : BAD_CAST;
    view.type = type;
    return without_count(view);
}

shoal_view shoal_counted(shoal_view view, shoal_view count)
{
    if (!is_bad(view) &&
        (!count.buffer || count.type != SHOAL_U32 || !count.length || is_bad(count)))
        view.length = BAD_COUNT;
    view.count_buffer = count.buffer;
    view.count_offset = count.offset;
    return view;
}

shoal_view view_count(shoal_view view)
{
    return (shoal_view){view.count_buffer, view.count_offset, 1, SHOAL_U32, .read_only = true};
}

shoal_status view_apply_count(shoal_view *view, uint32_t count)
{
    if (count > view->length)
        return fail(SHOAL_ERROR_RANGE,
                    "the count for a view of buffer '%s' is %" PRIu32
                    ", past its length of %" PRIu64,
                    view->buffer->label, count, view->length);
    *view = shoal_slice(*view, 0, count);
    return SHOAL_OK;
}

shoal_view view_align_down(shoal_view view, uint64_t alignment, uint32_t *skipped)
{
    *skipped = (uint32_t)(view.offset % alignment);
    return (shoal_view){view.buffer, view.offset - *skipped, view_size(view) + *skipped,
                        SHOAL_BYTES, .read_only = view.read_only};
}

bool views_overlap(shoal_view a, shoal_view b)
{
    return a.buffer == b.buffer &&
           max_u64(a.offset, b.offset) < min_u64(a.offset + view_size(a), b.offset + view_size(b));
}

static shoal_status check_extent(const shoal_device *device, shoal_view view)
{
    const shoal_buffer *buffer = view.buffer;
    if (!buffer)
        return fail(SHOAL_ERROR_INVALID, "the view has no buffer");
    if (device && !buffer->device)
        return fail(SHOAL_ERROR_INVALID, "a view from shoal_array() needs a host stream");
    if (buffer->device != device)
        return fail(SHOAL_ERROR_INVALID, "buffer '%s' belongs to another device", buffer->label);
    if (view.length == BAD_SLICE)
        return fail(SHOAL_ERROR_RANGE, "a slice of buffer '%s' passes the end of its view",
                    buffer->label);
    if (view.length == BAD_COUNT)
        return fail(SHOAL_ERROR_INVALID, "the count for buffer '%s' is not a view of a u32",
                    buffer->label);

    size_t element_size = shoal_type_size(view.type);
    if (element_size == 0)
        return fail(SHOAL_ERROR_INVALID, "%d is not an element type", (int)view.type);
    if (view.length == BAD_CAST || view.offset & (element_size - 1))
        return fail(
            SHOAL_ERROR_INVALID,
            "the offset and size of a %s view of buffer '%s' must be multiples of %zu bytes",
            shoal_type_name(view.type), buffer->label, element_size);
    if (add_sizes(view.offset, multiply_sizes(view.length, element_size)) > buffer->size)
        return fail(SHOAL_ERROR_RANGE,
                    "%" PRIu64 " elements of %s from byte %" PRIu64
                    " pass the end of buffer '%s', which has %" PRIu64 " bytes",
                    view.length, shoal_type_name(view.type), view.offset, buffer->label,
                    buffer->size);
    return SHOAL_OK;
}

static shoal_status check_use(const shoal_device *device, shoal_view view, unsigned use)
{
    TRY(check_extent(device, view));
    if (use & VIEW_WRITTEN && view.read_only)
        return fail(SHOAL_ERROR_INVALID,
                    "the view of buffer '%s' is read-only, but would be written",
                    view.buffer->label);
    if (!view.count_buffer)
        return SHOAL_OK;
    if (!(use & VIEW_MAY_BE_COUNTED))
        return fail(SHOAL_ERROR_INVALID,
                    "the view of buffer '%s' has a count, which this call cannot follow; "
                    "shoal_slice() gives one without",
                    view.buffer->label);
    return error_context(check_extent(device, view_count(view)), "its count");
}

shoal_status view_check(const shoal_device *device, shoal_view view, unsigned use, const char *role)
{
    shoal_status status = check_use(device, view, use);
    return status == SHOAL_OK ? status : error_context(status, "%s", role);
}

shoal_status shoal_view_address(shoal_view view, uint64_t *address)
{
    REQUIRE(address);
    const shoal_device *device = view.buffer ? view.buffer->device : NULL;
    TRY(check_use(device, view, VIEW_MAY_BE_COUNTED));
    if (!device)
        return fail(SHOAL_ERROR_INVALID, "a view from shoal_array() is on no device");
    if (!device_has(device, SHOAL_FEATURE_BUFFER_ADDRESSES))
        return fail(SHOAL_ERROR_UNSUPPORTED, "device '%s' lacks the feature %s", device->info.name,
                    shoal_feature_name(SHOAL_FEATURE_BUFFER_ADDRESSES));
    const allocation *storage = view.buffer->storage;
    if (!storage->memory->address)
        return fail(SHOAL_ERROR_INVALID, "buffer '%s' was not created with an address",
                    view.buffer->label);
    *address = storage->memory->address + storage->offset + view.offset;
    return SHOAL_OK;
}
