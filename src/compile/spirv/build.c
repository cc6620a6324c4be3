#include "compile/spirv/build.h"

void ir_require_capability(ir_module *m, SpvCapability capability)
{
    if (!ir_has_capability(m, capability))
        ir_insert(m, IR_CAPABILITIES, NULL, SpvOpCapability, 0, 0, IR_WORDS(capability));
}

uint32_t ir_global(ir_module *m, SpvOp op, uint32_t type, ir_words args)
{
    return ir_insert(m, IR_GLOBALS, NULL, op, type, ir_new_id(m), args)->id;
}

/* Gives the place of the id of the first global with these words, which holds 0 if it is new. */
static uint32_t *interned_id(ir_module *m, SpvOp op, uint32_t type, ir_words args)
{
    size_t key_size = (2 + args.count) * sizeof(uint32_t);
    uint32_t *entry = arena_alloc(&m->scratch, sizeof(uint32_t) + key_size);
    uint32_t *key = entry + 1;
    key[0] = op;
    key[1] = type;
    for (size_t i = 0; i < args.count; i++)
        key[2 + i] = args.items[i];
    uint32_t *known = map_find(&m->interned, key, key_size);
    if (!known)
        map_put(&m->interned, key, key_size, entry);
    return known ? known : entry;
}

static bool is_shareable(SpvOp op)
{
    return (op >= SpvOpTypeVoid && op <= SpvOpTypeMatrix) || op == SpvOpTypePointer ||
           op == SpvOpTypeFunction || op == SpvOpConstant;
}

uint32_t ir_intern(ir_module *m, SpvOp op, uint32_t type, ir_words args)
{
    if (!m->interned.count) {
        ir_for_each (inst, m, IR_GLOBALS) {
            if (is_shareable(inst->op)) {
                uint32_t *id = interned_id(m, inst->op, inst->type, ir_args(inst));
                *id = *id ? *id : inst->id;
            }
        }
    }
    uint32_t *id = interned_id(m, op, type, args);
    if (!*id)
        *id = ir_global(m, op, type, args);
    return *id;
}

uint32_t ir_bool_type(ir_module *m)
{
    return ir_intern(m, SpvOpTypeBool, 0, IR_NO_WORDS);
}

uint32_t ir_u32_type(ir_module *m)
{
    return ir_intern(m, SpvOpTypeInt, 0, IR_WORDS(32, 0));
}

uint32_t ir_i32_type(ir_module *m)
{
    return ir_intern(m, SpvOpTypeInt, 0, IR_WORDS(32, 1));
}

uint32_t ir_f32_type(ir_module *m)
{
    return ir_intern(m, SpvOpTypeFloat, 0, IR_WORDS(32));
}

uint32_t ir_vector_type(ir_module *m, uint32_t scalar, uint32_t lanes)
{
    return lanes == 1 ? scalar : ir_intern(m, SpvOpTypeVector, 0, IR_WORDS(scalar, lanes));
}

uint32_t ir_truth_type(ir_module *m, uint32_t type)
{
    uint32_t lanes = ir_lanes(ir_def(m, type));
    return ir_vector_type(m, ir_bool_type(m), lanes);
}

uint32_t ir_pointer_type(ir_module *m, SpvStorageClass storage, uint32_t pointee)
{
    return ir_intern(m, SpvOpTypePointer, 0, IR_WORDS(storage, pointee));
}

uint32_t ir_u32(ir_module *m, uint32_t value)
{
    return ir_intern(m, SpvOpConstant, ir_u32_type(m), IR_WORDS(value));
}

uint32_t ir_true(ir_module *m)
{
    return ir_intern(m, SpvOpConstantTrue, ir_bool_type(m), IR_NO_WORDS);
}

uint32_t ir_null(ir_module *m, uint32_t type)
{
    return ir_intern(m, SpvOpConstantNull, type, IR_NO_WORDS);
}

ir_words ir_literal(ir_module *m, const ir_inst *type, uint64_t bits)
{
    /* A narrow literal is sign-extended if its type is signed, and otherwise zero-extended. */
    uint32_t spare = 64 - type->args[0];
    bool is_signed = type->op == SpvOpTypeInt && type->args[1];
    bits = is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return (ir_words){arena_copy(&m->scratch, words, sizeof words), spare ? 1 : 2};
}

