/* The sorts. All are out of place, so that every call has the same input. */
#include "bench.h"

enum { COUNTED = 1 << 0, VALUES = 1 << 1, INDICES = 1 << 2, SEGMENTS = 1 << 3 };
enum { MEAN_SEGMENT = 256 };

typedef struct result {
    shoal_type type;
    const void *in, *out;
    const uint32_t *origins; /* The sorted values, or NULL. */
    const uint32_t *offsets;
    uint64_t length;
} result;

static uint64_t bits_at(const result *r, const void *keys, uint64_t i)
{
    bool is_wide = r->type == SHOAL_U64 || r->type == SHOAL_F64;
    return is_wide ? ((const uint64_t *)keys)[i] : ((const uint32_t *)keys)[i];
}

static bool is_less(const result *r, uint64_t a, uint64_t b)
{
    if (r->type == SHOAL_F32)
        return ((const float *)r->out)[a] < ((const float *)r->out)[b];
    if (r->type == SHOAL_F64)
        return ((const double *)r->out)[a] < ((const double *)r->out)[b];
    return bits_at(r, r->out, a) < bits_at(r, r->out, b);
}

static uint64_t digest(uint64_t bits)
{
    bits = (bits + 1) * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
}

/* Adds up to zero over a range whose input and output hold the same keys. */
static uint64_t difference(const void *user, uint64_t first, uint64_t end)
{
    const result *r = user;
    uint64_t sum = 0;
    for (uint64_t i = first; i < end; i++)
        sum += digest(bits_at(r, r->in, i)) - digest(bits_at(r, r->out, i));
    return sum;
}

/* Counts neighbours out of order, and values that have left their key or overtaken an equal one. */
static uint64_t misplaced(const void *user, uint64_t first, uint64_t end)
{
    const result *r = user;
    uint64_t count = 0;
    for (uint64_t i = first; i < end; i++) {
        count += i > 0 && is_less(r, i, i - 1);
        if (!r->origins)
            continue;
        uint32_t origin = r->origins[i];
        count += origin >= r->length || bits_at(r, r->in, origin) != bits_at(r, r->out, i);
        count += i > 0 && !is_less(r, i - 1, i) && r->origins[i - 1] >= origin;
    }
    return count;
}

static uint64_t wrong_segments(const void *user, uint64_t first, uint64_t end)
{
    const result *r = user;
    uint64_t count = 0;
    for (uint64_t s = first; s < end; s++)
        count += difference(r, r->offsets[s], r->offsets[s + 1]) != 0 ||
                 misplaced(r, r->offsets[s] + 1, r->offsets[s + 1]) != 0;
    return count;
}

static const uint32_t *make_offsets(uint64_t length, uint64_t segments)
{
    uint32_t *offsets = make_memory((segments + 1) * sizeof *offsets);
    for (uint32_t s = 1; s < segments; s++)
        offsets[s] = s * MEAN_SEGMENT + noise(s) % MEAN_SEGMENT;
    offsets[segments] = (uint32_t)length;
    return offsets;
}

static input make_indices(job *j)
{
    uint32_t *indices = make_memory(j->size * sizeof *indices);
    for (uint64_t i = 0; i < j->size; i++)
        indices[i] = (uint32_t)i;
    return make_input_from(j, SHOAL_U32, j->size, indices);
}

static bool sort(job *j)
{
    uint64_t segments = j->size < MEAN_SEGMENT ? 1 : j->size / MEAN_SEGMENT;
    input keys = make_input(j), values = {0};
    result r = {j->type, keys.host, .length = j->size};
    shoal_view count = make_view(j, SHOAL_U32, 1, &(uint32_t){(uint32_t)j->size}), origins = {0};
    shoal_sort_desc desc = {.out_keys = make_view(j, j->type, j->size, NULL)};
    if (j->variant & VALUES) {
        values = make_indices(j);
        origins = desc.out_values = make_view(j, SHOAL_U32, j->size, NULL);
    } else if (j->variant & INDICES) {
        origins = desc.out_indices = make_view(j, SHOAL_U32, j->size, NULL);
    } else if (j->variant & SEGMENTS) {
        r.offsets = make_offsets(j->size, segments);
        desc.offsets = make_view(j, SHOAL_U32, segments + 1, r.offsets);
    }

    while (next_call(j)) {
        desc.keys = next_input(&keys);
        if (j->variant & COUNTED)
            desc.keys = shoal_counted(desc.keys, count);
        if (j->variant & VALUES)
            desc.values = next_input(&values);
        must(shoal_sort(j->stream, &desc));
    }

    r.out = read_view(j, desc.out_keys);
    r.origins = origins.buffer ? read_view(j, origins) : NULL;
    if (r.offsets)
        return parallel_total(segments, wrong_segments, &r) == 0;
    return parallel_total(j->size, difference, &r) == 0 &&
           parallel_total(j->size, misplaced, &r) == 0;
}

const work sort_works[] = {
    {"sort", sort, SORT_SIZES},
    {"sort.counted", sort, SIDE_SIZES, .variant = COUNTED},
    {"sort.f32", sort, SIDE_SIZES, SHOAL_F32},
    {"sort.u64", sort, SIDE_SIZES, SHOAL_U64},
    {"sort.f64", sort, SIDE_SIZES, SHOAL_F64},
    {"sort.skewed", sort, SIDE_SIZES, .pattern = SKEWED},
    {"sort.sorted", sort, SIDE_SIZES, .pattern = SORTED},
    {"sort.constant", sort, SIDE_SIZES, .pattern = CONSTANT},
    {"sort_pairs", sort, SORT_SIZES, .variant = VALUES},
    {"sort_pairs.counted", sort, SIDE_SIZES, .variant = VALUES | COUNTED},
    {"sort_pairs.indices", sort, SIDE_SIZES, .variant = INDICES},
    {"sort_pairs.u64", sort, SIDE_SIZES, SHOAL_U64, .variant = VALUES},
    {"sort_pairs.skewed", sort, SIDE_SIZES, .pattern = SKEWED, .variant = VALUES},
    {"segmented_sort", sort, SIDE_SIZES, .variant = SEGMENTS},
    {0},
};
