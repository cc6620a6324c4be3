/* Compiling. */
#include "bench.h"

#include <stdio.h>

/* The name of the first compute entry point, which is the one that the peer emits too. */
static const char *first_entry_point(const char *source)
{
    char *name = make_memory(256);
    const char *attribute = strstr(source, "@compute");
    const char *function = attribute ? strstr(attribute, "fn ") : NULL;
    return function && sscanf(function, "fn %255[^( \n]", name) == 1 ? name : NULL;
}

static bool wgsl_compile(job *j)
{
    enum { SPIRV_MAGIC = 0x07230203 };
    shoal_kernel_desc desc = {.label = j->name,
                              .source = j->source,
                              .language = SHOAL_LANGUAGE_WGSL,
                              .entry_point = first_entry_point(j->source)};
    bool right = true;
    must(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true, .no_memory = true}));
    while (next_blocking_call()) {
        shoal_module *module;
        size_t words;
        must(shoal_module_compile(shoal_env_widest(), &desc, &module));
        right = right && shoal_module_spirv(module, &words)[0] == SPIRV_MAGIC;
        shoal_module_release(module);
    }
    must(shoal_cache_configure(NULL));
    return right;
}

const work compile_works[] = {
    {"wgsl_compile", wgsl_compile, NULL, .host_only = true},
    {0},
};
