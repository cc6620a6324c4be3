/* A kernel's twin: the same work in C, which the `cpu` device runs in its place.
 *
 *     static void scale(const shoal_twin_part *part)
 *     {
 *         float *values = part->args[0].data;
 *         float factor = *(const float *)part->args[1].data;
 *         for (uint64_t i = part->first[0]; i < part->end[0] && i < part->args[0].length; i++)
 *             values[i] *= factor;
 *     }
 *     ... (shoal_kernel_desc){.path = "scale.wgsl",
 *                             .twin = &(shoal_twin){scale, {"values", "factor"}}}
 *
 * The kernel's source still gives the workgroup size, and the names, types and layout that a
 * launch's arguments are checked against. */
#ifndef SHOAL_TWIN_H
#define SHOAL_TWIN_H

#include "types.h"

#define SHOAL_MAX_TWIN_ARGS 32

/* One named parameter, laid out as the kernel declares it. Write only what the kernel writes. */
typedef struct shoal_twin_arg {
    void *data;
    uint64_t length; /* The elements of an array, or of the runtime array that ends it; else 1. */
} shoal_twin_arg;

/* A box of whole workgroups. As on a GPU it may reach past the threads that were asked for, but
 * nothing checks bounds, so the twin must keep within each argument's `length`. */
typedef struct shoal_twin_part {
    uint64_t first[3]; /* Global invocation ids, from `first` up to but not including `end`. */
    uint64_t end[3];
    uint32_t group_size[3];
    uint32_t groups[3];         /* Of the whole grid. */
    const shoal_twin_arg *args; /* In the order of shoal_twin.names. */
    void *user;
} shoal_twin_part;

typedef struct shoal_twin {
    /* Called for parts that together cover the grid once, in any order and on several threads at a
     * time. It must not call into Shoal. */
    void (*run)(const shoal_twin_part *part);
    /* Up to the first NULL: parameters that the kernel uses, named as in a launch. */
    const char *names[SHOAL_MAX_TWIN_ARGS];
    void *user; /* Must stay valid for as long as the kernel may run. */
    SHOAL_RESERVED(4);
} shoal_twin;

#endif
