/* The shape of lowered code. Its behaviour is tested on a device. */
#include "spirv/modules.h"

#include <stdio.h>

#define BUFFERS "layout(binding = 0) buffer B { uint i; uint fixed_[4]; uint v[]; };\n"

static const lower_options checked = {.check_bounds = true};

/* Clamps are the only extended instructions in these kernels. */
static void assert_checks(const char *source, const shoal_env *env, size_t branches, size_t clamps)
{
    spirv_code code = lowered(module_of(.source = source), env, checked);
    assert_int_equal(count_op(code, SpvOpSelectionMerge), branches);
    assert_int_equal(count_op(code, SpvOpExtInst), clamps);
}

static shoal_env robust_env(bool robust, uint64_t granule)
{
    shoal_env env = *shoal_env_widest();
    env.features &= robust ? SHOAL_ALL_FEATURES : ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_ROBUST_ACCESS);
    env.limits[SHOAL_LIMIT_ROBUST_GRANULE] = granule;
    return env;
}

TEST(used_bindings_are_numbered_from_zero_and_the_rest_go)
{
    shoal_module *module =
        module_of(.source = "@group(3) @binding(1) var<storage, read_write> last: u32;\n"
                            "@group(0) @binding(2) var<storage> idle: u32;\n"
                            "@group(0) @binding(9) var<uniform> first: u32;\n"
                            "@compute @workgroup_size(1) fn copy() { last = first; }");
    const char *text = disassemble(lowered(module, shoal_env_widest(), checked));
    assert_contains(text, "OpDecorate %first Binding 0");
    assert_contains(text, "OpDecorate %last Binding 1");
    assert_contains(text, "OpDecorate %last DescriptorSet 0");
    assert_contains(text, "\"main\"");
    assert_null(strstr(text, "%idle"));
}

TEST(what_is_coherent_and_volatile_is_decorated_coherent_once)
{
    const char *text = disassemble(
        code_of(module_of(.source = GLSL("") ONE_THREAD
                          "layout(binding = 0) coherent volatile buffer B { uint i; };\n"
                          "void main() { i++; }")));
    const char *first = strstr(text, "0 Coherent");
    assert_non_null(first);
    assert_null(strstr(first + 1, "0 Coherent"));
}

TEST(only_an_invocation_s_own_array_of_one_element_loses_its_index)
{
    const char *text = disassemble(
        lowered(module_of(.source = GLSL("") ONE_THREAD
                          "buffer B { uint i, open[1]; } b;\n"
                          "void main() { uint own[1]; own[b.i] = 1; b.open[b.i] = 2; }"),
                shoal_env_widest(), (lower_options){.for_nvidia = true}));
    assert_contains(text, "%own %uint_0");
    assert_null(strstr(text, "%b %int_1 %uint_0"));
}

TEST(no_specialisation_is_left_to_the_driver)
{
    shoal_module *module = module_of(
        CONSTANTS({"N", shoal_i32(-7)}),
        .source = GLSL("") "layout(local_size_x_id = 1) in;\n" BUFFERS
                           "layout(constant_id = 0) const int N = 1;\n"
                           "const ivec3 V = ivec3(N, 2, 3).zxy * 2;\n"
                           "void main() { i = V.y / 3 + (N >> 1) + N % 4 + (N < 0 ? 100 : 0); }");
    const char *text = disassemble(lowered(module, shoal_env_widest(), checked));
    assert_null(strstr(text, "Spec"));
    assert_contains(text, "OpConstant %int 89");
}

TEST(indices_that_are_plainly_in_range_go_unchecked)
{
    shoal_env env = robust_env(false, 1);
    assert_checks(
        GLSL("") "layout(local_size_x = 16, local_size_y = 4) in;\n" BUFFERS
                 "shared uint tile[4][17]; shared uint line[64];\n"
                 "void main() {\n"
                 "  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;\n"
                 "  tile[y][x + 1] = line[y * 16 + x] + line[gl_LocalInvocationIndex];\n"
                 "  fixed_[3] = line[i & 63] + line[i % 64] + line[i >> 26] + fixed_[y];\n"
                 "}",
        &env, 0, 0);
}

TEST(indices_that_may_be_one_too_many_are_checked)
{
    shoal_env env = robust_env(false, 1);
    assert_checks(GLSL("") "layout(local_size_x = 16) in;\n" BUFFERS "shared uint s[16];\n"
                           "void bump(inout uint n) { n++; }\n"
                           "void main() {\n"
                           "  uint x = gl_LocalInvocationID.x, twice = x, passed = x;\n"
                           "  twice += 1; bump(passed);\n"
                           "  uvec2 pair = uvec2(x); pair.y = i;\n"
                           "  i = s[x + 1] + s[x - 1] + s[i & 16] + s[i % 17] + s[int(i) % 16] +\n"
                           "      s[x * 0x20000000] + s[twice] + s[passed] + s[pair.y];\n"
                           "}",
                  &env, 0, 9);
}

