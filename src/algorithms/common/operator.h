/* The operator of a reduction or scan. This is the host's half of operator.glsl. */
#ifndef SHOAL_ALGORITHMS_OPERATOR_H
#define SHOAL_ALGORITHMS_OPERATOR_H

#include "algorithms/common/expression.h"
#include "algorithms/common/tile.h"

/* After those of shoal_op. */
enum { OP_ARGMIN = SHOAL_OP_CUSTOM + 1, OP_ARGMAX };

typedef struct fold {
    unsigned op;
    shoal_type in_type;
    shoal_type type; /* Of the work and of the result. */
    const char *transform;
    const char *combine;
    shoal_scalar identity;
    const shoal_scalar *params;
} fold;

/* From a descriptor of either kind. */
#define FOLD_OF(desc, result_type)                                                        \
    ((fold){(desc)->op, (desc)->in.type, result_type, (desc)->transform, (desc)->combine, \
            (desc)->identity, (desc)->params})

shoal_status fold_check(const shoal_device *device, const fold *how);

/* A shader's options start with these, and its own start at pass.options[FOLD_OWN_OPTIONS]. */
#define FOLD_OPTIONS TILE_OPTIONS, "OP", "IN_TYPE", "TYPE", "TRANSFORMED"
enum { FOLD_OWN_OPTIONS = TILE_OWN_OPTIONS + 4 };

/* The start of the shader's ARGUMENTS. */
typedef struct fold_arguments {
    uint64_t params[SHOAL_MAX_PARAMS];
    uint64_t identity;
} fold_arguments;

/* Gives a pass the options and user code of a checked operator. */
shoal_status fold_apply(shoal_stream *stream, const fold *how, pass *work,
                        fold_arguments *arguments);

#endif
