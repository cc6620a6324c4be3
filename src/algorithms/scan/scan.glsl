#version 450
// A scan that reads and writes each element once. A tile stays in registers while it looks back.

#define ARGUMENTS                                                                                  \
    uvec2 params[4], identity;                                                                     \
    uint mode, patience, exclusive, unused;
#include "algorithms/common/pass.glsl"

#include "algorithms/common/operator.glsl"

#define TILE_LEAD MISALIGNMENT(2, WORDS(TYPE))
#include "algorithms/common/tile.glsl"

TILE_INPUT(source, 1, WORDS(IN_TYPE))
TILE_OUTPUT(results, 2, WORDS(TYPE))

#define GROUP_NAME tile
#define GROUP_VALUE State
#define GROUP_COMBINE combine
#define GROUP_IDENTITY IDENTITY
#define GROUP_IS_SUM STATE_IS_SUM
#include "algorithms/common/group.glsl"

#define ROW_VALUE State
#define ROW_COMBINE combine
#include "algorithms/common/rows.glsl"

#define WIDE_STATE (TYPE >= U64)
#include "algorithms/common/look_back.glsl"

#define AHEAD_VIEW source
#include "algorithms/common/ahead.glsl"

uint elements;
Tile tile;
State states[ITEMS];

// Items past the end need no masking: they reach only each other and the last tile's aggregate.
State prepare_tile(uint number)
{
    tile = tile_at(number, elements);
    Element loaded[ITEMS];
    source_load(tile, loaded);
    FOR_ITEMS(item) states[item] = lift(loaded[item], item_index(tile, item));
    FOR_LANES(lane) states[lane] = item_place(lane) < tile.first ? IDENTITY : states[lane];

    State totals[ROWS];
    FOR_ROWS(row) {
        totals[row] = states[item_at(row, 0u)];
        [[unroll]] for (uint lane = 1u; lane < uint(LANES); lane++)
            totals[row] = combine(totals[row], states[item_at(row, lane)]);
    }
    return scan_rows(totals);
}

void settle_tile(State aggregate)
{
    start_looking_ahead(tile, elements);
}

void main()
{
    check_counts();
    elements = live_length(0);
    State prefix, aggregate;
    if (!look_back(tile_count(elements), prefix, aggregate))
        return;

    // The prefix comes in last, so that a large one rounds each sum of floats only once.
    FOR_ROWS(row) {
        State running = row_prefix(row);
        FOR_LANES(lane) {
            uint item = item_at(row, lane);
            State next = combine(running, states[item]);
            states[item] = lower(combine(prefix, args.exclusive != 0u ? running : next));
            running = next;
        }
    }
    results_store(tile, states);
    finish_looking_ahead();
}
