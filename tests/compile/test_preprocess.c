/* Includes, macros and conditions. */
#include "compile/files.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAIN "void main() {}\n"

/* The assembled form of `lines`, less its white space. */
static const char *assemble(const char *lines)
{
    const char *source = shoal_module_source(compile(.source = format("%s\n" MAIN, lines)));
    char *result = format("%s", source);
    char *end = result;
    for (const char *at = source; at < strstr(source, MAIN); at++)
        if (*at != ' ' && *at != '\n')
            *end++ = *at;
    *end = '\0';
    return result;
}

TEST(macros_expand_by_the_rules_of_c)
{
    static const char *const cases[][2] = {
        {"#define N 4\nint a[N];", "inta[4];"},
        {"#define ADD(a, b) (a + b)\nint x = ADD(ADD(1, 2),\n (3, 4));", "intx=((1+2)+(3,4));"},
        {"int x = 1;\n#define x x + 1\nint y = x;", "intx=1;inty=x+1;"},
        {"#define a b\n#define b a\nint a;", "inta;"},
        {"#define F(x) x\nint F;", "intF;"},
        {"#define F(x) x * G\n#define G(x) x\nint y = F(2)(9);", "inty=2*9;"},
        {"#define CAT(a, b) a##b\n#define N 3\nCAT(vec, 2) CAT(v, N), CAT(, w), CAT(u, );",
         "vec2vN,w,u;"},
        {"#define CAT(a, b) a##b\n#define VEC(n) CAT(vec, n)\n#define N 3\nVEC(N) v;", "vec3v;"},
        {"#define NONE() 7\n#define EMPTY\nEMPTY int x = NONE();", "intx=7;"},
        {"#define LONG 1 + \\\n 2 // two\nint x = LONG;", "intx=1+2;"},
        {"#define N 1\n#undef N\n#define N 2\n#define N 2\nint x = N;", "intx=2;"},
        {"\n\nint x = __LINE__;\n#line 50\nint y = __LINE__;", "intx=3;inty=50;"},
        {"#version 310 es\nint v = __VERSION__ + GL_ES;", "#version310esintv=310+1;"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(assemble(cases[i][0]), cases[i][1]);
}

TEST(an_expansion_does_not_run_into_its_neighbours)
{
    shoal_module *module = compile(.source = "#define M -1\n#define P(x) x\n"
                                             "const int n = 3-M+P(+)+1;\n"
                                             "layout(local_size_x = n) in;\n" MAIN);
    assert_int_equal(shoal_module_reflection(module)->group_size[0], 5);
}

TEST(conditions_follow_the_precedence_of_c)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7",
        "(1 << 4 | 1) == 17",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "~0 == -1",
        "0x10 == 16u && 010 == 8",
        "2 >= 2 && 2 <= 2 && !(2 < 2) && 1 != 2",
        "!UNDEFINED",
        "defined(N) && defined N && !defined(M)",
        "N == 4",
        "HAS_N",
        "1 || 1 / 0",
        "!(0 && 1 / 0)",
        "(0 ? 1 / 0 : 1 ? 5 : 6) == 5",
        "(6 & 3 ^ 1) == 3",
        "10 - 3 - 2 == 5",
        "true && !false",
    };
    for (size_t i = 0; i < LENGTH(truths); i++)
        assert_string_equal(
            assemble(format(
                "#define N 4\n#define HAS_N defined(N)\n#if %s\nint yes;\n#else\nint no;\n#endif",
                truths[i])),
            "intyes;");
}

TEST(only_the_first_true_branch_is_kept)
{
    assert_string_equal(assemble("#if 0\n#if 1\nint a;\n#else\n#wrong\n#endif\n#elif 1\nint b;\n"
                                 "#elif 1 / 0\nint c;\n#else\nint d;\n#endif"),
                        "intb;");
}

