/* Vulkan's names for formats and shapes, and what a device can do with each format. */
#include "backend/vulkan/vulkan.h"

/* clang-format off */
#define WIDTHS(bits, ours, theirs)                                              \
    [SHOAL_R##bits##_##ours] = VK_FORMAT_R##bits##_##theirs,                    \
    [SHOAL_RG##bits##_##ours] = VK_FORMAT_R##bits##G##bits##_##theirs,          \
    [SHOAL_RGBA##bits##_##ours] = VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##theirs
/* clang-format on */

const VkFormat vk_formats[SHOAL_FORMAT_COUNT] = {
    WIDTHS(8, UNORM, UNORM),
    WIDTHS(8, SNORM, SNORM),
    WIDTHS(8, UINT, UINT),
    WIDTHS(8, SINT, SINT),
    WIDTHS(16, UNORM, UNORM),
    WIDTHS(16, SNORM, SNORM),
    WIDTHS(16, UINT, UINT),
    WIDTHS(16, SINT, SINT),
    WIDTHS(16, FLOAT, SFLOAT),
    WIDTHS(32, UINT, UINT),
    WIDTHS(32, SINT, SINT),
    WIDTHS(32, FLOAT, SFLOAT),
    [SHOAL_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [SHOAL_BGRA8_UNORM] = VK_FORMAT_B8G8R8A8_UNORM,
    [SHOAL_BGRA8_SRGB] = VK_FORMAT_B8G8R8A8_SRGB,
    [SHOAL_RGB10A2_UNORM] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    [SHOAL_RGB10A2_UINT] = VK_FORMAT_A2B10G10R10_UINT_PACK32,
    [SHOAL_RG11B10_FLOAT] = VK_FORMAT_B10G11R11_UFLOAT_PACK32,
    [SHOAL_DEPTH16_UNORM] = VK_FORMAT_D16_UNORM,
    [SHOAL_DEPTH32_FLOAT] = VK_FORMAT_D32_SFLOAT,
};

const vk_shape vk_shapes[SHOAL_SHAPE_COUNT] = {
    [SHOAL_SHAPE_2D] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D},
    [SHOAL_SHAPE_2D_ARRAY] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
    [SHOAL_SHAPE_1D] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D},
    [SHOAL_SHAPE_1D_ARRAY] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
    [SHOAL_SHAPE_3D] = {VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
    [SHOAL_SHAPE_CUBE] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE,
                          VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT},
    [SHOAL_SHAPE_CUBE_ARRAY] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
                                VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT},
};

uint32_t vk_format_uses(backend_device *device, shoal_format format)
{
    VkFormatProperties properties;
    device->driver->vkGetPhysicalDeviceFormatProperties(device->adapter->handle, vk_formats[format],
                                                        &properties);
    VkFormatFeatureFlags has = properties.optimalTilingFeatures;
    VkFormatFeatureFlags least = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                                 VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                 VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    /* Only a queue with graphics can copy from a buffer into a depth image. */
    bool depth = shoal_format_get_info(format)->depth;
    if ((has & least) != least || (depth && !device->adapter->queue_has_graphics))
        return 0;
    return SHOAL_USE_TEXTURE |
           (has & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT ? SHOAL_USE_FILTER : 0) |
           (has & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT && !depth ? SHOAL_USE_STORAGE : 0);
}
