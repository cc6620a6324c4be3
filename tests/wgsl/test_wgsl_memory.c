/* Layout, zeroing, bounds, atomics, barriers and subgroups. */
#include "support/device.h"
#include "wgsl/run.h"

/* Word i holds i, so a value read from it tells where it lay. */
static shoal_view counting_words(uint32_t count)
{
    uint32_t words[256];
    for (uint32_t i = 0; i < count; i++)
        words[i] = i;
    return shoal_cast(make_view(SHOAL_U32, count, words), SHOAL_BYTES);
}

/* clang-format off */
#define LAYOUT_TYPES WGSL( \
    struct Inner { a: u32, b: vec2u } \
    struct Outer { \
        a: u32, v: vec3u, b: u32, inner: Inner, @size(12) c: u32, @align(32) d: u32, \
        small: mat2x2f, tall: mat2x3f, words: array<u32, 3>, triples: array<vec3u, 2>, \
    })

TEST(storage_and_uniforms_follow_the_layout_rules)
{
    shoal_view words = counting_words(48);
    assert_checks_with((shoal_kernel_desc){.source = LAYOUT_TYPES WGSL(
        @group(0) @binding(0) var<storage> stored: Outer;
        @group(0) @binding(1) var<uniform> given: Outer;
        fn examine(o: Outer) {
            check(o.a == 0 && all(o.v == vec3(4, 5, 6)) && o.b == 7);
            check(o.inner.a == 8 && o.inner.b.y == 11 && o.c == 12 && o.d == 16);
            check(all(bitcast<vec2u>(o.small[1]) == vec2(20, 21)));
            check(all(bitcast<vec3u>(o.tall[1]) == vec3(28, 29, 30)));
            check(o.words[u(2)] == 34 && o.triples[u(1)].z == 42);
        }
    ) MAIN(
        examine(stored);
        examine(given);
        check(given.words[u(1)] == 33 && bitcast<u32>(given.small[u(1)][u(0)]) == 20);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("stored", words), shoal_arg_view("given", words))});
}

TEST(storing_a_struct_leaves_its_padding_alone)
{
    shoal_view target = counting_words(12);
    shoal_kernel *kernel = make_wgsl((shoal_kernel_desc){.source = WGSL(
        struct Padded { a: u32, rows: array<vec3u, 2> }
        @group(0) @binding(0) var<storage, read_write> padded: Padded;
    ) MAIN(padded = Padded(90, array(vec3u(91), vec3u(92)));)});
    assert_ok(shoal_dispatch(queue, kernel,
                             &(shoal_launch){.groups = {1}, SHOAL_ARGS(shoal_arg_view("padded", target))}));
    assert_u32s(shoal_cast(target, SHOAL_U32), 90, 1, 2, 3, 91, 91, 91, 7, 92, 92, 92, 11);
}

TEST(long_arrays_copy_between_address_spaces)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage, read_write> halves: array<array<u32, 100>, 2>;
        var<workgroup> staged: array<u32, 100>;
    ) MAIN(
        staged = halves[1];
        var own = staged;
        own[u(3)] = 7;
        halves[0] = own;
        check(halves[0][u(99)] == 199 && halves[0][u(3)] == 7 && staged[u(3)] == 103);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("halves", counting_words(200)))});
}

TEST(uniforms_and_immediates_are_set_by_name)
{
    const float weights[] = {1, 2, 3};
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        struct Step { scale: f32, count: i32 }
        @group(0) @binding(0) var<uniform> weights: array<f32, 3>;
        @group(1) @binding(5) var<uniform> limit: u32;
        @group(1) @binding(6) var<uniform> ignored: u32;
        var<push_constant> each: Step;
    ) MAIN(
        check(weights[0] + weights[1] + weights[u(2)] == 6 && limit == 9);
        check(each.scale == 0.5 && each.count == -2);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_values("weights", SHOAL_F32, weights, 3),
                                  shoal_arg_u32("limit", 9), shoal_arg_u32("ignored", 1),
                                  shoal_arg_f32("scale", 0.5F), shoal_arg_i32("each.count", -2))});
    assert_checks_with((shoal_kernel_desc){.source = "var<immediate> n: u32;" MAIN(check(n == 3);)},
                       (shoal_launch){SHOAL_ARGS(shoal_arg_u32("n", 3))});
}

