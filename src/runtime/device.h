/* An open device.
 *
 * Locks are taken in this order: the list of streams, a stream, the setup stream, the queue's
 * submit lock, its retire lock, and last any of the others. */
#ifndef SHOAL_RUNTIME_DEVICE_H
#define SHOAL_RUNTIME_DEVICE_H

#include "base/pool.h"
#include "runtime/kernel_cache.h"
#include "runtime/queue.h"

/* Ends a message about what the `cpu` device cannot run. */
#define NEEDS_A_DRIVER                                                                           \
    "needs a Vulkan or OpenGL driver, and this is the `cpu` device; install your GPU's driver, " \
    "or Mesa's software one (mesa-vulkan-drivers on Debian, Ubuntu and Fedora)"

struct shoal_device {
    atomic_uint opens;      /* Handles that are yet to be closed. */
    atomic_uint references; /* One for all of those, and one for each object made on it. */

    const backend *api;
    backend_driver *driver;
    backend_device *handle;
    shoal_device_info info;
    text passed_over;
    unsigned forks;     /* How many lay behind the process that opened it. */
    atomic_bool shared; /* An application's own code uses it too. */

    pool workers;
    crew threads; /* For commands that run on the host. */
    heap memory;
    work_queue queue;

    pthread_mutex_t streams_lock;
    list streams;
    shoal_stream *default_stream;

    /* Gives new buffers their contents, and is submitted ahead of any other stream. */
    shoal_stream *setup_stream;
    atomic_bool setup_pending;

    pthread_mutex_t profilers_lock;
    list profilers; /* Those that are on. */
    atomic_int profiler_count;

    /* What graphs hold of destroyed buffers, and so cannot be reclaimed by waiting. */
    _Atomic uint64_t unreclaimable;

    pthread_mutex_t owned_lock;
    ARRAY(shoal_buffer *) owned; /* From shoal_alloc(). */

    kernel_cache kernels;
    pthread_mutex_t images_lock; /* For the samplers, and each image's views. */
    map samplers;

    pthread_mutex_t builtins_lock;
    lru builtins;
    unsigned forced_strategies; /* Set only by the algorithms' tests. */
};

/* Opens one of a driver's devices. On success the device owns the driver. */
shoal_status device_create(const backend *api, backend_driver *driver, uint32_t index,
                           const shoal_device_desc *desc, shoal_device **device);

/* shoal_device_open() over the given back ends, in order of preference. */
shoal_status device_choose(const backend *const *apis, size_t api_count,
                           const shoal_device_desc *desc, shoal_device **device);

/* Whether shoal_device_open_shared() has opened one. */
bool device_shared_is_open(void);

/* Whether it was opened before a fork(), so that its threads and its driver's are not here. */
bool device_is_inherited(const shoal_device *device);

/* For a descriptor that leaves `workers` zero. */
unsigned default_worker_count(void);

shoal_device *device_retain(shoal_device *device);
void device_release(shoal_device *device);

/* Submits what any stream has queued, or only the batches that use `piece` if that is not NULL.
 * The caller holds no stream. */
shoal_status device_submit_all(shoal_device *device, const allocation *piece);

/* queue_take_fault() for the stream at this address, if there still is one. */
shoal_status device_take_fault(shoal_device *device, const void *stream);

static inline uint64_t device_limit(const shoal_device *device, shoal_limit limit)
{
    return device->info.env.limits[limit];
}

static inline bool device_is_cpu(const shoal_device *device)
{
    return device->info.backend == SHOAL_BACKEND_CPU;
}

static inline bool device_has(const shoal_device *device, shoal_feature feature)
{
    return shoal_env_has(&device->info.env, feature);
}

#endif
