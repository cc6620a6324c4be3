#include "support/device.h"

#include "algorithms/columns.h"

#include <math.h>

typedef struct scan_case {
    shoal_type type;
    shoal_op op;
    spread values;
    shoal_type wider;
} scan_case;

/* Whether it is exclusive, and whether in place, vary with the length. */
static void check_scan(extent place, const void *user)
{
    const scan_case *test = user;
    shoal_type type = test->wider ? test->wider : test->type;
    bool exclusive = place.length % 3 == 1, in_place = place.length % 2 && !test->wider;
    column in = make_column(test->type, place, test->values);
    column out = in_place ? in : output_for(type, place);
    shoal_scan_desc desc = {in.view, in_place ? (shoal_view){0} : out.view, test->op, exclusive};
    assert_ok(shoal_scan(queue, &desc));

    uint64_t *sums = make_bits(place.length + 1);
    sums[0] = identity_of(test->op, type);
    for (uint32_t i = 0; i < place.length; i++) {
        uint64_t bits = test->wider ? bits_of(type, number_of(test->type, in.bits[i])) : in.bits[i];
        sums[i + 1] = apply(test->op, type, sums[i], bits);
    }
    assert_column(out, sums + !exclusive, place.length);
    if (!in_place)
        assert_column(in, NULL, 0);
}

TEST(sums_are_right_under_every_strategy)
{
    sweep_strategies(check_scan, &(scan_case){SHOAL_U32, SHOAL_OP_SUM, ANY_BITS}, true);
}

TEST(wide_sums_are_right_under_every_strategy)
{
    sweep_strategies(check_scan, &(scan_case){SHOAL_I64, SHOAL_OP_SUM, ANY_BITS}, true);
}

TEST(every_type_is_summed)
{
    force(FORCE_SINGLE_PASS);
    for (shoal_type type = SHOAL_U32; type <= SHOAL_F64; type++)
        if (type != SHOAL_F64 || can_compute(type))
            sweep_briefly(check_scan, &(scan_case){type, SHOAL_OP_SUM, SMALL_NUMBERS});
    sweep_briefly(check_scan, &(scan_case){SHOAL_I32, SHOAL_OP_SUM, ANY_BITS, SHOAL_I64});
}

TEST(running_minima_and_maxima_are_those_of_a_reduction)
{
    sweep_briefly(check_scan, &(scan_case){SHOAL_I32, SHOAL_OP_MIN, ANY_BITS});
    sweep_briefly(check_scan, &(scan_case){SHOAL_F64, SHOAL_OP_MAX, ANY_NUMBERS});
    sweep_briefly(check_scan, &(scan_case){SHOAL_F64, SHOAL_OP_MAX, ANY_BITS});
}

/* Each word is the function 'y = high * y + low' modulo 2^16, and the operator composes them. */
static void check_composition(extent place, const void *user)
{
    (void)user;
    column in = make_column(SHOAL_U32, place, ANY_BITS), out = output_for(SHOAL_U32, place);
    assert_ok_with_glsl(shoal_scan(
        queue,
        &(shoal_scan_desc){in.view, out.view, SHOAL_OP_CUSTOM, .transform = "(x ^ i) | p0",
                           .combine = "(a >> 16) * (b >> 16) << 16 | (a * (b >> 16) + b) & 0xffffu",
                           .identity = shoal_u32(0x10000), .params = {shoal_u32(0x10000)}}));
    uint64_t *expected = make_bits(place.length);
    for (uint32_t i = 0, slope = 1, base = 0; i < place.length; i++) {
        uint32_t term = ((uint32_t)in.bits[i] ^ i) | 0x10000;
        slope *= term >> 16;
        base = base * (term >> 16) + term;
        expected[i] = slope << 16 | (base & 0xffff);
    }
    assert_column(out, expected, place.length);
}

TEST(an_operator_need_not_be_commutative)
{
    sweep_briefly(check_composition, NULL);
    force(FORCE_FALLBACK);
    sweep_briefly(check_composition, NULL);
}

static uint32_t differences(shoal_view a, shoal_view b, shoal_view marks)
{
    if (gpu_is_cpu())
        return memcmp(read_view(a), read_view(b), a.length * sizeof(float)) != 0;
    shoal_scalar count;
    shoal_zip_desc compare = {shoal_cast(a, SHOAL_U32), shoal_cast(b, SHOAL_U32), marks, "x != y"};
    assert_ok(shoal_zip(queue, &compare));
    assert_ok(shoal_reduce(queue, &(shoal_reduce_desc){marks, .result = &count}));
    return count.u32;
}

TEST(float_sums_are_accurate_and_have_the_same_bits_however_they_are_scheduled)
{
    uint32_t length = race_length();
    uint64_t seed = 5;
    float *terms = (float *)make_bits(length);
    for (uint32_t i = 0; i < length; i++)
        terms[i] = (float)random_below(&seed, 1000) / 999;
    shoal_view in = make_view(SHOAL_F32, length, terms), marks = make_view(SHOAL_U32, length, NULL);
    shoal_view first = make_view(SHOAL_F32, length, NULL), out = make_view(SHOAL_F32, length, NULL);
    assert_ok(shoal_scan(queue, &(shoal_scan_desc){in, first}));
    const float *sums = read_view(first);
    double exact = 0;
    for (uint32_t i = 0; i < length; i++) {
        exact += terms[i];
        if (fabs(sums[i] - exact) > 1e-6 * exact)
            fail_msg("sum %u is %.9g, not %.9g", i, sums[i], exact);
    }

    for (unsigned i = 0; i <= race_repeats(); i++) {
        force(i == 0 ? FORCE_MULTI_PASS : i % 100 == 1 ? FORCE_FALLBACK : FORCE_SINGLE_PASS);
        assert_ok(shoal_copy(queue, out, in));
        assert_ok(shoal_scan(queue, &(shoal_scan_desc){i % 3 == 2 ? in : out, out}));
        assert_int_equal(differences(first, out, marks), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(sums_are_right_under_every_strategy),
        COLUMN_TEST(wide_sums_are_right_under_every_strategy),
        COLUMN_TEST(every_type_is_summed),
        COLUMN_TEST(running_minima_and_maxima_are_those_of_a_reduction),
        COLUMN_TEST(an_operator_need_not_be_commutative),
        COLUMN_TEST(float_sums_are_accurate_and_have_the_same_bits_however_they_are_scheduled),
    };
    return RUN_DEVICE_TESTS(tests);
}
