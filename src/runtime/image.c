/* Creating and destroying images. */
#include "runtime/image.h"

#include "runtime/buffer.h"
#include "runtime/stream.h"

static const struct shape_rules {
    unsigned axes;
    unsigned faces;
    bool arrayed;
    shoal_limit size_limit;
    shoal_feature feature; /* SHOAL_FEATURE_COUNT if it needs none. */
} shape_rules[SHOAL_SHAPE_COUNT] = {
    [SHOAL_SHAPE_1D] = {1, 1, false, SHOAL_LIMIT_IMAGE_SIZE, SHOAL_FEATURE_IMAGES_1D},
    [SHOAL_SHAPE_1D_ARRAY] = {1, 1, true, SHOAL_LIMIT_IMAGE_SIZE, SHOAL_FEATURE_IMAGES_1D},
    [SHOAL_SHAPE_2D] = {2, 1, false, SHOAL_LIMIT_IMAGE_SIZE, SHOAL_FEATURE_COUNT},
    [SHOAL_SHAPE_2D_ARRAY] = {2, 1, true, SHOAL_LIMIT_IMAGE_SIZE, SHOAL_FEATURE_COUNT},
    [SHOAL_SHAPE_3D] = {3, 1, false, SHOAL_LIMIT_IMAGE_SIZE_3D, SHOAL_FEATURE_COUNT},
    [SHOAL_SHAPE_CUBE] = {2, 6, false, SHOAL_LIMIT_IMAGE_SIZE_CUBE, SHOAL_FEATURE_COUNT},
    [SHOAL_SHAPE_CUBE_ARRAY] = {2, 6, true, SHOAL_LIMIT_IMAGE_SIZE_CUBE, SHOAL_FEATURE_CUBE_ARRAYS},
};

unsigned shape_axes(shoal_shape shape)
{
    return shape_rules[shape].axes;
}

uint32_t shoal_device_format_uses(shoal_device *device, shoal_format format)
{
    if (!device || !shoal_format_get_info(format))
        return 0;
    return device->api->format_uses(device->handle, format);
}

static shoal_status check_limit(const shoal_device *device, shoal_limit limit, uint32_t value,
                                const char *member)
{
    if (value <= device_limit(device, limit))
        return SHOAL_OK;
    return fail(SHOAL_ERROR_LIMIT, "`%s` is %" PRIu32 ", but the limit %s is %" PRIu64, member,
                value, shoal_limit_name(limit), device_limit(device, limit));
}

static shoal_status check_extent(const shoal_device *device, const shoal_image_desc *desc)
{
    static const char *const members[] = {"width", "height", "depth"};
    const struct shape_rules *rules = &shape_rules[desc->shape];
    const char *shape = shoal_shape_name(desc->shape);
    const uint32_t size[] = {desc->width, desc->height, desc->depth};
    if (desc->width == 0)
        return fail(SHOAL_ERROR_INVALID, "`width` is 0, and an image has at least one texel");
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= rules->axes && size[axis] > 1)
            return fail(SHOAL_ERROR_INVALID, "`%s` is %" PRIu32 ", but the shape %s has none",
                        members[axis], size[axis], shape);
        TRY(check_limit(device, rules->size_limit, size[axis], members[axis]));
    }
    if (rules->faces > 1 && desc->width != desc->height)
        return fail(SHOAL_ERROR_INVALID, "a cube's faces are square, not %" PRIu32 " x %" PRIu32,
                    desc->width, desc->height);
    if (rules->arrayed ? desc->layers % rules->faces != 0 : desc->layers != rules->faces)
        return fail(SHOAL_ERROR_INVALID, "`layers` is %" PRIu32 ", but the shape %s has %s%u",
                    desc->layers, shape, rules->arrayed ? "a multiple of " : "", rules->faces);
    return check_limit(device, SHOAL_LIMIT_IMAGE_LAYERS, desc->layers, "layers");
}

