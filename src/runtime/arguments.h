/* Matching a launch's arguments to a kernel's reflection. */
#ifndef SHOAL_RUNTIME_ARGUMENTS_H
#define SHOAL_RUNTIME_ARGUMENTS_H

#include "runtime/kernel.h"

#include <shoal/dispatch.h>

typedef struct image_slot {
    shoal_image *image; /* This and the sampler are NULL until they are given. */
    backend_view view;
    const shoal_sampler *sampler;
    bool samples; /* The kernel uses the sampler, and with an image that is not of integers. */
    bool samples_floats;
} image_slot;

/* What was given for one binding, or for one element of an array of bindings. */
typedef struct argument_slot {
    const shoal_binding *binding;
    shoal_view view; /* Its buffer is NULL if the slot holds values, or nothing. */
    bool has_values;
    uint64_t size;      /* Of the values, or of the part of the view that is bound. */
    uint8_t *bytes;     /* The values, laid out. */
    uint8_t *given;     /* 1 for each of those bytes that an argument has set. */
    image_slot *texels; /* NULL unless the binding is an image or a sampler. */

    allocation *uploaded; /* Where a dispatch put the values, unless they are push constants. */
    bool is_changed;      /* By an update to its graph. */
} argument_slot;

typedef struct arguments {
    argument_slot *slots; /* In the order of the reflection's bindings. */
    size_t slot_count;
    ARRAY(shoal_view) addressed; /* The views that the kernel reaches by address. */
} arguments;

/* Checks the arguments and lays out their values, in `memory`. It changes nothing else. */
shoal_status arguments_gather(arena *memory, const shoal_kernel *kernel, const shoal_launch *launch,
                              arguments *result);

/* image_arguments.c: for the slots of images and samplers. `first_slots` is by binding. */
shoal_status image_slot_place(const shoal_device *device, argument_slot *slot,
                              const shoal_arg *arg);
shoal_status image_slots_complete(const shoal_reflection *reflection, const size_t *first_slots,
                                  arguments *given);
shoal_status image_slot_range(shoal_device *device, const argument_slot *slot,
                              command_range *range);

bool arguments_name_exists(const shoal_kernel *kernel, const shoal_arg *arg);

/* Checks new values for arguments that were gathered, and with `apply` puts them in `*changed`. */
shoal_status arguments_update(const shoal_kernel *kernel, const arguments *given,
                              const shoal_arg *arg, bool apply, argument_slot **changed);

#endif
