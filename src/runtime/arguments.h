/* Matching a launch's arguments to a kernel's reflection. */
#ifndef SHOAL_RUNTIME_ARGUMENTS_H
#define SHOAL_RUNTIME_ARGUMENTS_H

#include "runtime/kernel.h"

#include <shoal/dispatch.h>

/* What was given for one binding, or for one element of an array of bindings. */
typedef struct argument_slot {
    const shoal_binding *binding;
    shoal_view view; /* Its buffer is NULL if the slot holds values, or nothing. */
    bool has_values;
    uint64_t size;  /* Of the values, or of the part of the view that is bound. */
    uint8_t *bytes; /* The values, laid out. */
    uint8_t *given; /* 1 for each of those bytes that an argument has set. */
} argument_slot;

typedef struct arguments {
    argument_slot *slots; /* In the order of the reflection's bindings. */
    size_t slot_count;
    ARRAY(shoal_view) addressed; /* The views that the kernel reaches by address. */
} arguments;

/* Checks the arguments and lays out their values, in `memory`. It changes nothing else. */
shoal_status arguments_gather(arena *memory, const shoal_kernel *kernel, const shoal_launch *launch,
                              arguments *result);

#endif
