/* OpenGL's dialect. glslang's relaxed rules gather loose uniforms into a block; the rest is here.
 */
#include "compile/glsl/shader.h"

#define PRECISIONS "highp mediump lowp "
#define QUALIFIERS                                                                           \
    PRECISIONS "uniform buffer const readonly writeonly coherent volatile restrict precise " \
               "devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent nonprivate "

/* The calls that Vulkan lacks, and what goes before and after their arguments in their place. */
static const struct {
    const char *names;
    const char *before;
    const char *after;
} calls[] = {
    {"atomicCounter ", "atomicAdd", ", 0u)"},
    {"atomicCounterIncrement ", "atomicAdd", ", 1u)"},
    /* Alone among them, this gives the value after the change. */
    {"atomicCounterDecrement ", "(atomicAdd", ", 0xFFFFFFFFu) - 1u)"},
    {"atomicCounterAdd atomicCounterAddARB ", "atomicAdd", ")"},
    {"atomicCounterSubtract atomicCounterSubtractARB ", "atomicAdd", " * 0xFFFFFFFFu)"},
    {"atomicCounterMin atomicCounterMinARB ", "atomicMin", ")"},
    {"atomicCounterMax atomicCounterMaxARB ", "atomicMax", ")"},
    {"atomicCounterAnd atomicCounterAndARB ", "atomicAnd", ")"},
    {"atomicCounterOr atomicCounterOrARB ", "atomicOr", ")"},
    {"atomicCounterXor atomicCounterXorARB ", "atomicXor", ")"},
    {"atomicCounterExchange atomicCounterExchangeARB ", "atomicExchange", ")"},
    {"atomicCounterCompSwap atomicCounterCompSwapARB ", "atomicCompSwap", ")"},
    {"memoryBarrierAtomicCounter ", "memoryBarrierBuffer", ")"},
    {"texture1D texture2D texture3D textureCube ", "texture", ")"},
};

/* Keywords of Vulkan, or of a version that was raised, and a spelling of the same length. */
static const char *const keywords[][2] = {
    {"sampler", "sampleR"},
    {"sample", "samplE"},
    {"patch", "patcH"},
    {"texture1D", "texturE1D"},
    {"texture2D", "texturE2D"},
    {"texture3D", "texturE3D"},
    {"textureCube", "texturECube"},
    {"samplerShadow", "sampleRShadow"},
};

