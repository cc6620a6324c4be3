/* The two back ends, which differ only in the contexts that they ask for. */
#include "backend/gl/gl.h"

static shoal_status connect_gl(const shoal_device_desc *desc, backend_driver **driver)
{
    return gl_connect(desc, false, driver);
}

static shoal_status connect_gles(const shoal_device_desc *desc, backend_driver **driver)
{
    return gl_connect(desc, true, driver);
}

/* clang-format off */
#define SHARED_ENTRIES                         \
    .needs_unrolling = true,                   \
    .disconnect = gl_disconnect,               \
    .open = gl_open,                           \
    .close = gl_close,                         \
    .memory_create = gl_memory_create,         \
    .memory_destroy = gl_memory_destroy,       \
    .format_uses = gl_format_uses,             \
    .image_create = gl_image_create,           \
    .image_destroy = gl_image_destroy,         \
    .view_create = gl_view_create,             \
    .view_destroy = gl_view_destroy,           \
    .sampler_create = gl_sampler_create,       \
    .sampler_destroy = gl_sampler_destroy,     \
    .pipeline_create = gl_pipeline_create,     \
    .pipeline_destroy = gl_pipeline_destroy,   \
    .encode = gl_encode,                       \
    .recording_destroy = gl_recording_destroy, \
    .submit = gl_submit,                       \
    .wait = gl_wait,                           \
    .read_times = gl_read_times
/* clang-format on */

const backend gl_backend = {SHOAL_BACKEND_GL, .connect = connect_gl, SHARED_ENTRIES};
const backend gles_backend = {SHOAL_BACKEND_GLES, .connect = connect_gles, SHARED_ENTRIES};
