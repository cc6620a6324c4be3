/* Users' GLSL expressions, as functions over the bits of elements. */
#ifndef SHOAL_ALGORITHMS_EXPRESSION_H
#define SHOAL_ALGORITHMS_EXPRESSION_H

#include "algorithms/common/pass.h"

#include <shoal/algorithm.h>

enum { EXPRESSION_MAX_BYTES = 8192 };

typedef struct expression {
    const char *member; /* Of the descriptor, as in "`transform`". */
    const char *text;
    shoal_type result; /* An element type, or bool. */

    /* The function's arguments, of which the second may be unnamed and is then left out. */
    struct {
        const char *name;
        shoal_type type;
    } inputs[2];
    bool indexed; /* The last argument is `uint i`. */

    const shoal_scalar *params; /* SHOAL_MAX_PARAMS of them. */
} expression;

/* Refuses text that could be more than one expression, and types that the device lacks. Whether the
 * text compiles is found out when it is first used. */
shoal_status expression_check(const shoal_device *device, const expression *code);

/* Adds the expression to the pass's user code as `function`. The shader's ARGUMENTS must have
 * `uvec2 params[4]`, and `params` here is where the host keeps them. */
shoal_status expression_add(shoal_stream *stream, const expression *code, const char *function,
                            pass *work, uint64_t params[SHOAL_MAX_PARAMS]);

#endif
