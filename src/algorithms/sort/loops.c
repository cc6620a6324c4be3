#include "algorithms/sort/loops.h"

#include "algorithms/common/masks.h"

/* Calls a SPECIALISED function with the layout as a constant. */
#define BY_LAYOUT(layout, function, ...)                                      \
    ((layout) == LAYOUT_KEYS        ? function(LAYOUT_KEYS, __VA_ARGS__)      \
     : (layout) == LAYOUT_VALUES_32 ? function(LAYOUT_VALUES_32, __VA_ARGS__) \
     : (layout) == LAYOUT_VALUES_64 ? function(LAYOUT_VALUES_64, __VA_ARGS__) \
                                    : function(LAYOUT_INTERLEAVED, __VA_ARGS__))

/* In words, from one key to the next. */
static inline size_t key_stride(sort_layout layout)
{
    return layout == LAYOUT_INTERLEAVED ? 2 : 1;
}

/* Of one that is in an array of its own. */
static inline size_t value_size(sort_layout layout)
{
    return layout == LAYOUT_VALUES_32 ? 4 : layout == LAYOUT_VALUES_64 ? 8 : 0;
}

static inline word *key_at(sort_layout layout, sort_items items, size_t index)
{
    return (word *)items.keys + index * key_stride(layout);
}

static sort_items items_from(sort_layout layout, sort_items items, size_t index)
{
    items.keys = key_at(layout, items, index);
    if (value_size(layout))
        items.values = (uint8_t *)items.values + index * value_size(layout);
    return items;
}

SPECIALISED void move_item(sort_layout layout, sort_items to, size_t place, sort_items from,
                           size_t index)
{
    size_t size = value_size(layout);
    memcpy(key_at(layout, to, place), key_at(layout, from, index),
           key_stride(layout) * sizeof(word));
    if (layout == LAYOUT_VALUES_32 || layout == LAYOUT_VALUES_64)
        memcpy((uint8_t *)to.values + place * size, (uint8_t *)from.values + index * size, size);
}

static void copy_items(sort_layout layout, sort_items to, sort_items from, size_t length)
{
    if (to.keys != from.keys)
        memcpy(to.keys, from.keys, length * key_stride(layout) * sizeof(word));
    if (from.values && to.values && to.values != from.values)
        memcpy(to.values, from.values, length * value_size(layout));
}

static bool changes_nothing(keying how)
{
    return (how.flip | how.negative_flip | how.add) == 0;
}

static uint64_t survey(const sort_rules *rules, sort_items items, size_t length, uint64_t model)
{
    const word *keys = items.keys;
    word differing = 0;
    if (rules->layout == LAYOUT_INTERLEAVED)
        for (size_t i = 0; i < length; i++)
            differing |= keys[2 * i] ^ (word)model;
    else
        for (size_t i = 0; i < length; i++)
            differing |= keys[i] ^ (word)model;
    return differing & rules->compared;
}

/* Copies items, and turns their elements into keys or back. */
SPECIALISED void convert(bool decodes, const sort_rules *rules, sort_items to, sort_items from,
                         size_t length)
{
    keying how = keying_of(&rules->order);
    copy_items(rules->layout, to, from, length);
    if (changes_nothing(how))
        return;
    word *keys = to.keys;
    if (rules->layout == LAYOUT_INTERLEAVED)
        for (size_t i = 0; i < 2 * length; i += 2)
            keys[i] = decodes ? element_of(keys[i], how) : key_of(keys[i], how);
    else
        for (size_t i = 0; i < length; i++)
            keys[i] = decodes ? element_of(keys[i], how) : key_of(keys[i], how);
}

static void encode(const sort_rules *rules, sort_items from, sort_items to, size_t first,
                   size_t length)
{
    convert(false, rules, to, from, length);
    for (size_t i = 0; to.values && !from.values && i < length; i++)
        ((uint32_t *)to.values)[i] = (uint32_t)(first + i);
}

static void count(const sort_rules *rules, sort_items items, size_t length, sort_digit digit,
                  uint32_t *restrict counts)
{
    const word *keys = items.keys;
    size_t stride = key_stride(rules->layout);
    word mask = ((word)1 << digit.bits) - 1;
    memset(counts, 0, sizeof *counts << digit.bits);
#pragma GCC unroll 4
    for (size_t i = 0; i < length; i++)
        counts[keys[i * stride] >> digit.shift & mask]++;
}

/* The processor follows only a few streams of stores, so those that are `far`, outside the cache,
 * fetch their own next lines. */
