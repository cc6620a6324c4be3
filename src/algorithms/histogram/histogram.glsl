#version 450
// Adds to counts that start as zeros. Workgroups stride over the tiles.
//
// IN_TYPE      the type of an element
// BINNING      how an element's place in the range gives its bin
// SHARED_BINS  each workgroup counts in this many bins of its own; or 0 to keep only the busiest
// TALLIES      the counts are scratch, and their top bits tally the workgroups that have added to
//              them; the last to add to a bin writes it to the output, which so needs no clearing

#define BINNING_DIRECT 0
#define BINNING_SCALED 1
#define BINNING_FLOAT 2

// The elements whose total keys are from `low` to `low + span` are counted. `scale` is a float, or
// a fixed-point number, low word first: twice an element's words of fraction and one whole word.
#define ARGUMENTS                                                                                  \
    uvec2 low, span;                                                                               \
    uint scale[5], bins, tally_shift, unused;
#include "algorithms/common/pass.glsl"

#define TILE_LEAD MISALIGNMENT(0, WORDS(IN_TYPE))
#include "algorithms/common/tile.glsl"

#define Element BITS(IN_TYPE)

TILE_INPUT(source, 0, WORDS(IN_TYPE))
VIEW(counts, 1, restrict, 1)
#if TALLIES
VIEW(results, 2, writeonly, 1)
#endif

const uint NO_BIN = ~0u;

#if BINNING == BINNING_SCALED

// The whole part of offset * scale. The scale is rounded up by less than 1 / range^2, so the error
// never carries the product past a whole number.
uint scaled_bin(Element offset)
{
    const int FRACTION_WORDS = 2 * WORDS(IN_TYPE);
    uint product[FRACTION_WORDS + WORDS(IN_TYPE)];
    [[unroll]] for (int i = 0; i < FRACTION_WORDS + WORDS(IN_TYPE); i++)
        product[i] = 0u;
    [[unroll]] for (int i = 0; i < WORDS(IN_TYPE); i++) {
        uint carry = 0u;
        // Words above the result are worked out too, and dropped as dead code. A bound that
        // depended on `i` would leave OpenGL a loop, and `product` in memory.
        [[unroll]] for (int j = 0; j <= FRACTION_WORDS; j++) {
            uvec2 part;
            umulExtended(uvec2(offset)[i], args.scale[j], part.y, part.x);
            part = add(add(part, uvec2(carry, 0u)), uvec2(product[i + j], 0u));
            product[i + j] = part.x;
            carry = part.y;
        }
    }
    return product[FRACTION_WORDS];
}

#endif

uint bin_of(Element x)
{
    Element offset = subtract(total_key(x, IN_TYPE), Element(args.low));
#if BINNING == BINNING_DIRECT
    uint bin = uint(offset);
#elif BINNING == BINNING_SCALED
    uint bin = scaled_bin(offset);
#else
    Element lower = from_total_key(Element(args.low), IN_TYPE);
#if IN_TYPE == F32
    precise float place =
        (uintBitsToFloat(x) - uintBitsToFloat(lower)) * uintBitsToFloat(args.scale[0]);
#else
    precise double place = (packDouble2x32(x) - packDouble2x32(lower)) *
                           packDouble2x32(uvec2(args.scale[0], args.scale[1]));
#endif
    uint bin = min(uint(place), args.bins - 1u);
#endif
    return less(Element(args.span), offset) ? NO_BIN : bin;
}

#if SHARED_BINS

shared uint group_counts[SHARED_BINS];

void begin_counting()
{
    for (uint i = THREAD; i < args.bins; i += uint(THREADS))
        group_counts[i] = 0u;
    barrier();
}

void count(uint bins[ITEMS], uint tile_number)
{
    FOR_ITEMS(item) {
        if (bins[item] != NO_BIN)
            atomicAdd(group_counts[bins[item]], 1u);
    }
}

void end_counting()
{
    barrier();
    for (uint bin = THREAD; bin < args.bins; bin += uint(THREADS)) {
        uint total = group_counts[bin];
#if TALLIES
        uint one_group = 1u << args.tally_shift;
        uint before = atomicAdd(AT(counts, bin), total + one_group);
        if (before >> args.tally_shift == GROUPS - 1u)
            AT(results, bin) = (before & (one_group - 1u)) + total;
#else
        if (total > 0u)
            atomicAdd(AT(counts, bin), total);
#endif
    }
}

#else

// Additions to one place in memory take turns. So in each tile, the first bin to reach a slot of a
// hash table is counted there, and only the others in memory. The busier a bin is, the likelier it
// is to come first.
const uint SLOTS = 2u * uint(THREADS);
shared uint slot_bins[SLOTS], slot_counts[SLOTS];

#define FOR_OWN_SLOTS(slot) for (uint slot = THREAD; slot < SLOTS; slot += uint(THREADS))

void begin_counting() {}

void add_to_bin(uint bin, uint amount, uint multiplier)
{
    if (bin == NO_BIN)
        return;
    uint slot = bin * multiplier >> (32 - findLSB(SLOTS));
    // A slot keeps the bin that claims it, so only one that looks free needs an atomic.
    uint owner = slot_bins[slot];
    if (owner == NO_BIN) {
        uint before = atomicCompSwap(slot_bins[slot], NO_BIN, bin);
        owner = before == NO_BIN ? bin : before;
    }
    if (owner == bin)
        atomicAdd(slot_counts[slot], amount);
    else
        atomicAdd(AT(counts, bin), amount);
}

void count(uint bins[ITEMS], uint tile_number)
{
    FOR_OWN_SLOTS(slot) {
        slot_bins[slot] = NO_BIN;
        slot_counts[slot] = 0u;
    }
    barrier();

    // Each tile has its own hash, so that two busy bins seldom meet.
    uint multiplier = (2u * tile_number + 1u) * 0x9e3779b1u;
    uint run = 1u;
    FOR_ITEMS(item) {
        bool is_last = item == ITEMS - 1u, differs = bins[item] != bins[(item + 1u) % ITEMS];
        if (is_last || differs) {
            add_to_bin(bins[item], run, multiplier);
            run = 0u;
        }
        run++;
    }

    barrier();
    FOR_OWN_SLOTS(slot) {
        if (slot_bins[slot] != NO_BIN)
            atomicAdd(AT(counts, slot_bins[slot]), slot_counts[slot]);
    }
}

void end_counting() {}

#endif

void main()
{
    check_counts();
    uint elements = live_length(0);
    begin_counting();
    for (uint number = GROUP; number < tile_count(elements); number += GROUPS) {
        Tile tile = tile_at(number, elements);
        Element items[ITEMS];
        source_load(tile, items);
        uint bins[ITEMS];
        FOR_ITEMS(item) {
            uint bin = bin_of(items[item]);
            bins[item] = is_live(tile, item) ? bin : NO_BIN;
        }
        count(bins, number);
    }
    end_counting();
}
