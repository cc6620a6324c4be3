/* Wrapping an application's objects, and handing ours out. */
#include "backend/vulkan/vulkan.h"

shoal_vk_device vk_device_handles(backend_device *device)
{
    const vk_driver *driver = device->driver;
    return (shoal_vk_device){.get_instance_proc_addr = driver->vkGetInstanceProcAddr,
                             .instance = driver->instance,
                             .api_version = driver->version,
                             .physical_device = device->adapter->handle,
                             .device = device->handle,
                             .create_info = driver->adopted.device ? NULL : &device->created,
                             .queue = device->queue,
                             .queue_family = device->adapter->queue_family,
                             .lock_queue = vk_lock_queue,
                             .unlock_queue = vk_unlock_queue,
                             .queue_user = device};
}

typedef struct usage_need {
    VkFlags flag;
    usage_mask allows;
} usage_need;

static usage_mask refused_by(VkFlags usage, const usage_need *needs)
{
    usage_mask refused = 0;
    for (; needs->flag; needs++)
        refused |= usage & needs->flag ? 0 : needs->allows;
    return refused;
}

shoal_status vk_memory_wrap(backend_device *device, const shoal_vk_buffer *handles,
                            backend_memory **result, usage_mask *refused)
{
    static const usage_need needs[] = {
        {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, USAGE_STORAGE_READ | USAGE_STORAGE_WRITE},
        {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, USAGE_UNIFORM},
        {VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, USAGE_INDIRECT},
        {VK_BUFFER_USAGE_TRANSFER_SRC_BIT, USAGE_COPY_READ | USAGE_TEXELS_READ},
        {VK_BUFFER_USAGE_TRANSFER_DST_BIT, USAGE_COPY_WRITE | USAGE_TEXELS_WRITE},
        {0},
    };
    /* Vulkan does not tell a buffer's size, but it is at most that of its memory. */
    VkMemoryRequirements most;
    device->vk.vkGetBufferMemoryRequirements(device->handle, handles->buffer, &most);
    uint64_t end = add_sizes(handles->offset, handles->size);
    if (end > most.size)
        return fail(SHOAL_ERROR_RANGE,
                    "%" PRIu64 " bytes from byte %" PRIu64 " pass the end of the VkBuffer",
                    handles->size, handles->offset);
    vk_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return fail_no_memory();
    *memory = (vk_memory){
        .base.size = end, .buffer = handles->buffer, .usage = handles->usage, .foreign = true};
    memory->base.address = vk_buffer_address(device, memory);
    *refused = refused_by(handles->usage, needs);
    *result = &memory->base;
    return SHOAL_OK;
}

shoal_vk_buffer vk_memory_handles(backend_memory *base)
{
    const vk_memory *memory = CONTAINER_OF(base, vk_memory, base);
    return (shoal_vk_buffer){.buffer = memory->buffer, .usage = memory->usage};
}

shoal_format vk_format_from(VkFormat format)
{
    for (shoal_format ours = 0; ours < SHOAL_FORMAT_COUNT; ours++)
        if (vk_formats[ours] == format)
            return ours;
    return SHOAL_FORMAT_ANY;
}

shoal_status vk_image_wrap(backend_device *device, const shoal_vk_image *handles,
                           const shoal_image_desc *desc, backend_image **result,
                           usage_mask *refused)
{
    static const usage_need needs[] = {
        {VK_IMAGE_USAGE_STORAGE_BIT, USAGE_IMAGE_READ | USAGE_IMAGE_WRITE},
        {VK_IMAGE_USAGE_SAMPLED_BIT, USAGE_TEXTURE},
        {VK_IMAGE_USAGE_TRANSFER_SRC_BIT, USAGE_TEXELS_READ},
        {VK_IMAGE_USAGE_TRANSFER_DST_BIT, USAGE_TEXELS_WRITE},
        {0},
    };
    if (handles->layout == VK_IMAGE_LAYOUT_UNDEFINED ||
        handles->layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
        return fail(SHOAL_ERROR_INVALID, "no image can be left in that `layout`; for a new one, "
                                         "name the layout that you want and set `uninitialized`");
    vk_image *image = malloc(sizeof *image);
    if (!image)
        return fail_no_memory();
    *image = (vk_image){.base.desc = *desc,
                        .handle = handles->image,
                        .usage = handles->usage,
                        .layout = handles->layout,
                        .foreign = true};
    if (image->layout != VK_IMAGE_LAYOUT_GENERAL)
        device->has_other_layouts = true;
    *refused = refused_by(handles->usage, needs);
    *result = &image->base;
    return SHOAL_OK;
}

shoal_vk_image vk_image_handles(backend_image *base)
{
    const vk_image *image = vk_image_of(base);
    return (shoal_vk_image){image->handle, vk_formats[base->desc.format], image->usage,
                            image->layout};
}

shoal_vk_pipeline vk_pipeline_handles(const backend_pipeline *pipeline)
{
    return (shoal_vk_pipeline){pipeline->handle, pipeline->layout, pipeline->set_layout,
                               pipeline->pushes_descriptors, pipeline->push_size};
}

/* Wrappers of one VkImage move it once between them. */
static bool note_image(map *moved, backend_image *base)
{
    vk_image *image = base ? vk_image_of(base) : NULL;
    return !image || image->layout == VK_IMAGE_LAYOUT_GENERAL ||
           map_put(moved, &image->handle, sizeof(VkImage), image);
}

static bool find_moved_images(const command_list *list, map *moved)
{
    bool fits = true;
    for (const command *next = list->commands; next < list->commands + list->count; next++) {
        if (next->kind == COMMAND_COPY_TEXELS)
            fits = fits && note_image(moved, next->texels.from.image) &&
                   note_image(moved, next->texels.to.image);
        for (uint32_t i = 0; i < next->range_count; i++)
            if (next->ranges[i].view)
                fits = fits && note_image(moved, next->ranges[i].view->image);
    }
    return fits;
}

shoal_status vk_encode_boundary(backend_device *device, VkCommandBuffer commands,
                                const command_list *list, bool entering)
{
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    /* The application may read its own mapped memory once it has waited for the work. */
    device->vk.vkCmdPipelineBarrier(commands, stages,
                                    stages | (entering ? 0 : VK_PIPELINE_STAGE_HOST_BIT), 0, 1,
                                    &all, 0, NULL, 0, NULL);

    map moved = {0};
    bool fits = !device->has_other_layouts || find_moved_images(list, &moved);
    size_t cursor = 0;
    for (vk_image *image; fits && (image = map_next(&moved, &cursor));)
        vk_encode_layout(device, commands, &image->base,
                         entering ? image->layout : VK_IMAGE_LAYOUT_GENERAL,
                         entering ? VK_IMAGE_LAYOUT_GENERAL : image->layout);
    map_free(&moved);
    return fits ? SHOAL_OK : fail_no_memory();
}
