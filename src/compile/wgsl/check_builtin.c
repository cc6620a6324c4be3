/* Overload resolution for built-in functions, from the signatures in builtins.h. */
#include "compile/wgsl/check.h"

/* What the generic letters of a signature stand for in one call. */
typedef struct overload {
    scalar_kind scalar;
    datatype *shape;
} overload;

static bool is_generic(char letter)
{
    return letter == 'T' || letter == 'S' || letter == 'V' || letter == 't' || letter == 'C' ||
           letter == 'M' || letter == 'Q';
}

/* Finds the most preferred kind of scalar that suits every generic argument. */
static bool bind(compiler *c, const expr *e, const char *letters, overload *chosen)
{
    unsigned set = e->builtin->set;
    for (unsigned i = 0; i < e->count; i++) {
        datatype *type = e->operands[i]->type;
        bool generic = is_generic(letters[i]);
        if (e->operands[i]->phase != PHASE_CONST || (letters[i] == 'I' && !type_is_abstract(type)))
            set &= ~(unsigned)SET_ABSTRACT;
        if (letters[i] == 'A') {
            if (type->kind != TYPE_POINTER || type->element->kind != TYPE_ATOMIC)
                return false;
            type = type->element->element;
            generic = true;
        }
        if (!generic)
            continue;
        if (!type_is_numeric(type))
            return false;
        set &= scalar_table[type->scalar].converts_to;
        chosen->shape = chosen->shape ? chosen->shape : type;
    }
    if (!chosen->shape)
        return true;
    if (!set)
        return false;
    chosen->scalar = (scalar_kind)__builtin_ctz(set);
    chosen->shape = type_with_scalar(c, chosen->shape, chosen->scalar);
    return true;
}

/* The type of a letter that does not depend on the call, or NULL. */
static datatype *fixed_type(compiler *c, char letter)
{
    static const struct {
        scalar_kind scalar;
        unsigned rows;
    } fixed[128] = {['b'] = {SCALAR_BOOL, 1}, ['u'] = {SCALAR_U32, 1}, ['i'] = {SCALAR_I32, 1},
                    ['2'] = {SCALAR_F32, 2},  ['4'] = {SCALAR_F32, 4}, ['J'] = {SCALAR_I32, 4},
                    ['U'] = {SCALAR_U32, 4}};
    unsigned char index = (unsigned char)letter;
    return fixed[index].rows ? type_vector(c, fixed[index].scalar, fixed[index].rows) : NULL;
}

static bool shape_suits(char letter, const datatype *shape)
{
    switch (letter) {
    case 'V':
        return shape->kind == TYPE_VECTOR;
    case 'C':
        return shape->kind == TYPE_VECTOR && shape->rows == 3;
    case 'M':
        return shape->kind == TYPE_MATRIX;
    case 'Q':
        return shape->kind == TYPE_MATRIX && shape->rows == shape->columns;
    default:
        return type_is_scalar_or_vector(shape);
    }
}

static bool pointer_suits(char letter, const datatype *pointer)
{
    if (pointer->kind != TYPE_POINTER)
        return false;
    const datatype *store = pointer->element;
    if (letter == 'R')
        return store->kind == TYPE_ARRAY && store->holds & HOLDS_RUNTIME_ARRAY;
    return letter == 'A' || (pointer->space == SPACE_WORKGROUP &&
                             (type_is_constructible(store) || store->kind == TYPE_ATOMIC));
}

/* The type that an argument of type `given` must take, or NULL if none will do. */
static datatype *parameter_type(compiler *c, char letter, const overload *chosen, datatype *given)
{
    bool single = given->kind == TYPE_SCALAR;
    switch (letter) {
    case 'A':
    case 'R':
    case 'W':
        return pointer_suits(letter, given) ? given : NULL;
    case 'n':
    case 'N':
        return type_scalar(c, given->scalar == SCALAR_U32 ? SCALAR_U32 : SCALAR_I32);
    case 'S':
        return type_scalar(c, chosen->scalar);
    case 't':
        return single ? type_scalar(c, chosen->scalar) : chosen->shape;
    case 'B':
        return type_vector(c, SCALAR_BOOL, single ? 1 : chosen->shape->rows);
    case 'I':
        return type_vector(c, type_is_abstract(chosen->shape) ? SCALAR_ABSTRACT_INT : SCALAR_I32,
                           chosen->shape->rows);
    default:
        if (!is_generic(letter))
            return fixed_type(c, letter);
        return shape_suits(letter, chosen->shape) ? chosen->shape : NULL;
    }
}

