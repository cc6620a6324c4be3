/* Choosing an entry point and setting constants. */
#include "compile/spirv/build.h"
#include "compile/spirv/spirv.h"

#include <stdio.h>

/* A list for a message, cut where it would no longer help. */
typedef struct choices {
    char text[512];
    size_t length;
} choices;

static void add_choice(choices *to, const char *name)
{
    size_t room = sizeof to->text - to->length;
    bool fits = strlen(name) + 2 * sizeof ", ``" < room;
    int length = fits
                     ? snprintf(to->text + to->length, room, "%s`%s`", to->length ? ", " : "", name)
                     : snprintf(to->text + to->length, room, " ...");
    to->length = fits ? to->length + (size_t)length : sizeof to->text;
}

static void choose_entry_point(ir_module *m, const char *name)
{
    choices names = {0};
    const ir_inst *chosen = NULL;
    size_t matches = 0;
    ir_for_each (inst, m, IR_ENTRY_POINTS) {
        if (inst->args[0] != SpvExecutionModelGLCompute)
            continue;
        add_choice(&names, ir_string(inst, 2));
        if (!name || strcmp(name, ir_string(inst, 2)) == 0) {
            chosen = inst;
            matches++;
        }
    }
    if (!names.length)
        ir_fail(m, SHOAL_ERROR_INVALID, "there is no compute entry point");
    if (!chosen)
        ir_fail(m, SHOAL_ERROR_INVALID, "there is no compute entry point `%s`; choose from %s",
                name, names.text);
    if (matches > 1)
        ir_fail(m, SHOAL_ERROR_INVALID, "there are several compute entry points; choose from %s",
                names.text);

    ir_for_each (inst, m, IR_ENTRY_POINTS)
        if (inst != chosen)
            ir_remove(m, inst);
    ir_for_each (inst, m, IR_MODES)
        if (inst->args[0] != chosen->args[1])
            ir_remove(m, inst);
}

static bool is_signed(shoal_type type)
{
    return type == SHOAL_I8 || type == SHOAL_I16 || type == SHOAL_I32 || type == SHOAL_I64;
}

static bool is_integer(shoal_type type)
{
    return is_signed(type) || type == SHOAL_U8 || type == SHOAL_U16 || type == SHOAL_U32 ||
           type == SHOAL_U64;
}

/* The low bits that `type` holds, extended to 64 as it is signed or not. */
static uint64_t extend(uint64_t bits, shoal_type type)
{
    size_t spare = 64 - 8 * shoal_type_size(type);
    return is_signed(type) ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static void set_default(ir_module *m, ir_inst *inst, shoal_scalar value, const char *label)
{
    const ir_inst *declared = ir_def(m, inst->type);
    shoal_type type = ir_shoal_type(declared);
    if (value.type != type && !(is_integer(value.type) && is_integer(type)))
        ir_fail(m, SHOAL_ERROR_INVALID, "the constant %s is %s, but the value given is %s", label,
                shoal_type_name(type), shoal_type_name(value.type));

    uint64_t bits = extend(value.u64, value.type);
    bool negative = is_signed(value.type) && (int64_t)bits < 0;
    if (extend(bits, type) != bits || negative != (is_signed(type) && (int64_t)bits < 0))
        ir_fail(m, SHOAL_ERROR_INVALID, "the constant %s is %s, which cannot hold %s%" PRIu64,
                label, shoal_type_name(type), negative ? "-" : "", negative ? 0 - bits : bits);

    if (type == SHOAL_BOOL)
        inst->op = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    else
        ir_rewrite(m, inst, SpvOpSpecConstant, ir_literal(m, declared, bits));
}

typedef struct declared_constant {
    ir_inst *inst;
    const char *name;
    uint32_t id;
    bool given;
} declared_constant;

typedef ARRAY(declared_constant) declared_constants;

static uint32_t find_id(ir_module *m, declared_constants *all, const shoal_constant *given,
                        const char *label)
{
    array_for_each (constant, all)
        if (given->name ? *given->name && strcmp(constant->name, given->name) == 0
                        : constant->id == given->id)
            return constant->id;
    choices names = {0};
    array_for_each (constant, all)
        add_choice(&names, *constant->name ? constant->name
                                           : arena_printf(&m->scratch, "%u", constant->id));
    ir_fail(m, SHOAL_ERROR_INVALID, "there is no constant %s; the kernel has %s", label,
            names.length ? names.text : "none");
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
        const char *label = given->name ? arena_printf(&m->scratch, "`%s`", given->name)
                                        : arena_printf(&m->scratch, "with id %u", given->id);
        /* Several may share an id, as a named constant and local_size_x_id often do. */
        uint32_t id = find_id(m, &all, given, label);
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
    choose_entry_point(m, desc->entry_point);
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
