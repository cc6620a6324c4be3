#include "runtime/builtin.h"

#include "runtime/kernel.h"
#include "runtime/stream.h"

#include <stdio.h>

/* Written by the build, from every .glsl file under src/. */
extern const shoal_snippet embedded_shaders[];
extern const size_t embedded_shader_count;

_Static_assert(sizeof(builtin_variant) ==
                   2 * sizeof(void *) + sizeof(uint32_t[BUILTIN_MAX_OPTIONS + 1]),
               "a variant is a key, so it has no padding");

typedef struct builtin_entry {
    builtin_variant key;
    shoal_kernel *kernel;
} builtin_entry;

static shoal_status compile_variant(shoal_device *device, const builtin_variant *variant,
                                    shoal_kernel **kernel)
{
    const builtin_shader *shader = variant->shader;
    shoal_snippet *snippets = malloc((embedded_shader_count + 1) * sizeof *snippets);
    if (!snippets)
        return fail_no_memory();
    shoal_define defines[BUILTIN_MAX_OPTIONS];
    shoal_kernel_desc desc = {.label = shader->path,
                              .language = SHOAL_LANGUAGE_GLSL,
                              .defines = defines,
                              .snippets = snippets,
                              .unchecked = true,
                              .subgroup_size = variant->subgroup_size};

    for (size_t i = 0; i < embedded_shader_count; i++) {
        snippets[desc.snippet_count++] = embedded_shaders[i];
        if (strcmp(embedded_shaders[i].name, shader->path) == 0)
            desc.source = embedded_shaders[i].text;
    }
    if (variant->user_code)
        snippets[desc.snippet_count++] = (shoal_snippet){"expression", variant->user_code};

    char values[BUILTIN_MAX_OPTIONS][sizeof "4294967295"];
    for (size_t i = 0; i < BUILTIN_MAX_OPTIONS && shader->options[i]; i++) {
        (void)snprintf(values[i], sizeof values[i], "%" PRIu32, variant->options[i]);
        defines[desc.define_count++] = (shoal_define){shader->options[i], values[i]};
    }
    shoal_status status = shoal_kernel_create(device, &desc, kernel);
    free(snippets);
    return status;
}

/* Remembering is only a saving, so running out of memory here is no failure. */
static void remember(shoal_device *device, const builtin_variant *variant, shoal_kernel *kernel)
{
    builtin_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = (builtin_entry){*variant, kernel};
    pthread_mutex_lock(&device->builtins_lock);
    if (!map_find(&device->builtins, variant, sizeof *variant) &&
        map_put(&device->builtins, &entry->key, sizeof entry->key, entry))
        shoal_kernel_retain(kernel);
    else
        free(entry);
    pthread_mutex_unlock(&device->builtins_lock);
}

/* Variants with users' code are without number, so those are left to the bounded kernel cache. */
static shoal_status find_kernel(shoal_device *device, const builtin_variant *variant,
                                shoal_kernel **kernel)
{
    if (variant->user_code)
        return compile_variant(device, variant, kernel);
    pthread_mutex_lock(&device->builtins_lock);
    const builtin_entry *entry = map_find(&device->builtins, variant, sizeof *variant);
    *kernel = entry ? shoal_kernel_retain(entry->kernel) : NULL;
    pthread_mutex_unlock(&device->builtins_lock);
    if (!entry) {
        TRY(compile_variant(device, variant, kernel));
        remember(device, variant, *kernel);
    }
    return SHOAL_OK;
}

shoal_status builtin_dispatch(shoal_stream *stream, const builtin_variant *variant,
                              const shoal_launch *launch)
{
    shoal_kernel *kernel;
    TRY(find_kernel(stream->device, variant, &kernel));
    shoal_status status = stream->rehearsing ? SHOAL_OK : shoal_dispatch(stream, kernel, launch);
    shoal_kernel_release(kernel);
    return status;
}

void builtins_clear(shoal_device *device)
{
    size_t cursor = 0;
    for (builtin_entry *entry; (entry = map_next(&device->builtins, &cursor));) {
        shoal_kernel_release(entry->kernel);
        free(entry);
    }
    map_free(&device->builtins);
}
