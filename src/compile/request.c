#include "compile/request.h"

#include "compile/glsl/glsl.h"
#include "compile/includes.h"
#include "compile/preprocess/scanner.h"
#include "compile/spirv/spirv.h"

/* The descriptor's members that are plain numbers. A compile sees no member that is not here. */
/* clang-format off */
#define PLAIN_OPTIONS(X) \
    X(language) X(glsl_version) X(unchecked) X(uninitialized_shared) X(narrow_f64) \
    X(subgroup_size)
/* clang-format on */

#define PUT_OPTION(name) record_put_number(key, desc->name);
#define HAS_OPTION(name) || desc->name
#define GET_OPTION(name) desc->name = (__typeof__(desc->name))record_get_number(key);

static shoal_status check_desc(const shoal_kernel_desc *desc)
{
    if ((desc->path != NULL) + (desc->source != NULL) + (desc->module != NULL) != 1)
        return fail(SHOAL_ERROR_INVALID, "give exactly one of `path`, `source` and `module`");
    if ((desc->define_count && !desc->defines) || (desc->constant_count && !desc->constants) ||
        (desc->snippet_count && !desc->snippets) ||
        (desc->include_path_count && !desc->include_paths))
        return fail(SHOAL_ERROR_INVALID,
                    "a list in the kernel's descriptor has a count but is NULL");
    if ((unsigned)desc->language > SHOAL_LANGUAGE_SPIRV)
        return fail(SHOAL_ERROR_INVALID, "%d is not a language", (int)desc->language);
    if (desc->language == SHOAL_LANGUAGE_SPIRV && desc->source && desc->source_size == 0)
        return fail(SHOAL_ERROR_INVALID, "SPIR-V needs its `source_size`");
    if (desc->glsl_version && !glsl_is_version(desc->glsl_version))
        return fail(SHOAL_ERROR_INVALID, "%u is not a version of GLSL", desc->glsl_version);
    return SHOAL_OK;
}

/* Defines and constants both start with their names, and are sorted so that order is no part of
 * a key. Constants that go by id have none. */
static int compare_names(const void *a, const void *b)
{
    const char *const *names[] = {a, b};
    return strcmp(*names[0] ? *names[0] : "", *names[1] ? *names[1] : "");
}

static int compare_constants(const void *a, const void *b)
{
    const shoal_constant *constants[] = {a, b};
    int order = compare_names(a, b);
    return order ? order
                 : (constants[0]->id > constants[1]->id) - (constants[0]->id < constants[1]->id);
}

static void *sorted_copy(const void *items, size_t count, size_t size,
                         int (*compare)(const void *, const void *))
{
    void *copy = count ? calloc(count, size) : NULL;
    if (copy)
        qsort(memcpy(copy, items, count * size), count, size, compare);
    return copy;
}

static bool is_macro_head(const char *name)
{
    pp_token first = pp_scan(&name, false);
    return first.kind == PP_NAME &&
           (!*name || (*name == '(' && strchr(name, ')') == name + strlen(name) - 1));
}

static shoal_status put_defines(const shoal_define *defines, size_t count, text *key)
{
    const char *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name = defines[i].name ? defines[i].name : "";
        const char *value = defines[i].value ? defines[i].value : "1";
        if (!is_macro_head(name))
            return fail(SHOAL_ERROR_INVALID, "'%s' cannot be the name of a define", name);
        if (previous && compare_names(&defines[i - 1], &defines[i]) == 0 &&
            strcmp(previous, value) != 0)
            return fail(SHOAL_ERROR_INVALID, "the define '%s' is given two values", name);
        previous = value;
        record_put_string(key, name);
        record_put_string(key, value);
    }
    return SHOAL_OK;
}

bool request_has_plain_options(const shoal_kernel_desc *desc)
{
    return false PLAIN_OPTIONS(HAS_OPTION);
}

void request_put_constants(const shoal_constant *constants, size_t count, bool with_ids, text *to)
{
    record_put_number(to, count);
    for (size_t i = 0; i < count; i++) {
        const shoal_constant *constant = &constants[i];
        record_put_number(to, constant->name != NULL);
        record_put_string(to, constant->name);
        record_put_number(to, with_ids || !constant->name ? constant->id : 0);
        record_put_number(to, constant->value.type);
        record_put_bytes(to, &constant->value.u64, shoal_type_size(constant->value.type));
    }
}

const shoal_constant *request_get_constants(compiler *c, record_reader *from, size_t *count)
{
    *count = record_get_number(from);
    shoal_constant *constants = arena_new_array(&c->memory, shoal_constant, *count);
    for (size_t i = 0; i < *count; i++) {
        bool named = record_get_number(from);
        const char *name = record_get_string(from);
        constants[i].name = named ? name : NULL;
        constants[i].id = (uint32_t)record_get_number(from);
        constants[i].value.type = (shoal_type)record_get_number(from);
        size_t size;
        const char *bits = record_get_bytes(from, &size);
        memcpy(&constants[i].value.u64, bits, min_u64(size, sizeof(uint64_t)));
    }
    return constants;
}

