#include "compile/glsl/shader.h"

#include "compile/characters.h"
#include "compile/spirv/spirv.h"

enum { MAX_BRACKETS = 1000, MAX_DEPTH = 10000, MAX_MEMBERS = 65536 };

/* glslang and the validator take some 500 bytes for each, and end the process if memory runs out.
 */
enum { MAX_TOKENS = 1 << 21 };

/* The text between a pair of brackets, as far as it has been read. */
typedef struct level {
    size_t opener;
    bool is_list;     /* Its commas part arguments or elements, and are no operators. */
    size_t operators; /* In the current statement or element; each may add a level to the tree. */
    size_t inner;     /* The depth of the deepest brackets there. */
    size_t deepest;   /* Of the statements or elements so far. */
} level;

void glsl_replace(glsl_shader *shader, size_t index, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *replacement = arena_vprintf(&shader->c->memory, format, args);
    va_end(args);
    shader->tokens[index].text = replacement;
    shader->tokens[index].length = (uint32_t)strlen(replacement);
}

void glsl_erase(glsl_shader *shader, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        shader->tokens[i].length = 0;
}

static const char *join(arena *memory, const pp_token *tokens, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += tokens[i].length + 1;
    char *line = arena_alloc(memory, size);
    char *at = line;
    for (size_t i = 0; i < count; i++) {
        at = mempcpy(at, tokens[i].text, tokens[i].length);
        *at++ = ' ';
    }
    return line;
}

const char *glsl_join(glsl_shader *shader, size_t first, size_t end)
{
    return join(&shader->c->memory, shader->tokens + first, end - first);
}

size_t glsl_skip(const glsl_shader *shader, size_t index)
{
    return min_u64(max_u64(index, shader->partners[index]) + 1, shader->count);
}

/* Gives the rest of the line as one token, which is empty if glslang is not to see it. */
static pp_token read_directive(arena *memory, pp_token hash, const char **cursor)
{
    pp_tokens line = {0};
    for (pp_token token = hash; token.kind > PP_NEWLINE; token = pp_scan(cursor, false))
        array_push_in(memory, &line, token);
    bool dropped = line.count < 2 || pp_is(line.items[1], "version") ||
                   (line.count > 2 && pp_is_among(line.items[2], GLSL_IMPLIED_EXTENSIONS));
    const char *joined = dropped ? "" : join(memory, line.items, line.count);
    return (pp_token){joined, (uint32_t)strlen(joined), PP_NEWLINE};
}

/* glslang reads a character that GLSL lacks as the words "<bad token>", and complains of those. */
static void check_characters(const glsl_shader *shader, pp_token token)
{
    for (const char *at = token.text; at < token.text + token.length; at++)
        if (*at < ' ' || *at > '~' || strchr("$'@\\`", *at))
            compiler_fail(shader->c, SHOAL_ERROR_COMPILE, shader->code,
                          (size_t)(at - shader->code->text), "%s",
                          unexpected_character(&shader->c->memory, at));
}

static void read_tokens(glsl_shader *shader)
{
    arena *memory = &shader->c->memory;
    const source *code = shader->code;
    pp_tokens tokens = {0};
    ARRAY(uint32_t) offsets = {0};
    const char *cursor = code->text;
    for (bool line_start = true, ended = false; !ended;) {
        pp_token token = pp_scan(&cursor, false);
        size_t offset = (size_t)(token.text - code->text);
        bool is_directive = pp_is(token, "#");
        if (is_directive) {
            const char *next = cursor;
            if (!line_start || !pp_is_among(pp_scan(&next, false), "version extension pragma "))
                compiler_fail(shader->c, SHOAL_ERROR_COMPILE, code, offset,
                              "a directive must start its line");
            token = read_directive(memory, token, &cursor);
        } else if (token.kind != PP_STRING && token.kind != PP_NEWLINE) {
            check_characters(shader, token);
        }
        line_start = token.kind == PP_NEWLINE;
        ended = token.kind == PP_END;
        if (!line_start || (is_directive && token.length)) {
            if (tokens.count > MAX_TOKENS)
                compiler_fail(shader->c, SHOAL_ERROR_LIMIT, code, offset,
                              "the kernel is longer than the limit of %d tokens", MAX_TOKENS);
            array_push_in(memory, &tokens, token);
            array_push_in(memory, &offsets, (uint32_t)offset);
        }
    }
    shader->tokens = tokens.items;
    shader->offsets = offsets.items;
    shader->count = tokens.count - 1;
}

