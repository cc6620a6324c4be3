/* The texture functions read and write the right texels. */
#include "support/device.h"
#include "wgsl/run.h"

static shoal_image *make_texture(shoal_image_desc desc)
{
    shoal_image *image;
    assert_ok(shoal_image_create(gpu, &desc, &image));
    return image;
}

/* clang-format off */
TEST(textures_are_measured_loaded_and_sampled)
{
    const uint8_t texels[] = {0, 51, 102, 153, 204, 255, 0, 51};
    const int32_t layered[] = {1, 2, -3, -4, 5, 6};
    shoal_image *flat = make_texture((shoal_image_desc){
        .format = SHOAL_R8_UNORM, .width = 4, .height = 2, .levels = 2, .data = texels});
    assert_ok(shoal_image_write(queue, shoal_image_level(flat, 1), (uint8_t[]){255, 102}, 2, 0));
    shoal_image *layers = make_texture((shoal_image_desc){
        .shape = SHOAL_SHAPE_2D_ARRAY, .format = SHOAL_R32_SINT, .width = 2, .layers = 3, .data = layered});
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var flat: texture_2d<f32>;
        @group(0) @binding(1) var layers: texture_2d_array<i32>;
        @group(0) @binding(2) var repeating: sampler;
        fn blend(t: texture_2d<f32>, s: sampler, at: vec2f) -> f32 {
            return textureSampleLevel(t, s, at, 0).r;
        }
        fn fifths(x: f32) -> f32 { return round(x * 10) / 2; }
    ) MAIN(
        check(all(textureDimensions(flat) == vec2(4, 2)) && textureDimensions(flat, u(1)).x == 2);
        check(textureNumLayers(layers) == 3 && all(textureDimensions(layers) == vec2(2, 1)));
        check(fifths(textureLoad(flat, vec2(i(1), 1), 0).r) == 5);
        check(fifths(textureLoad(flat, vec2(u(1), 0), 1).r) == 2);
        check(textureLoad(layers, vec2(1, 0), u(1), 0).r == -4);
        check(textureLoad(layers, vec2(i(2), 0), 0, 0).r == 0 && textureLoad(flat, vec2(i(-1)), 0).r == 0);
        check(fifths(blend(flat, repeating, vec2(f(0.5), 0.25))) == 1.5);
        check(fifths(blend(flat, repeating, vec2(f(0), 0.25))) == 1.5);
        check(fifths(textureSampleBaseClampToEdge(flat, repeating, vec2(f(0), 1)).r) == 4);
        check(fifths(textureSampleLevel(flat, repeating, vec2(0.25, 0.5), f(1)).r) == 5);
        check(fifths(textureSampleLevel(flat, repeating, vec2(0.125, 0.25), 0, vec2(3, 0)).r) == 3);
        check(fifths(textureSampleGrad(flat, repeating, vec2(0.75, 0.5), vec2(f(4)), vec2(4)).r) == 2);
        check(NEAR(textureGather(0, flat, repeating, vec2(f(0.25), 0.5)) * 5, vec4(4.0, 5, 1, 0)));
    )}, (shoal_launch){SHOAL_ARGS(
        shoal_arg_image("flat", flat), shoal_arg_image("layers", layers),
        shoal_arg_sampler("repeating", &(shoal_sampler){.address_u = SHOAL_ADDRESS_REPEAT, .address_v = SHOAL_ADDRESS_REPEAT}))});
    shoal_image_destroy(flat);
    shoal_image_destroy(layers);
}

TEST(depth_textures_compare_where_the_device_has_them)
{
    const float depths[] = {0.25F, 0.75F, 0.75F, 0.75F};
    shoal_image_desc desc = {.format = SHOAL_DEPTH32_FLOAT, .width = 2, .height = 2, .data = depths};
    shoal_image *depth;
    if (!shoal_device_format_uses(gpu, desc.format)) {
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "depth32float", shoal_image_create(gpu, &desc, &depth));
        return;
    }
    depth = make_texture(desc);
    const shoal_sampler nearer = {SHOAL_FILTER_NEAREST, SHOAL_FILTER_NEAREST, SHOAL_FILTER_NEAREST, .depth_test = SHOAL_DEPTH_TEST_LESS};
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var depth: texture_depth_2d;
        @group(0) @binding(1) var nearer: sampler_comparison;
    ) MAIN(
        check(textureLoad(depth, vec2(i(1), 0), 0) == 0.75);
        check(textureSampleCompareLevel(depth, nearer, vec2(0.25), f(0.5)) == 0);
        check(textureSampleCompareLevel(depth, nearer, vec2(0.75), f(0.5)) == 1);
        check(all(textureGatherCompare(depth, nearer, vec2(0.5), f(0.5)) == vec4(1, 1, 1, 0)));
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_image("depth", depth), shoal_arg_sampler("nearer", &nearer))});
    shoal_image_destroy(depth);
}

TEST(storage_textures_are_read_and_written_within_their_bounds)
{
    uint32_t texels[] = {1, 2, 3, 4};
    shoal_image *cells = make_texture((shoal_image_desc){
        .shape = SHOAL_SHAPE_3D, .format = SHOAL_R32_UINT, .width = 2, .depth = 2, .data = texels});
    assert_checks_with((shoal_kernel_desc){.source = WGSL(
        @group(0) @binding(0) var cells: texture_storage_3d<r32uint, read_write>;
        @compute @workgroup_size(3, 1, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
            textureStore(cells, id, textureLoad(cells, id) * 10 + 1);
            textureBarrier();
            check(textureLoad(cells, vec3(1, 0, 1)).r == 41 && textureDimensions(cells).z == 2);
        }
    )}, (shoal_launch){SHOAL_ARGS(shoal_arg_image("cells", cells))});
    assert_ok(shoal_image_read(queue, shoal_image_level(cells, 0), texels, sizeof texels, 0));
    assert_memory_equal(texels, ((uint32_t[]){11, 21, 31, 41}), sizeof texels);
    shoal_image_destroy(cells);
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(textures_are_measured_loaded_and_sampled),
        DEVICE_TEST(depth_textures_compare_where_the_device_has_them),
        DEVICE_TEST(storage_textures_are_read_and_written_within_their_bounds),
    };
    return RUN_DEVICE_TESTS(tests);
}
