/* Out-of-range access, and grids that are run in pieces. */
#include "spirv/modules.h"
#include "support/device.h"

enum { GUARD = 0x5eed, VIEW_START = 64, WORDS = 192 };

/* Past the end, where byte offsets wrap round, and negative. */
static const uint32_t far_indices[] = {
    8, 9, 64, 1U << 28, 1U << 30, (1U << 30) + 1, 1U << 31, (uint32_t)-64, UINT32_MAX};

/* Runs a kernel on `v`, a view of 8 words in the middle of a buffer, with each far index as `i`.
 * It must change nothing there, and leave `expected` in `o`. */
static void assert_harmless(const char *source, uint32_t expected)
{
    uint32_t guards[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        guards[i] = GUARD;
    shoal_view whole = make_view(SHOAL_U32, WORDS, guards);
    shoal_view inner = shoal_cast(shoal_slice(whole, VIEW_START, 8), SHOAL_BYTES);
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){.source = source});
    for (size_t i = 0; i < LENGTH(far_indices); i++) {
        shoal_view out = U32S(99);
        assert_ok(shoal_dispatch(
            queue, kernel,
            &(shoal_launch){.threads = {1},
                            SHOAL_ARGS(shoal_arg_binding(0, 0, inner), shoal_arg_view("o", out),
                                       shoal_arg_u32("i", far_indices[i]))}));
        assert_u32s(out, expected);
        assert_view(whole, guards, sizeof guards);
    }
}

#define FAR(extensions, members)                      \
    GLSL(extensions)                                  \
    ONE_THREAD                                        \
    "layout(binding = 0) buffer V { " members " };\n" \
    "layout(binding = 1) buffer O { uint o; }; layout(push_constant) uniform P { uint i; };\n"

TEST(past_a_view_reads_give_zero_and_writes_are_discarded)
{
    assert_harmless(FAR("", "uint v[];") "void main() { v[i] = 1; o = v[i] + v[7]; }", GUARD);
    assert_harmless(FAR("", "uint v[];") "void main() { v[8] = i; o = v[8] + v[0x40000000]; }", 0);
    assert_harmless(
        FAR("", "uvec4 v[];") "void main() { v[i].y = 1; v[0][i] = 1; o = v[i].x + v[1][i]; }", 0);
    assert_harmless(FAR("", "uvec4 head; uint v[];") "void main() { v[i] = 1; o = v[i] + v[4]; }",
                    0);
}

TEST(past_a_view_atomics_change_nothing_and_give_zero)
{
    assert_harmless(
        FAR("", "uint v[];") "void main() { o = atomicAdd(v[i], 1) + atomicCompSwap(v[i], 0, 5); }",
        0);
}

TEST(a_fixed_array_does_not_reach_the_members_beside_it)
{
    assert_harmless(
        FAR("", "uint a[2]; uint b[6];") "void main() { a[i - 6] = 1; o = a[i - 6] + b[i]; }", 0);
    assert_harmless(
        "struct S { a: array<u32, 3>, b: u32 }\n"
        "@group(0) @binding(0) var<storage, read_write> v: array<S>;\n"
        "@group(0) @binding(1) var<storage, read_write> o: u32;\n"
        "@group(0) @binding(2) var<uniform> i: u32;\n"
        "@compute @workgroup_size(1) fn main() {\n"
        "  v[i] = S(); v[0].a[i - 5] = 1; let whole = v[i]; o = whole.b + v[0].a[i - 5];\n"
        "}",
        0);
}

TEST(small_and_wide_types_are_checked_alike)
{
    if (gpu_has(SHOAL_FEATURE_STORAGE_16BIT))
        assert_harmless(FAR(ENABLE(EXT_shader_16bit_storage),
                            "u16vec2 v[];") "void main() { v[i] = v[0]; o = uvec2(v[i]).x + "
                                            "uvec2(v[i & 7]).x; }",
                        GUARD);
    if (gpu_has(SHOAL_FEATURE_I64))
        assert_harmless("@group(0) @binding(0) var<storage, read_write> v: array<u64>;\n"
                        "@group(0) @binding(1) var<storage, read_write> o: u32;\n"
                        "@group(0) @binding(2) var<uniform> i: u32;\n"
                        "@compute @workgroup_size(1) fn main() { v[i] = 1; o = u32(v[i]); }",
                        0);
    assert_harmless(FAR("", "mat2 v[];") "void main() { v[i] = mat2(1); v[0][i].x = 1; o = "
                                         "floatBitsToUint(v[1][i].y); }",
                    0);
}

