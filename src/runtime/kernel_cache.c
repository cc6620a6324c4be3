/* Getting a kernel: from the device's cache, on the caller's thread or on a worker. */
#include "base/clock.h"
#include "compile/cache/cache.h"
#include "compile/request.h"
#include "runtime/kernel.h"
#include "runtime/profiler.h"
#include "runtime/twin.h"

static void forget(kernel_cache *cache, lru_entry *entry)
{
    lru_remove(&cache->kernels, entry);
    shoal_kernel_release(CONTAINER_OF(entry, shoal_kernel, entry));
}

static void trim(kernel_cache *cache, uint64_t bytes)
{
    for (lru_entry *entry; (entry = lru_excess(&cache->kernels, bytes));)
        forget(cache, entry);
}

/* Ends a kernel's wait, with the cache locked. A failure is not kept for later requests. */
static void finish(shoal_kernel *kernel, shoal_status status)
{
    kernel_cache *cache = &kernel->device->kernels;
    kernel->failure = error_save(status);
    kernel->finished = true;
    pthread_cond_broadcast(&cache->finished);
    if (kernel->entry.cached && status == SHOAL_OK)
        lru_charge(&cache->kernels, &kernel->entry, kernel_size(kernel));
    else if (kernel->entry.cached)
        forget(cache, &kernel->entry);
    trim(cache, cache_memory_limit());
}

/* The job has a reference of its own, which this gives up. */
static void run_job(pool_job *job)
{
    shoal_kernel *kernel = CONTAINER_OF(job, shoal_kernel, job);
    kernel_cache *cache = &kernel->device->kernels;
    uint64_t span = host_span_begin(kernel->device);
    shoal_status status = kernel_build(kernel);
    host_span_end(kernel->device, span, "compile",
                  kernel->module ? kernel->module->label : "(failed)");
    pthread_mutex_lock(&cache->lock);
    finish(kernel, status);
    shoal_kernel_release(kernel);
    pthread_mutex_unlock(&cache->lock);
}

/* A module's address is its key, and no other module can take it while the kernel lives. */
static shoal_status make_key(shoal_device *device, const shoal_kernel_desc *desc, text *key)
{
    REQUIRE(device);
    REQUIRE_DESC(desc);
    if (device->opens == 0)
        return fail(SHOAL_ERROR_INVALID, "the device is closed");
    TRY(queue_check(device));
    if (device_is_cpu(device))
        TRY(twin_put(desc, key));
    if (!desc->module)
        return request_capture(desc, key);
    TRY(module_check_desc(desc));
    record_put_number(key, (uintptr_t)desc->module);
    return key->failed ? fail_no_memory() : SHOAL_OK;
}

/* With the cache locked. */
static shoal_kernel *find(kernel_cache *cache, const text *key)
{
    lru_entry *entry = lru_find(&cache->kernels, key);
    return entry ? shoal_kernel_retain(CONTAINER_OF(entry, shoal_kernel, entry)) : NULL;
}

