/* Work on each element by itself. algorithm.h has the rules that these calls follow. */
#ifndef SHOAL_MAP_H
#define SHOAL_MAP_H

#include "algorithm.h"

typedef struct shoal_map_desc {
    shoal_view in;

    /* Of any element type; the default is `in`. It may be the same memory as an input whose
     * elements are of its size. */
    shoal_view out;

    const char *expression; /* In the element `x` and its index `i`. */
    shoal_scalar params[SHOAL_MAX_PARAMS];
    SHOAL_RESERVED(8);
} shoal_map_desc;

SHOAL_API shoal_status shoal_map(shoal_stream *stream, const shoal_map_desc *desc);

typedef struct shoal_zip_desc {
    shoal_view x;   /* Gives the length. */
    shoal_view y;   /* Of any element type. */
    shoal_view out; /* As in shoal_map_desc; the default is `x`. */

    const char *expression; /* In the elements `x` and `y` and their index `i`. */
    shoal_scalar params[SHOAL_MAX_PARAMS];
    SHOAL_RESERVED(8);
} shoal_zip_desc;

/* A map over two inputs. */
SHOAL_API shoal_status shoal_zip(shoal_stream *stream, const shoal_zip_desc *desc);

typedef struct shoal_gather_desc {
    shoal_view in;
    shoal_view indices; /* u32. Gives the length, and may have another count than `in`. */
    shoal_view out; /* Of the input's type. It may be the same memory as `indices`, if 32-bit. */
    SHOAL_RESERVED(8);
} shoal_gather_desc;

/* Sets out[i] to in[indices[i]]. An index past the live input gives 0, and the next wait fails
 * with SHOAL_ERROR_RANGE. */
SHOAL_API shoal_status shoal_gather(shoal_stream *stream, const shoal_gather_desc *desc);

#endif
