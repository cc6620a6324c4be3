/* Modules as GLSL for OpenGL, and kernels that take its rewrites, which run on every back end. */
#include "support/device.h"

#include <stdio.h>

#define HEAD(extensions) "#version 450\n" extensions "layout(local_size_x = 1) in;\n"
#define UNROLLING "#extension GL_EXT_control_flow_attributes : require\n"
#define SCALAR "#extension GL_EXT_scalar_block_layout : require\n"
#define WIDE "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n"

#define RUN(kernel, ...) \
    assert_ok(           \
        shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(__VA_ARGS__)}))

static shoal_status translate(const char *source, uint32_t version, shoal_glsl **glsl)
{
    shoal_module *module;
    assert_ok(
        shoal_module_compile(shoal_env_widest(), &(shoal_kernel_desc){.source = source}, &module));
    shoal_status status = shoal_glsl_create(module, version, glsl);
    shoal_module_release(module);
    return status;
}

static size_t count_of(const char *words, const char *source)
{
    size_t count = 0;
    for (const char *at = source; (at = strstr(at, words)); at++)
        count++;
    return count;
}

TEST(each_kind_of_binding_gets_units_from_zero_and_each_pair_of_texture_and_sampler_its_own)
{
    static const char source[] =
        "@group(0) @binding(0) var<storage> unused: u32;\n"
        "@group(0) @binding(7) var<uniform> at: vec2f;\n"
        "@group(1) @binding(0) var picture: texture_2d<f32>;\n"
        "@group(1) @binding(1) var soft: sampler;\n"
        "@group(2) @binding(3) var<storage, read_write> result: vec4f;\n"
        "struct Push { a: vec4f, b: f32 } var<immediate> push: Push;\n"
        "@compute @workgroup_size(1) fn main() { result = push.b *\n"
        "    textureSampleLevel(picture, soft, at, 0) + textureLoad(picture, vec2(0), 0); }";
    const shoal_glsl_slot expected[] = {{SHOAL_BINDING_UNIFORM, 0, 1, 0, SHOAL_GLSL_NONE},
                                        {SHOAL_BINDING_STORAGE, 0, 4, 0, SHOAL_GLSL_NONE},
                                        {SHOAL_BINDING_SAMPLED_TEXTURE, 0, 2, 0, 3},
                                        {SHOAL_BINDING_SAMPLED_TEXTURE, 1, 2, 0, SHOAL_GLSL_NONE}};
    shoal_glsl *glsl;
    assert_ok(translate(source, 320, &glsl));
    assert_int_equal(glsl->slot_count, LENGTH(expected));
    assert_memory_equal(glsl->slots, expected, sizeof expected);
    assert_int_equal(glsl->push_vectors, 2);
    assert_contains(glsl->source, "#version 320 es");
    assert_contains(glsl->source, SHOAL_GLSL_PUSH "[2]");
    assert_int_equal(count_of("set =", glsl->source), 0);
    shoal_glsl_destroy(glsl);
}

TEST(what_a_version_lacks_is_refused_by_name)
{
    static const char source[] = HEAD("") "buffer B { double d; }; void main() { d *= 2; }";
    shoal_glsl *glsl;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "f64", translate(source, 310, &glsl));
    assert_refused(SHOAL_ERROR_INVALID, "430 to 460", translate(source, 330, &glsl));
    assert_null(glsl);
}

TEST(a_volatile_block_stays_volatile)
{
    shoal_glsl *glsl;
    assert_ok(
        translate(HEAD("") "volatile buffer B { uint flag; }; void main() { while (flag == 0); }",
                  430, &glsl));
    assert_contains(glsl->source, "volatile");
    shoal_glsl_destroy(glsl);
}

