#include "algorithms/columns.h"
#include "algorithms/sorting.h"
#include "support/device.h"

enum { MAX_OFFSETS = 20000 };

static uint32_t offsets[MAX_OFFSETS];

/* Segments of up to `longest` keys, from `first` for as long as they fit. */
static void check_random_segments(sort_case test, uint32_t first, uint32_t longest)
{
    uint64_t seed = first + longest, end = first;
    for (; end <= test.length && test.offset_count < MAX_OFFSETS; test.offset_count++) {
        offsets[test.offset_count] = (uint32_t)end;
        end += random_below(&seed, longest + 1);
    }
    test.offsets = offsets;
    check_sort(test);
}

static void check_mixtures(sort_case test)
{
    test.length = 30011;
    uint32_t local = sort_local_capacity(test);
    const uint32_t longest[] = {1, 7, 300, local, 2 * local, 15000};
    for (uint32_t i = 0; i < LENGTH(longest); i++) {
        test.pattern = i % 2 ? KEYS_REPEATED : KEYS_RANDOM;
        test.keys_move = i % 3 == 0;
        test.descending = i > 3;
        test.skip = i;
        check_random_segments(test, i % 2 * (local + 5), longest[i]);
    }
}

TEST(segments_of_mixed_lengths_are_sorted_under_every_strategy)
{
    static const unsigned ways[] = {0, FORCE_MULTI_PASS, FORCE_SINGLE_PASS, FORCE_FALLBACK};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        force(ways[i]);
        check_mixtures((sort_case){0});
    }
}

TEST(values_and_indices_follow_their_keys)
{
    check_mixtures((sort_case){SHOAL_F64, .indices = true});
    force(FORCE_SINGLE_PASS | FORCE_ADDRESSES);
    check_mixtures((sort_case){SHOAL_I32, .value_type = SHOAL_U32, .values_move = true});
}

TEST(segments_round_the_length_of_a_workgroup_are_sorted_wherever_they_start)
{
    sort_case test = {.length = 30011, .offsets = offsets, .offset_count = 5};
    uint32_t local = sort_local_capacity(test), window = local - local / 8;
    const uint32_t starts[] = {0, 1, window - 1, window, window + 1};
    for (size_t run = 0; run < 2 * LENGTH(starts); run++) {
        force(run % 2 ? FORCE_MULTI_PASS : 0);
        offsets[0] = 0;
        offsets[1] = starts[run / 2];
        for (uint32_t i = 2; i < test.offset_count; i++)
            offsets[i] = offsets[i - 1] + local + 3 - i;
        check_sort(test);
    }
}

TEST(one_segment_may_hold_everything_or_nothing)
{
    for (uint32_t length = 0; length < 300000; length = 60 * length + 1) {
        const uint32_t all[] = {0, length};
        for (uint32_t count = 0; count <= 2; count++)
            check_sort((sort_case){.length = length, .offsets = all, .offset_count = count});
    }
}

TEST(long_segments_skip_constant_digits_and_take_a_bit_range)
{
    force(FORCE_MULTI_PASS);
    check_mixtures((sort_case){.constant_bits = 0xff00});
    check_mixtures((sort_case){.constant_bits = UINT32_MAX});
    check_mixtures((sort_case){.first_bit = 5, .bit_count = 19});
}

TEST(keys_and_offsets_may_be_counted)
{
    check_random_segments((sort_case){.length = 9000, .spare = 5000, .spare_offsets = 9}, 0, 3000);
}

TEST(wrong_offsets_are_reported_and_nothing_is_sorted)
{
    enum { KEYS = 30011 };
    column keys = make_column(SHOAL_U32, (extent){KEYS}, ANY_BITS);
    const shoal_view wrong[] = {U32S(0, 10, 5, 20), U32S(0, 10, KEYS + 1), U32S(0, 9, UINT32_MAX),
                                U32S(0, KEYS, 0, KEYS, KEYS)};
    for (size_t run = 0; run < 2 * LENGTH(wrong); run++) {
        force(run % 2 ? FORCE_MULTI_PASS : 0);
        assert_ok(shoal_sort(queue, &(shoal_sort_desc){keys.view, .offsets = wrong[run / 2]}));
        assert_refused(SHOAL_ERROR_RANGE, "element 2 of", shoal_finish(queue));
        assert_column(keys, keys.bits, KEYS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(segments_of_mixed_lengths_are_sorted_under_every_strategy),
        COLUMN_TEST(values_and_indices_follow_their_keys),
        COLUMN_TEST(segments_round_the_length_of_a_workgroup_are_sorted_wherever_they_start),
        COLUMN_TEST(one_segment_may_hold_everything_or_nothing),
        COLUMN_TEST(long_segments_skip_constant_digits_and_take_a_bit_range),
        COLUMN_TEST(keys_and_offsets_may_be_counted),
        COLUMN_TEST(wrong_offsets_are_reported_and_nothing_is_sorted),
    };
    return RUN_DEVICE_TESTS(tests);
}
