/* Long rows of branches, which are nested for the validator and for SPIRV-Cross. */
#include "support/device.h"

#include "compile/files.h"
#include "compile/spirv/ir.h"
#include "compile/spirv/spirv.h"

enum { THREADS = 64, ROUNDS = 3, GROUPS = 50, STEPS = 140, SHORT_ROW = 32 };

/* What both kernels compute. `early` is set before the row and `kept` inside it. */
static uint32_t reference(uint32_t x)
{
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t early = x + round;
        uint32_t kept = early;
        for (uint32_t i = 0; i < GROUPS; i++) {
            x = x & 1 ? x * 3 + kept : x / 2 + i;
            kept = x ^ early;
            if (x % 251 == 0)
                return x + 1;
            if (x % 241 == 0)
                return x;
            if (x % 61 == 0)
                break;
            if (x > early && x++ & 2)
                x += 7;
        }
    }
    return x;
}

static void assert_matches_reference(const char *source)
{
    uint32_t numbers[THREADS], expected[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        expected[i] = reference(numbers[i] = i * 2654435761U);
    shoal_view view = make_view(SHOAL_U32, THREADS, numbers);
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){.source = source});
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {THREADS}, SHOAL_ARGS(shoal_arg_view("o", view))}));
    assert_view(view, expected, sizeof expected);
}

TEST(a_long_row_in_glsl_keeps_its_ways_out_and_its_short_circuits)
{
    const char *row = "";
    for (int i = 0; i < GROUPS; i++)
        row = format("%s if ((x & 1u) != 0u) x = x * 3u + kept; else x = x / 2u + %du;"
                     "kept = x ^ early;"
                     "if (x %% 251u == 0u) { o[id] = x + 1u; return; }"
                     "if (x %% 241u == 0u) break; if (x %% 61u == 0u) continue;"
                     "if (x > early && (x++ & 2u) != 0u) x += 7u;",
                     row, i);
    assert_matches_reference(
        format("layout(local_size_x = %d) in; buffer B { uint o[]; };"
               "void main() { uint id = gl_LocalInvocationIndex, x = o[id];"
               "for (uint r = 0u; r < %du; r++) { uint early = x + r, kept = early; %s }"
               "o[id] = x; }",
               THREADS, ROUNDS, row));
}

TEST(values_and_pointers_in_wgsl_outlive_their_part_of_a_long_row)
{
    const char *row = "";
    for (int i = 0; i < GROUPS; i++)
        row = format("%s if (x & 1) != 0 { x = x * 3 + kept%d; } else { x = x / 2 + %d; }"
                     "let kept%d = x ^ early; let place%d = &spare[kept%d & 3];"
                     "if x %% 251 == 0 { o[id] = x + 1; return; }"
                     "if x %% 241 == 0 { break; } if x %% 61 == 0 { continue; }"
                     "if x > early && (advance(&x) & 2) != 0 { x += 7; }"
                     "*place%d = x; x = spare[kept%d & 3];",
                     row, i, i, i + 1, i, i + 1, i, i + 1);
    assert_matches_reference(
        format("@group(0) @binding(0) var<storage, read_write> o: array<u32>;"
               "fn advance(p: ptr<function, u32>) -> u32 { *p += 1; return *p - 1; }"
               "@compute @workgroup_size(%d) fn main(@builtin(local_invocation_index) id: u32) {"
               "var x = o[id]; var spare: array<u32, 4>;"
               "for (var r = 0u; r < %d; r++) { let early = x + r; let kept0 = early; %s }"
               "o[id] = x; }",
               THREADS, ROUNDS, row));
}

/* The most constructs that follow one another at one depth. */
static size_t longest_row(const shoal_module *module)
{
    struct {
        uint32_t merge;
        size_t length;
    } open[SHORT_ROW] = {0};
    size_t depth = 0, longest = 0;
    spirv_code code;
    code.words = shoal_module_spirv(module, &code.count);
    spirv_for_each (words, code) {
        SpvOp op = words[0] & SpvOpCodeMask;
        depth -= op == SpvOpLabel && words[1] == open[depth].merge;
        if (op == SpvOpSelectionMerge || op == SpvOpLoopMerge) {
            longest = max_u64(longest, ++open[depth].length);
            assert_in_range(++depth, 1, SHORT_ROW - 1);
            open[depth].merge = words[1];
            open[depth].length = 0;
        }
    }
    return longest;
}

