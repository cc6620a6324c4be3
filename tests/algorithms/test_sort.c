#include "algorithms/columns.h"
#include "algorithms/sorting.h"
#include "support/device.h"

/* A length that the default strategy gives to the radix sort, and one that it merges. */
enum { LONG = 40009, MERGED = 7001 };

static void check_lengths(sort_case test)
{
    test.length = LONG;
    uint32_t local = sort_local_capacity(test), tile = sort_tile_size(test);
    uint32_t first_edge = (local / tile + 1) * tile;
    const uint32_t edges[] = {local + 2, first_edge, first_edge + tile / 2, 21 * tile};
    for (size_t i = 0; i < LENGTH(edges); i++) {
        for (test.length = edges[i] - 1; test.length <= edges[i] + 1; test.length++) {
            test.skip = test.length % 3 * 67;
            test.pattern = test.length % KEY_PATTERN_COUNT;
            check_sort(test);
        }
    }
    for (test.pattern = 0; test.pattern < KEY_PATTERN_COUNT; test.pattern++)
        check_sort(test);
}

TEST(keys_are_sorted_under_every_strategy)
{
    static const unsigned ways[] = {FORCE_MULTI_PASS, FORCE_SINGLE_PASS, FORCE_FALLBACK};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        force(ways[i]);
        check_lengths((sort_case){0});
    }
}

TEST(values_keep_their_order_under_every_strategy)
{
    static const unsigned ways[] = {FORCE_MULTI_PASS, FORCE_SINGLE_PASS, FORCE_FALLBACK,
                                    FORCE_SINGLE_PASS | FORCE_NO_SUBGROUPS | FORCE_ADDRESSES};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        force(ways[i]);
        check_lengths((sort_case){.value_type = SHOAL_U32});
    }
}

TEST(long_inputs_have_long_tiles)
{
    force(FORCE_SINGLE_PASS | FORCE_LARGE_TILES);
    check_lengths((sort_case){.keys_move = true});
}

TEST(short_inputs_are_sorted_in_a_workgroup_or_merged)
{
    sort_case test = {.value_type = SHOAL_F32};
    uint32_t local = sort_local_capacity(test);
    const uint32_t edges[] = {1, 16, 32, 64, 256, local, 2 * local, 4096, 9 * local};
    for (size_t i = 0; i < LENGTH(edges); i++) {
        for (test.length = edges[i] - 1; test.length <= edges[i] + 1; test.length++) {
            for (test.pattern = 0; test.pattern < KEY_PATTERN_COUNT; test.pattern++) {
                test.skip = test.pattern;
                test.descending = test.keys_move = test.length % 2;
                check_sort(test);
            }
        }
    }
    force(FORCE_FALLBACK);
    check_sort((sort_case){.value_type = SHOAL_F32, .length = local - 9, .pattern = KEYS_REPEATED});
}

TEST(falling_keys_are_sorted)
{
    check_sort((sort_case){.length = 4097, .pattern = KEYS_FALLING});
    force(FORCE_MULTI_PASS);
    check_sort((sort_case){.length = 4097, .pattern = KEYS_FALLING});
}

static void check_both_directions(sort_case test, uint32_t length)
{
    test.length = length;
    for (int run = 0; run < 4; run++) {
        test.descending = run % 2;
        test.pattern = run < 2 ? KEYS_RANDOM : KEYS_REPEATED;
        test.skip = (uint32_t)run;
        check_sort(test);
    }
}

/* Each line that differs in more than signedness is a set of kernels to compile, so they share. */
TEST(every_type_and_payload_is_sorted_in_both_directions)
{
    static const sort_case radix_sorted[] = {
        {SHOAL_I32},
        {SHOAL_F32, .value_type = SHOAL_F64, .values_move = true},
        {SHOAL_U32, .indices = true},
        {SHOAL_I32, .interleaved = true},
        {SHOAL_U64},
        {SHOAL_I64, .keys_move = true},
        {SHOAL_F64, .interleaved = true, .keys_move = true},
    };
    static const sort_case merged[] = {
        {SHOAL_I32},
        {SHOAL_F32, .interleaved = true},
        {SHOAL_F64, .indices = true},
        {SHOAL_I64, .value_type = SHOAL_U64, .keys_move = true},
    };
    for (size_t i = 0; i < LENGTH(merged); i++)
        check_both_directions(merged[i], MERGED);
    force(FORCE_SINGLE_PASS);
    for (size_t i = 0; i < LENGTH(radix_sorted); i++)
        check_both_directions(radix_sorted[i], LONG / 4);
}

