/* Images, their views, and samplers. Commands find every image in the GENERAL layout, so that none
 * depends on what came before it. */
#include "backend/vulkan/vulkan.h"

/* A larger image gets memory of its own, which lets drivers compress it. */
#define LARGEST_IN_BLOCK (2 * MIB)

static shoal_status bind_own_memory(backend_device *device, vk_image *image)
{
    VkMemoryRequirements needs;
    device->vk.vkGetImageMemoryRequirements(device->handle, image->handle, &needs);
    VkMemoryDedicatedAllocateInfo dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                               .image = image->handle};
    vk_memory memory = {0};
    TRY(vk_allocate(device, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &dedicated, &memory));
    image->memory = memory.handle;
    VK_TRY(device->vk, vkBindImageMemory, device->handle, image->handle, image->memory, 0);
    return SHOAL_OK;
}

static shoal_status check_support(backend_device *device, const VkImageCreateInfo *create)
{
    VkImageFormatProperties most;
    VkResult result = device->driver->vkGetPhysicalDeviceImageFormatProperties(
        device->adapter->handle, create->format, create->imageType, create->tiling, create->usage,
        create->flags, &most);
    if (result == VK_ERROR_FORMAT_NOT_SUPPORTED ||
        (result == VK_SUCCESS && create->mipLevels > most.maxMipLevels))
        return fail(SHOAL_ERROR_UNSUPPORTED,
                    "the device has no images of this format with this shape and size");
    return vk_check(result, "vkGetPhysicalDeviceImageFormatProperties");
}

static shoal_status create_image(backend_device *device, vk_image *image)
{
    const shoal_image_desc *desc = &image->base.desc;
    bool storage = vk_format_uses(device, desc->format) & SHOAL_USE_STORAGE;
    image->usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                   VK_IMAGE_USAGE_TRANSFER_DST_BIT | (storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
    VkImageCreateInfo create = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .flags = vk_shapes[desc->shape].flags,
                                .imageType = vk_shapes[desc->shape].image,
                                .format = vk_formats[desc->format],
                                .extent = {desc->width, desc->height, desc->depth},
                                .mipLevels = desc->levels,
                                .arrayLayers = desc->layers,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .usage = image->usage};
    TRY(check_support(device, &create));
    VkImage handle;
    VK_TRY(device->vk, vkCreateImage, device->handle, &create, NULL, &handle);
    image->handle = handle;

    VkMemoryRequirements needs;
    device->vk.vkGetImageMemoryRequirements(device->handle, handle, &needs);
    image->base.size = needs.size;
    image->memory_types = needs.memoryTypeBits;
    if (needs.size > LARGEST_IN_BLOCK)
        return bind_own_memory(device, image);
    image->base.alignment = needs.alignment;
    return SHOAL_OK;
}

shoal_status vk_image_create(backend_device *device, const shoal_image_desc *desc,
                             backend_image **result)
{
    vk_image *image = malloc(sizeof *image);
    if (!image)
        return fail_no_memory();
    *image = (vk_image){.base.desc = *desc, .layout = VK_IMAGE_LAYOUT_GENERAL};
    shoal_status status = create_image(device, image);
    if (status == SHOAL_OK)
        *result = &image->base;
    else
        vk_image_destroy(device, &image->base);
    return status;
}

shoal_status vk_image_bind(backend_device *device, backend_image *base, backend_memory *block,
                           uint64_t offset)
{
    vk_image *image = vk_image_of(base);
    const vk_memory *memory = CONTAINER_OF(block, vk_memory, base);
    if (!(image->memory_types >> memory->type & 1))
        return bind_own_memory(device, image);
    VK_TRY(device->vk, vkBindImageMemory, device->handle, image->handle, memory->handle, offset);
    return SHOAL_OK;
}

void vk_image_destroy(backend_device *device, backend_image *base)
{
    vk_image *image = vk_image_of(base);
    if (!image->foreign)
        device->vk.vkDestroyImage(device->handle, image->handle, NULL);
    device->vk.vkFreeMemory(device->handle, image->memory, NULL);
    free(image);
}

static VkImageAspectFlags aspect_of(const backend_image *image)
{
    return shoal_format_get_info(image->desc.format)->depth ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                            : VK_IMAGE_ASPECT_COLOR_BIT;
}

shoal_status vk_view_create(backend_device *device, const backend_view *wanted,
                            backend_view **result)
{
    VkImageViewCreateInfo create = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = vk_image_of(wanted->image)->handle,
        .viewType = vk_shapes[wanted->shape].view, .format = vk_formats[wanted->image->desc.format],
        .subresourceRange = {aspect_of(wanted->image), wanted->first_level, wanted->levels,
                             wanted->first_layer, wanted->layers}};
    VkImageView handle;
    VK_TRY(device->vk, vkCreateImageView, device->handle, &create, NULL, &handle);
    vk_view *view = malloc(sizeof *view);
    if (!view) {
        device->vk.vkDestroyImageView(device->handle, handle, NULL);
        return fail_no_memory();
    }
    *view = (vk_view){*wanted, handle};
    *result = &view->base;
    return SHOAL_OK;
}