TEST(a_counter_is_bounded_by_its_loop_for_as_long_as_it_stays_unchanged)
{
    static const struct {
        const char *loop;
        size_t clamps;
    } loops[] = {
        {"for (uint k = i; k < 16; k++) s[k] = 1;", 0},
        {"for (int k = 0; k <= 15; k += 2) { if (i == 1) continue; s[k] = 1; }", 0},
        {"for (int a = 0; a < 4; a++) for (int b = 0; b < 4; b++) s[a * 4 + b] = 1;", 0},
        {"for (uint a = 0; a < 16; a++) for (uint b = 0; b <= a; b++) s[b] = s[a];", 0},
        {"for (uint k = 0; k <= 16; k++) s[k] = 1;", 1},
        {"for (uint k = 0; k < i; k++) s[k] = 1;", 1},
        {"for (uint k = 0; k < 16;) { s[k] = 1; k++; s[k] = 1; }", 1},
        {"for (uint k = 0; k < 16;) while (i > 0) { s[k] = 1; k++; }", 1},
        {"for (uint k = 0; k < 16; k++) { bump(k); s[k] = 1; }", 1},
        {"for (uint k = 0; k++ < 16;) s[k] = 1;", 1},
        {"uint k = 0; while (k < 16) k++; s[k] = 1;", 1},
        {"uint k = i; do s[k] = 1; while (k < 16);", 1},
        {"for (int k = -1; k < 16; k++) s[k] = 1;", 1},
        {"for (int k = int(i); k < 16; k++) s[k] = 1;", 1},
        {"for (int k = 0; k < 16; k--) s[k] = 1;", 1},
        {"for (int k = 0; k < 16; k += int(i)) s[k] = 1;", 1},
        {"for (int k = 1; k < 16; k += 0x7fffffff) s[k] = 1;", 1},
    };
    for (size_t i = 0; i < LENGTH(loops); i++) {
        char source[512];
        (void)snprintf(source, sizeof source,
                       GLSL(ONE_THREAD) BUFFERS
                       "shared uint s[16]; void bump(inout uint n) { n++; }\n"
                       "void main() { %s }",
                       loops[i].loop);
        spirv_code code = lowered(module_of(.source = source), shoal_env_widest(), checked);
        if (count_op(code, SpvOpExtInst) != loops[i].clamps)
            fail_msg("%zu clamps in: %s", count_op(code, SpvOpExtInst), loops[i].loop);
    }
}

TEST(robust_access_is_left_only_what_it_covers)
{
    static const char constant[] =
        GLSL(ONE_THREAD) BUFFERS "layout(binding = 1) buffer In { uint given[]; };\n"
                                 "void main() { v[1] = given[i & 255]; }";
    static const char any[] = GLSL(ONE_THREAD) BUFFERS "void main() { v[i] = 1; }";
    static const char fixed[] = GLSL(ONE_THREAD) BUFFERS "void main() { fixed_[i] = 1; }";
    static const char atomic[] = GLSL(ONE_THREAD) BUFFERS "void main() { i = atomicAdd(v[1], 1); }";
    shoal_env env = robust_env(true, 4);
    assert_checks(constant, &env, 0, 0);
    assert_checks(any, &env, 0, 1);
    assert_checks(fixed, &env, 1, 0);
    assert_checks(atomic, &env, 1, 0);

    env = robust_env(true, 16);
    assert_checks(constant, &env, 2, 0);
    env = robust_env(false, 4);
    assert_checks(constant, &env, 2, 0);
}

TEST(an_unchecked_kernel_gains_nothing)
{
    shoal_module *module =
        module_of(.source = GLSL(ONE_THREAD) BUFFERS "void main() { while (i < 9) v[i++] = 1; }");
    spirv_code code = lowered(module, shoal_env_widest(), (lower_options){0});
    assert_int_equal(code.count, code_of(module).count);
}

