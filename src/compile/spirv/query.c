/* Looking things up in a module. */
#include "compile/spirv/ir.h"

bool ir_is_atomic(const ir_inst *inst)
{
    return (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor) ||
           inst->op == SpvOpAtomicFAddEXT || inst->op == SpvOpAtomicFMinEXT ||
           inst->op == SpvOpAtomicFMaxEXT;
}

const char *ir_set_name(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpExtInst ? ir_string(ir_def(m, inst->args[0]), 0) : "";
}

enum GLSLstd450 ir_glsl_op(const ir_module *m, const ir_inst *inst)
{
    bool is_glsl = inst->op == SpvOpExtInst && strcmp(ir_set_name(m, inst), "GLSL.std.450") == 0;
    return is_glsl ? (enum GLSLstd450)inst->args[1] : GLSLstd450Bad;
}

const char *ir_name(const ir_module *m, uint32_t id, uint32_t member)
{
    for (const ir_inst *note = m->ids.items[id].notes; note; note = note->sibling) {
        if (note->op == SpvOpName && member == IR_WHOLE)
            return ir_string(note, 1);
        if (note->op == SpvOpMemberName && note->args[1] == member)
            return ir_string(note, 2);
    }
    return "";
}

ir_inst *ir_decoration(const ir_module *m, uint32_t id, uint32_t member, SpvDecoration which)
{
    for (ir_inst *note = m->ids.items[id].notes; note; note = note->sibling) {
        if (note->op == SpvOpDecorate && member == IR_WHOLE && note->args[1] == which)
            return note;
        if (note->op == SpvOpMemberDecorate && note->args[1] == member && note->args[2] == which)
            return note;
    }
    return NULL;
}

uint32_t ir_decoration_or(const ir_module *m, uint32_t id, uint32_t member, SpvDecoration which,
                          uint32_t otherwise)
{
    const ir_inst *note = ir_decoration(m, id, member, which);
    return note ? note->args[note->count - 1] : otherwise;
}

/* One walk over the notes, because a search for each member would be quadratic. */
const ir_member *ir_members(ir_module *m, const ir_inst *type)
{
    ir_member *members = arena_new_array(&m->scratch, ir_member, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i].name = "";
    for (const ir_inst *note = m->ids.items[type->id].notes; note; note = note->sibling) {
        if (note->op == SpvOpMemberName)
            members[note->args[1]].name = ir_string(note, 2);
        else if (note->op != SpvOpMemberDecorate)
            continue;
        else if (note->args[2] == SpvDecorationOffset)
            members[note->args[1]].offset = note->args[3];
        else if (note->args[2] == SpvDecorationMatrixStride)
            members[note->args[1]].matrix_stride = note->args[3];
        else if (note->args[2] == SpvDecorationRowMajor)
            members[note->args[1]].row_major = true;
    }
    return members;
}

bool ir_has_capability(const ir_module *m, SpvCapability capability)
{
    ir_for_each (inst, m, IR_CAPABILITIES)
        if (inst->args[0] == capability)
            return true;
    return false;
}

ir_inst *ir_scalar_type(const ir_module *m, const ir_inst *type)
{
    while (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix)
        type = ir_def(m, type->args[0]);
    return ir_def(m, type->id);
}

bool ir_is_wide(const ir_module *m, const ir_inst *type)
{
    const ir_inst *scalar = ir_scalar_type(m, type);
    return (scalar->op == SpvOpTypeInt || scalar->op == SpvOpTypeFloat) && scalar->args[0] == 64;
}

shoal_type ir_shoal_type(const ir_inst *type)
{
    static const shoal_type by_width[][3] = {
        {SHOAL_U8, SHOAL_I8, SHOAL_BYTES},
        {SHOAL_U16, SHOAL_I16, SHOAL_F16},
        {SHOAL_U32, SHOAL_I32, SHOAL_F32},
        {SHOAL_U64, SHOAL_I64, SHOAL_F64},
    };
    if (type->op != SpvOpTypeInt && type->op != SpvOpTypeFloat)
        return type->op == SpvOpTypeBool ? SHOAL_BOOL : SHOAL_BYTES;
    return by_width[floor_log2(type->args[0] / 8)][type->op == SpvOpTypeInt ? type->args[1] : 2];
}

uint32_t ir_lanes(const ir_inst *type)
{
    return type->op == SpvOpTypeVector ? type->args[1] : 1;
}

uint64_t ir_length(const ir_module *m, const ir_inst *type)
{
    switch (type->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return type->args[1];
    case SpvOpTypeArray:
        return ir_constant_value(m, type->args[1]);
    case SpvOpTypeStruct:
        return type->count;
    default:
        return 0;
    }
}

ir_inst *ir_part_type(const ir_module *m, const ir_inst *type, uint64_t index)
{
    return ir_def(m, type->args[type->op == SpvOpTypeStruct ? index : 0]);
}

bool ir_constant_bits(const ir_module *m, uint32_t id, uint64_t *bits)
{
    const ir_inst *inst = ir_def(m, id);
    *bits = 0;
    switch (inst->op) {
    case SpvOpConstant: {
        uint32_t width = ir_def(m, inst->type)->args[0];
        *bits = width == 64 ? (uint64_t)inst->args[1] << 32 | inst->args[0]
                            : inst->args[0] & (UINT32_MAX >> (32 - width));
        return true;
    }
    case SpvOpConstantTrue:
        *bits = 1;
        return true;
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
        return ir_shoal_type(ir_def(m, inst->type)) != SHOAL_BYTES;
    default:
        return false;
    }
}

