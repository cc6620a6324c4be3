/* Readying kernels: from the cache in memory, and in new processes with the disk cold and warm. */
#include "bench.h"

#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KERNELS = 50, WARM_RUNS = 3 };

/* A work's variant is a number of workers, or 0 to block on each kernel, and these flags. */
enum { WORKERS = 0xFF, ALL_CORES = WORKERS, GLSL = 0x100, WARM = 0x200 };

static const char child_flag[] = "--ready-kernels";

/* The matrix product, scaled so that it is a kernel of its own. The caller frees it. */
static char *scaled_source(int variant, unsigned scale)
{
    static const char original[] = "SCALE = 1.0";
    const char *source = kernel_source(variant & GLSL ? "matmul.comp" : "matmul.wgsl");
    const char *at = strstr(source, original);
    char *scaled;
    if (asprintf(&scaled, "%.*sSCALE = %u.0%s", (int)(at - source), source, scale,
                 at + strlen(original)) < 0)
        err(1, "asprintf");
    return scaled;
}

static bool memory_hit(job *j)
{
    enum { CALLS = 100 };
    const char *kernel_text = kernel_source(j->variant & GLSL ? "matmul.comp" : "matmul.wgsl");
    char *source = make_memory(j->size);
    size_t length = (size_t)(stpcpy(source, kernel_text) - source);
    for (size_t i = length; i < j->size; i++)
        source[i] = "// Comments bring the source to its size.\n"[(i - length) % 42];

    shoal_kernel_desc desc = {.source = source};
    shoal_kernel *first = make_kernel(j, &desc);
    bool right = true;
    for (int sample = 0; sample < 100; sample++) {
        double start = now_us();
        for (int i = 0; i < CALLS; i++) {
            shoal_kernel *again;
            must(shoal_kernel_create(j->device, &desc, &again));
            right &= again == first;
            shoal_kernel_release(again);
        }
        add_time((now_us() - start) / CALLS);
    }
    return right;
}

static void child_must(shoal_status status)
{
    if (status != SHOAL_OK)
        errx(1, "%s", shoal_last_error());
}

static bool scales_by(shoal_device *device, shoal_kernel *kernel, unsigned scale)
{
    float one = 1;
    float product;
    shoal_buffer *buffer;
    shoal_stream *stream = shoal_device_stream(device);
    child_must(
        shoal_buffer_create(device, &(shoal_buffer_desc){.type = SHOAL_F32, .length = 1}, &buffer));
    shoal_launch launch = {.groups = {1},
                           SHOAL_ARGS(shoal_arg_u32("size", 1),
                                      shoal_arg_values("a", SHOAL_F32, &one, 1),
                                      shoal_arg_values("b", SHOAL_F32, &one, 1),
                                      shoal_arg_view("product", shoal_buffer_view(buffer)))};
    child_must(shoal_dispatch(stream, kernel, &launch));
    child_must(shoal_read(stream, shoal_buffer_view(buffer), &product));
    shoal_buffer_destroy(buffer);
    return product == (float)scale;
}

/* Prints the time that it took. */
static bool ready_kernels(const char *folder, unsigned salt, int variant)
{
    int workers = variant & WORKERS;
    shoal_device *device;
    child_must(shoal_cache_configure(&(shoal_cache_desc){.folder = folder}));
    child_must(shoal_device_open(
        &(shoal_device_desc){.workers = workers == ALL_CORES ? 0 : workers}, &device));
    char *sources[KERNELS];
    for (unsigned i = 0; i < KERNELS; i++)
        sources[i] = scaled_source(variant, salt + i);

    shoal_kernel *kernels[KERNELS];
    double start = now_us();
    for (unsigned i = 0; i < KERNELS; i++)
        child_must((workers ? shoal_kernel_create_async : shoal_kernel_create)(
            device, &(shoal_kernel_desc){.source = sources[i]}, &kernels[i]));
    /* With a timeout the caller only waits, and so is not one worker more. */
    for (unsigned i = 0; i < KERNELS; i++)
        child_must(shoal_kernel_wait(kernels[i], SHOAL_FOREVER - 1));
    printf("%f\n", now_us() - start);

    shoal_cache_info info;
    child_must(shoal_cache_get_info(&info));
    bool right = info.compiles == (variant & WARM ? 0 : KERNELS);
    for (unsigned i = 0; i < KERNELS; i++) {
        right = right && (i % 7 || scales_by(device, kernels[i], salt + i));
        shoal_kernel_release(kernels[i]);
        free(sources[i]);
    }
    shoal_device_close(device);
    return right;
}

