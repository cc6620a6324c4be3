/* Compiling GLSL and SPIR-V with no device. */
#include "compile/files.h"

#include <pthread.h>

TEST(a_module_describes_its_kernel)
{
    shoal_module *module =
        compile(.label = "double", .source = GLSL_OUT "void main() { o[0] *= 2; }");
    const shoal_reflection *reflection = shoal_module_reflection(module);
    assert_string_equal(shoal_module_label(module), "double");
    assert_string_equal(reflection->entry_point, "main");
    assert_int_equal(reflection->binding_count, 1);
    assert_int_equal(reflection->bindings[0].access, SHOAL_ACCESS_READ_WRITE);
}

TEST(a_modules_spirv_compiles_to_the_same_module)
{
    shoal_module *first = compile(.source = GLSL_OUT "void main() { o[0] = 1; }");
    size_t count;
    const uint32_t *words = shoal_module_spirv(first, &count);
    write_bytes("k.spv", words, count * 4);
    assert_true(same_code(first, compile(.path = "k.spv")));
    assert_true(same_code(first, compile(.source = words, .source_size = count * 4)));
    assert_string_equal(shoal_module_source(compile(.path = "k.spv")), "");

    write_bytes("cut.spv", words, count * 4 - 8);
    assert_refused(SHOAL_ERROR_COMPILE, "cut.spv", compile_status(.path = "cut.spv"));
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "SPIR-V 1.5",
                   try_compile(NULL, &(shoal_kernel_desc){.module = first}, NULL));
}

TEST(a_wrong_descriptor_is_refused)
{
    shoal_module *module = compile(.source = GLSL_HEAD "void main() {}");
    assert_refused(SHOAL_ERROR_INVALID, "exactly one", compile_status(.label = "x"));
    assert_refused(SHOAL_ERROR_INVALID, "exactly one", compile_status(.path = "a", .source = "b"));
    assert_refused(SHOAL_ERROR_INVALID, "NULL", compile_status(.source = "", .define_count = 1));
    assert_refused(SHOAL_ERROR_INVALID, "445", compile_status(.source = "", .glsl_version = 445));
    assert_refused(SHOAL_ERROR_INVALID, "compiled already",
                   compile_status(.module = module, DEFINES({"A"})));
    assert_ptr_equal(compile(.module = module), module);
}

TEST(errors_have_an_exact_column)
{
    static const struct {
        const char *line;
        uint32_t column;
    } cases[] = {
        {"void main() { int a = 1; a = a + b; }", 34},
        {"void main() { /* é */\tint a = 1 int b; }", 33},
        {"void main() { o[0] = absent(1,\n2); }", 22},
        {"void main() { o[0] = o[1] + o[2] + true; }", 34},
        {"void main() { o[0] = TWICE(1 + b); }", 32},
        {"void main() { o[0] = 1 + BROKEN; }", 26},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_refused(SHOAL_ERROR_COMPILE, "^",
                       compile_status(.label = "k", .source = format(GLSL_OUT "%s", cases[i].line),
                                      DEFINES({"TWICE(x)", "(2 * (x))"}, {"BROKEN", "nothing"})));
        assert_error_at("k", 4, cases[i].column);
    }
}

