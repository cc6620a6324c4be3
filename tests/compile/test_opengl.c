/* GLSL as OpenGL programs write it, run unchanged. */
#include "support/device.h"

#include "compile/files.h"

#define ONE_THREAD "layout(local_size_x = 1) in;\n"

#define RUN(kernel, ...) \
    assert_ok(           \
        shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(__VA_ARGS__)}))

#define assert_floats(view, ...) \
    assert_view(view, ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__}))

static const shoal_binding *binding_of(const shoal_module *module, const char *name)
{
    shoal_parameter found;
    assert_ok(shoal_reflection_find(shoal_module_reflection(module), name, &found));
    return found.binding;
}

static void assert_bound_at(const shoal_module *module, const char *name, uint32_t set,
                            uint32_t binding)
{
    assert_int_equal(binding_of(module, name)->set, set);
    assert_int_equal(binding_of(module, name)->binding, binding);
}

TEST(every_version_line_runs_and_so_does_none)
{
    static const char *const heads[] = {
        "",
        "#version 430 core\n",
        "// A comment first.\n#version 460\n",
        "#version 430 compatibility\n",
        "#version 310 es\nprecision highp float;\n",
        "#version 320 es\n",
        "#version 150\n#extension GL_ARB_compute_shader : enable\n",
        ("#version 330\n#extension GL_ARB_compute_shader : require\n"
         "#extension GL_ARB_shader_storage_buffer_object : require\n"
         "#extension GL_ARB_arrays_of_arrays : require\n"),
    };
    for (size_t i = 0; i < LENGTH(heads); i++) {
        shoal_view data = U32S(21);
        RUN(make_glsl(format("%s" ONE_THREAD "layout(std430) buffer Data { uint d[]; };\n"
                             "uniform uint k; void main() { d[0] *= k; }",
                             heads[i])),
            shoal_arg_view("d", data), shoal_arg_u32("k", 2));
        assert_u32s(data, 42);
    }
}

TEST(loose_uniforms_of_every_type_go_by_name)
{
    shoal_kernel *kernel = make_glsl(
        "#version 430\n" ONE_THREAD "buffer Out { float o[]; };\n"
        "struct Light { vec3 colour; int kind; };\n"
        "uniform int i; uniform bool b; uniform bvec2 flags; uniform vec3 v; uniform mat3 m;\n"
        "uniform float w[3], idle; uniform Light lights[2];\n"
        "void main() {\n"
        "  o[0] = i; o[1] = b && flags.y ? 1 : 0; o[2] = (m * v).z; o[3] = w[0] + w[1] + w[2];\n"
        "  o[4] = lights[1].colour.y + lights[1].kind; }");
    shoal_view out = make_view(SHOAL_F32, 5, NULL);
    float counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    RUN(kernel, shoal_arg_view("o", out), shoal_arg_i32("i", -3), shoal_arg_bool("b", true),
        shoal_arg_values("flags", SHOAL_BOOL, (uint32_t[]){0, 1}, 2),
        shoal_arg_values("v", SHOAL_F32, counting, 3),
        shoal_arg_values("m", SHOAL_F32, counting, 9),
        shoal_arg_values("w", SHOAL_F32, counting, 3),
        shoal_arg_values("lights[0].colour", SHOAL_F32, counting, 3),
        shoal_arg_i32("lights[0].kind", 0),
        shoal_arg_values("lights[1].colour", SHOAL_F32, counting, 3),
        shoal_arg_i32("lights[1].kind", 10));
    assert_floats(out, -3, 1, 3 * 1 + 6 * 2 + 9 * 3, 6, 12);
}

static const char initialised[] =
    "#version 430\n" ONE_THREAD "buffer Out { float o[]; };\n"
    "const float HALF = 0.5; struct Pair { bool on; vec2 at; };\n"
    "uniform float s = 2.5, plain, t = HALF * sqrt(16.0);\n"
    "uniform highp float w[] = float[](1, 2, 3);\n"
    "uniform int[2] grid[2] = {{1, 2}, {3, 4}};\n"
    "uniform mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);\n"
    "uniform Pair pair = Pair(true, vec2(7, 8));\n"
    "uniform struct Inline { uint n; } inner = Inline(9u);\n"
    "void main() {\n"
    "  o[0] = s + plain; o[1] = t; o[2] = w[2] + w.length(); o[3] = grid[1][0]; o[4] = m[1].y;\n"
    "  o[5] = pair.on ? pair.at.y : -1; o[6] = inner.n; }";

