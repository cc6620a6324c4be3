/* Images, samplers, and moving texels in and out. */
#ifndef SHOAL_IMAGE_H
#define SHOAL_IMAGE_H

#include "buffer.h"
#include "format.h"

/* What a device can do with a format. */
typedef enum shoal_format_use {
    SHOAL_USE_TEXTURE = 1 << 0, /* Fetch from it, and sample it without blending. */
    SHOAL_USE_FILTER = 1 << 1,  /* Sample it with SHOAL_FILTER_LINEAR. */
    SHOAL_USE_STORAGE = 1 << 2
} shoal_format_use;

/* A set of shoal_format_use, which is empty if the device has no images of that format. */
SHOAL_API uint32_t shoal_device_format_uses(shoal_device *device, shoal_format format);

/* For shoal_image_desc.levels: down to one texel. */
#define SHOAL_ALL_LEVELS UINT32_MAX

typedef struct shoal_image_desc {
    const char *label;
    shoal_shape shape;
    shoal_format format;
    uint32_t width;
    uint32_t height; /* This and the next three default to 1. */
    uint32_t depth;  /* Of a 3D image. */
    uint32_t layers; /* Of an array. Each face of a cube is a layer, and there the default is 6. */
    uint32_t levels; /* Mip levels, each half the size of the last, rounded down. */

    const void *data;   /* All of level 0, with no padding. Whatever is not given is zeroed. */
    bool uninitialized; /* Skip the zeroing. */
    SHOAL_RESERVED(4);
} shoal_image_desc;

/* The image serves every use that the device has for its format. The contents are ready for every
 * stream when this returns. */
SHOAL_API shoal_status shoal_image_create(shoal_device *device, const shoal_image_desc *desc,
                                          shoal_image **image);
SHOAL_API void shoal_image_destroy(shoal_image *image);

/* The descriptor with its defaults filled in and no data. It lives as long as the image. */
SHOAL_API const shoal_image_desc *shoal_image_get_desc(const shoal_image *image);

/* Levels and layers to give to a kernel, which numbers them from 0. It is a plain value, and does
 * not keep the image alive. One layer of an array or a cube may be given as a single image, and any
 * of their layers as an array. */
typedef struct shoal_image_view {
    shoal_image *image;
    uint32_t first_level;
    uint32_t levels; /* The default is the rest for a texture, and one for a storage image. */
    uint32_t first_layer;
    uint32_t layers; /* The default is the rest. */
} shoal_image_view;

typedef enum shoal_filter { SHOAL_FILTER_LINEAR, SHOAL_FILTER_NEAREST } shoal_filter;

/* What lies past an image's edge. */
typedef enum shoal_address {
    SHOAL_ADDRESS_CLAMP,
    SHOAL_ADDRESS_REPEAT,
    SHOAL_ADDRESS_MIRROR,
    SHOAL_ADDRESS_BORDER /* Zeros. It needs SHOAL_FEATURE_SAMPLER_BORDER. */
} shoal_address;

/* When a kernel's reference passes against a depth. */
typedef enum shoal_depth_test {
    SHOAL_DEPTH_TEST_NONE,
    SHOAL_DEPTH_TEST_LESS,
    SHOAL_DEPTH_TEST_EQUAL,
    SHOAL_DEPTH_TEST_LESS_EQUAL,
    SHOAL_DEPTH_TEST_GREATER,
    SHOAL_DEPTH_TEST_NOT_EQUAL,
    SHOAL_DEPTH_TEST_GREATER_EQUAL
} shoal_depth_test;

/* A sampler is a plain value, with nothing to create or destroy. Zero is linear and clamped. */
typedef struct shoal_sampler {
    shoal_filter mag_filter;
    shoal_filter min_filter;
    shoal_filter mip_filter;
    shoal_address address_u;
    shoal_address address_v;
    shoal_address address_w;
    shoal_depth_test depth_test; /* For sampler2DShadow and sampler_comparison, and only them. */
    SHOAL_RESERVED(4);
} shoal_sampler;

/* A box of texels in one level. It is a plain value, and is empty if any of its sizes is zero. */
typedef struct shoal_region {
    shoal_image *image;
    uint32_t level;
    uint32_t origin[3]; /* x, y, and then z or the layer. */
    uint32_t size[3];
} shoal_region;

/* The whole of a level, with all its layers. */
SHOAL_API shoal_region shoal_image_level(shoal_image *image, uint32_t level);

/* These two make a region from part of another. If that part is not inside it, the call that is
 * given the result fails and says so. */
SHOAL_API shoal_region shoal_crop(shoal_region region, uint32_t x, uint32_t y, uint32_t width,
                                  uint32_t height);
SHOAL_API shoal_region shoal_layers(shoal_region region, uint32_t first, uint32_t count);

/* In memory, a region's rows start `row_pitch` bytes apart, or with 0 have no padding, and each
 * layer follows the last row of the one before. Padding is neither read nor written, and the last
 * row needs none. `size` is how many bytes there are at `data`. */

/* Queues a write. `data` may be reused at once. */
SHOAL_API shoal_status shoal_image_write(shoal_stream *stream, shoal_region to, const void *data,
                                         uint64_t size, uint64_t row_pitch);

/* Waits for the stream and reads a region. */
SHOAL_API shoal_status shoal_image_read(shoal_stream *stream, shoal_region from, void *data,
                                        uint64_t size, uint64_t row_pitch);

/* Queues a read, on the terms of shoal_read_async(). */
SHOAL_API shoal_status shoal_image_read_async(shoal_stream *stream, shoal_region from, void *data,
                                              uint64_t size, uint64_t row_pitch);

/* Queues a copy between a region and the start of a view of any type. The view's offset and the
 * pitch are multiples of the texel's size, and for a depth format of 4 as well. */
SHOAL_API shoal_status shoal_image_from_buffer(shoal_stream *stream, shoal_region to,
                                               shoal_view from, uint64_t row_pitch);
SHOAL_API shoal_status shoal_image_to_buffer(shoal_stream *stream, shoal_view to, shoal_region from,
                                             uint64_t row_pitch);

/* Queues a copy of a whole region to the origin of another of the same format. The two may be in
 * one image, but may not overlap. */
SHOAL_API shoal_status shoal_image_copy(shoal_stream *stream, shoal_region to, shoal_region from);

/* Queues setting every texel of a region to the one at `texel`, or with NULL to zero. */
SHOAL_API shoal_status shoal_image_fill(shoal_stream *stream, shoal_region to, const void *texel);

#endif
