/* The WGSL front end: what it accepts must be valid SPIR-V. Seeds: bench/kernels. */
#include "compile/spirv/spirv.h"
#include "compile/wgsl/wgsl.h"
#include "fuzz.h"

static void check_message(void *user, shoal_severity severity, size_t offset, size_t length,
                          const char *message)
{
    (void)severity;
    const size_t *size = user;
    EXPECT(*message && (offset == WGSL_NOWHERE || offset + length <= *size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Any feature that the text needs is there for half of all lengths. */
    const shoal_env *env = size % 2 ? shoal_env_portable() : shoal_env_widest();
    arena memory = {0};
    shoal_kernel_desc desc = {0};
    wgsl_request request = {&memory, (const char *)data, size, &desc, env, check_message, &size};
    wgsl_result result;
    if (wgsl_compile(&request, &result) == SHOAL_OK)
        EXPECT(spirv_validate((spirv_code){result.words, result.word_count}, env) == SHOAL_OK);
    arena_free(&memory);
    return 0;
}
