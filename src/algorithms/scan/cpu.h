#ifndef SHOAL_ALGORITHMS_SCAN_CPU_H
#define SHOAL_ALGORITHMS_SCAN_CPU_H

#include "algorithms/reduce/cpu.h"

/* Records a checked scan whose fold is native, inside a bracket. */
shoal_status scan_natively(shoal_stream *stream, const fold *how, shoal_view in, shoal_view out,
                           bool exclusive);

#endif
