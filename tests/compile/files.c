#include "compile/files.h"

#include "base/array.h"

#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static arena memory;
static ARRAY(shoal_module *) modules;
static char *folder;

int scratch_setup(void **state)
{
    (void)state;
    const char *base = getenv("TMPDIR");
    folder = mkdtemp(format("%s/shoal-test-XXXXXX", base ? base : "/tmp"));
    shoal_cache_clear_memory();
    return !folder || chdir(folder) != 0 ||
           shoal_cache_configure(&(shoal_cache_desc){.folder = "cache"}) != SHOAL_OK;
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int scratch_teardown(void **state)
{
    (void)state;
    array_for_each (module, &modules)
        shoal_module_release(*module);
    array_free(&modules);
    bool failed = shoal_cache_configure(&(shoal_cache_desc){.no_disk = true}) != SHOAL_OK ||
                  chdir("/") != 0 || nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS) != 0;
    arena_free(&memory);
    return failed;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    (void)mkdir(dirname(format("%s", path)), S_IRWXU);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size)
{
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    *size = (size_t)info.st_size;
    char *bytes = arena_alloc(&memory, *size + 1);
    FILE *file = fopen(path, "rb");
    assert_int_equal(fread(bytes, 1, *size, file), *size);
    assert_int_equal(fclose(file), 0);
    return bytes;
}

char *format(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    char *result = arena_vprintf(&memory, pattern, args);
    va_end(args);
    return result;
}

char *repeat(const char *piece, size_t count)
{
    char *result = arena_alloc(&memory, strlen(piece) * count + 1);
    for (char *end = result; count > 0; count--)
        end = stpcpy(end, piece);
    return result;
}

shoal_status try_compile(const shoal_env *env, const shoal_kernel_desc *desc, shoal_module **kept)
{
    shoal_module *module = NULL;
    shoal_status status = shoal_module_compile(env, desc, &module);
    assert_true(array_push(&modules, module));
    if (kept)
        *kept = module;
    return status;
}

shoal_module *compile_for(const shoal_env *env, const shoal_kernel_desc *desc)
{
    shoal_module *module;
    assert_ok(try_compile(env, desc, &module));
    return module;
}

void assert_error_at(const char *file, uint32_t line, uint32_t column)
{
    size_t count;
    const shoal_diagnostic *found = shoal_last_diagnostics(&count);
    for (; count > 0 && found->severity != SHOAL_SEVERITY_ERROR; count--)
        found++;
    assert_true(count > 0);
    const char *place = format("%s:%u:%u", file, line, column);
    assert_string_equal(format("%s:%u:%u", found->file, found->line, found->column), place);
    assert_contains(shoal_last_error(), format("%s: error: %s\n", place, found->message));
}

bool same_code(const shoal_module *a, const shoal_module *b)
{
    size_t counts[2];
    const uint32_t *words[] = {shoal_module_spirv(a, &counts[0]),
                               shoal_module_spirv(b, &counts[1])};
    return counts[0] == counts[1] && memcmp(words[0], words[1], counts[0] * 4) == 0;
}

shoal_cache_info cache_info(void)
{
    shoal_cache_info info;
    assert_ok(shoal_cache_get_info(&info));
    return info;
}

char **cache_files(const char *suffix, size_t *count)
{
    glob_t found = {0};
    (void)glob(format("cache/*/*%s", suffix), 0, NULL, &found);
    *count = found.gl_pathc;
    char **paths = arena_new_array(&memory, char *, *count + 1);
    for (size_t i = 0; i < *count; i++)
        paths[i] = format("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}
