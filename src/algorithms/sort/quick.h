/* Quicksort in AVX-512, for keys that carry nothing and so have no order among equals to keep. */
#ifndef SHOAL_ALGORITHMS_SORT_QUICK_H
#define SHOAL_ALGORITHMS_SORT_QUICK_H

#include "algorithms/common/masks.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum { MOST_ROWS = 16, NETWORK_KEYS = MOST_ROWS * LANES, LANE_LOG = __builtin_ctz(LANES) };

SPECIALISED unsigned row_log_of(unsigned key_log)
{
    return key_log > LANE_LOG ? key_log - LANE_LOG : 0;
}

static inline words lanes_min(words a, words b)
{
    return (words)AVX512(min_epu)((__m512i)a, (__m512i)b);
}

static inline words lanes_max(words a, words b)
{
    return (words)AVX512(max_epu)((__m512i)a, (__m512i)b);
}

/* Each lane takes the one whose number differs from its own in `bits`. */
SPECIALISED words lanes_exchange(words value, unsigned bits)
{
    return (words)AVX512(permutexvar_epi)((__m512i)(LANE_NUMBERS ^ bits), (__m512i)value);
}

/* The greater in the lanes of `upper`, and the lesser in the others. */
SPECIALISED words lanes_order(words a, words b, unsigned upper)
{
    return (words)AVX512(mask_max_epu)((__m512i)lanes_min(a, b), upper & ALL_LANES, (__m512i)a,
                                       (__m512i)b);
}

/* Orders each pair of keys whose places differ in `bits`. A key's place is its lane times `count`
 * plus its row, so that the network's many short steps are between whole rows. */
SPECIALISED void network_step(words *rows, unsigned count, unsigned bits)
{
    unsigned row_bits = bits % count, lane_bits = bits / count;
    unsigned upper = lane_bits >= 8   ? 0xff00
                     : lane_bits >= 4 ? 0xf0f0
                     : lane_bits >= 2 ? 0xcccc
                                      : 0xaaaa;
    UNROLLED
    for (unsigned row = 0; row < count; row++) {
        unsigned partner = row ^ row_bits;
        if (partner < row)
            continue;
        words a = rows[row], b = rows[partner];
        if (lane_bits == 0) {
            rows[row] = lanes_min(a, b);
            rows[partner] = lanes_max(a, b);
            continue;
        }
        b = lanes_exchange(b, lane_bits);
        rows[row] = lanes_order(a, b, upper);
        if (partner != row)
            rows[partner] = lanes_exchange(a ^ b ^ rows[row], lane_bits);
    }
}

#define ZIPPED(lane, first) ((first) + (lane) / 2 + (lane) % 2 * LANES)

/* A bitonic sort of the first 2^key_log keys, in one row or more, and then the perfect shuffles
 * that put them in memory's order. */
SPECIALISED void network(words *rows, unsigned key_log)
{
    unsigned row_log = row_log_of(key_log), count = 1U << row_log;
    UNROLLED
    for (unsigned merged = 1; merged <= key_log; merged++) {
        network_step(rows, count, (1U << merged) - 1);
        UNROLLED
        for (unsigned step = 2; step <= merged; step++)
            network_step(rows, count, 1U << (merged - step));
    }
    UNROLLED
    for (unsigned round = 0; round < row_log; round++) {
        words zipped[MOST_ROWS];
        UNROLLED
        for (unsigned row = 0; row < count; row += 2) {
            words a = rows[row / 2], b = rows[(row + count) / 2];
            zipped[row] = __builtin_shufflevector(a, b, EACH_LANE(ZIPPED, 0));
            zipped[row + 1] = __builtin_shufflevector(a, b, EACH_LANE(ZIPPED, LANES / 2));
        }
        UNROLLED
        for (unsigned row = 0; row < count; row++)
            rows[row] = zipped[row];
    }
}

