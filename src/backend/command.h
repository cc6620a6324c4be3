/* The commands that a stream records and a back end runs. They arrive checked, and with their
 * barriers worked out. */
#ifndef SHOAL_BACKEND_COMMAND_H
#define SHOAL_BACKEND_COMMAND_H

#include "base/util.h"

/* A back end's object begins with one of these. */
typedef struct backend_memory {
    uint64_t size;
    uint8_t *host;    /* A coherent mapping, or NULL. */
    uint64_t address; /* On the device, or 0 without buffer addresses. */
    bool uncached;    /* Each read through the mapping takes about a microsecond. */
} backend_memory;

typedef struct backend_pipeline backend_pipeline;

/* How a command touches memory. */
enum {
    USAGE_STORAGE_READ = 1 << 0,
    USAGE_STORAGE_WRITE = 1 << 1,
    USAGE_UNIFORM = 1 << 2,
    USAGE_INDIRECT = 1 << 3,
    USAGE_COPY_READ = 1 << 4,
    USAGE_COPY_WRITE = 1 << 5,
    USAGE_HOST_READ = 1 << 6,

    USAGE_WRITES = USAGE_STORAGE_WRITE | USAGE_COPY_WRITE,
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

typedef struct command_range {
    backend_memory *memory;
    uint64_t offset;
    uint64_t size; /* Zero only for an empty binding, which has a few zeroed bytes to itself. */
    usage_mask usage;
    struct allocation *owner; /* The runtime's. */
} command_range;

typedef enum command_kind {
    /* The ranges are the pipeline's bindings in order, then any that are reached by address, then
     * the group counts if it is indirect. */
    COMMAND_DISPATCH,
    COMMAND_COPY, /* From the first range to the second. */
    COMMAND_FILL  /* One range, whose offset and size are multiples of 4. */
} command_kind;

typedef struct command {
    command_kind kind;
    barrier barrier; /* Comes before the command. */
    uint32_t range_count;
    command_range *ranges;
    union {
        struct {
            backend_pipeline *pipeline;
            void *push;
            uint32_t groups[3];
            bool indirect;
        } dispatch;
        uint32_t fill_word;
    };
} command;

typedef struct command_list {
    const command *commands;
    size_t count;
    barrier last; /* Comes after the commands, for the host to read what they wrote. */
} command_list;

#endif
