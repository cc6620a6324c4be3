/* The shapes of images and the formats of their texels. */
#ifndef SHOAL_FORMAT_H
#define SHOAL_FORMAT_H

#include "types.h"

typedef enum shoal_shape {
    SHOAL_SHAPE_2D,
    SHOAL_SHAPE_2D_ARRAY,
    SHOAL_SHAPE_1D,
    SHOAL_SHAPE_1D_ARRAY,
    SHOAL_SHAPE_3D,
    SHOAL_SHAPE_CUBE, /* Six layers: +x, -x, +y, -y, +z, -z. */
    SHOAL_SHAPE_CUBE_ARRAY,
    SHOAL_SHAPE_COUNT
} shoal_shape;

/* "2d", "2d_array", "cube" and so on. */
SHOAL_API const char *shoal_shape_name(shoal_shape shape);

/* Channels lie in memory in the order of the name; in a packed word, from the lowest bit. */
typedef enum shoal_format {
    SHOAL_FORMAT_ANY, /* A kernel states none. In a descriptor, SHOAL_RGBA8_UNORM. */
    SHOAL_R8_UNORM,
    SHOAL_R8_SNORM,
    SHOAL_R8_UINT,
    SHOAL_R8_SINT,
    SHOAL_RG8_UNORM,
    SHOAL_RG8_SNORM,
    SHOAL_RG8_UINT,
    SHOAL_RG8_SINT,
    SHOAL_RGBA8_UNORM,
    SHOAL_RGBA8_SNORM,
    SHOAL_RGBA8_UINT,
    SHOAL_RGBA8_SINT,
    SHOAL_RGBA8_SRGB,
    SHOAL_BGRA8_UNORM,
    SHOAL_BGRA8_SRGB,
    SHOAL_R16_UNORM,
    SHOAL_R16_SNORM,
    SHOAL_R16_UINT,
    SHOAL_R16_SINT,
    SHOAL_R16_FLOAT,
    SHOAL_RG16_UNORM,
    SHOAL_RG16_SNORM,
    SHOAL_RG16_UINT,
    SHOAL_RG16_SINT,
    SHOAL_RG16_FLOAT,
    SHOAL_RGBA16_UNORM,
    SHOAL_RGBA16_SNORM,
    SHOAL_RGBA16_UINT,
    SHOAL_RGBA16_SINT,
    SHOAL_RGBA16_FLOAT,
    SHOAL_R32_UINT,
    SHOAL_R32_SINT,
    SHOAL_R32_FLOAT,
    SHOAL_RG32_UINT,
    SHOAL_RG32_SINT,
    SHOAL_RG32_FLOAT,
    SHOAL_RGBA32_UINT,
    SHOAL_RGBA32_SINT,
    SHOAL_RGBA32_FLOAT,
    SHOAL_RGB10A2_UNORM,
    SHOAL_RGB10A2_UINT,
    SHOAL_RG11B10_FLOAT,
    SHOAL_DEPTH16_UNORM,
    SHOAL_DEPTH32_FLOAT,
    SHOAL_FORMAT_COUNT
} shoal_format;

typedef struct shoal_format_info {
    const char *name;       /* As WebGPU spells it: "rgba8unorm". */
    shoal_type stored_type; /* Of a channel in memory, or u32 for a packed word. */
    shoal_type kernel_type; /* What a kernel reads and writes: f32, u32 or i32. */
    uint32_t channels;
    uint32_t texel_bytes;
    bool depth;
    SHOAL_RESERVED(2);
} shoal_format_info;

/* NULL for SHOAL_FORMAT_ANY, and for what is no format. */
SHOAL_API const shoal_format_info *shoal_format_get_info(shoal_format format);

#endif
