/* Integer operations on which drivers differ. */
#include "spirv/modules.h"
#include "support/device.h"

#include <stdio.h>

static void run(shoal_kernel *kernel, shoal_view numbers)
{
    shoal_arg arg = shoal_arg_binding(0, 0, shoal_cast(numbers, SHOAL_BYTES));
    assert_ok(shoal_dispatch(queue, kernel, &(shoal_launch){.groups = {1}, SHOAL_ARGS(arg)}));
}

#define I32S(...) make_view(SHOAL_I32, LENGTH(((int32_t[]){__VA_ARGS__})), (int32_t[]){__VA_ARGS__})

#define assert_i32s(view, ...) \
    assert_view(view, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

TEST(a_remainder_in_glsl_has_the_sign_of_the_dividend)
{
    static const char source[] =
        GLSL("") ONE_THREAD "buffer B { ivec4 a, b; int c, d, e; uint u; };\n"
                            "layout(constant_id = 0) const int N = -7;\n"
                            "void main() { a %= b; c %= 8; d %= 10; e = N % 4; u %= 10; }";
    shoal_view numbers = I32S(7, -7, 7, -7, 3, 3, -3, -3, -9, INT32_MIN, 0, -1);
    run(make_glsl(source), numbers);
    assert_i32s(numbers, 1, -1, 1, -1, 3, 3, -3, -3, -1, -8, -3, 5);
}

TEST(so_has_a_remainder_of_64_bits)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    shoal_view numbers = make_view(SHOAL_I64, 2, (int64_t[]){-50000000007, 10000000000});
    run(make_glsl(GLSL(SMALL_TYPES) ONE_THREAD "buffer B { int64_t a, b; };\n"
                                               "void main() { a %= b; b %= -7; }"),
        numbers);
    assert_view(numbers, ((int64_t[]){-7, 4}), 2 * sizeof(int64_t));
}

/* The divisor's type is unsigned, which these instructions ignore. */
static shoal_kernel *applying(const char *op)
{
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "OpCapability Shader OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\" OpExecutionMode %%main LocalSize 1 1 1\n"
        "OpDecorate %%Block Block OpMemberDecorate %%Block 0 Offset 0\n"
        "OpMemberDecorate %%Block 1 Offset 16\n"
        "OpDecorate %%block DescriptorSet 0 OpDecorate %%block Binding 0\n"
        "%%void = OpTypeVoid %%fn = OpTypeFunction %%void\n"
        "%%int = OpTypeInt 32 1 %%ints = OpTypeVector %%int 4\n"
        "%%uint = OpTypeInt 32 0 %%uints = OpTypeVector %%uint 4\n"
        "%%Block = OpTypeStruct %%ints %%uints %%to_block = OpTypePointer StorageBuffer %%Block\n"
        "%%to_a = OpTypePointer StorageBuffer %%ints %%to_b = OpTypePointer StorageBuffer %%uints\n"
        "%%block = OpVariable %%to_block StorageBuffer\n"
        "%%zero = OpConstant %%uint 0 %%one = OpConstant %%uint 1\n"
        "%%main = OpFunction %%void None %%fn %%entry = OpLabel\n"
        "%%at_a = OpAccessChain %%to_a %%block %%zero %%a = OpLoad %%ints %%at_a\n"
        "%%at_b = OpAccessChain %%to_b %%block %%one %%b = OpLoad %%uints %%at_b\n"
        "%%rest = %s %%ints %%a %%b OpStore %%at_a %%rest OpReturn OpFunctionEnd",
        op);
    spirv_code code = assemble(text);
    return make_kernel(&(shoal_kernel_desc){SPIRV_SOURCE(code)});
}

TEST(spirv_s_remainder_has_the_sign_of_the_dividend_and_its_modulus_that_of_the_divisor)
{
    shoal_view numbers = I32S(-6, -7, 7, -7, 3, 3, -3, -3);
    run(applying("OpSRem"), numbers);
    assert_i32s(numbers, 0, -1, 1, -1, 3, 3, -3, -3);

    numbers = I32S(-6, -7, 7, -7, 3, 3, -3, -3);
    run(applying("OpSMod"), numbers);
    assert_i32s(numbers, 0, 2, -2, -1, 3, 3, -3, -3);

    numbers = I32S(6, 7, INT32_MIN, 1, -3, 3, INT32_MAX, INT32_MIN);
    run(applying("OpSMod"), numbers);
    assert_i32s(numbers, 0, 1, INT32_MAX - 1, INT32_MIN + 1, -3, 3, INT32_MAX, INT32_MIN);
    (void)modules_teardown(state);
}

