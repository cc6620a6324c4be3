/* What the Vulkan back end does for shoal/vulkan.h, beyond the table. */
#ifndef SHOAL_BACKEND_VULKAN_INTEROP_H
#define SHOAL_BACKEND_VULKAN_INTEROP_H

#include "backend/backend.h"

#include <volk.h>

#include <shoal/vulkan.h>

/* In place of connect(): a driver whose one device is the application's. */
shoal_status vk_adopt(const shoal_vk_device *handles, backend_driver **driver);

shoal_vk_device vk_device_handles(backend_device *device);

shoal_status vk_memory_wrap(backend_device *device, const shoal_vk_buffer *handles,
                            backend_memory **memory, usage_mask *refused);
shoal_vk_buffer vk_memory_handles(backend_memory *memory);

/* SHOAL_FORMAT_ANY for one that Shoal does not know. */
shoal_format vk_format_from(VkFormat format);

shoal_status vk_image_wrap(backend_device *device, const shoal_vk_image *handles,
                           const shoal_image_desc *desc, backend_image **image,
                           usage_mask *refused);
shoal_vk_image vk_image_handles(backend_image *image);

shoal_vk_pipeline vk_pipeline_handles(const backend_pipeline *pipeline);

/* As the table's encode(), into the application's command buffer and a new recording. */
shoal_status vk_encode_into(backend_device *device, const command_list *list,
                            VkCommandBuffer commands, backend_recording **recording);

/* Puts a wait for a timeline semaphore on the queue, or a signal of one. */
shoal_status vk_submit_semaphore(backend_device *device, VkSemaphore timeline, uint64_t value,
                                 bool signal);

#endif
