/* The logical device, and the back end's table. */
#include "backend/vulkan/vulkan.h"

static void vk_close(backend_device *device)
{
    if (device->driver->adopted.device) {
        vk_queue_destroy(device);
    } else if (device->handle) {
        /* Only after a loss can work be left, and then this returns at once. */
        (void)device->vk.vkDeviceWaitIdle(device->handle);
        vk_queue_destroy(device);
        device->vk.vkDestroyDevice(device->handle, NULL);
    }
    free(device);
}

static shoal_status create_device(const vk_driver *driver, backend_device *device)
{
    static const float priority = 0.5F;
    const vk_adapter *adapter = device->adapter;
    uint32_t extension_count =
        vk_features_enable(adapter, device->env.features, &device->enabled, device->extensions);
    device->queue_created = (VkDeviceQueueCreateInfo){
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = adapter->queue_family,
        .queueCount = 1, .pQueuePriorities = &priority};
    device->created = (VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                           .pNext = &device->enabled.core,
                                           .queueCreateInfoCount = 1,
                                           .pQueueCreateInfos = &device->queue_created,
                                           .enabledExtensionCount = extension_count,
                                           .ppEnabledExtensionNames = device->extensions};
    VkDevice handle = driver->adopted.device;
    if (!handle)
        VK_TRY(*driver, vkCreateDevice, adapter->handle, &device->created, NULL, &handle);
    device->handle = handle;
    vk_load_device_functions(driver, device);
    return vk_queue_init(device);
}

static shoal_status vk_open(backend_driver *base, uint32_t index, const shoal_env *env,
                            backend_device **result)
{
    const vk_driver *driver = CONTAINER_OF(base, vk_driver, base);
    backend_device *device = calloc(1, sizeof *device);
    if (!device)
        return fail_no_memory();
    device->driver = driver;
    device->adapter = &driver->adapters[index];
    device->env = *env;
    shoal_status status = create_device(driver, device);
    if (status == SHOAL_OK)
        *result = device;
    else
        vk_close(device);
    return status;
}

const backend vulkan_backend = {
    .id = SHOAL_BACKEND_VULKAN,
    .connect = vk_connect,
    .disconnect = vk_disconnect,
    .open = vk_open,
    .close = vk_close,
    .memory_create = vk_memory_create,
    .memory_destroy = vk_memory_destroy,
    .format_uses = vk_format_uses,
    .image_create = vk_image_create,
    .image_bind = vk_image_bind,
    .image_destroy = vk_image_destroy,
    .view_create = vk_view_create,
    .view_destroy = vk_view_destroy,
    .sampler_create = vk_sampler_create,
    .sampler_destroy = vk_sampler_destroy,
    .pipeline_create = vk_pipeline_create,
    .pipeline_destroy = vk_pipeline_destroy,
    .encode = vk_encode,
    .recording_prepare = vk_recording_prepare,
    .recording_destroy = vk_recording_destroy,
    .submit = vk_submit,
    .wait = vk_wait,
    .read_times = vk_read_times,
};
