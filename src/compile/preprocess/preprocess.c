/* Reads files, obeys their directives and writes the assembled text. */
#include "compile/glsl/glsl.h"
#include "compile/preprocess/state.h"

enum { MAX_INCLUDE_DEPTH = 128, INCLUDE_COST = 1024 };

/* A file counts each time it is included, and for no less than INCLUDE_COST. */
#define MAX_BYTES_READ (128 * MIB)

static void read_file(preprocessor *pp, request_file *input);

pp_token pp_read(preprocessor *pp)
{
    pp_token token = pp_scan(&pp->file->cursor, pp->wgsl);
    if (token.kind == PP_OPEN_COMMENT)
        pp_error(pp, token.text, "this comment is never closed");
    return token;
}

/* Takes the file's tokens up to the end of the line, which it leaves. */
static pp_tokens pp_read_line(preprocessor *pp)
{
    pp_tokens line = {0};
    pp_token token;
    while ((token = pp_read(pp)).kind != PP_NEWLINE && token.kind != PP_END)
        pp_add(pp, &line, token);
    pp->file->cursor = token.text;
    return line;
}

int64_t pp_line_at(preprocessor *pp, const char *place)
{
    pp_file *file = pp->file;
    for (; file->code->text + file->counted < place; file->counted++)
        file->line_breaks += file->code->text[file->counted] == '\n';
    return 1 + file->line_breaks + file->code->line_shift;
}

/* Appends text that stands for `origin` in the file. */
static void emit(preprocessor *pp, const char *start, size_t size, const char *origin)
{
    if (size == 0)
        return;
    if (pp->output.count + size > MAX_SOURCE_BYTES)
        pp_fail(pp, SHOAL_ERROR_LIMIT, origin,
                "the assembled source is longer than the limit of %" PRIu64 " bytes",
                MAX_SOURCE_BYTES);
    const source *code = pp->file->code;
    source_span span = {pp->output.count, code, (size_t)(origin - code->text), start == origin};
    if (span.verbatim || pp->last_origin != origin)
        array_push_in(&pp->c->memory, &pp->spans, span);
    pp->last_origin = span.verbatim ? NULL : origin;
    array_reserve_in(&pp->c->memory, &pp->output, size);
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a failed arena does not return. */
    memcpy(pp->output.items + pp->output.count, start, size);
    pp->output.count += size;
}

static void copy_text(preprocessor *pp, const char *start, const char *end)
{
    emit(pp, start, (size_t)(end - start), start);
}

/* Keeps a token that starts with `next` from running into the one before it. */
static void separate(preprocessor *pp, char next)
{
    static const char apart[] = " \t\n()[]{},;";
    if (pp->output.count && !strchr(apart, pp->output.items[pp->output.count - 1]) &&
        !strchr(apart, next))
        emit(pp, " ", 1, pp->place);
}

static void emit_expansion(preprocessor *pp, pp_token name)
{
    pp->place = name.text;
    const char *previous_end = NULL;
    pp_tokens tokens = pp_expand_use(pp, name);
    array_for_each (token, &tokens) {
        if (pp_is(*token, "#"))
            pp_error(pp, pp->place, "a macro cannot make a directive or a string with '#'");
        if (token->spaced && previous_end)
            emit(pp, " ", 1, pp->place);
        else if (token->text != previous_end)
            separate(pp, token->text[0]);
        /* An argument keeps its own place in the file. */
        bool is_argument = (uintptr_t)token->text - (uintptr_t)pp->place <
                           (uintptr_t)(pp->file->cursor - pp->place);
        emit(pp, token->text, token->length, is_argument ? token->text : pp->place);
        previous_end = token->text + token->length;
    }
    separate(pp, *pp->file->cursor);
}

static bool is_active(const preprocessor *pp)
{
    return pp->conditions.count == 0 || pp->conditions.items[pp->conditions.count - 1].active;
}

static pp_token read_macro_name(preprocessor *pp)
{
    pp_tokens line = pp_read_line(pp);
    if (line.count != 1 || line.items[0].kind != PP_NAME)
        pp_error(pp, pp->place, "expected one macro's name");
    return line.items[0];
}

static bool read_condition(preprocessor *pp, pp_token directive)
{
    if (pp_is_among(directive, "ifdef ifndef "))
        return (pp_find_macro(pp, read_macro_name(pp)) != NULL) == pp_is(directive, "ifdef");
    pp->in_condition = true;
    pp_tokens line = pp_expand(pp, pp_read_line(pp));
    pp->in_condition = false;
    int64_t value;
    const char *problem = pp_evaluate(line.items, line.count, NULL, &value);
    if (problem)
        pp_error(pp, pp->place, "this condition is wrong: %s", problem);
    return value != 0;
}

