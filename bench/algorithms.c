/* The parallel algorithms, other than the sorts. */
#include "bench.h"

#include <math.h>

/* Bits of a work's variant. */
enum { COUNTED = 1, BY_MASK = 2, PARTITIONS = 4, MANY_BINS = 8, NO_LENGTHS = 16 };

enum { MEAN_SEGMENT = 256 };

/* An input on the device, with the count that it is used with, if any. */
typedef struct source {
    input copies;
    shoal_view count;
} source;

static source source_of(job *j, const void *host)
{
    source made = {make_input_from(j, j->type, j->size, host)};
    if (j->variant & COUNTED)
        made.count = make_view(j, SHOAL_U32, 1, &(uint32_t){(uint32_t)j->size});
    return made;
}

static source make_source(job *j)
{
    return source_of(j, generate(j->type, j->pattern, j->size, UINT32_MAX));
}

static shoal_view next_source(source *from)
{
    shoal_view view = next_input(&from->copies);
    return from->count.buffer ? shoal_counted(view, from->count) : view;
}

static bool is_real(const job *j)
{
    return j->type == SHOAL_F32 || j->type == SHOAL_F64;
}

static uint64_t bits_at(const job *j, const void *data, uint64_t i)
{
    return shoal_type_size(j->type) == 8 ? ((const uint64_t *)data)[i]
                                         : ((const uint32_t *)data)[i];
}

static double real_at(const job *j, const void *data, uint64_t i)
{
    return j->type == SHOAL_F64 ? ((const double *)data)[i] : ((const float *)data)[i];
}

/* A running total. Sums of n floats in [-1, 1) wander as far as sqrt(n), and their rounding errors
 * with them. */
typedef struct total {
    uint64_t whole;
    double real, tolerance;
} total;

static total make_total(const job *j)
{
    return (total){.tolerance = (j->type == SHOAL_F32 ? 5e-5 : 1e-11) * sqrt((double)j->size)};
}

static void add_to(const job *j, total *sum, const void *data, uint64_t i)
{
    if (is_real(j))
        sum->real += real_at(j, data, i);
    else
        sum->whole += bits_at(j, data, i);
}

static bool is_total(const job *j, const total *sum, const void *out, uint64_t at)
{
    if (is_real(j))
        return fabs(real_at(j, out, at) - sum->real) <= sum->tolerance;
    return bits_at(j, out, at) == (j->type == SHOAL_U64 ? sum->whole : (uint32_t)sum->whole);
}

static bool sum(job *j)
{
    source in = make_source(j);
    shoal_view out = make_view(j, j->type, 1, NULL);
    while (next_call(j))
        must(shoal_reduce(j->stream, &(shoal_reduce_desc){.in = next_source(&in), .out = out}));
    total expected = make_total(j);
    for (uint64_t i = 0; i < j->size; i++)
        add_to(j, &expected, in.copies.host, i);
    return is_total(j, &expected, read_view(j, out), 0);
}

static bool argmin(job *j)
{
    source in = make_source(j);
    shoal_extreme_desc desc = {.out_key = make_view(j, j->type, 1, NULL),
                               .out_value = make_view(j, SHOAL_U32, 1, NULL)};
    while (next_call(j)) {
        desc.keys = next_source(&in);
        must(shoal_argmin(j->stream, &desc));
    }
    const void *keys = in.copies.host;
    uint64_t at = 0;
    for (uint64_t i = 1; i < j->size; i++)
        if (is_real(j) ? real_at(j, keys, i) < real_at(j, keys, at)
                       : bits_at(j, keys, i) < bits_at(j, keys, at))
            at = i;
    return *(const uint32_t *)read_view(j, desc.out_value) == at &&
           bits_at(j, read_view(j, desc.out_key), 0) == bits_at(j, keys, at);
}

static bool scan(job *j)
{
    source in = make_source(j);
    shoal_view out = make_view(j, j->type, j->size, NULL);
    while (next_call(j))
        must(shoal_scan(j->stream, &(shoal_scan_desc){.in = next_source(&in), .out = out}));
    const void *sums = read_view(j, out);
    total expected = make_total(j);
    for (uint64_t i = 0; i < j->size; i++) {
        add_to(j, &expected, in.copies.host, i);
        if (!is_total(j, &expected, sums, i))
            return false;
    }
    return true;
}

static bool in_lower_half(const job *j, const void *data, uint64_t i)
{
    return is_real(j) ? real_at(j, data, i) < 0
                      : bits_at(j, data, i) >> (8 * shoal_type_size(j->type) - 1) == 0;
}

