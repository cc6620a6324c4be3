/* What holds for all the algorithms: refusals, counts on the device, and scratch. */
#include "support/device.h"

#include "algorithms/columns.h"

#if SHOAL_WITH_VULKAN
#include <shoal/vulkan.h>
#endif

static const shoal_predicate positive = {SHOAL_COMPARE_GREATER, {SHOAL_U32}};

TEST(wrong_types_are_refused_by_name)
{
    shoal_view words = U32S(1, 2), out = U32S(0, 0), floats = shoal_cast(out, SHOAL_F32);
    assert_refused(SHOAL_ERROR_INVALID,
                   "shoal_scan: `in` has type u16, but must be u32, i32, f32, u64, i64 or f64",
                   shoal_scan(queue, &(shoal_scan_desc){shoal_cast(words, SHOAL_U16)}));
    assert_refused(SHOAL_ERROR_INVALID, "does not hold every u32",
                   shoal_reduce(queue, &(shoal_reduce_desc){words, .out = floats}));
    assert_refused(SHOAL_ERROR_INVALID, "`out` has type f32, but must be u32",
                   shoal_select(queue, &(shoal_select_desc){words, positive, .out = floats}));
    assert_refused(SHOAL_ERROR_INVALID, "`keep.value` has type u32, but must be f32",
                   shoal_mask(queue, &(shoal_mask_desc){floats, words, positive}));
    assert_refused(
        SHOAL_ERROR_INVALID, "`identity` is not given",
        shoal_scan(queue, &(shoal_scan_desc){words, .op = SHOAL_OP_CUSTOM, .combine = "a | b"}));
}

TEST(descriptors_that_say_too_little_or_too_much_are_refused)
{
    shoal_view in = U32S(1, 2), out = U32S(0, 0);
    shoal_scalar result;
    assert_refused(SHOAL_ERROR_INVALID, "`desc` is NULL", shoal_reduce(queue, NULL));
    assert_refused(SHOAL_ERROR_INVALID, "`in` is not given",
                   shoal_scan(queue, &(shoal_scan_desc){0}));
    assert_refused(SHOAL_ERROR_INVALID, "one of `out` and `result`",
                   shoal_reduce(queue, &(shoal_reduce_desc){in, .out = out, .result = &result}));
    assert_refused(SHOAL_ERROR_INVALID, "no operator",
                   shoal_reduce(queue, &(shoal_reduce_desc){in, (shoal_op)5, out}));
    assert_refused(SHOAL_ERROR_INVALID, "need SHOAL_OP_CUSTOM",
                   shoal_scan(queue, &(shoal_scan_desc){in, .combine = "a * b"}));
    assert_refused(SHOAL_ERROR_INVALID, "one of `keep` and `mask`",
                   shoal_select(queue, &(shoal_select_desc){in, .out = out}));
    assert_refused(SHOAL_ERROR_INVALID, "no output", shoal_unique(queue, &(shoal_unique_desc){in}));
    assert_refused(SHOAL_ERROR_INVALID, "go together",
                   shoal_unique(queue, &(shoal_unique_desc){in, out, .values = in}));
    assert_refused(SHOAL_ERROR_INVALID, "not the count of `x`",
                   shoal_zip(queue, &(shoal_zip_desc){in, shoal_counted(in, U32S(1)), out, "y"}));
}

TEST(short_and_read_only_outputs_are_refused)
{
    shoal_view in = U32S(1, 2, 3), out = U32S(0, 0);
    assert_refused(SHOAL_ERROR_RANGE, "`out` is too short",
                   shoal_select(queue, &(shoal_select_desc){in, positive, .out = out}));
    assert_refused(SHOAL_ERROR_RANGE, "needs 2",
                   shoal_reduce(queue, &(shoal_reduce_desc){in, SHOAL_OP_MIN_MAX, U32S(0)}));
    assert_refused(
        SHOAL_ERROR_RANGE, "for 3 segments",
        shoal_reduce(queue, &(shoal_reduce_desc){in, .out = out, .offsets = U32S(0, 1, 2, 3)}));
    in.read_only = true;
    assert_refused(SHOAL_ERROR_INVALID, "read-only", shoal_scan(queue, &(shoal_scan_desc){in}));
    assert_u32s(out, 0, 0);
}

