#include "runtime/kernel.h"

shoal_status shoal_kernel_create(shoal_device *device, const shoal_kernel_desc *desc,
                                 shoal_kernel **kernel)
{
    REQUIRE(kernel);
    *kernel = NULL;
    REQUIRE(device);
    shoal_module *module;
    TRY(shoal_module_compile(&device->info.env, desc, &module));
    shoal_status status = kernel_build(device, module, kernel);
    shoal_module_release(module);
    return status;
}
