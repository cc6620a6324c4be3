#include "compile/compiler.h"

enum {
    MAX_DIAGNOSTICS = 100,
    EXCERPT_BYTES = 120 /* Of a long line, this much is shown on each side of the caret. */
};

static const source *find_origin(const source *in, size_t *offset)
{
    if (*offset == NO_OFFSET || in->span_count == 0)
        return in;
    size_t low = 0;
    for (size_t high = in->span_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(in->spans[middle].offset <= *offset ? &low : &high) = middle;
    }
    const source_span *span = &in->spans[low];
    *offset = span->origin_offset + (span->verbatim ? *offset - span->offset : 0);
    return span->origin;
}

static uint32_t source_line(const source *file, size_t offset)
{
    int64_t line = 1 + file->line_shift;
    const char *end = file->text + offset;
    for (const char *at = file->text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        line++;
    return (uint32_t)line;
}

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

/* The source line, and under it a caret at `at`. */
static const char *excerpt(arena *memory, const char *line, const char *at)
{
    const char *first = at - min_u64((size_t)(at - line), EXCERPT_BYTES);
    const char *end = at + min_u64(strcspn(at, "\n"), EXCERPT_BYTES);
    while (first < at && !starts_character(*first))
        first++;
    while (end > at && !starts_character(*end))
        end--;

    char indent[EXCERPT_BYTES];
    int width = 0;
    for (const char *byte = first; byte < at; byte++)
        if (starts_character(*byte))
            indent[width++] = *byte == '\t' ? '\t' : ' ';
    return arena_printf(memory, "%.*s\n%.*s^", (int)(end - first), first, width, indent);
}

void compiler_report(compiler *c, shoal_severity severity, const source *in, size_t offset,
                     const char *message)
{
    static const char *const severities[] = {
        [SHOAL_SEVERITY_ERROR] = "error",
        [SHOAL_SEVERITY_WARNING] = "warning",
        [SHOAL_SEVERITY_NOTE] = "note",
    };
    /* Warnings leave room for the errors that follow them. */
    if (c->diagnostics.count >= MAX_DIAGNOSTICS / (severity == SHOAL_SEVERITY_WARNING ? 2 : 1))
        return;

    const source *file = find_origin(in, &offset);
    shoal_diagnostic made = {.severity = severity, .file = file->name, .message = message};
    if (offset == NO_OFFSET) {
        made.formatted =
            arena_printf(&c->memory, "%s: %s: %s", made.file, severities[severity], message);
    } else {
        offset = min_u64(offset, file->size);
        const char *at = file->text + offset;
        const char *line = at;
        made.line = source_line(file, offset);
        for (made.column = 1; line > file->text && line[-1] != '\n'; line--)
            made.column += starts_character(line[-1]);
        made.formatted =
            arena_printf(&c->memory, "%s:%u:%u: %s: %s\n%s", made.file, made.line, made.column,
                         severities[severity], message, excerpt(&c->memory, line, at));
    }
    array_push_in(&c->memory, &c->diagnostics, made);
}

void compiler_stop(compiler *c, shoal_status status)
{
    array_for_each (diagnostic, &c->diagnostics) {
        if (diagnostic->severity == SHOAL_SEVERITY_ERROR) {
            error_set_diagnostics(c->diagnostics.items, c->diagnostics.count);
            break;
        }
    }
    c->status = status;
    longjmp(c->escape, 1);
}

void compiler_fail(compiler *c, shoal_status status, const source *in, size_t offset,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(&c->memory, format, args);
    va_end(args);
    compiler_report(c, SHOAL_SEVERITY_ERROR, in, offset, message);
    compiler_stop(c, status);
}
