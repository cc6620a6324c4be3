/* What the algorithms' host tasks share. */
#ifndef SHOAL_ALGORITHMS_NATIVE_H
#define SHOAL_ALGORITHMS_NATIVE_H

#include "algorithms/common/loops.h"
#include "algorithms/common/order.h"
#include "algorithms/common/predicate.h"
#include "runtime/task.h"

/* Keys in IEEE 754's total order, as total_key() makes them, or in the reverse. */
key_order order_total(shoal_type type, bool reversed);

/* How many NaNs of each sign the type has. */
static inline uint64_t type_nans(shoal_type type)
{
    return type == SHOAL_F32 ? (1ULL << 23) - 1 : type == SHOAL_F64 ? (1ULL << 52) - 1 : 0;
}

/* The order of a sort, in which NaNs of both signs follow all numbers. */
key_order order_sorted(shoal_type type, bool reversed);

ranking ranking_for(shoal_type type, bool greatest_wins);
key_test key_test_for(shoal_type type, key_range range);

uint64_t key_from_bits(const key_order *order, shoal_type type, uint64_t bits);
uint64_t bits_from_key(const key_order *order, shoal_type type, uint64_t key);

static inline void *element_at(const void *data, shoal_type type, size_t index)
{
    return (uint8_t *)data + index * (type_is_wide(type) ? 8 : 4);
}

static inline uint64_t load_bits(const void *data, shoal_type type, size_t index)
{
    return type_is_wide(type) ? ((const uint64_t *)data)[index] : ((const uint32_t *)data)[index];
}

static inline void store_bits(void *data, shoal_type type, size_t index, uint64_t bits)
{
    if (type_is_wide(type))
        ((uint64_t *)data)[index] = bits;
    else
        ((uint32_t *)data)[index] = (uint32_t)bits;
}

/* As many of the threads as are worth waking for work that takes about as long as reading this many
 * bytes. */
static inline crew crew_for_bytes(crew threads, uint64_t bytes)
{
    threads.count = (unsigned)min_u64(threads.count, max_u64(bytes / (128 * KIB), 1));
    return threads;
}

/* The elements of one part, when `length` of them are dealt out `each` at a time. */
typedef struct portion {
    size_t start, length;
} portion;

static inline portion portion_of(size_t length, size_t each, size_t index)
{
    size_t start = min_u64(index * each, length);
    return (portion){start, min_u64(each, length - start)};
}

/* Lets the parts of a crew_for() through one at a time, in order, to pass a running total along.
 * Each has just read its tile and then writes from its cache, so memory is read only once. */
typedef struct turnstile {
    _Alignas(64) atomic_size_t turn;
} turnstile;

void turnstile_enter(turnstile *gate, size_t index);

static inline void turnstile_leave(turnstile *gate, size_t index)
{
    atomic_store_explicit(&gate->turn, index + 1, memory_order_release);
}

/* Runs `body` for the segments between u32 offsets, a batch of neighbours at a time. A batch is one
 * segment, or has at most SEGMENT_BATCH elements. Batches are shared out among the threads, except
 * that each long segment is given them all. `cost` is that of an element, in bytes read.
 *
 * Nothing runs if an offset falls or passes `limit`. The first that does goes in `fault`, the word
 * of stream_fault_word(). */
enum { SEGMENT_BATCH = 1024 };

typedef struct segment_bounds {
    const uint32_t *offsets;
    size_t offset_count, limit;
    uint32_t *fault;
} segment_bounds;

typedef void segment_body(const void *user, portion segments, crew threads);
void for_each_segment(crew threads, segment_bounds bounds, uint64_t cost, segment_body *body,
                      const void *user);

static inline portion elements_between(const uint32_t *offsets, size_t first, size_t end)
{
    return (portion){offsets[first], offsets[end] - offsets[first]};
}

#endif
