/* What a kernel itself tells the host: its printf output, and loops that the driver cut short. */
#ifndef SHOAL_RUNTIME_REPORT_H
#define SHOAL_RUNTIME_REPORT_H

#include "runtime/kernel.h"

/* Gives one dispatch the block that lower.h describes, and has it read once the batch has run. The
 * batch holds the kernel. */
shoal_status report_prepare(shoal_stream *stream, const shoal_kernel *kernel, command_range *range);

#endif
