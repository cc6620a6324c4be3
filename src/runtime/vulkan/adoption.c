/* shoal/vulkan.h: devices, buffers, images, pipelines and semaphores. */
#include "backend/vulkan_interop.h"
#include "runtime/foreign.h"
#include "runtime/kernel.h"
#include "runtime/stream.h"

shoal_status shoal_vk_device_adopt(const shoal_vk_device *handles, const shoal_device_desc *desc,
                                   shoal_device **device)
{
    static const shoal_device_desc defaults;
    REQUIRE(device);
    *device = NULL;
    desc = desc ? desc : &defaults;
    REQUIRE_DESC(desc);
    REQUIRE_DESC(handles);
    if (!handles->instance || !handles->physical_device || !handles->device || !handles->queue)
        return fail(SHOAL_ERROR_INVALID,
                    "adopting needs all of `instance`, `physical_device`, `device` and `queue`");
    if (!handles->lock_queue != !handles->unlock_queue)
        return fail(SHOAL_ERROR_INVALID, "give both `lock_queue` and `unlock_queue`, or neither");

    backend_driver *driver;
    TRY(vk_adopt(handles, &driver));
    shoal_status status = device_create(&vulkan_backend, driver, 0, desc, device);
    if (status == SHOAL_OK)
        (*device)->shared = true;
    else
        vulkan_backend.disconnect(driver);
    return status;
}

shoal_status shoal_vk_device_get(shoal_device *device, shoal_vk_device *handles)
{
    REQUIRE(handles);
    TRY(device_share(device, SHOAL_BACKEND_VULKAN));
    *handles = vk_device_handles(device->handle);
    return SHOAL_OK;
}

shoal_status shoal_vk_buffer_wrap(shoal_device *device, const shoal_vk_buffer *handles,
                                  const shoal_buffer_desc *desc, shoal_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_DESC(handles);
    REQUIRE(handles->buffer);
    TRY(device_share(device, SHOAL_BACKEND_VULKAN));
    TRY(check_wrap_offset(handles->offset));
    backend_memory *memory;
    foreign_object object = {(uint64_t)handles->buffer};
    TRY(vk_memory_wrap(device->handle, handles, &memory, &object.refused));
    return buffer_wrap(device, memory, handles->offset, object, desc, buffer);
}

shoal_status shoal_vk_buffer_get(shoal_buffer *buffer, shoal_vk_buffer *handles)
{
    REQUIRE(buffer);
    REQUIRE(handles);
    TRY(device_share(buffer->device, SHOAL_BACKEND_VULKAN));
    TRY(allocation_share(buffer->device, buffer->storage));
    *handles = vk_memory_handles(buffer->storage->memory);
    handles->offset = buffer->storage->offset;
    handles->size = buffer->size;
    return SHOAL_OK;
}

static shoal_status wrap_image(shoal_device *device, const shoal_vk_image *handles,
                               shoal_image_desc given, shoal_image **image)
{
    shoal_format format = vk_format_from(handles->format);
    if (format == SHOAL_FORMAT_ANY)
        return fail(SHOAL_ERROR_UNSUPPORTED, "VkFormat %d is none of those in shoal/format.h",
                    (int)handles->format);
    if (given.format != SHOAL_FORMAT_ANY && given.format != format)
        return fail(SHOAL_ERROR_INVALID, "its VkFormat is %s, and the descriptor names another",
                    shoal_format_get_info(format)->name);
    given.format = format;
    shoal_image_desc desc;
    TRY(image_describe(device, &given, &desc));
    backend_image *handle;
    foreign_object object = {(uint64_t)handles->image};
    TRY(vk_image_wrap(device->handle, handles, &desc, &handle, &object.refused));
    return image_wrap(device, handle, object, &given, image);
}

shoal_status shoal_vk_image_wrap(shoal_device *device, const shoal_vk_image *handles,
                                 const shoal_image_desc *desc, shoal_image **image)
{
    REQUIRE(image);
    *image = NULL;
    REQUIRE_DESC(handles);
    REQUIRE(handles->image);
    REQUIRE_DESC(desc);
    TRY(device_share(device, SHOAL_BACKEND_VULKAN));
    return error_context(wrap_image(device, handles, *desc, image), "image '%s'",
                         desc->label ? desc->label : "unnamed");
}

shoal_status shoal_vk_image_get(shoal_image *image, shoal_vk_image *handles)
{
    REQUIRE(image);
    REQUIRE(handles);
    TRY(device_share(image->device, SHOAL_BACKEND_VULKAN));
    TRY(allocation_share(image->device, &image->piece));
    *handles = vk_image_handles(image->handle);
    return SHOAL_OK;
}

shoal_status shoal_vk_pipeline_get(shoal_kernel *kernel, shoal_vk_pipeline *handles)
{
    REQUIRE(kernel);
    REQUIRE(handles);
    TRY(device_share(kernel->device, SHOAL_BACKEND_VULKAN));
    TRY(kernel_await(kernel));
    backend_pipeline *pipeline;
    TRY(kernel_pipeline(kernel, PIPELINE_WHOLE, &pipeline));
    *handles = vk_pipeline_handles(pipeline);
    handles->reports = kernel->reports;
    return SHOAL_OK;
}

static shoal_status submit_semaphore(shoal_stream *stream, VkSemaphore timeline, uint64_t value,
                                     bool signal)
{
    shoal_device *device = stream->device;
    TRY(device_share(device, SHOAL_BACKEND_VULKAN));
    if (!timeline)
        return fail(SHOAL_ERROR_INVALID, "the semaphore is VK_NULL_HANDLE");
    if (!device_has(device, SHOAL_FEATURE_TIMELINES))
        return fail(SHOAL_ERROR_UNSUPPORTED, "device '%s' lacks the feature %s", device->info.name,
                    shoal_feature_name(SHOAL_FEATURE_TIMELINES));
    if (stream->rehearsing)
        return SHOAL_OK;
    TRY(stream_flush(stream));
    return queue_note(device, vk_submit_semaphore(device->handle, timeline, value, signal));
}

shoal_status shoal_vk_wait(shoal_stream *stream, VkSemaphore timeline, uint64_t value)
{
    TRY(stream_begin(stream));
    return stream_end(stream, submit_semaphore(stream, timeline, value, false));
}

shoal_status shoal_vk_signal(shoal_stream *stream, VkSemaphore timeline, uint64_t value)
{
    TRY(stream_begin(stream));
    return stream_end(stream, submit_semaphore(stream, timeline, value, true));
}
