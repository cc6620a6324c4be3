/* Where 64-bit numbers are kept, and how they are indexed. NVIDIA's OpenGL driver needs a rewrite
 * for each of these. */
#include "spirv/modules.h"
#include "support/device.h"

#include <stdio.h>

/* No float holds these. */
#define A (1 + 0x1p-40)
#define B (2 + 0x1p-41)
#define C (3 + 0x1p-42)

enum { COUNT = 8 };

/* Runs a kernel on A, B, C and zeros at its binding 0. Only NVIDIA's GPUs are given every rewrite,
 * so its exported text is run too. */
static void assert_both_leave(shoal_kernel_desc desc, const double expected[COUNT])
{
    if (!gpu_has(SHOAL_FEATURE_F64) || !gpu_has(SHOAL_FEATURE_I64))
        skip();
    shoal_glsl *glsl;
    assert_ok(shoal_glsl_create(make_module(&desc), 450, &glsl));
    shoal_kernel *kernels[] = {make_kernel(&desc), make_glsl(glsl->source)};
    shoal_glsl_destroy(glsl);
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        shoal_view numbers = make_view(SHOAL_F64, COUNT, (double[COUNT]){A, B, C});
        shoal_arg arg = shoal_arg_binding(0, 0, shoal_cast(numbers, SHOAL_BYTES));
        assert_ok(
            shoal_dispatch(queue, kernels[i], &(shoal_launch){.groups = {1}, SHOAL_ARGS(arg)}));
        assert_view(numbers, expected, COUNT * sizeof *expected);
    }
}

/* The kernel has `double d[8]`, which starts as A, B, C and zeros, and `one`, which varies. */
static void assert_leaves(const char *declarations, const char *body, const double expected[COUNT])
{
    char source[1024];
    (void)snprintf(source, sizeof source,
                   GLSL(SMALL_TYPES) ONE_THREAD "buffer D { double d[8]; };\n"
                                                "%s void main() { int one = int(d[0]); %s }",
                   declarations, body);
    assert_both_leave((shoal_kernel_desc){.source = source}, expected);
}

#define DOUBLES(...) ((double[COUNT]){__VA_ARGS__})

TEST(an_array_with_a_varying_index_keeps_every_bit)
{
    assert_leaves("", "double v[8] = d; v[one + 2] = v[one]; d = v;", DOUBLES(A, B, C, B));
    assert_leaves("int64_t v[2];",
                  "v[one] = doubleBitsToInt64(d[2]); d[3] = int64BitsToDouble(v[2 - one]);",
                  DOUBLES(A, B, C, C));
    assert_leaves("struct S { float f; dvec3 v; };",
                  "S s[2]; s[one] = S(5, dvec3(d[2], d[1], d[0]));\n"
                  "d[3] = s[one].v[one + 1]; d[4] = s[1].f;",
                  DOUBLES(A, B, C, A, 5));
}

TEST(so_does_one_that_is_constant_or_passed_or_written_by_modf)
{
    assert_leaves("const dvec2 TABLE[] = {dvec2(0), dvec2(0.1lf, -0.3lf)};",
                  "d[3] = TABLE[one].x; d[4] = TABLE[one][one];", DOUBLES(A, B, C, 0.1, -0.3));
    assert_leaves("void copy(inout double v[8], int to) { v[to] = v[0]; }\n"
                  "double read(double v[8], int at) { return v[at]; }",
                  "double v[8] = d; copy(v, one + 4); d[3] = read(v, one + 4);",
                  DOUBLES(A, B, C, A));
    assert_leaves("", "double v[8] = d; v[3] = modf(v[2], v[one + 3]); d = v;",
                  DOUBLES(A, B, C, 0x1p-42, 3));
}

TEST(a_lane_and_a_column_take_a_varying_index)
{
    assert_leaves("", "dvec4 v = dvec4(d[0]); v[one] = d[2]; d[3] = v.y; d[4] = v[one + 1];",
                  DOUBLES(A, B, C, C, A));
    assert_leaves("",
                  "dmat3 m = dmat3(d[0]); m[one] = dvec3(d[1]); m[one + 1][one] = d[2];\n"
                  "d[3] = m[0].x; d[4] = m[1].z; d[5] = m[2].y; d[6] = m[one][one];",
                  DOUBLES(A, B, C, A, B, C, B));
}

TEST(shared_memory_holds_matrices_and_long_vectors)
{
    assert_leaves("struct S { float f; dmat2x4 m; }; shared S s;",
                  "s.m = dmat2x4(0, 0, d[1], d[2], 1, 1, d[0], 4); barrier(); dmat2x4 m = s.m;\n"
                  "d[3] = m[0].z; d[4] = m[0].w; d[5] = s.m[one][one + 1]; d[6] = m[1].w;",
                  DOUBLES(A, B, C, B, C, A, 4));
}