TEST(a_uniform_that_is_not_given_has_its_initialiser)
{
    shoal_kernel *kernel = make_glsl(initialised);
    shoal_view out = make_view(SHOAL_F32, 7, NULL);
    RUN(kernel, shoal_arg_view("o", out), shoal_arg_f32("plain", 0));
    assert_floats(out, 2.5F, 2, 6, 3, 5, 8, 9);
    RUN(kernel, shoal_arg_view("o", out), shoal_arg_f32("plain", 1), shoal_arg_f32("s", 4),
        shoal_arg_f32("w[2]", 10));
    assert_floats(out, 5, 2, 13, 3, 5, 8, 9);

    size_t warnings;
    shoal_module_warnings(shoal_kernel_module(kernel), &warnings);
    assert_int_equal(warnings, 0);
}

TEST(initialisers_survive_being_shipped_as_spirv)
{
    size_t count;
    const uint32_t *words =
        shoal_module_spirv(compile_for(NULL, &(shoal_kernel_desc){.source = initialised}), &count);
    shoal_view out = make_view(SHOAL_F32, 7, NULL);
    RUN(make_kernel(&(shoal_kernel_desc){.source = words, .source_size = count * 4}),
        shoal_arg_view("o", out), shoal_arg_f32("plain", 0));
    assert_floats(out, 2.5F, 2, 6, 3, 5, 8, 9);
}

TEST(an_initialiser_must_be_constant)
{
    assert_refused(
        SHOAL_ERROR_COMPILE, "const",
        compile_status(.source = "uniform float a;\nuniform float b = a;\nvoid main() {}"));
    assert_int_equal(shoal_last_diagnostics(NULL)->line, 2);
}

TEST(messages_use_the_sources_own_names)
{
    assert_refused(SHOAL_ERROR_COMPILE, "error: 'a': redefinition",
                   compile_status(.source = "uniform float a = 1; uniform float a = 2;"));
}

TEST(a_uniforms_location_names_it)
{
    shoal_kernel *kernel = make_glsl(
        "#version 430\n" ONE_THREAD "buffer Out { uint o[]; };\n"
        "layout(location = 7) uniform uint a; layout(location = 2 + 1) uniform uint b = 5u;\n"
        "layout(location = 0, r32f) uniform image2D idle;\n"
        "void main() { o[0] = a; o[1] = b; }");
    shoal_view out = U32S(0, 0);
    RUN(kernel, shoal_arg_view("o", out), shoal_arg_u32("7", 70), shoal_arg_u32("3", 30));
    assert_u32s(out, 70, 30);
}

TEST(kinds_of_resource_may_share_a_binding_number)
{
    shoal_kernel *kernel =
        make_glsl("#version 430\n" ONE_THREAD "layout(binding = 0) uniform In { uint x; };\n"
                  "layout(binding = 0) buffer Out { uint o[]; };\n"
                  "layout(binding = 0) uniform atomic_uint calls;\n"
                  "uniform uint y;\n"
                  "void main() { o[0] = x + y + atomicCounterIncrement(calls); }");
    shoal_view out = U32S(0);
    shoal_view calls = U32S(100);
    RUN(kernel, shoal_arg_binding(0, 0, out), shoal_arg_u32("x", 1), shoal_arg_u32("y", 20),
        shoal_arg_view("calls", calls));
    assert_u32s(out, 121);
    assert_u32s(calls, 101);
}

TEST(a_kind_that_collides_keeps_its_numbers_in_a_set_of_its_own)
{
    shoal_module *module =
        compile(.source =
                    "layout(binding = 0) uniform sampler2D t; layout(binding = 4) uniform "
                    "sampler2D t4;\n"
                    "layout(binding = 0, r32f) uniform image2D i;\n"
                    "layout(binding = 0) uniform U { float u; }; layout(binding = 0) buffer S { "
                    "float s; };\n"
                    "void main() { s = u + imageLoad(i, ivec2(0)).x + texture2D(t, vec2(0)).x; }");
    assert_bound_at(module, "S", 0, 0);
    assert_bound_at(module, "U", 1, 0);
    assert_bound_at(module, "i", 2, 0);
    assert_bound_at(module, "t", 3, 0);
    assert_bound_at(module, "t4", 3, 4);
}

