/* Numbers and runs of bytes written one after another, as keys and cache entries are. Each run
 * carries its size, so different values never make the same record. */
#ifndef SHOAL_COMPILE_RECORD_H
#define SHOAL_COMPILE_RECORD_H

#include "base/text.h"

static inline void record_put_number(text *record, uint64_t number)
{
    text_append(record, &number, sizeof number);
}

/* Pads with at least one null character, up to a multiple of eight. */
static inline void record_put_bytes(text *record, const void *bytes, size_t size)
{
    record_put_number(record, size);
    text_append(record, bytes, size);
    text_append(record, &(uint64_t){0}, 8 - size % 8);
}

static inline void record_put_string(text *record, const char *string)
{
    record_put_bytes(record, string, string ? strlen(string) : 0);
}

/* Reading past the end gives zeros and empty runs. */
typedef struct record_reader {
    const char *next;
    const char *end;
} record_reader;

static inline record_reader record_open(const text *record)
{
    return (record_reader){text_string(record), text_string(record) + record->count};
}

static inline uint64_t record_get_number(record_reader *from)
{
    uint64_t number = 0;
    size_t size = min_u64(sizeof number, (size_t)(from->end - from->next));
    memcpy(&number, from->next, size);
    from->next += size;
    return number;
}

/* The result lies in the record, aligned as it is and followed by a null character. */
static inline const char *record_get_bytes(record_reader *from, size_t *size)
{
    *size = record_get_number(from);
    const char *bytes = from->next;
    if ((*size | 7) >= (size_t)(from->end - from->next)) {
        from->next = from->end;
        *size = 0;
        return "";
    }
    from->next += (*size | 7) + 1;
    return bytes;
}

static inline const char *record_get_string(record_reader *from)
{
    size_t size;
    return record_get_bytes(from, &size);
}

#endif
