#include "runtime/host/session.h"

static struct {
    pthread_mutex_t lock;
    list on_cpu, on_device; /* Those that are idle. */
    pool workers;
    crew threads;
} sessions = {.lock = PTHREAD_MUTEX_INITIALIZER};

static list *idle_list(shoal_place place)
{
    return place == SHOAL_PLACE_CPU ? &sessions.on_cpu : &sessions.on_device;
}

static void lock_sessions(void)
{
    pthread_mutex_lock(&sessions.lock);
}

static void unlock_sessions(void)
{
    pthread_mutex_unlock(&sessions.lock);
}

/* A child process has none of its parent's threads, and so no use of a driver either. */
static void after_fork(void)
{
    pool_init(&sessions.workers, sessions.threads.count - 1);
    sessions.on_device = (list){0};
    unlock_sessions();
}

static void start_workers(void)
{
    pool_init(&sessions.workers, default_worker_count());
    sessions.threads = (crew){&sessions.workers, sessions.workers.limit + 1};
    (void)pthread_atfork(lock_sessions, unlock_sessions, after_fork);
}

/* A device runs one submission at a time, so each session has its own, and they share workers. */
static shoal_status open_cpu(session *made)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_workers);
    TRY(shoal_device_open(&(shoal_device_desc){"cpu", .workers = SHOAL_NO_WORKERS}, &made->device));
    made->device->threads = sessions.threads;
    made->stream = shoal_device_stream(made->device);
    made->piece = (allocation){&made->memory, .references = 1};
    made->window = (shoal_buffer){made->device, &made->piece, .label = host_memory.label};
    return SHOAL_OK;
}

static shoal_status open_shared(session *made)
{
    TRY(shoal_device_open_shared(&made->device));
    return shoal_stream_create(made->device, &(shoal_stream_desc){"host"}, &made->stream);
}

static session *take_idle(shoal_place place)
{
    lock_sessions();
    session *found = list_item(idle_list(place)->first, session, link);
    if (found)
        list_remove(idle_list(place), &found->link);
    unlock_sessions();
    return found;
}

shoal_status session_take(shoal_place place, session **result)
{
    while ((*result = take_idle(place)) && (*result)->device->queue.lost)
        session_destroy(*result);
    if (*result)
        return SHOAL_OK;
    session *made = calloc(1, sizeof *made);
    if (!made)
        return fail_no_memory();
    made->place = place;
    shoal_status status = place == SHOAL_PLACE_CPU ? open_cpu(made) : open_shared(made);
    if (status == SHOAL_OK)
        *result = made;
    else
        session_destroy(made);
    return status;
}

void session_return(session *used)
{
    lock_sessions();
    list_insert(idle_list(used->place), NULL, &used->link);
    unlock_sessions();
}

void session_destroy(session *used)
{
    saved_error message = error_save(SHOAL_ERROR_INVALID);
    /* What a failed call has not submitted must not change its arrays now. */
    if (used->stream && stream_begin(used->stream) == SHOAL_OK) {
        stream_discard(used->stream);
        (void)stream_end(used->stream, SHOAL_OK);
    }
    shoal_stream_destroy(used->stream);
    shoal_buffer_destroy(used->pooled);
    if (used->device)
        heap_trim(&used->device->memory);
    shoal_device_close(used->device);
    free(used);
    (void)error_raise(&message);
    error_discard(&message);
}

void shoal_host_trim(void)
{
    for (session *idle;
         (idle = take_idle(SHOAL_PLACE_CPU)) || (idle = take_idle(SHOAL_PLACE_DEVICE));)
        session_destroy(idle);
}

shoal_status session_run_in_place(session *on, host_call *call)
{
    host_array *end = call->arrays + call->array_count;
    uint64_t low = (uintptr_t)on, high = low;
    for (const host_array *array = call->arrays; array < end; array++) {
        const shoal_view parts[] = {array->given, view_count(array->given)};
        for (const shoal_view *part = parts; part < parts + COUNT_OF(parts); part++) {
            if (!part->buffer || !part->length)
                continue;
            low = min_u64(low, part->offset);
            high = max_u64(high, part->offset + view_size(*part));
        }
    }
    low -= low % HEAP_GRANULE;
    on->memory = (backend_memory){high - low, array_memory(low), low};
    on->piece.host = on->memory.host;
    on->piece.size = on->window.size = on->memory.size;

    for (host_array *array = call->arrays; array < end; array++) {
        shoal_view *view = array->member;
        *view = array->given;
        view->buffer = &on->window;
        view->offset = view->length ? view->offset - low : 0;
        if (view->count_buffer) {
            view->count_buffer = &on->window;
            view->count_offset -= low;
        }
    }
    TRY(call->run(call, on->stream));
    return shoal_finish(on->stream);
}