void vk_view_destroy(backend_device *device, backend_view *base)
{
    vk_view *view = CONTAINER_OF(base, vk_view, base);
    device->vk.vkDestroyImageView(device->handle, view->handle, NULL);
    free(view);
}

shoal_status vk_sampler_create(backend_device *device, const shoal_sampler *desc,
                               backend_sampler **result)
{
    static const VkFilter filters[] = {
        [SHOAL_FILTER_LINEAR] = VK_FILTER_LINEAR, [SHOAL_FILTER_NEAREST] = VK_FILTER_NEAREST};
    static const VkSamplerAddressMode modes[] = {
        [SHOAL_ADDRESS_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [SHOAL_ADDRESS_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [SHOAL_ADDRESS_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        [SHOAL_ADDRESS_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    };
    _Static_assert((int)SHOAL_DEPTH_TEST_GREATER_EQUAL == (int)VK_COMPARE_OP_GREATER_OR_EQUAL,
                   "depth tests are in Vulkan's order");
    VkSamplerCreateInfo create = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                  .magFilter = filters[desc->mag_filter],
                                  .minFilter = filters[desc->min_filter],
                                  .mipmapMode = desc->mip_filter == SHOAL_FILTER_LINEAR
                                                    ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                    : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                  .addressModeU = modes[desc->address_u],
                                  .addressModeV = modes[desc->address_v],
                                  .addressModeW = modes[desc->address_w],
                                  .compareEnable = desc->depth_test != SHOAL_DEPTH_TEST_NONE,
                                  .compareOp = (VkCompareOp)desc->depth_test,
                                  .maxLod = VK_LOD_CLAMP_NONE};
    backend_sampler *sampler = malloc(sizeof *sampler);
    if (!sampler)
        return fail_no_memory();
    VkResult made = device->vk.vkCreateSampler(device->handle, &create, NULL, &sampler->handle);
    if (made == VK_SUCCESS)
        *result = sampler;
    else
        free(sampler);
    return vk_check(made, "vkCreateSampler");
}

void vk_sampler_destroy(backend_device *device, backend_sampler *sampler)
{
    device->vk.vkDestroySampler(device->handle, sampler->handle, NULL);
    free(sampler);
}

void vk_encode_layout(backend_device *device, VkCommandBuffer commands, backend_image *image,
                      VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier change = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = vk_image_of(image)->handle,
        .subresourceRange = {aspect_of(image), 0, image->desc.levels, 0, image->desc.layers}};
    device->vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                                    &change);
}

/* Vulkan keeps layers apart from z. */
static VkBufferImageCopy describe_place(const texel_place *place, const uint32_t size[3])
{
    bool solid = place->image->desc.shape == SHOAL_SHAPE_3D;
    const uint32_t *at = place->origin;
    return (VkBufferImageCopy){
        .imageSubresource = {aspect_of(place->image), place->level, solid ? 0 : at[2],
                             solid ? 1 : size[2]},
        .imageOffset = {(int32_t)at[0], (int32_t)at[1], solid ? (int32_t)at[2] : 0},
        .imageExtent = {size[0], size[1], solid ? size[2] : 1}};
}

void vk_encode_texel_copy(backend_device *device, VkCommandBuffer commands, const command *next)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const texel_copy *copy = &next->texels;
    bool reads = copy->from.image != NULL;
    const texel_place *place = reads ? &copy->from : &copy->to;
    VkImage image = vk_image_of(place->image)->handle;
    VkBufferImageCopy region = describe_place(place, copy->size);
    if (reads && copy->to.image) {
        VkImage to = vk_image_of(copy->to.image)->handle;
        VkBufferImageCopy target = describe_place(&copy->to, copy->size);
        VkImageCopy both = {region.imageSubresource, region.imageOffset, target.imageSubresource,
                            target.imageOffset, region.imageExtent};
        device->vk.vkCmdCopyImage(commands, image, general, to, general, 1, &both);
        return;
    }
    const command_range *rows = &next->ranges[reads ? 1 : 0];
    region.bufferOffset = rows->offset;
    region.bufferRowLength = copy->row_length;
    if (reads)
        device->vk.vkCmdCopyImageToBuffer(commands, image, general, vk_buffer_of(rows), 1, &region);
    else
        device->vk.vkCmdCopyBufferToImage(commands, vk_buffer_of(rows), image, general, 1, &region);
}
