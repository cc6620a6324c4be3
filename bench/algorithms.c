/* The parallel algorithms, other than the sorts. */
#include "bench.h"

#include <math.h>

/* Bits of a work's variant. */
enum {
    COUNTED = 1 << 0,
    BY_MASK = 1 << 1,
    PARTITIONS = 1 << 2,
    MANY_BINS = 1 << 3,
    NO_LENGTHS = 1 << 4,
    FUSED = 1 << 5,
    WIDENS = 1 << 6,
    CUSTOM = 1 << 7,
    TO_HOST = 1 << 8,
    EXCLUSIVE = 1 << 9,
    IN_PLACE = 1 << 10,
    VALUES = 1 << 11,
    INDICES = 1 << 12,
    GREATEST = 1 << 13,
    EVEN_BINS = 1 << 14,
};

static const char affine[] = "3u * x + 1u";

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

static bool is_wide(const job *j)
{
    return j->type == SHOAL_U64 || j->type == SHOAL_F64;
}

static uint64_t bits_at(const job *j, const void *data, uint64_t i)
{
    return is_wide(j) ? ((const uint64_t *)data)[i] : ((const uint32_t *)data)[i];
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
    else if (j->variant & FUSED)
        sum->whole += 3 * bits_at(j, data, i) + 1;
    else
        sum->whole += bits_at(j, data, i);
}

static shoal_type total_type(const job *j)
{
    return j->variant & WIDENS ? SHOAL_U64 : j->type;
}

static bool is_total(const job *j, const total *sum, const void *out, uint64_t at)
{
    if (is_real(j))
        return fabs(real_at(j, out, at) - sum->real) <= sum->tolerance;
    return total_type(j) == SHOAL_U64 ? ((const uint64_t *)out)[at] == sum->whole
                                      : ((const uint32_t *)out)[at] == (uint32_t)sum->whole;
}

static bool sum(job *j)
{
    source in = make_source(j);
    shoal_scalar result = {0};
    shoal_reduce_desc desc = {.transform = j->variant & FUSED ? affine : NULL};
    if (j->variant & TO_HOST)
        desc.result = &result;
    else
        desc.out = make_view(j, total_type(j), 1, NULL);
    if (j->variant & CUSTOM) {
        desc.op = SHOAL_OP_CUSTOM;
        desc.combine = "a + b";
        desc.identity = shoal_u32(0);
    }
    while (next_call(j)) {
        desc.in = next_source(&in);
        must(shoal_reduce(j->stream, &desc));
    }
    total expected = make_total(j);
    for (uint64_t i = 0; i < j->size; i++)
        add_to(j, &expected, in.copies.host, i);
    return is_total(j, &expected, desc.result ? &result.u64 : read_view(j, desc.out), 0);
}

/* Where the least element first is, or the greatest. */
static uint64_t find_extreme(const job *j, const void *data, bool greatest)
{
    uint64_t at = 0;
    for (uint64_t i = 1; i < j->size; i++) {
        uint64_t a = greatest ? at : i, b = greatest ? i : at;
        if (is_real(j) ? real_at(j, data, a) < real_at(j, data, b)
                       : bits_at(j, data, a) < bits_at(j, data, b))
            at = i;
    }
    return at;
}

static bool min_max(job *j)
{
    source in = make_source(j);
    shoal_reduce_desc desc = {.op = SHOAL_OP_MIN_MAX, .out = make_view(j, j->type, 2, NULL)};
    while (next_call(j)) {
        desc.in = next_source(&in);
        must(shoal_reduce(j->stream, &desc));
    }
    const void *host = in.copies.host, *out = read_view(j, desc.out);
    return bits_at(j, out, 0) == bits_at(j, host, find_extreme(j, host, false)) &&
           bits_at(j, out, 1) == bits_at(j, host, find_extreme(j, host, true));
}

static bool extreme(job *j)
{
    source in = make_source(j);
    input values = j->variant & VALUES ? make_indices(j) : (input){0};
    shoal_extreme_desc desc = {.out_key = make_view(j, j->type, 1, NULL),
                               .out_value = make_view(j, SHOAL_U32, 1, NULL)};
    while (next_call(j)) {
        desc.keys = next_source(&in);
        if (j->variant & VALUES)
            desc.values = next_input(&values);
        must((j->variant & GREATEST ? shoal_argmax : shoal_argmin)(j->stream, &desc));
    }
    const void *keys = in.copies.host;
    uint64_t at = find_extreme(j, keys, j->variant & GREATEST);
    return *(const uint32_t *)read_view(j, desc.out_value) == at &&
           bits_at(j, read_view(j, desc.out_key), 0) == bits_at(j, keys, at);
}

