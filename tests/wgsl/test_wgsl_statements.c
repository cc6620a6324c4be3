/* Declarations, control flow, functions and the order of evaluation. */
#include "support/device.h"
#include "wgsl/run.h"

/* clang-format off */
TEST(declarations_come_in_any_order_and_shadow)
{
    assert_checks(MAIN(
        check(later() == 6 && Late(Count(2)).n == 2);
        let size = size + 1;
        {
            let size = size * 2;
            check(size == 8);
        }
        check(size == 4);
        let min = 5;
        let f64 = i64(1);
        check(min + f64 == 7);
    ) WGSL(
        fn later() -> i32 { return twice; }
        fn i64(x: i32) -> i32 { return x + 1; }
        const_assert twice == 6;
        const twice = size * 2;
        const size = 3;
        struct Late { n: Count, }
        alias Count = u32;
    ));
}

TEST(template_lists_are_told_from_comparisons)
{
    assert_checks(WGSL(fn both(x: bool, y: bool) -> bool { return x && y; }) MAIN(
        let one = i(1);
        let two = i(2);
        var nested:array<vec2<i32>,2>=array<vec2<i32>,2>(vec2<i32>(1),vec2<i32>(2));
        var sized: array<i32, select(2, 3, 2 > 1)>;
        var shifted: array<i32, 1 << 2>;
        check(nested[1].x == 2 && sized[2] == 0 && shifted[3] == 0);
        check(one<two || two>one);
        check(one<two && two>one);
        check(both((one < two), two > one));
        check(one<<1u == two && two>>1u == one && one<=two && two>=one);
    ));
}

TEST(names_may_be_unicode_and_comments_nest)
{
    assert_checks("/* a /* nested */ comment */ const Δέλτα = 2; // to the line's end\r\n"
                  "@group(0) @binding(0) var<storage> données: u32;\n"
                  "fn 検定(réflexion: i32) -> i32 {\u2028return\u200E réflexion * Δέλτα; }\n"
                  "@compute @workgroup_size(1) fn 𐰓𐰏() { check(検定(i(4)) == 8); }");
}

TEST(branches_and_switches_choose)
{
    assert_checks(WGSL(
        fn sign_of(x: i32) -> i32 {
            if x < 0 { return -1; } else if x == 0 { return 0; } else { return 1; }
        }
        fn pick(x: i32) -> i32 {
            var r = 0;
            switch x {
                case 1, 2: { r = 10; }
                case -3 { r = 20; if x < 0 { break; } r = 21; }
                case 4, default, { return 30; }
                case 5 {}
            }
            return r + 1;
        }
        fn only_default(x: u32) -> u32 { switch x { default { return x; } } }
    ) MAIN(
        check(sign_of(i(-5)) == -1 && sign_of(i(0)) == 0 && sign_of(i(5)) == 1);
        check(pick(i(1)) == 11 && pick(i(2)) == 11 && pick(i(-3)) == 21);
        check(pick(i(4)) == 30 && pick(i(99)) == 30 && pick(i(5)) == 1);
        check(only_default(u(3)) == 3);
    ));
}

TEST(loops_break_and_continue)
{
    assert_checks(WGSL(
        fn first_above(limit: u32) -> u32 {
            for (var k = 0u; ; k++) { if k * k > limit { return k; } }
        }
        fn once() -> i32 { loop { return 4; continuing { _ = u(1); } } }
    ) MAIN(
        var sum = 0;
        for (var k = 0; k < i(10); k++) {
            switch k { case 2 { continue; } case 3 { break; } default {} }
            if k == 6 { break; }
            sum += k;
        }
        check(sum == 13);
        var n = u(20);
        while n > 3 && n != 5 { n /= 2; }
        check(n == 5);
        var steps = 0;
        var odd = 0;
        loop {
            let next = steps + 1;
            if next % 2 == 0 { continue; }
            odd++;
            continuing { steps = next; break if next >= i(5); }
        }
        check(steps == 5 && odd == 3);
        var fresh = 0;
        for (var k = 0; k < i(3); k++) {
            var zeroed: array<i32, 2>;
            for (var j = 0; j < 2; j++) { zeroed[j]++; fresh += zeroed[j]; }
        }
        check(fresh == 6 && first_above(u(50)) == 8 && once() == 4);
        loop { break; sum = 0; }
        check(sum == 13);
    ));
}

