#include "base/error.h"

#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Immutable once published, so threads share it by reference. */
typedef struct error_record {
    atomic_uint references;
    const char *message;
    const shoal_diagnostic *diagnostics;
    size_t diagnostic_count;
    arena memory;
} error_record;

/* Stands in whenever a record cannot be made, and is never freed. */
static error_record no_memory = {.message = "out of host memory"};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t cleanup_key;
static bool have_cleanup_key;
static _Thread_local error_record *current;

static error_record *record_retain(error_record *record)
{
    if (record && record != &no_memory)
        atomic_fetch_add(&record->references, 1);
    return record;
}

static void record_release(error_record *record)
{
    if (record && record != &no_memory && atomic_fetch_sub(&record->references, 1) == 1) {
        arena_free(&record->memory);
        free(record);
    }
}

static void thread_ended(void *record)
{
    record_release(record);
    current = NULL;
}

static void create_key(void)
{
    have_cleanup_key = pthread_key_create(&cleanup_key, thread_ended) == 0;
}

static void publish(error_record *record)
{
    pthread_once(&key_once, create_key);
    if (have_cleanup_key)
        (void)pthread_setspecific(cleanup_key, record);
    record_release(current);
    current = record;
}

const shoal_diagnostic *diagnostics_copy(arena *memory, const shoal_diagnostic *from, size_t count)
{
    shoal_diagnostic *to = arena_copy(memory, from, count * sizeof *from);
    for (size_t i = 0; to && i < count; i++) {
        to[i].file = arena_string(memory, from[i].file);
        to[i].message = arena_string(memory, from[i].message);
        to[i].formatted = arena_string(memory, from[i].formatted);
        if (!to[i].file || !to[i].message || !to[i].formatted)
            return NULL;
    }
    return to;
}

/* Consumes `message`. */
static void publish_new(text *message, const shoal_diagnostic *diagnostics, size_t count)
{
    error_record *record = message->failed ? NULL : calloc(1, sizeof *record);
    if (record) {
        atomic_init(&record->references, 1);
        record->message = arena_string(&record->memory, text_string(message));
        record->diagnostics = diagnostics_copy(&record->memory, diagnostics, count);
        record->diagnostic_count = count;
        if (!record->message || !record->diagnostics) {
            record_release(record);
            record = NULL;
        }
    }
    text_free(message);
    publish(record ? record : &no_memory);
}

void error_set(const char *format, ...)
{
    text message = {0};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    publish_new(&message, NULL, 0);
}

void error_set_no_memory(void)
{
    publish(&no_memory);
}

shoal_status error_context(shoal_status status, const char *format, ...)
{
    if (status == SHOAL_OK)
        return status;
    text message = {0};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    text_printf(&message, ": %s", shoal_last_error());
    size_t count;
    const shoal_diagnostic *diagnostics = shoal_last_diagnostics(&count);
    publish_new(&message, diagnostics, count);
    return status;
}

void error_set_diagnostics(const shoal_diagnostic *diagnostics, size_t count)
{
    text message = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&message, "%s%s", i ? "\n" : "", diagnostics[i].formatted);
    publish_new(&message, diagnostics, count);
}

shoal_status error_check_reserved(const uint64_t *reserved, size_t count, const char *function)
{
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++)
        any |= reserved[i];
    if (any)
        return fail(SHOAL_ERROR_INVALID,
                    "%s: the descriptor is not zero-initialised, or needs a Shoal newer than %s",
                    function, shoal_version());
    return SHOAL_OK;
}

saved_error error_save(shoal_status status)
{
    return (saved_error){status, status == SHOAL_OK ? NULL : record_retain(current)};
}

shoal_status error_raise(const saved_error *saved)
{
    if (saved->status != SHOAL_OK)
        publish(record_retain(saved->record));
    return saved->status;
}

void error_discard(saved_error *saved)
{
    record_release(saved->record);
    *saved = (saved_error){0};
}

const char *shoal_last_error(void)
{
    return current ? current->message : "";
}

const shoal_diagnostic *shoal_last_diagnostics(size_t *count)
{
    if (count)
        *count = current ? current->diagnostic_count : 0;
    return current && current->diagnostic_count ? current->diagnostics : NULL;
}

const char *shoal_status_name(shoal_status status)
{
    static const char *const names[] = {
        [SHOAL_OK] = "success",
        [SHOAL_ERROR_INVALID] = "invalid argument",
        [SHOAL_ERROR_RANGE] = "out of range",
        [SHOAL_ERROR_LIMIT] = "past a limit",
        [SHOAL_ERROR_UNSUPPORTED] = "unsupported",
        [SHOAL_ERROR_COMPILE] = "compile error",
        [SHOAL_ERROR_FILE] = "file error",
        [SHOAL_ERROR_NO_DEVICE] = "no device",
        [SHOAL_ERROR_HOST_MEMORY] = "out of host memory",
        [SHOAL_ERROR_DEVICE_MEMORY] = "out of device memory",
        [SHOAL_ERROR_DEVICE_LOST] = "device lost",
        [SHOAL_ERROR_DRIVER] = "driver error",
        [SHOAL_ERROR_TIMEOUT] = "timed out",
        [SHOAL_ERROR_CANCELLED] = "cancelled",
    };
    _Static_assert(COUNT_OF(names) == SHOAL_STATUS_COUNT, "every status has a name");
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown status";
}
