#include "algorithms/sorting.h"

#include "algorithms/sort/tuning.h"

#include <math.h>

enum { GUARD = 3, UNTOUCHED = 0xa5 };

/* A buffer with a view inside it, and the bytes that it should hold. */
typedef struct array {
    shoal_view whole, view;
    uint8_t *expected;
    size_t start, item_size; /* In bytes. */
} array;

static const sort_case *sorted_case;
static const uint64_t *sorted_keys;

static sort_case with_defaults(sort_case test)
{
    test.type = test.type ? test.type : SHOAL_U32;
    return test;
}

static double as_double(uint64_t bits, shoal_type type)
{
    shoal_scalar value = {.u64 = bits};
    return type == SHOAL_F32 ? value.f32 : value.f64;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* As docs/sorting.md has it: numbers, with -0 before +0, then positive NaNs, then negative ones. */
static int compare_floats(uint64_t a, uint64_t b, shoal_type type)
{
    double x = as_double(a, type), y = as_double(b, type);
    bool x_negative = signbit(x), y_negative = signbit(y);
    if (isnan(x) && isnan(y))
        return x_negative && y_negative ? COMPARE(b, a) : COMPARE(a, b);
    if (isnan(x) || isnan(y))
        return isnan(x) ? 1 : -1;
    return x == y ? y_negative - x_negative : COMPARE(x, y);
}

static int compare_keys(uint64_t a, uint64_t b, const sort_case *test)
{
    uint64_t mask = test->bit_count ? UINT64_MAX >> (64 - test->bit_count) : UINT64_MAX;
    switch (test->type) {
    case SHOAL_I32:
        return COMPARE((int32_t)a, (int32_t)b);
    case SHOAL_I64:
        return COMPARE((int64_t)a, (int64_t)b);
    case SHOAL_F32:
    case SHOAL_F64:
        return compare_floats(a, b, test->type);
    default:
        return COMPARE(a >> test->first_bit & mask, b >> test->first_bit & mask);
    }
}

static int compare_places(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_keys(sorted_keys[a], sorted_keys[b], sorted_case);
    if (order == 0)
        return COMPARE(a, b);
    return sorted_case->descending ? -order : order;
}

static uint64_t pattern_key(key_pattern pattern, uint32_t index, uint32_t length, uint64_t *seed)
{
    uint64_t bits = random_next(seed), choice = bits % 41;
    switch (pattern) {
    case KEYS_REPEATED:
        return random_next(&choice);
    case KEYS_SKEWED:
        for (int i = 0; i < 3; i++)
            bits &= random_next(seed);
        return bits;
    case KEYS_CLUMPED:
        return choice > 0 ? bits : (UINT64_MAX / 3 * (bits >> 62)) ^ (bits >> 32 & 0x0101010f);
    case KEYS_RISING:
        return index;
    case KEYS_FALLING:
        return length - 1 - index;
    case KEYS_ALL_ONES:
        return UINT64_MAX;
    default:
        return bits;
    }
}

static uint64_t *make_keys(const sort_case *test, uint32_t length, uint64_t *seed)
{
    uint64_t *keys = calloc(length + 1, sizeof *keys), constant = random_next(seed);
    uint64_t width_mask = UINT64_MAX >> (64 - 8 * shoal_type_size(test->type));
    assert_non_null(keys);
    for (uint32_t i = 0; i < length; i++) {
        uint64_t key = pattern_key(test->pattern, i, length, seed);
        keys[i] = ((key & ~test->constant_bits) | (constant & test->constant_bits)) & width_mask;
    }
    return keys;
}

/* The items are random if there is a seed, and then start with the keys if there are any. */
static array make_array(const sort_case *test, shoal_type type, uint64_t *seed,
                        const uint64_t *keys)
{
    uint64_t length = test->length + test->spare, elements = test->interleaved ? 2 : 1;
    size_t size = shoal_type_size(type), item_size = size * elements;
    size_t total = (test->skip + length + GUARD) * item_size;
    array made = {.expected = malloc(total), test->skip * item_size, item_size};
    assert_non_null(made.expected);
    memset(made.expected, UNTOUCHED, total);
    for (size_t i = 0; seed && i < length * elements; i++) {
        uint64_t bits = keys && i % elements == 0 ? keys[i / elements] : random_next(seed);
        memcpy(made.expected + made.start + i * size, &bits, size);
    }
    made.whole = make_view(type, total / size, made.expected);
    made.view = shoal_slice(made.whole, test->skip * elements, length * elements);
    return made;
}

/* For each place that is written, the place that its item comes from. Others have UINT32_MAX. */
static uint32_t *serial_sort(const sort_case *test, const uint64_t *keys)
{
    const uint32_t whole[] = {0, test->length}, *offsets = test->offsets ? test->offsets : whole;
    uint32_t *origins = malloc((test->length + 1) * sizeof *origins);
    assert_non_null(origins);
    memset(origins, 0xff, test->length * sizeof *origins);
    sorted_case = test;
    sorted_keys = keys;
    for (uint32_t next = 1; next < (test->offsets ? test->offset_count : 2); next++) {
        uint32_t start = offsets[next - 1], end = offsets[next];
        for (uint32_t i = start; i < end; i++)
            origins[i] = i;
        qsort(origins + start, end - start, sizeof *origins, compare_places);
    }
    sorted_case = NULL;
    return origins;
}

/* With no `from`, the items are the origins themselves. */
static void expect_moved(array *to, const array *from, const uint32_t *origins, uint32_t length)
{
    size_t size = to->item_size;
    uint8_t *before = malloc(length * size + 1);
    assert_non_null(before);
    if (from)
        memcpy(before, from->expected + from->start, length * size);
    for (uint32_t i = 0; i < length; i++)
        if (origins[i] != UINT32_MAX)
            memcpy(to->expected + to->start + i * size,
                   from ? (const void *)(before + origins[i] * size) : &origins[i], size);
    free(before);
}

static shoal_view with_count(shoal_view view, uint32_t count)
{
    return shoal_counted(view, shoal_slice(U32S(7, count), 1, 1));
}

static shoal_view make_offsets(const sort_case *test)
{
    if (!test->offsets)
        return (shoal_view){0};
    shoal_view all =
        make_view(SHOAL_U32, test->skip + test->offset_count + test->spare_offsets, NULL);
    shoal_view view = shoal_slice(all, test->skip, all.length - test->skip);
    assert_ok(shoal_write(queue, view, test->offsets, test->offset_count * sizeof(uint32_t)));
    return test->spare_offsets ? with_count(view, test->offset_count) : view;
}

enum { KEYS, OUT_KEYS, VALUES, OUT_VALUES, INDICES, ARRAY_COUNT };

static void make_arrays(const sort_case *test, array arrays[ARRAY_COUNT])
{
    uint64_t seed = test->length * 31ULL + test->type + test->pattern;
    uint64_t *keys = make_keys(test, test->length + test->spare, &seed);
    uint32_t *origins = serial_sort(test, keys);
    arrays[KEYS] = make_array(test, test->type, &seed, keys);
    if (test->keys_move)
        arrays[OUT_KEYS] = make_array(test, test->type, NULL, NULL);
    expect_moved(&arrays[test->keys_move ? OUT_KEYS : KEYS], &arrays[KEYS], origins, test->length);
    if (test->value_type) {
        arrays[VALUES] = make_array(test, test->value_type, &seed, NULL);
        if (test->values_move)
            arrays[OUT_VALUES] = make_array(test, test->value_type, NULL, NULL);
        expect_moved(&arrays[test->values_move ? OUT_VALUES : VALUES], &arrays[VALUES], origins,
                     test->length);
    }
    if (test->indices) {
        arrays[INDICES] = make_array(test, SHOAL_U32, NULL, NULL);
        expect_moved(&arrays[INDICES], NULL, origins, test->length);
    }
    free(origins);
    free(keys);
}

static void count_wrong(const shoal_twin_part *part)
{
    const uint32_t *got = part->args[0].data, *right = part->args[1].data;
    for (uint64_t i = part->first[0]; i < part->end[0] && i < part->args[0].length; i++)
        if (got[i] != right[i])
            atomic_fetch_add((atomic_uint *)part->args[2].data, 1);
}

/* Compares on the device, so that the sorts run back to back. */
static void check_repeats(const shoal_sort_desc *desc, const array *output, uint32_t repeats)
{
    shoal_kernel *compare = make_kernel(
        &(shoal_kernel_desc){.twin = &(shoal_twin){count_wrong, {"got", "right", "wrong"}},
                             .source = "#version 450\n"
                                       "layout(local_size_x = 128) in;\n"
                                       "layout(binding = 0) buffer Got { uint got[]; };\n"
                                       "layout(binding = 1) buffer Right { uint right[]; };\n"
                                       "layout(binding = 2) buffer Wrong { uint wrong; };\n"
                                       "void main() {\n"
                                       "    uint i = gl_GlobalInvocationID.x;\n"
                                       "    if (got[i] != right[i]) atomicAdd(wrong, 1u);\n"
                                       "}\n"});
    shoal_view got = output->view, wrong = U32S(0);
    shoal_view right = make_view(SHOAL_U32, got.length, output->expected + output->start);
    for (uint32_t run = 0; run < repeats; run++) {
        assert_ok(shoal_fill(queue, got, shoal_u32(0)));
        assert_ok(shoal_sort(queue, desc));
        assert_ok(shoal_dispatch(
            queue, compare,
            &(shoal_launch){.over = got,
                            SHOAL_ARGS(shoal_arg_view("got", got), shoal_arg_view("right", right),
                                       shoal_arg_view("wrong", wrong))}));
    }
    assert_u32s(wrong, 0);
}

void check_sort(sort_case test)
{
    test = with_defaults(test);
    array arrays[ARRAY_COUNT] = {0};
    make_arrays(&test, arrays);
    shoal_sort_desc desc = {
        .keys = test.spare ? with_count(arrays[KEYS].view, test.length) : arrays[KEYS].view,
        .out_keys = arrays[OUT_KEYS].view,
        .values = arrays[VALUES].view,
        .out_values = arrays[OUT_VALUES].view,
        .out_indices = arrays[INDICES].view,
        .interleaved = test.interleaved,
        .descending = test.descending,
        .first_bit = test.first_bit,
        .bit_count = test.bit_count,
        .offsets = make_offsets(&test),
    };
    assert_ok(shoal_sort(queue, &desc));
    for (const array *each = arrays; each < arrays + ARRAY_COUNT; each++)
        if (each->expected)
            assert_view(each->whole, each->expected, view_size(each->whole));
    if (test.repeats)
        check_repeats(&desc, &arrays[test.value_type ? OUT_VALUES : OUT_KEYS], test.repeats);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        free(arrays[i].expected);
}

static sort_tuning tuning_for(sort_case test)
{
    test = with_defaults(test);
    uint32_t key_words = (uint32_t)shoal_type_size(test.type) / 4;
    uint32_t value_words = (uint32_t)shoal_type_size(test.value_type) / 4;
    return sort_tune(gpu, &(sort_job){.items.length = test.length,
                                      .key_words = key_words,
                                      .item_words = key_words << test.interleaved,
                                      .value_words = test.indices ? 1 : value_words,
                                      .bit_count = 32 * key_words});
}

uint32_t sort_local_capacity(sort_case test)
{
    return tile_items(tuning_for(test).local);
}

uint32_t sort_tile_size(sort_case test)
{
    sort_tuning tuning = tuning_for(test);
    return method_tile_items(&tuning);
}
