#include "compile/includes.h"

#include "base/file.h"
#include "compile/preprocess/scanner.h"
#include "compile/spirv/spirv.h"

#include <sys/stat.h>

enum { MAX_FILES = 4096, MAX_DIRECTIVES = 16 * MAX_FILES };

typedef struct found_file {
    const char *name;
    const char *bytes;
    size_t size;
    bool on_disk;
    size_t index;
} found_file;

typedef struct finder {
    const shoal_kernel_desc *desc;
    text *key;
    arena memory;
    jmp_buf escape;
    text contents;
    ARRAY(found_file *) files;
    map identities; /* So that a file reached by two names is one file. */
    size_t total_bytes;
    size_t directives;
} finder;

static shoal_status check_room(const finder *f, const char *name, uint64_t size)
{
    if (f->files.count == MAX_FILES)
        return fail(SHOAL_ERROR_LIMIT, "there are more than the limit of %d includes", MAX_FILES);
    if (size > MAX_SOURCE_BYTES - f->total_bytes)
        return fail(SHOAL_ERROR_LIMIT, "'%s' takes the source past the limit of %" PRIu64 " bytes",
                    name, MAX_SOURCE_BYTES);
    return SHOAL_OK;
}

static shoal_status add_file(finder *f, found_file file, const void *identity, size_t size,
                             const found_file **result)
{
    TRY(check_room(f, file.name, file.size));
    f->total_bytes += file.size;
    file.index = f->files.count;
    found_file *added = arena_copy(&f->memory, &file, sizeof file);
    array_push_in(&f->memory, &f->files, added);
    if (identity)
        map_put(&f->identities, arena_copy(&f->memory, identity, size), size, added);
    *result = added;
    return SHOAL_OK;
}

/* Each of these leaves `result` NULL if it has no such file. */

static shoal_status try_snippet(finder *f, const char *name, const found_file **result)
{
    for (size_t i = 0; i < f->desc->snippet_count; i++) {
        const shoal_snippet *snippet = &f->desc->snippets[i];
        if (!snippet->name || !snippet->text)
            return fail(SHOAL_ERROR_INVALID, "snippet %zu has no name or no text", i);
        if (strcmp(snippet->name, name) != 0)
            continue;
        *result = map_find(&f->identities, &i, sizeof i);
        if (*result)
            break;
        found_file file = {snippet->name, snippet->text, strlen(snippet->text)};
        return add_file(f, file, &i, sizeof i, result);
    }
    return SHOAL_OK;
}

static shoal_status try_callback(finder *f, const char *name, const char *includer,
                                 const found_file **result)
{
    const shoal_kernel_desc *desc = f->desc;
    const char *given = desc->include ? desc->include(desc->include_user, name, includer) : NULL;
    if (!given)
        return SHOAL_OK;
    /* One name may mean different texts to different includers. */
    text *identity = &f->contents;
    identity->count = 0;
    record_put_string(identity, name);
    record_put_string(identity, given);
    if (identity->failed)
        return fail_no_memory();
    *result = map_find(&f->identities, identity->items, identity->count);
    if (*result)
        return SHOAL_OK;
    found_file file = {name, arena_string(&f->memory, given), strlen(given)};
    return add_file(f, file, identity->items, identity->count, result);
}

/* The main file may be a pipe. An include may not, since even an inactive one is read. */
static shoal_status try_path(finder *f, const char *path, const found_file **result)
{
    struct stat info = {0};
    bool is_file = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    if (!is_file && f->files.count)
        return SHOAL_OK;
    uint64_t identity[] = {info.st_dev, info.st_ino};
    *result = map_find(&f->identities, identity, sizeof identity);
    if (*result)
        return SHOAL_OK;
    TRY(check_room(f, path, (uint64_t)info.st_size));
    f->contents.count = 0;
    TRY(file_read(path, MAX_SOURCE_BYTES, &f->contents));
    size_t size = f->contents.count;
    found_file file = {path, arena_copy(&f->memory, f->contents.items, size), size, true};
    return add_file(f, file, identity, sizeof identity, result);
}

