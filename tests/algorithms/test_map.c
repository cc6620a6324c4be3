#include "support/device.h"

#include "algorithms/columns.h"

static void check_map(extent place, const void *user)
{
    (void)user;
    bool in_place = place.length % 2;
    column in = make_column(SHOAL_U32, place, ANY_BITS);
    column out = in_place ? in : output_for(SHOAL_U32, place);
    assert_ok_with_glsl(shoal_map(queue, &(shoal_map_desc){in.view,
                                                           in_place ? (shoal_view){0} : out.view,
                                                           "p0 * x + i",
                                                           {shoal_u32(place.length)}}));
    uint64_t *expected = make_bits(place.length);
    for (uint32_t i = 0; i < place.length; i++)
        expected[i] = (uint32_t)(place.length * in.bits[i] + i);
    assert_column(out, expected, place.length);
}

TEST(a_map_is_right_under_every_strategy)
{
    sweep_strategies(check_map, NULL, false);
}

/* Every type is an input, a parameter and an output once. */
static void check_zip(extent place, const void *user)
{
    const shoal_type *types = user;
    column x = make_column(types[0], place, SMALL_NUMBERS), out = output_for(types[2], place);
    column y = make_column(types[1], (extent){place.length, 1}, SMALL_NUMBERS);
    shoal_zip_desc desc = {x.view,
                           y.view,
                           out.view,
                           "p3 ? int(x) * int(y) + int(p2) : 0",
                           .params[2] = scalar_of(types[1], bits_of(types[1], 200)),
                           .params[3] = shoal_bool(true)};
    if (!can_compute(types[0]) || !can_compute(types[1]) || !can_compute(types[2])) {
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "needs the feature", shoal_zip(queue, &desc));
        return;
    }
    assert_ok_with_glsl(shoal_zip(queue, &desc));
    uint64_t *expected = make_bits(place.length);
    for (uint32_t i = 0; i < place.length; i++)
        expected[i] = bits_of(
            types[2], number_of(types[0], x.bits[i]) * number_of(types[1], y.bits[i]) + 200);
    assert_column(out, expected, place.length);
}

TEST(a_zip_takes_and_gives_any_types)
{
    for (unsigned i = 0; i < 6; i++) {
        const shoal_type types[] = {SHOAL_U32 + i, SHOAL_U32 + (i + 1) % 6,
                                    SHOAL_U32 + (i + 2) % 6};
        sweep_briefly(check_zip, types);
    }
}

static void check_gather(extent place, const void *user)
{
    const shoal_type *type = user;
    column in = make_column(*type, (extent){1000, place.skip, place.spare}, ANY_BITS);
    uint64_t seed = 3, *indices = make_bits(place.length), *expected = make_bits(place.length);
    for (uint32_t i = 0; i < place.length; i++) {
        indices[i] = random_below(&seed, 1000);
        expected[i] = in.bits[indices[i]];
    }
    column out = output_for(*type, place);
    assert_ok(shoal_gather(
        queue, &(shoal_gather_desc){in.view, column_of(SHOAL_U32, place, indices).view, out.view}));
    assert_column(out, expected, place.length);
}

TEST(a_gather_follows_its_indices)
{
    sweep_strategies(check_gather, &(shoal_type){SHOAL_F32}, false);
    sweep_briefly(check_gather, &(shoal_type){SHOAL_I64});
}

TEST(an_index_past_the_live_input_gives_zero_and_is_reported)
{
    shoal_view indices = U32S(1, 2, 0);
    assert_ok(shoal_gather(
        queue, &(shoal_gather_desc){shoal_counted(U32S(7, 8, 9), U32S(2)), indices, indices}));
    assert_refused(SHOAL_ERROR_RANGE, "element 1 of", shoal_finish(queue));
    assert_u32s(indices, 8, 0, 7);
}

