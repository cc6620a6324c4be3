/* Finding or adopting contexts, and opening one as a device. */
#include "backend/gl/gl.h"
#include "base/pool.h"

static shoal_status create_driver(const shoal_device_desc *desc, gl_driver **driver)
{
    if (!(*driver = malloc(sizeof **driver)))
        return fail_no_memory();
    **driver = (gl_driver){{.problems = ""}, desc->debug, desc->debug_user};
    return SHOAL_OK;
}

static shoal_status add_context(gl_driver *driver, backend_device **result)
{
    backend_device *device = aligned_alloc(GL_CACHE_LINE, sizeof *device);
    if (!device || !array_push_in(&driver->memory, &driver->contexts, device)) {
        free(device);
        return fail_no_memory();
    }
    *device =
        (backend_device){.driver = driver, .info.index = (uint32_t)driver->contexts.count - 1};
    gl_thread_init(device);
    *result = device;
    return SHOAL_OK;
}

static void destroy_context(backend_device *device)
{
    gl_thread_destroy(device);
    error_discard(&device->loss);
    arena_free(&device->memory);
    free(device);
}

void gl_disconnect(backend_driver *base)
{
    gl_driver *driver = CONTAINER_OF(base, gl_driver, base);
    array_for_each (context, &driver->contexts)
        if (*context)
            destroy_context(*context);
    arena_free(&driver->memory);
    free(driver);
}

static shoal_status list_devices(gl_driver *driver)
{
    size_t count = driver->contexts.count;
    shoal_device_info *infos = arena_new_array(&driver->memory, shoal_device_info, count);
    if (!infos || !driver->base.problems)
        return fail_no_memory();
    for (size_t i = 0; i < count; i++)
        infos[i] = driver->contexts.items[i]->info;
    driver->base.devices = infos;
    driver->base.device_count = count;
    return SHOAL_OK;
}

static shoal_status finish_driver(gl_driver *driver, shoal_status status, backend_driver **result)
{
    if (status == SHOAL_OK)
        status = list_devices(driver);
    if (status == SHOAL_OK)
        *result = &driver->base;
    else
        gl_disconnect(&driver->base);
    return status;
}

static shoal_status start_context(backend_device *device, void *unused)
{
    (void)unused;
    TRY(egl_create_context(device));
    TRY(gl_describe(device, egl_loader()));
    device->thread.spins = device->info.kind != SHOAL_DEVICE_SOFTWARE && processor_count() > 2;
    return SHOAL_OK;
}

static shoal_status try_display(gl_driver *driver, void *display, bool es)
{
    backend_device *device;
    TRY(add_context(driver, &device));
    device->es = es;
    device->egl_display = display;
    shoal_status status = gl_thread_start(device);
    if (status == SHOAL_OK)
        status = gl_call(device, start_context, NULL);
    if (status == SHOAL_OK || status == SHOAL_ERROR_HOST_MEMORY)
        return status;

    driver->contexts.count--;
    destroy_context(device);
    driver->base.problems = arena_printf(&driver->memory, "%s%s: %s\n", driver->base.problems,
                                         es ? "gles" : "gl", shoal_last_error());
    return driver->base.problems ? SHOAL_OK : fail_no_memory();
}

shoal_status gl_connect(const shoal_device_desc *desc, bool es, backend_driver **result)
{
    void *displays[GL_MOST_DISPLAYS];
    size_t count;
    gl_driver *driver;
    TRY(egl_list_displays(displays, &count));
    TRY(create_driver(desc, &driver));
    shoal_status status = SHOAL_OK;
    for (size_t i = 0; i < count && status == SHOAL_OK; i++)
        status = try_display(driver, displays[i], es);
    return finish_driver(driver, status, result);
}

shoal_status gl_adopt(shoal_gl_loader *load, backend_driver **result)
{
    gl_driver *driver;
    backend_device *device;
    TRY(create_driver(&(shoal_device_desc){0}, &driver));
    shoal_status status = add_context(driver, &device);
    if (status == SHOAL_OK) {
        device->adopted = true;
        status = gl_describe(device, load);
    }
    return finish_driver(driver, status, result);
}

static void APIENTRY on_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                GLsizei length, const GLchar *message, const void *user)
{
    (void)length;
    /* NVIDIA's driver tells each time that it chooses other memory for a buffer. */
    enum { BUFFER_MOVED = 131186, BUFFER_USE_CHANGED = 131188 };
    bool is_placement =
        type != GL_DEBUG_TYPE_ERROR && (id == BUFFER_MOVED || id == BUFFER_USE_CHANGED);

    /* What a compiler says of translated source is no fault of the user's, or comes as an error. */
    const gl_driver *driver = user;
    if (severity != GL_DEBUG_SEVERITY_NOTIFICATION && source != GL_DEBUG_SOURCE_SHADER_COMPILER &&
        !is_placement)
        driver->debug(driver->debug_user, message);
}

static shoal_status set_up(backend_device *device, void *unused)
{
    (void)unused;
    const gl_functions *gl = &device->gl;
    if (device->driver->debug) {
        if (!gl->DebugMessageCallback)
            return fail(SHOAL_ERROR_UNSUPPORTED, "validation needs the extension GL_KHR_debug");
        gl->DebugMessageCallback(on_message, device->driver);
        gl->DebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
        gl->Enable(GL_DEBUG_OUTPUT);
        gl->Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    }
    gl->GenSamplers(1, &device->fetch_sampler);
    gl->SamplerParameteri(device->fetch_sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->SamplerParameteri(device->fetch_sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    if (!device->adopted)
        gl_assume_state(device);
    return gl_check(device, "opening the device");
}

shoal_status gl_open(backend_driver *base, uint32_t index, const shoal_env *env,
                     backend_device **result)
{
    gl_driver *driver = CONTAINER_OF(base, gl_driver, base);
    backend_device *device = driver->contexts.items[index];
    device->info.env = *env;
    TRY(gl_call(device, set_up, NULL));

    /* The other devices' contexts would hold their memory for as long as this one is open. */
    array_for_each (context, &driver->contexts) {
        if (*context != device) {
            destroy_context(*context);
            *context = NULL;
        }
    }
    *result = device;
    return SHOAL_OK;
}

static shoal_status tear_down(backend_device *device, void *unused)
{
    (void)unused;
    device->gl.DeleteBuffers(1, &device->scratch);
    device->gl.DeleteSamplers(1, &device->fetch_sampler);
    device->gl.DeleteTextures(GL_READ_TILES, device->read_tiles);
    for (size_t i = 0; i < GL_READ_PROGRAMS; i++)
        device->gl.DeleteProgram(device->read_programs[i]);
    return SHOAL_OK;
}

void gl_close(backend_device *device)
{
    /* A context of our own takes its objects with it. */
    if (device->adopted && gl_is_reachable(device))
        (void)gl_call(device, tear_down, NULL);
}
