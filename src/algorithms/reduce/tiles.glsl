// What whole and segmented reductions share: the input, and reducing it tile by tile.

TILE_INPUT(source, 1, WORDS(IN_TYPE))
#if HAS_VALUES
TILE_INPUT(values, 2, WORDS(VALUE_TYPE))
#endif

#define GROUP_NAME group
#define GROUP_VALUE State
#define GROUP_COMBINE combine
#define GROUP_IDENTITY IDENTITY
#include "algorithms/common/group.glsl"

// Partial results are kept as four words, whatever the state.
#ifdef HAS_SECOND
#define four_words(state) (state)
#else
#define four_words(state) uvec4(two_words(state), 0u, 0u)
#endif

// Combines the thread's items of a tile. `first_index` is the index of the view's first element.
State reduce_items(uint tile, uint size, uint first_index)
{
    Element elements[ITEMS];
    source_load(tile, size, elements);
#if HAS_VALUES
    Value seconds[ITEMS];
    values_load(tile, size, seconds);
#endif
    State state = IDENTITY;
    FOR_ITEMS(item) {
#if HAS_VALUES
        State more = combine(state, lift(elements[item], seconds[item]));
#else
        uint index = first_index + tile * TILE + item_place(item);
        State more = combine(state, lift(elements[item], index));
#endif
        state = item_place(item) < size ? more : state;
    }
    return state;
}
