/* The built-in functions that touch memory or other invocations. */
#include "compile/wgsl/emit.h"

void emit_barrier(emitter *g, SpvScope scope, uint32_t memory)
{
    uint32_t scope_id = emit_u32(g, scope);
    DO(g, SpvOpControlBarrier, scope_id, scope_id,
       emit_u32(g, memory | SpvMemorySemanticsAcquireReleaseMask));
}

static uint32_t array_length(emitter *g, const expr *e)
{
    const place *array = emit_place(g, e->operands[0]);
    if (array->viewed)
        return array->length;
    /* The array is the last member of its block, which may be a wrapper. */
    return OP(g, SpvOpArrayLength, e->type, array->parent ? array->parent->id : array->id,
              array->index);
}

static uint32_t uniform_load(emitter *g, const expr *e)
{
    const place *from = emit_place(g, e->operands[0]);
    emit_barrier(g, SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask);
    uint32_t value = emit_load(g, from);
    emit_barrier(g, SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask);
    return value;
}

/* WGSL's atomics are all relaxed. */
static uint32_t atomic(emitter *g, const expr *e)
{
    const place *target = emit_place(g, e->operands[0]);
    uint32_t x[2] = {0};
    for (unsigned i = 1; i < e->count; i++)
        x[i - 1] = emit_value(g, e->operands[i]);

    g->at = e->at;
    datatype *type = target->type->element;
    SpvOp op = emit_choose(e->builtin->instructions, type->scalar);
    if (scalar_in(type->scalar, SET_INT64)) {
        emit_require(g, FEATURE(I64_ATOMICS));
        emit_capability(g, SpvCapabilityInt64Atomics);
    } else if (type->scalar == SCALAR_F32) {
        emit_require(g, FEATURE(F32_ATOMIC_ADD));
        emit_capability(g, SpvCapabilityAtomicFloat32AddEXT);
        if (e->builtin->id == BUILTIN_atomicSub)
            x[0] = OP(g, SpvOpFNegate, type, x[0]);
    }

    uint32_t pointer = emit_pointer(g, target);
    uint32_t scope =
        emit_u32(g, target->space == SPACE_STORAGE ? SpvScopeDevice : SpvScopeWorkgroup);
    uint32_t relaxed = emit_u32(g, SpvMemorySemanticsMaskNone);
    if (op == SpvOpAtomicStore) {
        DO(g, op, pointer, scope, relaxed, x[0]);
        return 0;
    }
    if (op != SpvOpAtomicCompareExchange)
        return emit_result(g, op, type, (uint32_t[]){pointer, scope, relaxed, x[0]}, 2U + e->count);
    uint32_t old = OP(g, op, type, pointer, scope, relaxed, relaxed, x[1], x[0]);
    return OP(g, SpvOpCompositeConstruct, e->type, old,
              OP(g, SpvOpIEqual, type_item(e->type, 1), old, x[0]));
}

static SpvCapability subgroup_capability(builtin_id id)
{
    switch (id) {
    case BUILTIN_subgroupAll ... BUILTIN_subgroupAny:
        return SpvCapabilityGroupNonUniformVote;
    case BUILTIN_subgroupBallot ... BUILTIN_subgroupBroadcastFirst:
        return SpvCapabilityGroupNonUniformBallot;
    case BUILTIN_subgroupAdd ... BUILTIN_subgroupExclusiveMul:
        return SpvCapabilityGroupNonUniformArithmetic;
    case BUILTIN_subgroupShuffle ... BUILTIN_subgroupShuffleXor:
        return SpvCapabilityGroupNonUniformShuffle;
    case BUILTIN_subgroupShuffleUp ... BUILTIN_subgroupShuffleDown:
        return SpvCapabilityGroupNonUniformShuffleRelative;
    case BUILTIN_quadBroadcast ... BUILTIN_quadSwapDiagonal:
        return SpvCapabilityGroupNonUniformQuad;
    default:
        return SpvCapabilityGroupNonUniform;
    }
}

static uint32_t subgroup(emitter *g, const expr *e)
{
    builtin_id id = e->builtin->id;
    SpvCapability capability = subgroup_capability(id);
    emit_require(g, FEATURE(SUBGROUPS));
    emit_require(
        g, (capability == SpvCapabilityGroupNonUniformQuad ? FEATURE(SUBGROUP_QUADS) : 0) |
               (e->type->scalars & (SET_F16 | SET_INT64) ? FEATURE(SUBGROUP_EXTENDED_TYPES) : 0));
    emit_capability(g, SpvCapabilityGroupNonUniform);
    emit_capability(g, capability);
    if (id == BUILTIN_subgroupBarrier) {
        emit_barrier(g, SpvScopeSubgroup, SpvMemorySemanticsWorkgroupMemoryMask);
        return 0;
    }

    uint32_t words[3] = {emit_u32(g, SpvScopeSubgroup)};
    size_t count = 1;
    if (capability == SpvCapabilityGroupNonUniformArithmetic)
        words[count++] = id >= BUILTIN_subgroupExclusiveAdd   ? SpvGroupOperationExclusiveScan
                         : id >= BUILTIN_subgroupInclusiveAdd ? SpvGroupOperationInclusiveScan
                                                              : SpvGroupOperationReduce;
    if (e->count)
        words[count++] = emit_value(g, e->operands[0]);
    else if (id == BUILTIN_subgroupBallot)
        words[count++] = INTS(g, type_scalar(g->c, SCALAR_BOOL), 1);
    if (e->count == 2) {
        expr *lane = e->operands[1];
        words[count++] = lane->value
                             ? emit_u32(g, (uint32_t)lane->value->lanes[0].u)
                             : emit_convert(g, emit_value(g, lane), lane->type, emit_u32_type(g));
    } else if (id >= BUILTIN_quadSwapX) {
        words[count++] = emit_u32(g, id - BUILTIN_quadSwapX);
    }
    return emit_result(g, emit_choose(e->builtin->instructions, e->type->scalar), e->type, words,
                       count);
}

uint32_t emit_collective(emitter *g, expr *e)
{
    switch (e->builtin->class) {
    case CLASS_ATOMIC:
        return atomic(g, e);
    case CLASS_SUBGROUP:
        return subgroup(g, e);
    case CLASS_VIEW:
        return emit_buffer_length(g, emit_place(g, e->operands[0]));
    case CLASS_BARRIER:
        emit_barrier(g, SpvScopeWorkgroup, e->builtin->instructions[0]);
        return 0;
    default:
        return e->builtin->id == BUILTIN_arrayLength ? array_length(g, e) : uniform_load(g, e);
    }
}
