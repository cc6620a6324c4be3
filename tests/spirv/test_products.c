/* The high halves of products, which NVIDIA's driver must not add to in one instruction. */
#include "spirv/modules.h"
#include "support/device.h"

#include <stdio.h>

#define PUSHED "layout(push_constant) uniform P { uint u; int s; } p;\n"

static shoal_module *module_with(const char *extensions, const char *body)
{
    char source[2048];
    (void)snprintf(source, sizeof source,
                   GLSL("%s") ONE_THREAD PUSHED
                   "layout(binding = 0) buffer B { uint o[]; };\n"
                   "layout(binding = 1) uniform U { uvec2 pairs[2]; };\n"
                   "uint quarter(uint x) { return x >> 2; }\n"
                   "uint ratio(uint x, uint by) { return x / by; }\n"
                   "uint given() { return p.u; }\n"
                   "void give(out uint x) { x = p.u; }\n"
                   "void main() { uint t = gl_GlobalInvocationID.x; %s }",
                   extensions, body);
    shoal_env env = *shoal_env_widest();
    env.limits[SHOAL_LIMIT_SPIRV_VERSION] = gpu_limit(SHOAL_LIMIT_SPIRV_VERSION);
    shoal_module *module;
    assert_ok(try_module(&env, &(shoal_kernel_desc){.source = source}, &module));
    return module;
}

static spirv_code parted(const shoal_module *module, bool has_i64)
{
    shoal_env env = *shoal_env_widest();
    env.features &= has_i64 ? SHOAL_ALL_FEATURES : ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_I64);
    return lowered(module, &env, (lower_options){.for_nvidia = true});
}

enum { THREADS = 128, FACTOR = 4001, MOST_ITEMS = 24, SOURCE_LENGTH = 8192 };

static void expect_sums(const uint32_t *from, uint32_t items, uint32_t *sums)
{
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        const uint32_t *shifted = from + ((uint64_t)from[thread] * FACTOR >> 32);
        uint32_t sum = 0;
        for (uint32_t i = 0; i < items; i++)
            sum = sum * 31 + shifted[thread + i * THREADS];
        for (uint32_t at = thread; at < items * THREADS; at += THREADS)
            sums[at] = sum + (from[at] & 3 ? from[at] ^ shifted[from[at] & 4095] : from[at]);
    }
}

/* Driver 580 gets both sizes wrong on Hopper, through Vulkan, if it is given them as they are. */
TEST(one_high_half_is_added_to_many_numbers)
{
    static uint32_t from[SOURCE_LENGTH], sums[MOST_ITEMS * THREADS];
    for (uint32_t i = 0; i < SOURCE_LENGTH; i++)
        from[i] = (i * i + 7) * 2654435761U;
    for (uint32_t items = 8; items <= MOST_ITEMS; items *= 3) {
        char source[1024];
        (void)snprintf(
            source, sizeof source,
            GLSL(ENABLE(EXT_control_flow_attributes)) PUSHED
            "layout(local_size_x = 128) in;\n"
            "readonly buffer F { uint from[]; }; buffer S { uint sums[]; };\n"
            "#define EACH [[unroll]] for (uint i = 0u; i < %uu; i++)\n"
            "uint high(uint a) { uint h, l; umulExtended(a, p.u, h, l); return h; }\n"
            "void main() { uint t = gl_LocalInvocationIndex, x = from[t], sum = 0u, v[%u];\n"
            "    EACH v[i] = from[t + i * 128u];\n"
            "    EACH sum = sum * 31u + from[high(x) + (t + i * 128u)];\n"
            "    EACH if ((v[i] & 3u) != 0u) v[i] ^= from[high(x) + (v[i] & 4095u)];\n"
            "    EACH sums[t + i * 128u] = v[i] + sum; }",
            items, items);
        shoal_view results = make_view(SHOAL_U32, (uint64_t)items * THREADS, NULL);
        assert_ok(shoal_dispatch(
            queue, make_glsl(source),
            &(shoal_launch){
                .groups = {1},
                SHOAL_ARGS(shoal_arg_view("from", make_view(SHOAL_U32, SOURCE_LENGTH, from)),
                           shoal_arg_view("sums", results), shoal_arg_u32("u", FACTOR))}));
        expect_sums(from, items, sums);
        assert_view(results, sums, results.length * sizeof *sums);
    }
}

