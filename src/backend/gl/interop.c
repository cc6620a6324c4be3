/* The application's buffers and textures, and the names of Shoal's. */
#include "backend/gl/gl.h"

shoal_status gl_check_adopted(const backend_device *device)
{
    if (!device->adopted)
        return fail(SHOAL_ERROR_INVALID,
                    "the device has a context of its own, which the application cannot reach; "
                    "open it with shoal_gl_device_adopt()");
    return gl_check_reachable(device);
}

static shoal_status measure_buffer(backend_device *device, void *data)
{
    gl_memory *memory = data;
    if (!device->gl.IsBuffer(memory->object.name))
        return fail(SHOAL_ERROR_INVALID, "%u names no buffer in the context", memory->object.name);
    GLint64 size = 0;
    device->gl.BindBuffer(GL_COPY_READ_BUFFER, memory->object.name);
    device->gl.GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    memory->base.size = (uint64_t)size;
    return SHOAL_OK;
}

shoal_status gl_memory_wrap(backend_device *device, const shoal_gl_buffer *handles,
                            backend_memory **result)
{
    gl_memory whole = {.object = {GL_BUFFER, handles->buffer, .borrowed = true}};
    TRY(gl_call(device, measure_buffer, &whole));
    uint64_t end = add_sizes(handles->offset, handles->size);
    if (end > whole.base.size)
        return fail(SHOAL_ERROR_RANGE,
                    "%" PRIu64 " bytes from offset %" PRIu64
                    " pass the end of OpenGL buffer %u, which has %" PRIu64,
                    handles->size, handles->offset, handles->buffer, whole.base.size);
    gl_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return fail_no_memory();
    *memory = whole;
    memory->base.size = handles->size ? end : whole.base.size;
    *result = &memory->base;
    return SHOAL_OK;
}

shoal_status gl_memory_name(backend_memory *base, uint32_t *name)
{
    const gl_memory *memory = gl_memory_of(base);
    *name = memory->object.name;
    return memory->last_uses
               ? fail(SHOAL_ERROR_UNSUPPORTED, "sharing a host-mapped buffer needs the feature %s",
                      shoal_feature_name(SHOAL_FEATURE_BUFFER_STORAGE))
               : SHOAL_OK;
}

typedef struct survey {
    const shoal_gl_image *handles;
    shoal_image_desc *desc;
    bool immutable;
} survey;

static uint32_t texture_value(const backend_device *device, GLenum target, GLenum name)
{
    GLint value = 0;
    device->gl.GetTexParameteriv(target, name, &value);
    return (uint32_t)value;
}

static uint32_t level_value(const backend_device *device, GLenum target, uint32_t level,
                            GLenum name)
{
    GLint value = 0;
    device->gl.GetTexLevelParameteriv(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X
                                                                    : target,
                                      (GLint)level, name, &value);
    return (uint32_t)value;
}

static shoal_status bind_texture(backend_device *device, const shoal_gl_image *handles,
                                 shoal_shape *shape)
{
    for (*shape = 0; gl_shapes[*shape].target != handles->target;)
        if (++*shape == SHOAL_SHAPE_COUNT)
            return fail(SHOAL_ERROR_INVALID, "the target %#x has no shape in shoal/format.h",
                        handles->target);
    if (!gl_has_shape(device, *shape))
        return fail(SHOAL_ERROR_UNSUPPORTED, "the device has no %s images",
                    shoal_shape_name(*shape));
    if (!device->gl.IsTexture(handles->texture))
        return fail(SHOAL_ERROR_INVALID, "%u names no texture in the context", handles->texture);
    device->gl.BindTexture(handles->target, handles->texture);
    if ((GLuint)gl_integer(device, gl_shapes[*shape].binding) == handles->texture)
        return SHOAL_OK;
    (void)device->gl.GetError(); /* The one that the binding has just raised. */
    return fail(SHOAL_ERROR_INVALID, "texture %u was made for another target than %#x",
                handles->texture, handles->target);
}

static shoal_status find_format(const backend_device *device, GLenum target, shoal_format *format)
{
    GLenum internal = level_value(device, target, 0, GL_TEXTURE_INTERNAL_FORMAT);
    for (*format = SHOAL_FORMAT_ANY + 1; *format < SHOAL_FORMAT_COUNT; ++*format)
        if (gl_formats[*format].internal == internal)
            return SHOAL_OK;
    return fail(SHOAL_ERROR_UNSUPPORTED,
                "the internal format %#x is none of the sized ones in shoal/format.h", internal);
}

