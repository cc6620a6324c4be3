/* Running one job: what it owns, its timing and its CSV rows. */
#include "bench.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_SAMPLES = 1 << 16, RUN_LENGTH = 100 };

typedef enum phase { WARMING, SINGLES, RUNS_OF_CALLS, PHASE_COUNT } phase;

typedef struct row {
    double times[MAX_SAMPLES];
    size_t count;
    double spent;
} row;

typedef struct owned {
    struct owned *next;
    void *memory;
    shoal_buffer *buffer;
    shoal_image *image;
    shoal_kernel *kernel;
} owned;

/* The job in hand. */
static struct {
    const char *name;
    uint64_t size;
    double budget;
    jmp_buf escape;
    shoal_status failure;
    owned *owned;
    job *to_wake;
    phase phase;
    unsigned calls_made; /* In the sample under way. */
    double start;
    row rows[PHASE_COUNT];
} current;

double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static bool is_left_out(shoal_status status)
{
    return status == SHOAL_ERROR_LIMIT || status == SHOAL_ERROR_UNSUPPORTED;
}

static void complain(const char *what, const char *why)
{
    fprintf(stderr, "shoal-bench: %s at %llu: %s%s\n", current.name,
            (unsigned long long)current.size, what, why);
}

_Noreturn static void abandon(shoal_status status, const char *why)
{
    complain(is_left_out(status) ? "left out: " : "", why);
    current.failure = status;
    longjmp(current.escape, 1);
}

void must(shoal_status status)
{
    if (status != SHOAL_OK)
        abandon(status, shoal_last_error());
}

static owned *new_owner(void)
{
    owned *item = calloc(1, sizeof *item);
    if (!item)
        abandon(SHOAL_ERROR_HOST_MEMORY, "out of memory");
    item->next = current.owned;
    return current.owned = item;
}

void *make_memory(uint64_t size)
{
    owned *item = new_owner();
    item->memory = calloc(1, size + 1);
    if (!item->memory)
        abandon(SHOAL_ERROR_HOST_MEMORY, "out of memory");
    return item->memory;
}

shoal_view make_buffer(job *j, const shoal_buffer_desc *desc)
{
    owned *item = new_owner();
    must(shoal_buffer_create(j->device, desc, &item->buffer));
    return shoal_buffer_view(item->buffer);
}

shoal_view make_view(job *j, shoal_type type, uint64_t length, const void *data)
{
    shoal_view all =
        make_buffer(j, &(shoal_buffer_desc){.type = type, .length = j->offset + length});
    shoal_view view = shoal_slice(all, j->offset, length);
    if (data) {
        must(shoal_write(j->stream, view, data, length * shoal_type_size(type)));
        must(shoal_finish(j->stream));
    }
    return view;
}

shoal_image *make_image(job *j, const shoal_image_desc *desc)
{
    owned *item = new_owner();
    must(shoal_image_create(j->device, desc, &item->image));
    return item->image;
}

shoal_kernel *make_kernel(job *j, const shoal_kernel_desc *desc)
{
    owned *item = new_owner();
    must(shoal_kernel_create(j->device, desc, &item->kernel));
    return item->kernel;
}

void *read_view(job *j, shoal_view view)
{
    void *memory = make_memory(view.length * shoal_type_size(view.type));
    must(shoal_read(j->stream, view, memory));
    return memory;
}

static void release_owned(void)
{
    while (current.owned) {
        owned *item = current.owned;
        current.owned = item->next;
        shoal_buffer_destroy(item->buffer);
        shoal_image_destroy(item->image);
        shoal_kernel_release(item->kernel);
        free(item->memory);
        free(item);
    }
}

static unsigned calls_in(phase of)
{
    return of == RUNS_OF_CALLS ? RUN_LENGTH : 1;
}

static void add_sample(phase to, double elapsed)
{
    row *samples = &current.rows[to];
    if (samples->count < MAX_SAMPLES)
        samples->times[samples->count++] = elapsed / calls_in(to);
    samples->spent += elapsed;
}

void add_time(double microseconds)
{
    add_sample(SINGLES, microseconds);
}

static bool phase_is_over(void)
{
    const row *samples = &current.rows[current.phase];
    size_t least = current.phase == SINGLES ? 3 : 1;
    return current.phase == WARMING || samples->count == MAX_SAMPLES ||
           (samples->count >= least && samples->spent >= current.budget);
}

void wake_before_timing(job *j)
{
    if (current.budget > 0 && shoal_device_get_info(j->device)->kind != SHOAL_DEVICE_SOFTWARE)
        current.to_wake = j;
}

/* Keeps the device busy, for up to a second, until it is about as quick as it has ever been. The
 * first time, it takes half a second to learn how quick that is. */
static void wake(job *j)
{
    static double quickest = 1e9, least_us = 5e5;
    /* Arithmetic, because a load that is bound by memory hardly shows a slower clock. */
    shoal_map_desc load = {make_view(j, SHOAL_F32, 1 << 24, NULL),
                           .expression =
                               "cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(x))))))))))))"};
    for (double first_start = now_us(), spent = 0; spent < 1e6;) {
        double start = now_us();
        for (int i = 0; i < 16; i++)
            must(shoal_map(j->stream, &load));
        must(shoal_finish(j->stream));
        double time = now_us() - start;
        quickest = time < quickest ? time : quickest;
        spent = start + time - first_start;
        if (spent >= least_us && time < 1.1 * quickest)
            break;
    }
    least_us = 0;
}

/* With no stream to wait for, the calls are blocking ones. */
static bool advance(shoal_stream *stream)
{
    if (current.calls_made == calls_in(current.phase)) {
        if (stream)
            must(shoal_finish(stream));
        double elapsed = now_us() - current.start;
        add_sample(current.phase, elapsed);
        current.calls_made = 0;
        if (phase_is_over()) {
            bool runs_follow = stream && elapsed < current.budget;
            if (current.phase == RUNS_OF_CALLS || (current.phase == SINGLES && !runs_follow))
                return false;
            if (current.phase == WARMING && current.to_wake)
                wake(current.to_wake);
            current.phase++;
        }
    }
    if (current.calls_made++ == 0)
        current.start = now_us();
    return true;
}

bool next_call(job *j)
{
    return advance(j->stream);
}

bool next_blocking_call(void)
{
    return advance(NULL);
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void print_quoted(const char *text)
{
    putchar('"');
    for (; *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    putchar('"');
}

static void print_row(const job *j, phase of)
{
    double *times = current.rows[of].times;
    size_t count = current.rows[of].count;
    if (count == 0)
        return;
    qsort(times, count, sizeof *times, compare_times);
    print_quoted(j->name);
    printf(",%llu,shoal,", (unsigned long long)j->size);
    print_quoted(j->device ? shoal_device_get_info(j->device)->name : "cpu");
    printf(",%u,%.3f,%.3f,%.3f\n", calls_in(of), times[count / 2], times[0], times[count - 1]);
    fflush(stdout);
}

static bool attempt(bool (*run)(job *), job *j)
{
    if (setjmp(current.escape))
        return is_left_out(current.failure);
    if (!run(j)) {
        complain("wrong result", "");
        return false;
    }
    print_row(j, SINGLES);
    print_row(j, RUNS_OF_CALLS);
    return true;
}

bool run_job(bool (*run)(job *), job *j, double budget_us)
{
    memset(&current, 0, sizeof current);
    current.name = j->name;
    current.size = j->size;
    current.budget = budget_us;
    bool passed = attempt(run, j);
    release_owned();
    return passed;
}
