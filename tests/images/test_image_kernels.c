#include "support/device.h"

#include "images.h"

#include <math.h>
#include <stdio.h>

#define HEAD "#version 450\nlayout(local_size_x = 1) in;\n"
#define RESULTS "layout(binding = 9) writeonly buffer Results { float results[]; };\n"
#define RUN(kernel, ...) \
    shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(__VA_ARGS__)})

/* Hardware blends with 8 bits of weight. */
#define assert_near(view, ...) \
    check_near(view, (float[]){__VA_ARGS__}, LENGTH(((float[]){__VA_ARGS__})), __LINE__)

static void check_near(shoal_view view, const float *expected, size_t count, int line)
{
    const float *got = read_view(view);
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - expected[i]) <= 0.01F))
            fail_msg("line %d: result %zu is %g, not %g", line, i, got[i], expected[i]);
}

static const shoal_sampler nearest = {SHOAL_FILTER_NEAREST, SHOAL_FILTER_NEAREST,
                                      SHOAL_FILTER_NEAREST};

static shoal_kernel *make_wgsl(const char *source)
{
    return make_kernel(&(shoal_kernel_desc){.source = source, .language = SHOAL_LANGUAGE_WGSL});
}

static shoal_view make_results(void)
{
    return make_view(SHOAL_F32, 8, NULL);
}

/* Four texels in a row: 0, 0.2, 0.6 and 1. */
static shoal_image *make_ramp(void)
{
    return make_image(&(shoal_image_desc){"ramp", .format = SHOAL_R8_UNORM, .width = 4,
                                          .data = (uint8_t[]){0, 51, 153, 255}});
}

static shoal_image *make_words(uint32_t width, const uint32_t *data)
{
    return make_image(
        &(shoal_image_desc){"words", .format = SHOAL_R32_UINT, .width = width, .data = data});
}

TEST(glsl_and_wgsl_invert_an_image_alike)
{
    enum { WIDTH = 37, HEIGHT = 21, SIZE = WIDTH * HEIGHT * 4 };
    shoal_kernel *kernels[] = {
        make_glsl("#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
                  "layout(binding = 0) uniform sampler2D source;\n"
                  "layout(binding = 0, rgba8) writeonly uniform image2D target;\n"
                  "void main() { ivec2 at = ivec2(gl_GlobalInvocationID);\n"
                  "    imageStore(target, at, 1.0 - texelFetch(source, at, 0)); }"),
        make_wgsl("@group(0) @binding(0) var source: texture_2d<f32>;\n"
                  "@group(1) @binding(0) var goal: texture_storage_2d<rgba8unorm, write>;\n"
                  "@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) at: vec3u)"
                  "{ textureStore(goal, at.xy, 1.0 - textureLoad(source, at.xy, 0)); }")};
    uint8_t *texels = make_noise(SIZE, 3);
    shoal_image *source =
        make_image(&(shoal_image_desc){.width = WIDTH, .height = HEIGHT, .data = texels});
    for (size_t i = 0; i < SIZE; i++)
        texels[i] = 255 - texels[i];
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        shoal_image *target = make_image(&(shoal_image_desc){.width = WIDTH, .height = HEIGHT});
        assert_ok(shoal_dispatch(
            queue, kernels[i],
            &(shoal_launch){.threads = {WIDTH, HEIGHT},
                            SHOAL_ARGS(shoal_arg_image("source", source),
                                       shoal_arg_image(i ? "goal" : "target", target))}));
        assert_texels(shoal_image_level(target, 0), texels);
    }
}

