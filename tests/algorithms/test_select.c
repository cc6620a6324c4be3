#include "support/device.h"

#include "algorithms/columns.h"

#include <math.h>

typedef enum selector { BY_COMPARISON, BY_EXPRESSION, BY_MASK, BY_RUNS } selector;

typedef struct select_case {
    shoal_type type;
    selector by;
    spread values;
    bool partitions;
    bool indices;
    bool no_elements;
    shoal_type value_type;
} select_case;

static bool compares(shoal_predicate test, uint64_t bits)
{
    shoal_type type = test.value.type;
    long double x = number_of(type, bits), value = number_of(type, test.value.u64);
    const bool outcomes[] = {
        [SHOAL_COMPARE_LESS] =
            x<value, [SHOAL_COMPARE_LESS_EQUAL] = x <= value, [SHOAL_COMPARE_GREATER] = x> value,
        [SHOAL_COMPARE_GREATER_EQUAL] = x >= value,
        [SHOAL_COMPARE_EQUAL] = x == value,
        [SHOAL_COMPARE_NOT_EQUAL] = x != value,
        [SHOAL_COMPARE_BETWEEN] = x >= value && x <= number_of(type, test.upper.u64),
    };
    return outcomes[test.comparison];
}

/* Fills in how the descriptor chooses, and gives a flag for each element. */
static uint64_t *choose(const select_case *test, column in, shoal_select_desc *desc)
{
    uint32_t length = in.place.length;
    uint64_t *flags = make_bits(length + in.place.spare);
    shoal_predicate at_most = {SHOAL_COMPARE_LESS_EQUAL,
                               scalar_of(test->type, in.bits[length / 2])};
    for (uint32_t i = 0; i < length; i++) {
        if (test->by == BY_RUNS)
            flags[i] = i == 0 || in.bits[i] != in.bits[i - 1];
        else if (test->by == BY_EXPRESSION)
            flags[i] = (in.bits[i] + i) % 4 == 1;
        else
            flags[i] = compares(at_most, in.bits[i]) ? 1U << i % 32 : 0;
    }
    if (test->by == BY_COMPARISON)
        desc->keep = at_most;
    else if (test->by == BY_EXPRESSION)
        desc->keep =
            (shoal_predicate){.expression = "(x + i) % 4u == p0", .params = {shoal_u32(1)}};
    else if (test->by == BY_MASK)
        desc->mask = column_of(SHOAL_U32, (extent){length + in.place.spare, 5}, flags).view;
    return flags;
}

static shoal_status run(const select_case *test, const shoal_select_desc *desc)
{
    if (test->by != BY_RUNS)
        return (test->partitions ? shoal_partition : shoal_select)(queue, desc);
    return shoal_unique(queue,
                        &(shoal_unique_desc){desc->in, desc->out, desc->out_count, desc->values,
                                             desc->out_values, desc->out_indices});
}

static void assert_gathered(column got, const uint64_t *from, const uint64_t *order, uint64_t count)
{
    uint64_t *expected = make_bits(count);
    for (uint64_t i = 0; i < count; i++)
        expected[i] = from[order[i]];
    assert_column(got, expected, count);
}

static void check_select(extent place, const void *user)
{
    const select_case *test = user;
    column in = make_column(test->type, place, test->values), values;
    column out = output_for(test->type, place), count = output_for(SHOAL_U32, (extent){1, 3});
    column second = output_for(test->value_type ? test->value_type : SHOAL_U32, place);
    shoal_select_desc desc = {in.view, .out_count = count.view};
    const uint64_t *flags = choose(test, in, &desc);
    if (!test->no_elements)
        desc.out = out.view;
    if (test->indices)
        desc.out_indices = second.view;
    if (test->value_type) {
        values = make_column(test->value_type, (extent){place.length + place.spare}, ANY_BITS);
        desc.values = values.view;
        desc.out_values = second.view;
    }
    if (desc.keep.expression)
        assert_ok_with_glsl(run(test, &desc));
    else
        assert_ok(run(test, &desc));

    uint64_t *order = make_bits(place.length), kept = 0;
    for (uint32_t i = 0; i < place.length; i++)
        if (flags[i])
            order[kept++] = i;
    uint64_t written = kept;
    for (uint32_t i = 0; test->partitions && i < place.length; i++)
        if (!flags[i])
            order[written++] = i;
    assert_column(count, &kept, 1);
    assert_gathered(out, in.bits, order, test->no_elements ? 0 : written);
    if (test->value_type)
        assert_gathered(second, values.bits, order, written);
    else
        assert_column(second, order, test->indices ? written : 0);
}

