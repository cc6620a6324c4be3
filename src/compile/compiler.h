/* What the stages of one compile share: its memory, its sources and its diagnostics. */
#ifndef SHOAL_COMPILE_COMPILER_H
#define SHOAL_COMPILE_COMPILER_H

#include "base/error.h"
#include "base/text.h"

#define MAX_SOURCE_BYTES (16 * MIB)

/* Where a run of assembled text came from. It lasts until the next one starts. */
typedef struct source_span {
    size_t offset;
    const struct source *origin;
    size_t origin_offset;
    bool verbatim; /* Otherwise a macro made it, and all of it points at the macro's use. */
} source_span;

/* A file, or text assembled from files. */
typedef struct source {
    const char *name;
    const char *text; /* Followed by a null character. Its lines end in a line feed alone. */
    size_t size;
    int64_t line_shift; /* From a #line directive. */
    const source_span *spans;
    size_t span_count;
} source;

/* For a message about a whole file. */
#define NO_OFFSET SIZE_MAX

typedef struct compiler {
    arena memory; /* Jumps to `escape` when it runs out. */
    jmp_buf escape;
    shoal_status status; /* Why it was left through `escape`, unless memory ran out. */
    ARRAY(shoal_diagnostic) diagnostics;

    /* On the heap, and freed however the compile ends. */
    text disk_key;
    text disk_value;
} compiler;

/* Adds a diagnostic, placed in the file that the text at `offset` came from. */
void compiler_report(compiler *c, shoal_severity severity, const source *in, size_t offset,
                     const char *message);

/* Ends the compile. The diagnostics, if one is an error, become this thread's message. */
_Noreturn void compiler_stop(compiler *c, shoal_status status);

/* Reports an error and ends the compile. */
_Noreturn void compiler_fail(compiler *c, shoal_status status, const source *in, size_t offset,
                             const char *format, ...) PRINTF_LIKE(5, 6);

#endif