TEST(a_character_that_glsl_lacks_is_named)
{
    static const struct {
        const char *name;
        const char *message;
    } cases[] = {
        {"x\u00A0", "unexpected character U+00A0"},
        {"x\u00E9", "unexpected character U+00E9"},
        {"x\x1A", "unexpected character U+001A"},
        {"x$", "unexpected character `$`"},
        {"x\xE9", "not valid UTF-8"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *source = format(GLSL_OUT "int %s;\nvoid main() {}", cases[i].name);
        assert_refused(SHOAL_ERROR_COMPILE, cases[i].message,
                       compile_status(.label = "k", .source = source));
        assert_error_at("k", 4, 6);
    }
}

TEST(a_line_directive_renames_the_place)
{
    assert_refused(SHOAL_ERROR_COMPILE, "int a = b;",
                   compile_status(.source = GLSL_HEAD "#line 70 \"made.glsl\"\n\nint a = b;"));
    assert_error_at("made.glsl", 71, 9);
}

TEST(an_error_about_the_whole_source_has_no_line)
{
    assert_refused(SHOAL_ERROR_COMPILE, "k: error: ", compile_status(.label = "k", .source = ""));
    assert_contains(shoal_last_error(), "entry point");
    assert_int_equal(shoal_last_diagnostics(NULL)->line, 0);
}

TEST(warnings_stay_with_the_module_even_from_disk)
{
    for (int round = 0; round < 2; round++) {
        const char *label = format("k%d", round);
        size_t count;
        const shoal_diagnostic *warnings = shoal_module_warnings(
            compile(.label = label, .source = GLSL_HEAD
                                    "#warning mind\n#extension GL_X_y : enable\nvoid main() {}"),
            &count);
        assert_int_equal(count, 2);
        assert_contains(warnings[0].formatted, format("%s:3:1: warning: #warning mind", label));
        assert_contains(warnings[1].formatted, format("%s:4:1: warning: ", label));
    }
    assert_int_equal(cache_info().disk_entries, 1);
}

TEST(the_glsl_version_can_be_set)
{
    const char *source = "#version 430\nlayout(local_size_x = __VERSION__) in;\nvoid main() {}";
    assert_int_equal(shoal_module_reflection(compile(.source = source))->group_size[0], 430);
    shoal_module *es = compile(.source = source, .glsl_version = 320);
    assert_int_equal(shoal_module_reflection(es)->group_size[0], 320);
    /* ES has no implicit conversions. */
    assert_ok(compile_status(.source = "void main() { float x = 1; }"));
    assert_refused(SHOAL_ERROR_COMPILE, "convert",
                   compile_status(.source = "void main() { float x = 1; }", .glsl_version = 310));
}

TEST(a_missing_feature_is_named)
{
    static const char *const cases[][2] = {
        {"f64", "float64_t"}, {"i64", "int64_t"}, {"f16", "float16_t"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        shoal_kernel_desc desc = {
            .source =
                format(GLSL_OUT "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                "void main() { %s x = %s(o[0]); o[1] = uint(x * x); }",
                       cases[i][1], cases[i][1])};
        assert_ok(try_compile(shoal_env_widest(), &desc, NULL));
        assert_refused(SHOAL_ERROR_UNSUPPORTED, cases[i][0], try_compile(NULL, &desc, NULL));
    }
}

TEST(a_layout_that_needs_a_feature_names_it)
{
    static const char *const cases[][2] = {
        {"scalar_layout", "layout(scalar) buffer B { vec3 v[2]; }"},
        {"uniform_std430", "layout(std430) uniform B { float v[2]; }"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        shoal_kernel_desc desc = {
            .source = format("#extension GL_EXT_scalar_block_layout : require\n%s; void main() {}",
                             cases[i][1])};
        assert_refused(SHOAL_ERROR_UNSUPPORTED, cases[i][0], try_compile(NULL, &desc, NULL));
    }
}

TEST(a_passed_limit_gives_the_need_and_the_limit)
{
    static const char *const cases[][3] = {
        {"layout(local_size_x = 5000) in; void main() {}", "5000", "128"},
        {"layout(local_size_x = 16, local_size_y = 16) in; void main() {}", "256", "128"},
        {"shared uint s[5000]; void main() { s[gl_LocalInvocationIndex] = 1; }", "20000", "16384"},
        {"buffer A { uint a; }; buffer B { uint b; }; buffer C { uint c; }; buffer D { uint d; };"
         "buffer E { uint e; }; void main() { a = b + c + d + e; }",
         "5", "4"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        shoal_kernel_desc desc = {.label = "greedy", .source = cases[i][0]};
        assert_refused(SHOAL_ERROR_LIMIT, cases[i][1], try_compile(NULL, &desc, NULL));
        assert_contains(shoal_last_error(), cases[i][2]);
        assert_contains(shoal_last_error(), "greedy");
    }
}

TEST(extension_macros_tell_what_the_environment_has)
{
    shoal_kernel_desc desc = {.source = "#ifdef GL_KHR_shader_subgroup_basic\n"
                                        "layout(local_size_x = 2) in;\n#endif\nvoid main() {}"};
    assert_int_equal(shoal_module_reflection(compile_for(shoal_env_widest(), &desc))->group_size[0],
                     2);
    assert_int_equal(shoal_module_reflection(compile_for(NULL, &desc))->group_size[0], 1);
}

static void *compile_deep_sources(void *statuses)
{
    static const struct {
        const char *before, *middle, *after;
        size_t count;
    } shapes[] = {
        {"o[1] + ", "1", "", 4900}, {"~", "o[1]", "", 4000},    {"(", "o[1]", ")", 990},
        {"o[", "1", "]", 990},      {"o[1] = ", "1", "", 3000}, {"o[1] > 0 ? 1 : ", "2", "", 150},
    };
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        for (size_t scale = 1; scale <= 100; scale *= 100) {
            size_t count = shapes[i].count * scale;
            shoal_status status =
                compile_status(.source = format(GLSL_OUT "void main() { o[0] = %s%s%s; }",
                                                repeat(shapes[i].before, count), shapes[i].middle,
                                                repeat(shapes[i].after, count)));
            ((size_t *)statuses)[status] += scale;
        }
    }
    return NULL;
}

static void run_on_small_stack(void *(*run)(void *result), void *result)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)512 * 1024);
    assert_int_equal(pthread_create(&thread, &attributes, run, result), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

TEST(deep_nesting_compiles_or_is_refused_even_on_a_small_stack)
{
    size_t statuses[SHOAL_STATUS_COUNT] = {0};
    run_on_small_stack(compile_deep_sources, statuses);
    assert_int_equal(statuses[SHOAL_OK], 6);
    assert_int_equal(statuses[SHOAL_ERROR_LIMIT], 600);
}

static shoal_status compile_statements(const char *statement, size_t count)
{
    return compile_status(.source = format(GLSL_OUT "void main() { bool b = o[0] > 0; %s; }",
                                           repeat(statement, count)));
}

static void *compile_row_of_branches(void *status)
{
    *(shoal_status *)status = compile_statements("if (b);", 3500);
    return NULL;
}

TEST(a_long_row_of_branches_compiles_on_a_small_stack)
{
    shoal_status status;
    run_on_small_stack(compile_row_of_branches, &status);
    assert_ok(status);
}

TEST(branches_are_limited_in_each_function_and_in_depth)
{
    static const char *const branches[] = {"if (b);", "while (b);", "for (; b;);",
                                           "o[1] = b ? o[2] : 0;", "b = b || o[1]++ > 0;"};
    for (size_t i = 0; i < LENGTH(branches); i++)
        assert_refused(SHOAL_ERROR_LIMIT, "16384 branches", compile_statements(branches[i], 16385));
    const char *half = repeat("b = b && b;", 9000);
    assert_ok(
        compile_status(.source = format("bool b; void f() { %s } void main() { %s }", half, half)));
    assert_refused(SHOAL_ERROR_COMPILE, "nesting depth", compile_statements("if (b); else ", 1024));
}

TEST(structs_that_double_at_each_level_are_refused)
{
    const char *source = "struct S0 { uint a; };";
    for (int i = 0; i < 40; i++)
        source = format("%s struct S%d { S%d a, b; };", source, i + 1, i);
    assert_refused(SHOAL_ERROR_LIMIT, "65536 members",
                   compile_status(.source = format("%s void main() { S40 s; }", source)));
}

TEST(structs_nested_past_the_limit_are_refused)
{
    const char *source = "struct S1 { uint a; };";
    for (int i = 1; i < 256; i++)
        source = format("%s struct S%d { S%d a; };", source, i + 1, i);
    assert_ok(compile_status(.source = format("%s S255 s; void main() {}", source)));
    assert_refused(SHOAL_ERROR_COMPILE, "255",
                   compile_status(.source = format("%s S256 s; void main() {}", source)));
}

TEST(too_many_resources_are_refused_before_glslang_reads_them)
{
    /* glslang would refuse each of these for its repeated name. */
    const char *sources[] = {repeat("buffer B { uint b; };", 4097),
                             repeat("layout(binding = 0) uniform U { uint u; };", 4097),
                             format("uniform sampler2D %s t;", repeat("t, ", 4096))};
    for (size_t i = 0; i < LENGTH(sources); i++)
        assert_refused(SHOAL_ERROR_LIMIT, "4096 resources", compile_status(.source = sources[i]));
}

TEST(a_long_table_is_not_deep)
{
    assert_ok(compile_status(.source = format(GLSL_OUT "const int t[] = int[](%s0);\n"
                                                       "void main() { o[0] = t[o[1]]; }",
                                              repeat("-1, ", 20000))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_module_describes_its_kernel),
        SCRATCH_TEST(a_modules_spirv_compiles_to_the_same_module),
        SCRATCH_TEST(a_wrong_descriptor_is_refused),
        SCRATCH_TEST(errors_have_an_exact_column),
        SCRATCH_TEST(a_character_that_glsl_lacks_is_named),
        SCRATCH_TEST(a_line_directive_renames_the_place),
        SCRATCH_TEST(an_error_about_the_whole_source_has_no_line),
        SCRATCH_TEST(warnings_stay_with_the_module_even_from_disk),
        SCRATCH_TEST(the_glsl_version_can_be_set),
        SCRATCH_TEST(a_missing_feature_is_named),
        SCRATCH_TEST(a_layout_that_needs_a_feature_names_it),
        SCRATCH_TEST(a_passed_limit_gives_the_need_and_the_limit),
        SCRATCH_TEST(extension_macros_tell_what_the_environment_has),
        SCRATCH_TEST(deep_nesting_compiles_or_is_refused_even_on_a_small_stack),
        SCRATCH_TEST(a_long_row_of_branches_compiles_on_a_small_stack),
        SCRATCH_TEST(branches_are_limited_in_each_function_and_in_depth),
        SCRATCH_TEST(structs_that_double_at_each_level_are_refused),
        SCRATCH_TEST(structs_nested_past_the_limit_are_refused),
        SCRATCH_TEST(too_many_resources_are_refused_before_glslang_reads_them),
        SCRATCH_TEST(a_long_table_is_not_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
