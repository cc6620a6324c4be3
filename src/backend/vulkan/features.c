/* Which of Vulkan's features and extensions stand behind each of Shoal's. */
#include "backend/vulkan/vulkan.h"

#define AT(member) offsetof(vk_features, member)
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define NEVER UINT32_MAX

/* clang-format off */
static const struct structure {
    size_t offset;
    VkStructureType type;
    uint32_t core_version;
    const char *extension; /* Before that version. */
} structures[] = {
    {AT(storage16), TYPE(16BIT_STORAGE_FEATURES), VK_API_VERSION_1_1, ""},
    {AT(storage8), TYPE(8BIT_STORAGE_FEATURES), VK_API_VERSION_1_2, "VK_KHR_8bit_storage"},
    {AT(address), TYPE(BUFFER_DEVICE_ADDRESS_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_buffer_device_address"},
    {AT(maintenance4), TYPE(MAINTENANCE_4_FEATURES), VK_API_VERSION_1_3, "VK_KHR_maintenance4"},
    {AT(pipeline_robustness), TYPE(PIPELINE_ROBUSTNESS_FEATURES_EXT), NEVER,
     "VK_EXT_pipeline_robustness"},
    {AT(robustness), TYPE(ROBUSTNESS_2_FEATURES_EXT), NEVER, "VK_EXT_robustness2"},
    {AT(scalar_layout), TYPE(SCALAR_BLOCK_LAYOUT_FEATURES), VK_API_VERSION_1_2,
     "VK_EXT_scalar_block_layout"},
    {AT(atomic_float2), TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), NEVER,
     "VK_EXT_shader_atomic_float2"},
    {AT(atomic_float), TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT), NEVER, "VK_EXT_shader_atomic_float"},
    {AT(atomic_int64), TYPE(SHADER_ATOMIC_INT64_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_atomic_int64"},
    {AT(small_types), TYPE(SHADER_FLOAT16_INT8_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_float16_int8"},
    {AT(dot), TYPE(SHADER_INTEGER_DOT_PRODUCT_FEATURES), VK_API_VERSION_1_3,
     "VK_KHR_shader_integer_dot_product"},
    {AT(subgroup_types), TYPE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_shader_subgroup_extended_types"},
    {AT(subgroup_size), TYPE(SUBGROUP_SIZE_CONTROL_FEATURES), VK_API_VERSION_1_3,
     "VK_EXT_subgroup_size_control"},
    {AT(timeline), TYPE(TIMELINE_SEMAPHORE_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_timeline_semaphore"},
    {AT(uniform_layout), TYPE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_uniform_buffer_standard_layout"},
    {AT(variable_pointers), TYPE(VARIABLE_POINTERS_FEATURES), VK_API_VERSION_1_1, ""},
    {AT(memory_model), TYPE(VULKAN_MEMORY_MODEL_FEATURES), VK_API_VERSION_1_2,
     "VK_KHR_vulkan_memory_model"},
    {AT(zero_shared), TYPE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES), VK_API_VERSION_1_3,
     "VK_KHR_zero_initialize_workgroup_memory"},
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

shoal_features vk_features_query(const vk_driver *driver, vk_adapter *adapter)
{
    const char *extensions[VK_MOST_EXTENSIONS];
    chain_structures(adapter, &adapter->offered, extensions);
    driver->vkGetPhysicalDeviceFeatures2(adapter->handle, &adapter->offered.core);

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
