/* The caches' settings and counters, and the cache on disk. */
#ifndef SHOAL_COMPILE_CACHE_CACHE_H
#define SHOAL_COMPILE_CACHE_CACHE_H

#include "base/error.h"
#include "base/text.h"

#include <shoal/cache.h>

typedef enum cache_counter {
    CACHE_COMPILES,
    CACHE_MODULE_LOADS,
    CACHE_PIPELINE_BUILDS,
    CACHE_PIPELINE_LOADS,
    CACHE_COUNTERS
} cache_counter;

void cache_count(cache_counter counter);

/* The bound on each cache in memory, in bytes. */
uint64_t cache_memory_limit(void);

/* Appends the folder that holds the entries, and gives its bound. Appends nothing if it is off. */
uint64_t cache_disk_folder(text *folder);
bool cache_disk_is_on(void);

typedef enum disk_level { DISK_MODULE, DISK_PIPELINE } disk_level;

/* The disk costs only time, so these cannot fail: whatever goes wrong is a miss. The builds of
 * Shoal and of its compilers are part of every key. A hit fills `value`, which was empty. */
bool disk_load(disk_level level, const text *key, text *value);
void disk_store(disk_level level, const text *key, const text *value);

/* Appends what tells this build of Shoal and of its compilers from any other. */
void put_build_identity(text *key);

/* Each of these takes the folder of cache_disk_folder(), and touches only entries in it. */

/* Whether it exists, or could be made if `create`, and only this user can reach into it. */
bool folder_is_private(char *folder, bool create);

/* Removes the least recently used entries down to `bytes`, and counts what is left. */
shoal_status folder_trim(char *folder, uint64_t bytes, uint64_t *count_left, uint64_t *bytes_left);

#endif
