#ifndef SHOAL_ALGORITHMS_SELECT_LOOPS_H
#define SHOAL_ALGORITHMS_SELECT_LOOPS_H

#include "algorithms/common/loops.h"

/* `marks` has a bit for each element, and zeros after the last. */
typedef struct select_loops {
    /* These two give the number marked. `continues` says that there is an element before `data`. */
    size_t (*mark_passing)(const void *data, size_t length, const key_test *test, uint64_t *marks);
    size_t (*mark_run_starts)(const void *data, size_t length, bool continues, uint64_t *marks);

    /* Writes the marked elements, or with no `data` their indices from `first`, and nothing more.
     */
    void (*pack)(const void *data, size_t first, size_t length, const uint64_t *marks, void *out);
} select_loops;

DECLARE_LOOPS(select)

#endif
