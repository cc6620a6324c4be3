/* shoal run: one dispatch, and with --watch, another each time that the kernel's source changes. */
#include "arguments.h"
#include "numbers.h"
#include "source.h"

#include <time.h>

typedef struct plan {
    const options *parsed;
    shoal_kernel_desc kernel;
    shoal_launch grid;
    uint64_t repeats;
    strings assignments;
    strings results;    /* The names to read back. */
    const char **paths; /* Where each is saved, or NULL if it is printed. */
    shoal_device *device;
} plan;

static shoal_launch parse_grid(const options *parsed)
{
    const char *threads = option_value(parsed, OPTION_THREADS),
               *groups = option_value(parsed, OPTION_GROUPS);
    if (!threads == !groups)
        usage_error("run needs either --threads or --groups");
    shoal_launch grid = {0};
    uint64_t *sizes = threads ? grid.threads : grid.groups;
    const char *text = threads ? threads : groups;
    for (char *rest = formatted("%s", text); rest; grid.dimensions++)
        if (grid.dimensions == 3 ||
            parse_number(strsep(&rest, ","), SHOAL_U64, &sizes[grid.dimensions]))
            usage_error("%s takes one to three whole numbers with commas between them, not '%s'",
                        threads ? "--threads" : "--groups", text);
    return grid;
}

static plan make_plan(const options *parsed)
{
    strings printed = parsed->given[OPTION_PRINT], saved = parsed->given[OPTION_OUT];
    size_t count = printed.count + saved.count;
    plan p = {
        .parsed = parsed,
        .kernel = describe_kernel(parsed),
        .grid = parse_grid(parsed),
        .assignments = {parsed->operands.items + 1, parsed->operands.count - 1},
        .results = {allocate(count, sizeof *p.results.items), count},
        .paths = allocate(count, sizeof *p.paths),
    };
    const char *repeats = option_value(parsed, OPTION_REPEAT);
    if (parse_number(repeats ? repeats : "1", SHOAL_U64, &p.repeats) || p.repeats == 0)
        usage_error("--repeat takes a whole number above 0, not '%s'", repeats);
    for (size_t i = 0; i < p.assignments.count; i++) {
        const char *text;
        if (!*split_assignment(p.assignments.items[i], &text) || !text)
            usage_error("expected NAME=VALUE, not '%s'", p.assignments.items[i]);
    }
    for (size_t i = 0; i < saved.count; i++) {
        p.results.items[i] = split_assignment(saved.items[i], &p.paths[i]);
        if (!p.paths[i] ||
            !(has_extension(p.paths[i], ".npy") || has_extension(p.paths[i], ".bin") ||
              has_extension(p.paths[i], ".png")))
            usage_error("--out takes NAME=FILE.npy, NAME=FILE.bin or NAME=FILE.png, not '%s'",
                        saved.items[i]);
    }
    for (size_t i = 0; i < printed.count; i++)
        p.results.items[saved.count + i] = printed.items[i];
    return p;
}

static bool print_times(shoal_stream *stream)
{
    shoal_profile *profile;
    if (!succeeded(shoal_profiler_collect(stream, &profile)))
        return false;
    fputs(profile->table, stderr);
    shoal_profile_destroy(profile);
    return true;
}

static bool trace_file(shoal_stream *stream, const char *path, output *file)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return fail(path, "out of memory");
    bool done = succeeded(shoal_profiler_write_trace(stream, memory));
    fclose(memory);
    adopt(text, 0);
    *file = (output){path, {{(unsigned char *)text, size}}};
    return done;
}

static bool deliver(const plan *p, const argument *results)
{
    output *files = allocate(p->results.count + 1, sizeof *files);
    size_t file_count = 0;
    const char *trace = option_value(p->parsed, OPTION_TRACE);
    if (trace && !trace_file(shoal_device_stream(p->device), trace, &files[file_count++]))
        return false;
    for (size_t i = 0; i < p->results.count; i++) {
        const image_argument *image = results[i].image;
        if (!p->paths[i] && image)
            print_image(image);
        else if (!p->paths[i])
            print_value(&results[i].value);
        else if (!image && has_extension(p->paths[i], ".png"))
            return fail(p->paths[i], "'%s' is not an image; save it as .npy or .bin",
                        p->results.items[i]);
        else if (!image)
            files[file_count++] = value_file(&results[i].value, p->paths[i]);
        else if (!image_file(image, p->paths[i], &files[file_count++]))
            return false;
    }
    return flush_standard_output() && write_files(files, file_count);
}

