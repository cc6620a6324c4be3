/* Running a command list. */
#include "backend/gl/gl.h"

void gl_barrier(backend_device *device, GLbitfield bits)
{
    if (!(bits & device->owed_barriers))
        return;
    /* A barrier's cost is in the wait, so it may as well serve the next dispatch too. */
    bits |= GL_SHADER_STORAGE_BARRIER_BIT;
    device->gl.MemoryBarrier(bits);
    device->owed_barriers &= ~bits;
}

void gl_use_program(backend_device *device, GLuint program)
{
    if (device->program != program)
        device->gl.UseProgram(program);
    device->program = program;
}

/* OpenGL orders all but shaders' accesses by itself, and its bits name the use that comes next. */
static GLbitfield barrier_bits(const backend_device *device, usage_mask after)
{
    const struct {
        usage_mask usage;
        GLbitfield bits;
    } rows[] = {
        {USAGE_STORAGE_READ | USAGE_STORAGE_WRITE, GL_SHADER_STORAGE_BARRIER_BIT},
        {USAGE_UNIFORM, GL_UNIFORM_BARRIER_BIT},
        {USAGE_INDIRECT, GL_COMMAND_BARRIER_BIT},
        {USAGE_COPY_READ | USAGE_COPY_WRITE, GL_BUFFER_UPDATE_BARRIER_BIT},
        {USAGE_IMAGE_READ | USAGE_IMAGE_WRITE, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT},
        {USAGE_TEXTURE, GL_TEXTURE_FETCH_BARRIER_BIT},
        /* No bit is specified for glCopyImageSubData. */
        {USAGE_TEXELS_READ | USAGE_TEXELS_WRITE, GL_ALL_BARRIER_BITS},
        {USAGE_HOST_READ, gl_uses(device, SHOAL_FEATURE_BUFFER_STORAGE)
                              ? GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT
                              : GL_BUFFER_UPDATE_BARRIER_BIT},
    };
    GLbitfield bits = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        bits |= after & rows[i].usage ? rows[i].bits : 0;
    return bits;
}

static void bind_buffer(const gl_functions *gl, const shoal_glsl_slot *slot,
                        const command_range *range)
{
    /* A driver may round a uniform block's size up to 16 bytes. OpenGL has no empty range. */
    bool is_uniform = slot->kind == SHOAL_BINDING_UNIFORM;
    uint64_t size = is_uniform ? align_up(range->size, 16) : max_u64(range->size, 1);
    gl->BindBufferRange(is_uniform ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER, slot->unit,
                        gl_buffer_of(range), (GLintptr)range->offset,
                        (GLsizeiptr)min_u64(size, range->memory->size - range->offset));
}

static const gl_view *view_of(const command_range *range)
{
    return range->view ? CONTAINER_OF(range->view, gl_view, base) : NULL;
}

static void bind_image(const gl_functions *gl, GLuint unit, const gl_view *view)
{
    /* A borrowed name is that of the whole image. */
    const backend_view *part = &view->base;
    bool whole = view->object.borrowed;
    bool layered = part->shape != SHOAL_SHAPE_1D && part->shape != SHOAL_SHAPE_2D;
    gl->BindImageTexture(unit, view->object.name, whole ? (GLint)part->first_level : 0, layered,
                         whole ? (GLint)part->first_layer : 0, GL_READ_WRITE,
                         gl_formats[part->image->desc.format].internal);
}

static void bind_texture(const backend_device *device, const shoal_glsl_slot *slot,
                         const command_range *ranges)
{
    const gl_view *view = view_of(&ranges[slot->binding]);
    const backend_sampler *sampler =
        ranges[slot->sampler == SHOAL_GLSL_NONE ? slot->binding : slot->sampler].sampler;
    device->gl.ActiveTexture(GL_TEXTURE0 + slot->unit);
    device->gl.BindTexture(gl_shapes[view->base.shape].target, view->object.name);
    device->gl.BindSampler(slot->unit, sampler ? sampler->object.name : device->fetch_sampler);
    device->gl.ActiveTexture(GL_TEXTURE0);
}

static void carry_views(backend_device *device, const command *dispatch, bool back)
{
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        const gl_view *view = view_of(&dispatch->ranges[i]);
        if (view && view->is_copy && (!back || dispatch->ranges[i].usage & USAGE_WRITES))
            gl_carry_view(device, view, back);
    }
}

