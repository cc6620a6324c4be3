#ifndef SHOAL_ALGORITHMS_SELECT_CPU_H
#define SHOAL_ALGORITHMS_SELECT_CPU_H

#include "algorithms/common/native.h"
#include "algorithms/select/plan.h"

static inline bool selection_is_native(const shoal_device *device, const selection *job)
{
    return device_takes_tasks(device) && !(job->keep && job->keep->expression);
}

/* As selection_run(), for one that is native. */
shoal_status selection_run_natively(shoal_stream *stream, const selection *job);

#endif