TEST(variables_start_at_zero_in_every_workgroup)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        struct Cell { flag: bool, hits: atomic<u32>, values: array<vec2f, 5> }
        var<workgroup> cells: array<array<Cell, 3>, 7>;
        var<workgroup> even: array<u32, 64>;
        var<workgroup> lone: mat2x2f;
        var<private> own: array<i32, 4>;
        @compute @workgroup_size(8, 2)
        fn main(@builtin(local_invocation_index) lane: u32) {
            var local: vec3u;
            check(all(local == vec3(0)) && own[lane % 4] == 0 && lone[1].y == 0);
            for (var k = 0u; k < 105; k++) {
                let cell = &cells[k / 15][k / 5 % 3];
                check(!cell.flag && atomicLoad(&cell.hits) == 0 && cell.values[k % 5].y == 0);
                check(even[k % 64] == 0);
            }
            workgroupBarrier();
            own[lane % 4] = 1;
            for (var k = lane; k < 105; k += 16) {
                let cell = &cells[k / 15][k / 5 % 3];
                cell.flag = true; atomicAdd(&cell.hits, 1); cell.values[k % 5].y = 1;
                even[k % 64] = 1; lone[1].y = 1;
            }
        }
    )}, (shoal_launch){.groups = {600}});
}

TEST(indices_out_of_range_stay_inside_their_variable)
{
    shoal_view all = make_view(SHOAL_U32, 128, NULL);
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> tile: array<u32, 4>;
        var<workgroup> neighbour: array<u32, 4>;
        const table = array(5, 5, 5);
    ) MAIN(
        var own = array(5, 5);
        let value = array(i(5), 5);
        data[u(4)] = 1; data[i(-1)] = 1; data[u(0x40000000)] = 1; tile[u(5)] = 1; own[i(-9)] = 5;
        check(data[u(4)] == 0 && arrayLength(&data) == 4 && neighbour[u(1)] == 0);
        check(own[u(1000)] == 5 && value[i(-1)] == 5 && table[u(3)] == 5);
        check(vec2(i(5))[u(9)] == 5 && mat2x2(f(5), 5, 5, 5)[u(2)][i(-2)] == 5);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("data", shoal_slice(all, 0, 4)))});
    assert_view(all, (uint32_t[128]){0}, 128 * sizeof(uint32_t));
}

TEST(atomics_return_the_old_value_and_lose_no_update)
{
    shoal_view totals = U32S(0, 0);
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage, read_write> totals: array<atomic<u32>>;
        var<workgroup> count: atomic<u32>;
        var<workgroup> a: atomic<i32>;
        @compute @workgroup_size(32)
        fn main(@builtin(local_invocation_index) lane: u32, @builtin(global_invocation_id) id: vec3u) {
            atomicAdd(&count, lane);
            atomicAdd(&totals[0], 1);
            atomicMax(&totals[1], id.x << 24);
            check(workgroupUniformLoad(&count) == 496);
            if lane != 0 { return; }
            atomicStore(&a, 5);
            check(atomicAdd(&a, 2) == 5 && atomicSub(&a, 10) == 7 && atomicMax(&a, 1) == -3);
            check(atomicMin(&a, -4) == 1 && atomicAnd(&a, 0xF) == -4 && atomicOr(&a, 1) == 12);
            check(atomicXor(&a, 4) == 13 && atomicExchange(&a, 20) == 9);
            let missed = atomicCompareExchangeWeak(&a, 19, 30);
            check(!missed.exchanged && missed.old_value == 20);
            while !atomicCompareExchangeWeak(&a, 20, 30).exchanged {}
            check(atomicLoad(&a) == 30);
        }
    )}, (shoal_launch){.groups = {8}, SHOAL_ARGS(shoal_arg_view("totals", totals))});
    assert_u32s(totals, 256, 0xFF000000);
}