TEST(samplers_filter_and_address_in_every_spelling_and_default_to_linear_and_clamped)
{
    const struct {
        shoal_kernel *kernel;
        const char *sampler;
    } spellings[] = {
        {make_glsl(HEAD RESULTS "uniform sampler2D ramp; uniform float at[3];\n"
                                "void main() { for (int i = 0; i < 3; i++)\n"
                                "    results[i] = texture(ramp, vec2(at[i], 0.5)).r; }"),
         "ramp"},
        {make_glsl(HEAD RESULTS
                   "layout(binding = 0) uniform texture2D ramp;\n"
                   "layout(binding = 1) uniform sampler how;\n"
                   "layout(binding = 2) readonly buffer At { float at[]; };\n"
                   "void main() { for (int i = 0; i < 3; i++)\n"
                   "    results[i] = textureLod(sampler2D(ramp, how), vec2(at[i], 0.5), 0).r; }"),
         "how"},
        {make_wgsl("@group(0) @binding(0) var ramp: texture_2d<f32>;\n"
                   "@group(0) @binding(1) var how: sampler;\n"
                   "@group(0) @binding(2) var<storage> at: array<f32>;\n"
                   "@group(0) @binding(3) var<storage, read_write> results: array<f32>;\n"
                   "fn look(t: texture_2d<f32>, s: sampler, i: i32) -> f32 {\n"
                   "    return textureSampleLevel(t, s, vec2(at[i], 0.5), 0).r; }\n"
                   "@compute @workgroup_size(1) fn main() {\n"
                   "    for (var i = 0; i < 3; i++) { results[i] = look(ramp, how, i); } }"),
         "how"},
    };
    shoal_view results = make_results();
    shoal_arg args[4] = {shoal_arg_image("ramp", make_ramp()), shoal_arg_view("results", results),
                         shoal_arg_values("at", SHOAL_F32, (float[]){0.5625F, 1.375F, -0.375F}, 3)};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        shoal_kernel *kernel = spellings[i].kernel;
        shoal_launch launch = {.threads = {1}, .args = args, .arg_count = 3};
        assert_ok(shoal_dispatch(queue, kernel, &launch));
        assert_near(results, 0.5F, 1, 0);

        shoal_sampler sampler = nearest;
        args[launch.arg_count++] = shoal_arg_sampler(spellings[i].sampler, &sampler);
        assert_ok(shoal_dispatch(queue, kernel, &launch));
        assert_near(results, 0.6F, 1, 0);
        sampler = (shoal_sampler){.address_u = SHOAL_ADDRESS_REPEAT};
        assert_ok(shoal_dispatch(queue, kernel, &launch));
        assert_near(results, 0.5F, 0.2F, 0.6F);
        sampler.address_u = SHOAL_ADDRESS_MIRROR;
        assert_ok(shoal_dispatch(queue, kernel, &launch));
        assert_near(results, 0.5F, 0.6F, 0.2F);
        sampler.address_u = SHOAL_ADDRESS_BORDER;
        if (gpu_has(SHOAL_FEATURE_SAMPLER_BORDER)) {
            assert_ok(shoal_dispatch(queue, kernel, &launch));
            assert_near(results, 0.5F, 0, 0);
        } else {
            assert_refused(SHOAL_ERROR_UNSUPPORTED, "sampler_border",
                           shoal_dispatch(queue, kernel, &launch));
        }
    }
}

TEST(one_texture_may_have_two_samplers_and_one_sampler_two_textures)
{
    shoal_kernel *kernel = make_wgsl(
        "@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: "
        "texture_2d<f32>;"
        "@group(0) @binding(2) var soft: sampler; @group(0) @binding(3) var hard: sampler;\n"
        "@group(0) @binding(4) var<storage, read_write> results: array<f32>;\n"
        "@compute @workgroup_size(1) fn main() { let at = vec2(0.5625, 0.5);\n"
        "    results[0] = textureSampleLevel(a, soft, at, 0).r;\n"
        "    results[1] = textureSampleLevel(a, hard, at, 0).r;\n"
        "    results[2] = textureSampleLevel(b, hard, at, 0).r;\n"
        "    results[3] = textureLoad(a, vec2(1, 0), 0).r; }");
    shoal_image *grey = make_image(&(shoal_image_desc){
        .format = SHOAL_RGBA8_SRGB, .width = 1, .data = (uint8_t[]){188, 0, 0, 0}});
    shoal_view results = make_results();
    assert_ok(RUN(kernel, shoal_arg_image("a", make_ramp()), shoal_arg_image("b", grey),
                  shoal_arg_sampler("hard", &nearest), shoal_arg_view("results", results)));
    assert_near(results, 0.5F, 0.6F, 0.503F, 0.2F);
    assert_int_equal(shoal_kernel_reflection(kernel)->sampling_count, 3);
}

