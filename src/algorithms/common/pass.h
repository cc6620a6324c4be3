/* One dispatch of an algorithm's kernel: how it reaches its views and counts. This is the host's
 * half of pass.glsl. */
#ifndef SHOAL_ALGORITHMS_PASS_H
#define SHOAL_ALGORITHMS_PASS_H

#include "algorithms/common/checks.h"
#include "runtime/builtin.h"
#include "runtime/stream.h"

/* Bits of shoal_device.forced_strategies, with which tests reach every path on one device. */
enum {
    FORCE_SINGLE_PASS = 1 << 0,  /* Workgroups wait for each other within a dispatch. */
    FORCE_FALLBACK = 1 << 1,     /* As well, they run last first and do each other's work. */
    FORCE_MULTI_PASS = 1 << 2,   /* No workgroup waits for another. */
    FORCE_NO_SUBGROUPS = 1 << 3, /* As on a device without them. */
    FORCE_ADDRESSES = 1 << 4,    /* Where the device has them, as for a view too long to bind. */
    FORCE_LARGE_TILES = 1 << 5   /* The tuning for long inputs, whatever the length. */
};

static inline bool is_forced(const shoal_device *device, unsigned strategies)
{
    return (device->forced_strategies & strategies) != 0;
}

/* The width of the full subgroups that kernels are compiled for, or 0 to use none. */
uint32_t pass_subgroup_size(const shoal_device *device);

/* The largest workgroup up to `wanted`, a power of two of at least 128, that the device allows. */
uint32_t pass_threads(const shoal_device *device, uint32_t wanted);

/* The device's multiprocessors, or a guess at them. */
uint32_t pass_compute_units(const shoal_device *device);

/* A shader's options start with these, which pass_run() fills in. */
#define PASS_OPTIONS "THREADS", "SUBGROUP_SIZE", "BY_ADDRESS", "COUNTS"

enum {
    PASS_OWN_OPTIONS = BUILTIN_MAX_OPTIONS - 4,
    PASS_VIEWS = 7,
    PASS_LENGTHS = 2,
    PASS_ARGUMENT_BYTES = 56
};

typedef struct pass {
    const builtin_shader *shader;
    const char *user_code;
    uint32_t options[PASS_OWN_OPTIONS]; /* Those after PASS_OPTIONS. */
    uint32_t threads;
    uint64_t groups;

    /* By slot, exactly those that the shader declares. Any that is not read_only counts as written
     * when it is reached by address. A view's count is not looked at here. */
    shoal_view views[PASS_VIEWS];

    /* The views whose lengths live_length(0) and live_length(1) give. They need not be bound. */
    shoal_view lengths[PASS_LENGTHS];

    /* The counts among those are to be reported if they are past their views. Set this in one pass
     * of a call, which has at least one group and calls check_counts(). */
    bool checks_counts;

    /* The shader's ARGUMENTS, as std430 lays them out from a multiple of 8 bytes. */
    const void *arguments;
    size_t argument_size;
} pass;

/* How many more views the pass has storage bindings for. It is negative if there are too many. */
int pass_spare_bindings(const shoal_device *device, const pass *work);

/* The longest view, in bytes, that a pass can reach at any offset. */
uint64_t pass_reach(const shoal_device *device);

/* Records the dispatch, inside a bracket. Views are bound if they all can be, else reached by
 * address, else refused. */
shoal_status pass_run(shoal_stream *stream, const pass *work);

/* Closes the bracket of a public function, and puts its name before any message. */
shoal_status algorithm_end(shoal_stream *stream, const char *function, shoal_status status);

#endif
