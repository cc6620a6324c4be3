/* The part of matching arguments that is about images and samplers. */
#include "runtime/arguments.h"
#include "runtime/image.h"

#define SHAPE(name) (1U << SHOAL_SHAPE_##name)

/* For each shape that a kernel declares, the images whose layers can be seen so. */
static const struct {
    unsigned from;
    uint32_t faces;
    bool arrayed;
} shape_views[SHOAL_SHAPE_COUNT] = {
    [SHOAL_SHAPE_1D] = {SHAPE(1D) | SHAPE(1D_ARRAY), 1},
    [SHOAL_SHAPE_1D_ARRAY] = {SHAPE(1D_ARRAY), 1, true},
    [SHOAL_SHAPE_2D] = {SHAPE(2D) | SHAPE(2D_ARRAY) | SHAPE(CUBE) | SHAPE(CUBE_ARRAY), 1},
    [SHOAL_SHAPE_2D_ARRAY] = {SHAPE(2D_ARRAY) | SHAPE(CUBE) | SHAPE(CUBE_ARRAY), 1, true},
    [SHOAL_SHAPE_3D] = {SHAPE(3D), 1},
    [SHOAL_SHAPE_CUBE] = {SHAPE(CUBE) | SHAPE(CUBE_ARRAY), 6},
    [SHOAL_SHAPE_CUBE_ARRAY] = {SHAPE(CUBE_ARRAY), 6, true},
};

static shoal_status check_format(const shoal_device *device, const shoal_binding *binding,
                                 const shoal_image *image)
{
    const shoal_image_type *declared = &binding->image;
    const char *label = image->desc.label;
    const char *format = image->format->name;
    if (declared->format && declared->format != image->desc.format)
        return fail(SHOAL_ERROR_INVALID, "its format is %s, but image '%s' is %s",
                    shoal_format_get_info(declared->format)->name, label, format);
    if (declared->kernel_type != image->format->kernel_type)
        return fail(SHOAL_ERROR_INVALID, "its texels are %s, but image '%s' is %s, which gives %s",
                    shoal_type_name(declared->kernel_type), label, format,
                    shoal_type_name(image->format->kernel_type));
    if (binding->kind == SHOAL_BINDING_STORAGE_IMAGE && !(image->uses & SHOAL_USE_STORAGE))
        return fail(SHOAL_ERROR_UNSUPPORTED,
                    "image '%s' is %s, and device '%s' has no storage images of that format", label,
                    format, device->info.name);
    return SHOAL_OK;
}

/* Gives a `count` of zero its default, which is the rest. */
static shoal_status check_run(const shoal_image *image, const char *what, uint32_t first,
                              uint32_t *count, uint32_t total)
{
    if (first >= total || *count > total - first)
        return fail(SHOAL_ERROR_RANGE, "the view needs %" PRIu64 " %s, but image '%s' has %" PRIu32,
                    first + max_u64(*count, 1), what, image->desc.label, total);
    *count = *count ? *count : total - first;
    return SHOAL_OK;
}

static shoal_status check_shape(const shoal_image *image, const backend_view *view)
{
    const char *declared = shoal_shape_name(view->shape);
    uint32_t faces = shape_views[view->shape].faces;
    if (!(shape_views[view->shape].from >> image->desc.shape & 1))
        return fail(SHOAL_ERROR_INVALID, "its shape is %s, but image '%s' is %s", declared,
                    image->desc.label, shoal_shape_name(image->desc.shape));
    bool arrayed = shape_views[view->shape].arrayed;
    if (view->first_layer % faces || (arrayed ? view->layers % faces : view->layers != faces))
        return fail(SHOAL_ERROR_INVALID,
                    "its shape is %s, but image '%s' is %s and the view has %" PRIu32
                    " layers from layer %" PRIu32,
                    declared, image->desc.label, shoal_shape_name(image->desc.shape), view->layers,
                    view->first_layer);
    return SHOAL_OK;
}

