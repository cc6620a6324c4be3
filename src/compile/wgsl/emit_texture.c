/* The texture functions. */
#include "compile/wgsl/emit.h"

typedef struct texture_call {
    emitter *g;
    const expr *e;
    datatype *type;
    uint32_t image;
    uint32_t values[MAX_BUILTIN_ARGUMENTS];
} texture_call;

/* The position of the argument with this letter from builtins.h, or -1. */
static int find(const texture_call *t, char role)
{
    const char *found = memchr(t->e->roles, role, t->e->count);
    return found ? (int)(found - t->e->roles) : -1;
}

/* An argument made of another kind of number, or 0 if there is no such argument. */
static uint32_t argument_as(const texture_call *t, char role, scalar_kind scalar)
{
    int i = find(t, role);
    if (i < 0)
        return 0;
    const expr *operand = t->e->operands[i];
    datatype *type = type_with_scalar(t->g->c, operand->type, scalar);
    if (operand->value)
        return emit_constant(t->g, constant_convert(t->g->c, operand->value, type, operand->at));
    return emit_convert(t->g, t->values[i], operand->type, type);
}

/* The type of a position or a size, with the layer last. */
static datatype *extent_type(const texture_call *t, scalar_kind scalar, unsigned coordinates)
{
    return type_vector(t->g->c, scalar, coordinates + ((t->type->texture & TEXTURE_ARRAYED) != 0));
}

static uint32_t position(const texture_call *t, char role, scalar_kind scalar)
{
    uint32_t coordinates = argument_as(t, role, scalar);
    uint32_t layer = argument_as(t, 'a', scalar);
    datatype *type = extent_type(t, scalar, texture_coordinates(t->type));
    return layer ? OP(t->g, SpvOpCompositeConstruct, type, coordinates, layer) : coordinates;
}

static bool takes_level(const texture_call *t)
{
    return !(t->type->texture & (TEXTURE_STORAGE | TEXTURE_MULTISAMPLED));
}

static uint32_t query(const texture_call *t, SpvOp op, datatype *type, uint32_t level)
{
    emit_capability(t->g, SpvCapabilityImageQuery);
    return emit_result(t->g, op, type, (uint32_t[]){t->image, level}, level ? 2 : 1);
}

/* A `level` of 0 stands for the first. */
static uint32_t query_size(const texture_call *t, datatype *type, uint32_t level)
{
    if (!takes_level(t))
        return query(t, SpvOpImageQuerySize, type, 0);
    return query(t, SpvOpImageQuerySizeLod, type, level ? level : emit_u32(t->g, 0));
}

static uint32_t dimensions(const texture_call *t)
{
    bool layers = t->e->builtin->id == BUILTIN_textureNumLayers;
    datatype *type = t->e->type;
    datatype *full = extent_type(t, SCALAR_U32, layers ? 2 : type->rows);
    uint32_t size = query_size(t, full, argument_as(t, 'm', SCALAR_I32));
    if (layers)
        return OP(t->g, SpvOpCompositeExtract, type, size, 2);
    return full == type ? size : OP(t->g, SpvOpVectorShuffle, type, size, size, 0, 1);
}

static datatype *texel_type(const texture_call *t)
{
    return type_vector(t->g->c, t->type->scalar, 4);
}

/* A depth texture gives one channel. */
static uint32_t narrow(const texture_call *t, uint32_t texel)
{
    return t->e->type->rows == 1 ? OP(t->g, SpvOpCompositeExtract, t->e->type, texel, 0) : texel;
}

static void allow_unknown_format(const texture_call *t, SpvCapability capability)
{
    if (t->type->format->spirv == SpvImageFormatUnknown)
        emit_capability(t->g, capability);
}

static uint32_t load(const texture_call *t)
{
    emitter *g = t->g;
    datatype *type = texel_type(t);
    uint32_t at = position(t, 'p', SCALAR_I32);
    uint32_t level = argument_as(t, 'l', SCALAR_I32);
    uint32_t texel;
    if (t->type->format) {
        allow_unknown_format(t, SpvCapabilityStorageImageReadWithoutFormat);
        texel = OP(g, SpvOpImageRead, type, t->image, at);
    } else {
        texel = OP(g, SpvOpImageFetch, type, t->image, at,
                   takes_level(t) ? SpvImageOperandsLodMask : SpvImageOperandsSampleMask,
                   level ? level : emit_u32(g, 0));
    }
    return narrow(t, texel);
}

