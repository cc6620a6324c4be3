/* A growing string or run of bytes on the heap. A zeroed one is empty and ready. Running out of
 * memory sets `failed` and drops all later additions, so one check at the end is enough. */
#ifndef SHOAL_BASE_TEXT_H
#define SHOAL_BASE_TEXT_H

#include "base/array.h"

typedef struct text {
    char *items; /* Followed by a null character, unless it is NULL. */
    size_t count;
    size_t capacity;
    bool failed;
} text;

void text_append(text *to, const void *bytes, size_t size);
void text_printf(text *to, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(text *to, const char *format, va_list args) PRINTF_LIKE(2, 0);
void text_free(text *to);

static inline const char *text_string(const text *from)
{
    return from->items ? from->items : "";
}

#endif
