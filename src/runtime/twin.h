/* Kernels on the `cpu` device, where a twin stands in for the compiled code. */
#ifndef SHOAL_RUNTIME_TWIN_H
#define SHOAL_RUNTIME_TWIN_H

#include "compile/record.h"
#include "runtime/kernel.h"

/* Starts a kernel's key with its twin, and refuses a kernel that has none. */
shoal_status twin_put(const shoal_kernel_desc *desc, text *key);

/* Reads that back. The names lie in the key. */
shoal_twin twin_get(record_reader *key);

shoal_status twin_build_pipeline(const shoal_kernel *kernel, pipeline_form form,
                                 backend_pipeline **pipeline);

#endif
