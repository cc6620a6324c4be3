/* The benchmark's harness. README.md defines the arguments, works and inputs.
 *
 * A work is a function and a line in its area's table. The function prepares, loops on
 * next_call(), and returns whether the result is right; see copy() in runtime.c. */
#ifndef SHOAL_BENCH_H
#define SHOAL_BENCH_H

#include <shoal/shoal.h>

typedef enum input_pattern { RANDOM, RUNS, SKEWED, SORTED, CONSTANT } input_pattern;

typedef struct job job;

typedef struct work {
    const char *name;
    bool (*run)(job *);
    const uint64_t *sizes; /* Ends in 0. NULL runs it on each WGSL source, as NAME.SOURCE. */
    shoal_type type;       /* Of its input; the default is u32. */
    input_pattern pattern;
    int variant;           /* The function's own. */
    uint32_t mean_segment; /* The default is 256. */
    bool fixed_size;       /* --sizes does not apply. */
    bool host_only;        /* Opens no device. */
} work;

/* The areas. Each table ends in an empty work, and is listed in main.c. */
extern const work runtime_works[], algorithm_works[], sort_works[], kernel_works[], image_works[],
    compile_works[], startup_works[], host_works[];

#define SIZES(...) ((const uint64_t[]){__VA_ARGS__, 0})
#define MAIN_SIZES SIZES(1 << 16, 1 << 20, 10000019, 1 << 24, 1 << 28)
#define SORT_SIZES SIZES(1 << 16, 1 << 20, 10000019, 1 << 24, 100000000, 1 << 28)
#define SIDE_SIZES SIZES(1 << 16, 1 << 20, 1 << 24)

/* One work at one size. */
struct job {
    const char *name;
    uint64_t size;
    shoal_type type;
    input_pattern pattern;
    int variant;
    const char *source; /* For a work with no sizes. */
    uint32_t mean_segment;
    uint32_t offset; /* How many elements into its buffer make_view() starts a view. */
    shoal_device *device;
    shoal_stream *stream;
};

/* Running and timing (job.c) */

/* Runs a job and prints its rows, or why it has none. Returns false if it failed. */
bool run_job(bool (*run)(job *), job *j, double budget_us);

/* Ends the job if a call failed. What the job made through the harness is freed in any case. */
void must(shoal_status status);

/* `while (next_call(j)) must(shoal_x(...));` warms the call up, then times it alone and in runs
 * of 100, each up to the end of a wait for the stream. */
bool next_call(job *j);

/* The same for a call that waits for its own result, which is timed only alone. */
bool next_blocking_call(void);

/* A graphics driver lowers the clocks while the host prepares inputs, and CUDA's does not. This has
 * them raised again after the first call. Every job with an `input` does it. */
void wake_before_timing(job *j);

/* Records the time of a single call that the work measured itself. */
void add_time(double microseconds);
double now_us(void);

/* These last until the job ends. NULL data gives zeros. */
void *make_memory(uint64_t size);
shoal_view make_buffer(job *j, const shoal_buffer_desc *desc);
shoal_view make_view(job *j, shoal_type type, uint64_t length, const void *data);
shoal_image *make_image(job *j, const shoal_image_desc *desc);
shoal_kernel *make_kernel(job *j, const shoal_kernel_desc *desc);
void *read_view(job *j, shoal_view view);

/* The text of a file in kernels/. */
const char *kernel_source(const char *name);

/* Does the part of a process that startup.c has started, and exits; otherwise returns. */
void run_as_child(int argc, char **argv);

/* Inputs and checks (data.c) */

uint32_t noise(uint32_t i);

/* `length` elements in host memory, made from the pattern's words ANDed with `mask`. */
void *generate(shoal_type type, input_pattern of, uint64_t length, uint32_t mask);

/* Equal copies of an input, used in turn, so that a call never finds its input in the L2 cache. */
typedef struct input {
    const void *host;
    shoal_view all;
    uint64_t length, stride, copies, turn;
} input;

input make_input(job *j); /* Of the job's type, pattern and size. */
input make_input_from(job *j, shoal_type type, uint64_t length, const void *host);
input make_indices(job *j); /* 0, 1, 2 and so on. */
shoal_view next_input(input *from);

/* Where each of the job's segments starts, and then its size. */
const uint32_t *make_offsets(const job *j, uint32_t *segments);

/* The wrapping sum of what `part` gives for pieces of [0, length), on every core. */
typedef uint64_t range_function(const void *user, uint64_t first, uint64_t end);
uint64_t parallel_total(uint64_t length, range_function *part, const void *user);

bool same_bytes(const void *a, const void *b, uint64_t size);

#endif