static bool select_half(job *j)
{
    source in = make_source(j);
    const void *host = in.copies.host;
    shoal_select_desc desc = {.out = make_view(j, j->type, j->size, NULL),
                              .out_count = make_view(j, SHOAL_U32, 1, NULL)};
    input masks;
    if (j->variant & BY_MASK) {
        uint32_t *mask = make_memory(j->size * sizeof *mask);
        for (uint64_t i = 0; i < j->size; i++)
            mask[i] = in_lower_half(j, host, i);
        masks = make_input_from(j, SHOAL_U32, j->size, mask);
    } else {
        uint64_t middle = is_real(j) ? 0 : 1ULL << (8 * shoal_type_size(j->type) - 1);
        desc.keep = (shoal_predicate){SHOAL_COMPARE_LESS, {j->type, {middle}}};
    }
    while (next_call(j)) {
        desc.in = next_source(&in);
        if (j->variant & BY_MASK)
            desc.mask = next_input(&masks);
        must((j->variant & PARTITIONS ? shoal_partition : shoal_select)(j->stream, &desc));
    }

    const void *out = read_view(j, desc.out);
    uint64_t count = *(const uint32_t *)read_view(j, desc.out_count), kept = 0, wrong = 0;
    for (uint64_t i = 0; i < j->size; i++) {
        bool keeps = in_lower_half(j, host, i);
        uint64_t at = keeps ? kept : count + i - kept;
        if (at >= j->size)
            return false;
        wrong +=
            (keeps | !!(j->variant & PARTITIONS)) & (bits_at(j, out, at) != bits_at(j, host, i));
        kept += keeps;
    }
    return wrong == 0 && kept == count;
}

static bool run_length(job *j)
{
    source in = make_source(j);
    shoal_view out = make_view(j, SHOAL_U32, j->size, NULL),
               count = make_view(j, SHOAL_U32, 1, NULL);
    shoal_view lengths = make_view(j, SHOAL_U32, j->size, NULL);
    while (next_call(j)) {
        shoal_view next = next_source(&in);
        must(
            j->variant & NO_LENGTHS
                ? shoal_unique(j->stream, &(shoal_unique_desc){next, out, count})
                : shoal_run_length(j->stream, &(shoal_run_length_desc){next, out, lengths, count}));
    }

    const uint32_t *host = in.copies.host, *firsts = read_view(j, shoal_counted(out, count));
    const uint32_t *sizes = read_view(j, shoal_counted(lengths, count));
    uint64_t runs = 0;
    for (uint64_t start = 0, end = 0; start < j->size; start = end, runs++) {
        while (end < j->size && host[end] == host[start])
            end++;
        if (firsts[runs] != host[start] ||
            (!(j->variant & NO_LENGTHS) && sizes[runs] != end - start))
            return false;
    }
    return *(const uint32_t *)read_view(j, count) == runs;
}

static bool histogram(job *j)
{
    uint32_t bins = j->variant & MANY_BINS ? 65536 : 256;
    const uint32_t *host = generate(SHOAL_U32, j->pattern, j->size, bins - 1);
    source in = source_of(j, host);
    shoal_view out = make_view(j, SHOAL_U32, bins, NULL);
    while (next_call(j))
        must(shoal_histogram(j->stream, &(shoal_histogram_desc){next_source(&in), out}));
    uint32_t *expected = make_memory(bins * sizeof *expected);
    for (uint64_t i = 0; i < j->size; i++)
        expected[host[i]]++;
    return same_bytes(read_view(j, out), expected, bins * sizeof *expected);
}

static bool segmented_sum(job *j)
{
    uint32_t segments = j->size < MEAN_SEGMENT ? 1 : (uint32_t)(j->size / MEAN_SEGMENT);
    uint32_t *offsets = make_memory((segments + 1) * sizeof *offsets);
    for (uint32_t s = 1; s < segments; s++)
        offsets[s] = s * MEAN_SEGMENT + noise(s) % MEAN_SEGMENT;
    offsets[segments] = (uint32_t)j->size;
    source in = make_source(j);
    shoal_reduce_desc desc = {.out = make_view(j, SHOAL_U32, segments, NULL),
                              .offsets = make_view(j, SHOAL_U32, segments + 1, offsets)};
    while (next_call(j)) {
        desc.in = next_source(&in);
        must(shoal_reduce(j->stream, &desc));
    }
    const void *sums = read_view(j, desc.out);
    for (uint32_t s = 0; s < segments; s++) {
        total expected = make_total(j);
        for (uint32_t i = offsets[s]; i < offsets[s + 1]; i++)
            add_to(j, &expected, in.copies.host, i);
        if (!is_total(j, &expected, sums, s))
            return false;
    }
    return true;
}

