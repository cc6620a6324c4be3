/* Entries by their full key, in order of use. A zeroed one is empty and ready. Its owner locks it.
 */
#ifndef SHOAL_COMPILE_CACHE_LRU_H
#define SHOAL_COMPILE_CACHE_LRU_H

#include "base/list.h"
#include "base/map.h"
#include "base/text.h"

/* Lies inside the cached object, which frees the key. */
typedef struct lru_entry {
    text key;
    list_link link;
    uint64_t bytes; /* Zero until it is charged, and till then it is never in excess. */
    bool cached;
} lru_entry;

typedef struct lru {
    map entries;
    list order; /* Of those that are charged, the least recently used first. */
    uint64_t bytes;
} lru;

/* Finding an entry counts as using it. */
lru_entry *lru_find(lru *cache, const text *key);

/* Adds an entry that is not there, and moves `key` into it. False if memory ran out. */
bool lru_add(lru *cache, lru_entry *entry, text *key);

/* Gives a cached entry its size, once that is known. */
void lru_charge(lru *cache, lru_entry *entry, uint64_t bytes);
void lru_remove(lru *cache, lru_entry *entry);

/* The entry to remove next, or NULL if the cache holds no more than `bytes`. */
lru_entry *lru_excess(const lru *cache, uint64_t bytes);

#endif
