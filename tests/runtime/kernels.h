/* Small kernels that several of the runtime's tests use. */
#ifndef SHOAL_TESTS_RUNTIME_KERNELS_H
#define SHOAL_TESTS_RUNTIME_KERNELS_H

#include "support/device.h"

/* data[i] += k */
#define ADD_SOURCE                                        \
    "#version 450\n"                                      \
    "layout(local_size_x = 64) in;\n"                     \
    "layout(binding = 0) buffer Data { uint data[]; };\n" \
    "layout(push_constant) uniform Push { uint k; };\n"   \
    "void main() { data[gl_GlobalInvocationID.x] += k; }\n"

/* For twins: the invocations of a part that are inside its first argument, and a u32 argument. */
#define FOR_INVOCATIONS(i, part) \
    for (uint64_t i = (part)->first[0]; (i) < (part)->end[0] && (i) < (part)->args[0].length; (i)++)
#define WORDS_OF(part, index) ((uint32_t *)(part)->args[index].data)

static inline void add_in_c(const shoal_twin_part *part)
{
    FOR_INVOCATIONS (i, part)
        WORDS_OF(part, 0)[i] += *WORDS_OF(part, 1);
}

#define ADD_KERNEL                              \
    .source = ADD_SOURCE, .twin = &(shoal_twin) \
    {                                           \
        add_in_c,                               \
        {                                       \
            "data", "k"                         \
        }                                       \
    }

static inline shoal_kernel *make_twinned(const char *source, shoal_twin twin)
{
    return make_kernel(&(shoal_kernel_desc){.source = source, .twin = &twin});
}

static inline shoal_kernel *make_add(void)
{
    return make_kernel(&(shoal_kernel_desc){ADD_KERNEL});
}

static inline shoal_status add(shoal_stream *stream, shoal_kernel *kernel, shoal_view data,
                               uint32_t k)
{
    return shoal_dispatch(
        stream, kernel,
        &(shoal_launch){.over = data,
                        SHOAL_ARGS(shoal_arg_view("data", data), shoal_arg_u32("k", k))});
}

#endif