TEST(counted_loops_that_ask_for_it_are_unrolled_and_the_rest_stay_loops)
{
    static const char source[] = HEAD(
        UNROLLING) "buffer B { uint o[7]; }; void main() {\n"
                   "    [[unroll]] for (uint i = 1; i < 20; i *= 2)\n"
                   "        [[unroll]] for (int j = 2; j >= 0; j--) o[0] += i > 2 && o[1] == 0 ? i "
                   "* j : 1;\n"
                   "    uint k; [[unroll]] for (k = 3; k <= 9; k += 3) switch (k) { case 6: o[1] "
                   "+= 5; }\n"
                   "    [[unroll]] for (uint i = 0; i < 0; i++) k = 0;\n"
                   "    o[2] = k;\n"
                   "    [[unroll]] for (uint i = 0; i < 9; i++) { if (i == o[1]) break; o[3]++; }\n"
                   "    [[unroll]] for (uint i = 0; i < 9; i++) { if (i == o[1]) continue; o[4]++; "
                   "}\n"
                   "    [[unroll]] for (uint i = 0; i < 9; i++) o[5] += i++;\n"
                   "    [[unroll]] for (uint i = 0; i < o[1]; i++) o[6]++; }";
    shoal_view results = make_view(SHOAL_U32, 7, NULL);
    RUN(make_glsl(source), shoal_arg_view("o", results));
    assert_u32s(results, 6 + 3 * (4 + 8 + 16), 5, 12, 5, 8, 20, 5);

    shoal_glsl *glsl;
    assert_ok(translate(source, 430, &glsl));
    assert_int_equal(count_of("for (", glsl->source) + count_of("while (", glsl->source), 4);
    shoal_glsl_destroy(glsl);
}

TEST(constant_indices_do_not_set_the_length_of_a_runtime_array)
{
    static const char source[] = HEAD(
        "") "buffer B { uint o[]; }; void main() { int first = 0; uint sum = o[1];\n"
            "    for (int i = 0; i < 6; i++) sum += o[i];\n"
            "    o[first] = sum; first = int(o[2]); o[first] = 0; o[gl_WorkGroupID.x + 5] = 9; }";
    shoal_view numbers = U32S(1, 2, 4, 5, 10, 20);
    RUN(make_glsl(source), shoal_arg_view("o", numbers));
    assert_u32s(numbers, 44, 2, 4, 5, 0, 9);

    /* Only the last of the six indices can never be a constant. */
    shoal_glsl *glsl;
    assert_ok(translate(source, 430, &glsl));
    assert_int_equal(count_of("& 4u", glsl->source), 5);
    shoal_glsl_destroy(glsl);
}

TEST(a_large_constant_index_may_come_through_a_variable)
{
    enum { FAR = 3000000 };
    shoal_view numbers = make_view(SHOAL_U32, FAR + 1, NULL);
    RUN(make_glsl(HEAD("") "buffer B { uint o[]; }; void main() { uint k = 3000000; o[k] = 7; }"),
        shoal_arg_view("o", numbers));
    assert_u32s(shoal_slice(numbers, FAR - 1, 2), 0, 7);
}

TEST(a_continue_leaves_any_number_of_switches)
{
    static const char *const sources[] = {
        HEAD("") "buffer B { uint o[5]; }; void main() { for (int i = 0; i < 6; i++) {\n"
                 "    switch (o[0]) { case 0:\n"
                 "        switch (i / 2) { case 0: continue;\n"
                 "        default: switch (i) { case 2: case 3: if (i > 2) continue; } o[1]++; }\n"
                 "        o[2]++; if (i == 4) continue; o[3]++; }\n"
                 "    o[4] += i; } }",
        "@group(0) @binding(0) var<storage, read_write> o: array<u32, 5>;\n"
        "@compute @workgroup_size(1) fn main() { for (var i = 0u; i < 6; i++) {\n"
        "    switch o[0] { default {} case 0 {\n"
        "        switch i / 2 { case 0 { continue; } default {\n"
        "            switch i { case 3 { continue; } default {} } o[1]++; } }\n"
        "        o[2]++; if i == 4 { continue; } o[3]++; } }\n"
        "    o[4] += i; } }"};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        shoal_view counts = U32S(0, 0, 0, 0, 0);
        RUN(make_kernel(&(shoal_kernel_desc){.source = sources[i]}), shoal_arg_view("o", counts));
        assert_u32s(counts, 0, 3, 3, 2, 2 + 5);
    }
}

