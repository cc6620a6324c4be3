/* Hands out pieces of large blocks of driver memory, in constant time. Safe from any thread. */
#ifndef SHOAL_RUNTIME_HEAP_H
#define SHOAL_RUNTIME_HEAP_H

#include "backend/backend.h"
#include "base/list.h"

#include <pthread.h>
#include <stdatomic.h>

/* Offsets and sizes are multiples of this, which satisfies every binding alignment. */
enum { HEAP_GRANULE = 256, HEAP_BINS = 64 };

/* Large transfers go through at most STAGING_PIECES pieces of this size at a time. */
#define STAGING_PIECE (4 * MIB)
enum { STAGING_PIECES = 8 };

typedef enum heap_zone {
    ZONE_DEVICE,
    ZONE_WINDOW,
    ZONE_UPLOAD,
    ZONE_HOST,
    ZONE_STAGING, /* Host memory kept apart, so that small long-lived pieces cannot break it up. */
    ZONE_IMAGES,  /* Device memory kept apart, since Vulkan wants gaps beside buffers. */
    ZONE_COUNT
} heap_zone;

/* Counted by reference: one for its owner, and one for each batch of commands that uses it. */
typedef struct allocation {
    backend_memory *memory;
    uint64_t offset;
    uint64_t size;
    uint8_t *host; /* Its first byte, if the memory is mapped. */
    atomic_uint references;
    atomic_bool is_superseded;         /* Its buffer was resized, and has moved. */
    _Atomic uint64_t last_use;         /* The serial of the last submission that uses it. */
    _Atomic(const void *) last_stream; /* Who made it. Only to compare: it may be gone. */

    /* For an image or an application's buffer, which no heap made: what frees it, and its name. */
    void (*release)(struct allocation *piece);
    const char *label;
    uint64_t identity; /* Of what the application made: see foreign_object. */
    usage_mask refused;
    atomic_bool shared; /* Its handle was given out. */

    struct heap_block *block;
    list_link in_block;
    list_link in_bin;
    bool vacant;
    bool is_scratch;
} allocation;

typedef struct heap {
    pthread_mutex_t lock;
    const backend *api;
    backend_device *device;
    struct zone {
        list bins[HEAP_BINS]; /* Vacant pieces by size. */
        uint64_t filled_bins;
        uint64_t held;
        uint64_t empty; /* Bytes of blocks that are kept with nothing in them. */
        list empty_blocks;
        _Atomic uint64_t allocated; /* May be read without the lock. */
    } zones[ZONE_COUNT];
    list spare_nodes;
    shoal_memory_usage usage;
} heap;

void heap_init(heap *from, const backend *api, backend_device *device);
void heap_destroy(heap *from);

/* The contents are undefined. Even an allocation of no bytes gets a granule. */
shoal_status heap_allocate(heap *from, heap_zone zone, uint64_t size, allocation **result);

static inline allocation *allocation_retain(allocation *piece)
{
    atomic_fetch_add_explicit(&piece->references, 1, memory_order_relaxed);
    return piece;
}

void allocation_release(allocation *piece);

/* Gives back the empty blocks that are kept for later buffers. */
void heap_trim(heap *from);

/* Reports a new piece as used until its last reference goes, whoever holds that by then. */
void heap_count_scratch(heap *from, allocation *piece);

/* Adds to, or with a negative number takes from, the bytes reported as used. */
void heap_count_used(heap *from, int64_t bytes);

/* The same for the bytes held by images that have memory of their own. */
void heap_count_images(heap *from, int64_t bytes);
shoal_memory_usage heap_usage(heap *from);

#endif
