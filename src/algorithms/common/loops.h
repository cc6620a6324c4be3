/* What an algorithm's cpu.c and its loops.c share.
 *
 * cpu.c records a task and spreads its work over threads. loops.c has the inner loops, written once
 * over `word` (see lanes.h), and is built for each instruction set and each size of element. Every
 * build ends in a table NAME_loops, from which cpu.c chooses. */
#ifndef SHOAL_ALGORITHMS_LOOPS_H
#define SHOAL_ALGORITHMS_LOOPS_H

#include "base/isa.h"
#include "base/util.h"

#include <shoal/types.h>

#ifdef __x86_64__
#define EACH_ISA(X, name) X(name, baseline) X(name, avx2) X(name, avx512)
#else
#define EACH_ISA(X, name) X(name, baseline)
#endif
#define LOOPS_EXTERN(name, set) extern const name##_loops name##_##set##_32, name##_##set##_64;
#define LOOPS_ROW(name, set) {&name##_##set##_32, &name##_##set##_64},

/* Declares the builds of the table NAME_loops, and NAME_loops_for(), which chooses by type. */
#define DECLARE_LOOPS(name)                                                         \
    EACH_ISA(LOOPS_EXTERN, name)                                                    \
    static inline const name##_loops *name##_loops_for(shoal_type type)             \
    {                                                                               \
        static const name##_loops *const builds[][2] = {EACH_ISA(LOOPS_ROW, name)}; \
        return builds[isa_chosen()][shoal_type_size(type) == 8];                    \
    }

/* A reversible way to make an element's bits an unsigned key, so that one loop serves every type of
 * a size: flip some bits, flip more if the sign bit was set, and add. */
typedef struct key_order {
    uint64_t flip, negative_flip, add;
} key_order;

/* Minima and maxima work on ranks: keys of which the lowest wins. All NaNs have ranks up to
 * `nan_rank` and count as that, as in operator.glsl. */
typedef struct ranking {
    key_order order;
    uint64_t nan_rank;
    uint64_t nan; /* The element that `nan_rank` stands for. */
} ranking;

/* The elements whose keys are at most `span`, or none. */
typedef struct key_test {
    key_order order;
    uint64_t span;
    bool empty;
} key_test;

#endif
