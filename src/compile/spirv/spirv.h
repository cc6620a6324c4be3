/* What turns a front end's SPIR-V, or a user's, into a module: the steps are in their order.
 *
 * Results lie in `memory`, and may share words with the input. Messages do not name the kernel. */
#ifndef SHOAL_COMPILE_SPIRV_SPIRV_H
#define SHOAL_COMPILE_SPIRV_SPIRV_H

#include "compile/spirv/lower.h"

#include <shoal/module.h>

/* Whether `bytes` start as SPIR-V does, in either byte order. */
bool spirv_has_magic(const void *bytes, size_t size);

/* The most branches and loops in one function as it is written. glslang and SPIRV-Cross recurse
 * once for each, even where they only follow one another. */
enum { SPIRV_MAX_BRANCHES = 16384 };

/* Copies the SPIR-V that a user supplies, which need not be aligned, in the host's byte order. */
shoal_status spirv_import(arena *memory, const void *bytes, size_t size, spirv_code *result);

/* The same step for glslang's output. Version 12 converts a storage-only 8- or 16-bit value to its
 * own type, which is not valid; this makes that a copy. It also decorates what is `coherent
 * volatile` with Coherent twice, which later validators refuse. A signed `%` becomes C's, and long
 * rows of branches are nested. */
shoal_status spirv_mend(arena *memory, spirv_code code, spirv_code *result);

/* Every later step takes only valid code. */
shoal_status spirv_validate(spirv_code code, const shoal_env *env);

typedef struct spirv_census {
    size_t functions;
    size_t most_branches; /* In any one of them. */
} spirv_census;

/* The code need not be valid. */
spirv_census spirv_count_branches(spirv_code code);

/* Refuses code of a newer version than `env` takes. */
shoal_status spirv_check_version(spirv_code code, const shoal_env *env);

/* Keeps only the compute entry point that `desc` names, or the only one if it names none, and
 * makes `desc`'s constants the defaults, so that a back end needs no specialisation info. */
shoal_status spirv_specialize(arena *memory, spirv_code code, const shoal_kernel_desc *desc,
                              spirv_code *result);

/* Describes specialised code. The result does not point into `code`. A block whose only member
 * is named "" is a wrapper around a WGSL variable, and has that member's layout. */
shoal_status spirv_reflect(arena *memory, spirv_code code, shoal_reflection *result);

/* Makes code that uses f64 compute in f32, while its buffers keep their layout, and brings its
 * reflection up to date. Other code is left as it is. */
shoal_status spirv_narrow(arena *memory, spirv_code code, shoal_reflection *reflection,
                          spirv_code *result);

/* Checks each printf against its arguments and adds its format to the reflection. If one does not
 * match, `culprit` is its format. */
shoal_status spirv_reflect_prints(arena *memory, spirv_code code, shoal_reflection *reflection,
                                  const char **culprit);

/* Refuses a kernel that needs a feature which `env` lacks, or that passes one of its limits. */
shoal_status spirv_check(const shoal_reflection *reflection, const shoal_env *env);

#endif
