/* What the specification forbids is refused, with a message that says why and where. */
#include "wgsl/source.h"

#define ASSERT_REJECTED(...)                       \
    do {                                           \
        const refusal cases[] = {__VA_ARGS__};     \
        assert_all_rejected(cases, LENGTH(cases)); \
    } while (0)

#define BOUND "@group(0) @binding(0) "

TEST(a_message_has_the_place_the_line_and_the_types)
{
    shoal_module *module;
    assert_refused(SHOAL_ERROR_COMPILE,
                   "k.wgsl:3:13: error: operator `+` does not take u32 and vec2<f32>\n",
                   try_wgsl("@compute @workgroup_size(1)\r\nfn main() {\r\n"
                            "    let é = 1u + vec2f();\r\n}",
                            &module));
    assert_contains(shoal_last_error(), "    let é = 1u + vec2f();\n");
    assert_contains(shoal_last_error(), "            ^");
}

/* clang-format off */
TEST(an_unknown_name_suggests_the_nearest)
{
    ASSERT_REJECTED(
        {MAIN(let length_x = 1; { _ = lenght_x; }), "did you mean `length_x`?"},
        {MAIN(_ = helpr();) "fn helper() -> i32 { return 1; }", "did you mean `helper`?"},
        {MAIN(workgroupbarrier();), "did you mean `workgroupBarrier`?"},
        {MAIN(var x: vec3ff;), "did you mean `vec3f`?"},
        {"struct S { colour: f32 }" MAIN(_ = S().color;), "did you mean `colour`?"},
        {"@compute @workgroupsize(1) fn main() {}", "did you mean `workgroup_size`?"},
        {"@compute @workgroup_size(1) fn main(@builtin(global_invocation) id: vec3u) {}",
         "did you mean `global_invocation_id`?"},
        {MAIN({ let gone = 1; } _ = gone;), "unknown name `gone`"});
}

TEST(malformed_text_is_refused)
{
    ASSERT_REJECTED(
        {" ", "no compute entry point"},
        {"/* /* */", "never closed"},
        {MAIN(let x = $;), "unexpected character `$`"},
        {"const \xE9 = 1;", "not valid UTF-8"},
        {"const x\xC2\xA0= 1;", "U+00A0"},
        {MAIN(let x = 012;), "cannot start with 0"},
        {MAIN(let x = 2147483648i;), "cannot be represented as i32"},
        {MAIN(let x = 9223372036854775808;), "cannot be represented"},
        {MAIN(let x = 1e39f;), "cannot be represented as f32"},
        {MAIN(let x = 0x1.00000001p0f;), "cannot be represented as f32"},
        {MAIN(let x = 1h;), "enable f16"},
        {MAIN(let class = 1;), "reserved word"},
        {MAIN(let __x = 1;), "reserved word"},
        {MAIN(let x = 1 let y = 2;), "expected `;`"},
        {"fn f() {", "the text ends"},
        {MAIN(let x = 1 & 2 | 3;), "`|` cannot follow `&`"},
        {MAIN(let x = 1 + 2 << 3;), "`<<` cannot follow `+`"},
        {MAIN(let x = true && true || true;), "`||` cannot follow `&&`"},
        {MAIN(let x = 1 < 2 < 3;), "`<` cannot follow `<`"},
        {MAIN(var x: array<i32, 4;), "no matching `>`"},
        {MAIN(1 + 2;), "expected a statement"},
        {"let x = 1;" MAIN(), "use `const`"},
        {"const x = 1; enable f16;" MAIN(), "before all declarations"},
        {"enable teleportation;" MAIN(), "not a supported extension"},
        {"requires teleportation;" MAIN(), "not a supported language extension"},
        {"diagnostic(off, a.b); diagnostic(info, a.b);" MAIN(), "another severity"},
        {"@group(0) @group(0) var<private> x: i32;" MAIN(), "given twice"},
        {"@id(0) const x = 1;" MAIN(), "@id does not apply"});
}

