#include "compile/wgsl/compiler.h"

static void run_stages(compiler *c, wgsl_result *result)
{
    /* One block, touched only as far as it is used, is kept by malloc for the next compile. Many
     * small ones go back to the system each time, and faulting them in again doubles the cost. */
    (void)arena_reserve(c->memory, min_u64(256 * KIB + 48 * c->request->size, 24 * MIB));
    parse_module(c);
    order_declarations(c);
    check_module(c);
    check_aliasing(c);
    specialize(c, result);
    check_uniformity(c);
    emit_module(c, result);
}

/* The compiler lies in the caller's frame, so a jump leaves all of it as it was last written. */
static void run_guarded(compiler *c, wgsl_result *result)
{
    if (setjmp(c->failure) == 0) {
        run_stages(c, result);
        c->status = SHOAL_OK;
    }
}

shoal_status wgsl_compile(const wgsl_request *request, wgsl_result *result)
{
    arena *memory = request->memory;
    compiler c = {.request = request,
                  .memory = memory,
                  .status = SHOAL_ERROR_HOST_MEMORY,
                  .names.memory = memory,
                  .types.memory = memory,
                  .members.memory = memory,
                  .override_ids.memory = memory};
    jmp_buf *outer = memory->on_failure;
    memory->on_failure = &c.failure;
    *result = (wgsl_result){0};
    run_guarded(&c, result);
    memory->on_failure = outer;
    return c.status;
}