static shoal_status bind_image(const shoal_device *device, const shoal_binding *binding,
                               shoal_image_view given, image_slot *slot)
{
    const shoal_image *image = given.image;
    if (slot->image)
        return fail(SHOAL_ERROR_INVALID, "it is given twice");
    if (binding->image.multisampled)
        return fail(SHOAL_ERROR_UNSUPPORTED, "it is multisampled, and no image of Shoal's is");
    TRY(image_check(device, image));
    bool storage = binding->kind == SHOAL_BINDING_STORAGE_IMAGE;
    if (storage && given.levels > 1)
        return fail(SHOAL_ERROR_INVALID, "a storage image is one level, not %" PRIu32,
                    given.levels);
    slot->view = (backend_view){.image = image->handle,
                                .shape = binding->image.shape,
                                .storage = storage,
                                .first_level = given.first_level,
                                .levels = storage ? 1 : given.levels,
                                .first_layer = given.first_layer,
                                .layers = given.layers};
    TRY(check_run(image, "levels", given.first_level, &slot->view.levels, image->desc.levels));
    TRY(check_run(image, "layers", given.first_layer, &slot->view.layers, image->desc.layers));
    TRY(check_shape(image, &slot->view));
    TRY(check_format(device, binding, image));
    slot->image = given.image;
    return SHOAL_OK;
}

static shoal_status bind_sampler(const shoal_device *device, const shoal_sampler *sampler,
                                 image_slot *slot)
{
    if (slot->sampler)
        return fail(SHOAL_ERROR_INVALID, "its sampler is given twice");
    if (!sampler)
        return fail(SHOAL_ERROR_INVALID, "the sampler is NULL");
    TRY(error_check_reserved(sampler->reserved, COUNT_OF(sampler->reserved), "the sampler"));
    uint64_t filter =
        max_u64(max_u64(sampler->mag_filter, sampler->min_filter), sampler->mip_filter);
    uint64_t address = max_u64(max_u64(sampler->address_u, sampler->address_v), sampler->address_w);
    if (filter > SHOAL_FILTER_NEAREST || address > SHOAL_ADDRESS_BORDER ||
        (size_t)sampler->depth_test > SHOAL_DEPTH_TEST_GREATER_EQUAL)
        return fail(SHOAL_ERROR_INVALID, "the sampler has a filter, address or depth test that is "
                                         "none of those in shoal/image.h");
    if (address == SHOAL_ADDRESS_BORDER && !device_has(device, SHOAL_FEATURE_SAMPLER_BORDER))
        return fail(SHOAL_ERROR_UNSUPPORTED, "SHOAL_ADDRESS_BORDER needs the feature %s",
                    shoal_feature_name(SHOAL_FEATURE_SAMPLER_BORDER));
    slot->sampler = sampler;
    return SHOAL_OK;
}

static bool takes_image(const shoal_binding *binding)
{
    return !binding->layout && binding->kind != SHOAL_BINDING_SAMPLER;
}

static bool takes_sampler(const shoal_binding *binding)
{
    return binding->kind == SHOAL_BINDING_SAMPLER || binding->kind == SHOAL_BINDING_SAMPLED_TEXTURE;
}

shoal_status image_slot_place(const shoal_device *device, argument_slot *slot, const shoal_arg *arg)
{
    const shoal_binding *binding = slot->binding;
    if (arg->kind == SHOAL_ARG_IMAGE && takes_image(binding))
        return bind_image(device, binding, arg->image, slot->texels);
    if (arg->kind == SHOAL_ARG_SAMPLER && takes_sampler(binding))
        return bind_sampler(device, arg->sampler, slot->texels);
    return fail(SHOAL_ERROR_INVALID, "it takes %s",
                takes_image(binding) ? "an image" : "a sampler");
}

static const shoal_sampler *sampler_for(const image_slot *slot)
{
    static const shoal_sampler linear;
    static const shoal_sampler nearest = {SHOAL_FILTER_NEAREST, SHOAL_FILTER_NEAREST,
                                          SHOAL_FILTER_NEAREST};
    /* Drivers hold a texture to its sampler even where the kernel only fetches from it. */
    if (!slot->samples)
        return &nearest;
    return slot->sampler ? slot->sampler : slot->samples_floats ? &linear : &nearest;
}

