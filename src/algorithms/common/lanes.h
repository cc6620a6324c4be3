/* Elements and vectors of them, for the build of a loops.c that WORD_BITS and LOOPS_ISA name. */
#ifndef SHOAL_ALGORITHMS_LANES_H
#define SHOAL_ALGORITHMS_LANES_H

#include "algorithms/common/loops.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LOOPS_NAMED(name, set, bits) name##_##set##_##bits
#define LOOPS_EXPANDED(name, set, bits) LOOPS_NAMED(name, set, bits)
#define DEFINE_LOOPS(name) const name##_loops LOOPS_EXPANDED(name, LOOPS_ISA, WORD_BITS)

/* For a body that is written once and made anew for each constant that its callers pass. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Before a loop whose output may be its input, element for element. */
#ifdef __clang__
#define ELEMENTWISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define ELEMENTWISE _Pragma("GCC ivdep")
#endif

#if WORD_BITS == 32
typedef uint32_t word;
typedef int32_t signed_word;
typedef float real;
#else
typedef uint64_t word;
typedef int64_t signed_word;
typedef double real;
#endif

#if defined __AVX512F__
#define VECTOR_BITS 512
#elif defined __AVX2__
#define VECTOR_BITS 256
#else
#define VECTOR_BITS 128
#endif
#define LANES (VECTOR_BITS / WORD_BITS)

typedef word words __attribute__((vector_size(VECTOR_BITS / 8)));
typedef signed_word signed_words __attribute__((vector_size(VECTOR_BITS / 8)));
typedef real reals __attribute__((vector_size(VECTOR_BITS / 8)));

/* F(lane, with) for each lane, between commas. */
#define LANES_2(F, at, with) F(at, with), F((at) + 1, with)
#define LANES_4(F, at, with) LANES_2(F, at, with), LANES_2(F, (at) + 2, with)
#define LANES_8(F, at, with) LANES_4(F, at, with), LANES_4(F, (at) + 4, with)
#if LANES == 2
#define EACH_LANE(F, with) LANES_2(F, 0, with)
#elif LANES == 4
#define EACH_LANE(F, with) LANES_4(F, 0, with)
#elif LANES == 8
#define EACH_LANE(F, with) LANES_8(F, 0, with)
#else
#define EACH_LANE(F, with) LANES_8(F, 0, with), LANES_8(F, 8, with)
#endif

#define LANE_PLUS(lane, start) ((lane) + (start))
#define LANE_NUMBERS ((words){EACH_LANE(LANE_PLUS, 0)})

static inline words lanes_of(word value)
{
    return (words){0} + value;
}

static inline words lanes_load(const word *from)
{
    words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline void lanes_store(word *to, words value)
{
    memcpy(to, &value, sizeof value);
}

/* A store that passes the caches by, and so does not first read the memory that it replaces. `to`
 * is a multiple of STREAM_ALIGNMENT, and streams_end() comes before another thread reads it. */
enum { STREAM_ALIGNMENT = 16 };

static inline void lanes_stream(word *to, words value)
{
#ifdef __SSE2__
    union {
        words all;
        __m128i parts[VECTOR_BITS / 128];
    } split = {value};
    for (size_t i = 0; i < COUNT_OF(split.parts); i++)
        _mm_stream_si128((__m128i *)to + i, split.parts[i]);
#else
    lanes_store(to, value);
#endif
}

static inline void streams_end(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* For __builtin_prefetch(). */
enum { LINE = 64, FOR_READING = 0, FOR_WRITING = 1, SECOND_CACHE = 2 };

/* `mask` comes from a comparison. */
static inline words lanes_choose(signed_words mask, words if_set, words if_clear)
{
    return ((words)mask & if_set) | (~(words)mask & if_clear);
}

/* A key_order at this size, which stays in registers. */
typedef struct keying {
    word flip, negative_flip, add;
} keying;

static inline keying keying_of(const key_order *order)
{
    return (keying){(word)order->flip, (word)order->negative_flip, (word)order->add};
}

static inline word key_of(word bits, keying how)
{
    word negative = (word)((signed_word)bits >> (WORD_BITS - 1));
    return (bits ^ how.flip ^ (negative & how.negative_flip)) + how.add;
}

static inline words keys_of(words bits, keying how)
{
    words negative = (words)((signed_words)bits >> (WORD_BITS - 1));
    return (bits ^ how.flip ^ (negative & how.negative_flip)) + how.add;
}

/* `negative_flip` never has the sign bit, so the sign is known again before it is needed. */
static inline word element_of(word key, keying how)
{
    return key_of((key - how.add) ^ how.flip, (keying){.negative_flip = how.negative_flip});
}

static inline words elements_of(words keys, keying how)
{
    return keys_of((keys - how.add) ^ how.flip, (keying){.negative_flip = how.negative_flip});
}

#endif