/* Keeps coordinates half a texel from the edges. */
static uint32_t clamp_to_edge(const texture_call *t, uint32_t at)
{
    emitter *g = t->g;
    datatype *type = type_vector(g->c, SCALAR_F32, 2);
    uint32_t size =
        OP(g, SpvOpConvertUToF, type, query_size(t, type_vector(g->c, SCALAR_U32, 2), 0));
    uint32_t low = OP(g, SpvOpFDiv, type, FLOATS(g, type, 0.5), size);
    return GLSL(g, GLSLstd450FClamp, type, at, low,
                OP(g, SpvOpFSub, type, FLOATS(g, type, 1), low));
}

static uint32_t sample(const texture_call *t)
{
    emitter *g = t->g;
    SpvOp op = t->e->builtin->instructions[0];
    uint32_t at = position(t, 'c', SCALAR_F32);
    if (t->e->builtin->id == BUILTIN_textureSampleBaseClampToEdge)
        at = clamp_to_edge(t, at);

    uint32_t words[7] = {emit_new_id(g), at};
    size_t count = 2;
    if (find(t, 'r') >= 0)
        words[count++] = argument_as(t, 'r', SCALAR_F32);
    else if (op == SpvOpImageGather)
        words[count++] = find(t, 'k') < 0 ? emit_u32(g, 0) : argument_as(t, 'k', SCALAR_I32);

    uint32_t *mask = &words[count++];
    int gradient = find(t, 'g');
    if (gradient >= 0) {
        *mask = SpvImageOperandsGradMask;
        words[count++] = t->values[gradient];
        words[count++] = t->values[gradient + 1];
    } else if (op != SpvOpImageGather && op != SpvOpImageDrefGather) {
        *mask = SpvImageOperandsLodMask;
        words[count++] = find(t, 'L') < 0 ? emit_zero(g, type_scalar(g->c, SCALAR_F32))
                                          : argument_as(t, 'L', SCALAR_F32);
    }
    if (find(t, 'o') >= 0) {
        *mask |= SpvImageOperandsConstOffsetMask;
        words[count++] = argument_as(t, 'o', SCALAR_I32);
    }
    count -= !*mask;

    uint32_t pair = emit_interned(g, SpvOpTypeSampledImage, 0, WORDS(emit_type(g, t->type)));
    DO(g, SpvOpSampledImage, pair, words[0], t->image, t->values[find(t, 't') + 1]);
    if (op == SpvOpImageSampleDrefExplicitLod)
        return emit_result(g, op, t->e->type, words, count);
    return narrow(t, emit_result(g, op, texel_type(t), words, count));
}

uint32_t emit_texture_call(emitter *g, expr *e)
{
    texture_call t = {g, e};
    /* Handles are loaded last, because they may not cross the blocks that other operands open. */
    for (int handles = 0; handles < 2; handles++)
        for (unsigned i = 0; i < e->count; i++)
            if (type_is_handle(e->operands[i]->type) == handles)
                t.values[i] = emit_value(g, e->operands[i]);
    int texture = e->roles[0] == 'k';
    t.type = e->operands[texture]->type;
    t.image = t.values[texture];

    switch (e->builtin->id) {
    case BUILTIN_textureDimensions:
    case BUILTIN_textureNumLayers:
        return dimensions(&t);
    case BUILTIN_textureNumLevels:
    case BUILTIN_textureNumSamples:
        return query(&t, e->builtin->instructions[0], e->type, 0);
    case BUILTIN_textureLoad:
        return load(&t);
    case BUILTIN_textureStore:
        /* Devices discard a write outside the image. */
        allow_unknown_format(&t, SpvCapabilityStorageImageWriteWithoutFormat);
        DO(g, SpvOpImageWrite, t.image, position(&t, 'p', SCALAR_I32), t.values[e->count - 1]);
        return 0;
    default:
        return sample(&t);
    }
}
