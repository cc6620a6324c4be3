/* A profiler's measurements as figures, as a table and as a trace. */
#include "runtime/profiler.h"

#include "compile/characters.h"
#include "runtime/stream.h"

typedef struct profile {
    shoal_profile public;
    arena memory;
    text table;
} profile;

/* Takes in the work that has finished, and gives the stream's profiler, locked. */
static shoal_status lock_profiler(shoal_stream *stream, profiler **state)
{
    REQUIRE(stream);
    if (stream_is_host(stream))
        return fail(SHOAL_ERROR_INVALID, "a host stream has no profiler");
    if (!(*state = stream->profiler))
        return fail(SHOAL_ERROR_INVALID, "the profiler of stream '%s' was never started",
                    stream->label);
    bool done;
    TRY(queue_wait(stream->device, stream->device->queue.submitted, 0, &done));
    pthread_mutex_lock(&(*state)->lock);
    return SHOAL_OK;
}

static int compare_samples(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static shoal_timing summarise(const profile_name *name)
{
    uint64_t sorted[SHOAL_PROFILE_HISTORY];
    size_t count = name->samples.count;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sorted[i] = name->samples.items[i];
    qsort(sorted, count, sizeof *sorted, compare_samples);
    return (shoal_timing){.samples = name->count,
                          .last_ns = name->samples.items[(name->count - 1) % SHOAL_PROFILE_HISTORY],
                          .mean_ns = sum / max_u64(count, 1),
                          .median_ns = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                          .min_ns = sorted[0],
                          .max_ns = sorted[count - 1]};
}

static bool gather_timings(const profiler *state, profile *result)
{
    shoal_timing *timings = arena_new_array(&result->memory, shoal_timing, state->names.count);
    result->public.timings = timings;
    for (size_t i = 0; timings && i < state->names.count; i++) {
        const profile_name *name = state->names.items[i];
        if (name->samples.count == 0)
            continue;
        shoal_timing *timing = &timings[result->public.count++];
        *timing = summarise(name);
        if (!(timing->name = arena_string(&result->memory, name->text)))
            return false;
    }
    return timings != NULL;
}

/* By integers, since a locale may put a comma in a printed float. */
static void print_microseconds(text *to, int width, uint64_t ns)
{
    text_printf(to, "%*" PRIu64 ".%03u", width, ns / 1000, (unsigned)(ns % 1000));
}

static bool print_table(profile *result)
{
    text *table = &result->table;
    text_printf(table, "%9s%13s%13s%13s%13s%13s  %s\n", "count", "last us", "mean us", "median us",
                "min us", "max us", "name");
    for (size_t i = 0; i < result->public.count; i++) {
        const shoal_timing *row = &result->public.timings[i];
        const uint64_t times[] = {row->last_ns, row->mean_ns, row->median_ns, row->min_ns,
                                  row->max_ns};
        text_printf(table, "%9" PRIu64, row->samples);
        for (size_t j = 0; j < COUNT_OF(times); j++)
            print_microseconds(table, 9, times[j]);
        text_printf(table, "  %s\n", row->name);
    }
    result->public.table = text_string(table);
    return !table->failed;
}

shoal_status shoal_profiler_collect(shoal_stream *stream, shoal_profile **public)
{
    REQUIRE(public);
    *public = NULL;
    profiler *state;
    TRY(lock_profiler(stream, &state));
    profile *result = calloc(1, sizeof *result);
    bool made = result && gather_timings(state, result);
    pthread_mutex_unlock(&state->lock);
    if (!made || !print_table(result)) {
        shoal_profile_destroy((shoal_profile *)result);
        return fail_no_memory();
    }
    *public = &result->public;
    return SHOAL_OK;
}

void shoal_profile_destroy(shoal_profile *public)
{
    if (!public)
        return;
    profile *result = CONTAINER_OF(public, profile, public);
    arena_free(&result->memory);
    text_free(&result->table);
    free(result);
}

enum { HOST_PROCESS = 1, DEVICE_PROCESS = 2 };

/* The inside of a JSON string. A byte that is not UTF-8, as in a file's name, stands for its
 * character in Latin-1. */
static void print_escaped(text *to, const char *string)
{
    for (const char *at = string; *at;) {
        unsigned char byte = (unsigned char)*at;
        bool is_special = byte < ' ' || byte == '"' || byte == '\\';
        unsigned length = byte < 0x80 ? !is_special : utf8_decode(at, &(uint32_t){0});
        if (length)
            text_append(to, at, length);
        else
            text_printf(to, "\\u%04x", byte);
        at += max_u64(length, 1);
    }
}

static void print_track_name(text *to, const char *kind, int process, const char *name)
{
    text_printf(to, "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":0,\"args\":{\"name\":\"",
                kind, process);
    print_escaped(to, name);
    text_printf(to, "\"}}");
}

static void print_event(text *to, const trace_event *event, int64_t clock_offset)
{
    bool on_host = event->activity != NULL;
    text_printf(to,
                ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%" PRIu32 ",\"name\":\"%s%s",
                on_host ? event->activity : "device", on_host ? HOST_PROCESS : DEVICE_PROCESS,
                event->thread, on_host ? event->activity : "", on_host ? " " : "");
    print_escaped(to, event->name->text);
    text_printf(to, "\",\"ts\":");
    print_microseconds(to, 0, event->start + (on_host ? 0 : (uint64_t)clock_offset));
    text_printf(to, ",\"dur\":");
    print_microseconds(to, 0, event->duration);
    text_printf(to, "}");
}

shoal_status shoal_profiler_write_trace(shoal_stream *stream, FILE *file)
{
    REQUIRE(file);
    profiler *state;
    TRY(lock_profiler(stream, &state));
    text trace = {0};
    text_printf(&trace, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    print_track_name(&trace, "process", HOST_PROCESS, "Host");
    text_printf(&trace, ",\n");
    print_track_name(&trace, "process", DEVICE_PROCESS, stream->device->info.name);
    text_printf(&trace, ",\n");
    print_track_name(&trace, "thread", DEVICE_PROCESS, stream->label);

    /* Events are kept as they end. Newest first puts a scope before what it starts together with.
     */
    for (size_t i = 1; i <= state->events.count; i++)
        print_event(&trace, &state->events.items[(state->event_count - i) % SHOAL_TRACE_HISTORY],
                    state->clock_offset);
    pthread_mutex_unlock(&state->lock);
    text_printf(&trace, "\n]}\n");

    shoal_status status = SHOAL_OK;
    if (trace.failed)
        status = fail_no_memory();
    else if (fwrite(trace.items, 1, trace.count, file) != trace.count || fflush(file) != 0)
        status = fail(SHOAL_ERROR_FILE, "cannot write the trace: %m");
    text_free(&trace);
    return status;
}
