/* Types and constants. Vulkan wants an explicit layout in buffers and none elsewhere, so an array
 * or a struct may be declared twice. */
#include "compile/wgsl/emit.h"

shoal_features emit_type_features(const datatype *type, address_space space)
{
    shoal_features features = (type->scalars & SET_INT64 ? FEATURE(I64) : 0) |
                              (type->scalars & SET_F64 ? FEATURE(F64) : 0);
    if (type->scalars & SET_F16) {
        features |= FEATURE(F16);
        if (space_is_buffer(space))
            features |= space == SPACE_IMMEDIATE ? FEATURE(PUSH_16BIT) : FEATURE(STORAGE_16BIT);
    }
    return features;
}

static uint32_t scalar_type(emitter *g, const datatype *type)
{
    static const SpvCapability capabilities[SCALAR_COUNT] = {[SCALAR_I64] = SpvCapabilityInt64,
                                                             [SCALAR_U64] = SpvCapabilityInt64,
                                                             [SCALAR_F16] = SpvCapabilityFloat16,
                                                             [SCALAR_F64] = SpvCapabilityFloat64};
    emit_require(g, emit_type_features(type, SPACE_FUNCTION));
    if (capabilities[type->scalar])
        emit_capability(g, capabilities[type->scalar]);
    uint32_t id = emit_new_id(g);
    uint32_t bits = scalar_table[type->scalar].bits;
    if (type->scalar == SCALAR_BOOL)
        DECLARE(g, SpvOpTypeBool, id);
    else if (scalar_in(type->scalar, SET_FLOAT))
        DECLARE(g, SpvOpTypeFloat, id, bits);
    else
        DECLARE(g, SpvOpTypeInt, id, bits, !scalar_in(type->scalar, SET_UNSIGNED));
    return id;
}

static uint32_t variant(emitter *g, datatype *type, bool laid_out)
{
    laid_out &= type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
    return type->ids[laid_out] ? type->ids[laid_out] : emit_new_type(g, type, laid_out);
}

uint32_t emit_type_in(emitter *g, datatype *type, address_space space)
{
    return variant(g, type, space_is_buffer(space));
}

static void check_value_size(emitter *g, const datatype *type, uint64_t size)
{
    if (size > MAX_VALUE_BYTES)
        reject_as(g->c, SHOAL_ERROR_LIMIT, g->at,
                  "%s is too large outside a buffer: the limit is %d MiB", type_text(g->c, type),
                  MAX_VALUE_BYTES >> 20);
}

static uint32_t array_type(emitter *g, const datatype *type, bool laid_out)
{
    uint32_t count = fold_array_count(g->c, type);
    if (!laid_out)
        check_value_size(g, type, (uint64_t)count * type_stride(type));
    uint32_t element = variant(g, type->element, laid_out);
    uint32_t id = emit_new_id(g);
    if (count)
        DECLARE(g, SpvOpTypeArray, id, element, emit_u32(g, count));
    else
        DECLARE(g, SpvOpTypeRuntimeArray, id, element);
    if (laid_out)
        DECORATE(g, id, SpvDecorationArrayStride, type_stride(type));
    return id;
}

void emit_member_layout(emitter *g, uint32_t owner, uint32_t index, const datatype *type,
                        uint32_t offset)
{
    DECORATE_MEMBER(g, owner, index, SpvDecorationOffset, offset);
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind == TYPE_MATRIX) {
        DECORATE_MEMBER(g, owner, index, SpvDecorationColMajor);
        DECORATE_MEMBER(g, owner, index, SpvDecorationMatrixStride, type_stride(type));
    }
}

static uint32_t struct_type(emitter *g, const datatype *type, bool laid_out)
{
    if (!laid_out)
        check_value_size(g, type, type->size);
    uint32_t *words = arena_new_array(g->memory, uint32_t, type->count + 1);
    uint32_t id = words[0] = emit_new_id(g);
    emit_name(g, id, type->name);
    for (uint32_t i = 0; i < type->count; i++) {
        const member *m = &type->members[i];
        words[i + 1] = variant(g, m->type, laid_out);
        emit_with_string(g, &g->names, SpvOpMemberName, WORDS(id, i), m->key.name->text);
        if (laid_out)
            emit_member_layout(g, id, i, m->type, m->offset);
    }
    if (type->holds & HOLDS_RUNTIME_ARRAY)
        DECORATE(g, id, SpvDecorationBlock);
    emit_into(g, &g->globals, SpvOpTypeStruct, words, type->count + 1);
    return id;
}

