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
    void (*body)(void *user, size_t index);
    void *user;
    size_t count;
    atomic_size_t next;
} loop;

/* The state of a loop's seats: how many are vacant, how many have a helper, and two flags. */
enum {
    VACANCY = 1,
    HELPER = 1 << 12,
    TAKEN = 1 << 24, /* By a caller, who owns `work`. */
    CALLER_SLEEPS = 1 << 25,
    VACANCIES = HELPER - VACANCY,
    HELPERS = TAKEN - HELPER
};
_Static_assert((int)POOL_MAX_WORKERS <= VACANCIES, "the counts fit");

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

static bool take_seat(pool_seats *seats)
{
    for (unsigned state = seats->state; state & VACANCIES;)
        if (atomic_compare_exchange_weak(&seats->state, &state, state - VACANCY + HELPER))
            return true;
    return false;
}

static void help_loop(pool *workers, pool_seats *seats)
{
    workers->searching--;
    bool seated = take_seat(seats);
    if (seated)
        run_loop(seats->work);
    workers->searching++;
    if (seated && atomic_fetch_sub(&seats->state, HELPER) == (TAKEN | CALLER_SLEEPS | HELPER)) {
        pthread_mutex_lock(&workers->lock);
        pthread_cond_broadcast(&workers->helper_left);
        pthread_mutex_unlock(&workers->lock);
    }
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

/* The jobs and the seats that no worker has taken yet. */
static unsigned count_offers(pool *workers)
{
    unsigned offers = workers->waiting_jobs;
    for (size_t i = 0; i < POOL_MAX_LOOPS; i++)
        offers += workers->loops[i].state & VACANCIES;
    return offers;
}

/* A worker stops counting as a searcher before it takes an offer, and the offers are read first,
 * so a race can only make this too high. */
static unsigned missing_workers(pool *workers)
{
    unsigned offers = count_offers(workers);
    return offers - (unsigned)min_u64(offers, workers->searching);
}

static bool has_work(pool *workers)
{
    return count_offers(workers) || workers->draining;
}

/* A worker stops counting as a searcher before its last look, and a caller offers its work before
 * it counts them. So either the worker sees the work, or the caller wakes one. */
static void await_work(pool *workers)
{
    for (uint64_t end = clock_now() + SPIN_NS; clock_now() < end; sched_yield())
        if (has_work(workers))
            return;
    pthread_mutex_lock(&workers->lock);
    workers->searching--;
    workers->sleeping++;
    if (!has_work(workers))
        pthread_cond_wait(&workers->work_arrived, &workers->lock);
    workers->sleeping--;
    workers->searching++;
    pthread_mutex_unlock(&workers->lock);
}

static bool run_next_job(pool *workers)
{
    pthread_mutex_lock(&workers->lock);
    list_link *first = workers->jobs.first;
    if (first) {
        workers->searching--;
        run_job(workers, CONTAINER_OF(first, pool_job, link));
        workers->searching++;
    }
    pthread_mutex_unlock(&workers->lock);
    return first != NULL;
}

static void *worker_main(void *argument)
{
    pool *workers = argument;
    for (;; await_work(workers)) {
        for (pool_seats *seats = workers->loops; seats < workers->loops + POOL_MAX_LOOPS; seats++)
            if (seats->state & VACANCIES)
                help_loop(workers, seats);
        bool is_last_round = workers->draining;
        if (!(workers->waiting_jobs && run_next_job(workers)) && is_last_round)
            return NULL;
    }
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
    workers->searching++;
    bool started =
        start_thread(&workers->threads[workers->started], WORKER_STACK_SIZE, worker_main, workers);
    workers->searching -= !started;
    workers->started += started;
    return started;
}

bool run_on_stack(size_t bytes, void *(*run)(void *user), void *user)
{
    pthread_t thread;
    return start_thread(&thread, bytes, run, user) && pthread_join(thread, NULL) == 0;
}

/* Sees that a worker will come for each offer, as far as the limit allows. Needs the lock. */
static void call_workers(pool *workers)
{
    unsigned missing = missing_workers(workers);
    if (missing >= workers->sleeping)
        pthread_cond_broadcast(&workers->work_arrived);
    else
        for (unsigned i = 0; i < missing; i++)
            pthread_cond_signal(&workers->work_arrived);
    for (unsigned i = workers->sleeping; i < missing && workers->started < workers->limit; i++)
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
    workers->draining = true;
    pthread_cond_broadcast(&workers->work_arrived);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < started; i++)
        pthread_join(workers->threads[i], NULL);
    workers->searching = 0;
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
    workers->waiting_jobs++;
    call_workers(workers);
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

static pool_seats *open_seats(pool *workers, loop *work, unsigned vacancies)
{
    for (pool_seats *seats = workers->loops; seats < workers->loops + POOL_MAX_LOOPS; seats++) {
        if (!atomic_compare_exchange_strong(&seats->state, &(unsigned){0}, TAKEN))
            continue;
        seats->work = work;
        seats->state = TAKEN | vacancies;
        if (missing_workers(workers)) {
            pthread_mutex_lock(&workers->lock);
            call_workers(workers);
            pthread_mutex_unlock(&workers->lock);
        }
        return seats;
    }
    return NULL;
}

static void close_seats(pool *workers, pool_seats *seats)
{
    seats->state &= ~(unsigned)VACANCIES;
    for (uint64_t end = clock_now() + SPIN_NS; seats->state & HELPERS && clock_now() < end;)
        sched_yield();
    if (seats->state & HELPERS) {
        pthread_mutex_lock(&workers->lock);
        for (seats->state |= CALLER_SLEEPS; seats->state & HELPERS;)
            pthread_cond_wait(&workers->helper_left, &workers->lock);
        pthread_mutex_unlock(&workers->lock);
    }
    seats->state = 0;
}

void pool_for(pool *workers, size_t count, unsigned threads, void (*body)(void *user, size_t index),
              void *user)
{
    loop work = {.body = body, .user = user, .count = count};
    unsigned wanted = (unsigned)min_u64(min_u64(count, threads), POOL_MAX_WORKERS + 1);
    pool_seats *seats = wanted > 1 ? open_seats(workers, &work, wanted - 1) : NULL;
    run_loop(&work);
    if (seats)
        close_seats(workers, seats);
}

void crew_for(crew threads, size_t count, void (*body)(void *user, size_t index), void *user)
{
    pool_for(threads.workers, count, threads.count, body, user);
}
