#include "runtime/buffer.h"

#include "runtime/stream.h"

/* How much memory of destroyed buffers queued work may hold on to before a new buffer waits. */
#define MOST_LINGERING (256 * MIB)

/* The window may be only 256 MiB for all of the system's programs. */
#define MOST_IN_WINDOW (8 * MIB)

static shoal_status size_of_buffer(const shoal_device *device, shoal_type type, uint64_t length,
                                   uint64_t *size)
{
    if (shoal_type_size(type) == 0)
        return fail(SHOAL_ERROR_INVALID, "%d is not an element type", (int)type);
    *size = multiply_sizes(length, shoal_type_size(type));
    uint64_t limit = device_limit(device, SHOAL_LIMIT_BUFFER_BYTES);
    if (*size > limit)
        return fail(SHOAL_ERROR_LIMIT,
                    "%" PRIu64 " elements of %s pass the device's limit of %" PRIu64 " bytes",
                    length, shoal_type_name(type), limit);
    return SHOAL_OK;
}

shoal_status memory_reclaim(shoal_device *device)
{
    TRY(device_submit_all(device, NULL));
    return queue_finish(device, device->queue.submitted);
}

static uint64_t lingering_bytes(heap *memory)
{
    uint64_t allocated = memory->zones[ZONE_DEVICE].allocated + memory->zones[ZONE_HOST].allocated +
                         memory->zones[ZONE_IMAGES].allocated;
    return allocated - min_u64(allocated, heap_usage(memory).used);
}

shoal_status memory_limit_lingering(shoal_device *device)
{
    uint64_t lingering = lingering_bytes(&device->memory);
    uint64_t unreclaimable = min_u64(device->unreclaimable, lingering);
    if (lingering > unreclaimable + MOST_LINGERING) {
        TRY(memory_reclaim(device));
        unreclaimable = lingering_bytes(&device->memory);
    }
    device->unreclaimable = unreclaimable;
    return SHOAL_OK;
}

/* Small buffers hold counts and results. Where the host can reach them in the device's own memory,
 * reading one needs no copy, which is a quarter of a round trip. */
static heap_zone zone_for(const shoal_buffer *buffer, uint64_t size)
{
    if (buffer->host_mapped)
        return ZONE_HOST;
    bool room = buffer->device->memory.zones[ZONE_WINDOW].allocated < MOST_IN_WINDOW;
    return size <= HEAP_GRANULE && room ? ZONE_WINDOW : ZONE_DEVICE;
}

/* The caller holds no stream. */
static shoal_status allocate(const shoal_buffer *buffer, uint64_t size, allocation **storage)
{
    shoal_device *device = buffer->device;
    heap *memory = &device->memory;
    heap_zone zone = zone_for(buffer, size);
    TRY(memory_limit_lingering(device));

    shoal_status status = heap_allocate(memory, zone, size, storage);
    if (status == SHOAL_ERROR_DEVICE_MEMORY) {
        TRY(memory_reclaim(device));
        status = heap_allocate(memory, zone, size, storage);
    }
    if (status == SHOAL_OK)
        heap_count_used(memory, (int64_t)(*storage)->size);
    return queue_note(device, status);
}

static void deallocate(shoal_device *device, allocation *storage)
{
    if (storage && !storage->identity)
        heap_count_used(&device->memory, -(int64_t)storage->size);
    allocation_release(storage);
}

static shoal_view bytes_of(shoal_buffer *buffer, uint64_t start, uint64_t end)
{
    return (shoal_view){.buffer = buffer, .offset = start, .length = end - start};
}

static shoal_status initialise(shoal_buffer *buffer, const void *data)
{
    shoal_device *device = buffer->device;
    shoal_stream *setup = device->setup_stream;
    shoal_view all = bytes_of(buffer, 0, buffer->size);
    TRY(stream_begin(setup));
    shoal_status status =
        data ? shoal_write(setup, all, data, buffer->size) : shoal_fill(setup, all, shoal_u32(0));
    device->setup_pending = true;
    if (status == SHOAL_OK && buffer->size >= STAGING_PIECE)
        status = stream_flush(setup);
    return stream_end(setup, status);
}

