#version 450
// Reduces each segment of a view, with the work spread evenly however long the segments are.
//
// A short segment goes to a crew of a few threads, sized by the mean length, and a longer one to a
// whole workgroup. On a long input an earlier dispatch first reduces every tile that lies inside
// one segment, so that no workgroup is left to read a huge segment alone.
//
// STAGE  which of those dispatches this is; the first to run checks the offsets
//
// Length 0 is the input's. Length 1 is the number of segments plus `extra_offsets`.

#define STAGE_ALONE 0
#define STAGE_TILES 1
#define STAGE_AFTER_TILES 2
#define HAS_VALUES 0

#define ARGUMENTS                                                                                  \
    uvec2 params[4], identity;                                                                     \
    uint extra_offsets, unused;
#include "algorithms/common/pass.glsl"

#include "algorithms/common/operator.glsl"

// The host sets RAGGED, so `source` can be read at any index.
#define TILE_LEAD 0u
#include "algorithms/common/tile.glsl"

#include "algorithms/reduce/tiles.glsl"

VIEW(offsets, 2, readonly, 1)
#if STAGE != STAGE_ALONE
VIEW(partials, 0, restrict, WORDS(TYPE))
#endif
#if STAGE != STAGE_TILES
VIEW(results, 3, writeonly, WORDS(TYPE))
#endif
#if STAGE != STAGE_AFTER_TILES
VIEW(fault, 4, writeonly, 1)
#endif

uint elements, segments;

// The start and end of a segment, which is empty if the offsets are wrong.
uvec2 bounds_of(uint segment)
{
    uvec2 bounds = uvec2(AT(offsets, segment), AT(offsets, segment + 1u));
    if (bounds.x <= bounds.y && bounds.y <= elements)
        return bounds;
#if STAGE != STAGE_AFTER_TILES
    AT(fault, 0u) = segment + 2u;
#endif
    return uvec2(0u);
}

#if STAGE == STAGE_TILES

bool lies_in_one_segment(uint start, uint end)
{
    // Where segments are of like length, a first probe in proportion lands in the tile.
    uint low = 0u, high = segments + 1u;
    uint middle = min(uint(float(start + TILE / 2u) / float(elements) * float(segments)), segments);
    for (; low < high; middle = low + (high - low) / 2u) {
        uint offset = AT(offsets, middle);
        if (offset <= start)
            low = middle + 1u;
        else if (offset >= end)
            high = middle;
        else
            return false;
    }
    return low > 0u && low <= segments;
}

void reduce_segments()
{
    uint threads = GROUPS * uint(THREADS), first = GROUP * uint(THREADS) + THREAD;
    if (first < segments) {
        for (uint i = 0u; i <= (segments - 1u - first) / threads; i++)
            bounds_of(first + i * threads);
    }
    if (GROUP >= elements / TILE || !lies_in_one_segment(GROUP * TILE, (GROUP + 1u) * TILE))
        return;
    State state = group_reduce(reduce_items(tile_at(GROUP, elements), 0u));
    if (THREAD == 0u)
        AT(partials, GROUP) = state;
}

#else

// A crew has about BATCH elements for each thread, and takes up to MOST_BATCHES times that.
const uint BATCH = 8u, MOST_BATCHES = 8u, LARGEST_CREW = 32u;

shared State crew_states[THREADS];
shared bool any_long;

// Combines every `stride`th element of a range, from its `first`th.
State reduce_strided(uvec2 range, uint first, uint stride)
{
    State state = IDENTITY;
    uint size = range.y - range.x, batches = divide_up(size, BATCH * stride);
    for (uint batch = 0u; batch < batches; batch++) {
        uint start = range.x + batch * BATCH * stride, left = range.y - start;
        Element loaded[BATCH];
        [[unroll]] for (uint i = 0u; i < BATCH; i++)
            loaded[i] = AT(source, start + min(first + i * stride, left - 1u));
        [[unroll]] for (uint i = 0u; i < BATCH; i++) {
            State more = combine(state, lift(loaded[i], start + first + i * stride));
            state = first + i * stride < left ? more : state;
        }
    }
    return state;
}

State reduce_long(uvec2 bounds)
{
    State state = IDENTITY;
#if STAGE == STAGE_AFTER_TILES
    uint first_tile = divide_up(bounds.x, TILE), end_tile = bounds.y / TILE;
    if (first_tile < end_tile) {
        for (uint tile = first_tile + THREAD; tile < end_tile; tile += uint(THREADS))
            state = combine(state, AT(partials, tile));
        state = combine(state, reduce_strided(uvec2(end_tile * TILE, bounds.y), THREAD, THREADS));
        bounds.y = first_tile * TILE;
    }
#endif
    return group_reduce(combine(state, reduce_strided(bounds, THREAD, THREADS)));
}

void reduce_segments()
{
    uint wanted_crew = elements / max(segments, 1u) / BATCH;
    uint crew = 1u << findMSB(clamp(wanted_crew, 1u, LARGEST_CREW));
    uint per_group = wanted_crew >= uint(THREADS) ? 1u : uint(THREADS) / crew;
    if (GROUP >= divide_up(segments, per_group))
        return;
    uint first = GROUP * per_group, count = min(segments - first, per_group);
    uint longest_short = crew * BATCH * MOST_BATCHES;
    if (THREAD == 0u)
        any_long = false;
    barrier();

    uint own = THREAD / crew, lane = THREAD % crew;
    uvec2 bounds = own < count ? bounds_of(first + own) : uvec2(0u);
    bool is_short = bounds.y - bounds.x <= longest_short;
    if (is_short)
        crew_states[THREAD] = reduce_strided(bounds, lane, crew);
    else
        any_long = true;
    barrier();

    if (own < count && lane == 0u && is_short) {
        State state = crew_states[THREAD];
        for (uint i = 1u; i < crew; i++)
            state = combine(state, crew_states[THREAD + i]);
        AT(results, first + own) = lower(state);
    }
    if (!any_long)
        return;

    for (uint segment = first; segment < first + count; segment++) {
        bounds = bounds_of(segment);
        if (bounds.y - bounds.x <= longest_short)
            continue;
        State state = reduce_long(bounds);
        if (THREAD == 0u)
            AT(results, segment) = lower(state);
        barrier();
    }
}

#endif

void main()
{
    check_counts();
    elements = live_length(0);
    segments = max(live_length(1), args.extra_offsets) - args.extra_offsets;
    reduce_segments();
}
