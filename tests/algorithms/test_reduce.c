#include "support/device.h"

#include "algorithms/columns.h"

#include <math.h>

typedef struct reduce_case {
    shoal_type type;
    shoal_op op;
    spread values;
    shoal_type wider;
} reduce_case;

static uint64_t fold_serially(shoal_op op, shoal_type type, column in, uint64_t first, uint64_t end)
{
    uint64_t result = identity_of(op, type);
    for (uint64_t i = first; i < end; i++) {
        uint64_t bits = in.bits[i];
        if (type != in.view.type)
            bits = bits_of(type, number_of(in.view.type, bits));
        result = apply(op, type, result, bits);
    }
    return result;
}

static void check_reduce(extent place, const void *user)
{
    const reduce_case *test = user;
    shoal_type type = test->wider ? test->wider : test->type;
    bool both = test->op == SHOAL_OP_MIN_MAX;
    column in = make_column(test->type, place, test->values);
    column out = output_for(type, (extent){2, place.skip});
    assert_ok(shoal_reduce(queue, &(shoal_reduce_desc){in.view, test->op, out.view}));
    uint64_t expected[] = {fold_serially(both ? SHOAL_OP_MIN : test->op, type, in, 0, place.length),
                           both ? fold_serially(SHOAL_OP_MAX, type, in, 0, place.length) : 0};
    assert_column(out, expected, both ? 2 : 1);
}

static shoal_scalar reduce_to_host(shoal_reduce_desc desc)
{
    shoal_scalar result;
    desc.result = &result;
    assert_ok(shoal_reduce(queue, &desc));
    return result;
}

TEST(sums_are_right_under_every_strategy)
{
    sweep_strategies(check_reduce, &(reduce_case){SHOAL_U32, SHOAL_OP_SUM, ANY_BITS}, false);
}

TEST(every_type_is_summed)
{
    for (shoal_type type = SHOAL_U32; type <= SHOAL_F64; type++)
        if (type != SHOAL_F64 || can_compute(type))
            sweep_briefly(check_reduce, &(reduce_case){type, SHOAL_OP_SUM,
                                                       is_float(type) ? SMALL_NUMBERS : ANY_BITS});
}

TEST(every_type_has_a_minimum_and_a_maximum)
{
    for (shoal_type type = SHOAL_U32; type <= SHOAL_F64; type++) {
        sweep_briefly(check_reduce, &(reduce_case){type, SHOAL_OP_MIN_MAX, ANY_NUMBERS});
        sweep_briefly(check_reduce, &(reduce_case){type, SHOAL_OP_MIN_MAX, SHORT_RUNS});
        shoal_op op = type % 2 ? SHOAL_OP_MAX : SHOAL_OP_MIN;
        sweep_briefly(check_reduce, &(reduce_case){type, op, SMALL_NUMBERS});
    }
}

TEST(a_sum_into_a_wider_type_does_not_wrap)
{
    sweep_briefly(check_reduce, &(reduce_case){SHOAL_U32, SHOAL_OP_SUM, ANY_BITS, SHOAL_U64});
    sweep_briefly(check_reduce, &(reduce_case){SHOAL_I32, SHOAL_OP_SUM, ANY_BITS, SHOAL_I64});
    shoal_view floats = make_view(SHOAL_F32, 3, (float[]){0x1p24F, 1, 0.25F});
    shoal_scalar sum;
    shoal_status status =
        shoal_reduce(queue, &(shoal_reduce_desc){floats, .result = &sum, .type = SHOAL_F64});
    if (can_compute(SHOAL_F64)) {
        assert_ok(status);
        assert_true(sum.type == SHOAL_F64 && sum.f64 == 0x1p24 + 1.25);
    } else {
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "feature f64", status);
    }
}

TEST(an_empty_input_gives_the_identity)
{
    shoal_view none = make_view(SHOAL_U32, 0, NULL);
    assert_int_equal(reduce_to_host((shoal_reduce_desc){none}).u32, 0);
    assert_int_equal(reduce_to_host((shoal_reduce_desc){none, SHOAL_OP_MIN}).u32, 4294967295);
    assert_true(
        reduce_to_host((shoal_reduce_desc){shoal_cast(none, SHOAL_F32), SHOAL_OP_MIN}).f32 ==
        INFINITY);
}

TEST(negative_zero_is_below_zero_and_any_nan_wins)
{
    shoal_view in = make_view(SHOAL_F32, 5, (float[]){0.0F, -0.0F, 0.0F, -NAN, -INFINITY});
    shoal_scalar ends[2];
    shoal_reduce_desc desc = {shoal_slice(in, 0, 3), SHOAL_OP_MIN_MAX, .result = ends};
    assert_ok(shoal_reduce(queue, &desc));
    assert_int_equal(ends[0].u32, 0x80000000);
    assert_int_equal(ends[1].u32, 0);
    desc.in = in;
    assert_ok(shoal_reduce(queue, &desc));
    assert_true(isnan(ends[0].f32) && isnan(ends[1].f32));
}

