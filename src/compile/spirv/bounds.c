/* Makes out-of-range access harmless.
 *
 * An index into a buffer gives its pointer a condition, and each access through that pointer runs
 * only where the condition holds. The runtime makes sure that a view covers its block's fixed part,
 * so only indices can lead outside it. Any other index is clamped, which is all that a read needs,
 * and gives its condition to writes alone.
 *
 * A texel that is read from outside its image gives zero too. Vulkan and OpenGL both discard a
 * write there by themselves. */
#include "compile/spirv/passes.h"

/* What is known of a pointer, or of an image that was loaded through one. */
typedef struct place {
    const ir_inst *variable; /* The buffer. NULL for other memory, or if chosen at run time. */
    uint32_t binding_index;  /* Into an array of bindings, or 0. */
    uint32_t inside;         /* The condition, or 0 if there is none. */
    uint32_t device_index;   /* Into the runtime array, where the device checks it, or 0. */
} place;

typedef struct known_length {
    const ir_inst *function;
    uint32_t value;
} known_length;

typedef struct checker {
    ir_module *m;
    const shoal_env *env;
    const ir_use *uses;
    const uint32_t *ceilings;
    place *places;
    known_length *lengths; /* By variable. */
    const ir_inst *function;
} checker;

static bool is_buffer(SpvStorageClass storage)
{
    return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform;
}

_Noreturn static void refuse_variable_pointer(ir_module *m)
{
    ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
            "the bounds of variable pointers cannot be checked; index the buffer or array itself, "
            "or compile the kernel as `unchecked`");
}

static place place_of(const checker *c, uint32_t pointer)
{
    const ir_inst *inst = ir_def(c->m, pointer);
    if (!is_buffer(ir_storage_of(c->m, pointer)))
        return c->places[pointer];
    if (inst->op == SpvOpVariable)
        return (place){inst};
    if (!c->places[pointer].variable)
        refuse_variable_pointer(c->m);
    return c->places[pointer];
}

static uint32_t clamp(ir_module *m, uint32_t index, uint64_t last)
{
    uint32_t limit = ir_u32(m, (uint32_t)min_u64(last, UINT32_MAX));
    return ir_emit_glsl(m, GLSLstd450UMin, ir_u32_type(m), index, limit);
}

/* The index as 32 bits, in which one that is negative or too wide is large. */
static uint32_t index_as_word(ir_module *m, uint32_t index)
{
    const ir_inst *type = ir_type_of(m, index);
    if (type->args[0] < 32)
        return ir_emit(m, SpvOpSConvert, ir_u32_type(m), index);
    if (type->args[0] == 32)
        return index;
    uint32_t limit = ir_intern(m, SpvOpConstant, type->id, IR_WORDS(UINT32_MAX, 0));
    uint32_t narrow = ir_emit_glsl(m, GLSLstd450UMin, type->id, index, limit);
    return ir_emit(m, SpvOpUConvert, ir_u32_type(m), narrow);
}

static void require_below(ir_module *m, place *at, uint32_t index, uint32_t length)
{
    uint32_t below = ir_emit(m, SpvOpULessThan, ir_bool_type(m), index, length);
    at->inside =
        at->inside ? ir_emit(m, SpvOpLogicalAnd, ir_bool_type(m), at->inside, below) : below;
}

/* A single buffer is measured once, at the start of each function that indexes it. */
static uint32_t runtime_length(checker *c, const place *at)
{
    ir_module *m = c->m;
    uint32_t member = ir_binding_type(m, at->variable)->count - 1U;
    if (at->binding_index) {
        uint32_t block = ir_part_pointer(m, at->variable->id, at->binding_index);
        return ir_emit(m, SpvOpArrayLength, ir_u32_type(m), block, member);
    }
    known_length *known = &c->lengths[at->variable->id];
    if (known->function != c->function) {
        ir_inst *cursor = m->cursor;
        m->cursor = ir_body(c->function);
        known->function = c->function;
        known->value = ir_emit(m, SpvOpArrayLength, ir_u32_type(m), at->variable->id, member);
        m->cursor = cursor;
    }
    return known->value;
}

