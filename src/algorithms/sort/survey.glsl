#version 450
// Reads the keys once, before any is moved: finds the digits that vary and, for the single-pass
// form, the histogram of each. It may also draw samples.
//
// ROWS     keys that a thread loads at once
// COLUMNS  counters for each value of a digit, a multiple of DIGITS; or 0 for no histograms
// SAMPLED  keys for each further workgroup, which runs sample.glsl; or 0 if there are none
#include "algorithms/sort/common.glsl"

VIEW(state, STATE_SLOT, , 1)
VIEW(keys, KEYS_SLOT, readonly, ITEM_WORDS)

#if SAMPLED
#include "algorithms/sort/sample.glsl"
#endif

shared uint group_varying;

#if COLUMNS

// A column belongs to one digit, and neighbouring threads take the digits in different orders. With
// 32 columns each thread then has a bank to itself, whatever the keys are.
shared uint counts[RADIX * uint(COLUMNS)];

void clear_counts()
{
    [[unroll]] for (uint i = 0u; i < RADIX * uint(COLUMNS); i += uint(THREADS))
        counts[i + THREAD] = 0u;
}

void count_word(uint bits, uint word)
{
    uint first_column = THREAD % uint(COLUMNS) / DIGITS * DIGITS + 4u * word;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uint digit = (THREAD + i) % 4u, value = bits >> (digit * DIGIT_BITS) & (RADIX - 1u);
        atomicAdd(counts[value * uint(COLUMNS) + first_column + digit], 1u);
    }
}

void add_counts_to_state()
{
    const uint COPIES = uint(COLUMNS) / DIGITS;
    for (uint i = THREAD; i < RADIX * DIGITS; i += uint(THREADS)) {
        uint value = i / DIGITS, digit = i % DIGITS, sum = 0u;
        [[unroll]] for (uint copy = 0u; copy < COPIES; copy++)
            sum += counts[value * uint(COLUMNS) + (copy + value) % COPIES * DIGITS + digit];
        if (sum != 0u)
            atomicAdd(AT(state, STATE_HISTOGRAMS + i), sum);
    }
}

#endif

// The bits that are compared, moved to the bottom.
uvec2 compared_bits(Item item)
{
    item = encode(item);
    return uvec2(field_of(item, field_at(0u, 32u)),
                 KEY_WORDS == 2 ? field_of(item, field_at(32u, 32u)) : 0u);
}

// Counts a key, and gives the bits in which it differs from `reference`.
uvec2 survey(Item item, uvec2 reference)
{
    uvec2 bits = compared_bits(item);
#if COLUMNS && KEY_WORDS == 1
    count_word(bits.x, 0u);
#elif COLUMNS
    uint word = THREAD / 4u % 2u;
    count_word(word == 0u ? bits.x : bits.y, word);
    count_word(word == 0u ? bits.y : bits.x, 1u - word);
#endif
    return bits ^ reference;
}

uint nonzero_digits(uvec2 bits)
{
    uint digits = 0u;
    [[unroll]] for (uint i = 0u; i < DIGITS; i++)
        digits |= uint((bits[i / 4u] >> (i % 4u * DIGIT_BITS) & (RADIX - 1u)) != 0u) << i;
    return digits;
}

void main()
{
    const uint CHUNK = uint(THREADS * ROWS);
    check_counts();
    uint length = live_length(0), chunks = divide_up(length, CHUNK), groups = GROUPS;
#if SAMPLED
    groups -= divide_up(args.lengths[0], uint(SAMPLED));
    if (GROUP >= groups) {
        sample_keys(GROUP - groups, GROUPS - groups, length);
        return;
    }
#endif
    if (GROUP >= chunks || (args.tile_list != 0u && AT(state, STATE_LONG_TILES) == 0u))
        return;

    uvec2 reference = compared_bits(AT(keys, 0u)), differences = uvec2(0u);
    if (THREAD == 0u)
        group_varying = 0u;
#if COLUMNS
    clear_counts();
#endif
    barrier();

    for (uint chunk = GROUP; chunk < chunks; chunk += groups) {
        uint first = chunk * CHUNK, left = length - first;
        if (left >= CHUNK) {
            Item items[ROWS];
            [[unroll]] for (uint row = 0u; row < uint(ROWS); row++)
                items[row] = AT(keys, first + THREAD + row * uint(THREADS));
            [[unroll]] for (uint row = 0u; row < uint(ROWS); row++)
                differences |= survey(items[row], reference);
        } else {
            for (uint i = THREAD; i < left; i += uint(THREADS))
                differences |= survey(AT(keys, first + i), reference);
        }
    }

    atomicOr(group_varying, nonzero_digits(differences));
    barrier();
    if (THREAD == 0u)
        atomicOr(AT(state, STATE_VARYING), group_varying);
    if (THREAD == 0u && GROUP == 0u)
        AT(state, STATE_KEY_COUNT) = length;
#if COLUMNS
    add_counts_to_state();
#endif
}
