/* The table that each back end fills in. Arguments arrive checked, and any thread may call. */
#ifndef SHOAL_BACKEND_BACKEND_H
#define SHOAL_BACKEND_BACKEND_H

#include "backend/command.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/spirv/lower.h"

#include <shoal/device.h>
#include <shoal/twin.h>

/* The runtime waits for submission N before it makes submission N + this. */
enum { BACKEND_MAX_IN_FLIGHT = 16 };

enum { VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086, VENDOR_NVIDIA = 0x10de };

/* A loaded API and the devices that it offers. A back end's object begins with one. */
typedef struct backend_driver {
    const shoal_device_info *devices;
    size_t device_count;
    const char *problems; /* Why devices were left out, a line each, or "". */
} backend_driver;

typedef struct backend_device backend_device;

/* A command list in the driver's own form. */
typedef struct backend_recording backend_recording;

typedef enum memory_kind {
    MEMORY_DEVICE, /* Fastest for kernels. Mapped only with SHOAL_FEATURE_UNIFIED_MEMORY. */
    MEMORY_WINDOW, /* The same, but mapped where the host has a small window onto it. */
    MEMORY_UPLOAD, /* Mapped and quick for kernels to read; the host should only write it. */
    MEMORY_HOST    /* Mapped, and quick for the host to read and write. */
} memory_kind;

typedef struct pipeline_binding {
    shoal_binding_kind kind;
    uint32_t count;
} pipeline_binding;

#define TWIN_PUSHED UINT32_MAX

/* Where in a dispatch one of a twin's arguments lies. */
typedef struct twin_place {
    uint32_t range; /* Or TWIN_PUSHED. */
    uint64_t offset;
    uint64_t end;    /* Of its fixed part. */
    uint64_t stride; /* Of the runtime array that follows that, or 0 to go by `length`. */
    uint64_t length;
} twin_place;

typedef struct pipeline_twin {
    void (*run)(const shoal_twin_part *part);
    void *user;
    uint32_t group_size[3];
    uint32_t binding_count; /* In ranges. */
    bool is_split;          /* The range after those is a grid_piece. */
    uint32_t place_count;
    twin_place places[SHOAL_MAX_TWIN_ARGS];
} pipeline_twin;

typedef struct pipeline_desc {
    const pipeline_twin *twin; /* All that the CPU back end is given. */
    const char *label;
    spirv_code code; /* As spirv_lower() leaves it. */
    const pipeline_binding *bindings;
    uint32_t binding_count;
    uint32_t push_size; /* A multiple of 4. */
    uint32_t group_threads;
    uint32_t subgroup_size; /* Or 0 for the driver's choice. */
    bool unchecked;         /* It has no need of robust access. */
    const text *saved;      /* What `save` got from an earlier build, or NULL. It may be stale. */
    text *save;             /* If not NULL, receives what makes the next build quick. */
} pipeline_desc;

typedef struct backend {
    shoal_backend id;
    bool needs_unrolling; /* See lower_options.unroll. */

    /* Only the debug callback of `desc` is used. */
    shoal_status (*connect)(const shoal_device_desc *desc, backend_driver **driver);
    void (*disconnect)(backend_driver *driver);

    /* Enables only the features of `env`. The driver outlives the device. */
    shoal_status (*open)(backend_driver *driver, uint32_t index, const shoal_env *env,
                         backend_device **device);
    void (*close)(backend_device *device);

    shoal_status (*memory_create)(backend_device *device, memory_kind kind, uint64_t size,
                                  backend_memory **memory);
    void (*memory_destroy)(backend_device *device, backend_memory *memory);

    /* A set of shoal_format_use. Any format that has one can be copied to and from. */
    uint32_t (*format_uses)(backend_device *device, shoal_format format);

    /* The contents are undefined. An image that asks for an alignment is then bound to a part of a
     * block of MEMORY_DEVICE that holds only images. Its views are destroyed before it is. */
    shoal_status (*image_create)(backend_device *device, const shoal_image_desc *desc,
                                 backend_image **image);
    shoal_status (*image_bind)(backend_device *device, backend_image *image, backend_memory *block,
                               uint64_t offset);
    void (*image_destroy)(backend_device *device, backend_image *image);

    /* The result begins with a copy of `wanted`. The runtime asks once for each view of an image,
     * and once for each sampler. */
    shoal_status (*view_create)(backend_device *device, const backend_view *wanted,
                                backend_view **view);
    void (*view_destroy)(backend_device *device, backend_view *view);
    shoal_status (*sampler_create)(backend_device *device, const shoal_sampler *desc,
                                   backend_sampler **sampler);
    void (*sampler_destroy)(backend_device *device, backend_sampler *sampler);

    shoal_status (*pipeline_create)(backend_device *device, const pipeline_desc *desc,
                                    backend_pipeline **pipeline);
    void (*pipeline_destroy)(backend_device *device, backend_pipeline *pipeline);

    /* Encodes into `*recording`, which is NULL or one that has finished running. It is the caller's
     * to destroy even on failure. `list` stays valid for as long as the result may run. */
    shoal_status (*encode)(backend_device *device, const command_list *list,
                           backend_recording **recording);
    /* Optional. Does early, while the device is busy, whatever the recording's next encode starts
     * with. That list will not be reusable. */
    void (*recording_prepare)(backend_device *device, backend_recording *recording);
    void (*recording_destroy)(backend_device *device, backend_recording *recording);

    /* Called by one thread at a time, with serials that count up from 1. On failure the serial
     * stays unused. */
    shoal_status (*submit)(backend_device *device, backend_recording *recording, uint64_t serial);

    /* Sets `done` if that submission and all before it finish in time. */
    shoal_status (*wait)(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done);

    /* Gives each timed mark of a finished list the nanosecond, on a clock of the device's own, by
     * which all before it had finished. Called by one thread at a time, in order of submission. */
    shoal_status (*read_times)(backend_device *device, const command_list *list,
                               backend_recording *recording);
} backend;

/* The build may leave any of them out. */
extern const backend vulkan_backend;
extern const backend gl_backend;
extern const backend gles_backend;

extern const backend cpu_backend;

/* Runs a command whose memory is mapped, on the host. A dispatch must be the CPU back end's. */
void cpu_run_command(const command *next, crew threads);

#endif