TEST(barriers_publish_writes_to_the_workgroup)
{
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> tile: array<u32, 128>;
        @compute @workgroup_size(128)
        fn main(@builtin(local_invocation_index) lane: u32) {
            data[lane] = lane * 3;
            storageBarrier();
            tile[lane] = data[127 - lane];
            workgroupBarrier();
            check(tile[(lane + 64) % 128] == (127 - (lane + 64) % 128) * 3);
            check(workgroupUniformLoad(&tile[1]) == 378);
        }
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("data", make_view(SHOAL_U32, 128, NULL)))});
}

TEST(buffers_are_viewed_as_other_types)
{
    shoal_view bytes = counting_words(16);
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        requires buffer_view;
        struct List { head: vec2u, items: array<vec2u> }
        override room = 32;
        @group(0) @binding(0) var<storage, read_write> bytes: buffer;
        @group(0) @binding(1) var<uniform> fixed: buffer<64>;
        var<workgroup> scratch: buffer<room>;
        fn measure(p: ptr<uniform, buffer>) -> u32 { return bufferLength(p); }
        fn shortened(p: ptr<uniform, buffer<16>>) -> u32 { return measure(p); }
        fn last(p: ptr<storage, array<vec2u>, read_write>) -> u32 { return p[arrayLength(p) - 1].y; }
    ) MAIN(
        check(bufferLength(&bytes) == 64 && bufferLength(&scratch) == 32);
        check(measure(&fixed) == 64 && shortened(&fixed) == 16);
        check(all(*bufferView<vec3u>(&fixed, u(19)) == vec3(4, 5, 6)));
        check(last(&bufferView<List>(&bytes, 8).items) == 15);
        check(last(&bufferArrayView<List>(&bytes, 8, u(28)).items) == 7);
        check(bufferView<array<i32, 8>>(&scratch, 0)[u(7)] == 0);
        *bufferView<mat2x2f>(&scratch, 8) = mat2x2(1, 2, 3, 4);
        check(*bufferView<u32>(&scratch, 12) == 0x40000000);
        bufferView<array<vec2i>>(&bytes, 0)[u(1)] = vec2(-1, 70);
        *bufferView<u32>(&bytes, u(64)) = 1;
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("bytes", bytes), shoal_arg_view("fixed", counting_words(16)))});
    assert_u32s(shoal_cast(bytes, SHOAL_U32), 0, 1, UINT32_MAX, 70, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

TEST(f16_is_stored_or_refused_by_name)
{
    if (!has_feature_or_refuses(SHOAL_FEATURE_F16, "enable f16; var<private> h: f16;" MAIN(h = 1;)))
        return;
    shoal_view halves = U32S(0x40003C00, 0x4200);
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        enable f16;
        struct Halves { v: vec3h, sum: f16 }
        @group(0) @binding(0) var<storage, read_write> halves: Halves;
        var<workgroup> scratch: buffer<6>;
    ) MAIN(
        halves.sum = dot(halves.v, vec3(1));
        *bufferView<vec2h>(&scratch, 0) = halves.v.xy;
        check(*bufferView<u32>(&scratch, 0) == 0x40003C00);
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_view("halves", shoal_cast(halves, SHOAL_BYTES)))});
    assert_u32s(halves, 0x40003C00, 0x46004200);
}

TEST(wide_atomics_work_or_are_refused_by_name)
{
    const char *source = "@group(0) @binding(0) var<storage, read_write> total: atomic<u64>;"
                         MAIN(atomicAdd(&total, 0xFFFFFFFF););
    if (!has_feature_or_refuses(SHOAL_FEATURE_I64, source) ||
        !has_feature_or_refuses(SHOAL_FEATURE_I64_ATOMICS, source))
        return;
    shoal_view total = make_view(SHOAL_U64, 1, NULL);
    assert_ok(shoal_dispatch(queue, make_wgsl((shoal_kernel_desc){.source = source}),
                             &(shoal_launch){.groups = {16}, SHOAL_ARGS(shoal_arg_view("total", total))}));
    assert_u32s(shoal_cast(total, SHOAL_U32), 0xFFFFFFF0, 15);
}

