/* The rewrites that come before SPIRV-Cross. */
#ifndef SHOAL_COMPILE_CROSS_PASSES_H
#define SHOAL_COMPILE_CROSS_PASSES_H

#include "compile/spirv/passes.h"

/* flatten.c: turns the push constants, and each block whose layout OpenGL's GLSL cannot declare,
 * into an array of words. Gives the length of the push constants in uvec4. */
uint32_t ir_flatten_blocks(ir_module *m);

/* pairs.c: for code with no OpLine. */
void ir_pair_wide_numbers(ir_module *m);

/* continues.c: after ir_demote_values(). */
void ir_unnest_continues(ir_module *m);

/* faults.c */
void ir_avoid_driver_faults(ir_module *m);

/* paths.c has these three. */

/* ES takes only a constant index into an array of bindings, so each element gets a branch. */
void ir_unroll_binding_arrays(ir_module *m);

/* NVIDIA's driver 580 refuses a varying index into a 64-bit vector or matrix, or gets it wrong, so
 * each lane or column gets a branch. */
void ir_unroll_wide_indices(ir_module *m);

/* In ES, a variable may both read and write an image only if that has one 32-bit channel. Others
 * get a second variable for reading. Gives those, indexed by the first. */
uint32_t *ir_split_images(ir_module *m);

/* legalise.c has the rest. */

/* OpenGL has no texture without a sampler, so one that is only fetched from or measured is paired
 * with a sampler that has no binding. */
void ir_pair_lone_textures(ir_module *m);

/* SPIRV-Cross merges like structs of one name, and may then declare one before its members' types.
 */
void ir_part_struct_names(ir_module *m);

/* SPIRV-Cross makes each use of a depth texture a shadow sampler, which can only compare. Without
 * the mark it does so only where the kernel compares. */
void ir_forget_depth_types(ir_module *m);

/* glslang lets `+=` read a buffer that is `writeonly`, but drivers do not. */
void ir_let_buffers_be_read(ir_module *m);

/* SPIRV-Cross walks the rest of a function for each counter that a `for` could declare. So in a
 * function of many loops, every scalar variable is first set at the top. */
void ir_hoist_counters(ir_module *m);

/* GLSL compares depths in an array of cubes only with no level given, which means the first. */
void ir_imply_cube_levels(ir_module *m);

/* SPIRV-Cross writes most casts between one 64-bit lane and two 32-bit ones as conversions. */
void ir_simplify_wide_casts(ir_module *m);

/* Mesa takes only 32 bits as the count of a shift, and beside two 64-bit lanes SPIRV-Cross packs
 * two such counts into one number. */
void ir_simplify_wide_shifts(ir_module *m);

/* In ES some built-ins give a result of 16 bits, and arithmetic between that and a literal has no
 * more. Each gets a copy, which SPIRV-Cross makes a `highp` variable. */
void ir_raise_precision(ir_module *m);

/* ES 3.1 has no `precise`, so the driver is kept from seeing how each such result was made. */
void ir_hide_precise_results(ir_module *m);

#endif
