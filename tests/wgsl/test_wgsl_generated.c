/* Random well-typed programs. Each value is written twice, as a constant and as code that runs, and
 * the two must agree. SHOAL_TEST_PROGRAMS asks for more programs than the usual few.
 *
 * Floats are small multiples of a sixteenth, so every operation on them is exact. */
#include "base/text.h"
#include "support/device.h"
#include "wgsl/run.h"

enum { USUAL_PROGRAMS = 4, VALUES = 40, DEPTH = 3 };

typedef enum kind { BOOL, I32, U32, F32, KINDS } kind;
enum { INT = 1 << I32 | 1 << U32, NUMBER = INT | 1 << F32, ANY = NUMBER | 1 << BOOL };

typedef struct type {
    kind kind;
    unsigned width;
} type;

typedef struct generator {
    uint64_t seed;
    type values[VALUES];
    unsigned count;
} generator;

/* After `$`: B, I, U and F are expressions of the rule's width, and b, i, u and f scalar ones. T is
 * one of the rule's own type, s its scalar and 4 its vec4. L and l are literals of the rule's type
 * and of vec4. `t` names the type, and `z` is a swizzle to its width. */
static const struct {
    unsigned kinds;
    const char *text;
} rules[] = {
    {NUMBER, "($T + $T)"},
    {NUMBER, "($T - $s)"},
    {NUMBER, "($L * $L)"},
    {NUMBER, "min($T, $T)"},
    {NUMBER, "max($T, $T)"},
    {NUMBER, "abs($T)"},
    {NUMBER, "clamp($T, $L, $T)"},
    {NUMBER, "$t(dot($l, $l))"},
    {NUMBER, "$t($B)"},
    {INT, "($s * $T)"},
    {INT, "($T / $T)"},
    {INT, "($T % $T)"},
    {INT, "($T & $T)"},
    {INT, "($T | $T)"},
    {INT, "($T ^ $T)"},
    {INT, "(~$T)"},
    {INT, "($T >> ($U % 32))"},
    {INT, "(($T % 4096) << ($U % 20))"},
    {INT, "countOneBits($T)"},
    {INT, "countLeadingZeros($T)"},
    {INT, "countTrailingZeros($T)"},
    {INT, "firstLeadingBit($T)"},
    {INT, "firstTrailingBit($T)"},
    {INT, "reverseBits($T)"},
    {INT, "extractBits($T, $u % 17, $u % 17)"},
    {INT, "insertBits($T, $T, $u % 17, $u % 17)"},
    {INT, "$t($F)"},
    {INT, "$t($F * 0x1p28)"},
    {INT, "$t($I)"},
    {INT, "bitcast<$t>($U)"},
    {1 << I32, "$t(dot4I8Packed($u, $u))"},
    {1 << I32, "unpack4xI8($u).$z"},
    {1 << U32, "$t(dot4U8Packed($u, $u))"},
    {1 << U32, "$t(pack4xU8Clamp($4))"},
    {1 << U32, "$t(pack4xI8Clamp(vec4i($4)))"},
    {1 << I32 | 1 << F32, "(-$T)"},
    {1 << I32 | 1 << F32, "sign($T)"},
    {1 << F32, "floor($T)"},
    {1 << F32, "ceil($T)"},
    {1 << F32, "round($T)"},
    {1 << F32, "trunc($T)"},
    {1 << F32, "fract($T)"},
    {1 << F32, "saturate($T)"},
    {1 << F32, "step($T, $T)"},
    {1 << F32, "fma($L, $L, $T)"},
    {1 << F32, "modf($T).whole"},
    {1 << F32, "$t($I % 64)"},
    {1 << F32, "(mat4x4($l, $l, $l, $l) * $l).$z"},
    {1 << F32, "($l * transpose(mat4x4($l, $l, $l, $l))).$z"},
    {1 << BOOL, "($I < $I)"},
    {1 << BOOL, "($U >= $U)"},
    {1 << BOOL, "($F <= $F)"},
    {1 << BOOL, "($F > $F)"},
    {1 << BOOL, "($T == $T)"},
    {1 << BOOL, "($I != $I)"},
    {1 << BOOL, "(!$T | ($T & $T))"},
    {1 << BOOL, "$t($b && ($b || $b))"},
    {1 << BOOL, "$t(any($4) != all($4))"},
    {1 << BOOL, "$t($F)"},
    {ANY, "select($T, $T, $B)"},
    {ANY, "select($T, $T, $b)"},
    {ANY, "$4.$z"},
    {ANY, "$t($4[$u % 4])"},
    {ANY, "vec4($s, $s, $4.zx).$z"},
    {ANY, "array($T, $T, $T)[$u % 3]"},
};

