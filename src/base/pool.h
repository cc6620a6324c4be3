/* Worker threads for transfers, compiles and CPU work. They start on first need. Where none can
 * be had, the caller's thread does the work, so a pool never fails. */
#ifndef SHOAL_BASE_POOL_H
#define SHOAL_BASE_POOL_H

#include "base/crew.h"
#include "base/list.h"

#include <pthread.h>
#include <stdatomic.h>

enum { POOL_MAX_WORKERS = 256 };

/* Lies inside its owner's object, which must live until `run` starts or pool_cancel() succeeds. */
typedef struct pool_job {
    void (*run)(struct pool_job *job);
    list_link link;
    bool queued;
} pool_job;

typedef struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    pthread_cond_t helper_left;
    list jobs;
    list loops;
    atomic_uint arrivals; /* Counts new work, for workers that are spinning without the lock. */
    unsigned waiting_jobs;
    unsigned limit;
    unsigned started;
    unsigned idle;
    pthread_t threads[POOL_MAX_WORKERS];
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
 * busy with something else, so a call may wait for one with a lower index. */
void pool_for(pool *workers, size_t count, unsigned threads, void (*body)(void *user, size_t index),
              void *user);

/* Calls `run` on a new thread with a stack of this size, and waits. False if there can be none. */
bool run_on_stack(size_t bytes, void *(*run)(void *user), void *user);

#endif
