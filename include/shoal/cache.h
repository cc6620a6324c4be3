/* The caches of compiled kernels. They change how long a call takes, and never its result.
 *
 * The process keeps modules in memory, and each device its kernels (see kernel.h). Modules and the
 * drivers' pipelines are also kept on disk, where all of the user's processes share them. */
#ifndef SHOAL_CACHE_H
#define SHOAL_CACHE_H

#include "status.h"

typedef struct shoal_cache_desc {
    /* Where the disk cache goes. The default is the environment variable SHOAL_CACHE_DIR, and
     * without that "shoal" in the user's cache folder. */
    const char *folder;
    bool no_disk;          /* SHOAL_CACHE_DISABLE=1 in the environment does the same. */
    bool no_memory;        /* Keep nothing in memory but what the program holds. */
    uint64_t disk_limit;   /* In bytes. The default is 256 MiB. */
    uint64_t memory_limit; /* For the modules, and for each device's kernels. Default: 32 MiB. */
    SHOAL_RESERVED(8);
} shoal_cache_desc;

/* Sets up the caches for the whole process, from now on. NULL restores the defaults. */
SHOAL_API shoal_status shoal_cache_configure(const shoal_cache_desc *desc);

typedef struct shoal_cache_info {
    char folder[4096]; /* The one that holds the entries, or "" if the disk cache is off. */
    uint64_t disk_entries;
    uint64_t disk_bytes;
    uint64_t disk_limit;
    uint64_t memory_modules;
    uint64_t memory_bytes;
    uint64_t memory_limit;

    /* What this process has done so far. */
    uint64_t compiles;        /* Runs of a front end: glslang, WGSL's, or the SPIR-V validator. */
    uint64_t module_loads;    /* Modules taken from disk in place of that. */
    uint64_t pipeline_builds; /* Pipelines that a driver made without an entry from disk. */
    uint64_t pipeline_loads;  /* Pipelines made with one. */
    SHOAL_RESERVED(8);
} shoal_cache_info;

/* Lists the folder, so it blocks. It fails if the folder is there but cannot be used. */
SHOAL_API shoal_status shoal_cache_get_info(shoal_cache_info *info);

/* Forgets the modules in memory. Those that the program or a kernel holds stay valid. */
SHOAL_API void shoal_cache_clear_memory(void);

/* Removes the entries on disk, and no other file. Other processes may be using the cache. */
SHOAL_API shoal_status shoal_cache_clear_disk(void);

#endif