TEST(floats_put_minus_zero_first_and_nans_last)
{
    enum { NAN_BITS = 0x7fc00000, INFINITY_BITS = 0x7f800000, ONE = 0x3f800000 };
    const uint32_t minus = 0x80000000;
    shoal_view bits = U32S(NAN_BITS, minus | NAN_BITS, 0, minus, ONE, minus | ONE, INFINITY_BITS,
                           minus | INFINITY_BITS, 1, minus | 1);
    shoal_sort_desc desc = {.keys = shoal_cast(bits, SHOAL_F32)};
    assert_ok(shoal_sort(queue, &desc));
    assert_u32s(bits, minus | INFINITY_BITS, minus | ONE, minus | 1, minus, 0, 1, ONE,
                INFINITY_BITS, NAN_BITS, minus | NAN_BITS);
    desc.descending = true;
    assert_ok(shoal_sort(queue, &desc));
    assert_u32s(bits, minus | NAN_BITS, NAN_BITS, INFINITY_BITS, ONE, 1, 0, minus, minus | 1,
                minus | ONE, minus | INFINITY_BITS);
}

TEST(a_bit_range_ignores_the_other_bits_and_keeps_them)
{
    static const uint32_t ranges[][2] = {{0, 1}, {0, 8},   {3, 8},   {5, 17}, {31, 0},
                                         {9, 0}, {27, 11}, {30, 33}, {40, 0}, {63, 1}};
    for (size_t i = 0; i < 2 * LENGTH(ranges); i++) {
        sort_case test = {i / 2 < 6 ? SHOAL_U32 : SHOAL_U64, .first_bit = ranges[i / 2][0],
                          .bit_count = ranges[i / 2][1], .keys_move = i % 2};
        force(0);
        check_both_directions(test, MERGED);
        force(FORCE_SINGLE_PASS);
        check_both_directions(test, MERGED);
    }
}

/* Which digits are left out decides which steps sort, and whether one must copy. */
TEST(any_digits_may_be_the_same_in_all_keys)
{
    for (uint32_t run = 0; run < 16 * 4 * 2; run++) {
        force(run < 64 ? FORCE_SINGLE_PASS : FORCE_MULTI_PASS);
        sort_case test = {.value_type = SHOAL_U32,
                          .length = 4500,
                          .keys_move = run & 16,
                          .values_move = run & 32};
        for (unsigned digit = 0; digit < 4; digit++)
            test.constant_bits |= (run >> digit & 1 ? 0xffULL : 0) << 8 * digit;
        check_sort(test);
    }
    force(FORCE_SINGLE_PASS);
    check_sort((sort_case){.length = LONG, .indices = true, .pattern = KEYS_ALL_ONES});
    check_sort((sort_case){SHOAL_U64, .length = LONG, .constant_bits = 0xff00ffff0000ff00});
}

/* Keys that three upper digits nearly part get no pass for the other five. Each mask makes them
 * share those digits more, until the sort needs a fourth, and so a copy, and then all of them. */
static void check_settling(sort_case test)
{
    static const uint64_t masks[] = {0, 0x0f0f00ULL << 40, 0x3f3f3fULL << 40,
                                     0x7f7f7f7f7f7fULL << 16};
    for (size_t i = 0; i < 2 * LENGTH(masks); i++) {
        test.length = LONG + (uint32_t)i * 61;
        test.constant_bits = masks[i / 2];
        test.pattern = i % 2 ? KEYS_CLUMPED : KEYS_RANDOM;
        test.descending = i % 3 == 0;
        test.skip = (uint32_t)i;
        check_sort(test);
    }
}

TEST(low_digits_that_seldom_decide_are_settled_without_a_pass)
{
    force(FORCE_SINGLE_PASS | FORCE_LARGE_TILES);
    check_settling((sort_case){SHOAL_I64, .keys_move = true});
    check_settling((sort_case){SHOAL_F64, .indices = true, .spare = 1 << 18});
    force(FORCE_MULTI_PASS | FORCE_LARGE_TILES);
    check_settling((sort_case){SHOAL_U64, .interleaved = true, .keys_move = true, .first_bit = 11,
                               .bit_count = 51});
}

TEST(a_count_on_the_device_limits_the_sort)
{
    static const uint32_t counts[] = {0, 1, 300, 5000};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        force(0);
        check_sort((sort_case){.length = counts[i], .spare = MERGED - counts[i], .skip = 1});
        force(FORCE_SINGLE_PASS);
        check_sort((sort_case){.length = counts[i], .spare = LONG, .keys_move = true});
        check_sort((sort_case){.length = counts[i], .spare = LONG, .interleaved = true});
        force(FORCE_MULTI_PASS);
        check_sort((sort_case){.length = counts[i], .spare = LONG, .value_type = SHOAL_U32});
    }
}

