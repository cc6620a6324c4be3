/* The public face of the caches. */
#include "compile/cache/cache.h"
#include "compile/module.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define DEFAULT_MEMORY_BYTES (32 * MIB)
#define DEFAULT_DISK_BYTES (256 * MIB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shoal_cache_desc settings; /* Its folder is owned. */
static atomic_uint_fast64_t counters[CACHE_COUNTERS];

void cache_count(cache_counter counter)
{
    atomic_fetch_add_explicit(&counters[counter], 1, memory_order_relaxed);
}

uint64_t cache_memory_limit(void)
{
    pthread_mutex_lock(&lock);
    uint64_t bytes = settings.memory_limit ? settings.memory_limit : DEFAULT_MEMORY_BYTES;
    bytes = settings.no_memory ? 0 : bytes;
    pthread_mutex_unlock(&lock);
    return bytes;
}

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* The entries have a folder of their own, so that the one above it may be shared with anything. */
static void find_folder(text *folder)
{
    const char *disabled = variable("SHOAL_CACHE_DISABLE");
    const char *chosen = settings.folder ? settings.folder : variable("SHOAL_CACHE_DIR");
    const char *caches = variable("XDG_CACHE_HOME");
    const char *home = variable("HOME");
    if (settings.no_disk || (disabled && strcmp(disabled, "0") != 0))
        return;
    if (chosen)
        text_printf(folder, "%s", chosen);
    else if (caches && *caches == '/')
        text_printf(folder, "%s/shoal", caches);
    else if (home)
        text_printf(folder, "%s/.cache/shoal", home);
    else
        return;
    text_printf(folder, "/kernels-%u", (unsigned)geteuid());
}

uint64_t cache_disk_folder(text *folder)
{
    pthread_mutex_lock(&lock);
    find_folder(folder);
    uint64_t bytes = settings.disk_limit ? settings.disk_limit : DEFAULT_DISK_BYTES;
    pthread_mutex_unlock(&lock);
    if (folder->failed)
        text_free(folder);
    return bytes;
}

bool cache_disk_is_on(void)
{
    text folder = {0};
    cache_disk_folder(&folder);
    bool is_on = folder.count != 0;
    text_free(&folder);
    return is_on;
}

shoal_status shoal_cache_configure(const shoal_cache_desc *desc)
{
    static const shoal_cache_desc defaults;
    desc = desc ? desc : &defaults;
    REQUIRE_DESC(desc);
    shoal_cache_desc copy = *desc;
    if (desc->folder && !*desc->folder)
        return fail(SHOAL_ERROR_INVALID, "the cache's folder is an empty path");
    if (desc->folder && !(copy.folder = strdup(desc->folder)))
        return fail_no_memory();

    pthread_mutex_lock(&lock);
    free((char *)settings.folder);
    settings = copy;
    pthread_mutex_unlock(&lock);
    module_cache_trim(cache_memory_limit());
    return SHOAL_OK;
}

shoal_status shoal_cache_get_info(shoal_cache_info *info)
{
    REQUIRE(info);
    shoal_cache_info found = {
        .memory_limit = cache_memory_limit(),
        .compiles = counters[CACHE_COMPILES],
        .module_loads = counters[CACHE_MODULE_LOADS],
        .pipeline_builds = counters[CACHE_PIPELINE_BUILDS],
        .pipeline_loads = counters[CACHE_PIPELINE_LOADS],
    };
    module_cache_measure(&found.memory_modules, &found.memory_bytes);

    text folder = {0};
    found.disk_limit = cache_disk_folder(&folder);
    (void)snprintf(found.folder, sizeof found.folder, "%s", text_string(&folder));
    shoal_status status = SHOAL_OK;
    if (folder.count)
        status = folder_trim(folder.items, UINT64_MAX, &found.disk_entries, &found.disk_bytes);
    text_free(&folder);
    if (status == SHOAL_OK)
        *info = found;
    return status;
}

void shoal_cache_clear_memory(void)
{
    module_cache_trim(0);
}

shoal_status shoal_cache_clear_disk(void)
{
    text folder = {0};
    cache_disk_folder(&folder);
    uint64_t count;
    uint64_t bytes;
    shoal_status status = folder.count ? folder_trim(folder.items, 0, &count, &bytes) : SHOAL_OK;
    text_free(&folder);
    return status;
}