static shoal_status create_buffer(shoal_device *device, const shoal_buffer_desc *desc,
                                  const char *label, shoal_buffer **result)
{
    uint64_t size;
    TRY(queue_check(device));
    TRY(size_of_buffer(device, desc->type, desc->length, &size));
    size_t label_size = strlen(label) + 1;
    shoal_buffer *buffer = malloc(sizeof *buffer + label_size);
    if (!buffer)
        return fail_no_memory();
    *buffer = (shoal_buffer){.device = device_retain(device),
                             .size = size,
                             .type = desc->type,
                             .host_mapped = desc->host_mapped,
                             .label = memcpy(buffer + 1, label, label_size)};

    shoal_status status = allocate(buffer, size, &buffer->storage);
    if (status == SHOAL_OK && (desc->data || !desc->uninitialized))
        status = initialise(buffer, desc->data);
    if (status == SHOAL_OK)
        *result = buffer;
    else
        shoal_buffer_destroy(buffer);
    return status;
}

shoal_status shoal_buffer_create(shoal_device *device, const shoal_buffer_desc *desc,
                                 shoal_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE(device);
    REQUIRE_DESC(desc);
    const char *label = desc->label ? desc->label : "unnamed";
    return error_context(create_buffer(device, desc, label, buffer), "buffer '%s'", label);
}

void shoal_buffer_destroy(shoal_buffer *buffer)
{
    if (!buffer || buffer->owned)
        return;
    deallocate(buffer->device, buffer->storage);
    device_release(buffer->device);
    free(buffer);
}

shoal_status shoal_alloc(shoal_device *device, const char *label, shoal_type type, uint64_t length,
                         const void *data, shoal_view *view)
{
    REQUIRE(view);
    *view = (shoal_view){0};
    shoal_buffer *buffer;
    TRY(shoal_buffer_create(device, &(shoal_buffer_desc){label, type, length, data}, &buffer));
    pthread_mutex_lock(&device->owned_lock);
    buffer->owned = array_push(&device->owned, buffer);
    pthread_mutex_unlock(&device->owned_lock);
    if (!buffer->owned) {
        shoal_buffer_destroy(buffer);
        return fail_no_memory();
    }
    *view = shoal_buffer_view(buffer);
    return SHOAL_OK;
}

void owned_buffers_destroy(shoal_device *device)
{
    array_for_each (buffer, &device->owned) {
        (*buffer)->owned = false;
        shoal_buffer_destroy(*buffer);
    }
    array_free(&device->owned);
}

const char *shoal_buffer_label(const shoal_buffer *buffer)
{
    return buffer ? buffer->label : "";
}

shoal_view shoal_buffer_view(shoal_buffer *buffer)
{
    if (!buffer)
        return (shoal_view){0};
    return (shoal_view){buffer, 0, buffer->size / shoal_type_size(buffer->type), buffer->type};
}

static shoal_status move_contents(shoal_stream *stream, shoal_buffer *to, shoal_buffer *from)
{
    uint64_t kept = min_u64(to->size, from->size);
    TRY(stream_begin(stream));
    shoal_status status = stream_check_live(stream, "resize");
    if (status == SHOAL_OK)
        status = shoal_fill(stream, bytes_of(to, kept, to->size), shoal_u32(0));
    if (status == SHOAL_OK)
        status = shoal_copy(stream, bytes_of(to, 0, kept), bytes_of(from, 0, kept));
    return stream_end(stream, status);
}

static shoal_status resize_buffer(shoal_stream *stream, shoal_buffer *buffer, uint64_t length)
{
    if (!buffer->storage || buffer->storage->identity)
        return fail(SHOAL_ERROR_INVALID, "its memory is the application's");
    shoal_buffer resized = *buffer;
    TRY(size_of_buffer(buffer->device, buffer->type, length, &resized.size));
    TRY(allocate(buffer, resized.size, &resized.storage));
    shoal_status status = move_contents(stream, &resized, buffer);
    if (status == SHOAL_OK)
        buffer->storage->is_superseded = true;
    deallocate(buffer->device, status == SHOAL_OK ? buffer->storage : resized.storage);
    if (status == SHOAL_OK)
        *buffer = resized;
    return status;
}

shoal_status shoal_buffer_resize(shoal_stream *stream, shoal_buffer *buffer, uint64_t length)
{
    REQUIRE(stream);
    REQUIRE(buffer);
    return error_context(resize_buffer(stream, buffer, length), "resizing buffer '%s'",
                         buffer->label);
}

shoal_status shoal_buffer_map(shoal_buffer *buffer, void **memory)
{
    REQUIRE(memory);
    *memory = NULL;
    REQUIRE(buffer);
    if (!buffer->host_mapped)
        return fail(SHOAL_ERROR_INVALID, "buffer '%s' was not created with `host_mapped`",
                    buffer->label);
    TRY(device_submit_all(buffer->device, buffer->storage));
    TRY(queue_finish(buffer->device, buffer->storage->last_use));
    TRY(device_take_fault(buffer->device, buffer->storage->last_stream));
    *memory = buffer->storage->host;
    return SHOAL_OK;
}
