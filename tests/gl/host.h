/* An application with a context of its own: of OpenGL, or of OpenGL ES if SHOAL_DEVICE is "gles".
 * Any error or warning in its debug output fails the test. */
#ifndef SHOAL_TESTS_GL_HOST_H
#define SHOAL_TESTS_GL_HOST_H

#include "support/test.h"

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <shoal/gl.h>

extern bool host_is_es;

int host_setup(void **state);
int host_teardown(void **state);

/* Gives the number of debug messages since the last call. */
int host_take_messages(void);

GLuint host_make_buffer(const void *data, size_t size);
void host_read(shoal_gl_buffer from, void *data);

/* A 2D texture of one level. */
GLuint host_make_texture(GLenum format, GLsizei width, GLsizei height, const uint32_t *rgba8);
void host_read_texture(GLuint texture, GLsizei width, GLsizei height, uint32_t *rgba8);

/* `body` follows the version line. */
GLuint host_make_program(const char *body);

/* Everything that compute work could disturb. */
typedef struct host_state {
    GLint64 values[256];
} host_state;

host_state host_get_state(void);

#endif