/* Ways to give V, of type T with scalar S, one value. X and Y are a T, C a bool and N a u32. */
static const struct {
    unsigned kinds;
    const char *constant;
    const char *code;
} statements[] = {
    {ANY, "X", "let V = X;"},
    {ANY, "select(Y, X, C)", "var V: T; if C { V = X; } else { V = Y; }"},
    {ANY, "array(X, Y, T())[N % 3]",
     "var V: T; switch N % 3 { case 0 { V = X; } case 2 { break; } default { V = Y; } }"},
    {NUMBER, "X + Y * T(S(N % 4))", "var V = X; for (var k = 0u; k < N % 4; k++) { V += Y; }"},
    {NUMBER, "X - Y * T(S(N % 3 + 1))",
     "var V = X; { var k = N % 3 + 1; loop { V -= Y; continuing { k--; break if k == 0; } } }"},
    {ANY, "select(Y, X, N % 2 == 0)",
     "var Vs = array(Y, T(Y)); { let p = &Vs[N % 2]; *p = X; } let V = Vs[0];"},
};

static unsigned below(generator *g, size_t bound)
{
    return (unsigned)random_below(&g->seed, bound);
}

static void put_type(text *out, type t)
{
    static const char *const names[] = {"bool", "i32", "u32", "f32"};
    if (t.width == 1)
        text_printf(out, "%s", names[t.kind]);
    else
        text_printf(out, "vec%u<%s>", t.width, names[t.kind]);
}

/* `@` marks a name that differs between the two spellings. */
static void put_literal(generator *g, text *out, type t)
{
    static const uint32_t edges[] = {0, 1, 2, 31, 32, 255, INT32_MAX, 1U << 31, UINT32_MAX};
    put_type(out, t);
    for (unsigned i = 0; i < t.width; i++) {
        uint32_t bits = below(g, 2) ? edges[below(g, LENGTH(edges))]
                                    : (uint32_t)random_next(&g->seed) >> below(g, 32);
        text_printf(out, "%s", i ? ", " : "(");
        if (t.kind == BOOL)
            text_printf(out, "@b(%s)", below(g, 2) ? "true" : "false");
        else if (t.kind == I32)
            text_printf(out, "@i(%d)", (int32_t)(below(g, 2) ? bits : 0 - bits));
        else if (t.kind == U32)
            text_printf(out, "@u(%u)", bits);
        else
            text_printf(out, "@f(%d / 4.0)", (int)below(g, 65) - 32);
    }
    text_printf(out, ")");
}

static void put_leaf(generator *g, text *out, type t)
{
    for (unsigned tries = 0; g->count && t.kind != F32 && tries < 8; tries++) {
        unsigned earlier = below(g, g->count);
        if (g->values[earlier].kind == t.kind && g->values[earlier].width == t.width) {
            text_printf(out, "@v%u", earlier);
            return;
        }
    }
    put_literal(g, out, t);
}

static void put_expression(generator *g, text *out, type t, unsigned depth);

static void put_placeholder(generator *g, text *out, char letter, type t, unsigned depth)
{
    static const char kinds[] = "BIUFbiuf";
    const char *named = strchr(kinds, letter);
    if (named) {
        unsigned index = (unsigned)(named - kinds);
        put_expression(g, out, (type){index % KINDS, index < KINDS ? t.width : 1}, depth);
    } else if (letter == 't') {
        put_type(out, t);
    } else if (letter == 'z') {
        for (unsigned i = 0; i < t.width; i++)
            text_append(out, &"xyzw"[below(g, 4)], 1);
    } else if (letter == 'L' || letter == 'l') {
        put_literal(g, out, (type){t.kind, letter == 'L' ? t.width : 4});
    } else {
        put_expression(g, out,
                       (type){t.kind, letter == 'T'   ? t.width
                                      : letter == 's' ? 1
                                                      : 4},
                       depth);
    }
}