static bool opens_list(const glsl_shader *shader, size_t index, const level *outer)
{
    pp_token before = index ? shader->tokens[index - 1] : (pp_token){""};
    if (pp_is(shader->tokens[index], "{"))
        return outer->is_list || pp_is(before, "=");
    return pp_is(shader->tokens[index], "(") &&
           (pp_is(before, "]") ||
            (before.kind == PP_NAME &&
             !pp_is_among(before, "if else for while do switch return case ")));
}

/* Pairs the brackets and bounds the depth to which glslang will recurse. */
static void measure(glsl_shader *shader)
{
    level *levels = arena_take(&shader->c->memory, (MAX_BRACKETS + 1) * sizeof(level));
    level *top = levels;
    *top = (level){0};
    size_t structs = 0; /* Each may hold the one before. */
    for (size_t i = 0; i < shader->count; i++) {
        pp_token token = shader->tokens[i];
        char symbol = (char)(token.kind == PP_SYMBOL ? token.text[0] : ' ');
        bool ends = symbol == ';' || (symbol == ',' && top->is_list);
        if (strchr("([{", symbol)) {
            if (top == levels + MAX_BRACKETS)
                compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, shader->offsets[i],
                              "brackets are nested deeper than the limit of %d", MAX_BRACKETS);
            top->operators++;
            top[1] = (level){i, opens_list(shader, i, top)};
            top++;
            shader->partners[i] = (uint32_t)shader->count;
        } else if (strchr(")]}", symbol) && top > levels) {
            shader->partners[top->opener] = (uint32_t)i;
            ends = symbol == '}' && !top->is_list;
            top--;
            top->inner = max_u64(top->inner, top[1].deepest);
        } else {
            top->operators += symbol != ' ' || pp_is_among(token, "do ");
            structs += pp_is(token, "struct");
        }

        top->deepest = max_u64(top->deepest, top->operators + top->inner);
        shader->depth = max_u64(shader->depth, top->deepest + structs);
        if (shader->depth > MAX_DEPTH)
            compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, shader->offsets[i],
                          "this is nested or chained deeper than the limit of %d", MAX_DEPTH);
        if (ends && !pp_is(shader->tokens[i + 1], "else"))
            top->operators = top->inner = 0;
    }
}

/* Counts all that may become a branch. Those outside the functions go at the start of main(). */
static void count_branches(glsl_shader *shader)
{
    const pp_token *tokens = shader->tokens;
    size_t outside = 0, inside = 0, body_end = 0;
    for (size_t i = 1; i < shader->count; i++) {
        if (i >= body_end && pp_is(tokens[i], "{") && pp_is(tokens[i - 1], ")")) {
            body_end = shader->partners[i];
            inside = 0;
        }
        if (!pp_is_among(tokens[i], "if for while switch case ? && || "))
            continue;
        shader->branches = max_u64(shader->branches, i < body_end ? ++inside : ++outside);
        if (shader->branches > SPIRV_MAX_BRANCHES)
            compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, shader->offsets[i],
                          "a function has more than the limit of %d branches and loops",
                          SPIRV_MAX_BRANCHES);
    }
}

/* glslang walks every member of every struct inside a struct, and they can double at each level. */
static void count_members(const glsl_shader *shader)
{
    arena *memory = &shader->c->memory;
    const pp_token *tokens = shader->tokens;
    map totals = {.memory = memory};
    for (size_t i = 0; i + 2 < shader->count; i++) {
        if (!pp_is(tokens[i], "struct") || !pp_is(tokens[i + 2], "{"))
            continue;
        uint64_t total = 0;
        uint64_t each = 1;
        for (size_t k = i + 3; k < shader->partners[i + 2]; k = glsl_skip(shader, k)) {
            const uint64_t *inner = map_find(&totals, tokens[k].text, tokens[k].length);
            each = inner ? max_u64(each, *inner + 1) : each;
            total += pp_is_among(tokens[k], ", ; ") ? each : 0;
            each = pp_is(tokens[k], ";") ? 1 : each;
        }
        if (total > MAX_MEMBERS)
            compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, shader->offsets[i + 1],
                          "this struct and those in it have more than the limit of %d members",
                          MAX_MEMBERS);
        map_put(&totals, tokens[i + 1].text, tokens[i + 1].length,
                arena_copy(memory, &total, sizeof total));
    }
}

glsl_shader glsl_split(compiler *c, const source *code)
{
    glsl_shader shader = {c, code, .integers.memory = &c->memory};
    read_tokens(&shader);
    shader.partners = arena_new_array(&c->memory, uint32_t, shader.count + 1);
    measure(&shader);
    count_branches(&shader);
    count_members(&shader);
    return shader;
}
