/* Entry points, constants and bindings, as the caller of a module sees them. */
#include "support/allocations.h"
#include "wgsl/source.h"

static shoal_status compile(shoal_kernel_desc desc, shoal_module **module)
{
    desc.language = SHOAL_LANGUAGE_WGSL;
    return shoal_module_compile(shoal_env_widest(), &desc, module);
}

/* clang-format off */
static const char overridden[] = WGSL(
    override width: u32;
    @id(3) override scale = 0.5;
    override cells = width * 2;
    var<workgroup> tile: array<f32, cells>;
    @compute @workgroup_size(width, 2) fn main() { tile[0] = scale; }
);

static const char textures[] = WGSL(
    @group(0) @binding(0) var line: texture_1d<u32>;
    @group(0) @binding(1) var flat: texture_2d<f32>;
    @group(0) @binding(2) var layers: texture_2d_array<i32>;
    @group(0) @binding(3) var volume: texture_3d<f32>;
    @group(0) @binding(4) var cube: texture_cube<f32>;
    @group(0) @binding(5) var samples: texture_multisampled_2d<f32>;
    @group(0) @binding(6) var depth: texture_depth_2d_array;
    @group(0) @binding(7) var video: texture_external;
    @group(0) @binding(8) var written: texture_storage_2d_array<rg16float, write>;
    @group(0) @binding(9) var both: texture_storage_3d<r32uint, read_write>;
    @group(1) @binding(0) var plain: sampler;
    @group(1) @binding(1) var comparing: sampler_comparison;
    fn blur(t: texture_2d<f32>, s: sampler, at: vec2f) -> vec4f {
        let same = t;
        return textureSampleLevel(same, s, at, 0, vec2(1, -1)) + textureGather(2, t, s, at);
    }
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        let at = vec3f(id);
        let size = textureDimensions(layers, id.x) + textureDimensions(cube) + textureDimensions(written) +
                   textureDimensions(line) + textureDimensions(both).xy + textureDimensions(samples) +
                   textureNumLayers(depth) + textureNumLevels(volume) + textureNumSamples(samples);
        var sum = blur(flat, plain, at.xy) + textureLoad(flat, size, 0) + textureLoad(video, id.xy);
        sum += vec4f(textureLoad(line, 1, id.x)) + vec4f(textureLoad(layers, vec2(1, 2), id.z, 1));
        sum += textureLoad(samples, id.xy, id.z) + textureLoad(depth, id.xy, 0, 0);
        sum += textureSampleGrad(volume, plain, at, at, at) + textureSampleLevel(cube, plain, at, at.x);
        sum += textureSampleBaseClampToEdge(video, plain, at.xy) + textureGather(depth, plain, at.xy, 1);
        sum += textureGatherCompare(depth, comparing, at.xy, id.x, 0.5, vec2(1));
        sum += textureSampleCompareLevel(depth, comparing, at.xy, 1, 0.5);
        sum += textureSampleLevel(depth, plain, at.xy, 1, id.x);
        textureStore(written, id.xy, id.z, sum);
        textureBarrier();
        textureStore(both, id, textureLoad(both, id) + 1);
    }
);
/* clang-format on */

TEST(several_entry_points_need_a_choice)
{
    shoal_kernel_desc desc = {.source = "@compute @workgroup_size(1) fn one() {} fn helper() {}"
                                        "@compute @workgroup_size(2, 3) fn two() {}"};
    shoal_module *module;
    assert_refused(SHOAL_ERROR_INVALID, "choose from `one`, `two`", compile(desc, &module));
    desc.entry_point = "helper";
    assert_refused(SHOAL_ERROR_INVALID, "no compute entry point `helper`", compile(desc, &module));
    desc.entry_point = "two";
    assert_ok(compile(desc, &module));
    const shoal_reflection *reflection = shoal_module_reflection(module);
    assert_string_equal(reflection->entry_point, "two");
    assert_memory_equal(reflection->group_size, ((uint32_t[]){2, 3, 1}), 3 * sizeof(uint32_t));
    shoal_module_release(module);
}

TEST(overrides_size_the_kernel_and_are_reflected)
{
    shoal_module *module;
    shoal_constant width = {"width", shoal_u32(8)};
    assert_ok(
        compile((shoal_kernel_desc){.source = overridden, .constants = &width, .constant_count = 1},
                &module));
    const shoal_reflection *reflection = shoal_module_reflection(module);
    assert_int_equal(reflection->group_size[0], 8);
    assert_int_equal(reflection->shared_bytes, 64);
    assert_int_equal(reflection->constant_count, 3);
    assert_string_equal(reflection->constants[1].name, "scale");
    assert_int_equal(reflection->constants[1].id, 3);
    assert_true(reflection->constants[1].value.f32 == 0.5F);
    assert_int_equal(reflection->constants[2].value.u32, 16);
    shoal_module_release(module);
}

