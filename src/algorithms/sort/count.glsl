#version 450
// The multi-pass form's first dispatch of a step: counts each tile's digits into the table.
//
// TILE  a multiple of THREADS
#define SINGLE_PASS 0
#include "algorithms/sort/common.glsl"

VIEW(state, STATE_SLOT, , 1)
VIEW(keys, KEYS_SLOT, readonly, ITEM_WORDS)

#include "algorithms/sort/steps.glsl"

// Copies of each counter, so that fewer threads collide where most keys share a digit.
const uint COPIES = 4u, ROWS = uint(TILE / THREADS);
shared uint counts[RADIX * COPIES];

void count_tile(Tile tile, Field digit)
{
    Item items[ROWS];
    [[unroll]] for (uint row = 0u; row < ROWS; row++)
        items[row] = AT(keys, tile.first + min(row * uint(THREADS) + THREAD, tile.size - 1u));
    [[unroll]] for (uint row = 0u; row < ROWS; row++)
        if (row * uint(THREADS) + THREAD < tile.size)
            atomicAdd(counts[field_of(encode(items[row]), digit) * COPIES + THREAD % COPIES], 1u);
}

void main()
{
    Step step = find_step();
    if (!step.sorts)
        return;
    for (uint tile = GROUP; tile < step.tiles; tile += GROUPS) {
        for (uint i = THREAD; i < RADIX * COPIES; i += uint(THREADS))
            counts[i] = 0u;
        barrier();
        count_tile(find_tile(tile, step.key_count), field_at(step.digit * DIGIT_BITS, DIGIT_BITS));
        barrier();
        for (uint value = THREAD; value < RADIX; value += uint(THREADS)) {
            uint sum = 0u;
            [[unroll]] for (uint copy = 0u; copy < COPIES; copy++)
                sum += counts[value * COPIES + copy];
            AT(state, table_entry(value, tile)) = sum;
        }
        barrier();
    }
}