static shoal_status find_include(finder *f, const found_file *includer, const char *name,
                                 const found_file **result)
{
    const char *slash = strrchr(includer->name, '/');
    bool absolute = name[0] == '/';
    const char *beside = name;
    if (slash && !absolute)
        beside = arena_printf(&f->memory, "%.*s/%s", (int)(slash - includer->name), includer->name,
                              name);

    TRY(try_snippet(f, name, result));
    if (!*result && !includer->on_disk)
        TRY(try_snippet(f, beside, result));
    if (!*result)
        TRY(try_callback(f, name, includer->name, result));
    if (!*result && (includer->on_disk || absolute))
        TRY(try_path(f, beside, result));
    for (size_t i = 0; !*result && !absolute && i < f->desc->include_path_count; i++) {
        const char *folder = f->desc->include_paths[i];
        if (!folder)
            return fail(SHOAL_ERROR_INVALID, "include path %zu is NULL", i);
        TRY(try_path(f, arena_printf(&f->memory, "%s/%s", *folder ? folder : ".", name), result));
    }
    return SHOAL_OK;
}

static shoal_status put_include(finder *f, const found_file *includer, const char *name)
{
    if (++f->directives > MAX_DIRECTIVES)
        return fail(SHOAL_ERROR_LIMIT, "%s: there are more than the limit of %d #include lines",
                    includer->name, MAX_DIRECTIVES);
    const found_file *found = NULL;
    shoal_status status = find_include(f, includer, name, &found);
    if (status == SHOAL_ERROR_INVALID || status == SHOAL_ERROR_HOST_MEMORY)
        return status;
    record_put_string(f->key, name);
    record_put_number(f->key, status == SHOAL_OK && !found ? SHOAL_ERROR_COMPILE : status);
    if (found)
        record_put_number(f->key, found->index);
    else if (status != SHOAL_OK)
        record_put_string(f->key, shoal_last_error());
    else
        record_put_string(f->key, arena_printf(&f->memory, "cannot find the include '%s'", name));
    return SHOAL_OK;
}

/* Takes anything that looks like an #include for one, in a comment or under any condition. */
static shoal_status put_includes(finder *f, const found_file *file)
{
    static const char word[] = {'i', 'n', 'c', 'l', 'u', 'd', 'e'};
    map seen = {.memory = &f->memory};
    const char *end = file->bytes + file->size;
    for (const char *at = file->bytes; (at = memchr(at, '#', (size_t)(end - at)));) {
        do
            at++;
        while (at < end && (*at == ' ' || *at == '\t'));
        if ((size_t)(end - at) < sizeof word || memcmp(at, word, sizeof word) != 0)
            continue;
        at += sizeof word;
        pp_token name;
        if (!pp_scan_header_name(&at, end, &name) || map_find(&seen, name.text, name.length))
            continue;
        map_put(&seen, name.text, name.length, f);
        TRY(put_include(f, file, arena_substring(&f->memory, name.text, name.length)));
    }
    return SHOAL_OK;
}

static shoal_status put_files(finder *f, const char *label)
{
    if (setjmp(f->escape))
        return fail_no_memory();

    const shoal_kernel_desc *desc = f->desc;
    const found_file *root;
    if (desc->path) {
        TRY(try_path(f, desc->path, &root));
    } else {
        size_t size = desc->source_size ? desc->source_size : strlen(desc->source);
        TRY(add_file(f, (found_file){label, desc->source, size}, NULL, 0, &root));
    }
    for (size_t i = 0; i < f->files.count; i++) {
        const found_file *file = f->files.items[i];
        record_put_string(f->key, file->name);
        record_put_number(f->key, file->on_disk);
        record_put_bytes(f->key, file->bytes, file->size);
        if (!spirv_has_magic(file->bytes, file->size))
            TRY(put_includes(f, file));
        record_put_string(f->key, "");
    }
    return SHOAL_OK;
}

shoal_status includes_capture(const shoal_kernel_desc *desc, const char *label, text *key)
{
    finder f = {desc, key, .memory.on_failure = &f.escape, .identities.memory = &f.memory};
    shoal_status status = put_files(&f, label);
    arena_free(&f.memory);
    text_free(&f.contents);
    return status;
}
