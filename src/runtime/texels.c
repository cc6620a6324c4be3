/* Writing, reading, copying and filling regions of images. */
#include "runtime/buffer.h"
#include "runtime/copy.h"
#include "runtime/image.h"
#include "runtime/transfer.h"

/* How much of an image a fill takes from a buffer, before it doubles that within the image. */
#define FILL_SEED (256 * KIB)

static uint64_t row_bytes(shoal_region region)
{
    return (uint64_t)region.size[0] * region.image->format->texel_bytes;
}

/* Of all its layers, and none if it is empty. */
static uint64_t row_count(shoal_region region)
{
    return region.size[0] ? (uint64_t)region.size[1] * region.size[2] : 0;
}

static shoal_status check_region(const shoal_device *device, shoal_region region)
{
    TRY(image_check(device, region.image));
    const shoal_image_desc *desc = &region.image->desc;
    if (region.level >= desc->levels)
        return fail(SHOAL_ERROR_RANGE, "image '%s' has no level %" PRIu32 "; its last is %" PRIu32,
                    desc->label, region.level, desc->levels - 1);
    shoal_region whole = shoal_image_level(region.image, region.level);
    for (int axis = 0; axis < 3; axis++) {
        if (region.origin[axis] == UINT32_MAX)
            return fail(SHOAL_ERROR_RANGE, "a part of image '%s' passes the edge of its region",
                        desc->label);
        if ((uint64_t)region.origin[axis] + region.size[axis] > whole.size[axis])
            return fail(SHOAL_ERROR_RANGE,
                        "%" PRIu32 " texels from %c = %" PRIu32 " pass the edge of image '%s', "
                        "which has %" PRIu32 " at level %" PRIu32,
                        region.size[axis], "xyz"[axis], region.origin[axis], desc->label,
                        whole.size[axis], region.level);
    }
    return SHOAL_OK;
}

static uint64_t span_of_rows(shoal_region region, uint64_t pitch)
{
    uint64_t rows = row_count(region);
    return rows ? add_sizes(multiply_sizes(rows - 1, pitch), row_bytes(region)) : 0;
}

/* Checks a region and the `size` bytes that hold its rows, and gives a pitch of 0 its default. */
static shoal_status check_rows(const shoal_device *device, shoal_region region, uint64_t size,
                               uint64_t *pitch)
{
    TRY(check_region(device, region));
    const char *label = region.image->desc.label;
    *pitch = *pitch ? *pitch : row_bytes(region);
    if (*pitch < row_bytes(region))
        return fail(SHOAL_ERROR_INVALID,
                    "`row_pitch` is %" PRIu64 ", and a row of image '%s' takes %" PRIu64 " bytes",
                    *pitch, label, row_bytes(region));
    uint64_t needed = span_of_rows(region, *pitch);
    if (size < needed || needed == UINT64_MAX)
        return fail(SHOAL_ERROR_RANGE,
                    "%" PRIu64 " bytes were given, and the region of image '%s' takes %" PRIu64,
                    size, label, needed);
    return SHOAL_OK;
}

static shoal_status check_host_rows(const shoal_stream *stream, shoal_region region,
                                    const void *data, uint64_t size, uint64_t *pitch)
{
    TRY(check_rows(stream->device, region, size, pitch));
    if (row_count(region) && !data)
        return fail(SHOAL_ERROR_INVALID, "`data` is NULL");
    return SHOAL_OK;
}

static texel_place place_of(shoal_region region)
{
    const uint32_t *at = region.origin;
    return (texel_place){region.image->handle, region.level, {at[0], at[1], at[2]}};
}

typedef enum direction { INTO_IMAGE, OUT_OF_IMAGE } direction;

/* Copies between a region and the rows that start at `offset` in an allocation. */
static shoal_status record_rows(shoal_stream *stream, direction way, shoal_region region,
                                allocation *rows, uint64_t offset, uint64_t pitch)
{
    bool in = way == INTO_IMAGE;
    command_range ranges[2];
    ranges[in] = image_range(region, region, in ? USAGE_TEXELS_WRITE : USAGE_TEXELS_READ);
    ranges[!in] = allocation_range(rows, offset, span_of_rows(region, pitch),
                                   in ? USAGE_TEXELS_READ : USAGE_TEXELS_WRITE);
    texel_copy copy = {.size = {region.size[0], region.size[1], region.size[2]},
                       .row_length = (uint32_t)(pitch / region.image->format->texel_bytes)};
    *(in ? &copy.to : &copy.from) = place_of(region);
    return stream_record(stream, &(command){COMMAND_COPY_TEXELS, .ranges = ranges, .range_count = 2,
                                            .texels = copy});
}

