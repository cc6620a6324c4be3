#include "algorithms/histogram/loops.h"

#include "algorithms/common/lanes.h"

#if WORD_BITS == 32
typedef uint64_t double_word;
#else
__extension__ typedef unsigned __int128 double_word;
#endif

/* Vectors work out the places of this many elements, and then each is counted. */
enum { BATCH = 256 };

/* Elements in no bin are given the first. Gives how many there were. */
SPECIALISED uint32_t find_places(binning method, const word *data, size_t length,
                                 const bin_rules *rules, uint32_t *restrict places)
{
    const bin_layout *layout = &rules->layout;
    keying how = keying_of(&rules->order);
    word span = (word)layout->span, fraction[2], whole = layout->scale[WORD_BITS / 16];
    memcpy(fraction, layout->scale, sizeof fraction);
    real lower = ((reals)lanes_of(element_of(0, how)))[0];
    real scale = ((reals)lanes_of(fraction[0]))[0];
    uint32_t bins = layout->bins, spread = rules->spread, copies = (1U << spread) - 1, strays = 0;

    for (uint32_t i = 0; i < (uint32_t)length; i++) {
        word offset = key_of(data[i], how);
        uint32_t bin = (uint32_t)offset;
        if (method == BINNING_SCALED) {
            double_word low = (double_word)offset * fraction[0] >> WORD_BITS;
            word carried = (word)(((double_word)offset * fraction[1] + low) >> WORD_BITS);
            bin = (uint32_t)(offset * whole + carried);
        } else if (method == BINNING_FLOAT) {
            real x, last = (real)(bins - 1);
            memcpy(&x, &data[i], sizeof x);
            real place = (x - lower) * scale;
            place = place < last ? place : last;
            bin = (uint32_t)(int32_t)(place > 0 ? place : 0);
        }
        places[i] = (offset <= span ? bin : 0) << spread | (i & copies);
        strays += offset > span;
    }
    return strays;
}

static void count(const void *data, size_t length, const bin_rules *rules, uint32_t *counts)
{
    uint32_t places[BATCH];
    for (size_t done = 0; done < length; done += BATCH) {
        const word *batch = (const word *)data + done;
        size_t size = min_u64(BATCH, length - done);
        if (rules->method == BINNING_DIRECT)
            counts[0] -= find_places(BINNING_DIRECT, batch, size, rules, places);
        else if (rules->method == BINNING_SCALED)
            counts[0] -= find_places(BINNING_SCALED, batch, size, rules, places);
        else
            counts[0] -= find_places(BINNING_FLOAT, batch, size, rules, places);
#pragma GCC unroll 8
        for (size_t i = 0; i < size; i++)
            counts[places[i]]++;
    }
}

DEFINE_LOOPS(histogram) = {count};