TEST(unsuitable_constants_are_refused)
{
    const struct {
        shoal_constant given;
        const char *words;
    } cases[] = {
        {{"scale", shoal_f32(1)}, "`width` (u32) has no default"},
        {{"widht", shoal_u32(1)}, "the kernel has `width`, `scale`, `cells`"},
        {{NULL, shoal_u32(1), 9}, "no constant with id 9"},
        {{"width", shoal_f32(1)}, "`width` is u32, but the value given is f32"},
        {{"width", shoal_i32(-1)}, "cannot hold -1"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        shoal_module *module;
        shoal_kernel_desc desc = {
            .source = overridden, .constants = &cases[i].given, .constant_count = 1};
        assert_refused(SHOAL_ERROR_INVALID, cases[i].words, compile(desc, &module));
    }
}

TEST(unused_bindings_are_declared_where_they_can_be)
{
    const char *source = "enable f16;"
                         "@group(0) @binding(0) var<storage> hidden: u32;"
                         "@group(0) @binding(0) var<storage, read_write> used: array<vec3f>;"
                         "@group(0) @binding(1) var<uniform> spare: u32;"
                         "@group(0) @binding(3) var cubes: texture_cube_array<f32>;"
                         "@group(0) @binding(4) var narrow: texture_storage_2d<rg16float, write>;"
                         "@group(0) @binding(2) var<storage> halves: f16;" MAIN(used[0].x = 1;);
    shoal_module *module;
    shoal_kernel_desc desc = {.source = source, .language = SHOAL_LANGUAGE_WGSL};
    assert_ok(shoal_module_compile(shoal_env_portable(), &desc, &module));
    const shoal_reflection *reflection = shoal_module_reflection(module);
    assert_int_equal(reflection->features, 0);
    assert_int_equal(reflection->binding_count, 2);
    assert_string_equal(reflection->bindings[0].name, "used");
    assert_int_equal(reflection->bindings[0].access, SHOAL_ACCESS_WRITE);
    assert_int_equal(reflection->bindings[0].layout->stride, 16);
    assert_string_equal(reflection->bindings[1].name, "spare");
    assert_int_equal(reflection->bindings[1].access, SHOAL_ACCESS_NONE);
    shoal_module_release(module);
}

TEST(zeroing_of_workgroup_memory_can_be_left_out)
{
    size_t words[2];
    for (int skip = 0; skip < 2; skip++) {
        shoal_module *module;
        assert_ok(compile(
            (shoal_kernel_desc) {
                .source = "var<workgroup> tile: array<u32, 9>;" MAIN(tile[0] = 1;),
                .uninitialized_shared = skip
            },
            &module));
        (void)shoal_module_spirv(module, &words[skip]);
        shoal_module_release(module);
    }
    assert_true(words[1] < words[0]);
}

TEST(a_subgroup_size_in_the_source_must_agree_with_the_caller)
{
    shoal_kernel_desc desc = {.source =
                                  "enable subgroup_size_control;"
                                  "@compute @workgroup_size(64) @subgroup_size(32) fn main() {}"};
    shoal_module *module;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "subgroup_size_control",
                   shoal_module_compile(shoal_env_portable(), &desc, &module));
    desc.subgroup_size = 16;
    assert_refused(SHOAL_ERROR_INVALID, "the source asks for 32", compile(desc, &module));
}

TEST(every_texture_function_compiles_to_valid_code)
{
    assert_compiles(textures);
}

TEST(float_atomics_compile_to_valid_code)
{
    assert_compiles("@group(0) @binding(0) var<storage, read_write> total: atomic<f32>;" MAIN(
        atomicAdd(&total, 1.5); atomicSub(&total, atomicLoad(&total));));
}

static uint64_t failing_allocation;

static bool is_failing_allocation(void)
{
    return allocations_made() == failing_allocation;
}

TEST(any_failed_allocation_ends_the_compile_cleanly)
{
    /* Copying so many members takes more memory than is set aside for a source of this size. */
    const char *source = "struct A { a: array<u32, 64>, b: array<u32, 64> }"
                         "struct B { a: A, b: A, c: A, d: A } struct C { a: B, b: B, c: B, d: B }"
                         "@group(0) @binding(0) var<storage, read_write> c: array<C>;" MAIN(
                             c[0] = c[1]; c[2] = c[3];);
    assert_ok(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true, .no_memory = true}));
    unsigned failures = 0;
    for (uint64_t nth = 1;; nth++) {
        shoal_module *module = NULL;
        failing_allocation = allocations_made() + nth;
        allocation_fails = is_failing_allocation;
        shoal_status status = try_wgsl(source, &module);
        allocation_fails = NULL;
        shoal_module_release(module);
        assert_true(status == SHOAL_OK || status == SHOAL_ERROR_HOST_MEMORY);
        failures += status != SHOAL_OK;
        if (allocations_made() < failing_allocation)
            break;
    }
    assert_true(failures > 0);
    assert_ok(shoal_cache_configure(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_entry_points_need_a_choice),
        cmocka_unit_test(overrides_size_the_kernel_and_are_reflected),
        cmocka_unit_test(unsuitable_constants_are_refused),
        cmocka_unit_test(unused_bindings_are_declared_where_they_can_be),
        cmocka_unit_test(zeroing_of_workgroup_memory_can_be_left_out),
        cmocka_unit_test(a_subgroup_size_in_the_source_must_agree_with_the_caller),
        cmocka_unit_test(every_texture_function_compiles_to_valid_code),
        cmocka_unit_test(float_atomics_compile_to_valid_code),
        cmocka_unit_test(any_failed_allocation_ends_the_compile_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
