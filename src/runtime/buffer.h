/* Buffers, and checking the views that users give. */
#ifndef SHOAL_RUNTIME_BUFFER_H
#define SHOAL_RUNTIME_BUFFER_H

#include "runtime/device.h"

#include <shoal/buffer.h>

struct shoal_buffer {
    shoal_device *device;
    allocation *storage; /* Padded to a multiple of HEAP_GRANULE, unless it is wrapped. */
    uint64_t size;
    shoal_type type;
    bool host_mapped;
    bool owned; /* By the device, which destroys it as it closes. */
    const char *label;
};

void owned_buffers_destroy(shoal_device *device);

/* Lets queued work finish, so that it lets go of destroyed buffers and images: in any case, or if
 * it holds too much of them. The caller holds no stream. */
shoal_status memory_reclaim(shoal_device *device);
shoal_status memory_limit_lingering(shoal_device *device);

/* What a call does with a view. */
enum { VIEW_READ = 0, VIEW_WRITTEN = 1 << 0, VIEW_MAY_BE_COUNTED = 1 << 1 };

/* Checks that a view, and its count, lie inside buffers of the device. `role` names it in the
 * message, as in "`in`". */
shoal_status view_check(const shoal_device *device, shoal_view view, unsigned use,
                        const char *role);

/* The rest take checked views. */

static inline uint64_t view_size(shoal_view view)
{
    return view.length * shoal_type_size(view.type);
}

bool views_overlap(shoal_view a, shoal_view b);

/* The u32 that holds a counted view's count. */
shoal_view view_count(shoal_view view);

/* Cuts a counted view down to its live elements, once the count has been read. */
shoal_status view_apply_count(shoal_view *view, uint32_t count);

/* The untyped view that starts at the nearest multiple of `alignment` at or before `view` and ends
 * with it, so that it can be bound. `skipped` is how many bytes that adds at the front. */
shoal_view view_align_down(shoal_view view, uint64_t alignment, uint32_t *skipped);

static inline command_range allocation_range(allocation *piece, uint64_t offset, uint64_t size,
                                             usage_mask usage)
{
    return (command_range){piece->memory, piece->offset + offset, size, usage, .owner = piece};
}

static inline command_range view_range(shoal_view view, usage_mask usage)
{
    return allocation_range(view.buffer->storage, view.offset, view_size(view), usage);
}

#endif
