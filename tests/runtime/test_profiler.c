#include "support/device.h"

#include "kernels.h"

#include "base/clock.h"

/* Each test profiles a stream of its own. */
static shoal_stream *stream;
static shoal_profile *profile;

static int start(void **state)
{
    (void)state;
    assert_ok(shoal_stream_create(gpu, &(shoal_stream_desc){"timed"}, &stream));
    assert_ok(shoal_profiler_start(stream));
    return 0;
}

static int stop(void **state)
{
    shoal_profile_destroy(profile);
    profile = NULL;
    shoal_stream_destroy(stream);
    return device_test_teardown(state);
}

static void collect(void)
{
    shoal_profile_destroy(profile);
    assert_ok(shoal_profiler_collect(stream, &profile));
}

/* All zeros for a name with no samples. */
static shoal_timing timing(const char *name)
{
    for (size_t i = 0; i < profile->count; i++)
        if (strcmp(profile->timings[i].name, name) == 0)
            return profile->timings[i];
    return (shoal_timing){0};
}

static void add_times(int count, shoal_view data)
{
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){"add", ADD_KERNEL});
    for (int i = 0; i < count; i++)
        assert_ok(add(stream, kernel, data, 1));
}

TEST(a_scope_covers_all_that_is_inside_it)
{
    shoal_view data = make_view(SHOAL_U32, 100000, NULL);
    uint64_t before = clock_now();
    assert_ok(shoal_scope_begin(stream, "outer"));
    assert_ok(shoal_scope_begin(stream, "inner"));
    add_times(10, data);
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_finish(stream));
    assert_ok(shoal_fill(stream, data, shoal_u32(3)));
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_finish(stream));
    uint64_t elapsed = clock_now() - before;

    collect();
    collect();
    shoal_timing each = timing("add");
    assert_int_equal(profile->count, 4);
    assert_int_equal(each.samples, 10);
    assert_int_equal(timing("inner").samples, 1);
    assert_true(each.min_ns > 0);
    assert_in_range(each.median_ns, each.min_ns, each.max_ns);
    assert_in_range(each.last_ns, each.min_ns, each.max_ns);
    assert_in_range(timing("inner").last_ns, 10 * each.mean_ns,
                    timing("outer").last_ns - timing("fill").last_ns);
    assert_in_range(timing("outer").last_ns, 1, elapsed);
    assert_contains(profile->table, "  inner\n");
}

TEST(collecting_neither_submits_nor_waits)
{
    add_times(1, U32S(0));
    collect();
    assert_int_equal(profile->count, 0);
    assert_int_equal(shoal_stream_get_stats(stream).submissions, 0);
}

TEST(only_what_is_queued_while_it_is_on_and_since_a_reset_counts)
{
    shoal_view data = U32S(0);
    add_times(2, data);
    assert_ok(shoal_finish(stream));
    add_times(1, data);
    assert_ok(shoal_profiler_reset(stream));
    assert_ok(shoal_scope_begin(stream, "begun while on"));
    add_times(SHOAL_PROFILE_HISTORY + 5, data);
    assert_ok(shoal_profiler_stop(stream));
    assert_ok(shoal_scope_begin(stream, "begun while off"));
    add_times(3, data);
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_finish(stream));
    collect();
    assert_int_equal(profile->count, 2);
    assert_int_equal(timing("add").samples, SHOAL_PROFILE_HISTORY + 5);
    assert_int_equal(timing("begun while on").samples, 1);
    assert_u32s(data, SHOAL_PROFILE_HISTORY + 11);
}

TEST(replays_and_the_passes_of_algorithms_are_timed)
{
    shoal_view data = U32S(0, 0);
    shoal_view sum = U32S(0);
    shoal_graph *graph;
    assert_ok(shoal_graph_begin(stream));
    assert_ok(shoal_scope_begin(stream, "frame"));
    add_times(10, data);
    assert_ok(shoal_reduce(stream, &(shoal_reduce_desc){.in = data, .out = sum}));
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_graph_end(stream, &graph));
    for (int i = 0; i < 4; i++) {
        assert_ok((i == 1 ? shoal_profiler_stop : shoal_profiler_start)(stream));
        assert_ok(shoal_graph_replay(stream, graph));
    }
    shoal_graph_destroy(graph);
    assert_ok(shoal_finish(stream));
    collect();
    assert_int_equal(timing("frame").samples, 3);
    assert_int_equal(timing("add").samples, 30);
    assert_contains(profile->table, "  reduce/");
    assert_u32s(sum, 80);
}