TEST(past_a_variable_reads_give_its_last_element_and_writes_are_discarded)
{
    assert_harmless(FAR("", "uint v[];") /* Each last element is 1. */
                    "shared uint before, s[4], after; uint p[3];\n"
                    "void set(inout uint a[2]) { a[i] = 100; }\n"
                    "void main() {\n"
                    "  before = 10; after = 20; s[3] = 1; p[2] = 1;\n"
                    "  uint f[2] = {0, 1}; uvec3 u = uvec3(0, 0, 1); mat2 m = mat2(1);\n"
                    "  s[i] = 100; p[i] = 100; set(f); u[i] = 100; m[i][i] = 100; m[1][i] = 100;\n"
                    "  o = atomicAdd(s[i], 100); barrier();\n"
                    "  o += before + after + s[i] + p[i] + f[i] + (u + u)[i] + uint(m[i][i]);\n"
                    "}",
                    36);
    assert_harmless("@group(0) @binding(0) var<storage> v: array<u32>;\n"
                    "@group(0) @binding(1) var<storage, read_write> o: u32;\n"
                    "var<immediate> i: u32;\n"
                    "var<workgroup> s: array<vec2u, 4>;\n"
                    "fn set_to(p: ptr<function, u32>) { *p = 100; }\n"
                    "fn set_lane(p: ptr<workgroup, vec2u>) { (*p).y = 100; }\n"
                    "@compute @workgroup_size(1) fn main() {\n"
                    "  var f = array(0u, 1u); var u = vec2(0u, 1u); s[3].y = 1;\n"
                    "  set_to(&f[i]); set_lane(&s[i]); u[i] = 100; s[3][i] += 100;\n"
                    "  o = f[1] + u.y + s[3].y;\n"
                    "}",
                    3);
}

TEST(uniform_and_push_arrays_and_arrays_of_bindings_are_checked)
{
    shoal_kernel *kernel =
        make_glsl(GLSL(ONE_THREAD) "layout(binding = 0) buffer O { uint o[]; };\n"
                                   "layout(binding = 1) buffer M { uint x[]; } many[2];\n"
                                   "layout(binding = 2) uniform U { uint u[2]; uint hidden; };\n"
                                   "layout(push_constant) uniform P { uint p[2]; uint i; };\n"
                                   "void main() { many[i].x[0] = 1; o[0] = u[i]; o[1] = p[i]; o[2] "
                                   "= many[i].x[0]; }");
    shoal_view out = U32S(9, 9, 9);
    shoal_view first = U32S(5);
    shoal_view second = U32S(6);
    const uint32_t pair[] = {7, 8};
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {1},
                        SHOAL_ARGS(shoal_arg_view("o", out), shoal_arg_view("many[0]", first),
                                   shoal_arg_view("many[1]", second), shoal_arg_u32("hidden", 3),
                                   shoal_arg_values("u", SHOAL_U32, pair, 2), shoal_arg_u32("i", 2),
                                   shoal_arg_values("p", SHOAL_U32, pair, 2))}));
    assert_u32s(out, 0, 8, 0);
    assert_u32s(first, 5);
    assert_u32s(second, 6);
}

TEST(an_empty_view_has_nothing_in_range)
{
    shoal_kernel *kernel =
        make_glsl(FAR("", "uint v[];") "void main() { v[i] = 4; o = v[i] + v.length(); }");
    shoal_view whole = U32S(GUARD);
    shoal_view out = U32S(99);
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {1},
                        SHOAL_ARGS(shoal_arg_view("v", shoal_slice(whole, 0, 0)),
                                   shoal_arg_view("o", out), shoal_arg_u32("i", 0))}));
    assert_u32s(out, 0);
    assert_u32s(whole, GUARD);
}