static uint32_t or_default(uint32_t value, uint32_t otherwise)
{
    return value ? value : otherwise;
}

shoal_status image_describe(shoal_device *device, const shoal_image_desc *given,
                            shoal_image_desc *desc)
{
    if ((size_t)given->shape >= SHOAL_SHAPE_COUNT)
        return fail(SHOAL_ERROR_INVALID, "%d is not a shape", (int)given->shape);
    const struct shape_rules *rules = &shape_rules[given->shape];
    *desc = (shoal_image_desc){.label = given->label ? given->label : "unnamed",
                               .shape = given->shape,
                               .format = or_default(given->format, SHOAL_RGBA8_UNORM),
                               .width = given->width,
                               .height = or_default(given->height, 1),
                               .depth = or_default(given->depth, 1),
                               .layers = or_default(given->layers, rules->faces)};
    const shoal_format_info *format = shoal_format_get_info(desc->format);
    if (!format)
        return fail(SHOAL_ERROR_INVALID, "%d is not a format", (int)desc->format);
    TRY(check_extent(device, desc));

    uint32_t most = 1 + floor_log2(max_u64(desc->width, max_u64(desc->height, desc->depth)));
    desc->levels = given->levels == SHOAL_ALL_LEVELS ? most : or_default(given->levels, 1);
    if (desc->levels > most)
        return fail(SHOAL_ERROR_INVALID, "`levels` is %" PRIu32 ", and this size allows %" PRIu32,
                    desc->levels, most);
    if (rules->feature != SHOAL_FEATURE_COUNT && !device_has(device, rules->feature))
        return fail(SHOAL_ERROR_UNSUPPORTED, "the shape %s needs the feature %s",
                    shoal_shape_name(desc->shape), shoal_feature_name(rules->feature));
    if (device_is_cpu(device))
        return fail(SHOAL_ERROR_UNSUPPORTED, "an image " NEEDS_A_DRIVER);
    if (!shoal_device_format_uses(device, desc->format))
        return fail(SHOAL_ERROR_UNSUPPORTED, "device '%s' has no images of the format %s",
                    device->info.name, format->name);
    return SHOAL_OK;
}

static void free_image(allocation *piece)
{
    shoal_image *image = CONTAINER_OF(piece, shoal_image, piece);
    shoal_device *device = image->device;
    size_t cursor = 0;
    for (backend_view *view; (view = map_next(&image->views, &cursor));)
        device->api->view_destroy(device->handle, view);
    map_free(&image->views);
    device->api->image_destroy(device->handle, image->handle);
    if (image->storage)
        allocation_release(image->storage);
    else
        heap_count_images(&device->memory, -(int64_t)image->bytes);
    free(image);
}

shoal_status image_from_handle(shoal_device *device, backend_image *handle, shoal_image **result)
{
    size_t label_size = strlen(handle->desc.label) + 1;
    shoal_image *image = malloc(sizeof *image + label_size);
    if (!image) {
        device->api->image_destroy(device->handle, handle);
        return fail_no_memory();
    }
    const char *label = memcpy(image + 1, handle->desc.label, label_size);
    *image = (shoal_image){.piece = {.references = 1, .release = free_image, .label = label},
                           .device = device_retain(device),
                           .desc = handle->desc,
                           .format = shoal_format_get_info(handle->desc.format),
                           .uses = shoal_device_format_uses(device, handle->desc.format),
                           .handle = handle};
    image->desc.label = label;
    *result = image;
    return SHOAL_OK;
}

