/* glslang, up to version 16.6 at least, takes a constant of 8, 16 or 64 bits for a double when it
 * works out abs() or sign(). So each such call is respelt whose argument may be one. */
#include "compile/glsl/shader.h"

#define WORDS "int ivec2 ivec3 ivec4 int32_t i32vec2 i32vec3 i32vec4 "
#define OTHER_WIDTHS                                                               \
    "int8_t i8vec2 i8vec3 i8vec4 int16_t i16vec2 i16vec3 i16vec4 int64_t i64vec2 " \
    "i64vec3 i64vec4 "
#define OTHER_SCALARS "uint uint8_t uint16_t uint32_t uint64_t float double bool "

/* What some tokens hold, or what a name is in any of its declarations. The first two are signed
 * constants, and a struct that has one of another width is also of another type. */
enum { WORD = 1, OTHER_WIDTH = 2, OTHER_TYPE = 4, VARIABLE = 8, SAME_CALL = 16 };

/* 0 for a name that is none of those types. */
static unsigned type_kind(pp_token name)
{
    if (pp_is_among(name, OTHER_WIDTHS))
        return OTHER_WIDTH;
    return pp_is_among(name, WORDS) ? WORD : pp_is_among(name, OTHER_SCALARS) ? OTHER_TYPE : 0;
}

static unsigned name_kind(const map *names, pp_token name, unsigned otherwise)
{
    const unsigned *known = map_find(names, name.text, name.length);
    return known ? *known : type_kind(name) ? type_kind(name) : otherwise;
}

static void declare(map *names, pp_token name, unsigned kind)
{
    unsigned *known = map_find(names, name.text, name.length);
    if (known)
        *known |= kind;
    else
        map_put(names, name.text, name.length, arena_copy(names->memory, &kind, sizeof kind));
}

static void declare_list(const glsl_shader *shader, map *names, size_t first, unsigned kind)
{
    const pp_token *tokens = shader->tokens;
    declare(names, tokens[first], kind);
    for (size_t at = first + 1; at < shader->count && !pp_is_among(tokens[at], "; ) const ") &&
                                !glsl_is_declared_name(&tokens[at]);
         at = glsl_skip(shader, at))
        if (pp_is(tokens[at], ",") && tokens[at + 1].kind == PP_NAME &&
            pp_is_among(tokens[at + 2], "= [ , ; "))
            declare(names, tokens[at + 1], kind);
}

/* Gives the index of the first name. */
static size_t declare_constants(const glsl_shader *shader, map *names, size_t type)
{
    const pp_token *tokens = shader->tokens;
    type += pp_is_among(tokens[type], "highp mediump lowp ");
    size_t first = glsl_skip(shader, type);
    while (pp_is(tokens[first], "["))
        first = glsl_skip(shader, first);
    if (tokens[first].kind == PP_NAME)
        declare_list(shader, names, first, name_kind(names, tokens[type], OTHER_TYPE));
    return first;
}

static void declare_struct(const glsl_shader *shader, map *names, size_t name)
{
    unsigned kind = OTHER_TYPE;
    for (size_t at = name + 2; at < shader->partners[name + 1]; at = glsl_skip(shader, at))
        if (pp_is_among(shader->tokens[at - 1], "{ ; "))
            kind |= name_kind(names, shader->tokens[at], 0) & OTHER_WIDTH;
    declare(names, shader->tokens[name], kind);
}

static map find_names(const glsl_shader *shader)
{
    const pp_token *tokens = shader->tokens;
    map names = {.memory = &shader->c->memory};
    size_t last_constant = 0;
    for (size_t i = 1; i < shader->count; i++) {
        if (pp_is(tokens[i - 1], "const"))
            last_constant = declare_constants(shader, &names, i);
        else if (pp_is(tokens[i - 1], "struct") && pp_is(tokens[i + 1], "{"))
            declare_struct(shader, &names, i);
        else if (i != last_constant && tokens[i].kind == PP_NAME &&
                 glsl_is_declared_name(&tokens[i]))
            declare_list(shader, &names, i, VARIABLE);
    }
    return names;
}

