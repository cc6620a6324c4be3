/* Reflection of images, and of the samplers that each is used with. */
#include "compile/spirv/passes.h"

static shoal_format format_of(SpvImageFormat format)
{
#define FORMAT(spirv, ours) [SpvImageFormat##spirv] = SHOAL_##ours
#define WIDTHS(suffix, ours) \
    FORMAT(R##suffix, R##ours), FORMAT(Rg##suffix, RG##ours), FORMAT(Rgba##suffix, RGBA##ours)
    static const shoal_format formats[] = {
        WIDTHS(8, 8_UNORM),
        WIDTHS(8Snorm, 8_SNORM),
        WIDTHS(8ui, 8_UINT),
        WIDTHS(8i, 8_SINT),
        WIDTHS(16, 16_UNORM),
        WIDTHS(16Snorm, 16_SNORM),
        WIDTHS(16ui, 16_UINT),
        WIDTHS(16i, 16_SINT),
        WIDTHS(16f, 16_FLOAT),
        WIDTHS(32ui, 32_UINT),
        WIDTHS(32i, 32_SINT),
        WIDTHS(32f, 32_FLOAT),
        FORMAT(Rgb10A2, RGB10A2_UNORM),
        FORMAT(Rgb10a2ui, RGB10A2_UINT),
        FORMAT(R11fG11fB10f, RG11B10_FLOAT),
    };
#undef WIDTHS
#undef FORMAT
    return (size_t)format < COUNT_OF(formats) ? formats[format] : SHOAL_FORMAT_ANY;
}

/* The capabilities of every other dimension are refused before this. */
shoal_image_type ir_image_type(const ir_module *m, const ir_inst *type)
{
    enum { TEXEL, DIMENSION, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };
    static const shoal_shape shapes[][2] = {
        [SpvDim1D] = {SHOAL_SHAPE_1D, SHOAL_SHAPE_1D_ARRAY},
        [SpvDim2D] = {SHOAL_SHAPE_2D, SHOAL_SHAPE_2D_ARRAY},
        [SpvDim3D] = {SHOAL_SHAPE_3D, SHOAL_SHAPE_3D},
        [SpvDimCube] = {SHOAL_SHAPE_CUBE, SHOAL_SHAPE_CUBE_ARRAY},
    };
    if (type->op == SpvOpTypeSampledImage)
        type = ir_def(m, type->args[0]);
    const uint32_t *args = type->args;
    return (shoal_image_type){shapes[min_u64(args[DIMENSION], SpvDimCube)][args[ARRAYED] != 0],
                              format_of(args[FORMAT]), ir_shoal_type(ir_def(m, args[TEXEL])),
                              args[MULTISAMPLED] != 0};
}

bool ir_takes_sampler(const ir_inst *inst)
{
    return (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageDrefGather &&
            inst->op != SpvOpImageFetch) ||
           inst->op == SpvOpImageQueryLod;
}

enum { TEXTURE, SAMPLER, COMPARES };

/* The ids of a texture and a sampler, and whether they compare. */
typedef struct pair {
    uint32_t parts[3];
} pair;

typedef ARRAY(const ir_inst *) call_list;

typedef struct tracer {
    ir_module *m;
    call_list *calls; /* By the function that is called. */
    map seen;
    ARRAY(pair) open;
} tracer;

/* Steps back to the variable or parameter that one half of a sampled image comes from. */
static uint32_t origin_of(const ir_module *m, uint32_t id, int half)
{
    for (;;) {
        const ir_inst *inst = ir_def(m, id);
        if (inst->op == SpvOpSampledImage)
            id = inst->args[half];
        else if (inst->op == SpvOpLoad || inst->op == SpvOpCopyObject || inst->op == SpvOpImage ||
                 ir_is_chain(inst))
            id = inst->args[0];
        else
            return id;
    }
}

static void add_pair(tracer *t, pair next)
{
    for (int half = TEXTURE; half <= SAMPLER; half++)
        next.parts[half] = origin_of(t->m, next.parts[half], half);
    if (map_find(&t->seen, &next, sizeof next))
        return;
    pair *key = arena_copy(&t->m->scratch, &next, sizeof next);
    map_put(&t->seen, key, sizeof next, key);
    array_push_in(&t->m->scratch, &t->open, next);
}

/* Replaces a pair that holds parameters by those of each call. False if it holds none. */
static bool follow_calls(tracer *t, pair inner)
{
    const ir_inst *function = NULL;
    uint32_t operands[2] = {0};
    for (int half = TEXTURE; half <= SAMPLER; half++)
        for (const ir_inst *inst = ir_def(t->m, inner.parts[half]);
             inst->op == SpvOpFunctionParameter; function = inst = ir_previous(inst))
            operands[half]++;
    if (!function)
        return false;
    array_for_each (call, &t->calls[function->id]) {
        pair outer = inner;
        for (int half = TEXTURE; half <= SAMPLER; half++)
            if (operands[half])
                outer.parts[half] = (*call)->args[operands[half]];
        add_pair(t, outer);
    }
    return true;
}

static void read_code(tracer *t, const ir_use *uses)
{
    bool reached = false;
    ir_for_each (inst, t->m, IR_CODE) {
        if (inst->op == SpvOpFunction)
            reached = uses[inst->id].reached;
        if (reached && inst->op == SpvOpFunctionCall)
            array_push_in(&t->m->scratch, &t->calls[inst->args[0]], inst);
        bool compares = inst->op == SpvOpImageSampleDrefExplicitLod ||
                        inst->op == SpvOpImageSampleProjDrefExplicitLod ||
                        inst->op == SpvOpImageDrefGather;
        if (reached && ir_takes_sampler(inst))
            add_pair(t, (pair){{inst->args[0], inst->args[0], compares}});
    }
}

void ir_reflect_samplings(ir_module *m, const ir_use *uses, const ir_resource *resources,
                          shoal_reflection *result)
{
    bool any = false;
    for (size_t i = 0; i < result->binding_count; i++)
        any |= result->bindings[i].kind >= SHOAL_BINDING_SAMPLER;
    if (!any)
        return;
    uint32_t *numbers = ir_table(m, uint32_t); /* Of each variable's binding, from 1. */
    for (uint32_t i = 0; i < result->binding_count; i++)
        numbers[resources[i].variable->id] = i + 1;

    tracer t = {m, ir_table(m, call_list), {.memory = &m->scratch}};
    read_code(&t, uses);
    ARRAY(shoal_sampling) found = {0};
    while (t.open.count) {
        pair next = t.open.items[--t.open.count];
        uint32_t texture = numbers[next.parts[TEXTURE]];
        uint32_t sampler = numbers[next.parts[SAMPLER]];
        if (!follow_calls(&t, next) && texture && sampler)
            array_push_in(m->results, &found,
                          (shoal_sampling){texture - 1, sampler - 1, next.parts[COMPARES]});
    }
    result->samplings = found.items;
    result->sampling_count = found.count;
}