/* Robust access checks a byte offset of 32 bits against a size rounded up to its granule. It
 * covers an array if no rounding can occur and some element lies past every view without wrapping
 * round. Gives that element, at which indices can be held, or 0. */
static uint64_t robust_ceiling(const checker *c, const place *at, const ir_inst *array)
{
    const ir_inst *block = ir_binding_type(c->m, at->variable);
    uint64_t start = ir_decoration_or(c->m, block->id, block->count - 1U, SpvDecorationOffset, 0);
    uint64_t stride = ir_decoration_or(c->m, array->id, IR_WHOLE, SpvDecorationArrayStride, 0);
    uint64_t granule = max_u64(c->env->limits[SHOAL_LIMIT_ROBUST_GRANULE], 1);
    uint64_t longest_view = c->env->limits[SHOAL_LIMIT_STORAGE_BYTES];
    if (!shoal_env_has(c->env, SHOAL_FEATURE_ROBUST_ACCESS) || !stride || start % granule ||
        stride % granule || longest_view < start)
        return 0;
    uint64_t beyond = (longest_view - start) / stride;
    return start + (beyond + 1) * stride <= (uint64_t)1 << 32 ? beyond : 0;
}

static uint32_t check_runtime_index(checker *c, place *at, const ir_inst *array, uint32_t index)
{
    uint64_t ceiling = robust_ceiling(c, at, array);
    uint32_t checked = index_as_word(c->m, index);
    if (!ceiling) {
        require_below(c->m, at, checked, runtime_length(c, at));
        return checked;
    }
    at->device_index = c->ceilings[index] <= ceiling ? checked : clamp(c->m, checked, ceiling);
    return at->device_index;
}

static uint32_t check_fixed_index(checker *c, place *at, const ir_inst *type, uint32_t index)
{
    uint64_t length = ir_length(c->m, type);
    bool chooses_binding = at->variable && type == ir_pointee(c->m, at->variable->id);
    if (c->ceilings[index] >= length) {
        index = index_as_word(c->m, index);
        require_below(c->m, at, index, ir_u32(c->m, (uint32_t)length));
        /* A driver may fetch a descriptor ahead of the branch, and compilers refuse a constant
         * that is out of range even where it is never reached. */
        if (!at->variable || chooses_binding || ir_def(c->m, index)->op == SpvOpConstant)
            index = clamp(c->m, index, length - 1);
    }
    if (chooses_binding)
        at->binding_index = index;
    return index;
}

static void check_chain(checker *c, ir_inst *chain)
{
    ir_module *m = c->m;
    if (ir_storage_of(m, chain->id) == SpvStorageClassPhysicalStorageBuffer)
        return;
    if (chain->op == SpvOpPtrAccessChain)
        refuse_variable_pointer(m);
    place at = place_of(c, chain->args[0]);
    const ir_inst *type = ir_pointee(m, chain->args[0]);
    for (uint32_t i = 1; i < chain->count; i++) {
        uint32_t index = chain->args[i];
        if (type->op == SpvOpTypeRuntimeArray)
            chain->args[i] = check_runtime_index(c, &at, type, index);
        else if (type->op != SpvOpTypeStruct)
            chain->args[i] = check_fixed_index(c, &at, type, index);
        type = ir_part_type(m, type, ir_constant_value(m, index));
    }
    chain->op = SpvOpAccessChain;
    c->places[chain->id] = at;
}

static bool holds_address(const ir_module *m, const ir_inst *type)
{
    while (type->op == SpvOpTypeArray)
        type = ir_part_type(m, type, 0);
    for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
        if (holds_address(m, ir_part_type(m, type, i)))
            return true;
    return type->op == SpvOpTypePointer;
}

