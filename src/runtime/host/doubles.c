/* Moving the host's doubles to and from views of f32. */
#include "runtime/host/call.h"

#include <math.h>

/* Halfway from the greatest float to the next power of two, where rounding reaches infinity. */
#define LEAST_OVERFLOW 0x1.ffffffp127

static shoal_status check_floats(shoal_stream *stream, shoal_view view, unsigned use,
                                 const char *name)
{
    if (stream_is_host(stream))
        TRY(array_check(view, name));
    TRY(view_check(stream->device, view, use, name));
    if (view.type != SHOAL_F32)
        return fail(SHOAL_ERROR_INVALID, "%s has type %s, but must be f32", name,
                    shoal_type_name(view.type));
    return SHOAL_OK;
}

static shoal_status check_overflow(const double *data, uint64_t length)
{
    for (uint64_t i = 0; i < length; i++)
        if (fabs(data[i]) >= LEAST_OVERFLOW && !isinf(data[i]))
            return fail(SHOAL_ERROR_RANGE, "element %" PRIu64 " is %g, which overflows f32", i,
                        data[i]);
    return SHOAL_OK;
}

shoal_status shoal_write_f64(shoal_stream *stream, shoal_view to, const double *data,
                             uint64_t length)
{
    REQUIRE(stream);
    TRY(check_floats(stream, to, VIEW_WRITTEN, "`to`"));
    if (length > to.length)
        return fail(SHOAL_ERROR_RANGE,
                    "cannot write %" PRIu64
                    " elements into a view of buffer '%s' that has %" PRIu64,
                    length, to.buffer->label, to.length);
    if (length == 0)
        return SHOAL_OK;
    REQUIRE(data);
    TRY(check_overflow(data, length));

    bool on_host = stream_is_host(stream);
    float *floats = on_host ? (float *)array_memory(to.offset) : malloc(length * sizeof *floats);
    if (!floats)
        return fail_no_memory();
    for (uint64_t i = 0; i < length; i++)
        floats[i] = (float)data[i];
    if (on_host)
        return SHOAL_OK;
    shoal_status status = shoal_write(stream, to, floats, length * sizeof *floats);
    free(floats);
    return status;
}

static shoal_status read_bytes(shoal_stream *stream, shoal_view from, void *data)
{
    if (!stream_is_host(stream))
        return shoal_read(stream, from, data);
    if (from.length)
        memmove(data, array_memory(from.offset), view_size(from));
    return SHOAL_OK;
}

shoal_status shoal_read_f64(shoal_stream *stream, shoal_view from, double *data)
{
    REQUIRE(stream);
    TRY(check_floats(stream, from, VIEW_MAY_BE_COUNTED, "`from`"));
    if (from.length)
        REQUIRE(data);
    if (from.count_buffer) {
        uint32_t count = 0;
        TRY(read_bytes(stream, view_count(from), &count));
        TRY(view_apply_count(&from, count));
    }
    /* The floats land at the start, and spread out from the last. */
    TRY(read_bytes(stream, from, data));
    for (uint64_t i = from.length; i-- > 0;) {
        float value;
        memcpy(&value, (const uint8_t *)data + i * sizeof value, sizeof value);
        data[i] = value;
    }
    return SHOAL_OK;
}
