/* What the parallel algorithms share.
 *
 * Rules for all of them:
 * - A call queues work on its stream and returns. Only one that gives a result to the host waits.
 * - Elements are u32, i32, f32, u64, i64 or f64. A view may start at any element of its buffer,
 *   and has at most 2^32 - 1 elements.
 * - An input may be counted. If the count is past the view's length, the call keeps within the
 *   view and the next wait fails with SHOAL_ERROR_RANGE.
 * - A view that goes with the input, element for element, is at least as long, and has either no
 *   count or the same one. Elements of an output past those produced are left as they are.
 * - An output overlaps no other view of the call, unless its description allows that.
 * - A view that is left zeroed is not given.
 *
 * An expression is one GLSL expression, such as "x * x + p0", and is compiled into the algorithm's
 * own pass. It may be evaluated more than once for an element, and is converted to the type
 * wanted as by a constructor. Each distinct text is a kernel to compile, so pass numbers that
 * change as parameters. */
#ifndef SHOAL_ALGORITHM_H
#define SHOAL_ALGORITHM_H

#include "buffer.h"

/* A descriptor's `params` are p0 to p3 in its expressions, each with the type of its scalar. */
#define SHOAL_MAX_PARAMS 4

typedef enum shoal_op {
    SHOAL_OP_SUM,     /* Integers wrap. Floats give the same bits on every run on one device. */
    SHOAL_OP_MIN,     /* Among floats, -0 is below +0, and any NaN makes the result NaN. */
    SHOAL_OP_MAX,     /* The same. */
    SHOAL_OP_MIN_MAX, /* Two results, the minimum first. Not for scans. */
    SHOAL_OP_CUSTOM   /* The descriptor's `combine` and `identity`. */
} shoal_op;

#endif