TEST(harmful_overlap_is_refused_and_disjoint_ranges_of_one_buffer_work)
{
    shoal_view all = U32S(1, 2, 3, 0, 0, 0), in = shoal_slice(all, 0, 3);
    assert_refused(SHOAL_ERROR_INVALID, "`out` overlaps `in`",
                   shoal_scan(queue, &(shoal_scan_desc){in, shoal_slice(all, 1, 3)}));
    assert_refused(SHOAL_ERROR_INVALID, "elements of one size",
                   shoal_scan(queue, &(shoal_scan_desc){in, shoal_cast(all, SHOAL_U64)}));
    assert_refused(SHOAL_ERROR_INVALID, "`out` overlaps `in`",
                   shoal_select(queue, &(shoal_select_desc){in, positive, .out = in}));
    assert_refused(SHOAL_ERROR_INVALID, "`out` overlaps `in`",
                   shoal_gather(queue, &(shoal_gather_desc){in, U32S(0, 0, 0), in}));
    assert_refused(SHOAL_ERROR_INVALID, "overlaps the count of `in`",
                   shoal_scan(queue, &(shoal_scan_desc){shoal_counted(in, all)}));
    assert_ok(shoal_scan(queue, &(shoal_scan_desc){in, shoal_slice(all, 3, 3)}));
    assert_u32s(all, 1, 2, 3, 1, 3, 6);
}

static void assert_overflow_reported(shoal_status status)
{
    assert_ok(status);
    assert_refused(SHOAL_ERROR_RANGE, "was 4000000000", shoal_finish(queue));
}

TEST(a_count_past_its_view_is_kept_within_it_and_reported)
{
    column in = column_of(SHOAL_U32, (extent){3, 1}, (uint64_t[]){1, 0, 2});
    shoal_view counted = shoal_counted(in.view, U32S(4000000000));
    column out = output_for(SHOAL_U32, in.place);
    shoal_view count = U32S(0);

    assert_overflow_reported(shoal_reduce(queue, &(shoal_reduce_desc){counted, .out = count}));
    assert_u32s(count, 3);
    assert_overflow_reported(shoal_select(
        queue, &(shoal_select_desc){counted, positive, .out = out.view, .out_count = count}));
    assert_u32s(count, 2);
    assert_column(out, (uint64_t[]){1, 2}, 2);
    assert_overflow_reported(shoal_scan(queue, &(shoal_scan_desc){counted, out.view}));
    assert_column(out, (uint64_t[]){1, 1, 3}, 3);
    assert_overflow_reported(shoal_histogram(queue, &(shoal_histogram_desc){counted, out.view}));
    assert_column(out, (uint64_t[]){1, 1, 1}, 3);
    assert_overflow_reported(shoal_gather(queue, &(shoal_gather_desc){counted, in.view, out.view}));
    assert_column(out, (uint64_t[]){0, 1, 2}, 3);

    shoal_scalar result;
    assert_refused(SHOAL_ERROR_RANGE, "was 4000000000",
                   shoal_reduce(queue, &(shoal_reduce_desc){counted, .result = &result}));
}

#if SHOAL_WITH_VULKAN
/* tests/gl has the same for an application's OpenGL buffer. */
TEST(a_wrapped_buffer_may_end_inside_a_vector)
{
    if (shoal_device_get_info(gpu)->backend != SHOAL_BACKEND_VULKAN)
        skip();
    shoal_view all = U32S(1, 2, 3, 4, 5, 6, 7, 8);
    shoal_vk_buffer handles = {0};
    shoal_buffer *wrapped;
    assert_ok(shoal_vk_buffer_get(all.buffer, &handles));
    handles.size = 6 * sizeof(uint32_t);
    assert_ok(
        shoal_vk_buffer_wrap(gpu, &handles, &(shoal_buffer_desc){.type = SHOAL_U32}, &wrapped));
    assert_ok(shoal_scan(queue, &(shoal_scan_desc){shoal_buffer_view(wrapped)}));
    assert_u32s(shoal_buffer_view(wrapped), 1, 3, 6, 10, 15, 21);
    assert_u32s(shoal_slice(all, 6, 2), 7, 8);
    shoal_buffer_destroy(wrapped);
}
#endif

TEST(a_view_past_the_binding_limit_is_reached_by_address_or_refused)
{
    enum { COUNT = 33554433 };
    shoal_view ones = make_view(SHOAL_U32, COUNT, NULL);
    assert_ok(shoal_fill(queue, ones, shoal_u32(1)));
    shoal_status status = shoal_scan(queue, &(shoal_scan_desc){ones});
    if (gpu_has(SHOAL_FEATURE_BUFFER_ADDRESSES) ||
        gpu_limit(SHOAL_LIMIT_STORAGE_BYTES) / 4 > COUNT) {
        assert_ok(status);
        assert_u32s(shoal_slice(ones, COUNT - 2, 2), COUNT - 1, COUNT);
    } else {
        assert_refused(SHOAL_ERROR_LIMIT, "no buffer_addresses", status);
    }
}

typedef struct chain {
    shoal_view in, kept, keys, lengths, offsets, sums, counts;
} chain;

