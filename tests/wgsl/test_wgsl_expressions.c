/* Operators, conversions and built-in functions give the specification's values, both while
 * compiling and at run time. */
#include "support/device.h"
#include "wgsl/run.h"

/* clang-format off */
TEST(integer_operators_wrap_and_truncate)
{
    assert_checks_both_ways("", WGSL(
        check(i(2147483647) + 1 == -2147483648);
        check(u(0) - 1 == 4294967295);
        check(i(65536) * i(65536) == 0);
        check(-i(-2147483648) == -2147483648);
        check(i(-7) / i(2) == -3);
        check(i(-7) % i(2) == -1);
        check(i(7) % i(-2) == 1);
        check(i(-7) % 4 == -3);
        check(u(4294967295) / u(2) == 2147483647);
        check(u(4294967295) % u(10) == 5);
        check(i(-8) >> u(1) == -4);
        check(u(0x80000000) >> u(31) == 1);
        check(i(-1) << u(31) == -2147483648);
        check((1 << u(4)) == 16i);
        check((~u(0xF0) & 0xFF) == 0x0F);
        check((i(12) | 3) == 15 && (i(12) ^ 10) == 6);
        check(i(-1) < 0 && u(0xFFFFFFFF) > 0 && i(3) <= 3 && u(3) >= 3 && i(1) != 2);
        check(i(5)--3 == 8);
        check(2 + i(3) * 4 - 6 / 2 == 11);
        check(all(vec3(i(1), 2, 3) * 2 + 1 == vec3(3, 5, 7)));
        check(all(12 / vec2(u(3), 4) == vec2(4, 3)));
        check(all(vec2(i(-9), 9) % vec2(i(4), -4) == vec2(-1, 1)));
        check(all((vec2(u(1), 3) << vec2(u(4), 1)) == vec2(16, 6)));
    ));
}

TEST(division_and_shifts_are_defined_at_their_edges)
{
    assert_checks(MAIN(
        let least = i(-2147483648);
        check(i(7) / i(0) == 7);
        check(i(-7) % i(0) == 0);
        check(u(7) / u(0) == 7);
        check(u(7) % u(0) == 0);
        check(least / i(-1) == -2147483648);
        check(least % i(-1) == 0);
        check(least / -1 == -2147483648);
        check(least % -1 == 0);
        check(all(vec3(least, 6, 6) / vec3(i(-1), 0, 3) == vec3(-2147483648, 6, 2)));
        check(all(vec2(u(5), 6) % u(0) == vec2(0)));
        check(u(1) << u(33) == 2);
        check(i(-16) >> u(34) == -4);
        check(u(0xFFFFFFFF) << u(4) == 0xFFFFFFF0);
        check(extractBits(u(0xF0000000), u(28), u(20)) == 15);
        check(extractBits(i(-1), u(40), u(4)) == 0);
        check(insertBits(u(0), u(0xFF), u(28), u(8)) == 0xF0000000);
        check(clamp(i(5), i(9), i(2)) == 2);
    ));
}

TEST(floats_bools_and_matrices_compute)
{
    assert_checks_both_ways("", WGSL(
        check(f(1.5) + 2 == 3.5 && f(1.5) * -2 == -3 && -f(2) < 0);
        check(NEAR(f(1) / 3, 0.33333));
        check(NEAR(f(-5.5) % 2, -1.5));
        check(0x1.8p1 == f(3) && .5 == f(5e-1) && 1e2f == f(100.) && 0x.8 == f(0.5));
        check(!b(false) && (b(true) | false) && !(b(true) & false) && b(true) != false);
        check(all(!vec2(b(true), false) == vec2(false, true)));
        let m = mat2x3(f(1), 2, 3, 4, 5, 6);
        let n = mat3x2(vec2(f(1), 0), vec2(0, 1), vec2(2, -1));
        check(all(m * vec2(1, 10) == vec3(41, 52, 63)));
        check(all(vec3(1, 10, 100) * m == vec2(321, 654)));
        check(all((m * n)[2] == vec3(-2, -1, 0)));
        check(all((n * m)[1] == vec2(16, -1)));
        check(all((2 * m + m * 3 - m)[1] == vec3(16, 20, 24)));
        check(all(transpose(m)[2] == vec2(3, 6)));
        check(NEAR(determinant(n * m), 9.0));
        check(NEAR(determinant(mat3x3(f(2), 0, 1, 1, 3, 2, 1, 1, 4)), 18.0));
        check(NEAR(determinant(mat4x4(f(1), 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)), 30.0));
    ));
}

