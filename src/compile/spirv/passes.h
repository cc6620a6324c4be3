/* The analyses and rewrites that the steps of spirv.h and lower.h are made of. */
#ifndef SHOAL_COMPILE_SPIRV_PASSES_H
#define SHOAL_COMPILE_SPIRV_PASSES_H

#include "compile/spirv/build.h"

/* fold.c: turns specialisation constants, and what is computed from them, into plain constants.
 * Everything below needs this first. */
void ir_fold_constants(ir_module *m);

/* usage.c: what the entry point does with each function and global variable. */
typedef struct ir_use {
    bool reached;
    uint8_t access;   /* A shoal_access. */
    bool all_members; /* Of a block, or of the struct in a wrapper. */
    bool *members;    /* NULL if none is used by itself. */
} ir_use;

/* Indexed by id. */
const ir_use *ir_find_uses(ir_module *m);

/* The type of a variable, or of one element if it is an array of bindings. */
const ir_inst *ir_binding_type(const ir_module *m, const ir_inst *variable);

/* Whether a block only wraps one unnamed value. */
bool ir_is_wrapper(const ir_module *m, const ir_inst *block);

/* layout.c */
typedef struct ir_layouts ir_layouts;
ir_layouts *ir_layouts_create(ir_module *m);

/* The layout of a struct type, in the module's results. Adds the features that it needs. */
shoal_layout ir_block_layout(ir_layouts *layouts, const ir_inst *block, bool is_uniform,
                             shoal_features *features);

typedef struct ir_extent {
    uint64_t size;
    uint64_t alignment;
} ir_extent;

/* The room that std140 or std430 gives a member, up to where the next may start. */
ir_extent ir_standard_extent(ir_layouts *layouts, const ir_inst *type, const ir_member *member,
                             bool is_uniform);

/* Whether a block is laid out just as std140 would do it, or for storage, as std430 would, and
 * both SPIRV-Cross and drivers can tell so. */
bool ir_is_standard_layout(ir_layouts *layouts, const ir_inst *block, bool is_uniform);

/* The bytes of the workgroup variables in use. */
uint64_t ir_shared_bytes(ir_module *m, const ir_use *uses);

/* features.c: what the module's capabilities and instructions need. Fails on what no Shoal device
 * offers. */
shoal_features ir_find_features(ir_module *m);

/* reflect.c */
typedef struct ir_resource {
    ir_inst *variable;
    uint32_t set;
    uint32_t binding;
} ir_resource;

/* The variables behind shoal_reflection.bindings, in its order. */
ir_resource *ir_find_resources(ir_module *m, size_t *count);
shoal_binding_kind ir_binding_kind(ir_module *m, const ir_inst *variable);

/* images.c */
shoal_image_type ir_image_type(const ir_module *m, const ir_inst *type);

/* Whether the first operand is a sampled image whose sampler matters. */
bool ir_takes_sampler(const ir_inst *inst);

/* Adds the samplings to a reflection that has its bindings. */
void ir_reflect_samplings(ir_module *m, const ir_use *uses, const ir_resource *resources,
                          shoal_reflection *result);

/* strip.c: debugging instructions need a device extension and may refer to
 * anything. What the entry point does not use has no place in a pipeline's layout. */
void ir_strip_debug_info(ir_module *m, bool keep_prints);
void ir_strip_lines(ir_module *m);
void ir_strip_unused(ir_module *m, const ir_use *uses);

#define IR_PRINTF_SET "NonSemantic.DebugPrintf"

/* report.c: declares lower.h's report block, and points to one of its words. `index` is an id. */
uint32_t ir_declare_report(ir_module *m, uint32_t binding);
uint32_t ir_report_word(ir_module *m, uint32_t report, uint32_t index);

/* print.c: turns each printf into a message in the report. */
void ir_lower_prints(ir_module *m, uint32_t report);

/* loops.c: makes the kernel report it if the driver ends a loop early. */
void ir_watch_loops(ir_module *m, uint32_t report, uint32_t group_width);

/* demote.c: for code with no OpLine. */
void ir_demote_values(ir_module *m);

/* exits.c: works round the same drivers' loss of values at the exits of loops. */
void ir_add_loop_exits(ir_module *m, uint32_t report);

/* unroll.c */
void ir_unroll_loops(ir_module *m);

/* rows.c: for code with no OpLine. If values may leave a run, its `else` is
 * unreachable, which helps SPIRV-Cross but not the validator. If not, runs end only where no value
 * is live, which takes blocks to be in the order of the source, as glslang's are. */
void ir_nest_rows(ir_module *m, bool values_may_leave);

/* remainders.c */
void ir_expand_remainders(ir_module *m);

/* signs.c */
void ir_spell_out_signs(ir_module *m);

/* grid.c */
void ir_split_grid(ir_module *m, const uint32_t group_size[3], uint32_t binding);

/* origins.c */
typedef enum ir_origin {
    IR_CONSTANT = 1,
    IR_INPUT = 2,  /* It depends on more than constants. */
    IR_UNIFORM = 4 /* A uniform, a push constant or the count of workgroups, as it was given. */
} ir_origin;

/* For each id, what a driver may find it to be in some call, or in some round of a loop. */
const uint8_t *ir_find_origins(ir_module *m);

/* zeros.c: a zero that the driver works out only if `value` is a constant. */
uint32_t ir_zero_from(ir_module *m, uint32_t value);

/* A zero of any integer type, which the driver cannot work out but can take out of loops. Not
 * before ir_split_grid(), which would change the built-in that it comes from. */
uint32_t ir_hidden_zero(ir_module *m, uint32_t type);

/* The same integer, made with that zero. */
uint32_t ir_hide(ir_module *m, uint32_t value);

/* For NVIDIA's driver: lone.c, wide.c and products.c. They come last, since they would keep the
 * bounds of indices from being known, and a split grid has a uniform of its own. */
void ir_fix_lone_indices(ir_module *m);
void ir_guard_wide_arithmetic(ir_module *m);
void ir_part_products(ir_module *m, const shoal_env *env);

/* range.c: for each id, a value that no lane of it exceeds as an unsigned 32-bit integer. */
const uint32_t *ir_find_ceilings(ir_module *m, const uint32_t group_size[3]);

/* bounds.c */
void ir_check_bounds(ir_module *m, const shoal_env *env, const ir_use *uses,
                     const uint32_t group_size[3]);

#endif