TEST(a_sign_is_minus_one_however_the_clamp_is_written)
{
    static const char source[] = GLSL("") ONE_THREAD
        "buffer B { int x, y, z, w; ivec4 a, b; };\n"
        "void main() { int raised = max(-1, z), kept = w;\n"
        "    x = int(min(max(x, -1), 1) == -1); y = int(max(min(y, 1), -1) == -1);\n"
        "    z = int(min(1, raised) == -1); w = max(kept, -1);\n"
        "    a = ivec4(equal(min(max(a, -1), 1), ivec4(-1)));\n"
        "    b = ivec4(equal(clamp(b, -1, 1), ivec4(-1))); }";
    shoal_view numbers = I32S(-9, -9, -9, 9, INT32_MIN, -1, 0, 9, INT32_MIN, -1, 0, 9);
    run(make_glsl(source), numbers);
    assert_i32s(numbers, 1, 1, 1, 9, 1, 1, 0, 0, 1, 1, 0, 0);
}

TEST(so_is_one_whose_bound_comes_through_a_variable_or_a_parameter)
{
    static const char source[] = GLSL("") ONE_THREAD
        "buffer B { int x, y, z, w; };\n"
        "int within(int value, int least) { return clamp(value, least, 1); }\n"
        "void main() { int least = -1; x = int(clamp(x, least, 1) == -1);\n"
        "    y = int(min(max(y, least), 1) == -1); z = int(within(z, -1) == -1);\n"
        "    w = int(min(mix(w, -1, w < -1), 1) == -1); }";
    shoal_view numbers = I32S(-9, -9, -9, -9);
    run(make_glsl(source), numbers);
    assert_i32s(numbers, 1, 1, 1, 1);
}

TEST(a_word_keeps_its_sign_when_it_is_widened_and_compared_with_a_constant)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    shoal_view numbers = I32S(-17, 4, 0, 0, 0, 0);
    run(make_glsl(
            GLSL(SMALL_TYPES) ONE_THREAD
            "buffer B { ivec2 given, below; int raised, signed_; };\n"
            "void main() { i64vec2 x = i64vec2(given); below = ivec2(lessThan(x, i64vec2(3)));\n"
            "    raised = int(max(x.x, -2l)); signed_ = int(sign(x.x)); }"),
        numbers);
    assert_i32s(numbers, -17, 4, 1, 0, -2, -1);
}

TEST(constants_of_any_width_have_their_size_and_their_sign)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    static const char source[] = GLSL(SMALL_TYPES) ONE_THREAD
        "buffer B { int64_t o[14]; }; const int WORD = 3; shared int64_t twice;\n"
        "const int64_t ONE = 1, FAR = -5000000000l, SIZE = abs(FAR * WORD);\n"
        "const i64vec2 PAIR = sign(i64vec2(0, FAR)); const float HALF = abs(-0.5 * int(ONE));\n"
        "struct S { int64_t field; }; const S GIVEN = S(-9);\n"
        "void main() { const int64_t twice = -4;\n"
        "    o = int64_t[](SIZE, PAIR.x, PAIR.y, sign(int64_t(7ul)), abs(0xEl - 20),\n"
        "        int(abs(-5s)), int(sign(int8_t(-3))), abs(min(PAIR.y, ONE)), abs(GIVEN.field),\n"
        "        sign(GIVEN.field), abs(sign(FAR)), int(4 * HALF), int(sign(0.5 * float(ONE))),\n"
        "        abs(twice)); }";
    static const int64_t expected[] = {15000000000, 0, -1, 1, 6, 5, -1, 1, 9, -1, 1, 2, 1, 4};
    shoal_view numbers = make_view(SHOAL_I64, LENGTH(expected), NULL);
    run(make_glsl(source), numbers);
    assert_view(numbers, expected, sizeof expected);
    assert_int_equal(module_status(shoal_env_widest(),
                                   .source = GLSL(SMALL_TYPES) "void main() { abs(1l, 2l); }"),
                     SHOAL_ERROR_COMPILE);
}

