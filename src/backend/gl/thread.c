/* The thread that a context is current on. Making a context current for each call would cost more
 * than a whole round trip, and would disturb any context that the caller has. */
#include "backend/gl/gl.h"
#include "base/clock.h"

#include <signal.h>

/* After its last work the thread polls for this long, since waking takes tens of microseconds. */
enum { SPIN_NS = 1000000 };

/* Nothing can interrupt a wait for a fence, so new work may be kept waiting for this long. */
enum { FENCE_SLICE_NS = 200000 };

void gl_thread_init(backend_device *device)
{
    gl_thread *thread = &device->thread;
    *thread = (gl_thread){.id = pthread_self(),
                          .caller_lock = PTHREAD_MUTEX_INITIALIZER,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work_arrived = PTHREAD_COND_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&thread->work_done, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void delete_object(const gl_functions *gl, const gl_object *object)
{
    if (object->type == GL_PROGRAM)
        gl->DeleteProgram(object->name);
    else if (object->type == GL_BUFFER)
        gl->DeleteBuffers(1, &object->name);
    else if (object->type == GL_TEXTURE)
        gl->DeleteTextures(1, &object->name);
    else
        gl->DeleteSamplers(1, &object->name);
}

static void empty_garbage(backend_device *device, bool in_context)
{
    pthread_mutex_lock(&device->thread.lock);
    list_link *next = device->garbage.first;
    device->garbage = (list){0};
    pthread_mutex_unlock(&device->thread.lock);
    for (gl_object *object; (object = list_item(next, gl_object, link));) {
        next = next->next;
        if (in_context)
            delete_object(&device->gl, object);
        free(object->holder);
    }
}

void gl_collect_garbage(backend_device *device)
{
    empty_garbage(device, true);
}

void gl_discard(backend_device *device, gl_object *object, void *holder)
{
    if (object->borrowed || !object->name) {
        free(holder);
        return;
    }
    object->holder = holder;
    pthread_mutex_lock(&device->thread.lock);
    list_append(&device->garbage, &object->link);
    device->thread.has_chores = true;
    pthread_mutex_unlock(&device->thread.lock);
    if (!device->adopted)
        gl_thread_wake(device);
    else if (gl_is_reachable(device))
        gl_collect_garbage(device);
}

void gl_thread_wake(backend_device *device)
{
    if (!device->thread.sleeping)
        return;
    pthread_mutex_lock(&device->thread.lock);
    pthread_cond_signal(&device->thread.work_arrived);
    pthread_mutex_unlock(&device->thread.lock);
}

static bool has_work(const backend_device *device)
{
    return device->submitted > device->started || device->thread.has_chores;
}

/* Watches the submissions that are running until more work arrives. */
static void await_work(backend_device *device)
{
    gl_thread *thread = &device->thread;
    uint64_t patience = thread->spins ? SPIN_NS : 0;
    uint64_t last_work = clock_now();
    while (!has_work(device)) {
        bool spinning = clock_now() - last_work < patience;
        if (device->finished < device->started) {
            if (gl_finish_oldest(device, spinning ? 0 : FENCE_SLICE_NS))
                last_work = clock_now();
        } else if (!spinning) {
            pthread_mutex_lock(&thread->lock);
            for (thread->sleeping = true; !has_work(device);)
                pthread_cond_wait(&thread->work_arrived, &thread->lock);
            thread->sleeping = false;
            pthread_mutex_unlock(&thread->lock);
        }
    }
}

/* Gives whether the thread is to go on. */
static bool do_chores(backend_device *device)
{
    gl_thread *thread = &device->thread;
    pthread_mutex_lock(&thread->lock);
    thread->has_chores = false;
    gl_task *task = thread->task;
    bool stopping = thread->stopping;
    pthread_mutex_unlock(&thread->lock);

    gl_collect_garbage(device);
    if (task) {
        saved_error result = error_save(task(device, thread->task_data));
        pthread_mutex_lock(&thread->lock);
        thread->task_result = result;
        thread->task = NULL;
        pthread_cond_broadcast(&thread->work_done);
        pthread_mutex_unlock(&thread->lock);
    }
    return !stopping;
}

static void *serve(void *argument)
{
    backend_device *device = argument;
    do {
        await_work(device);
        gl_start_submissions(device);
    } while (!device->thread.has_chores || do_chores(device));
    egl_destroy_context(device);
    return NULL;
}

shoal_status gl_thread_start(backend_device *device)
{
    /* The program's signals are not for this thread. A driver's own faults are. */
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    device->thread.started = pthread_create(&device->thread.id, NULL, serve, device) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return device->thread.started
               ? SHOAL_OK
               : fail(SHOAL_ERROR_UNSUPPORTED, "no thread could be started for the context");
}

void gl_thread_destroy(backend_device *device)
{
    gl_thread *thread = &device->thread;
    if (thread->started) {
        pthread_mutex_lock(&thread->lock);
        thread->has_chores = thread->stopping = true;
        pthread_mutex_unlock(&thread->lock);
        gl_thread_wake(device);
        pthread_join(thread->id, NULL);
    }
    empty_garbage(device, false);
    pthread_mutex_destroy(&thread->caller_lock);
    pthread_mutex_destroy(&thread->lock);
    pthread_cond_destroy(&thread->work_arrived);
    pthread_cond_destroy(&thread->work_done);
}

bool gl_is_reachable(const backend_device *device)
{
    return !device->adopted || pthread_equal(device->thread.id, pthread_self());
}

shoal_status gl_check_reachable(const backend_device *device)
{
    return gl_is_reachable(device)
               ? SHOAL_OK
               : fail(SHOAL_ERROR_INVALID,
                      "an adopted OpenGL context can be used only on the thread that adopted it");
}

shoal_status gl_call(backend_device *device, gl_task *task, void *data)
{
    if (device->adopted) {
        static const gl_units one_texture = {{[SHOAL_BINDING_SAMPLED_TEXTURE] = 1}};
        TRY(gl_check_reachable(device));
        return gl_run_as_guest(device, &one_texture, task, data);
    }
    gl_thread *thread = &device->thread;
    pthread_mutex_lock(&thread->caller_lock);
    pthread_mutex_lock(&thread->lock);
    thread->task = task;
    thread->task_data = data;
    thread->has_chores = true;
    pthread_cond_signal(&thread->work_arrived);
    while (thread->task)
        pthread_cond_wait(&thread->work_done, &thread->lock);
    saved_error result = thread->task_result;
    pthread_mutex_unlock(&thread->lock);
    pthread_mutex_unlock(&thread->caller_lock);

    shoal_status status = error_raise(&result);
    error_discard(&result);
    return status;
}