void run_as_child(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], child_flag) == 0)
        exit(!ready_kernels(argv[2], (unsigned)strtoul(argv[3], NULL, 10),
                            (int)strtol(argv[4], NULL, 10)));
}

static bool time_child(const char *folder, unsigned salt, int variant, double *microseconds)
{
    char numbers[2][16];
    snprintf(numbers[0], sizeof numbers[0], "%u", salt);
    snprintf(numbers[1], sizeof numbers[1], "%d", variant);
    char *args[] = {"shoal-bench", (char *)child_flag, (char *)folder,
                    numbers[0],    numbers[1],         NULL};

    int ends[2];
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe(ends) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
        posix_spawn(&child, "/proc/self/exe", &actions, NULL, args, environ))
        errx(1, "cannot start a process");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    int status;
    char printed[64] = "";
    bool right = waitpid(child, &status, 0) == child && status == 0 &&
                 read(ends[0], printed, sizeof printed - 1) > 0;
    close(ends[0]);
    *microseconds = strtod(printed, NULL);
    return right;
}

static void remove_cache(const char *folder)
{
    shoal_cache_info info;
    must(shoal_cache_configure(&(shoal_cache_desc){.folder = folder}));
    must(shoal_cache_clear_disk());
    must(shoal_cache_get_info(&info));
    must(shoal_cache_configure(NULL));
    rmdir(info.folder);
    rmdir(folder);
}

static bool processes(job *j)
{
    const char *temporary = getenv("TMPDIR");
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/shoal-bench-XXXXXX", temporary ? temporary : "/tmp");
    /* New constants make new kernels, which the driver's own disk cache cannot hold yet. */
    unsigned salt;
    if (!mkdtemp(folder) || getentropy(&salt, sizeof salt) != 0)
        err(1, "%s", folder);
    salt %= 1 << 23;

    double time;
    bool warm = j->variant & WARM;
    bool right =
        time_child(folder, salt, warm ? (j->variant & GLSL) | ALL_CORES : j->variant, &time);
    if (!warm)
        add_time(time);
    for (int i = 0; warm && right && i < WARM_RUNS; i++) {
        right = time_child(folder, salt, j->variant, &time);
        add_time(time);
    }
    remove_cache(folder);
    return right;
}

#define PROCESSES(name, flags)                                                  \
    {                                                                           \
        name, processes, SIZES(KERNELS), .variant = (flags), .fixed_size = true \
    }

const work startup_works[] = {
    {"memory_hit", memory_hit, SIZES(10000), .fixed_size = true},
    {"memory_hit.glsl", memory_hit, SIZES(10000), .variant = GLSL, .fixed_size = true},
    PROCESSES("first_process", 0),
    PROCESSES("first_process.glsl", GLSL),
    PROCESSES("second_process", WARM),
    PROCESSES("second_process.glsl", WARM | GLSL),
    PROCESSES("second_process.parallel", WARM | ALL_CORES),
    PROCESSES("cold_1_worker", 1),
    PROCESSES("cold_1_worker.glsl", 1 | GLSL),
    PROCESSES("cold_8_workers", 8),
    PROCESSES("cold_8_workers.glsl", 8 | GLSL),
    {0},
};
