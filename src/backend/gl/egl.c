/* Contexts without a window, through EGL. */
#include "backend/gl/gl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <unistd.h>

#define EGL_FUNCTIONS(X) \
    X(BindAPI)           \
    X(ChooseConfig)      \
    X(CreateContext)     \
    X(DestroyContext)    \
    X(GetDisplay)        \
    X(GetError)          \
    X(GetProcAddress)    \
    X(Initialize)        \
    X(MakeCurrent)       \
    X(QueryString)       \
    X(ReleaseThread)

/* The library stays loaded and its displays stay initialised: the application may be using the
 * same ones, and EGL does not count their users. */
static struct {
#define X(name) __typeof__(egl##name) *(name);
    EGL_FUNCTIONS(X)
#undef X
    bool loaded;
    pid_t process; /* The one that has the displays' threads. */
} egl;

static void load_library(void)
{
    void *library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
    egl.loaded = library != NULL;
    egl.process = getpid();
#define X(name) egl.loaded = egl.loaded && (*(void **)&egl.name = dlsym(library, "egl" #name));
    EGL_FUNCTIONS(X)
#undef X
}

shoal_gl_loader *egl_loader(void)
{
    return egl.GetProcAddress;
}

static bool has_extension(EGLDisplay display, const char *name)
{
    const char *all = egl.QueryString(display, EGL_EXTENSIONS);
    size_t length = strlen(name);
    for (const char *at = all; at && (at = strstr(at, name)); at += length)
        if (at[length] == ' ' || !at[length])
            return true;
    return false;
}

shoal_status egl_list_displays(void *displays[GL_MOST_DISPLAYS], size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!egl.loaded)
        return fail(SHOAL_ERROR_NO_DEVICE, "EGL, libEGL.so.1, is not installed");
    if (egl.process != getpid())
        return fail(SHOAL_ERROR_NO_DEVICE,
                    "EGL was started before this process was forked, and does not survive that; "
                    "fork first, or start a new program");

    EGLDeviceEXT devices[GL_MOST_DISPLAYS];
    EGLint found = 0;
    if (has_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        ((PFNEGLQUERYDEVICESEXTPROC)egl.GetProcAddress("eglQueryDevicesEXT"))(GL_MOST_DISPLAYS,
                                                                              devices, &found);
    for (EGLint i = 0; i < found; i++)
        displays[i] = ((PFNEGLGETPLATFORMDISPLAYEXTPROC)egl.GetProcAddress(
            "eglGetPlatformDisplayEXT"))(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);

    /* The drivers of phones and boards offer their one device only as the default display. */
    if (found == 0 && (displays[0] = egl.GetDisplay(EGL_DEFAULT_DISPLAY)))
        found = 1;
    *count = (size_t)found;
    return found ? SHOAL_OK : fail(SHOAL_ERROR_NO_DEVICE, "no installed EGL driver found a device");
}

static EGLContext create_context(const backend_device *device, bool hears_of_resets)
{
    EGLint needs[] = {EGL_RENDERABLE_TYPE, device->es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                      EGL_SURFACE_TYPE, 0, EGL_NONE};
    EGLConfig config = EGL_NO_CONFIG_KHR;
    EGLint configs;
    if (!has_extension(device->egl_display, "EGL_KHR_no_config_context"))
        egl.ChooseConfig(device->egl_display, needs, &config, 1, &configs);

    /* A driver gives the latest version that is compatible, and by default the core profile. */
    EGLint on_reset = device->es ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT
                                 : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY;
    const EGLint attributes[][2] = {
        {EGL_CONTEXT_MAJOR_VERSION, device->es ? 3 : 4},
        {EGL_CONTEXT_MINOR_VERSION, device->es ? 1 : 3},
        {EGL_CONTEXT_FLAGS_KHR, device->driver->debug ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0},
        {hears_of_resets ? on_reset : EGL_NONE, EGL_LOSE_CONTEXT_ON_RESET},
        {EGL_NONE},
    };
    return egl.CreateContext(device->egl_display, config, EGL_NO_CONTEXT, attributes[0]);
}

shoal_status egl_create_context(backend_device *device)
{
    const char *api = device->es ? "OpenGL ES 3.1" : "OpenGL 4.3";
    if (!egl.Initialize(device->egl_display, NULL, NULL))
        return fail(SHOAL_ERROR_UNSUPPORTED, "an EGL device did not start (error %#x)",
                    (unsigned)egl.GetError());
    if (egl.BindAPI(device->es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) &&
        !(device->egl_context = create_context(device, true)))
        device->egl_context = create_context(device, false);
    if (!device->egl_context || !egl.MakeCurrent(device->egl_display, EGL_NO_SURFACE,
                                                 EGL_NO_SURFACE, device->egl_context)) {
        EGLint error = egl.GetError();
        const char *vendor = egl.QueryString(device->egl_display, EGL_VENDOR);
        return fail(SHOAL_ERROR_UNSUPPORTED, "a device of %s has no windowless %s (EGL error %#x)",
                    vendor ? vendor : "an unknown vendor", api, (unsigned)error);
    }
    return SHOAL_OK;
}

void egl_destroy_context(backend_device *device)
{
    if (device->egl_context) {
        egl.MakeCurrent(device->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl.DestroyContext(device->egl_display, device->egl_context);
    }
    egl.ReleaseThread();
}