TEST(selection_is_stable_under_every_strategy)
{
    sweep_strategies(check_select, &(select_case){SHOAL_U32}, true);
}

TEST(partition_is_stable_on_both_sides_under_every_strategy)
{
    sweep_strategies(check_select, &(select_case){SHOAL_F32, .partitions = true, .indices = true},
                     false);
}

TEST(all_or_none_of_a_tile_may_be_kept)
{
    sweep_briefly(check_select, &(select_case){SHOAL_U32, .values = LONG_RUNS});
    sweep_briefly(check_select, &(select_case){SHOAL_U32, .values = ALL_EQUAL});
}

TEST(a_mask_selects_elements_and_values_of_other_sizes)
{
    force(FORCE_FALLBACK);
    sweep_briefly(check_select, &(select_case){SHOAL_F64, BY_MASK, .value_type = SHOAL_I32});
    sweep_briefly(check_select,
                  &(select_case){SHOAL_I32, BY_MASK, .partitions = true, .value_type = SHOAL_U64});
}

TEST(an_expression_selects)
{
    sweep_briefly(check_select, &(select_case){SHOAL_U32, BY_EXPRESSION, .value_type = SHOAL_F32});
}

TEST(the_elements_themselves_need_not_be_written)
{
    sweep_briefly(check_select, &(select_case){SHOAL_I64, .no_elements = true, .indices = true});
    sweep_briefly(check_select, &(select_case){SHOAL_I32, .no_elements = true});
}

TEST(unique_keeps_the_first_of_each_run)
{
    force(FORCE_SINGLE_PASS);
    for (spread values = SHORT_RUNS; values <= ALL_EQUAL; values++) {
        sweep_briefly(check_select, &(select_case){SHOAL_F32, BY_RUNS, values, .indices = true});
        sweep_briefly(check_select, &(select_case){SHOAL_U64, BY_RUNS, values});
    }
}

static void check_run_lengths(extent place, const void *user)
{
    const shoal_type *type = user;
    column in = make_column(*type, place, (spread)(SHORT_RUNS + (place.length + place.skip) % 3));
    column out = output_for(*type, place), lengths = output_for(SHOAL_U32, place);
    column count = output_for(SHOAL_U32, (extent){1});
    assert_ok(shoal_run_length(
        queue, &(shoal_run_length_desc){in.view, out.view, lengths.view, count.view}));

    uint64_t *elements = make_bits(place.length), *sizes = make_bits(place.length), runs = 0;
    for (uint32_t i = 0; i < place.length; i++) {
        if (i == 0 || in.bits[i] != in.bits[i - 1])
            elements[runs++] = in.bits[i];
        sizes[runs - 1]++;
    }
    assert_column(count, &runs, 1);
    assert_column(out, elements, runs);
    assert_column(lengths, sizes, runs);
}

TEST(run_lengths_are_right_under_every_strategy)
{
    sweep_strategies(check_run_lengths, &(shoal_type){SHOAL_I32}, true);
    sweep_briefly(check_run_lengths, &(shoal_type){SHOAL_F64});
}

