/* round_trip and chain_1000 as a plain OpenGL program would do them. It takes the arguments of
 * ../README.md, and has no use for sizes or files. */
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <shoal/module.h>

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

extern const shoal_snippet embedded_shaders[];

enum { STEPS = 1000, RING = 4, LENGTH = 256, WARM_UP = 5, MOST_SAMPLES = 1 << 16 };

static GLuint ring[RING];
static const volatile GLuint *mapped;

static void open_context(void)
{
    EGLDeviceEXT device;
    EGLint count = 0;
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    EGLDisplay display =
        count ? eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL) : NULL;
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, version)) ||
        !eglGetCurrentContext())
        errx(1, "there is no OpenGL 4.5");
}

static void prepare(const char *kernel, GLbitfield mapping)
{
    const shoal_snippet *file = embedded_shaders;
    while (strcmp(file->name, kernel) != 0)
        file++;
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &file->text));
    glCreateBuffers(RING, ring);
    for (int i = 0; i < RING; i++)
        glNamedBufferStorage(ring[i], sizeof(GLuint[LENGTH]), (GLuint[LENGTH]){0}, mapping);
    mapped = mapping ? glMapNamedBufferRange(ring[0], 0, sizeof(GLuint), mapping) : NULL;
}

static void wait_for_device(void)
{
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX);
    glDeleteSync(fence);
}

static GLuint read_first(void)
{
    GLuint value = 0;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
    glGetNamedBufferSubData(ring[0], 0, sizeof value, &value);
    return value;
}

static void round_trip(void)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, ring[0]);
    glDispatchCompute(1, 1, 1);
    if (mapped) {
        glMemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
        wait_for_device();
        (void)*mapped;
    } else {
        read_first();
    }
}

static void chain(void)
{
    for (int i = 0; i < STEPS; i++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, ring[i % RING]);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, ring[(i + 1) % RING]);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    wait_for_device();
}

static const struct work {
    const char *name;
    int size;
    const char *kernel;
    void (*call)(void);
    GLuint steps; /* What a call adds to the first word. */
    GLbitfield mapping;
} works[] = {
    {"round_trip", 1, "count.comp", round_trip, 1},
    {"round_trip.mapped", 1, "count.comp", round_trip, 1,
     GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT},
    {"chain_1000", LENGTH, "step.comp", chain, STEPS},
};

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const struct work *work, double budget_us)
{
    static double times[MOST_SAMPLES];
    prepare(work->kernel, work->mapping);
    for (int i = 0; i < WARM_UP; i++)
        work->call();
    size_t count = 0;
    for (double end = now_us() + budget_us;
         count < WARM_UP || (count < MOST_SAMPLES && now_us() < end); count++) {
        double start = now_us();
        work->call();
        times[count] = now_us() - start;
    }
    if (read_first() != (WARM_UP + count) * work->steps)
        errx(1, "%s: wrong result", work->name);
    qsort(times, count, sizeof *times, compare_times);
    printf("%s,%d,opengl,\"%s\",1,%.3f,%.3f,%.3f\n", work->name, work->size,
           glGetString(GL_RENDERER), times[count / 2], times[0], times[count - 1]);
}

static bool is_wanted(const char *name, const char *patterns)
{
    char copy[4096];
    snprintf(copy, sizeof copy, "%s", patterns);
    for (char *rest = copy; rest;)
        if (fnmatch(strsep(&rest, ","), name, 0) == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    static const struct option names[] = {{"works", required_argument, NULL, 'w'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"budget", required_argument, NULL, 'b'},
                                          {0}};
    const char *patterns = "*";
    double budget_us = 30e3;
    for (int option; (option = getopt_long(argc, argv, "", names, NULL)) != -1;) {
        if (option == '?')
            return 2;
        patterns = option == 'w' ? optarg : patterns;
        budget_us = option == 'b' ? 1e3 * strtod(optarg, NULL) : budget_us;
    }
    open_context();
    puts("work,size,library,device,calls,median_us,min_us,max_us");
    for (size_t i = 0; i < sizeof works / sizeof *works; i++)
        if (is_wanted(works[i].name, patterns))
            measure(&works[i], budget_us);
    return 0;
}
