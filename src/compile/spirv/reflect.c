/* Reflection reads the passes' own form. SPIRV-Cross would parse the module once more, at several
 * times the cost of all of this, and it tells neither reads from writes nor members in use. */
#include "compile/spirv/passes.h"
#include "compile/spirv/spirv.h"

static bool is_push(const ir_resource *resource)
{
    return resource->variable->args[0] == SpvStorageClassPushConstant;
}

static int compare_resources(const void *left, const void *right)
{
    const ir_resource *a = left;
    const ir_resource *b = right;
    const uint32_t keys[][2] = {{is_push(a), is_push(b)},
                                {a->set, b->set},
                                {a->binding, b->binding},
                                {a->variable->id, b->variable->id}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

ir_resource *ir_find_resources(ir_module *m, size_t *count)
{
    ARRAY(ir_resource) found = {0};
    ir_for_each (inst, m, IR_GLOBALS) {
        SpvStorageClass storage = inst->op == SpvOpVariable ? inst->args[0] : SpvStorageClassMax;
        if (storage != SpvStorageClassUniformConstant && storage != SpvStorageClassUniform &&
            storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassPushConstant)
            continue;
        uint32_t set = ir_decoration_or(m, inst->id, IR_WHOLE, SpvDecorationDescriptorSet, 0);
        uint32_t binding = ir_decoration_or(m, inst->id, IR_WHOLE, SpvDecorationBinding, 0);
        array_push_in(&m->scratch, &found, (ir_resource){inst, set, binding});
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_resources);
    *count = found.count;
    return found.items;
}

shoal_binding_kind ir_binding_kind(ir_module *m, const ir_inst *variable)
{
    const ir_inst *type = ir_binding_type(m, variable);
    switch (type->op) {
    case SpvOpTypeImage:
        return type->args[IR_IMAGE_SAMPLED] == IR_WITHOUT_SAMPLER ? SHOAL_BINDING_STORAGE_IMAGE
                                                                  : SHOAL_BINDING_TEXTURE;
    case SpvOpTypeSampler:
        return SHOAL_BINDING_SAMPLER;
    case SpvOpTypeSampledImage:
        return SHOAL_BINDING_SAMPLED_TEXTURE;
    case SpvOpTypeStruct:
        if (variable->args[0] == SpvStorageClassPushConstant)
            return SHOAL_BINDING_PUSH;
        if (variable->args[0] == SpvStorageClassStorageBuffer ||
            ir_decoration(m, type->id, IR_WHOLE, SpvDecorationBufferBlock))
            return SHOAL_BINDING_STORAGE;
        return SHOAL_BINDING_UNIFORM;
    default:
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "`%s` is not a buffer, an image, a sampler or a one-dimensional array of them",
                ir_name(m, variable->id, IR_WHOLE));
    }
}

/* Blocks of one type share a layout, so each binding copies what it marks. */
static const shoal_layout *mark_members(ir_module *m, shoal_layout layout, const ir_use *use)
{
    layout.used = use->reached;
    if (layout.kind == SHOAL_LAYOUT_STRUCT) {
        shoal_layout *members =
            arena_copy(m->results, layout.children, layout.length * sizeof *members);
        for (uint64_t i = 0; i < layout.length; i++)
            members[i].used =
                use->all_members || (use->members && use->members[i]) ||
                (use->reached && members[i].kind == SHOAL_LAYOUT_ARRAY && members[i].length == 0);
        layout.children = members;
    }
    return arena_copy(m->results, &layout, sizeof layout);
}

static shoal_binding describe_binding(ir_module *m, ir_layouts *layouts,
                                      const ir_resource *resource, const ir_use *use,
                                      shoal_features *features)
{
    const ir_inst *variable = resource->variable;
    const ir_inst *declared = ir_pointee(m, variable->id);
    const ir_inst *type = ir_binding_type(m, variable);
    shoal_binding binding = {
        .kind = ir_binding_kind(m, variable),
        /* What is only sampled or measured must still be bound, and counts as read. */
        .access = use->reached && !use->access ? SHOAL_ACCESS_READ : use->access,
        .name = arena_string(m->results, ir_name(m, variable->id, IR_WHOLE)),
        .block_name = "",
        .set = resource->set,
        .binding = resource->binding,
        .array_length =
            type == declared ? 0 : (uint32_t)min_u64(ir_length(m, declared), UINT32_MAX),
    };
    if (declared->op == SpvOpTypeRuntimeArray)
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED, "the array of bindings `%s` needs a length",
                binding.name);
    if (type->op == SpvOpTypeImage || type->op == SpvOpTypeSampledImage)
        binding.image = ir_image_type(m, type);
    if (type->op != SpvOpTypeStruct)
        return binding;

    shoal_features needed = 0;
    shoal_layout layout =
        ir_block_layout(layouts, type, binding.kind == SHOAL_BINDING_UNIFORM, &needed);
    *features |= use->reached ? needed : 0;
    if (ir_is_wrapper(m, type)) {
        layout = layout.children[0];
        type = ir_part_type(m, type, 0);
    }
    binding.block_name = arena_string(m->results, ir_name(m, type->id, IR_WHOLE));
    binding.layout = mark_members(m, layout, use);
    return binding;
}

