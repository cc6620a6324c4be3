/* The one way to report an error: `return fail(status, ...)` where it is found, and TRY above. */
#ifndef SHOAL_BASE_ERROR_H
#define SHOAL_BASE_ERROR_H

#include "base/arena.h"

#include <shoal/status.h>

#include <inttypes.h>

#define TRY(call)                     \
    do {                              \
        shoal_status tried_ = (call); \
        if (tried_ != SHOAL_OK)       \
            return tried_;            \
    } while (0)

/* Sets this thread's message and gives `status`. The arguments may include shoal_last_error(). */
#define fail(status, ...) (error_set(__VA_ARGS__), (status))
#define fail_no_memory() (error_set_no_memory(), SHOAL_ERROR_HOST_MEMORY)

/* Refuses a null argument by name. */
#define REQUIRE(pointer)                                                              \
    do {                                                                              \
        if (!(pointer))                                                               \
            return fail(SHOAL_ERROR_INVALID, "%s: `%s` is NULL", __func__, #pointer); \
    } while (0)

/* Refuses a null descriptor, or one that sets members which this version does not know. */
#define REQUIRE_DESC(desc)                                                                 \
    do {                                                                                   \
        REQUIRE(desc);                                                                     \
        TRY(error_check_reserved((desc)->reserved, COUNT_OF((desc)->reserved), __func__)); \
    } while (0)

void error_set(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((cold));
void error_set_no_memory(void) __attribute__((cold));

/* Puts "text: " before this thread's message, keeping its diagnostics, and gives `status`. Does
 * nothing for SHOAL_OK, so it can wrap a call. */
shoal_status error_context(shoal_status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Copies the diagnostics, and makes their formatted texts this thread's message. */
void error_set_diagnostics(const shoal_diagnostic *diagnostics, size_t count);

/* A copy with its own strings, or NULL if memory ran out. */
const shoal_diagnostic *diagnostics_copy(arena *memory, const shoal_diagnostic *from, size_t count);

shoal_status error_check_reserved(const uint64_t *reserved, size_t count, const char *function);

/* A failure kept for later, or for another thread. Zero is success. */
typedef struct saved_error {
    shoal_status status;
    struct error_record *record;
} saved_error;

/* Keeps `status` with this thread's message. Cannot fail. */
saved_error error_save(shoal_status status);

/* Makes a kept failure this thread's again and gives its status. May be repeated. */
shoal_status error_raise(const saved_error *saved);
void error_discard(saved_error *saved);

#endif