TEST(a_kernel_builds_a_mip_chain_in_one_image_and_another_samples_between_its_levels)
{
    shoal_kernel *halve =
        make_glsl(HEAD "uniform sampler2D above; layout(rgba8) writeonly uniform image2D below;\n"
                       "void main() { ivec2 at = ivec2(gl_GlobalInvocationID);\n"
                       "    vec2 centre = (vec2(at) + 0.5) / vec2(imageSize(below));\n"
                       "    imageStore(below, at, textureLod(above, centre, 0)); }");
    shoal_kernel *look =
        make_glsl(HEAD RESULTS "uniform sampler2D chain; void main() {\n"
                               "    results[0] = textureLod(chain, vec2(0.125), 0.5).r;\n"
                               "    results[1] = textureLod(chain, vec2(0.125), 9).r;\n"
                               "    results[2] = textureSize(chain, 0).x; }");
    const uint32_t corner[16] = {240};
    shoal_image *image = make_image(
        &(shoal_image_desc){.width = 4, .height = 4, .levels = SHOAL_ALL_LEVELS, .data = corner});
    for (uint32_t level = 1; level < 3; level++) {
        shoal_image_view above = {image, .first_level = level - 1, .levels = 1};
        shoal_image_view below = {image, .first_level = level};
        assert_ok(
            shoal_dispatch(queue, halve,
                           &(shoal_launch){.threads = {4U >> level, 4U >> level},
                                           SHOAL_ARGS(shoal_arg_image_view("above", above),
                                                      shoal_arg_image_view("below", below))}));
    }
    assert_texels(shoal_image_level(image, 1), (uint32_t[]){60, 0, 0, 0});
    assert_texels(shoal_image_level(image, 2), (uint32_t[]){15});

    shoal_view results = make_results();
    assert_ok(RUN(look, shoal_arg_image("chain", image), shoal_arg_view("results", results)));
    assert_near(results, 150 / 255.0F, 15 / 255.0F, 4);
    assert_ok(RUN(look, shoal_arg_image_view("chain", (shoal_image_view){image, .first_level = 1}),
                  shoal_arg_view("results", results)));
    assert_near(results, 37.5F / 255, 15 / 255.0F, 2);
}

