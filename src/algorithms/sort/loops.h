#ifndef SHOAL_ALGORITHMS_SORT_LOOPS_H
#define SHOAL_ALGORITHMS_SORT_LOOPS_H

#include "algorithms/common/loops.h"

typedef enum sort_layout {
    LAYOUT_KEYS,
    LAYOUT_VALUES_32, /* These two are arrays of their own. */
    LAYOUT_VALUES_64,
    LAYOUT_INTERLEAVED
} sort_layout;

typedef struct sort_rules {
    sort_layout layout;
    key_order order;
    uint64_t compared; /* The bits of a key. */
    bool keys_are_all; /* Items that compare equal are the same, so any order of them is stable. */
} sort_rules;

/* `values` is NULL unless they are an array of their own. */
typedef struct sort_items {
    void *keys, *values;
} sort_items;

enum { MOST_DIGIT_BITS = 11, MOST_DIGITS = 1 << MOST_DIGIT_BITS };

typedef struct sort_digit {
    unsigned shift, bits;
} sort_digit;

/* Between `encode` and `finish`, items hold keys in place of their elements. */
typedef struct sort_loops {
    /* `to` may be `from`. With no values to copy, it numbers the items from `first`. */
    void (*encode)(const sort_rules *rules, sort_items from, sort_items to, size_t first,
                   size_t length);
    /* The compared bits in which any key differs from `model`. */
    uint64_t (*survey)(const sort_rules *rules, sort_items items, size_t length, uint64_t model);

    void (*count)(const sort_rules *rules, sort_items items, size_t length, sort_digit digit,
                  uint32_t *counts);
    /* `places` has the next index of `to` for each digit. */
    void (*scatter)(const sort_rules *rules, sort_items from, sort_items to, size_t length,
                    sort_digit digit, uint32_t *places);

    /* Sorts items that fit in the cache, and decodes them into `out`, which is `items` or `spare`.
     */
    void (*finish)(const sort_rules *rules, sort_items items, sort_items spare, sort_items out,
                   size_t length);

    /* Only in builds whose `finish` is a quicksort if the keys are all. Orders the keys into
     * pieces, of which the i-th has those above pivots[i - 1] and at most pivots[i]. */
    void (*divide)(void *keys, void *spare, size_t length, const void *pivots, size_t pieces,
                   uint32_t *lengths);
    /* In the same builds. Writes the element that a key stands for, `length` times. */
    void (*fill)(const sort_rules *rules, void *out, size_t length, uint64_t key);
} sort_loops;

DECLARE_LOOPS(sort)

#endif
