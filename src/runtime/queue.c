#include "runtime/queue.h"

#include "runtime/interleave.h"
#include "runtime/profiler.h"
#include "runtime/stream.h"

/* A wait that sleeps in the driver wakes up to 150 microseconds late, so short ones poll. */
enum { SPIN_NS = 5000000 };

void queue_init(shoal_device *device)
{
    device->queue = (work_queue){.submit_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .retire_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
}

void queue_destroy(shoal_device *device)
{
    work_queue *queue = &device->queue;
    for (batch *work; (work = list_item(queue->spare.first, batch, link));) {
        list_remove(&queue->spare, &work->link);
        batch_free(work, device);
    }
    error_discard(&queue->loss);
    pthread_mutex_destroy(&queue->submit_lock);
    pthread_mutex_destroy(&queue->retire_lock);
    pthread_mutex_destroy(&queue->lock);
}

static bool lacks_its_driver(const shoal_device *device)
{
    return device_is_inherited(device) && !device_is_cpu(device);
}

shoal_status queue_check(shoal_device *device)
{
    if (lacks_its_driver(device))
        return fail(SHOAL_ERROR_DEVICE_LOST,
                    "device '%s' was opened before this process was forked, and a driver does not "
                    "survive that; fork first, or start a new program",
                    device->info.name);
    return device->queue.lost ? error_raise(&device->queue.loss) : SHOAL_OK;
}

shoal_status queue_note(shoal_device *device, shoal_status status)
{
    if (status != SHOAL_ERROR_DEVICE_LOST)
        return status;
    work_queue *queue = &device->queue;
    pthread_mutex_lock(&queue->lock);
    if (!queue->lost)
        queue->loss = error_save(error_context(status, "device '%s' is lost", device->info.name));
    queue->lost = true;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

shoal_status queue_take_batch(shoal_device *device, batch **work)
{
    work_queue *queue = &device->queue;
    pthread_mutex_lock(&queue->lock);
    *work = list_item(queue->spare.first, batch, link);
    if (*work)
        list_remove(&queue->spare, &(*work)->link);
    pthread_mutex_unlock(&queue->lock);
    return *work || (*work = calloc(1, sizeof **work)) ? SHOAL_OK : fail_no_memory();
}

void queue_return_batch(shoal_device *device, batch *work)
{
    batch_clear(work);
    pthread_mutex_lock(&device->queue.lock);
    list_insert(&device->queue.spare, NULL, &work->link);
    pthread_mutex_unlock(&device->queue.lock);
}

static const batch *contents_of(const batch *work)
{
    return work->replayed ? work->replayed : work;
}

static void run_epilogues(shoal_device *device, const batch *work)
{
    array_for_each (step, &contents_of(work)->epilogues) {
        shoal_status status = step->run(device, step);
        if (status == SHOAL_OK)
            continue;
        pthread_mutex_lock(&device->queue.lock);
        if (work->stream->fault.status == SHOAL_OK)
            work->stream->fault = error_save(status);
        pthread_mutex_unlock(&device->queue.lock);
    }
}

shoal_status queue_take_fault(shoal_stream *stream)
{
    pthread_mutex_lock(&stream->device->queue.lock);
    shoal_status status = error_raise(&stream->fault);
    error_discard(&stream->fault);
    pthread_mutex_unlock(&stream->device->queue.lock);
    return status;
}

/* The submissions up to `serial` have finished, or never will. */
static void retire(shoal_device *device, uint64_t serial)
{
    work_queue *queue = &device->queue;
    pthread_mutex_lock(&queue->retire_lock);
    while (queue->retired < serial) {
        batch *work = queue->running[(queue->retired + 1) % BACKEND_MAX_IN_FLIGHT];
        if (work->is_timed && !work->is_interleaved && !queue->lost &&
            device->api->read_times(device->handle, &work->sealed, work->recording) != SHOAL_OK)
            (void)queue_note(device, SHOAL_ERROR_DEVICE_LOST);
        if (!queue->lost)
            run_epilogues(device, work);
        queue_return_batch(device, work);
        queue->retired++;
    }
    pthread_mutex_unlock(&queue->retire_lock);
}

static shoal_status driver_wait(shoal_device *device, uint64_t serial, uint64_t timeout_ns,
                                bool *done)
{
    int64_t own = (int64_t)serial + device->queue.driver_lead;
    *done = own <= 0;
    return *done ? SHOAL_OK : device->api->wait(device->handle, (uint64_t)own, timeout_ns, done);
}

static shoal_status await(shoal_device *device, uint64_t serial, uint64_t deadline, bool *done)
{
    /* A software device needs the processor that polling would take. */
    uint64_t now = clock_now();
    uint64_t spin_end = device->info.kind == SHOAL_DEVICE_SOFTWARE ? 0 : now + SPIN_NS;
    for (*done = false; !*done && now < min_u64(spin_end, deadline); now = clock_now())
        TRY(driver_wait(device, serial, 0, done));
    if (*done)
        return SHOAL_OK;
    uint64_t left = deadline == SHOAL_FOREVER ? SHOAL_FOREVER : deadline - min_u64(now, deadline);
    return driver_wait(device, serial, left, done);
}

shoal_status queue_wait(shoal_device *device, uint64_t serial, uint64_t timeout_ns, bool *done)
{
    work_queue *queue = &device->queue;
    *done = true;
    if (serial <= queue->retired || lacks_its_driver(device))
        return queue_check(device);
    uint64_t deadline = add_sizes(clock_now(), timeout_ns);
    uint64_t span = timeout_ns ? host_span_begin(device) : 0;

    /* One at a time, so that the host works on each batch while the device runs the next. */
    for (uint64_t next; *done && (next = queue->retired + 1) <= serial;) {
        /* A wait that fails, unless it is only refused to this thread, leaves no way to learn what
         * has run, which is as good as a loss. */
        shoal_status status = queue->lost ? SHOAL_OK : await(device, next, deadline, done);
        if (status == SHOAL_ERROR_INVALID)
            return status;
        if (status != SHOAL_OK)
            (void)queue_note(device, SHOAL_ERROR_DEVICE_LOST);
        if (queue->lost) {
            /* Even then a driver holds on to its work until it is waited for, in finite time. */
            (void)driver_wait(device, next, SHOAL_FOREVER, done);
            *done = true;
        }
        if (*done)
            retire(device, next);
    }
    host_span_end(device, span, "wait", "for the device");
    return queue_check(device);
}

shoal_status queue_finish(shoal_device *device, uint64_t serial)
{
    bool done;
    return queue_wait(device, serial, SHOAL_FOREVER, &done);
}

shoal_status queue_encode(shoal_device *device, batch *work, bool after_others)
{
    const command_list *commands = batch_seal(work, after_others, device->shared);
    work->sealed.threads = device->threads;
    work->is_interleaved = must_interleave(device, work);
    if (work->is_interleaved)
        return queue_note(device, interleave_encode(device, work));
    return queue_note(device, device->api->encode(device->handle, commands, &work->recording));
}

static shoal_status submit_locked(shoal_device *device, batch *work, uint64_t serial)
{
    work_queue *queue = &device->queue;
    const batch *contents = contents_of(work);
    TRY(queue_finish(device, serial - min_u64(serial, BACKEND_MAX_IN_FLIGHT)));
    TRY(queue_note(device, contents->is_interleaved
                               ? interleave_submit(device, contents, serial)
                               : device->api->submit(device->handle, contents->recording,
                                                     serial + (uint64_t)queue->driver_lead)));
    batch_stamp(contents, work->stream, serial);
    queue->running[serial % BACKEND_MAX_IN_FLIGHT] = work;
    queue->submitted = serial;
    return SHOAL_OK;
}

shoal_status queue_submit(shoal_device *device, batch *work, uint64_t *serial)
{
    /* Submitting makes visible all that has finished, so only running work needs a barrier. */
    work_queue *queue = &device->queue;
    uint64_t before = queue->submitted;
    bool after_others = work->replayed || queue->retired < before;
    if (!work->replayed)
        TRY(queue_encode(device, work, after_others));

    pthread_mutex_lock(&queue->submit_lock);
    uint64_t next = queue->submitted + 1;
    bool overtaken = !after_others && next != before + 1;
    shoal_status status = overtaken ? queue_encode(device, work, true) : SHOAL_OK;
    if (status == SHOAL_OK)
        status = submit_locked(device, work, next);
    pthread_mutex_unlock(&queue->submit_lock);
    if (status == SHOAL_OK)
        *serial = next;
    return status;
}