TEST(invocations_that_leave_a_loop_early_keep_what_they_loaded)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage> data: array<u32, 8>;
        var<workgroup> tickets: array<atomic<u32>, 8>;
        fn search(least: u32) -> u32 {
            for (var k = 0u; ; k++) { let x = data[k % 8]; if x >= least { return x; } }
        }
        fn bounded(least: u32) -> u32 {
            for (var k = 0u; k < u(8); k++) { let x = data[k % 8]; if x >= least { return x; } }
            return 0;
        }
        fn into(p: ptr<function, u32>, least: u32) {
            for (var k = 0u; ; k++) { *p = data[k % 8]; if *p >= least { return; } }
        }
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) lane: u32) {
            var x = 0u;
            for (var k = 0u; ; k++) { x = data[k % 8]; if k == lane { break; } }
            check(x == lane + 1);
            loop { x = atomicAdd(&tickets[lane], 1); continuing { break if x == lane; } }
            check(x == lane);
            into(&x, lane + 1);
            check(x == lane + 1);
            check(search(lane + 1) == lane + 1);
            check(bounded(lane + 1) == lane + 1);
        }
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("data", U32S(1, 2, 3, 4, 5, 6, 7, 8)))});
}

TEST(a_narrow_workgroup_runs_a_loop_that_would_not_end_for_zero)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage> starts: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            var steps = 0;
            for (var n = starts[id.x]; n != 1; n = select(n / 2, 3 * n + 1, n % 2 == 1)) { steps++; }
            check(steps == 111);
        }
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("starts", U32S(27)))});
}

TEST(assignments_update_in_place)
{
    assert_checks(MAIN(
        var x = i(6);
        x += 4; x *= 3; x -= 2; x /= 4; x %= 4; x <<= 4; x >>= 1; x |= 5; x &= 0x1D; x ^= 1; x--;
        check(x == 27);
        var v = vec4(f(1), 2, 3, 4);
        v *= 2; v.y = 9; v[i(3)] += 1;
        check(all(v == vec4(2, 9, 6, 9)));
        v.zx = vec2(0, 1); v.wy -= v.xw; v.yzw.yz.x = 5;
        check(all(v == vec4(1, 0, 5, 8)));
        var m = mat2x2(f(1), 2, 3, 4);
        m *= m; m[u(0)].y = 0;
        check(all(m[0] == vec2(7, 0)) && all(m[1] == vec2(15, 22)));
    ));
}

TEST(evaluation_goes_from_left_to_right)
{
    assert_checks(WGSL(
        var<private> trace = 0;
        var<private> cells: array<i32, 4>;
        fn note(digit: i32) -> i32 { trace = trace * 10 + digit; return digit; }
        fn taken() -> i32 { let all = trace; trace = 0; return all; }
        fn three(x: i32, y: i32, z: i32) {}
        fn spoil() -> i32 { cells[1] = 100; return 1; }
    ) MAIN(
        _ = note(1) + note(2) * note(3);
        check(taken() == 123);
        three(note(3), note(1), note(2));
        _ = vec2(note(4), max(note(5), note(6)));
        check(taken() == 312456);
        cells[note(1)] = note(2);
        cells[note(3)] += note(4);
        check(taken() == 1234);
        _ = note(1) > 5 && note(2) > 0;
        _ = note(3) > 0 || note(4) > 0;
        _ = note(5) > 9 || (note(6) > 0 && note(7) > 0);
        _ = false && note(8) > 0;
        check(taken() == 13567);
        _ = select(note(1), note(2), note(3) > 0);
        _ = array(note(4), 0)[note(1)];
        check(taken() == 12341);
        check(cells[1] + spoil() == 3);
        cells[1] = 2;
        cells[1] += spoil();
        check(cells[1] == 3);
    ));
}

TEST(pointers_reach_any_part_of_any_variable)
{
    shoal_view data = U32S(1, 2, 3, 4, 5);
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        struct Grid { rows: array<array<i32, 3>, 2>, extra: i32 }
        struct Data { head: u32, tail: array<u32> }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        var<private> own: Grid;
        var<workgroup> common_grid: Grid;
        fn bump(p: ptr<function, i32>) { *p += 1; }
        fn bump_row(p: ptr<function, array<i32, 3>>, k: u32) { bump(&(*p)[k]); bump(&p[0]); }
        fn put(p: ptr<private, i32>, x: i32) { *p = x; }
        fn share(p: ptr<workgroup, array<i32, 3>>) { p[1] = 7; }
        fn last(p: ptr<storage, array<u32>, read_write>) -> u32 { return p[arrayLength(p) - 1]; }
        fn double(p: ptr<storage, u32, read_write>) { *p *= 2; }
    ) MAIN(
        var grid: Grid;
        var lone = 4;
        bump(&lone); bump(&grid.extra); bump(&grid.rows[u(1)][2]); bump_row(&grid.rows[u(1)], u(2));
        check(lone == 5 && grid.extra == 1 && grid.rows[1][2] == 2 && grid.rows[1][0] == 1);
        var k = 0;
        let held = &grid.rows[0][k];
        k = 1;
        *held = 9;
        check(grid.rows[0][0] == 9 && grid.rows[0][1] == 0 && *&*held == 9);
        put(&own.extra, 3); put(&own.rows[i(1)][i(1)], 4); share(&common_grid.rows[u(1)]);
        check(own.extra == 3 && own.rows[1][1] == 4 && common_grid.rows[1][1] == 7);
        double(&data.head); double(&data.tail[u(2)]);
        check(last(&data.tail) == 5);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("data", data))});
    assert_u32s(data, 2, 2, 3, 8, 5);
}

