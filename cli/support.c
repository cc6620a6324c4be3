/* Messages and memory. */
#include "cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

static void print_message(const char *where, const char *severity, const char *format,
                          va_list arguments)
{
    fprintf(stderr, "%s: %s: ", where ? where : "shoal", severity);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void print_error(const char *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(where, "error", format, arguments);
    va_end(arguments);
}

void print_warning(const char *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(where, "warning", format, arguments);
    va_end(arguments);
}

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(NULL, "error", format, arguments);
    va_end(arguments);
    fputs("See 'shoal --help'.\n", stderr);
    exit(2);
}

void print_diagnostics(const shoal_diagnostic *diagnostics, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = diagnostics[i].formatted;
        fprintf(stderr, *text && text[strlen(text) - 1] == '\n' ? "%s" : "%s\n", text);
    }
}

bool succeeded(shoal_status status)
{
    if (status == SHOAL_OK)
        return true;
    size_t count;
    const shoal_diagnostic *diagnostics = shoal_last_diagnostics(&count);
    print_diagnostics(diagnostics, count);
    for (size_t i = 0; i < count; i++)
        if (diagnostics[i].severity == SHOAL_SEVERITY_ERROR)
            return false;
    return fail(NULL, "%s", shoal_last_error());
}

bool flush_standard_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    clearerr(stdout);
    return fail(NULL, "cannot write to standard output: %s", strerror(errno));
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

struct allocation {
    allocation *earlier;
    void *memory;
    size_t mapped_size;
};

static allocation *latest;

static void *or_exit(void *memory)
{
    if (!memory) {
        print_error(NULL, "out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void adopt(void *memory, size_t mapped_size)
{
    allocation *record = or_exit(malloc(sizeof *record));
    *record = (allocation){latest, or_exit(memory), mapped_size};
    latest = record;
}

void *allocate(uint64_t count, uint64_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    char *memory = count && size ? calloc(count, size) : calloc(1, 1);
    adopt(memory, 0);
    /* Faulting small pages in takes longer than filling them. */
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (count * size >= skipped + HUGE_PAGE)
        (void)madvise(memory + skipped, (count * size - skipped) / HUGE_PAGE * HUGE_PAGE,
                      MADV_HUGEPAGE);
    return memory;
}

char *formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    adopt(text, 0);
    return text;
}

char *joined(strings list)
{
    size_t size = 1;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + strlen(", ");
    char *text = allocate(size, 1), *end = text;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), list.items[i]);
    return text;
}

allocation *memory_mark(void)
{
    return latest;
}

void release_since(const allocation *mark)
{
    while (latest != mark) {
        allocation *record = latest;
        latest = record->earlier;
        if (record->mapped_size)
            munmap(record->memory, record->mapped_size);
        else
            free(record->memory);
        free(record);
    }
}
