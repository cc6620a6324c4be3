/* The size of a launch, and its division into pieces that the driver takes. */
#ifndef SHOAL_RUNTIME_GRID_H
#define SHOAL_RUNTIME_GRID_H

#include "runtime/kernel.h"

#include <shoal/dispatch.h>

typedef enum grid_source { GRID_FIXED, GRID_COUNTED, GRID_INDIRECT } grid_source;

typedef struct grid {
    grid_source source;
    uint64_t groups[3]; /* For a counted grid, the most that there can be. */
    uint64_t pieces;    /* Zero if there is nothing to run. */
    allocation *table;  /* A row for each piece, if it is split or its size is on the device. */
} grid;

/* Checks a launch's grid. This changes nothing else. */
shoal_status grid_measure(const shoal_kernel *kernel, const shoal_launch *launch, grid *result);

/* Makes the table, if one is needed. It may record a dispatch of its own. */
shoal_status grid_prepare(shoal_stream *stream, const shoal_kernel *kernel,
                          const shoal_launch *launch, grid *shape);

/* Sets the group counts of one piece's dispatch. `built_ins`, unless it is NULL, receives the range
 * for the split pipeline's extra binding, and `counts` that of an indirect dispatch. */
void grid_describe_piece(const shoal_device *device, const grid *shape, uint64_t index,
                         command *dispatch, command_range *built_ins, command_range *counts);

#endif