TEST(conversions_saturate_and_bitcasts_keep_bits)
{
    assert_checks_both_ways("", WGSL(
        check(u32(f(3.9)) == 3 && i32(f(-3.9)) == -3);
        check(u32(f(-1)) == 0);
        check(u32(f(1e20)) == 4294967040);
        check(i32(f(1e20)) == 2147483520);
        check(i32(f(-1e20)) == -2147483648);
        check(u32(i(-1)) == 4294967295 && i32(u(4294967295)) == -1);
        check(f32(u(4294967040)) == 4294967040.0 && f32(i(-5)) == -5);
        check(bool(f(0.5)) && !bool(f(-0.0)) && bool(i(-1)) && !bool(u(0)));
        check(u32(b(true)) == 1 && f32(b(true)) == 1 && i32(b(false)) == 0);
        check(all(vec3u(vec3(f(1.5), -2, 1e30)) == vec3(1, 0, 4294967040)));
        check(all(vec2f(vec2(b(true), false)) == vec2(1, 0)));
        check(bitcast<u32>(f(1)) == 0x3F800000 && bitcast<f32>(i(-1082130432)) == -1);
        check(all(bitcast<vec2i>(vec2(u(0xFFFFFFFF), 1)) == vec2(-1, 1)));
        check(bitcast<u32>(4294967295) == u(4294967295));
    ));
}

TEST(composites_are_built_and_taken_apart)
{
    assert_checks_both_ways("struct Pair { a: i32, b: array<vec2f, 2> }", WGSL(
        let v = vec4(vec2(i(1), 2), 3, 4);
        check(all(v.wzy == vec3(4, 3, 2)) && all(v.rrg == vec3(1, 1, 2)) && v.zw.y == 4);
        check(all(vec4(0, v.xyz) == vec4(0, 1, 2, 3)) && all(vec3(u(7)) == vec3u(7, 7, 7)));
        check(v[i(2)] == 3 && v[3] == 4 && vec3(5, 6, 7)[u(1)] == 6);
        let pair = Pair(i(4), array(vec2(f(1), 2), vec2(3, 4)));
        check(pair.a == 4 && pair.b[1].x == 3 && pair.b[u(0)][i(1)] == 2);
        check(array(10, 20, 30)[u(2)] == 30 && array(1, 2.5)[i(0)] == 1f);
        check(array(array(1, 2), array(i(3), 4))[u(1)][u(0)] == 3);
        check(mat2x2(1, 2, 3, 4)[u(1)].x == 3);
        check(Pair().b[u(1)].y == 0 && all(vec3f() == vec3()) && mat2x2f()[1][i(1)] == 0);
    ));
}

TEST(abstract_numbers_are_wide_until_they_are_used)
{
    assert_checks(WGSL(
        const big = 1 << 40;
        const tiny = 1e-300;
        const table = array(1, 2, 3);
        const halves = modf(2.5);
    ) MAIN(
        check(u(big >> 38) == 4 && f(tiny * 1e300) == 1 && f(7 / 2) == 3 && f(7.0 / 2) == 3.5);
        let as_floats: array<f32, 3> = table;
        let as_unsigned: array<u32, 3> = table;
        check(as_floats[u(2)] / 2 == 1.5 && as_unsigned[u(0)] - 2 > 9 && table[u(0)] - 2 < 0);
        let parts = halves;
        check(parts.whole == f(2) && select(1, 2.5, b(true)) == 2.5f && max(1, u(2)) == 2u);
        check(i(-2147483648) < 0 && u(0xFFFFFFFF) == 4294967295);
        const skipped = false && 1 / 0 == 1;
        check(!skipped);
    ));
}