SPECIALISED void scatter_items(sort_layout layout, bool far, sort_items from, sort_items to,
                               size_t length, sort_digit digit, uint32_t *restrict places)
{
    word mask = ((word)1 << digit.bits) - 1;
#pragma GCC unroll 2
    for (size_t i = 0; i < length; i++) {
        size_t place = places[*key_at(layout, from, i) >> digit.shift & mask]++;
        if (far)
            __builtin_prefetch((uint8_t *)key_at(layout, to, place) + LINE, FOR_WRITING,
                               SECOND_CACHE);
        if (far && value_size(layout))
            __builtin_prefetch((uint8_t *)to.values + place * value_size(layout) + LINE,
                               FOR_WRITING, SECOND_CACHE);
        move_item(layout, to, place, from, i);
    }
}

static void scatter(const sort_rules *rules, sort_items from, sort_items to, size_t length,
                    sort_digit digit, uint32_t *places)
{
    BY_LAYOUT(rules->layout, scatter_items, true, from, to, length, digit, places);
}

/* Each item goes straight to its place, which is found without a branch to mispredict. */
SPECIALISED void rank_items(sort_layout layout, sort_items from, sort_items to, size_t length,
                            word compared)
{
    for (size_t i = 0; i < length; i++) {
        word key = *key_at(layout, from, i) & compared;
        size_t place = 0;
        for (size_t j = 0; j < length; j++) {
            word other = *key_at(layout, from, j) & compared;
            place += (other < key) | ((other == key) & (j < i));
        }
        move_item(layout, to, place, from, i);
    }
}

/* Not inlined, so that the table is no part of a recursion's frames. */
__attribute__((noinline)) static void radix_pass(const sort_rules *rules, sort_items from,
                                                 sort_items to, size_t length, sort_digit digit)
{
    uint32_t places[MOST_DIGITS];
    count(rules, from, length, digit, places);
    for (uint32_t i = 0, place = 0; i < 1U << digit.bits; i++) {
        uint32_t here = places[i];
        places[i] = place;
        place += here;
    }
    BY_LAYOUT(rules->layout, scatter_items, false, from, to, length, digit, places);
}

static sort_items radix_sort(const sort_rules *rules, sort_items items, sort_items spare,
                             size_t length);

/* The first index from `i` on whose key is less than the one before it, or `length`. */
SPECIALISED size_t find_fall(sort_layout layout, sort_items items, size_t i, size_t length,
                             word compared)
{
    /* Falls are rare, so vectors pass over the stretches that have none. */
    for (size_t stride = key_stride(layout); i + LANES < length; i += LANES / stride) {
        const word *keys = key_at(layout, items, i);
        words kept = compared & (words)((LANE_NUMBERS & (word)(stride - 1)) == 0);
        if (lanes_at_most(lanes_load(keys - stride) & kept, lanes_load(keys) & kept) != ALL_LANES)
            break;
    }
    while (i < length &&
           (*key_at(layout, items, i) & compared) >= (*key_at(layout, items, i - 1) & compared))
        i++;
    return i;
}

/* The items are in order by their bits from `shift` up. Sorts each run that those leave tied. */
static void break_ties(const sort_rules *rules, sort_items items, sort_items spare, size_t length,
                       unsigned shift)
{
    sort_layout layout = rules->layout;
    word compared = (word)rules->compared, sorted = compared >> shift << shift;
    for (size_t i = 1; (i = BY_LAYOUT(layout, find_fall, items, i, length, compared)) < length;
         i++) {
        word key = *key_at(layout, items, i);
        size_t start = i - 1;
        while (start > 0 && !((*key_at(layout, items, start - 1) ^ key) & sorted))
            start--;
        while (i + 1 < length && !((*key_at(layout, items, i + 1) ^ key) & sorted))
            i++;
        sort_items run = items_from(layout, items, start);
        size_t size = i + 1 - start;
        copy_items(layout, run, radix_sort(rules, run, items_from(layout, spare, start), size),
                   size);
    }
}

/* A stable sort, which gives whichever of the two holds the result. Only the top bits that tell
 * nearly all the keys apart get passes, the lowest digit first. */
