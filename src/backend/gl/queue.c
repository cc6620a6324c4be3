/* Submitting and waiting. OpenGL has no command buffers, so a recording is just its list. */
#include "backend/gl/gl.h"
#include "base/clock.h"

#include <sched.h>

struct backend_recording {
    const command_list *list;
};

shoal_status gl_encode(backend_device *device, const command_list *work,
                       backend_recording **recording)
{
    (void)device;
    if (!*recording && !(*recording = malloc(sizeof **recording)))
        return fail_no_memory();
    (*recording)->list = work;
    return SHOAL_OK;
}

void gl_recording_destroy(backend_device *device, backend_recording *recording)
{
    (void)device;
    free(recording);
}

shoal_status gl_check(backend_device *device, const char *doing)
{
    /* The error flags of an adopted context are the application's, and reading one clears it. */
    GLenum error = device->adopted ? GL_NO_ERROR : device->gl.GetError();
    if (error == GL_CONTEXT_LOST ||
        (device->gl.GetGraphicsResetStatus && device->gl.GetGraphicsResetStatus() != GL_NO_ERROR))
        return fail(SHOAL_ERROR_DEVICE_LOST, "the context was reset while %s", doing);
    if (error == GL_OUT_OF_MEMORY)
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "the device is out of memory while %s", doing);
    return error ? fail(SHOAL_ERROR_DRIVER, "OpenGL gave error %#x while %s", error, doing)
                 : SHOAL_OK;
}

/* After a failure nothing is known of what has run, which is as good as a loss. */
static void note(backend_device *device, shoal_status status)
{
    if (status != SHOAL_OK && !device->lost) {
        device->loss = error_save(SHOAL_ERROR_DEVICE_LOST);
        device->lost = true;
    }
}

void gl_start_submissions(backend_device *device)
{
    while (device->started < device->submitted) {
        size_t slot = ++device->started % BACKEND_MAX_IN_FLIGHT;
        device->fences[slot] = NULL;
        if (device->lost)
            continue;
        if (!gl_uses(device, SHOAL_FEATURE_BUFFER_STORAGE))
            gl_mirrors_upload(device, device->lists[slot], device->started);
        note(device, gl_run_commands(device, device->lists[slot]));
        device->fences[slot] = device->gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        device->gl.Flush();
        note(device, gl_check(device, "submitting work"));
    }
}

static shoal_status download_oldest(backend_device *device, void *unused)
{
    (void)unused;
    return gl_mirrors_download(device,
                               device->lists[(device->finished + 1) % BACKEND_MAX_IN_FLIGHT]);
}

static shoal_status take_results(backend_device *device, size_t slot)
{
    TRY(gl_check(device, "running work"));
    gl_collect_times(device, device->lists[slot]);
    if (gl_uses(device, SHOAL_FEATURE_BUFFER_STORAGE))
        return SHOAL_OK;
    return device->adopted ? gl_call(device, download_oldest, NULL) : download_oldest(device, NULL);
}

bool gl_finish_oldest(backend_device *device, uint64_t timeout_ns)
{
    size_t slot = (device->finished + 1) % BACKEND_MAX_IN_FLIGHT;
    if (!device->lost) {
        GLenum result = device->gl.ClientWaitSync(device->fences[slot], 0, timeout_ns);
        if (result == GL_TIMEOUT_EXPIRED)
            return false;
        note(device, result == GL_WAIT_FAILED ? fail(SHOAL_ERROR_DRIVER, "glClientWaitSync failed")
                                              : take_results(device, slot));
    }
    device->finished++;
    if (device->thread.sleeping_waiters) {
        pthread_mutex_lock(&device->thread.lock);
        pthread_cond_broadcast(&device->thread.work_done);
        pthread_mutex_unlock(&device->thread.lock);
    }
    device->gl.DeleteSync(device->fences[slot]);
    return true;
}

static shoal_status start_as_guest(backend_device *device, void *unused)
{
    (void)unused;
    gl_start_submissions(device);
    return SHOAL_OK;
}

static shoal_status link_programs(backend_device *device, const command_list *work)
{
    for (const command *next = work->commands; next < work->commands + work->count; next++)
        if (next->kind == COMMAND_DISPATCH)
            TRY(gl_pipeline_ready(device, next->dispatch.pipeline));
    return SHOAL_OK;
}

shoal_status gl_submit(backend_device *device, backend_recording *recording, uint64_t serial)
{
    const command_list *commands = recording->list;
    if (device->adopted) {
        TRY(gl_check_reachable(device));
        TRY(link_programs(device, commands));
    }
    device->lists[serial % BACKEND_MAX_IN_FLIGHT] = commands;
    device->submitted = serial;
    if (device->adopted) {
        gl_units units = gl_units_of(commands);
        return gl_run_as_guest(device, &units, start_as_guest, NULL);
    }
    gl_thread_wake(device);
    return SHOAL_OK;
}

static bool has_ended(const backend_device *device, uint64_t serial)
{
    /* Even after a loss, the thread must be done with the list before its memory is let go. */
    return device->finished >= serial;
}

static void sleep_until_ended(backend_device *device, uint64_t serial, uint64_t deadline)
{
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    gl_thread *thread = &device->thread;
    pthread_mutex_lock(&thread->lock);
    thread->sleeping_waiters++;
    while (!has_ended(device, serial) &&
           pthread_cond_timedwait(&thread->work_done, &thread->lock, &until) == 0)
        continue;
    thread->sleeping_waiters--;
    pthread_mutex_unlock(&thread->lock);
}

static shoal_status wait_as_guest(backend_device *device, uint64_t serial, uint64_t deadline)
{
    TRY(gl_check_reachable(device));
    while (!has_ended(device, serial)) {
        uint64_t left = deadline - min_u64(clock_now(), deadline);
        if (!gl_finish_oldest(device, min_u64(left, NS_PER_SECOND)) && left == 0)
            break;
    }
    return SHOAL_OK;
}

shoal_status gl_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done)
{
    uint64_t deadline = timeout_ns ? add_sizes(clock_now(), timeout_ns) : 0;
    *done = false;
    if (device->adopted)
        TRY(wait_as_guest(device, serial, deadline));
    else if (timeout_ns)
        sleep_until_ended(device, serial, deadline);
    else if (!device->thread.spins)
        sched_yield(); /* A caller that polls may have the processor that the thread needs. */
    *done = has_ended(device, serial);
    return *done && device->lost ? error_raise(&device->loss) : SHOAL_OK;
}