TEST(every_shape_is_read_and_written_and_access_outside_it_is_harmless)
{
    static const struct {
        const char *type;
        const char *at; /* The last texel. */
        shoal_image_desc desc;
    } rows[] = {
        {"1D", "int(2)", {.shape = SHOAL_SHAPE_1D, .width = 3}},
        {"1DArray", "ivec2(2, 1)", {.shape = SHOAL_SHAPE_1D_ARRAY, .width = 3, .layers = 2}},
        {"2D", "ivec2(2, 1)", {.width = 3, .height = 2}},
        {"2DArray", "ivec3(2, 0, 3)", {.shape = SHOAL_SHAPE_2D_ARRAY, .width = 3, .layers = 4}},
        {"3D", "ivec3(0, 1, 2)", {.shape = SHOAL_SHAPE_3D, .width = 1, .height = 2, .depth = 3}},
        {"Cube", "ivec3(0, 0, 5)", {.shape = SHOAL_SHAPE_CUBE, .width = 1}},
        {"CubeArray",
         "ivec3(0, 0, 11)",
         {.shape = SHOAL_SHAPE_CUBE_ARRAY, .width = 1, .layers = 12}},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char source[1024];
        (void)snprintf(source, sizeof source,
                       HEAD RESULTS
                       "layout(r32ui) uniform uimage%s words; uniform int far;\n#define AT %s\n"
                       "void main() { uvec4 old = imageLoad(words, AT); results[0] = old.x;\n"
                       "    results[1] = dot(imageLoad(words, AT + 1), vec4(1));\n"
                       "    results[2] = dot(imageLoad(words, AT + far), vec4(1));\n"
                       "    results[3] = dot(imageLoad(words, AT - far), vec4(1));\n"
                       "    imageStore(words, AT, old + 1);\n"
                       "    imageStore(words, AT + 1, uvec4(99));\n"
                       "    imageStore(words, AT - far, uvec4(99)); }",
                       rows[i].type, rows[i].at);
        if (!gpu_has_shape(rows[i].desc.shape)) {
            shoal_kernel *refused;
            assert_refused(
                SHOAL_ERROR_UNSUPPORTED, i < 2 ? "images_1d" : "cube_arrays",
                shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = source}, &refused));
            continue;
        }
        uint32_t words[12] = {7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7};
        shoal_image_desc desc = rows[i].desc;
        desc.format = SHOAL_R32_UINT;
        desc.data = words;
        shoal_region all = shoal_image_level(make_image(&desc), 0);
        shoal_view results = make_results();
        assert_ok(RUN(make_glsl(source), shoal_arg_image("words", all.image),
                      shoal_arg_i32("far", 1 << 30), shoal_arg_view("results", results)));
        assert_near(results, 7, 0, 0, 0);
        words[region_bytes(all) / sizeof *words - 1]++;
        assert_texels(all, words);
    }
}

TEST(a_fetch_or_an_atomic_outside_a_texture_gives_zero)
{
    shoal_kernel *kernel =
        make_glsl(HEAD RESULTS
                  "uniform usampler2D source; layout(r32ui) uniform uimage2D counts;\n"
                  "uniform int one; void main() {\n"
                  "    results[0] = texelFetch(source, ivec2(one, 0), 0).x;\n"
                  "    results[1] = texelFetch(source, ivec2(2 * one, 0), 0).a;\n"
                  "    results[2] = texelFetchOffset(source, ivec2(one, 0), 0, ivec2(1, 0)).x;\n"
                  "    results[3] = texelFetchOffset(source, ivec2(-one, 0), 0, ivec2(1, 0)).x;\n"
                  "    results[4] = imageAtomicAdd(counts, ivec2(one, 0), 10u);\n"
                  "    results[5] = imageAtomicAdd(counts, ivec2(one << 20, 0), 10u);\n"
                  "    results[6] = texelFetch(source, ivec2(0), one).x; }");
    shoal_image *counts = make_words(2, (uint32_t[]){1, 2});
    shoal_view results = make_results();
    assert_ok(RUN(kernel, shoal_arg_image("source", make_words(2, (uint32_t[]){5, 6})),
                  shoal_arg_image("counts", counts), shoal_arg_i32("one", 1),
                  shoal_arg_view("results", results)));
    assert_near(results, 6, 0, 0, 5, 2, 0);
    if (gpu_has(SHOAL_FEATURE_LEVEL_QUERIES))
        assert_near(shoal_slice(results, 6, 1), 0);
    assert_texels(shoal_image_level(counts, 0), (uint32_t[]){1, 12});
}

