/* Shoal: GPU compute from C. Including this header includes every topic.
 *
 * Rules that hold everywhere:
 * - Results are those of running a stream's calls in order. There are no barriers to write.
 * - A call that can fail returns a status and leaves a message for shoal_last_error(). A refused
 *   call changes nothing. The library never aborts, exits or prints.
 * - In a descriptor, zero is the default of every member. Nothing that a descriptor points to is
 *   used after the call returns, unless the member says so.
 * - Destroying an object that queued work still uses is safe, and destroying NULL does nothing.
 * - Any call may be made from any thread, unless its type says otherwise. */
#ifndef SHOAL_SHOAL_H
#define SHOAL_SHOAL_H

#include "algorithm.h"
#include "buffer.h"
#include "cache.h"
#include "device.h"
#include "dispatch.h"
#include "env.h"
#include "format.h"
#include "glsl.h"
#include "graph.h"
#include "histogram.h"
#include "host.h"
#include "image.h"
#include "kernel.h"
#include "map.h"
#include "module.h"
#include "profiler.h"
#include "reduce.h"
#include "reflection.h"
#include "scan.h"
#include "select.h"
#include "sort.h"
#include "status.h"
#include "stream.h"
#include "twin.h"
#include "types.h"

#endif
