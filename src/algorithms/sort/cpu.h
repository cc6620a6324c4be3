/* What the two ways of sorting on the host's threads share. */
#ifndef SHOAL_ALGORITHMS_SORT_CPU_H
#define SHOAL_ALGORITHMS_SORT_CPU_H

#include "algorithms/common/native.h"
#include "algorithms/sort/loops.h"

typedef struct sort_task {
    sort_rules rules;
    shoal_type type;
    size_t key_size, value_size; /* The first includes an interleaved value. */
} sort_task;

typedef struct sorter {
    const sort_task *work;
    const sort_loops *loops;
    sort_items in, out, scratch; /* An item has the same index in all three. */
    uint32_t *tables;            /* For a split on several threads; there is one at a time. */
    const uint32_t *offsets;     /* NULL if there are no segments. */
} sorter;

static inline sort_items items_at(const sorter *sort, sort_items items, size_t index)
{
    const sort_task *work = sort->work;
    return (sort_items){(uint8_t *)items.keys + index * work->key_size,
                        items.values ? (uint8_t *)items.values + index * work->value_size : NULL};
}

/* pivots.c: for loops that can `divide`, when the keys are all. It needs this much of `tables`. */
void sort_by_pivots(const sorter *sort, portion keys, crew threads);
uint64_t pivot_table_bytes(uint64_t key_bytes, uint64_t threads);

#endif