TEST(a_cube_is_written_as_an_array_or_by_face_and_sampled_by_direction)
{
    shoal_kernel *paint =
        make_wgsl("@group(0) @binding(0) var faces: texture_storage_2d_array<rgba8unorm, write>;\n"
                  "@compute @workgroup_size(6) fn main(@builtin(local_invocation_index) i: u32) {\n"
                  "    textureStore(faces, vec2(0), i, vec4(f32(i) / 5)); }");
    shoal_kernel *paint_one =
        make_glsl(HEAD "layout(rgba8) writeonly uniform image2D face;\n"
                       "void main() { imageStore(face, ivec2(0), vec4(0.8)); }");
    shoal_kernel *look =
        make_glsl(HEAD RESULTS "uniform samplerCube sky; uniform sampler2D face; void main() {\n"
                               "    results[0] = texture(sky, vec3(-1, 0, 0)).r;\n"
                               "    results[1] = texture(sky, vec3(0, 1, 0)).r;\n"
                               "    results[2] = texture(sky, vec3(0, 0, -1)).r;\n"
                               "    results[3] = texture(face, vec2(0.5)).r; }");
    shoal_image *sky = make_image(&(shoal_image_desc){.shape = SHOAL_SHAPE_CUBE, .width = 1});
    shoal_view results = make_results();
    assert_ok(RUN(paint, shoal_arg_image("faces", sky)));
    assert_ok(RUN(paint_one, shoal_arg_image_view("face", (shoal_image_view){sky, 0, 0, 2, 1})));
    assert_ok(RUN(look, shoal_arg_image("sky", sky), shoal_arg_sampler("sky", &nearest),
                  shoal_arg_image_view("face", (shoal_image_view){sky, 0, 0, 3, 1}),
                  shoal_arg_view("results", results)));
    assert_near(results, 0.2F, 0.8F, 1, 0.6F);
}

TEST(a_volume_blends_along_z_and_an_array_does_not)
{
    shoal_kernel *kernel = make_glsl(
        HEAD RESULTS "uniform sampler3D volume; uniform sampler2DArray stack[2]; void main() {\n"
                     "    results[0] = texture(volume, vec3(0.5)).r;\n"
                     "    results[1] = texture(stack[0], vec3(0.5, 0.5, 0.3)).r;\n"
                     "    results[2] = texture(stack[1], vec3(0.5, 0.5, 0.3)).r; }");
    shoal_image_desc desc = {NULL, SHOAL_SHAPE_3D, SHOAL_R8_UNORM,
                             1,    .depth = 2,     .data = "\x33\xff"};
    shoal_image *volume = make_image(&desc);
    desc.shape = SHOAL_SHAPE_2D_ARRAY;
    desc.layers = desc.depth--;
    shoal_image *stack = make_image(&desc);
    shoal_view results = make_results();
    assert_ok(RUN(kernel, shoal_arg_image("volume", volume), shoal_arg_image("stack[0]", stack),
                  shoal_arg_image_view("stack[1]", (shoal_image_view){stack, .first_layer = 1}),
                  shoal_arg_view("results", results)));
    assert_near(results, 0.6F, 0.2F, 1);
    assert_refused(SHOAL_ERROR_INVALID, "'stack' is used, but is not given in full",
                   RUN(kernel, shoal_arg_image("volume", volume),
                       shoal_arg_image("stack[0]", stack), shoal_arg_view("results", results)));
}

