/* Sharing a context, buffers, textures and programs with an application's own OpenGL or OpenGL ES
 * code. shoal.h does not include this header, and it includes none of OpenGL's: a GLuint or a
 * GLenum is a uint32_t here.
 *
 * Each of Shoal's submissions is ordered after all that came before it in the context, and before
 * all that follows, with their memory visible. So call shoal_submit() before you issue commands
 * that depend on Shoal's. Every call leaves the context's state as it found it.
 *
 * Shoal never deletes what it was given. What it hands out stays its own. */
#ifndef SHOAL_GL_H
#define SHOAL_GL_H

#include "shoal.h"

typedef void shoal_gl_function(void);

/* Finds an entry point by name, core ones too: eglGetProcAddress, glfwGetProcAddress and so on. */
typedef shoal_gl_function *shoal_gl_loader(const char *name);

/* Opens a device over the context that is current on this thread: OpenGL 4.3 or OpenGL ES 3.1, or
 * later. `desc` may be NULL; its `select`, `hardware_only` and `debug` are not used.
 *
 * The device and all that is made on it are for this thread, with that context current, until the
 * last of them is destroyed. Another thread may create kernels, and may destroy objects while the
 * device is open; a stream's work is then finished by the time the device closes. Any call there
 * that needs the context is refused. */
SHOAL_API shoal_status shoal_gl_device_adopt(shoal_gl_loader *load, const shoal_device_desc *desc,
                                             shoal_device **device);

/* The rest are for an adopted device. */

typedef struct shoal_gl_buffer {
    uint32_t buffer;
    uint64_t offset; /* To wrap, a multiple of 256; shoal_slice() gives any finer one. */
    uint64_t size;   /* From the offset. To wrap, the default is the rest. */
    SHOAL_RESERVED(4);
} shoal_gl_buffer;

/* Makes a buffer over the application's, with no copy. Until the work that uses it is submitted,
 * that must keep its storage, and not be mapped unless persistently. Of `desc`, which may be NULL,
 * only `label` and `type` may be set. */
SHOAL_API shoal_status shoal_gl_buffer_wrap(shoal_device *device, const shoal_gl_buffer *handles,
                                            const shoal_buffer_desc *desc, shoal_buffer **buffer);

/* Where a buffer lies. It shares its name with others, so keep within the range, and do not map it.
 * This submits its initial contents. A `host_mapped` one needs SHOAL_FEATURE_BUFFER_STORAGE. */
SHOAL_API shoal_status shoal_gl_buffer_get(shoal_buffer *buffer, shoal_gl_buffer *handles);

typedef struct shoal_gl_image {
    uint32_t texture;
    uint32_t target; /* GL_TEXTURE_2D and so on. */
    SHOAL_RESERVED(4);
} shoal_gl_image;

/* Makes an image over the application's texture, with no copy. The texture must outlive it and keep
 * its storage. It needs a sized format and a base level of 0, and has to be complete, both under
 * its own filters and with mipmaps. `label` may be NULL. */
SHOAL_API shoal_status shoal_gl_image_wrap(shoal_device *device, const shoal_gl_image *handles,
                                           const char *label, shoal_image **image);

/* Sample it through a sampler object, and leave its parameters alone. This submits its initial
 * contents. */
SHOAL_API shoal_status shoal_gl_image_get(shoal_image *image, shoal_gl_image *handles);

typedef struct shoal_gl_program {
    uint32_t program;
    uint32_t glsl_version; /* With this, shoal_glsl_create() tells what goes on which unit. */
    int32_t push_location; /* Of SHOAL_GLSL_PUSH, or -1. */

    /* One more storage unit takes 32 zeroed bytes. The kernel prints, and that is dropped; or the
     * driver may cut its loops short, and then sets the first word. */
    bool reports;
    uint32_t report_unit;
    SHOAL_RESERVED(4);
} shoal_gl_program;

/* Waits for the kernel to compile. The program lives as long as the kernel. */
SHOAL_API shoal_status shoal_gl_program_get(shoal_kernel *kernel, shoal_gl_program *handles);

#endif
