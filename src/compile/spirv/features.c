/* The device features that a module needs. */
#include "compile/spirv/passes.h"

#define NEEDS(feature) SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature)

/* Any other capability needs something that no device is opened with. */
static const struct {
    SpvCapability capability;
    shoal_features features;
} offered[] = {
    {SpvCapabilityShader},
    {SpvCapabilityMatrix},
    {SpvCapabilityDeviceGroup},
    {SpvCapabilityUniformBufferArrayDynamicIndexing},
    {SpvCapabilityStorageBufferArrayDynamicIndexing},
    {SpvCapabilitySampledImageArrayDynamicIndexing},
    {SpvCapabilityStorageImageArrayDynamicIndexing},
    {SpvCapabilitySampled1D, NEEDS(IMAGES_1D)},
    {SpvCapabilityImage1D, NEEDS(IMAGES_1D)},
    {SpvCapabilitySampledCubeArray, NEEDS(CUBE_ARRAYS)},
    {SpvCapabilityImageCubeArray, NEEDS(CUBE_ARRAYS)},
    {SpvCapabilityImageGatherExtended, NEEDS(GATHER_OFFSETS)},
    {SpvCapabilityImageQuery},
    {SpvCapabilityStorageImageExtendedFormats, NEEDS(EXTENDED_FORMATS)},
    {SpvCapabilityStorageImageReadWithoutFormat, NEEDS(FORMATLESS_READS)},
    {SpvCapabilityStorageImageWriteWithoutFormat, NEEDS(FORMATLESS_WRITES)},
    {SpvCapabilityGroupNonUniform, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformVote, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformArithmetic, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformBallot, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformShuffle, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformShuffleRelative, NEEDS(SUBGROUPS)},
    {SpvCapabilityGroupNonUniformClustered, NEEDS(SUBGROUPS) | NEEDS(SUBGROUP_CLUSTERS)},
    {SpvCapabilityGroupNonUniformQuad, NEEDS(SUBGROUPS) | NEEDS(SUBGROUP_QUADS)},
    {SpvCapabilityInt8, NEEDS(I8)},
    {SpvCapabilityInt16, NEEDS(I16)},
    {SpvCapabilityInt64, NEEDS(I64)},
    {SpvCapabilityFloat16, NEEDS(F16)},
    {SpvCapabilityFloat64, NEEDS(F64)},
    {SpvCapabilityStorageBuffer8BitAccess, NEEDS(STORAGE_8BIT)},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, NEEDS(STORAGE_8BIT)},
    {SpvCapabilityStorageBuffer16BitAccess, NEEDS(STORAGE_16BIT)},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, NEEDS(STORAGE_16BIT)},
    {SpvCapabilityStoragePushConstant8, NEEDS(PUSH_8BIT)},
    {SpvCapabilityStoragePushConstant16, NEEDS(PUSH_16BIT)},
    {SpvCapabilityInt64Atomics, NEEDS(I64) | NEEDS(I64_ATOMICS)},
    {SpvCapabilityAtomicFloat32AddEXT, NEEDS(F32_ATOMIC_ADD)},
    {SpvCapabilityAtomicFloat64AddEXT, NEEDS(F64_ATOMIC_ADD)},
    {SpvCapabilityAtomicFloat32MinMaxEXT, NEEDS(F32_ATOMIC_MIN_MAX)},
    {SpvCapabilityDotProduct, NEEDS(INTEGER_DOT)},
    {SpvCapabilityDotProductInputAll, NEEDS(INTEGER_DOT)},
    {SpvCapabilityDotProductInput4x8Bit, NEEDS(INTEGER_DOT) | NEEDS(I8)},
    {SpvCapabilityDotProductInput4x8BitPacked, NEEDS(INTEGER_DOT)},
    {SpvCapabilityPhysicalStorageBufferAddresses, NEEDS(BUFFER_ADDRESSES)},
    {SpvCapabilityVariablePointers, NEEDS(VARIABLE_POINTERS)},
    {SpvCapabilityVariablePointersStorageBuffer, NEEDS(VARIABLE_POINTERS)},
    {SpvCapabilityVulkanMemoryModel, NEEDS(MEMORY_MODEL)},
    {SpvCapabilityVulkanMemoryModelDeviceScope, NEEDS(MEMORY_MODEL)},
};

