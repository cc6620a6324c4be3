/* Images and samplers. */
#ifndef SHOAL_RUNTIME_IMAGE_H
#define SHOAL_RUNTIME_IMAGE_H

#include "runtime/device.h"

#include <shoal/image.h>

/* It lives until its owner and every batch have let go of `piece`. */
struct shoal_image {
    allocation piece;
    shoal_device *device;
    shoal_image_desc desc;
    const shoal_format_info *format;
    uint32_t uses; /* A set of shoal_format_use. */
    backend_image *handle;
    allocation *storage; /* NULL if the back end found it memory. */
    uint64_t bytes;      /* What it counts as in shoal_memory_usage. */
    map views;           /* Under the device's images_lock. */
};

/* Checks a descriptor's shape, format and size against the device, and fills in its defaults. */
shoal_status image_describe(shoal_device *device, const shoal_image_desc *given,
                            shoal_image_desc *desc);

/* An image over a back end's one, which it takes even on failure. */
shoal_status image_from_handle(shoal_device *device, backend_image *handle, shoal_image **image);

/* Queues, ahead of every stream, what an image with undefined contents needs: `wanted` gives its
 * `data` and `uninitialized`. */
shoal_status image_initialise(shoal_image *image, const shoal_image_desc *wanted);

/* Refuses a null image, and another device's. */
shoal_status image_check(const shoal_device *device, const shoal_image *image);

/* 1, 2 or 3. Layers are no axis. */
unsigned shape_axes(shoal_shape shape);

/* Hazards are tracked by row. This is the range from the first row of one region to the last row of
 * another. */
command_range image_range(shoal_region first, shoal_region last, usage_mask usage);

/* The range for a checked binding: a view, a sampler or both. The other may be NULL. */
shoal_status image_binding_range(shoal_device *device, const backend_view *view, shoal_image *image,
                                 const shoal_sampler *sampler, usage_mask usage,
                                 command_range *range);

/* For a device that is being destroyed. */
void samplers_destroy(shoal_device *device);

#endif