TEST(missing_bindings_take_the_free_numbers_in_order)
{
    shoal_module *module =
        compile(.source = "buffer A { uint a; }; layout(binding = 1) buffer B { uint b; };\n"
                          "layout(shared) uniform Idle { uint idle; };\n"
                          "layout(packed, row_major) buffer C { uint c; }; uniform uint loose;\n"
                          "void main() { c = loose + b + a; }");
    static const char *const names[] = {"A", "B", "Idle", "C", "loose"};
    for (uint32_t i = 0; i < LENGTH(names); i++)
        assert_bound_at(module, names[i], 0, i);
}

TEST(vulkans_aliased_blocks_keep_their_one_binding)
{
    shoal_module *module =
        compile(.source = GLSL_OUT "layout(binding = 0) buffer F { float f[]; };\n"
                                   "void main() { f[0] = o[1]; }");
    assert_bound_at(module, "o", 0, 0);
    assert_bound_at(module, "f", 0, 0);
}

TEST(atomic_counters_lie_at_their_offsets)
{
    static const char *const versions[] = {"430", "310 es"};
    for (size_t i = 0; i < LENGTH(versions); i++) {
        shoal_kernel *kernel = make_glsl(format(
            "#version %s\n" ONE_THREAD "layout(std430, binding = 2) buffer Out { uint o[]; };\n"
            "const int N = 2;\n"
            "layout(binding = 2, offset = 12) uniform atomic_uint late[N];\n"
            "layout(binding = 2) uniform atomic_uint next;\n"
            "layout(binding = 2, offset = 4) uniform atomic_uint;\n"
            "layout(binding = 2) uniform atomic_uint early;\n"
            "layout(binding = 5) uniform atomic_uint other;\n"
            "void main() {\n"
            "  o[0] = atomicCounterIncrement(early); o[1] = 2u * atomicCounterDecrement(late[1]);\n"
            "  memoryBarrierAtomicCounter();\n"
            "  o[2] = atomicCounter(next); atomicCounterIncrement(other); }",
            versions[i]));
        shoal_view out = U32S(0, 0, 0);
        shoal_view counters = U32S(0, 10, 20, 30, 40, 50);
        shoal_view other = U32S(0);
        RUN(kernel, shoal_arg_view("o", out), shoal_arg_view("AtomicCounters2", counters),
            shoal_arg_view("other", other));
        assert_u32s(out, 10, 78, 50);
        assert_u32s(counters, 0, 11, 20, 30, 39, 50);
        assert_u32s(other, 1);
    }
}

TEST(every_operation_on_a_counter_works)
{
    shoal_view counters = U32S(12, 12, 12, 12, 12, 12, 12, 12, 12);
    RUN(make_glsl(
            "#version 460\n" ONE_THREAD "layout(binding = 0) uniform atomic_uint c[9];\n"
            "void main() {\n"
            "  atomicCounterAdd(c[0], 5u); atomicCounterSubtract(c[1], 2 + 3);\n"
            "  atomicCounterMin(c[2], 5u); atomicCounterMaxARB(c[3], 50u);\n"
            "  atomicCounterAnd(c[4], 5u); atomicCounterOr(c[5], 5u); atomicCounterXor(c[6], 5u);\n"
            "  atomicCounterExchange(c[7], 5u); atomicCounterCompSwap(c[8], 12u, 1u); }"),
        shoal_arg_view("c", counters));
    assert_u32s(counters, 17, 7, 5, 50, 4, 13, 9, 5, 1);
}

TEST(counters_that_overlap_are_an_error)
{
    assert_refused(SHOAL_ERROR_COMPILE, "overlaps",
                   compile_status(.source =
                                      "layout(binding = 0) uniform atomic_uint a[2];\n"
                                      "layout(binding = 0, offset = 4) uniform atomic_uint b;"));
    assert_error_at("kernel", 2, 53);
}