static void on_if(preprocessor *pp, pp_token directive)
{
    bool reached = is_active(pp);
    bool active = reached && read_condition(pp, directive);
    array_push_in(&pp->c->memory, &pp->conditions,
                  (pp_condition){pp->place, active, active || !reached});
}

/* #elif, #else and #endif. */
static void on_branch(preprocessor *pp, pp_token directive)
{
    if (pp->conditions.count == pp->file->first_condition)
        pp_error(pp, pp->place, "#%.*s has no #if", PP_TEXT(directive));
    if (pp_is(directive, "endif")) {
        pp->conditions.count--;
        return;
    }
    pp_condition *top = &pp->conditions.items[pp->conditions.count - 1];
    if (top->in_else)
        pp_error(pp, pp->place, "#%.*s comes after #else", PP_TEXT(directive));
    top->in_else = pp_is(directive, "else");
    /* "#else if" would otherwise quietly take the wrong branch. */
    if (top->in_else && pp_read_line(pp).count)
        pp_error(pp, pp->place, "#else takes no condition; use #elif");
    top->active = !top->settled && (top->in_else || read_condition(pp, directive));
    top->settled |= top->active;
}

static void on_define(preprocessor *pp, pp_token directive)
{
    if (pp_is(directive, "define")) {
        pp_define(pp, pp_read_line(pp));
    } else {
        pp_token name = read_macro_name(pp);
        map_remove(&pp->macros, name.text, name.length);
    }
}

/* Guards let a file be entered again harmlessly, so a cycle shows only as endless depth. */
static _Noreturn void refuse_depth(preprocessor *pp, const request_file *target)
{
    const char *chain = target->code.name;
    for (const pp_file *file = pp->file; file; file = file->includer) {
        chain = arena_printf(&pp->c->memory, "%s -> %s", file->input->code.name, chain);
        if (file->input == target)
            pp_error(pp, pp->place, "includes form a cycle: %s", chain);
    }
    pp_fail(pp, SHOAL_ERROR_LIMIT, pp->place, "includes are nested deeper than the limit of %d",
            MAX_INCLUDE_DEPTH);
}

static void on_include(preprocessor *pp, pp_token directive)
{
    pp_file *file = pp->file;
    pp_token name;
    if (!pp_scan_header_name(&file->cursor, file->code->text + file->code->size, &name))
        pp_error(pp, directive.text, "expected \"name\" or <name> after #include");
    const request_include *found = map_find(&file->input->includes, name.text, name.length);
    if (!found || found->status != SHOAL_OK)
        pp_fail(pp, found ? found->status : SHOAL_ERROR_COMPILE, name.text - 1, "%s",
                found ? found->problem : "only blanks may come between '#' and 'include'");

    request_file *target = &pp->input->files.items[found->file];
    if (target->once)
        return;
    if (file->depth == MAX_INCLUDE_DEPTH)
        refuse_depth(pp, target);
    pp->bytes_read += max_u64(target->code.size, INCLUDE_COST);
    if (pp->bytes_read > MAX_BYTES_READ)
        pp_fail(pp, SHOAL_ERROR_LIMIT, pp->place,
                "includes come to more than the limit of %" PRIu64 " bytes", MAX_BYTES_READ);
    read_file(pp, target);
}

static void on_message(preprocessor *pp, pp_token directive)
{
    const char *start = pp->file->cursor + strspn(pp->file->cursor, " \t");
    const char *message = arena_printf(&pp->c->memory, "#%.*s %.*s", PP_TEXT(directive),
                                       (int)strcspn(start, "\n"), start);
    if (pp_is(directive, "error"))
        pp_error(pp, pp->place, "%s", message);
    compiler_report(pp->c, SHOAL_SEVERITY_WARNING, pp->file->code,
                    (size_t)(pp->place - pp->file->code->text), message);
}

static void on_line(preprocessor *pp, pp_token directive)
{
    pp_tokens line = pp_expand(pp, pp_read_line(pp));
    int64_t number;
    if (line.count == 0 || pp_evaluate(line.items, 1, NULL, &number) || number > INT32_MAX ||
        number < 0)
        pp_error(pp, directive.text, "expected a line number after #line");
    source *code = arena_copy(&pp->c->memory, pp->file->code, sizeof *code);
    code->line_shift += number - 1 - pp_line_at(pp, pp->file->cursor);
    if (line.count > 1 && line.items[1].kind == PP_STRING && line.items[1].length > 2)
        code->name =
            arena_substring(&pp->c->memory, line.items[1].text + 1, line.items[1].length - 2);
    pp->file->code = code;
}