TEST(scopes_must_balance_and_stay_within_the_limit)
{
    shoal_graph *graph;
    assert_refused(SHOAL_ERROR_INVALID, "no scope", shoal_scope_end(stream));
    assert_ok(shoal_graph_begin(stream));
    assert_ok(shoal_scope_begin(stream, "open"));
    assert_refused(SHOAL_ERROR_INVALID, "has not ended", shoal_graph_end(stream, &graph));
    for (int i = 0; i < SHOAL_MAX_SCOPE_DEPTH; i++)
        assert_ok(shoal_scope_begin(stream, "deep"));
    assert_refused(SHOAL_ERROR_LIMIT, "64 nested", shoal_scope_begin(stream, "deeper"));
    for (int i = 0; i < SHOAL_MAX_SCOPE_DEPTH; i++)
        assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_finish(stream));
    collect();
    assert_int_equal(timing("deep").samples, SHOAL_MAX_SCOPE_DEPTH);
}

TEST(a_scope_may_end_in_a_submission_where_others_begin)
{
    shoal_view data = U32S(0);
    assert_ok(shoal_scope_begin(stream, "frame"));
    for (int i = 0; i < 3; i++) {
        assert_ok(shoal_submit(stream, NULL));
        assert_ok(shoal_scope_end(stream));
        assert_ok(shoal_scope_begin(stream, "frame"));
        add_times(1, data);
    }
    assert_ok(shoal_scope_end(stream));
    assert_ok(shoal_finish(stream));
    collect();
    assert_int_equal(timing("frame").samples, 4);
    assert_u32s(data, 3);
}

TEST(a_trace_has_the_host_and_the_device)
{
    shoal_view data = U32S(0);
    uint32_t value = 1;
    shoal_kernel *kernel =
        make_kernel(&(shoal_kernel_desc){"say \"hi\"\n\xc3\xa9\xe9", ADD_KERNEL});
    assert_ok(shoal_write(stream, data, &value, sizeof value));
    assert_ok(add(stream, kernel, data, 1));
    assert_ok(shoal_read(stream, data, &value));

    static char trace[16384];
    FILE *file = fmemopen(trace, sizeof trace, "w");
    assert_ok(shoal_profiler_write_trace(stream, file));
    assert_int_equal(fclose(file), 0);
    assert_contains(trace,
                    "\"pid\":2,\"tid\":0,\"name\":\"say \\u0022hi\\u0022\\u000a\xc3\xa9\\u00e9\"");
    assert_contains(trace, "\"name\":\"compile say ");
    assert_contains(trace, "\"name\":\"write unnamed\"");
    assert_contains(trace, "\"name\":\"read unnamed\"");

    file = fmemopen(trace, 16, "w");
    assert_refused(SHOAL_ERROR_FILE, "cannot write", shoal_profiler_write_trace(stream, file));
    (void)fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_scope_covers_all_that_is_inside_it, start, stop),
        cmocka_unit_test_setup_teardown(collecting_neither_submits_nor_waits, start, stop),
        cmocka_unit_test_setup_teardown(only_what_is_queued_while_it_is_on_and_since_a_reset_counts,
                                        start, stop),
        cmocka_unit_test_setup_teardown(replays_and_the_passes_of_algorithms_are_timed, start,
                                        stop),
        cmocka_unit_test_setup_teardown(scopes_must_balance_and_stay_within_the_limit, start, stop),
        cmocka_unit_test_setup_teardown(a_scope_may_end_in_a_submission_where_others_begin, start,
                                        stop),
        cmocka_unit_test_setup_teardown(a_trace_has_the_host_and_the_device, start, stop),
    };
    return RUN_DEVICE_TESTS(tests);
}
