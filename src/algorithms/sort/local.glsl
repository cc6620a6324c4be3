#version 450
// Sorts inside a workgroup: one tile, or the short segments that start in a window.
//
// The items stay where they are until the end. Each stage takes 16 bits of their keys, or last the
// numbers of their segments, and sorts tags made of those bits over the place that the item has
// reached. The tags all differ, so a stage is right if they come out in order.
//
// ROWS    items for each thread, at most 16
// WINDOW  items in which a workgroup's segments start, a multiple of 32; or 0 to sort tiles
// LISTED  the sort is segmented
#include "algorithms/sort/common.glsl"

#if LISTED
VIEW(state, STATE_SLOT, readonly, 1)
#endif

#define TILE (THREADS * ROWS)
#include "algorithms/sort/moves.glsl"
#include "algorithms/sort/rank.glsl"
#include "algorithms/sort/tiles.glsl"

shared uint pool[TILE];

// The items in hand.
uint first, count;

#define PLACE(row) (TEAM_FIRST + LANE + (row) * TEAM_SIZE)
#define SOURCE(row) (first + min(PLACE(row), count - 1u))
#define HAS_ITEMS TEAM_TAKES_PART(count)

// For each stage, the bits that are set in any item, over those that are clear in any.
shared uint seen_bits[2 * KEY_WORDS + 1];
shared uint guessed_wrong;

// Replaces each word by the one in the place that the low half of its tag names.
void gather(inout uint words[ROWS], uint tags[ROWS])
{
    if (HAS_ITEMS)
        EACH_ROW pool[PLACE(row)] = words[row];
    barrier();
    if (HAS_ITEMS)
        EACH_ROW words[row] = pool[tags[row] & TAG_MASK];
    barrier();
}

// Leaves the tags in the pool as well.
void sort_by_digit(inout uint tags[ROWS], uint shift)
{
    clear_counters();
    barrier();
    if (HAS_ITEMS)
        EACH_ROW count_value(tags[row] >> shift & (RADIX - 1u));
    barrier();
    start_counters(find_starts(sum_counters()));
    barrier();
    if (HAS_ITEMS) {
        uint places[ROWS];
        EACH_ROW places[row] = take_place(tags[row] >> shift & (RADIX - 1u));
        EACH_ROW pool[places[row]] = tags[row];
    }
    barrier();
    if (HAS_ITEMS)
        EACH_ROW tags[row] = pool[PLACE(row)];
}

// If the tags are out of order, gives each the place that counting the smaller ones finds.
void mend_order(inout uint tags[ROWS])
{
    bool descends = false;
    if (HAS_ITEMS) {
        EACH_ROW {
            uint before = pool[max(PLACE(row), 1u) - 1u];
            descends = descends || tags[row] < before;
        }
    }
    if (descends)
        guessed_wrong = 1u;
    barrier();
    if (guessed_wrong == 0u)
        return;

    uint places[ROWS], held = divide_up(count, TEAM_SIZE * uint(ROWS)) * TEAM_SIZE * uint(ROWS);
    EACH_ROW places[row] = 0u;
    for (uint i = 0u; i < held; i++)
        EACH_ROW places[row] += uint(pool[i] < tags[row]);
    barrier();
    if (HAS_ITEMS)
        EACH_ROW pool[places[row]] = tags[row];
    barrier();
    if (HAS_ITEMS)
        EACH_ROW tags[row] = pool[PLACE(row)];
}

// `bits` are in the input's order. A digit of them that is the same in all items is left out.
void run_stage(uint stage, uint bits[ROWS], inout uint origins[ROWS])
{
    uint seen = 0u;
    EACH_ROW seen |= bits[row] << TAG_BITS | (bits[row] ^ TAG_MASK);
    atomicOr(seen_bits[stage], seen);
    gather(bits, origins);
    uint varying_bits = seen_bits[stage] & seen_bits[stage] << TAG_BITS, tags[ROWS];
    if (varying_bits == 0u)
        return;

    EACH_ROW tags[row] = (PLACE(row) < count ? bits[row] : TAG_MASK) << TAG_BITS | PLACE(row);
    [[dont_unroll]] for (uint shift = TAG_BITS; shift < 32u; shift += DIGIT_BITS)
        if ((varying_bits >> shift & (RADIX - 1u)) != 0u)
            sort_by_digit(tags, shift);
    if (GUESS != 0)
        mend_order(tags);
    barrier();
    gather(origins, tags);
}

