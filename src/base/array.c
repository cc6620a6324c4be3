#include "base/array.h"

bool array_grow(arena *memory, void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t new_capacity = max_u64(needed, max_u64(4, multiply_sizes(*capacity, 2)));
    size_t size = multiply_sizes(new_capacity, item_size);
    void *old;
    memcpy(&old, items, sizeof old);

    void *grown = NULL;
    if (memory) {
        grown = arena_take(memory, size);
        if (grown && old)
            memcpy(grown, old, *capacity * item_size);
    } else if (size <= PTRDIFF_MAX) {
        grown = realloc(old, size);
    }
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = new_capacity;
    return true;
}
