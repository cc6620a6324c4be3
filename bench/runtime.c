/* The cost of calls and transfers. */
#include "bench.h"

enum {
    PLAIN,
    MAPPED = 1,
    RESOLVED = 2,
    REPLAYED = 4,
    HOST_TIME = 8,
    PROFILER_STOPPED = 16,
    PROFILED = 32
};

static bool round_trip(job *j)
{
    shoal_kernel *count =
        make_kernel(j, &(shoal_kernel_desc){.source = kernel_source("count.comp")});
    shoal_view counter = make_buffer(
        j,
        &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1, .host_mapped = j->variant == MAPPED});
    bool right = true;
    for (uint32_t calls = 1; next_blocking_call(); calls++) {
        uint32_t value = 0;
        void *result = &value;
        must(shoal_dispatch(
            j->stream, count,
            &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_view("counter", counter))}));
        must(j->variant == MAPPED ? shoal_buffer_map(counter.buffer, &result)
                                  : shoal_read(j->stream, counter, result));
        right = right && *(const uint32_t *)result == calls;
    }
    return right;
}

enum { STEPS = 1000, RING = 4 };

static void queue_chain(job *j, shoal_kernel *step, const shoal_view *ring, shoal_arg *args)
{
    for (int i = 0; i < STEPS; i++) {
        args[0].view = ring[i % RING];
        args[1].view = ring[(i + 1) % RING];
        must(shoal_dispatch(j->stream, step,
                            &(shoal_launch){.threads = {j->size}, .args = args, .arg_count = 2}));
    }
}

static bool chain(job *j)
{
    enum { HOST_SAMPLES = 50 };
    shoal_kernel *step = make_kernel(j, &(shoal_kernel_desc){.source = kernel_source("step.comp")});
    shoal_view ring[RING];
    for (int i = 0; i < RING; i++)
        ring[i] = make_view(j, SHOAL_U32, j->size, NULL);
    shoal_arg args[] = {shoal_arg_view("before", ring[0]), shoal_arg_view("after", ring[1])};
    if (j->variant & RESOLVED)
        must(shoal_kernel_resolve(step, args, 2));
    if (j->variant & (PROFILED | PROFILER_STOPPED))
        must(shoal_profiler_start(j->stream));
    if (j->variant & PROFILER_STOPPED)
        must(shoal_profiler_stop(j->stream));
    shoal_graph *graph = NULL;
    if (j->variant & REPLAYED) {
        must(shoal_graph_begin(j->stream));
        queue_chain(j, step, ring, args);
        must(shoal_graph_end(j->stream, &graph));
    }

    uint32_t steps = 0;
    for (; j->variant & HOST_TIME ? steps < HOST_SAMPLES * STEPS : next_blocking_call();
         steps += STEPS) {
        double start = now_us();
        if (graph)
            must(shoal_graph_replay(j->stream, graph));
        else
            queue_chain(j, step, ring, args);
        must(shoal_submit(j->stream, NULL));
        if (j->variant & HOST_TIME)
            add_time(now_us() - start);
        must(shoal_finish(j->stream));
    }
    shoal_graph_destroy(graph);
    must(shoal_profiler_stop(j->stream));

    const uint32_t *result = read_view(j, ring[0]);
    for (uint64_t i = 0; i < j->size; i++)
        if (result[i] != steps)
            return false;
    return true;
}

/* One long kernel, by the wall clock or by the profiler. */
static bool long_kernel(job *j)
{
    enum { SAMPLES = 15, GROUP_SIZE = 256 };
    shoal_kernel *kernel =
        make_kernel(j, &(shoal_kernel_desc){"long", .source = kernel_source("long.comp")});
    shoal_view values = make_view(j, SHOAL_U32, GROUP_SIZE, NULL);
    shoal_launch launch = {
        .over = values,
        SHOAL_ARGS(shoal_arg_view("values", values), shoal_arg_u32("steps", (uint32_t)j->size))};
    if (j->variant & PROFILED)
        must(shoal_profiler_start(j->stream));
    for (int i = 0; i < SAMPLES; i++) {
        must(shoal_profiler_reset(j->stream));
        double start = now_us();
        must(shoal_dispatch(j->stream, kernel, &launch));
        must(shoal_finish(j->stream));
        double time = now_us() - start;
        if (j->variant & PROFILED) {
            shoal_profile *profile;
            must(shoal_profiler_collect(j->stream, &profile));
            time = (double)profile->timings[0].last_ns / 1e3;
            shoal_profile_destroy(profile);
        }
        add_time(time);
    }
    must(shoal_profiler_stop(j->stream));

    uint32_t expected = 0;
    for (uint64_t i = 0; i < SAMPLES * j->size; i++)
        expected = (expected ^ expected >> 7) * 69069 + 1;
    return *(const uint32_t *)read_view(j, values) == expected;
}

static const void *random_bytes(uint64_t size)
{
    return generate(SHOAL_U32, RANDOM, (size + 3) / 4, UINT32_MAX);
}

static bool upload(job *j)
{
    const void *host = random_bytes(j->size);
    shoal_view view = make_view(j, SHOAL_BYTES, j->size, NULL);
    while (next_blocking_call()) {
        must(shoal_write(j->stream, view, host, j->size));
        must(shoal_finish(j->stream));
    }
    return same_bytes(read_view(j, view), host, j->size);
}

static bool download(job *j)
{
    const void *expected = random_bytes(j->size);
    shoal_view view = make_view(j, SHOAL_BYTES, j->size, expected);
    void *host = make_memory(j->size);
    while (next_blocking_call())
        must(shoal_read(j->stream, view, host));
    return same_bytes(host, expected, j->size);
}

static bool copy(job *j)
{
    input in = make_input(j);
    shoal_view out = make_view(j, j->type, j->size, NULL);
    while (next_call(j))
        must(shoal_copy(j->stream, out, next_input(&in)));
    return same_bytes(read_view(j, out), in.host, j->size * shoal_type_size(j->type));
}

const work runtime_works[] = {
    {"round_trip", round_trip, SIZES(1), .fixed_size = true},
    {"round_trip.mapped", round_trip, SIZES(1), .fixed_size = true, .variant = MAPPED},
    {"chain_1000", chain, SIZES(256), .fixed_size = true},
    {"chain_1000.prebuilt", chain, SIZES(256), .fixed_size = true, .variant = RESOLVED},
    {"chain_1000.host", chain, SIZES(256), .fixed_size = true, .variant = HOST_TIME},
    {"chain_1000.profiler_off", chain, SIZES(256), .fixed_size = true,
     .variant = HOST_TIME | PROFILER_STOPPED},
    {"chain_1000.profiled", chain, SIZES(256), .fixed_size = true, .variant = PROFILED},
    {"replay_1000", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED},
    {"replay_1000.host", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED | HOST_TIME},
    {"long_kernel", long_kernel, SIZES(500000)},
    {"long_kernel.profiled", long_kernel, SIZES(500000), .variant = PROFILED},
    {"upload", upload, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"download", download, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"copy", copy, SORT_SIZES},
    {0},
};
