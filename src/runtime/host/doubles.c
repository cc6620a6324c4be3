/* Moving the host's doubles to and from views of f32. */
#include "runtime/host/call.h"
#include "runtime/transfer.h"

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

enum { STEP = 1 << 14 };

typedef struct conversion {
    void *to;
    const void *from;
    size_t length;
    atomic_bool overflows;
} conversion;

/* A host stream has no device, and so no workers. */
static void convert(const shoal_device *device, void (*step)(void *user, size_t index),
                    conversion *job)
{
    crew threads = device ? device->threads : (crew){.count = 1};
    threads.count = (unsigned)min_u64(threads.count, job->length / STEP / 2 + 1);
    crew_for(threads, divide_up(job->length, STEP), step, job);
}

static size_t step_end(const conversion *job, size_t index)
{
    return min_u64((index + 1) * STEP, job->length);
}

static bool overflows(double value)
{
    return fabs(value) >= LEAST_OVERFLOW && !isinf(value);
}

static void check_step(void *user, size_t index)
{
    conversion *job = user;
    const double *from = job->from;
    for (size_t i = index * STEP, end = step_end(job, index); i < end; i++) {
        if (overflows(from[i])) {
            job->overflows = true;
            return;
        }
    }
}

static void narrow_step(void *user, size_t index)
{
    const conversion *job = user;
    const double *from = job->from;
    float *to = job->to;
    for (size_t i = index * STEP, end = step_end(job, index); i < end; i++)
        to[i] = (float)from[i];
}

static void widen_step(void *user, size_t index)
{
    const conversion *job = user;
    const uint8_t *from = job->from;
    double *to = job->to;
    for (size_t i = index * STEP, end = step_end(job, index); i < end; i++) {
        float value;
        memcpy(&value, from + i * sizeof value, sizeof value);
        to[i] = value;
    }
}

static shoal_status check_overflow(const shoal_device *device, const double *data, uint64_t length)
{
    conversion job = {.from = data, .length = length};
    convert(device, check_step, &job);
    for (uint64_t i = 0; job.overflows && i < length; i++)
        if (overflows(data[i]))
            return fail(SHOAL_ERROR_RANGE, "element %" PRIu64 " is %g, which overflows f32", i,
                        data[i]);
    return SHOAL_OK;
}

static void narrowed(shoal_device *device, void *to, const void *data, uint64_t first,
                     uint64_t size)
{
    convert(device, narrow_step,
            &(conversion){to, (const double *)data + first / sizeof(float), size / sizeof(float)});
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
    TRY(check_overflow(stream->device, data, length));

    uint64_t size = length * sizeof(float);
    if (stream_is_host(stream)) {
        narrowed(NULL, array_memory(to.offset), data, 0, size);
        return SHOAL_OK;
    }
    TRY(stream_begin(stream));
    return stream_end(stream, write_from(stream, to, narrowed, data, size));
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
    /* The floats land at the start. The doubles of their upper half lie past them all, so that
     * half can be spread out in any order, and then the upper half of the rest. */
    TRY(read_bytes(stream, from, data));
    for (uint64_t end = from.length, start; end > 0; end = start) {
        start = end == 1 ? 0 : divide_up(end, 2);
        convert(stream->device, widen_step,
                &(conversion){data + start, (uint8_t *)data + start * sizeof(float), end - start});
    }
    return SHOAL_OK;
}