TEST(a_view_past_the_binding_limit_is_summed)
{
    enum { COUNT = 33554433 };
    shoal_view ones = make_view(SHOAL_U32, COUNT, NULL);
    assert_ok(shoal_fill(queue, ones, shoal_u32(1)));
    assert_int_equal(reduce_to_host((shoal_reduce_desc){ones}).u32, COUNT);
}

TEST(indices_and_counts_carry_across_the_pieces_of_a_long_view)
{
    enum { COUNT = 100000, LIVE = 70001, AT = 66000 };
    shoal_device_desc small = device_profile();
    small.disabled_features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_BUFFER_ADDRESSES);
    small.limits[SHOAL_LIMIT_STORAGE_BYTES] = 65536;
    shoal_device *device;
    shoal_buffer *buffer;
    assert_ok(shoal_device_open(&small, &device));
    uint32_t *words = (uint32_t *)make_bits(COUNT);
    words[0] = LIVE;
    words[1 + AT] = 5;
    words[1 + LIVE] = 9;
    assert_ok(shoal_buffer_create(
        device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = COUNT + 1, .data = words},
        &buffer));

    shoal_stream *stream = shoal_device_stream(device);
    shoal_view all = shoal_buffer_view(buffer),
               keys = shoal_counted(shoal_slice(all, 1, COUNT), all);
    shoal_extreme found;
    assert_ok(shoal_argmax(stream, &(shoal_extreme_desc){keys, .result = &found}));
    assert_int_equal(found.key.u32, 5);
    assert_int_equal(found.value.u32, AT);
    if (!shoal_device_get_info(device)->native_algorithms)
        assert_refused(SHOAL_ERROR_LIMIT, "storage_bytes is 65536",
                       shoal_scan(stream, &(shoal_scan_desc){keys}));
    shoal_buffer_destroy(buffer);
    shoal_device_close(device);
}

TEST(a_float_sum_is_accurate_and_has_the_same_bits_on_every_run)
{
    shoal_view in = make_view(SHOAL_F32, 1000000, NULL);
    assert_ok(shoal_fill(queue, in, shoal_f32(100)));
    assert_true(fabs(reduce_to_host((shoal_reduce_desc){in}).f32 - 1e8) <= 100);

    float *terms = read_view(in);
    for (uint32_t i = 0; i < in.length; i++)
        terms[i] = 1.0F / (float)(i % 977 + 1);
    assert_ok(shoal_write(queue, in, terms, in.length * sizeof *terms));
    uint32_t first = reduce_to_host((shoal_reduce_desc){in}).u32;
    for (unsigned i = 0; i < race_repeats(); i++)
        assert_int_equal(reduce_to_host((shoal_reduce_desc){in}).u32, first);
}

TEST(a_transform_and_an_operator_of_the_users_are_fused)
{
    column in = make_column(SHOAL_I32, (extent){5000, 1}, SMALL_NUMBERS);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 5000; i++)
        expected ^= (uint32_t)in.bits[i] * (uint32_t)in.bits[i] * i + 3;
    shoal_scalar result;
    assert_ok_with_glsl(shoal_reduce(
        queue, &(shoal_reduce_desc){in.view, SHOAL_OP_CUSTOM, .result = &result, .type = SHOAL_U32,
                                    .transform = "uint(x * x) * i + p1", .combine = "a ^ b",
                                    .identity = shoal_u32(0), .params[1] = shoal_u32(3)}));
    assert_int_equal(result.type, SHOAL_U32);
    assert_int_equal(result.u32, expected);
}

typedef struct extreme_case {
    shoal_type type, value_type;
    shoal_op op;
    spread keys;
} extreme_case;

/* Values are in the order of a sort, which has NaNs last. These tests' values have none. */
static void check_extreme(extent place, const void *user)
{
    const extreme_case *test = user;
    shoal_type value_type = test->value_type ? test->value_type : SHOAL_U32;
    column keys = make_column(test->type, place, test->keys);
    column values = make_column(value_type, (extent){place.length + place.spare, 2}, ANY_NUMBERS);
    column key = output_for(test->type, (extent){1, 1}),
           value = output_for(value_type, (extent){1});
    shoal_extreme_desc desc = {keys.view, .out_key = key.view, .out_value = value.view};
    if (test->value_type)
        desc.values = values.view;
    assert_ok((test->op == SHOAL_OP_MIN ? shoal_argmin : shoal_argmax)(queue, &desc));

    uint64_t best = fold_serially(test->op, test->type, keys, 0, place.length);
    uint64_t lowest = identity_of(SHOAL_OP_MIN, value_type);
    for (uint32_t i = 0; i < place.length; i++)
        if (keys.bits[i] == best || isnan(number_of(test->type, keys.bits[i])))
            lowest = apply(SHOAL_OP_MIN, value_type, lowest, test->value_type ? values.bits[i] : i);
    assert_column(key, &best, 1);
    assert_column(value, &lowest, 1);
}