/* Runs the rewritten code as a kernel of its own, so that every driver meets it. */
static shoal_view run_parted(const char *extensions, const char *body, bool has_i64)
{
    spirv_code code = parted(module_with(extensions, body), has_i64);
    shoal_view results = U32S(0xfffffff0, 700, 0, 0, 0, 0, 0, 0);
    assert_ok(shoal_dispatch(
        queue, make_kernel(&(shoal_kernel_desc){SPIRV_SOURCE(code)}),
        &(shoal_launch){.groups = {1},
                        SHOAL_ARGS(shoal_arg_view("o", results), shoal_arg_u32("u", 0x80000007),
                                   shoal_arg_i32("s", -17))}));
    return results;
}

TEST(extended_products_keep_their_halves_with_and_without_64_bits)
{
    static const char body[] =
        "uvec2 h, l; umulExtended(uvec2(o[0], o[1]), uvec2(p.u, 3), h, l);\n"
        "ivec2 sh, sl; imulExtended(ivec2(o[0], o[1]), ivec2(p.u, p.s), sh, sl);\n"
        "for (int i = 0; i < 2; i++) { o[i] = h[i]; o[2 + i] = l[i]; o[4 + i] = sh[i];\n"
        "    o[6 + i] = sl[i]; }";
    for (int has_i64 = 0; has_i64 <= gpu_has(SHOAL_FEATURE_I64); has_i64++)
        assert_u32s(run_parted("", body, has_i64), 0x7ffffffe, 0, 0xffffff90, 2100, 7, UINT32_MAX,
                    0xffffff90, (uint32_t)-11900);
}

TEST(quotients_shifts_and_signs_keep_their_values)
{
    static const char body[] =
        "uvec2 q = uvec2(o[0], o[1]) / uvec2(8, 641); ivec2 shifted = ivec2(p.s, p.u) >> 3;\n"
        "o[0] = q.x; o[1] = q.y; o[2] = p.u / 4u; o[3] = p.s / 3; o[4] = shifted.x;\n"
        "o[5] = shifted.y; o[6] = uint(p.s < 0) + 2 * uint(p.u <= 0x7fffffffu);\n"
        "o[7] = p.u & 0x80000000u;";
    assert_u32s(run_parted("", body, false), 0x1ffffffe, 1, 0x20000001, (uint32_t)-5, (uint32_t)-3,
                0xf0000000, 1, 0x80000000);
}

TEST(so_do_those_of_64_bits)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    static const char body[] =
        "int64_t x = p.s; o[0] = uint(x >> 33l); o[1] = uint(x < 0l);\n"
        "o[2] = uint(uint64_t(p.u) / 641ul); o[3] = uint((x << 55) + x * (1l << 32) >> 32);\n"
        "o[4] = uint(-int64_t(p.u) >> 32);";
    assert_u32s(run_parted(SMALL_TYPES, body, true), UINT32_MAX, 1, 3350208, 0xf77fffef, UINT32_MAX,
                0, 0, 0);
}

TEST(so_do_those_of_16_bits)
{
    if (!gpu_has(SHOAL_FEATURE_I16))
        skip();
    static const char body[] =
        "int16_t x = int16_t(p.s); o[0] = x >> 2s; o[1] = x / 5s; o[2] = uint(x < 0s);";
    assert_u32s(run_parted(SMALL_TYPES, body, false), (uint32_t)-5, (uint32_t)-3, 1, 0, 0, 0, 0, 0);
}

/* Each thing that is hidden takes one exclusive or, and these kernels have none of their own. */
static void assert_hidden(size_t count, const char *body)
{
    if (count_op(parted(module_with(SMALL_TYPES, body), true), SpvOpBitwiseXor) != count)
        fail_msg("`%s` should have %zu hidden", body, count);
}

TEST(a_shift_is_hidden_however_a_uniform_reaches_it)
{
    assert_hidden(1, "o[0] = p.s >> 2;");
    assert_hidden(1, "uint count = 2; o[0] = p.u >> count;");
    assert_hidden(1, "o[0] = quarter(p.u);");
    assert_hidden(1, "o[0] = given() >> 2;");
    assert_hidden(1, "uint x; give(x); o[0] = x >> 2;");
    assert_hidden(1, "uvec2 all[2] = pairs; o[0] = all[1].y >> 2;");
    assert_hidden(1, "uint x = 0; for (int i = 0; i < 2; i++) { o[i] = x >> 2; x = p.u; }");
    assert_hidden(1, "for (uint i = 0; i < 4; i++) o[i] = (p.u + i) >> 2;");
    assert_hidden(1, "uint x = 0; o[0] = (p.u + x) >> 2; x = t;");
    assert_hidden(1, "o[0] = gl_NumWorkGroups.x >> 2;");
}