TEST(integer_built_ins_compute)
{
    assert_checks_both_ways("", WGSL(
        check(abs(i(-3)) == 3 && abs(i(-2147483648)) == -2147483648 && abs(u(0xF0000000)) > 0);
        check(sign(i(-9)) == -1 && sign(i(0)) == 0 && sign(i(9)) == 1);
        check(clamp(i(-9), -1, 1) == -1 && clamp(i(-9), -2, 1) == -2 && clamp(i(9), -1, 2) == 2);
        check(all(clamp(vec3(i(-9), i(0), i(9)), vec3(-1), vec3(1)) == vec3(-1, 0, 1)));
        check(all(clamp(vec2(i(0), i(-9)), vec2(-1, -2), vec2(1)) == vec2(0, -2)));
        check(min(i(-1), 1) == -1 && min(u(0xFFFFFFFF), 1) == 1 && max(i(-1), 1) == 1);
        check(clamp(i(-9), -2, 3) == -2 && clamp(u(9), u(2), 3) == 3 && clamp(u(2), 1, 3) == 2);
        check(dot(vec3(i(1), -2, 3), vec3(4, 5, 6)) == 12 && dot(vec2(u(2), 3), vec2(4, 5)) == 23);
        check(all(countLeadingZeros(vec3(u(0), 1, 0x80000000)) == vec3(32, 31, 0)));
        check(all(countLeadingZeros(vec2(i(-1), 256)) == vec2(0, 23)));
        check(all(countTrailingZeros(vec3(i(0), 8, -2147483648)) == vec3(32, 3, 31)));
        check(countOneBits(i(-1)) == 32 && countOneBits(u(0x101)) == 2);
        check(all(firstLeadingBit(vec4(i(0), -1, -5, 16)) == vec4(-1, -1, 2, 4)));
        check(all(firstLeadingBit(vec2(u(0), 0xFFFFFFFF)) == vec2(0xFFFFFFFF, 31)));
        check(all(firstTrailingBit(vec2(i(0), 12)) == vec2(-1, 2)));
        check(reverseBits(u(3)) == 0xC0000000 && reverseBits(i(1)) == -2147483648);
        check(extractBits(u(0xABCD), 4, 8) == 0xBC && extractBits(i(0xABCD), 4, 8) == -68);
        check(extractBits(i(-1), u(3), 0) == 0 && extractBits(i(-5), 0, u(32)) == -5);
        check(insertBits(u(0xFFFF), 0x12, 4, u(8)) == 0xF12F && insertBits(i(1), -7, 0, 32) == -7);
        check(all(select(vec2(1, 2), vec2(3, 4), vec2(b(true), false)) == vec2(3, 2)));
        check(all(select(vec2(1, 2), vec2(3, 4), b(true)) == vec2(3, 4)));
        check(any(vec3(b(false), false, true)) && !all(vec2(b(true), false)) && all(b(true)));
    ));
}

