/* Kernels: modules made ready for one device. A kernel never changes, may be shared between
 * threads, and is counted by reference. */
#ifndef SHOAL_KERNEL_H
#define SHOAL_KERNEL_H

#include "module.h"
#include "stream.h"

/* Compiles a kernel, or gives the one that the device has cached for the same input. */
SHOAL_API shoal_status shoal_kernel_create(shoal_device *device, const shoal_kernel_desc *desc,
                                           shoal_kernel **kernel);
SHOAL_API shoal_kernel *shoal_kernel_retain(shoal_kernel *kernel);
SHOAL_API void shoal_kernel_release(shoal_kernel *kernel);

/* Like shoal_kernel_create(), but it only reads the source, and leaves the rest to the device's
 * workers if it has any. Every call that needs the kernel waits for it, and gives any failure. */
SHOAL_API shoal_status shoal_kernel_create_async(shoal_device *device,
                                                 const shoal_kernel_desc *desc,
                                                 shoal_kernel **kernel);

/* Gives how the compile ended, or SHOAL_ERROR_TIMEOUT. With SHOAL_FOREVER, a kernel that no worker
 * has reached yet is compiled on the calling thread. */
SHOAL_API shoal_status shoal_kernel_wait(shoal_kernel *kernel, uint64_t timeout_ns);

/* The same without waiting: a kernel that is still compiling is no error. */
SHOAL_API shoal_status shoal_kernel_poll(shoal_kernel *kernel, bool *done);

/* Withdraws a kernel from the workers' queue. It then fails with SHOAL_ERROR_CANCELLED, and is
 * still to be released. Gives false, and does nothing, if its compile has begun or there is another
 * reference to it, as there is after an equal request. */
SHOAL_API bool shoal_kernel_cancel(shoal_kernel *kernel);

/* Reads `desc` and its files again. If they differ from what `*kernel` came from, this compiles
 * them, releases `*kernel` and puts the new kernel there. On failure `*kernel` stays as it is.
 * `changed` may be NULL. */
SHOAL_API shoal_status shoal_kernel_reload(shoal_kernel **kernel, const shoal_kernel_desc *desc,
                                           bool *changed);

/* These live as long as the kernel, and are NULL for one that failed. */
SHOAL_API shoal_module *shoal_kernel_module(shoal_kernel *kernel);
SHOAL_API const shoal_reflection *shoal_kernel_reflection(shoal_kernel *kernel);

/* Gives a reference to the device's cached kernel for `desc`, or NULL if it has none. */
SHOAL_API shoal_status shoal_kernel_cache_find(shoal_device *device, const shoal_kernel_desc *desc,
                                               shoal_kernel **kernel);

/* Takes one kernel, or all that are ready, out of the device's cache. They stay valid. */
SHOAL_API void shoal_kernel_cache_evict(shoal_kernel *kernel);
SHOAL_API void shoal_kernel_cache_clear(shoal_device *device);

typedef struct shoal_kernel_cache_info {
    uint64_t kernels;
    uint64_t bytes; /* Of host memory, with an estimate of the driver's. */
    uint64_t hits;
    uint64_t misses;
    SHOAL_RESERVED(4);
} shoal_kernel_cache_info;

SHOAL_API shoal_kernel_cache_info shoal_kernel_cache_get_info(shoal_device *device);

#endif
