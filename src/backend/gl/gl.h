/* What the files of the OpenGL and OpenGL ES back ends share.
 *
 * One thread makes all of a context's calls: a thread of its own if Shoal made the context, and the
 * application's if it is adopted. Functions that are marked "in context" run on that thread. */
#ifndef SHOAL_BACKEND_GL_GL_H
#define SHOAL_BACKEND_GL_GL_H

#include "backend/gl/functions.h"
#include "backend/gl_interop.h"
#include "base/list.h"

#include <pthread.h>
#include <stdatomic.h>

/* No more binding points of one kind than this are used, nor more push constants. */
enum { GL_MOST_UNITS = 96, GL_PUSH_BYTES = 256 };
enum { GL_CACHE_LINE = 128 };
enum { GL_UNIT_KINDS = SHOAL_BINDING_SAMPLED_TEXTURE + 1 };

/* The binding points from 0 that some work uses, by shoal_glsl_slot.kind. */
typedef struct gl_units {
    uint32_t counts[GL_UNIT_KINDS];
} gl_units;

/* A name of the driver's, inside the object that holds it. */
typedef struct gl_object {
    GLenum type; /* GL_BUFFER, GL_TEXTURE, GL_SAMPLER or GL_PROGRAM. */
    GLuint name;
    bool borrowed; /* It is the application's, or another object's, and is not to be deleted. */
    list_link link;
    void *holder;
} gl_object;

typedef shoal_status gl_task(backend_device *device, void *data);

typedef struct gl_thread {
    pthread_t id;
    bool started;
    bool spins; /* There is a processor to spare for polling. */

    /* These let a submission go there and back with no lock, while both sides poll. */
    atomic_bool sleeping;
    atomic_bool has_chores; /* A task, garbage or the order to stop. */
    atomic_uint sleeping_waiters;

    pthread_mutex_t caller_lock; /* Held by the thread whose task is waiting or running. */
    pthread_mutex_t lock;        /* For what follows, and for the device's garbage. */
    pthread_cond_t work_arrived;
    pthread_cond_t work_done;
    gl_task *task;
    void *task_data;
    saved_error task_result;
    bool stopping;
} gl_thread;

/* What reads texels back: a program for each kind of texture, and a tile for each format. */
enum { GL_READ_PROGRAMS = 2, GL_READ_TILES = 7 };

/* A context. It is made when its driver is connected, as nothing else can describe a device. */
struct backend_device {
    gl_functions gl;
    const struct gl_driver *driver;
    bool es;
    bool adopted;
    uint32_t version; /* 43 for 4.3. */
    bool compiles_in_background;
    shoal_device_info info; /* Once it is opened, with the features and limits in force. */
    arena memory;

    void *egl_display;
    void *egl_context;
    gl_thread thread;
    list garbage;

    atomic_bool lost;
    saved_error loss;

    /* Each group has cache lines of its own, because one side writes it while the other polls. */
    _Alignas(GL_CACHE_LINE) _Atomic uint64_t submitted;
    const command_list *lists[BACKEND_MAX_IN_FLIGHT]; /* By serial. */

    _Alignas(GL_CACHE_LINE) _Atomic uint64_t finished;

    /* The rest is used only in context. */
    _Alignas(GL_CACHE_LINE) uint64_t started;
    GLsync fences[BACKEND_MAX_IN_FLIGHT];
    GLbitfield owed_barriers; /* The uses that have yet to be ordered after the last dispatch. */
    GLuint program;           /* The one in use, or 0 if that is not known. */
    uint64_t first_time;
    GLuint fetch_sampler;
    GLuint scratch;
    uint64_t scratch_size;
    GLuint read_programs[GL_READ_PROGRAMS];
    GLuint read_tiles[GL_READ_TILES];
};

typedef struct gl_driver {
    backend_driver base;
    void (*debug)(void *user, const char *message);
    void *debug_user;
    ARRAY(backend_device *) contexts;
    arena memory;
} gl_driver;

