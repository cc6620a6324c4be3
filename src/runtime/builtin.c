#include "runtime/builtin.h"

#include "base/embedded.h"
#include "runtime/kernel.h"
#include "runtime/stream.h"

#include <stdio.h>

_Static_assert(sizeof(builtin_variant) ==
                   2 * sizeof(void *) + sizeof(uint32_t[BUILTIN_MAX_OPTIONS + 1]),
               "a variant is a key, so it has no padding");

/* Users' expressions make variants without number. */
enum { MAX_REMEMBERED = 1024 };

/* A short key for a kernel, which spares each call the reading of its source. */
typedef struct builtin_entry {
    lru_entry entry;
    shoal_kernel *kernel;
} builtin_entry;

static shoal_status compile_variant(shoal_device *device, const builtin_variant *variant,
                                    bool in_background, shoal_kernel **kernel)
{
    const builtin_shader *shader = variant->shader;
    shoal_snippet *snippets = malloc((embedded_shader_count + 1) * sizeof *snippets);
    if (!snippets)
        return fail_no_memory();
    shoal_define defines[BUILTIN_MAX_OPTIONS];

    /* "algorithms/sort/scatter.glsl" is known to users as "sort/scatter". */
    const char *name = strchr(shader->path, '/') + 1;
    char label[64];
    (void)snprintf(label, sizeof label, "%.*s", (int)strcspn(name, "."), name);
    shoal_kernel_desc desc = {.label = label,
                              .source = embedded_shader(shader->path),
                              .language = SHOAL_LANGUAGE_GLSL,
                              .defines = defines,
                              .snippets = snippets,
                              .unchecked = true,
                              .subgroup_size = variant->subgroup_size};

    for (size_t i = 0; i < embedded_shader_count; i++)
        snippets[desc.snippet_count++] = embedded_shaders[i];
    if (variant->user_code)
        snippets[desc.snippet_count++] = (shoal_snippet){"expression", variant->user_code};

    char values[BUILTIN_MAX_OPTIONS][sizeof "4294967295"];
    for (size_t i = 0; i < BUILTIN_MAX_OPTIONS && shader->options[i]; i++) {
        (void)snprintf(values[i], sizeof values[i], "%" PRIu32, variant->options[i]);
        defines[desc.define_count++] = (shoal_define){shader->options[i], values[i]};
    }
    shoal_status status =
        (in_background ? shoal_kernel_create_async : shoal_kernel_create)(device, &desc, kernel);
    free(snippets);
    return status;
}

static void keep_at_most(shoal_device *device, uint64_t count)
{
    for (lru_entry *entry; (entry = lru_excess(&device->builtins, count));) {
        builtin_entry *oldest = CONTAINER_OF(entry, builtin_entry, entry);
        lru_remove(&device->builtins, entry);
        shoal_kernel_release(oldest->kernel);
        text_free(&entry->key);
        free(oldest);
    }
}

/* Remembering is only a saving, so running out of memory here is no failure. */
static void remember(shoal_device *device, const text *key, shoal_kernel *kernel)
{
    builtin_entry *added = malloc(sizeof *added);
    text copy = {0};
    text_append(&copy, key->items, key->count);
    pthread_mutex_lock(&device->builtins_lock);
    if (added && !lru_find(&device->builtins, key) &&
        lru_add(&device->builtins, &added->entry, &copy)) {
        added->kernel = shoal_kernel_retain(kernel);
        lru_charge(&device->builtins, &added->entry, 1);
        keep_at_most(device, MAX_REMEMBERED);
    } else {
        free(added);
    }
    pthread_mutex_unlock(&device->builtins_lock);
    text_free(&copy);
}

static shoal_status find_by_key(shoal_device *device, const builtin_variant *variant,
                                const text *key, bool in_background, shoal_kernel **kernel)
{
    pthread_mutex_lock(&device->builtins_lock);
    lru_entry *entry = lru_find(&device->builtins, key);
    *kernel = entry ? shoal_kernel_retain(CONTAINER_OF(entry, builtin_entry, entry)->kernel) : NULL;
    pthread_mutex_unlock(&device->builtins_lock);
    if (entry)
        return SHOAL_OK;
    TRY(compile_variant(device, variant, in_background, kernel));
    /* One that is only started may yet fail. Its first real use finds it in the kernel cache. */
    if (!in_background)
        remember(device, key, *kernel);
    return SHOAL_OK;
}

/* The key is the variant, with the text of the user's code in place of its address. It is on the
 * stack unless that text is long, so that a dispatch allocates nothing. */
static shoal_status find_kernel(shoal_device *device, const builtin_variant *variant,
                                bool in_background, shoal_kernel **kernel)
{
    char room[4 * KIB];
    size_t code_size = variant->user_code ? strlen(variant->user_code) + 1 : 0;
    size_t size = sizeof *variant + code_size;
    text key = {size <= sizeof room ? room : malloc(size), size};
    if (!key.items)
        return fail_no_memory();
    builtin_variant head = *variant;
    head.user_code = NULL;
    memcpy(key.items, &head, sizeof head);
    memcpy(key.items + sizeof head, code_size ? variant->user_code : "", code_size);

    shoal_status status = find_by_key(device, variant, &key, in_background, kernel);
    if (key.items != room)
        free(key.items);
    return status;
}

shoal_status builtin_dispatch(shoal_stream *stream, const builtin_variant *variant,
                              const shoal_launch *launch)
{
    shoal_kernel *kernel;
    TRY(find_kernel(stream->device, variant, stream->rehearsing, &kernel));
    shoal_status status = stream->rehearsing ? SHOAL_OK : shoal_dispatch(stream, kernel, launch);
    shoal_kernel_release(kernel);
    return status;
}

void builtins_clear(shoal_device *device)
{
    keep_at_most(device, 0);
}
