/* Kernels with f64, computed in f32. The host's own conversions are the reference. */
#include "spirv/modules.h"
#include "support/device.h"

#include <float.h>
#include <math.h>

static shoal_kernel *make_narrowed(const char *source)
{
    return make_kernel(&(shoal_kernel_desc){.source = source, .narrow_f64 = true});
}

static double from_bits(uint64_t bits)
{
    return (shoal_scalar){.u64 = bits}.f64;
}

/* The edges of f32, each with its neighbours, and then ties and random values of every size. */
static void fill_awkward(double *values, size_t count)
{
    static const double edges[] = {0,       0x1p-150, 0x1p-149,       0x1.8p-149,   0x1.fffffep-127,
                                   FLT_MIN, 1,        0x1.000001p0,   0x1.000003p0, 0x1.ffffffp0,
                                   FLT_MAX, 0x1p128,  0x1.ffffffp127, DBL_MIN,      DBL_MAX,
                                   INFINITY};
    size_t i = 0;
    for (; i < 3 * LENGTH(edges); i++)
        values[i] = from_bits(shoal_f64(edges[i / 3]).u64 + i % 3 - 1);
    for (uint64_t seed = 1; i < count; i++) {
        uint64_t exponent =
            i % 8 ? 1023 - 155 + random_below(&seed, 290) : random_below(&seed, 2048);
        uint64_t bits = (random_next(&seed) & 0x800fffffffffffff) | exponent << 52;
        values[i] = from_bits(i % 2 ? bits : bits & UINT64_MAX << random_below(&seed, 53));
    }
}

TEST(values_round_to_nearest_even_and_come_back_exactly)
{
    enum { COUNT = 1 << 15 };
    static double values[COUNT];
    fill_awkward(values, COUNT);
    shoal_view wide = make_view(SHOAL_F64, COUNT, values);
    shoal_view narrow = make_view(SHOAL_F32, COUNT, NULL);
    shoal_kernel *kernel = make_narrowed(GLSL("") "layout(local_size_x = 64) in;\n"
                                                  "layout(binding = 0) buffer D { double d[]; }; "
                                                  "layout(binding = 1) buffer F { float f[]; };\n"
                                                  "void main() { uint i = gl_GlobalInvocationID.x; "
                                                  "double x = d[i]; f[i] = float(x); d[i] = x; }");
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {COUNT},
                        SHOAL_ARGS(shoal_arg_view("d", wide), shoal_arg_view("f", narrow))}));
    const float *floats = read_view(narrow);
    const double *doubles = read_view(wide);
    for (size_t i = 0; i < COUNT; i++) {
        float expected = (float)values[i];
        bool right = isnan(expected) ? isnan(floats[i]) && isnan(doubles[i])
                                     : shoal_f32(floats[i]).u32 == shoal_f32(expected).u32 &&
                                           shoal_f64(doubles[i]).u64 == shoal_f64(expected).u64;
        if (!right)
            fail_msg("%a became %a and %a, not %a", values[i], floats[i], doubles[i], expected);
    }
}

