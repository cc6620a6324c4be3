#version 450
// Makes each output from the inputs at its own index.
//
// KIND        which algorithm this is
// IN_TYPE     the type of the first input, which for a gather is the indices
// OTHER_TYPE  the type of a zip's second input, or of what is gathered, which has live_length(1)
// OUT_TYPE    the type of the output

#define KIND_MAP 0
#define KIND_ZIP 1
#define KIND_GATHER 2
#define KIND_MASK_BY_COMPARISON 3
#define KIND_MASK_BY_EXPRESSION 4

#define ARGUMENTS uvec2 params[4];
#include "algorithms/common/pass.glsl"

#if KIND == KIND_MAP || KIND == KIND_ZIP
#include "expression"
#elif KIND != KIND_GATHER
#define BY_EXPRESSION (KIND == KIND_MASK_BY_EXPRESSION)
#include "algorithms/common/predicate.glsl"
#endif

#define TILE_LEAD MISALIGNMENT(1, WORDS(OUT_TYPE))
#include "algorithms/common/tile.glsl"

TILE_INPUT(source, 0, WORDS(IN_TYPE))
TILE_OUTPUT(results, 1, WORDS(OUT_TYPE))

#if KIND == KIND_ZIP
TILE_INPUT(other, 2, WORDS(OTHER_TYPE))
#elif KIND == KIND_GATHER
VIEW(other, 2, readonly, WORDS(OTHER_TYPE))
VIEW(fault, 3, writeonly, 1)
#endif

void main()
{
    check_counts();
    uint elements = live_length(0);
    if (GROUP >= tile_count(elements))
        return;
    Tile tile = tile_at(GROUP, elements);
    BITS(IN_TYPE) x[ITEMS];
    BITS(OUT_TYPE) made[ITEMS];
    source_load(tile, x);

#if KIND == KIND_MAP
    FOR_ITEMS(item) made[item] = user_map(x[item], item_index(tile, item));
#elif KIND == KIND_ZIP
    BITS(OTHER_TYPE) y[ITEMS];
    other_load(tile, y);
    FOR_ITEMS(item) made[item] = user_map(x[item], y[item], item_index(tile, item));
#elif KIND == KIND_GATHER
    uint available = live_length(1), wrong = 0u;
    FOR_ITEMS(item) {
        made[item] = BITS(OUT_TYPE)(0u);
        if (x[item] < available)
            made[item] = AT(other, x[item]);
        else if (is_live(tile, item))
            wrong = item_index(tile, item) + 1u;
    }
    if (wrong != 0u)
        AT(fault, 0u) = wrong;
#else
    FOR_ITEMS(item) made[item] = uint(passes(x[item], item_index(tile, item)));
#endif
    results_store(tile, made);
}