TEST(a_wrong_directive_is_an_error_at_its_place)
{
    static const struct {
        const char *source;
        const char *words;
        uint32_t line, column;
    } cases[] = {
        {"\n#if 1\n", "no #endif", 2, 1},
        {"#endif", "no #if", 1, 1},
        {"#if 1\n#else\n#elif 1\n#endif", "after #else", 3, 1},
        {"#if 0\n#else if 0\n#endif", "use #elif", 2, 1},
        {"#if 1 +\n#endif", "expected a value", 1, 1},
        {"#if 1 / 0\n#endif", "divides by zero", 1, 1},
        {"#if 1.5\n#endif", "not an integer", 1, 1},
        {"  #error it's wrong", "it's wrong", 1, 3},
        {"#import x", "#import is not a directive", 1, 1},
        {"#define N 1\n#define N 2", "'N' is already defined", 2, 9},
        {"#define F(a) a\n int x = F(1, 2);", "takes 1 arguments, not 2", 2, 10},
        {"#define F(a) a\nF(1", "no closing", 2, 1},
        {"#include name", "expected \"name\"", 1, 2},
        {"#version 451", "not a version", 1, 2},
        {"int x; /* \n", "never closed", 1, 8},
        {"int x; #define N", "must start its line", 1, 8},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_refused(SHOAL_ERROR_COMPILE, cases[i].words,
                       compile_status(.source = cases[i].source));
        assert_error_at("kernel", cases[i].line, cases[i].column);
    }
}

TEST(a_define_is_text_and_cannot_be_a_directive)
{
    const char *source = "layout(local_size_x = F(N) + ONE) in;\n" MAIN;
    shoal_module *module =
        compile(.source = source, DEFINES({"N", "2 +\n1"}, {"F(x)", "(x) * 2"}, {"ONE"}));
    assert_int_equal(shoal_module_reflection(module)->group_size[0], 7);
    assert_refused(SHOAL_ERROR_COMPILE, "cannot make a directive",
                   compile_status(.source = "N\n" MAIN, DEFINES({"N", "\n#pragma x"})));
    assert_refused(SHOAL_ERROR_INVALID, "'A B'", compile_status(.source = MAIN, DEFINES({"A B"})));
    assert_refused(SHOAL_ERROR_INVALID, "two values",
                   compile_status(.source = MAIN, DEFINES({"A", "1"}, {"A", "2"})));
}

TEST(an_error_in_an_include_names_that_file_and_line)
{
    write_text("k.comp", "#version 450\n#include \"lib/a.glsl\"\n" MAIN);
    write_text("lib/a.glsl", "// a\n#include \"b.glsl\"\n");
    write_text("lib/b.glsl", "\n\nint f() { return missing; }");
    assert_refused(SHOAL_ERROR_COMPILE, "int f() { return missing; }\n                 ^",
                   compile_status(.path = "k.comp"));
    assert_error_at("lib/b.glsl", 3, 18);
}

TEST(a_missing_include_is_an_error_unless_it_is_inactive)
{
    const char *source = "#ifdef USE\n#include \"absent.glsl\"\n#endif\n"
                         "// #include \"absent.glsl\"\n" MAIN;
    assert_ok(compile_status(.source = source));
    assert_refused(SHOAL_ERROR_COMPILE, "cannot find the include 'absent.glsl'",
                   compile_status(.source = source, DEFINES({"USE"})));
    assert_error_at("kernel", 2, 10);
}

static const char *give_include(void *user, const char *name, const char *includer)
{
    assert_string_equal(name, "n.glsl");
    assert_string_equal(includer, "src/k.comp");
    return user;
}

TEST(includes_come_from_snippets_then_the_callback_then_beside_then_the_paths)
{
    write_text("src/k.comp", "#include <n.glsl>\nlayout(local_size_x = N) in;\n" MAIN);
    write_text("src/n.glsl", "#define N 3");
    write_text("first/n.glsl", "#define N 4");
    write_text("second/n.glsl", "#define N 5");
    shoal_kernel_desc desc = {
        .path = "src/k.comp",
        SNIPPETS({"n.glsl", "#define N 1"}),
        .include = give_include,
        .include_user = "#define N 2",
        .include_paths = (const char *[]){"absent", "first", "second"},
        .include_path_count = 3,
    };
    for (uint32_t expected = 1; expected <= 5; expected++) {
        assert_int_equal(shoal_module_reflection(compile_for(NULL, &desc))->group_size[0],
                         expected);
        desc.snippet_count = 0;
        desc.include_user = expected == 1 ? desc.include_user : NULL;
        if (expected >= 3)
            (void)unlink(expected == 3 ? "src/n.glsl" : "first/n.glsl");
    }
}

TEST(a_snippet_finds_its_neighbour)
{
    assert_ok(compile_status(.source = "#include \"lib/a\"",
                             SNIPPETS({"lib/a", "#include \"b\""}, {"lib/b", MAIN})));
}