/* Words for the capabilities that kernels most often ask for in vain. */
static const struct {
    SpvCapability first;
    SpvCapability last;
    const char *what;
} known_gaps[] = {
    {SpvCapabilitySampledBuffer, SpvCapabilityImageBuffer, "texel buffers"},
    {SpvCapabilityImageRect, SpvCapabilitySampledRect, "rectangle textures"},
    {SpvCapabilityStorageImageMultisample, SpvCapabilityStorageImageMultisample,
     "multisampled storage images"},
    {SpvCapabilitySubgroupBallotKHR, SpvCapabilitySubgroupBallotKHR, "GL_ARB_shader_ballot"},
    {SpvCapabilitySubgroupVoteKHR, SpvCapabilitySubgroupVoteKHR, "GL_ARB_shader_group_vote"},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
     SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, "blocks of workgroup memory"},
    {SpvCapabilityDenormPreserve, SpvCapabilityRoundingModeRTZ, "float controls"},
    {SpvCapabilityRayQueryKHR, SpvCapabilityRayTracingKHR, "ray tracing"},
    {SpvCapabilityShaderClockKHR, SpvCapabilityShaderClockKHR, "the shader clock"},
    {SpvCapabilityShaderNonUniform, SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
     "non-uniform or unsized arrays of bindings"},
    {SpvCapabilityCooperativeMatrixNV, SpvCapabilityCooperativeMatrixNV, "cooperative matrices"},
    /* CooperativeMatrixKHR, which is newer than the oldest headers that Shoal builds with. */
    {6022, 6022, "cooperative matrices"},
};

static shoal_features capability_features(ir_module *m, SpvCapability capability)
{
    for (size_t i = 0; i < COUNT_OF(offered); i++)
        if (offered[i].capability == capability)
            return offered[i].features;
    const char *what = "an extension";
    for (size_t i = 0; i < COUNT_OF(known_gaps); i++)
        if (capability >= known_gaps[i].first && capability <= known_gaps[i].last)
            what = known_gaps[i].what;
    ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
            "the kernel uses %s (SPIR-V capability %u), which Shoal does not support", what,
            (unsigned)capability);
}

static shoal_type scalar_of(const ir_module *m, uint32_t value)
{
    return ir_shoal_type(ir_scalar_type(m, ir_type_of(m, value)));
}

/* Vulkan has features for these that no capability stands for. */
static shoal_features instruction_features(const ir_module *m, const ir_inst *inst)
{
    if (inst->op >= SpvOpGroupNonUniformElect && inst->op <= SpvOpGroupNonUniformQuadSwap) {
        shoal_type type =
            scalar_of(m, inst->op == SpvOpGroupNonUniformAllEqual ? inst->args[1] : inst->id);
        return shoal_type_size(type) == 4 || type == SHOAL_F64 ? 0 : NEEDS(SUBGROUP_EXTENDED_TYPES);
    }
    if (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicExchange) {
        shoal_type type = ir_shoal_type(ir_pointee(m, inst->args[0]));
        if (type == SHOAL_F32 || type == SHOAL_F64)
            return type == SHOAL_F32 ? NEEDS(F32_ATOMIC_ADD) : NEEDS(F64_ATOMIC_ADD);
    }
    return inst->op == SpvOpImageQueryLevels ? NEEDS(LEVEL_QUERIES) : 0;
}

shoal_features ir_find_features(ir_module *m)
{
    shoal_features features = 0;
    ir_for_each (inst, m, IR_CAPABILITIES)
        features |= capability_features(m, inst->args[0]);
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpVariable && inst->args[0] == SpvStorageClassWorkgroup &&
            inst->count > 1)
            ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                    "the workgroup variable `%s` has an initialiser, which Shoal does not support",
                    ir_name(m, inst->id, IR_WHOLE));
    ir_for_each (inst, m, IR_CODE)
        features |= instruction_features(m, inst);
    return features;
}
