/* Barriers and subgroup operations that only some invocations may reach. */
#include "base/text.h"
#include "wgsl/source.h"

/* clang-format off */
static const char declarations[] = WGSL(
    @group(0) @binding(0) var<uniform> n: u32;
    @group(0) @binding(1) var<storage, read_write> data: array<u32>;
    var<workgroup> tile: array<u32, 64>;
    fn sync() { workgroupBarrier(); }
    fn sync_if(x: u32, y: u32) { if x > 0 { sync(); } }
    fn first(x: u32, y: u32) -> u32 { return x; }
    fn put(p: ptr<function, u32>, x: u32) { *p = x; }
    @compute @workgroup_size(64)
    fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u,
            @builtin(subgroup_id) nth: u32)
);

static const char *const uniform[] = {
    WGSL(if n > group.x { sync(); }),
    WGSL(if lane == 0 { tile[0] = 1; } sync();),
    WGSL(for (var k = lane; k < n; k += 64) { if k == 9 { break; } } sync();),
    WGSL(for (var k = 0u; k < n; k++) { if lane < k { data[k] = lane; } storageBarrier(); }),
    WGSL(var x = lane; x = n; if x > 0 { sync(); }),
    WGSL(var x = n; if n > 1 { x = lane; } else if x > 0 { sync(); }),
    WGSL(if workgroupUniformLoad(&tile[n]) > arrayLength(&data) { sync(); }),
    WGSL(sync_if(first(n, lane), lane);),
    WGSL(var x = 0u; put(&x, n); sync_if(x, 0);),
    WGSL(if nth == 0 && subgroupAny(lane == 1) { _ = subgroupAdd(lane); }),
    WGSL(@diagnostic(off, subgroup_uniformity) if lane == 0 { _ = subgroupAdd(lane); }),
};

static const char *const divergent[] = {
    WGSL(if lane == 0 { workgroupBarrier(); }),
    WGSL(if lane >= n { return; } sync();),
    WGSL(if data[0] > 0 { storageBarrier(); }),
    WGSL(if nth == 0 { sync(); }),
    WGSL(switch tile[0] { case 1 { sync(); } default {} }),
    WGSL(for (var k = lane; k < n; k++) { sync(); }),
    WGSL(loop { sync(); if lane > n { break; } }),
    WGSL(var x = 0u; while x < n { sync(); x += lane; }),
    WGSL(var x = 0u; if lane == 0 { x = 1; } sync_if(x, 0);),
    WGSL(var v = vec2(lane); v.x = 0; sync_if(v.y, 0);),
    WGSL(var x = 0u; let p = &x; put(p, lane); sync_if(x, 0);),
    WGSL(sync_if(first(lane, n), 0);),
    WGSL(_ = workgroupUniformLoad(&tile[lane]);),
    WGSL(_ = lane > 0 && workgroupUniformLoad(&tile[0]) > 0;),
    WGSL(if lane == 0 { _ = subgroupAdd(lane); }),
    WGSL(_ = subgroupShuffleUp(1, lane);),
};
/* clang-format on */

static void write_module(text *source, const char *directives, const char *statements)
{
    source->count = 0;
    text_printf(source, "%s%s {\n%s\n}", directives, declarations, statements);
}

TEST(uniform_control_flow_draws_no_warning)
{
    text source = {0};
    for (size_t i = 0; i < LENGTH(uniform); i++) {
        write_module(&source, "", uniform[i]);
        assert_compiles(text_string(&source));
    }
    text_free(&source);
}

TEST(divergent_control_flow_draws_a_warning_and_its_cause)
{
    text source = {0};
    for (size_t i = 0; i < LENGTH(divergent); i++) {
        write_module(&source, "", divergent[i]);
        shoal_module *module;
        assert_ok(try_wgsl(text_string(&source), &module));
        size_t count;
        const shoal_diagnostic *messages = shoal_module_warnings(module, &count);
        if (count < 2)
            fail_msg("no warning for: %s", divergent[i]);
        assert_int_equal(messages[0].severity, SHOAL_SEVERITY_WARNING);
        assert_contains(messages[0].message, "non-uniform control flow");
        assert_contains(messages[count - 1].message, "may differ between invocations");
        shoal_module_release(module);
    }
    text_free(&source);
}

TEST(a_filter_can_make_the_subgroup_warning_an_error)
{
    text source = {0};
    write_module(&source, "diagnostic(error, subgroup_uniformity);",
                 "if lane == 0 { _ = subgroupElect(); }");
    assert_rejected(text_string(&source), "subgroupElect() is in non-uniform control flow");
    text_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniform_control_flow_draws_no_warning),
        cmocka_unit_test(divergent_control_flow_draws_a_warning_and_its_cause),
        cmocka_unit_test(a_filter_can_make_the_subgroup_warning_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
