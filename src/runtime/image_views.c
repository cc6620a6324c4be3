/* Parts of images, and the back end's views and samplers, which are made on first use and kept. */
#include "runtime/image.h"

shoal_region shoal_image_level(shoal_image *image, uint32_t level)
{
    shoal_region whole = {image, level};
    if (!image || level >= image->desc.levels)
        return whole;
    const shoal_image_desc *desc = &image->desc;
    const uint32_t size[] = {desc->width, desc->height, desc->depth};
    for (int axis = 0; axis < 3; axis++)
        whole.size[axis] = (uint32_t)max_u64(size[axis] >> level, 1);
    whole.size[2] *= desc->layers;
    return whole;
}

/* A part that cannot be made starts past the end of any image. */
static shoal_region narrow(shoal_region region, int axis, uint32_t first, uint32_t count)
{
    bool inside = (uint64_t)first + count <= region.size[axis];
    uint64_t origin = inside ? (uint64_t)region.origin[axis] + first : UINT32_MAX;
    region.origin[axis] = (uint32_t)min_u64(origin, UINT32_MAX);
    region.size[axis] = count;
    return region;
}

shoal_region shoal_crop(shoal_region region, uint32_t x, uint32_t y, uint32_t width,
                        uint32_t height)
{
    return narrow(narrow(region, 0, x, width), 1, y, height);
}

shoal_region shoal_layers(shoal_region region, uint32_t first, uint32_t count)
{
    return narrow(region, 2, first, count);
}

static uint64_t row_number(const shoal_image_desc *desc, uint64_t level, uint64_t z, uint64_t y)
{
    return (level * desc->depth * desc->layers + z) * desc->height + y;
}

command_range image_range(shoal_region first, shoal_region last, usage_mask usage)
{
    const shoal_image_desc *desc = &first.image->desc;
    uint64_t start = row_number(desc, first.level, first.origin[2], first.origin[1]);
    uint64_t end = row_number(desc, last.level, last.origin[2] + last.size[2] - 1,
                              last.origin[1] + last.size[1]);
    return (command_range){NULL, start, end - start, usage, .owner = &first.image->piece};
}

static shoal_status find_view(shoal_image *image, const backend_view *wanted, backend_view **view)
{
    _Static_assert(sizeof *wanted == sizeof(void *) + 6 * sizeof(uint32_t), "no padding in a key");
    shoal_device *device = image->device;
    if ((*view = map_find(&image->views, wanted, sizeof *wanted)))
        return SHOAL_OK;
    TRY(device->api->view_create(device->handle, wanted, view));
    if (map_put(&image->views, *view, sizeof *wanted, *view))
        return SHOAL_OK;
    device->api->view_destroy(device->handle, *view);
    return fail_no_memory();
}

typedef struct kept_sampler {
    allocation piece; /* Holds nothing, and is never let go. It gives the range an owner. */
    shoal_sampler desc;
    backend_sampler *handle;
} kept_sampler;

#define SAMPLER_KEY_SIZE (offsetof(shoal_sampler, depth_test) + sizeof(shoal_depth_test))

static shoal_status find_sampler(shoal_device *device, const shoal_sampler *desc,
                                 kept_sampler **result)
{
    if ((*result = map_find(&device->samplers, desc, SAMPLER_KEY_SIZE)))
        return SHOAL_OK;
    backend_sampler *handle;
    TRY(device->api->sampler_create(device->handle, desc, &handle));
    kept_sampler *kept = malloc(sizeof *kept);
    if (kept)
        *kept = (kept_sampler){{.references = 1}, *desc, handle};
    if (!kept || !map_put(&device->samplers, &kept->desc, SAMPLER_KEY_SIZE, kept)) {
        device->api->sampler_destroy(device->handle, handle);
        free(kept);
        return fail_no_memory();
    }
    *result = kept;
    return SHOAL_OK;
}

void samplers_destroy(shoal_device *device)
{
    size_t cursor = 0;
    for (kept_sampler *kept; (kept = map_next(&device->samplers, &cursor));) {
        device->api->sampler_destroy(device->handle, kept->handle);
        free(kept);
    }
    map_free(&device->samplers);
}

static shoal_region level_of_view(shoal_image *image, const backend_view *view, uint32_t index)
{
    shoal_region whole = shoal_image_level(image, view->first_level + index);
    return view->shape == SHOAL_SHAPE_3D ? whole
                                         : shoal_layers(whole, view->first_layer, view->layers);
}

static shoal_status find_parts(shoal_device *device, const backend_view *view, shoal_image *image,
                               const shoal_sampler *sampler, command_range *range)
{
    if (image)
        TRY(find_view(image, view, &range->view));
    if (sampler) {
        kept_sampler *kept;
        TRY(find_sampler(device, sampler, &kept));
        range->sampler = kept->handle;
        range->owner = image ? range->owner : &kept->piece;
    }
    return SHOAL_OK;
}

shoal_status image_binding_range(shoal_device *device, const backend_view *view, shoal_image *image,
                                 const shoal_sampler *sampler, usage_mask usage,
                                 command_range *range)
{
    *range = image ? image_range(level_of_view(image, view, 0),
                                 level_of_view(image, view, view->levels - 1), usage)
                   : (command_range){.usage = usage};
    /* Recording refuses a use that a wrapped image lacks, and a driver need not survive its view.
     */
    if (image && usage & image->piece.refused)
        return SHOAL_OK;
    pthread_mutex_lock(&device->images_lock);
    shoal_status status = find_parts(device, view, image, sampler, range);
    pthread_mutex_unlock(&device->images_lock);
    return queue_note(device, status);
}