TEST(hazards_between_kernels_and_copies_are_ordered_and_separate_layers_are_not)
{
    shoal_kernel *step =
        make_glsl(HEAD "layout(r32ui) uniform uimage2D target; uniform usampler2D source;\n"
                       "void main() { imageStore(target, ivec2(0),\n"
                       "    imageLoad(target, ivec2(0)) + texelFetch(source, ivec2(0), 0)); }");
    shoal_image *a = make_words(1, (uint32_t[]){1});
    shoal_image *b = make_words(1, (uint32_t[]){1});
    for (int i = 0; i < 10; i++)
        assert_ok(RUN(step, shoal_arg_image("target", i % 2 ? b : a),
                      shoal_arg_image("source", i % 2 ? a : b)));
    assert_ok(shoal_image_write(queue, shoal_image_level(a, 0), &(uint32_t){1000}, 4, 0));
    assert_ok(RUN(step, shoal_arg_image("target", b), shoal_arg_image("source", a)));
    assert_ok(shoal_image_copy(queue, shoal_image_level(a, 0), shoal_image_level(b, 0)));
    assert_texels(shoal_image_level(a, 0), (uint32_t[]){1144});

    shoal_image *stack =
        make_image(&(shoal_image_desc){NULL, SHOAL_SHAPE_2D_ARRAY, SHOAL_R32_UINT, 1, .layers = 3});
    uint64_t barriers = shoal_stream_get_stats(queue).barriers;
    for (uint32_t layer = 0; layer < 3; layer++)
        assert_ok(RUN(step,
                      shoal_arg_image_view("target", (shoal_image_view){stack, 0, 0, layer, 1}),
                      shoal_arg_image("source", a)));
    assert_int_equal(shoal_stream_get_stats(queue).barriers, barriers);
    assert_texels(shoal_image_level(stack, 0), (uint32_t[]){1144, 1144, 1144});
}

TEST(a_graph_replays_image_work_after_its_images_are_destroyed)
{
    shoal_kernel *add =
        make_glsl(HEAD "layout(r32ui) uniform uimage2D total; uniform usampler2D step;\n"
                       "void main() { imageStore(total, ivec2(0),\n"
                       "    imageLoad(total, ivec2(0)) + texture(step, vec2(0))); }");
    shoal_image *total = make_words(1, NULL);
    shoal_image *step;
    assert_ok(
        shoal_image_create(gpu, &(shoal_image_desc){.format = SHOAL_R32_UINT, .width = 1}, &step));
    shoal_graph *graph;
    assert_ok(shoal_graph_begin(queue));
    for (uint32_t i = 1; i <= 5; i++) {
        assert_ok(shoal_image_fill(queue, shoal_image_level(step, 0), &i));
        assert_ok(RUN(add, shoal_arg_image("total", total), shoal_arg_image("step", step)));
    }
    assert_refused(SHOAL_ERROR_INVALID, "recording a graph",
                   shoal_image_read(queue, shoal_image_level(total, 0), &(uint32_t){0}, 4, 0));
    assert_ok(shoal_graph_end(queue, &graph));
    shoal_image_destroy(step);
    for (int i = 0; i < 3; i++)
        assert_ok(shoal_graph_replay(queue, graph));
    shoal_graph_destroy(graph);
    assert_texels(shoal_image_level(total, 0), (uint32_t[]){45});
}

TEST(integers_are_sampled_by_nearest_and_never_blended)
{
    shoal_kernel *kernel =
        make_glsl(HEAD RESULTS "uniform usampler2D words;\n"
                               "void main() { results[0] = texture(words, vec2(0.6)).r; }");
    shoal_view results = make_results();
    shoal_arg words = shoal_arg_image("words", make_words(2, (uint32_t[]){5, 9}));
    assert_ok(RUN(kernel, words, shoal_arg_view("results", results)));
    assert_near(results, 9);
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "r32uint, which the device cannot blend",
                   RUN(kernel, words, shoal_arg_sampler("words", &(shoal_sampler){0}),
                       shoal_arg_view("results", results)));
}

TEST(depths_are_compared_only_by_a_sampler_with_a_test)
{
    shoal_kernel *kernel =
        make_glsl(HEAD RESULTS "uniform sampler2DShadow depths; void main() {\n"
                               "    results[0] = textureLod(depths, vec3(0.5, 0.5, 0.25), 0);\n"
                               "    results[1] = textureLod(depths, vec3(0.5, 0.5, 0.75), 0); }");
    shoal_view results = make_results();
    shoal_arg out = shoal_arg_view("results", results);
    shoal_arg less =
        shoal_arg_sampler("depths", &(shoal_sampler){.depth_test = SHOAL_DEPTH_TEST_LESS});
    assert_refused(SHOAL_ERROR_INVALID, "compares depths, but image 'ramp' is r8unorm",
                   RUN(kernel, shoal_arg_image("depths", make_ramp()), less, out));
    if (!shoal_device_format_uses(gpu, SHOAL_DEPTH32_FLOAT))
        return;
    shoal_arg depths = shoal_arg_image(
        "depths", make_image(&(shoal_image_desc){
                      .format = SHOAL_DEPTH32_FLOAT, .width = 1, .data = &(float){0.5F}}));
    assert_refused(SHOAL_ERROR_INVALID, "with a `depth_test`", RUN(kernel, depths, out));
    assert_ok(RUN(kernel, depths, less, out));
    assert_near(results, 1, 0);
}