static bool map(job *j)
{
    source in = make_source(j);
    shoal_view out = make_view(j, SHOAL_U32, j->size, NULL);
    while (next_call(j))
        must(shoal_map(j->stream, &(shoal_map_desc){next_source(&in), out, "3u * x + 1u"}));
    const uint32_t *host = in.copies.host, *made = read_view(j, out);
    for (uint64_t i = 0; i < j->size; i++)
        if (made[i] != 3 * host[i] + 1)
            return false;
    return true;
}

static bool gather(job *j)
{
    uint32_t *places = make_memory(j->size * sizeof *places);
    for (uint64_t i = 0; i < j->size; i++)
        places[i] = (uint32_t)(noise(~(uint32_t)i) % j->size);
    input in = make_input(j), indices = make_input_from(j, SHOAL_U32, j->size, places);
    shoal_view out = make_view(j, SHOAL_U32, j->size, NULL);
    while (next_call(j))
        must(shoal_gather(j->stream,
                          &(shoal_gather_desc){next_input(&in), next_input(&indices), out}));
    const uint32_t *host = in.host, *made = read_view(j, out);
    for (uint64_t i = 0; i < j->size; i++)
        if (made[i] != host[places[i]])
            return false;
    return true;
}

const work algorithm_works[] = {
    {"sum", sum, MAIN_SIZES},
    {"sum.counted", sum, SIDE_SIZES, .variant = COUNTED},
    {"sum.f32", sum, SIDE_SIZES, SHOAL_F32},
    {"sum.u64", sum, SIDE_SIZES, SHOAL_U64},
    {"sum.f64", sum, SIDE_SIZES, SHOAL_F64},
    {"argmin", argmin, MAIN_SIZES},
    {"argmin.counted", argmin, SIDE_SIZES, .variant = COUNTED},
    {"argmin.f32", argmin, SIDE_SIZES, SHOAL_F32},
    {"argmin.u64", argmin, SIDE_SIZES, SHOAL_U64},
    {"scan", scan, MAIN_SIZES},
    {"scan.counted", scan, SIDE_SIZES, .variant = COUNTED},
    {"scan.f32", scan, SIDE_SIZES, SHOAL_F32},
    {"scan.u64", scan, SIDE_SIZES, SHOAL_U64},
    {"scan.f64", scan, SIDE_SIZES, SHOAL_F64},
    {"select", select_half, MAIN_SIZES},
    {"select.counted", select_half, SIDE_SIZES, .variant = COUNTED},
    {"select.f32", select_half, SIDE_SIZES, SHOAL_F32},
    {"select.u64", select_half, SIDE_SIZES, SHOAL_U64},
    {"select.mask", select_half, SIDE_SIZES, .variant = BY_MASK},
    {"select.sorted", select_half, SIDE_SIZES, .pattern = SORTED},
    {"select.constant", select_half, SIDE_SIZES, .pattern = CONSTANT},
    {"partition", select_half, SIDE_SIZES, .variant = PARTITIONS},
    {"unique", run_length, SIDE_SIZES, .pattern = RUNS, .variant = NO_LENGTHS},
    {"run_length", run_length, MAIN_SIZES, .pattern = RUNS},
    {"run_length.counted", run_length, SIDE_SIZES, .pattern = RUNS, .variant = COUNTED},
    {"run_length.random", run_length, SIDE_SIZES},
    {"run_length.constant", run_length, SIDE_SIZES, .pattern = CONSTANT},
    {"histogram", histogram, MAIN_SIZES, .pattern = RUNS},
    {"histogram.counted", histogram, SIDE_SIZES, .pattern = RUNS, .variant = COUNTED},
    {"histogram.random", histogram, SIDE_SIZES},
    {"histogram.skewed", histogram, SIDE_SIZES, .pattern = SKEWED},
    {"histogram.constant", histogram, SIDE_SIZES, .pattern = CONSTANT},
    {"histogram.65536", histogram, SIDE_SIZES, .variant = MANY_BINS},
    {"segmented_sum", segmented_sum, SIDE_SIZES},
    {"map", map, SIDE_SIZES},
    {"gather", gather, SIDE_SIZES},
    {0},
};
