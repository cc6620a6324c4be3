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

enum { OFFSETS_AT_ONCE = 1 << 14 };

typedef struct offset_check {
    segment_bounds bounds;
    atomic_bool found_fall;
} offset_check;

static void find_falls(void *user, size_t index)
{
    offset_check *check = user;
    portion part = portion_of(check->bounds.offset_count - 1, OFFSETS_AT_ONCE, index);
    const uint32_t *offsets = check->bounds.offsets + part.start;
    unsigned falls = 0;
    for (size_t i = 0; i < part.length; i++)
        falls += offsets[i + 1] < offsets[i];
    if (falls)
        check->found_fall = true;
}

static bool offsets_are_sound(crew threads, segment_bounds bounds)
{
    const uint32_t *offsets = bounds.offsets;
    offset_check check = {bounds};
    crew_for(crew_for_bytes(threads, bounds.offset_count * sizeof *offsets),
             divide_up(bounds.offset_count - 1, OFFSETS_AT_ONCE), find_falls, &check);
    if (!check.found_fall && offsets[bounds.offset_count - 1] <= bounds.limit)
        return true;
    size_t wrong = 0;
    for (uint32_t before = 0; offsets[wrong] >= before && offsets[wrong] <= bounds.limit;)
        before = offsets[wrong++];
    *bounds.fault = (uint32_t)wrong + 1;
    return false;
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

static bool is_long(const segment_walk *walk, size_t segment)
{
    return elements_between(walk->offsets, segment, segment + 1).length > walk->longest_shared;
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
    size_t end = first_segment_of(walk, part + 1);
    for (size_t first = first_segment_of(walk, part), next; first < end; first = next) {
        next = first + 1;
        while (next < end &&
               elements_between(walk->offsets, first, next + 1).length <= SEGMENT_BATCH)
            next++;
        if (is_long(walk, first))
            walk->found_long = true;
        else
            walk->body(walk->user, (portion){first, next - first}, alone);
    }
}

void for_each_segment(crew threads, segment_bounds bounds, uint64_t cost, segment_body *body,
                      const void *user)
{
    enum { PARTS_PER_THREAD = 16, SEGMENT_COST = 256 };
    if (bounds.offset_count == 0 || !offsets_are_sound(threads, bounds) || bounds.offset_count == 1)
        return;
    const uint32_t *offsets = bounds.offsets;
    size_t segments = bounds.offset_count - 1;
    uint64_t elements = offsets[segments] - offsets[0];
    threads = crew_for_bytes(threads, elements * cost + segments * SEGMENT_COST);
    segment_walk walk = {threads, offsets, segments, 1, SIZE_MAX, .body = body, .user = user};
    if (threads.count > 1) {
        walk.parts = (size_t)threads.count * PARTS_PER_THREAD;
        walk.longest_shared = max_u64(elements / 2 / threads.count, 2 * MIB / cost);
    }
    crew_for(threads, walk.parts, walk_short_segments, &walk);
    for (size_t i = 0; walk.found_long && i < segments; i++)
        if (is_long(&walk, i))
            body(user, (portion){i, 1}, threads);
}
