#include "base/text.h"

#include <stdio.h>

static bool make_room(text *to, size_t size)
{
    to->failed = to->failed || !array_reserve(to, add_sizes(size, 1));
    return !to->failed;
}

void text_append(text *to, const void *bytes, size_t size)
{
    if (!make_room(to, size))
        return;
    if (size)
        memcpy(to->items + to->count, bytes, size);
    to->count += size;
    to->items[to->count] = '\0';
}

void text_vprintf(text *to, const char *format, va_list args)
{
    va_list measure;
    va_copy(measure, args);
    int length = vsnprintf(NULL, 0, format, measure);
    va_end(measure);
    if (make_room(to, length < 0 ? SIZE_MAX : (size_t)length))
        to->count += (size_t)vsnprintf(to->items + to->count, (size_t)length + 1, format, args);
}

void text_printf(text *to, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(to, format, args);
    va_end(args);
}

void text_free(text *to)
{
    free(to->items);
    *to = (text){0};
}