TEST(depths_are_compared_in_an_array_of_cubes)
{
    if (!shoal_device_format_uses(gpu, SHOAL_DEPTH32_FLOAT) || !gpu_has(SHOAL_FEATURE_CUBE_ARRAYS))
        skip();
    shoal_kernel *kernel =
        make_glsl(HEAD RESULTS "uniform samplerCubeArrayShadow depths; void main() {\n"
                               "    results[0] = texture(depths, vec4(1, 0, 0, 0), 0.5);\n"
                               "    results[1] = texture(depths, vec4(1, 0, 0, 1), 0.5); }");
    shoal_image *cubes =
        make_image(&(shoal_image_desc){.shape = SHOAL_SHAPE_CUBE_ARRAY,
                                       .format = SHOAL_DEPTH32_FLOAT,
                                       .width = 1,
                                       .layers = 12,
                                       .data = (float[12]){[6] = 1, 1, 1, 1, 1, 1}});
    shoal_view results = make_results();
    assert_ok(
        RUN(kernel, shoal_arg_image("depths", cubes), shoal_arg_view("results", results),
            shoal_arg_sampler("depths", &(shoal_sampler){.depth_test = SHOAL_DEPTH_TEST_LESS})));
    assert_near(results, 0, 1);
}

TEST(a_wrong_image_is_refused_with_what_was_wanted)
{
    shoal_kernel *kernel =
        make_glsl(HEAD RESULTS
                  "layout(binding = 3, r32ui) readonly uniform uimage2D words;\n"
                  "uniform sampler2D ramp; uniform sampler3D unused; void main() { results[0] =\n"
                  "    imageLoad(words, ivec2(0)).x + texture(ramp, vec2(1)).x; }");
    shoal_image *words = make_words(1, (uint32_t[]){4});
    shoal_image *ramp = make_ramp();
    shoal_image_desc desc = {"other", SHOAL_SHAPE_3D, SHOAL_R32_UINT, 1};
    shoal_image *volume = make_image(&desc);
    desc.shape = SHOAL_SHAPE_CUBE;
    shoal_image *cube = make_image(&desc);
    shoal_view results = make_results();
    const struct {
        shoal_arg arg;
        const char *words;
    } rows[] = {
        {shoal_arg_image("words", ramp), "format is r32uint, but image 'ramp' is r8unorm"},
        {shoal_arg_image("ramp", words), "texels are f32, but image 'words' is r32uint"},
        {shoal_arg_image("words", volume), "shape is 2d, but image 'other' is 3d"},
        {shoal_arg_image("words", cube), "is cube and the view has 6 layers"},
        {shoal_arg_image("words", NULL), "NULL"},
        {shoal_arg_image_view("words", (shoal_image_view){words, .levels = 2}), "one level"},
        {shoal_arg_view("words", results), "argument 'words': it takes an image"},
        {shoal_arg_sampler("words", &nearest), "it takes an image"},
        {shoal_arg_sampler("ramp", &(shoal_sampler){.address_w = 9}), "address"},
        {shoal_arg_image("results", words), "not an image"},
        {shoal_arg_image("ramp", ramp), "the image 'words' is used, but is not given"},
    };
    shoal_arg out = shoal_arg_view("results", results);
    for (size_t i = 0; i < LENGTH(rows); i++)
        assert_refused(SHOAL_ERROR_INVALID, rows[i].words, RUN(kernel, rows[i].arg, out));
    assert_refused(SHOAL_ERROR_RANGE, "needs 2 levels, but image 'words' has 1",
                   RUN(kernel, shoal_arg_image_view("words", (shoal_image_view){words, 1})));

    shoal_arg by_number = shoal_arg_image(NULL, words);
    by_number.binding = 3;
    assert_refused(SHOAL_ERROR_INVALID, "twice",
                   RUN(kernel, by_number, shoal_arg_image("words", words)));
    assert_ok(RUN(kernel, by_number, shoal_arg_image("ramp", ramp), out));
    assert_near(results, 5);
}

