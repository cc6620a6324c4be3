#include "algorithms/common/expression.h"

#include "algorithms/common/order.h"
#include "compile/preprocess/scanner.h"

/* `from_bits` and `to_bits` name functions, or constructors, of one argument. */
static const struct {
    const char *name, *bits, *from_bits, *to_bits;
} glsl_types[SHOAL_TYPE_COUNT] = {
    [SHOAL_U32] = {"uint", "uint", "uint", "uint"},
    [SHOAL_I32] = {"int", "uint", "int", "uint"},
    [SHOAL_F32] = {"float", "uint", "uintBitsToFloat", "floatBitsToUint"},
    [SHOAL_U64] = {"uint64_t", "uvec2", "packUint2x32", "unpackUint2x32"},
    [SHOAL_I64] = {"int64_t", "uvec2", "packUint2x32", "unpackInt2x32"},
    [SHOAL_F64] = {"double", "uvec2", "packDouble2x32", "unpackDouble2x32"},
    [SHOAL_BOOL] = {"bool", "bool", "bool", "bool"},
};

static shoal_status check_text(const char *source, const char *member)
{
    size_t size = strnlen(source, EXPRESSION_MAX_BYTES + 1);
    if (size > EXPRESSION_MAX_BYTES)
        return fail(SHOAL_ERROR_LIMIT, "%s is longer than the limit of %d bytes", member,
                    EXPRESSION_MAX_BYTES);
    if (source[strspn(source, " \t\r\n")] == '\0')
        return fail(SHOAL_ERROR_INVALID, "%s is empty", member);
    const char *stray = strpbrk(source, ";{}#\\\"");
    if (stray)
        return fail(SHOAL_ERROR_INVALID, "%s must be one expression, but holds '%c'", member,
                    *stray);
    if (strstr(source, "//") || strstr(source, "/*"))
        return fail(SHOAL_ERROR_INVALID, "%s must be one expression, but holds a comment", member);

    int depth = 0;
    for (size_t i = 0; i < size && depth >= 0; i++)
        depth += (source[i] == '(') - (source[i] == ')');
    return depth == 0 ? SHOAL_OK : fail(SHOAL_ERROR_INVALID, "%s has unmatched brackets", member);
}

static bool is_word(shoal_type type)
{
    return type != SHOAL_F32 && shoal_type_size(type) <= sizeof(uint32_t);
}

/* Whether nothing in the text gives a float or 64 bits. */
static bool keeps_to_words(const char *cursor)
{
    static const char names[] = "x y a b i p0 p1 p2 p3 uint min max clamp bitCount findLSB findMSB "
                                "bitfieldExtract bitfieldInsert bitfieldReverse true false ";
    for (pp_token token; (token = pp_scan(&cursor, false)).kind != PP_END;) {
        char *end = NULL;
        if (token.kind == PP_NUMBER)
            (void)strtoull(token.text, &end, 0);
        if (end ? end + (*end == 'u' || *end == 'U') < cursor
                : token.kind == PP_NAME && !pp_is_among(token, names))
            return false;
    }
    return true;
}

/* Whether an `int` that has wrapped round still does the work of the number that was written. It
 * does among 32-bit integers, as a pattern of bits or where it is converted to a `uint`. */
static bool may_wrap(const expression *code, bool is_pattern)
{
    const shoal_type variables[] = {code->inputs[0].type, code->inputs[1].type,
                                    code->params[0].type, code->params[1].type,
                                    code->params[2].type, code->params[3].type};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (!is_word(variables[i]) || (variables[i] == SHOAL_I32 && !is_pattern))
            return false;
    return is_word(code->result) && keeps_to_words(code->text);
}

static shoal_status check_literal(const expression *code, pp_token literal, bool is_negated)
{
    char *end;
    uint64_t value = strtoull(literal.text, &end, 0);
    if (end < literal.text + literal.length || value <= (uint64_t)INT32_MAX + is_negated ||
        (value <= UINT32_MAX && may_wrap(code, *literal.text == '0')))
        return SHOAL_OK;
    return fail(SHOAL_ERROR_COMPILE,
                "%s holds %.*s, which is too large for an int; add the suffix u for a uint, l or "
                "ul for 64 bits, or .0 for a float",
                code->member, PP_TEXT(literal));
}

