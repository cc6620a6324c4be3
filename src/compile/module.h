/* A compiled module. */
#ifndef SHOAL_COMPILE_MODULE_H
#define SHOAL_COMPILE_MODULE_H

#include "base/error.h"
#include "compile/cache/lru.h"
#include "compile/record.h"
#include "compile/spirv/lower.h"

#include <shoal/module.h>

#include <stdatomic.h>

struct shoal_module {
    spirv_code code;
    shoal_reflection reflection;
    const char *label;
    bool unchecked;
    uint32_t subgroup_size;

    const char *source;
    ARRAY(const char *) dependencies;
    const shoal_diagnostic *warnings;
    size_t warning_count;
    arena memory;

    atomic_uint references;

    /* The cache's lock guards these. Users never see a module that is pending or failed. */
    lru_entry entry;
    bool pending;
    saved_error failure;
};

/* Fills in a zeroed module from what request_capture() wrote and from env_for_front_end(). */
shoal_status module_build(shoal_module *module, record_reader input, const shoal_env *env);

/* shoal_module_compile(), for input that request_capture() wrote earlier. */
shoal_status module_get(const shoal_env *env, record_reader input, shoal_module **module);

/* Refuses a module that needs more than `env` has. */
shoal_status module_check(const shoal_module *module, const shoal_env *env);

/* Refuses a descriptor that gives options beside its `module`. */
shoal_status module_check_desc(const shoal_kernel_desc *desc);

/* The host memory that it holds. */
size_t module_size(const shoal_module *module);

/* The modules in memory: drops the least recently used down to `bytes`, and counts the rest. */
void module_cache_trim(uint64_t bytes);
void module_cache_measure(uint64_t *count, uint64_t *bytes);

#endif