static shoal_status find_memory(shoal_image *image)
{
    shoal_device *device = image->device;
    backend_image *handle = image->handle;
    if (handle->alignment == 0) {
        image->bytes = handle->size;
        heap_count_images(&device->memory, (int64_t)image->bytes);
        heap_count_used(&device->memory, (int64_t)image->bytes);
        return SHOAL_OK;
    }
    uint64_t slack = align_up(handle->alignment, HEAP_GRANULE) - HEAP_GRANULE;
    allocation *storage;
    TRY(heap_allocate(&device->memory, ZONE_IMAGES, handle->size + slack, &storage));
    image->storage = storage;
    image->bytes = storage->size;
    heap_count_used(&device->memory, (int64_t)image->bytes);
    return device->api->image_bind(device->handle, handle, storage->memory,
                                   align_up(storage->offset, handle->alignment));
}

static shoal_status allocate(shoal_device *device, const shoal_image_desc *desc,
                             shoal_image **image)
{
    backend_image *handle;
    TRY(device->api->image_create(device->handle, desc, &handle));
    TRY(image_from_handle(device, handle, image));
    shoal_status status = find_memory(*image);
    if (status != SHOAL_OK)
        shoal_image_destroy(*image);
    return status;
}

static shoal_status give_contents(shoal_stream *setup, shoal_image *image,
                                  const shoal_image_desc *wanted)
{
    shoal_region first = shoal_image_level(image, 0);
    command_range all =
        image_range(first, shoal_image_level(image, image->desc.levels - 1), USAGE_TEXELS_WRITE);
    TRY(stream_record(setup, &(command){COMMAND_PREPARE_IMAGE, .ranges = &all, .range_count = 1,
                                        .texels.to.image = image->handle}));
    image->device->setup_pending = true;
    if (wanted->data)
        TRY(shoal_image_write(setup, first, wanted->data, UINT64_MAX, 0));
    for (uint32_t i = wanted->data ? 1 : 0; i < image->desc.levels && !wanted->uninitialized; i++)
        TRY(shoal_image_fill(setup, shoal_image_level(image, i), NULL));
    return image->bytes >= STAGING_PIECE ? stream_flush(setup) : SHOAL_OK;
}

shoal_status image_initialise(shoal_image *image, const shoal_image_desc *wanted)
{
    shoal_stream *setup = image->device->setup_stream;
    TRY(stream_begin(setup));
    return stream_end(setup, give_contents(setup, image, wanted));
}

static shoal_status create_image(shoal_device *device, const shoal_image_desc *given,
                                 shoal_image **result)
{
    shoal_image_desc desc;
    TRY(queue_check(device));
    TRY(image_describe(device, given, &desc));
    TRY(memory_limit_lingering(device));
    shoal_image *image = NULL;
    shoal_status status = allocate(device, &desc, &image);
    if (status == SHOAL_ERROR_DEVICE_MEMORY) {
        TRY(memory_reclaim(device));
        heap_trim(&device->memory);
        status = allocate(device, &desc, &image);
    }
    TRY(queue_note(device, status));

    status = image_initialise(image, given);
    if (status == SHOAL_OK)
        *result = image;
    else
        shoal_image_destroy(image);
    return status;
}

shoal_status shoal_image_create(shoal_device *device, const shoal_image_desc *desc,
                                shoal_image **image)
{
    REQUIRE(image);
    *image = NULL;
    REQUIRE(device);
    REQUIRE_DESC(desc);
    return error_context(create_image(device, desc, image), "image '%s'",
                         desc->label ? desc->label : "unnamed");
}

void shoal_image_destroy(shoal_image *image)
{
    if (!image)
        return;
    shoal_device *device = image->device;
    heap_count_used(&device->memory, -(int64_t)image->bytes);
    allocation_release(&image->piece);
    device_release(device);
}

const shoal_image_desc *shoal_image_get_desc(const shoal_image *image)
{
    return image ? &image->desc : NULL;
}

shoal_status image_check(const shoal_device *device, const shoal_image *image)
{
    if (!image)
        return fail(SHOAL_ERROR_INVALID, "the image is NULL");
    if (image->device != device)
        return fail(SHOAL_ERROR_INVALID, "image '%s' belongs to another device", image->desc.label);
    return SHOAL_OK;
}