TEST(the_lowest_index_wins_a_tie)
{
    sweep_strategies(check_extreme, &(extreme_case){SHOAL_U32, 0, SHOAL_OP_MIN, LONG_RUNS}, false);
    sweep_briefly(check_extreme, &(extreme_case){SHOAL_F32, 0, SHOAL_OP_MAX, ANY_BITS});
    sweep_briefly(check_extreme, &(extreme_case){SHOAL_F32, 0, SHOAL_OP_MAX, ANY_NUMBERS});
    sweep_briefly(check_extreme, &(extreme_case){SHOAL_I64, 0, SHOAL_OP_MAX, SMALL_NUMBERS});
}

TEST(the_lowest_value_wins_a_tie)
{
    sweep_briefly(check_extreme,
                  &(extreme_case){SHOAL_I32, SHOAL_I64, SHOAL_OP_MAX, SMALL_NUMBERS});
    sweep_briefly(check_extreme, &(extreme_case){SHOAL_F64, SHOAL_U32, SHOAL_OP_MIN, ALL_EQUAL});
}

typedef struct segments_case {
    shoal_type type;
    shoal_op op;
    uint32_t longest; /* Of most segments. One in 50 may be as long as the input. */
    bool counts_out;
} segments_case;

static void check_segments(extent place, const void *user)
{
    const segments_case *test = user;
    uint64_t seed = place.length, *offsets = make_bits(4 * (uint64_t)place.length + 10);
    uint32_t segments = 0;
    offsets[0] = place.length / 9;
    while (segments < 4 * place.length + 8 && (segments < 3 || offsets[segments] < place.length)) {
        uint64_t bound = random_below(&seed, 50 + segments) ? test->longest : place.length / 2;
        offsets[segments + 1] =
            min_u64(offsets[segments] + random_below(&seed, bound + 1), place.length);
        segments++;
    }

    column in = make_column(test->type, place, is_float(test->type) ? SMALL_NUMBERS : ANY_BITS);
    extent bounds = {segments + 1, place.skip, place.spare};
    shoal_view starts = column_of(SHOAL_U32, bounds, offsets).view;
    column out = column_of(test->type, (extent){segments, 1, place.spare}, NULL);
    shoal_reduce_desc desc = {in.view, test->op, out.view, .offsets = starts};
    if (test->counts_out)
        desc.offsets = shoal_slice(starts, 0, starts.length);
    else
        desc.out = shoal_slice(out.view, 0, out.view.length);
    assert_ok(shoal_reduce(queue, &desc));

    uint64_t *expected = make_bits(segments);
    for (uint32_t s = 0; s < segments; s++)
        expected[s] = fold_serially(test->op, test->type, in, offsets[s], offsets[s + 1]);
    assert_column(out, expected, segments);
}

TEST(segments_of_any_length_are_reduced)
{
    sweep_strategies(check_segments, &(segments_case){SHOAL_U32, SHOAL_OP_SUM, 40}, false);
    for (uint32_t longest = 1; longest < 200000; longest *= 7)
        sweep_briefly(check_segments, &(segments_case){SHOAL_U32, SHOAL_OP_SUM, longest});
    sweep_briefly(check_segments, &(segments_case){SHOAL_I64, SHOAL_OP_SUM, 7});
    sweep_briefly(check_segments, &(segments_case){SHOAL_F64, SHOAL_OP_MAX, 300});
    check_segments((extent){3000, 1, 2000}, &(segments_case){SHOAL_F32, SHOAL_OP_SUM, 9, true});
}

TEST(a_wrong_offset_is_reported_by_the_next_wait)
{
    for (uint64_t length = 10; length <= 100000; length *= 10000) {
        shoal_reduce_desc desc = {make_view(SHOAL_U32, length, NULL), .out = U32S(0, 0, 0),
                                  .offsets = U32S(0, 5, 4, 10)};
        assert_ok(shoal_reduce(queue, &desc));
        assert_refused(SHOAL_ERROR_RANGE, "element 2 of", shoal_finish(queue));
        desc.offsets = U32S(0, 5, 5, 100001);
        assert_ok(shoal_reduce(queue, &desc));
        assert_refused(SHOAL_ERROR_RANGE, "element 3 of", shoal_finish(queue));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(sums_are_right_under_every_strategy),
        COLUMN_TEST(every_type_is_summed),
        COLUMN_TEST(every_type_has_a_minimum_and_a_maximum),
        COLUMN_TEST(a_sum_into_a_wider_type_does_not_wrap),
        COLUMN_TEST(an_empty_input_gives_the_identity),
        COLUMN_TEST(negative_zero_is_below_zero_and_any_nan_wins),
        COLUMN_TEST(a_view_past_the_binding_limit_is_summed),
        COLUMN_TEST(indices_and_counts_carry_across_the_pieces_of_a_long_view),
        COLUMN_TEST(a_float_sum_is_accurate_and_has_the_same_bits_on_every_run),
        COLUMN_TEST(a_transform_and_an_operator_of_the_users_are_fused),
        COLUMN_TEST(the_lowest_index_wins_a_tie),
        COLUMN_TEST(the_lowest_value_wins_a_tie),
        COLUMN_TEST(segments_of_any_length_are_reduced),
        COLUMN_TEST(a_wrong_offset_is_reported_by_the_next_wait),
    };
    return RUN_DEVICE_TESTS(tests);
}
