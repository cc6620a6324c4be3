/* What kernels report: printf output, and loops that the driver cut short. */
#include "spirv/modules.h"
#include "support/device.h"

#include <stdio.h>

#define PRINTING(extensions) GLSL(ENABLE(EXT_debug_printf) extensions)

typedef struct output {
    char text[1024]; /* The first messages, each followed by '|'. */
    uint64_t messages;
    uint64_t sum; /* Of the numbers that they start with. */
    uint64_t dropped;
} output;

static void hear(void *user, const char *kernel, const char *message)
{
    output *to = user;
    size_t length = strlen(to->text);
    assert_string_equal(kernel, "talker");
    (void)snprintf(to->text + length, sizeof to->text - length, "%s|", message);
    to->messages++;
    to->sum += strtoull(message, NULL, 10);
}

static void count_dropped(void *user, const char *kernel, uint64_t count)
{
    assert_string_equal(kernel, "talker");
    ((output *)user)->dropped += count;
}

static shoal_kernel *make_talker(const char *source)
{
    return make_kernel(&(shoal_kernel_desc){"talker", .source = source});
}

static output run_printing(shoal_kernel *kernel, uint64_t threads, uint64_t bytes)
{
    output heard = {0};
    assert_ok(
        shoal_stream_set_printer(queue, &(shoal_printer){hear, count_dropped, &heard, bytes}));
    assert_ok(shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {threads}}));
    assert_ok(shoal_stream_set_printer(queue, NULL));
    assert_ok(shoal_finish(queue));
    return heard;
}

static void assert_prints(shoal_kernel *kernel, const char *expected)
{
    output heard = run_printing(kernel, 1, 0);
    assert_string_equal(heard.text, expected);
}

TEST(numbers_and_vectors_are_formatted_as_c_does)
{
    assert_prints(
        make_talker(PRINTING("") ONE_THREAD
                    "void never() { debugPrintfEXT(\"never\"); }\n"
                    "void show(vec3 v) { debugPrintfEXT(\"(%.1v3f) %v2d\", v, ivec2(-1, 2)); }\n"
                    "void main() {\n"
                    "  debugPrintfEXT(\"100%% \\\"plain\\\"\\n\"); debugPrintfEXT(\"\");\n"
                    "  debugPrintfEXT(\"%d %u %#06x %-3i. %d\", -5, 4294967295u, 255, 7, true);\n"
                    "  debugPrintfEXT(\"%f %+.2e %g %lf\", 0.5, 1234.5, 1e-9, 2.0);\n"
                    "  for (int i = 1; i < 3; i++) show(vec3(i, 2, 3));\n"
                    "}"),
        "100% \"plain\"\n||-5 4294967295 0x00ff 7  . 1|0.500000 +1.23e+03 1e-09 2.000000|"
        "(1.0, 2.0, 3.0) -1, 2|(2.0, 2.0, 3.0) -1, 2|");
}

TEST(each_replay_of_a_graph_prints_once)
{
    shoal_kernel *talker =
        make_talker(PRINTING("") ONE_THREAD "layout(push_constant) uniform P { uint n; };\n"
                                            "void main() { debugPrintfEXT(\"%u\", n); }");
    /* A short graph is copied into the stream, and a long one is submitted whole. */
    for (uint64_t length = 1; length <= 12; length += 11) {
        output heard = {0};
        shoal_graph *graph;
        assert_ok(
            shoal_stream_set_printer(queue, &(shoal_printer){hear, count_dropped, &heard, 256}));
        assert_ok(shoal_graph_begin(queue));
        for (uint64_t i = 0; i < length; i++)
            assert_ok(shoal_dispatch(
                queue, talker, &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_u32("n", 1))}));
        assert_ok(shoal_graph_end(queue, &graph));
        for (int i = 0; i < 10; i++) {
            assert_ok(shoal_graph_set(graph, NULL, shoal_arg_u32("n", i < 9 ? 1 : 100)));
            assert_ok(shoal_graph_replay(queue, graph));
        }
        assert_ok(shoal_stream_set_printer(queue, NULL));
        assert_ok(shoal_finish(queue));
        shoal_graph_destroy(graph);
        assert_int_equal(heard.messages, 10 * length);
        assert_int_equal(heard.sum, 109 * length);
    }
}

TEST(values_of_every_width_are_printed_whole)
{
    static const char doubles[] = PRINTING("") ONE_THREAD
        "void main() { debugPrintfEXT(\"%.17g %v2g\", 0.1lf, dvec2(1, 2)); }";
    assert_prints(
        make_kernel(&(shoal_kernel_desc){"talker", .source = doubles, .narrow_f64 = true}),
        "0.10000000149011612 1, 2|");
    if (gpu_has(SHOAL_FEATURE_F64))
        assert_prints(make_talker(doubles), "0.10000000000000001 1, 2|");
    if (gpu_has(SHOAL_FEATURE_I64))
        assert_prints(
            make_talker(
                PRINTING(SMALL_TYPES) ONE_THREAD
                "void main() { debugPrintfEXT(\"%ul %lx %d\", 1ul << 40, ~0ul, -(1l << 40)); }"),
            "1099511627776 ffffffffffffffff -1099511627776|");
    if (gpu_has(SHOAL_FEATURE_I8) && gpu_has(SHOAL_FEATURE_F16))
        assert_prints(make_talker(PRINTING(SMALL_TYPES) ONE_THREAD
                                  "void main() { debugPrintfEXT(\"%v2d %u %g\", i8vec2(-3, 4), "
                                  "uint8_t(200), 1.5hf); }"),
                      "-3, 4 200 1.5|");
}

