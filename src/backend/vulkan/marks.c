/* Timestamps, and the labels and names that debugging tools show. */
#include "backend/vulkan/vulkan.h"

static bool is_timed(const command *next)
{
    return next->kind == COMMAND_MARK && next->time;
}

shoal_status vk_timestamps_begin(backend_device *device, VkCommandBuffer commands,
                                 const command_list *list, vk_timestamps *pool)
{
    uint32_t needed = 0;
    for (const command *next = list->commands; next < list->commands + list->count; next++)
        needed += is_timed(next);
    pool->used = 0;
    if (needed > pool->ticks.capacity || (needed && !pool->handle)) {
        device->vk.vkDestroyQueryPool(device->handle, pool->handle, NULL);
        pool->handle = VK_NULL_HANDLE;
        if (!array_reserve(&pool->ticks, needed))
            return fail_no_memory();
        VkQueryPoolCreateInfo create = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = (uint32_t)pool->ticks.capacity};
        VkQueryPool handle;
        VK_TRY(device->vk, vkCreateQueryPool, device->handle, &create, NULL, &handle);
        pool->handle = handle;
    }
    if (needed)
        device->vk.vkCmdResetQueryPool(commands, pool->handle, 0, needed);
    return SHOAL_OK;
}

void vk_timestamps_destroy(backend_device *device, vk_timestamps *pool)
{
    device->vk.vkDestroyQueryPool(device->handle, pool->handle, NULL);
    array_free(&pool->ticks);
}

void vk_encode_mark(backend_device *device, VkCommandBuffer commands, const command *mark,
                    vk_timestamps *pool, unsigned *depth)
{
    const vk_driver *driver = device->driver;
    if (mark->time)
        device->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool->handle,
                                       pool->used++);
    if (!driver->has_labels)
        return;
    if (mark->label) {
        ++*depth;
        driver->vkCmdBeginDebugUtilsLabelEXT(
            commands, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                              .pLabelName = mark->label});
    } else if (*depth) {
        --*depth;
        driver->vkCmdEndDebugUtilsLabelEXT(commands);
    }
}

shoal_status vk_timestamps_read(backend_device *device, const command_list *list,
                                vk_timestamps *pool)
{
    uint64_t *ticks = pool->ticks.items;
    if (pool->used == 0)
        return SHOAL_OK;
    VK_TRY(device->vk, vkGetQueryPoolResults, device->handle, pool->handle, 0, pool->used,
           pool->used * sizeof *ticks, ticks, sizeof *ticks,
           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);

    /* A counter may have as few as 36 bits. Adding up its steps makes one that never wraps,
     * and starts low enough for a double to hold it exactly. */
    unsigned spare_bits = 64 - device->adapter->timestamp_bits;
    for (const command *next = list->commands; next < list->commands + list->count; next++) {
        if (!is_timed(next))
            continue;
        int64_t step = (int64_t)((*ticks - device->last_ticks) << spare_bits) >> spare_bits;
        device->elapsed_ticks += device->elapsed_ticks == 0 ? 1 : step < 0 ? 0 : (uint64_t)step;
        device->last_ticks = *ticks++;
        *next->time = (uint64_t)((double)device->elapsed_ticks * device->adapter->timestamp_period);
    }
    return SHOAL_OK;
}

void vk_name_object(backend_device *device, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = type, .objectHandle = handle,
                                          .pObjectName = name};
    if (device->driver->has_labels)
        (void)device->driver->vkSetDebugUtilsObjectNameEXT(device->handle, &info);
}
