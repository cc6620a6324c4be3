// The host records a step for every digit, and the device decides what each one does. The first
// steps take the digits that vary, other than those left to settle.glsl, which reads the scratch.
// If that leaves the data on the wrong side of the ping-pong between output and scratch, the next
// step copies it. The rest do nothing.
//
// `state` must be declared before this is included.
#define LISTED !SINGLE_PASS
#include "algorithms/sort/left_digits.glsl"
#include "algorithms/sort/tiles.glsl"

struct Step {
    bool sorts, copies;
    uint digit; // Which one it sorts by.
    uint left_digits;
    uint key_count, tiles;
};

Step read_step()
{
    uint varying_digits = AT(state, STATE_VARYING), key_count = AT(state, STATE_KEY_COUNT);
    uint left = find_left_digits();
    varying_digits = varying_digits >> left << left;
    uint sorting = uint(bitCount(varying_digits)), working = max(sorting, args.least_steps);
    working += (args.steps - working + uint(left != 0u)) % 2u;
    [[unroll]] for (uint i = 0u; i < 7u; i++)
        varying_digits &= varying_digits - uint(i < args.step);
    return Step(args.step < sorting, args.step >= sorting && args.step < working,
                uint(findLSB(varying_digits)), left, key_count, count_tiles(key_count));
}

// One thread reads for all. The single-pass form's loads bypass the multiprocessor's cache, so
// those of every subgroup on the device would queue for one line.
shared Step shared_step;

Step find_step()
{
    if (THREAD == 0u)
        shared_step = read_step();
    barrier();
    return shared_step;
}

// In the multi-pass form, where the table has a tile's entry for one value of the digit.
uint table_entry(uint value, uint tile)
{
    return args.table + value * args.table_stride + tile;
}