static void on_version(preprocessor *pp, pp_token directive)
{
    pp_tokens line = pp_read_line(pp);
    int64_t number;
    if (line.count == 0 || pp_evaluate(line.items, 1, NULL, &number) ||
        !glsl_is_version((uint64_t)number) || line.count > 2 ||
        (line.count == 2 &&
         !pp_is_among(line.items[1], glsl_is_es((uint32_t)number) ? "es " : "core compatibility ")))
        pp_error(pp, directive.text, "this is not a version of GLSL");
    if (pp->glsl_version == 0) {
        pp->glsl_version = (uint32_t)number;
        pp_define_version(pp);
        copy_text(pp, pp->place, pp->file->cursor);
    }
}

/* #pragma and #extension, which are for glslang. */
static void on_compiler_directive(preprocessor *pp, pp_token directive)
{
    pp_tokens line = pp_read_line(pp);
    if (pp_is(directive, "pragma") && line.count == 1 && pp_is(line.items[0], "once"))
        pp->file->input->once = true;
    else if (!pp->wgsl)
        copy_text(pp, pp->place, pp->file->cursor);
}

static const struct {
    const char *names;
    void (*obey)(preprocessor *pp, pp_token directive);
    bool even_inactive;
    bool glsl_only;
} directives[] = {
    {"if ifdef ifndef ", on_if, .even_inactive = true},
    {"elif else endif ", on_branch, .even_inactive = true},
    {"define undef ", on_define},
    {"include ", on_include},
    {"error warning ", on_message},
    {"line ", on_line},
    {"pragma ", on_compiler_directive},
    {"extension ", on_compiler_directive, .glsl_only = true},
    {"version ", on_version, .glsl_only = true},
};

/* Leaves the cursor at the end of the directive's line. */
static void read_directive(preprocessor *pp, pp_token hash)
{
    pp->place = hash.text;
    pp_token token = pp_read(pp);
    size_t i = 0;
    while (i < COUNT_OF(directives) &&
           (!pp_is_among(token, directives[i].names) || (directives[i].glsl_only && pp->wgsl)))
        i++;
    if (i < COUNT_OF(directives) && (directives[i].even_inactive || is_active(pp)))
        directives[i].obey(pp, token);
    else if (token.kind != PP_NEWLINE && token.kind != PP_END && is_active(pp))
        pp_error(pp, hash.text, "#%.*s is not a directive of %s", PP_TEXT(token),
                 pp->wgsl ? "WGSL" : "GLSL");
    while (token.kind != PP_NEWLINE && token.kind != PP_END)
        token = pp_read(pp);
    pp->file->cursor = token.text;
}

static void read_file(preprocessor *pp, request_file *input)
{
    pp_file file = {
        .includer = pp->file,
        .input = input,
        .code = request_text(pp->c, input),
        .first_condition = pp->conditions.count,
        .depth = pp->file ? pp->file->depth + 1 : 0,
    };
    pp->file = &file;
    file.cursor = file.code->text;

    const char *uncopied = file.cursor;
    bool line_start = true;
    bool active = true;
    for (pp_token token; (token = pp_read(pp)).kind != PP_END;) {
        if (line_start && pp_is(token, "#")) {
            if (active)
                copy_text(pp, uncopied, token.text);
            read_directive(pp, token);
            active = is_active(pp);
            uncopied = file.cursor;
        } else if (active && pp_find_macro(pp, token)) {
            copy_text(pp, uncopied, token.text);
            emit_expansion(pp, token);
            uncopied = file.cursor;
        }
        line_start = token.kind == PP_NEWLINE;
    }
    if (pp->conditions.count > file.first_condition)
        pp_error(pp, pp->conditions.items[pp->conditions.count - 1].place, "this has no #endif");
    copy_text(pp, uncopied, file.cursor);
    pp->file = file.includer;
}

assembly preprocess(compiler *c, request *input, const shoal_env *env)
{
    const shoal_kernel_desc *desc = &input->desc;
    const source *root = request_text(c, input->files.items);
    bool wgsl = desc->language == SHOAL_LANGUAGE_WGSL;
    if (wgsl && desc->define_count == 0 && !strchr(root->text, '#') &&
        !strstr(root->text, "SHOAL_HAS_") && !strstr(root->text, "__LINE__"))
        return (assembly){*root};

    preprocessor pp = {c,
                       input,
                       env,
                       wgsl,
                       desc->glsl_version,
                       .macros.memory = &c->memory,
                       .parameters.memory = &c->memory};
    pp.predefining = true;
    pp_predefine(&pp);
    pp.predefining = false;
    for (size_t i = 0; i < desc->define_count; i++)
        pp_define_text(&pp, desc->defines[i].name, desc->defines[i].value);
    read_file(&pp, input->files.items);

    array_push_in(&c->memory, &pp.output, '\0');
    source code = {root->name, pp.output.items, pp.output.count - 1, .spans = pp.spans.items,
                   .span_count = pp.spans.count};
    return (assembly){code, pp.glsl_version};
}