TEST(wrong_declarations_are_refused)
{
    ASSERT_REJECTED(
        {"const a = 1; fn a() {}" MAIN(), "already declared"},
        {"fn f(a: i32) { let a = 1; }" MAIN(), "already declared"},
        {"const a = b; const b = a;" MAIN(), "depends on itself"},
        {"struct S { next: array<S, 2> }" MAIN(), "depends on itself"},
        {"fn f() { g(); } fn g() { f(); }" MAIN(), "is recursive"},
        {"struct S {}" MAIN(), "at least one member"},
        {"struct S { a: i32, a: i32 }" MAIN(), "two members"},
        {"struct S { a: array<i32>, b: i32 }" MAIN(), "only the last member"},
        {"struct S { @align(12) a: i32 }" MAIN(), "power of two"},
        {"struct S { @size(8) a: vec3f }" MAIN(), "at least 12"},
        {"var x: i32;" MAIN(), "needs an address space"},
        {"var<storage> x: i32;" MAIN(), "@group and @binding"},
        {BOUND "var<storage> x: bool;" MAIN(), "bool cannot be shared"},
        {BOUND "var<storage> x: atomic<u32>;" MAIN(), "atomics need"},
        {BOUND "var<storage, write> x: u32;" MAIN(), "`read` or `read_write`"},
        {BOUND "var<uniform> x: array<vec4f>;" MAIN(), "only storage"},
        {"var<workgroup> x = 1;" MAIN(), "cannot have an initializer"},
        {"var<private, read_write> x: i32;" MAIN(), "takes an access mode"},
        {MAIN(var<private> x: i32;), "at module scope"},
        {MAIN(var x;), "needs a type or an initializer"},
        {MAIN(var x: array<i32, 0>;), "greater than 0"},
        {MAIN(let n = 2; var x: array<i32, n>;), "must be a const-expression"},
        {"override n = 2;" MAIN(var x: array<i32, n>;), "only workgroup memory"},
        {"override n = 2; const m = n;" MAIN(), "must be a const-expression"},
        {"override n = vec2(1);" MAIN(), "must be a scalar"},
        {"@id(1) override a = 1; @id(1) override b = 1;" MAIN(), "already has this id"},
        {"var<private> a = 1; var<private> b = a;" MAIN(), "must be a const-expression"},
        {"fn f() -> ptr<function, i32> {}" MAIN(), "cannot return"},
        {"fn f(a: atomic<i32>) {}" MAIN(), "cannot be passed by value"},
        {MAIN(var m: mat2x2<i32>;), "cannot hold i32"},
        {MAIN(var v: vec3;), "takes 1 template argument"},
        {MAIN(var x: i32; var y: x;), "a variable, not a type"},
        {"const_assert 1 > 2;" MAIN(), "assertion is false"});
}

TEST(wrong_entry_points_are_refused)
{
    ASSERT_REJECTED(
        {"@compute fn main() {}", "needs @workgroup_size"},
        {"@compute @workgroup_size(0) fn main() {}", "greater than 0"},
        {"@compute @workgroup_size(1.5) fn main() {}", "must be i32 or u32"},
        {"@compute @workgroup_size(1) fn main(x: u32) {}", "needs @builtin"},
        {"@compute @workgroup_size(1) fn main(@builtin(workgroup_id) x: u32) {}", "must be vec3<u32>"},
        {"@compute @workgroup_size(1) fn main(@builtin(position) x: vec4f) {}", "of compute shaders"},
        {"@compute @workgroup_size(1) fn main() -> u32 { return 1; }", "returns nothing"},
        {"fn f(@builtin(workgroup_id) x: vec3u) {}" MAIN(), "only to an entry point"},
        {"fn f() { main(); }" MAIN(), "cannot be called"},
        {"fn f() { discard; }" MAIN(f();), "only for fragment shaders"},
        {MAIN(_ = dpdx(1.0);), "only for fragment shaders"},
        {BOUND "var<uniform> a: u32;" BOUND "var<uniform> b: u32;" MAIN(_ = a + b;), "same binding"},
        {"var<immediate> a: u32; var<immediate> b: u32;" MAIN(_ = a + b;), "both immediates"});
}

