/* Putting marks round commands and scopes, and gathering their times. */
#include "runtime/profiler.h"

#include "runtime/stream.h"

#include <unistd.h>

/* Labels may be made up as a program runs, so those past this many share one name. */
enum { MOST_NAMES = 4096 };

/* Running out of memory here costs samples, not the work that they are of. */
static profile_name *intern(profiler *state, const char *string)
{
    profile_name *name = map_find(&state->by_text, string, strlen(string));
    if (name)
        return name;
    static const char overflow[] = "(other names)";
    if (state->names.count >= MOST_NAMES && string != overflow)
        return intern(state, overflow);
    name = arena_new(&state->memory, profile_name);
    if (!name || !(name->text = arena_string(&state->memory, string)) ||
        !array_reserve(&state->names, 1) ||
        !map_put(&state->by_text, name->text, strlen(string), name))
        return NULL;
    return state->names.items[state->names.count++] = name;
}

static void add_event(profiler *state, trace_event event)
{
    if (state->event_count >= SHOAL_TRACE_HISTORY)
        state->events.items[state->event_count++ % SHOAL_TRACE_HISTORY] = event;
    else
        state->event_count += array_push(&state->events, event);
}

static void add_sample(profile_name *name, uint64_t duration)
{
    if (name->count >= SHOAL_PROFILE_HISTORY)
        name->samples.items[name->count++ % SHOAL_PROFILE_HISTORY] = duration;
    else
        name->count += array_push(&name->samples, duration);
}

typedef struct timed_mark {
    profiler *state;
    uint64_t generation;
    const char *label;
    uint64_t time;
} timed_mark;

static shoal_status pass_mark(shoal_device *device, const epilogue *self)
{
    (void)device;
    const timed_mark *mark = self->data;
    profiler *state = mark->state;
    pthread_mutex_lock(&state->lock);
    int64_t offset = (int64_t)(clock_now() - mark->time);
    state->clock_offset = offset < state->clock_offset ? offset : state->clock_offset;
    if (mark->label) {
        state->open[state->depth++] =
            (struct open_mark){intern(state, mark->label), mark->generation, mark->time};
    } else {
        const struct open_mark *begun = &state->open[--state->depth];
        uint64_t duration = mark->time - min_u64(begun->start, mark->time);
        if (begun->name && begun->generation == state->generation) {
            add_sample(begun->name, duration);
            add_event(state, (trace_event){begun->name, NULL, begun->start, duration});
        }
    }
    pthread_mutex_unlock(&state->lock);
    return SHOAL_OK;
}

static shoal_status add_mark(shoal_stream *stream, const char *label, bool timed)
{
    command next = {COMMAND_MARK, .label = label};
    if (timed) {
        timed_mark *mark = arena_take(&stream->batch->memory, sizeof *mark);
        if (!mark)
            return fail_no_memory();
        *mark = (timed_mark){stream->profiler, stream->profiler->generation, label};
        TRY(stream_add_epilogue(stream, (epilogue){pass_mark, .data = mark}));
        next.time = &mark->time;
        if (label)
            batch_owe_barrier(stream->batch);
    }
    return batch_add(stream->batch, &next);
}

/* A scope's end is timed if its start was, whatever the profiler has been told in between. */
static shoal_status record_scope(shoal_stream *stream, const char *name, bool profiling)
{
    scope_stack *scopes = &stream->scopes;
    if (!name) {
        if (scopes->depth == (stream->diverted.live ? stream->diverted.scope_depth : 0))
            return fail(SHOAL_ERROR_INVALID, "stream '%s' has no scope to end", stream->label);
        return add_mark(stream, NULL, scopes->timed >> --scopes->depth & 1);
    }
    if (scopes->depth == SHOAL_MAX_SCOPE_DEPTH)
        return fail(SHOAL_ERROR_LIMIT, "scope '%s' passes the limit of %d nested scopes", name,
                    SHOAL_MAX_SCOPE_DEPTH);
    uint64_t bit = UINT64_C(1) << scopes->depth++;
    scopes->timed = profiling ? scopes->timed | bit : scopes->timed & ~bit;
    return add_mark(stream, name, profiling);
}

