/* Making types, constants and code. Code goes before the module's cursor. */
#ifndef SHOAL_COMPILE_SPIRV_BUILD_H
#define SHOAL_COMPILE_SPIRV_BUILD_H

#include "compile/spirv/ir.h"

void ir_require_capability(ir_module *m, SpvCapability capability);

/* Adds a type, constant or variable after the module's others, and gives its id. */
uint32_t ir_global(ir_module *m, SpvOp op, uint32_t type, ir_words args);

/* The same, unless the module has an equal one. Not for arrays and structs, whose decorations
 * tell them apart. */
uint32_t ir_intern(ir_module *m, SpvOp op, uint32_t type, ir_words args);

uint32_t ir_bool_type(ir_module *m);
uint32_t ir_u32_type(ir_module *m);
uint32_t ir_i32_type(ir_module *m);
uint32_t ir_f32_type(ir_module *m);

/* With one lane, the scalar itself. */
uint32_t ir_vector_type(ir_module *m, uint32_t scalar, uint32_t lanes);
uint32_t ir_pointer_type(ir_module *m, SpvStorageClass storage, uint32_t pointee);

/* What comparing two values of a type gives. */
uint32_t ir_truth_type(ir_module *m, uint32_t type);

uint32_t ir_u32(ir_module *m, uint32_t value);
uint32_t ir_true(ir_module *m);
uint32_t ir_null(ir_module *m, uint32_t type);

/* The operands of an OpConstant or OpSpecConstant of a numeric type. */
ir_words ir_literal(ir_module *m, const ir_inst *type, uint64_t bits);

/* A constant with these bits in each lane. */
uint32_t ir_splat(ir_module *m, uint32_t type, uint64_t bits);

uint32_t ir_variable(ir_module *m, SpvStorageClass storage, uint32_t type);

/* Puts a variable at a binding of set 0, wherever it was. */
void ir_bind(ir_module *m, uint32_t variable, uint32_t binding);

/* Emits an instruction and gives its id. With no `type` it has no id either. */
uint32_t ir_emit_words(ir_module *m, SpvOp op, uint32_t type, ir_words args);
#define ir_emit(m, op, type, ...) ir_emit_words(m, op, type, IR_WORDS(__VA_ARGS__))

/* The same operation again, under a new id. */
static inline uint32_t ir_repeat(ir_module *m, const ir_inst *inst)
{
    return ir_emit_words(m, inst->op, inst->type, ir_args(inst));
}

uint32_t ir_glsl_set(ir_module *m);
#define ir_emit_glsl(m, op, type, ...) \
    ir_emit(m, SpvOpExtInst, type, ir_glsl_set(m), op, __VA_ARGS__)

/* The value's bits as `type`, which it may have already. */
uint32_t ir_cast(ir_module *m, uint32_t type, uint32_t value);

/* A value of `type` with the scalar in each lane. */
uint32_t ir_broadcast(ir_module *m, uint32_t type, uint32_t scalar);

/* One component of a vector. A scalar is its own. */
uint32_t ir_lane(ir_module *m, uint32_t value, uint32_t lane);

uint32_t ir_load(ir_module *m, uint32_t pointer);

/* Stores the initialiser, or zero. */
void ir_reset_variable(ir_module *m, const ir_inst *variable);

/* A pointer to one part of what `pointer` points to. `index` is an id. */
uint32_t ir_part_pointer(ir_module *m, uint32_t pointer, uint32_t index);

ir_inst *ir_label(ir_module *m, uint32_t id);

/* Starts a function at the module's end, and leaves the cursor in its first block. It has one
 * parameter if `parameter_type` is not 0. The caller ends it with OpFunctionEnd. */
uint32_t ir_begin_function(ir_module *m, uint32_t result_type, uint32_t parameter_type,
                           uint32_t *parameter);

typedef struct ir_branch {
    uint32_t head; /* The block that tests. */
    uint32_t merge;
} ir_branch;

/* Splits the module's `block` at the cursor. What is emitted until ir_end_if() runs only where
 * `condition` holds. A pass that splits blocks ends with ir_repair_phis(). */
ir_branch ir_if(ir_module *m, uint32_t condition);

/* Gives a phi of `value` and, where the branch was not taken, `otherwise`; or 0 if `value` is. */
uint32_t ir_end_if(ir_module *m, ir_branch branch, uint32_t value, uint32_t otherwise);

/* If the module's `block` heads a loop, moves its code from the cursor on into the body. */
void ir_end_loop_header(ir_module *m);

void ir_repair_phis(ir_module *m);

#endif