static shoal_status check_pair(const shoal_image *image, const shoal_sampler *sampler,
                               bool compares)
{
    if (compares && !image->format->depth)
        return fail(SHOAL_ERROR_INVALID, "the kernel compares depths, but image '%s' is %s",
                    image->desc.label, image->format->name);
    if (compares != (sampler->depth_test != SHOAL_DEPTH_TEST_NONE))
        return fail(SHOAL_ERROR_INVALID, "the kernel compares %s, so give a sampler with %s",
                    compares ? "depths" : "no depths",
                    compares ? "a `depth_test`" : "no `depth_test`");
    bool blends = sampler->mag_filter == SHOAL_FILTER_LINEAR ||
                  sampler->min_filter == SHOAL_FILTER_LINEAR ||
                  sampler->mip_filter == SHOAL_FILTER_LINEAR;
    if (blends && !compares && !(image->uses & SHOAL_USE_FILTER))
        return fail(SHOAL_ERROR_UNSUPPORTED,
                    "image '%s' is %s, which the device cannot blend; give a sampler whose three "
                    "filters are SHOAL_FILTER_NEAREST",
                    image->desc.label, image->format->name);
    return SHOAL_OK;
}

typedef enum sampling_step { NOTE_USES, CHECK_PAIRS } sampling_step;

/* Any element of an array of textures may meet any element of an array of samplers. */
static shoal_status visit_sampling(const shoal_sampling *use, argument_slot *textures,
                                   argument_slot *samplers, sampling_step step)
{
    for (uint32_t t = 0; t < binding_elements(textures->binding); t++) {
        const shoal_image *image = textures[t].texels->image;
        uint32_t end = textures == samplers ? t + 1 : binding_elements(samplers->binding);
        for (uint32_t s = textures == samplers ? t : 0; s < end; s++) {
            image_slot *slot = samplers[s].texels;
            slot->samples = true;
            slot->samples_floats |= image->format->kernel_type == SHOAL_F32;
            if (step == CHECK_PAIRS)
                TRY(error_context(check_pair(image, sampler_for(slot), use->compares),
                                  "sampler '%s'", samplers->binding->name));
        }
    }
    return SHOAL_OK;
}

shoal_status image_slots_complete(const shoal_reflection *reflection, const size_t *first_slots,
                                  arguments *given)
{
    argument_slot *slots = given->slots;
    for (const argument_slot *slot = slots; slot < slots + given->slot_count; slot++) {
        const shoal_binding *binding = slot->binding;
        if (binding->access != SHOAL_ACCESS_NONE && takes_image(binding) && !slot->texels->image)
            return fail(SHOAL_ERROR_INVALID, "the image '%s' is used, but is not given%s",
                        binding->name, binding->array_length ? " in full" : "");
    }
    for (sampling_step step = NOTE_USES; step <= CHECK_PAIRS; step++) {
        for (size_t i = 0; i < reflection->sampling_count; i++) {
            const shoal_sampling *use = &reflection->samplings[i];
            TRY(visit_sampling(use, &slots[first_slots[use->texture]],
                               &slots[first_slots[use->sampler]], step));
        }
    }
    return SHOAL_OK;
}

shoal_status image_slot_range(shoal_device *device, const argument_slot *slot, command_range *range)
{
    const shoal_binding *binding = slot->binding;
    const image_slot *given = slot->texels;
    usage_mask usage = USAGE_TEXTURE;
    if (binding->kind == SHOAL_BINDING_STORAGE_IMAGE)
        usage = USAGE_IMAGE_READ | (binding->access & SHOAL_ACCESS_WRITE ? USAGE_IMAGE_WRITE : 0);
    return image_binding_range(device, &given->view, given->image,
                               takes_sampler(binding) ? sampler_for(given) : NULL, usage, range);
}
