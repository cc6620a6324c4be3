/* Solves A x = b by conjugate gradients, in f64, where A is the sparse matrix of heat flow in a
 * cube. The kernels have twins in C, so it also runs where no driver or GPU offers f64. */
#include "solver.h"
#include "steps.comp.h"

enum { BATCH = 10 }; /* Iterations between looks at the residual, each of which waits. */

typedef struct matrix {
    shoal_view starts, columns, entries;
} matrix;

/* A row for each point of the cube: 6 for itself, and -1 for each neighbour. */
static matrix heat_flow(shoal_device *gpu, uint32_t side)
{
    uint32_t n = side * side * side, count = 0, strides[3] = {1, side, side * side};
    uint32_t *starts = allocate(n + 1, sizeof *starts), *columns = allocate(n, 7 * sizeof *columns);
    double *entries = allocate(n, 7 * sizeof *entries);
    for (uint32_t i = 0; i < n; starts[++i] = count) {
        columns[count] = i, entries[count++] = 6;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t place = i / strides[axis] % side;
            if (place > 0)
                columns[count] = i - strides[axis], entries[count++] = -1;
            if (place < side - 1)
                columns[count] = i + strides[axis], entries[count++] = -1;
        }
    }
    matrix a;
    CHECK(shoal_alloc(gpu, "starts", SHOAL_U32, n + 1, starts, &a.starts));
    CHECK(shoal_alloc(gpu, "columns", SHOAL_U32, count, columns, &a.columns));
    CHECK(shoal_alloc(gpu, "entries", SHOAL_F64, count, entries, &a.entries));
    free(entries);
    free(columns);
    free(starts);
    return a;
}

static void run(shoal_stream *s, const char *step, const shoal_twin *twin, shoal_launch launch)
{
    shoal_kernel *kernel;
    shoal_kernel_desc desc = {.label = step,
                              .source = steps_comp,
                              .defines = &(shoal_define){step},
                              .define_count = 1,
                              .twin = twin};
    CHECK(shoal_kernel_create(shoal_stream_device(s), &desc, &kernel));
    CHECK(shoal_dispatch(s, kernel, &launch));
    shoal_kernel_release(kernel);
}

static void solve(shoal_device *gpu, matrix a, uint32_t n, const double *b, double *solution)
{
    double bb = 0;
    for (uint32_t i = 0; i < n; i++)
        bb += b[i] * b[i];

    shoal_view x, r, p, q, terms, dots;
    CHECK(shoal_alloc(gpu, "x", SHOAL_F64, n, NULL, &x));
    CHECK(shoal_alloc(gpu, "r", SHOAL_F64, n, b, &r));
    CHECK(shoal_alloc(gpu, "p", SHOAL_F64, n, b, &p));
    CHECK(shoal_alloc(gpu, "q", SHOAL_F64, n, NULL, &q));
    CHECK(shoal_alloc(gpu, "terms", SHOAL_F64, n, NULL, &terms));
    CHECK(shoal_alloc(gpu, "dots", SHOAL_F64, 3, (double[]){0, bb, 0}, &dots));
    shoal_view pq = shoal_slice(dots, 0, 1), rr = shoal_slice(dots, 1, 1);
    shoal_view next_rr = shoal_slice(dots, 2, 1);
    shoal_launch each_row = {
        .over = x,
        SHOAL_ARGS(shoal_arg_view("starts", a.starts), shoal_arg_view("columns", a.columns),
                   shoal_arg_view("entries", a.entries), shoal_arg_view("x", x),
                   shoal_arg_view("r", r), shoal_arg_view("p", p), shoal_arg_view("q", q),
                   shoal_arg_view("terms", terms), shoal_arg_view("Dots", dots))};

    shoal_stream *s = shoal_device_stream(gpu);
    shoal_graph *iteration;
    CHECK(shoal_graph_begin(s));
    run(s, "MULTIPLY", &multiply_twin, each_row);
    CHECK(shoal_reduce(s, &(shoal_reduce_desc){.in = terms, .out = pq}));
    run(s, "ADVANCE", &advance_twin, each_row);
    CHECK(shoal_reduce(s, &(shoal_reduce_desc){.in = terms, .out = next_rr}));
    run(s, "TURN", &turn_twin, each_row);
    CHECK(shoal_copy(s, rr, next_rr));
    CHECK(shoal_graph_end(s, &iteration));

    /* In exact arithmetic, n iterations are always enough. */
    double start = seconds();
    uint32_t done = 0;
    for (double left = bb; left > TOLERANCE * TOLERANCE * bb && done < n + BATCH; done += BATCH) {
        for (int i = 0; i < BATCH; i++)
            CHECK(shoal_graph_replay(s, iteration));
        CHECK(shoal_read(s, rr, &left));
    }
    printf("Time: %.1f ms, for %u iterations on %u unknowns\n", (seconds() - start) * 1e3, done, n);
    CHECK(shoal_read(s, x, solution));
    shoal_graph_destroy(iteration);
}

int main(int argc, char **argv)
{
    shoal_device *gpu = open_device(
        &(shoal_device_desc){.required_features = SHOAL_FEATURE_BIT(SHOAL_FEATURE_F64)});
    uint32_t side = choose_size(gpu, argc > 1 ? argv[1] : NULL,
                                (sizes){"example-solver [POINTS-A-SIDE]", 40, 128, 400});

    uint32_t n = side * side * side;
    double *b = allocate(n, sizeof *b), *x = allocate(n, sizeof *x);
    for (uint32_t i = 0; i < n; i++)
        b[i] = random_at(i);
    solve(gpu, heat_flow(gpu, side), n, b, x);
    check_solution(side, b, x);

    free(x);
    free(b);
    shoal_device_close(gpu);
}