TEST(wgsl_prints_in_the_same_way)
{
    assert_prints(
        make_talker(
            "fn show(v: vec2f) { debugPrintf(\"{ %v2g; }\\t// \\\"%d\\\"\", v, 1 + 2); }\n"
            "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) {\n"
            "  debugPrintf(\"start\"); show(vec2(1.5, 2)); debugPrintf(\"%v3u %u\", n, n.x > 0);\n"
            "}"),
        "start|{ 1.5, 2; }\t// \"3\"|1, 1, 1 1|");
}

static const char each_thread[] =
    PRINTING("") "layout(local_size_x = 50) in;\n"
                 "void main() { debugPrintfEXT(\"%u\", gl_GlobalInvocationID.x); }";

TEST(every_message_is_either_printed_or_counted)
{
    shoal_kernel *kernel = make_talker(each_thread);
    output heard = run_printing(kernel, 10000, 0);
    assert_int_equal(heard.messages, 10000);
    assert_int_equal(heard.sum, 10000 * 9999 / 2);
    assert_int_equal(heard.dropped, 0);

    for (uint64_t bytes = 797; bytes <= 808; bytes++) {
        heard = run_printing(kernel, 10000, bytes);
        assert_int_equal(heard.messages, bytes / 8);
        assert_int_equal(heard.dropped, 10000 - bytes / 8);
    }
}

TEST(dispatches_print_in_order_and_only_while_there_is_a_printer)
{
    shoal_kernel *kernel =
        make_talker(PRINTING("") ONE_THREAD "layout(push_constant) uniform P { uint k; };\n"
                                            "void main() { debugPrintfEXT(\"%u\", k); }");
    output heard = {0};
    for (uint32_t k = 0; k < 12; k++) {
        assert_ok(
            shoal_stream_set_printer(queue, k % 4 ? &(shoal_printer){hear, .user = &heard} : NULL));
        assert_ok(shoal_dispatch(
            queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_u32("k", k))}));
    }
    assert_ok(shoal_stream_set_printer(queue, NULL));
    assert_ok(shoal_finish(queue));
    assert_string_equal(heard.text, "1|2|3|5|6|7|9|10|11|");

    assert_refused(SHOAL_ERROR_INVALID, "print",
                   shoal_stream_set_printer(queue, &(shoal_printer){0}));
    assert_refused(SHOAL_ERROR_LIMIT, "limit",
                   shoal_stream_set_printer(queue, &(shoal_printer){hear, .bytes = UINT64_MAX}));
}

#define STEPS(body)                                                                              \
    GLSL("")                                                                                     \
    "layout(local_size_x = 4) in;\n"                                                             \
    "layout(binding = 0) buffer O { uint o[]; }; layout(push_constant) uniform P { uint n; };\n" \
    "uint x = 1; void step() { x = x * 1664525 + 1013904223; }\n"                                \
    "void run() { " body " }\n"                                                                  \
    "void main() { if (gl_LocalInvocationID.x != 2) return; run(); o[0] = x; }"

/* Gives whether the driver cut the loops, which take `n` steps of a generator in all. */
static bool assert_right_or_refused(shoal_kernel *kernel, uint32_t n)
{
    uint32_t expected = 1;
    for (uint32_t i = 0; i < n; i++)
        expected = expected * 1664525 + 1013904223;
    shoal_view out = U32S(0);
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {4},
                        SHOAL_ARGS(shoal_arg_view("o", out), shoal_arg_u32("n", n))}));
    uint32_t got;
    shoal_status status = shoal_read(queue, out, &got);
    if (status == SHOAL_OK) {
        if (got != expected)
            fail_msg("%u steps gave a wrong value and no error", n);
        return false;
    }
    assert_refused(SHOAL_ERROR_LIMIT, "loop_steps of 65535", status);
    assert_int_equal(gpu_limit(SHOAL_LIMIT_LOOP_STEPS), 65535);
    return true;
}

TEST(a_long_loop_gives_the_right_value_or_an_error_that_names_the_limit)
{
    static const char *const sources[] = {
        STEPS("for (uint i = 0; i < n; i++) step();"),
        STEPS("for (uint i = 0;; i++) { if (i == n) return; step(); }"),
        STEPS("for (uint i = 0; i < n / 2; i++) step(); for (uint i = n / 2; i < n; i++) step();"),
        STEPS(
            "for (uint i = 0; i < n; i += 100) for (uint j = i; j < min(i + 100, n); j++) step();"),
    };
    for (size_t i = 0; i < LENGTH(sources); i++) {
        shoal_kernel *kernel =
            make_kernel(&(shoal_kernel_desc){.source = sources[i], .unchecked = i % 2});
        assert_right_or_refused(kernel, 100000);
        assert_false(assert_right_or_refused(kernel, 60000));
        for (uint32_t n = 65520; n < 65540; n++)
            assert_right_or_refused(kernel, n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(numbers_and_vectors_are_formatted_as_c_does),
        DEVICE_TEST(each_replay_of_a_graph_prints_once),
        DEVICE_TEST(values_of_every_width_are_printed_whole),
        DEVICE_TEST(wgsl_prints_in_the_same_way),
        DEVICE_TEST(every_message_is_either_printed_or_counted),
        DEVICE_TEST(dispatches_print_in_order_and_only_while_there_is_a_printer),
        DEVICE_TEST(a_long_loop_gives_the_right_value_or_an_error_that_names_the_limit),
    };
    return RUN_DEVICE_TESTS(tests);
}
