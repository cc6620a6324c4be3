/* The state of a context that Shoal relies on or changes, which in an adopted one it puts back. */
#include "backend/gl/gl.h"

static const GLenum buffer_targets[][2] = {
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
};

static const struct {
    shoal_binding_kind kind;
    GLenum target;
    GLenum queries[3]; /* The buffer, and the start and size of its range. */
} indexed_targets[] = {
    {SHOAL_BINDING_STORAGE,
     GL_SHADER_STORAGE_BUFFER,
     {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
      GL_SHADER_STORAGE_BUFFER_SIZE}},
    {SHOAL_BINDING_UNIFORM,
     GL_UNIFORM_BUFFER,
     {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE}},
};

/* In the order of glBindImageTexture's arguments. */
static const GLenum image_queries[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                       GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                       GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};

/* With the values that Shoal works under. ES lacks the last. */
static const struct {
    GLenum name;
    GLint value;
} unpacking[] = {
    {GL_UNPACK_ALIGNMENT, 1}, {GL_UNPACK_ROW_LENGTH}, {GL_UNPACK_IMAGE_HEIGHT},
    {GL_UNPACK_SKIP_PIXELS},  {GL_UNPACK_SKIP_ROWS},  {GL_UNPACK_SKIP_IMAGES},
    {GL_UNPACK_SWAP_BYTES},
};

typedef struct saved_state {
    GLint program;
    GLint buffers[COUNT_OF(buffer_targets)];
    GLint64 ranges[COUNT_OF(indexed_targets)][GL_MOST_UNITS][3];
    GLint images[GL_MOST_UNITS][COUNT_OF(image_queries)];

    GLint active_texture;
    GLint textures[GL_MOST_UNITS][SHOAL_SHAPE_COUNT];
    GLint samplers[GL_MOST_UNITS];
    GLint unpacking[COUNT_OF(unpacking)];
    bool seamless;
} saved_state;

void gl_assume_state(backend_device *device)
{
    for (size_t i = 0; i < COUNT_OF(unpacking) - device->es; i++)
        device->gl.PixelStorei(unpacking[i].name, unpacking[i].value);
    device->gl.ActiveTexture(GL_TEXTURE0);
    if (!device->es)
        device->gl.Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

static void save_buffers(backend_device *device, const gl_units *units, saved_state *state)
{
    for (size_t i = 0; i < COUNT_OF(buffer_targets); i++)
        state->buffers[i] = gl_integer(device, buffer_targets[i][1]);
    for (size_t i = 0; i < COUNT_OF(indexed_targets); i++)
        for (GLuint unit = 0; unit < units->counts[indexed_targets[i].kind]; unit++)
            for (size_t part = 0; part < 3; part++)
                device->gl.GetInteger64i_v(indexed_targets[i].queries[part], unit,
                                           &state->ranges[i][unit][part]);
}

/* Binding to a unit binds to the general target too, so the general ones come last. */
static void restore_buffers(const gl_functions *gl, const gl_units *units, const saved_state *state)
{
    for (size_t i = 0; i < COUNT_OF(indexed_targets); i++) {
        GLenum target = indexed_targets[i].target;
        for (GLuint unit = 0; unit < units->counts[indexed_targets[i].kind]; unit++) {
            const GLint64 *range = state->ranges[i][unit];
            if (range[0] && range[2])
                gl->BindBufferRange(target, unit, (GLuint)range[0], range[1], range[2]);
            else
                gl->BindBufferBase(target, unit, (GLuint)range[0]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(buffer_targets); i++)
        gl->BindBuffer(buffer_targets[i][0], (GLuint)state->buffers[i]);
}

static void save_images(const gl_functions *gl, uint32_t count, saved_state *state)
{
    for (GLuint unit = 0; unit < count; unit++)
        for (size_t i = 0; i < COUNT_OF(image_queries); i++)
            gl->GetIntegeri_v(image_queries[i], unit, &state->images[unit][i]);
}

static void restore_images(const backend_device *device, uint32_t count, const saved_state *state)
{
    for (GLuint unit = 0; unit < count; unit++) {
        const GLint *was = state->images[unit];
        /* Mesa reports OpenGL's initial format for an empty unit on ES, and then refuses it. */
        GLenum format = device->es && !was[0] ? GL_R32UI : (GLenum)was[5];
        device->gl.BindImageTexture(unit, (GLuint)was[0], was[1], (GLboolean)was[2], was[3],
                                    (GLenum)was[4], format);
    }
}

static void save_textures(backend_device *device, uint32_t count, saved_state *state)
{
    state->active_texture = gl_integer(device, GL_ACTIVE_TEXTURE);
    for (GLuint unit = 0; unit < count; unit++) {
        device->gl.ActiveTexture(GL_TEXTURE0 + unit);
        state->samplers[unit] = gl_integer(device, GL_SAMPLER_BINDING);
        for (shoal_shape shape = 0; shape < SHOAL_SHAPE_COUNT; shape++)
            if (gl_has_shape(device, shape))
                state->textures[unit][shape] = gl_integer(device, gl_shapes[shape].binding);
    }
    for (size_t i = 0; i < COUNT_OF(unpacking) - device->es; i++)
        state->unpacking[i] = gl_integer(device, unpacking[i].name);
    state->seamless = device->es || device->gl.IsEnabled(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

static void restore_textures(const backend_device *device, uint32_t count, const saved_state *state)
{
    const gl_functions *gl = &device->gl;
    for (GLuint unit = 0; unit < count; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->BindSampler(unit, (GLuint)state->samplers[unit]);
        for (shoal_shape shape = 0; shape < SHOAL_SHAPE_COUNT; shape++)
            if (gl_has_shape(device, shape))
                gl->BindTexture(gl_shapes[shape].target, (GLuint)state->textures[unit][shape]);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    for (size_t i = 0; i < COUNT_OF(unpacking) - device->es; i++)
        gl->PixelStorei(unpacking[i].name, state->unpacking[i]);
    if (!state->seamless)
        gl->Disable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

shoal_status gl_run_as_guest(backend_device *device, const gl_units *units, gl_task *task,
                             void *data)
{
    const gl_functions *gl = &device->gl;
    uint32_t images = units->counts[SHOAL_BINDING_STORAGE_IMAGE];
    uint32_t textures = units->counts[SHOAL_BINDING_SAMPLED_TEXTURE];
    saved_state state;
    gl_collect_garbage(device);
    state.program = gl_integer(device, GL_CURRENT_PROGRAM);
    save_buffers(device, units, &state);
    save_images(gl, images, &state);
    if (textures) {
        save_textures(device, textures, &state);
        gl_assume_state(device);
    }
    device->program = 0;

    shoal_status status = task(device, data);

    /* A program that was deleted while in use is gone once another has taken its place. */
    GLuint program = (GLuint)state.program;
    if (device->program)
        gl->UseProgram(gl->IsProgram(program) ? program : 0);
    if (textures)
        restore_textures(device, textures, &state);
    restore_images(device, images, &state);
    restore_buffers(gl, units, &state);
    return status;
}
