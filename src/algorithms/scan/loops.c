#include "algorithms/scan/loops.h"

#include "algorithms/common/lanes.h"

typedef enum operation { ADD, ADD_REALS, LEAST } operation;

/* Moves the lanes up by a constant, and fills in from the top of `below`. */
#define SHIFT_UP(below, value, by) \
    __builtin_shufflevector(below, value, EACH_LANE(LANE_PLUS, LANES - (by)))

SPECIALISED words combine(operation op, words a, words b)
{
    if (op == ADD_REALS)
        return (words)((reals)a + (reals)b);
    return op == ADD ? a + b : lanes_choose(a < b, a, b);
}

SPECIALISED words prefixes(operation op, words value)
{
    words identity = lanes_of(op == LEAST ? (word)-1 : 0);
    value = combine(op, value, SHIFT_UP(identity, value, 1));
#if LANES > 2
    value = combine(op, value, SHIFT_UP(identity, value, 2));
#endif
#if LANES > 4
    value = combine(op, value, SHIFT_UP(identity, value, 4));
#endif
#if LANES > 8
    value = combine(op, value, SHIFT_UP(identity, value, 8));
#endif
    return value;
}

typedef struct scanner {
    words before; /* In every lane. */
    words base;   /* For reals: added last, so that the running sum stays small. */
    keying ranks;
    word nan_rank, nan;
    bool exclusive, streams;
    size_t ahead;
} scanner;

#define LAST_LANE(lane, unused) (LANES - 1)

SPECIALISED words scan_vector(operation op, scanner *state, words value)
{
    words own = prefixes(op, op == LEAST ? keys_of(value, state->ranks) : value);
    words result = combine(op, state->before, own);
    if (state->exclusive)
        result = SHIFT_UP(state->before, result, 1);
    state->before =
        combine(op, state->before, __builtin_shufflevector(own, own, EACH_LANE(LAST_LANE, 0)));
    if (op != LEAST)
        return op == ADD_REALS ? combine(op, state->base, result) : result;
    return lanes_choose(result <= state->nan_rank, lanes_of(state->nan),
                        elements_of(result, state->ranks));
}

static inline words load_and_fetch(const word *from, size_t ahead)
{
    __builtin_prefetch((const uint8_t *)from + ahead, FOR_READING, SECOND_CACHE);
    return lanes_load(from);
}

SPECIALISED word scan_elements(operation op, scanner state, const word *in, word *out,
                               size_t length)
{
    size_t i = 0;
    if (state.streams && (uintptr_t)out % STREAM_ALIGNMENT == 0)
        for (; i + LANES <= length; i += LANES)
            lanes_stream(out + i, scan_vector(op, &state, load_and_fetch(in + i, state.ahead)));
    for (; i + LANES <= length; i += LANES)
        lanes_store(out + i, scan_vector(op, &state, load_and_fetch(in + i, state.ahead)));
    if (i < length) {
        words last = lanes_of(op == LEAST ? element_of((word)-1, state.ranks) : 0);
        memcpy(&last, in + i, (length - i) * sizeof(word));
        last = scan_vector(op, &state, last);
        memcpy(out + i, &last, (length - i) * sizeof(word));
    }
    return state.before[0];
}

static void end_span(scan_span span)
{
    if (span.streams)
        streams_end();
}

static uint64_t sums(scan_span span, uint64_t before)
{
    scanner state = {lanes_of((word)before), .exclusive = span.exclusive, .streams = span.streams,
                     .ahead = span.ahead};
    before = scan_elements(ADD, state, span.in, span.out, span.length);
    end_span(span);
    return before;
}

static double sums_of_reals(scan_span span, double before)
{
    enum { RUN = 16 * LANES };
    for (size_t i = 0; i < span.length; i += RUN) {
        scanner state = {.base = (words)((reals){0} + (real)before),
                         .exclusive = span.exclusive,
                         .streams = span.streams,
                         .ahead = span.ahead};
        word run = scan_elements(ADD_REALS, state, (const word *)span.in + i, (word *)span.out + i,
                                 min_u64(RUN, span.length - i));
        before += ((reals)lanes_of(run))[0];
    }
    end_span(span);
    return before;
}

static uint64_t least_ranks(scan_span span, const ranking *ranks, uint64_t before)
{
    scanner state = {lanes_of((word)before),
                     .ranks = keying_of(&ranks->order),
                     .nan_rank = (word)ranks->nan_rank,
                     .nan = (word)ranks->nan,
                     .exclusive = span.exclusive,
                     .streams = span.streams,
                     .ahead = span.ahead};
    before = scan_elements(LEAST, state, span.in, span.out, span.length);
    end_span(span);
    return before;
}

DEFINE_LOOPS(scan) = {sums, sums_of_reals, least_ranks};