uint32_t ir_splat(ir_module *m, uint32_t type, uint64_t bits)
{
    const ir_inst *scalar = ir_scalar_type(m, ir_def(m, type));
    uint32_t one = ir_intern(m, SpvOpConstant, scalar->id, ir_literal(m, scalar, bits));
    ir_words lanes = {(uint32_t[]){one, one, one, one}, ir_lanes(ir_def(m, type))};
    return lanes.count == 1 ? one : ir_intern(m, SpvOpConstantComposite, type, lanes);
}

uint32_t ir_variable(ir_module *m, SpvStorageClass storage, uint32_t type)
{
    return ir_global(m, SpvOpVariable, ir_pointer_type(m, storage, type), IR_WORDS(storage));
}

static void redecorate(ir_module *m, uint32_t id, SpvDecoration which, uint32_t value)
{
    ir_inst *old = ir_decoration(m, id, IR_WHOLE, which);
    if (old)
        old->args[2] = value;
    else
        ir_decorate(m, id, IR_WHOLE, which, IR_WORDS(value));
}

void ir_bind(ir_module *m, uint32_t variable, uint32_t binding)
{
    redecorate(m, variable, SpvDecorationDescriptorSet, 0);
    redecorate(m, variable, SpvDecorationBinding, binding);
}

uint32_t ir_emit_words(ir_module *m, SpvOp op, uint32_t type, ir_words args)
{
    return ir_insert(m, IR_CODE, m->cursor, op, type, type ? ir_new_id(m) : 0, args)->id;
}

uint32_t ir_glsl_set(ir_module *m)
{
    ir_for_each (inst, m, IR_IMPORTS)
        if (strcmp(ir_string(inst, 0), "GLSL.std.450") == 0)
            return inst->id;
    ir_words name = ir_with_string(m, IR_NO_WORDS, "GLSL.std.450");
    return ir_insert(m, IR_IMPORTS, NULL, SpvOpExtInstImport, 0, ir_new_id(m), name)->id;
}

uint32_t ir_cast(ir_module *m, uint32_t type, uint32_t value)
{
    return ir_def(m, value)->type == type ? value : ir_emit(m, SpvOpBitcast, type, value);
}

uint32_t ir_broadcast(ir_module *m, uint32_t type, uint32_t scalar)
{
    ir_words lanes = {(uint32_t[]){scalar, scalar, scalar, scalar}, ir_lanes(ir_def(m, type))};
    return lanes.count == 1 ? scalar : ir_emit_words(m, SpvOpCompositeConstruct, type, lanes);
}

uint32_t ir_lane(ir_module *m, uint32_t value, uint32_t lane)
{
    const ir_inst *type = ir_type_of(m, value);
    return ir_lanes(type) == 1
               ? value
               : ir_emit(m, SpvOpCompositeExtract, ir_scalar_type(m, type)->id, value, lane);
}

uint32_t ir_load(ir_module *m, uint32_t pointer)
{
    return ir_emit(m, SpvOpLoad, ir_pointee(m, pointer)->id, pointer);
}

void ir_reset_variable(ir_module *m, const ir_inst *variable)
{
    ir_emit(m, SpvOpStore, 0, variable->id,
            variable->count > 1 ? variable->args[1] : ir_null(m, ir_pointee(m, variable->id)->id));
}

uint32_t ir_part_pointer(ir_module *m, uint32_t pointer, uint32_t index)
{
    const ir_inst *part = ir_part_type(m, ir_pointee(m, pointer), ir_constant_value(m, index));
    uint32_t type = ir_pointer_type(m, ir_storage_of(m, pointer), part->id);
    return ir_emit(m, SpvOpAccessChain, type, pointer, index);
}

ir_inst *ir_label(ir_module *m, uint32_t id)
{
    return ir_insert(m, IR_CODE, m->cursor, SpvOpLabel, 0, id, IR_NO_WORDS);
}