TEST(a_count_past_the_keys_is_kept_within_them_and_reported)
{
    static const uint32_t lengths[] = {0, 3, MERGED, LONG};
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        force(lengths[i] == LONG ? FORCE_SINGLE_PASS : 0);
        uint64_t *rising = make_bits(lengths[i]), *falling = make_bits(lengths[i]);
        for (uint32_t j = 0; j < lengths[i]; j++)
            rising[j] = falling[lengths[i] - 1 - j] = j;
        column keys = column_of(SHOAL_U32, (extent){lengths[i], 2}, falling);
        shoal_view counted = shoal_counted(keys.view, U32S(lengths[i] + 1));
        assert_ok(shoal_sort(queue, &(shoal_sort_desc){.keys = counted}));
        assert_refused(SHOAL_ERROR_RANGE, "count", shoal_finish(queue));
        assert_column(keys, rising, lengths[i]);
    }
}

#define assert_sort_refused(status, words, ...) \
    assert_refused(status, words, shoal_sort(queue, &(shoal_sort_desc){__VA_ARGS__}))

TEST(wrong_descriptors_are_refused_and_change_nothing)
{
    shoal_view keys = U32S(4, 3, 2, 1), other = U32S(0, 0, 0, 0), fixed = keys;
    shoal_view floats = shoal_cast(other, SHOAL_F32), three = shoal_slice(other, 0, 3);
    fixed.read_only = true;
    assert_refused(SHOAL_ERROR_INVALID, "NULL", shoal_sort(queue, NULL));
    assert_sort_refused(SHOAL_ERROR_INVALID, "`keys` is not given", .values = other);
    assert_sort_refused(SHOAL_ERROR_INVALID, "`keys` has type u16", shoal_cast(keys, SHOAL_U16));
    assert_sort_refused(SHOAL_ERROR_INVALID, "`keys`", fixed);
    assert_sort_refused(SHOAL_ERROR_INVALID, "`out_keys` has type f32", keys, floats);
    assert_sort_refused(SHOAL_ERROR_RANGE, "`out_keys` is too short", keys, three);
    assert_sort_refused(SHOAL_ERROR_RANGE, "`values` is too short", keys, .values = three);
    assert_sort_refused(SHOAL_ERROR_INVALID, "`out_indices` has type", keys, .out_indices = floats);
    assert_sort_refused(SHOAL_ERROR_INVALID, "`offsets` has type", keys, .offsets = floats);
    assert_sort_refused(SHOAL_ERROR_INVALID, "without `values`", keys, .out_values = other);
    assert_sort_refused(SHOAL_ERROR_INVALID, "at most one", keys, .values = other,
                        .interleaved = true);
    assert_sort_refused(SHOAL_ERROR_INVALID, "even number", three, .interleaved = true);
    assert_sort_refused(SHOAL_ERROR_INVALID, "multiple of 8", shoal_slice(keys, 1, 2),
                        .interleaved = true);
    assert_sort_refused(SHOAL_ERROR_RANGE, "32 bits", keys, .first_bit = 32);
    assert_sort_refused(SHOAL_ERROR_RANGE, "32 bits", keys, .first_bit = 1,
                        .bit_count = UINT32_MAX);
    assert_sort_refused(SHOAL_ERROR_INVALID, "u32 or u64", floats, .bit_count = 8);
    assert_u32s(keys, 4, 3, 2, 1);
}

TEST(harmful_overlap_is_refused_and_the_rest_works)
{
    shoal_view both = U32S(3, 1, 2, 0, 0, 0), other = U32S(7, 8, 9), spare = U32S(0, 0, 0);
    shoal_view low = shoal_slice(both, 0, 3), high = shoal_slice(both, 3, 3);
    assert_sort_refused(SHOAL_ERROR_INVALID, "overlaps", low, shoal_slice(both, 1, 3));
    assert_sort_refused(SHOAL_ERROR_INVALID, "overlaps", low, .values = low);
    assert_sort_refused(SHOAL_ERROR_INVALID, "overlaps", low, high, .out_indices = low);
    assert_sort_refused(SHOAL_ERROR_INVALID, "own input", low, other, other, spare);
    assert_sort_refused(SHOAL_ERROR_INVALID, "overlaps", low, .offsets = low);
    assert_sort_refused(SHOAL_ERROR_INVALID, "count", shoal_counted(low, low));

    low.read_only = true;
    assert_ok(shoal_sort(queue, &(shoal_sort_desc){low, high, other, other}));
    assert_u32s(both, 3, 1, 2, 1, 2, 3);
    assert_u32s(other, 8, 9, 7);
}

