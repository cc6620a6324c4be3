/* shoal/gl.h: contexts, buffers, textures and programs. */
#include "backend/gl_interop.h"
#include "runtime/foreign.h"
#include "runtime/kernel.h"

/* Buffers and textures are numbered apart, but their identities must differ. */
#define TEXTURE_IDENTITIES (UINT64_C(1) << 32)

shoal_status shoal_gl_device_adopt(shoal_gl_loader *load, const shoal_device_desc *desc,
                                   shoal_device **device)
{
    static const shoal_device_desc defaults;
    REQUIRE(device);
    *device = NULL;
    REQUIRE(load);
    desc = desc ? desc : &defaults;
    REQUIRE_DESC(desc);

    backend_driver *driver;
    TRY(gl_adopt(load, &driver));
    const backend *api = driver->devices->backend == SHOAL_BACKEND_GL ? &gl_backend : &gles_backend;
    shoal_status status = device_create(api, driver, 0, desc, device);
    if (status != SHOAL_OK)
        api->disconnect(driver);
    return status;
}

static shoal_status share(shoal_device *device)
{
    bool es = device && device->info.backend == SHOAL_BACKEND_GLES;
    TRY(device_share(device, es ? SHOAL_BACKEND_GLES : SHOAL_BACKEND_GL));
    return gl_check_adopted(device->handle);
}

shoal_status shoal_gl_buffer_wrap(shoal_device *device, const shoal_gl_buffer *handles,
                                  const shoal_buffer_desc *desc, shoal_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_DESC(handles);
    TRY(share(device));
    TRY(check_wrap_offset(handles->offset));
    backend_memory *memory;
    TRY(gl_memory_wrap(device->handle, handles, &memory));
    return buffer_wrap(device, memory, handles->offset, (foreign_object){handles->buffer}, desc,
                       buffer);
}

shoal_status shoal_gl_buffer_get(shoal_buffer *buffer, shoal_gl_buffer *handles)
{
    REQUIRE(buffer);
    REQUIRE(handles);
    TRY(share(buffer->device));
    uint32_t name;
    TRY(error_context(gl_memory_name(buffer->storage->memory, &name), "buffer '%s'",
                      buffer->label));
    TRY(allocation_share(buffer->device, buffer->storage));
    *handles = (shoal_gl_buffer){name, buffer->storage->offset, buffer->size};
    return SHOAL_OK;
}

static shoal_status wrap_image(shoal_device *device, const shoal_gl_image *handles,
                               const char *label, shoal_image **image)
{
    backend_image *handle;
    TRY(gl_image_wrap(device->handle, handles, &handle));
    shoal_image_desc found = handle->desc;
    found.label = label;
    shoal_status status = image_describe(device, &found, &handle->desc);
    if (status != SHOAL_OK) {
        device->api->image_destroy(device->handle, handle);
        return status;
    }
    return image_wrap(device, handle, (foreign_object){TEXTURE_IDENTITIES | handles->texture},
                      &found, image);
}

shoal_status shoal_gl_image_wrap(shoal_device *device, const shoal_gl_image *handles,
                                 const char *label, shoal_image **image)
{
    REQUIRE(image);
    *image = NULL;
    REQUIRE_DESC(handles);
    TRY(share(device));
    label = label ? label : "unnamed";
    return error_context(wrap_image(device, handles, label, image), "image '%s'", label);
}

shoal_status shoal_gl_image_get(shoal_image *image, shoal_gl_image *handles)
{
    REQUIRE(image);
    REQUIRE(handles);
    TRY(share(image->device));
    TRY(allocation_share(image->device, &image->piece));
    *handles = gl_image_handles(image->handle);
    return SHOAL_OK;
}

shoal_status shoal_gl_program_get(shoal_kernel *kernel, shoal_gl_program *handles)
{
    REQUIRE(kernel);
    REQUIRE(handles);
    TRY(share(kernel->device));
    TRY(kernel_await(kernel));
    backend_pipeline *pipeline;
    TRY(kernel_pipeline(kernel, PIPELINE_WHOLE, &pipeline));
    TRY(gl_pipeline_handles(kernel->device->handle, pipeline, handles));
    handles->reports = kernel->reports;
    return SHOAL_OK;
}