TEST(std140_aligns_a_struct_to_its_longest_vector)
{
    if (!gpu_has(SHOAL_FEATURE_F64))
        skip();
    shoal_view block = make_view(SHOAL_F64, COUNT, DOUBLES(0, 1, 2, 3, 4, 5, 6, 7));
    shoal_view result = U32S(0);
    shoal_kernel *kernel =
        make_glsl(GLSL("") ONE_THREAD "struct S { dvec4 v; }; uniform U { float f; S s; };\n"
                                      "buffer O { uint o; }; void main() { o = uint(s.v.y); }");
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.groups = {1},
                        SHOAL_ARGS(shoal_arg_view("U", shoal_cast(block, SHOAL_BYTES)),
                                   shoal_arg_view("o", result))}));
    assert_u32s(result, 5);
}

TEST(spirv_inserts_a_lane_at_a_varying_index_and_copies_an_array)
{
    spirv_code code = assemble(
        "OpCapability Shader OpCapability Float64 OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1\n"
        "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 OpDecorate %Two ArrayStride "
        "16\n"
        "OpDecorate %block DescriptorSet 0 OpDecorate %block Binding 0\n"
        "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0\n"
        "%zero = OpConstant %uint 0 %two = OpConstant %uint 2\n"
        "%double = OpTypeFloat 64 %pair = OpTypeVector %double 2 %Two = OpTypeArray %pair %two\n"
        "%Block = OpTypeStruct %Two %to_block = OpTypePointer StorageBuffer %Block\n"
        "%to_two = OpTypePointer StorageBuffer %Two %to_own = OpTypePointer Function %Two\n"
        "%to_pair = OpTypePointer Function %pair %block = OpVariable %to_block StorageBuffer\n"
        "%main = OpFunction %void None %fn %entry = OpLabel %own = OpVariable %to_own Function\n"
        "%all = OpAccessChain %to_two %block %zero OpCopyMemory %own %all\n"
        "%alias = OpCopyObject %to_own %own\n"
        "%first = OpAccessChain %to_pair %own %zero %v = OpLoad %pair %first\n"
        "%a = OpCompositeExtract %double %v 0 %one = OpConvertFToU %uint %a\n"
        "%second = OpAccessChain %to_pair %alias %one %w = OpLoad %pair %second\n"
        "%changed = OpVectorInsertDynamic %pair %w %a %one OpStore %second %changed\n"
        "OpCopyMemory %all %own OpReturn OpFunctionEnd");
    for (int unchecked = 0; unchecked < 2; unchecked++)
        assert_both_leave((shoal_kernel_desc){SPIRV_SOURCE(code), .unchecked = unchecked},
                          DOUBLES(A, B, C, A));
}

static shoal_status translate(const char *source, shoal_glsl **glsl)
{
    return shoal_glsl_create(module_of(.source = source), 450, glsl);
}

TEST(only_the_variables_at_risk_become_pairs_of_words)
{
    shoal_glsl *glsl;
    assert_ok(
        translate(GLSL("") ONE_THREAD
                  "buffer B { dvec4 b; int i; }; shared double plain[2]; shared dvec3 three;\n"
                  "void main() { double own[2], lone = b.x; own[i] = lone; plain[i] = own[0];\n"
                  "    three.x = plain[0]; b[i] = three.y; }",
                  &glsl));
    assert_contains(glsl->source, "uvec2 own[2]");
    assert_contains(glsl->source, "shared uvec2 three[3]");
    assert_contains(glsl->source, "shared double plain[2]");
    assert_contains(glsl->source, "double lone");
    assert_contains(glsl->source, ".b.w = ");
    shoal_glsl_destroy(glsl);
}

TEST(what_cannot_be_kept_in_pairs_is_refused)
{
    shoal_glsl *glsl;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "a 64-bit atomic",
                   translate(GLSL(SMALL_TYPES ENABLE(EXT_shader_atomic_int64)) ONE_THREAD
                             "struct S { dvec3 sum; uint64_t count; }; shared S s;\n"
                             "void main() { atomicAdd(s.count, 1); }",
                             &glsl));
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "copied whole",
                   translate(GLSL("") ONE_THREAD "buffer B { double all[70000]; };\n"
                                                 "void main() { double own[70000] = all; }",
                             &glsl));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_array_with_a_varying_index_keeps_every_bit),
        DEVICE_TEST(so_does_one_that_is_constant_or_passed_or_written_by_modf),
        DEVICE_TEST(a_lane_and_a_column_take_a_varying_index),
        DEVICE_TEST(shared_memory_holds_matrices_and_long_vectors),
        DEVICE_TEST(std140_aligns_a_struct_to_its_longest_vector),
        DEVICE_TEST(spirv_inserts_a_lane_at_a_varying_index_and_copies_an_array),
        MODULE_TEST(only_the_variables_at_risk_become_pairs_of_words),
        MODULE_TEST(what_cannot_be_kept_in_pairs_is_refused),
    };
    return RUN_DEVICE_TESTS(tests);
}