/* The largest box of at most `bytes` that starts at one of a region's rows. */
static shoal_region piece_at(shoal_region whole, uint64_t row, uint64_t bytes)
{
    uint32_t height = whole.size[1];
    uint32_t y = (uint32_t)(row % height);
    uint32_t z = (uint32_t)(row / height);
    uint64_t rows = max_u64(bytes / row_bytes(whole), 1);
    if (y == 0 && rows >= height)
        return shoal_layers(whole, z, (uint32_t)min_u64(rows / height, whole.size[2] - z));
    return shoal_crop(shoal_layers(whole, z, 1), 0, y, whole.size[0],
                      (uint32_t)min_u64(rows, height - y));
}

static shoal_status deliver_rows(shoal_device *device, const epilogue *self)
{
    copy_rows_on_host(device, *(const host_copy *)self->data);
    return SHOAL_OK;
}

static shoal_status stage_piece(shoal_stream *stream, direction way, uint64_t whole_bytes,
                                shoal_region piece, uint8_t *data, uint64_t pitch)
{
    uint64_t row = row_bytes(piece);
    uint64_t size = row * row_count(piece);
    allocation *staging;
    TRY(take_staging(stream, way == INTO_IMAGE ? ZONE_UPLOAD : ZONE_HOST, whole_bytes, size,
                     &staging));
    TRY(record_rows(stream, way, piece, staging, 0, row));
    if (way == INTO_IMAGE) {
        copy_rows_on_host(stream->device, (host_copy){staging->host, data, size, row, row, pitch});
        return SHOAL_OK;
    }
    host_copy later = {data, staging->host, size, row, pitch, row};
    host_copy *kept = arena_copy(&stream->batch->memory, &later, sizeof later);
    return kept ? stream_add_epilogue(stream, (epilogue){deliver_rows, staging, size, kept})
                : fail_no_memory();
}

static shoal_status stage(shoal_stream *stream, direction way, shoal_region whole, uint8_t *data,
                          uint64_t pitch)
{
    uint64_t size = row_bytes(whole) * row_count(whole);
    uint64_t step = piece_size_for(size);
    for (uint64_t row = 0; row < row_count(whole);) {
        shoal_region piece = piece_at(whole, row, step);
        TRY(stage_piece(stream, way, size, piece, data + row * pitch, pitch));
        row += row_count(piece);
        if (size > step && stream->staged >= step / 2)
            TRY(stream_flush(stream));
    }
    return SHOAL_OK;
}

shoal_status shoal_image_write(shoal_stream *stream, shoal_region to, const void *data,
                               uint64_t size, uint64_t row_pitch)
{
    TRY(stream_begin(stream));
    shoal_status status = check_host_rows(stream, to, data, size, &row_pitch);
    if (status == SHOAL_OK && !stream->rehearsing)
        status = stage(stream, INTO_IMAGE, to, (uint8_t *)data, row_pitch);
    return stream_end(stream, error_context(status, "cannot write"));
}

static shoal_status start_read(shoal_stream *stream, shoal_region from, void *data, uint64_t size,
                               uint64_t pitch)
{
    TRY(error_context(check_host_rows(stream, from, data, size, &pitch), "cannot read"));
    TRY(stream_check_live(stream, "read"));
    return end_download(stream, stage(stream, OUT_OF_IMAGE, from, data, pitch));
}

shoal_status shoal_image_read_async(shoal_stream *stream, shoal_region from, void *data,
                                    uint64_t size, uint64_t row_pitch)
{
    TRY(stream_begin(stream));
    return stream_end(stream, start_read(stream, from, data, size, row_pitch));
}

shoal_status shoal_image_read(shoal_stream *stream, shoal_region from, void *data, uint64_t size,
                              uint64_t row_pitch)
{
    shoal_ticket end = {0};
    TRY(stream_begin(stream));
    shoal_status status = start_read(stream, from, data, size, row_pitch);
    if (status == SHOAL_OK)
        status = end_download(stream, shoal_submit(stream, &end));
    TRY(stream_end(stream, status));
    return shoal_ticket_wait(end, SHOAL_FOREVER);
}

static shoal_status copy_with_view(shoal_stream *stream, direction way, shoal_region region,
                                   shoal_view view, uint64_t pitch)
{
    TRY(view_check(stream->device, view, way == INTO_IMAGE ? VIEW_READ : VIEW_WRITTEN, "its view"));
    TRY(check_rows(stream->device, region, view_size(view), &pitch));
    const shoal_format_info *format = region.image->format;
    uint64_t unit = format->texel_bytes;
    uint64_t start_unit = format->depth ? 4 : unit;
    if (view.offset % start_unit)
        return fail(SHOAL_ERROR_INVALID,
                    "the view starts at byte %" PRIu64 " of buffer '%s', and %s needs a multiple "
                    "of %" PRIu64,
                    view.offset, view.buffer->label, format->name, start_unit);
    /* Vulkan limits the pitch to 31 bits. */
    if (pitch % unit || pitch > INT32_MAX)
        return fail(SHOAL_ERROR_INVALID,
                    "`row_pitch` is %" PRIu64 ", and must be a multiple of %" PRIu64 " below 2 GiB",
                    pitch, unit);
    if (row_count(region) == 0 || stream->rehearsing)
        return SHOAL_OK;
    return record_rows(stream, way, region, view.buffer->storage, view.offset, pitch);
}

