/* The growable array. A zeroed one is empty and ready.
 *
 * It lives on the heap, or with the `_in` forms in an arena; one array keeps to one of the two.
 * Whatever grows it gives false, and leaves it as it was, when memory runs out. The macros
 * evaluate `array` more than once, and a pushed value must not itself grow the array. */
#ifndef SHOAL_BASE_ARRAY_H
#define SHOAL_BASE_ARRAY_H

#include "base/arena.h"

#include <stdlib.h>

#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* `items` is the address of the array's pointer. */
bool array_grow(arena *memory, void *items, size_t *capacity, size_t needed, size_t item_size);

/* Hides from the compiler that a result may go unused, as it does where an arena cannot fail. */
static inline bool array_result(bool succeeded)
{
    return succeeded;
}

/* Makes room for `extra` more items. */
#define array_reserve_in(memory, array, extra)                           \
    array_result((array)->capacity - (array)->count >= (extra) ||        \
                 array_grow(memory, &(array)->items, &(array)->capacity, \
                            add_sizes((array)->count, extra), sizeof *(array)->items))

#define array_push_in(memory, array, ...)              \
    array_result(array_reserve_in(memory, array, 1) && \
                 ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define array_reserve(array, extra) array_reserve_in(NULL, array, extra)
#define array_push(array, ...) array_push_in(NULL, array, __VA_ARGS__)

/* For an array on the heap. */
#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* Declares `item` as a pointer to each element in turn. */
#define array_for_each(item, array)                            \
    for (__typeof__ (&*(array)->items)(item) = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)

#endif