shoal_status profiler_record(shoal_stream *stream, const command *next)
{
    bool profiling = stream->profiling && !stream->diverted.live;
    if (next->kind == COMMAND_MARK)
        return record_scope(stream, next->label, profiling);
    if (!profiling)
        return batch_add(stream->batch, next);
    const char *unlabelled = next->kind == COMMAND_FILL ? "fill" : "copy";
    TRY(add_mark(stream, next->label ? next->label : unlabelled, true));
    TRY(batch_add(stream->batch, next));
    return add_mark(stream, NULL, true);
}

static shoal_status mark_scope(shoal_stream *stream, const char *name)
{
    if (stream->rehearsing)
        return SHOAL_OK;
    if (name && !(name = arena_string(&stream->batch->memory, name)))
        return fail_no_memory();
    return stream_record(stream, &(command){COMMAND_MARK, .label = name});
}

shoal_status shoal_scope_begin(shoal_stream *stream, const char *name)
{
    REQUIRE(name);
    TRY(stream_begin(stream));
    return stream_end(stream, mark_scope(stream, name));
}

shoal_status shoal_scope_end(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    return stream_end(stream, mark_scope(stream, NULL));
}

void host_span_record(shoal_device *device, uint64_t start, const char *activity, const char *name)
{
    trace_event event = {NULL, activity, start, clock_now() - start, (uint32_t)gettid()};
    pthread_mutex_lock(&device->profilers_lock);
    list_for_each (state, &device->profilers, profiler, link) {
        pthread_mutex_lock(&state->lock);
        if ((event.name = intern(state, name)))
            add_event(state, event);
        pthread_mutex_unlock(&state->lock);
    }
    pthread_mutex_unlock(&device->profilers_lock);
}

static void set_profiling(shoal_stream *stream, bool on)
{
    shoal_device *device = stream->device;
    if (stream->profiling == on)
        return;
    stream->profiling = on;
    pthread_mutex_lock(&device->profilers_lock);
    (on ? list_append : list_remove)(&device->profilers, &stream->profiler->link);
    device->profiler_count += on ? 1 : -1;
    pthread_mutex_unlock(&device->profilers_lock);
}

static shoal_status start_profiling(shoal_stream *stream)
{
    if (!stream->device->info.has_timer)
        return fail(SHOAL_ERROR_UNSUPPORTED, "device '%s' has no timer", stream->device->info.name);
    if (!stream->profiler) {
        profiler *state = malloc(sizeof *state);
        if (!state)
            return fail_no_memory();
        *state = (profiler){.lock = PTHREAD_MUTEX_INITIALIZER, .clock_offset = INT64_MAX};
        stream->profiler = state;
    }
    set_profiling(stream, true);
    return SHOAL_OK;
}

shoal_status shoal_profiler_start(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    return stream_end(stream, start_profiling(stream));
}

shoal_status shoal_profiler_stop(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    set_profiling(stream, false);
    return stream_end(stream, SHOAL_OK);
}

shoal_status shoal_profiler_reset(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    profiler *state = stream->profiler;
    if (state) {
        pthread_mutex_lock(&state->lock);
        state->generation++;
        state->events.count = state->event_count = 0;
        array_for_each (name, &state->names)
            (*name)->samples.count = (*name)->count = 0;
        pthread_mutex_unlock(&state->lock);
    }
    return stream_end(stream, SHOAL_OK);
}

void profiler_destroy(shoal_stream *stream)
{
    profiler *state = stream->profiler;
    if (!state)
        return;
    set_profiling(stream, false);
    array_for_each (name, &state->names)
        array_free(&(*name)->samples);
    array_free(&state->names);
    array_free(&state->events);
    map_free(&state->by_text);
    arena_free(&state->memory);
    pthread_mutex_destroy(&state->lock);
    free(state);
}