TEST(other_calls_of_abs_and_sign_keep_their_meaning)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    static const char source[] = GLSL(SMALL_TYPES) ONE_THREAD
        "buffer B { int o[7]; } b; struct S { int64_t x; }; int64_t f(int64_t N) { return N; }\n"
        "const int N = -2; const ivec2 V = ivec2(-3); const int64_t[2] K = {-4l, 1l};\n"
        "const int SIZES[abs(N)] = {abs(V.x), int(abs(float(K[0])))};\n"
        "void main() { int first = 0, i = -5, max = 1;\n"
        "    b.o[1] = int(abs(int64_t(atomicAdd(b.o[0], 1)))); b.o[2] = int(sign(int64_t(i++)));\n"
        "    b.o[3] = i; b.o[4] = int(abs(K[0])); b.o[5] = SIZES[0]; b.o[6] = SIZES[1]; }";
    shoal_view numbers = I32S(-9, 0, 0, 0, 0, 0, 0);
    run(make_glsl(source), numbers);
    assert_i32s(numbers, -8, 9, -1, -4, 4, 3, 4);
}

TEST(an_extended_product_takes_the_constants_one_and_minus_one)
{
    shoal_view numbers = I32S(7, 0, 0, 0, 0);
    run(make_glsl(GLSL("") ONE_THREAD
                  "buffer B { int x; uint high, low; int signed_high, signed_low; };\n"
                  "void main() { uint one = 1; umulExtended(uint(x), one, high, low);\n"
                  "    imulExtended(-1, x, signed_high, signed_low); }"),
        numbers);
    assert_i32s(numbers, 7, 0, 7, -1, -7);
}

TEST(each_lane_of_64_bits_is_shifted_by_its_own_count_of_any_width)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    shoal_view numbers = I32S(1, 0, 1, 0, 0, -8, 0, -8, 4, 33, 2, 0);
    run(make_glsl(GLSL(SMALL_TYPES) ONE_THREAD
                  "buffer B { u64vec2 a; i64vec2 b; uvec2 by; uint64_t wide; };\n"
                  "void main() { a <<= by; b >>= by; by <<= wide; wide <<= wide; }"),
        numbers);
    assert_i32s(numbers, 16, 0, 0, 2, INT32_MIN, -1, -4, -1, 16, 132, 8, 0);
}

TEST(integers_of_64_bits_are_clamped_between_constants)
{
    if (!gpu_has(SHOAL_FEATURE_I64))
        skip();
    shoal_view numbers = make_view(SHOAL_I64, 6, (int64_t[]){-7, 70, -7, 1, -7, 6});
    run(make_glsl(GLSL(SMALL_TYPES) ONE_THREAD
                  "buffer B { i64vec2 a; u64vec2 b; int64_t c; uint64_t d; };\n"
                  "void main() { a = clamp(a, -5l, 9l); b = clamp(b, 5ul, 9ul);\n"
                  "    c = min(max(c, 5l), 9l); d = max(min(d, 9ul), 5ul); }"),
        numbers);
    assert_view(numbers, ((int64_t[]){-5, 9, 9, 5, 5, 6}), 6 * sizeof(int64_t));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_remainder_in_glsl_has_the_sign_of_the_dividend),
        DEVICE_TEST(so_has_a_remainder_of_64_bits),
        DEVICE_TEST(
            spirv_s_remainder_has_the_sign_of_the_dividend_and_its_modulus_that_of_the_divisor),
        DEVICE_TEST(a_sign_is_minus_one_however_the_clamp_is_written),
        DEVICE_TEST(so_is_one_whose_bound_comes_through_a_variable_or_a_parameter),
        DEVICE_TEST(a_word_keeps_its_sign_when_it_is_widened_and_compared_with_a_constant),
        DEVICE_TEST(constants_of_any_width_have_their_size_and_their_sign),
        DEVICE_TEST(other_calls_of_abs_and_sign_keep_their_meaning),
        DEVICE_TEST(an_extended_product_takes_the_constants_one_and_minus_one),
        DEVICE_TEST(each_lane_of_64_bits_is_shifted_by_its_own_count_of_any_width),
        DEVICE_TEST(integers_of_64_bits_are_clamped_between_constants),
    };
    return RUN_DEVICE_TESTS(tests);
}
