/* Computes in f32 what a kernel wrote in f64. */
#include "compile/spirv/narrow/narrow.h"

#include "compile/spirv/spirv.h"

/* The operands of a type that are types themselves. */
static uint32_t *part_types(const ir_inst *inst, uint32_t *count)
{
    switch (inst->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeImage:
        *count = 1;
        return inst->args;
    case SpvOpTypePointer:
    case SpvOpFunction:
        *count = 1;
        return inst->args + 1;
    default:
        *count = inst->op == SpvOpTypeStruct || inst->op == SpvOpTypeFunction ? inst->count : 0;
        return inst->args;
    }
}

static const bool *find_f64_types(narrower *n)
{
    bool *holds = ir_table(n->m, bool);
    ir_for_each (inst, n->m, IR_GLOBALS) {
        uint32_t count;
        const uint32_t *parts = part_types(inst, &count);
        bool found = ir_shoal_type(inst) == SHOAL_F64;
        for (uint32_t i = 0; i < count; i++)
            found |= holds[parts[i]];
        if (inst->op != SpvOpTypePointer)
            holds[inst->id] = found;
        else if (found && inst->args[0] == SpvStorageClassPhysicalStorageBuffer)
            narrow_refuse(n, "f64 behind a buffer reference");
    }
    return holds;
}

static bool is_f64(const ir_module *m, const ir_inst *type)
{
    return ir_shoal_type(ir_scalar_type(m, type)) == SHOAL_F64;
}

/* What looks at the bits of an f64 still sees those of an f64. */
static void rewrite_bits(narrower *n, ir_inst *inst, uint32_t operand)
{
    ir_module *m = n->m;
    const ir_inst *from = ir_type_of(m, operand);
    const ir_inst *to = ir_def(m, inst->type);
    if (is_f64(m, from) == is_f64(m, to))
        return;
    if (ir_lanes(is_f64(m, from) ? from : to) > 1)
        narrow_refuse(n, "a cast of the bits of an f64 vector");
    uint32_t value = is_f64(m, from) ? ir_cast(m, to->id, narrow_encode(n, operand))
                                     : narrow_decode(n, ir_cast(m, n->pair, operand));
    ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(value));
}

static void rewrite_operations(narrower *n)
{
    ir_module *m = n->m;
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        enum GLSLstd450 glsl = ir_glsl_op(m, inst);
        if (inst->op == SpvOpBitcast)
            rewrite_bits(n, inst, inst->args[0]);
        else if (glsl == GLSLstd450PackDouble2x32 || glsl == GLSLstd450UnpackDouble2x32)
            rewrite_bits(n, inst, inst->args[2]);
        else if (ir_is_atomic(inst) && is_f64(m, ir_pointee(m, inst->args[0])))
            narrow_refuse(n, "an atomic operation on f64");
    }
}

static void round_constants(ir_module *m)
{
    ir_for_each (inst, m, IR_GLOBALS) {
        if (inst->op == SpvOpConstant && is_f64(m, ir_def(m, inst->type))) {
            shoal_scalar value = {.u64 = ir_constant_value(m, inst->id)};
            ir_rewrite(m, inst, SpvOpConstant, IR_WORDS(shoal_f32((float)value.f64).u32));
        }
    }
}

/* Only aggregates and pointers may be declared twice, so the first of other equal types is kept. */
static const ir_inst *first_equal_type(ir_module *m, map *seen, ir_inst *type)
{
    uint32_t *key = arena_new_array(&m->scratch, uint32_t, type->count + 1U);
    key[0] = type->op;
    memcpy(key + 1, type->args, type->count * sizeof *key);
    size_t size = (type->count + 1U) * sizeof *key;
    const ir_inst *first = map_find(seen, key, size);
    if (!first)
        map_put(seen, key, size, type);
    return first ? first : type;
}

static void merge_types(ir_module *m)
{
    uint32_t *merged = ir_table(m, uint32_t);
    map seen = {.memory = &m->scratch};
    for (ir_section section = IR_GLOBALS; section <= IR_CODE; section++) {
        ir_for_each (inst, m, section) {
            uint32_t count;
            uint32_t *parts = part_types(inst, &count);
            for (uint32_t i = 0; i < count; i++)
                parts[i] = merged[parts[i]] ? merged[parts[i]] : parts[i];
            inst->type = merged[inst->type] ? merged[inst->type] : inst->type;

            if (inst->op == SpvOpFConvert && ir_def(m, inst->args[0])->type == inst->type)
                inst->op = SpvOpCopyObject;
            if (ir_shoal_type(inst) == SHOAL_F64)
                inst->args[0] = 32;
            if ((inst->op >= SpvOpTypeFloat && inst->op <= SpvOpTypeMatrix) ||
                inst->op == SpvOpTypeFunction)
                merged[inst->id] = first_equal_type(m, &seen, inst)->id;
            if (merged[inst->id] && merged[inst->id] != inst->id)
                ir_remove(m, inst);
        }
    }
}

static void narrow(ir_module *m, void *context)
{
    (void)context;
    ir_fold_constants(m);
    ir_strip_debug_info(m, true);
    narrower n = {
        .m = m, .padded.memory = &m->scratch, .pair = ir_vector_type(m, ir_u32_type(m), 2)};
    n.layouts = ir_layouts_create(m);
    n.structs[0] = ir_table(m, stored_struct);
    n.structs[1] = ir_table(m, stored_struct);
    n.holds_f64 = find_f64_types(&n);
    rewrite_operations(&n);
    narrow_blocks(&n);
    round_constants(m);
    merge_types(m);
    ir_for_each (inst, m, IR_CAPABILITIES)
        if (inst->args[0] == SpvCapabilityFloat64 ||
            inst->args[0] == SpvCapabilityAtomicFloat64AddEXT)
            ir_remove(m, inst);
}

shoal_status spirv_narrow(arena *memory, spirv_code code, shoal_reflection *reflection,
                          spirv_code *result)
{
    if (reflection->features & SHOAL_FEATURE_BIT(SHOAL_FEATURE_F64)) {
        shoal_reflection narrowed;
        TRY(ir_run(memory, code, narrow, NULL, &code));
        TRY(spirv_reflect(memory, code, &narrowed));
        reflection->features = narrowed.features;
        reflection->shared_bytes = narrowed.shared_bytes;
        reflection->narrowed_f64 = true;
    }
    *result = code;
    return SHOAL_OK;
}
