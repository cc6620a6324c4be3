#include "runtime/kernel.h"

#include "compile/spirv/spirv.h"
#include "runtime/twin.h"

/* Lists the bindings as spirv_lower() numbers them. */
static shoal_status describe_bindings(arena *memory, const shoal_kernel *kernel, pipeline_form form,
                                      pipeline_desc *desc)
{
    const shoal_reflection *reflection = &kernel->module->reflection;
    pipeline_binding *bindings =
        arena_new_array(memory, pipeline_binding, reflection->binding_count + 2);
    if (!bindings)
        return fail_no_memory();
    desc->bindings = bindings;

    uint64_t uniforms = 0;
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->access == SHOAL_ACCESS_NONE)
            continue;
        if (binding->kind == SHOAL_BINDING_PUSH)
            desc->push_size = (uint32_t)align_up(binding->layout->size, 4);
        else
            bindings[desc->binding_count++] =
                (pipeline_binding){binding->kind, binding_elements(binding)};
        uniforms += binding->kind == SHOAL_BINDING_UNIFORM ? binding_elements(binding) : 0;
    }
    if (kernel->reports)
        bindings[desc->binding_count++] = (pipeline_binding){SHOAL_BINDING_STORAGE, 1};
    if (form == PIPELINE_SPLIT) {
        if (uniforms >= device_limit(kernel->device, SHOAL_LIMIT_UNIFORM_BINDINGS))
            return fail(SHOAL_ERROR_LIMIT,
                        "a grid past the device's limit takes a uniform binding, and the kernel "
                        "uses all %" PRIu64,
                        uniforms);
        bindings[desc->binding_count++] = (pipeline_binding){SHOAL_BINDING_UNIFORM, 1};
    }
    return SHOAL_OK;
}

static shoal_status build_pipeline(arena *memory, const shoal_kernel *kernel, pipeline_form form,
                                   backend_pipeline **pipeline)
{
    shoal_device *device = kernel->device;
    if (device_is_cpu(device))
        return twin_build_pipeline(kernel, form, pipeline);
    const shoal_module *module = kernel->module;
    const uint32_t *size = module->reflection.group_size;
    pipeline_desc desc = {.label = module->label,
                          .group_threads = size[0] * size[1] * size[2],
                          .subgroup_size = module->subgroup_size,
                          .unchecked = module->unchecked};
    lower_options options = {.check_bounds = !module->unchecked,
                             .split_grid = form == PIPELINE_SPLIT,
                             .unroll = device->api->needs_unrolling,
                             .spell_out_signs = device->info.kind == SHOAL_DEVICE_SOFTWARE,
                             .for_nvidia = device->info.vendor_id == VENDOR_NVIDIA};
    TRY(describe_bindings(memory, kernel, form, &desc));
    TRY(spirv_lower(memory, module->code, &module->reflection, &device->info.env, &options,
                    &desc.code));
    return pipeline_create_cached(device, desc, pipeline);
}

shoal_status kernel_pipeline(shoal_kernel *kernel, pipeline_form form, backend_pipeline **pipeline)
{
    if ((*pipeline = kernel->pipelines[form]))
        return SHOAL_OK;
    shoal_status status = SHOAL_OK;
    pthread_mutex_lock(&kernel->lock);
    if (!(*pipeline = kernel->pipelines[form])) {
        arena memory = {0};
        status = build_pipeline(&memory, kernel, form, pipeline);
        arena_free(&memory);
        kernel->pipelines[form] = status == SHOAL_OK ? *pipeline : NULL;
    }
    pthread_mutex_unlock(&kernel->lock);
    return status;
}

shoal_kernel *kernel_new(shoal_device *device, shoal_module *module)
{
    static _Atomic uint64_t last_id;
    shoal_kernel *kernel = malloc(sizeof *kernel);
    if (kernel)
        *kernel = (shoal_kernel){.references = 1,
                                 .id = ++last_id,
                                 .device = device_retain(device),
                                 .module = shoal_module_retain(module),
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    return kernel;
}

shoal_status kernel_build(shoal_kernel *kernel)
{
    const shoal_env *env = &kernel->device->info.env;
    TRY(queue_check(kernel->device));
    bool by_twin = device_is_cpu(kernel->device);
    record_reader input = record_open(&kernel->entry.key);
    if (by_twin)
        (void)twin_get(&input);
    TRY(kernel->module ? module_check(kernel->module, env)
                       : module_get(env, input, &kernel->module));
    kernel->reports =
        !by_twin && spirv_reports(kernel->module->code, &kernel->module->reflection, env);
    backend_pipeline *pipeline;
    return error_context(kernel_pipeline(kernel, PIPELINE_WHOLE, &pipeline), "%s",
                         kernel->module->label);
}

uint64_t kernel_size(const shoal_kernel *kernel)
{
    /* Drivers do not tell; theirs is taken to be a few times the size of the SPIR-V. */
    uint64_t driver_bytes = 4 * kernel->module->code.count * sizeof(uint32_t);
    return sizeof *kernel + kernel->entry.key.capacity + module_size(kernel->module) + driver_bytes;
}

shoal_kernel *shoal_kernel_retain(shoal_kernel *kernel)
{
    if (kernel)
        atomic_fetch_add_explicit(&kernel->references, 1, memory_order_relaxed);
    return kernel;
}

void shoal_kernel_release(shoal_kernel *kernel)
{
    if (!kernel || --kernel->references > 0)
        return;
    shoal_device *device = kernel->device;
    for (size_t form = 0; form < PIPELINE_FORMS; form++)
        if (kernel->pipelines[form])
            device->api->pipeline_destroy(device->handle, kernel->pipelines[form]);
    shoal_module_release(kernel->module);
    error_discard(&kernel->failure);
    text_free(&kernel->entry.key);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel);
    device_release(device);
}

shoal_module *shoal_kernel_module(shoal_kernel *kernel)
{
    return kernel && kernel_await(kernel) == SHOAL_OK ? kernel->module : NULL;
}

const shoal_reflection *shoal_kernel_reflection(shoal_kernel *kernel)
{
    return shoal_module_reflection(shoal_kernel_module(kernel));
}
