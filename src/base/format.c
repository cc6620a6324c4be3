#include "base/util.h"

#include <shoal/format.h>

#define PLAIN(name, stored, kernel, channels, bits)                             \
    {                                                                           \
        name, SHOAL_##stored, SHOAL_##kernel, channels, (channels) * (bits) / 8 \
    }

/* clang-format off */
#define NORMALISED(prefix, name, channels, bits)                                   \
    [SHOAL_##prefix##_UNORM] = PLAIN(name "unorm", U##bits, F32, channels, bits), \
    [SHOAL_##prefix##_SNORM] = PLAIN(name "snorm", I##bits, F32, channels, bits)
#define INTEGER(prefix, name, channels, bits)                                    \
    [SHOAL_##prefix##_UINT] = PLAIN(name "uint", U##bits, U32, channels, bits), \
    [SHOAL_##prefix##_SINT] = PLAIN(name "sint", I##bits, I32, channels, bits)
#define FLOAT(prefix, name, channels, bits) \
    [SHOAL_##prefix##_FLOAT] = PLAIN(name "float", F##bits, F32, channels, bits)

#define WIDTHS(kind, bits)                   \
    kind(R##bits, "r" #bits, 1, bits),       \
    kind(RG##bits, "rg" #bits, 2, bits),     \
    kind(RGBA##bits, "rgba" #bits, 4, bits)
/* clang-format on */

static const shoal_format_info formats[SHOAL_FORMAT_COUNT] = {
    WIDTHS(NORMALISED, 8),
    WIDTHS(NORMALISED, 16),
    WIDTHS(INTEGER, 8),
    WIDTHS(INTEGER, 16),
    WIDTHS(INTEGER, 32),
    WIDTHS(FLOAT, 16),
    WIDTHS(FLOAT, 32),
    [SHOAL_RGBA8_SRGB] = PLAIN("rgba8unorm-srgb", U8, F32, 4, 8),
    [SHOAL_BGRA8_UNORM] = PLAIN("bgra8unorm", U8, F32, 4, 8),
    [SHOAL_BGRA8_SRGB] = PLAIN("bgra8unorm-srgb", U8, F32, 4, 8),
    [SHOAL_RGB10A2_UNORM] = {"rgb10a2unorm", SHOAL_U32, SHOAL_F32, 4, 4},
    [SHOAL_RGB10A2_UINT] = {"rgb10a2uint", SHOAL_U32, SHOAL_U32, 4, 4},
    [SHOAL_RG11B10_FLOAT] = {"rg11b10ufloat", SHOAL_U32, SHOAL_F32, 3, 4},
    [SHOAL_DEPTH16_UNORM] = {"depth16unorm", SHOAL_U16, SHOAL_F32, 1, 2, .depth = true},
    [SHOAL_DEPTH32_FLOAT] = {"depth32float", SHOAL_F32, SHOAL_F32, 1, 4, .depth = true},
};

const shoal_format_info *shoal_format_get_info(shoal_format format)
{
    return (size_t)format < COUNT_OF(formats) && formats[format].name ? &formats[format] : NULL;
}

const char *shoal_shape_name(shoal_shape shape)
{
    static const char *const names[SHOAL_SHAPE_COUNT] = {
        [SHOAL_SHAPE_2D] = "2d",
        [SHOAL_SHAPE_2D_ARRAY] = "2d_array",
        [SHOAL_SHAPE_1D] = "1d",
        [SHOAL_SHAPE_1D_ARRAY] = "1d_array",
        [SHOAL_SHAPE_3D] = "3d",
        [SHOAL_SHAPE_CUBE] = "cube",
        [SHOAL_SHAPE_CUBE_ARRAY] = "cube_array",
    };
    return (size_t)shape < COUNT_OF(names) ? names[shape] : "unknown shape";
}
