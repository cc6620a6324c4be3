#include "runtime/foreign.h"

#include "runtime/stream.h"

typedef struct foreign_memory {
    allocation piece;
    shoal_device *device;
} foreign_memory;

static void free_foreign_memory(allocation *piece)
{
    foreign_memory *wrapper = CONTAINER_OF(piece, foreign_memory, piece);
    wrapper->device->api->memory_destroy(wrapper->device->handle, piece->memory);
    free(wrapper);
}

static shoal_status check_buffer_desc(const shoal_buffer_desc *desc, uint64_t size)
{
    REQUIRE_DESC(desc);
    size_t element_size = shoal_type_size(desc->type);
    if (desc->length || desc->data || desc->host_mapped)
        return fail(SHOAL_ERROR_INVALID, "a wrapped buffer takes only a `label` and a `type`");
    if (element_size == 0)
        return fail(SHOAL_ERROR_INVALID, "%d is not an element type", (int)desc->type);
    if (size % element_size)
        return fail(SHOAL_ERROR_INVALID, "%" PRIu64 " bytes are no whole number of %s", size,
                    shoal_type_name(desc->type));
    return SHOAL_OK;
}

shoal_status check_wrap_offset(uint64_t offset)
{
    if (offset % HEAP_GRANULE == 0)
        return SHOAL_OK;
    return fail(SHOAL_ERROR_INVALID,
                "`offset` is %" PRIu64 "; wrap from a multiple of %d, and slice the view", offset,
                HEAP_GRANULE);
}

shoal_status buffer_wrap(shoal_device *device, backend_memory *memory, uint64_t offset,
                         foreign_object object, const shoal_buffer_desc *desc,
                         shoal_buffer **result)
{
    static const shoal_buffer_desc defaults;
    desc = desc ? desc : &defaults;
    const char *label = desc->label ? desc->label : "unnamed";
    size_t label_size = strlen(label) + 1;
    uint64_t size = memory->size - offset;
    foreign_memory *wrapper = malloc(sizeof *wrapper + label_size);
    shoal_buffer *buffer = malloc(sizeof *buffer);
    shoal_status status = wrapper && buffer ? check_buffer_desc(desc, size) : fail_no_memory();
    if (status != SHOAL_OK) {
        free(wrapper);
        free(buffer);
        device->api->memory_destroy(device->handle, memory);
        return error_context(status, "buffer '%s'", label);
    }
    label = memcpy(wrapper + 1, label, label_size);
    *wrapper =
        (foreign_memory){{memory, offset, size, .references = 1, .release = free_foreign_memory,
                          .label = label, .identity = object.identity, .refused = object.refused},
                         device};
    *buffer =
        (shoal_buffer){device_retain(device), &wrapper->piece, size, desc->type, .label = label};
    *result = buffer;
    return SHOAL_OK;
}

shoal_status image_wrap(shoal_device *device, backend_image *handle, foreign_object object,
                        const shoal_image_desc *given, shoal_image **result)
{
    shoal_image *image;
    TRY(image_from_handle(device, handle, &image));
    image->piece.identity = object.identity;
    image->piece.refused = object.refused;
    shoal_status status = SHOAL_OK;
    if (given->data)
        status = fail(SHOAL_ERROR_INVALID, "a wrapped image takes no `data`");
    else if (given->uninitialized)
        status = image_initialise(image, given);
    if (status == SHOAL_OK)
        *result = image;
    else
        shoal_image_destroy(image);
    return status;
}

shoal_status device_share(shoal_device *device, shoal_backend wanted)
{
    if (!device)
        return fail(SHOAL_ERROR_INVALID, "the device is NULL");
    if (device->info.backend != wanted)
        return fail(SHOAL_ERROR_UNSUPPORTED, "device '%s' runs on %s, not on %s", device->info.name,
                    shoal_backend_name(device->info.backend), shoal_backend_name(wanted));
    device->shared = true;
    return queue_check(device);
}

shoal_status allocation_share(shoal_device *device, allocation *piece)
{
    piece->shared = true;
    return stream_submit_if_using(device->setup_stream, piece);
}