TEST(reflection_gives_shape_format_and_type_and_limits_are_checked)
{
    const char *source =
        HEAD "layout(binding = 0, rgba16i) writeonly uniform iimage3D volumes[5];\n"
             "layout(binding = 1) uniform usamplerCube sky;\n"
             "void main() { imageStore(volumes[4], ivec3(0), ivec4(texture(sky, vec3(1)))); }";
    shoal_module *module;
    assert_refused(SHOAL_ERROR_LIMIT, "5 storage images, but the limit storage_images is 4",
                   shoal_module_compile(NULL, &(shoal_kernel_desc){.source = source}, &module));
    assert_ok(
        shoal_module_compile(shoal_env_widest(), &(shoal_kernel_desc){.source = source}, &module));
    const shoal_reflection *reflection = shoal_module_reflection(module);
    const shoal_image_type *volumes = &reflection->bindings[0].image;
    const shoal_image_type *sky = &reflection->bindings[1].image;
    assert_int_equal(volumes->shape, SHOAL_SHAPE_3D);
    assert_int_equal(volumes->format, SHOAL_RGBA16_SINT);
    assert_int_equal(volumes->kernel_type, SHOAL_I32);
    assert_int_equal(sky->shape, SHOAL_SHAPE_CUBE);
    assert_int_equal(sky->format, SHOAL_FORMAT_ANY);
    assert_int_equal(sky->kernel_type, SHOAL_U32);
    assert_int_equal(reflection->sampling_count, 1);
    assert_int_equal(reflection->samplings->sampler, 1);
    shoal_module_release(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(glsl_and_wgsl_invert_an_image_alike),
        IMAGE_TEST(samplers_filter_and_address_in_every_spelling_and_default_to_linear_and_clamped),
        IMAGE_TEST(one_texture_may_have_two_samplers_and_one_sampler_two_textures),
        IMAGE_TEST(a_kernel_builds_a_mip_chain_in_one_image_and_another_samples_between_its_levels),
        IMAGE_TEST(every_shape_is_read_and_written_and_access_outside_it_is_harmless),
        IMAGE_TEST(a_fetch_or_an_atomic_outside_a_texture_gives_zero),
        IMAGE_TEST(a_cube_is_written_as_an_array_or_by_face_and_sampled_by_direction),
        IMAGE_TEST(a_volume_blends_along_z_and_an_array_does_not),
        IMAGE_TEST(hazards_between_kernels_and_copies_are_ordered_and_separate_layers_are_not),
        IMAGE_TEST(a_graph_replays_image_work_after_its_images_are_destroyed),
        IMAGE_TEST(integers_are_sampled_by_nearest_and_never_blended),
        IMAGE_TEST(depths_are_compared_only_by_a_sampler_with_a_test),
        IMAGE_TEST(depths_are_compared_in_an_array_of_cubes),
        IMAGE_TEST(a_wrong_image_is_refused_with_what_was_wanted),
        IMAGE_TEST(reflection_gives_shape_format_and_type_and_limits_are_checked),
    };
    return RUN_DEVICE_TESTS(tests);
}
