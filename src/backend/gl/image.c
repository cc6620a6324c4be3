/* Images, their views, and samplers. */
#include "backend/gl/gl.h"

/* glCopyImageSubData wants a texture that is complete under its own filters. */
static void set_up_texture(const gl_functions *gl, GLenum target, shoal_format format)
{
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    if (gl_formats[format].traits & GL_FORMAT_SWAPS_RED_AND_BLUE) {
        gl->TexParameteri(target, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
        gl->TexParameteri(target, GL_TEXTURE_SWIZZLE_B, GL_RED);
    }
}

shoal_status gl_texture_create(backend_device *device, const shoal_image_desc *desc, GLuint *name)
{
    const gl_functions *gl = &device->gl;
    GLenum target = gl_shapes[desc->shape].target;
    GLenum format = gl_formats[desc->format].internal;
    GLsizei levels = (GLsizei)desc->levels;
    GLsizei width = (GLsizei)desc->width;
    GLsizei height = (GLsizei)(desc->shape == SHOAL_SHAPE_1D_ARRAY ? desc->layers : desc->height);
    gl->GenTextures(1, name);
    gl->BindTexture(target, *name);
    if (target == GL_TEXTURE_1D)
        gl->TexStorage1D(target, levels, format, width);
    else if (target == GL_TEXTURE_2D || target == GL_TEXTURE_1D_ARRAY ||
             target == GL_TEXTURE_CUBE_MAP)
        gl->TexStorage2D(target, levels, format, width, height);
    else
        gl->TexStorage3D(target, levels, format, width, height,
                         (GLsizei)(desc->depth * desc->layers));
    TRY(gl_check(device, "making a texture"));

    GLint made = GL_FALSE;
    gl->GetTexParameteriv(target, GL_TEXTURE_IMMUTABLE_FORMAT, &made);
    set_up_texture(gl, target, desc->format);
    return made ? SHOAL_OK : fail(SHOAL_ERROR_DEVICE_MEMORY, "the device is out of memory");
}

static uint32_t side_at(uint32_t side, uint32_t level)
{
    return (uint32_t)max_u64(side >> level, 1);
}

static shoal_status create_image(backend_device *device, void *data)
{
    gl_image *image = data;
    return gl_texture_create(device, &image->base.desc, &image->object.name);
}

shoal_status gl_image_create(backend_device *device, const shoal_image_desc *desc,
                             backend_image **result)
{
    if (desc->shape == SHOAL_SHAPE_3D && shoal_format_get_info(desc->format)->depth)
        return fail(SHOAL_ERROR_UNSUPPORTED, "OpenGL has no 3D images of a depth format");
    gl_image *image = malloc(sizeof *image);
    if (!image)
        return fail_no_memory();
    *image = (gl_image){{*desc}, {GL_TEXTURE}, .immutable = true};
    for (uint32_t level = 0; level < desc->levels; level++)
        image->base.size += (uint64_t)side_at(desc->width, level) * side_at(desc->height, level) *
                            side_at(desc->depth, level) * desc->layers *
                            shoal_format_get_info(desc->format)->texel_bytes;
    shoal_status status = gl_call(device, create_image, image);
    if (status == SHOAL_OK)
        *result = &image->base;
    else
        gl_image_destroy(device, &image->base);
    return status;
}

void gl_image_destroy(backend_device *device, backend_image *base)
{
    gl_image *image = gl_image_of(base);
    gl_discard(device, &image->object, image);
}

GLuint gl_texture_view(backend_device *device, const backend_view *view)
{
    const gl_functions *gl = &device->gl;
    GLenum target = gl_shapes[view->shape].target;
    shoal_format format = view->image->desc.format;
    GLuint name;
    gl->GenTextures(1, &name);
    gl->TextureView(name, target, gl_image_of(view->image)->object.name,
                    gl_formats[format].internal, view->first_level, view->levels, view->first_layer,
                    view->layers);
    gl->BindTexture(target, name);
    set_up_texture(gl, target, format);
    return name;
}

shoal_image_desc gl_describe_view(const backend_view *view)
{
    const shoal_image_desc *whole = &view->image->desc;
    return (shoal_image_desc){.shape = view->shape,
                              .format = whole->format,
                              .width = side_at(whole->width, view->first_level),
                              .height = side_at(whole->height, view->first_level),
                              .depth = side_at(whole->depth, view->first_level),
                              .layers = view->layers,
                              .levels = view->levels};
}

static shoal_status create_view(backend_device *device, void *data)
{
    gl_view *view = data;
    if (view->is_copy) {
        shoal_image_desc desc = gl_describe_view(&view->base);
        return gl_texture_create(device, &desc, &view->object.name);
    }
    view->object.name = gl_texture_view(device, &view->base);
    return gl_check(device, "making a view of a texture");
}

/* An image unit picks its own level, and one layer or all. A texture unit takes everything. */
static bool image_will_do(const backend_device *device, const backend_view *view)
{
    const shoal_image_desc *whole = &view->image->desc;
    bool all_layers = view->shape == whole->shape && view->layers == whole->layers;
    if (!view->storage)
        return all_layers && view->levels == whole->levels;
    if (device->es && !gl_image_of(view->image)->immutable)
        return false;
    return all_layers || view->shape == SHOAL_SHAPE_1D || view->shape == SHOAL_SHAPE_2D;
}

shoal_status gl_view_create(backend_device *device, const backend_view *wanted,
                            backend_view **result)
{
    const gl_image *image = gl_image_of(wanted->image);
    gl_view *view = malloc(sizeof *view);
    if (!view)
        return fail_no_memory();
    *view = (gl_view){*wanted, {GL_TEXTURE}};
    shoal_status status = SHOAL_OK;
    if (image_will_do(device, wanted)) {
        view->object = (gl_object){GL_TEXTURE, image->object.name, .borrowed = true};
    } else {
        view->is_copy = !image->immutable || !gl_uses(device, SHOAL_FEATURE_TEXTURE_VIEWS);
        status = gl_call(device, create_view, view);
    }
    if (status == SHOAL_OK)
        *result = &view->base;
    else
        gl_view_destroy(device, &view->base);
    return status;
}

void gl_view_destroy(backend_device *device, backend_view *base)
{
    gl_view *view = CONTAINER_OF(base, gl_view, base);
    gl_discard(device, &view->object, view);
}

typedef struct sampler_request {
    const shoal_sampler *desc;
    GLuint name;
} sampler_request;

static shoal_status create_sampler(backend_device *device, void *data)
{
    static const GLint wraps[] = {[SHOAL_ADDRESS_CLAMP] = GL_CLAMP_TO_EDGE,
                                  [SHOAL_ADDRESS_REPEAT] = GL_REPEAT,
                                  [SHOAL_ADDRESS_MIRROR] = GL_MIRRORED_REPEAT,
                                  [SHOAL_ADDRESS_BORDER] = GL_CLAMP_TO_BORDER};
    static const GLint shrinking[2][2] = {
        [SHOAL_FILTER_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST},
        [SHOAL_FILTER_NEAREST] = {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST}};
    _Static_assert(GL_NEVER + SHOAL_DEPTH_TEST_GREATER_EQUAL == GL_GEQUAL,
                   "depth tests are in OpenGL's order");
    sampler_request *request = data;
    const shoal_sampler *desc = request->desc;
    const GLint rows[][2] = {
        {GL_TEXTURE_MAG_FILTER, desc->mag_filter == SHOAL_FILTER_LINEAR ? GL_LINEAR : GL_NEAREST},
        {GL_TEXTURE_MIN_FILTER, shrinking[desc->min_filter][desc->mip_filter]},
        {GL_TEXTURE_WRAP_S, wraps[desc->address_u]},
        {GL_TEXTURE_WRAP_T, wraps[desc->address_v]},
        {GL_TEXTURE_WRAP_R, wraps[desc->address_w]},
        {GL_TEXTURE_COMPARE_MODE, desc->depth_test ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE},
        {GL_TEXTURE_COMPARE_FUNC, GL_NEVER + (GLint)desc->depth_test},
    };
    device->gl.GenSamplers(1, &request->name);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        device->gl.SamplerParameteri(request->name, (GLenum)rows[i][0], rows[i][1]);
    return gl_check(device, "making a sampler");
}

shoal_status gl_sampler_create(backend_device *device, const shoal_sampler *desc,
                               backend_sampler **result)
{
    backend_sampler *sampler = malloc(sizeof *sampler);
    if (!sampler)
        return fail_no_memory();
    sampler_request request = {desc};
    shoal_status status = gl_call(device, create_sampler, &request);
    *sampler = (backend_sampler){{GL_SAMPLER, request.name}};
    if (status == SHOAL_OK)
        *result = sampler;
    else
        gl_sampler_destroy(device, sampler);
    return status;
}

void gl_sampler_destroy(backend_device *device, backend_sampler *sampler)
{
    gl_discard(device, &sampler->object, sampler);
}