TEST(vectors_matrices_and_structs_keep_their_places)
{
    shoal_kernel *kernel = make_narrowed(GLSL(
        ONE_THREAD) "struct S { dvec3 v; double w; dmat2 m; };\n"
                    "layout(binding = 0) uniform U { dvec3 p; double q; layout(row_major) dmat2x3 "
                    "r; double a[2]; };\n"
                    "layout(binding = 1) buffer B { S s[]; };\n"
                    "layout(push_constant) uniform P { dvec2 k; int one; };\n"
                    "layout(constant_id = 0) const double HALF = 0.5;\n"
                    "void main() {\n"
                    "  S t = s[0]; t.v += p * q; t.w = a[one] + k[one] + HALF; s[1] = t;\n"
                    "  s[0].v = r[one]; s[0].m[one][one - 1] = r[0][one + 1]; s[0].v[one] += "
                    "s.length();\n"
                    "  s[0].v[one + 2] = -1; s[2].w = -1; s[1].m[0].x = s[0].v[one + 2] + s[2].w;\n"
                    "}");
    shoal_view view = make_view(SHOAL_F64, 16, (double[16]){1, 2, 3, 4, 5, 6, 7, 8});
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){
            .threads = {1},
            SHOAL_ARGS(shoal_arg_view("s", view), shoal_arg_f64("q", 10), shoal_arg_i32("one", 1),
                       shoal_arg_values("p", SHOAL_F64, (double[]){1, 2, 3}, 3),
                       shoal_arg_values("r", SHOAL_F64, (double[]){21, 22, 23, 24, 25, 26}, 6),
                       shoal_arg_values("a", SHOAL_F64, (double[]){100, 200}, 2),
                       shoal_arg_values("k", SHOAL_F64, (double[]){1000, 2000}, 2))}));
    const double expected[] = {24, 27, 26, 4, 5, 6, 23, 8, 11, 22, 33, 2200.5, 0, 6, 7, 8};
    assert_view(view, expected, sizeof expected);
}

TEST(padding_between_and_after_values_is_left_alone)
{
    shoal_kernel *kernel = make_narrowed(GLSL(
        ONE_THREAD) "struct S { double a; dvec4 b; double c; };\n"
                    "layout(binding = 0) buffer B { dvec3 v[2]; S s[]; };\n"
                    "void main() { v[1] = dvec3(1, 2, 3); s[1] = S(4, dvec4(5), s.length()); }");
    double values[32];
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = 0.1;
    shoal_view view = make_view(SHOAL_F64, LENGTH(values), values);
    assert_ok(shoal_dispatch(
        queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_view("B", view))}));
    memcpy(&values[4], (double[]){1, 2, 3}, 3 * sizeof(double));
    memcpy(&values[20], (double[]){4, 0.1, 0.1, 0.1, 5, 5, 5, 5, 2}, 9 * sizeof(double));
    assert_view(view, values, sizeof values);
}

TEST(the_bits_of_a_narrowed_value_are_those_of_an_f64)
{
    shoal_kernel *kernel = make_narrowed(
        GLSL(ONE_THREAD) "layout(binding = 0) buffer B { uvec2 bits; };\n"
                         "void main() { bits = unpackDouble2x32(packDouble2x32(bits) * 2); }");
    shoal_view bits = U32S(0, 0x3ff80000);
    assert_ok(shoal_dispatch(
        queue, kernel, &(shoal_launch){.threads = {1}, SHOAL_ARGS(shoal_arg_view("B", bits))}));
    assert_u32s(bits, 0, 0x40080000);
}

TEST(wgsl_is_narrowed_too)
{
    shoal_kernel *kernel = make_narrowed(
        "struct Body { at: vec2<f64>, mass: f64, charge: f64 }\n"
        "@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;\n"
        "@group(0) @binding(1) var<uniform> step: f64;\n"
        "@compute @workgroup_size(1) fn main() {\n"
        "  var body = bodies[0]; body.at *= step; body.mass = sqrt(body.mass); bodies[0] = body;\n"
        "}");
    shoal_view view = make_view(SHOAL_F64, 4, (double[]){1, 2, 16, 0.1});
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {1},
                        SHOAL_ARGS(shoal_arg_view("bodies", view), shoal_arg_f64("step", 3))}));
    const double *got = read_view(view);
    assert_true(got[0] == 3 && got[1] == 6 && fabs(got[2] - 4) < 1e-5 && got[3] == 0.1F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(values_round_to_nearest_even_and_come_back_exactly),
        DEVICE_TEST(vectors_matrices_and_structs_keep_their_places),
        DEVICE_TEST(padding_between_and_after_values_is_left_alone),
        DEVICE_TEST(the_bits_of_a_narrowed_value_are_those_of_an_f64),
        DEVICE_TEST(wgsl_is_narrowed_too),
    };
    return RUN_DEVICE_TESTS(tests);
}
