// The host records a step for every digit, and the device decides what each one does. The first
// steps take the digits that vary. If that leaves the data on the wrong side of the ping-pong
// between output and scratch, the next step copies it. The rest do nothing.
//
// `state` must be declared before this is included.
#define LISTED !SINGLE_PASS
#include "algorithms/sort/tiles.glsl"

struct Step {
    bool sorts, copies;
    uint digit; // Which one it sorts by.
    uint key_count, tiles;
};

Step find_step()
{
    uint varying_digits = AT(state, STATE_VARYING), key_count = AT(state, STATE_KEY_COUNT);
    uint sorting = uint(bitCount(varying_digits)), working = max(sorting, args.least_steps);
    working += (args.steps - working) % 2u;
    [[unroll]] for (uint i = 0u; i < 7u; i++)
        varying_digits &= varying_digits - uint(i < args.step);
    return Step(args.step < sorting, args.step >= sorting && args.step < working,
                uint(findLSB(varying_digits)), key_count, count_tiles(key_count));
}

// In the multi-pass form, where the table has a tile's entry for one value of the digit.
uint table_entry(uint value, uint tile)
{
    return args.table + value * args.table_stride + tile;
}
