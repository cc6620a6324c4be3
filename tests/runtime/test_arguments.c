#include "support/device.h"

#include "kernels.h"

#define HEAD "#version 450\nlayout(local_size_x = 1) in;\n"
#define OUT(type) "layout(binding = 0) buffer Out { " type " result[]; };\n"

#define RUN(kernel, ...) \
    shoal_dispatch(queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(__VA_ARGS__)})
#define FLOATS(name, ...) \
    shoal_arg_values(name, SHOAL_F32, (float[]){__VA_ARGS__}, LENGTH(((float[]){__VA_ARGS__})))
#define assert_floats(view, ...) \
    assert_view(view, ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__}))

TEST(what_is_used_must_be_given_and_the_rest_may_be)
{
    shoal_kernel *kernel = make_glsl(
        HEAD OUT("uint") "layout(set = 5, binding = 3) buffer In { uint values[]; } source;\n"
                         "layout(binding = 1) buffer Spare { uint spare[]; };\n"
                         "void main() { result[0] += source.values[0]; }");
    shoal_view sum = U32S(0);
    shoal_arg out = shoal_arg_view("result", sum);
    shoal_view in = U32S(2);
    assert_ok(RUN(kernel, out, shoal_arg_view("source", in), shoal_arg_view("spare", U32S(0))));
    assert_ok(RUN(kernel, out, shoal_arg_view("In", in)));
    assert_ok(RUN(kernel, out, shoal_arg_view("values", in)));
    assert_ok(RUN(kernel, out, shoal_arg_view("source.values", in)));
    assert_ok(RUN(kernel, out, shoal_arg_binding(5, 3, in)));
    assert_refused(SHOAL_ERROR_INVALID, "'source' (set 5, binding 3) is used", RUN(kernel, out));
    assert_refused(SHOAL_ERROR_INVALID, "named 'sorce'; the kernel has 'Out', 'result'",
                   RUN(kernel, out, shoal_arg_view("sorce", in)));
    assert_refused(SHOAL_ERROR_INVALID, "twice", RUN(kernel, out, out));
    assert_refused(SHOAL_ERROR_INVALID, "set 1, binding 3",
                   RUN(kernel, out, shoal_arg_binding(1, 3, in)));
    assert_u32s(sum, 10);
}

TEST(an_ambiguous_name_lists_the_choices)
{
    shoal_kernel *kernel =
        make_glsl(HEAD OUT("uint") "layout(binding = 1) uniform A { uint n; uint result; } a;\n"
                                   "layout(binding = 2) uniform B { uint n; } b;\n"
                                   "void main() { result[0] = a.n * b.n; }");
    shoal_view out = U32S(0);
    assert_refused(SHOAL_ERROR_INVALID, "choose from 'a.n', 'b.n'",
                   RUN(kernel, shoal_arg_u32("n", 1)));
    assert_ok(RUN(kernel, shoal_arg_view("result", out), shoal_arg_u32("a.n", 6),
                  shoal_arg_u32("B.n", 7)));
    assert_u32s(out, 42);
}