TEST(a_variable_that_one_case_sets_outlives_the_switch)
{
    shoal_view numbers = U32S(0, 2);
    RUN(make_glsl(HEAD("") "buffer B { uint o[2]; }; void main() { uint x; switch (o[0]) {\n"
                           "    case 0u: x = o[1] + 5u; if (x == 3u) break; x++; break;\n"
                           "    default: return; }\n"
                           "    o[0] = x; }"),
        shoal_arg_view("o", numbers));
    assert_u32s(numbers, 8, 2);
}

TEST(invocations_that_leave_an_inner_loop_early_keep_its_values)
{
    shoal_view numbers = U32S(0, 1, 2, 3);
    RUN(make_glsl("layout(local_size_x = 4) in; buffer B { uint o[4]; };\n"
                  "void main() { uint id = gl_LocalInvocationIndex, n = o[id], x = 1u, sum = 0u;\n"
                  "    for (uint i = 0u;;) { uint j = 0u, before;\n"
                  "        for (;;) { before = x * 3u; x = before + 1u; if (j++ >= n) break; }\n"
                  "        sum += before; if (i++ >= n % 2u) break; }\n"
                  "    o[id] = sum; }"),
        shoal_arg_view("o", numbers));
    assert_u32s(numbers, 3, 12 + 120, 39, 120 + 9840);
}

TEST(a_double_that_is_zero_stays_so_when_it_is_scaled)
{
    shoal_kernel_desc desc = {
        .source = HEAD("") "buffer B { double d[3]; }; void main() {\n"
                           "    for (int i = 0; i < 3; i++) d[i] = ldexp(d[i], 2); }",
        .narrow_f64 = !gpu_has(SHOAL_FEATURE_F64)};
    shoal_view numbers = make_view(SHOAL_F64, 3, (double[]){0, 1.5, -0.25});
    RUN(make_kernel(&desc), shoal_arg_view("d", numbers));
    assert_view(numbers, ((double[]){0, 6, -1}), 3 * sizeof(double));
}

TEST(a_buffer_with_gaps_keeps_its_layout_in_loads_stores_atomics_and_its_length)
{
    static const char source[] =
        "struct Item { @size(12) a: u32, m: mat2x2f, n: atomic<i32> }\n"
        "struct Pair { @size(8) a: u32, b: u32 }\n"
        "struct All { @size(12) count: u32, pair: Pair, items: array<Item> }\n"
        "@group(0) @binding(0) var<storage, read_write> all: All;\n"
        "@compute @workgroup_size(1) fn main() { let i = all.count; let pair = all.pair;\n"
        "    all.count = arrayLength(&all.items); all.pair = Pair(pair.b, pair.a);\n"
        "    all.items[i].m[i] = all.items[0].m * vec2(1.0, 2);\n"
        "    all.items[i].a = u32(atomicMin(&all.items[i].n, -3)); all.items[i + 1].a = 9; }";
    enum { ONE = 0x3f800000, TWO = 0x40000000, THREE = 0x40400000, FIVE = 0x40a00000, GAP = 77 };
    /* clang-format off */
    shoal_view all = U32S(1, GAP, GAP, 4, GAP, 5,
                          0, GAP, GAP, GAP, ONE, ONE, ONE, TWO, 0, GAP,
                          0, GAP, GAP, GAP, 0, 0, 0, 0, 8, GAP);
    RUN(make_kernel(&(shoal_kernel_desc){.source = source}),
        shoal_arg_view("all", shoal_cast(all, SHOAL_BYTES)));
    assert_u32s(all, 2, GAP, GAP, 5, GAP, 4,
                0, GAP, GAP, GAP, ONE, ONE, ONE, TWO, 0, GAP,
                8, GAP, GAP, GAP, 0, 0, THREE, FIVE, (uint32_t)-3, GAP);
    /* clang-format on */
}

