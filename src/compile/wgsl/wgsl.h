/* The WGSL front end: text in, SPIR-V out. */
#ifndef SHOAL_COMPILE_WGSL_WGSL_H
#define SHOAL_COMPILE_WGSL_WGSL_H

#include "base/arena.h"

#include <shoal/module.h>

/* Receives one message about the `length` bytes at `offset` in the text. An offset of
 * WGSL_NOWHERE means the text as a whole. The message lies in the request's arena. */
typedef void wgsl_reporter(void *user, shoal_severity severity, size_t offset, size_t length,
                           const char *message);
#define WGSL_NOWHERE SIZE_MAX

typedef struct wgsl_request {
    arena *memory; /* Holds the result and all working memory. `on_failure` is left as found. */

    /* The assembled UTF-8 text, with the byte-order mark, #include and #if dealt with already. It
     * need not end in a null character. The caller maps offsets to file, line and column. */
    const char *text;
    size_t size; /* At most MAX_SOURCE_BYTES. */

    /* Only entry_point, constants, unchecked, uninitialized_shared and subgroup_size count. */
    const shoal_kernel_desc *desc;
    const shoal_env *env;
    wgsl_reporter *report;
    void *user;
} wgsl_request;

typedef struct wgsl_result {
    /* SPIR-V 1.3 for Vulkan 1.1, holding the one chosen entry point under its own name. Overrides
     * have their values, so there are no specialisation constants. A buffer's block wraps the
     * variable's type as one member named "", unless that type is a struct that ends in a runtime
     * array, which is the block itself. Indices into memory and images are left for spirv_lower()
     * to check. */
    const uint32_t *words;
    size_t word_count;

    /* The overrides with their values, for reflection. One that the entry point does not use is
     * left out unless it is given or has a constant default. With no @id, the id is UINT32_MAX. */
    const shoal_constant *constants;
    size_t constant_count;

    uint32_t subgroup_size; /* From @subgroup_size, or 0. */
} wgsl_result;

/* Compiles one compute entry point. Warnings and the first error, with its notes, go to `report`;
 * this thread's message is not set. A failure is one of:
 *   SHOAL_ERROR_COMPILE      the text is wrong, or past a limit of size or nesting
 *   SHOAL_ERROR_INVALID      the entry point or a constant in `desc` does not suit the text
 *   SHOAL_ERROR_UNSUPPORTED  the entry point needs a feature that `env` lacks
 *   SHOAL_ERROR_LIMIT        the kernel is too large to emit
 *   SHOAL_ERROR_HOST_MEMORY  the only failure that is not reported */
shoal_status wgsl_compile(const wgsl_request *request, wgsl_result *result);

#endif
