/* A kernel on a host stream. */
#include "runtime/arguments.h"
#include "runtime/host/call.h"

typedef struct kernel_call {
    host_call call;
    const shoal_kernel_desc *desc;
    shoal_launch launch;
    shoal_arg *args; /* The launch's, copied. */
    shoal_kernel *kernel;
} kernel_call;

/* A view may be written through an address, or through another block at the same binding. */
static array_use use_of(const shoal_reflection *reflection, const shoal_arg *arg)
{
    const shoal_binding *own = arg->resolved.binding;
    bool written = arg->resolved.layout && arg->resolved.layout->kind == SHOAL_LAYOUT_ADDRESS;
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *other = &reflection->bindings[i];
        written |= other->set == own->set && other->binding == own->binding &&
                   other->access & SHOAL_ACCESS_WRITE;
    }
    return written && !arg->view.read_only ? ARRAY_UPDATED : ARRAY_READ;
}

static shoal_status prepare(host_call *call, shoal_device *device)
{
    kernel_call *self = CONTAINER_OF(call, kernel_call, call);
    shoal_kernel_release(self->kernel);
    TRY(shoal_kernel_create(device, self->desc, &self->kernel));
    TRY(shoal_kernel_resolve(self->kernel, self->args, self->launch.arg_count));
    host_array *array = call->arrays;
    for (const shoal_arg *arg = self->args; arg < self->args + self->launch.arg_count; arg++)
        if (arg->kind == SHOAL_ARG_VIEW)
            array++->use = use_of(shoal_kernel_reflection(self->kernel), arg);
    return SHOAL_OK;
}

static shoal_status run(host_call *call, shoal_stream *stream)
{
    const kernel_call *self = CONTAINER_OF(call, kernel_call, call);
    return shoal_dispatch(stream, self->kernel, &self->launch);
}

static shoal_status list_arrays(kernel_call *self)
{
    host_call *call = &self->call;
    shoal_launch *launch = &self->launch;
    for (size_t i = 0; i < launch->arg_count; i++) {
        shoal_arg *arg = &self->args[i];
        *arg = launch->args[i];
        if (arg->kind == SHOAL_ARG_IMAGE || arg->kind == SHOAL_ARG_SAMPLER)
            return fail(SHOAL_ERROR_INVALID, "images and samplers need a device's stream");
        if (arg->kind == SHOAL_ARG_VIEW)
            call->arrays[call->array_count++] =
                (host_array){arg->name ? arg->name : "an argument", &arg->view};
    }
    launch->args = self->args;
    if (launch->over.buffer)
        call->arrays[call->array_count++] = (host_array){"`over`", &launch->over, ARRAY_UNTOUCHED};
    if (launch->indirect.buffer)
        call->arrays[call->array_count++] = (host_array){"`indirect`", &launch->indirect};
    return SHOAL_OK;
}

shoal_status shoal_run(shoal_stream *host_stream, const shoal_kernel_desc *kernel,
                       const shoal_launch *launch)
{
    REQUIRE_DESC(kernel);
    REQUIRE_DESC(launch);
    if (launch->arg_count)
        REQUIRE(launch->args);
    if (!stream_is_host(host_stream))
        return fail(SHOAL_ERROR_INVALID, "%s takes a stream from shoal_host_stream()", __func__);
    if (launch->use_count)
        return fail(SHOAL_ERROR_INVALID,
                    "%s: an array has no address to store, so none is in `uses`", __func__);

    kernel_call self = {{calloc(launch->arg_count + 2, sizeof(host_array)), .prepare = prepare,
                         .run = run, .needs_driver = !kernel->twin, .prefers_device = true},
                        kernel,
                        *launch,
                        calloc(launch->arg_count + 1, sizeof(shoal_arg))};
    shoal_status status = self.call.arrays && self.args ? list_arrays(&self) : fail_no_memory();
    if (status == SHOAL_OK)
        status = host_call_run(host_stream, &self.call);
    shoal_kernel_release(self.kernel);
    free(self.call.arrays);
    free(self.args);
    return status;
}