TEST(scratch_is_one_copy_and_at_most_fifteen_percent)
{
    enum { BYTES = 16 << 20 };
    shoal_view keys = make_view(SHOAL_U32, BYTES / 4, NULL);
    const shoal_sort_desc sorts[] = {
        {keys},
        {keys, .values = make_view(SHOAL_U32, BYTES / 4, NULL)},
        {shoal_cast(keys, SHOAL_F64), .interleaved = true},
    };
    for (size_t i = 0; i < LENGTH(sorts); i++) {
        uint64_t scratch, data = sorts[i].values.buffer ? 2 * BYTES : BYTES;
        assert_ok(shoal_rehearsal_begin(queue));
        assert_ok(shoal_sort(queue, &sorts[i]));
        assert_ok(shoal_rehearsal_end(queue, &scratch));
        assert_in_range(scratch, data, data + data * 15 / 100);
    }
}

TEST(arrays_may_pass_the_binding_limit_by_address_and_fill_the_largest_buffer)
{
    enum { BYTES = 4 << 20, KEYS = BYTES / 4 };
    shoal_device_desc small = device_profile();
    small.limits[SHOAL_LIMIT_STORAGE_BYTES] = BYTES / 2;
    small.limits[SHOAL_LIMIT_BUFFER_BYTES] = BYTES;
    uint32_t *words = (uint32_t *)make_bits(KEYS);
    for (uint32_t i = 0; i < KEYS; i++)
        words[i] = 255 - i % 256;

    shoal_device *device;
    shoal_buffer *keys, *indices;
    shoal_buffer_desc filled = {.type = SHOAL_U32, .length = KEYS, .data = words};
    assert_ok(shoal_device_open(&small, &device));
    assert_ok(shoal_buffer_create(device, &filled, &keys));
    assert_ok(shoal_buffer_create(device, &filled, &indices));
    shoal_stream *stream = shoal_device_stream(device);
    shoal_sort_desc desc = {shoal_buffer_view(keys), .out_indices = shoal_buffer_view(indices)};
    if (gpu_has(SHOAL_FEATURE_BUFFER_ADDRESSES)) {
        assert_ok(shoal_sort(stream, &desc));
        assert_ok(shoal_read(stream, desc.out_indices, words));
        for (uint32_t i = 0; i < KEYS; i++)
            assert_int_equal(words[i], i % (KEYS / 256) * 256 + 255 - i / (KEYS / 256));
    } else {
        assert_refused(SHOAL_ERROR_LIMIT, "storage_bytes", shoal_sort(stream, &desc));
    }
    shoal_buffer_destroy(keys);
    shoal_buffer_destroy(indices);
    shoal_device_close(device);
}

TEST(repeated_sorts_give_the_same_result)
{
    sort_case test = {.length = race_length() / 3, .keys_move = true, .repeats = race_repeats()};
    force(FORCE_SINGLE_PASS);
    check_sort(test);
    test.value_type = SHOAL_U32;
    test.values_move = true;
    test.pattern = KEYS_SKEWED;
    check_sort(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(keys_are_sorted_under_every_strategy),
        COLUMN_TEST(values_keep_their_order_under_every_strategy),
        COLUMN_TEST(long_inputs_have_long_tiles),
        COLUMN_TEST(short_inputs_are_sorted_in_a_workgroup_or_merged),
        COLUMN_TEST(falling_keys_are_sorted),
        COLUMN_TEST(every_type_and_payload_is_sorted_in_both_directions),
        COLUMN_TEST(floats_put_minus_zero_first_and_nans_last),
        COLUMN_TEST(a_bit_range_ignores_the_other_bits_and_keeps_them),
        COLUMN_TEST(any_digits_may_be_the_same_in_all_keys),
        COLUMN_TEST(low_digits_that_seldom_decide_are_settled_without_a_pass),
        COLUMN_TEST(a_count_on_the_device_limits_the_sort),
        COLUMN_TEST(a_count_past_the_keys_is_kept_within_them_and_reported),
        COLUMN_TEST(wrong_descriptors_are_refused_and_change_nothing),
        COLUMN_TEST(harmful_overlap_is_refused_and_the_rest_works),
        COLUMN_TEST(scratch_is_one_copy_and_at_most_fifteen_percent),
        COLUMN_TEST(arrays_may_pass_the_binding_limit_by_address_and_fill_the_largest_buffer),
        COLUMN_TEST(repeated_sorts_give_the_same_result),
    };
    return RUN_DEVICE_TESTS(tests);
}
