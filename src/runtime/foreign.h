/* Buffers and images that an application's own code reaches too. Each API's adoption builds on
 * these, and on device_create() over a driver that its back end made from the application's. */
#ifndef SHOAL_RUNTIME_FOREIGN_H
#define SHOAL_RUNTIME_FOREIGN_H

#include "runtime/buffer.h"
#include "runtime/image.h"

typedef struct foreign_object {
    uint64_t identity;  /* Its handle, which is not 0. Wrappers of one object share hazards. */
    usage_mask refused; /* What it was not created for. */
} foreign_object;

/* Refuses an offset that buffer_wrap() cannot take. */
shoal_status check_wrap_offset(uint64_t offset);

/* These two take the back end's object even on failure, and give it to memory_destroy() or
 * image_destroy() when no work uses it any more. Those must leave the application's handle alone.
 */

/* The buffer runs from `offset`, a multiple of HEAP_GRANULE, to the end of the memory, which is not
 * mapped. `desc` is the user's, and may be NULL. */
shoal_status buffer_wrap(shoal_device *device, backend_memory *memory, uint64_t offset,
                         foreign_object object, const shoal_buffer_desc *desc,
                         shoal_buffer **buffer);

/* The handle's descriptor came from image_describe(). `given` is the user's. */
shoal_status image_wrap(shoal_device *device, backend_image *handle, foreign_object object,
                        const shoal_image_desc *given, shoal_image **image);

/* Refuses a device that is NULL, lost or of another back end. From now on its command lists are
 * marked as shared. */
shoal_status device_share(shoal_device *device, shoal_backend wanted);

/* Before a handle is given out: submits the initial contents, and stops the host from touching the
 * memory directly, which would overtake the application's work. */
shoal_status allocation_share(shoal_device *device, allocation *piece);

#endif
