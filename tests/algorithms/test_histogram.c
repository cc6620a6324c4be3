#include "support/device.h"

#include "algorithms/columns.h"

#include <math.h>

__extension__ typedef __int128 wide;

typedef struct histogram_case {
    shoal_type type;
    uint32_t bins;
    shoal_scalar lower, upper;
    bool skewed;
    bool scatters_few; /* Most elements are of a few values, in no order. */
} histogram_case;

static wide whole_number(shoal_scalar value)
{
    return (wide)number_of(value.type, value.u64);
}

/* Half of the elements are on or beside the edge of a bin, and a few are anywhere at all. */
static void check_integers(extent place, const void *user)
{
    const histogram_case *test = user;
    wide lower = test->lower.type ? whole_number(test->lower) : 0;
    wide range = test->upper.type ? whole_number(test->upper) - lower : test->bins;
    uint64_t seed = place.length, *bits = make_bits(place.length),
             *expected = make_bits(test->bins);
    for (uint32_t i = 0; i < place.length; i++) {
        wide edge = lower + range * random_below(&seed, test->bins + 1) / test->bins;
        wide near = i % 2 ? edge + (wide)random_below(&seed, 3) - 1
                          : lower + (wide)random_next(&seed) % range;
        bits[i] = scalar_of(test->type, i % 11 ? (uint64_t)near : random_next(&seed)).u64;
        if (test->skewed && i % 500 > 1)
            bits[i] = bits[i - 1];
        if (test->scatters_few && i > 20 && random_below(&seed, 4))
            bits[i] = bits[random_below(&seed, 20)];
        wide offset = whole_number(scalar_of(test->type, bits[i])) - lower;
        if (offset >= 0 && offset < range)
            expected[offset * test->bins / range]++;
    }
    column out = output_for(SHOAL_U32, (extent){test->bins, place.skip});
    assert_ok(
        shoal_histogram(queue, &(shoal_histogram_desc){column_of(test->type, place, bits).view,
                                                       out.view, test->lower, test->upper}));
    assert_column(out, expected, test->bins);
}

TEST(values_are_their_own_bins_under_every_strategy)
{
    sweep_strategies(check_integers, &(histogram_case){SHOAL_U32, 256}, false);
}

TEST(there_may_be_one_bin_or_very_many)
{
    static const uint32_t counts[] = {1, 255, 257, 4096, 65536, 100003};
    for (size_t i = 0; i < 2 * LENGTH(counts); i++)
        sweep_briefly(check_integers, &(histogram_case){SHOAL_I32, counts[i / 2], .skewed = i % 2});
}

TEST(a_few_of_many_bins_may_take_most_elements)
{
    sweep_strategies(check_integers, &(histogram_case){SHOAL_U32, 65536, .scatters_few = true},
                     false);
    sweep_briefly(check_integers, &(histogram_case){SHOAL_U64, 20011, .scatters_few = true});
}

