/* Modules, and the process's cache of them. */
#include "compile/module.h"

#include "base/hash.h"
#include "compile/cache/cache.h"
#include "compile/env.h"
#include "compile/request.h"
#include "compile/spirv/spirv.h"

#include <pthread.h>

/* The cache holds a reference to each module. One that is being compiled is there too, so that
 * an equal request waits for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static lru modules;

static void trim(uint64_t bytes)
{
    for (lru_entry *entry; (entry = lru_excess(&modules, bytes));) {
        lru_remove(&modules, entry);
        shoal_module_release(CONTAINER_OF(entry, shoal_module, entry));
    }
}

void module_cache_trim(uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    trim(bytes);
    pthread_mutex_unlock(&lock);
}

void module_cache_measure(uint64_t *count, uint64_t *bytes)
{
    pthread_mutex_lock(&lock);
    *count = modules.entries.count;
    *bytes = modules.bytes;
    pthread_mutex_unlock(&lock);
}

size_t module_size(const shoal_module *module)
{
    return sizeof *module + module->entry.key.capacity + arena_size(&module->memory);
}

/* Compiles a module that the caller has put in the cache. Called and left with the lock held. */
static void compile_pending(shoal_module *module, const shoal_env *env)
{
    pthread_mutex_unlock(&lock);
    record_reader input = record_open(&module->entry.key);
    input.end -= sizeof *env;
    saved_error failure = error_save(module_build(module, input, env));
    pthread_mutex_lock(&lock);

    module->failure = failure;
    module->pending = false;
    pthread_cond_broadcast(&finished);
    if (failure.status == SHOAL_OK) {
        lru_charge(&modules, &module->entry, module_size(module));
    } else {
        lru_remove(&modules, &module->entry);
        module->references--; /* The caller has another. */
    }
    trim(cache_memory_limit());
}

/* `key` holds a request, and is taken or freed. */
static shoal_status find_or_compile(const shoal_env *env, text *key, shoal_module **result)
{
    shoal_env front = env_for_front_end(env);
    text_append(key, &front, sizeof front);

    pthread_mutex_lock(&lock);
    lru_entry *entry = key->failed ? NULL : lru_find(&modules, key);
    shoal_module *module = entry ? CONTAINER_OF(entry, shoal_module, entry) : NULL;
    if (module) {
        shoal_module_retain(module);
        while (module->pending)
            pthread_cond_wait(&finished, &lock);
    } else if ((module = calloc(1, sizeof *module)) && lru_add(&modules, &module->entry, key)) {
        atomic_init(&module->references, 2);
        module->pending = true;
        compile_pending(module, &front);
    } else {
        free(module);
        module = NULL;
    }
    pthread_mutex_unlock(&lock);
    text_free(key);
    if (!module)
        return fail_no_memory();

    shoal_status status = error_raise(&module->failure);
    if (status == SHOAL_OK)
        status = module_check(module, env);
    if (status == SHOAL_OK)
        *result = module;
    else
        shoal_module_release(module);
    return status;
}

shoal_status module_get(const shoal_env *env, record_reader input, shoal_module **module)
{
    text key = {0};
    size_t size = (size_t)(input.end - input.next);
    key.failed = !array_reserve(&key, size + sizeof *env + 1);
    text_append(&key, input.next, size);
    return find_or_compile(env, &key, module);
}

static shoal_status check_subgroup_size(const shoal_module *module, const shoal_env *env)
{
    uint32_t size = module->subgroup_size;
    uint64_t least = env->limits[SHOAL_LIMIT_SUBGROUP_MIN];
    uint64_t most = env->limits[SHOAL_LIMIT_SUBGROUP_MAX];
    if (!shoal_env_has(env, SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL))
        return fail(SHOAL_ERROR_UNSUPPORTED, "`subgroup_size` needs the feature %s",
                    shoal_feature_name(SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL));
    if (!is_power_of_two(size) || size < least || size > most)
        return fail(SHOAL_ERROR_LIMIT,
                    "a subgroup size of %u is not a power of two from %" PRIu64 " to %" PRIu64,
                    size, least, most);
    if (module->reflection.group_size[0] % size)
        return fail(SHOAL_ERROR_INVALID,
                    "the workgroup's width, %u, is no multiple of the subgroup size, %u",
                    module->reflection.group_size[0], size);
    return SHOAL_OK;
}

static shoal_status check_needs(const shoal_module *module, const shoal_env *env)
{
    TRY(spirv_check_version(module->code, env));
    TRY(spirv_check(&module->reflection, env));
    return module->subgroup_size ? check_subgroup_size(module, env) : SHOAL_OK;
}

shoal_status module_check(const shoal_module *module, const shoal_env *env)
{
    return error_context(check_needs(module, env), "%s", module->label);
}

shoal_status module_check_desc(const shoal_kernel_desc *desc)
{
    if (desc->path || desc->source || desc->define_count || desc->constant_count ||
        desc->entry_point || request_has_plain_options(desc))
        return fail(SHOAL_ERROR_INVALID,
                    "%s: a `module` is compiled already, and takes no source or options",
                    desc->module->label);
    return SHOAL_OK;
}

shoal_status shoal_module_compile(const shoal_env *env, const shoal_kernel_desc *desc,
                                  shoal_module **module)
{
    REQUIRE_DESC(desc);
    REQUIRE(module);
    env = env ? env : shoal_env_portable();
    if (desc->module) {
        TRY(module_check_desc(desc));
        TRY(module_check(desc->module, env));
        *module = shoal_module_retain(desc->module);
        return SHOAL_OK;
    }
    text key = {0};
    shoal_status status = request_capture(desc, &key);
    if (status == SHOAL_OK)
        status = find_or_compile(env, &key, module);
    text_free(&key);
    return status;
}

shoal_status shoal_source_fingerprint(const shoal_kernel_desc *desc, uint64_t *fingerprint)
{
    REQUIRE_DESC(desc);
    REQUIRE(fingerprint);
    text read = {0};
    shoal_status status = desc->module ? SHOAL_OK : request_capture(desc, &read);
    const text *key = desc->module ? &desc->module->entry.key : &read;
    if (status == SHOAL_OK)
        *fingerprint = hash_bytes(key->items, key->count, 0);
    text_free(&read);
    return status;
}

shoal_module *shoal_module_retain(shoal_module *module)
{
    if (module)
        atomic_fetch_add(&module->references, 1);
    return module;
}

void shoal_module_release(shoal_module *module)
{
    if (!module || atomic_fetch_sub(&module->references, 1) > 1)
        return;
    error_discard(&module->failure);
    text_free(&module->entry.key);
    arena_free(&module->memory);
    free(module);
}

const char *shoal_module_label(const shoal_module *module)
{
    return module ? module->label : "";
}

const shoal_reflection *shoal_module_reflection(const shoal_module *module)
{
    return module ? &module->reflection : NULL;
}

const char *shoal_module_source(const shoal_module *module)
{
    return module ? module->source : "";
}

const uint32_t *shoal_module_spirv(const shoal_module *module, size_t *word_count)
{
    if (word_count)
        *word_count = module ? module->code.count : 0;
    return module ? module->code.words : NULL;
}

const shoal_diagnostic *shoal_module_warnings(const shoal_module *module, size_t *count)
{
    if (count)
        *count = module ? module->warning_count : 0;
    return module && module->warning_count ? module->warnings : NULL;
}

const char *const *shoal_module_dependencies(const shoal_module *module, size_t *count)
{
    if (count)
        *count = module ? module->dependencies.count : 0;
    return module ? module->dependencies.items : NULL;
}
