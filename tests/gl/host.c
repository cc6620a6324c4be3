#include "host.h"

#include <EGL/eglext.h>
#include <stdio.h>

bool host_is_es;

static EGLDisplay display;
static EGLContext context;
static int messages;

static void APIENTRY on_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                GLsizei length, const GLchar *message, const void *user)
{
    (void)id, (void)length, (void)user;
    if (severity == GL_DEBUG_SEVERITY_NOTIFICATION || source == GL_DEBUG_SOURCE_SHADER_COMPILER ||
        type == GL_DEBUG_TYPE_PERFORMANCE || type == GL_DEBUG_TYPE_OTHER)
        return;
    (void)fprintf(stderr, "driver: %s\n", message);
    messages++;
}

int host_take_messages(void)
{
    int count = messages;
    messages = 0;
    return count;
}

int host_setup(void **state)
{
    (void)state;
    const char *api = getenv("SHOAL_DEVICE");
    host_is_es = api && strcmp(api, "gles") == 0;
    EGLDeviceEXT device;
    EGLint count = 0;
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    assert_int_equal(count, 1);
    display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    assert_true(eglInitialize(display, NULL, NULL));
    assert_true(eglBindAPI(host_is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    const EGLint attributes[][2] = {{EGL_CONTEXT_MAJOR_VERSION, host_is_es ? 3 : 4},
                                    {EGL_CONTEXT_MINOR_VERSION, host_is_es ? 1 : 3},
                                    {EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE},
                                    {EGL_NONE}};
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes[0]);
    assert_non_null(context);
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    glDebugMessageCallback(on_message, NULL);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    return 0;
}

int host_teardown(void **state)
{
    (void)state;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglReleaseThread();
    return 0;
}

GLuint host_make_buffer(const void *data, size_t size)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_DYNAMIC_COPY);
    return buffer;
}

void host_read(shoal_gl_buffer from, void *data)
{
    GLuint copy = host_make_buffer(NULL, from.size);
    glBindBuffer(GL_COPY_READ_BUFFER, from.buffer);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, (GLintptr)from.offset, 0,
                        (GLsizeiptr)from.size);
    memcpy(data, glMapBufferRange(GL_ARRAY_BUFFER, 0, (GLsizeiptr)from.size, GL_MAP_READ_BIT),
           from.size);
    glDeleteBuffers(1, &copy);
}

GLuint host_make_texture(GLenum format, GLsizei width, GLsizei height, const uint32_t *rgba8)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, width, height);
    if (rgba8)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba8);
    return texture;
}

void host_read_texture(GLuint texture, GLsizei width, GLsizei height, uint32_t *rgba8)
{
    GLuint frame;
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, frame);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba8);
    glDeleteFramebuffers(1, &frame);
}

GLuint host_make_program(const char *body)
{
    const char *parts[] = {host_is_es ? "#version 310 es\n" : "#version 430\n", body};
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 2, parts);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    return program;
}

host_state host_get_state(void)
{
    /* clang-format off */
    static const GLenum single[] = {
        GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_COPY_READ_BUFFER_BINDING,
        GL_COPY_WRITE_BUFFER_BINDING, GL_DISPATCH_INDIRECT_BUFFER_BINDING,
        GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING,
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING, GL_UNPACK_ALIGNMENT,
        GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_DEBUG_GROUP_STACK_DEPTH};
    static const GLenum indexed[] = {
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
        GL_SHADER_STORAGE_BUFFER_SIZE, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
        GL_UNIFORM_BUFFER_SIZE, GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_ACCESS};
    static const GLenum of_unit[] = {
        GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING};
    /* clang-format on */
    host_state state = {{!host_is_es && glIsEnabled(GL_TEXTURE_CUBE_MAP_SEAMLESS)}};
    GLint64 *next = state.values + 1;
    GLint active;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (size_t i = 0; i < LENGTH(single); i++)
        glGetInteger64v(single[i], next++);
    for (GLuint unit = 0; unit < 4; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < LENGTH(indexed); i++)
            glGetInteger64i_v(indexed[i], unit, next++);
        for (size_t i = 0; i < LENGTH(of_unit); i++)
            glGetInteger64v(of_unit[i], next++);
    }
    glActiveTexture((GLenum)active);
    return state;
}
