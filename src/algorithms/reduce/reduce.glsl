#version 450
// Reduces a view in one dispatch. Workgroups stride over the tiles and each leaves a partial
// result. The last to finish combines those in a fixed order, so the bits are repeatable.
// A view that is too long to bind comes in pieces, a dispatch each, which share the partials.
//
// HAS_VALUES  argmin or argmax reads values, in place of indices
// OUTPUTS     a bit for each result that has a view; both always go to the scratch as well

#define ARGUMENTS                                                                                  \
    uvec2 params[4], identity;                                                                     \
    uint piece_start, piece_length, first_partial, partial_count;
#include "algorithms/common/pass.glsl"

#include "algorithms/common/entry.glsl"
#include "algorithms/common/operator.glsl"

#define TILE_LEAD MISALIGNMENT(1, WORDS(IN_TYPE))
#include "algorithms/common/tile.glsl"

VIEW(scratch, 0, coherent volatile, 4)
const uint ARRIVALS = 0u, RESULTS = 1u, PARTIALS = 2u;

#include "algorithms/reduce/tiles.glsl"

#if OUTPUTS & 1
VIEW(first_output, 3, writeonly, WORDS(TYPE))
#endif
#if OUTPUTS & 2
VIEW(second_output, 4, writeonly, WORDS(SECOND_TYPE))
#endif

shared bool is_last;

// A partial result is one entry, or two for a pair of more than two words.
#ifdef WIDE_PAIR

void put_partial(uint index, State state)
{
    AT(scratch, PARTIALS + 2u * index) = to_entry(state.xy);
    AT(scratch, PARTIALS + 2u * index + 1u) = to_entry(state.zw);
}

bool get_partial(uint index, out State state)
{
    uvec4 first = AT(scratch, PARTIALS + 2u * index);
    uvec4 second = AT(scratch, PARTIALS + 2u * index + 1u);
    state = State(from_entry(first), from_entry(second));
    return is_ready(first & second);
}

#else

void put_partial(uint index, State state)
{
    AT(scratch, PARTIALS + index) = to_entry(two_words(state));
}

bool get_partial(uint index, out State state)
{
    uvec4 entry = AT(scratch, PARTIALS + index);
    state = State(from_entry(entry));
    return is_ready(entry);
}

#endif

// Leaves the workgroup's partial, and gives the last workgroup to do so the total.
bool combine_partials(inout State state)
{
    if (THREAD == 0u) {
        put_partial(args.first_partial + GROUP, state);
        is_last = atomicAdd(AT(scratch, ARRIVALS).x, 1u) == args.partial_count - 1u;
    }
    barrier();
    if (!is_last)
        return false;

    // Every workgroup has made its store by now, so this waits only for memory, and not for them to
    // run. That is quicker than a fence on each side.
    state = IDENTITY;
    for (uint i = THREAD; i < args.partial_count; i += uint(THREADS)) {
        State partial;
        while (!get_partial(i, partial)) {}
        state = combine(state, partial);
    }
    state = group_reduce(state);
    return true;
}

void write_results(State state)
{
#ifdef HAS_SECOND
    AT(scratch, RESULTS) = uvec4(two_words(lower(state)), two_words(lower_second(state)));
#else
    AT(scratch, RESULTS) = uvec4(two_words(lower(state)), 0u, 0u);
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
    uint from_piece = max(live_length(0), args.piece_start) - args.piece_start;
    uint elements = min(from_piece, args.piece_length);
    State state = IDENTITY;
    for (uint tile = GROUP; tile < tile_count(elements); tile += GROUPS)
        state = combine(state, reduce_items(tile_at(tile, elements), args.piece_start));
    state = group_reduce(state);
    if (args.partial_count > 1u && !combine_partials(state))
        return;
    if (THREAD == 0u)
        write_results(state);
}