shoal_status shoal_image_from_buffer(shoal_stream *stream, shoal_region to, shoal_view from,
                                     uint64_t row_pitch)
{
    TRY(stream_begin(stream));
    shoal_status status = copy_with_view(stream, INTO_IMAGE, to, from, row_pitch);
    return stream_end(stream, error_context(status, "cannot copy from a buffer"));
}

shoal_status shoal_image_to_buffer(shoal_stream *stream, shoal_view to, shoal_region from,
                                   uint64_t row_pitch)
{
    TRY(stream_begin(stream));
    shoal_status status = copy_with_view(stream, OUT_OF_IMAGE, from, to, row_pitch);
    return stream_end(stream, error_context(status, "cannot copy to a buffer"));
}

/* The two have the same size. */
static bool regions_overlap(shoal_region a, shoal_region b)
{
    bool meet = a.image == b.image && a.level == b.level;
    for (int axis = 0; axis < 3; axis++)
        meet &= max_u64(a.origin[axis], b.origin[axis]) <
                min_u64(a.origin[axis], b.origin[axis]) + a.size[axis];
    return meet;
}

static shoal_status copy_region(shoal_stream *stream, shoal_region to, shoal_region from)
{
    TRY(error_context(check_region(stream->device, to), "`to`"));
    TRY(error_context(check_region(stream->device, from), "`from`"));
    const shoal_image_desc *target = &to.image->desc;
    const shoal_image_desc *source = &from.image->desc;
    if (source->format != target->format || shape_axes(source->shape) != shape_axes(target->shape))
        return fail(SHOAL_ERROR_INVALID,
                    "image '%s' is %s %s and image '%s' is %s %s; go through a buffer",
                    source->label, shoal_shape_name(source->shape), from.image->format->name,
                    target->label, shoal_shape_name(target->shape), to.image->format->name);
    for (int axis = 0; axis < 3; axis++) {
        char axis_name = "xyz"[axis];
        if (from.size[axis] > to.size[axis])
            return fail(SHOAL_ERROR_RANGE,
                        "%" PRIu32 " texels along %c do not fit in a region of image '%s' that has "
                        "%" PRIu32,
                        from.size[axis], axis_name, target->label, to.size[axis]);
        to.size[axis] = from.size[axis];
    }
    if (regions_overlap(to, from))
        return fail(SHOAL_ERROR_INVALID, "the regions of image '%s' overlap", source->label);
    if (row_count(from) == 0 || stream->rehearsing)
        return SHOAL_OK;
    command_range ranges[] = {image_range(from, from, USAGE_TEXELS_READ),
                              image_range(to, to, USAGE_TEXELS_WRITE)};
    texel_copy copy = {place_of(from), place_of(to), {to.size[0], to.size[1], to.size[2]}};
    return stream_record(stream, &(command){COMMAND_COPY_TEXELS, .ranges = ranges, .range_count = 2,
                                            .texels = copy});
}

shoal_status shoal_image_copy(shoal_stream *stream, shoal_region to, shoal_region from)
{
    TRY(stream_begin(stream));
    return stream_end(stream, error_context(copy_region(stream, to, from), "cannot copy"));
}

/* Neither Vulkan nor OpenGL 4.3 clears part of an image, so a piece is copied in and repeated.
 * Where it can be, that is from the image itself, which a card does many times as fast. */
static shoal_status fill_region(shoal_stream *stream, shoal_region to, const void *texel)
{
    TRY(check_region(stream->device, to));
    if (!to.size[0] || !to.size[1] || !to.size[2] || stream->rehearsing)
        return SHOAL_OK;
    bool readable = !(to.image->piece.refused & USAGE_TEXELS_READ);
    uint64_t pitch = row_bytes(to);
    uint64_t size = pitch * row_count(piece_at(to, 0, readable ? FILL_SEED : STAGING_PIECE));
    allocation *seed;
    shoal_view bytes;
    TRY(stream_temporary(stream, ZONE_DEVICE, size, &seed));
    TRY(stream_view_of(stream, seed, size, &bytes));
    TRY(fill_bytes(stream, bytes, texel, to.image->format->texel_bytes));
    for (uint64_t row = 0; row < row_count(to);) {
        bool doubles = readable && row > 0;
        shoal_region piece = piece_at(to, row, doubles ? row * pitch : size);
        shoal_region filled = to;
        memcpy(filled.size, piece.size, sizeof filled.size);
        TRY(doubles ? copy_region(stream, piece, filled)
                    : record_rows(stream, INTO_IMAGE, piece, seed, 0, pitch));
        row += row_count(piece);
    }
    return SHOAL_OK;
}

shoal_status shoal_image_fill(shoal_stream *stream, shoal_region to, const void *texel)
{
    TRY(stream_begin(stream));
    return stream_end(stream, error_context(fill_region(stream, to, texel), "cannot fill"));
}