bool ir_constant_lane(const ir_module *m, uint32_t id, uint32_t lane, uint64_t *bits)
{
    const ir_inst *inst = ir_def(m, id);
    return ir_constant_bits(m, inst->op == SpvOpConstantComposite ? inst->args[lane] : id, bits);
}

uint64_t ir_constant_value(const ir_module *m, uint32_t id)
{
    uint64_t bits;
    ir_constant_bits(m, id, &bits);
    return bits;
}

ir_inst *ir_body(const ir_inst *function)
{
    const ir_inst *last = function;
    while (last->op != SpvOpLabel)
        last = ir_next(last);
    /* Line numbers may lie between the variables. */
    for (const ir_inst *inst = ir_next(last);
         inst->op == SpvOpVariable || inst->op == SpvOpLine || inst->op == SpvOpNoLine;
         inst = ir_next(inst))
        last = inst;
    return ir_next(last);
}

bool ir_operand_is_id(const ir_module *m, const ir_inst *inst, uint32_t operand)
{
    /* The literals of each run of operations, from the first to the last that it has. */
    static const struct {
        SpvOp first_op, last_op;
        uint32_t first, last;
    } literals[] = {
        {SpvOpLine, SpvOpLine, 1, UINT32_MAX},
        {SpvOpExtInst, SpvOpExtInst, 1, 1},
        {SpvOpFunction, SpvOpFunction, 0, 0},
        {SpvOpVariable, SpvOpVariable, 0, 0},
        {SpvOpLoad, SpvOpLoad, 1, UINT32_MAX},
        {SpvOpStore, SpvOpCopyMemory, 2, UINT32_MAX},
        {SpvOpArrayLength, SpvOpArrayLength, 1, 1},
        {SpvOpVectorShuffle, SpvOpVectorShuffle, 2, UINT32_MAX},
        {SpvOpCompositeExtract, SpvOpCompositeExtract, 1, UINT32_MAX},
        {SpvOpCompositeInsert, SpvOpCompositeInsert, 2, UINT32_MAX},
        {SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, 2, 2},
        {SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod, 3, 3},
        {SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod, 2, 2},
        {SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, 3, 3},
        {SpvOpImageFetch, SpvOpImageFetch, 2, 2},
        {SpvOpImageGather, SpvOpImageDrefGather, 3, 3},
        {SpvOpImageRead, SpvOpImageRead, 2, 2},
        {SpvOpImageWrite, SpvOpImageWrite, 3, 3},
        {SpvOpLoopMerge, SpvOpLoopMerge, 2, UINT32_MAX},
        {SpvOpSelectionMerge, SpvOpSelectionMerge, 1, 1},
        {SpvOpBranchConditional, SpvOpBranchConditional, 3, 4},
        {SpvOpGroupNonUniformBallotBitCount, SpvOpGroupNonUniformBallotBitCount, 1, 1},
        {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor, 1, 1},
        {SpvOpSDot, SpvOpSUDot, 2, 2},
        {SpvOpSDotAccSat, SpvOpSUDotAccSat, 3, 3},
    };
    if (inst->op == SpvOpSwitch && operand > 1)
        return (operand - 1) % (ir_type_of(m, inst->args[0])->args[0] > 32 ? 3 : 2) == 0;
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (inst->op >= literals[i].first_op && inst->op <= literals[i].last_op)
            return operand < literals[i].first || operand > literals[i].last;
    return true;
}

const ir_lifetime *ir_find_lifetimes(ir_module *m)
{
    ir_lifetime *lives = ir_table(m, ir_lifetime);
    uint32_t position = 0;
    ir_for_each (inst, m, IR_CODE) {
        lives[inst->id].defined = ++position;
        for (uint32_t i = 0; i < inst->count; i++)
            if (inst->args[i] < m->ids.count && ir_operand_is_id(m, inst, i))
                lives[inst->args[i]].last_used = position;
    }
    return lives;
}

bool ir_is_first_block(const ir_inst *inst)
{
    SpvOp before = inst->op == SpvOpLabel ? ir_previous(inst)->op : SpvOpNop;
    return before == SpvOpFunction || before == SpvOpFunctionParameter;
}

ir_inst *ir_terminator(const ir_inst *label)
{
    ir_inst *inst = ir_next(label);
    while (ir_next(inst)->op != SpvOpLabel && ir_next(inst)->op != SpvOpFunctionEnd)
        inst = ir_next(inst);
    return inst;
}

ir_inst *ir_after_phis(const ir_inst *inst)
{
    ir_inst *next = ir_next(inst);
    while (next->op == SpvOpPhi)
        next = ir_next(next);
    return next;
}

const ir_inst *ir_merge_before(const ir_inst *terminator)
{
    const ir_inst *merge = ir_previous(terminator);
    return merge->op == SpvOpSelectionMerge || merge->op == SpvOpLoopMerge ? merge : NULL;
}

bool ir_operand_is_target(const ir_module *m, const ir_inst *terminator, uint32_t operand)
{
    bool chooses = terminator->op == SpvOpBranchConditional || terminator->op == SpvOpSwitch;
    return chooses ? operand > 0 && ir_operand_is_id(m, terminator, operand)
                   : terminator->op == SpvOpBranch;
}
