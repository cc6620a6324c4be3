/* Finding and opening devices. A device may be shared between threads. */
#ifndef SHOAL_DEVICE_H
#define SHOAL_DEVICE_H

#include "env.h"

typedef enum shoal_backend {
    SHOAL_BACKEND_VULKAN,
    SHOAL_BACKEND_GL,
    SHOAL_BACKEND_GLES,
    SHOAL_BACKEND_CPU /* Needs no driver. It has no images or expressions, and runs twins. */
} shoal_backend;

/* From least to most preferred. */
typedef enum shoal_device_kind {
    SHOAL_DEVICE_SOFTWARE,
    SHOAL_DEVICE_OTHER,
    SHOAL_DEVICE_VIRTUAL,
    SHOAL_DEVICE_INTEGRATED,
    SHOAL_DEVICE_DISCRETE
} shoal_device_kind;

/* "vulkan", "gl", "gles" or "cpu", and "software", "discrete" and so on. */
SHOAL_API const char *shoal_backend_name(shoal_backend backend);
SHOAL_API const char *shoal_device_kind_name(shoal_device_kind kind);

typedef struct shoal_device_info {
    shoal_backend backend;
    uint32_t index; /* Among its back end's devices, as in the selector "vulkan:1". */
    shoal_device_kind kind;
    uint32_t vendor_id; /* PCI identifiers, or 0. */
    uint32_t device_id;
    uint32_t compute_units; /* Multiprocessors, or 0 if the driver does not say. */
    bool has_timer;         /* The profiler needs it. */
    uint64_t memory_bytes;
    const char *name;
    const char *driver;
    uint8_t compiler_id[16];       /* Differs between drivers that cannot share compiled kernels. */
    const char *const *extensions; /* All that the driver offers. */
    size_t extension_count;
    shoal_env env;

    /* These two are set only for an open device. */
    const char *passed_over; /* Why no other device or back end was chosen, a line each. */
    bool native_algorithms;  /* Algorithms with no expression run as C on the host's threads. */
    SHOAL_RESERVED(6);
} shoal_device_info;

typedef struct shoal_device_list {
    const shoal_device_info *devices; /* The best first. */
    size_t count;
    const char *problems; /* Why a back end or device is missing, a line each, or "". */
} shoal_device_list;

/* Lists the usable devices without opening them. An empty list is not an error. */
SHOAL_API shoal_status shoal_device_list_create(shoal_device_list **list);
SHOAL_API void shoal_device_list_destroy(shoal_device_list *list);

/* For shoal_device_desc.workers: do all the work on the calling thread. */
#define SHOAL_NO_WORKERS (-1)

typedef struct shoal_device_desc {
    /* "BACKEND", "BACKEND:INDEX" or "BACKEND:PART-OF-NAME". The default is the environment
     * variable SHOAL_DEVICE, and without that the best device that opens. */
    const char *select;
    bool hardware_only; /* Fail rather than choose a software device. */

    /* Threads for transfers, compiles, native algorithms and twins, started on first need. They
     * work beside the calling thread, so the default is one less than SHOAL_THREADS, or without
     * that variable than the number of processors. */
    int32_t workers;

    /* For testing against a lesser device: features to leave off, and limits to tighten (0 keeps
     * one as it is). An alignment can only be raised, and any other limit only lowered. */
    shoal_features disabled_features;
    uint64_t limits[SHOAL_LIMIT_CAPACITY];

    /* Turns on the driver's own validation, which is slow, and receives its messages from any
     * thread until the device is closed. Opening fails if validation is not installed. */
    void (*debug)(void *user, const char *message);
    void *debug_user;

    /* Spreads processes over a machine's devices; give each its rank on the machine. Those that
     * match `select` and have the best one's kind and back end are taken in turn. */
    uint64_t rank;

    shoal_features required_features; /* Devices that lack any of these are passed over. */
    SHOAL_RESERVED(14);
} shoal_device_desc;

/* Opens a device. `desc` may be NULL. */
SHOAL_API shoal_status shoal_device_open(const shoal_device_desc *desc, shoal_device **device);

/* Gives the process-wide device, opened with the defaults by the first call, and again after it
 * is lost. Each call takes a reference, which shoal_device_close() gives back; the device itself
 * stays open for the next caller. */
SHOAL_API shoal_status shoal_device_open_shared(shoal_device **device);

/* Waits for queued work and closes the device. Its buffers, kernels and streams may still be
 * destroyed afterwards, and the driver is let go when the last of them is. */
SHOAL_API void shoal_device_close(shoal_device *device);

/* The device's description, with features and limits as it was opened. */
SHOAL_API const shoal_device_info *shoal_device_get_info(const shoal_device *device);
SHOAL_API const shoal_env *shoal_device_env(const shoal_device *device);

/* The default stream, which the device owns and any thread may use. */
SHOAL_API shoal_stream *shoal_device_stream(shoal_device *device);

typedef struct shoal_memory_usage {
    uint64_t used;        /* Bytes in live buffers and images, and in scratch memory. */
    uint64_t peak_used;   /* The most that `used` has been. */
    uint64_t held;        /* Bytes taken from the driver, staging and free space included. */
    uint64_t peak_held;   /* The most that `held` has been. */
    uint64_t allocations; /* How many times memory has been taken from the driver. */
    SHOAL_RESERVED(3);
} shoal_memory_usage;

SHOAL_API shoal_memory_usage shoal_device_memory(shoal_device *device);

#endif
