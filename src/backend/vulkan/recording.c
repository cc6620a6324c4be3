/* Encoding commands into a command buffer. */
#include "backend/vulkan/vulkan.h"

struct backend_recording {
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    bool begun; /* Ahead of its list. */
    vk_timestamps timestamps;

    /* For pipelines that cannot push their descriptors. */
    VkDescriptorPool descriptor_pool;
    uint32_t descriptor_capacity;

    ARRAY(VkWriteDescriptorSet) writes;
    ARRAY(VkDescriptorBufferInfo) buffers;
    ARRAY(VkDescriptorImageInfo) images;
};

VkCommandBuffer vk_recording_commands(const backend_recording *recording)
{
    return recording->commands;
}

static void translate_usage(usage_mask usage, VkPipelineStageFlags *stages, VkAccessFlags *access)
{
    static const struct {
        usage_mask usage;
        VkPipelineStageFlags stage;
        VkAccessFlags access;
    } rows[] = {
        {USAGE_STORAGE_READ | USAGE_IMAGE_READ | USAGE_TEXTURE,
         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT},
        {USAGE_STORAGE_WRITE | USAGE_IMAGE_WRITE, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
         VK_ACCESS_SHADER_WRITE_BIT},
        {USAGE_UNIFORM, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_UNIFORM_READ_BIT},
        {USAGE_INDIRECT, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT},
        {USAGE_COPY_READ | USAGE_TEXELS_READ, VK_PIPELINE_STAGE_TRANSFER_BIT,
         VK_ACCESS_TRANSFER_READ_BIT},
        {USAGE_COPY_WRITE | USAGE_TEXELS_WRITE, VK_PIPELINE_STAGE_TRANSFER_BIT,
         VK_ACCESS_TRANSFER_WRITE_BIT},
        {USAGE_HOST_READ, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *stages |= usage & rows[i].usage ? rows[i].stage : 0;
        *access |= usage & rows[i].usage ? rows[i].access : 0;
    }
}

static void encode_barrier(backend_device *device, VkCommandBuffer commands, barrier between)
{
    if (!between.before || !between.after)
        return;
    VkPipelineStageFlags before = 0;
    VkPipelineStageFlags after = 0;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER};
    translate_usage(between.before, &before, &memory.srcAccessMask);
    translate_usage(between.after, &after, &memory.dstAccessMask);
    memory.srcAccessMask &= VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    device->vk.vkCmdPipelineBarrier(commands, before, after, 0, 1, &memory, 0, NULL, 0, NULL);
}

/* Vulkan has no empty range. A null descriptor acts as one, and so nearly does a single byte. */
static VkDescriptorBufferInfo describe_range(const backend_device *device,
                                             const command_range *range)
{
    if (range->size == 0 && device->enabled.robustness.nullDescriptor)
        return (VkDescriptorBufferInfo){VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    return (VkDescriptorBufferInfo){vk_buffer_of(range), range->offset, max_u64(range->size, 1)};
}

static VkDescriptorImageInfo describe_image(const command_range *range)
{
    return (VkDescriptorImageInfo){range->sampler ? range->sampler->handle : VK_NULL_HANDLE,
                                   range->view ? CONTAINER_OF(range->view, vk_view, base)->handle
                                               : VK_NULL_HANDLE,
                                   VK_IMAGE_LAYOUT_GENERAL};
}

static shoal_status encode_descriptors(backend_device *device, backend_recording *recording,
                                       const command *dispatch)
{
    const backend_pipeline *pipeline = dispatch->dispatch.pipeline;
    if (!array_reserve(&recording->writes, pipeline->binding_count) ||
        !array_reserve(&recording->buffers, pipeline->descriptor_count) ||
        !array_reserve(&recording->images, pipeline->descriptor_count))
        return fail_no_memory();

    VkDescriptorSet set = VK_NULL_HANDLE;
    if (!pipeline->pushes_descriptors) {
        VkDescriptorSetAllocateInfo request = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               .descriptorPool = recording->descriptor_pool,
                                               .descriptorSetCount = 1,
                                               .pSetLayouts = &pipeline->set_layout};
        VK_TRY(device->vk, vkAllocateDescriptorSets, device->handle, &request, &set);
    }

    VkDescriptorBufferInfo *buffers = recording->buffers.items;
    VkDescriptorImageInfo *images = recording->images.items;
    for (uint32_t i = 0; i < pipeline->descriptor_count; i++) {
        if (dispatch->ranges[i].memory)
            buffers[i] = describe_range(device, &dispatch->ranges[i]);
        else
            images[i] = describe_image(&dispatch->ranges[i]);
    }
    VkWriteDescriptorSet *writes = recording->writes.items;
    for (uint32_t i = 0; i < pipeline->binding_count; i++) {
        const VkDescriptorSetLayoutBinding *binding = &pipeline->bindings[i];
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = i,
                                           .descriptorCount = binding->descriptorCount,
                                           .descriptorType = binding->descriptorType,
                                           .pImageInfo = images,
                                           .pBufferInfo = buffers};
        images += binding->descriptorCount;
        buffers += binding->descriptorCount;
    }

    if (pipeline->pushes_descriptors) {
        device->vk.vkCmdPushDescriptorSetKHR(recording->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                             pipeline->layout, 0, pipeline->binding_count, writes);
    } else {
        device->vk.vkUpdateDescriptorSets(device->handle, pipeline->binding_count, writes, 0, NULL);
        device->vk.vkCmdBindDescriptorSets(recording->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                           pipeline->layout, 0, 1, &set, 0, NULL);
    }
    return SHOAL_OK;
}

