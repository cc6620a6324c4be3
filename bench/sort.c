/* The sorts. Every call has the same input, so one that sorts in place first copies it. */
#include "bench.h"

enum {
    COUNTED = 1 << 0,
    VALUES = 1 << 1,
    INDICES = 1 << 2,
    SEGMENTS = 1 << 3,
    IN_PLACE = 1 << 4,
    DESCENDING = 1 << 5,
    HIGH_BITS = 1 << 6,
};

typedef struct result {
    shoal_type type;
    const void *in, *out;
    const uint32_t *origins; /* The sorted values, or NULL. */
    const uint32_t *offsets;
    uint64_t length;
    bool descending;
    uint32_t first_bit;
} result;

static uint64_t bits_at(const result *r, const void *keys, uint64_t i)
{
    bool is_wide = r->type == SHOAL_U64 || r->type == SHOAL_F64;
    return is_wide ? ((const uint64_t *)keys)[i] : ((const uint32_t *)keys)[i];
}

static bool precedes(const result *r, uint64_t first, uint64_t second)
{
    uint64_t a = r->descending ? second : first, b = r->descending ? first : second;
    if (r->type == SHOAL_F32)
        return ((const float *)r->out)[a] < ((const float *)r->out)[b];
    if (r->type == SHOAL_F64)
        return ((const double *)r->out)[a] < ((const double *)r->out)[b];
    return bits_at(r, r->out, a) >> r->first_bit < bits_at(r, r->out, b) >> r->first_bit;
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
        count += i > 0 && precedes(r, i, i - 1);
        if (!r->origins)
            continue;
        uint32_t origin = r->origins[i];
        count += origin >= r->length || bits_at(r, r->in, origin) != bits_at(r, r->out, i);
        count += i > 0 && !precedes(r, i - 1, i) && r->origins[i - 1] >= origin;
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

static bool is_sorted(const result *r)
{
    return parallel_total(r->length, difference, r) == 0 &&
           parallel_total(r->length, misplaced, r) == 0;
}

static bool sort(job *j)
{
    uint32_t segments = 0;
    input keys = make_input(j), values = {0};
    result r = {j->type, keys.host, .length = j->size, .descending = j->variant & DESCENDING,
                .first_bit = j->variant & HIGH_BITS ? 16 : 0};
    shoal_view count = make_view(j, SHOAL_U32, 1, &(uint32_t){(uint32_t)j->size}), origins = {0};
    shoal_sort_desc desc = {.out_keys = make_view(j, j->type, j->size, NULL),
                            .descending = r.descending,
                            .first_bit = r.first_bit};
    if (j->variant & VALUES) {
        values = make_indices(j);
        origins = desc.out_values = make_view(j, SHOAL_U32, j->size, NULL);
    } else if (j->variant & INDICES) {
        origins = desc.out_indices = make_view(j, SHOAL_U32, j->size, NULL);
    } else if (j->variant & SEGMENTS) {
        r.offsets = make_offsets(j, &segments);
        desc.offsets = make_view(j, SHOAL_U32, segments + 1, r.offsets);
    }

    while (next_call(j)) {
        desc.keys = next_input(&keys);
        if (j->variant & IN_PLACE) {
            must(shoal_copy(j->stream, desc.out_keys, desc.keys));
            desc.keys = desc.out_keys;
        }
        if (j->variant & COUNTED)
            desc.keys = shoal_counted(desc.keys, count);
        if (j->variant & VALUES)
            desc.values = next_input(&values);
        must(shoal_sort(j->stream, &desc));
    }

    r.out = read_view(j, desc.out_keys);
    r.origins = origins.buffer ? read_view(j, origins) : NULL;
    return r.offsets ? parallel_total(segments, wrong_segments, &r) == 0 : is_sorted(&r);
}

static bool sort_interleaved(job *j)
{
    const uint32_t *keys = generate(SHOAL_U32, j->pattern, j->size, UINT32_MAX);
    uint32_t(*pairs)[2] = make_memory(j->size * sizeof *pairs);
    for (uint32_t i = 0; i < j->size; i++) {
        pairs[i][0] = keys[i];
        pairs[i][1] = i;
    }
    input in = make_input_from(j, SHOAL_U64, j->size, pairs);
    shoal_sort_desc desc = {.out_keys =
                                shoal_cast(make_view(j, SHOAL_U64, j->size, NULL), SHOAL_U32),
                            .interleaved = true};
    while (next_call(j)) {
        desc.keys = shoal_cast(next_input(&in), SHOAL_U32);
        must(shoal_sort(j->stream, &desc));
    }

    must(shoal_read(j->stream, desc.out_keys, pairs));
    uint32_t *out = make_memory(j->size * sizeof *pairs), *origins = out + j->size;
    for (uint64_t i = 0; i < j->size; i++) {
        out[i] = pairs[i][0];
        origins[i] = pairs[i][1];
    }
    return is_sorted(&(result){SHOAL_U32, keys, out, origins, .length = j->size});
}

const work sort_works[] = {
    {"sort", sort, SORT_SIZES},
    {"sort.counted", sort, SIDE_SIZES, .variant = COUNTED},
    {"sort.f32", sort, SIDE_SIZES, SHOAL_F32},
    {"sort.u64", sort, SIDE_SIZES, SHOAL_U64},
    {"sort.f64", sort, SIDE_SIZES, SHOAL_F64},
    {"sort.skewed", sort, SIDE_SIZES, .pattern = SKEWED},
    {"sort.u64.skewed", sort, SIDE_SIZES, SHOAL_U64, .pattern = SKEWED},
    {"sort.sorted", sort, SIDE_SIZES, .pattern = SORTED},
    {"sort.constant", sort, SIDE_SIZES, .pattern = CONSTANT},
    {"sort.in_place", sort, SIDE_SIZES, .variant = IN_PLACE},
    {"sort.descending", sort, SIDE_SIZES, .variant = DESCENDING},
    {"sort.bits", sort, SIDE_SIZES, .variant = HIGH_BITS},
    {"sort_pairs", sort, SORT_SIZES, .variant = VALUES},
    {"sort_pairs.counted", sort, SIDE_SIZES, .variant = VALUES | COUNTED},
    {"sort_pairs.indices", sort, SIDE_SIZES, .variant = INDICES},
    {"sort_pairs.u64", sort, SIDE_SIZES, SHOAL_U64, .variant = VALUES},
    {"sort_pairs.skewed", sort, SIDE_SIZES, .pattern = SKEWED, .variant = VALUES},
    {"sort_pairs.interleaved", sort_interleaved, SIDE_SIZES},
    {"segmented_sort", sort, SIDE_SIZES, .variant = SEGMENTS},
    {"segmented_sort.short", sort, SIDE_SIZES, .variant = SEGMENTS, .mean_segment = 4},
    {"segmented_sort.long", sort, SIDE_SIZES, .variant = SEGMENTS, .mean_segment = 1 << 20},
    {0},
};
