/* What the files of the Vulkan back end share. */
#ifndef SHOAL_BACKEND_VULKAN_VULKAN_H
#define SHOAL_BACKEND_VULKAN_VULKAN_H

#include "backend/vulkan_interop.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>

/* volk keeps instance functions in globals, which two instances cannot share. */
#define VK_INSTANCE_FUNCTIONS(X)                \
    X(vkCmdBeginDebugUtilsLabelEXT)             \
    X(vkCmdEndDebugUtilsLabelEXT)               \
    X(vkCreateDebugUtilsMessengerEXT)           \
    X(vkCreateDevice)                           \
    X(vkDestroyDebugUtilsMessengerEXT)          \
    X(vkDestroyInstance)                        \
    X(vkEnumerateDeviceExtensionProperties)     \
    X(vkEnumeratePhysicalDevices)               \
    X(vkGetDeviceProcAddr)                      \
    X(vkGetPhysicalDeviceFeatures2)             \
    X(vkGetPhysicalDeviceFormatProperties)      \
    X(vkGetPhysicalDeviceImageFormatProperties) \
    X(vkGetPhysicalDeviceMemoryProperties)      \
    X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2)           \
    X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkSetDebugUtilsObjectNameEXT)

/* Every feature structure that Shoal reads or enables. */
typedef struct vk_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDevice8BitStorageFeatures storage8;
    VkPhysicalDeviceBufferDeviceAddressFeatures address;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceScalarBlockLayoutFeatures scalar_layout;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicInt64Features atomic_int64;
    VkPhysicalDeviceShaderFloat16Int8Features small_types;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot;
    VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup_types;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_size;
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline;
    VkPhysicalDeviceUniformBufferStandardLayoutFeatures uniform_layout;
    VkPhysicalDeviceVariablePointersFeatures variable_pointers;
    VkPhysicalDeviceVulkanMemoryModelFeatures memory_model;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zero_shared;
} vk_features;

/* A physical device. */
typedef struct vk_adapter {
    VkPhysicalDevice handle;
    uint32_t version; /* The lesser of its own and the instance's. */
    uint32_t queue_family;
    bool queue_has_graphics;
    uint32_t most_push_descriptors;
    uint32_t most_subgroups; /* In a workgroup whose subgroup size is set. */
    uint32_t timestamp_bits;
    double timestamp_period;
    VkPhysicalDeviceMemoryProperties memory;
    vk_features offered; /* Of an adopted device, those that were enabled. */
    shoal_device_info info;
} vk_adapter;

typedef struct vk_driver {
    backend_driver base;
    shoal_vk_device adopted; /* Zero for an instance of our own. Its create_info soon expires. */
    PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr;
    VkInstance instance;
    uint32_t version;
    bool has_labels; /* VK_EXT_debug_utils is enabled. */
    VkDebugUtilsMessengerEXT messenger;
    void (*debug)(void *user, const char *message);
    void *debug_user;
    vk_adapter *adapters;
    arena memory;
#define X(name) PFN_##name name;
    VK_INSTANCE_FUNCTIONS(X)
#undef X
} vk_driver;

/* Stands in for the timeline semaphore on a device without one. */
typedef struct vk_fence_slot {
    pthread_rwlock_t lock; /* Waiters share it; a fence may not be reset or submitted under them. */
    VkFence fence;
    uint64_t serial;
} vk_fence_slot;

enum { VK_MOST_EXTENSIONS = 32 };

struct backend_device {
    const vk_driver *driver;
    const vk_adapter *adapter;
    shoal_env env;
    vk_features enabled;
    const char *extensions[VK_MOST_EXTENSIONS];
    VkDeviceQueueCreateInfo queue_created;
    VkDeviceCreateInfo created;
    VkDevice handle;
    VkQueue queue;
    pthread_mutex_t queue_lock;
    atomic_bool has_other_layouts; /* Some wrapped image has rested in one that is not GENERAL. */
    VkSemaphore timeline;
    vk_fence_slot fences[BACKEND_MAX_IN_FLIGHT];
    uint64_t last_ticks;
    uint64_t elapsed_ticks;
    struct VolkDeviceTable vk;
};

typedef struct vk_memory {
    backend_memory base;
    VkDeviceMemory handle;
    uint32_t type;
    VkBuffer buffer;
    VkBufferUsageFlags usage;
    bool foreign;
} vk_memory;

static inline VkBuffer vk_buffer_of(const command_range *range)
{
    return CONTAINER_OF(range->memory, vk_memory, base)->buffer;
}

typedef struct vk_image {
    backend_image base;
    VkImage handle;
    VkDeviceMemory memory; /* If it has its own. */
    uint32_t memory_types;
    VkImageUsageFlags usage;
    VkImageLayout layout; /* Between command lists. */
    bool foreign;
} vk_image;

static inline vk_image *vk_image_of(backend_image *image)
{
    return CONTAINER_OF(image, vk_image, base);
}

typedef struct vk_view {
    backend_view base;
    VkImageView handle;
} vk_view;

struct backend_sampler {
    VkSampler handle;
};

struct backend_pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    bool pushes_descriptors;
    uint32_t push_size;
    uint32_t descriptor_count;
    uint32_t binding_count;
    VkDescriptorSetLayoutBinding bindings[];
};

