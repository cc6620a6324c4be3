/* Runs a sort on seeded data and compares it with a serial one. */
#ifndef SHOAL_TESTS_SORTING_H
#define SHOAL_TESTS_SORTING_H

#include "support/device.h"

typedef enum key_pattern {
    KEYS_RANDOM,   /* Every bit, so floats include NaNs and subnormals. */
    KEYS_REPEATED, /* A few dozen different ones. */
    KEYS_SKEWED,   /* Few bits are set. */
    KEYS_CLUMPED,  /* Random, but a few hundredths crowd at the ends of the range and in between. */
    KEYS_RISING,
    KEYS_FALLING,
    KEYS_ALL_ONES, /* As the padding of a tile is. */
    KEY_PATTERN_COUNT
} key_pattern;

typedef struct sort_case {
    shoal_type type;       /* The default is u32. */
    shoal_type value_type; /* The default is no values. */
    uint32_t length;       /* In keys. */
    key_pattern pattern;
    uint64_t constant_bits; /* Made the same in all keys. */
    uint32_t skip;          /* Elements, or pairs, before each view in its buffer. */
    uint32_t spare; /* Keys that follow `length` in the view, which a count then leaves out. */
    bool keys_move, values_move; /* To separate outputs. */
    bool indices, interleaved, descending;
    uint32_t first_bit, bit_count;
    const uint32_t *offsets;
    uint32_t offset_count;
    uint32_t spare_offsets; /* As `spare`. */
    uint32_t repeats;       /* Further runs of a sort of u32 that is out of place. */
} sort_case;

/* Checks every buffer whole, so inputs and what lies round the outputs must be left alone. */
void check_sort(sort_case test);

/* The most keys that one workgroup sorts, and the keys in a tile of a long sort like `test`. */
uint32_t sort_local_capacity(sort_case test);
uint32_t sort_tile_size(sort_case test);

#endif