static void run_dispatch(backend_device *device, const command *dispatch)
{
    const gl_functions *gl = &device->gl;
    const backend_pipeline *pipeline = dispatch->dispatch.pipeline;
    const command_range *ranges = dispatch->ranges;
    carry_views(device, dispatch, false);
    gl_use_program(device, pipeline->object.name);
    bool writes_mapped = false;
    for (size_t i = 0; i < pipeline->slot_count; i++) {
        const shoal_glsl_slot *slot = &pipeline->slots[i];
        const command_range *range = &ranges[slot->binding];
        writes_mapped |= range->usage & USAGE_STORAGE_WRITE && range->memory->host;
        if (slot->kind == SHOAL_BINDING_STORAGE_IMAGE)
            bind_image(gl, slot->unit, view_of(range));
        else if (slot->kind == SHOAL_BINDING_SAMPLED_TEXTURE)
            bind_texture(device, slot, ranges);
        else
            bind_buffer(gl, slot, range);
    }
    if (pipeline->push_size) {
        GLuint words[GL_PUSH_BYTES / sizeof(GLuint)] = {0};
        memcpy(words, dispatch->dispatch.push, pipeline->push_size);
        gl->Uniform4uiv(pipeline->push_location, (GLsizei)divide_up(pipeline->push_size, 16),
                        words);
    }

    const uint32_t *groups = dispatch->dispatch.groups;
    if (dispatch->dispatch.indirect) {
        const command_range *counts = &ranges[dispatch->range_count - 1];
        gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, gl_buffer_of(counts));
        gl->DispatchComputeIndirect((GLintptr)counts->offset);
    } else {
        gl->DispatchCompute(groups[0], groups[1], groups[2]);
    }
    device->owed_barriers |=
        writes_mapped ? GL_ALL_BARRIER_BITS : ~(GLbitfield)GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT;
    carry_views(device, dispatch, true);
}

shoal_status gl_run_commands(backend_device *device, const command_list *work)
{
    /* The application's shaders may have written anything, and it may use anything next. */
    if (device->adopted)
        device->owed_barriers = GL_ALL_BARRIER_BITS;
    unsigned depth = 0;
    for (const command *next = work->commands; next < work->commands + work->count; next++) {
        /* OpenGL promises this order by itself. The barrier is for a driver that does a fill or a
         * copy with a shader of its own. */
        if (next->barrier.before & (USAGE_COPY_WRITE | USAGE_TEXELS_WRITE))
            device->owed_barriers |= GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT |
                                     GL_COMMAND_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                                     GL_SHADER_IMAGE_ACCESS_BARRIER_BIT;
        /* A finished fence does not stand in for a barrier, so the first command has one too. */
        if (next->barrier.before || next == work->commands)
            gl_barrier(device, barrier_bits(device, next->barrier.after));
        switch (next->kind) {
        case COMMAND_DISPATCH:
            run_dispatch(device, next);
            break;
        case COMMAND_MARK:
            gl_run_mark(device, next, &depth);
            break;
        case COMMAND_COPY_TEXELS:
            TRY(gl_copy_texels(device, next));
            break;
        case COMMAND_PREPARE_IMAGE:
            break;
        case COMMAND_COPY:
            gl_copy(&device->gl, next->ranges, gl_buffer_of(&next->ranges[1]),
                    next->ranges[1].offset);
            break;
        case COMMAND_TASK:
            break;
        case COMMAND_FILL:
            gl_fill(device, next->ranges, next->fill_word);
            break;
        }
    }
    while (depth)
        gl_run_mark(device, &(command){COMMAND_MARK}, &depth);
    gl_barrier(device,
               device->adopted ? GL_ALL_BARRIER_BITS : barrier_bits(device, work->last.after));
    return SHOAL_OK;
}

gl_units gl_units_of(const command_list *work)
{
    static const gl_units for_texels = {
        {[SHOAL_BINDING_STORAGE] = 1, [SHOAL_BINDING_SAMPLED_TEXTURE] = 1}};
    gl_units most = {0};
    for (const command *next = work->commands; next < work->commands + work->count; next++) {
        const gl_units *used = next->kind == COMMAND_DISPATCH      ? &next->dispatch.pipeline->units
                               : next->kind == COMMAND_COPY_TEXELS ? &for_texels
                                                                   : &most;
        for (size_t kind = 0; kind < GL_UNIT_KINDS; kind++)
            most.counts[kind] = (uint32_t)max_u64(most.counts[kind], used->counts[kind]);
    }
    return most;
}
