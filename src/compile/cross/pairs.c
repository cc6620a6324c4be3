/* Keeps 64-bit numbers as pairs of words in the variables where NVIDIA's driver 580 spoils them.
 *
 * In an invocation's own array that has a varying index, it rounds a double to a float and refuses
 * an integer. In shared memory it misplaces the parts of what is longer than 16 bytes. Vectors and
 * matrices become arrays of pairs, so an access chain keeps its indices. */
#include "compile/cross/passes.h"

/* A load or store of a whole array is written out number by number. */
enum { MOST_PARTS_AT_ONCE = 1 << 16 };

enum { HOLDS_WIDE = 1, HOLDS_WIDE_ARRAY = 2, HOLDS_LONG = 4 };

/* The tables are by id. */
typedef struct pairer {
    ir_module *m;
    uint8_t *contents;        /* Of a type. */
    uint32_t *stand_ins;      /* For a type or a constant, once it is made. */
    const ir_inst **pointees; /* What a pointer pointed to, if it has been changed. */
    bool *is_opened;          /* A value is used otherwise than to store it as pairs. */
    uint32_t parts_left;
} pairer;

static void find_contents(const pairer *p, const ir_inst *type)
{
    uint8_t *found = &p->contents[type->id];
    if (type->op == SpvOpTypeArray) {
        *found = p->contents[type->args[0]];
        *found |= *found ? HOLDS_WIDE_ARRAY : 0;
    } else if (type->op == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < type->count; i++)
            *found |= p->contents[type->args[i]];
    } else if (ir_is_wide(p->m, type)) {
        *found = HOLDS_WIDE | (type->op == SpvOpTypeMatrix || ir_lanes(type) > 2 ? HOLDS_LONG : 0);
    }
}

static uint32_t paired_type(const pairer *p, const ir_inst *type)
{
    ir_module *m = p->m;
    uint32_t *made = &p->stand_ins[type->id];
    if (*made || !p->contents[type->id])
        return *made ? *made : type->id;
    uint32_t count = (uint32_t)ir_length(m, type);
    if (count == 0)
        return *made = ir_vector_type(m, ir_u32_type(m), 2);
    if (type->op != SpvOpTypeStruct) {
        uint32_t part = paired_type(p, ir_part_type(m, type, 0));
        return *made = ir_global(m, SpvOpTypeArray, 0, IR_WORDS(part, ir_u32(m, count)));
    }
    uint32_t *members = arena_new_array(&m->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = paired_type(p, ir_part_type(m, type, i));
    *made = ir_global(m, SpvOpTypeStruct, 0, (ir_words){members, count});
    for (const ir_inst *note = m->ids.items[type->id].notes; note; note = note->sibling)
        if (note->op == SpvOpMemberName)
            ir_insert(m, IR_NAMES, NULL, note->op, 0, 0,
                      ir_with_string(m, IR_WORDS(*made, note->args[1]), ir_string(note, 2)));
    return *made;
}

static uint32_t paired_constant(const pairer *p, const ir_inst *constant)
{
    ir_module *m = p->m;
    uint32_t *made = &p->stand_ins[constant->id];
    if (*made || !p->contents[constant->type])
        return *made ? *made : constant->id;
    uint32_t type = paired_type(p, ir_def(m, constant->type));
    if (constant->op == SpvOpConstant) {
        uint32_t low = ir_u32(m, constant->args[0]), high = ir_u32(m, constant->args[1]);
        return *made = ir_global(m, SpvOpConstantComposite, type, IR_WORDS(low, high));
    }
    if (constant->op != SpvOpConstantComposite)
        return *made = ir_null(m, type);
    uint32_t *parts = arena_new_array(&m->scratch, uint32_t, constant->count);
    for (uint32_t i = 0; i < constant->count; i++)
        parts[i] = paired_constant(p, ir_def(m, constant->args[i]));
    return *made = ir_global(m, constant->op, type, (ir_words){parts, constant->count});
}

/* From a value of `type` to its pairs, or back. */
static uint32_t convert(pairer *p, const ir_inst *type, uint32_t value, bool to_pairs)
{
    ir_module *m = p->m;
    uint32_t result_type = to_pairs ? paired_type(p, type) : type->id;
    uint32_t count = (uint32_t)ir_length(m, type);
    if (count == 0 || !p->contents[type->id])
        return ir_cast(m, result_type, value);
    if (count > p->parts_left)
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "on OpenGL, so large an array of 64-bit numbers cannot be copied whole");
    p->parts_left -= count;
    uint32_t *parts = arena_new_array(&m->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *part = ir_part_type(m, type, i);
        uint32_t given_type = to_pairs ? part->id : paired_type(p, part);
        parts[i] =
            convert(p, part, ir_emit(m, SpvOpCompositeExtract, given_type, value, i), to_pairs);
    }
    return ir_emit_words(m, SpvOpCompositeConstruct, result_type, (ir_words){parts, count});
}

static uint32_t load(pairer *p, uint32_t pointer)
{
    uint32_t value = ir_load(p->m, pointer);
    return p->pointees[pointer] ? convert(p, p->pointees[pointer], value, false) : value;
}