/* The compiler would find an unfinished expression wrong only in the code that follows it. */
static shoal_status check_tokens(const expression *code)
{
    bool after_operand = false, after_negation = false;
    int open_choices = 0;
    const char *cursor = code->text;
    for (pp_token token; (token = pp_scan(&cursor, false)).kind != PP_END;) {
        if (token.kind == PP_NEWLINE || pp_is_among(token, "++ -- \r "))
            continue;
        if (token.kind == PP_NUMBER)
            TRY(check_literal(code, token, after_negation));
        after_negation = !after_operand && pp_is(token, "-");
        after_operand = token.kind != PP_SYMBOL || pp_is_among(token, ") ] ");
        open_choices += pp_is(token, "?") - pp_is(token, ":");
    }
    if (!after_operand || open_choices > 0)
        return fail(SHOAL_ERROR_COMPILE, "%s is unfinished: %s", code->member, code->text);
    return SHOAL_OK;
}

shoal_status expression_check(const shoal_device *device, const expression *code)
{
    if (!code->text)
        return fail(SHOAL_ERROR_INVALID, "%s is not given", code->member);
    TRY(check_text(code->text, code->member));
    if (device_is_cpu(device))
        return fail(SHOAL_ERROR_UNSUPPORTED, "%s is GLSL, which " NEEDS_A_DRIVER, code->member);
    TRY(check_device_has_type(device, code->result));
    for (size_t i = 0; i < COUNT_OF(code->inputs); i++)
        TRY(check_device_has_type(device, code->inputs[i].type));
    for (size_t i = 0; i < SHOAL_MAX_PARAMS; i++) {
        shoal_type type = code->params[i].type;
        if (type == SHOAL_BYTES)
            continue;
        TRY(check_type(type, ELEMENT_TYPES | TYPE_BIT(SHOAL_BOOL), "one of `params`"));
        TRY(check_device_has_type(device, type));
    }
    return check_tokens(code);
}

/* Room for all of a function but the expression. */
enum { FRAME_BYTES = 1024 };

/* Copies strings, up to a NULL, and gives the end. */
static char *append(char *to, const char *const *strings)
{
    for (; *strings; strings++)
        to = stpcpy(to, *strings);
    return to;
}

#define APPEND(to, ...) append(to, (const char *const[]){__VA_ARGS__, NULL})

static char *declare(char *to, shoal_type type, const char *name, const char *bits)
{
    return APPEND(to, glsl_types[type].name, " ", name, " = ", glsl_types[type].name, "(",
                  glsl_types[type].from_bits, "(", glsl_types[type].bits, "(", bits, ")));\n");
}

shoal_status expression_add(shoal_stream *stream, const expression *code, const char *function,
                            pass *work, uint64_t params[SHOAL_MAX_PARAMS])
{
    static const char *const param_names[SHOAL_MAX_PARAMS][2] = {{"p0", "args.params[0]"},
                                                                 {"p1", "args.params[1]"},
                                                                 {"p2", "args.params[2]"},
                                                                 {"p3", "args.params[3]"}};
    static const char *const input_bits[] = {"first_bits", "second_bits"};
    const char *before =
        work->user_code ? work->user_code
                        : "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable\n";
    char *to = arena_take(&stream->call_memory, strlen(before) + strlen(code->text) + FRAME_BYTES);
    if (!to)
        return fail_no_memory();
    work->user_code = to;

    size_t input_count = code->inputs[1].name ? 2 : 1;
    to = APPEND(to, before, glsl_types[code->result].bits, " ", function, "(");
    for (size_t i = 0; i < input_count; i++)
        to = APPEND(to, i ? ", " : "", glsl_types[code->inputs[i].type].bits, " ", input_bits[i]);
    to = APPEND(to, code->indexed ? ", uint i" : "", ") {\n");
    for (size_t i = 0; i < input_count; i++)
        to = declare(to, code->inputs[i].type, code->inputs[i].name, input_bits[i]);
    for (size_t i = 0; i < SHOAL_MAX_PARAMS; i++) {
        params[i] = scalar_bits(code->params[i]);
        if (code->params[i].type != SHOAL_BYTES)
            to = declare(to, code->params[i].type, param_names[i][0], param_names[i][1]);
    }

    /* On a line of its own, the expression is all that a diagnostic quotes or counts. */
    APPEND(to, "return ", glsl_types[code->result].bits, "(", glsl_types[code->result].to_bits, "(",
           glsl_types[code->result].name, "(\n#line 1\n", code->text, "\n)));\n}\n");
    return SHOAL_OK;
}