/* OpConstantNull cannot make an address. */
static uint32_t zero_of(ir_module *m, const ir_inst *type)
{
    if (!ir_has_capability(m, SpvCapabilityPhysicalStorageBufferAddresses) ||
        !holds_address(m, type))
        return ir_null(m, type->id);
    if (type->op == SpvOpTypePointer)
        return ir_emit(m, SpvOpBitcast, type->id, ir_null(m, ir_vector_type(m, ir_u32_type(m), 2)));
    uint64_t count = ir_length(m, type);
    uint32_t *parts = arena_new_array(&m->scratch, uint32_t, count);
    for (uint64_t i = 0; i < count; i++)
        parts[i] =
            i && type->op == SpvOpTypeArray ? parts[0] : zero_of(m, ir_part_type(m, type, i));
    return ir_emit_words(m, SpvOpCompositeConstruct, type->id, (ir_words){parts, count});
}

/* A small type that the module may only load, store and convert cannot pass through a phi. Gives
 * the conversion that carries it there and back, or OpCopyObject for any other type. */
static SpvOp carrier_of(ir_module *m, const ir_inst *type, uint32_t *carrier)
{
    const ir_inst *scalar = ir_scalar_type(m, type);
    *carrier = type->id;
    if (scalar->op != SpvOpTypeInt && scalar->op != SpvOpTypeFloat)
        return SpvOpCopyObject;
    bool is_float = scalar->op == SpvOpTypeFloat;
    SpvCapability full_use = scalar->args[0] == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
    if (scalar->args[0] >= 32 || ir_has_capability(m, is_float ? SpvCapabilityFloat16 : full_use))
        return SpvOpCopyObject;
    if (type->op == SpvOpTypeMatrix)
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "a whole f16 matrix cannot be read with bounds checks unless the kernel enables "
                "f16 arithmetic");
    *carrier = ir_vector_type(m, is_float ? ir_f32_type(m) : ir_u32_type(m), ir_lanes(type));
    return is_float ? SpvOpFConvert : SpvOpSConvert;
}

/* Runs an instruction only where `condition` holds. Elsewhere its value is zero. */
static void guard(ir_module *m, ir_inst *inst, uint32_t condition)
{
    uint32_t carrier = 0;
    SpvOp convert = inst->type ? carrier_of(m, ir_def(m, inst->type), &carrier) : SpvOpCopyObject;
    uint32_t zero = inst->type ? zero_of(m, ir_def(m, carrier)) : 0;
    ir_branch branch = ir_if(m, condition);
    uint32_t value = ir_repeat(m, inst);
    if (convert != SpvOpCopyObject)
        value = ir_emit(m, convert, carrier, value);
    value = ir_end_if(m, branch, value, zero);
    if (value)
        ir_rewrite(m, inst, convert, IR_WORDS(value));
    else
        ir_remove(m, inst);
}

static uint32_t select_value(ir_module *m, uint32_t condition, uint32_t value, uint32_t otherwise)
{
    uint32_t type = ir_def(m, value)->type;
    condition = ir_broadcast(m, ir_truth_type(m, type), condition);
    return ir_emit(m, SpvOpSelect, type, condition, value, otherwise);
}

static uint32_t zero_unless(ir_module *m, uint32_t condition, uint32_t value)
{
    return select_value(m, condition, value, ir_null(m, ir_type_of(m, value)->id));
}

static bool is_selectable(const ir_module *m, const ir_inst *type)
{
    return type->op != SpvOpTypeMatrix &&
           shoal_type_size(ir_shoal_type(ir_scalar_type(m, type))) >= sizeof(uint32_t);
}

static void check_access(checker *c, ir_inst *inst, uint32_t pointer)
{
    ir_module *m = c->m;
    place at = place_of(c, pointer);
    if (!at.variable && inst->op == SpvOpLoad)
        return;
    bool is_safe = !at.inside;
    m->cursor = inst;
    /* Under robust access an atomic's result is undefined, and drivers hand a load the value of an
     * earlier store, even one that they discarded. */
    if (at.device_index && inst->op != SpvOpStore &&
        (ir_is_atomic(inst) || c->uses[at.variable->id].access & SHOAL_ACCESS_WRITE))
        require_below(m, &at, at.device_index, runtime_length(c, &at));
    if (!at.inside)
        return;
    if (is_safe && inst->op == SpvOpLoad && is_selectable(m, ir_def(m, inst->type))) {
        uint32_t value = ir_repeat(m, inst);
        ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(zero_unless(m, at.inside, value)));
    } else {
        guard(m, inst, at.inside);
    }
}

