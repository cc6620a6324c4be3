#include "algorithms/select/loops.h"

#include "algorithms/common/masks.h"

/* Marks either the keys that are at most `span`, or the elements that differ from the one before.
 */
SPECIALISED size_t mark(bool by_runs, const word *data, size_t start, size_t length, keying how,
                        word span, uint64_t *marks)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i += 64) {
        const word *block = data + i;
        uint64_t bits = 0;
        if (i >= start && length - i >= 64) {
#pragma GCC unroll 8
            for (int at = 0; at < 64; at += LANES) {
                words value = lanes_load(block + at);
                uint64_t marked =
                    by_runs ? lanes_at_most(lanes_of(1), value ^ lanes_load(block + at - 1))
                            : lanes_at_most(keys_of(value, how), lanes_of(span));
                bits |= marked << at;
            }
        } else {
            for (size_t at = 0; at < min_u64(length - i, 64); at++) {
                uint64_t marked = by_runs ? i + at < start || block[at] != (block + at)[-1]
                                          : key_of(block[at], how) <= span;
                bits |= marked << at;
            }
        }
        marks[i / 64] = bits;
        count += (size_t)__builtin_popcountll(bits);
    }
    return count;
}

static size_t mark_passing(const void *data, size_t length, const key_test *test, uint64_t *marks)
{
    if (!test->empty)
        return mark(false, data, 0, length, keying_of(&test->order), (word)test->span, marks);
    memset(marks, 0, divide_up(length, 64) * sizeof *marks);
    return 0;
}

static size_t mark_run_starts(const void *data, size_t length, bool continues, uint64_t *marks)
{
    return mark(true, data, !continues, length, (keying){0}, 0, marks);
}

SPECIALISED void pack_marked(bool indices, const word *data, word first, size_t length,
                             const uint64_t *marks, word *out)
{
    for (size_t i = 0; i < length; i += 64) {
        uint64_t bits = marks[i / 64];
#if VECTOR_BITS == 512
        for (size_t at = i; bits; at += LANES, bits >>= LANES) {
            unsigned chosen = bits & ALL_LANES, count = (unsigned)__builtin_popcount(chosen);
            words value = indices ? LANE_NUMBERS + (word)(first + at)
                                  : lanes_load_chosen(data + at, chosen, lanes_of(0));
            lanes_store_chosen(out, first_lanes(count), lanes_compress(value, chosen));
            out += count;
        }
#else
        for (; bits; bits &= bits - 1) {
            size_t at = i + (size_t)__builtin_ctzll(bits);
            *out++ = indices ? (word)(first + at) : data[at];
        }
#endif
    }
}

static void pack(const void *data, size_t first, size_t length, const uint64_t *marks, void *out)
{
    if (data)
        pack_marked(false, (const word *)data + first, 0, length, marks, out);
    else
        pack_marked(true, NULL, (word)first, length, marks, out);
}

DEFINE_LOOPS(select) = {mark_passing, mark_run_starts, pack};