TEST(other_shifts_are_left_alone)
{
    assert_hidden(0, "o[1] = p.u; o[0] = o[p.u] >> 2;");
    assert_hidden(0, "o[1] = p.u; o[0] = o.length() >> 2;");
    assert_hidden(0, "o[0] = (p.u + t) >> 2;");
    assert_hidden(0, "o[0] = (p.u > 9 ? t : 1) >> 2;");
    assert_hidden(0, "for (uint i = 0; i < p.u; i++) o[i] = quarter(i);");
    assert_hidden(0, "o[0] = t / 4;");
    assert_hidden(0,
                  "uint x = 0; for (int i = 0; i < 9; i++) x = o[i] + (x * p.u >> 3); o[0] = x;");
}

TEST(a_quotient_is_hidden_unless_it_is_plainly_such_a_shift)
{
    assert_hidden(1, "o[0] = t / 641;");
    assert_hidden(1, "o[0] = ratio(t, 4);");
    assert_hidden(1, "o[0] = p.u / 4;");
    assert_hidden(1, "umulExtended(p.u, 0x40000000u, o[0], o[1]);");
}

TEST(only_what_may_test_a_uniform_s_sign_is_hidden)
{
    assert_hidden(1, "o[0] = uint(p.s < 0);");
    assert_hidden(1, "o[0] = uint(-1 < p.s);");
    assert_hidden(1, "int z = 0; o[0] = uint(p.s < z); z = int(t);");
    assert_hidden(1, "if (p.u >= 0x80000000u) o[0]++;");
    assert_hidden(1, "uint bit = 1u << 31; if ((p.u & bit) != 0) o[0]++;");
    assert_hidden(0, "o[0] = uint(p.s < 5) + uint(p.u > 0) + (p.u & 255) + uint(t < p.u);");
    assert_hidden(0, "for (int i = 0; i <= p.s; i++) o[i] = uint(int(t) < 0);");
}

TEST(so_are_shifts_to_the_left_and_negated_uniforms_of_64_bits)
{
    static const struct {
        size_t count;
        const char *value;
    } rows[] = {
        {1, "uint64_t(t) << 55"}, {1, "uint64_t(t) * (1ul << 40)"},
        {1, "-int64_t(p.u)"},     {1, "7l - int64_t(p.u)"},
        {0, "uint64_t(t) << t"},  {0, "uint64_t(t) * 4ul"},
        {0, "int64_t(t) - p.s"},  {0, "-int64_t(t)"},
        {0, "uint64_t(t << 5)"},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char body[128];
        (void)snprintf(body, sizeof body, "o[0] = uint(%s);", rows[i].value);
        assert_hidden(rows[i].count, body);
    }
}

TEST(an_extended_product_is_widened_only_where_there_are_64_bits)
{
    shoal_module *module = module_with("", "umulExtended(o[0], o[1], o[2], o[3]);");
    assert_int_equal(count_op(parted(module, true), SpvOpUMulExtended), 0);
    spirv_code narrow = parted(module, false);
    assert_false(has_capability(narrow, SpvCapabilityInt64));
    assert_int_equal(count_op(narrow, SpvOpBitwiseXor), 1);

    shoal_glsl *glsl;
    assert_ok(shoal_glsl_create(module, 450, &glsl));
    assert_contains(glsl->source, "gl_NumWorkGroups");
    assert_null(strstr(glsl->source, "int64"));
    shoal_glsl_destroy(glsl);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(one_high_half_is_added_to_many_numbers),
        DEVICE_TEST(extended_products_keep_their_halves_with_and_without_64_bits),
        DEVICE_TEST(quotients_shifts_and_signs_keep_their_values),
        DEVICE_TEST(so_do_those_of_64_bits),
        DEVICE_TEST(so_do_those_of_16_bits),
        MODULE_TEST(a_shift_is_hidden_however_a_uniform_reaches_it),
        MODULE_TEST(other_shifts_are_left_alone),
        MODULE_TEST(a_quotient_is_hidden_unless_it_is_plainly_such_a_shift),
        MODULE_TEST(only_what_may_test_a_uniform_s_sign_is_hidden),
        MODULE_TEST(so_are_shifts_to_the_left_and_negated_uniforms_of_64_bits),
        MODULE_TEST(an_extended_product_is_widened_only_where_there_are_64_bits),
    };
    return RUN_DEVICE_TESTS(tests);
}