TEST(names_that_only_vulkan_reserves_are_names)
{
    shoal_view out = U32S(0);
    RUN(make_glsl("#version 330\n#extension GL_ARB_compute_shader : enable\n" ONE_THREAD
                  "buffer Out { uint patch; }; uniform uint sampler; uniform uint sample = 3u;\n"
                  "void main() { patch = sampler + sample; }"),
        shoal_arg_view("patch", out), shoal_arg_u32("sampler", 4));
    assert_u32s(out, 7);
}

TEST(a_source_may_redefine_a_built_in_function)
{
    shoal_view out = make_view(SHOAL_F32, 2, NULL);
    RUN(make_glsl("#version 430\n" ONE_THREAD "buffer Out { float o[]; };\n"
                  "float before() { return mod(7.0, 4.0); }\n"
                  "float mod(float x, float y) { return x + y; }\n"
                  "float step(float x, float y) { return mod(x, y); }\n"
                  "void main() { o[0] = before(); o[1] = step(7.0, 4.0); }"),
        shoal_arg_view("o", out));
    assert_floats(out, 3, 11);
}

TEST(a_function_named_like_one_of_opengls_is_the_sources_own)
{
    shoal_view out = U32S(0);
    RUN(make_glsl(GLSL_OUT "uint atomicCounter(uint x) { return x + 1; }\n"
                           "uint texture2D(uint x) { return 10 * x; }\n"
                           "void main() { o[0] = texture2D(atomicCounter(o[0])); }"),
        shoal_arg_view("o", out));
    assert_u32s(out, 10);
}

TEST(random_declarations_never_crash)
{
    static const char *const pieces[] = {
        "uniform ",
        "uniform float ",
        "uniform atomic_uint ",
        "buffer ",
        "const int ",
        "struct ",
        "layout(",
        "binding=",
        "offset=",
        "location=",
        "a ",
        "b ",
        "1",
        "[",
        "]",
        "(",
        ")",
        "{",
        "}",
        ",",
        ";",
        ";",
        "=",
        "atomicCounterSubtract(",
        "sampler ",
        "const ",
        "abs(",
        "sign(int64_t(",
        "1l",
        "\n#pragma x\n",
    };
    uint64_t seed = 11;
    assert_ok(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true}));
    for (int round = 0; round < 1000; round++) {
        const char *source = "";
        for (uint64_t n = random_below(&seed, 14); n > 0; n--)
            source = format("%s%s", source, pieces[random_below(&seed, LENGTH(pieces))]);
        assert_int_equal(compile_status(.source = source), SHOAL_ERROR_COMPILE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_DEVICE_TEST(every_version_line_runs_and_so_does_none),
        SCRATCH_DEVICE_TEST(loose_uniforms_of_every_type_go_by_name),
        SCRATCH_DEVICE_TEST(a_uniform_that_is_not_given_has_its_initialiser),
        SCRATCH_DEVICE_TEST(initialisers_survive_being_shipped_as_spirv),
        SCRATCH_DEVICE_TEST(an_initialiser_must_be_constant),
        SCRATCH_DEVICE_TEST(messages_use_the_sources_own_names),
        SCRATCH_DEVICE_TEST(a_uniforms_location_names_it),
        SCRATCH_DEVICE_TEST(kinds_of_resource_may_share_a_binding_number),
        SCRATCH_DEVICE_TEST(a_kind_that_collides_keeps_its_numbers_in_a_set_of_its_own),
        SCRATCH_DEVICE_TEST(missing_bindings_take_the_free_numbers_in_order),
        SCRATCH_DEVICE_TEST(vulkans_aliased_blocks_keep_their_one_binding),
        SCRATCH_DEVICE_TEST(atomic_counters_lie_at_their_offsets),
        SCRATCH_DEVICE_TEST(every_operation_on_a_counter_works),
        SCRATCH_DEVICE_TEST(counters_that_overlap_are_an_error),
        SCRATCH_DEVICE_TEST(names_that_only_vulkan_reserves_are_names),
        SCRATCH_DEVICE_TEST(a_source_may_redefine_a_built_in_function),
        SCRATCH_DEVICE_TEST(a_function_named_like_one_of_opengls_is_the_sources_own),
        SCRATCH_DEVICE_TEST(random_declarations_never_crash),
    };
    return RUN_DEVICE_TESTS(tests);
}
