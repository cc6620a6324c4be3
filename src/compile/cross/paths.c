/* Rewrites that make an access again, along another path from its variable. */
#include "compile/cross/passes.h"

/* Whether the result is a pointer or a handle that comes from the first operand. */
static bool leads_on(const ir_module *m, const ir_inst *inst)
{
    SpvOp type = inst->type ? ir_def(m, inst->type)->op : SpvOpNop;
    return (type == SpvOpTypePointer || type == SpvOpTypeImage || type == SpvOpTypeSampledImage) &&
           (ir_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpCopyObject ||
            inst->op == SpvOpSampledImage || inst->op == SpvOpImage ||
            inst->op == SpvOpImageTexelPointer);
}

static bool ends_path(const ir_module *m, const ir_inst *inst)
{
    bool accesses = inst->op == SpvOpLoad || inst->op == SpvOpStore ||
                    inst->op == SpvOpArrayLength || ir_is_atomic(inst) ||
                    (inst->op > SpvOpSampledImage && inst->op <= SpvOpImageQuerySamples);
    return accesses && !leads_on(m, inst);
}

/* The instruction that takes the first step from a variable towards what `access` uses. */
static const ir_inst *first_step(const ir_module *m, const ir_inst *access)
{
    const ir_inst *step = NULL;
    const ir_inst *from = ir_def(m, access->args[0]);
    for (; leads_on(m, from); from = ir_def(m, from->args[0]))
        step = from;
    return from->op == SpvOpVariable ? step : NULL;
}

/* Emits `inst` and the steps that lead to it again, with one operand of `first` changed. */
static uint32_t retrace(ir_module *m, const ir_inst *inst, const ir_inst *first, uint32_t operand,
                        uint32_t value)
{
    uint32_t *args = arena_copy(&m->scratch, inst->args, inst->count * sizeof *args);
    if (inst == first)
        args[operand] = value;
    else
        args[0] = retrace(m, ir_def(m, args[0]), first, operand, value);
    return ir_emit_words(m, inst->op, inst->type, (ir_words){args, inst->count});
}

/* Whether an index into this part of a variable must be a constant. */
typedef bool index_rule(const ir_module *m, const ir_inst *chain, const ir_inst *whole);

typedef struct varying_index {
    const ir_inst *chain; /* NULL if there is none. */
    uint32_t operand;
    uint64_t length; /* Of what it indexes. */
} varying_index;

static varying_index find_varying(const ir_module *m, const ir_inst *access, index_rule *must_fix)
{
    for (const ir_inst *step = ir_def(m, access->args[0]); leads_on(m, step);
         step = ir_def(m, step->args[0])) {
        const ir_inst *whole = ir_is_chain(step) ? ir_pointee(m, step->args[0]) : NULL;
        for (uint32_t i = 1; whole && i < step->count; i++) {
            uint64_t index;
            if (!ir_constant_bits(m, step->args[i], &index) && must_fix(m, step, whole))
                return (varying_index){step, i, ir_length(m, whole)};
            whole = ir_part_type(m, whole, index);
        }
    }
    return (varying_index){0};
}

/* Gives each value of such an index a branch. */
static void branch_on_indices(ir_module *m, index_rule *must_fix)
{
    ir_for_each (inst, m, IR_CODE) {
        m->block = inst->op == SpvOpLabel ? inst : m->block;
        varying_index at =
            ends_path(m, inst) ? find_varying(m, inst, must_fix) : (varying_index){0};
        if (!at.chain)
            continue;

        m->cursor = inst;
        uint32_t index = at.chain->args[at.operand];
        uint32_t value = inst->type ? ir_null(m, inst->type) : 0;
        for (uint64_t i = 0; i < at.length; i++) {
            uint32_t fixed = ir_splat(m, ir_def(m, index)->type, i);
            ir_branch branch = ir_if(m, ir_emit(m, SpvOpIEqual, ir_bool_type(m), index, fixed));
            value = ir_end_if(m, branch, retrace(m, inst, at.chain, at.operand, fixed), value);
        }
        if (value)
            ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(value));
        else
            ir_remove(m, inst);
    }
    ir_repair_phis(m);
}

static bool is_binding_array(const ir_module *m, const ir_inst *chain, const ir_inst *whole)
{
    return whole->op == SpvOpTypeArray && whole == ir_pointee(m, chain->args[0]) &&
           ir_decoration(m, chain->args[0], IR_WHOLE, SpvDecorationBinding);
}

void ir_unroll_binding_arrays(ir_module *m)
{
    branch_on_indices(m, is_binding_array);
}

static bool is_wide_matrix(const ir_module *m, const ir_inst *chain, const ir_inst *whole)
{
    (void)chain;
    return whole->op == SpvOpTypeMatrix && ir_is_wide(m, whole);
}

static bool is_wide_vector(const ir_module *m, const ir_inst *chain, const ir_inst *whole)
{
    (void)chain;
    return whole->op == SpvOpTypeVector && ir_is_wide(m, whole);
}

void ir_unroll_wide_indices(ir_module *m)
{
    branch_on_indices(m, is_wide_matrix);
    branch_on_indices(m, is_wide_vector);
}

static bool can_be_read_and_written(const ir_inst *image_type)
{
    uint32_t format = image_type->args[6];
    return format == SpvImageFormatR32f || format == SpvImageFormatR32i ||
           format == SpvImageFormatR32ui;
}

uint32_t *ir_split_images(ir_module *m)
{
    const ir_use *uses = ir_find_uses(m);
    uint32_t *readers = ir_table(m, uint32_t);
    ir_for_each (inst, m, IR_CODE) {
        const ir_inst *step = inst->op == SpvOpImageRead ? first_step(m, inst) : NULL;
        uint32_t image = step ? step->args[0] : 0;
        if (!step || uses[image].access != SHOAL_ACCESS_READ_WRITE ||
            can_be_read_and_written(ir_type_of(m, inst->args[0])))
            continue;
        if (!readers[image]) {
            readers[image] = ir_global(m, SpvOpVariable, ir_def(m, image)->type,
                                       IR_WORDS(SpvStorageClassUniformConstant));
            for (const ir_inst *note = m->ids.items[image].notes; note; note = note->sibling)
                if (note->op == SpvOpDecorate && (note->args[1] == SpvDecorationCoherent ||
                                                  note->args[1] == SpvDecorationVolatile))
                    ir_decorate(m, readers[image], IR_WHOLE, note->args[1], IR_NO_WORDS);
            ir_inst *promise = ir_decoration(m, image, IR_WHOLE, SpvDecorationRestrict);
            if (promise)
                ir_remove(m, promise);
        }
        m->cursor = inst;
        inst->args[0] = retrace(m, ir_def(m, inst->args[0]), step, 0, readers[image]);
    }
    return readers;
}
