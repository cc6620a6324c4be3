/* Rewrites of what SPIRV-Cross, OpenGL or OpenGL ES cannot take as it is. */
#include "compile/cross/passes.h"

/* The module's type with these operands, which is added if need be. */
static uint32_t opaque_type(ir_module *m, SpvOp op, ir_words args)
{
    ir_for_each (type, m, IR_GLOBALS)
        if (type->op == op && (args.count == 0 || type->args[0] == args.items[0]))
            return type->id;
    return ir_global(m, op, 0, args);
}

void ir_pair_lone_textures(ir_module *m)
{
    uint32_t sampler = 0;
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpImageFetch && inst->op != SpvOpImageQuerySizeLod &&
            inst->op != SpvOpImageQueryLevels)
            continue;
        const ir_inst *image = ir_def(m, inst->args[0]);
        if (image->op == SpvOpImage)
            continue;
        if (!sampler)
            sampler = ir_variable(m, SpvStorageClassUniformConstant,
                                  opaque_type(m, SpvOpTypeSampler, IR_NO_WORDS));
        uint32_t pair_type = opaque_type(m, SpvOpTypeSampledImage, IR_WORDS(image->type));
        m->cursor = inst;
        uint32_t pair = ir_emit(m, SpvOpSampledImage, pair_type, image->id, ir_load(m, sampler));
        inst->args[0] = ir_emit(m, SpvOpImage, image->type, pair);
    }
}

void ir_part_struct_names(ir_module *m)
{
    map seen = {.memory = &m->scratch};
    ir_for_each (note, m, IR_NAMES) {
        const ir_inst *named = ir_def(m, note->args[0]);
        if (note->op != SpvOpName || !named || named->op != SpvOpTypeStruct)
            continue;
        const char *name = ir_string(note, 1);
        if (!map_find(&seen, name, strlen(name))) {
            map_put(&seen, name, strlen(name), note);
        } else if (*name) {
            name = arena_printf(&m->scratch, "%s_%" PRIu32, name, note->args[0]);
            ir_rewrite(m, note, SpvOpName, ir_with_string(m, IR_WORDS(note->args[0]), name));
        }
    }
}

void ir_forget_depth_types(ir_module *m)
{
    enum { DEPTH = 2 };
    ir_for_each (type, m, IR_GLOBALS)
        if (type->op == SpvOpTypeImage)
            type->args[DEPTH] = 0;
}

void ir_let_buffers_be_read(ir_module *m)
{
    ir_for_each (note, m, IR_DECORATIONS) {
        bool of_member = note->op == SpvOpMemberDecorate;
        if (note->args[1 + of_member] == SpvDecorationNonReadable &&
            (of_member || ir_storage_of(m, note->args[0]) != SpvStorageClassUniformConstant))
            ir_remove(m, note);
    }
}

static void reset_scalars(ir_module *m, const ir_inst *first_block)
{
    m->cursor = ir_body(first_block);
    for (ir_inst *inst = ir_next(first_block); inst->op == SpvOpVariable; inst = ir_next(inst))
        if (ir_length(m, ir_pointee(m, inst->id)) == 0)
            ir_reset_variable(m, inst);
}

void ir_hoist_counters(ir_module *m)
{
    enum { MANY_LOOPS = 128 };
    const ir_inst *first_block = NULL;
    size_t loops = 0;
    ir_for_each (inst, m, IR_CODE) {
        if (ir_is_first_block(inst)) {
            first_block = inst;
            loops = 0;
        } else if (inst->op == SpvOpLoopMerge && ++loops == MANY_LOOPS) {
            reset_scalars(m, first_block);
        }
    }
}

void ir_imply_cube_levels(ir_module *m)
{
    enum { MASK = 3, LEVEL };
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpImageSampleDrefExplicitLod ||
            inst->args[MASK] != SpvImageOperandsLodMask)
            continue;
        uint64_t level;
        if (ir_image_type(m, ir_type_of(m, inst->args[0])).shape == SHOAL_SHAPE_CUBE_ARRAY &&
            ir_constant_bits(m, inst->args[LEVEL], &level) && level == 0)
            ir_rewrite(m, inst, SpvOpImageSampleDrefImplicitLod, (ir_words){inst->args, MASK});
    }
}

/* The one 64-bit type that SPIRV-Cross can cast to and from a uvec2. */
static uint32_t u64_type(ir_module *m)
{
    return ir_intern(m, SpvOpTypeInt, 0, IR_WORDS(64, 0));
}

static uint32_t split_lane(ir_module *m, uint32_t wide)
{
    uint32_t pair_type = ir_vector_type(m, ir_u32_type(m), 2);
    return ir_type_of(m, wide)->op == SpvOpTypeFloat
               ? ir_emit_glsl(m, GLSLstd450UnpackDouble2x32, pair_type, wide)
               : ir_cast(m, pair_type, ir_cast(m, u64_type(m), wide));
}

static uint32_t join_lane(ir_module *m, const ir_inst *wide, uint32_t pair)
{
    return wide->op == SpvOpTypeFloat ? ir_emit_glsl(m, GLSLstd450PackDouble2x32, wide->id, pair)
                                      : ir_cast(m, wide->id, ir_cast(m, u64_type(m), pair));
}