static sort_items radix_sort(const sort_rules *rules, sort_items items, sort_items spare,
                             size_t length)
{
    enum { MOST_RANKED = 16, SURPLUS_BITS = 5 };
    if (length <= MOST_RANKED) {
        BY_LAYOUT(rules->layout, rank_items, items, spare, length, (word)rules->compared);
        return spare;
    }
    uint64_t varying = survey(rules, items, length, *(const word *)items.keys);
    if (!varying)
        return items;
    unsigned top = floor_log2(varying) + 1, span = top - (unsigned)__builtin_ctzll(varying);
    unsigned log = floor_log2(length), widest = (unsigned)min_u64(log + 1, MOST_DIGIT_BITS);
    unsigned passes = (unsigned)divide_up(min_u64(span, log + SURPLUS_BITS), widest);
    unsigned bits = span <= passes * widest
                        ? span
                        : (unsigned)min_u64(log + 2 * SURPLUS_BITS, (uint64_t)passes * widest);
    for (unsigned pass = 0, shift = top - bits; pass < passes; pass++) {
        sort_digit digit = {shift, (top - shift) / (passes - pass)};
        radix_pass(rules, items, spare, length, digit);
        sort_items sorted = spare;
        spare = items;
        items = sorted;
        shift += digit.bits;
    }
    if (bits < span)
        break_ties(rules, items, spare, length, top - bits);
    return items;
}

static void finish_by_radix(const sort_rules *rules, sort_items items, sort_items spare,
                            sort_items out, size_t length)
{
    /* The first pass would otherwise miss the cache in more places than the processor follows. */
    for (size_t i = 0; i < length; i += LINE / sizeof(uint64_t)) {
        sort_items ahead = items_from(rules->layout, spare, i);
        __builtin_prefetch(ahead.keys, FOR_WRITING, SECOND_CACHE);
        if (ahead.values)
            __builtin_prefetch(ahead.values, FOR_WRITING, SECOND_CACHE);
    }
    convert(true, rules, out, radix_sort(rules, items, spare, length), length);
}

#if VECTOR_BITS == 512

#include "algorithms/sort/quick.h"

static void fill(const sort_rules *rules, void *out, size_t length, uint64_t key)
{
    word element = element_of((word)key, keying_of(&rules->order));
    for (size_t i = 0; i < length; i++)
        ((word *)out)[i] = element;
}

/* After `budget` partitions the pivots have been unlucky, and the radix sort takes over. */
static void quicksort(const sort_rules *rules, word *keys, word *spare, word *out, size_t length,
                      unsigned budget)
{
    keying how = keying_of(&rules->order);
    for (; length > NETWORK_KEYS && budget > 0; budget--) {
        word pivot = choose_pivot(keys, length);
        size_t low = partition(keys, spare, length, pivot);
        if (low < length) {
            quicksort(rules, spare + low, keys + low, out + low, length - low, budget - 1);
        } else {
            /* The pivot is the greatest key, so its equals are done once they are set apart. */
            low = pivot ? partition(keys, spare, length, pivot - 1) : 0;
            fill(rules, out + low, length - low, pivot);
        }
        length = low;
    }
    if (length <= NETWORK_KEYS)
        sort_by_network(keys, out, length, how);
    else
        finish_by_radix(rules, (sort_items){keys}, (sort_items){spare}, (sort_items){out}, length);
}

static void finish(const sort_rules *rules, sort_items items, sort_items spare, sort_items out,
                   size_t length)
{
    if (rules->keys_are_all)
        quicksort(rules, items.keys, spare.keys, out.keys, length, 2 * floor_log2(length | 1));
    else
        finish_by_radix(rules, items, spare, out, length);
}

/* Leaves piece i at the end of those before it in `out`, which is `keys` or `spare`. */
static void divide_keys(word *keys, word *spare, word *out, size_t length, const word *pivots,
                        size_t pieces, uint32_t *lengths)
{
    for (size_t half; pieces > 1; pieces = half) {
        half = pieces / 2;
        size_t low = partition(keys, spare, length, pivots[half - 1]);
        divide_keys(spare + low, keys + low, out + low, length - low, pivots + half, pieces - half,
                    lengths + half);
        length = low;
    }
    *lengths = (uint32_t)length;
    if (out != keys)
        memcpy(out, keys, length * sizeof *keys);
}

static void divide(void *keys, void *spare, size_t length, const void *pivots, size_t pieces,
                   uint32_t *lengths)
{
    divide_keys(keys, spare, keys, length, pivots, pieces, lengths);
}

#else
#define finish finish_by_radix
#define divide NULL
#define fill NULL
#endif

DEFINE_LOOPS(sort) = {encode, survey, count, scatter, finish, divide, fill};
