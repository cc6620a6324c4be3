/* Choosing an entry point and setting constants. */
#include "compile/choices.h"
#include "compile/spirv/build.h"
#include "compile/spirv/spirv.h"

static void keep_entry_point(ir_module *m, const char *wanted)
{
    name_list names = {0};
    ir_for_each (inst, m, IR_ENTRY_POINTS)
        if (inst->args[0] == SpvExecutionModelGLCompute)
            array_push_in(&m->scratch, &names, ir_string(inst, 2));
    const char *chosen;
    const char *problem = entry_point_choose(&m->scratch, &names, wanted, &chosen);
    if (problem)
        ir_fail(m, SHOAL_ERROR_INVALID, "%s", problem);

    ir_for_each (inst, m, IR_ENTRY_POINTS)
        if (inst->args[0] != SpvExecutionModelGLCompute || strcmp(ir_string(inst, 2), chosen) != 0)
            ir_remove(m, inst);
    ir_for_each (inst, m, IR_MODES)
        if (inst->args[0] != ir_entry(m)->id)
            ir_remove(m, inst);
}

static void set_default(ir_module *m, ir_inst *inst, shoal_scalar value, const char *label)
{
    const ir_inst *declared = ir_def(m, inst->type);
    shoal_type type = ir_shoal_type(declared);
    any_integer integer;
    if (declared->op == SpvOpTypeInt && integer_from_scalar(value, &integer)) {
        const char *problem = constant_misfit(&m->scratch, label, type, integer);
        if (problem)
            ir_fail(m, SHOAL_ERROR_INVALID, "%s", problem);
        ir_rewrite(m, inst, SpvOpSpecConstant, ir_literal(m, declared, integer.bits));
    } else if (value.type != type) {
        ir_fail(m, SHOAL_ERROR_INVALID, "the constant %s is %s, but the value given is %s", label,
                shoal_type_name(type), shoal_type_name(value.type));
    } else if (type == SHOAL_BOOL) {
        inst->op = value.u32 ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    } else {
        ir_rewrite(m, inst, SpvOpSpecConstant, ir_literal(m, declared, value.u64));
    }
}

typedef struct declared_constant {
    ir_inst *inst;
    const char *name;
    uint32_t id;
    bool given;
} declared_constant;

typedef ARRAY(declared_constant) declared_constants;

static uint32_t find_id(ir_module *m, declared_constants *all, const shoal_constant *given)
{
    array_for_each (constant, all)
        if (given->name ? *given->name && strcmp(constant->name, given->name) == 0
                        : constant->id == given->id)
            return constant->id;
    name_list names = {0};
    array_for_each (constant, all)
        array_push_in(&m->scratch, &names,
                      *constant->name ? constant->name
                                      : arena_printf(&m->scratch, "%u", constant->id));
    ir_fail(m, SHOAL_ERROR_INVALID, "%s", constant_unknown(&m->scratch, &names, given));
}

static void set_constants(ir_module *m, const shoal_kernel_desc *desc)
{
    declared_constants all = {0};
    ir_for_each (note, m, IR_DECORATIONS)
        if (note->op == SpvOpDecorate && note->args[1] == SpvDecorationSpecId)
            array_push_in(&m->scratch, &all,
                          (declared_constant){ir_def(m, note->args[0]),
                                              ir_name(m, note->args[0], IR_WHOLE), note->args[2]});

    for (size_t i = 0; i < desc->constant_count; i++) {
        const shoal_constant *given = &desc->constants[i];
        const char *label = constant_label(&m->scratch, given);
        /* Several may share an id, as a named constant and local_size_x_id often do. */
        uint32_t id = find_id(m, &all, given);
        array_for_each (constant, &all) {
            if (constant->id != id)
                continue;
            if (constant->given)
                ir_fail(m, SHOAL_ERROR_INVALID, "the constant %s is given twice", label);
            constant->given = true;
            set_default(m, constant->inst, given->value, label);
        }
    }
}

static void specialize(ir_module *m, void *context)
{
    const shoal_kernel_desc *desc = *(const shoal_kernel_desc **)context;
    keep_entry_point(m, desc->entry_point);
    set_constants(m, desc);
}

/* Most kernels have one entry point and set no constants, which shows without a parse. */
static bool is_specialized(spirv_code code, const shoal_kernel_desc *desc)
{
    size_t matches = 0;
    spirv_for_each (words, code) {
        if ((words[0] & SpvOpCodeMask) != SpvOpEntryPoint) {
            if (matches)
                break;
        } else if (words[1] == SpvExecutionModelGLCompute &&
                   (!desc->entry_point ||
                    strcmp(desc->entry_point, (const char *)&words[3]) == 0)) {
            matches++;
        } else {
            return false;
        }
    }
    return matches == 1 && desc->constant_count == 0;
}

shoal_status spirv_specialize(arena *memory, spirv_code code, const shoal_kernel_desc *desc,
                              spirv_code *result)
{
    if (!is_specialized(code, desc))
        return ir_run(memory, code, specialize, (void *)&desc, result);
    *result = code;
    return SHOAL_OK;
}
