#include "base/arena.h"

#include <shoal/status.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
} arena_block;

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_STEP = 1 << 20 };

static void use_block(arena *memory, arena_block *block)
{
    memory->blocks = block;
    memory->next = block ? block->bytes : NULL;
    memory->end = block ? block->bytes + block->size : NULL;
}

void *arena_take_slow(arena *memory, size_t size)
{
    arena_block *newest = memory->blocks;
    size_t step = newest ? min_u64(2 * newest->size, LARGEST_STEP) : FIRST_BLOCK_SIZE;
    size_t needed = align_up(size, ARENA_ALIGNMENT);
    size_t block_size = max_u64(needed, step);
    arena_block *block = size < PTRDIFF_MAX / 2 ? malloc(sizeof *block + block_size) : NULL;
    if (!block) {
        if (memory->on_failure)
            longjmp(*memory->on_failure, SHOAL_ERROR_HOST_MEMORY);
        return NULL;
    }
    *block = (arena_block){newest, block_size};
    use_block(memory, block);
    memory->next += needed;
    return block->bytes;
}

bool arena_reserve(arena *memory, size_t size)
{
    char *room = arena_take(memory, size);
    if (room)
        memory->next = room;
    return room;
}

void *arena_alloc_slow(arena *memory, size_t size)
{
    void *result = arena_take_slow(memory, size);
    return result ? memset(result, 0, size) : NULL;
}

void *arena_copy(arena *memory, const void *data, size_t size)
{
    void *copy = arena_take(memory, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_substring(arena *memory, const char *start, size_t length)
{
    char *copy = arena_take(memory, add_sizes(length, 1));
    if (copy) {
        if (length)
            memcpy(copy, start, length);
        copy[length] = '\0';
    }
    return copy;
}

char *arena_string(arena *memory, const char *string)
{
    return arena_substring(memory, string, strlen(string));
}

char *arena_vprintf(arena *memory, const char *format, va_list args)
{
    va_list measure;
    va_copy(measure, args);
    int length = vsnprintf(NULL, 0, format, measure);
    va_end(measure);
    size_t size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    char *string = arena_take(memory, size);
    if (string)
        (void)vsnprintf(string, size, format, args);
    return string;
}

char *arena_printf(arena *memory, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *string = arena_vprintf(memory, format, args);
    va_end(args);
    return string;
}

size_t arena_size(const arena *memory)
{
    size_t size = 0;
    for (const arena_block *block = memory->blocks; block; block = block->older)
        size += block->size;
    return size;
}

static void free_all_but(arena *memory, arena_block *kept)
{
    for (arena_block *block = memory->blocks, *older; block; block = older) {
        older = block->older;
        if (block != kept)
            free(block);
    }
    if (kept)
        kept->older = NULL;
    use_block(memory, kept);
}

void arena_reset(arena *memory)
{
    arena_block *largest = memory->blocks;
    for (arena_block *block = largest; block; block = block->older)
        if (block->size > largest->size)
            largest = block;
    free_all_but(memory, largest);
}

void arena_free(arena *memory)
{
    free_all_but(memory, NULL);
}