static datatype *result_type(compiler *c, const expr *e, const overload *chosen)
{
    switch (e->builtin->signature[0]) {
    case 'T':
        return chosen->shape;
    case 'S':
        return type_scalar(c, chosen->scalar);
    case 'X':
        return type_numeric(c, chosen->scalar, chosen->shape->rows, chosen->shape->columns);
    case 'F':
        return type_result(c, RESULT_FREXP, chosen->shape);
    case 'D':
        return type_result(c, RESULT_MODF, chosen->shape);
    case 'E':
        return type_result(c, RESULT_EXCHANGE, chosen->shape);
    case 'P': {
        datatype *store = e->operands[0]->type->element;
        return store->kind == TYPE_ATOMIC ? store->element : store;
    }
    case '-':
        return type_opaque(c, TYPE_VOID);
    default:
        return fixed_type(c, e->builtin->signature[0]);
    }
}

static datatype *resolve(compiler *c, expr *e)
{
    const char *letters = e->builtin->signature + 2;
    overload chosen = {SCALAR_NONE};
    /* wgpu lets subgroupBallot() go without its predicate. */
    bool bare_ballot = e->builtin->id == BUILTIN_subgroupBallot && !e->count;
    if ((e->count != strlen(letters) && !bare_ballot) || !bind(c, e, letters, &chosen))
        return NULL;

    datatype *types[MAX_BUILTIN_ARGUMENTS] = {NULL};
    for (unsigned i = 0; i < e->count; i++) {
        types[i] = parameter_type(c, letters[i], &chosen, e->operands[i]->type);
        if (!types[i] || !type_converts(c, e->operands[i]->type, types[i]))
            return NULL;
    }
    for (unsigned i = 0; i < e->count; i++) {
        (void)check_try_convert(c, e->operands[i], types[i]);
        if (letters[i] == 'N')
            check_phase(c, e->operands[i], PHASE_CONST, "the invocation to broadcast from");
    }
    return result_type(c, e, &chosen);
}

static datatype *resolve_bitcast(compiler *c, expr *e, const expr *callee)
{
    check_template_count(c, callee, 1, 1);
    datatype *to = check_specifier(c, callee->operands[0]);
    if (e->count != 1)
        return NULL;
    expr *operand = e->operands[0];
    if (scalar_in(to->scalar, SET_UNSIGNED | SET_INT64) && type_is_scalar_or_vector(to))
        (void)check_try_convert(c, operand, to);
    if (c->extensions & EXTENSION_F16 && type_is_scalar_or_vector(operand->type) &&
        2U * operand->type->rows == to->size)
        (void)check_try_convert(c, operand, type_with_scalar(c, operand->type, SCALAR_F16));
    const datatype *from = check_concretize(c, operand);
    if (!type_is_scalar_or_vector(to) || !type_is_scalar_or_vector(from) ||
        (to->scalars | from->scalars) & SET_BOOL || to->size != from->size)
        reject(c, e->at, "cannot bitcast %s to %s", type_text(c, from), type_text(c, to));
    return to;
}

/* The format is matched with the values once they are SPIR-V, as it is for every language. */
static datatype *resolve_print(compiler *c, expr *e)
{
    if (!e->format)
        reject(c, e->at, "debugPrintf() takes a string first");
    for (unsigned i = 0; i < e->count; i++)
        if (!type_is_scalar_or_vector(check_concretize(c, e->operands[i])))
            reject(c, e->operands[i]->at, "debugPrintf() takes scalars and vectors, not %s",
                   type_text(c, e->operands[i]->type));
    return type_opaque(c, TYPE_VOID);
}

