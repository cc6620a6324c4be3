/* Scratch folders and short ways to compile, for the tests of this area. */
#ifndef SHOAL_TESTS_COMPILE_FILES_H
#define SHOAL_TESTS_COMPILE_FILES_H

#include "support/test.h"

#define GLSL_HEAD "#version 450\nlayout(local_size_x = 1) in;\n"
#define GLSL_OUT GLSL_HEAD "layout(binding = 0) buffer Out { uint o[]; };\n"

/* Each test runs in a new, empty working folder, with empty caches; the disk's is in "cache". */
#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_setup, scratch_teardown)
#define SCRATCH_DEVICE_TEST(name) \
    cmocka_unit_test_setup_teardown(name, scratch_setup, scratch_device_teardown)
int scratch_setup(void **state);
int scratch_teardown(void **state);

#ifdef SHOAL_TESTS_DEVICE_H
static inline int scratch_device_teardown(void **state)
{
    int failed = device_test_teardown(state);
    shoal_kernel_cache_clear(gpu);
    return scratch_teardown(state) || failed;
}
#endif

/* These make the file's folder if it is missing. */
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* What these give lasts until the test ends. */
char *read_bytes(const char *path, size_t *size);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *repeat(const char *piece, size_t count);

/* Compiles for the widest environment, or for `env`. */
shoal_status try_compile(const shoal_env *env, const shoal_kernel_desc *desc, shoal_module **kept);
shoal_module *compile_for(const shoal_env *env, const shoal_kernel_desc *desc);
#define compile(...) compile_for(shoal_env_widest(), &(shoal_kernel_desc){__VA_ARGS__})
#define compile_status(...) try_compile(shoal_env_widest(), &(shoal_kernel_desc){__VA_ARGS__}, NULL)

#define DEFINES(...)                          \
    .defines = (shoal_define[]){__VA_ARGS__}, \
    .define_count = LENGTH(((shoal_define[]){__VA_ARGS__}))
#define SNIPPETS(...)                           \
    .snippets = (shoal_snippet[]){__VA_ARGS__}, \
    .snippet_count = LENGTH(((shoal_snippet[]){__VA_ARGS__}))
#define CONSTANTS(...)                            \
    .constants = (shoal_constant[]){__VA_ARGS__}, \
    .constant_count = LENGTH(((shoal_constant[]){__VA_ARGS__}))

/* The first error among this thread's diagnostics is at that place. */
void assert_error_at(const char *file, uint32_t line, uint32_t column);

bool same_code(const shoal_module *a, const shoal_module *b);
shoal_cache_info cache_info(void);

/* The paths in the disk cache that end in `suffix`, followed by NULL. */
char **cache_files(const char *suffix, size_t *count);

#endif