/* The lanes of a row that hold keys. The larger networks are always more than half full. */
SPECIALISED unsigned live_lanes(unsigned row, unsigned count, size_t length)
{
    return row < count / 2 && count > 4
               ? ALL_LANES
               : lanes_at_most(LANE_NUMBERS + (row * LANES + 1), lanes_of((word)length));
}

SPECIALISED void sort_rows(unsigned key_log, const word *keys, word *out, size_t length, keying how)
{
    unsigned count = 1U << row_log_of(key_log);
    words rows[MOST_ROWS];
    UNROLLED
    for (unsigned row = 0; row < count; row++)
        rows[row] = lanes_load_chosen(keys + (size_t)row * LANES, live_lanes(row, count, length),
                                      lanes_of((word)-1));
    network(rows, key_log);
    UNROLLED
    for (unsigned row = 0; row < count; row++)
        lanes_store_chosen(out + (size_t)row * LANES, live_lanes(row, count, length),
                           elements_of(rows[row], how));
}

__attribute__((noinline)) static void sort_by_network(const word *keys, word *out, size_t length,
                                                      keying how)
{
    if (length > NETWORK_KEYS / 2)
        sort_rows(LANE_LOG + 4, keys, out, length, how);
    else if (length > NETWORK_KEYS / 4)
        sort_rows(LANE_LOG + 3, keys, out, length, how);
    else if (length > LANES)
        sort_rows(LANE_LOG + 2, keys, out, length, how);
    else if (length > 8)
        sort_rows(LANE_LOG, keys, out, length, how);
    else
        sort_rows(3, keys, out, length, how);
}

/* The median of a vector of samples. */
static word choose_pivot(const word *keys, size_t length)
{
    size_t step = length / LANES;
    words samples;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        samples[lane] = keys[lane * step + step / 2];
    network(&samples, LANE_LOG);
    return samples[LANES / 2];
}

typedef struct sides {
    word *low, *high;
} sides;

/* A whole vector may be stored at `low`, since every key up to its end has been loaded. */
static inline sides deal(sides next, words value, word pivot)
{
    unsigned lower = lanes_at_most(value, lanes_of(pivot));
    size_t count = (size_t)__builtin_popcount(lower);
    lanes_store(next.low, lanes_compress(value, lower));
    next = (sides){next.low + count, next.high + count - LANES};
    lanes_store_chosen(next.high, ALL_LANES >> count, lanes_compress(value, ~lower));
    return next;
}

/* Packs the keys that are at most `pivot` at the start of `keys`, and the others at the end of
 * `spare`. Gives the number of the first. */
static size_t partition(word *keys, word *spare, size_t length, word pivot)
{
    /* Loading ahead keeps the loads clear of the stores just behind them. */
    enum { AHEAD = 8 };
    sides next = {keys, spare + length};
    const word *from = keys, *end = keys + length;
    for (; end - from >= (ptrdiff_t)AHEAD * LANES;) {
        words loaded[AHEAD];
        UNROLLED
        for (int i = 0; i < AHEAD; i++, from += LANES)
            loaded[i] = lanes_load(from);
        UNROLLED
        for (int i = 0; i < AHEAD; i++)
            next = deal(next, loaded[i], pivot);
    }
    for (; end - from >= LANES; from += LANES)
        next = deal(next, lanes_load(from), pivot);

    unsigned live = first_lanes((size_t)(end - from));
    words value = lanes_load_chosen(from, live, lanes_of(0));
    unsigned lower = lanes_at_most(value, lanes_of(pivot)) & live;
    size_t count = (size_t)__builtin_popcount(lower), others = (size_t)(end - from) - count;
    lanes_store_chosen(next.low, first_lanes(count), lanes_compress(value, lower));
    lanes_store_chosen(next.high - others, first_lanes(others), lanes_compress(value, ~lower));
    return (size_t)(next.low - keys) + count;
}

#endif
