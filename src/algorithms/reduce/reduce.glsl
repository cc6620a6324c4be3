#version 450
// Reduces a view in one dispatch. Workgroups stride over the tiles and each leaves a partial result.
// The last to finish combines those in a fixed order, so none waits and the bits are repeatable.
// A view that is too long to bind comes in pieces, a dispatch each, which share the partials.
//
// HAS_VALUES  argmin or argmax reads values, in place of indices
// OUTPUTS     a bit for each result that has a view; both always go to the scratch as well

#define ARGUMENTS                                                                                  \
    uvec2 params[4], identity;                                                                     \
    uint piece_start, piece_length, first_partial, partial_count;
#include "algorithms/common/pass.glsl"

#include "algorithms/common/operator.glsl"
#include "algorithms/common/tile.glsl"

VIEW(scratch, 0, coherent, 4)
const uint ARRIVALS = 0u, RESULTS = 1u, PARTIALS = 2u;

#include "algorithms/reduce/tiles.glsl"

#if OUTPUTS & 1
VIEW(first_output, 3, writeonly, WORDS(TYPE))
#endif
#if OUTPUTS & 2
VIEW(second_output, 4, writeonly, WORDS(SECOND_TYPE))
#endif

shared bool is_last;

void write_results(State state)
{
#ifdef HAS_SECOND
    AT(scratch, RESULTS) = PAIR(lower(state), lower_second(state));
#else
    AT(scratch, RESULTS) = four_words(lower(state));
#endif
#if OUTPUTS & 1
    AT(first_output, 0u) = lower(state);
#endif
#if OUTPUTS & 2
    AT(second_output, 0u) = lower_second(state);
#endif
}

void main()
{
    check_counts();
    uint elements = min(max(live_length(0), args.piece_start) - args.piece_start, args.piece_length);
    uint tiles = divide_up(elements, TILE);
    State state = IDENTITY;
    for (uint tile = GROUP; tile < tiles; tile += GROUPS)
        state = combine(state, reduce_items(tile, tile_size(tile, elements), args.piece_start));
    state = group_reduce(state);

    if (args.partial_count > 1u) {
        if (THREAD == 0u) {
            AT(scratch, PARTIALS + args.first_partial + GROUP) = four_words(state);
            memoryBarrierBuffer();
            is_last = atomicAdd(AT(scratch, ARRIVALS).x, 1u) == args.partial_count - 1u;
        }
        barrier();
        if (!is_last)
            return;
        memoryBarrierBuffer();
        state = IDENTITY;
        for (uint i = THREAD; i < args.partial_count; i += uint(THREADS))
            state = combine(state, State(AT(scratch, PARTIALS + i)));
        state = group_reduce(state);
    }
    if (THREAD == 0u)
        write_results(state);
}
