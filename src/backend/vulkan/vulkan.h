/* What the files of the Vulkan back end share. */
#ifndef SHOAL_BACKEND_VULKAN_VULKAN_H
#define SHOAL_BACKEND_VULKAN_VULKAN_H

#include "backend/backend.h"

#include <pthread.h>
#include <volk.h>

/* volk keeps instance functions in globals, which two instances cannot share. */
#define VK_INSTANCE_FUNCTIONS(X)            \
    X(vkCreateDebugUtilsMessengerEXT)       \
    X(vkCreateDevice)                       \
    X(vkDestroyDebugUtilsMessengerEXT)      \
    X(vkDestroyInstance)                    \
    X(vkEnumerateDeviceExtensionProperties) \
    X(vkEnumeratePhysicalDevices)           \
    X(vkGetDeviceProcAddr)                  \
    X(vkGetPhysicalDeviceFeatures2)         \
    X(vkGetPhysicalDeviceMemoryProperties)  \
    X(vkGetPhysicalDeviceProperties)        \
    X(vkGetPhysicalDeviceProperties2)       \
    X(vkGetPhysicalDeviceQueueFamilyProperties)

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
    uint32_t most_push_descriptors;
    VkPhysicalDeviceMemoryProperties memory;
    vk_features offered;
    shoal_device_info info;
} vk_adapter;

typedef struct vk_driver {
    backend_driver base;
    VkInstance instance;
    uint32_t version;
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

struct backend_device {
    const vk_adapter *adapter;
    shoal_env env;
    vk_features enabled;
    VkDevice handle;
    VkQueue queue;
    VkSemaphore timeline;
    vk_fence_slot fences[BACKEND_MAX_IN_FLIGHT];
    struct VolkDeviceTable vk;
};

typedef struct vk_memory {
    backend_memory base;
    VkDeviceMemory handle;
    VkBuffer buffer;
} vk_memory;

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
enum { VK_MOST_EXTENSIONS = 32 };
shoal_features vk_features_query(const vk_driver *driver, vk_adapter *adapter);
uint32_t vk_features_enable(const vk_adapter *adapter, shoal_features wanted, vk_features *enabled,
                            const char *extensions[VK_MOST_EXTENSIONS]);

/* memory.c */
bool vk_memory_is_unified(const vk_adapter *adapter);
shoal_status vk_memory_create(backend_device *device, memory_kind kind, uint64_t size,
                              backend_memory **memory);
void vk_memory_destroy(backend_device *device, backend_memory *memory);

/* pipeline.c */
shoal_status vk_pipeline_create(backend_device *device, const pipeline_desc *desc,
                                backend_pipeline **pipeline);
void vk_pipeline_destroy(backend_device *device, backend_pipeline *pipeline);

/* recording.c */
shoal_status vk_encode(backend_device *device, const command_list *list,
                       backend_recording **recording);
void vk_recording_destroy(backend_device *device, backend_recording *recording);
VkCommandBuffer vk_recording_commands(const backend_recording *recording);

/* queue.c */
shoal_status vk_queue_init(backend_device *device);
void vk_queue_destroy(backend_device *device);
shoal_status vk_submit(backend_device *device, backend_recording *recording, uint64_t serial);
shoal_status vk_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done);

#endif
