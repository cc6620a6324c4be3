/* The library's own kernels: embedded GLSL, specialised by integer defines. */
#ifndef SHOAL_RUNTIME_BUILTIN_H
#define SHOAL_RUNTIME_BUILTIN_H

#include "runtime/device.h"

#include <shoal/dispatch.h>

enum { BUILTIN_MAX_OPTIONS = 25 };

/* One static object for each shader. Its address is part of the key. */
typedef struct builtin_shader {
    const char *path;                         /* Under src/, as includes are too. */
    const char *options[BUILTIN_MAX_OPTIONS]; /* The names of its defines. */
} builtin_shader;

typedef struct builtin_variant {
    const builtin_shader *shader;
    const char *user_code; /* What `#include "expression"` gives, or NULL. */
    uint32_t options[BUILTIN_MAX_OPTIONS];
    uint32_t subgroup_size; /* As in shoal_kernel_desc. */
} builtin_variant;

/* Dispatches a variant, compiling it on first use. Built-in kernels are `unchecked`, so they must
 * keep within their views. In a rehearsal this only starts the compile, on a worker. */
shoal_status builtin_dispatch(shoal_stream *stream, const builtin_variant *variant,
                              const shoal_launch *launch);

/* Lets go of the device's built-in kernels. */
void builtins_clear(shoal_device *device);

#endif