TEST(values_are_laid_out_as_the_kernel_expects)
{
    shoal_kernel *kernel = make_glsl(
        HEAD OUT("float") "struct Light { vec3 colour; float gains[2]; };\n"
                          "layout(std140, binding = 1) uniform P { float w[3]; mat3 m3; "
                          "layout(row_major) mat2x3 r;\n"
                          "                                        bool on; Light lights[2]; } p;\n"
                          "layout(push_constant) uniform Push { int i; mat4 m4; };\n"
                          "void main() {\n"
                          "  result[0] = p.w[0] + p.w[1] + p.w[2]; result[1] = p.m3[2][1]; "
                          "result[2] = p.r[1][0];\n"
                          "  result[3] = p.on ? 1 : -1; result[4] = p.lights[0].gains[1];\n"
                          "  result[5] = p.lights[1].colour.z + p.lights[1].gains[0]; result[6] = "
                          "i; result[7] = m4[3][2];\n"
                          "}");
    shoal_view out = make_view(SHOAL_F32, 8, NULL);
    shoal_arg args[] = {
        shoal_arg_view("result", out),
        FLOATS("w", 1, 2, 3),
        FLOATS("m3", 0, 1, 2, 3, 4, 5, 6, 7, 8),
        FLOATS("r", 0, 1, 2, 3, 4, 5),
        shoal_arg_bool("on", true),
        FLOATS("lights[0]", 1, 2, 3, 4, 5),
        FLOATS("p.lights[1].colour", 10, 20, 30),
        shoal_arg_i32("i", -1),
        FLOATS("m4", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
        FLOATS("lights[1].gains", 0.5F, 0),
    };
    shoal_launch launch = {.threads = {1}, .args = args, .arg_count = LENGTH(args)};
    assert_ok(shoal_dispatch(queue, kernel, &launch));
    assert_floats(out, 6, 7, 3, 1, 5, 30.5F, -1, 14);
    launch.arg_count--;
    assert_refused(SHOAL_ERROR_INVALID, "'p.lights' is used, but is not given in full",
                   shoal_dispatch(queue, kernel, &launch));
    assert_refused(SHOAL_ERROR_RANGE, "array of 2",
                   RUN(kernel, FLOATS("lights[2].colour", 1, 2, 3)));
    assert_refused(SHOAL_ERROR_INVALID, "no part '.hue'", RUN(kernel, FLOATS("lights[1].hue", 1)));
    assert_refused(SHOAL_ERROR_INVALID, "takes 3 numbers, but was given 2",
                   RUN(kernel, FLOATS("w", 1, 2)));
    assert_refused(SHOAL_ERROR_INVALID, "mixes types", RUN(kernel, FLOATS("p", 1)));
}

TEST(a_number_of_the_wrong_type_is_refused)
{
    shoal_kernel *kernel =
        make_glsl(HEAD OUT("int") "layout(push_constant) uniform P { int n; int idle; };\n"
                                  "void main() { result[0] = n; }");
    shoal_arg out = shoal_arg_view("result", make_view(SHOAL_I32, 1, NULL));
    assert_refused(SHOAL_ERROR_INVALID, "argument 'n': it is i32, but was given f32",
                   RUN(kernel, out, shoal_arg_f32("n", 1)));
    assert_refused(SHOAL_ERROR_INVALID, "'n' is used", RUN(kernel, out));
    assert_refused(SHOAL_ERROR_INVALID, "twice",
                   RUN(kernel, out, shoal_arg_i32("n", 1), shoal_arg_i32("n", 2)));
    assert_refused(SHOAL_ERROR_INVALID, "not a view",
                   RUN(kernel, out, shoal_arg_view("P", out.view)));
    assert_refused(SHOAL_ERROR_INVALID, "writes to", RUN(kernel, shoal_arg_i32("result", 1)));
    assert_ok(RUN(kernel, out, shoal_arg_i32("n", 1)));
    assert_u32s(out.view, 1);
}

TEST(a_block_takes_raw_bytes_or_a_view)
{
    shoal_kernel *kernel =
        make_glsl(HEAD OUT("float") "layout(binding = 1) uniform P { uint n; float x; } p;\n"
                                    "void main() { result[0] += p.n * p.x; }");
    struct {
        uint32_t n;
        float x;
        char rest[24];
    } block = {3, 1.5F};
    shoal_arg out = shoal_arg_view("result", make_view(SHOAL_F32, 1, NULL));
    shoal_view stored = make_view(SHOAL_BYTES, sizeof block, &block);
    assert_ok(RUN(kernel, out, shoal_arg_raw("p", &block, 8)));
    assert_ok(RUN(kernel, out, shoal_arg_raw("p", &block, 16)));
    assert_ok(RUN(kernel, out, shoal_arg_view("p", stored)));
    assert_refused(SHOAL_ERROR_RANGE, "it needs 8",
                   RUN(kernel, out, shoal_arg_raw("p", &block, 4)));
    assert_refused(SHOAL_ERROR_RANGE, "it has 8", RUN(kernel, out, shoal_arg_raw("p", &block, 32)));
    assert_refused(SHOAL_ERROR_INVALID, "whole block",
                   RUN(kernel, out, shoal_arg_view("x", stored)));
    assert_floats(out.view, 13.5F);
}

TEST(a_raw_block_with_a_wide_vector_may_be_padded_to_32_bytes)
{
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){
        .source = HEAD OUT("float") "layout(binding = 1) uniform P { dvec4 v; double x; } p;\n"
                                    "void main() { result[0] = float(p.v.w + p.x); }",
        .narrow_f64 = !gpu_has(SHOAL_FEATURE_F64)});
    const double block[9] = {0, 1, 2, 3, 4};
    shoal_arg out = shoal_arg_view("result", make_view(SHOAL_F32, 1, NULL));
    assert_refused(SHOAL_ERROR_RANGE, "it has 40", RUN(kernel, out, shoal_arg_raw("p", block, 72)));
    assert_ok(RUN(kernel, out, shoal_arg_raw("p", block, 64)));
    assert_floats(out.view, 7);
}