/* The two sides of a copy are in or out of range each by itself. */
static void check_copy(checker *c, ir_inst *copy)
{
    ir_module *m = c->m;
    uint32_t target = copy->args[0];
    uint32_t source = copy->args[1];
    place to = place_of(c, target);
    if (!to.variable && !to.inside && !place_of(c, source).variable)
        return;
    if (copy->count > 2 && copy->args[2] & ~(uint32_t)SpvMemoryAccessNontemporalMask)
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "the bounds of an OpCopyMemory with memory operands cannot be checked; use a load "
                "and a store, or compile the kernel as `unchecked`");
    uint32_t value = ir_load(m, source);
    check_access(c, ir_def(m, value), source);
    ir_rewrite(m, copy, SpvOpStore, IR_WORDS(target, value));
    check_access(c, copy, target);
}

static void check_insertion(checker *c, ir_inst *insert)
{
    enum { VECTOR, COMPONENT, INDEX };
    ir_module *m = c->m;
    uint32_t *args = insert->args;
    place at = {0};
    args[INDEX] = check_fixed_index(c, &at, ir_type_of(m, args[VECTOR]), args[INDEX]);
    if (!at.inside)
        return;
    uint32_t changed = ir_repeat(m, insert);
    ir_rewrite(m, insert, SpvOpCopyObject,
               IR_WORDS(select_value(m, at.inside, changed, args[VECTOR])));
}

/* `level` is 0 for a storage image, and `offset` where there is none. */
static void require_texel(ir_module *m, place *at, uint32_t image, uint32_t level,
                          uint32_t coordinates, uint32_t offset)
{
    /* The lanes of an image's size and of a position in it. A cube's last counts faces. */
    static const uint8_t lanes[SHOAL_SHAPE_COUNT][2] = {
        [SHOAL_SHAPE_1D] = {1, 1},         [SHOAL_SHAPE_1D_ARRAY] = {2, 2},
        [SHOAL_SHAPE_2D] = {2, 2},         [SHOAL_SHAPE_2D_ARRAY] = {3, 3},
        [SHOAL_SHAPE_3D] = {3, 3},         [SHOAL_SHAPE_CUBE] = {2, 3},
        [SHOAL_SHAPE_CUBE_ARRAY] = {3, 3},
    };
    shoal_shape shape = ir_image_type(m, ir_type_of(m, image)).shape;
    uint32_t word = ir_u32_type(m);
    uint32_t size = ir_emit_words(m, level ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize,
                                  ir_vector_type(m, word, lanes[shape][0]),
                                  (ir_words){(uint32_t[]){image, level}, level ? 2 : 1});
    for (uint32_t i = 0; i < lanes[shape][1]; i++) {
        uint32_t index = index_as_word(m, ir_lane(m, coordinates, i));
        if (offset && i < ir_lanes(ir_type_of(m, offset)))
            index = ir_emit(m, SpvOpIAdd, word, index, index_as_word(m, ir_lane(m, offset, i)));
        uint32_t limit = i < lanes[shape][0] ? ir_lane(m, size, i) : ir_u32(m, 1);
        if (i == 2 && shape >= SHOAL_SHAPE_CUBE)
            limit = ir_emit(m, SpvOpIMul, word, limit, ir_u32(m, 6));
        require_below(m, at, index, limit);
    }
    ir_require_capability(m, SpvCapabilityImageQuery);
}