TEST(blocks_at_one_binding_share_a_view_and_each_keeps_within_it)
{
    shoal_kernel *kernel =
        make_glsl(GLSL(ONE_THREAD) "layout(binding = 0) buffer Ones { uint ones[]; };\n"
                                   "layout(binding = 0) buffer Fours { uvec4 fours[]; };\n"
                                   "void main() { fours[1] = uvec4(9); ones[4] = fours[0].y + "
                                   "fours.length() * 10; }");
    for (int by_name = 0; by_name < 2; by_name++) {
        shoal_view whole = U32S(1, 2, 3, 4, 5, 6, 7, 8);
        shoal_arg arg = shoal_arg_view(by_name ? "ones" : NULL, shoal_slice(whole, 0, 6));
        arg.view = by_name ? arg.view : shoal_slice(whole, 0, 4);
        assert_ok(shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(arg)}));
        assert_u32s(whole, 1, 2, 3, 4, by_name ? 12 : 5, 6, 7, 8);
    }
}

static void assert_whole_grid(shoal_device *device, const char *source)
{
    enum { X = 7, Y = 5, Z = 3, WIDTH = 2 * X, HEIGHT = 3 * Y, THREADS = WIDTH * HEIGHT * Z };
    shoal_kernel *kernel;
    shoal_buffer *buffer;
    assert_ok(shoal_kernel_create(device, &(shoal_kernel_desc){.source = source}, &kernel));
    assert_ok(shoal_buffer_create(
        device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = THREADS}, &buffer));
    shoal_stream *stream = shoal_device_stream(device);
    shoal_view view = shoal_buffer_view(buffer);
    assert_ok(shoal_dispatch(
        stream, kernel,
        &(shoal_launch){.groups = {X, Y, Z}, SHOAL_ARGS(shoal_arg_view("o", view))}));
    uint32_t got[THREADS];
    assert_ok(shoal_read(stream, view, got));
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(got[i], 753000 + i % WIDTH / 2 * 100 + i / WIDTH % HEIGHT / 3 * 10 +
                                     i / WIDTH / HEIGHT);
    shoal_buffer_destroy(buffer);
    shoal_kernel_release(kernel);
}

TEST(the_built_ins_of_a_split_grid_describe_the_whole)
{
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_GROUPS_X] = 3;
    desc.limits[SHOAL_LIMIT_GROUPS_Y] = desc.limits[SHOAL_LIMIT_GROUPS_Z] = 2;
    shoal_device *small;
    assert_ok(shoal_device_open(&desc, &small));
    assert_whole_grid(small,
                      GLSL("") "layout(local_size_x = 2, local_size_y = 3) in;\n"
                               "layout(binding = 0) buffer O { uint o[]; };\n"
                               "uint digits(uvec3 v) { return v.x * 100 + v.y * 10 + v.z; }\n"
                               "uint at() { return (gl_GlobalInvocationID.z * 15 + "
                               "gl_GlobalInvocationID.y) * 14 +\n"
                               "                   gl_GlobalInvocationID.x; }\n"
                               "void main() { o[at()] += digits(gl_NumWorkGroups) * 1000 + "
                               "digits(gl_WorkGroupID); }");
    assert_whole_grid(
        small, "@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n"
               "@compute @workgroup_size(2, 3) fn main(@builtin(global_invocation_id) id: vec3u,\n"
               "    @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) count: vec3u) {\n"
               "  o[dot(id, vec3(1, 14, 210))] += dot(count * 1000 + group, vec3(100, 10, 1));\n"
               "}");
    assert_int_equal(shoal_stream_get_stats(shoal_device_stream(small)).dispatches, 2 * 3 * 3 * 2);
    shoal_device_close(small);
}