static bool scan(job *j)
{
    source in = make_source(j);
    shoal_scan_desc desc = {.out = make_view(j, total_type(j), j->size, NULL),
                            .exclusive = j->variant & EXCLUSIVE,
                            .transform = j->variant & FUSED ? affine : NULL};
    while (next_call(j)) {
        desc.in = next_source(&in);
        if (j->variant & IN_PLACE)
            desc.out = desc.in;
        must(shoal_scan(j->stream, &desc));
    }
    if (j->variant & IN_PLACE) { /* The timed calls have scanned their own results. */
        must(shoal_write(j->stream, desc.in, in.copies.host, j->size * shoal_type_size(j->type)));
        must(shoal_scan(j->stream, &desc));
    }
    const void *sums = read_view(j, desc.out);
    total expected = make_total(j);
    for (uint64_t i = 0; i < j->size; i++) {
        total before = expected;
        add_to(j, &expected, in.copies.host, i);
        if (!is_total(j, desc.exclusive ? &before : &expected, sums, i))
            return false;
    }
    return true;
}

static bool in_lower_half(const job *j, const void *data, uint64_t i)
{
    return is_real(j) ? real_at(j, data, i) < 0
                      : bits_at(j, data, i) >> (is_wide(j) ? 63 : 31) == 0;
}

static shoal_predicate lower_half(const job *j)
{
    uint64_t middle = is_real(j) ? 0 : 1ULL << (is_wide(j) ? 63 : 31);
    return j->variant & FUSED ? (shoal_predicate){.expression = "x < 0x80000000u"}
                              : (shoal_predicate){SHOAL_COMPARE_LESS, {j->type, {middle}}};
}

static bool mask_half(job *j)
{
    source in = make_source(j);
    shoal_view out = make_view(j, SHOAL_U32, j->size, NULL);
    while (next_call(j))
        must(shoal_mask(j->stream, &(shoal_mask_desc){next_source(&in), out, lower_half(j)}));
    const uint32_t *made = read_view(j, out);
    for (uint64_t i = 0; i < j->size; i++)
        if (made[i] != in_lower_half(j, in.copies.host, i))
            return false;
    return true;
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
        desc.keep = lower_half(j);
    }
    input values;
    shoal_view origins = {0};
    if (j->variant & VALUES) {
        values = make_indices(j);
        origins = desc.out_values = make_view(j, SHOAL_U32, j->size, NULL);
    } else if (j->variant & INDICES) {
        origins = desc.out_indices = make_view(j, SHOAL_U32, j->size, NULL);
    }
    while (next_call(j)) {
        desc.in = next_source(&in);
        if (j->variant & BY_MASK)
            desc.mask = next_input(&masks);
        if (j->variant & VALUES)
            desc.values = next_input(&values);
        must((j->variant & PARTITIONS ? shoal_partition : shoal_select)(j->stream, &desc));
    }

    const void *out = read_view(j, desc.out);
    const uint32_t *places = origins.buffer ? read_view(j, origins) : NULL;
    uint64_t count = *(const uint32_t *)read_view(j, desc.out_count), kept = 0, wrong = 0;
    for (uint64_t i = 0; i < j->size; i++) {
        bool keeps = in_lower_half(j, host, i);
        uint64_t at = keeps ? kept : count + i - kept;
        if (at >= j->size)
            return false;
        bool differs = (bits_at(j, out, at) != bits_at(j, host, i)) | (places && places[at] != i);
        wrong += (keeps | !!(j->variant & PARTITIONS)) & differs;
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
    shoal_histogram_desc desc = {.out = make_view(j, SHOAL_U32, bins, NULL)};
    uint32_t mask = bins - 1, width = 1;
    if (is_real(j)) {
        mask = 0xffff0000; /* Few enough bits that no step of the binning rounds. */
        desc.lower = shoal_f32(-1);
        desc.upper = shoal_f32(1);
    } else if (j->variant & EVEN_BINS) {
        mask = UINT32_MAX;
        width = UINT32_MAX / bins; /* No power of two. */
        desc.lower = shoal_u64(0);
        desc.upper = shoal_u64((uint64_t)width * bins);
    }
    const void *host = generate(j->type, j->pattern, j->size, mask);
    source in = source_of(j, host);
    while (next_call(j)) {
        desc.in = next_source(&in);
        must(shoal_histogram(j->stream, &desc));
    }
    uint32_t *expected = make_memory((bins + 1) * sizeof *expected); /* The last is for no bin. */
    for (uint64_t i = 0; i < j->size; i++)
        expected[is_real(j) ? (uint32_t)((real_at(j, host, i) + 1) * bins / 2)
                            : (uint32_t)bits_at(j, host, i) / width]++;
    return same_bytes(read_view(j, desc.out), expected, bins * sizeof *expected);
}