static shoal_status encode_dispatch(backend_device *device, backend_recording *recording,
                                    const command *dispatch, const backend_pipeline **bound)
{
    const struct VolkDeviceTable *vk = &device->vk;
    VkCommandBuffer commands = recording->commands;
    const backend_pipeline *pipeline = dispatch->dispatch.pipeline;
    if (*bound != pipeline)
        vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    *bound = pipeline;
    if (pipeline->binding_count)
        TRY(encode_descriptors(device, recording, dispatch));
    if (pipeline->push_size)
        vk->vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               pipeline->push_size, dispatch->dispatch.push);

    const uint32_t *groups = dispatch->dispatch.groups;
    if (dispatch->dispatch.indirect) {
        const command_range *counts = &dispatch->ranges[dispatch->range_count - 1];
        vk->vkCmdDispatchIndirect(commands, vk_buffer_of(counts), counts->offset);
    } else {
        vk->vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    }
    return SHOAL_OK;
}

static shoal_status encode_commands(backend_device *device, backend_recording *recording,
                                    const command_list *list)
{
    VkCommandBuffer commands = recording->commands;
    const backend_pipeline *bound = NULL;
    unsigned depth = 0;
    if (list->shared)
        TRY(vk_encode_boundary(device, commands, list, true));
    for (const command *next = list->commands; next < list->commands + list->count; next++) {
        const command_range *ranges = next->ranges;
        encode_barrier(device, commands, next->barrier);
        switch (next->kind) {
        case COMMAND_DISPATCH:
            TRY(encode_dispatch(device, recording, next, &bound));
            break;
        case COMMAND_MARK:
            vk_encode_mark(device, commands, next, &recording->timestamps, &depth);
            break;
        case COMMAND_COPY:
            device->vk.vkCmdCopyBuffer(
                commands, vk_buffer_of(&ranges[0]), vk_buffer_of(&ranges[1]), 1,
                &(VkBufferCopy){ranges[0].offset, ranges[1].offset, ranges[0].size});
            break;
        case COMMAND_COPY_TEXELS:
            vk_encode_texel_copy(device, commands, next);
            break;
        case COMMAND_PREPARE_IMAGE:
            vk_encode_layout(device, commands, next->texels.to.image, VK_IMAGE_LAYOUT_UNDEFINED,
                             vk_image_of(next->texels.to.image)->layout);
            break;
        case COMMAND_TASK:
            break;
        case COMMAND_FILL:
            device->vk.vkCmdFillBuffer(commands, vk_buffer_of(ranges), ranges->offset, ranges->size,
                                       next->fill_word);
            break;
        }
    }
    while (depth)
        vk_encode_mark(device, commands, &(command){COMMAND_MARK}, &recording->timestamps, &depth);
    encode_barrier(device, commands, list->last);
    return list->shared ? vk_encode_boundary(device, commands, list, false) : SHOAL_OK;
}