TEST(push_constants_hold_matrices_of_either_order_and_arrays_with_any_index)
{
    shoal_kernel *kernel =
        make_glsl(HEAD("") "layout(push_constant) uniform P { int i; float w[3]; mat2x3 a;\n"
                           "    layout(row_major) mat2x3 b; }; buffer B { uint o[4]; };\n"
                           "void main() { o = uint[](uint(w[i]), uint(a[1][i]), uint(b[1][i]),\n"
                           "    uint((b * vec2(1, 10)).y)); }");
    static const float numbers[] = {1, 2, 3, 4, 5, 6};
    shoal_view results = make_view(SHOAL_U32, 4, NULL);
    RUN(kernel, shoal_arg_view("o", results), shoal_arg_i32("i", 2),
        shoal_arg_values("w", SHOAL_F32, numbers, 3), shoal_arg_values("a", SHOAL_F32, numbers, 6),
        shoal_arg_values("b", SHOAL_F32, numbers, 6));
    assert_u32s(results, 3, 6, 6, 52);
}

TEST(floats_convert_to_all_64_bits_and_wide_vectors_keep_their_bits)
{
    static const char source[] =
        HEAD(WIDE) "buffer B { uvec4 o[2]; };\n"
                   "layout(push_constant) uniform P { vec2 f; }; void main() {\n"
                   "    o[0] = uvec4(unpackInt2x32(i64vec2(f).x), unpackInt2x32(i64vec2(f).y));\n"
                   "    o[1] = uvec4(unpackUint2x32(uint64_t(f.x * 4)),\n"
                   "                 unpackInt2x32(packInt2x32(ivec2(o[0].zw)) * 2)); }";
    shoal_kernel *kernel;
    if (!gpu_has(SHOAL_FEATURE_I64)) {
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "i64",
                       shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = source}, &kernel));
        return;
    }
    shoal_view results = make_view(SHOAL_U32, 8, NULL);
    RUN(make_glsl(source), shoal_arg_view("o", results),
        shoal_arg_values("f", SHOAL_F32, (float[]){0x1.000002p40F, -2.75F}, 2));
    assert_u32s(results, 1 << 17, 1 << 8, (uint32_t)-2, UINT32_MAX, 1 << 19, 1 << 10, (uint32_t)-4,
                UINT32_MAX);
}

TEST(a_kernel_changes_an_image_of_four_channels_in_place)
{
    shoal_kernel *kernel = make_glsl(
        HEAD("") "layout(rgba8ui) uniform uimage2D picture; void main() {\n"
                 "    imageStore(picture, ivec2(0), 2 * imageLoad(picture, ivec2(0)).abgr); }");
    uint32_t texel = 0x01020304;
    shoal_image *image;
    assert_ok(shoal_image_create(
        gpu, &(shoal_image_desc){.format = SHOAL_RGBA8_UINT, .width = 1, .data = &texel}, &image));
    RUN(kernel, shoal_arg_image("picture", image));
    assert_ok(shoal_image_read(queue, shoal_image_level(image, 0), &texel, sizeof texel, 0));
    shoal_image_destroy(image);
    assert_int_equal(texel, 0x08060402);
}

TEST(doubles_keep_their_bits_in_push_constants_and_in_a_block_of_scalar_layout)
{
    static const char source[] =
        HEAD(SCALAR) "layout(scalar) buffer B { uint a; uvec3 b; double m[]; };\n"
                     "layout(push_constant) uniform P { double by; };\n"
                     "void main() { m[1] = m[0] * by + b.x; }";
    if (!gpu_has(SHOAL_FEATURE_F64) || !gpu_has(SHOAL_FEATURE_SCALAR_LAYOUT))
        skip();
    enum { ONE = 0x3ff00000, THREE = 0x40080000 };
    shoal_view all = U32S(0, 1, 0, 0, 4, ONE, 0, 0);
    RUN(make_glsl(source), shoal_arg_view("B", shoal_cast(all, SHOAL_BYTES)),
        shoal_arg_f64("by", 2));
    assert_u32s(all, 0, 1, 0, 0, 4, ONE, 4, THREE);
}

