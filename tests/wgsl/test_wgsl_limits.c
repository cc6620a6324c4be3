/* Long sources compile, and deep or explosive ones are refused, all on a small stack. */
#include "base/text.h"
#include "wgsl/source.h"

#include <pthread.h>

enum { STACK_BYTES = 2 << 20, FAR_TOO_MANY = 100000 };

/* `opening` is repeated with a falling number for `$` and one more for `?`, and `closing` as often.
 */
typedef struct pattern {
    const char *start;
    const char *opening;
    const char *middle;
    const char *closing;
    const char *end;
} pattern;

typedef struct attempt {
    text source;
    shoal_status status;
    text message;
} attempt;

static void *compile(void *user)
{
    attempt *job = user;
    shoal_module *module = NULL;
    job->status = try_wgsl(text_string(&job->source), &module);
    size_t count;
    if (job->status != SHOAL_OK)
        text_printf(&job->message, "%s", shoal_last_diagnostics(&count)->message);
    shoal_module_release(module);
    return NULL;
}

static void assert_outcome(const pattern *shape, unsigned count, shoal_status status,
                           const char *words)
{
    attempt job = {0};
    text_printf(&job.source, "%s", shape->start);
    for (unsigned i = 0; i < count; i++) {
        for (const char *at = shape->opening; *at; at++) {
            if (*at == '$' || *at == '?')
                text_printf(&job.source, "%u", *at == '$' ? count - i - 1 : count - i);
            else
                text_append(&job.source, at, 1);
        }
    }
    text_printf(&job.source, "%s", shape->middle);
    for (unsigned i = 0; i < count; i++)
        text_printf(&job.source, "%s", shape->closing);
    text_printf(&job.source, "%s", shape->end);

    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compile, &job), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(pthread_attr_destroy(&attributes), 0);
    if (job.status != status)
        fail_msg("%u of `%s`: %s", count, shape->opening, text_string(&job.message));
    assert_contains(text_string(&job.message), words);
    text_free(&job.source);
    text_free(&job.message);
}

#define OPEN "@compute @workgroup_size(1) fn main() { var x = 1; "

