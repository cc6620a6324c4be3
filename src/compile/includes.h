/* Finds a kernel's files without preprocessing them, so that a cache hit costs only the reading. */
#ifndef SHOAL_COMPILE_INCLUDES_H
#define SHOAL_COMPILE_INCLUDES_H

#include "compile/request.h"

/* Appends the main file and all that it may include. Each is its name, whether it is on disk and
 * its bytes, then its includes up to an empty name: the name, a status, and a file's index or a
 * message. */
shoal_status includes_capture(const shoal_kernel_desc *desc, const char *label, text *key);

#endif
