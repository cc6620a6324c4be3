/* WGSL by way of the preprocessor and the caches. */
#include "compile/files.h"

#define SIZED "@compute @workgroup_size(N) fn main() {}\n"

static uint32_t width(const shoal_module *module)
{
    return shoal_module_reflection(module)->group_size[0];
}

TEST(the_language_is_told_from_the_source)
{
    assert_int_equal(width(compile(.source = "// void main\nconst N = 3;" SIZED)), 3);
    assert_int_equal(
        width(compile(.source = "#include \"k\"", SNIPPETS({"k", SIZED}), DEFINES({"N"}))), 1);
    assert_int_equal(
        width(compile(.source = "// @author me\nlayout(local_size_x = 2) in; void main() {}")), 2);
}

TEST(defines_and_conditions_work)
{
    const char *source = "#ifdef WIDE\n#define N TWICE(WIDE)\n#elif SHOAL_HAS_F16\n#define N 2\n"
                         "#else\n#define N 1\n#endif\n#define TWICE(x) (2 * (x))\n" SIZED;
    assert_int_equal(width(compile(.source = source, DEFINES({"WIDE", "4u"}))), 8);
    assert_int_equal(width(compile(.source = source)), 2);
    assert_int_equal(width(compile_for(NULL, &(shoal_kernel_desc){.source = source})), 1);
}

TEST(a_macro_can_be_a_template_argument)
{
    shoal_module *module =
        compile(.source =
                    "var<workgroup> s: array<T, N>;\n"
                    "@compute @workgroup_size(1) fn main() { let v: vec4<E>= T(); s[0] = v; }",
                DEFINES({"T", "vec4<E>"}, {"E", "f32"}, {"N", "8"}));
    assert_int_equal(shoal_module_reflection(module)->shared_bytes, 8 * 16);
}

TEST(a_directive_in_a_nested_comment_is_no_directive)
{
    assert_int_equal(width(compile(.source = "/* /* */\n#error\n*/ // \\\n#define N 4\n" SIZED,
                                   .language = SHOAL_LANGUAGE_WGSL)),
                     4);
}

TEST(an_error_points_at_the_original_file)
{
    write_text("k.wgsl", "#define LONG_NAME 1\r\n#include \"lib/a.wgsl\"\r\nconst N = 1;" SIZED);
    write_text("lib/a.wgsl", "\nconst größe = LONG_NAME + missing;");
    assert_refused(SHOAL_ERROR_COMPILE, "missing", compile_status(.path = "k.wgsl"));
    assert_error_at("lib/a.wgsl", 2, 27);

    assert_refused(SHOAL_ERROR_COMPILE, "N", compile_status(.source = "\xEF\xBB\xBF" SIZED));
    assert_error_at("kernel", 1, 26);
    assert_refused(SHOAL_ERROR_COMPILE, "not a directive of WGSL",
                   compile_status(.source = "#version 450\n", .language = SHOAL_LANGUAGE_WGSL));
}

TEST(overrides_and_entry_points_are_part_of_the_key_on_disk)
{
    const char *source =
        "@id(7) override N = 1u;" SIZED "@compute @workgroup_size(2 * N) fn other() {}";
    assert_ok(shoal_cache_configure(&(shoal_cache_desc){.folder = "cache", .no_memory = true}));
    uint64_t before = cache_info().compiles;
    for (uint32_t round = 0; round < 8; round++) {
        uint32_t n = 3 + round % 2;
        bool other = round / 2 % 2;
        shoal_module *module = compile(.source = source, .entry_point = other ? "other" : "main",
                                       CONSTANTS({"N", shoal_u32(n)}));
        assert_int_equal(width(module), other ? 2 * n : n);
        const shoal_constant *constant = shoal_module_reflection(module)->constants;
        assert_string_equal(constant->name, "N");
        assert_int_equal(constant->id, 7);
        assert_int_equal(constant->value.u32, n);
    }
    assert_int_equal(cache_info().compiles - before, 4);
}

TEST(f64_needs_its_feature_unless_it_is_narrowed)
{
    shoal_kernel_desc desc = {.source =
                                  "@group(0) @binding(0) var<storage, read_write> a: array<f64>;"
                                  "@compute @workgroup_size(1) fn main() { a[0] *= a[1]; }"};
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "f64", try_compile(NULL, &desc, NULL));
    desc.narrow_f64 = true;
    assert_int_equal(shoal_module_reflection(compile_for(NULL, &desc))->features, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_language_is_told_from_the_source),
        SCRATCH_TEST(defines_and_conditions_work),
        SCRATCH_TEST(a_macro_can_be_a_template_argument),
        SCRATCH_TEST(a_directive_in_a_nested_comment_is_no_directive),
        SCRATCH_TEST(an_error_points_at_the_original_file),
        SCRATCH_TEST(overrides_and_entry_points_are_part_of_the_key_on_disk),
        SCRATCH_TEST(f64_needs_its_feature_unless_it_is_narrowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
