/* The hash map, from runs of bytes to pointers. A zeroed one is empty and ready. Keys are compared
 * in full. They are not copied, and must stay as they are for as long as they are in the map. */
#ifndef SHOAL_BASE_MAP_H
#define SHOAL_BASE_MAP_H

#include "base/arena.h"

typedef struct map_slot {
    uint64_t hash;
    const void *key;
    size_t key_size;
    void *value; /* NULL in an empty slot. */
} map_slot;

typedef struct map {
    map_slot *slots;
    size_t capacity;
    size_t count;
    arena *memory; /* Set it before first use to keep the slots there and not on the heap. */
} map;

/* The value, or NULL. */
void *map_find(const map *table, const void *key, size_t key_size);

/* Adds or replaces an entry. `value` is not NULL. False if memory ran out. */
bool map_put(map *table, const void *key, size_t key_size, void *value);

/* Removes an entry and gives its value, or NULL. */
void *map_remove(map *table, const void *key, size_t key_size);

/* Gives each value in turn, then NULL. `cursor` starts at 0, and the map must not change. */
void *map_next(const map *table, size_t *cursor);

void map_clear(map *table);
void map_free(map *table);

#endif
