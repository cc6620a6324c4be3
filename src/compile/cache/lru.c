#include "compile/cache/lru.h"

lru_entry *lru_find(lru *cache, const text *key)
{
    lru_entry *entry = map_find(&cache->entries, key->items, key->count);
    if (entry && entry->bytes) {
        list_remove(&cache->order, &entry->link);
        list_append(&cache->order, &entry->link);
    }
    return entry;
}

bool lru_add(lru *cache, lru_entry *entry, text *key)
{
    if (key->failed || !map_put(&cache->entries, key->items, key->count, entry))
        return false;
    *entry = (lru_entry){.key = *key, .cached = true};
    *key = (text){0};
    return true;
}

void lru_charge(lru *cache, lru_entry *entry, uint64_t bytes)
{
    entry->bytes = bytes;
    cache->bytes += bytes;
    list_append(&cache->order, &entry->link);
}

void lru_remove(lru *cache, lru_entry *entry)
{
    map_remove(&cache->entries, entry->key.items, entry->key.count);
    if (entry->bytes)
        list_remove(&cache->order, &entry->link);
    cache->bytes -= entry->bytes;
    entry->bytes = 0;
    entry->cached = false;
    if (cache->entries.count == 0)
        map_free(&cache->entries);
}

lru_entry *lru_excess(const lru *cache, uint64_t bytes)
{
    return cache->bytes > bytes ? list_item(cache->order.first, lru_entry, link) : NULL;
}
