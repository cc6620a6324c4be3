/* The cost of calls and transfers. */
#include "bench.h"

enum {
    PLAIN,
    MAPPED = 1,
    RESOLVED = 2,
    REPLAYED = 4,
    HOST_TIME = 8,
    PROFILER_STOPPED = 16,
    PROFILED = 32,
    INDIRECT = 64,
    COUNTED = 128,
    SET = 256,
    SWAPPED = 512,
    RECORDED = 1024,
    ASYNC = 2048,
    UNINITIALIZED = 4096,
    WITH_DATA = 8192,
    RESIZED = 16384,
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

typedef struct links {
    shoal_kernel *step;
    shoal_view ring[RING];
    shoal_arg args[3];
    shoal_launch launch;
} links;

static void make_links(job *j, links *l)
{
    const char *source = kernel_source(j->variant & SET ? "step_by.comp" : "step.comp");
    *l = (links){make_kernel(j, &(shoal_kernel_desc){.source = source}),
                 .launch = {.args = l->args, .arg_count = j->variant & SET ? 3 : 2}};
    for (int i = 0; i < RING; i++)
        l->ring[i] = make_view(j, SHOAL_U32, j->size, NULL);
    l->args[0] = shoal_arg_view("before", l->ring[0]);
    l->args[1] = shoal_arg_view("after", l->ring[1]);
    l->args[2] = shoal_arg_u32("amount", 0);
    if (j->variant & RESOLVED)
        must(shoal_kernel_resolve(l->step, l->args, l->launch.arg_count));
    if (j->variant & INDIRECT)
        l->launch.indirect = make_view(j, SHOAL_U32, 3, (uint32_t[]){1, 1, 1});
    else if (j->variant & COUNTED)
        l->launch.over =
            shoal_counted(l->ring[0], make_view(j, SHOAL_U32, 1, &(uint32_t){(uint32_t)j->size}));
    else
        l->launch.threads[0] = j->size;
}

static void queue_chain(job *j, links *l)
{
    for (int i = 0; i < STEPS; i++) {
        l->args[0].view = l->ring[i % RING];
        l->args[1].view = l->ring[(i + 1) % RING];
        must(shoal_dispatch(j->stream, l->step, &l->launch));
    }
}

/* Records the chain if need be, changes the graph as the variant says, and replays it. */
static void replay_chain(job *j, links *l, shoal_graph **graph)
{
    if (!*graph || j->variant & RECORDED) {
        shoal_graph_destroy(*graph);
        must(shoal_graph_begin(j->stream));
        queue_chain(j, l);
        must(shoal_graph_end(j->stream, graph));
    }
    if (j->variant & SET)
        must(shoal_graph_set(*graph, NULL, shoal_arg_u32("amount", 1)));
    if (j->variant & SWAPPED)
        must(shoal_graph_swap(*graph, l->ring[1].buffer, l->ring[3].buffer));
    must(shoal_graph_replay(j->stream, *graph));
}

static bool chain(job *j)
{
    enum { HOST_SAMPLES = 50 };
    links l;
    make_links(j, &l);
    if (j->variant & (PROFILED | PROFILER_STOPPED))
        must(shoal_profiler_start(j->stream));
    if (j->variant & PROFILER_STOPPED)
        must(shoal_profiler_stop(j->stream));

    shoal_graph *graph = NULL;
    uint32_t steps = 0;
    for (; j->variant & HOST_TIME ? steps < HOST_SAMPLES * STEPS : next_blocking_call();
         steps += STEPS) {
        double start = now_us();
        if (j->variant & REPLAYED)
            replay_chain(j, &l, &graph);
        else
            queue_chain(j, &l);
        must(shoal_submit(j->stream, NULL));
        if (j->variant & HOST_TIME)
            add_time(now_us() - start);
        must(shoal_finish(j->stream));
    }
    shoal_graph_destroy(graph);
    must(shoal_profiler_stop(j->stream));

    const uint32_t *result = read_view(j, l.ring[0]);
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
    while (j->variant & ASYNC ? next_call(j) : next_blocking_call())
        must((j->variant & ASYNC ? shoal_read_async : shoal_read)(j->stream, view, host));
    return same_bytes(host, expected, j->size);
}

enum { UP, DOWN };

static bool convert(job *j)
{
    const float *floats = generate(SHOAL_F32, RANDOM, j->size, UINT32_MAX);
    double *doubles = make_memory(j->size * sizeof *doubles),
           *back = make_memory(j->size * sizeof *back);
    for (uint64_t i = 0; i < j->size; i++)
        doubles[i] = floats[i];
    shoal_view view = make_view(j, SHOAL_F32, j->size, j->variant == DOWN ? floats : NULL);
    while (next_blocking_call()) {
        must(j->variant == DOWN ? shoal_read_f64(j->stream, view, back)
                                : shoal_write_f64(j->stream, view, doubles, j->size));
        must(shoal_finish(j->stream));
    }
    return j->variant == DOWN ? same_bytes(back, doubles, j->size * sizeof *back)
                              : same_bytes(read_view(j, view), floats, j->size * sizeof *floats);
}

/* The variant is how many bytes the output is shifted by. */
static bool copy(job *j)
{
    input in = make_input(j);
    uint64_t size = j->size * sizeof(uint32_t), shift = (uint64_t)j->variant;
    shoal_view room = shoal_cast(make_view(j, SHOAL_U32, j->size + 1, NULL), SHOAL_BYTES);
    shoal_view out = shoal_slice(room, shift, size);
    while (next_call(j))
        must(shoal_copy(j->stream, out, next_input(&in)));
    return same_bytes(read_view(j, out), in.host, size);
}

static bool fill(job *j)
{
    shoal_scalar value = {j->type, {0x0123456789abcdef}};
    shoal_view out = make_view(j, j->type, j->size, NULL);
    wake_before_timing(j);
    while (next_call(j))
        must(shoal_fill(j->stream, out, value));
    const char *made = read_view(j, out);
    size_t size = shoal_type_size(j->type);
    return same_bytes(made, &value.u64, size) &&
           same_bytes(made, made + size, (j->size - 1) * size);
}

/* Each call destroys the buffer of the one before. */
static bool create(job *j)
{
    uint64_t size = j->size * sizeof(uint32_t);
    const void *contents = j->variant & WITH_DATA ? random_bytes(size) : make_memory(size);
    shoal_buffer_desc desc = {.type = SHOAL_U32,
                              .length = j->variant & RESIZED ? j->size / 2 : j->size,
                              .data = j->variant & WITH_DATA ? contents : NULL,
                              .uninitialized = j->variant & UNINITIALIZED};
    shoal_buffer *buffer = NULL;
    while (next_call(j)) {
        shoal_buffer_destroy(buffer);
        must(shoal_buffer_create(j->device, &desc, &buffer));
        if (j->variant & RESIZED)
            must(shoal_buffer_resize(j->stream, buffer, j->size));
    }
    bool right =
        desc.uninitialized || same_bytes(read_view(j, shoal_buffer_view(buffer)), contents, size);
    shoal_buffer_destroy(buffer);
    return right;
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
    {"chain_1000.indirect", chain, SIZES(256), .fixed_size = true, .variant = INDIRECT},
    {"chain_1000.over_count", chain, SIZES(256), .fixed_size = true, .variant = COUNTED},
    {"replay_1000", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED},
    {"replay_1000.host", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED | HOST_TIME},
    {"replay_1000.set", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED | SET},
    {"replay_1000.swap", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED | SWAPPED},
    {"replay_1000.record", chain, SIZES(256), .fixed_size = true, .variant = REPLAYED | RECORDED},
    {"long_kernel", long_kernel, SIZES(500000)},
    {"long_kernel.profiled", long_kernel, SIZES(500000), .variant = PROFILED},
    {"upload", upload, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"download", download, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"download.async", download, SIZES(1 << 20, 1 << 27), .variant = ASYNC},
    {"upload_doubles", convert, SIDE_SIZES, .variant = UP},
    {"download_doubles", convert, SIDE_SIZES, .variant = DOWN},
    {"copy", copy, SORT_SIZES},
    {"copy.word_shift", copy, SIDE_SIZES, .variant = 4},
    {"copy.byte_shift", copy, SIDE_SIZES, .variant = 1},
    {"fill", fill, SIDE_SIZES},
    {"fill.u8", fill, SIDE_SIZES, SHOAL_U8},
    {"fill.u64", fill, SIDE_SIZES, SHOAL_U64},
    {"create", create, SIDE_SIZES},
    {"create.uninitialized", create, SIDE_SIZES, .variant = UNINITIALIZED},
    {"create.data", create, SIDE_SIZES, .variant = WITH_DATA},
    {"create.resize", create, SIDE_SIZES, .variant = RESIZED},
    {0},
};