/* Gives a structure its type, and puts it at the head of a pNext chain. */
static inline void vk_chain(void **chain, void *structure, VkStructureType type)
{
    VkBaseOutStructure head = {type, *chain};
    memcpy(structure, &head, sizeof head);
    *chain = structure;
}

/* instance.c */
shoal_status vk_check(VkResult result, const char *call);
#define VK_TRY(owner, function, ...) TRY(vk_check((owner).function(__VA_ARGS__), #function))
shoal_status vk_connect(const shoal_device_desc *desc, backend_driver **driver);
void vk_disconnect(backend_driver *driver);
void vk_load_device_functions(const vk_driver *driver, backend_device *device);

/* adapter.c. Fails with SHOAL_ERROR_UNSUPPORTED for a device that Shoal cannot use. */
shoal_status vk_adapter_describe(vk_driver *driver, VkPhysicalDevice handle, vk_adapter *adapter);
bool vk_adapter_has(const vk_adapter *adapter, const char *extension);

/* features.c */
shoal_features vk_features_query(const vk_driver *driver, vk_adapter *adapter);
uint32_t vk_features_enable(const vk_adapter *adapter, shoal_features wanted, vk_features *enabled,
                            const char *extensions[VK_MOST_EXTENSIONS]);

/* memory.c */
bool vk_memory_is_unified(const vk_adapter *adapter);
shoal_status vk_allocate(backend_device *device, const VkMemoryRequirements *needs,
                         VkMemoryPropertyFlags wanted, const void *chain, vk_memory *memory);
uint64_t vk_buffer_address(backend_device *device, const vk_memory *memory);
shoal_status vk_memory_create(backend_device *device, memory_kind kind, uint64_t size,
                              backend_memory **memory);
void vk_memory_destroy(backend_device *device, backend_memory *memory);

/* format.c */
typedef struct vk_shape {
    VkImageType image;
    VkImageViewType view;
    VkImageCreateFlags flags;
} vk_shape;
extern const vk_shape vk_shapes[SHOAL_SHAPE_COUNT];
extern const VkFormat vk_formats[SHOAL_FORMAT_COUNT];
uint32_t vk_format_uses(backend_device *device, shoal_format format);

/* image.c */
shoal_status vk_image_create(backend_device *device, const shoal_image_desc *desc,
                             backend_image **image);
shoal_status vk_image_bind(backend_device *device, backend_image *image, backend_memory *block,
                           uint64_t offset);
void vk_image_destroy(backend_device *device, backend_image *image);
shoal_status vk_view_create(backend_device *device, const backend_view *wanted,
                            backend_view **view);
void vk_view_destroy(backend_device *device, backend_view *view);
shoal_status vk_sampler_create(backend_device *device, const shoal_sampler *desc,
                               backend_sampler **sampler);
void vk_sampler_destroy(backend_device *device, backend_sampler *sampler);
void vk_encode_layout(backend_device *device, VkCommandBuffer commands, backend_image *image,
                      VkImageLayout from, VkImageLayout to);
void vk_encode_texel_copy(backend_device *device, VkCommandBuffer commands, const command *next);

/* interop.c. What begins and ends a list on a shared device: a full barrier, and moving wrapped
 * images into the GENERAL layout and back. */
shoal_status vk_encode_boundary(backend_device *device, VkCommandBuffer commands,
                                const command_list *list, bool entering);

/* pipeline.c */
shoal_status vk_pipeline_create(backend_device *device, const pipeline_desc *desc,
                                backend_pipeline **pipeline);
void vk_pipeline_destroy(backend_device *device, backend_pipeline *pipeline);

/* marks.c */
typedef struct vk_timestamps {
    VkQueryPool handle;
    uint32_t used;
    ARRAY(uint64_t) ticks; /* Its capacity is the pool's. */
} vk_timestamps;
shoal_status vk_timestamps_begin(backend_device *device, VkCommandBuffer commands,
                                 const command_list *list, vk_timestamps *pool);
shoal_status vk_timestamps_read(backend_device *device, const command_list *list,
                                vk_timestamps *pool);
void vk_timestamps_destroy(backend_device *device, vk_timestamps *pool);

/* `depth` counts the regions that are open in this command buffer. One may not end in another,
 * where Mesa 22.3 would write outside its stack of labels. */
void vk_encode_mark(backend_device *device, VkCommandBuffer commands, const command *mark,
                    vk_timestamps *pool, unsigned *depth);
void vk_name_object(backend_device *device, VkObjectType type, uint64_t handle, const char *name);

/* recording.c */
void vk_recording_prepare(backend_device *device, backend_recording *recording);
shoal_status vk_read_times(backend_device *device, const command_list *list,
                           backend_recording *recording);
shoal_status vk_encode(backend_device *device, const command_list *list,
                       backend_recording **recording);
void vk_recording_destroy(backend_device *device, backend_recording *recording);
VkCommandBuffer vk_recording_commands(const backend_recording *recording);

/* queue.c */
shoal_status vk_queue_init(backend_device *device);
void vk_lock_queue(void *device);
void vk_unlock_queue(void *device);
void vk_queue_destroy(backend_device *device);
shoal_status vk_submit(backend_device *device, backend_recording *recording, uint64_t serial);
shoal_status vk_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done);

#endif
