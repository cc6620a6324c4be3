/* Small kernels that several of the runtime's tests use. */
#ifndef SHOAL_TESTS_RUNTIME_KERNELS_H
#define SHOAL_TESTS_RUNTIME_KERNELS_H

#include "support/test.h"

/* data[i] += k */
#define ADD_SOURCE                                        \
    "#version 450\n"                                      \
    "layout(local_size_x = 64) in;\n"                     \
    "layout(binding = 0) buffer Data { uint data[]; };\n" \
    "layout(push_constant) uniform Push { uint k; };\n"   \
    "void main() { data[gl_GlobalInvocationID.x] += k; }\n"

static inline shoal_status add(shoal_stream *stream, shoal_kernel *kernel, shoal_view data,
                               uint32_t k)
{
    return shoal_dispatch(
        stream, kernel,
        &(shoal_launch){.over = data,
                        SHOAL_ARGS(shoal_arg_view("data", data), shoal_arg_u32("k", k))});
}

#endif
