/* What the back ends know of Mesa, whose drivers serve them all. */
#ifndef SHOAL_BACKEND_MESA_H
#define SHOAL_BACKEND_MESA_H

#include "base/util.h"

#include <string.h>

/* llvmpipe ended loops early in 24.3.4, and no longer does in 25.0.5. Only its text has the version
 * in every release. */
static inline uint64_t llvmpipe_loop_steps(const char *driver_text)
{
    const char *version = strstr(driver_text, "Mesa ");
    return version && strverscmp(version, "Mesa 25.0.5") < 0 ? UINT16_MAX : 0;
}

#endif
