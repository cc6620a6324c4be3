#include "runtime/device.h"

#include "compile/env.h"
#include "runtime/buffer.h"
#include "runtime/builtin.h"
#include "runtime/image.h"
#include "runtime/stream.h"

#include <shoal/kernel.h>

static void device_destroy(shoal_device *device)
{
    /* The setup stream is the first, and the others submit it. */
    while (device->streams.last)
        stream_destroy(list_item(device->streams.last, shoal_stream, link));
    pool_destroy(&device->workers);
    queue_destroy(device);
    samplers_destroy(device);
    pthread_mutex_destroy(&device->images_lock);
    heap_destroy(&device->memory);
    pthread_mutex_destroy(&device->streams_lock);
    pthread_mutex_destroy(&device->owned_lock);
    pthread_mutex_destroy(&device->profilers_lock);
    pthread_mutex_destroy(&device->builtins_lock);
    pthread_mutex_destroy(&device->kernels.lock);
    pthread_cond_destroy(&device->kernels.finished);
    text_free(&device->passed_over);
    device->api->close(device->handle);
    free(device);
}

unsigned default_worker_count(void)
{
    const char *setting = getenv("SHOAL_THREADS");
    long threads = setting ? strtol(setting, NULL, 10) : 0;
    return threads > 0 ? (unsigned)min_u64((uint64_t)threads - 1, POOL_MAX_WORKERS)
                       : processor_count() - 1;
}

static unsigned worker_limit(const shoal_device_desc *desc)
{
    if (desc->workers == 0)
        return default_worker_count();
    return desc->workers < 0 ? 0 : (unsigned)desc->workers;
}

/* Only a child changes it, while it has one thread. */
static unsigned forks;

static void count_fork(void)
{
    forks++;
}

static void watch_forks(void)
{
    (void)pthread_atfork(NULL, NULL, count_fork);
}

bool device_is_inherited(const shoal_device *device)
{
    return device->forks != forks;
}

shoal_status device_create(const backend *api, backend_driver *driver, uint32_t index,
                           const shoal_device_desc *desc, shoal_device **result)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    shoal_device *device = malloc(sizeof *device);
    if (!device)
        return fail_no_memory();
    *device = (shoal_device){.opens = 1,
                             .references = 1,
                             .api = api,
                             .driver = driver,
                             .info = driver->devices[index],
                             .forks = forks,
                             .streams_lock = PTHREAD_MUTEX_INITIALIZER,
                             .owned_lock = PTHREAD_MUTEX_INITIALIZER,
                             .profilers_lock = PTHREAD_MUTEX_INITIALIZER,
                             .images_lock = PTHREAD_MUTEX_INITIALIZER,
                             .kernels = KERNEL_CACHE_INITIALIZER,
                             .builtins_lock = PTHREAD_MUTEX_INITIALIZER};
    device->info.passed_over = "";
    device->info.native_algorithms = device_is_cpu(device);
    env_restrict(&device->info.env, desc->disabled_features, desc->limits);
    shoal_status status = api->open(driver, index, &device->info.env, &device->handle);
    if (status != SHOAL_OK) {
        free(device);
        return status;
    }

    pool_init(&device->workers, worker_limit(desc));
    device->threads = (crew){&device->workers, device->workers.limit + 1};
    heap_init(&device->memory, api, device->handle);
    queue_init(device);
    status = stream_create(device, "setup", &device->setup_stream);
    if (status == SHOAL_OK)
        status = stream_create(device, "default", &device->default_stream);
    if (status == SHOAL_OK)
        *result = device;
    else
        device_destroy(device);
    return status;
}

shoal_device *device_retain(shoal_device *device)
{
    device->references++;
    return device;
}

void device_release(shoal_device *device)
{
    if (--device->references > 0 || device_is_inherited(device))
        return;
    const backend *api = device->api;
    backend_driver *driver = device->driver;
    device_destroy(device);
    api->disconnect(driver);
}

void shoal_device_close(shoal_device *device)
{
    if (!device || device_is_inherited(device))
        return;
    (void)device_submit_all(device, NULL);
    (void)queue_finish(device, device->queue.submitted);
    if (--device->opens > 0)
        return;

    /* Whatever the device itself holds must let go of its kernels, since they hold the device. */
    pool_drain(&device->workers);
    stream_discard(device->default_stream);
    owned_buffers_destroy(device);
    builtins_clear(device);
    shoal_kernel_cache_clear(device);
    device_release(device);
}

static atomic_bool shared_is_open;

bool device_shared_is_open(void)
{
    return shared_is_open;
}

shoal_status shoal_device_open_shared(shoal_device **device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static shoal_device *shared;

    REQUIRE(device);
    pthread_mutex_lock(&lock);
    if (shared && shared->queue.lost) {
        shoal_device_close(shared);
        shared = NULL;
    }
    shoal_status status = shared ? SHOAL_OK : shoal_device_open(NULL, &shared);
    if (shared)
        shared->opens++;
    *device = shared;
    shared_is_open = shared != NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

shoal_status device_submit_all(shoal_device *device, const allocation *piece)
{
    shoal_status status = SHOAL_OK;
    pthread_mutex_lock(&device->streams_lock);
    list_for_each (stream, &device->streams, shoal_stream, link)
        if (status == SHOAL_OK)
            status = stream_submit_if_using(stream, piece);
    pthread_mutex_unlock(&device->streams_lock);
    return status;
}

shoal_status device_take_fault(shoal_device *device, const void *stream)
{
    shoal_status status = SHOAL_OK;
    pthread_mutex_lock(&device->streams_lock);
    list_for_each (live, &device->streams, shoal_stream, link)
        if (live == stream)
            status = queue_take_fault(live);
    pthread_mutex_unlock(&device->streams_lock);
    return status;
}

const shoal_device_info *shoal_device_get_info(const shoal_device *device)
{
    return device ? &device->info : NULL;
}

const shoal_env *shoal_device_env(const shoal_device *device)
{
    return device ? &device->info.env : NULL;
}

shoal_stream *shoal_device_stream(shoal_device *device)
{
    return device ? device->default_stream : NULL;
}

shoal_memory_usage shoal_device_memory(shoal_device *device)
{
    return device ? heap_usage(&device->memory) : (shoal_memory_usage){0};
}