TEST(float_built_ins_compute)
{
    assert_checks_both_ways("", WGSL(
        let x = f(0.5);
        check(NEAR(vec3(sin(x), cos(x), tan(x)), vec3(0.479426, 0.877583, 0.546302)));
        check(NEAR(vec3(asin(x), acos(x), atan(x)), vec3(0.523599, 1.047198, 0.463648)));
        check(NEAR(vec3(sinh(x), cosh(x), tanh(x)), vec3(0.521095, 1.127626, 0.462117)));
        check(NEAR(vec3(asinh(x), acosh(x + 1), atanh(x)), vec3(0.481212, 0.962424, 0.549306)));
        check(NEAR(vec4(exp(x), exp2(x), log(x), log2(x)), vec4(1.648721, 1.414214, -0.693147, -1)));
        check(NEAR(vec3(sqrt(x), inverseSqrt(x), pow(x, 3)), vec3(0.707107, 1.414214, 0.125)));
        check(NEAR(vec3(atan2(x, -1), degrees(x), radians(x * 360)), vec3(2.677945, 28.64789, 3.141593)));
        let v = vec4(f(-2.5), -0.25, 1.5, 3.5);
        check(all(floor(v) == vec4(-3, -1, 1, 3)) && all(ceil(v) == vec4(-2, 0, 2, 4)));
        check(all(round(v) == vec4(-2, 0, 2, 4)) && all(trunc(v) == vec4(-2, 0, 1, 3)));
        check(all(fract(v) == vec4(0.5, 0.75, 0.5, 0.5)) && all(sign(v) == vec4(-1, -1, 1, 1)));
        check(all(abs(v.xz) == vec2(2.5, 1.5)) && all(saturate(v.yz * x) == vec2(0, 0.75)));
        check(all(step(vec4(1.5), v) == vec4(0, 0, 1, 1)) && fma(x, 4, 1) == 3);
        check(min(x, -1) == -1 && max(x, -1) == 0.5 && clamp(x, 1, 2) == 1 && clamp(3, x, 2) == 2);
        check(mix(2, 4, x) == 3 && all(mix(vec2(0, 8), vec2(4, 0), x * x) == vec2(1, 6)));
        check(all(mix(vec2(0, 8), vec2(4, 0), vec2(x, 1)) == vec2(2, 0)));
        check(NEAR(vec2(smoothstep(0, 2, x), smoothstep(2, 0, x)), vec2(0.15625, 0.84375)));
        check(ldexp(x, 4) == 8 && all(ldexp(vec2(1.5), vec2(i(-1), 2)) == vec2(0.75, 6)));
        check(frexp(f(12)).fract == 0.75 && all(frexp(v).exp == vec4(2, -1, 1, 2)));
        check(modf(f(-2.5)).fract == -0.5 && all(modf(v).whole == vec4(-2, 0, 1, 3)));
        check(quantizeToF16(f(1.0001)) == 1 && quantizeToF16(f(-65504)) == -65504);
    ));
}

TEST(geometric_built_ins_compute)
{
    assert_checks_both_ways("", WGSL(
        let v = vec3(f(2), 3, 6);
        let up = vec3(f(0), 1, 0);
        check(NEAR(vec3(length(v), length(f(-3)), distance(v, vec3(2, 0, 2))), vec3(7.0, 3, 5)));
        check(NEAR(normalize(v) * 7, v) && dot(v, vec3(1, 10, 100)) == 632);
        check(all(cross(v, up) == vec3(-6, 0, 2)));
        check(all(reflect(v, up) == vec3(2, -3, 6)));
        check(all(faceForward(v, up, up) == -v) && all(faceForward(v, up, -up) == v));
        check(NEAR(refract(vec3(0.6, -0.8, 0), up, 0.5), vec3(0.3, -0.953939, 0)));
        check(all(refract(vec3(0.8, -0.6, 0), up, 2) == vec3(0)));
    ));
}

TEST(packing_built_ins_compute)
{
    assert_checks_both_ways("", WGSL(
        check(pack4x8unorm(vec4(f(0), 1, 0.2, 7)) == 0xFF33FF00);
        check(pack4x8snorm(vec4(f(-1), 1, 0, -7)) == 0x81007F81);
        check(pack2x16unorm(vec2(f(1), 0.2)) == 0x3333FFFF);
        check(pack2x16snorm(vec2(f(-1), 1)) == 0x7FFF8001);
        check(pack2x16float(vec2(f(1), -2.5)) == 0xC1003C00);
        check(NEAR(unpack4x8unorm(u(0xFF33FF00)), vec4(0, 1, 0.2, 1)));
        check(NEAR(unpack4x8snorm(u(0x80007F81)), vec4(-1.0, 1, 0, -1)));
        check(NEAR(unpack2x16unorm(u(0x3333FFFF)), vec2(1, 0.2)));
        check(NEAR(unpack2x16snorm(u(0x7FFF8000)), vec2(-1.0, 1)));
        check(all(unpack2x16float(u(0xC1003C00)) == vec2(1, -2.5)));
        check(pack4xI8(vec4(i(-1), 2, 0x103, -128)) == 0x800302FF);
        check(pack4xU8(vec4(u(0x101), 2, 3, 0x1FF)) == 0xFF030201);
        check(pack4xI8Clamp(vec4(i(-999), 999, -2, 2)) == 0x02FE7F80);
        check(pack4xU8Clamp(vec4(u(999), 1, 0xFFFFFFFF, 0)) == 0x00FF01FF);
        check(all(unpack4xI8(u(0x800302FF)) == vec4(-1, 2, 3, -128)));
        check(all(unpack4xU8(u(0x800302FF)) == vec4(255, 2, 3, 128)));
        check(dot4U8Packed(u(0xFF010203), 0x02040506) == 542);
        check(dot4I8Packed(u(0xFF010203), 0x02040506) == 30);
    ));
}