TEST(a_view_must_suit_its_array)
{
    shoal_kernel *kernel =
        make_glsl(HEAD OUT("float") "layout(binding = 1) buffer In { vec3 points[]; };\n"
                                    "void main() { result[0] = points.length() + points[1].x; }");
    const shoal_layout *points = shoal_kernel_reflection(kernel)->bindings[1].layout->children;
    assert_int_equal(points->stride, 16);
    shoal_view result = make_view(SHOAL_F32, 1, NULL);
    shoal_arg out = shoal_arg_view("result", result);
    shoal_view floats = make_view(SHOAL_F32, 16, NULL);
    assert_refused(SHOAL_ERROR_INVALID, "4 of padding",
                   RUN(kernel, out, shoal_arg_view("points", shoal_slice(floats, 0, 6))));
    assert_refused(SHOAL_ERROR_INVALID, "holds f32",
                   RUN(kernel, out, shoal_arg_view("points", U32S(0, 0, 0, 0))));
    assert_refused(
        SHOAL_ERROR_INVALID, "alignment of",
        RUN(kernel, out,
            shoal_arg_view("points", shoal_slice(shoal_cast(floats, SHOAL_BYTES), 2, 16))));
    out.view.read_only = true;
    assert_refused(SHOAL_ERROR_INVALID, "read-only",
                   RUN(kernel, out, shoal_arg_view("points", floats)));

    out.view.read_only = false;
    assert_ok(RUN(kernel, out, FLOATS("points", 1, 2, 3, 40, 5, 6)));
    assert_floats(result, 42);
    assert_ok(RUN(kernel, out, shoal_arg_view("points", shoal_slice(floats, 0, 0))));
    assert_floats(result, 0);
}

TEST(a_view_past_the_binding_limit_is_refused)
{
    shoal_device *device;
    shoal_buffer *buffer;
    shoal_kernel *kernel;
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_STORAGE_BYTES] = 1024;
    assert_ok(shoal_device_open(&desc, &device));
    assert_ok(shoal_buffer_create(device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 257},
                                  &buffer));
    assert_ok(shoal_kernel_create(device, &(shoal_kernel_desc){.source = ADD_SOURCE}, &kernel));
    shoal_stream *stream = shoal_device_stream(device);
    assert_refused(SHOAL_ERROR_LIMIT, "1028 bytes pass the device's limit of 1024",
                   add(stream, kernel, shoal_buffer_view(buffer), 1));
    assert_refused(SHOAL_ERROR_INVALID, "another device", add(stream, kernel, U32S(1), 1));
    assert_refused(SHOAL_ERROR_INVALID, "another device", add(queue, kernel, U32S(1), 1));
    shoal_device_close(device);
    shoal_kernel_release(kernel);
    shoal_buffer_destroy(buffer);
}

