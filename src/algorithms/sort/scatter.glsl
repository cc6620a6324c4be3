#version 450
// One step of the radix sort: each tile is sorted by a digit in shared memory, and its runs of
// equal digits are written to their places. A workgroup takes tile after tile, and loads each
// while it is still storing the one before.
//
// ROWS         items for each thread
// SINGLE_PASS  see look_back.glsl; otherwise count.glsl and accumulate.glsl have filled the table
#include "algorithms/sort/common.glsl"

#if SINGLE_PASS
VIEW(state, STATE_SLOT, coherent volatile, 1)
#else
VIEW(state, STATE_SLOT, readonly, 1)
#endif

#define TILE (THREADS * ROWS)
#include "algorithms/sort/moves.glsl"
#include "algorithms/sort/rank.glsl"
#include "algorithms/sort/steps.glsl"

#include "algorithms/sort/exchange.glsl"
#if SINGLE_PASS
#include "algorithms/sort/look_back.glsl"
#endif

shared uint guessed_wrong;
shared uint next_index;

// Where the segment's items with each of the thread's values start in the output.
uint output_starts[OWNED];

void find_output_starts(Step step, Tile tile)
{
    uint totals[OWNED];
    EACH_OWNED {
#if SINGLE_PASS
        totals[i] = AT(state, STATE_HISTOGRAMS + OWNED_VALUE(i) * DIGITS + step.digit);
#else
        uint entry = table_entry(OWNED_VALUE(i), tile.segment_tile);
        totals[i] = AT(state, entry + tile.segment_tiles) - AT(state, entry);
#endif
    }
    output_starts = find_starts(totals);
    EACH_OWNED output_starts[i] += tile.segment_start;
}

// How many items of the segment's earlier tiles have a value.
uint count_earlier(Tile tile, Field digit, uint value, uint own_count)
{
#if SINGLE_PASS
    return look_back(tile.index, digit, value, own_count);
#else
    return AT(state, table_entry(value, tile.index)) -
           AT(state, table_entry(value, tile.segment_tile));
#endif
}

// The workgroup's tile for a round, known to its first thread. With tickets, tiles are started in
// order, so none waits for one that has no workgroup yet.
uint choose_tile(uint round)
{
#if SINGLE_PASS
    if (THREAD == 0u && args.tickets != 0u)
        return round < args.tickets ? atomicAdd(AT(state, STATE_TICKETS + args.step), 1u) : ~0u;
#endif
    return GROUP + round * GROUPS;
}

Tile tile_or_none(Step step, uint index)
{
    return index < step.tiles ? find_tile(index, step.key_count) : NO_TILE;
}

// Sorts the tile whose items are loaded, and gives the next one.
Tile sort_tile(Step step, Tile tile, uint round)
{
    bool has_items = TEAM_TAKES_PART(tile.size);
    Field digit = field_at(step.digit * DIGIT_BITS, DIGIT_BITS);
    clear_counters();
    if (SINGLE_PASS == 0)
        find_output_starts(step, tile);
    next_phase();

    encode_items(tile);
    if (has_items)
        EACH_ROW count_value(field_of(items[row], digit));
    next_phase();

    uint counts[OWNED] = sum_counters();
#if SINGLE_PASS
    EACH_OWNED publish_count(tile.index, OWNED_VALUE(i), counts[i]);
#endif
    uint starts[OWNED] = find_starts(counts), displacements[OWNED];
    start_counters(starts);
    next_phase();

    digit.shift ^= zero;
    if (has_items) {
        EACH_ROW {
            uint value = field_of(items[row], digit);
            put_entry(take_place(value), items[row], value, ORIGIN(row));
        }
    }
    EACH_OWNED displacements[i] =
        output_starts[i] - starts[i] + count_earlier(tile, digit, OWNED_VALUE(i), counts[i]);
    next_phase();

    uint chosen = choose_tile(round + 1u);
    if (GUESS != 0 && has_items && are_entries_wrong(tile, digit, step.left_digits))
        guessed_wrong = 1u;
    EACH_OWNED DISPLACEMENT(OWNED_VALUE(i)) = displacements[i];
    if (THREAD == 0u)
        next_index = chosen;
    next_phase();

    if (GUESS != 0 && guessed_wrong != 0u) {
        EACH_OWNED put_entries_serially(tile, digit, OWNED_VALUE(i), starts[i]);
        next_phase();
    }
    Tile next = tile_or_none(step, next_index);
    store_tile(tile, digit, next);
    next_phase();
    if (THREAD == 0u)
        guessed_wrong = 0u;
    return next;
}

void main()
{
    uint chosen = choose_tile(0u);
    Step step = find_step();
    if (step.copies)
        for (uint index = GROUP; index < step.tiles; index += GROUPS)
            copy_tile(find_tile(index, step.key_count));
    if (!step.sorts)
        return;

    if (THREAD == 0u) {
        next_index = chosen;
        guessed_wrong = shared_zero = 0u;
    }
    next_phase();
    Tile tile = tile_or_none(step, next_index);
    load_items(tile);
    if (SINGLE_PASS != 0)
        find_output_starts(step, tile);
    for (uint round = 0u; tile.size > 0u; round++)
        tile = sort_tile(step, tile, round);
}