/* Gives the kernel for `key`, which it may take. A new one is built here or handed to a worker. */
static shoal_status find_or_begin(shoal_device *device, shoal_module *module, text *key,
                                  bool in_background, shoal_kernel **result)
{
    kernel_cache *cache = &device->kernels;
    pthread_mutex_lock(&cache->lock);
    shoal_kernel *kernel = find(cache, key);
    bool is_new = !kernel;
    ++*(is_new ? &cache->misses : &cache->hits);
    if (is_new && (kernel = kernel_new(device, module))) {
        if (lru_add(&cache->kernels, &kernel->entry, key)) {
            kernel->references += 2; /* The cache's and the job's. */
            kernel->job.run = run_job;
        } else {
            shoal_kernel_release(kernel);
            kernel = NULL;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    if (!kernel)
        return fail_no_memory();

    if (is_new && in_background)
        pool_submit(&device->workers, &kernel->job);
    else if (is_new)
        run_job(&kernel->job);
    *result = kernel;
    return SHOAL_OK;
}

static shoal_status get_ready(shoal_device *device, shoal_module *module, text *key,
                              shoal_kernel **result)
{
    shoal_kernel *kernel;
    TRY(find_or_begin(device, module, key, false, &kernel));
    shoal_status status = kernel_await(kernel);
    if (status == SHOAL_OK)
        *result = kernel;
    else
        shoal_kernel_release(kernel);
    return status;
}

static shoal_status get(shoal_device *device, const shoal_kernel_desc *desc, bool in_background,
                        shoal_kernel **kernel)
{
    *kernel = NULL;
    text key = {0};
    shoal_status status = make_key(device, desc, &key);
    if (status == SHOAL_OK)
        status = in_background ? find_or_begin(device, desc->module, &key, true, kernel)
                               : get_ready(device, desc->module, &key, kernel);
    text_free(&key);
    return status;
}

shoal_status shoal_kernel_create(shoal_device *device, const shoal_kernel_desc *desc,
                                 shoal_kernel **kernel)
{
    REQUIRE(kernel);
    return get(device, desc, false, kernel);
}

shoal_status shoal_kernel_create_async(shoal_device *device, const shoal_kernel_desc *desc,
                                       shoal_kernel **kernel)
{
    REQUIRE(kernel);
    return get(device, desc, true, kernel);
}

shoal_status shoal_kernel_wait(shoal_kernel *kernel, uint64_t timeout_ns)
{
    REQUIRE(kernel);
    kernel_cache *cache = &kernel->device->kernels;
    if (!kernel->finished && timeout_ns == SHOAL_FOREVER &&
        pool_cancel(&kernel->device->workers, &kernel->job))
        run_job(&kernel->job);

    if (!kernel->finished && timeout_ns) {
        uint64_t end = add_sizes(clock_now(), timeout_ns);
        struct timespec deadline = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
        pthread_mutex_lock(&cache->lock);
        for (int error = 0; !kernel->finished && !error;)
            error =
                pthread_cond_clockwait(&cache->finished, &cache->lock, CLOCK_MONOTONIC, &deadline);
        pthread_mutex_unlock(&cache->lock);
    }
    return kernel->finished ? error_raise(&kernel->failure)
                            : fail(SHOAL_ERROR_TIMEOUT, "the kernel is not ready yet");
}

shoal_status shoal_kernel_poll(shoal_kernel *kernel, bool *done)
{
    REQUIRE(kernel);
    REQUIRE(done);
    *done = kernel->finished;
    return *done ? error_raise(&kernel->failure) : SHOAL_OK;
}

bool shoal_kernel_cancel(shoal_kernel *kernel)
{
    if (!kernel)
        return false;
    kernel_cache *cache = &kernel->device->kernels;
    pthread_mutex_lock(&cache->lock);
    /* Beside the caller's, the references are the job's and the cache's. */
    bool cancelled = kernel->references == 2U + kernel->entry.cached &&
                     pool_cancel(&kernel->device->workers, &kernel->job);
    if (cancelled) {
        kernel->references--;
        finish(kernel, fail(SHOAL_ERROR_CANCELLED, "the kernel was cancelled"));
    }
    pthread_mutex_unlock(&cache->lock);
    return cancelled;
}

shoal_status shoal_kernel_reload(shoal_kernel **kernel, const shoal_kernel_desc *desc,
                                 bool *changed)
{
    REQUIRE(kernel);
    REQUIRE(*kernel);
    shoal_kernel *old = *kernel;
    text key = {0};
    shoal_status status = make_key(old->device, desc, &key);
    const text *old_key = &old->entry.key;
    bool same = status == SHOAL_OK && key.count == old_key->count &&
                memcmp(text_string(&key), old_key->items, key.count) == 0 &&
                kernel_await(old) == SHOAL_OK;
    if (status == SHOAL_OK && !same)
        status = get_ready(old->device, desc->module, &key, kernel);
    text_free(&key);

    bool replaced = status == SHOAL_OK && !same;
    if (replaced)
        shoal_kernel_release(old);
    if (changed)
        *changed = replaced;
    return status;
}

shoal_status shoal_kernel_cache_find(shoal_device *device, const shoal_kernel_desc *desc,
                                     shoal_kernel **kernel)
{
    REQUIRE(kernel);
    *kernel = NULL;
    text key = {0};
    shoal_status status = make_key(device, desc, &key);
    if (status == SHOAL_OK) {
        pthread_mutex_lock(&device->kernels.lock);
        *kernel = find(&device->kernels, &key);
        pthread_mutex_unlock(&device->kernels.lock);
    }
    text_free(&key);
    return status;
}

void shoal_kernel_cache_evict(shoal_kernel *kernel)
{
    if (!kernel)
        return;
    kernel_cache *cache = &kernel->device->kernels;
    pthread_mutex_lock(&cache->lock);
    if (kernel->entry.cached)
        forget(cache, &kernel->entry);
    pthread_mutex_unlock(&cache->lock);
}

void shoal_kernel_cache_clear(shoal_device *device)
{
    if (!device)
        return;
    pthread_mutex_lock(&device->kernels.lock);
    trim(&device->kernels, 0);
    pthread_mutex_unlock(&device->kernels.lock);
}

shoal_kernel_cache_info shoal_kernel_cache_get_info(shoal_device *device)
{
    if (!device)
        return (shoal_kernel_cache_info){0};
    kernel_cache *cache = &device->kernels;
    pthread_mutex_lock(&cache->lock);
    shoal_kernel_cache_info info = {cache->kernels.entries.count, cache->kernels.bytes, cache->hits,
                                    cache->misses};
    pthread_mutex_unlock(&cache->lock);
    return info;
}