TEST(an_array_of_bindings_is_given_by_element)
{
    shoal_kernel *kernel = make_glsl(
        HEAD OUT("uint") "layout(binding = 1) buffer In { uint v[]; } parts[2];\n"
                         "void main() { result[0] = 10 * parts[0].v[0] + parts[1].v[0]; }");
    shoal_arg out = shoal_arg_view("result", U32S(0));
    assert_refused(SHOAL_ERROR_INVALID, "'parts[0]'",
                   RUN(kernel, out, shoal_arg_view("parts", U32S(1))));
    assert_ok(
        RUN(kernel, out, shoal_arg_view("parts[1]", U32S(2)), shoal_arg_view("parts[0]", U32S(4))));
    assert_u32s(out.view, 42);
}

TEST(resolved_arguments_serve_any_kernel)
{
    shoal_view data = U32S(0);
    shoal_kernel *kernel = make_glsl(ADD_SOURCE);
    shoal_kernel *other = make_glsl(HEAD "layout(binding = 7) buffer D { uint data[]; };\n"
                                         "layout(push_constant) uniform P { uint idle; uint k; };\n"
                                         "void main() { data[0] *= k; }");
    shoal_arg args[] = {shoal_arg_view("data", data), shoal_arg_u32("k", 0)};
    shoal_launch launch = {.threads = {1}, .args = args, .arg_count = 2};
    assert_ok(shoal_kernel_resolve(kernel, args, 2));
    for (args[1].scalar.u32 = 1; args[1].scalar.u32 < 5; args[1].scalar.u32++)
        assert_ok(shoal_dispatch(queue, kernel, &launch));
    assert_ok(shoal_dispatch(queue, other, &launch));
    assert_u32s(data, 50);
    assert_refused(SHOAL_ERROR_INVALID, "'nope'",
                   shoal_kernel_resolve(kernel, (shoal_arg[]){shoal_arg_u32("nope", 1)}, 1));
}

TEST(views_go_by_address_where_the_device_has_addresses)
{
    static const char source[] =
        "#version 450\n#extension GL_EXT_buffer_reference : require\n"
        "layout(local_size_x = 1) in;\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };\n"
        "layout(binding = 0) buffer Table { Cell stored; };\n"
        "layout(push_constant) uniform P { Cell direct; };\n"
        "void main() { direct.value += stored.value; }";
    shoal_view to = shoal_slice(U32S(0, 1), 1, 1);
    shoal_view from = U32S(0);
    uint64_t address;
    if (!gpu_has(SHOAL_FEATURE_BUFFER_ADDRESSES)) {
        shoal_kernel *kernel;
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "buffer_addresses",
                       shoal_view_address(from, &address));
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "buffer_addresses",
                       shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = source}, &kernel));
        return;
    }
    assert_ok(shoal_view_address(from, &address));
    shoal_launch launch = {.threads = {1},
                           .uses = &from,
                           .use_count = 1,
                           SHOAL_ARGS(shoal_arg_view("direct", to),
                                      shoal_arg_view("Table", make_view(SHOAL_U64, 1, &address)))};
    uint64_t before = shoal_stream_get_stats(queue).barriers;
    assert_ok(shoal_fill(queue, from, shoal_u32(41)));
    assert_ok(shoal_dispatch(queue, make_glsl(source), &launch));
    assert_int_equal(shoal_stream_get_stats(queue).barriers - before, 1);
    assert_u32s(to, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(what_is_used_must_be_given_and_the_rest_may_be),
        DEVICE_TEST(an_ambiguous_name_lists_the_choices),
        DEVICE_TEST(values_are_laid_out_as_the_kernel_expects),
        DEVICE_TEST(a_number_of_the_wrong_type_is_refused),
        DEVICE_TEST(a_block_takes_raw_bytes_or_a_view),
        DEVICE_TEST(a_raw_block_with_a_wide_vector_may_be_padded_to_32_bytes),
        DEVICE_TEST(a_view_must_suit_its_array),
        DEVICE_TEST(a_view_past_the_binding_limit_is_refused),
        DEVICE_TEST(an_array_of_bindings_is_given_by_element),
        DEVICE_TEST(resolved_arguments_serve_any_kernel),
        DEVICE_TEST(views_go_by_address_where_the_device_has_addresses),
    };
    return RUN_DEVICE_TESTS(tests);
}
