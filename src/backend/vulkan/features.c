/* Which of Vulkan's features and extensions stand behind each of Shoal's. */
#include "backend/vulkan/vulkan.h"

#define AT(member) offsetof(vk_features, member)
#define WHOLE(member) AT(member), sizeof(((vk_features *)NULL)->member)
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define NEVER UINT32_MAX

/* clang-format off */
static const struct structure {
    size_t offset;
    size_t size;
    VkStructureType type;
    uint32_t core_version;
    const char *extension; /* Before that version. */
} structures[] = {
    {WHOLE(storage16), TYPE(16BIT_STORAGE_FEATURES), VK_API_VERSION_1_1, ""},
    {WHOLE(storage8), TYPE(8BIT_STORAGE_FEATURES), VK_API_VERSION_1_2, "VK_KHR_8bit_storage"},
    {WHOLE(address), TYPE(BUFFER_DEVICE_ADDRESS_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_buffer_device_address"},
    {WHOLE(maintenance4), TYPE(MAINTENANCE_4_FEATURES), VK_API_VERSION_1_3, "VK_KHR_maintenance4"},
    {WHOLE(pipeline_robustness), TYPE(PIPELINE_ROBUSTNESS_FEATURES_EXT), NEVER,
     "VK_EXT_pipeline_robustness"},
    {WHOLE(robustness), TYPE(ROBUSTNESS_2_FEATURES_EXT), NEVER, "VK_EXT_robustness2"},
    {WHOLE(scalar_layout), TYPE(SCALAR_BLOCK_LAYOUT_FEATURES), VK_API_VERSION_1_2,
     "VK_EXT_scalar_block_layout"},
    {WHOLE(atomic_float2), TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), NEVER,
     "VK_EXT_shader_atomic_float2"},
    {WHOLE(atomic_float), TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT), NEVER, "VK_EXT_shader_atomic_float"},
    {WHOLE(atomic_int64), TYPE(SHADER_ATOMIC_INT64_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_atomic_int64"},
    {WHOLE(small_types), TYPE(SHADER_FLOAT16_INT8_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_float16_int8"},
    {WHOLE(dot), TYPE(SHADER_INTEGER_DOT_PRODUCT_FEATURES), VK_API_VERSION_1_3,
     "VK_KHR_shader_integer_dot_product"},
    {WHOLE(subgroup_types), TYPE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_subgroup_extended_types"},
    {WHOLE(subgroup_size), TYPE(SUBGROUP_SIZE_CONTROL_FEATURES), VK_API_VERSION_1_3,
     "VK_EXT_subgroup_size_control"},
    {WHOLE(timeline), TYPE(TIMELINE_SEMAPHORE_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_timeline_semaphore"},
    {WHOLE(uniform_layout), TYPE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_uniform_buffer_standard_layout"},
    {WHOLE(variable_pointers), TYPE(VARIABLE_POINTERS_FEATURES), VK_API_VERSION_1_1, ""},
    {WHOLE(memory_model), TYPE(VULKAN_MEMORY_MODEL_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_vulkan_memory_model"},
    {WHOLE(zero_shared), TYPE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES), VK_API_VERSION_1_3,
     "VK_KHR_zero_initialize_workgroup_memory"},
};

#define GATHERED(member, version, first) \
    {WHOLE(member), TYPE(VULKAN_1_##version##_FEATURES), \
     offsetof(VkPhysicalDeviceVulkan1##version##Features, first)}

/* An application may enable a structure's features through the one for a whole version, which has
 * them side by side in the same order. */
static const struct gathered {
    size_t offset;
    size_t size;
    VkStructureType whole_type;
    size_t first;
} gathered[] = {
    GATHERED(storage16, 1, storageBuffer16BitAccess),
    GATHERED(variable_pointers, 1, variablePointersStorageBuffer),
    GATHERED(storage8, 2, storageBuffer8BitAccess),
    GATHERED(atomic_int64, 2, shaderBufferInt64Atomics),
    GATHERED(small_types, 2, shaderFloat16),
    GATHERED(scalar_layout, 2, scalarBlockLayout),
    GATHERED(uniform_layout, 2, uniformBufferStandardLayout),
    GATHERED(subgroup_types, 2, shaderSubgroupExtendedTypes),
    GATHERED(timeline, 2, timelineSemaphore),
    GATHERED(address, 2, bufferDeviceAddress),
    GATHERED(memory_model, 2, vulkanMemoryModel),
    GATHERED(subgroup_size, 3, subgroupSizeControl),
    GATHERED(zero_shared, 3, shaderZeroInitializeWorkgroupMemory),
    GATHERED(dot, 3, shaderIntegerDotProduct),
    GATHERED(maintenance4, 3, maintenance4),
};

#define ALWAYS SHOAL_FEATURE_COUNT
#define NEEDS(feature, member) {SHOAL_FEATURE_##feature, AT(member), true}
#define BRINGS(feature, member) {SHOAL_FEATURE_##feature, AT(member), false}

/* A feature is present if all that it needs is offered. What it brings is enabled if it is there. */
static const struct flag {
    shoal_feature feature;
    size_t offset;
    bool needed;
} flags[] = {
    NEEDS(SUBGROUP_EXTENDED_TYPES, subgroup_types.shaderSubgroupExtendedTypes),
    NEEDS(SUBGROUP_SIZE_CONTROL, subgroup_size.subgroupSizeControl),
    NEEDS(SUBGROUP_SIZE_CONTROL, subgroup_size.computeFullSubgroups),
    NEEDS(I8, small_types.shaderInt8),
    NEEDS(I16, core.features.shaderInt16),
    NEEDS(I64, core.features.shaderInt64),
    NEEDS(F16, small_types.shaderFloat16),
    NEEDS(F64, core.features.shaderFloat64),
    NEEDS(STORAGE_8BIT, storage8.storageBuffer8BitAccess),
    NEEDS(STORAGE_8BIT, storage8.uniformAndStorageBuffer8BitAccess),
    NEEDS(STORAGE_16BIT, storage16.storageBuffer16BitAccess),
    NEEDS(STORAGE_16BIT, storage16.uniformAndStorageBuffer16BitAccess),
    NEEDS(PUSH_8BIT, storage8.storagePushConstant8),
    NEEDS(PUSH_16BIT, storage16.storagePushConstant16),
    NEEDS(I64_ATOMICS, atomic_int64.shaderBufferInt64Atomics),
    NEEDS(I64_ATOMICS, atomic_int64.shaderSharedInt64Atomics),
    NEEDS(F32_ATOMIC_ADD, atomic_float.shaderBufferFloat32AtomicAdd),
    NEEDS(F32_ATOMIC_ADD, atomic_float.shaderSharedFloat32AtomicAdd),
    BRINGS(F32_ATOMIC_ADD, atomic_float.shaderBufferFloat32Atomics),
    BRINGS(F32_ATOMIC_ADD, atomic_float.shaderSharedFloat32Atomics),
    NEEDS(F64_ATOMIC_ADD, atomic_float.shaderBufferFloat64AtomicAdd),
    NEEDS(F64_ATOMIC_ADD, atomic_float.shaderSharedFloat64AtomicAdd),
    BRINGS(F64_ATOMIC_ADD, atomic_float.shaderBufferFloat64Atomics),
    BRINGS(F64_ATOMIC_ADD, atomic_float.shaderSharedFloat64Atomics),
    NEEDS(F32_ATOMIC_MIN_MAX, atomic_float2.shaderBufferFloat32AtomicMinMax),
    NEEDS(F32_ATOMIC_MIN_MAX, atomic_float2.shaderSharedFloat32AtomicMinMax),
    NEEDS(F32_ATOMIC_MIN_MAX, atomic_float.shaderBufferFloat32Atomics),
    NEEDS(INTEGER_DOT, dot.shaderIntegerDotProduct),
    NEEDS(BUFFER_ADDRESSES, address.bufferDeviceAddress),
    NEEDS(VARIABLE_POINTERS, variable_pointers.variablePointers),
    NEEDS(VARIABLE_POINTERS, variable_pointers.variablePointersStorageBuffer),
    NEEDS(SCALAR_LAYOUT, scalar_layout.scalarBlockLayout),
    NEEDS(UNIFORM_STD430, uniform_layout.uniformBufferStandardLayout),
    NEEDS(MEMORY_MODEL, memory_model.vulkanMemoryModel),
    NEEDS(MEMORY_MODEL, memory_model.vulkanMemoryModelDeviceScope),
    NEEDS(CUBE_ARRAYS, core.features.imageCubeArray),
    NEEDS(EXTENDED_FORMATS, core.features.shaderStorageImageExtendedFormats),
    NEEDS(FORMATLESS_READS, core.features.shaderStorageImageReadWithoutFormat),
    NEEDS(FORMATLESS_WRITES, core.features.shaderStorageImageWriteWithoutFormat),
    NEEDS(GATHER_OFFSETS, core.features.shaderImageGatherExtended),
    NEEDS(ROBUST_ACCESS, core.features.robustBufferAccess),
    NEEDS(ROBUST_ACCESS, robustness.robustBufferAccess2),
    BRINGS(ROBUST_ACCESS, robustness.nullDescriptor),
    BRINGS(ROBUST_ACCESS, pipeline_robustness.pipelineRobustness),
    NEEDS(TIMELINES, timeline.timelineSemaphore),
    {ALWAYS, AT(core.features.shaderStorageBufferArrayDynamicIndexing), false},
    {ALWAYS, AT(core.features.shaderUniformBufferArrayDynamicIndexing), false},
    {ALWAYS, AT(core.features.shaderSampledImageArrayDynamicIndexing), false},
    {ALWAYS, AT(core.features.shaderStorageImageArrayDynamicIndexing), false},
    {ALWAYS, AT(maintenance4.maintenance4), false},
    {ALWAYS, AT(zero_shared.shaderZeroInitializeWorkgroupMemory), false},
};
/* clang-format on */

/* Extensions that have no feature structure. */
static const char *const plain_extensions[] = {
    "VK_KHR_push_descriptor",
    "VK_KHR_shader_non_semantic_info",
    /* The specification requires this one to be enabled wherever it is offered. */
    "VK_KHR_portability_subset",
};
_Static_assert(COUNT_OF(structures) + COUNT_OF(plain_extensions) <= VK_MOST_EXTENSIONS,
               "all extensions fit");

static bool is_offered(const vk_adapter *adapter, const struct flag *flag)
{
    return *(const VkBool32 *)((const char *)&adapter->offered + flag->offset);
}

/* Chains the structures that the device knows, and lists the extensions that they belong to. */
static uint32_t chain_structures(const vk_adapter *adapter, vk_features *features,
                                 const char **extensions)
{
    uint32_t count = 0;
    features->core.sType = TYPE(FEATURES_2);
    for (const struct structure *row = structures; row < structures + COUNT_OF(structures); row++) {
        if (adapter->version < row->core_version) {
            if (!vk_adapter_has(adapter, row->extension))
                continue;
            extensions[count++] = row->extension;
        }
        vk_chain(&features->core.pNext, (char *)features + row->offset, row->type);
    }
    return count;
}

/* What follows a structure's last flag lands in its padding. */
static void copy_flags(vk_features *to, size_t offset, size_t size, const void *from)
{
    size_t head = sizeof(VkBaseInStructure);
    memcpy((char *)to + offset + head, from, size - head);
}

static void read_enabled(const VkDeviceCreateInfo *created, vk_features *enabled)
{
    if (created->pEnabledFeatures)
        enabled->core.features = *created->pEnabledFeatures;
    for (const VkBaseInStructure *next = created->pNext; next; next = next->pNext) {
        if (next->sType == TYPE(FEATURES_2))
            copy_flags(enabled, WHOLE(core), next + 1);
        for (const struct structure *row = structures; row < structures + COUNT_OF(structures);
             row++)
            if (next->sType == row->type)
                copy_flags(enabled, row->offset, row->size, next + 1);
        for (const struct gathered *row = gathered; row < gathered + COUNT_OF(gathered); row++)
            if (next->sType == row->whole_type)
                copy_flags(enabled, row->offset, row->size, (const char *)next + row->first);
    }
}

shoal_features vk_features_query(const vk_driver *driver, vk_adapter *adapter)
{
    const char *extensions[VK_MOST_EXTENSIONS];
    chain_structures(adapter, &adapter->offered, extensions);
    if (!driver->adopted.device)
        driver->vkGetPhysicalDeviceFeatures2(adapter->handle, &adapter->offered.core);
    else if (driver->adopted.create_info)
        read_enabled(driver->adopted.create_info, &adapter->offered);

    shoal_features described = 0;
    shoal_features missing = 0;
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (flag->needed) {
            described |= SHOAL_FEATURE_BIT(flag->feature);
            missing |= is_offered(adapter, flag) ? 0 : SHOAL_FEATURE_BIT(flag->feature);
        }
    }
    return described & ~missing;
}

uint32_t vk_features_enable(const vk_adapter *adapter, shoal_features wanted, vk_features *enabled,
                            const char *extensions[VK_MOST_EXTENSIONS])
{
    wanted |= SHOAL_FEATURE_BIT(ALWAYS);
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (wanted & SHOAL_FEATURE_BIT(flag->feature) && is_offered(adapter, flag))
            *(VkBool32 *)((char *)enabled + flag->offset) = VK_TRUE;

    uint32_t count = chain_structures(adapter, enabled, extensions);
    for (size_t i = 0; i < COUNT_OF(plain_extensions); i++)
        if (vk_adapter_has(adapter, plain_extensions[i]))
            extensions[count++] = plain_extensions[i];
    return count;
}