TEST(overrides_take_typed_constants)
{
    const shoal_constant constants[] = {{"width", shoal_i32(4)},
                                        {NULL, shoal_f32(1e-9F), 7},
                                        {"huge", shoal_f32(__builtin_inff())},
                                        {"on", shoal_bool(true)}};
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        override width: u32;
        @id(7) override tiny = 1.0;
        override huge: f32;
        override on = false;
        override cells = width * 2 + 1;
        override never_given: i32;
        var<workgroup> tile: array<u32, cells>;
        var<private> start = vec2(width, 1) * 3;
        fn unused() -> i32 { return never_given / (i32(width) - 4); }
        @compute @workgroup_size(width, width / 2)
        fn main(@builtin(local_invocation_index) lane: u32) {
            tile[lane + 1] = lane;
            workgroupBarrier();
            check(tile[cells - 1] == 7 && tile[0] == 0 && start.x == 12);
            check(bitcast<u32>(f(tiny)) == 0x3089705F && bitcast<u32>(f(-huge)) == 0xFF800000);
            if on { check(array(5, 6, 7)[width / 2] == 7); }
        }
    ), .constants = constants, .constant_count = LENGTH(constants)}, (shoal_launch){0});
}

TEST(the_chosen_entry_point_runs_beside_other_stages)
{
    const char *source = WGSL(
        diagnostic(off, derivative_uniformity);
        struct Varyings { @builtin(position) at: vec4f, @location(0) @interpolate(flat) n: u32 }
        @group(0) @binding(0) var picture: texture_2d<f32>;
        @group(0) @binding(1) var smooth_sampler: sampler;
        @group(0) @binding(0) var<storage, read_write> result: u32;
        @vertex fn corner(@builtin(vertex_index) n: u32) -> Varyings { return Varyings(vec4f(), n); }
        @fragment fn shade(v: Varyings) -> @location(0) vec4f {
            if dpdx(v.at.x) > 1 { discard; }
            return textureSample(picture, smooth_sampler, v.at.xy);
        }
        @compute @workgroup_size(1) fn first() { result += 1; }
        @compute @workgroup_size(1) fn second() { result *= 10; }
    );
    shoal_view result = U32S(4);
    shoal_launch launch = {.groups = {1}, SHOAL_ARGS(shoal_arg_view("result", result))};
    assert_ok(shoal_dispatch(queue, make_wgsl((shoal_kernel_desc){.source = source, .entry_point = "second"}), &launch));
    assert_ok(shoal_dispatch(queue, make_wgsl((shoal_kernel_desc){.source = source, .entry_point = "first"}), &launch));
    assert_u32s(result, 41);
}

TEST(built_in_values_describe_the_grid)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        struct Group { @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u }
        @compute @workgroup_size(2, 3, 4)
        fn main(group: Group, @builtin(local_invocation_id) local: vec3u,
                @builtin(local_invocation_index) lane: u32, @builtin(global_invocation_id) id: vec3u,
                @builtin(global_invocation_index) index: u32, @builtin(workgroup_index) nth: u32) {
            check(all(group.count == vec3(3, 2, 2)) && all(id == group.id * vec3(2, 3, 4) + local));
            check(lane == local.x + 2 * local.y + 6 * local.z);
            check(index == id.x + 6 * id.y + 36 * id.z && nth == dot(group.id, vec3(1, 3, 6)));
            if index == 287 { check(lane == 23 && nth == 11); }
        }
    )}, (shoal_launch){.groups = {3, 2, 2}});
}
/* clang-format on */

int main(void)
{
        const struct CMUnitTest tests[] = {
            DEVICE_TEST(declarations_come_in_any_order_and_shadow),
            DEVICE_TEST(template_lists_are_told_from_comparisons),
            DEVICE_TEST(names_may_be_unicode_and_comments_nest),
            DEVICE_TEST(branches_and_switches_choose),
            DEVICE_TEST(loops_break_and_continue),
            DEVICE_TEST(invocations_that_leave_a_loop_early_keep_what_they_loaded),
            DEVICE_TEST(a_narrow_workgroup_runs_a_loop_that_would_not_end_for_zero),
            DEVICE_TEST(assignments_update_in_place),
            DEVICE_TEST(evaluation_goes_from_left_to_right),
            DEVICE_TEST(pointers_reach_any_part_of_any_variable),
            DEVICE_TEST(overrides_take_typed_constants),
            DEVICE_TEST(the_chosen_entry_point_runs_beside_other_stages),
            DEVICE_TEST(built_in_values_describe_the_grid),
        };
        return RUN_DEVICE_TESTS(tests);
}
