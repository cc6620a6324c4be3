/* What the commands share: options, messages and memory. */
#ifndef SHOAL_CLI_H
#define SHOAL_CLI_H

#include <shoal/shoal.h>

#include <inttypes.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

/* Options (options.c) */

typedef enum option_id {
    OPTION_THREADS,
    OPTION_GROUPS,
    OPTION_OUT,
    OPTION_PRINT,
    OPTION_REPEAT,
    OPTION_TRACE,
    OPTION_WATCH,
    OPTION_OP,
    OPTION_OUTPUT,
    OPTION_TO,
    OPTION_EXCLUSIVE,
    OPTION_DESCENDING,
    OPTION_INDICES,
    OPTION_JSON,
    OPTION_PORTABLE,
    OPTION_DEFINE,
    OPTION_INCLUDE,
    OPTION_ENTRY,
    OPTION_CONST,
    OPTION_LANG,
    OPTION_NARROW,
    OPTION_DEVICE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option_id;

typedef uint64_t option_set;
#define OPTION(name) ((option_set)1 << OPTION_##name)

typedef struct strings {
    const char **items;
    size_t count;
} strings;

typedef struct options {
    strings operands;            /* After the command's name. */
    strings given[OPTION_COUNT]; /* An option with no value gives "". */
} options;

void parse_options(int argc, char **argv, options *parsed);
const char *option_name(option_id id);
void print_options(option_set set);

/* NULL if the option was not given. */
const char *option_value(const options *parsed, option_id id);

/* The position of the option's value among the choices that the help shows; -1 if not given. */
int option_choice(const options *parsed, option_id id);

/* Returns the NAME of "NAME=VALUE". With no "=", `value` is NULL. */
const char *split_assignment(const char *text, const char **value);

/* Commands. Each returns false if it failed, having said why. */

bool command_devices(const options *parsed);
bool command_check(const options *parsed);
bool command_compile(const options *parsed);
bool command_run(const options *parsed);
bool command_reduce(const options *parsed);
bool command_scan(const options *parsed);
bool command_sort(const options *parsed);
bool command_cache(const options *parsed);

bool open_device(const options *parsed, shoal_device **device);

/* Messages (support.c) */

/* Prints "WHERE: error: ..." and gives false. NULL stands for the program. */
#define fail(where, ...) (print_error(where, __VA_ARGS__), false)
PRINTF_LIKE(2) void print_error(const char *where, const char *format, ...);
PRINTF_LIKE(2) void print_warning(const char *where, const char *format, ...);

/* Prints the message and exits with status 2. */
PRINTF_LIKE(1) _Noreturn void usage_error(const char *format, ...);

/* Whether a call into the library worked. If not, prints its message. */
bool succeeded(shoal_status status);

void print_diagnostics(const shoal_diagnostic *diagnostics, size_t count);
bool flush_standard_output(void);

/* "" for one and "s" otherwise. */
const char *plural(uint64_t count);

/* Memory (support.c). It lasts until release_since(), and running out ends the program. */

void *allocate(uint64_t count, uint64_t size); /* Zeroed. */
PRINTF_LIKE(1) char *formatted(const char *format, ...);
char *joined(strings list); /* With ", " between them. */

/* Takes over a mapping made by mmap(), or with a size of 0, memory from malloc(). */
void adopt(void *memory, size_t mapped_size);

typedef struct allocation allocation;
allocation *memory_mark(void);
void release_since(const allocation *mark); /* NULL releases everything. */

#endif
