/* Worker threads for transfers, compiles and CPU work. They start on first need. Where none can
 * be had, the caller's thread does the work, so a pool never fails. */
#ifndef SHOAL_BASE_POOL_H
#define SHOAL_BASE_POOL_H

#include "base/crew.h"
#include "base/list.h"

#include <pthread.h>
#include <stdatomic.h>

enum { POOL_MAX_WORKERS = 256, POOL_MAX_LOOPS = 8 };

/* Lies inside its owner's object, which must live until `run` starts or pool_cancel() succeeds. */
typedef struct pool_job {
    void (*run)(struct pool_job *job);
    list_link link;
    bool queued;
} pool_job;

/* Where a pool_for() is open to workers. They join and leave it without the lock, since many of
 * them queuing for that would take longer than a short loop does. */
typedef struct pool_seats {
    struct loop *work;
    atomic_uint state; /* See pool.c. */
} pool_seats;

typedef struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    pthread_cond_t helper_left;
    list jobs;
    pool_seats loops[POOL_MAX_LOOPS];
    atomic_uint waiting_jobs;
    atomic_bool draining;
    unsigned limit;
    unsigned started;
    unsigned sleeping;
    pthread_t threads[POOL_MAX_WORKERS];

    /* Workers that are awake with nothing to do. It changes often, so it is far from what they
     * poll. */
    atomic_uint searching;
} pool;

/* The processors that this process may run on. */
unsigned processor_count(void);

void pool_init(pool *workers, unsigned limit);

/* Runs what is queued and ends the threads. Later work runs on its caller's thread. */
void pool_drain(pool *workers);
void pool_destroy(pool *workers);

/* Runs a job on a worker, or before returning if there are none. */
void pool_submit(pool *workers, pool_job *job);

/* Takes back a job that has not started. */
bool pool_cancel(pool *workers, pool_job *job);

/* Calls `body` for each index below `count`, on the caller and at most `threads` - 1 workers, and
 * returns when all are done. Indices start in rising order, and it never waits for a worker that is
 * busy with something else, so a call may wait for one with a lower index. Beyond POOL_MAX_LOOPS
 * at a time, a caller works alone. */
void pool_for(pool *workers, size_t count, unsigned threads, void (*body)(void *user, size_t index),
              void *user);

/* Calls `run` on a new thread with a stack of this size, and waits. False if there can be none. */
bool run_on_stack(size_t bytes, void *(*run)(void *user), void *user);

#endif
