// What whole and segmented reductions share: the input, and reducing it tile by tile.

TILE_INPUT(source, 1, WORDS(IN_TYPE))
#if HAS_VALUES
TILE_INPUT(values, 2, WORDS(VALUE_TYPE))
#endif

#define GROUP_NAME group
#define GROUP_VALUE State
#define GROUP_COMBINE combine
#define GROUP_IDENTITY IDENTITY
#define GROUP_IS_SUM STATE_IS_SUM
#include "algorithms/common/group.glsl"

// Combines the thread's items of a tile. `first_index` is the index of the view's first element.
State reduce_items(Tile tile, uint first_index)
{
    Element elements[ITEMS];
    source_load(tile, elements);
#if HAS_VALUES
    Value seconds[ITEMS];
    values_load(tile, seconds);
#endif
    State state = IDENTITY;
    FOR_ITEMS(item) {
#if HAS_VALUES
        State more = combine(state, lift(elements[item], seconds[item]));
#else
        uint index = first_index + item_index(tile, item);
        State more = combine(state, lift(elements[item], index));
#endif
        state = is_live(tile, item) ? more : state;
    }
    return state;
}
