/* Describing a physical device. */
#include "backend/vulkan/vulkan.h"

#include "backend/mesa.h"
#include "compile/env.h"

typedef struct properties {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceMaintenance3Properties maintenance3;
    VkPhysicalDeviceMaintenance4Properties maintenance4;
    VkPhysicalDevicePushDescriptorPropertiesKHR push;
    VkPhysicalDeviceRobustness2PropertiesEXT robustness;
    VkPhysicalDeviceShaderCoreProperties2AMD amd_cores;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia_cores;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_size;
} properties;

bool vk_adapter_has(const vk_adapter *adapter, const char *extension)
{
    for (size_t i = 0; i < adapter->info.extension_count; i++)
        if (strcmp(adapter->info.extensions[i], extension) == 0)
            return true;
    return false;
}

static shoal_status list_extensions(vk_driver *driver, vk_adapter *adapter)
{
    uint32_t count = 0;
    VK_TRY(*driver, vkEnumerateDeviceExtensionProperties, adapter->handle, NULL, &count, NULL);
    VkExtensionProperties *all = arena_new_array(&driver->memory, VkExtensionProperties, count);
    const char **names = arena_new_array(&driver->memory, const char *, count);
    if (!all || !names)
        return fail_no_memory();
    VK_TRY(*driver, vkEnumerateDeviceExtensionProperties, adapter->handle, NULL, &count, all);
    for (uint32_t i = 0; i < count; i++)
        names[i] = all[i].extensionName;
    adapter->info.extensions = names;
    adapter->info.extension_count = count;
    return SHOAL_OK;
}

static shoal_status choose_queue_family(vk_driver *driver, vk_adapter *adapter)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    driver->vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);

    /* A family without graphics has the quickest submissions and barriers. */
    const VkQueueFlags masks[] = {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT,
                                  VK_QUEUE_COMPUTE_BIT};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        for (uint32_t family = 0; family < count; family++) {
            if (driver->adopted.device && family != driver->adopted.queue_family)
                continue;
            if ((families[family].queueFlags & masks[i]) == VK_QUEUE_COMPUTE_BIT) {
                adapter->queue_family = family;
                adapter->timestamp_bits = families[family].timestampValidBits;
                adapter->queue_has_graphics = families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
                return SHOAL_OK;
            }
        }
    }
    if (driver->adopted.device)
        return fail(SHOAL_ERROR_INVALID, "%s has no compute queues in family %" PRIu32,
                    adapter->info.name, driver->adopted.queue_family);
    return fail(SHOAL_ERROR_UNSUPPORTED, "%s has no compute queue", adapter->info.name);
}

static void query_properties(const vk_driver *driver, const vk_adapter *adapter, properties *all)
{
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
    const struct {
        void *structure;
        VkStructureType type;
        uint32_t core_version;
        const char *extension;
    } rows[] = {
        {&all->driver, TYPE(DRIVER_PROPERTIES), VK_API_VERSION_1_2, "VK_KHR_driver_properties"},
        {&all->maintenance3, TYPE(MAINTENANCE_3_PROPERTIES), VK_API_VERSION_1_1, ""},
        {&all->maintenance4, TYPE(MAINTENANCE_4_PROPERTIES), VK_API_VERSION_1_3,
         "VK_KHR_maintenance4"},
        {&all->push, TYPE(PUSH_DESCRIPTOR_PROPERTIES_KHR), UINT32_MAX, "VK_KHR_push_descriptor"},
        {&all->robustness, TYPE(ROBUSTNESS_2_PROPERTIES_EXT), UINT32_MAX, "VK_EXT_robustness2"},
        {&all->amd_cores, TYPE(SHADER_CORE_PROPERTIES_2_AMD), UINT32_MAX,
         "VK_AMD_shader_core_properties2"},
        {&all->nvidia_cores, TYPE(SHADER_SM_BUILTINS_PROPERTIES_NV), UINT32_MAX,
         "VK_NV_shader_sm_builtins"},
        {&all->subgroups, TYPE(SUBGROUP_PROPERTIES), VK_API_VERSION_1_1, ""},
        {&all->subgroup_size, TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES), VK_API_VERSION_1_3,
         "VK_EXT_subgroup_size_control"},
    };
    all->core.sType = TYPE(PROPERTIES_2);
#undef TYPE
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (adapter->version >= rows[i].core_version || vk_adapter_has(adapter, rows[i].extension))
            vk_chain(&all->core.pNext, rows[i].structure, rows[i].type);
    driver->vkGetPhysicalDeviceProperties2(adapter->handle, &all->core);
}