static uint32_t image_type(emitter *g, const datatype *type)
{
    unsigned traits = type->texture;
    const texel_format *format = type->format;
    if (traits & TEXTURE_1D)
        emit_capability(g, format ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    if (traits & TEXTURE_CUBE_ARRAY)
        emit_capability(g, SpvCapabilitySampledCubeArray);
    if (format && format->extended)
        emit_capability(g, SpvCapabilityStorageImageExtendedFormats);
    SpvDim dimensions =
        traits & TEXTURE_CUBIC ? SpvDimCube : SpvDim1D + texture_coordinates(type) - 1;
    return emit_interned(g, SpvOpTypeImage, 0,
                         WORDS(emit_type(g, type_scalar(g->c, type->scalar)), dimensions,
                               (traits & TEXTURE_DEPTH) != 0, (traits & TEXTURE_ARRAYED) != 0,
                               (traits & TEXTURE_MULTISAMPLED) != 0, format ? 2 : 1,
                               format ? format->spirv : SpvImageFormatUnknown));
}

static uint32_t declare_type(emitter *g, const datatype *type, bool laid_out)
{
    switch (type->kind) {
    case TYPE_SCALAR:
        return scalar_type(g, type);
    case TYPE_VECTOR:
    case TYPE_MATRIX: {
        uint32_t id = emit_new_id(g);
        DECLARE(g, type->kind == TYPE_VECTOR ? SpvOpTypeVector : SpvOpTypeMatrix, id,
                emit_type(g, type->element), type->count);
        return id;
    }
    case TYPE_ATOMIC:
        return emit_type(g, type->element);
    case TYPE_ARRAY:
        return array_type(g, type, laid_out);
    case TYPE_STRUCT:
        return struct_type(g, type, laid_out);
    case TYPE_TEXTURE:
        return image_type(g, type);
    default:
        return emit_interned(g, type->kind == TYPE_VOID ? SpvOpTypeVoid : SpvOpTypeSampler, 0, NULL,
                             0);
    }
}

uint32_t emit_new_type(emitter *g, datatype *type, bool laid_out)
{
    return type->ids[laid_out] = declare_type(g, type, laid_out);
}

uint32_t emit_pointer_type(emitter *g, const place *to)
{
    /* A uniform variable may be declared as storage. */
    address_space space = to->storage == SpvStorageClassStorageBuffer ? SPACE_STORAGE : to->space;
    uint32_t *id = &to->type->pointer_ids[space];
    if (!*id)
        *id = emit_interned(g, SpvOpTypePointer, 0,
                            WORDS(to->storage, emit_type_in(g, to->type, space)));
    return *id;
}

uint32_t emit_u32(emitter *g, uint32_t value)
{
    if (value < SMALL_CONSTANTS && g->small_constants[value])
        return g->small_constants[value];
    uint32_t type = emit_type(g, emit_u32_type(g));
    if (value >= SMALL_CONSTANTS)
        return emit_interned(g, SpvOpConstant, type, &value, 1);
    uint32_t id = g->small_constants[value] = emit_new_id(g);
    DECLARE(g, SpvOpConstant, type, id, value);
    return id;
}

uint32_t emit_zero(emitter *g, datatype *type)
{
    if (type_is_scalar_or_vector(type))
        return INTS(g, type, 0);
    return emit_interned(g, SpvOpConstantNull, emit_type(g, type), NULL, 0);
}

/* A scalar, a vector or a matrix, whose numbers lie `stride` apart. */
static uint32_t numeric_constant(emitter *g, datatype *type, const number *lanes, size_t stride)
{
    if (type->kind != TYPE_SCALAR) {
        uint32_t parts[4];
        for (size_t i = 0; i < type->count; i++)
            parts[i] = numeric_constant(g, type->element, lanes + i * stride * type->element->rows,
                                        stride);
        return emit_interned(g, SpvOpConstantComposite, emit_type(g, type), parts, type->count);
    }
    if (type->scalar == SCALAR_U32)
        return emit_u32(g, (uint32_t)lanes->u);
    if (type->scalar == SCALAR_BOOL)
        return emit_interned(g, lanes->u ? SpvOpConstantTrue : SpvOpConstantFalse,
                             emit_type(g, type), NULL, 0);
    uint64_t bits = number_bits(type->scalar, *lanes);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return emit_interned(g, SpvOpConstant, emit_type(g, type), words, type->size > 4 ? 2 : 1);
}

uint32_t emit_filled(emitter *g, datatype *type, number value)
{
    return numeric_constant(g, type, &value, 0);
}

uint32_t emit_constant(emitter *g, constant *value)
{
    datatype *type = value->type;
    if (value->id)
        return value->id;
    if (type_is_numeric(type))
        return value->id = numeric_constant(g, type, value->lanes, 1);
    if (!value->items)
        return value->id = emit_zero(g, type);
    uint32_t type_id = emit_type(g, type);
    uint32_t *parts = arena_new_array(g->memory, uint32_t, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = emit_constant(g, value->items[i]);
    return value->id = emit_interned(g, SpvOpConstantComposite, type_id, parts, type->count);
}