TEST(ill_typed_expressions_are_refused)
{
    ASSERT_REJECTED(
        {MAIN(_ = 1i + 1u;), "`+` does not take i32 and u32"},
        {MAIN(_ = 1i * 1.5;), "`*` does not take i32 and abstract-float"},
        {MAIN(_ = vec2(1) < 1;), "`<` does not take"},
        {MAIN(_ = vec2f() + vec3f();), "vec2<f32> and vec3<f32>"},
        {MAIN(_ = mat2x3f() * vec3f();), "mat2x3<f32> and vec3<f32>"},
        {MAIN(_ = true ^ true;), "`^` does not take bool"},
        {MAIN(_ = 1 << 1i;), "`<<` does not take"},
        {MAIN(_ = -1u;), "`-` does not take u32"},
        {MAIN(_ = 1 && true;), "takes bool"},
        {MAIN(let x: u32 = 1i;), "of type u32, with i32"},
        {MAIN(_ = vec3f(1, 2);), "vec3<f32> cannot be made from"},
        {MAIN(_ = vec2f(1u, 2u);), "cannot be made from (u32, u32)"},
        {MAIN(_ = mat2x2(vec2f(), 1, 2);), "cannot be made from"},
        {MAIN(_ = array(1, true);), "argument 2 of `array`"},
        {MAIN(_ = array<i32, 2>(1);), "takes 2 arguments"},
        {MAIN(_ = vec2f().z;), "no components `z`"},
        {MAIN(_ = vec4f().xg;), "no components `xg`"},
        {MAIN(let x = 1; _ = x[0];), "cannot index i32"},
        {MAIN(_ = vec2f()[1.0];), "must be i32 or u32"},
        {MAIN(_ = sqrt(1u);), "sqrt() does not take (u32); it takes (T)"},
        {MAIN(_ = max(1i, 1u);), "max() does not take (i32, u32)"},
        {MAIN(_ = cross(vec2f(), vec2f());), "cross() does not take"},
        {MAIN(_ = bitcast<vec2u>(1u);), "cannot bitcast u32 to vec2<u32>"},
        {MAIN(_ = f32;), "a type, not a value"},
        {MAIN(let x = 1; _ = x();), "cannot be called"},
        {"fn f(a: f32) {}" MAIN(f(1u);), "argument 1 of `f` must be f32, but is u32"},
        {"fn f() {}" MAIN(let x = f();), "returns no value"},
        {"@must_use fn f() -> i32 { return 1; }" MAIN(f();), "must be used"},
        {MAIN(abs(1);), "must be used"},
        {"var<workgroup> a: atomic<u32>;" MAIN(_ = a;), "use atomicLoad"},
        {"var<workgroup> a: u32;" MAIN(atomicAdd(&a, 1);), "a pointer to atomic"},
        {MAIN(let x = 1; _ = &x;), "cannot take the address"},
        {MAIN(var v: vec2f; _ = &v.x;), "vector's component"},
        {MAIN(let x = 1; _ = *x;), "not a pointer"},
        {BOUND "var t: texture_2d<f32>;" MAIN(_ = textureLoad(t, vec2(0));), "does not take"},
        {BOUND "var t: texture_storage_2d<r32uint, write>;" MAIN(_ = textureLoad(t, vec2(0));),
         "texture_storage_2d<r32uint, write>"},
        {"var<workgroup> b: buffer<16>;" MAIN(_ = bufferView<vec4f>(&b, 16);), "past the end"},
        {"var<workgroup> b: buffer<16>;" MAIN(_ = bufferView<u32>(&b, 2);), "multiple of 4"});
}

TEST(constants_with_no_value_are_refused)
{
    ASSERT_REJECTED(
        {MAIN(var x = 1; _ = x / 0;), "division by zero"},
        {MAIN(var x = vec2(1); x %= vec2(1, 0);), "division by zero"},
        {"override d = 0;" MAIN(var x = 1; x /= d;), "division by zero"},
        {MAIN(_ = i32(-2147483648) / -1;), "cannot be represented as i32"},
        {MAIN(_ = 9223372036854775807 + 1;), "cannot be represented as abstract-int"},
        {MAIN(let x = 2147483648;), "2147483648 cannot be represented as i32"},
        {MAIN(_ = u32(-1);), "-1 cannot be represented as u32"},
        {MAIN(_ = 1e38f * 10;), "cannot be represented as f32"},
        {MAIN(_ = sqrt(-1.0);), "cannot be represented"},
        {MAIN(_ = bitcast<f32>(0x7F800000u);), "cannot be represented as f32"},
        {MAIN(_ = pack2x16float(vec2(1e5, 0));), "cannot be represented as f16"},
        {MAIN(var x = 1; _ = x << 32;), "cannot shift i32 by 32"},
        {MAIN(_ = 1i << 31;), "cannot be represented as i32"},
        {MAIN(var a: array<i32, 2>; a[2] = 1;), "index 2 is out of range for array<i32, 2>"},
        {MAIN(_ = vec2(1)[-1];), "index -1 is out of range"},
        {MAIN(var x = 1; _ = clamp(x, 2, 1);), "low limit is above"},
        {MAIN(var x = 1; _ = extractBits(x, 30, 3);), "past 32 bits"},
        {MAIN(var x = 1f; _ = ldexp(x, 129);), "out of range"});
}

