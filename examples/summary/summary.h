#ifndef SUMMARY_H
#define SUMMARY_H

#include "example.h"

/* The histogram has a bin for each millisecond of the first second. */
enum { BINS = 1000, BIN_WIDTH = 1000 };

typedef struct summary {
    uint64_t total;
    int64_t least, most; /* Signed, because MPICH 4.0 takes MPI_MIN of unsigned types wrongly. */
    uint32_t bins[BINS];
} summary;

/* Stands in for a file of measurements: how many microseconds request `i` took. */
static inline uint32_t latency_of(uint64_t i)
{
    return (uint32_t)(8000 * sqrtf(random_at(2 * i) / (1.00001f - random_at(2 * i + 1)))) + 200;
}

/* Fails unless `found` describes the first `n` requests. */
void check_summary(uint32_t n, const summary *found);

#endif