static bool starts_with(pp_token token, const char *prefix)
{
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

bool glsl_is_declared_name(const pp_token *token)
{
    return token[-1].kind == PP_NAME && !pp_is_among(token[-1], QUALIFIERS "in return else do ") &&
           pp_is_among(token[1], "; , ) = [ ( ");
}

/* Of a name before a parenthesis: it follows a type, so it declares a function and is no call. */
static bool is_function_head(const pp_token *name)
{
    return name[-1].kind == PP_NAME && !pp_is_among(name[-1], "return else do ");
}

bool glsl_rename_function(glsl_shader *shader, size_t index)
{
    const pp_token *tokens = shader->tokens;
    size_t open = min_u64(index, shader->count);
    while (open > 1 && !(shader->partners[open] >= index && pp_is(tokens[open], "(")))
        open--;
    if (open <= 1 || starts_with(tokens[open - 1], OWN_PREFIX))
        return false;
    pp_token name = tokens[open - 1];
    bool declared = false;
    for (size_t i = 1; i < shader->count; i++) {
        if (!pp_equal(tokens[i], name) || !pp_is(tokens[i + 1], "(") || pp_is(tokens[i - 1], "."))
            continue;
        declared |= is_function_head(&tokens[i]);
        if (declared)
            glsl_replace(shader, i, OWN_PREFIX "%.*s", PP_TEXT(name));
    }
    return declared;
}

static void respell_keywords(glsl_shader *shader)
{
    for (size_t k = 0; k < COUNT_OF(keywords); k++) {
        pp_token keyword = {keywords[k][0], (uint32_t)strlen(keywords[k][0])};
        bool is_name = false;
        for (size_t i = 1; i < shader->count && !is_name; i++)
            is_name =
                pp_equal(shader->tokens[i], keyword) && glsl_is_declared_name(&shader->tokens[i]);
        /* Before another name it is still a type. */
        for (size_t i = 0; is_name && i < shader->count; i++)
            if (pp_equal(shader->tokens[i], keyword) && shader->tokens[i + 1].kind != PP_NAME)
                shader->tokens[i].text = keywords[k][1];
        if (is_name)
            array_push_in(&shader->c->memory, &shader->respelt, keywords[k]);
    }
}

/* `own` marks the rows whose name the source has given to a function of its own. */
static void rewrite_call(glsl_shader *shader, size_t name, bool *own)
{
    size_t close = shader->partners[name + 1];
    for (size_t k = 0; k < COUNT_OF(calls) && close < shader->count; k++) {
        if (!pp_is_among(shader->tokens[name], calls[k].names))
            continue;
        own[k] |= is_function_head(&shader->tokens[name]);
        if (own[k])
            return;
        glsl_replace(shader, name, "%s", calls[k].before);
        if (calls[k].after[0] != ' ') {
            glsl_replace(shader, close, "%s", calls[k].after);
            return;
        }
        /* An operator applies to the whole of the second argument. */
        size_t comma = name + 2;
        while (comma < close && !pp_is(shader->tokens[comma], ","))
            comma = glsl_skip(shader, comma);
        glsl_replace(shader, comma, ", uint(");
        glsl_replace(shader, close, ")%s", calls[k].after);
    }
}

/* Reads the list in layout(...), and takes out what Vulkan has no use for. */
static void read_layout(glsl_shader *shader, size_t open, glsl_declaration *declaration)
{
    size_t close = shader->partners[open];
    bool kept_any = false;
    for (size_t first = open + 1, end = first; first < close; first = ++end) {
        while (end < close && !pp_is(shader->tokens[end], ","))
            end = glsl_skip(shader, end);
        end = min_u64(end, close);
        pp_token name = shader->tokens[first];
        glsl_range value = {min_u64(first + 2, end), end};
        declaration->is_unbindable |= pp_is_among(name, "push_constant buffer_reference ");
        if (pp_is(name, "binding"))
            declaration->binding = value;
        else if (pp_is(name, "offset"))
            declaration->offset = value;
        else if (pp_is(name, "location"))
            declaration->location = glsl_join(shader, value.first, value.end);

        bool dropped = pp_is_among(name, "location shared packed ");
        if (first > open + 1 && (dropped || !kept_any))
            glsl_erase(shader, first - 1, first);
        if (dropped)
            glsl_erase(shader, first, end);
        kept_any |= !dropped;
    }
    if (!kept_any && close > open + 1)
        glsl_erase(shader, open - 1, close + 1);
}

static glsl_declaration read_qualifiers(glsl_shader *shader, size_t first, size_t end)
{
    glsl_declaration declaration = {.first = first, .end = end};
    size_t i = first;
    while (i < end) {
        pp_token token = shader->tokens[i];
        if (pp_is(token, "layout") && pp_is(shader->tokens[i + 1], "(")) {
            size_t next = glsl_skip(shader, i + 1);
            read_layout(shader, i + 1, &declaration);
            i = next;
            continue;
        }
        if (!pp_is_among(token, QUALIFIERS))
            break;
        declaration.is_uniform |= pp_is(token, "uniform");
        declaration.is_buffer |= pp_is(token, "buffer");
        declaration.is_const |= pp_is(token, "const");
        i++;
    }
    declaration.type = i;
    return declaration;
}

/* One of the variables in a declaration. */
typedef struct declarator {
    size_t name;
    size_t dimensions;
    size_t end; /* Its comma or semicolon. */
    bool initialised;
} declarator;

static size_t skip_dimensions(const glsl_shader *shader, size_t index, size_t *dimensions)
{
    for (; pp_is(shader->tokens[index], "["); index = glsl_skip(shader, index))
        ++*dimensions;
    return index;
}

static declarator read_declarator(const glsl_shader *shader, size_t name, size_t end)
{
    declarator result = {name};
    result.end = skip_dimensions(shader, name + 1, &result.dimensions);
    result.initialised = pp_is(shader->tokens[result.end], "=");
    while (result.end < end && !pp_is(shader->tokens[result.end], ","))
        result.end = glsl_skip(shader, result.end);
    return result;
}

/* Remembers constants that a counter's binding, offset or length may name. */
static void note_integers(glsl_shader *shader, const glsl_declaration *declaration)
{
    for (size_t name = declaration->type + 1; name < declaration->end;) {
        declarator variable = read_declarator(shader, name, declaration->end);
        int64_t value;
        if (variable.initialised && variable.dimensions == 0 &&
            !pp_evaluate(&shader->tokens[name + 2], variable.end - name - 2, &shader->integers,
                         &value))
            map_put(&shader->integers, shader->tokens[name].text, shader->tokens[name].length,
                    arena_copy(&shader->c->memory, &value, sizeof value));
        name = variable.end + 1;
    }
}

/* An initialised variable has been turned into a constant. This declares the uniform, with the
 * constant's shape, and the private variable that keeps the value in the SPIR-V. */
static const char *declare_from_constant(arena *memory, const char *type, pp_token name,
                                         size_t dimensions)
{
    const char *constant = arena_printf(memory, VALUE_PREFIX "%.*s", PP_TEXT(name));
    const char *shape = "";
    const char *element = constant;
    for (size_t i = 0; i < dimensions; i++) {
        shape = arena_printf(memory, "%s[%s.length()]", shape, element);
        element = arena_printf(memory, "%s[0]", element);
    }
    return arena_printf(memory, "uniform %s %.*s%s; %s " INITIAL_PREFIX "%.*s%s = %s;", type,
                        PP_TEXT(name), shape, type, PP_TEXT(name), shape, constant);
}

/* Splits the declaration into one for each variable, since only some may have initialisers. */
static void rewrite_loose_uniforms(glsl_shader *shader, const glsl_declaration *declaration)
{
    enum { MAX_DIMENSIONS = 16 };
    arena *memory = &shader->c->memory;
    const pp_token *tokens = shader->tokens;
    shader->has_loose_uniforms = true;

    size_t type_name = declaration->type + pp_is(tokens[declaration->type], "struct");
    if (tokens[type_name].kind != PP_NAME)
        return;
    size_t brackets = type_name + 1;
    brackets = pp_is(tokens[brackets], "{") ? glsl_skip(shader, brackets) : brackets;
    size_t type_dimensions = 0;
    size_t name = skip_dimensions(shader, brackets, &type_dimensions);
    const char *type = glsl_join(shader, type_name, type_name + 1);
    const char *type_shape = glsl_join(shader, brackets, name);

    const char *before = ""; /* What ends the variable before. */
    for (size_t lead = declaration->first; name < declaration->end;) {
        declarator variable = read_declarator(shader, name, declaration->end);
        bool is_first = lead == declaration->first;
        size_t dimensions = type_dimensions + variable.dimensions;
        if (dimensions > MAX_DIMENSIONS || strlen(type) + strlen(type_shape) > KIB)
            glsl_error(shader, name, "this uniform's type is too long");
        if (!is_first) {
            glsl_replace(shader, lead, "%s %s %s%s", before,
                         variable.initialised ? "const" : "uniform", type, type_shape);
        } else if (variable.initialised) {
            glsl_erase(shader, lead, declaration->type);
            glsl_replace(shader, lead, "const");
        }

        before = ";";
        if (is_first && declaration->location)
            before = arena_printf(memory, "; uint " LOCATION_PREFIX "%.*s = uint(%s);",
                                  PP_TEXT(tokens[name]), declaration->location);
        if (variable.initialised) {
            before = arena_printf(memory, "%s %s", before,
                                  declare_from_constant(memory, type, tokens[name], dimensions));
            glsl_replace(shader, name, VALUE_PREFIX "%.*s", PP_TEXT(tokens[name]));
        }
        lead = variable.end;
        name = lead + 1;
        if (lead == declaration->end)
            glsl_replace(shader, lead, "%s", before);
    }
}

/* The names of opaque types end in a dimension or its like, which a struct's seldom does. */
static bool is_opaque(pp_token type)
{
    static const char *const scalars[] = {"", "i", "u", "f16", "i64", "u64"};
    static const char *const kinds[] = {"sampler", "image", "texture"};
    for (size_t i = 0; i < COUNT_OF(scalars) * COUNT_OF(kinds); i++) {
        const char *scalar = scalars[i / COUNT_OF(kinds)];
        const char *kind = kinds[i % COUNT_OF(kinds)];
        if (!starts_with(type, scalar))
            continue;
        pp_token rest = {type.text + strlen(scalar), type.length - (uint32_t)strlen(scalar)};
        if (!starts_with(rest, kind))
            continue;
        rest = (pp_token){rest.text + strlen(kind), rest.length - (uint32_t)strlen(kind)};
        if (starts_with(rest, "1D") || starts_with(rest, "2D") || starts_with(rest, "3D") ||
            starts_with(rest, "Cube") || pp_is(rest, "Buffer"))
            return true;
    }
    return pp_is_among(type, "sampler samplerShadow accelerationStructureEXT ");
}

/* Resources are counted here, because glslang's time grows with the square of their number. */
static void take_resources(glsl_shader *shader, const glsl_declaration *declaration)
{
    size_t first = declaration->first;
    uint32_t number = shader->resources++;
    for (size_t i = declaration->type; i < declaration->end; i = glsl_skip(shader, i))
        shader->resources += pp_is(shader->tokens[i], ",");
    if (shader->resources > MAX_RESOURCES)
        compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, shader->offsets[first],
                      "there are more than the limit of %d resources", MAX_RESOURCES);
    if (declaration->binding.first == declaration->binding.end)
        glsl_replace(shader, first, "layout(binding = %u) %.*s", UNBOUND_BASE + number,
                     PP_TEXT(shader->tokens[first]));
}