TEST(what_is_computed_from_bit_counts_and_unpacked_numbers_has_32_bits)
{
    static const char source[] =
        HEAD("") "buffer B { uint o[7]; }; void main() {\n"
                 "    o[0] = bitCount(o[0]) * 100000; o[1] = findLSB(o[1]) << 20;\n"
                 "    o[2] = 1 << findMSB(o[2]); o[3] = findMSB(int(o[3])) + 70000;\n"
                 "    o[4] = uint(unpackHalf2x16(o[4]).x * 100001);\n"
                 "    o[5] = uint(unpackUnorm4x8(o[5]).x * 100001 + 0.5);\n"
                 "    o[6] = uint(unpackSnorm4x8(o[6]).x * 100001 + 0.5); }";
    shoal_view numbers = U32S(7, 8, 0x1234567, (uint32_t)-9, 0x4000, 255, 127);
    RUN(make_glsl(source), shoal_arg_view("o", numbers));
    assert_u32s(numbers, 300000, 3 << 20, 1 << 24, 70003, 200002, 100001, 100001);
}

TEST(a_std140_buffer_keeps_the_gaps_in_a_matrix_of_two_rows)
{
    static const char source[] =
        HEAD("") "layout(std140) buffer B { mat2 m; }; void main() { m = transpose(m); }";
    enum { GAP = 77 };
    shoal_view all = make_view(SHOAL_F32, 8, (float[]){1, 2, GAP, GAP, 3, 4, GAP, GAP});
    RUN(make_glsl(source), shoal_arg_view("B", shoal_cast(all, SHOAL_BYTES)));
    assert_view(all, ((float[]){1, 3, GAP, GAP, 2, 4, GAP, GAP}), 8 * sizeof(float));
}

TEST(a_row_major_matrix_is_copied_and_indexed_as_words)
{
    static const char source[] = HEAD(
        "") "layout(row_major) buffer B { mat3x2 m[2]; }; void main() { int one = int(m[0][0].x);\n"
            "    mat3x2 both[2] = m; m[one] = both[0]; m[one][one + 1][one] = 9; }";
    shoal_view all = make_view(SHOAL_F32, 16, (float[16]){1, 2, 3, 0, 4, 5, 6});
    RUN(make_glsl(source), shoal_arg_view("B", shoal_cast(all, SHOAL_BYTES)));
    assert_view(all, ((float[16]){1, 2, 3, 0, 4, 5, 6, 0, 1, 2, 3, 0, 4, 5, 9}),
                16 * sizeof(float));

    shoal_glsl *glsl;
    assert_ok(translate(source, 430, &glsl));
    assert_int_equal(count_of("row_major", glsl->source), 0);
    shoal_glsl_destroy(glsl);
}

TEST(precise_arithmetic_keeps_its_rounding)
{
    static const char source[] =
        HEAD("") "buffer B { float a, b, lost, lane, entry; }; void main() {\n"
                 "    precise float f = a + b - a - b; precise vec2 v = vec2(a) + b - a;\n"
                 "    precise mat2 m = mat2(a) + mat2(b) - mat2(a); lost = f; lane = v.y; entry = "
                 "m[1].y; }";
    shoal_view all = make_view(SHOAL_F32, 5, (float[]){0x1p24F, 1, 9, 9, 9});
    RUN(make_glsl(source), shoal_arg_view("B", shoal_cast(all, SHOAL_BYTES)));
    assert_view(all, ((float[]){0x1p24F, 1, -1, 0, 0}), 5 * sizeof(float));
}

