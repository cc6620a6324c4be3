/* Makes a dispatch one piece of a larger grid. Each built-in that describes the grid becomes a
 * private variable, which the entry point sets first from the real one and the grid_piece. */
#include "compile/spirv/passes.h"

enum { FIRST_GROUP, TOTAL_GROUPS };

static uint32_t declare_piece(ir_module *m, uint32_t binding)
{
    uint32_t vector = ir_vector_type(m, ir_u32_type(m), 3);
    uint32_t block = ir_global(m, SpvOpTypeStruct, 0, IR_WORDS(vector, vector));
    ir_decorate(m, block, IR_WHOLE, SpvDecorationBlock, IR_NO_WORDS);
    ir_decorate(m, block, FIRST_GROUP, SpvDecorationOffset,
                IR_WORDS(offsetof(grid_piece, first_group)));
    ir_decorate(m, block, TOTAL_GROUPS, SpvDecorationOffset,
                IR_WORDS(offsetof(grid_piece, total_groups)));
    uint32_t variable = ir_variable(m, SpvStorageClassUniform, block);
    ir_bind(m, variable, binding);
    return variable;
}

static uint32_t whole_grid_value(ir_module *m, uint32_t piece, SpvBuiltIn built_in, uint32_t type,
                                 const uint32_t group_size[3])
{
    uint32_t member = built_in == SpvBuiltInNumWorkgroups ? TOTAL_GROUPS : FIRST_GROUP;
    uint32_t value = ir_load(m, ir_part_pointer(m, piece, ir_u32(m, member)));
    uint32_t vector = ir_def(m, value)->type;
    if (built_in == SpvBuiltInNumWorkgroups)
        return ir_cast(m, type, value);

    if (built_in == SpvBuiltInGlobalInvocationId) {
        uint32_t size[3];
        for (int axis = 0; axis < 3; axis++)
            size[axis] = ir_u32(m, group_size[axis]);
        uint32_t scale = ir_global(m, SpvOpConstantComposite, vector, (ir_words){size, 3});
        value = ir_emit(m, SpvOpIMul, vector, value, scale);
    }
    uint32_t real = ir_variable(m, SpvStorageClassInput, type);
    ir_decorate(m, real, IR_WHOLE, SpvDecorationBuiltIn, IR_WORDS(built_in));
    return ir_emit(m, SpvOpIAdd, type, ir_load(m, real), value);
}

static void make_private(ir_module *m, ir_inst *pointer)
{
    pointer->type = ir_pointer_type(m, SpvStorageClassPrivate, ir_pointee(m, pointer->id)->id);
}

void ir_split_grid(ir_module *m, const uint32_t group_size[3], uint32_t binding)
{
    ARRAY(ir_inst *) built_ins = {0};
    ir_for_each (inst, m, IR_GLOBALS) {
        if (inst->op != SpvOpVariable)
            continue;
        uint32_t which = ir_built_in(m, inst->id);
        if (which == SpvBuiltInWorkgroupId || which == SpvBuiltInNumWorkgroups ||
            which == SpvBuiltInGlobalInvocationId)
            array_push_in(&m->scratch, &built_ins, inst);
    }

    uint32_t piece = declare_piece(m, binding);
    m->cursor = ir_body(ir_entry(m));
    array_for_each (item, &built_ins) {
        ir_inst *variable = *item;
        uint32_t which = ir_built_in(m, variable->id);
        uint32_t value =
            whole_grid_value(m, piece, which, ir_pointee(m, variable->id)->id, group_size);
        /* Its name goes too: GLSL reserves it for the real one. */
        ir_forget_notes(m, variable->id);
        make_private(m, variable);
        variable->args[0] = SpvStorageClassPrivate;
        ir_move(m, variable, NULL);
        ir_emit(m, SpvOpStore, 0, variable->id, value);
    }

    ir_for_each (inst, m, IR_CODE) {
        if (!ir_is_chain(inst) && inst->op != SpvOpCopyObject)
            continue;
        const ir_inst *from = ir_type_of(m, inst->args[0]);
        if (from->op == SpvOpTypePointer && from->args[0] == SpvStorageClassPrivate &&
            ir_def(m, inst->type)->args[0] == SpvStorageClassInput)
            make_private(m, inst);
    }
}