/* An incomplete texture reads as black, and cannot be copied. */
static shoal_status check_complete(backend_device *device, GLenum target, const survey *found)
{
    const shoal_image_desc *desc = found->desc;
    if (texture_value(device, target, GL_TEXTURE_BASE_LEVEL) != 0)
        return fail(SHOAL_ERROR_INVALID, "its GL_TEXTURE_BASE_LEVEL is not 0");
    for (uint32_t level = 1; !found->immutable && level < desc->levels; level++)
        if (level_value(device, target, level, GL_TEXTURE_WIDTH) == 0)
            return fail(SHOAL_ERROR_INVALID,
                        "it has no level %" PRIu32 "; set GL_TEXTURE_MAX_LEVEL to %" PRIu32
                        ", or make it with glTexStorage",
                        level, level - 1);
    uint32_t shrinking = texture_value(device, target, GL_TEXTURE_MIN_FILTER);
    bool blends = texture_value(device, target, GL_TEXTURE_MAG_FILTER) != GL_NEAREST ||
                  (shrinking != GL_NEAREST && shrinking != GL_NEAREST_MIPMAP_NEAREST);
    if (blends && !(gl_format_uses(device, desc->format) & SHOAL_USE_FILTER))
        return fail(SHOAL_ERROR_INVALID, "a texture of %s needs GL_NEAREST as both of its filters",
                    shoal_format_get_info(desc->format)->name);
    return SHOAL_OK;
}

static shoal_status measure_texture(backend_device *device, void *data)
{
    survey *found = data;
    shoal_image_desc *desc = found->desc;
    GLenum target = found->handles->target;
    TRY(bind_texture(device, found->handles, &desc->shape));
    desc->width = level_value(device, target, 0, GL_TEXTURE_WIDTH);
    if (desc->width == 0)
        return fail(SHOAL_ERROR_INVALID, "texture %u has no storage", found->handles->texture);
    TRY(find_format(device, target, &desc->format));

    uint32_t height = level_value(device, target, 0, GL_TEXTURE_HEIGHT);
    uint32_t depth = level_value(device, target, 0, GL_TEXTURE_DEPTH);
    desc->height = target == GL_TEXTURE_1D_ARRAY ? 1 : height;
    desc->depth = target == GL_TEXTURE_3D ? depth : 1;
    desc->layers = target == GL_TEXTURE_CUBE_MAP   ? 6
                   : target == GL_TEXTURE_1D_ARRAY ? height
                                                   : depth / desc->depth;

    found->immutable = texture_value(device, target, GL_TEXTURE_IMMUTABLE_FORMAT);
    uint64_t levels = found->immutable ? texture_value(device, target, GL_TEXTURE_IMMUTABLE_LEVELS)
                                       : 1 + floor_log2(desc->width | desc->height | desc->depth);
    desc->levels =
        (uint32_t)min_u64(levels, 1ULL + texture_value(device, target, GL_TEXTURE_MAX_LEVEL));
    return check_complete(device, target, found);
}

shoal_status gl_image_wrap(backend_device *device, const shoal_gl_image *handles,
                           backend_image **result)
{
    shoal_image_desc desc = {0};
    survey found = {handles, &desc};
    TRY(gl_call(device, measure_texture, &found));
    gl_image *image = malloc(sizeof *image);
    if (!image)
        return fail_no_memory();
    *image = (gl_image){{desc}, {GL_TEXTURE, handles->texture, .borrowed = true}, found.immutable};
    *result = &image->base;
    return SHOAL_OK;
}

shoal_gl_image gl_image_handles(backend_image *image)
{
    return (shoal_gl_image){gl_image_of(image)->object.name, gl_shapes[image->desc.shape].target};
}

shoal_status gl_pipeline_handles(backend_device *device, backend_pipeline *pipeline,
                                 shoal_gl_program *handles)
{
    TRY(gl_pipeline_ready(device, pipeline));
    *handles =
        (shoal_gl_program){pipeline->object.name, gl_glsl_version(device), pipeline->push_location,
                           .report_unit = pipeline->units.counts[SHOAL_BINDING_STORAGE] - 1};
    return SHOAL_OK;
}
