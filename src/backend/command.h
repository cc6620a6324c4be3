/* The commands that a stream records and a back end runs. They arrive checked, and with their
 * barriers worked out. */
#ifndef SHOAL_BACKEND_COMMAND_H
#define SHOAL_BACKEND_COMMAND_H

#include "base/crew.h"
#include "base/util.h"

#include <shoal/image.h>

/* A back end's object begins with one of these. */
typedef struct backend_memory {
    uint64_t size;
    uint8_t *host;    /* A coherent mapping, or NULL. */
    uint64_t address; /* On the device, or 0 without buffer addresses. */
    bool uncached;    /* Each read through the mapping takes about a microsecond. */
} backend_memory;

typedef struct backend_image {
    shoal_image_desc desc; /* With no defaults left. Its label lasts only while it is created. */
    uint64_t size;         /* The bytes of device memory that it takes, or an estimate. */
    uint64_t alignment;    /* Of the memory that it is to be bound to, or 0 if it has its own. */
} backend_image;

/* Levels and layers of an image as one kind of binding sees them. The shape is the image's own, or
 * one with the same axes: a layer of an array as a single image, a cube as an array, and so on. */
typedef struct backend_view {
    backend_image *image;
    shoal_shape shape;
    uint32_t storage; /* 1 for a storage image, which has one level. */
    uint32_t first_level;
    uint32_t levels;
    uint32_t first_layer;
    uint32_t layers;
} backend_view;

typedef struct backend_sampler backend_sampler;
typedef struct backend_pipeline backend_pipeline;

/* How a command touches memory. */
enum {
    USAGE_STORAGE_READ = 1 << 0,
    USAGE_STORAGE_WRITE = 1 << 1,
    USAGE_UNIFORM = 1 << 2,
    USAGE_INDIRECT = 1 << 3,
    USAGE_COPY_READ = 1 << 4,
    USAGE_COPY_WRITE = 1 << 5,
    USAGE_IMAGE_READ = 1 << 6,
    USAGE_IMAGE_WRITE = 1 << 7,
    USAGE_TEXTURE = 1 << 8,
    USAGE_TEXELS_READ = 1 << 9, /* These two are either side of COMMAND_COPY_TEXELS. */
    USAGE_TEXELS_WRITE = 1 << 10,
    USAGE_HOST_READ = 1 << 11,

    USAGE_WRITES = USAGE_STORAGE_WRITE | USAGE_COPY_WRITE | USAGE_IMAGE_WRITE | USAGE_TEXELS_WRITE,
    USAGE_ON_DEVICE = USAGE_HOST_READ - 1
};
typedef uint32_t usage_mask;

/* Everything before it finishes before anything after it starts. `before` is how the commands since
 * the last barrier use memory, and `after` how those up to the next one do. Barriers chain, so all
 * earlier writes become visible to `after`. With `before` zero there is no barrier. */
typedef struct barrier {
    usage_mask before;
    usage_mask after;
} barrier;

/* For an image or a sampler `memory` is NULL, and the offset and size are the runtime's. */
typedef struct command_range {
    backend_memory *memory;
    uint64_t offset;
    uint64_t size; /* Zero only for an empty binding, which has a few zeroed bytes to itself. */
    usage_mask usage;
    bool by_address;
    struct allocation *owner; /* The runtime's. */

    /* Of a dispatch. A sampled texture has both, and its sampler suits its format. */
    backend_view *view;
    backend_sampler *sampler;
} command_range;

/* Of a range whose memory is mapped. */
static inline uint8_t *range_memory(const command_range *range)
{
    return range->memory->host + range->offset;
}

/* One side of a copy of texels. */
typedef struct texel_place {
    backend_image *image; /* NULL for a buffer, whose offset is a multiple of the texel's size. */
    uint32_t level;
    uint32_t origin[3]; /* The last is z or the layer, even in a 1D array. */
} texel_place;

typedef struct texel_copy {
    texel_place from;
    texel_place to;
    uint32_t size[3];
    uint32_t row_length; /* Texels from one row of the buffer to the next. Layers have no gaps. */
} texel_copy;

typedef enum command_kind {
    /* The ranges are the pipeline's bindings in order, then any that are reached by address, then
     * the group counts if it is indirect. */
    COMMAND_DISPATCH,
    /* C that finds its memory through the ranges, which are mapped. No driver is given one. */
    COMMAND_TASK,
    /* Begins a stretch with the command's label, or with no label ends the innermost one. A stretch
     * may go on into a later list. It has no ranges. */
    COMMAND_MARK,
    /* From the first range to the second, of which one or both are images. Two images have the
     * same format and the same axes. */
    COMMAND_COPY_TEXELS,
    COMMAND_PREPARE_IMAGE, /* Comes before any other use of `texels.to.image`. */
    COMMAND_COPY,          /* From the first range to the second. */
    COMMAND_FILL           /* One range, whose offset and size are multiples of 4. */
} command_kind;

typedef struct command {
    command_kind kind;
    barrier barrier; /* Comes before the command. */
    uint32_t range_count;
    command_range *ranges;
    const char *label;
    union {
        struct {
            backend_pipeline *pipeline;
            void *push;
            uint32_t groups[3];
            uint32_t push_size;
            bool indirect;
            struct dispatch_origin *origin; /* The runtime's. */
        } dispatch;
        struct {
            void (*run)(const struct command *self, crew threads);
            const void *data;
        } task;
        uint32_t fill_word;
        uint64_t *time; /* Where a mark that is timed gets its time, or NULL. */
        texel_copy texels;
    };
} command;

static inline bool command_computes(const command *next)
{
    return next->kind == COMMAND_DISPATCH || next->kind == COMMAND_TASK;
}

typedef struct command_list {
    const command *commands;
    size_t count;
    barrier last;  /* Comes after the commands, for the host to read what they wrote. */
    bool reusable; /* It may be submitted again and again, even while it runs. No mark is timed. */
    bool shared;   /* An application's own work may come before and after it, on the same memory. */
    crew threads;  /* For commands that run on the host. */
} command_list;

#endif