static bool segmented_sum(job *j)
{
    uint32_t segments;
    const uint32_t *offsets = make_offsets(j, &segments);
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
        must(shoal_map(j->stream, &(shoal_map_desc){next_source(&in), out, affine}));
    const uint32_t *host = in.copies.host, *made = read_view(j, out);
    for (uint64_t i = 0; i < j->size; i++)
        if (made[i] != 3 * host[i] + 1)
            return false;
    return true;
}

static bool zip(job *j)
{
    input x = make_input(j), y = make_indices(j);
    shoal_view out = make_view(j, SHOAL_U32, j->size, NULL);
    while (next_call(j))
        must(shoal_zip(j->stream, &(shoal_zip_desc){next_input(&x), next_input(&y), out, "x + y"}));
    const uint32_t *host = x.host, *made = read_view(j, out);
    for (uint32_t i = 0; i < j->size; i++)
        if (made[i] != host[i] + i)
            return false;
    return true;
}

static bool gather(job *j)
{
    uint32_t *places = make_memory(j->size * sizeof *places);
    for (uint64_t i = 0; i < j->size; i++)
        places[i] = (uint32_t)(j->pattern == SORTED ? i : noise(~(uint32_t)i) % j->size);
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
    {"sum.wide", sum, SIDE_SIZES, .variant = WIDENS},
    {"sum.fused", sum, SIDE_SIZES, .variant = FUSED},
    {"sum.custom", sum, SIDE_SIZES, .variant = CUSTOM},
    {"sum.result", sum, SIDE_SIZES, .variant = TO_HOST},
    {"min_max", min_max, SIDE_SIZES},
    {"min_max.f32", min_max, SIDE_SIZES, SHOAL_F32},
    {"argmin", extreme, MAIN_SIZES},
    {"argmin.counted", extreme, SIDE_SIZES, .variant = COUNTED},
    {"argmin.f32", extreme, SIDE_SIZES, SHOAL_F32},
    {"argmin.u64", extreme, SIDE_SIZES, SHOAL_U64},
    {"argmax", extreme, SIDE_SIZES, .variant = GREATEST},
    {"argmax.sorted", extreme, SIDE_SIZES, .pattern = SORTED, .variant = GREATEST},
    {"argmax.values", extreme, SIDE_SIZES, .variant = GREATEST | VALUES},
    {"scan", scan, MAIN_SIZES},
    {"scan.counted", scan, SIDE_SIZES, .variant = COUNTED},
    {"scan.f32", scan, SIDE_SIZES, SHOAL_F32},
    {"scan.u64", scan, SIDE_SIZES, SHOAL_U64},
    {"scan.f64", scan, SIDE_SIZES, SHOAL_F64},
    {"scan.wide", scan, SIDE_SIZES, .variant = WIDENS},
    {"scan.fused", scan, SIDE_SIZES, .variant = FUSED},
    {"scan.exclusive", scan, SIDE_SIZES, .variant = EXCLUSIVE},
    {"scan.in_place", scan, SIDE_SIZES, .variant = IN_PLACE},
    {"mask", mask_half, SIDE_SIZES},
    {"select", select_half, MAIN_SIZES},
    {"select.counted", select_half, SIDE_SIZES, .variant = COUNTED},
    {"select.f32", select_half, SIDE_SIZES, SHOAL_F32},
    {"select.u64", select_half, SIDE_SIZES, SHOAL_U64},
    {"select.mask", select_half, SIDE_SIZES, .variant = BY_MASK},
    {"select.sorted", select_half, SIDE_SIZES, .pattern = SORTED},
    {"select.constant", select_half, SIDE_SIZES, .pattern = CONSTANT},
    {"select.fused", select_half, SIDE_SIZES, .variant = FUSED},
    {"select.values", select_half, SIDE_SIZES, .variant = VALUES},
    {"select.indices", select_half, SIDE_SIZES, .variant = INDICES},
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
    {"histogram.65536.skewed", histogram, SIDE_SIZES, .pattern = SKEWED, .variant = MANY_BINS},
    {"histogram.even", histogram, SIDE_SIZES, .variant = EVEN_BINS},
    {"histogram.f32", histogram, SIDE_SIZES, SHOAL_F32},
    {"segmented_sum", segmented_sum, SIDE_SIZES},
    {"segmented_sum.short", segmented_sum, SIDE_SIZES, .mean_segment = 4},
    {"segmented_sum.long", segmented_sum, SIDE_SIZES, .mean_segment = 1 << 20},
    {"map", map, SIDE_SIZES},
    {"zip", zip, SIDE_SIZES},
    {"gather", gather, SIDE_SIZES},
    {"gather.sorted", gather, SIDE_SIZES, .pattern = SORTED},
    {0},
};
