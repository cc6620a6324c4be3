#include "algorithms/common/native.h"

#include <sched.h>

key_order order_total(shoal_type type, bool reversed)
{
    uint64_t flip = total_key(0, type);
    return (key_order){reversed ? ~flip : flip, type_nans(type) ? type_mask(type) >> 1 : 0};
}

key_order order_sorted(shoal_type type, bool reversed)
{
    key_order order = order_total(type, reversed);
    order.add = reversed ? type_nans(type) : -type_nans(type);
    return order;
}

/* Adding the number of NaNs of one sign wraps those of the other round to the bottom as well. */
ranking ranking_for(shoal_type type, bool greatest_wins)
{
    ranking how = {order_total(type, greatest_wins)};
    uint64_t nans = how.order.add = type_nans(type);
    how.nan_rank = nans ? 2 * nans - 1 : 0;
    how.nan = nans ? type_mask(type) >> 1 & ~(nans >> 1) : bits_from_key(&how.order, type, 0);
    return how;
}

key_test key_test_for(shoal_type type, key_range range)
{
    key_test test = {order_total(type, false), range.span, range.empty};
    test.order.add = -range.low;
    return test;
}

static uint64_t flip_if_negative(const key_order *order, shoal_type type, uint64_t bits)
{
    bits &= type_mask(type);
    return bits > type_mask(type) >> 1 ? bits ^ order->negative_flip : bits;
}

uint64_t key_from_bits(const key_order *order, shoal_type type, uint64_t bits)
{
    return ((flip_if_negative(order, type, bits) ^ order->flip) + order->add) & type_mask(type);
}

uint64_t bits_from_key(const key_order *order, shoal_type type, uint64_t key)
{
    return flip_if_negative(order, type, (key - order->add) ^ order->flip);
}

void turnstile_enter(turnstile *gate, size_t index)
{
    /* A wait of more than microseconds means that the part before has lost its processor. */
    enum { SPINS = 1 << 14 };
    for (unsigned i = 0; atomic_load_explicit(&gate->turn, memory_order_acquire) != index; i++)
        if (i >= SPINS)
            sched_yield();
}

bool offsets_are_sound(const uint32_t *offsets, size_t count, size_t limit, uint32_t *fault)
{
    for (size_t i = 0, before = 0; i < count; before = offsets[i++]) {
        if (offsets[i] < before || offsets[i] > limit) {
            *fault = (uint32_t)i + 1;
            return false;
        }
    }
    return true;
}

typedef struct segment_walk {
    crew threads;
    const uint32_t *offsets;
    size_t segments, parts;
    size_t longest_shared;
    atomic_bool found_long;
    segment_body *body;
    const void *user;
} segment_walk;

static portion segment_at(const segment_walk *walk, size_t segment)
{
    return (portion){walk->offsets[segment], walk->offsets[segment + 1] - walk->offsets[segment]};
}

/* Parts are even in segments and elements together, however uneven the segments are. */
static size_t first_segment_of(const segment_walk *walk, size_t part)
{
    const uint32_t *offsets = walk->offsets;
    uint64_t wanted = (walk->segments + offsets[walk->segments] - offsets[0]) * part / walk->parts;
    size_t low = 0;
    for (size_t high = walk->segments; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (middle + offsets[middle] - offsets[0] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void walk_short_segments(void *user, size_t part)
{
    segment_walk *walk = user;
    crew alone = {walk->threads.workers, 1};
    for (size_t i = first_segment_of(walk, part), end = first_segment_of(walk, part + 1); i < end;
         i++) {
        portion elements = segment_at(walk, i);
        if (elements.length <= walk->longest_shared)
            walk->body(walk->user, i, elements, alone);
        else
            walk->found_long = true;
    }
}

void for_each_segment(crew threads, const uint32_t *offsets, size_t segments, uint64_t cost,
                      segment_body *body, const void *user)
{
    enum { PARTS_PER_THREAD = 16, SEGMENT_COST = 256 };
    if (segments == 0)
        return;
    uint64_t elements = offsets[segments] - offsets[0];
    threads = crew_for_bytes(threads, elements * cost + segments * SEGMENT_COST);
    segment_walk walk = {threads, offsets, segments, 1, SIZE_MAX, .body = body, .user = user};
    if (threads.count > 1) {
        walk.parts = (size_t)threads.count * PARTS_PER_THREAD;
        walk.longest_shared = max_u64(elements / 2 / threads.count, 2 * MIB / cost);
    }
    crew_for(threads, walk.parts, walk_short_segments, &walk);
    for (size_t i = 0; walk.found_long && i < segments; i++)
        if (segment_at(&walk, i).length > walk.longest_shared)
            body(user, i, segment_at(&walk, i), threads);
}