TEST(an_expression_that_does_not_compile_is_quoted)
{
    shoal_view in = U32S(1);
    assert_refused(gpu_is_cpu() ? SHOAL_ERROR_UNSUPPORTED : SHOAL_ERROR_COMPILE,
                   gpu_is_cpu() ? "mesa-vulkan-drivers" : "x + missing",
                   shoal_map(queue, &(shoal_map_desc){in, .expression = "x + missing"}));
    if (!gpu_is_cpu())
        assert_contains(shoal_last_error(), "expression:1:5: error");
    assert_u32s(in, 1);
}

TEST(text_that_is_not_one_expression_is_refused)
{
    static const char *const cases[][2] = {
        {NULL, "not given"},           {" \n", "empty"},        {"x; x", "holds ';'"},
        {"x\n#define y", "holds '#'"}, {"x) + (x", "brackets"}, {"x /* y", "comment"},
    };
    shoal_map_desc desc = {U32S(1)};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        desc.expression = cases[i][0];
        assert_refused(SHOAL_ERROR_INVALID, cases[i][1], shoal_map(queue, &desc));
    }
    desc.expression = memset(make_bits(2000), 'x', 10000);
    assert_refused(SHOAL_ERROR_LIMIT, "8192 bytes", shoal_map(queue, &desc));
}

TEST(a_literal_that_would_turn_negative_asks_for_a_suffix)
{
    shoal_view words = U32S(5), floats = shoal_cast(words, SHOAL_F32);
    shoal_view ints = shoal_cast(words, SHOAL_I32);
    assert_ok_with_glsl(
        shoal_map(queue, &(shoal_map_desc){words, .expression = "max(x, 1u) + 3000000000"}));
    assert_u32s(words, 3000000005);
    assert_ok(shoal_map(
        queue, &(shoal_map_desc){ints, .expression = "x > -2147483648 ? x & 0x8000000F : 0"}));
    assert_u32s(words, 0x80000005);

    const shoal_map_desc wrong[] = {
        {floats, .expression = "x > 3000000000 ? x : 0"},
        {floats, .expression = "x - 2147483648"},
        {floats, .expression = "x / 0xFFFFFFFF"},
        {ints, .expression = "x < 3000000000"},
        {words, .expression = "float(x) / 4294967295 < 0.5"},
        {words, .expression = "sqrt(x) < 3000000000"},
        {words, .expression = "x * 1e3 < 3000000000"},
        {words, .expression = "x + 4294967296"},
        {words, .expression = "p0 < 3000000000", .params = {shoal_f32(1)}},
    };
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_refused(SHOAL_ERROR_COMPILE, "add the suffix", shoal_map(queue, &wrong[i]));
    assert_ok(
        shoal_map(queue, &(shoal_map_desc){floats, .expression = "3000000000.0 - 3000000000u"}));
    assert_u32s(words, 0);
}

TEST(an_unfinished_expression_is_quoted)
{
    static const char *const texts[] = {"x +", "x > 1 ? 2", "x.\n", "-"};
    shoal_map_desc desc = {U32S(1), .expression = "x++\r\n"};
    assert_ok_with_glsl(shoal_map(queue, &desc));
    for (size_t i = 0; i < LENGTH(texts); i++) {
        desc.expression = texts[i];
        assert_refused(SHOAL_ERROR_COMPILE, texts[i], shoal_map(queue, &desc));
        assert_contains(shoal_last_error(), "unfinished");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(a_map_is_right_under_every_strategy),
        COLUMN_TEST(a_zip_takes_and_gives_any_types),
        COLUMN_TEST(a_gather_follows_its_indices),
        COLUMN_TEST(an_index_past_the_live_input_gives_zero_and_is_reported),
        COLUMN_TEST(an_expression_that_does_not_compile_is_quoted),
        COLUMN_TEST(text_that_is_not_one_expression_is_refused),
        COLUMN_TEST(a_literal_that_would_turn_negative_asks_for_a_suffix),
        COLUMN_TEST(an_unfinished_expression_is_quoted),
    };
    return RUN_DEVICE_TESTS(tests);
}
