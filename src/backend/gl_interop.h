/* What the OpenGL back ends do for shoal/gl.h, beyond the table. */
#ifndef SHOAL_BACKEND_GL_INTEROP_H
#define SHOAL_BACKEND_GL_INTEROP_H

#include "backend/backend.h"

#include <shoal/gl.h>

/* In place of connect(): a driver whose one device is this thread's context. */
shoal_status gl_adopt(shoal_gl_loader *load, backend_driver **driver);

/* Refuses a device that was not adopted, or not by this thread. The rest need that checked. */
shoal_status gl_check_adopted(const backend_device *device);

shoal_status gl_memory_wrap(backend_device *device, const shoal_gl_buffer *handles,
                            backend_memory **memory);
shoal_status gl_memory_name(backend_memory *memory, uint32_t *name);

/* The image's descriptor is what the texture says of itself, and has yet to be checked. */
shoal_status gl_image_wrap(backend_device *device, const shoal_gl_image *handles,
                           backend_image **image);
shoal_gl_image gl_image_handles(backend_image *image);

shoal_status gl_pipeline_handles(backend_device *device, backend_pipeline *pipeline,
                                 shoal_gl_program *handles);

#endif
