/* Compute pipelines, each with one descriptor set. */
#include "backend/vulkan/vulkan.h"

static shoal_status create_layouts(backend_device *device, const pipeline_desc *desc,
                                   backend_pipeline *pipeline)
{
    static const VkDescriptorType types[] = {
        [SHOAL_BINDING_STORAGE] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        [SHOAL_BINDING_UNIFORM] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        [SHOAL_BINDING_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        [SHOAL_BINDING_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        [SHOAL_BINDING_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
        [SHOAL_BINDING_SAMPLED_TEXTURE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    };
    for (uint32_t i = 0; i < desc->binding_count; i++) {
        pipeline->bindings[i] = (VkDescriptorSetLayoutBinding){
            i, types[desc->bindings[i].kind], desc->bindings[i].count, VK_SHADER_STAGE_COMPUTE_BIT};
        pipeline->descriptor_count += desc->bindings[i].count;
    }
    pipeline->binding_count = desc->binding_count;
    pipeline->push_size = desc->push_size;
    pipeline->pushes_descriptors =
        shoal_env_has(&device->env, SHOAL_FEATURE_PUSH_DESCRIPTORS) &&
        pipeline->descriptor_count <= device->adapter->most_push_descriptors;

    VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = pipeline->pushes_descriptors
                     ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR
                     : 0,
        .bindingCount = desc->binding_count, .pBindings = pipeline->bindings};
    VkDescriptorSetLayout set_layout;
    VK_TRY(device->vk, vkCreateDescriptorSetLayout, device->handle, &set, NULL, &set_layout);
    pipeline->set_layout = set_layout;

    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, desc->push_size};
    VkPipelineLayoutCreateInfo create = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &set_layout,
                                         .pushConstantRangeCount = desc->push_size > 0,
                                         .pPushConstantRanges = &push};
    VkPipelineLayout layout;
    VK_TRY(device->vk, vkCreatePipelineLayout, device->handle, &create, NULL, &layout);
    pipeline->layout = layout;
    return SHOAL_OK;
}

static shoal_status compile(backend_device *device, const pipeline_desc *desc,
                            VkPipelineCache cache, backend_pipeline *pipeline)
{
    VkComputePipelineCreateInfo create = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = pipeline->layout};

    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = desc->subgroup_size};
    if (desc->subgroup_size) {
        create.stage.pNext = &width;
        create.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    VkPipelineRobustnessCreateInfoEXT no_checks = {
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
    if (desc->unchecked && device->enabled.pipeline_robustness.pipelineRobustness)
        create.pNext = &no_checks;

    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = desc->code.count * sizeof(uint32_t),
                                     .pCode = desc->code.words};
    VK_TRY(device->vk, vkCreateShaderModule, device->handle, &code, NULL, &create.stage.module);
    VkResult result = device->vk.vkCreateComputePipelines(device->handle, cache, 1, &create, NULL,
                                                          &pipeline->handle);
    device->vk.vkDestroyShaderModule(device->handle, create.stage.module, NULL);
    TRY(vk_check(result, "vkCreateComputePipelines"));
    vk_name_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline->handle, desc->label);
    return SHOAL_OK;
}

/* What cannot be saved is left out, which costs only time. */
static void save_cache(backend_device *device, VkPipelineCache cache, text *save)
{
    size_t size = 0;
    if (device->vk.vkGetPipelineCacheData(device->handle, cache, &size, NULL) != VK_SUCCESS)
        return;
    void *data = malloc(size);
    if (data && device->vk.vkGetPipelineCacheData(device->handle, cache, &size, data) == VK_SUCCESS)
        text_append(save, data, size);
    free(data);
}

static shoal_status build(backend_device *device, const pipeline_desc *desc,
                          backend_pipeline *pipeline)
{
    uint32_t subgroups = desc->subgroup_size ? desc->group_threads / desc->subgroup_size : 0;
    if (subgroups > device->adapter->most_subgroups)
        return fail(SHOAL_ERROR_LIMIT,
                    "a workgroup would have %" PRIu32 " subgroups of %" PRIu32
                    ", and the device's limit is %" PRIu32 " subgroups",
                    subgroups, desc->subgroup_size, device->adapter->most_subgroups);
    TRY(create_layouts(device, desc, pipeline));
    if (!desc->saved && !desc->save)
        return compile(device, desc, VK_NULL_HANDLE, pipeline);

    /* The driver checks the data's header, and ignores what another driver wrote. */
    VkPipelineCacheCreateInfo create = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                        .initialDataSize = desc->saved ? desc->saved->count : 0,
                                        .pInitialData = desc->saved ? desc->saved->items : NULL};
    VkPipelineCache cache;
    VK_TRY(device->vk, vkCreatePipelineCache, device->handle, &create, NULL, &cache);
    shoal_status status = compile(device, desc, cache, pipeline);
    if (status == SHOAL_OK && desc->save)
        save_cache(device, cache, desc->save);
    device->vk.vkDestroyPipelineCache(device->handle, cache, NULL);
    return status;
}

shoal_status vk_pipeline_create(backend_device *device, const pipeline_desc *desc,
                                backend_pipeline **result)
{
    backend_pipeline *pipeline =
        calloc(1, sizeof *pipeline + desc->binding_count * sizeof *pipeline->bindings);
    if (!pipeline)
        return fail_no_memory();
    shoal_status status = build(device, desc, pipeline);
    if (status == SHOAL_OK)
        *result = pipeline;
    else
        vk_pipeline_destroy(device, pipeline);
    return status;
}

void vk_pipeline_destroy(backend_device *device, backend_pipeline *pipeline)
{
    device->vk.vkDestroyPipeline(device->handle, pipeline->handle, NULL);
    device->vk.vkDestroyPipelineLayout(device->handle, pipeline->layout, NULL);
    device->vk.vkDestroyDescriptorSetLayout(device->handle, pipeline->set_layout, NULL);
    free(pipeline);
}
