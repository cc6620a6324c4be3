// The survey's further workgroups, which find how many low digits can be left to settle.glsl. That
// costs a read for each pair of keys with the same upper digits, so they count such pairs among
// 64-bit keys that they draw at random.

// The slots fit beside the survey's counts in the least shared memory.
const uint SAMPLES = 2000u, SAMPLE_ROWS = (SAMPLES - 1u) / uint(THREADS) + 1u;

// Settling costs about a pass when each key shares its upper digits with this many others.
const float MOST_SHARERS = 5.0;

// Among fewer keys, samples meet so often that the slots miscount them.
const uint LEAST_SAMPLED_KEYS = 16u * SAMPLES;

// A pair is found unless a third sample takes its slot in between, which leaves 2/e of them.
shared uint slots[SAMPLES];
const float PAIRS_FOUND = 0.736 * float(SAMPLES) * float(SAMPLES) / 2.0;

shared uint pairs[DIGITS];

#define EACH_SAMPLE                                                                                \
    [[unroll]] for (uint row = 0u; row < SAMPLE_ROWS; row++)                                       \
        if (row * uint(THREADS) + THREAD < SAMPLES)

uint scramble(uint word)
{
    word = (word ^ word >> 16) * 0x7feb352du;
    word = (word ^ word >> 15) * 0x846ca68bu;
    return word ^ word >> 16;
}

// Gives the number that this thread finds.
uint count_pairs(Key samples[SAMPLE_ROWS], uint left)
{
    uint found = 0u;
    EACH_SAMPLE {
        Key upper = samples[row] & sorted_digits(left);
        uint hash = scramble(scramble(upper.x ^ args.seed + left) + upper.y);
        found += uint(atomicExchange(slots[hash % SAMPLES], hash) == hash);
    }
    return found;
}

void sample_keys(uint group, uint groups, uint key_count)
{
    if (key_count < LEAST_SAMPLED_KEYS)
        return;
    Key samples[SAMPLE_ROWS];
    [[unroll]] for (uint row = 0u; row < SAMPLE_ROWS; row++) {
        uint draw = (group * SAMPLE_ROWS + row) * uint(THREADS) + THREAD, index, fraction;
        umulExtended(scramble(scramble(draw) ^ args.seed), key_count, index, fraction);
        samples[row] = compared_key(AT(keys, index));
    }
    EACH_SAMPLE slots[row * uint(THREADS) + THREAD] = 0u;
    if (THREAD < DIGITS)
        pairs[THREAD] = 0u;
    barrier();

    for (uint left = LEAST_LEFT_DIGITS; left <= MOST_LEFT_DIGITS; left++) {
        atomicAdd(pairs[left], count_pairs(samples, left));
        barrier();
    }
    if (THREAD < DIGITS)
        atomicAdd(AT(state, STATE_PAIRS + THREAD), pairs[THREAD]);

    // A key that is drawn twice makes a pair too, as if it had one more sharer.
    if (THREAD == 0u && group == 0u)
        AT(state, STATE_PAIR_LIMIT) =
            uint(float(groups) * PAIRS_FOUND * (MOST_SHARERS + 1.0) / float(key_count));
}
