#version 450
// Checks the offsets of a segmented sort, marks each in a bitmap for local.glsl, and lists the
// tiles of the segments that are too long for that kernel.
//
// CAPACITY  the longest short segment
// TILE      items in a tile of a long one
#include "algorithms/sort/common.glsl"

VIEW(state, STATE_SLOT, , 1)
VIEW(offsets, OFFSETS_SLOT, readonly, 1)
VIEW(fault, FAULT_SLOT, writeonly, 1)

// The long segments among the workgroup's offsets: start, end and first tile.
shared uvec3 long_segments[THREADS];
shared uint long_count;

void take_offset(uint index)
{
    uint start = AT(offsets, max(index, 1u) - 1u), end = AT(offsets, index);
    if (end < start || end > live_length(0)) {
        AT(state, STATE_BAD_OFFSETS) = 1u;
        AT(fault, 0u) = index + 1u;
        return;
    }
    atomicOr(AT(state, args.heads + end / 32u), 1u << end % 32u);
    if (end - start > uint(CAPACITY)) {
        uint first = atomicAdd(AT(state, STATE_LONG_TILES), divide_up(end - start, uint(TILE)));
        long_segments[atomicAdd(long_count, 1u)] = uvec3(start, end, first);
    }
}

void list_tiles(uvec3 segment)
{
    // Only overlapping segments can overfill the list, and those are reported.
    uint room = args.table_stride - 1u;
    uint end = min(segment.z + divide_up(segment.y - segment.x, uint(TILE)), room);
    for (uint tile = segment.z + THREAD; tile < end; tile += uint(THREADS))
        [[unroll]] for (uint i = 0u; i < 3u; i++)
            AT(state, args.tile_list + 3u * tile + i) = segment[i];
}

void main()
{
    check_counts();
    uint count = live_length(1);
    for (uint chunk = GROUP; chunk < divide_up(count, uint(THREADS)); chunk += GROUPS) {
        if (THREAD == 0u)
            long_count = 0u;
        barrier();
        if (THREAD < count - chunk * uint(THREADS))
            take_offset(chunk * uint(THREADS) + THREAD);
        barrier();
        for (uint i = 0u; i < long_count; i++)
            list_tiles(long_segments[i]);
        barrier();
    }
}
