/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/hash.h"

#include <stdlib.h>

/* The slot that holds the key, or the empty one where it belongs. */
static map_slot *probe(const map *table, uint64_t hash, const void *key, size_t key_size)
{
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        map_slot *slot = &table->slots[i];
        if (!slot->value || (slot->hash == hash && slot->key_size == key_size &&
                             (key_size == 0 || memcmp(slot->key, key, key_size) == 0)))
            return slot;
    }
}

static bool grow(map *table)
{
    map grown = *table;
    grown.capacity = table->capacity ? 2 * table->capacity : 16;
    grown.slots = table->memory ? arena_new_array(table->memory, map_slot, grown.capacity)
                                : calloc(grown.capacity, sizeof(map_slot));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        const map_slot *slot = &table->slots[i];
        if (slot->value)
            *probe(&grown, slot->hash, slot->key, slot->key_size) = *slot;
    }
    map_free(table);
    *table = grown;
    return true;
}

void *map_find(const map *table, const void *key, size_t key_size)
{
    return table->count ? probe(table, hash_bytes(key, key_size, 0), key, key_size)->value : NULL;
}

bool map_put(map *table, const void *key, size_t key_size, void *value)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    uint64_t hash = hash_bytes(key, key_size, 0);
    map_slot *slot = probe(table, hash, key, key_size);
    table->count += !slot->value;
    *slot = (map_slot){hash, key, key_size, value};
    return true;
}

void *map_remove(map *table, const void *key, size_t key_size)
{
    if (!table->count)
        return NULL;
    map_slot *slots = table->slots;
    size_t hole = (size_t)(probe(table, hash_bytes(key, key_size, 0), key, key_size) - slots);
    void *value = slots[hole].value;
    if (!value)
        return NULL;

    /* Move back each later entry whose probe would otherwise stop at the hole. */
    size_t mask = table->capacity - 1;
    for (size_t i = (hole + 1) & mask; slots[i].value; i = (i + 1) & mask) {
        if (((i - slots[i].hash) & mask) >= ((i - hole) & mask)) {
            slots[hole] = slots[i];
            hole = i;
        }
    }
    slots[hole].value = NULL;
    table->count--;
    return value;
}

void *map_next(const map *table, size_t *cursor)
{
    while (*cursor < table->capacity) {
        void *value = table->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_clear(map *table)
{
    if (table->count)
        memset(table->slots, 0, table->capacity * sizeof(map_slot));
    table->count = 0;
}

void map_free(map *table)
{
    if (!table->memory)
        free(table->slots);
    *table = (map){.memory = table->memory};
}
