/* Blocks of memory, each of them one buffer. */
#include "backend/gl/gl.h"

enum { COHERENT = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT };

static const struct {
    GLbitfield mapping;
    GLbitfield placement;
    GLenum usage; /* For a driver without buffer storage. */
} kinds[] = {
    [MEMORY_DEVICE] = {.usage = GL_DYNAMIC_COPY},
    [MEMORY_WINDOW] = {.usage = GL_DYNAMIC_COPY},
    [MEMORY_UPLOAD] = {COHERENT, GL_CLIENT_STORAGE_BIT, GL_DYNAMIC_DRAW},
    [MEMORY_HOST] = {COHERENT | GL_MAP_READ_BIT, GL_CLIENT_STORAGE_BIT, GL_DYNAMIC_READ},
};

typedef struct request {
    gl_memory *memory;
    memory_kind kind;
} request;

static shoal_status create_buffer(backend_device *device, void *data)
{
    const gl_functions *gl = &device->gl;
    gl_memory *memory = ((request *)data)->memory;
    memory_kind kind = ((request *)data)->kind;
    GLsizeiptr size = (GLsizeiptr)memory->base.size;
    GLbitfield mapping = kinds[kind].mapping;
    bool immutable = gl_uses(device, SHOAL_FEATURE_BUFFER_STORAGE);

    gl->GenBuffers(1, &memory->object.name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, memory->object.name);
    if (immutable)
        gl->BufferStorage(GL_COPY_WRITE_BUFFER, size, NULL, mapping | kinds[kind].placement);
    else
        gl->BufferData(GL_COPY_WRITE_BUFFER, size, NULL, kinds[kind].usage);
    TRY(gl_check(device, "making a buffer"));

    GLint64 made = 0;
    gl->GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &made);
    if (made == size && mapping && immutable)
        memory->base.host = gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, mapping);
    TRY(gl_check(device, "mapping a buffer"));
    if (made != size || (mapping && immutable && !memory->base.host))
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "the device is out of memory");
    return mapping && !immutable ? gl_mirror_create(memory) : SHOAL_OK;
}

shoal_status gl_memory_create(backend_device *device, memory_kind kind, uint64_t size,
                              backend_memory **result)
{
    gl_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return fail_no_memory();
    *memory = (gl_memory){{.size = size}, {GL_BUFFER}};
    shoal_status status = gl_call(device, create_buffer, &(request){memory, kind});
    if (status == SHOAL_OK)
        *result = &memory->base;
    else
        gl_memory_destroy(device, &memory->base);
    return error_context(status, "allocating %" PRIu64 " bytes", size);
}

void gl_memory_destroy(backend_device *device, backend_memory *base)
{
    gl_memory *memory = gl_memory_of(base);
    gl_mirror_destroy(memory);
    gl_discard(device, &memory->object, memory);
}

GLuint gl_scratch(backend_device *device, uint64_t size)
{
    if (!device->scratch)
        device->gl.GenBuffers(1, &device->scratch);
    device->gl.BindBuffer(GL_COPY_WRITE_BUFFER, device->scratch);
    size = max_u64(size, MIB);
    if (device->scratch_size < size || device->scratch_size / 16 > size) {
        device->gl.BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_STREAM_COPY);
        device->scratch_size = size;
    }
    return device->scratch;
}

void gl_copy(const gl_functions *gl, const command_range *from, GLuint to, uint64_t offset)
{
    gl->BindBuffer(GL_COPY_READ_BUFFER, gl_buffer_of(from));
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, to);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from->offset,
                          (GLintptr)offset, (GLsizeiptr)from->size);
}

void gl_fill(backend_device *device, const command_range *range, uint32_t word)
{
    const gl_functions *gl = &device->gl;
    GLintptr start = (GLintptr)range->offset;
    if (gl->ClearBufferSubData) {
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, gl_buffer_of(range));
        gl->ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, start, (GLsizeiptr)range->size,
                               GL_RED_INTEGER, GL_UNSIGNED_INT, &word);
        return;
    }

    /* ES cannot clear a buffer, so a short run is copied in and then doubled. */
    uint32_t run[1024];
    uint64_t done = min_u64(range->size, sizeof run);
    for (size_t i = 0; i < done / sizeof word; i++)
        run[i] = word;
    gl->BindBuffer(GL_COPY_READ_BUFFER, gl_scratch(device, done));
    gl->BufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)done, run);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, gl_buffer_of(range));
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, start, (GLsizeiptr)done);
    for (; done < range->size; done *= 2)
        gl->CopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER, start,
                              start + (GLintptr)done,
                              (GLsizeiptr)min_u64(done, range->size - done));
}