/* Selects rather than branches, so that a kernel's reads can still be in flight together. */
static void check_texel_read(checker *c, ir_inst *read)
{
    enum { IMAGE, COORDINATES, MASK, OPERANDS };
    ir_module *m = c->m;
    uint32_t *args = read->args;
    if (ir_image_type(m, ir_type_of(m, args[IMAGE])).multisampled)
        return;
    uint32_t mask = read->count > MASK ? args[MASK] : 0;
    bool has_level = mask & SpvImageOperandsLodMask;
    bool has_offset = mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask);

    place at = {0};
    if (has_level && c->ceilings[args[OPERANDS]] > 0 &&
        shoal_env_has(c->env, SHOAL_FEATURE_LEVEL_QUERIES)) {
        require_below(m, &at, index_as_word(m, args[OPERANDS]),
                      ir_emit(m, SpvOpImageQueryLevels, ir_u32_type(m), args[IMAGE]));
        args[OPERANDS] = zero_unless(m, at.inside, args[OPERANDS]);
    }
    uint32_t level = has_level ? args[OPERANDS] : ir_u32(m, 0);
    require_texel(m, &at, args[IMAGE], read->op == SpvOpImageFetch ? level : 0, args[COORDINATES],
                  has_offset ? args[OPERANDS + has_level] : 0);
    args[COORDINATES] = zero_unless(m, at.inside, args[COORDINATES]);
    uint32_t texel = ir_repeat(m, read);
    ir_rewrite(m, read, SpvOpCopyObject, IR_WORDS(zero_unless(m, at.inside, texel)));
}

/* A sampled image must be made in the block that uses it, and a guard may have come between. */
static void remake_sampled_image(ir_module *m, ir_inst *user)
{
    const ir_inst *made = ir_def(m, user->args[0]);
    if (made->op == SpvOpSampledImage)
        user->args[0] = ir_repeat(m, made);
}

static void check_instruction(checker *c, ir_inst *inst)
{
    ir_module *m = c->m;
    uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpFunction:
        c->function = inst;
        break;
    case SpvOpLabel:
        m->block = inst;
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
        check_chain(c, inst);
        break;
    case SpvOpCopyObject:
        c->places[inst->id] = place_of(c, args[0]);
        break;
    case SpvOpVectorExtractDynamic:
        args[1] = check_fixed_index(c, &(place){0}, ir_type_of(m, args[0]), args[1]);
        break;
    case SpvOpVectorInsertDynamic:
        check_insertion(c, inst);
        break;
    case SpvOpCopyMemory:
        check_copy(c, inst);
        break;
    case SpvOpExtInst:
        if (ir_glsl_op(m, inst) == GLSLstd450Modf || ir_glsl_op(m, inst) == GLSLstd450Frexp)
            check_access(c, inst, args[3]);
        break;
    case SpvOpImageFetch:
    case SpvOpImageRead:
        check_texel_read(c, inst);
        break;
    case SpvOpImageWrite:
        if (c->places[args[0]].inside)
            guard(m, inst, c->places[args[0]].inside);
        break;
    case SpvOpImageTexelPointer:
        c->places[inst->id] = place_of(c, args[0]);
        require_texel(m, &c->places[inst->id], ir_load(m, args[0]), 0, args[1], 0);
        break;
    default:
        if (inst->op == SpvOpImage || ir_takes_sampler(inst))
            remake_sampled_image(m, inst);
        /* An image keeps the condition of the index that chose it. */
        if (inst->op == SpvOpLoad && ir_storage_of(m, args[0]) == SpvStorageClassUniformConstant)
            c->places[inst->id] = place_of(c, args[0]);
        if (inst->op == SpvOpLoad || inst->op == SpvOpStore || ir_is_atomic(inst))
            check_access(c, inst, args[0]);
    }
}

void ir_check_bounds(ir_module *m, const shoal_env *env, const ir_use *uses,
                     const uint32_t group_size[3])
{
    checker c = {m,
                 env,
                 uses,
                 ir_find_ceilings(m, group_size),
                 ir_table(m, place),
                 ir_table(m, known_length)};
    size_t first_new_id = m->ids.count;
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        if (inst->id < first_new_id)
            check_instruction(&c, inst);
    }
    ir_repair_phis(m);
}
