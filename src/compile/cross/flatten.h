#ifndef SHOAL_COMPILE_CROSS_FLATTEN_H
#define SHOAL_COMPILE_CROSS_FLATTEN_H

#include "compile/spirv/passes.h"

static inline bool ir_is_storage_block(const ir_module *m, const ir_inst *variable)
{
    return variable->args[0] == SpvStorageClassStorageBuffer ||
           ir_decoration(m, ir_binding_type(m, variable)->id, IR_WHOLE, SpvDecorationBufferBlock);
}

/* Turns the push constants, and each block whose layout OpenGL's GLSL cannot declare, into an
 * array of words. Gives the length of the push constants in uvec4. */
uint32_t ir_flatten_blocks(ir_module *m);

/* Whether a block is laid out as std140 or std430 would do it. */
bool ir_is_standard_layout(ir_module *m, const ir_inst *block, bool std140);

#endif
