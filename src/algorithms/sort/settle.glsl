#version 450
// Finishes a sort whose passes left out the low digits. Only keys of one run, which agree in the
// sorted digits, can be out of order, and an item moves one place for each that it must pass.
//
// ROWS  items for each thread
#include "algorithms/sort/common.glsl"

VIEW(state, STATE_SLOT, readonly, 1)

#include "algorithms/sort/left_digits.glsl"
#include "algorithms/sort/moves.glsl"

// Nearly every run ends within NEAR places. The rest of a longer one is read from the input.
const uint TILE = uint(THREADS * ROWS), NEAR = 16u, FAR_AT_ONCE = 16u;

// A tile's keys, and NEAR on each side. Past the input's ends are keys that no item would pass.
shared Key window[NEAR + TILE + NEAR];

uint last;  // The index of the input's last item.
Key sorted; // The bits in which a run agrees.

// How many keys beyond the near ones an item must pass, in one direction.
uint count_far(uint index, Key key, bool forwards)
{
    uint count = 0u, room = forwards ? last - index : index;
    Key other = key;
    for (uint done = NEAR; done < room && (other & sorted) == (key & sorted); done += FAR_AT_ONCE) {
        [[unroll]] for (uint i = 1u; i <= FAR_AT_ONCE; i++) {
            uint offset = done + i <= room ? done + i : 0u;
            other = compared_key(AT(keys, forwards ? index + offset : index - offset));
            count += uint(forwards ? less(other, key) : less(key, other));
        }
    }
    return count;
}

uint find_place(uint first, uint in_tile)
{
    uint index = first + in_tile, place = index;
    Key key = window[NEAR + in_tile], least = key & sorted, greatest = key | ~sorted;
    [[unroll]] for (uint offset = 1u; offset <= NEAR; offset++) {
        Key earlier = window[NEAR + in_tile - offset], later = window[NEAR + in_tile + offset];
        place += uint(less(later, key)) - uint(less(key, earlier));
        bool starts = less(earlier, least), ends = less(greatest, later);
        if (offset % 2u == 0u && starts && ends)
            return place;
    }
    return place + count_far(index, key, true) - count_far(index, key, false);
}

#define IN_TILE(row) ((row) * uint(THREADS) + THREAD)

void settle_tile(uint first)
{
    uint reach = last - first;
    Item items[ROWS];
    EACH_ROW items[row] = ITEM_AT(first + min(IN_TILE(row), reach));
#if VALUE_WORDS
    Value row_values[ROWS];
    EACH_ROW row_values[row] = VALUE_AT(first + min(IN_TILE(row), reach));
#endif
    if (THREAD < NEAR) {
        Key earlier = compared_key(ITEM_AT(max(first, NEAR) - NEAR + THREAD));
        Key later = compared_key(ITEM_AT(first + min(TILE + THREAD, reach)));
        window[THREAD] = first > 0u ? earlier : Key(0u);
        window[NEAR + TILE + THREAD] = TILE + THREAD <= reach ? later : Key(~0u);
    }
    EACH_ROW {
        Key key = compared_key(items[row]);
        window[NEAR + IN_TILE(row)] = IN_TILE(row) <= reach ? key : Key(~0u);
    }
    barrier();

    EACH_ROW if (IN_TILE(row) <= reach) {
        uint place = find_place(first, IN_TILE(row));
#if MOVES_KEYS
        AT(out_keys, place) = items[row];
#endif
#if VALUE_WORDS
        AT(out_values, place) = row_values[row];
#endif
    }
    barrier();
}

void main()
{
    uint left = find_left_digits(), key_count = AT(state, STATE_KEY_COUNT);
    if (left == 0u)
        return;
    last = key_count - 1u;
    sorted = sorted_digits(left);
    for (uint tile = GROUP; tile < divide_up(key_count, TILE); tile += GROUPS)
        settle_tile(tile * TILE);
}
