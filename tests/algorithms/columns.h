/* Seeded inputs, guarded views, and the lengths and strategies that every algorithm is run over.
 * On the host an element is always its bits in a uint64_t. */
#ifndef SHOAL_TESTS_COLUMNS_H
#define SHOAL_TESTS_COLUMNS_H

#include "algorithms/common/pass.h"
#include "support/device.h"

typedef enum spread {
    ANY_BITS,      /* With the type's extremes, and for floats both zeros and NaNs, mixed in. */
    ANY_NUMBERS,   /* The same without NaNs. */
    SMALL_NUMBERS, /* Whole numbers near 0, which floats sum exactly in any order. */
    SHORT_RUNS,
    LONG_RUNS, /* Some are many tiles long. */
    ALL_EQUAL
} spread;

/* Where a view lies in its buffer. */
typedef struct extent {
    uint32_t length; /* Of live elements. */
    uint32_t skip;   /* Elements before the view. */
    uint32_t spare;  /* Elements of the view after the live ones. With any, it is counted. */
} extent;

/* A view with guards round it. It and its memory last until release_columns(). */
typedef struct column {
    shoal_view view;
    shoal_view whole;
    uint64_t *bits; /* What the view started with. */
    extent place;
} column;

column make_column(shoal_type type, extent place, spread values);
column column_of(shoal_type type, extent place, const uint64_t *bits);

/* An uncounted column to write to, as long as `place` with its spare and not aligned like it. */
column output_for(shoal_type type, extent place);

/* Zeroed, and freed with the columns. */
uint64_t *make_bits(uint64_t length);

/* The view starts with `expected`, and all else in its buffer is as it was. */
void assert_column(column got, const uint64_t *expected, uint64_t length);
void release_columns(void);

/* Conversions between bits and numbers. long double holds every element exactly. */
long double number_of(shoal_type type, uint64_t bits);
uint64_t bits_of(shoal_type type, long double number);
shoal_scalar scalar_of(shoal_type type, uint64_t bits);
bool is_float(shoal_type type);

/* The serial reference for the built-in operators. */
uint64_t identity_of(shoal_op op, shoal_type type);
uint64_t apply(shoal_op op, shoal_type type, uint64_t a, uint64_t b);

typedef void extent_check(extent place, const void *user);

/* Runs a check at lengths round every tile edge, aligned and not, with counts and without. That is
 * done under each strategy, and with `looks_back` under each way of looking back as well. */
void sweep_strategies(extent_check *check, const void *user, bool looks_back);

/* A few lengths and offsets under the default strategy, which need only one kernel. */
void sweep_briefly(extent_check *check, const void *user);

/* Whether the device can do arithmetic on the type. */
bool can_compute(shoal_type type);
void force(unsigned strategies);

/* How many times to repeat a call in search of races: SHOAL_TEST_REPEATS, or else a few. */
unsigned race_repeats(void);

/* A length that gives a real GPU many waves of tiles, and a software one several windows. */
uint32_t race_length(void);

#define COLUMN_TEST(name) cmocka_unit_test_teardown(name, column_test_teardown)
int column_test_teardown(void **state);

#endif