typedef struct gl_memory {
    backend_memory base;
    gl_object object;
    uint64_t *last_uses; /* Only of a mirror: for each granule, a serial. */
} gl_memory;

typedef struct gl_image {
    backend_image base;
    gl_object object;
    bool immutable;
} gl_image;

typedef struct gl_view {
    backend_view base;
    gl_object object;
    bool is_copy; /* Its texture has texels of its own, which each dispatch has to carry over. */
} gl_view;

struct backend_sampler {
    gl_object object;
};

struct backend_pipeline {
    gl_object object; /* Its name is 0 until it is linked. */
    GLint push_location;
    uint32_t push_size;
    gl_units units;
    char *unlinked_source;
    size_t slot_count;
    shoal_glsl_slot slots[]; /* `binding` and `sampler` count in a dispatch's ranges. */
};

static inline gl_memory *gl_memory_of(backend_memory *memory)
{
    return CONTAINER_OF(memory, gl_memory, base);
}

static inline gl_image *gl_image_of(backend_image *image)
{
    return CONTAINER_OF(image, gl_image, base);
}

static inline GLuint gl_buffer_of(const command_range *range)
{
    return gl_memory_of(range->memory)->object.name;
}

static inline bool gl_uses(const backend_device *device, shoal_feature feature)
{
    return shoal_env_has(&device->info.env, feature);
}

static inline uint32_t gl_glsl_version(const backend_device *device)
{
    return 10 * (uint32_t)min_u64(device->version, device->es ? 32 : 46);
}

/* In context. */
static inline GLint gl_integer(const backend_device *device, GLenum name)
{
    GLint value = 0;
    device->gl.GetIntegerv(name, &value);
    return value;
}

/* driver.c */
shoal_status gl_connect(const shoal_device_desc *desc, bool es, backend_driver **driver);
void gl_disconnect(backend_driver *driver);
shoal_status gl_open(backend_driver *driver, uint32_t index, const shoal_env *env,
                     backend_device **device);
void gl_close(backend_device *device);

/* egl.c. The last two run on the context's thread. */
enum { GL_MOST_DISPLAYS = 32 };
shoal_status egl_list_displays(void *displays[GL_MOST_DISPLAYS], size_t *count);
shoal_gl_loader *egl_loader(void);
shoal_status egl_create_context(backend_device *device);
void egl_destroy_context(backend_device *device);

/* adapter.c. Loads the functions and fills in the description, in context. */
shoal_status gl_describe(backend_device *device, shoal_gl_loader *load);
bool gl_has_extension(const backend_device *device, const char *name); /* Without its "GL_". */

/* thread.c */
void gl_thread_init(backend_device *device);
shoal_status gl_thread_start(backend_device *device);
void gl_thread_wake(backend_device *device);
void gl_thread_destroy(backend_device *device);

/* Whether the calling thread may wait for work to be done in context; and the same as an error. */
bool gl_is_reachable(const backend_device *device);
shoal_status gl_check_reachable(const backend_device *device);

/* Runs a task in context and waits for it. It may change the general buffer bindings and the
 * textures of unit 0. */
shoal_status gl_call(backend_device *device, gl_task *task, void *data);

/* Deletes an object and frees `holder`, now or later. Any thread may call it. */
void gl_discard(backend_device *device, gl_object *object, void *holder);
void gl_collect_garbage(backend_device *device); /* In context. */

/* state.c, in context. The second runs a task, and puts back the application's state. */
void gl_assume_state(backend_device *device);
shoal_status gl_run_as_guest(backend_device *device, const gl_units *units, gl_task *task,
                             void *data);

/* queue.c. The last three are in context. */
shoal_status gl_encode(backend_device *device, const command_list *work,
                       backend_recording **recording);