TEST(a_writeonly_buffer_may_be_added_to)
{
    shoal_view number = U32S(5);
    RUN(make_glsl(HEAD("") "writeonly buffer B { uint o; }; void main() { o += 2; }"),
        shoal_arg_view("o", number));
    assert_u32s(number, 7);
}

TEST(a_uniform_block_holds_matrices_of_two_rows_of_doubles)
{
    static const char source[] = HEAD("") "uniform U { dmat2 m[2]; }; buffer B { uint o; };\n"
                                          "void main() { o = uint(m[1][1][0]); }";
    if (!gpu_has(SHOAL_FEATURE_F64))
        skip();
    shoal_view result = U32S(0);
    RUN(make_glsl(source), shoal_arg_view("o", result),
        shoal_arg_values("m", SHOAL_F64, (double[8]){[6] = 7}, 8));
    assert_u32s(result, 7);
}

TEST(a_struct_is_declared_before_those_that_hold_it)
{
    static const char source[] =
        HEAD("") "struct S { dvec2 v[2]; }; uniform U { S a; }; buffer B { S b; };\n"
                 "void main() { b = a; }";
    shoal_module *module;
    shoal_glsl *glsl;
    assert_ok(shoal_module_compile(
        shoal_env_widest(), &(shoal_kernel_desc){.source = source, .narrow_f64 = true}, &module));
    assert_ok(shoal_glsl_create(module, 430, &glsl));
    for (const char *at = glsl->source; (at = strstr(at, "\nstruct ")); at++) {
        const char *start = at + strlen("\nstruct ");
        char use[64];
        (void)snprintf(use, sizeof use, " %.*s ", (int)strcspn(start, "\n"), start);
        assert_null(memmem(glsl->source, (size_t)(at - glsl->source), use, strlen(use)));
    }
    shoal_glsl_destroy(glsl);
    shoal_module_release(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(
            each_kind_of_binding_gets_units_from_zero_and_each_pair_of_texture_and_sampler_its_own),
        DEVICE_TEST(what_a_version_lacks_is_refused_by_name),
        DEVICE_TEST(a_volatile_block_stays_volatile),
        DEVICE_TEST(counted_loops_that_ask_for_it_are_unrolled_and_the_rest_stay_loops),
        DEVICE_TEST(constant_indices_do_not_set_the_length_of_a_runtime_array),
        DEVICE_TEST(a_large_constant_index_may_come_through_a_variable),
        DEVICE_TEST(a_continue_leaves_any_number_of_switches),
        DEVICE_TEST(a_variable_that_one_case_sets_outlives_the_switch),
        DEVICE_TEST(invocations_that_leave_an_inner_loop_early_keep_its_values),
        DEVICE_TEST(a_double_that_is_zero_stays_so_when_it_is_scaled),
        DEVICE_TEST(a_buffer_with_gaps_keeps_its_layout_in_loads_stores_atomics_and_its_length),
        DEVICE_TEST(push_constants_hold_matrices_of_either_order_and_arrays_with_any_index),
        DEVICE_TEST(floats_convert_to_all_64_bits_and_wide_vectors_keep_their_bits),
        DEVICE_TEST(a_kernel_changes_an_image_of_four_channels_in_place),
        DEVICE_TEST(doubles_keep_their_bits_in_push_constants_and_in_a_block_of_scalar_layout),
        DEVICE_TEST(what_is_computed_from_bit_counts_and_unpacked_numbers_has_32_bits),
        DEVICE_TEST(a_std140_buffer_keeps_the_gaps_in_a_matrix_of_two_rows),
        DEVICE_TEST(a_row_major_matrix_is_copied_and_indexed_as_words),
        DEVICE_TEST(precise_arithmetic_keeps_its_rounding),
        DEVICE_TEST(a_writeonly_buffer_may_be_added_to),
        DEVICE_TEST(a_uniform_block_holds_matrices_of_two_rows_of_doubles),
        DEVICE_TEST(a_struct_is_declared_before_those_that_hold_it),
    };
    return RUN_DEVICE_TESTS(tests);
}
