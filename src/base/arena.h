/* Memory that is freed all at once. A zeroed arena is empty and ready. */
#ifndef SHOAL_BASE_ARENA_H
#define SHOAL_BASE_ARENA_H

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

typedef struct arena {
    struct arena_block *blocks;
    char *next;
    char *end;
    /* If set, running out of memory jumps here with the value SHOAL_ERROR_HOST_MEMORY, so that a
     * compiler whose memory is all in the arena need not check each allocation. */
    jmp_buf *on_failure;
} arena;

#define ARENA_ALIGNMENT 8

void *arena_take_slow(arena *memory, size_t size);
void *arena_alloc_slow(arena *memory, size_t size);

/* The room left is a multiple of the alignment, so rounding up stays inside it. */
static inline bool arena_has_room(const arena *memory, size_t size)
{
    return size < (uintptr_t)memory->end - (uintptr_t)memory->next;
}

/* Uninitialised memory, or NULL. */
static inline void *arena_take(arena *memory, size_t size)
{
    if (!arena_has_room(memory, size))
        return arena_take_slow(memory, size);
    void *result = memory->next;
    memory->next += align_up(size, ARENA_ALIGNMENT);
    return result;
}

/* Zeroed memory, or NULL. */
static inline void *arena_alloc(arena *memory, size_t size)
{
    if (!arena_has_room(memory, size))
        return arena_alloc_slow(memory, size);
    return memset(arena_take(memory, size), 0, size);
}

#define arena_new(memory, type) ((type *)arena_alloc(memory, sizeof(type)))
#define arena_new_array(memory, type, count) \
    ((type *)arena_alloc(memory, multiply_sizes(sizeof(type), count)))

/* Makes room for `size` bytes in one block. False if memory ran out. */
bool arena_reserve(arena *memory, size_t size);

void *arena_copy(arena *memory, const void *data, size_t size);
char *arena_string(arena *memory, const char *string);
char *arena_substring(arena *memory, const char *start, size_t length);
char *arena_printf(arena *memory, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(arena *memory, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The bytes that the arena has taken from the heap. */
size_t arena_size(const arena *memory);

/* Empties the arena but keeps its largest block, so that steady reuse allocates nothing. */
void arena_reset(arena *memory);
void arena_free(arena *memory);

#endif