void gl_recording_destroy(backend_device *device, backend_recording *recording);
shoal_status gl_submit(backend_device *device, backend_recording *recording, uint64_t serial);
shoal_status gl_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done);
void gl_start_submissions(backend_device *device);
bool gl_finish_oldest(backend_device *device, uint64_t timeout_ns);
shoal_status gl_check(backend_device *device, const char *doing);

/* commands.c, in context. */
shoal_status gl_run_commands(backend_device *device, const command_list *work);
gl_units gl_units_of(const command_list *work);
void gl_barrier(backend_device *device, GLbitfield bits);
void gl_use_program(backend_device *device, GLuint program);

/* marks.c. The first two are in context. `depth` counts the stretches that a list has open. */
void gl_run_mark(backend_device *device, const command *mark, unsigned *depth);
void gl_collect_times(backend_device *device, const command_list *work);
shoal_status gl_read_times(backend_device *device, const command_list *work,
                           backend_recording *recording);

/* memory.c. The last three are in context. */
shoal_status gl_memory_create(backend_device *device, memory_kind kind, uint64_t size,
                              backend_memory **memory);
void gl_memory_destroy(backend_device *device, backend_memory *memory);
GLuint gl_scratch(backend_device *device, uint64_t size); /* Bound for copying to. */
void gl_copy(const gl_functions *gl, const command_range *from, GLuint to, uint64_t offset);
void gl_fill(backend_device *device, const command_range *range, uint32_t word);

/* mirror.c. Stands in for a mapping; the last two are in context. */
shoal_status gl_mirror_create(gl_memory *memory);
void gl_mirror_destroy(gl_memory *memory);
void gl_mirrors_upload(backend_device *device, const command_list *work, uint64_t serial);
shoal_status gl_mirrors_download(backend_device *device, const command_list *work);

/* program.c. The last two are in context. */
shoal_status gl_pipeline_create(backend_device *device, const pipeline_desc *desc,
                                backend_pipeline **pipeline);
void gl_pipeline_destroy(backend_device *device, backend_pipeline *pipeline);
shoal_status gl_pipeline_ready(backend_device *device, backend_pipeline *pipeline);
shoal_status gl_program_from_source(backend_device *device, const char *source, GLuint *program);

/* formats.c */
typedef struct gl_format {
    GLenum internal;
    GLenum channels;
    GLenum type;
    unsigned traits;
} gl_format;

enum { GL_FORMAT_SWAPS_RED_AND_BLUE = 1 };

extern const gl_format gl_formats[SHOAL_FORMAT_COUNT];

typedef struct gl_shape {
    GLenum target;
    GLenum binding; /* What asks for the texture that is bound there. */
} gl_shape;

extern const gl_shape gl_shapes[SHOAL_SHAPE_COUNT];

uint32_t gl_format_uses(backend_device *device, shoal_format format);
bool gl_has_shape(const backend_device *device, shoal_shape shape);

/* image.c */
shoal_status gl_image_create(backend_device *device, const shoal_image_desc *desc,
                             backend_image **image);
void gl_image_destroy(backend_device *device, backend_image *image);
shoal_status gl_view_create(backend_device *device, const backend_view *wanted,
                            backend_view **view);
void gl_view_destroy(backend_device *device, backend_view *view);
shoal_status gl_sampler_create(backend_device *device, const shoal_sampler *desc,
                               backend_sampler **sampler);
void gl_sampler_destroy(backend_device *device, backend_sampler *sampler);

/* An image with just the view's texels. */
shoal_image_desc gl_describe_view(const backend_view *view);

/* In context. They leave the texture bound. */
shoal_status gl_texture_create(backend_device *device, const shoal_image_desc *desc, GLuint *name);
GLuint gl_texture_view(backend_device *device, const backend_view *view);

/* texels.c, in context. */
shoal_status gl_copy_texels(backend_device *device, const command *next);
void gl_carry_view(backend_device *device, const gl_view *view, bool back);

#endif
