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
    shoal_module *module;

    pthread_mutex_t lock; /* For building pipelines. */
    _Atomic(backend_pipeline *) pipelines[PIPELINE_FORMS];
};

/* Checks the module against the device and builds its pipeline. Takes a reference of its own. */
shoal_status kernel_build(shoal_device *device, shoal_module *module, shoal_kernel **kernel);

shoal_status kernel_pipeline(shoal_kernel *kernel, pipeline_form form, backend_pipeline **pipeline);

/* How many views or blocks a binding takes. */
static inline uint32_t binding_elements(const shoal_binding *binding)
{
    return binding->array_length ? binding->array_length : 1;
}

#endif
