#include "runtime/stream.h"

#include "runtime/buffer.h"
#include "runtime/profiler.h"

/* The first batch after a wait is short, to get the device started. Later ones grow, to spread the
 * cost of submitting while the device is busy anyway: at first by steps, since the device would
 * run out of work while the host records a batch twice as long, and then by doubling. */
enum { FIRST_BATCH_LIMIT = 8, DOUBLING_BATCH_LIMIT = 32, LAST_BATCH_LIMIT = 256 };

static size_t next_batch_limit(size_t limit)
{
    return limit < DOUBLING_BATCH_LIMIT ? limit + FIRST_BATCH_LIMIT
                                        : min_u64(2 * limit, LAST_BATCH_LIMIT);
}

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

void stream_discard(shoal_stream *stream)
{
    if (stream->diverted.live)
        batch_free(stream_restore(stream), stream->device);
    batch_clear(stream->batch);
}

void stream_destroy(shoal_stream *stream)
{
    shoal_device *device = stream->device;
    (void)stream_submit_if_using(stream, NULL);
    pthread_mutex_lock(&device->streams_lock);
    list_remove(&device->streams, &stream->link);
    pthread_mutex_unlock(&device->streams_lock);

    (void)queue_finish(device, stream->serial);
    stream_discard(stream);
    queue_return_batch(device, stream->batch);
    profiler_destroy(stream);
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
    if (!stream || stream_is_host(stream) || stream == stream->device->default_stream)
        return;
    shoal_device *device = stream->device;
    pthread_mutex_lock(&stream->lock);
    if (stream->diverted.live)
        stream_discard(stream);
    shoal_status status = stream_flush(stream);
    uint64_t serial = stream->serial;
    pthread_mutex_unlock(&stream->lock);
    /* A thread that an adopted context refuses leaves the stream, and its work, to the device. */
    if (status != SHOAL_ERROR_INVALID && queue_finish(device, serial) != SHOAL_ERROR_INVALID)
        stream_destroy(stream);
    device_release(device);
}

shoal_device *shoal_stream_device(const shoal_stream *stream)
{
    return stream ? stream->device : NULL;
}

shoal_stream_stats shoal_stream_get_stats(shoal_stream *stream)
{
    if (!stream || stream_is_host(stream))
        return (shoal_stream_stats){0};
    pthread_mutex_lock(&stream->lock);
    shoal_stream_stats stats = stream->stats;
    stats.scratch_bytes = scratch_size(&stream->scratch);
    stats.barriers += stream->batch->barriers;
    pthread_mutex_unlock(&stream->lock);
    return stats;
}

shoal_status stream_begin_anywhere(shoal_stream *stream)
{
    if (!stream)
        return fail(SHOAL_ERROR_INVALID, "the stream is NULL");
    if (stream_is_host(stream))
        return fail(SHOAL_ERROR_INVALID, "this call needs a device's stream, not a host stream");
    TRY(queue_check(stream->device));
    pthread_mutex_lock(&stream->lock);
    if (stream->depth++ == 0) {
        stream->call_start = batch_position(stream->batch);
        stream->call_scopes = stream->scopes;
    }
    return SHOAL_OK;
}

/* What keeps the stream from running its calls, or NULL. */
static const char *held_for(const shoal_stream *stream)
{
    if (stream->diverted.live)
        return "recording a graph";
    return stream->rehearsing ? "in a rehearsal" : NULL;
}

shoal_status stream_begin(shoal_stream *stream)
{
    TRY(stream_begin_anywhere(stream));
    /* Another thread cannot know that its call would not run. */
    if (!held_for(stream) || stream != stream->device->default_stream ||
        pthread_equal(stream->holder, pthread_self()))
        return SHOAL_OK;
    return stream_end(stream, fail(SHOAL_ERROR_INVALID,
                                   "the default stream is %s on another thread", held_for(stream)));
}

