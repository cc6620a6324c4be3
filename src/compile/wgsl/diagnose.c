#include "compile/wgsl/compiler.h"

#include <ctype.h>

void diagnose(compiler *c, shoal_severity severity, span at, const char *format, ...)
{
    /* An error's own notes always follow it. */
    c->warnings = severity == SHOAL_SEVERITY_ERROR ? 0 : c->warnings + 1;
    if (c->warnings > MAX_WARNINGS)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(c->memory, format, args);
    va_end(args);
    size_t offset = at.offset == NOWHERE.offset ? WGSL_NOWHERE : at.offset;
    c->request->report(c->request->user, severity, offset, at.length, message);
}

void abandon(compiler *c, shoal_status status)
{
    c->status = status;
    longjmp(c->failure, 1);
}

enum { LONGEST_COMPARED = 64 };

/* Levenshtein's distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            bool same = tolower((unsigned char)*a) == tolower((unsigned char)b[j - 1]);
            size_t cost = min_u64(diagonal + !same, min_u64(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cost;
        }
    }
    return row[b_length];
}

void suggestion_offer(suggestion *search, const char *candidate)
{
    size_t length = strlen(search->wrong);
    if (length > LONGEST_COMPARED || strlen(candidate) > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(candidate, search->wrong, length);
    if (distance <= (length + 2) / 3 && distance < length &&
        (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}

const char *suggestion_text(compiler *c, const suggestion *search)
{
    return search->best ? arena_printf(c->memory, "; did you mean `%s`?", search->best) : "";
}
