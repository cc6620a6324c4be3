/* Sharing a device, buffers and images with an application's own Vulkan code. shoal.h does not
 * include this header.
 *
 * Once a device is adopted or its handles are given out, each of Shoal's submissions is ordered
 * after all that came before it on the queue, and before all that follows, with their memory
 * visible. So call shoal_submit() before you submit work that depends on Shoal's.
 *
 * Shoal never destroys what it was given. What it hands out stays its own. */
#ifndef SHOAL_VULKAN_H
#define SHOAL_VULKAN_H

#include "shoal.h"

#include <vulkan/vulkan_core.h>

typedef struct shoal_vk_device {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* NULL uses the system's loader. */
    VkInstance instance;
    uint32_t api_version; /* The instance's VkApplicationInfo.apiVersion: 1.1 or later. */
    VkPhysicalDevice physical_device;
    VkDevice device;

    /* What the device was created from. Shoal uses only the features and extensions that this
     * enables, and with NULL, none. It is NULL where an adopted device is handed back. */
    const VkDeviceCreateInfo *create_info;

    VkQueue queue; /* It must support compute. */
    uint32_t queue_family;

    /* Any call into Shoal may submit. If another thread may use the queue meanwhile, give both of
     * these, and Shoal calls them round each vkQueueSubmit(). Where a device is handed out they are
     * always set, for you to call round each of yours. */
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *queue_user;
    SHOAL_RESERVED(8);
} shoal_vk_device;

/* Opens a device over the application's. Those handles must outlive it and all that is made on it.
 * `desc` may be NULL; its `select`, `hardware_only` and `debug` are not used. */
SHOAL_API shoal_status shoal_vk_device_adopt(const shoal_vk_device *handles,
                                             const shoal_device_desc *desc, shoal_device **device);

/* The handles behind any Vulkan device, which live as long as it does. */
SHOAL_API shoal_status shoal_vk_device_get(shoal_device *device, shoal_vk_device *handles);

typedef struct shoal_vk_buffer {
    VkBuffer buffer;
    VkDeviceSize offset; /* To wrap, a multiple of 256; shoal_slice() gives any finer one. */
    VkDeviceSize size;   /* From the offset. */

    /* As it was created. A call that needs a use which is missing is refused. Kernels and
     * algorithms need STORAGE_BUFFER, and a count UNIFORM_BUFFER too. Reads need TRANSFER_SRC,
     * writes and fills TRANSFER_DST, and addresses SHADER_DEVICE_ADDRESS. */
    VkBufferUsageFlags usage;
    SHOAL_RESERVED(4);
} shoal_vk_buffer;

/* Makes a buffer over the application's, with no copy. The VkBuffer must outlive the work that uses
 * it. Of `desc`, which may be NULL, only `label` and `type` may be set. */
SHOAL_API shoal_status shoal_vk_buffer_wrap(shoal_device *device, const shoal_vk_buffer *handles,
                                            const shoal_buffer_desc *desc, shoal_buffer **buffer);

/* Where a buffer lies. It shares its VkBuffer with others, so keep within the range. Your work on
 * it must finish before the buffer is destroyed or resized. This submits its initial contents. */
SHOAL_API shoal_status shoal_vk_buffer_get(shoal_buffer *buffer, shoal_vk_buffer *handles);

typedef struct shoal_vk_image {
    VkImage image; /* Of optimal tiling and one sample, and cube-compatible for a cube. */
    VkFormat format;
    VkImageUsageFlags usage; /* As it was created. A call that needs another use is refused. */

    /* The layout that all of it has whenever Shoal's work starts, and is left in. GENERAL is
     * quickest, and is that of Shoal's own images. */
    VkImageLayout layout;
    SHOAL_RESERVED(4);
} shoal_vk_image;

/* Makes an image over the application's, with no copy. The VkImage must outlive it and the work
 * that uses it. `desc` gives the label, and the shape and size that the image was created with.
 * With `uninitialized` set, the contents are discarded and Shoal brings it into its layout. */
SHOAL_API shoal_status shoal_vk_image_wrap(shoal_device *device, const shoal_vk_image *handles,
                                           const shoal_image_desc *desc, shoal_image **image);

/* Your work on an image must finish before it is destroyed. This submits its initial contents. */
SHOAL_API shoal_status shoal_vk_image_get(shoal_image *image, shoal_vk_image *handles);

/* The bindings that the kernel uses are in set 0, numbered from 0 in the order of its reflection,
 * with push constants and unused bindings left out. Images are bound in the GENERAL layout. */
typedef struct shoal_vk_pipeline {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    bool push_descriptors; /* The set is for vkCmdPushDescriptorSetKHR(). */
    uint32_t push_bytes;

    /* There is one more storage binding, which takes 32 zeroed bytes. The kernel prints, and that
     * is dropped; or the driver may cut its loops short, and then sets the first word. */
    bool reports;
    SHOAL_RESERVED(4);
} shoal_vk_pipeline;

/* Waits for the kernel to compile. The handles live as long as the kernel. */
SHOAL_API shoal_status shoal_vk_pipeline_get(shoal_kernel *kernel, shoal_vk_pipeline *handles);

/* Keeps alive all that recorded commands use: kernels, buffers, images and scratch memory. */
typedef struct shoal_vk_token shoal_vk_token;

/* Records a graph, as it now is, into a command buffer of the device's queue family, outside any
 * render pass. Barriers order it with the commands round it. The compute pipeline, descriptor set 0
 * and the push constants are left changed. The command buffer may be submitted any number of times,
 * but runs of one graph must be ordered with each other, as they are on one queue.
 *
 * This submits the initial contents of new buffers and images to the device's queue. If the driver
 * runs out of memory midway, the command buffer must be reset. */
SHOAL_API shoal_status shoal_vk_graph_record(shoal_graph *graph, VkCommandBuffer commands,
                                             shoal_vk_token **token);

/* Call this when the command buffer has finished and will not run again. It delivers what kernels
 * printed, and reports a fault as a wait does. The token is gone in any case, and may be NULL. */
SHOAL_API shoal_status shoal_vk_token_release(shoal_vk_token *token);

/* These two take the application's timeline semaphores, and need SHOAL_FEATURE_TIMELINES. Both
 * submit what the stream has queued. */

/* Later work waits, on the device, until the semaphore reaches `value`. A device's streams share
 * one queue, so all of them wait, and a call that needs that queue to move on blocks. */
SHOAL_API shoal_status shoal_vk_wait(shoal_stream *stream, VkSemaphore timeline, uint64_t value);

/* The semaphore is set to `value` once the stream's work so far is done. */
SHOAL_API shoal_status shoal_vk_signal(shoal_stream *stream, VkSemaphore timeline, uint64_t value);

#endif