TEST(guards_let_files_include_each_other)
{
    write_text("k.comp",
               "#include \"lib/a.h\"\n#include \"lib/../lib/a.h\"\n#include \"lib/b.h\"\n" MAIN);
    write_text("lib/a.h", "#pragma once\n#include \"b.h\"\nint a;");
    write_text("lib/b.h",
               "#ifndef B\n#define B\n#include \"../lib/a.h\"\n#include \"b.h\"\nint b;\n#endif");
    assert_ok(compile_status(.path = "k.comp"));
}

TEST(a_cycle_of_includes_is_named)
{
    assert_refused(SHOAL_ERROR_COMPILE, "cycle: a -> b -> a",
                   compile_status(.source = "#include \"a\"",
                                  SNIPPETS({"a", "#include \"b\""}, {"b", "#include \"a\""})));
}

static const char *include_next(void *user, const char *name, const char *includer)
{
    (void)includer;
    long number = strtol(name, NULL, 10);
    return number ? repeat(format("#include \"%ld\"\n", number - 1), *(size_t *)user) : "";
}

TEST(includes_past_the_limits_are_refused)
{
    shoal_kernel_desc desc = {.include = include_next, .include_user = &(size_t){1}};
    desc.source = "#include \"127\"\n" MAIN;
    assert_ok(try_compile(NULL, &desc, NULL));
    desc.source = "#include \"128\"\n" MAIN;
    assert_refused(SHOAL_ERROR_LIMIT, "limit of 128", try_compile(NULL, &desc, NULL));
    desc.source = "#include \"-1\"\n" MAIN; /* Without end. */
    assert_refused(SHOAL_ERROR_LIMIT, "limit of 128", try_compile(NULL, &desc, NULL));
    desc.source = "#include \"60\"\n" MAIN;
    desc.include_user = &(size_t){2};
    assert_refused(SHOAL_ERROR_LIMIT, "includes come to more", try_compile(NULL, &desc, NULL));
}

static const char *include_any(void *text, const char *name, const char *includer)
{
    (void)name, (void)includer;
    return text;
}

/* Includes `count` files that each hold `text`, and which have one name or all differ. */
static shoal_status include_many(char *text, size_t count, bool differ)
{
    enum { LINE = sizeof "#include \"0000\"" };
    char *source = repeat("#include \"0000\"\n", count);
    for (size_t i = 0; differ && i < count; i++)
        memcpy(source + i * LINE, format("#include \"%04zu\"", i), LINE - 1);
    return compile_status(.source = format("%s" MAIN, source), .include = include_any,
                          .include_user = text);
}

TEST(too_many_files_and_too_much_text_are_refused)
{
    assert_ok(include_many("", 4000, true));
    assert_refused(SHOAL_ERROR_LIMIT, "4096 includes", include_many("", 4097, true));
    char *mebibyte = repeat("x", 1 << 20);
    assert_refused(SHOAL_ERROR_LIMIT, "takes the source past", include_many(mebibyte, 17, true));
    assert_refused(SHOAL_ERROR_LIMIT, "assembled source", include_many(mebibyte, 17, false));
}

TEST(macros_past_the_limits_are_refused)
{
    const char *doubling = "#define D(x) x x\n";
    assert_refused(
        SHOAL_ERROR_LIMIT, "tokens",
        compile_status(.source = format("%s%sa%s", doubling, repeat("D(", 60), repeat(")", 60))));
    assert_refused(
        SHOAL_ERROR_LIMIT, "nested deeper",
        compile_status(.source = format("%s%sa%s", doubling, repeat("D(", 200), repeat(")", 200))));
    assert_refused(SHOAL_ERROR_COMPILE, "nested too deeply",
                   compile_status(.source = format("#if %s1\n#endif", repeat("(!", 50000))));
    assert_refused(SHOAL_ERROR_LIMIT, "16777216",
                   compile_status(.source = repeat("        ", 2200000)));
}

TEST(dependencies_are_the_files_that_were_used)
{
    write_text("k.comp",
               "#include \"a.h\"\n#include \"s\"\n#if 0\n#include \"b.h\"\n#endif\n" MAIN);
    write_text("a.h", "");
    write_text("b.h", "");
    size_t count;
    const char *const *paths =
        shoal_module_dependencies(compile(.path = "k.comp", SNIPPETS({"s", ""})), &count);
    assert_int_equal(count, 2);
    assert_string_equal(paths[0], "k.comp");
    assert_string_equal(paths[1], "a.h");
}