/* Optimisers put accesses into a loop's header, which cannot be split like other blocks. */
TEST(accesses_in_loop_headers_keep_control_flow_structured)
{
    spirv_code code = assemble(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
        "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %words ArrayStride 4 "
        "OpDecorate %Block BufferBlock OpMemberDecorate %Block 0 Offset 0 "
        "OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 0 "
        "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %bool = OpTypeBool "
        "%words = OpTypeRuntimeArray %uint %Block = OpTypeStruct %words "
        "%block_ptr = OpTypePointer Uniform %Block %ptr = OpTypePointer Uniform %uint "
        "%zero = OpConstant %uint 0 %b = OpVariable %block_ptr Uniform "
        "%main = OpFunction %void None %fn %start = OpLabel "
        "%head = OpAccessChain %ptr %b %zero %zero %first = OpLoad %uint %head OpBranch %alone "
        "%alone = OpLabel %i = OpPhi %uint %first %start %next %alone "
        "%at = OpAccessChain %ptr %b %zero %i %next = OpLoad %uint %at "
        "%more = OpINotEqual %bool %next %zero OpStore %at %zero "
        "OpLoopMerge %between %alone None OpBranchConditional %more %alone %between "
        "%between = OpLabel OpBranch %fork "
        "%fork = OpLabel OpCopyMemory %head %at "
        "OpLoopMerge %end %again None OpBranchConditional %more %left %right "
        "%left = OpLabel OpBranch %again %right = OpLabel OpBranch %end "
        "%again = OpLabel OpStore %at %i OpBranch %fork "
        "%end = OpLabel OpReturn OpFunctionEnd");
    shoal_module *module = module_of(SPIRV_SOURCE(code));
    assert_int_equal(shoal_module_reflection(module)->bindings->kind, SHOAL_BINDING_STORAGE);
    code = lowered(module, shoal_env_portable(), checked);
    assert_int_equal(count_op(code, SpvOpULessThan), 2);
    assert_int_equal(count_op(code, SpvOpSelectionMerge), 7);
}

TEST(narrowed_code_has_no_wide_types_and_keeps_its_layout)
{
    static const char source[] =
        GLSL("") "layout(local_size_x = 4) in;\n"
                 "struct S { float f; dvec3 v; double w; dmat2x3 m; uint u[2]; };\n"
                 "layout(binding = 0) uniform U { dvec3 p; float q; double a[3]; S given; };\n"
                 "layout(binding = 1) buffer B { int k; S s[]; };\n"
                 "layout(binding = 2) buffer C { double c[]; } many[2];\n"
                 "layout(constant_id = 0) const double K = 0.1;\n"
                 "shared double tile[8];\n"
                 "double twice(double x) { return x * 2; } float twice(float x) { return x * 2; }\n"
                 "void main() {\n"
                 "  S t = given; t.v += p * q + a[k]; s[k] = t; s[k].u[k] = s.length();\n"
                 "  tile[k] = twice(K) + twice(q); many[1].c[k] = modf(tile[1], s[0].w);\n"
                 "}";
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "f64",
                   module_status(shoal_env_portable(), .source = source));
    shoal_module *module = NULL;
    assert_ok(try_module(shoal_env_portable(),
                         &(shoal_kernel_desc){.source = source, .narrow_f64 = true}, &module));
    assert_false(has_capability(code_of(module), SpvCapabilityFloat64));
    assert_false(has_capability(code_of(module), SpvCapabilityInt64));
    const shoal_reflection *found = shoal_module_reflection(module);
    assert_true(found->narrowed_f64);
    assert_int_equal(found->features, 0);
    assert_int_equal(found->shared_bytes, 32);
    assert_int_equal(found->bindings[2].layout->type, SHOAL_F64);
    assert_int_equal(found->bindings[2].layout->children->stride, 8);
    assert_false(
        reflect(.source = GLSL(ONE_THREAD) "void main() {}", .narrow_f64 = true)->narrowed_f64);
}

TEST(what_cannot_be_narrowed_is_named)
{
    const shoal_env *env = shoal_env_widest();
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "an atomic operation on f64 cannot be narrowed",
                   module_status(env, .narrow_f64 = true,
                                 .source = GLSL(ENABLE(EXT_shader_atomic_float)) ONE_THREAD
                                 "layout(binding = 0) buffer B { double d; };\n"
                                 "void main() { atomicAdd(d, 1.0lf); }"));
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "f64 behind a buffer reference cannot be narrowed",
                   module_status(env, .narrow_f64 = true,
                                 .source = GLSL(ENABLE(EXT_buffer_reference)) ONE_THREAD
                                 "layout(buffer_reference) buffer R { double d; };\n"
                                 "layout(push_constant) uniform P { R r; };\n"
                                 "void main() { r.d = 1; }"));
    assert_refused(
        SHOAL_ERROR_LIMIT, "use a loop",
        module_status(env, .narrow_f64 = true,
                      .source = GLSL(
                          ONE_THREAD) "layout(binding = 0) buffer B { double a[5000], b[5000]; };\n"
                                      "void main() { a = b; }"));
}

#define PRINTS(call) \
    GLSL(ENABLE(EXT_debug_printf)) ONE_THREAD BUFFERS "void main() {\n  " call ";\n}"

