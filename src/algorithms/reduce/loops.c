#include "algorithms/reduce/loops.h"

#include "algorithms/common/masks.h"

/* Enough sums in flight to hide the latency of adding. */
enum { WAYS = 4, STEP = WAYS * LANES };

static uint64_t sum(const void *data, size_t length)
{
    const word *next = data;
    words sums[WAYS] = {{0}};
    for (; length >= STEP; length -= STEP)
        for (int way = 0; way < WAYS; way++, next += LANES)
            sums[way] += lanes_load(next);
    words all = sums[0] + sums[1] + sums[2] + sums[3];
    for (; length >= LANES; length -= LANES, next += LANES)
        all += lanes_load(next);
    word total = 0;
#if VECTOR_BITS == 512
    /* Short segments of uneven lengths would mispredict the end of a loop. */
    all += lanes_load_chosen(next, first_lanes(length), lanes_of(0));
#else
    for (size_t i = 0; i < length; i++)
        total += next[i];
#endif
    for (int lane = 0; lane < LANES; lane++)
        total += all[lane];
    return total;
}

/* No sum in the elements' own precision has more than this many terms. */
enum { RUN = 16 };

static double sum_reals(const void *data, size_t length)
{
    const word *next = data;
    double total = 0;
    if (length >= STEP) {
        double totals[LANES] = {0};
        while (length >= STEP) {
            reals sums[WAYS] = {{0}};
            for (int i = 0; i < RUN && length >= STEP; i++, length -= STEP)
                for (int way = 0; way < WAYS; way++, next += LANES)
                    sums[way] += (reals)lanes_load(next);
            reals all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            for (int lane = 0; lane < LANES; lane++)
                totals[lane] += all[lane];
        }
        for (int lane = 0; lane < LANES; lane++)
            total += totals[lane];
    }
    for (size_t i = 0; i < length; i++)
        total += ((const real *)next)[i];
    return total;
}

static uint64_t least_key(const void *data, size_t length, const key_order *order)
{
    const word *elements = data;
    keying how = keying_of(order);
    word least = (word)-1;
#pragma GCC unroll 2
    for (size_t i = 0; i < length; i++) {
        word key = key_of(elements[i], how);
        least = key < least ? key : least;
    }
    return least;
}

static size_t find_key(const void *data, size_t length, const key_order *order, uint64_t key)
{
    const word *elements = data;
    keying how = keying_of(order);
    size_t i = 0;
    while (i < length && key_of(elements[i], how) > key)
        i++;
    return i;
}

#if WORD_BITS == 32
static void widen(const void *data, size_t length, shoal_type type, void *wide)
{
    if (type == SHOAL_F32)
        for (size_t i = 0; i < length; i++)
            ((double *)wide)[i] = ((const float *)data)[i];
    else if (type == SHOAL_I32)
        for (size_t i = 0; i < length; i++)
            ((int64_t *)wide)[i] = ((const int32_t *)data)[i];
    else
        for (size_t i = 0; i < length; i++)
            ((uint64_t *)wide)[i] = ((const uint32_t *)data)[i];
}
#else
#define widen NULL
#endif

DEFINE_LOOPS(reduce) = {sum, sum_reals, least_key, find_key, widen};
