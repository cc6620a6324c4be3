#version 450
// Merges the sorted tiles of each segment in one dispatch: an item's place is the sum, over the
// tiles, of the items that come before it there. The work grows with the square of the length, so
// this is for inputs on which the radix sort would spend its time between dispatches.
//
// TILE    a multiple of THREADS
// LISTED  the sort is segmented
#include "algorithms/sort/common.glsl"

#if LISTED
VIEW(state, STATE_SLOT, readonly, 1)
#endif

#include "algorithms/sort/moves.glsl"
#include "algorithms/sort/tiles.glsl"

const uint WAYS = 8u; // Tiles that a thread searches at once.

// How many items of the WAYS tiles from `start` come before an item. Ties go to the earlier one.
uint count_before(uint item, Key key, uint start, uint end)
{
    uint places[WAYS];
    [[unroll]] for (uint way = 0u; way < WAYS; way++)
        places[way] = start + way * uint(TILE);

    [[dont_unroll]] for (uint left = uint(TILE); left > 0u; left /= 2u) {
        uint stride = (left + 1u) / 2u;
        [[unroll]] for (uint way = 0u; way < WAYS; way++) {
            uint probe = places[way] + stride - 1u;
            Key other = compared_key(AT(keys, min(probe, end - 1u)));
            bool is_less = less(other, key), is_earlier = probe < item, is_equal = other == key;
            places[way] += is_less || (is_equal && is_earlier) ? stride : 0u;
        }
    }

    uint count = 0u;
    [[unroll]] for (uint way = 0u; way < WAYS; way++)
        count += min(places[way], end) - min(start + way * uint(TILE), end);
    return count;
}

void main()
{
    const uint PARTS = uint(TILE / THREADS);
    if (GROUP / PARTS >= count_tiles(live_length(0)))
        return;
    Tile tile = find_tile(GROUP / PARTS, live_length(0));
    uint in_tile = GROUP % PARTS * uint(THREADS) + THREAD, item = tile.first + in_tile;
    if (in_tile >= tile.size)
        return;

    Key key = compared_key(AT(keys, item));
    uint place = tile.segment_start;
    for (uint start = place; start < tile.segment_end; start += WAYS * uint(TILE))
        place += count_before(item, key, start, tile.segment_end);
#if MOVES_KEYS
    AT(out_keys, place) = AT(keys, item);
#endif
#if VALUE_WORDS
    AT(out_values, place) = AT(values, item);
#endif
}