static void rewrite_declaration(glsl_shader *shader, size_t first, size_t end)
{
    glsl_declaration declaration = read_qualifiers(shader, first, end);
    if (declaration.type >= end)
        return;
    pp_token type = shader->tokens[declaration.type];
    bool is_block = pp_is(shader->tokens[declaration.type + 1], "{") && !pp_is(type, "struct");
    if (declaration.is_const && pp_is_among(type, "int uint ")) {
        note_integers(shader, &declaration);
    } else if (declaration.is_uniform && pp_is(type, "atomic_uint")) {
        glsl_take_counters(shader, &declaration);
    } else if (declaration.is_uniform && !is_block && !is_opaque(type)) {
        rewrite_loose_uniforms(shader, &declaration);
    } else if ((declaration.is_uniform || declaration.is_buffer) && !declaration.is_unbindable) {
        take_resources(shader, &declaration);
    }
}

void glsl_rewrite_opengl(glsl_shader *shader)
{
    const pp_token *tokens = shader->tokens;
    respell_keywords(shader);

    for (size_t i = 0, first = 0; i < shader->count;) {
        bool ends_function = i > 0 && pp_is(tokens[i], "{") && pp_is(tokens[i - 1], ")");
        bool ends_declaration = pp_is(tokens[i], ";");
        size_t next = glsl_skip(shader, i);
        if (ends_declaration)
            rewrite_declaration(shader, first, i);
        if (ends_declaration || ends_function || (tokens[i].kind == PP_NEWLINE && i == first))
            first = next;
        i = next;
    }
    glsl_place_counters(shader);

    bool own[COUNT_OF(calls)] = {0};
    for (size_t i = 1; i < shader->count; i++) {
        if (pp_is(tokens[i], "atomic_uint"))
            glsl_error(shader, i, "an atomic counter can only be a uniform, and no parameter");
        if (tokens[i].kind == PP_NAME && pp_is(tokens[i + 1], "("))
            rewrite_call(shader, i, own);
    }
}