static const char *parameter_text(compiler *c, char letter)
{
    static const char *const texts[128] = {['T'] = "T",
                                           ['S'] = "S",
                                           ['t'] = "T or S",
                                           ['V'] = "vecN<S>",
                                           ['C'] = "vec3<S>",
                                           ['M'] = "matCxR<S>",
                                           ['Q'] = "matNxN<S>",
                                           ['B'] = "bool or vecN<bool>",
                                           ['I'] = "i32 or vecN<i32>",
                                           ['A'] = "a pointer to atomic<S>",
                                           ['W'] = "a pointer to workgroup memory",
                                           ['R'] = "a pointer to a runtime-sized array",
                                           ['Y'] = "a pointer to a buffer",
                                           ['n'] = "i32 or u32",
                                           ['N'] = "i32 or u32"};
    const char *text = texts[(unsigned char)letter];
    return text ? text : type_text(c, fixed_type(c, letter));
}

/* What the function does take, for the message about what it does not. */
static const char *signature_text(compiler *c, const builtin *row)
{
    const char *letters = row->signature + 2;
    const char *text = "; it takes (";
    for (const char *at = letters; *at; at++)
        text = arena_printf(c->memory, "%s%s%s", text, at == letters ? "" : ", ",
                            parameter_text(c, *at));
    text = arena_printf(c->memory, "%s)%s", text,
                        strchr(letters, 'T') ? ", with T = S or vecN<S>" : "");
    const char *joint = strchr(letters, 'T') ? " and S one of " : ", with S one of ";
    for (scalar_kind scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        if (scalar_in(scalar, row->set & ~(unsigned)SET_ABSTRACT)) {
            text = arena_printf(c->memory, "%s%s%s", text, joint, scalar_table[scalar].name);
            joint = ", ";
        }
    }
    return text;
}

static void note_effects(compiler *c, expr *e)
{
    const builtin *row = e->builtin;
    unsigned effects = 0;
    if (row->class == CLASS_ATOMIC) {
        check_note_access(c, e->operands[0],
                          row->id == BUILTIN_atomicLoad ? ACCESS_READ : ACCESS_READ_WRITE);
    } else if (row->id == BUILTIN_workgroupUniformLoad) {
        check_note_access(c, e->operands[0], ACCESS_READ);
        effects = EFFECT_BARRIER;
    } else if (row->class == CLASS_BARRIER) {
        effects = EFFECT_BARRIER |
                  (row->id == BUILTIN_storageBarrier ? EFFECT_STORAGE_BARRIER : 0) |
                  (row->id == BUILTIN_textureBarrier ? EFFECT_TEXTURE_BARRIER : 0);
    } else if (row->class == CLASS_SUBGROUP) {
        effects = EFFECT_SUBGROUP;
        e->filter = c->subgroup_filter;
    } else if (row->class >= CLASS_FRAGMENT_TEXTURE) {
        check_note_fragment_only(c, row->name, e->at);
    }
    if (c->function)
        c->function->effects |= effects;
}

void check_builtin(compiler *c, expr *e, const builtin *row)
{
    const expr *callee = e->callee;
    e->kind = EXPR_BUILTIN;
    e->builtin = row;
    bool takes_texture = row->class == CLASS_TEXTURE || row->class == CLASS_FRAGMENT_TEXTURE;
    datatype *type;
    if (row->id == BUILTIN_bitcast) {
        type = resolve_bitcast(c, e, callee);
    } else if (row->class == CLASS_VIEW) {
        type = check_view_call(c, e, callee);
    } else {
        check_template_count(c, callee, 0, 0);
        if (row->class == CLASS_PRINT)
            type = resolve_print(c, e);
        else
            type = takes_texture ? check_texture_call(c, e) : resolve(c, e);
    }
    if (!type)
        reject(c, e->at, "%s() does not take (%s)%s", row->name, check_operand_text(c, e),
               takes_texture ? "" : signature_text(c, row));
    note_effects(c, e);
    check_finish(c, e, type, builtin_is_const(row) ? PHASE_CONST : PHASE_RUNTIME);
}
