/* Without buffer storage, a buffer cannot stay mapped while the device uses it. The host gets a
 * mirror instead. What a submission uses is uploaded before it runs, and what it wrote is
 * downloaded when it ends.
 *
 * The host leaves memory alone while unfinished work uses it. So the buffer is right wherever the
 * last use is unfinished, and the mirror is right everywhere else. */
#include "backend/gl/gl.h"

/* No two allocations share one. */
enum { GRANULE = 256 };

shoal_status gl_mirror_create(gl_memory *memory)
{
    memory->last_uses = calloc(memory->base.size / GRANULE, sizeof *memory->last_uses);
    if (memory->last_uses)
        memory->base.host = aligned_alloc(GRANULE, memory->base.size);
    return memory->base.host ? SHOAL_OK : fail_no_memory();
}

void gl_mirror_destroy(gl_memory *memory)
{
    if (memory->last_uses)
        free(memory->base.host);
    free(memory->last_uses);
}

static bool is_mirrored(const command_range *range)
{
    return range->memory && gl_memory_of(range->memory)->last_uses;
}

static void upload_granules(const gl_functions *gl, const gl_memory *memory, uint64_t first,
                            uint64_t end)
{
    if (first == end)
        return;
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, memory->object.name);
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)(first * GRANULE),
                      (GLsizeiptr)((end - first) * GRANULE), memory->base.host + first * GRANULE);
}

static void upload_range(backend_device *device, const command_range *range, uint64_t serial)
{
    const gl_memory *memory = gl_memory_of(range->memory);
    uint64_t end = range->offset + max_u64(range->size, 1);
    uint64_t run = range->offset / GRANULE;
    uint64_t next = run;
    for (; next * GRANULE < end; next++) {
        bool is_replaced = range->usage == USAGE_COPY_WRITE && next * GRANULE >= range->offset &&
                           (next + 1) * GRANULE <= end;
        if (is_replaced || memory->last_uses[next] > device->finished) {
            upload_granules(&device->gl, memory, run, next);
            run = next + 1;
        }
        memory->last_uses[next] = serial;
    }
    upload_granules(&device->gl, memory, run, next);
}

void gl_mirrors_upload(backend_device *device, const command_list *work, uint64_t serial)
{
    for (const command *next = work->commands; next < work->commands + work->count; next++)
        for (uint32_t i = 0; i < next->range_count; i++)
            if (is_mirrored(&next->ranges[i]))
                upload_range(device, &next->ranges[i], serial);
}

static shoal_status download_range(const gl_functions *gl, const command_range *range)
{
    gl->BindBuffer(GL_COPY_READ_BUFFER, gl_buffer_of(range));
    const void *mapped = gl->MapBufferRange(GL_COPY_READ_BUFFER, (GLintptr)range->offset,
                                            (GLsizeiptr)range->size, GL_MAP_READ_BIT);
    if (mapped)
        memcpy(range->memory->host + range->offset, mapped, range->size);
    return mapped && gl->UnmapBuffer(GL_COPY_READ_BUFFER)
               ? SHOAL_OK
               : fail(SHOAL_ERROR_DRIVER, "results could not be read from the device");
}

/* A range that many commands write is read once, if no other is written in between. */
shoal_status gl_mirrors_download(backend_device *device, const command_list *work)
{
    command_range last = {0};
    for (const command *next = work->commands; next < work->commands + work->count; next++) {
        for (uint32_t i = 0; i < next->range_count; i++) {
            const command_range *range = &next->ranges[i];
            if (!is_mirrored(range) || !(range->usage & USAGE_WRITES) || range->size == 0 ||
                (range->memory == last.memory && range->offset == last.offset &&
                 range->size == last.size))
                continue;
            TRY(download_range(&device->gl, range));
            last = *range;
        }
    }
    return SHOAL_OK;
}
