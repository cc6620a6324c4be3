/* How a kernel's input is cut into tiles. This is the host's half of tile.glsl. */
#ifndef SHOAL_ALGORITHMS_TILE_H
#define SHOAL_ALGORITHMS_TILE_H

#include "algorithms/common/order.h"
#include "algorithms/common/pass.h"

/* A tiled shader's options start with these, and its own start at pass.options[TILE_OWN_OPTIONS].
 */
#define TILE_OPTIONS PASS_OPTIONS, "ROWS", "LANES", "RAGGED", "AHEAD"
enum { TILE_ROWS, TILE_LANES, TILE_RAGGED, TILE_AHEAD, TILE_OWN_OPTIONS };

/* A workgroup of `threads` takes `rows` vectors of 16 bytes each. Both are powers of two. */
typedef struct tile_shape {
    uint32_t threads;
    uint32_t rows;
} tile_shape;

/* An input that cannot fill the device wants many small tiles, and a long one wants as many bytes
 * in flight as the registers hold. */
typedef struct tile_tuning {
    tile_shape small;
    uint64_t small_bytes; /* For each of the device's multiprocessors. */
    tile_shape large;
} tile_tuning;

typedef struct tiling {
    const builtin_shader *shader;
    const tile_tuning *tuning;
    shoal_view in;         /* Gives the length. */
    shoal_view leader;     /* The view that the shader's TILE_LEAD is of. */
    shoal_view others[2];  /* The other tiled views, if any. */
    uint32_t shared_bytes; /* The shared memory that each vector needs. */
    bool looks_ahead;      /* On a long input, the shader is to warm the cache for later tiles. */
} tiling;

/* Starts a pass with a workgroup for each tile, and at least one. */
pass tile_pass(const shoal_device *device, const tiling *views);

/* In elements. */
static inline uint64_t tile_length(const pass *work)
{
    return (uint64_t)work->threads * work->options[TILE_ROWS] * work->options[TILE_LANES];
}

/* For a kernel whose workgroups stride over the tiles: how many to run for `tiles`, so as to have
 * `threads_per_unit` on each multiprocessor. */
uint64_t tile_striding_groups(const shoal_device *device, const pass *work, uint64_t tiles,
                              uint32_t threads_per_unit);

#endif
