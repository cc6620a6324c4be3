/* The maps that need no expression, as host tasks. Both take checked views, inside a bracket. */
#ifndef SHOAL_ALGORITHMS_MAP_CPU_H
#define SHOAL_ALGORITHMS_MAP_CPU_H

#include "algorithms/common/native.h"

shoal_status mask_natively(shoal_stream *stream, shoal_view in, shoal_view out,
                           const shoal_predicate *keep);
shoal_status gather_natively(shoal_stream *stream, shoal_view indices, shoal_view out,
                             shoal_view in);

#endif
