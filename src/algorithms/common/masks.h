/* A bit for each lane of a vector, which the compilers' own vectors have no word for. */
#ifndef SHOAL_ALGORITHMS_MASKS_H
#define SHOAL_ALGORITHMS_MASKS_H

#include "algorithms/common/lanes.h"

#if VECTOR_BITS > 128
#include <immintrin.h>
#endif

#define ALL_LANES ((1U << LANES) - 1)

#if VECTOR_BITS == 512

/* AVX512(mask_storeu_epi) is _mm512_mask_storeu_epi32 or _mm512_mask_storeu_epi64. */
#define AVX512_NAMED(name, bits, suffix) _mm512_##name##bits##suffix
#define AVX512_EXPANDED(name, bits, suffix) AVX512_NAMED(name, bits, suffix)
#define AVX512(name) AVX512_EXPANDED(name, WORD_BITS, )

static inline unsigned lanes_at_most(words a, words b)
{
    return AVX512_EXPANDED(cmple_epu, WORD_BITS, _mask)((__m512i)a, (__m512i)b);
}

/* The chosen lanes, moved down to the first. */
static inline words lanes_compress(words value, unsigned chosen)
{
    return (words)AVX512(mask_compress_epi)((__m512i)value, chosen, (__m512i)value);
}

static inline unsigned first_lanes(size_t count)
{
    return _bzhi_u32(~0U, (unsigned)count);
}

/* These two touch no memory of the other lanes. */
static inline words lanes_load_chosen(const word *from, unsigned chosen, words others)
{
    return (words)AVX512(mask_loadu_epi)((__m512i)others, chosen, from);
}

static inline void lanes_store_chosen(word *to, unsigned chosen, words value)
{
    AVX512(mask_storeu_epi)(to, chosen, (__m512i)value);
}

#else

static inline unsigned lanes_at_most(words a, words b)
{
    signed_words mask = a <= b;
#if VECTOR_BITS == 256 && WORD_BITS == 32
    return (unsigned)_mm256_movemask_ps((__m256)mask);
#elif VECTOR_BITS == 256
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
#else
    words bits = (words)mask & lanes_of(1) << LANE_NUMBERS;
    word all = 0;
    for (int lane = 0; lane < LANES; lane++)
        all += bits[lane];
    return (unsigned)all;
#endif
}

#endif
#endif
