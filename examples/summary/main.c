/* Summarises one data set with several MPI ranks. Each reduces its share on a device of its own,
 * so only a few kilobytes pass between them. */
#include "summary.h"

#include <mpi.h>

/* This rank's number among those on the same machine. */
static int local_rank(void)
{
    MPI_Comm machine;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return rank;
}

static shoal_view load_share(shoal_device *gpu, uint64_t first, uint64_t end)
{
    uint32_t *host = allocate(end - first + 1, sizeof *host);
    for (uint64_t i = first; i < end; i++)
        host[i - first] = latency_of(i);
    shoal_view share;
    CHECK(shoal_alloc(gpu, "latencies", SHOAL_U32, end - first, host, &share));
    free(host);
    return share;
}

/* An empty share gives each operator's identity, so it needs no special case. */
static summary summarise(shoal_stream *s, shoal_view share, shoal_view bins)
{
    shoal_scalar total, range[2];
    CHECK(shoal_histogram(s, &(shoal_histogram_desc){.in = share,
                                                     .out = bins,
                                                     .lower = shoal_u32(0),
                                                     .upper = shoal_u32(BINS * BIN_WIDTH)}));
    CHECK(shoal_reduce(s, &(shoal_reduce_desc){.in = share, .type = SHOAL_U64, .result = &total}));
    CHECK(shoal_reduce(s, &(shoal_reduce_desc){share, SHOAL_OP_MIN_MAX, .result = range}));
    summary mine = {total.u64, range[0].u32, range[1].u32}, all;
    CHECK(shoal_read(s, bins, mine.bins));

    MPI_Allreduce(&mine.total, &all.total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&mine.least, &all.least, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(&mine.most, &all.most, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(mine.bins, all.bins, BINS, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

static void print_summary(uint32_t n, const summary *all)
{
    int bin = 0;
    for (double seen = 0; bin < BINS && seen < 0.99 * n; bin++)
        seen += all->bins[bin];
    printf("Latency: least %.1f ms, mean %.1f ms, most %.1f ms; 99%% are under %d ms\n",
           (double)all->least / 1e3, (double)all->total / n / 1e3, (double)all->most / 1e3, bin);
}

int main(int argc, char **argv)
{
    int rank, ranks, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    shoal_device *gpu = open_device(&(shoal_device_desc){.rank = local_rank()});
    shoal_stream *s = shoal_device_stream(gpu);
    uint32_t n = choose_size(gpu, argc > 1 ? argv[1] : NULL,
                             (sizes){"example-summary [REQUESTS]", 4000000, 50000000, 4000000000});
    MPI_Bcast(&n, 1, MPI_UINT32_T, 0,
              MPI_COMM_WORLD); /* Their devices may suggest different sizes. */

    shoal_view bins;
    shoal_view share =
        load_share(gpu, (uint64_t)n * rank / ranks, (uint64_t)n * (rank + 1) / ranks);
    CHECK(shoal_alloc(gpu, "bins", SHOAL_U32, BINS, NULL, &bins));

    /* The first run compiles the algorithms' kernels, so a second is timed. */
    summarise(s, share, bins);
    double start = seconds();
    summary all = summarise(s, share, bins);
    if (rank == 0) {
        printf("Time: %.3f ms, for %u requests on %d ranks\n", (seconds() - start) * 1e3, n, ranks);
        print_summary(n, &all);
        check_summary(n, &all);
    }

    shoal_device_close(gpu);
    MPI_Finalize();
}