static void put_expression(generator *g, text *out, type t, unsigned depth)
{
    if (depth == 0 || below(g, 4) == 0) {
        put_leaf(g, out, t);
        return;
    }
    unsigned rule;
    do
        rule = below(g, LENGTH(rules));
    while (!(rules[rule].kinds >> t.kind & 1));
    for (const char *at = rules[rule].text; *at; at++) {
        if (*at == '$')
            put_placeholder(g, out, *++at, t, depth - 1);
        else
            text_append(out, at, 1);
    }
}

/* Writes `form` with its capitals filled in. Constants' names get `prefix`. */
static void put_form(text *out, const char *form, const text *parts, const char *prefix)
{
    static const char capitals[] = "XYCNTVS";
    for (; *form; form++) {
        const char *capital = parts ? strchr(capitals, *form) : NULL;
        if (capital)
            put_form(out, text_string(&parts[capital - capitals]), NULL, prefix);
        else
            text_append(out, *form == '@' ? prefix : form, *form == '@' ? strlen(prefix) : 1);
    }
}

/* Whether the constants have values: one may divide by zero, say. */
static bool evaluates(text *constants)
{
    size_t length = constants->count;
    text_printf(constants, MAIN());
    shoal_module *module = NULL;
    bool accepted = try_wgsl(text_string(constants), &module) == SHOAL_OK;
    size_t count;
    const char *message = accepted ? NULL : shoal_last_diagnostics(&count)->message;
    if (message && !strstr(message, "division by zero") && !strstr(message, "low limit"))
        assert_contains(message, "the result cannot be represented");
    shoal_module_release(module);
    constants->count = length;
    return accepted;
}

static void add_value(generator *g, text *constants, text *code)
{
    type t = {below(g, KINDS), 1 + below(g, 4)};
    unsigned way;
    do
        way = below(g, LENGTH(statements));
    while (!(statements[way].kinds >> t.kind & 1));

    text parts[7] = {{0}};
    put_expression(g, &parts[0], t, DEPTH);
    put_expression(g, &parts[1], t, DEPTH - 2);
    put_expression(g, &parts[2], (type){BOOL, 1}, DEPTH - 1);
    put_expression(g, &parts[3], (type){U32, 1}, DEPTH - 2);
    put_type(&parts[4], t);
    text_printf(&parts[5], "@v%u", g->count);
    put_type(&parts[6], (type){t.kind, 1});

    size_t before = constants->count;
    text_printf(constants, "const cv%u = ", g->count);
    put_form(constants, statements[way].constant, parts, "c");
    text_printf(constants, ";\n");
    if (evaluates(constants)) {
        put_form(code, statements[way].code, parts, "");
        text_printf(code, " check(all(v%u == cv%u));\n", g->count, g->count);
        g->values[g->count++] = t;
    } else {
        constants->count = before;
    }
    for (size_t i = 0; i < LENGTH(parts); i++)
        text_free(&parts[i]);
}

TEST(running_code_agrees_with_the_constant_evaluator)
{
    uint64_t programs = setting("SHOAL_TEST_PROGRAMS", USUAL_PROGRAMS);
    for (uint64_t seed = 1; seed <= programs; seed++) {
        generator g = {seed};
        text source = {0};
        text code = {0};
        text_printf(&source, "alias cb = bool; alias ci = i32; alias cu = u32; alias cf = f32;\n");
        while (g.count < VALUES)
            add_value(&g, &source, &code);
        text_printf(&source, "@compute @workgroup_size(1) fn main() {\n%s}", text_string(&code));
        assert_checks(text_string(&source));
        text_free(&source);
        text_free(&code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(running_code_agrees_with_the_constant_evaluator),
    };
    return RUN_DEVICE_TESTS(tests);
}
