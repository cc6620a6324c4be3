/* The cost of calls and transfers. */
#include "bench.h"

enum { PLAIN, MAPPED, RESOLVED };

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

static bool chain(job *j)
{
    enum { STEPS = 1000, RING = 4 };
    shoal_kernel *step = make_kernel(j, &(shoal_kernel_desc){.source = kernel_source("step.comp")});
    shoal_view ring[RING];
    for (int i = 0; i < RING; i++)
        ring[i] = make_view(j, SHOAL_U32, j->size, NULL);
    shoal_arg args[] = {shoal_arg_view("before", ring[0]), shoal_arg_view("after", ring[1])};
    if (j->variant == RESOLVED)
        must(shoal_kernel_resolve(step, args, 2));

    uint32_t steps = 0;
    for (; next_blocking_call(); steps += STEPS) {
        for (int i = 0; i < STEPS; i++) {
            args[0].view = ring[i % RING];
            args[1].view = ring[(i + 1) % RING];
            must(shoal_dispatch(
                j->stream, step,
                &(shoal_launch){.threads = {j->size}, .args = args, .arg_count = 2}));
        }
        must(shoal_finish(j->stream));
    }

    const uint32_t *result = read_view(j, ring[0]);
    for (uint64_t i = 0; i < j->size; i++)
        if (result[i] != steps)
            return false;
    return true;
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
    {"upload", upload, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"download", download, SIZES(1 << 20, 1 << 27, 1 << 28)},
    {"copy", copy, SORT_SIZES},
    {0},
};
