/* Running a kernel. */
#ifndef SHOAL_DISPATCH_H
#define SHOAL_DISPATCH_H

#include "buffer.h"
#include "image.h"
#include "reflection.h"

#include <string.h>

typedef enum shoal_arg_kind {
    SHOAL_ARG_VIEW,   /* For a storage or uniform block, or a buffer reference. */
    SHOAL_ARG_SCALAR, /* One number. */
    SHOAL_ARG_VALUES, /* Numbers with no padding, which Shoal lays out as the kernel expects. */
    SHOAL_ARG_RAW,    /* Bytes that are laid out already. */
    SHOAL_ARG_IMAGE,  /* For a storage image or a texture. */
    SHOAL_ARG_SAMPLER /* For a sampler, or beside an image of the same name for a sampler2D. */
} shoal_arg_kind;

/* One argument; make it with the functions below. shoal_reflection_find() describes the names.
 * Numbers and bytes can be given for push constants, uniform blocks and storage that the kernel
 * only reads. */
typedef struct shoal_arg {
    const char *name; /* NULL chooses by `set` and `binding`. */
    shoal_arg_kind kind;
    uint32_t set;
    uint32_t binding;
    uint64_t resolved_for; /* These two are set by shoal_kernel_resolve(). */
    shoal_parameter resolved;
    union {
        shoal_view view;
        shoal_scalar scalar;
        shoal_image_view image;
        const shoal_sampler *sampler;
        struct {
            shoal_type type;
            const void *data;
            uint64_t count; /* Of scalars, or of bytes if raw. */
        } values;
    };
} shoal_arg;

static inline shoal_arg shoal_arg_named(const char *name, shoal_arg_kind kind)
{
    shoal_arg arg;
    memset(&arg, 0, sizeof arg);
    arg.name = name;
    arg.kind = kind;
    return arg;
}

static inline shoal_arg shoal_arg_view(const char *name, shoal_view view)
{
    shoal_arg arg = shoal_arg_named(name, SHOAL_ARG_VIEW);
    arg.view = view;
    return arg;
}

static inline shoal_arg shoal_arg_binding(uint32_t set, uint32_t binding, shoal_view view)
{
    shoal_arg arg = shoal_arg_view(NULL, view);
    arg.set = set;
    arg.binding = binding;
    return arg;
}

static inline shoal_arg shoal_arg_scalar(const char *name, shoal_scalar value)
{
    shoal_arg arg = shoal_arg_named(name, SHOAL_ARG_SCALAR);
    arg.scalar = value;
    return arg;
}

#define shoal_arg_u32(name, value) shoal_arg_scalar(name, shoal_u32(value))
#define shoal_arg_i32(name, value) shoal_arg_scalar(name, shoal_i32(value))
#define shoal_arg_f32(name, value) shoal_arg_scalar(name, shoal_f32(value))
#define shoal_arg_u64(name, value) shoal_arg_scalar(name, shoal_u64(value))
#define shoal_arg_i64(name, value) shoal_arg_scalar(name, shoal_i64(value))
#define shoal_arg_f64(name, value) shoal_arg_scalar(name, shoal_f64(value))
#define shoal_arg_bool(name, value) shoal_arg_scalar(name, shoal_bool(value))

/* A vector, a matrix (column by column), an array or a struct, as `count` scalars of one type. */
static inline shoal_arg shoal_arg_values(const char *name, shoal_type type, const void *data,
                                         uint64_t count)
{
    shoal_arg arg = shoal_arg_named(name, SHOAL_ARG_VALUES);
    arg.values.type = type;
    arg.values.data = data;
    arg.values.count = count;
    return arg;
}

/* A block or member as it lies in memory. Padding after its last byte may be included. */
static inline shoal_arg shoal_arg_raw(const char *name, const void *data, uint64_t size)
{
    shoal_arg arg = shoal_arg_values(name, SHOAL_BYTES, data, size);
    arg.kind = SHOAL_ARG_RAW;
    return arg;
}

static inline shoal_arg shoal_arg_image_view(const char *name, shoal_image_view view)
{
    shoal_arg arg = shoal_arg_named(name, SHOAL_ARG_IMAGE);
    arg.image = view;
    return arg;
}

/* All of a texture, or level 0 of a storage image. */
static inline shoal_arg shoal_arg_image(const char *name, shoal_image *image)
{
    shoal_image_view view = {image, 0, 0, 0, 0};
    return shoal_arg_image_view(name, view);
}

/* A sampler that is not given is linear and clamped, or nearest for an integer format. */
static inline shoal_arg shoal_arg_sampler(const char *name, const shoal_sampler *sampler)
{
    shoal_arg arg = shoal_arg_named(name, SHOAL_ARG_SAMPLER);
    arg.sampler = sampler;
    return arg;
}

/* Looks the names up once, so that a hot loop need only change the values. With any other kernel
 * the arguments go by name as before. */
SHOAL_API shoal_status shoal_kernel_resolve(shoal_kernel *kernel, shoal_arg *args, size_t count);

/* Give the grid in one of the first four ways. In `threads` and `groups`, trailing zeros are
 * unused dimensions, so {n} is one-dimensional and {0} runs nothing. For a grid that may be empty
 * in a later dimension, set `dimensions`. */
typedef struct shoal_launch {
    uint64_t threads[3]; /* Rounded up to whole groups; the surplus invocations do run. */
    uint64_t groups[3];
    shoal_view over;     /* A thread for each element, or each live one if the view is counted. */
    shoal_view indirect; /* Three u32 group counts, read on the device. Counts past the device's
                            limit run nothing, and the next wait reports them. */
    uint32_t dimensions; /* How many of `threads` or `groups` count, even where they are zero. */

    const shoal_arg *args;
    size_t arg_count;

    /* Views that the kernel reaches through addresses stored in memory. Each is taken to be
     * written, unless it is read_only. */
    const shoal_view *uses;
    size_t use_count;

    const char *label; /* For the profiler and shoal_graph_set(). The default is the kernel's. */
    SHOAL_RESERVED(4);
} shoal_launch;

/* In a shoal_launch initialiser: SHOAL_ARGS(shoal_arg_view("x", x), shoal_arg_f32("k", 2)). */
#define SHOAL_ARGS(...)                       \
    .args = (const shoal_arg[]){__VA_ARGS__}, \
    .arg_count = sizeof((const shoal_arg[]){__VA_ARGS__}) / sizeof(shoal_arg)

/* Queues a kernel. Everything that it uses must be given, and what it does not use may be. A read
 * outside a view or an image gives zero and a write there is discarded, unless the kernel is
 * `unchecked`. */
SHOAL_API shoal_status shoal_dispatch(shoal_stream *stream, shoal_kernel *kernel,
                                      const shoal_launch *launch);

#endif
