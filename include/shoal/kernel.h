/* Kernels: modules made ready for one device. A kernel never changes, may be shared between
 * threads, and is counted by reference. */
#ifndef SHOAL_KERNEL_H
#define SHOAL_KERNEL_H

#include "module.h"

/* Compiles a kernel, or gives the one that the device has cached for the same input. */
SHOAL_API shoal_status shoal_kernel_create(shoal_device *device, const shoal_kernel_desc *desc,
                                           shoal_kernel **kernel);
SHOAL_API shoal_kernel *shoal_kernel_retain(shoal_kernel *kernel);
SHOAL_API void shoal_kernel_release(shoal_kernel *kernel);

/* These live as long as the kernel. */
SHOAL_API shoal_module *shoal_kernel_module(shoal_kernel *kernel);
SHOAL_API const shoal_reflection *shoal_kernel_reflection(shoal_kernel *kernel);

#endif