static unsigned number_kind(pp_token number)
{
    bool is_hex = number.length > 1 && strchr("xX", number.text[1]);
    for (uint32_t i = 0; i < number.length; i++)
        if (strchr(is_hex ? "uU" : "uU.eEfF", number.text[i]))
            return OTHER_TYPE;
    return strchr("lLsS", number.text[number.length - 1]) ? OTHER_WIDTH : WORD;
}

static unsigned token_kind(const map *names, const pp_token *token)
{
    if (token->kind == PP_NUMBER)
        return number_kind(*token);
    if (token->kind != PP_NAME || pp_is(token[-1], "."))
        return 0;
    return name_kind(names, *token, pp_is_among(*token, "min max clamp ") ? 0 : VARIABLE);
}

/* What is converted has only its new type. `calls` has, by the index of its name,
 * what each such call that lies inside was found to hold. */
static unsigned argument_kinds(const glsl_shader *shader, const map *names, const uint8_t *calls,
                               size_t open)
{
    const pp_token *tokens = shader->tokens;
    unsigned kinds = 0;
    size_t converted_until = 0;
    for (size_t at = open + 1; at < shader->partners[open]; at++) {
        unsigned kind = calls[at] ? calls[at] : token_kind(names, &tokens[at]);
        kinds |= at < converted_until ? kind & (VARIABLE | SAME_CALL) : kind;
        if (calls[at])
            at = shader->partners[at + 1];
        else if (at >= converted_until && type_kind(tokens[at]))
            converted_until = glsl_skip(shader, at + 1);
    }
    return kinds;
}

static bool has_one_argument(const glsl_shader *shader, size_t open)
{
    size_t at = open + 1;
    while (at < shader->partners[open] && !pp_is(shader->tokens[at], ","))
        at = glsl_skip(shader, at);
    return at == shader->partners[open];
}

/* What is surely a signed constant takes max() or clamp(), which are worked out rightly. For the
 * rest, a comma makes the argument no constant expression, and so leaves the call to the driver. */
static void respell(glsl_shader *shader, const map *names, size_t name, unsigned kinds)
{
    size_t close = shader->partners[name + 1];
    bool is_abs = pp_is(shader->tokens[name], "abs");
    const char *function = is_abs ? "max" : "clamp";
    if (kinds & ~(WORD | OTHER_WIDTH) || map_find(names, function, strlen(function))) {
        glsl_replace(shader, name, "%s((0,", is_abs ? "abs" : "sign");
        glsl_replace(shader, close, ")))");
        return;
    }
    const char *x = glsl_join(shader, name + 1, close + 1);
    glsl_replace(shader, name, "%s", function);
    if (is_abs)
        glsl_replace(shader, close, ", -%s)", x);
    else
        glsl_replace(shader, close, ", ~(%s ^ %s), -~(%s ^ %s))", x, x, x, x);
}

void glsl_mend_folds(glsl_shader *shader)
{
    const pp_token *tokens = shader->tokens;
    map names = {0};
    uint8_t *calls = NULL;
    for (size_t i = shader->count; i-- > 1;) {
        if (!pp_is_among(tokens[i], "abs sign ") || !pp_is(tokens[i + 1], "(") ||
            shader->partners[i + 1] == shader->count)
            continue;
        if (!calls) {
            names = find_names(shader);
            calls = arena_new_array(&shader->c->memory, uint8_t, shader->count);
        }
        unsigned kinds = argument_kinds(shader, &names, calls, i + 1);
        calls[i] = (uint8_t)(kinds | SAME_CALL);
        if (kinds & OTHER_WIDTH && has_one_argument(shader, i + 1) &&
            !map_find(&names, tokens[i].text, tokens[i].length))
            respell(shader, &names, i, kinds);
    }
}
