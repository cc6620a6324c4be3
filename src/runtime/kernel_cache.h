/* A device's kernels, by the input that they came from. */
#ifndef SHOAL_RUNTIME_KERNEL_CACHE_H
#define SHOAL_RUNTIME_KERNEL_CACHE_H

#include "compile/cache/lru.h"

#include <pthread.h>

/* It holds a reference to each kernel. One that is not ready yet is there too, so that an equal
 * request shares it. */
typedef struct kernel_cache {
    pthread_mutex_t lock;
    pthread_cond_t finished;
    lru kernels;
    uint64_t hits;
    uint64_t misses;
} kernel_cache;

#define KERNEL_CACHE_INITIALIZER                            \
    {                                                       \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
    }

#endif