static uint32_t split_lanes(ir_module *m, uint32_t value)
{
    uint32_t lanes = ir_lanes(ir_type_of(m, value));
    uint32_t pairs[2];
    for (uint32_t i = 0; i < lanes; i++)
        pairs[i] = split_lane(m, ir_lane(m, value, i));
    return lanes == 1 ? pairs[0]
                      : ir_emit(m, SpvOpCompositeConstruct, ir_vector_type(m, ir_u32_type(m), 4),
                                pairs[0], pairs[1]);
}

static uint32_t join_lanes(ir_module *m, const ir_inst *type, uint32_t value)
{
    const ir_inst *wide = ir_scalar_type(m, type);
    uint32_t lanes = ir_lanes(type);
    uint32_t pair_type = ir_vector_type(m, ir_u32_type(m), 2);
    uint32_t words = ir_cast(m, ir_vector_type(m, ir_u32_type(m), 2 * lanes), value);
    uint32_t joined[2];
    for (uint32_t i = 0; i < lanes; i++) {
        uint32_t pair =
            lanes == 1 ? words
                       : ir_emit(m, SpvOpVectorShuffle, pair_type, words, words, 2 * i, 2 * i + 1);
        joined[i] = join_lane(m, wide, pair);
    }
    return lanes == 1 ? joined[0]
                      : ir_emit(m, SpvOpCompositeConstruct, type->id, joined[0], joined[1]);
}

void ir_simplify_wide_casts(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpBitcast)
            continue;
        const ir_inst *to = ir_def(m, inst->type);
        uint32_t lanes = ir_lanes(ir_type_of(m, inst->args[0]));
        if (lanes == ir_lanes(to))
            continue;
        m->cursor = inst;
        uint32_t value = lanes < ir_lanes(to) ? ir_cast(m, to->id, split_lanes(m, inst->args[0]))
                                              : join_lanes(m, to, inst->args[0]);
        ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(value));
    }
}

void ir_simplify_wide_shifts(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op < SpvOpShiftRightLogical || inst->op > SpvOpShiftLeftLogical)
            continue;
        m->cursor = inst;
        const ir_inst *type = ir_def(m, inst->type), *scalar = ir_scalar_type(m, type);
        if (ir_is_wide(m, ir_type_of(m, inst->args[1]))) {
            uint32_t words = ir_vector_type(m, ir_u32_type(m), ir_lanes(type));
            inst->args[1] = ir_emit(m, SpvOpUConvert, words, inst->args[1]);
        }
        if (!ir_is_wide(m, type) || ir_lanes(type) != 2)
            continue;
        uint32_t lanes[2];
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t value = ir_lane(m, inst->args[0], i), count = ir_lane(m, inst->args[1], i);
            lanes[i] = ir_emit(m, inst->op, scalar->id, value, count);
        }
        ir_rewrite(m, inst, SpvOpCompositeConstruct, IR_WORDS(lanes[0], lanes[1]));
    }
}

static bool has_low_precision(const ir_module *m, const ir_inst *inst)
{
    enum GLSLstd450 op = ir_glsl_op(m, inst);
    return inst->op == SpvOpBitCount || op == GLSLstd450FindILsb || op == GLSLstd450FindSMsb ||
           op == GLSLstd450FindUMsb || op == GLSLstd450UnpackHalf2x16 ||
           op == GLSLstd450UnpackSnorm4x8 || op == GLSLstd450UnpackUnorm4x8;
}

void ir_raise_precision(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (!has_low_precision(m, inst))
            continue;
        m->cursor = inst;
        /* The copy has GLSL's own type, since a cast before it would keep 16 bits of a -1. */
        const ir_inst *wanted = ir_def(m, inst->type);
        uint32_t type = inst->type;
        if (ir_scalar_type(m, wanted)->op == SpvOpTypeInt)
            type = ir_vector_type(m, ir_i32_type(m), ir_lanes(wanted));
        uint32_t value = ir_emit_words(m, inst->op, type, ir_args(inst));
        value = ir_emit(m, SpvOpCopyObject, type, value);
        ir_rewrite(m, inst, type == inst->type ? SpvOpCopyObject : SpvOpBitcast, IR_WORDS(value));
    }
}

static uint32_t hide_floats(ir_module *m, uint32_t value)
{
    const ir_inst *type = ir_type_of(m, value);
    if (type->op != SpvOpTypeMatrix) {
        uint32_t bits = ir_cast(m, ir_vector_type(m, ir_u32_type(m), ir_lanes(type)), value);
        return ir_cast(m, type->id, ir_hide(m, bits));
    }
    uint32_t columns[4], count = (uint32_t)ir_length(m, type);
    for (uint32_t i = 0; i < count; i++)
        columns[i] = hide_floats(m, ir_emit(m, SpvOpCompositeExtract, type->args[0], value, i));
    return ir_emit_words(m, SpvOpCompositeConstruct, type->id, (ir_words){columns, count});
}

void ir_hide_precise_results(ir_module *m)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op < SpvOpSNegate || inst->op > SpvOpDot ||
            ir_shoal_type(ir_scalar_type(m, ir_def(m, inst->type))) != SHOAL_F32 ||
            !ir_decoration(m, inst->id, IR_WHOLE, SpvDecorationNoContraction))
            continue;
        m->cursor = inst;
        uint32_t result = ir_repeat(m, inst);
        ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(hide_floats(m, result)));
    }
}