TEST(an_insertion_past_a_vector_changes_no_lane)
{
    spirv_code code =
        assemble("OpCapability Shader OpMemoryModel Logical GLSL450\n"
                 "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1\n"
                 "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0\n"
                 "OpDecorate %block DescriptorSet 0 OpDecorate %block Binding 0\n"
                 "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0\n"
                 "%pair = OpTypeVector %uint 2 %Block = OpTypeStruct %pair\n"
                 "%to_block = OpTypePointer StorageBuffer %Block\n"
                 "%to_pair = OpTypePointer StorageBuffer %pair\n"
                 "%block = OpVariable %to_block StorageBuffer\n"
                 "%zero = OpConstant %uint 0 %nine = OpConstant %uint 9\n"
                 "%main = OpFunction %void None %fn %entry = OpLabel\n"
                 "%at = OpAccessChain %to_pair %block %zero %old = OpLoad %pair %at\n"
                 "%index = OpCompositeExtract %uint %old 0\n"
                 "%new = OpVectorInsertDynamic %pair %old %nine %index\n"
                 "OpStore %at %new OpReturn OpFunctionEnd");
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){SPIRV_SOURCE(code)});
    for (uint32_t index = 1; index <= 2; index++) {
        shoal_view pair = U32S(index, 5);
        assert_ok(shoal_dispatch(
            queue, kernel,
            &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_binding(0, 0, pair))}));
        assert_u32s(pair, index, index == 1 ? 9 : 5);
    }
    (void)modules_teardown(state);
}

TEST(a_write_past_an_array_of_images_is_discarded)
{
    shoal_kernel *kernel =
        make_glsl(GLSL(ONE_THREAD) "layout(binding = 0, r32ui) uniform uimage2D images[2];\n"
                                   "layout(push_constant) uniform P { uint i; };\n"
                                   "void main() {\n"
                                   "  imageStore(images[i], ivec2(0), uvec4(i));\n"
                                   "  imageAtomicAdd(images[i], ivec2(1, 0), i);\n"
                                   "}");
    shoal_image *image;
    assert_ok(
        shoal_image_create(gpu, &(shoal_image_desc){.format = SHOAL_R32_UINT, .width = 2}, &image));
    for (uint32_t i = 1; i <= 2; i++)
        assert_ok(shoal_dispatch(queue, kernel,
                                 &(shoal_launch){.threads = {1},
                                                 SHOAL_ARGS(shoal_arg_image("images[0]", image),
                                                            shoal_arg_image("images[1]", image),
                                                            shoal_arg_u32("i", i))}));
    uint32_t texels[2];
    assert_ok(shoal_image_read(queue, shoal_image_level(image, 0), texels, sizeof texels, 0));
    shoal_image_destroy(image);
    assert_memory_equal(texels, ((uint32_t[]){1, 1}), sizeof texels);
}

TEST(an_array_of_one_element_is_found_in_a_copy_of_a_uniform_struct)
{
    static const char source[] =
        GLSL("") ONE_THREAD "struct S { uvec4 before, lone[1]; }; uniform U { S given; };\n"
                            "buffer B { uint at, o[1]; }; void main() { S copy = given;\n"
                            "    o[at] = copy.lone[at].y; o[at + 1] = 9; }";
    shoal_view results = U32S(0, 0);
    assert_ok(shoal_dispatch(
        queue, make_glsl(source),
        &(shoal_launch){
            .groups = {1},
            SHOAL_ARGS(shoal_arg_view("U", shoal_cast(U32S(1, 2, 3, 4, 5, 6, 7, 8), SHOAL_BYTES)),
                       shoal_arg_view("B", shoal_cast(results, SHOAL_BYTES)))}));
    assert_u32s(results, 0, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(past_a_view_reads_give_zero_and_writes_are_discarded),
        DEVICE_TEST(past_a_view_atomics_change_nothing_and_give_zero),
        DEVICE_TEST(a_fixed_array_does_not_reach_the_members_beside_it),
        DEVICE_TEST(small_and_wide_types_are_checked_alike),
        DEVICE_TEST(past_a_variable_reads_give_its_last_element_and_writes_are_discarded),
        DEVICE_TEST(uniform_and_push_arrays_and_arrays_of_bindings_are_checked),
        DEVICE_TEST(an_empty_view_has_nothing_in_range),
        DEVICE_TEST(blocks_at_one_binding_share_a_view_and_each_keeps_within_it),
        DEVICE_TEST(the_built_ins_of_a_split_grid_describe_the_whole),
        DEVICE_TEST(an_insertion_past_a_vector_changes_no_lane),
        DEVICE_TEST(a_write_past_an_array_of_images_is_discarded),
        DEVICE_TEST(an_array_of_one_element_is_found_in_a_copy_of_a_uniform_struct),
    };
    return RUN_DEVICE_TESTS(tests);
}