TEST(f16_computes_or_is_refused_by_name)
{
    if (!has_feature_or_refuses(SHOAL_FEATURE_F16, "enable f16;" MAIN(var x = 1h;)))
        return;
    assert_checks_both_ways("enable f16;", WGSL(
        let h = f16(f(1.5));
        check(h * 2 + 0.25h == 3.25 && f32(-h) == -1.5 && i32(h * 3) == 4 && u32(-h) == 0);
        check(f16(u(2048)) == 2048 && f32(65504h) == 65504 && 0x1p-24h > 0);
        check(all(bitcast<vec2h>(u(0xC1003C00)) == vec2(1, -2.5)));
        check(all(bitcast<vec2u>(vec4(h, 0, -2, 1)) == vec2(0x3E00, 0x3C00C000)));
        check(bitcast<u32>(vec2(1, -2.5)) == u(0xC1003C00) && bitcast<f16>(1.5) == h);
        check(dot(vec2(h, 2), vec2h(2, 3)) == 9 && floor(h) == 1 && max(h, 7) == 7);
        check(all(mat2x2f(mat2x2(h, 0, 0, 2)) * vec2(2, 2) == vec2(3, 4)));
    ));
}

TEST(i64_and_u64_compute_or_are_refused_by_name)
{
    if (!has_feature_or_refuses(SHOAL_FEATURE_I64, MAIN(var x = 1li;)))
        return;
    assert_checks_both_ways("", WGSL(
        let big = u64(u(0xFFFFFFFF));
        let minus = i64(i(-7));
        check(big * big == 18446744065119617025lu && big + 1 == 0x100000000);
        check(minus / 2 == -3 && minus % 2 == -1 && minus >> 1 == -4 && abs(minus) == 7li);
        check((big << 32) >> u(60) == 15 && u32(big + 3) == 2 && i32(minus) == -7);
        check(u64(i(-1)) == 18446744073709551615lu && i64(u(0xFFFFFFFF)) == 4294967295);
        check(f32(minus) == -7 && u64(f(-1)) == 0 && i64(f(1e30)) == 9223371487098961920);
        check(all(bitcast<vec2u>(big + 3) == vec2(2, 1)) && max(big << 32, 1) > big);
    ));
}

TEST(f64_computes_or_is_refused_by_name)
{
    if (!has_feature_or_refuses(SHOAL_FEATURE_F64, MAIN(var x = 1.0lf;)))
        return;
    assert_checks_both_ways("", WGSL(
        let one = f64(f(1));
        check(one + 1e-12 > 1 && f32(one + 1e-12) == 1 && one * 1e300 == 1e300lf);
        check(i32(one * 1e20) == 2147483647 && u32(one * 4294967295.0) == 4294967295);
        check(floor(one * 2.5) == 2 && dot(vec2(one, 2), vec2(3, 4)) == 11);
    ));
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(integer_operators_wrap_and_truncate),
        DEVICE_TEST(division_and_shifts_are_defined_at_their_edges),
        DEVICE_TEST(floats_bools_and_matrices_compute),
        DEVICE_TEST(conversions_saturate_and_bitcasts_keep_bits),
        DEVICE_TEST(composites_are_built_and_taken_apart),
        DEVICE_TEST(abstract_numbers_are_wide_until_they_are_used),
        DEVICE_TEST(integer_built_ins_compute),
        DEVICE_TEST(float_built_ins_compute),
        DEVICE_TEST(geometric_built_ins_compute),
        DEVICE_TEST(packing_built_ins_compute),
        DEVICE_TEST(f16_computes_or_is_refused_by_name),
        DEVICE_TEST(i64_and_u64_compute_or_are_refused_by_name),
        DEVICE_TEST(f64_computes_or_is_refused_by_name),
    };
    return RUN_DEVICE_TESTS(tests);
}
