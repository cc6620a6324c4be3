#include "wgsl/run.h"

#include "base/text.h"
#include "support/device.h"

enum { MAX_CHECKS = 512, MAX_ARGS = 8, HELD = 1, FAILED = 2 };

#define NEAR "\n#define NEAR(a, b) all(abs((a) - (b)) <= 1e-3 * (abs(b) + 1))\n"

/* clang-format off */
static const char harness[] = "\n" WGSL(
    struct Outcomes { zero: u32, sites: array<atomic<u32>> }
    @group(3) @binding(0) var<storage, read_write> outcomes: Outcomes;
    fn report(site: u32, holds: bool) { atomicOr(&outcomes.sites[site], select(2u, 1u, holds)); }
    fn u(x: u32) -> u32 { return x ^ outcomes.zero; }
    fn i(x: i32) -> i32 { return bitcast<i32>(u(bitcast<u32>(x))); }
    fn f(x: f32) -> f32 { return bitcast<f32>(u(bitcast<u32>(x))); }
    fn b(x: bool) -> bool { return x != (outcomes.zero != 0); }
);
/* clang-format on */

shoal_kernel *make_wgsl(shoal_kernel_desc desc)
{
    desc.language = SHOAL_LANGUAGE_WGSL;
    shoal_kernel *kernel = make_kernel(&desc);
    assert_valid(shoal_kernel_module(kernel), shoal_device_env(gpu));
    return kernel;
}

/* Gives each check a number and a line of its own, and returns how many there are. */
static size_t number_checks(const char *source, text *numbered, const char **sites)
{
    size_t count = 0;
    for (const char *site; (site = strstr(source, "check(")); source = site + strlen("check(")) {
        assert_true(count < MAX_CHECKS);
        text_printf(numbered, "%.*s\nreport(%zu, ", (int)(site - source), source, count);
        sites[count++] = site;
    }
    text_printf(numbered, "%s%s", source, harness);
    return count;
}

void assert_checks_with(shoal_kernel_desc desc, shoal_launch launch)
{
    const char *sites[MAX_CHECKS];
    text source = {0};
    text_printf(&source, NEAR);
    size_t count = number_checks(desc.source, &source, sites);
    assert_true(count > 0 && launch.arg_count < MAX_ARGS);
    desc.source = text_string(&source);
    shoal_kernel *kernel = make_wgsl(desc);
    text_free(&source);

    shoal_view outcomes = make_view(SHOAL_U32, count + 1, NULL);
    shoal_arg args[MAX_ARGS] = {shoal_arg_view("outcomes", outcomes)};
    for (size_t i = 0; i < launch.arg_count; i++)
        args[i + 1] = launch.args[i];
    launch.args = args;
    launch.arg_count++;
    launch.groups[0] += !launch.groups[0];
    assert_ok(shoal_dispatch(queue, kernel, &launch));

    const uint32_t *results = (uint32_t *)read_view(outcomes) + 1;
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        if (results[i] != HELD)
            print_error("%s: %.*s\n", results[i] & FAILED ? "false" : "not reached",
                        (int)strcspn(sites[i], ";"), sites[i]);
        wrong += results[i] != HELD;
    }
    assert_int_equal(wrong, 0);
}

void assert_checks(const char *source)
{
    assert_checks_with((shoal_kernel_desc){.source = source}, (shoal_launch){0});
}

void assert_checks_both_ways(const char *directives, const char *statements)
{
    static const char entry[] = "\n@compute @workgroup_size(1) fn main() {\n";
    text source = {0};
    text_printf(&source,
                "%s" NEAR "#define check const_assert\n#define let const\n"
                "alias u = u32; alias i = i32; alias f = f32; alias b = bool;%s",
                directives, entry);
    for (const char *at = statements; *at; at++)
        text_append(&source, *at == ';' ? ";\n" : at, *at == ';' ? 2 : 1);
    text_printf(&source, "}");
    assert_compiles(text_string(&source));

    source.count = 0;
    text_printf(&source, "%s%s%s}", directives, entry, statements);
    assert_checks(text_string(&source));
    text_free(&source);
}

bool has_feature_or_refuses(shoal_feature feature, const char *source)
{
    if (gpu_has(feature))
        return true;
    shoal_kernel *kernel;
    shoal_kernel_desc desc = {.source = source, .language = SHOAL_LANGUAGE_WGSL};
    assert_int_equal(shoal_kernel_create(gpu, &desc, &kernel), SHOAL_ERROR_UNSUPPORTED);
    size_t count;
    assert_contains(shoal_last_diagnostics(&count)->message, shoal_feature_name(feature));
    return false;
}