TEST(as_many_branches_as_the_limit_allows_become_short_rows)
{
    const char *source = format("buffer B { uint o; }; void main() { bool b = o > 0u; %s }",
                                repeat("if (b) o++;", SPIRV_MAX_BRANCHES));
    assert_in_range(longest_row(compile(.source = source)), 1, SHORT_ROW);
}

TEST(bounds_checks_are_nested_for_opengl_and_count_towards_no_limit)
{
    const char *source = format("@group(0) @binding(0) var<storage, read_write> o: array<u32>;"
                                "@compute @workgroup_size(1) fn main() { var i = 0u; %s }",
                                repeat("i += 3; o[i] = 1;", SPIRV_MAX_BRANCHES + 1));
    shoal_glsl *glsl;
    assert_ok(shoal_glsl_create(compile(.source = source), 430, &glsl));
    assert_contains(glsl->source, "if (true)");
    shoal_glsl_destroy(glsl);
}

static void assert_steps_through_rows(const char *source)
{
    shoal_view view = U32S(3, 0);
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){.source = source});
    assert_ok(shoal_dispatch(
        queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_view("o", view))}));
    assert_u32s(view, 3, 2 * 1000 + 2 * STEPS);

    shoal_glsl *glsl;
    assert_ok(shoal_glsl_create(compile(.source = source), 430, &glsl));
    assert_contains(glsl->source, "if (true)");
    shoal_glsl_destroy(glsl);
}

TEST(a_long_row_between_a_loop_s_rounds_is_nested_too)
{
    assert_steps_through_rows(
        format("@group(0) @binding(0) var<storage, read_write> o: array<u32, 2>;"
               "@compute @workgroup_size(1) fn main() { var r = 0u; var x = 0u;"
               "loop { if r == 1 { continue; } x += 1000;"
               "continuing { %s r++; break if r == o[0]; } } o[1] = x; }",
               repeat("if r > 0 { x++; }", STEPS)));
    assert_steps_through_rows(
        format("buffer B { uint o[2]; }; void main() { uint x = 0u;"
               "for (uint r = 0u; r < o[0]; %s r++) { if (r == 1u) continue; x += 1000u; }"
               "o[1] = x; }",
               repeat("r > 0u ? x++ : 0u, ", STEPS)));
}

/* The first loop follows the top with no branch between, so it may declare its counter anyway. */
static bool later_loop_declares(size_t loops)
{
    const char *source = format("buffer B { uint o; }; void main() { %s }",
                                repeat("for (uint i = 0u; i < 3u; i++) o += i;", loops));
    shoal_glsl *glsl;
    assert_ok(shoal_glsl_create(compile(.source = source), 430, &glsl));
    bool found = strstr(strstr(glsl->source, "for (") + 1, "for (uint") != NULL;
    shoal_glsl_destroy(glsl);
    return found;
}

TEST(a_function_of_many_loops_declares_their_counters_at_the_top)
{
    assert_true(later_loop_declares(3));
    assert_false(later_loop_declares(STEPS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_DEVICE_TEST(a_long_row_in_glsl_keeps_its_ways_out_and_its_short_circuits),
        SCRATCH_DEVICE_TEST(values_and_pointers_in_wgsl_outlive_their_part_of_a_long_row),
        SCRATCH_DEVICE_TEST(as_many_branches_as_the_limit_allows_become_short_rows),
        SCRATCH_DEVICE_TEST(bounds_checks_are_nested_for_opengl_and_count_towards_no_limit),
        SCRATCH_DEVICE_TEST(a_long_row_between_a_loop_s_rounds_is_nested_too),
        SCRATCH_DEVICE_TEST(a_function_of_many_loops_declares_their_counters_at_the_top),
    };
    return RUN_DEVICE_TESTS(tests);
}
