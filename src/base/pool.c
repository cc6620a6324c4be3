#include "base/pool.h"

#include "base/clock.h"

#include <sched.h>
#include <signal.h>

/* Waking a sleeping thread takes about as long as a piece of a transfer, and pieces come in quick
 * succession, so a thread that runs out of work stays awake this long. */
enum { SPIN_NS = 200000 };

/* Compilers recurse, and the C library's default may be small. */
#define WORKER_STACK_SIZE (16 * MIB)

typedef struct loop {
    list_link link;
    void (*body)(void *user, size_t index);
    void *user;
    size_t count;
    atomic_size_t next;
    unsigned vacancies; /* The loop is listed while this is above zero. */
    atomic_uint helpers;
} loop;

unsigned processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static void run_loop(loop *work)
{
    for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->count;)
        work->body(work->user, i);
}

static void help_loop(pool *workers, loop *work)
{
    if (--work->vacancies == 0)
        list_remove(&workers->loops, &work->link);
    work->helpers++;
    pthread_mutex_unlock(&workers->lock);
    run_loop(work);
    pthread_mutex_lock(&workers->lock);
    if (--work->helpers == 0)
        pthread_cond_broadcast(&workers->helper_left);
}

static void dequeue(pool *workers, pool_job *job)
{
    list_remove(&workers->jobs, &job->link);
    job->queued = false;
    workers->waiting_jobs--;
}

static void run_job(pool *workers, pool_job *job)
{
    dequeue(workers, job);
    pthread_mutex_unlock(&workers->lock);
    job->run(job);
    pthread_mutex_lock(&workers->lock);
}

static void await_work(pool *workers)
{
    unsigned seen = workers->arrivals;
    workers->idle++;
    pthread_mutex_unlock(&workers->lock);
    for (uint64_t end = clock_now() + SPIN_NS; workers->arrivals == seen && clock_now() < end;)
        sched_yield();
    pthread_mutex_lock(&workers->lock);
    if (workers->arrivals == seen)
        pthread_cond_wait(&workers->work_arrived, &workers->lock);
    workers->idle--;
}

static void *worker_main(void *argument)
{
    pool *workers = argument;
    pthread_mutex_lock(&workers->lock);
    for (;;) {
        if (workers->loops.first)
            help_loop(workers, CONTAINER_OF(workers->loops.first, loop, link));
        else if (workers->jobs.first)
            run_job(workers, CONTAINER_OF(workers->jobs.first, pool_job, link));
        else if (workers->limit == 0)
            break;
        else
            await_work(workers);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static bool start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *user)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    (void)pthread_attr_setstacksize(&attributes, stack_bytes);

    /* The application's signals are for its own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &attributes, run, user);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

static bool start_worker(pool *workers)
{
    bool started =
        start_thread(&workers->threads[workers->started], WORKER_STACK_SIZE, worker_main, workers);
    workers->started += started;
    return started;
}

bool run_on_stack(size_t bytes, void *(*run)(void *user), void *user)
{
    pthread_t thread;
    return start_thread(&thread, bytes, run, user) && pthread_join(thread, NULL) == 0;
}

/* Sees that `wanted` workers will look for work, as far as the limit allows. */
static void call_workers(pool *workers, unsigned wanted)
{
    workers->arrivals++;
    for (unsigned i = 0; i < wanted && i < workers->idle; i++)
        pthread_cond_signal(&workers->work_arrived);
    for (unsigned i = workers->idle; i < wanted && workers->started < workers->limit; i++)
        if (!start_worker(workers))
            break;
}

void pool_init(pool *workers, unsigned limit)
{
    *workers = (pool){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work_arrived = PTHREAD_COND_INITIALIZER,
        .helper_left = PTHREAD_COND_INITIALIZER,
        .limit = (unsigned)min_u64(limit, POOL_MAX_WORKERS),
    };
}

void pool_drain(pool *workers)
{
    pthread_mutex_lock(&workers->lock);
    unsigned started = workers->started;
    workers->limit = workers->started = 0;
    workers->arrivals++;
    pthread_cond_broadcast(&workers->work_arrived);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < started; i++)
        pthread_join(workers->threads[i], NULL);
}

void pool_destroy(pool *workers)
{
    pool_drain(workers);
    pthread_cond_destroy(&workers->helper_left);
    pthread_cond_destroy(&workers->work_arrived);
    pthread_mutex_destroy(&workers->lock);
}

void pool_submit(pool *workers, pool_job *job)
{
    pthread_mutex_lock(&workers->lock);
    job->queued = true;
    list_append(&workers->jobs, &job->link);
    call_workers(workers, ++workers->waiting_jobs);
    if (workers->started == 0)
        run_job(workers, job);
    pthread_mutex_unlock(&workers->lock);
}

bool pool_cancel(pool *workers, pool_job *job)
{
    pthread_mutex_lock(&workers->lock);
    bool queued = job->queued;
    if (queued)
        dequeue(workers, job);
    pthread_mutex_unlock(&workers->lock);
    return queued;
}

void pool_for(pool *workers, size_t count, unsigned threads, void (*body)(void *user, size_t index),
              void *user)
{
    loop work = {.body = body, .user = user, .count = count};
    if (count < 2 || threads < 2) {
        run_loop(&work);
        return;
    }

    pthread_mutex_lock(&workers->lock);
    work.vacancies = (unsigned)min_u64(count, threads) - 1;
    list_append(&workers->loops, &work.link);
    call_workers(workers, work.vacancies);
    pthread_mutex_unlock(&workers->lock);

    run_loop(&work);
    for (uint64_t end = clock_now() + SPIN_NS; work.helpers && clock_now() < end;)
        sched_yield();

    pthread_mutex_lock(&workers->lock);
    if (work.vacancies)
        list_remove(&workers->loops, &work.link);
    while (work.helpers)
        pthread_cond_wait(&workers->helper_left, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void crew_for(crew threads, size_t count, void (*body)(void *user, size_t index), void *user)
{
    pool_for(threads.workers, count, threads.count, body, user);
}
