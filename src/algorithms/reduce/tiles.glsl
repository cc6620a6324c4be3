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

#if HAS_VALUES
#define LIFT_ITEM(item) lift(elements[item], seconds[item])
#else
#define LIFT_ITEM(item) lift(elements[item], first_index + item_index(tile, item))
#endif

// As combine(), for a `b` from later in the view, which can win no tie on its index.
State append(State a, State b)
{
#if OP >= OP_ARGMIN && !HAS_VALUES
    return less(Result(b.FIRST_OF), Result(a.FIRST_OF)) ? b : a;
#else
    return combine(a, b);
#endif
}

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
    if (is_full(tile)) {
        state = LIFT_ITEM(0u);
        [[unroll]] for (uint item = 1u; item < ITEMS; item++)
            state = append(state, LIFT_ITEM(item));
    } else {
        FOR_ITEMS(item) {
            State more = combine(state, LIFT_ITEM(item));
            state = is_live(tile, item) ? more : state;
        }
    }
    return state;
}