#if WINDOW

// From the start of the window: the bits that mark offsets, and how many come before each word.
shared uint heads[THREADS], heads_before[THREADS];

uint segment_number(uint item)
{
    uint bit = item - GROUP * uint(WINDOW);
    return heads_before[bit / 32u] + uint(bitCount(heads[bit / 32u] << (31u - bit % 32u)));
}

#endif

// A thread writes only the elements that it read here, so an output may be its input.
#define MOVE(from, to, words)                                                                      \
    {                                                                                              \
        UINTS(words) moved[ROWS];                                                                  \
        EACH_ROW moved[row] = AT(from, SOURCE(row));                                               \
        EACH_WORD(words) {                                                                         \
            uint plane[ROWS];                                                                      \
            EACH_ROW plane[row] = WORD(words, moved[row]);                                         \
            gather(plane, origins);                                                                \
            EACH_ROW WORD(words, moved[row]) = plane[row];                                         \
        }                                                                                          \
        EACH_ROW if (PLACE(row) < count) AT(to, first + PLACE(row)) = moved[row];                  \
    }

void sort_items(uint start, uint end)
{
    first = start;
    count = end - start;
    if (THREAD <= 2u * uint(KEY_WORDS))
        seen_bits[THREAD] = 0u;
    if (THREAD == 0u)
        guessed_wrong = 0u;
    barrier();

    uint origins[ROWS], key_stages = divide_up(args.bit_count, TAG_BITS);
    EACH_ROW origins[row] = PLACE(row);
    [[dont_unroll]] for (uint stage = 0u; stage < key_stages + uint(WINDOW != 0); stage++) {
        uint bits[ROWS];
        if (WINDOW == 0 || stage < key_stages) {
            Field field = field_at(stage * TAG_BITS, TAG_BITS);
            EACH_ROW bits[row] = field_of(encode(AT(keys, SOURCE(row))), field);
        } else {
#if WINDOW
            EACH_ROW bits[row] = segment_number(SOURCE(row));
#endif
        }
        run_stage(stage, bits, origins);
    }

#if INDICES
    EACH_ROW if (PLACE(row) < count) AT(out_values, first + PLACE(row)) = first + origins[row];
#elif VALUE_WORDS
    MOVE(values, out_values, VALUE_WORDS)
#endif
#if MOVES_KEYS
    MOVE(keys, out_keys, ITEM_WORDS)
#endif
}

#if WINDOW

// From the start of the window: its first and last offsets, and the next one after it.
shared uint first_head, last_head, next_head;
const uint NO_HEAD = ~0u;

void find_heads()
{
    if (THREAD == 0u) {
        first_head = next_head = NO_HEAD;
        last_head = 0u;
    }
    uint word = AT(state, args.heads + GROUP * (uint(WINDOW) / 32u) + THREAD), total;
    heads[THREAD] = word;
    heads_before[THREAD] = tile_values_scan(uint(bitCount(word)), total);
    if (word != 0u && 32u * THREAD < uint(WINDOW)) {
        atomicMin(first_head, 32u * THREAD + uint(findLSB(word)));
        atomicMax(last_head, 32u * THREAD + uint(findMSB(word)));
    } else if (word != 0u) {
        atomicMin(next_head, 32u * THREAD + uint(findLSB(word)));
    }
    barrier();
}

// The segments that end in the window always fit. The last one joins them if there is room, and
// otherwise comes after them, unless it is a long one.
void main()
{
    find_heads();
    if (first_head == NO_HEAD || AT(state, STATE_BAD_OFFSETS) != 0u)
        return;
    bool last_is_short = next_head != NO_HEAD && next_head - last_head <= uint(TILE);
    uint end = last_is_short ? next_head : last_head, window = GROUP * uint(WINDOW);
    [[dont_unroll]] for (uint start = first_head; start < end;) {
        uint stop = end - start <= uint(TILE) ? end : last_head;
        sort_items(window + start, window + stop);
        start = stop;
        barrier();
    }
}

#else

void main()
{
    check_counts();
    if (GROUP >= count_tiles(live_length(0)))
        return;
    Tile tile = find_tile(GROUP, live_length(0));
    sort_items(tile.first, tile.first + tile.size);
}

#endif
