// Finds each item's place in a tile that is stably sorted by one digit.
//
// Each team of threads holds a run of the tile, a row of neighbouring items at a time, and has a
// counter for each value of the digit. With a barrier after each, the steps are clear_counters(),
// count_value(), start_counters() and take_place().
//
// ROWS   in a team's run
// GUESS  0; or 1 if take_place() may guess, and the caller checks; or 2 to guess wrongly, for tests

// Beside values, a scan by plain shuffles is up to a fifth quicker on Hopper than one by subgroup sums.
#define GROUP_NAME tile_values
#if VALUE_WORDS
#define GROUP_VALUE uint
#define GROUP_COMBINE add
#define GROUP_IDENTITY 0u
#endif
#include "algorithms/common/group.glsl"

#define TEAM (THREAD / TEAM_SIZE)
#define LANE (THREAD % TEAM_SIZE)

// Whether the team's run starts within `count` items. Guessing teams that hold only padding stay
// out, because its atomics all collide.
#define TEAM_FIRST (TEAM * TEAM_SIZE * uint(ROWS))
#define TEAM_TAKES_PART(count) (GUESS == 0 || TEAM_FIRST < (count))

shared uint counters[TEAMS * RADIX];
#define COUNTER(team, value) counters[(team) * RADIX | (value)]

// Each thread looks after this many neighbouring values of the digit.
#define OWNED (RADIX / uint(THREADS))
#define OWNED_VALUE(i) (THREAD * OWNED + (i))
#define EACH_OWNED [[unroll]] for (uint i = 0u; i < OWNED; i++)

void clear_counters()
{
    [[unroll]] for (uint i = 0u; i < TEAMS * RADIX; i += uint(THREADS))
        counters[i + THREAD] = 0u;
}

void count_value(uint value)
{
    atomicAdd(COUNTER(TEAM, value), 1u);
}

// How many of the tile's items have each of the thread's values.
uint[OWNED] sum_counters()
{
    uint sums[OWNED];
    EACH_OWNED {
        sums[i] = 0u;
        [[unroll]] for (uint team = 0u; team < TEAMS; team++)
            sums[i] += COUNTER(team, OWNED_VALUE(i));
    }
    return sums;
}

// Where each value starts, given how many items have it. A barrier must come between two calls.
uint[OWNED] find_starts(uint sums[OWNED])
{
    uint starts[OWNED], sum = 0u, total;
    EACH_OWNED sum += sums[i];
    uint start = tile_values_scan(sum, total);
    EACH_OWNED {
        starts[i] = start;
        start += sums[i];
    }
    return starts;
}

// Turns each counter from a count into the place of the team's first item with that value.
void start_counters(uint starts[OWNED])
{
    EACH_OWNED {
        uint place = starts[i];
        [[unroll]] for (uint team = 0u; team < TEAMS; team++) {
            uint count = COUNTER(team, OWNED_VALUE(i));
            COUNTER(team, OWNED_VALUE(i)) = place;
            place += count;
        }
    }
}

// take_place(value) is called for each row in turn, by all threads that take part. Lanes with the
// same value must get their places in lane order.
#if GUESS == 1

// Some hardware serves the lanes of an atomic in that order, but no specification promises it. If
// NVIDIA's compiler can tell that all lanes add 1, it puts a test and a branch before each atomic.
uint take_place(uint value)
{
    return atomicAdd(COUNTER(TEAM, value), 1u + (THREAD & args.zero));
}

#elif GUESS == 2

uint take_place(uint value)
{
    uint odd_first = atomicAdd(COUNTER(TEAM, value), LANE % 2u);
    uint even_next = atomicAdd(COUNTER(TEAM, value), 1u - LANE % 2u);
    return LANE % 2u == 1u ? odd_first : even_next;
}

#elif SUBGROUP_SIZE

uint take_place(uint value)
{
    uvec4 peers = uvec4(~0u);
    [[unroll]] for (uint bit = 1u; bit < RADIX; bit *= 2u) {
        bool is_set = (value & bit) != 0u;
        peers &= subgroupBallot(is_set) ^ (is_set ? 0u : ~0u);
    }
    uint place = COUNTER(TEAM, value), earlier = subgroupBallotExclusiveBitCount(peers);
    subgroupBarrier();
    if (earlier == 0u)
        COUNTER(TEAM, value) = place + subgroupBallotBitCount(peers);
    subgroupBarrier();
    return place + earlier;
}

#else

// Lanes sign in the counter's upper half, to see who shares it, and then sign out and advance it.
uint take_place(uint value)
{
    uint signature = 0x10000u << LANE;
    atomicAdd(COUNTER(TEAM, value), signature);
    barrier();
    uint counter = COUNTER(TEAM, value);
    barrier();
    atomicAdd(COUNTER(TEAM, value), 1u - signature);
    return (counter & 0xffffu) + uint(bitCount((counter & (signature - 1u)) >> 16));
}

#endif