shoal_status request_put_options(const shoal_kernel_desc *desc, text *key)
{
    PLAIN_OPTIONS(PUT_OPTION)
    record_put_string(key, desc->entry_point);

    size_t count = desc->constant_count;
    shoal_constant *sorted = sorted_copy(desc->constants, count, sizeof *sorted, compare_constants);
    if (count && !sorted)
        return fail_no_memory();
    request_put_constants(sorted, count, false, key);
    free(sorted);
    return SHOAL_OK;
}

shoal_status request_capture(const shoal_kernel_desc *desc, text *key)
{
    TRY(check_desc(desc));
    const char *label = desc->label ? desc->label : desc->path ? desc->path : "kernel";
    record_put_string(key, label);
    TRY(request_put_options(desc, key));

    size_t count = desc->define_count;
    shoal_define *sorted = sorted_copy(desc->defines, count, sizeof *sorted, compare_names);
    record_put_number(key, count);
    shoal_status status = count && !sorted ? fail_no_memory() : put_defines(sorted, count, key);
    free(sorted);
    TRY(status);

    TRY(includes_capture(desc, label, key));
    return key->failed ? fail_no_memory() : SHOAL_OK;
}

static void get_options(compiler *c, record_reader *key, shoal_kernel_desc *desc)
{
    PLAIN_OPTIONS(GET_OPTION)
    const char *entry_point = record_get_string(key);
    desc->entry_point = *entry_point ? entry_point : NULL;

    desc->constants = request_get_constants(c, key, &desc->constant_count);

    desc->define_count = record_get_number(key);
    shoal_define *defines = arena_new_array(&c->memory, shoal_define, desc->define_count);
    for (size_t i = 0; i < desc->define_count; i++) {
        defines[i].name = record_get_string(key);
        defines[i].value = record_get_string(key);
    }
    desc->defines = defines;
}

static request_file get_file(compiler *c, record_reader *key)
{
    request_file file = {.code.name = record_get_string(key), .includes.memory = &c->memory};
    file.on_disk = record_get_number(key);
    file.code.text = record_get_bytes(key, &file.code.size);
    for (const char *name; *(name = record_get_string(key));) {
        request_include *include = arena_new(&c->memory, request_include);
        include->status = (shoal_status)record_get_number(key);
        if (include->status == SHOAL_OK)
            include->file = record_get_number(key);
        else
            include->problem = record_get_string(key);
        map_put(&file.includes, name, strlen(name), include);
    }
    return file;
}

static shoal_language guess_language(const request *input)
{
    static const struct {
        const char *extension;
        shoal_language language;
    } extensions[] = {
        {".wgsl", SHOAL_LANGUAGE_WGSL},
        {".glsl", SHOAL_LANGUAGE_GLSL},
        {".comp", SHOAL_LANGUAGE_GLSL},
        {".spv", SHOAL_LANGUAGE_SPIRV},
    };
    const request_file *root = input->files.items;
    if (spirv_has_magic(root->code.text, root->code.size))
        return SHOAL_LANGUAGE_SPIRV;
    const char *dot = root->on_disk ? strrchr(root->code.name, '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i].extension) == 0)
            return extensions[i].language;

    /* The first pair of tokens that only one language has decides. */
    array_for_each (file, &input->files) {
        const char *cursor = file->code.text;
        pp_token before = {""};
        for (pp_token token; (token = pp_scan(&cursor, false)).kind != PP_END; before = token) {
            if (token.kind == PP_NAME && (pp_is(before, "@") || pp_is(before, "fn")))
                return SHOAL_LANGUAGE_WGSL;
            if ((pp_is(before, "#") && pp_is(token, "version")) ||
                (pp_is(before, "void") && pp_is(token, "main")))
                return SHOAL_LANGUAGE_GLSL;
        }
    }
    return SHOAL_LANGUAGE_GLSL;
}

request request_read(compiler *c, record_reader key)
{
    request input = {.desc.label = record_get_string(&key)};
    get_options(c, &key, &input.desc);
    do {
        request_file file = get_file(c, &key);
        array_push_in(&c->memory, &input.files, file);
    } while (key.next < key.end);
    if (input.desc.language == SHOAL_LANGUAGE_AUTO)
        input.desc.language = guess_language(&input);
    return input;
}

const source *request_text(compiler *c, request_file *file)
{
    source *code = &file->code;
    if (file->used)
        return code;
    file->used = true;

    if (strncmp(code->text, "\xFF\xFE", 2) == 0 || strncmp(code->text, "\xFE\xFF", 2) == 0)
        compiler_fail(c, SHOAL_ERROR_COMPILE, code, NO_OFFSET, "this is UTF-16; save it as UTF-8");
    if (strncmp(code->text, "\xEF\xBB\xBF", 3) == 0) {
        code->text += 3;
        code->size -= 3;
    }
    /* The size of a string literal counts its terminator. */
    while (code->size && code->text[code->size - 1] == '\0')
        code->size--;

    if (memchr(code->text, '\r', code->size)) {
        char *clean = arena_alloc(&c->memory, code->size + 1);
        size_t size = 0;
        for (const char *at = code->text; at < code->text + code->size; at++)
            if (at[0] != '\r' || at[1] != '\n')
                clean[size++] = (char)(*at == '\r' ? '\n' : *at);
        code->text = clean;
        code->size = size;
    }
    if (strlen(code->text) < code->size)
        compiler_fail(c, SHOAL_ERROR_COMPILE, code, strlen(code->text),
                      "this is not text: it holds a null character");
    return code;
}