static void print_message(void *user, const char *kernel, const char *message)
{
    (void)user, (void)kernel;
    size_t length = strlen(message);
    printf("%s%s", message, length && message[length - 1] == '\n' ? "" : "\n");
}

static void print_dropped(void *user, const char *kernel, uint64_t count)
{
    (void)user;
    print_warning(kernel, "%" PRIu64 " more printf messages did not fit", count);
}

static bool dispatch(const plan *p, shoal_kernel *kernel, arguments *given)
{
    argument *results = allocate(p->results.count, sizeof *results);
    for (size_t i = 0; i < p->results.count; i++)
        if (!find_result(given, p->results.items[i], &results[i]))
            return false;

    shoal_stream *stream = shoal_device_stream(p->device);
    shoal_launch launch = p->grid;
    shoal_printer printer = {print_message, print_dropped, .bytes = 16 << 20};
    if (!bind_arguments(given, p->device, &launch) ||
        !succeeded(shoal_stream_set_printer(stream, &printer)))
        return false;
    for (uint64_t i = 0; i < p->repeats; i++)
        if (!succeeded(shoal_dispatch(stream, kernel, &launch)))
            return false;
    if (!succeeded(shoal_finish(stream)) ||
        (option_value(p->parsed, OPTION_REPEAT) && !print_times(stream)))
        return false;
    for (size_t i = 0; i < p->results.count; i++)
        if (!read_result(given, stream, &results[i]))
            return false;
    return deliver(p, results);
}

static bool run_once(const plan *p)
{
    shoal_stream *stream = shoal_device_stream(p->device);
    bool timed = option_value(p->parsed, OPTION_REPEAT) || option_value(p->parsed, OPTION_TRACE);
    if (timed &&
        !(succeeded(shoal_profiler_start(stream)) && succeeded(shoal_profiler_reset(stream))))
        return false;

    shoal_kernel_desc desc = p->kernel;
    shoal_kernel *kernel;
    const char *problem = type_constants(p->parsed, shoal_device_env(p->device), &desc);
    if (problem)
        return fail(NULL, "%s", problem);
    if (!succeeded(shoal_kernel_create(p->device, &desc, &kernel)))
        return false;
    print_warnings(shoal_kernel_module(kernel));
    arguments given;
    bool done = load_arguments(shoal_kernel_reflection(kernel), p->assignments, &given) &&
                dispatch(p, kernel, &given);
    release_arguments(&given);
    shoal_kernel_release(kernel);
    return done;
}

/* A source that cannot be read, as in the midst of an editor's save, counts as one more state. */
static uint64_t source_state(const plan *p)
{
    uint64_t fingerprint;
    return shoal_source_fingerprint(&p->kernel, &fingerprint) == SHOAL_OK ? fingerprint : 0;
}

/* Returns the new state once it has held still for a moment. */
static uint64_t wait_for_change(const plan *p, uint64_t known)
{
    for (uint64_t previous = known;;) {
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        uint64_t state = source_state(p);
        if (state != known && state == previous)
            return state;
        previous = state;
    }
}

_Noreturn static void watch(const plan *p)
{
    const allocation *mark = memory_mark();
    for (uint64_t state = source_state(p);; state = wait_for_change(p, state)) {
        run_once(p);
        release_since(mark);
        fprintf(stderr, "shoal: watching %s; Ctrl-C stops\n", p->kernel.path);
    }
}

bool command_run(const options *parsed)
{
    plan p = make_plan(parsed);
    if (!open_device(parsed, &p.device))
        return false;
    if (option_value(parsed, OPTION_WATCH))
        watch(&p);
    bool done = run_once(&p);
    shoal_device_close(p.device);
    return done;
}
