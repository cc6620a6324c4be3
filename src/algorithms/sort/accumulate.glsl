#version 450
// The multi-pass form's second dispatch of a step. Each workgroup takes one value of the digit, and
// turns its count in each tile into the count in all earlier tiles, with the total at the end.
#define SINGLE_PASS 0
#include "algorithms/sort/common.glsl"

VIEW(state, STATE_SLOT, , 1)

#include "algorithms/sort/steps.glsl"
#define GROUP_NAME tiles
#include "algorithms/common/group.glsl"

const uint RUN = 8u; // Neighbouring tiles that a thread takes.

void main()
{
    Step step = find_step();
    if (!step.sorts || step.tiles == 0u)
        return;
    uint carried = 0u;
    for (uint first = 0u; first <= step.tiles; first += RUN * uint(THREADS)) {
        uint tile = first + RUN * THREAD, counts[RUN], sum = 0u, total;
        [[unroll]] for (uint i = 0u; i < RUN; i++) {
            counts[i] = tile + i < step.tiles ? AT(state, table_entry(GROUP, tile + i)) : 0u;
            sum += counts[i];
        }
        uint before = carried + tiles_scan(sum, total);
        [[unroll]] for (uint i = 0u; i < RUN; i++) {
            if (tile + i <= step.tiles)
                AT(state, table_entry(GROUP, tile + i)) = before;
            before += counts[i];
        }
        carried += total;
        barrier();
    }
}
