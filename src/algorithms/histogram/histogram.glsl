#version 450
// Adds to counts that start as zeros. Workgroups stride over the tiles.
//
// IN_TYPE      the type of an element
// BINNING      how an element's place in the range gives its bin
// SHARED_BINS  each workgroup counts in this many bins of its own; or 0 to count straight to memory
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
    uint product[FRACTION_WORDS + 1];
    [[unroll]] for (int i = 0; i <= FRACTION_WORDS; i++)
        product[i] = 0u;
    [[unroll]] for (int i = 0; i < WORDS(IN_TYPE); i++) {
        uint carry = 0u;
        [[unroll]] for (int j = 0; j <= FRACTION_WORDS - i; j++) {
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

void count(uint bin)
{
    if (bin != NO_BIN)
        atomicAdd(group_counts[bin], 1u);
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

// Additions to one place in memory take turns, so a thread saves up its equal elements.
uint saved_bin = NO_BIN, saved_count = 0u;

void begin_counting() {}

void end_counting()
{
    if (saved_bin != NO_BIN)
        atomicAdd(AT(counts, saved_bin), saved_count);
}

void count(uint bin)
{
    if (bin != saved_bin) {
        end_counting();
        saved_bin = bin;
        saved_count = 0u;
    }
    saved_count++;
}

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
        FOR_ITEMS(item) count(is_live(tile, item) ? bin_of(items[item]) : NO_BIN);
    }
    end_counting();
}