TEST(files_as_editors_save_them_give_the_same_code)
{
    write_text("clean.comp", "#version 450\n#define N \\\n 2\nlayout(local_size_x = N) in;\n" MAIN);
    write_text("mes noyaux/été.comp", "\xEF\xBB\xBF#version 450\r\n#include \"à b.h\"\r\n"
                                      "layout(local_size_x = N) in; // größe\r\n" MAIN);
    write_text("mes noyaux/à b.h", "\xEF\xBB\xBF#define N \\\r\n 2");
    assert_true(same_code(compile(.path = "clean.comp"), compile(.path = "mes noyaux/été.comp")));

    write_bytes("wide.comp", "\xFF\xFE#\0v\0", 6);
    assert_refused(SHOAL_ERROR_COMPILE, "UTF-16", compile_status(.path = "wide.comp"));
    assert_refused(SHOAL_ERROR_COMPILE, "null character",
                   compile_status(.source = "a\0b", .source_size = 3));
    assert_ok(compile_status(.source = MAIN, .source_size = sizeof MAIN));
    assert_refused(SHOAL_ERROR_FILE, "absent.comp", compile_status(.path = "absent.comp"));
}

TEST(an_include_that_is_no_regular_file_is_not_read)
{
    assert_int_equal(mkfifo("pipe", S_IRWXU), 0);
    write_text("k.comp", "#include \"pipe\"");
    assert_refused(SHOAL_ERROR_COMPILE, "cannot find", compile_status(.path = "k.comp"));
}

TEST(random_directives_never_crash)
{
    static const char *const pieces[] = {
        "\n#define ",
        "\n#if ",
        "\n#else",
        "\n#endif",
        "\n#undef ",
        "\n#include \"s\"",
        "\n#line ",
        "\n",
        "A",
        "B",
        "F",
        "F(",
        "(",
        ")",
        ",",
        " ",
        "##",
        "1",
        "defined",
        "?",
        ":",
        "\\\n",
        "/*",
        "*/",
        "__LINE__",
        "\"",
        "\n#define F(A,B) ",
        "\n#define A ",
        "\n#elif ",
    };
    uint64_t seed = 5;
    for (int round = 0; round < 3000; round++) {
        const char *source = "";
        for (uint64_t n = random_below(&seed, 24); n > 0; n--)
            source = format("%s%s", source, pieces[random_below(&seed, LENGTH(pieces))]);
        shoal_status status = compile_status(.source = format("%s\n#error", source),
                                             SNIPPETS({"s", "#define B F(A,"}));
        assert_int_equal(status, SHOAL_ERROR_COMPILE);
    }
}

TEST(a_parameter_is_named_once_and_only_within_its_macro)
{
    assert_string_equal(
        assemble("#define F(a, b) b a\n#define G(b) a + b\nint a; F(x, int) = G(2);"),
        "inta;intx=a+2;");
    shoal_kernel_desc twice = {.source = "#define F(a, a) a\n" MAIN};
    shoal_module *module;
    assert_refused(SHOAL_ERROR_COMPILE, "two parameters are named 'a'",
                   shoal_module_compile(NULL, &twice, &module));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(macros_expand_by_the_rules_of_c),
        SCRATCH_TEST(an_expansion_does_not_run_into_its_neighbours),
        SCRATCH_TEST(conditions_follow_the_precedence_of_c),
        SCRATCH_TEST(only_the_first_true_branch_is_kept),
        SCRATCH_TEST(a_wrong_directive_is_an_error_at_its_place),
        SCRATCH_TEST(a_define_is_text_and_cannot_be_a_directive),
        SCRATCH_TEST(an_error_in_an_include_names_that_file_and_line),
        SCRATCH_TEST(a_missing_include_is_an_error_unless_it_is_inactive),
        SCRATCH_TEST(includes_come_from_snippets_then_the_callback_then_beside_then_the_paths),
        SCRATCH_TEST(a_snippet_finds_its_neighbour),
        SCRATCH_TEST(guards_let_files_include_each_other),
        SCRATCH_TEST(a_cycle_of_includes_is_named),
        SCRATCH_TEST(includes_past_the_limits_are_refused),
        SCRATCH_TEST(too_many_files_and_too_much_text_are_refused),
        SCRATCH_TEST(macros_past_the_limits_are_refused),
        SCRATCH_TEST(dependencies_are_the_files_that_were_used),
        SCRATCH_TEST(files_as_editors_save_them_give_the_same_code),
        SCRATCH_TEST(an_include_that_is_no_regular_file_is_not_read),
        SCRATCH_TEST(random_directives_never_crash),
        SCRATCH_TEST(a_parameter_is_named_once_and_only_within_its_macro),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
