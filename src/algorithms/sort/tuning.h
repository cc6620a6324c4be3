/* How to run one sort on one device: the method, and the shapes of its kernels. */
#ifndef SHOAL_ALGORITHMS_SORT_TUNING_H
#define SHOAL_ALGORITHMS_SORT_TUNING_H

#include "algorithms/sort/job.h"

enum { SORT_RADIX = 256, SORT_DIGIT_BITS = 8 };

/* For what is too long for one workgroup. plan.c lists the kernels of each. */
typedef enum sort_method { SORT_BY_MERGING, SORT_SINGLE_PASS, SORT_MULTI_PASS } sort_method;

/* GUESS in rank.glsl. */
typedef enum sort_guess { GUESS_NEVER, GUESS_BY_ATOMICS, GUESS_WRONGLY } sort_guess;

typedef struct tile_shape {
    uint32_t threads, rows;
} tile_shape;

typedef struct sort_tuning {
    sort_method method;
    sort_guess guess;
    tile_shape local, survey, scatter;
    uint32_t survey_columns;
    uint32_t polls;    /* As in look_back.glsl. */
    uint32_t groups;   /* As many workgroups as fill the device. */
    uint32_t rounds;   /* The most tiles that a workgroup may loop over. */
    bool values_apart; /* There are too few bindings to move keys and values in one dispatch. */
    bool settles;      /* It is worth looking for low digits that need no pass. */
} sort_tuning;

sort_tuning sort_tune(const shoal_device *device, const sort_job *job);

static inline uint32_t tile_items(tile_shape shape)
{
    return shape.threads * shape.rows;
}

/* The items in each of the tiles that the method cuts its input into. */
static inline uint32_t method_tile_items(const sort_tuning *tuning)
{
    return tile_items(tuning->method == SORT_BY_MERGING ? tuning->local : tuning->scatter);
}

#endif
