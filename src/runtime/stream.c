#include "runtime/stream.h"

#include "runtime/buffer.h"

/* The first batch after a wait is short, to get the device started. Later ones grow, to spread the
 * cost of submitting while the device is busy anyway. */
enum { FIRST_BATCH_LIMIT = 16, LAST_BATCH_LIMIT = 128 };

shoal_status stream_create(shoal_device *device, const char *label, shoal_stream **result)
{
    size_t label_size = strlen(label) + 1;
    shoal_stream *stream = calloc(1, sizeof *stream + label_size);
    if (!stream)
        return fail_no_memory();
    shoal_status status = queue_take_batch(device, &stream->batch);
    if (status != SHOAL_OK) {
        free(stream);
        return status;
    }
    stream->device = device;
    stream->label = memcpy(stream + 1, label, label_size);
    stream->batch_limit = FIRST_BATCH_LIMIT;

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&stream->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);

    pthread_mutex_lock(&device->streams_lock);
    list_append(&device->streams, &stream->link);
    pthread_mutex_unlock(&device->streams_lock);
    *result = stream;
    return SHOAL_OK;
}

void stream_destroy(shoal_stream *stream)
{
    if (!stream)
        return;
    shoal_device *device = stream->device;
    (void)stream_submit_if_using(stream, NULL);
    pthread_mutex_lock(&device->streams_lock);
    list_remove(&device->streams, &stream->link);
    pthread_mutex_unlock(&device->streams_lock);

    (void)queue_finish(device, stream->serial);
    queue_return_batch(device, stream->batch);
    scratch_release(stream);
    arena_free(&stream->call_memory);
    error_discard(&stream->fault);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}

shoal_status shoal_stream_create(shoal_device *device, const shoal_stream_desc *desc,
                                 shoal_stream **stream)
{
    REQUIRE(stream);
    *stream = NULL;
    REQUIRE(device);
    if (desc)
        REQUIRE_DESC(desc);
    TRY(queue_check(device));
    TRY(stream_create(device, desc && desc->label ? desc->label : "unnamed", stream));
    device_retain(device);
    return SHOAL_OK;
}

void shoal_stream_destroy(shoal_stream *stream)
{
    if (!stream || stream == stream->device->default_stream)
        return;
    shoal_device *device = stream->device;
    stream_destroy(stream);
    device_release(device);
}

shoal_device *shoal_stream_device(const shoal_stream *stream)
{
    return stream ? stream->device : NULL;
}

shoal_stream_stats shoal_stream_get_stats(shoal_stream *stream)
{
    if (!stream)
        return (shoal_stream_stats){0};
    pthread_mutex_lock(&stream->lock);
    shoal_stream_stats stats = stream->stats;
    stats.barriers += stream->batch->barriers;
    pthread_mutex_unlock(&stream->lock);
    return stats;
}

shoal_status stream_begin(shoal_stream *stream)
{
    if (!stream)
        return fail(SHOAL_ERROR_INVALID, "the stream is NULL");
    TRY(queue_check(stream->device));
    pthread_mutex_lock(&stream->lock);
    if (stream->depth++ == 0)
        stream->call_start = batch_position(stream->batch);
    return SHOAL_OK;
}

shoal_status stream_end(shoal_stream *stream, shoal_status status)
{
    if (--stream->depth == 0) {
        bool full = stream->batch->commands.count >= stream->batch_limit;
        if (status == SHOAL_OK && (full || stream->staged >= STAGING_PIECE)) {
            size_t limit = min_u64(2 * stream->batch_limit, LAST_BATCH_LIMIT);
            status = stream_flush(stream);
            stream->batch_limit = limit;
        }
        if (status != SHOAL_OK)
            batch_rewind(stream->batch, stream->call_start);
        scratch_end_call(&stream->scratch, status != SHOAL_OK);
        arena_reset(&stream->call_memory);
    }
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static shoal_status submit_setup(shoal_stream *stream)
{
    shoal_device *device = stream->device;
    if (stream == device->setup_stream || !device->setup_pending)
        return SHOAL_OK;
    TRY(stream_begin(device->setup_stream));
    shoal_status status = stream_flush(device->setup_stream);
    device->setup_pending = status != SHOAL_OK;
    stream->serial = max_u64(stream->serial, device->setup_stream->serial);
    return stream_end(device->setup_stream, status);
}

static shoal_status submit_batch(shoal_stream *stream)
{
    batch *next;
    TRY(queue_take_batch(stream->device, &next));
    uint64_t barriers = stream->batch->barriers;
    stream->batch->stream = stream;
    shoal_status status = queue_submit(stream->device, stream->batch, &stream->serial);
    if (status != SHOAL_OK) {
        queue_return_batch(stream->device, next);
        return status;
    }
    stream->batch = next;
    stream->stats.barriers += barriers;
    stream->stats.submissions++;
    return SHOAL_OK;
}

shoal_status stream_flush(shoal_stream *stream)
{
    TRY(submit_setup(stream));
    if (stream->batch->commands.count)
        TRY(submit_batch(stream));
    else
        batch_clear(stream->batch);
    stream->call_start = (batch_mark){0};
    stream->batch_limit = FIRST_BATCH_LIMIT;
    stream->staged = 0;
    return SHOAL_OK;
}

shoal_status stream_submit_if_using(shoal_stream *stream, const allocation *piece)
{
    TRY(stream_begin(stream));
    bool wanted = !piece || batch_holds(stream->batch, piece);
    return stream_end(stream, wanted ? stream_flush(stream) : SHOAL_OK);
}

shoal_status stream_record(shoal_stream *stream, const command *next)
{
    TRY(batch_add(stream->batch, next));
    stream->stats.dispatches += next->kind == COMMAND_DISPATCH;
    return SHOAL_OK;
}

shoal_status stream_add_epilogue(shoal_stream *stream, epilogue step)
{
    return array_push(&stream->batch->epilogues, step) ? SHOAL_OK : fail_no_memory();
}

shoal_status stream_temporary(shoal_stream *stream, heap_zone zone, uint64_t size,
                              allocation **piece)
{
    TRY(queue_note(stream->device, heap_allocate(&stream->device->memory, zone, size, piece)));
    stream->staged += size;
    shoal_status status = batch_hold(stream->batch, *piece);
    allocation_release(*piece);
    return status;
}

shoal_status stream_view_of(shoal_stream *stream, allocation *piece, uint64_t size,
                            shoal_view *view)
{
    shoal_buffer *buffer = arena_take(&stream->call_memory, sizeof *buffer);
    if (!buffer)
        return fail_no_memory();
    *buffer = (shoal_buffer){stream->device, piece, size, .label = "scratch"};
    *view = shoal_buffer_view(buffer);
    return SHOAL_OK;
}