TEST(a_format_that_does_not_match_is_a_compile_error_at_its_place)
{
    static const struct {
        const char *source;
        const char *words;
    } wrong[] = {
        {PRINTS("debugPrintfEXT(\"%f\", i)"), "`%f` does not match value 1, of type u32; use `%u`"},
        {PRINTS("debugPrintfEXT(\"%u %d\\n\", i, 1.5)"), "`%d` does not match value 2"},
        {PRINTS("debugPrintfEXT(\"%v2f\", vec3(i))"), "a vector of f32; use `%v3f`"},
        {PRINTS("debugPrintfEXT(\"%u %u\", i)"), "takes 2 values, but is given 1"},
        {PRINTS("debugPrintfEXT(\"100%%\", i)"), "takes 0 values, but is given 1"},
        {PRINTS("debugPrintfEXT(\"%s\", i)"), "`%s` is not a conversion"},
        {PRINTS("debugPrintfEXT(\"%n\", i)"), "`%n` is not a conversion"},
        {PRINTS("debugPrintfEXT(\"%99999u\", i)"), "is not a conversion"},
        {PRINTS("debugPrintfEXT(\"50%\")"), "`%` is not a conversion"},
        {PRINTS("debugPrintfEXT(\"%f\", mat2(i))"), "not a scalar or a vector"},
    };
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        assert_refused(SHOAL_ERROR_COMPILE, wrong[i].words,
                       module_status(shoal_env_widest(), .source = wrong[i].source));
        size_t count;
        const shoal_diagnostic *first = shoal_last_diagnostics(&count);
        assert_int_equal(count, 1);
        assert_int_equal(first->line, 6);
        assert_int_equal(first->column, 18);
    }
}

#define WGSL_PRINTS(call) "@compute @workgroup_size(1) fn main() { " call "; }"

TEST(wgsl_takes_a_string_only_as_a_format)
{
    static const struct {
        const char *source;
        const char *words;
    } wrong[] = {
        {WGSL_PRINTS("debugPrintf(\"%f\", 1)"), "of type i32; use `%d`"},
        {WGSL_PRINTS("debugPrintf(1)"), "takes a string first"},
        {WGSL_PRINTS("debugPrintf(\"%f\", mat2x2f())"), "scalars and vectors"},
        {WGSL_PRINTS("debugPrintf(\"open)"), "does not end"},
        {WGSL_PRINTS("debugPrintf(\"\\q\")"), "a string takes only"},
        {WGSL_PRINTS("let s = \"text\""), "expected an expression"},
        {"fn debugPrintf() {}\n" WGSL_PRINTS("debugPrintf(\"\")"), "takes no string"},
    };
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_refused(SHOAL_ERROR_COMPILE, wrong[i].words,
                       module_status(shoal_env_widest(), .source = wrong[i].source));
}

TEST(printf_leaves_no_extension_and_takes_one_binding)
{
    shoal_module *module = module_of(.source = PRINTS("debugPrintfEXT(\"%u\", i)"));
    const char *text = disassemble(lowered(module, shoal_env_widest(), checked));
    assert_null(strstr(text, "NonSemantic"));
    assert_null(strstr(text, "non_semantic"));
    assert_contains(text, "Binding 1");
    assert_refused(
        SHOAL_ERROR_LIMIT, "5 storage bindings, one of them for printf",
        module_status(shoal_env_portable(), .source = GLSL(ENABLE(EXT_debug_printf)) ONE_THREAD
                                            "layout(binding = 0) buffer B { uint x; } b[4];\n"
                                            "void main() { debugPrintfEXT(\"%u\", b[0].x); }"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(used_bindings_are_numbered_from_zero_and_the_rest_go),
        MODULE_TEST(what_is_coherent_and_volatile_is_decorated_coherent_once),
        MODULE_TEST(only_an_invocation_s_own_array_of_one_element_loses_its_index),
        MODULE_TEST(no_specialisation_is_left_to_the_driver),
        MODULE_TEST(indices_that_are_plainly_in_range_go_unchecked),
        MODULE_TEST(indices_that_may_be_one_too_many_are_checked),
        MODULE_TEST(a_counter_is_bounded_by_its_loop_for_as_long_as_it_stays_unchanged),
        MODULE_TEST(robust_access_is_left_only_what_it_covers),
        MODULE_TEST(an_unchecked_kernel_gains_nothing),
        MODULE_TEST(accesses_in_loop_headers_keep_control_flow_structured),
        MODULE_TEST(narrowed_code_has_no_wide_types_and_keeps_its_layout),
        MODULE_TEST(what_cannot_be_narrowed_is_named),
        MODULE_TEST(a_format_that_does_not_match_is_a_compile_error_at_its_place),
        MODULE_TEST(wgsl_takes_a_string_only_as_a_format),
        MODULE_TEST(printf_leaves_no_extension_and_takes_one_binding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