static void describe_limits(const vk_adapter *adapter, const properties *all, uint64_t *limits)
{
    const VkPhysicalDeviceLimits *from = &all->core.properties.limits;
    for (int axis = 0; axis < 3; axis++) {
        limits[SHOAL_LIMIT_GROUP_SIZE_X + axis] = from->maxComputeWorkGroupSize[axis];
        limits[SHOAL_LIMIT_GROUPS_X + axis] = from->maxComputeWorkGroupCount[axis];
    }
    limits[SHOAL_LIMIT_GROUP_THREADS] = from->maxComputeWorkGroupInvocations;
    limits[SHOAL_LIMIT_SHARED_BYTES] = from->maxComputeSharedMemorySize;
    limits[SHOAL_LIMIT_PUSH_BYTES] = from->maxPushConstantsSize;
    /* Where loops are cut, one binding is kept back for kernels to report it. */
    if (all->driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
        limits[SHOAL_LIMIT_LOOP_STEPS] = llvmpipe_loop_steps(all->driver.driverInfo);
    limits[SHOAL_LIMIT_STORAGE_BINDINGS] =
        from->maxPerStageDescriptorStorageBuffers - (limits[SHOAL_LIMIT_LOOP_STEPS] != 0);
    limits[SHOAL_LIMIT_UNIFORM_BINDINGS] = from->maxPerStageDescriptorUniformBuffers;
    limits[SHOAL_LIMIT_STORAGE_BYTES] = from->maxStorageBufferRange;
    limits[SHOAL_LIMIT_UNIFORM_BYTES] = from->maxUniformBufferRange;
    limits[SHOAL_LIMIT_STORAGE_ALIGNMENT] = from->minStorageBufferOffsetAlignment;
    limits[SHOAL_LIMIT_UNIFORM_ALIGNMENT] = from->minUniformBufferOffsetAlignment;
    limits[SHOAL_LIMIT_STORAGE_IMAGES] = from->maxPerStageDescriptorStorageImages;
    limits[SHOAL_LIMIT_TEXTURES] = from->maxPerStageDescriptorSampledImages;
    limits[SHOAL_LIMIT_SAMPLERS] = from->maxPerStageDescriptorSamplers;
    limits[SHOAL_LIMIT_IMAGE_SIZE] = min_u64(from->maxImageDimension1D, from->maxImageDimension2D);
    limits[SHOAL_LIMIT_IMAGE_SIZE_3D] = from->maxImageDimension3D;
    limits[SHOAL_LIMIT_IMAGE_SIZE_CUBE] = from->maxImageDimensionCube;
    limits[SHOAL_LIMIT_IMAGE_LAYERS] = from->maxImageArrayLayers;
    limits[SHOAL_LIMIT_ROBUST_GRANULE] =
        max_u64(all->robustness.robustStorageBufferAccessSizeAlignment, 1);

    /* Buffers are rounded up to 256 bytes, and that must still be within the limit. */
    uint64_t largest = min_u64(all->maintenance3.maxMemoryAllocationSize, INT64_MAX);
    if (all->maintenance4.maxBufferSize)
        largest = min_u64(largest, all->maintenance4.maxBufferSize);
    limits[SHOAL_LIMIT_BUFFER_BYTES] = largest & ~UINT64_C(255);

    uint32_t width = all->subgroups.subgroupSize;
    const VkPhysicalDeviceSubgroupSizeControlProperties *range = &all->subgroup_size;
    limits[SHOAL_LIMIT_SUBGROUP_SIZE] = width;
    limits[SHOAL_LIMIT_SUBGROUP_MIN] = range->minSubgroupSize ? range->minSubgroupSize : width;
    limits[SHOAL_LIMIT_SUBGROUP_MAX] = range->maxSubgroupSize ? range->maxSubgroupSize : width;
    limits[SHOAL_LIMIT_SPIRV_VERSION] = adapter->version >= VK_API_VERSION_1_3   ? 0x10600
                                        : adapter->version >= VK_API_VERSION_1_2 ? 0x10500
                                                                                 : 0x10300;
}

static shoal_features feature_if(bool present, shoal_feature feature)
{
    return present ? SHOAL_FEATURE_BIT(feature) : 0;
}

/* The features that follow from properties, and so need no enabling. */
static shoal_features inherent_features(const vk_adapter *adapter, const properties *all)
{
    VkSubgroupFeatureFlags usual =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    VkSubgroupFeatureFlags operations = all->subgroups.supportedOperations;
    uint32_t vendor = adapter->info.vendor_id;

    /* No specification promises forward progress. These two vendors' own libraries rely on it. */
    return feature_if(vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD,
                      SHOAL_FEATURE_FORWARD_PROGRESS) |
           feature_if((operations & usual) == usual, SHOAL_FEATURE_SUBGROUPS) |
           feature_if(operations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT,
                      SHOAL_FEATURE_SUBGROUP_CLUSTERS) |
           feature_if(operations & VK_SUBGROUP_FEATURE_QUAD_BIT, SHOAL_FEATURE_SUBGROUP_QUADS) |
           SHOAL_FEATURE_BIT(SHOAL_FEATURE_IMAGES_1D) |
           SHOAL_FEATURE_BIT(SHOAL_FEATURE_LEVEL_QUERIES) |
           SHOAL_FEATURE_BIT(SHOAL_FEATURE_SAMPLER_BORDER) |
           feature_if(adapter->most_push_descriptors > 0, SHOAL_FEATURE_PUSH_DESCRIPTORS) |
           feature_if(vk_memory_is_unified(adapter), SHOAL_FEATURE_UNIFIED_MEMORY);
}

static shoal_device_kind kind_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return SHOAL_DEVICE_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return SHOAL_DEVICE_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
        return SHOAL_DEVICE_VIRTUAL;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return SHOAL_DEVICE_SOFTWARE;
    default:
        return SHOAL_DEVICE_OTHER;
    }
}

