/* OpenGL's names for formats and shapes, and what it can do with each. */
#include "backend/gl/gl.h"

enum {
    SWAPPED = GL_FORMAT_SWAPS_RED_AND_BLUE,
    STORED = 1 << 1,     /* OpenGL can have it as a storage image, */
    STORED_ES = 1 << 2,  /* and so can ES. */
    NORM16 = 1 << 3,     /* ES has it only with GL_EXT_texture_norm16. */
    WIDE_FLOAT = 1 << 4, /* ES filters it only with GL_OES_texture_float_linear. */
    ALL_STORE = STORED | STORED_ES
};

/* clang-format off */
#define WIDTHS(bits, kind, gl_kind, integer, type, narrow_traits, traits) \
    [SHOAL_R##bits##_##kind]    = {GL_R##bits##gl_kind,    GL_RED##integer,  type, narrow_traits}, \
    [SHOAL_RG##bits##_##kind]   = {GL_RG##bits##gl_kind,   GL_RG##integer,   type, (traits) & ~STORED_ES}, \
    [SHOAL_RGBA##bits##_##kind] = {GL_RGBA##bits##gl_kind, GL_RGBA##integer, type, traits}

const gl_format gl_formats[SHOAL_FORMAT_COUNT] = {
    WIDTHS(8,  UNORM, ,       ,         GL_UNSIGNED_BYTE,  STORED,                 ALL_STORE),
    WIDTHS(8,  SNORM, _SNORM, ,         GL_BYTE,           STORED,                 ALL_STORE),
    WIDTHS(8,  UINT,  UI,     _INTEGER, GL_UNSIGNED_BYTE,  STORED,                 ALL_STORE),
    WIDTHS(8,  SINT,  I,      _INTEGER, GL_BYTE,           STORED,                 ALL_STORE),
    WIDTHS(16, UNORM, ,       ,         GL_UNSIGNED_SHORT, STORED | NORM16,        STORED | NORM16),
    WIDTHS(16, SNORM, _SNORM, ,         GL_SHORT,          STORED | NORM16,        STORED | NORM16),
    WIDTHS(16, UINT,  UI,     _INTEGER, GL_UNSIGNED_SHORT, STORED,                 ALL_STORE),
    WIDTHS(16, SINT,  I,      _INTEGER, GL_SHORT,          STORED,                 ALL_STORE),
    WIDTHS(16, FLOAT, F,      ,         GL_HALF_FLOAT,     STORED,                 ALL_STORE),
    WIDTHS(32, UINT,  UI,     _INTEGER, GL_UNSIGNED_INT,   ALL_STORE,              ALL_STORE),
    WIDTHS(32, SINT,  I,      _INTEGER, GL_INT,            ALL_STORE,              ALL_STORE),
    WIDTHS(32, FLOAT, F,      ,         GL_FLOAT,          ALL_STORE | WIDE_FLOAT, ALL_STORE | WIDE_FLOAT),
    [SHOAL_RGBA8_SRGB]    = {GL_SRGB8_ALPHA8,   GL_RGBA,         GL_UNSIGNED_BYTE},
    [SHOAL_BGRA8_UNORM]   = {GL_RGBA8,          GL_RGBA,         GL_UNSIGNED_BYTE, SWAPPED},
    [SHOAL_BGRA8_SRGB]    = {GL_SRGB8_ALPHA8,   GL_RGBA,         GL_UNSIGNED_BYTE, SWAPPED},
    [SHOAL_RGB10A2_UNORM] = {GL_RGB10_A2,       GL_RGBA,         GL_UNSIGNED_INT_2_10_10_10_REV,  STORED},
    [SHOAL_RGB10A2_UINT]  = {GL_RGB10_A2UI,     GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV,  STORED},
    [SHOAL_RG11B10_FLOAT] = {GL_R11F_G11F_B10F, GL_RGB,          GL_UNSIGNED_INT_10F_11F_11F_REV, STORED},
    [SHOAL_DEPTH16_UNORM] = {GL_DEPTH_COMPONENT16,  GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT},
    [SHOAL_DEPTH32_FLOAT] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT},
};
/* clang-format on */

const gl_shape gl_shapes[SHOAL_SHAPE_COUNT] = {
    [SHOAL_SHAPE_2D] = {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    [SHOAL_SHAPE_2D_ARRAY] = {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
    [SHOAL_SHAPE_1D] = {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
    [SHOAL_SHAPE_1D_ARRAY] = {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY},
    [SHOAL_SHAPE_3D] = {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
    [SHOAL_SHAPE_CUBE] = {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    [SHOAL_SHAPE_CUBE_ARRAY] = {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
};

bool gl_has_shape(const backend_device *device, shoal_shape shape)
{
    if (shape == SHOAL_SHAPE_1D || shape == SHOAL_SHAPE_1D_ARRAY)
        return gl_uses(device, SHOAL_FEATURE_IMAGES_1D);
    return shape != SHOAL_SHAPE_CUBE_ARRAY || gl_uses(device, SHOAL_FEATURE_CUBE_ARRAYS);
}

uint32_t gl_format_uses(backend_device *device, shoal_format format)
{
    const shoal_format_info *info = shoal_format_get_info(format);
    unsigned traits = gl_formats[format].traits;
    bool es = device->es;

    /* Nothing else in ES 3.1 reads a texel's exact bits. */
    if (!device->gl.CopyImageSubData ||
        (es && traits & NORM16 && !gl_has_extension(device, "EXT_texture_norm16")))
        return 0;
    bool filters =
        info->kernel_type == SHOAL_F32 && !(es && info->depth) &&
        !(es && traits & WIDE_FLOAT && !gl_has_extension(device, "OES_texture_float_linear"));
    bool stores = traits & (gl_uses(device, SHOAL_FEATURE_EXTENDED_FORMATS) ? STORED : STORED_ES);
    return SHOAL_USE_TEXTURE | (filters ? SHOAL_USE_FILTER : 0) | (stores ? SHOAL_USE_STORAGE : 0);
}