TEST(integers_fall_exactly_into_even_bins)
{
    const histogram_case cases[] = {
        {SHOAL_U32, 7, shoal_u32(10), shoal_u32(1000)},
        {SHOAL_U32, 200, shoal_u32(10), shoal_u32(13)},
        {SHOAL_U32, 251, shoal_u32(0), shoal_u64(1ULL << 32)},
        {SHOAL_U32, 251, shoal_u32(1), shoal_u32(UINT32_MAX - 3)},
        {SHOAL_I32, 100, shoal_i32(-50), shoal_i32(50)},
        {SHOAL_I32, 65521, shoal_i32(INT32_MIN), shoal_i32(INT32_MAX)},
        {SHOAL_U64, 100},
        {SHOAL_U64, 251, shoal_u64(5), shoal_u64(UINT64_MAX)},
        {SHOAL_I64, 3, shoal_i64(INT64_MIN), shoal_u64(1ULL << 63)},
        {SHOAL_I64, 100, shoal_i64(-5000000011), shoal_i32(12)},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        sweep_briefly(check_integers, &cases[i]);
}

TEST(floats_include_the_lower_bound_only_and_nans_are_ignored)
{
    const long double numbers[] = {-0.0,   0,   0.24, 0.25,     0.6,       0.99999994, 1,
                                   -1e-30, NAN, -NAN, INFINITY, -INFINITY, 7};
    for (shoal_type type = SHOAL_F32; type <= SHOAL_F64; type += SHOAL_F64 - SHOAL_F32) {
        uint64_t bits[LENGTH(numbers)];
        for (size_t i = 0; i < LENGTH(numbers); i++)
            bits[i] = bits_of(type, numbers[i]);
        shoal_histogram_desc desc = {column_of(type, (extent){LENGTH(bits)}, bits).view,
                                     U32S(9, 9, 9, 9), scalar_of(type, 0),
                                     scalar_of(type, bits_of(type, 1))};
        if (can_compute(type)) {
            assert_ok(shoal_histogram(queue, &desc));
            assert_u32s(desc.out, 3, 1, 1, 1);
        } else {
            assert_refused(SHOAL_ERROR_UNSUPPORTED, "feature f64", shoal_histogram(queue, &desc));
        }
    }
}

TEST(bounds_that_make_no_bins_are_refused)
{
    shoal_view words = U32S(1), floats = shoal_cast(words, SHOAL_F32), out = U32S(0, 0);
    const struct {
        const char *why;
        shoal_histogram_desc desc;
    } cases[] = {
        {"less than `upper`", {words, out, shoal_u32(4), shoal_u32(4)}},
        {"`upper` is not given", {words, out, shoal_u32(4)}},
        {"`lower` has type f32", {words, out, shoal_f32(0), shoal_f32(1)}},
        {"u32 cannot hold", {words, out, shoal_i32(-1), shoal_i32(4)}},
        {"floats need", {floats, out}},
        {"less than `upper`", {floats, out, shoal_f32(NAN), shoal_f32(1)}},
        {"too wide", {floats, out, shoal_f32(0), shoal_f32(INFINITY)}},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(SHOAL_ERROR_INVALID, cases[i].why, shoal_histogram(queue, &cases[i].desc));
}

TEST(a_float_on_an_edge_falls_in_the_bin_above)
{
    for (shoal_type type = SHOAL_F32; type <= SHOAL_F64; type += SHOAL_F64 - SHOAL_F32) {
        /* Among these are widths whose reciprocals round down: 41 in f32, and 49 in f64. */
        for (int width = 40; width < 50 && can_compute(type); width++) {
            uint64_t bits[8];
            for (int bin = 0; bin < 4; bin++) {
                bits[bin] = bits_of(type, 5 + bin * width);
                bits[bin + 4] = bits_of(type, 5 + (bin + 1) * width - 1.0L / 1024);
            }
            shoal_histogram_desc desc = {column_of(type, (extent){LENGTH(bits)}, bits).view,
                                         U32S(9, 9, 9, 9), scalar_of(type, bits_of(type, 5)),
                                         scalar_of(type, bits_of(type, 5 + 4 * width))};
            assert_ok(shoal_histogram(queue, &desc));
            assert_u32s(desc.out, 2, 2, 2, 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(values_are_their_own_bins_under_every_strategy),
        COLUMN_TEST(there_may_be_one_bin_or_very_many),
        COLUMN_TEST(a_few_of_many_bins_may_take_most_elements),
        COLUMN_TEST(integers_fall_exactly_into_even_bins),
        COLUMN_TEST(floats_include_the_lower_bound_only_and_nans_are_ignored),
        COLUMN_TEST(bounds_that_make_no_bins_are_refused),
        COLUMN_TEST(a_float_on_an_edge_falls_in_the_bin_above),
    };
    return RUN_DEVICE_TESTS(tests);
}