static bool was_enabled(const VkDeviceCreateInfo *created, const char *extension)
{
    for (uint32_t i = 0; created && i < created->enabledExtensionCount; i++)
        if (strcmp(created->ppEnabledExtensionNames[i], extension) == 0)
            return true;
    return false;
}

static void describe_abilities(vk_driver *driver, vk_adapter *adapter, const properties *all)
{
    shoal_device_info *info = &adapter->info;
    driver->vkGetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
        if (adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = max_u64(info->memory_bytes, adapter->memory.memoryHeaps[i].size);
    info->compute_units = all->nvidia_cores.shaderSMCount + all->amd_cores.activeComputeUnitCount;
    info->has_timer = adapter->timestamp_bits > 0;
    adapter->most_subgroups = all->subgroup_size.maxComputeWorkgroupSubgroups;
    adapter->timestamp_period = all->core.properties.limits.timestampPeriod;
    if (!driver->adopted.device ||
        was_enabled(driver->adopted.create_info, "VK_KHR_push_descriptor"))
        adapter->most_push_descriptors = all->push.maxPushDescriptors;

    describe_limits(adapter, all, info->env.limits);
    info->env.features = vk_features_query(driver, adapter) | inherent_features(adapter, all);
    bool settable = all->subgroup_size.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    static const uint64_t no_limits[SHOAL_LIMIT_CAPACITY];
    env_restrict(&info->env, feature_if(!settable, SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL), no_limits);
}

shoal_status vk_adapter_describe(vk_driver *driver, VkPhysicalDevice handle, vk_adapter *adapter)
{
    VkPhysicalDeviceProperties basic;
    driver->vkGetPhysicalDeviceProperties(handle, &basic);
    *adapter = (vk_adapter){.handle = handle,
                            .version = (uint32_t)min_u64(basic.apiVersion, driver->version),
                            .info = {.backend = SHOAL_BACKEND_VULKAN,
                                     .kind = kind_of(basic.deviceType),
                                     .vendor_id = basic.vendorID,
                                     .device_id = basic.deviceID,
                                     .name = arena_string(&driver->memory, basic.deviceName)}};
    if (!adapter->info.name)
        return fail_no_memory();
    if (adapter->version < VK_API_VERSION_1_1)
        return fail(SHOAL_ERROR_UNSUPPORTED, "%s has only Vulkan 1.0", basic.deviceName);
    memcpy(adapter->info.compiler_id, basic.pipelineCacheUUID, VK_UUID_SIZE);
    TRY(choose_queue_family(driver, adapter));
    TRY(list_extensions(driver, adapter));

    properties all = {0};
    query_properties(driver, adapter, &all);
    describe_abilities(driver, adapter, &all);
    adapter->info.driver =
        *all.driver.driverName
            ? arena_printf(&driver->memory, "%s %s", all.driver.driverName, all.driver.driverInfo)
            : arena_printf(&driver->memory, "version %#" PRIx32, basic.driverVersion);
    return adapter->info.driver ? SHOAL_OK : fail_no_memory();
}