static void reflect_bindings(ir_module *m, const ir_use *uses, shoal_reflection *result)
{
    ir_layouts *layouts = ir_layouts_create(m);
    const ir_resource *resources = ir_find_resources(m, &result->binding_count);
    shoal_binding *bindings = arena_new_array(m->results, shoal_binding, result->binding_count);
    for (size_t i = 0; i < result->binding_count; i++)
        bindings[i] = describe_binding(m, layouts, &resources[i], &uses[resources[i].variable->id],
                                       &result->features);
    result->bindings = bindings;
    ir_reflect_samplings(m, uses, resources, result);

    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpTypePointer && inst->args[0] == SpvStorageClassPhysicalStorageBuffer &&
            ir_def(m, inst->args[1])->op == SpvOpTypeStruct)
            ir_block_layout(layouts, ir_def(m, inst->args[1]), false, &result->features);
}

/* Named ones first, so that a constant that also sets the workgroup size is listed by name. */
static int compare_constants(const void *left, const void *right)
{
    const shoal_constant *a = left;
    const shoal_constant *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return strcmp(b->name, a->name);
}

static void reflect_constants(ir_module *m, shoal_reflection *result)
{
    ARRAY(shoal_constant) found = {0};
    ir_for_each (note, m, IR_DECORATIONS) {
        if (note->op != SpvOpDecorate || note->args[1] != SpvDecorationSpecId)
            continue;
        const ir_inst *inst = ir_def(m, note->args[0]);
        shoal_constant constant = {
            .name = arena_string(m->results, ir_name(m, inst->id, IR_WHOLE)),
            .value = {ir_shoal_type(ir_def(m, inst->type)), {inst->op == SpvOpSpecConstantTrue}},
            .id = note->args[2],
        };
        if (inst->op == SpvOpSpecConstant)
            memcpy(&constant.value.u64, inst->args, shoal_type_size(constant.value.type));
        array_push_in(m->results, &found, constant);
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_constants);
    size_t kept = 0;
    array_for_each (constant, &found)
        if (kept == 0 || *constant->name || constant->id != found.items[kept - 1].id)
            found.items[kept++] = *constant;
    result->constants = found.items;
    result->constant_count = kept;
}

static void reflect_group_size(ir_module *m, uint32_t size[3])
{
    const uint32_t *ids = NULL;
    ir_for_each (mode, m, IR_MODES) {
        if (mode->args[1] == SpvExecutionModeLocalSize)
            memcpy(size, mode->args + 2, 3 * sizeof *size);
        else if (mode->args[1] == SpvExecutionModeLocalSizeId)
            ids = mode->args + 2;
    }
    /* The built-in takes precedence over either mode. */
    ir_for_each (note, m, IR_DECORATIONS)
        if (note->op == SpvOpDecorate && note->args[1] == SpvDecorationBuiltIn &&
            note->args[2] == SpvBuiltInWorkgroupSize &&
            ir_def(m, note->args[0])->op == SpvOpConstantComposite)
            ids = ir_def(m, note->args[0])->args;
    for (int axis = 0; ids && axis < 3; axis++)
        size[axis] = (uint32_t)min_u64(ir_constant_value(m, ids[axis]), UINT32_MAX);
    if (!size[0] || !size[1] || !size[2])
        ir_fail(m, SHOAL_ERROR_INVALID, "the workgroup size is %u x %u x %u, but none may be 0",
                size[0], size[1], size[2]);
}

static void reflect(ir_module *m, void *context)
{
    shoal_reflection result = {
        .entry_point = arena_string(m->results, ir_string(ir_first(m, IR_ENTRY_POINTS), 2)),
        .features = ir_find_features(m),
    };
    reflect_constants(m, &result);
    ir_fold_constants(m);
    reflect_group_size(m, result.group_size);
    const ir_use *uses = ir_find_uses(m);
    reflect_bindings(m, uses, &result);
    result.shared_bytes = ir_shared_bytes(m, uses);
    *(shoal_reflection *)context = result;
}

shoal_status spirv_reflect(arena *memory, spirv_code code, shoal_reflection *result)
{
    return ir_run(memory, code, reflect, result, NULL);
}
