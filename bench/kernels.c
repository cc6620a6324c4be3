/* The WGSL kernels in kernels/, which the peer runs under wgpu. */
#include "bench.h"

#include <math.h>

enum { PROBES = 64 };

static shoal_kernel *make_wgsl(job *j, const char *file, const char *entry_point)
{
    return make_kernel(j, &(shoal_kernel_desc){.label = file,
                                               .source = kernel_source(file),
                                               .language = SHOAL_LANGUAGE_WGSL,
                                               .entry_point = entry_point});
}

/* An index below `length` at which a result is checked: the last, or one of a scatter. */
static uint64_t probe(uint32_t which, uint64_t length)
{
    return which == 0 ? length - 1 : noise(which) * length >> 32;
}

typedef struct sum {
    double value, magnitude;
} sum;

static void add(sum *to, double term)
{
    to->value += term;
    to->magnitude += fabs(term);
}

static bool is_near(float got, sum expected)
{
    return fabs(got - expected.value) <= 1e-4 * expected.magnitude;
}

static bool matmul(job *j)
{
    uint64_t n = (uint64_t)sqrt((double)j->size), tiles = (n + 63) / 64;
    const float *m = generate(SHOAL_F32, RANDOM, n * n, UINT32_MAX);
    shoal_view a = make_view(j, SHOAL_F32, n * n, m), b = make_view(j, SHOAL_F32, n * n, m);
    shoal_view product = make_view(j, SHOAL_F32, n * n, NULL);
    shoal_kernel *kernel = make_wgsl(j, "matmul.wgsl", NULL);
    shoal_launch launch = {.groups = {tiles, tiles},
                           SHOAL_ARGS(shoal_arg_u32("size", (uint32_t)n), shoal_arg_view("a", a),
                                      shoal_arg_view("b", b), shoal_arg_view("product", product))};
    while (next_call(j))
        must(shoal_dispatch(j->stream, kernel, &launch));

    const float *got = read_view(j, product);
    for (uint32_t i = 0; i < PROBES; i++) {
        uint64_t at = probe(i, n * n);
        sum expected = {0};
        for (uint64_t k = 0; k < n; k++)
            add(&expected, (double)m[at / n * n + k] * m[k * n + at % n]);
        if (!is_near(got[at], expected))
            return false;
    }
    return true;
}

/* A body is three coordinates and a mass. */
static double pull(const float *body, const float *other, uint64_t axis)
{
    double square = 0.01;
    for (int i = 0; i < 3; i++)
        square += pow((double)other[i] - body[i], 2);
    return ((double)other[axis] - body[axis]) * other[3] / (square * sqrt(square));
}

static bool nbody(job *j)
{
    uint64_t n = (uint64_t)sqrt((double)j->size);
    const float *host = generate(SHOAL_F32, RANDOM, 4 * n, UINT32_MAX);
    shoal_view bodies = make_view(j, SHOAL_F32, 4 * n, host);
    shoal_view accelerations = make_view(j, SHOAL_F32, 4 * n, NULL);
    shoal_kernel *kernel = make_wgsl(j, "nbody.wgsl", NULL);
    shoal_launch launch = {.threads = {n},
                           SHOAL_ARGS(shoal_arg_u32("size", (uint32_t)n),
                                      shoal_arg_view("bodies", bodies),
                                      shoal_arg_view("accelerations", accelerations))};
    while (next_call(j))
        must(shoal_dispatch(j->stream, kernel, &launch));

    const float *got = read_view(j, accelerations);
    for (uint32_t i = 0; i < PROBES; i++) {
        uint64_t body = probe(i, n), axis = i % 3;
        sum expected = {0};
        for (uint64_t other = 0; other < n; other++)
            add(&expected, pull(host + 4 * body, host + 4 * other, axis));
        if (!is_near(got[4 * body + axis], expected))
            return false;
    }
    return true;
}

static bool scan(job *j)
{
    uint64_t n = j->size, tiles = (n + 4095) / 4096;
    const uint32_t *host = generate(SHOAL_U32, RANDOM, n, UINT32_MAX);
    shoal_view values = make_view(j, SHOAL_U32, n, host),
               prefixes = make_view(j, SHOAL_U32, n, NULL);
    shoal_view tile_sums = make_view(j, SHOAL_U32, tiles, NULL);
    shoal_kernel *passes[] = {make_wgsl(j, "scan.wgsl", "sum_tiles"),
                              make_wgsl(j, "scan.wgsl", "scan_sums"),
                              make_wgsl(j, "scan.wgsl", "scan_tiles")};
    shoal_launch launch = {
        SHOAL_ARGS(shoal_arg_u32("size", (uint32_t)n), shoal_arg_view("values", values),
                   shoal_arg_view("tile_sums", tile_sums), shoal_arg_view("prefixes", prefixes))};
    while (next_call(j)) {
        for (int pass = 0; pass < 3; pass++) {
            launch.groups[0] = pass == 1 ? 1 : tiles;
            must(shoal_dispatch(j->stream, passes[pass], &launch));
        }
    }

    const uint32_t *got = read_view(j, prefixes);
    uint32_t expected = 0;
    for (uint64_t i = 0; i < n; i++) {
        expected += host[i];
        if (got[i] != expected)
            return false;
    }
    return true;
}

const work kernel_works[] = {
    {"wgsl_matmul", matmul, SIZES(1000000, 1 << 22)},
    {"wgsl_nbody", nbody, SIZES(100000000, 1ULL << 32)},
    {"wgsl_scan", scan, SIZES(1 << 20, 1 << 24)},
    {0},
};