TEST(nesting_compiles_up_to_its_limit_and_is_refused_far_past_it)
{
    static const struct {
        pattern shape;
        unsigned fits;
        const char *words;
    } cases[] = {
        {{OPEN "x = ", "(", "x", ")", ";}"}, 250, "nested more than 256"},
        {{OPEN "x = ", "~", "x", "", ";}"}, 250, "nested more than 256"},
        {{OPEN "x = ", "abs(", "x", ")", ";}"}, 250, "nested more than 256"},
        {{OPEN "x = ", "x + ", "x", "", "; workgroupBarrier(); }"}, 1000, "1024 operations deep"},
        {{OPEN "_ = vec2(x)", "", "", ".yx", ";}"}, 1000, "1024 operations deep"},
        {{OPEN, "{", "", "}", "}"}, 500, "nested more than 512"},
        {{OPEN, "while x < 9 {", "x++; workgroupBarrier();", "}", "}"},
         500,
         "nested more than 512"},
        {{OPEN, "if x == $ {} else ", "{}", "", "}"}, 500, "nested more than 512"},
        {{OPEN "switch x {", "case $ {}", "default {}", "", "}}"}, 16000, "more than 16383 cases"},
        {{OPEN "_ = array(", "x, ", "", "", ");}"}, 60000, "more than 65000 arguments"},
        {{"", "alias T? = array<T$, 1>;", "alias T0 = i32;", "", OPEN "}"},
         127,
         "nested more than 127"},
        {{"struct S {", "m$: i32,", "", "", "}" OPEN "}"}, 16000, "more than 16383 members"},
        {{"fn f(", "p$: i32,", "", "", ") {}" OPEN "}"}, 255, "more than 255 parameters"},
        {{"const ", "x", " = 1;", "", OPEN "}"}, 4096, "longer than 4096 bytes"},
        {{"const x = 0.", "1", ";", "", OPEN "}"}, 4094, "longer than 4096 bytes"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_outcome(&cases[i].shape, cases[i].fits, SHOAL_OK, "");
        assert_outcome(&cases[i].shape, FAR_TOO_MANY, SHOAL_ERROR_COMPILE, cases[i].words);
    }
}

TEST(a_hundred_thousand_lines_compile)
{
    static const pattern shapes[] = {
        {"", "const c? = c$ + 1;\n", "const c0 = 0;", "", OPEN "x = c100000; }"},
        {"", "override c? = c$ + 1;\n", "override c0 = 0;", "", OPEN "x = c100000; }"},
        {"", "fn f?(p: ptr<function, i32>) { f$(p); }\n",
         "fn f0(p: ptr<function, i32>) { workgroupBarrier(); }", "", OPEN "f100000(&x); }"},
        {OPEN, "var v$ = x; if v$ > $ { x += v$; }\n", "workgroupBarrier();", "", "}"},
    };
    for (size_t i = 0; i < LENGTH(shapes); i++)
        assert_outcome(&shapes[i], 100000, SHOAL_OK, "");
}

TEST(short_sources_with_vast_meanings_are_refused)
{
    static const pattern doubling = {"", "const c? = array(c$, c$);", "const c0 = 1;", "",
                                     OPEN "}"};
    assert_outcome(&doubling, 60, SHOAL_ERROR_COMPILE, "4 GiB or more");
    static const pattern local = {OPEN "var a: array<vec4f, 100000000>;", "", "", "", "}"};
    assert_outcome(&local, 0, SHOAL_ERROR_LIMIT, "too large outside a buffer");
    static const pattern paths = {
        "", "struct S? { a: S$, b: S$ } fn f?(p: ptr<storage, S?>) { f$(&p.a); f$(&p.b); }",
        "alias S0 = i32; fn f0(p: ptr<storage, i32>) {}", "",
        "@group(0) @binding(0) var<storage> s: S28;" OPEN "f28(&s); }"};
    assert_outcome(&paths, 28, SHOAL_ERROR_LIMIT, "more than 65536 copies");
}

TEST(too_many_tokens_are_refused)
{
    static const pattern steps = {OPEN, "x++;", "", "", "}"};
    assert_outcome(&steps, 700000, SHOAL_ERROR_LIMIT, "limit of 2097152 tokens");
}

/* Of a kernel with 8,192 copies of a function whose body is `start`, then `part` repeated. */
static void assert_copies_refused(const char *start, const char *part, int count, const char *end,
                                  const char *words)
{
    text last = {0};
    text_printf(&last, "alias S0 = i32; fn f0(p: ptr<storage, i32>) { let x = *p; %s", start);
    for (int i = 0; i < count; i++)
        text_printf(&last, "%s", part);
    text_printf(&last, "%s }", end);
    pattern copies = {
        "", "struct S? { a: S$, b: S$ } fn f?(p: ptr<storage, S?>) { f$(&p.a); f$(&p.b); }",
        text_string(&last), "", "@group(0) @binding(0) var<storage> s: S13;" OPEN "f13(&s); }"};
    assert_outcome(&copies, 13, SHOAL_ERROR_LIMIT, words);
    text_free(&last);
}

TEST(more_than_spirv_can_hold_is_refused)
{
    static const pattern variables = {"", "var<private> v$: i32; fn f?() { v$ = 1; f$(); }",
                                      "fn f0() {}", "", OPEN "f65001(); }"};
    assert_outcome(&variables, 65001, SHOAL_ERROR_LIMIT, "more than 65000 variables");
    assert_copies_refused("_ = array(", "x,", 2400, ");", "64 MiB of SPIR-V");
    assert_copies_refused("", "_ = ~x;", 490, "", "4000000 SPIR-V ids");
}

TEST(a_table_that_repeats_itself_converts_once)
{
    static const pattern doubling = {"", "const c? = array(c$, c$); const f? = array(f$, f$);",
                                     "const c0 = 1; const f0 = 0.5;", "",
                                     "const both = array(c27, f27);" OPEN "}"};
    assert_outcome(&doubling, 27, SHOAL_OK, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting_compiles_up_to_its_limit_and_is_refused_far_past_it),
        cmocka_unit_test(a_hundred_thousand_lines_compile),
        cmocka_unit_test(short_sources_with_vast_meanings_are_refused),
        cmocka_unit_test(too_many_tokens_are_refused),
        cmocka_unit_test(more_than_spirv_can_hold_is_refused),
        cmocka_unit_test(a_table_that_repeats_itself_converts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
