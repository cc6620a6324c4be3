/* Prefix scans. algorithm.h has the rules that they follow. */
#ifndef SHOAL_SCAN_H
#define SHOAL_SCAN_H

#include "algorithm.h"

typedef struct shoal_scan_desc {
    shoal_view in;

    /* The default is `in`. It may be the same memory as `in` if their elements are of one size. The
     * work is done in its type, which may differ from the input's as in shoal_reduce_desc.type. */
    shoal_view out;

    shoal_op op;
    bool exclusive; /* Leave each element out of its own result, so the first is the identity. */

    const char *transform; /* Replaces the element `x` at index `i`. */

    /* For SHOAL_OP_CUSTOM: an associative expression in `a`, from earlier elements, and `b`, from
     * later ones; and the value that changes no other, in the output's type. */
    const char *combine;
    shoal_scalar identity;
    shoal_scalar params[SHOAL_MAX_PARAMS];
    SHOAL_RESERVED(8);
} shoal_scan_desc;

/* Sets each output to the combination of the inputs up to it. */
SHOAL_API shoal_status shoal_scan(shoal_stream *stream, const shoal_scan_desc *desc);

#endif