TEST(masks_compare_as_c_does)
{
    for (shoal_type type = SHOAL_U32; type <= SHOAL_F64; type++) {
        uint64_t sign = 1ULL << (8 * shoal_type_size(type) - 1);
        uint64_t least = identity_of(SHOAL_OP_MAX, type), most = identity_of(SHOAL_OP_MIN, type);
        const uint64_t edges[] = {0,
                                  1,
                                  sign,
                                  sign + 1,
                                  sign - 1,
                                  least,
                                  most,
                                  bits_of(type, 3),
                                  bits_of(type, -3),
                                  sign | (sign - 1)};
        enum { EDGES = LENGTH(edges) };
        column in = column_of(type, (extent){EDGES, 1}, edges);
        column mask = output_for(SHOAL_BOOL, in.place);
        for (size_t i = 0; i < (size_t)EDGES * (6 + EDGES); i++) {
            size_t kind = i / EDGES;
            shoal_predicate keep = {kind < 6 ? SHOAL_COMPARE_LESS + kind : SHOAL_COMPARE_BETWEEN,
                                    scalar_of(type, edges[i % EDGES])};
            if (kind >= 6)
                keep.upper = scalar_of(type, edges[kind - 6]);
            assert_ok(shoal_mask(queue, &(shoal_mask_desc){in.view, mask.view, keep}));
            uint64_t expected[EDGES];
            for (size_t j = 0; j < EDGES; j++)
                expected[j] = compares(keep, edges[j]);
            assert_column(mask, expected, EDGES);
        }
    }
}

TEST(a_mask_may_come_from_an_expression_and_replace_its_input)
{
    shoal_view in = U32S(5, 0, 2, 9);
    assert_ok_with_glsl(shoal_mask(queue, &(shoal_mask_desc){in, in, {.expression = "x > i"}}));
    assert_u32s(in, 1, 0, 0, 1);
}

TEST(the_count_may_replace_the_inputs_own)
{
    force(FORCE_FALLBACK);
    column in = make_column(SHOAL_U32, (extent){50000, 0, 10}, SMALL_NUMBERS);
    column out = output_for(SHOAL_U32, in.place);
    shoal_view count = view_count(in.view);
    count.read_only = false;
    assert_ok(shoal_select(queue, &(shoal_select_desc){in.view,
                                                       {SHOAL_COMPARE_EQUAL, shoal_u32(3)},
                                                       .out = out.view,
                                                       .out_count = count}));
    uint64_t *threes = make_bits(50000);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < 50000; i++)
        if (in.bits[i] == 3)
            threes[kept++] = 3;
    assert_u32s(count, kept);
    assert_column(out, threes, kept);
}

TEST(repeated_selections_agree)
{
    column in = make_column(SHOAL_U32, (extent){race_length()}, ANY_BITS);
    shoal_view out = output_for(SHOAL_U32, in.place).view, count = U32S(0);
    uint32_t expected = 0, kept = 0;
    for (uint32_t i = 0; i < in.place.length; i++)
        if (in.bits[i] < 1U << 31)
            expected += (uint32_t)in.bits[i] * (2 * kept++ + 1);

    for (unsigned i = 0; i < race_repeats(); i++) {
        force(i % 100 == 1 ? FORCE_FALLBACK : FORCE_SINGLE_PASS);
        shoal_scalar digest;
        assert_ok(shoal_fill(queue, out, shoal_u32(i)));
        assert_ok(
            shoal_select(queue, &(shoal_select_desc){in.view,
                                                     {SHOAL_COMPARE_LESS, shoal_u32(1U << 31)},
                                                     .out = out,
                                                     .out_count = count}));
        assert_ok_with_glsl(
            shoal_reduce(queue, &(shoal_reduce_desc){shoal_counted(out, count), .result = &digest,
                                                     .transform = "x * (2u * i + 1u)"}));
        assert_int_equal(digest.u32, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(selection_is_stable_under_every_strategy),
        COLUMN_TEST(partition_is_stable_on_both_sides_under_every_strategy),
        COLUMN_TEST(all_or_none_of_a_tile_may_be_kept),
        COLUMN_TEST(a_mask_selects_elements_and_values_of_other_sizes),
        COLUMN_TEST(an_expression_selects),
        COLUMN_TEST(the_elements_themselves_need_not_be_written),
        COLUMN_TEST(unique_keeps_the_first_of_each_run),
        COLUMN_TEST(run_lengths_are_right_under_every_strategy),
        COLUMN_TEST(masks_compare_as_c_does),
        COLUMN_TEST(a_mask_may_come_from_an_expression_and_replace_its_input),
        COLUMN_TEST(the_count_may_replace_the_inputs_own),
        COLUMN_TEST(repeated_selections_agree),
    };
    return RUN_DEVICE_TESTS(tests);
}