TEST(subgroups_cooperate_or_are_refused_by_name)
{
    if (!has_feature_or_refuses(SHOAL_FEATURE_SUBGROUPS, MAIN(_ = subgroupAdd(1);)))
        return;
    assert_checks(WGSL(
        @compute @workgroup_size(128)
        fn main(@builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
                @builtin(subgroup_id) nth: u32, @builtin(num_subgroups) count: u32) {
            let two = select(1.0, 2.0, lane < 2);
            check(size * count == 128 && nth < count && subgroupElect() == (lane == 0));
            check(subgroupAdd(lane) == size * (size - 1) / 2 && subgroupMul(two) == 4);
            check(subgroupInclusiveAdd(2) == 2 * i32(lane) + 2);
            check(all(subgroupExclusiveAdd(vec2(1.0, 2)) == vec2(1, 2) * f32(lane)));
            check(subgroupInclusiveMul(two) == select(4.0, 2, lane == 0));
            check(subgroupExclusiveMul(two) == f32(1u << min(lane, 2)));
            check(subgroupMin(i32(lane) - 1) == -1);
            check(subgroupMax(lane - 1) == 0xFFFFFFFF);
            check(all(vec3(subgroupAnd(lane | 4), subgroupOr(lane), subgroupXor(lane)) == vec3(4, size - 1, 0)));
            check(subgroupAny(lane == 1) & !subgroupAll(lane == 1));
            check((subgroupBallot(lane % 2 == 1).x & 15) == 10);
            check(dot(countOneBits(subgroupBallot()), vec4(1)) == size);
            check(subgroupBroadcast(lane * 3, 2) + subgroupBroadcastFirst(lane + 1) == 7);
            check(subgroupShuffle(lane, i32(size - 1 - lane)) == size - 1 - lane);
            check(subgroupShuffleXor(lane, 3) == (lane ^ 3));
            check((subgroupShuffleUp(lane, 1) == lane - 1) | (lane == 0));
            check((subgroupShuffleDown(lane, 1) == lane + 1) | (lane == size - 1));
        }
    ));
    if (!has_feature_or_refuses(SHOAL_FEATURE_SUBGROUP_QUADS, MAIN(_ = quadSwapX(1);)))
        return;
    assert_checks(WGSL(
        enable subgroups;
        @compute @workgroup_size(64) fn main(@builtin(subgroup_invocation_id) lane: u32) {
            check(all(vec3(quadSwapX(lane), quadSwapY(lane), quadSwapDiagonal(lane)) == (vec3(lane) ^ vec3(1, 2, 3))));
            check(quadBroadcast(lane, 3) == (lane | 3));
        }
    ));
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(storage_and_uniforms_follow_the_layout_rules),
        DEVICE_TEST(storing_a_struct_leaves_its_padding_alone),
        DEVICE_TEST(long_arrays_copy_between_address_spaces),
        DEVICE_TEST(uniforms_and_immediates_are_set_by_name),
        DEVICE_TEST(variables_start_at_zero_in_every_workgroup),
        DEVICE_TEST(indices_out_of_range_stay_inside_their_variable),
        DEVICE_TEST(atomics_return_the_old_value_and_lose_no_update),
        DEVICE_TEST(barriers_publish_writes_to_the_workgroup),
        DEVICE_TEST(buffers_are_viewed_as_other_types),
        DEVICE_TEST(f16_is_stored_or_refused_by_name),
        DEVICE_TEST(wide_atomics_work_or_are_refused_by_name),
        DEVICE_TEST(subgroups_cooperate_or_are_refused_by_name),
    };
    return RUN_DEVICE_TESTS(tests);
}
