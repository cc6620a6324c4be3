/* A module made ready for one device. */
#ifndef SHOAL_RUNTIME_KERNEL_H
#define SHOAL_RUNTIME_KERNEL_H

#include "compile/module.h"
#include "runtime/device.h"

#include <shoal/kernel.h>

typedef enum pipeline_form {
    PIPELINE_WHOLE,
    PIPELINE_SPLIT, /* For grids past the device's limit, and built when one first comes. */
    PIPELINE_FORMS
} pipeline_form;

struct shoal_kernel {
    atomic_uint references;
    uint64_t id; /* Never used again in this process. */
    shoal_device *device;
    shoal_module *module; /* To be read only after kernel_await(). */
    bool reports;         /* It has the block that report.h fills in. */

    lru_entry entry; /* In the device's cache, whose lock guards it. The key is the input. */
    pool_job job;
    saved_error failure; /* Set before `finished` is. */
    atomic_bool finished;

    pthread_mutex_t lock; /* For building pipelines. */
    _Atomic(backend_pipeline *) pipelines[PIPELINE_FORMS];
};

/* A kernel with one reference that is yet to be built, or NULL. `module` may be NULL too. */
shoal_kernel *kernel_new(shoal_device *device, shoal_module *module);

/* Compiles the kernel's input unless it has a module, and builds its pipeline. */
shoal_status kernel_build(shoal_kernel *kernel);

/* The host memory that a built kernel holds. */
uint64_t kernel_size(const shoal_kernel *kernel);

/* Every use of a user's kernel starts here, since it may still be compiling. */
static inline shoal_status kernel_await(shoal_kernel *kernel)
{
    return kernel->finished && kernel->failure.status == SHOAL_OK
               ? SHOAL_OK
               : shoal_kernel_wait(kernel, SHOAL_FOREVER);
}

/* The back end's pipeline_create(), by way of the disk cache. */
shoal_status pipeline_create_cached(shoal_device *device, pipeline_desc desc,
                                    backend_pipeline **pipeline);

shoal_status kernel_pipeline(shoal_kernel *kernel, pipeline_form form, backend_pipeline **pipeline);

/* How many views or blocks a binding takes. */
static inline uint32_t binding_elements(const shoal_binding *binding)
{
    return binding->array_length ? binding->array_length : 1;
}

#endif