TEST(constants_do_not_depend_on_the_hosts_fused_multiply_add)
{
    assert_compiles("const v = vec3(0.1, 0.7, 1.3); const_assert all(cross(v, v) == vec3(0));"
                    "const_assert determinant(mat2x2(v.xy, v.xy)) == 0;" MAIN());
}

TEST(wrong_statements_are_refused)
{
    ASSERT_REJECTED(
        {MAIN(let x = 1; x = 2;), "cannot assign to `x`: it is a `let`"},
        {"fn f(v: vec2f) { v.x = 1; }" MAIN(), "it is a parameter"},
        {BOUND "var<storage> s: u32;" MAIN(s = 1;), "`s`: it is read-only"},
        {MAIN(var x = 1; x = 1.5;), "must be i32, but is abstract-float"},
        {MAIN(var x = 1f; x += vec2f();), "must be f32, but is vec2<f32>"},
        {MAIN(var x = 1f; x++;), "take an integer"},
        {MAIN(var v: vec3f; v.xx = vec2f();), "one component twice"},
        {MAIN(if 1 {}), "must be bool"},
        {MAIN(switch 1 { case 1 {} }), "exactly one `default`"},
        {MAIN(switch 1 { case 1, 1 {} default {} }), "already a case for 1"},
        {MAIN(switch 1u { case 1i {} default {} }), "must be u32, but is i32"},
        {MAIN(switch 1.5 { default {} }), "takes i32 or u32"},
        {MAIN(break;), "outside any loop or switch"},
        {MAIN(switch 1 { default { continue; } }), "outside any loop"},
        {MAIN(loop {}), "can never end"},
        {MAIN(loop { continuing { break; } }), "use `break if`"},
        {MAIN(loop { break; continuing { return; } }), "`return` cannot be"},
        {MAIN(loop { if true { continue; } let x = true; continuing { break if x; } }), "can skip"},
        {MAIN(while true { break if true; }), "last statement of a `continuing`"},
        {"fn f() -> i32 { if true { return 1; } }" MAIN(), "can end without returning i32"},
        {"fn f() -> i32 { return; }" MAIN(), "returns i32"},
        {MAIN(return 1;), "returns no value"});
}

TEST(aliased_writes_are_refused_and_aliased_reads_are_not)
{
    ASSERT_REJECTED(
        {"fn f(a: ptr<function, i32>, b: ptr<function, i32>) { *a = *b; }"
         MAIN(var x: array<i32, 2>; f(&x[0], &x[1]);), "`f` also reaches `x`"},
        {"var<private> g: i32; fn deep() { g = 1; } fn f(a: ptr<private, i32>) { _ = *a; deep(); }"
         MAIN(f(&g);), "`f` also reaches `g`"},
        {"var<private> g: i32; fn put(a: ptr<private, i32>) { *a = 1; }"
         "fn f(a: ptr<private, i32>) { put(a); _ = g; }" MAIN(let p = &g; f(p);), "also reaches `g`"});
    assert_compiles("var<private> g: i32;"
                    "fn f(a: ptr<private, i32>, b: ptr<private, i32>) -> i32 { return *a + *b + g; }"
                    MAIN(g = f(&g, &g);));
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_has_the_place_the_line_and_the_types),
        cmocka_unit_test(an_unknown_name_suggests_the_nearest),
        cmocka_unit_test(malformed_text_is_refused),
        cmocka_unit_test(wrong_declarations_are_refused),
        cmocka_unit_test(wrong_entry_points_are_refused),
        cmocka_unit_test(ill_typed_expressions_are_refused),
        cmocka_unit_test(constants_with_no_value_are_refused),
        cmocka_unit_test(constants_do_not_depend_on_the_hosts_fused_multiply_add),
        cmocka_unit_test(wrong_statements_are_refused),
        cmocka_unit_test(aliased_writes_are_refused_and_aliased_reads_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
