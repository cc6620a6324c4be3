/* The `cpu` device beside the memory's bandwidth, and calls on host streams in each place. */
#include "bench.h"

#include <string.h>

static void use_cpu(job *j)
{
    static shoal_device *cpu;
    if (!cpu)
        must(shoal_device_open(&(shoal_device_desc){.select = "cpu"}, &cpu));
    j->device = cpu;
    j->stream = shoal_device_stream(cpu);
}

/* cpu_NAME is the work NAME, on that device. */
static bool on_cpu(job *j)
{
    use_cpu(j);
    const char *name = j->name + strlen("cpu_");
    const work *same = strncmp(name, "sort", 4) == 0 ? sort_works : algorithm_works;
    while (strcmp(same->name, name) != 0)
        same++;
    j->type = same->type ? same->type : SHOAL_U32;
    j->pattern = same->pattern;
    j->variant = same->variant;
    return same->run(j);
}

/* Enough that starting the threads does not count. */
enum { READ_PASSES = 16 };

static uint64_t find_absent(const void *bytes, uint64_t first, uint64_t end)
{
    uint64_t found = 0;
    for (int absent = 0; absent < READ_PASSES; absent++)
        found += memchr((const char *)bytes + first, absent, end - first) != NULL;
    return found;
}

/* The C library's vector search for a byte that is not there, on every core. */
static bool cpu_read(job *j)
{
    use_cpu(j);
    shoal_view all = make_buffer(
        j, &(shoal_buffer_desc){.type = SHOAL_U32, .length = j->size, .host_mapped = true});
    void *memory;
    must(shoal_fill(j->stream, all, shoal_u32(UINT32_MAX)));
    must(shoal_buffer_map(all.buffer, &memory));
    uint64_t found = 0;
    for (int i = 0; i < 3; i++) {
        double start = now_us();
        found += parallel_total(j->size * sizeof(uint32_t), find_absent, memory);
        add_time((now_us() - start) / READ_PASSES);
    }
    return found == 0;
}

typedef struct arrays {
    const uint32_t *in;
    uint32_t *out;
    uint64_t length;
} arrays;

typedef shoal_status array_call(shoal_stream *host, shoal_view in, shoal_view out);

/* The work's variant is its place. The best one is first given time to learn the costs, with the
 * shared device open as it is in a program that has been running for a while. */
static arrays time_one_call(job *j, array_call *call)
{
    enum { LEARNING_CALLS = 8, LEARNING_US = 100000 };
    arrays data = {generate(SHOAL_U32, RANDOM, j->size, UINT32_MAX),
                   make_memory(j->size * sizeof(uint32_t)), j->size};
    shoal_view in = shoal_array(SHOAL_U32, data.in, j->size);
    shoal_view out = shoal_array(SHOAL_U32, data.out, j->size);
    shoal_stream *host = shoal_host_stream((shoal_place)j->variant);
    must(shoal_device_open_shared(&j->device));
    shoal_device_close(j->device);
    j->stream = shoal_device_stream(j->device);
    if (j->variant != SHOAL_PLACE_CPU)
        wake_before_timing(j);

    double end = now_us() + LEARNING_US;
    for (int i = 0; j->variant == SHOAL_PLACE_BEST && (i < LEARNING_CALLS || now_us() < end); i++)
        must(call(host, in, out));
    while (next_blocking_call())
        must(call(host, in, out));
    if (shoal_last_place() == SHOAL_PLACE_CPU)
        use_cpu(j);
    return data;
}

static uint64_t total(const void *words, uint64_t first, uint64_t end)
{
    uint64_t sum = 0;
    for (uint64_t i = first; i < end; i++)
        sum += ((const uint32_t *)words)[i];
    return sum;
}

static shoal_status call_sum(shoal_stream *host, shoal_view in, shoal_view out)
{
    return shoal_reduce(host, &(shoal_reduce_desc){.in = in, .out = shoal_slice(out, 0, 1)});
}

static bool one_call_sum(job *j)
{
    arrays data = time_one_call(j, call_sum);
    return data.out[0] == (uint32_t)parallel_total(data.length, total, data.in);
}

static shoal_status call_scan(shoal_stream *host, shoal_view in, shoal_view out)
{
    return shoal_scan(host, &(shoal_scan_desc){.in = in, .out = out});
}

static uint64_t wrong_sums(const void *user, uint64_t first, uint64_t end)
{
    const arrays *data = user;
    uint64_t wrong = 0;
    for (uint64_t i = first; i < end; i++)
        wrong += data->out[i] != (i ? data->out[i - 1] : 0) + data->in[i];
    return wrong;
}

static bool one_call_scan(job *j)
{
    arrays data = time_one_call(j, call_scan);
    return parallel_total(data.length, wrong_sums, &data) == 0;
}

static shoal_status call_sort(shoal_stream *host, shoal_view in, shoal_view out)
{
    return shoal_sort(host, &(shoal_sort_desc){.keys = in, .out_keys = out});
}

/* Comes to zero over the whole if the output rises and holds the input's keys. */
static uint64_t sort_residue(const void *user, uint64_t first, uint64_t end)
{
    const arrays *data = user;
    uint64_t residue = 0;
    for (uint64_t i = first; i < end; i++)
        residue += (uint64_t)noise(data->out[i]) - noise(data->in[i]) +
                   (i && data->out[i - 1] > data->out[i]);
    return residue;
}

static bool one_call_sort(job *j)
{
    arrays data = time_one_call(j, call_sort);
    return parallel_total(data.length, sort_residue, &data) == 0;
}

#define CPU_SIZES SIZES(1 << 16, 1 << 20, 10000019, 1 << 26)
#define ON_CPU(name, ...)                                   \
    {                                                       \
        "cpu_" name, on_cpu, __VA_ARGS__, .host_only = true \
    }

#define SWEEP SIZES(100, 1000, 10000, 100000, 1000000, 10000000, 100000000)
#define IN_PLACE(name, run, place)                              \
    {                                                           \
        name, run, SWEEP, .variant = (place), .host_only = true \
    }
#define ONE_CALL(name)                                                                      \
    IN_PLACE(#name, name, SHOAL_PLACE_BEST), IN_PLACE(#name ".cpu", name, SHOAL_PLACE_CPU), \
        IN_PLACE(#name ".device", name, SHOAL_PLACE_DEVICE)

const work host_works[] = {
    {"cpu_read", cpu_read, SIZES(1 << 28), .host_only = true},
    ON_CPU("sum", SIZES(1 << 16, 1 << 20, 10000019, 1 << 26, 1 << 28)),
    ON_CPU("scan", CPU_SIZES),
    ON_CPU("select", CPU_SIZES),
    ON_CPU("histogram", CPU_SIZES),
    ON_CPU("sort", CPU_SIZES),
    ON_CPU("sort_pairs", CPU_SIZES),
    ON_CPU("sort.f32", SIZES(10000019)),
    ON_CPU("sort.u64", SIZES(10000019)),
    ON_CPU("sort.skewed", SIZES(10000019)),
    ONE_CALL(one_call_sum),
    ONE_CALL(one_call_scan),
    ONE_CALL(one_call_sort),
    {0},
};