/* Leaves an empty pool with room for all the sets of the list. */
static shoal_status prepare_descriptor_pool(backend_device *device, backend_recording *recording,
                                            const command_list *list)
{
    uint32_t needed = 0;
    for (const command *next = list->commands; next < list->commands + list->count; next++)
        if (next->kind == COMMAND_DISPATCH && !next->dispatch.pipeline->pushes_descriptors)
            needed += next->dispatch.pipeline->descriptor_count;
    if (needed == 0)
        return SHOAL_OK;
    if (needed <= recording->descriptor_capacity) {
        VK_TRY(device->vk, vkResetDescriptorPool, device->handle, recording->descriptor_pool, 0);
        return SHOAL_OK;
    }

    uint32_t capacity = 2 * needed;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, capacity},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, capacity},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, capacity},
                                    {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, capacity},
                                    {VK_DESCRIPTOR_TYPE_SAMPLER, capacity},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, capacity}};
    VkDescriptorPoolCreateInfo create = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = capacity, .poolSizeCount = COUNT_OF(sizes),
                                         .pPoolSizes = sizes};
    VkDescriptorPool larger;
    VK_TRY(device->vk, vkCreateDescriptorPool, device->handle, &create, NULL, &larger);
    device->vk.vkDestroyDescriptorPool(device->handle, recording->descriptor_pool, NULL);
    recording->descriptor_pool = larger;
    recording->descriptor_capacity = capacity;
    return SHOAL_OK;
}

static shoal_status begin_commands(backend_device *device, backend_recording *recording,
                                   bool reusable)
{
    if (recording->command_pool) {
        VK_TRY(device->vk, vkResetCommandPool, device->handle, recording->command_pool, 0);
    } else {
        VkCommandPoolCreateInfo create = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = device->adapter->queue_family};
        VkCommandPool pool;
        VK_TRY(device->vk, vkCreateCommandPool, device->handle, &create, NULL, &pool);
        recording->command_pool = pool;
    }
    VkCommandBufferAllocateInfo request = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = recording->command_pool,
                                           .commandBufferCount = 1};
    if (!recording->commands)
        VK_TRY(device->vk, vkAllocateCommandBuffers, device->handle, &request,
               &recording->commands);
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = reusable
                                                   ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                                                   : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VK_TRY(device->vk, vkBeginCommandBuffer, recording->commands, &begin);
    return SHOAL_OK;
}

void vk_recording_prepare(backend_device *device, backend_recording *recording)
{
    recording->begun = recording->begun || begin_commands(device, recording, false) == SHOAL_OK;
}

shoal_status vk_read_times(backend_device *device, const command_list *list,
                           backend_recording *recording)
{
    return vk_timestamps_read(device, list, &recording->timestamps);
}

shoal_status vk_encode(backend_device *device, const command_list *list, backend_recording **result)
{
    if (!*result && !(*result = calloc(1, sizeof **result)))
        return fail_no_memory();
    backend_recording *recording = *result;
    if (!recording->begun)
        TRY(begin_commands(device, recording, list->reusable));
    recording->begun = false;
    TRY(prepare_descriptor_pool(device, recording, list));
    TRY(vk_timestamps_begin(device, recording->commands, list, &recording->timestamps));
    TRY(encode_commands(device, recording, list));
    VK_TRY(device->vk, vkEndCommandBuffer, recording->commands);
    return SHOAL_OK;
}

shoal_status vk_encode_into(backend_device *device, const command_list *list,
                            VkCommandBuffer commands, backend_recording **result)
{
    if (!(*result = calloc(1, sizeof **result)))
        return fail_no_memory();
    (*result)->commands = commands;
    TRY(prepare_descriptor_pool(device, *result, list));
    return encode_commands(device, *result, list);
}

void vk_recording_destroy(backend_device *device, backend_recording *recording)
{
    device->vk.vkDestroyCommandPool(device->handle, recording->command_pool, NULL);
    device->vk.vkDestroyDescriptorPool(device->handle, recording->descriptor_pool, NULL);
    vk_timestamps_destroy(device, &recording->timestamps);
    array_free(&recording->writes);
    array_free(&recording->buffers);
    array_free(&recording->images);
    free(recording);
}