static uint32_t to_store(pairer *p, uint32_t pointer, uint32_t value)
{
    const ir_inst *given = ir_def(p->m, value);
    if (!p->pointees[pointer] || given->type == ir_pointee(p->m, pointer)->id)
        return value;
    return given->section == IR_GLOBALS ? paired_constant(p, given)
                                        : convert(p, p->pointees[pointer], value, true);
}

static void retype(const pairer *p, ir_inst *pointer)
{
    const ir_inst *pointee = ir_pointee(p->m, pointer->id);
    if (!p->contents[pointee->id])
        return;
    p->pointees[pointer->id] = pointee;
    pointer->type =
        ir_pointer_type(p->m, ir_storage_of(p->m, pointer->id), paired_type(p, pointee));
}

/* Of a variable or a parameter. The type alone decides, so a call's two sides agree. */
static bool is_spoilt(const pairer *p, const ir_inst *inst)
{
    bool is_shared = ir_storage_of(p->m, inst->id) == SpvStorageClassWorkgroup;
    uint8_t harm = ir_is_own(p->m, inst->id) ? HOLDS_WIDE_ARRAY : is_shared ? HOLDS_LONG : 0;
    return harm && p->contents[ir_pointee(p->m, inst->id)->id] & harm;
}

static void retype_variable(const pairer *p, ir_inst *variable)
{
    retype(p, variable);
    if (variable->count > 1)
        variable->args[1] = paired_constant(p, ir_def(p->m, variable->args[1]));
}

static void retype_parameters(const pairer *p, ir_inst *function)
{
    ir_module *m = p->m;
    const ir_inst *old = ir_def(m, function->args[1]);
    uint32_t *types = arena_copy(&m->scratch, old->args, old->count * sizeof *types);
    ir_inst *parameter = function;
    for (uint32_t i = 1; i < old->count; i++) {
        parameter = ir_next(parameter);
        if (is_spoilt(p, parameter))
            retype(p, parameter);
        types[i] = parameter->type;
    }
    function->args[1] = ir_intern(m, SpvOpTypeFunction, 0, (ir_words){types, old->count});
}

/* The whole part goes through a variable of its own. */
static void rewrite_modf(pairer *p, ir_inst *inst)
{
    enum { WHOLE = 3 };
    ir_module *m = p->m;
    uint32_t target = inst->args[WHOLE];
    inst->args[WHOLE] = ir_variable(m, SpvStorageClassPrivate, inst->type);
    m->cursor = ir_next(inst);
    ir_emit(m, SpvOpStore, 0, target, to_store(p, target, ir_load(m, inst->args[WHOLE])));
}

static void retype_pointers(const pairer *p)
{
    ir_module *m = p->m;
    ARRAY(ir_inst *) variables = {0};
    ir_for_each (inst, m, IR_GLOBALS) {
        if (inst->id && !inst->type)
            find_contents(p, inst);
        else if (inst->op == SpvOpVariable && is_spoilt(p, inst))
            array_push_in(&m->scratch, &variables, inst);
    }
    array_for_each (variable, &variables) {
        retype_variable(p, *variable);
        ir_move(m, *variable, NULL);
    }
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpFunction)
            retype_parameters(p, inst);
        else if (inst->op == SpvOpVariable && is_spoilt(p, inst))
            retype_variable(p, inst);
        else if ((ir_is_chain(inst) || inst->op == SpvOpCopyObject) && p->pointees[inst->args[0]])
            retype(p, inst);
    }
}

static void find_opened_values(const pairer *p)
{
    ir_for_each (inst, p->m, IR_CODE) {
        bool stores_pairs = inst->op == SpvOpStore && p->pointees[inst->args[0]];
        for (uint32_t i = 0; !stores_pairs && i < inst->count; i++)
            if (ir_operand_is_id(p->m, inst, i))
                p->is_opened[inst->args[i]] = true;
    }
}

static void rewrite_access(pairer *p, ir_inst *inst)
{
    ir_module *m = p->m;
    uint32_t *args = inst->args;
    if (inst->op == SpvOpLoad && p->pointees[args[0]]) {
        if (p->is_opened[inst->id])
            ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(load(p, args[0])));
        else
            inst->type = ir_pointee(m, args[0])->id;
    } else if (inst->op == SpvOpStore) {
        args[1] = to_store(p, args[0], args[1]);
    } else if (inst->op == SpvOpCopyMemory && (p->pointees[args[0]] || p->pointees[args[1]])) {
        ir_rewrite(m, inst, SpvOpStore, IR_WORDS(args[0], to_store(p, args[0], load(p, args[1]))));
    } else if (ir_glsl_op(m, inst) == GLSLstd450Modf && p->pointees[args[3]]) {
        rewrite_modf(p, inst);
    } else if (ir_is_atomic(inst) && p->pointees[args[0]]) {
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                "on OpenGL, a 64-bit atomic cannot lie in one shared variable with a 64-bit "
                "matrix, or such a vector of three or four");
    }
}

void ir_pair_wide_numbers(ir_module *m)
{
    pairer p = {m, ir_table(m, uint8_t), ir_table(m, uint32_t), ir_table(m, const ir_inst *)};
    retype_pointers(&p);
    p.is_opened = ir_table(m, bool);
    find_opened_values(&p);
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        p.parts_left = MOST_PARTS_AT_ONCE;
        rewrite_access(&p, inst);
    }
}