uint32_t ir_begin_function(ir_module *m, uint32_t result_type, uint32_t parameter_type,
                           uint32_t *parameter)
{
    const uint32_t types[] = {result_type, parameter_type};
    uint32_t type = ir_intern(m, SpvOpTypeFunction, 0, (ir_words){types, parameter_type ? 2 : 1});
    m->cursor = NULL;
    uint32_t function = ir_emit(m, SpvOpFunction, result_type, SpvFunctionControlMaskNone, type);
    if (parameter_type)
        *parameter = ir_emit_words(m, SpvOpFunctionParameter, parameter_type, IR_NO_WORDS);
    m->block = ir_label(m, ir_new_id(m));
    return function;
}

static uint32_t current_piece(const ir_module *m)
{
    return (m->block->sibling ? m->block->sibling : m->block)->id;
}

/* A block cannot head both a loop and a selection, and the back edge must reach the block that
 * heads the loop. So a loop's header ends at the cursor, and the rest of it joins the body. */
void ir_end_loop_header(ir_module *m)
{
    ir_inst *loop = m->cursor;
    while (loop && loop->op != SpvOpLoopMerge && loop->op != SpvOpLabel)
        loop = ir_next(loop);
    if (!loop || loop->op != SpvOpLoopMerge)
        return;

    ir_inst *branch = ir_next(loop);
    if (m->cursor == loop)
        m->cursor = branch;
    uint32_t rest = ir_new_id(m);
    /* It is copied, not moved, because a walk over the code may be about to step on it. */
    ir_remove(m, loop);
    loop = ir_insert(m, IR_CODE, m->cursor, SpvOpLoopMerge, 0, 0, ir_args(loop));
    ir_emit(m, SpvOpBranch, 0, rest);
    m->block->sibling = ir_label(m, rest);

    /* A branch that neither leaves the loop nor continues it needs a merge block of its own. */
    bool forks = branch->op == SpvOpBranchConditional;
    for (int i = 1; forks && i <= 2; i++)
        forks = branch->args[i] != loop->args[0] && branch->args[i] != loop->args[1];
    if (forks) {
        uint32_t never = ir_new_id(m);
        ir_inst *after = ir_next(branch);
        ir_insert(m, IR_CODE, branch, SpvOpSelectionMerge, 0, 0, IR_WORDS(never, 0));
        ir_insert(m, IR_CODE, after, SpvOpLabel, 0, never, IR_NO_WORDS);
        ir_insert(m, IR_CODE, after, SpvOpUnreachable, 0, 0, IR_NO_WORDS);
    }
    if (loop->args[1] == m->block->id)
        loop->args[1] = rest;
}

ir_branch ir_if(ir_module *m, uint32_t condition)
{
    if (!m->block->sibling)
        ir_end_loop_header(m);
    ir_branch branch = {current_piece(m), ir_new_id(m)};
    uint32_t taken = ir_new_id(m);
    ir_emit(m, SpvOpSelectionMerge, 0, branch.merge, SpvSelectionControlMaskNone);
    ir_emit(m, SpvOpBranchConditional, 0, condition, taken, branch.merge);
    m->block->sibling = ir_label(m, taken);
    return branch;
}

uint32_t ir_end_if(ir_module *m, ir_branch branch, uint32_t value, uint32_t otherwise)
{
    uint32_t taken = current_piece(m);
    ir_emit(m, SpvOpBranch, 0, branch.merge);
    m->block->sibling = ir_label(m, branch.merge);
    if (!value)
        return 0;
    uint32_t type = ir_def(m, value)->type;
    uint32_t phi = ir_emit(m, SpvOpPhi, type, value, taken, otherwise, branch.head);
    ir_def(m, phi)->joins_pieces = true;
    return phi;
}

void ir_repair_phis(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpPhi || inst->joins_pieces)
            continue;
        for (uint32_t i = 1; i < inst->count; i += 2) {
            const ir_inst *last_piece = ir_def(m, inst->args[i])->sibling;
            if (last_piece)
                inst->args[i] = last_piece->id;
        }
    }
    ir_for_each (inst, m, IR_CODE) {
        inst->sibling = NULL;
        inst->joins_pieces = false;
    }
}
