/* Reductions as host tasks, and the operators that they share with scans. */
#ifndef SHOAL_ALGORITHMS_REDUCE_CPU_H
#define SHOAL_ALGORITHMS_REDUCE_CPU_H

#include "algorithms/common/native.h"
#include "algorithms/reduce/loops.h"
#include "algorithms/reduce/plan.h"

static inline bool fold_is_native(const shoal_device *device, const fold *how)
{
    return device_takes_tasks(device) && !how->transform && !how->combine;
}

/* As reduce_whole() and reduce_segments(), for a fold that is native. */
shoal_status reduce_whole_natively(shoal_stream *stream, const reduction *job);
shoal_status reduce_segments_natively(shoal_stream *stream, const segmented_reduction *job);

typedef enum fold_kind { FOLD_INTEGERS, FOLD_REALS, FOLD_RANKS } fold_kind;

/* What some elements come to: a sum, or the least rank. */
typedef union fold_state {
    uint64_t bits;
    double real;
} fold_state;

typedef struct native_fold {
    fold_kind kind;
    shoal_type in_type, type;
    ranking ranks;
    const reduce_loops *loops; /* For `type`. */
} native_fold;

/* SHOAL_OP_MIN_MAX gives that of the minimum. */
native_fold native_fold_of(unsigned op, shoal_type in_type, shoal_type type);

static inline fold_state fold_identity(const native_fold *how)
{
    return (fold_state){how->kind == FOLD_RANKS ? type_mask(how->type) : 0};
}

fold_state fold_combine(const native_fold *how, fold_state a, fold_state b);

/* Folds a portion of the input on this thread. */
fold_state fold_portion(const native_fold *how, const void *in, portion part);

/* Gives a portion of the input, at most WIDENED long, in the type of the work. */
enum { WIDENED = 1024 };
const void *fold_widen(const native_fold *how, const void *in, portion part,
                       uint64_t room[WIDENED]);

#endif