/* Drops the zeros, and sums each run of what is left. */
static void run_chain(const chain *views)
{
    shoal_view kept_count = shoal_slice(views->counts, 0, 1),
               runs = shoal_slice(views->counts, 1, 1);
    shoal_view kept = shoal_counted(views->kept, kept_count);
    assert_ok(shoal_select(queue, &(shoal_select_desc){views->in, positive, .out = views->kept,
                                                       .out_count = kept_count}));
    assert_ok(
        shoal_run_length(queue, &(shoal_run_length_desc){kept, views->keys, views->lengths, runs}));
    assert_ok(
        shoal_scan(queue, &(shoal_scan_desc){shoal_counted(views->lengths, runs),
                                             shoal_slice(views->offsets, 1, views->in.length)}));
    assert_ok(
        shoal_reduce(queue, &(shoal_reduce_desc){kept, .out = shoal_counted(views->sums, runs),
                                                 .transform = gpu_is_cpu() ? NULL : "x * 1u",
                                                 .offsets = views->offsets}));
}

static chain make_chain(shoal_view in)
{
    chain views = {in, .counts = U32S(0, 0)};
    shoal_view *others[] = {&views.kept, &views.keys, &views.lengths, &views.offsets, &views.sums};
    for (size_t i = 0; i < LENGTH(others); i++)
        *others[i] = make_view(SHOAL_U32, in.length + 1, NULL);
    views.kept.length = views.lengths.length = views.sums.length = in.length;
    return views;
}

TEST(a_chain_passes_its_counts_on_the_device)
{
    chain views = make_chain(U32S(4, 0, 4, 5, 0, 0, 6, 6, 0, 6));
    run_chain(&views);
    assert_u32s(views.counts, 6, 3);
    assert_u32s(shoal_slice(views.keys, 0, 4), 4, 5, 6, 0);
    assert_u32s(shoal_slice(views.sums, 0, 4), 8, 5, 18, 0);
}

TEST(a_rehearsed_loop_runs_nothing_and_then_allocates_nothing)
{
    chain views = make_chain(U32S(4, 0, 4));
    uint64_t scratch_bytes;
    assert_ok(shoal_stream_trim(queue));
    assert_ok(shoal_rehearsal_begin(queue));
    run_chain(&views);
    assert_ok(shoal_rehearsal_end(queue, &scratch_bytes));
    assert_ok(shoal_stream_reserve(queue, scratch_bytes));
    assert_u32s(views.counts, 0, 0);

    uint64_t held = shoal_stream_get_stats(queue).scratch_bytes;
    for (int i = 0; i < 10; i++)
        run_chain(&views);
    assert_u32s(views.counts, 2, 1);
    assert_int_equal(shoal_stream_get_stats(queue).scratch_bytes, held);
}

TEST(scratch_is_under_two_percent_of_a_long_input)
{
    shoal_view in = make_view(SHOAL_U32, 30000000, NULL),
               out = make_view(SHOAL_U32, 30000000, NULL);
    uint64_t scratch_bytes;
    assert_ok(shoal_rehearsal_begin(queue));
    assert_ok(shoal_reduce(queue, &(shoal_reduce_desc){in, .out = out}));
    assert_ok(shoal_scan(queue, &(shoal_scan_desc){in, out}));
    assert_ok(shoal_select(queue, &(shoal_select_desc){in, positive, .out = out}));
    assert_ok(shoal_run_length(queue, &(shoal_run_length_desc){in, .out_lengths = out}));
    assert_ok(shoal_rehearsal_end(queue, &scratch_bytes));
    assert_in_range(scratch_bytes + SCRATCH_SMALL, 0, 4 * in.length / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COLUMN_TEST(wrong_types_are_refused_by_name),
        COLUMN_TEST(descriptors_that_say_too_little_or_too_much_are_refused),
        COLUMN_TEST(short_and_read_only_outputs_are_refused),
        COLUMN_TEST(harmful_overlap_is_refused_and_disjoint_ranges_of_one_buffer_work),
        COLUMN_TEST(a_count_past_its_view_is_kept_within_it_and_reported),
#if SHOAL_WITH_VULKAN
        COLUMN_TEST(a_wrapped_buffer_may_end_inside_a_vector),
#endif
        COLUMN_TEST(a_view_past_the_binding_limit_is_reached_by_address_or_refused),
        COLUMN_TEST(a_chain_passes_its_counts_on_the_device),
        COLUMN_TEST(a_rehearsed_loop_runs_nothing_and_then_allocates_nothing),
        COLUMN_TEST(scratch_is_under_two_percent_of_a_long_input),
    };
    return RUN_DEVICE_TESTS(tests);
}