shoal_status stream_end(shoal_stream *stream, shoal_status status)
{
    if (--stream->depth == 0) {
        bool full =
            stream->batch->commands.count >= stream->batch_limit || stream->staged >= STAGING_PIECE;
        if (status == SHOAL_OK && full && !stream->diverted.live) {
            size_t limit = next_batch_limit(stream->batch_limit);
            status = stream_flush(stream);
            stream->batch_limit = limit;
        }
        if (status != SHOAL_OK) {
            batch_rewind(stream->batch, stream->call_start);
            stream->scopes = stream->call_scopes;
        }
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
    shoal_device *device = stream->device;
    batch *next;
    TRY(queue_take_batch(device, &next));
    const batch *replayed = stream->batch->replayed;
    uint64_t barriers = (replayed ? replayed : stream->batch)->barriers;
    uint64_t span = host_span_begin(device);
    stream->batch->stream = stream;
    shoal_status status = queue_submit(device, stream->batch, &stream->serial);
    host_span_end(device, span, "submit", stream->label);
    if (status != SHOAL_OK) {
        queue_return_batch(device, next);
        return status;
    }
    if (!replayed && next->recording && device->api->recording_prepare)
        device->api->recording_prepare(device->handle, next->recording);
    stream->batch = next;
    stream->stats.barriers += barriers;
    stream->stats.submissions++;
    return SHOAL_OK;
}

shoal_status stream_flush(shoal_stream *stream)
{
    if (stream->diverted.live)
        return stream_check_live(stream, "submit or wait");
    TRY(submit_setup(stream));
    if (stream->batch->commands.count || stream->batch->replayed)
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
    TRY(stream_begin_anywhere(stream));
    bool wanted = !stream->diverted.live && (!piece || batch_holds(stream->batch, piece));
    return stream_end(stream, wanted ? stream_flush(stream) : SHOAL_OK);
}

shoal_status stream_check_live(const shoal_stream *stream, const char *action)
{
    if (!held_for(stream))
        return SHOAL_OK;
    return fail(SHOAL_ERROR_INVALID, "cannot %s while stream '%s' is %s", action, stream->label,
                held_for(stream));
}

void stream_divert(shoal_stream *stream, batch *other)
{
    stream->holder = pthread_self();
    stream->diverted.live = stream->batch;
    stream->diverted.scratch = stream->scratch;
    stream->diverted.scope_depth = stream->scopes.depth;
    stream->batch = other;
    stream->scratch = (scratch_space){0};
}

batch *stream_restore(shoal_stream *stream)
{
    batch *other = stream->batch;
    scratch_release(stream);
    stream->batch = stream->diverted.live;
    stream->scratch = stream->diverted.scratch;
    stream->scopes.depth = stream->call_scopes.depth = stream->diverted.scope_depth;
    stream->diverted.live = NULL;
    stream->call_start = (batch_mark){0};
    stream->staged = 0;
    return other;
}

shoal_status stream_record(shoal_stream *stream, const command *next)
{
    bool marked = stream->profiling || next->kind == COMMAND_MARK;
    TRY(marked ? profiler_record(stream, next) : batch_add(stream->batch, next));
    stream->stats.dispatches += command_computes(next) && !stream->diverted.live;
    return SHOAL_OK;
}

shoal_status stream_add_epilogue(shoal_stream *stream, epilogue step)
{
    return array_push(&stream->batch->epilogues, step) ? SHOAL_OK : fail_no_memory();
}

shoal_status stream_allocate(shoal_stream *stream, heap_zone zone, uint64_t size,
                             allocation **piece)
{
    shoal_device *device = stream->device;
    shoal_status status = heap_allocate(&device->memory, zone, size, piece);
    if (status == SHOAL_ERROR_DEVICE_MEMORY) {
        TRY(queue_finish(device, device->queue.submitted));
        status = heap_allocate(&device->memory, zone, size, piece);
    }
    return queue_note(device, status);
}

shoal_status stream_temporary(shoal_stream *stream, heap_zone zone, uint64_t size,
                              allocation **piece)
{
    TRY(stream_allocate(stream, zone, size, piece));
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
