/* Compiling source to SPIR-V. This needs no device. */
#ifndef SHOAL_MODULE_H
#define SHOAL_MODULE_H

#include "reflection.h"
#include "twin.h"

typedef enum shoal_language {
    SHOAL_LANGUAGE_AUTO, /* By the path's extension, or else by the look of the source. */
    SHOAL_LANGUAGE_GLSL,
    SHOAL_LANGUAGE_WGSL,
    SHOAL_LANGUAGE_SPIRV
} shoal_language;

typedef struct shoal_define {
    const char *name;
    const char *value; /* NULL means 1. */
} shoal_define;

/* Text that `#include "name"` finds. */
typedef struct shoal_snippet {
    const char *name;
    const char *text;
} shoal_snippet;

/* Gives the text for `#include "name"` in the file `includer`, or NULL to look elsewhere. It is
 * called on the thread that gave the descriptor, also for includes that an #if leaves out, and the
 * text is copied at once. */
typedef const char *shoal_include_callback(void *user, const char *name, const char *includer);

/* What to compile. Give one of `path`, `source` and `module`. */
typedef struct shoal_kernel_desc {
    const char *label; /* Names the kernel in messages; the default is the path. */
    const char *path;
    const void *source;   /* Text, or SPIR-V. */
    size_t source_size;   /* In bytes; 0 for text that ends in a null character. */
    shoal_module *module; /* Compiled earlier, with its label and options. */
    shoal_language language;
    const char *entry_point; /* Needed only where the source has several. */

    const shoal_define *defines;
    size_t define_count;
    const shoal_constant *constants;
    size_t constant_count;

    /* An include is looked for among the snippets, from the callback, beside the including file,
     * then on the paths. */
    const shoal_snippet *snippets;
    size_t snippet_count;
    const char *const *include_paths;
    size_t include_path_count;
    shoal_include_callback *include;
    void *include_user;

    /* Stands in for GLSL's #version line: 430, 460 and so on, or 310 or 320 for ES. */
    uint32_t glsl_version;

    /* The kernel keeps within its views and arrays, so leave out the bounds checks. */
    bool unchecked;
    /* The kernel writes workgroup memory before it reads it, so WGSL need not zero it. */
    bool uninitialized_shared;
    /* Compute in f32 what the kernel writes as f64, for devices without f64. Blocks keep their
     * layout, and values are rounded as they are read. */
    bool narrow_f64;
    /* Run at exactly this subgroup width, with every subgroup full. */
    uint32_t subgroup_size;

    /* What the `cpu` device runs. Other devices, and shoal_module_compile(), ignore it. */
    const shoal_twin *twin;
    SHOAL_RESERVED(15);
} shoal_kernel_desc;

/* Compiles one entry point. The result depends on `desc` and `env` alone. A NULL `env` means
 * shoal_env_portable(). A module never changes, and is counted by reference. */
SHOAL_API shoal_status shoal_module_compile(const shoal_env *env, const shoal_kernel_desc *desc,
                                            shoal_module **module);
SHOAL_API shoal_module *shoal_module_retain(shoal_module *module);
SHOAL_API void shoal_module_release(shoal_module *module);

/* What these return lives as long as the module. */
SHOAL_API const char *shoal_module_label(const shoal_module *module);
SHOAL_API const shoal_reflection *shoal_module_reflection(const shoal_module *module);
SHOAL_API const uint32_t *shoal_module_spirv(const shoal_module *module, size_t *word_count);
SHOAL_API const shoal_diagnostic *shoal_module_warnings(const shoal_module *module, size_t *count);

/* The source with its includes in place and its macros expanded, or "" for SPIR-V. */
SHOAL_API const char *shoal_module_source(const shoal_module *module);

/* The paths of the files that it was compiled from, the main one first. */
SHOAL_API const char *const *shoal_module_dependencies(const shoal_module *module, size_t *count);

/* Reads what `desc` names, includes and all, and gives a hash of it and of the options, without
 * compiling. Poll it to learn when to reload, whether or not the source compiles. */
SHOAL_API shoal_status shoal_source_fingerprint(const shoal_kernel_desc *desc,
                                                uint64_t *fingerprint);

#endif
