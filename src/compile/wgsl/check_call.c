/* Calls of declared functions and of value constructors. */
#include "compile/wgsl/check.h"

const char *check_operand_text(compiler *c, const expr *e)
{
    enum { MOST_LISTED = 16 };
    const char *text = "";
    for (unsigned i = 0; i < e->count && i <= MOST_LISTED; i++)
        text = arena_printf(c->memory, "%s%s%s", text, i ? ", " : "",
                            i == MOST_LISTED ? "..." : type_text(c, e->operands[i]->type));
    return text;
}

static void check_count(compiler *c, const expr *e, const char *name, unsigned count)
{
    if (e->count != count)
        reject(c, e->at, "`%s` takes %u argument%s, but is given %u", name, count,
               count == 1 ? "" : "s", (unsigned)e->count);
}

static void convert_argument(compiler *c, expr *e, unsigned index, datatype *type, const char *name)
{
    expr *argument = e->operands[index];
    if (!check_try_convert(c, argument, type))
        reject(c, argument->at, "argument %u of `%s` must be %s, but is %s", index + 1, name,
               type_text(c, type), type_text(c, argument->type));
}

static void check_function_call(compiler *c, expr *e, const symbol *callee)
{
    const char *name = callee->name->text;
    check_template_count(c, e->callee, 0, 0);
    if (!c->function)
        reject(c, e->at, "`%s` cannot be called at module scope", name);
    if (callee->function->stage)
        reject(c, e->at, "`%s` is an entry point, so it cannot be called", name);
    check_count(c, e, name, callee->count);
    bool passes_pointer = false;
    for (unsigned i = 0; i < e->count; i++) {
        const symbol *parameter = callee->children[i];
        convert_argument(c, e, i, parameter->type, name);
        if (parameter->type->kind == TYPE_POINTER) {
            check_note_access(c, e->operands[i], parameter->accessed);
            passes_pointer = true;
        }
    }
    c->passes_pointers |= passes_pointer;
    array_push_in(c->memory, &c->function->calls, e);
    check_finish(c, e, callee->type, PHASE_RUNTIME);
}

/* The kind of scalar that all the operands convert to, or SCALAR_NONE. */
static scalar_kind common_scalar(const expr *e)
{
    scalar_kind scalar = e->count ? e->operands[0]->type->scalar : SCALAR_ABSTRACT_INT;
    for (unsigned i = 1; i < e->count; i++)
        scalar = scalar_common(scalar, e->operands[i]->type->scalar);
    return scalar;
}

/* A vector is made of scalars and vectors, and a matrix of all scalars or of all columns. */
static bool construct_numeric(compiler *c, expr *e, datatype *type)
{
    const datatype *first = e->operands[0]->type;
    if (e->count == 1 && type_is_numeric(first) && first->rows == type->rows &&
        first->columns == type->columns) {
        e->kind = EXPR_CONVERT;
        return true;
    }
    unsigned lanes = 0;
    for (unsigned i = 0; i < e->count; i++) {
        const datatype *part = e->operands[i]->type;
        if (!type_is_scalar_or_vector(part) ||
            !type_converts(c, type_scalar(c, part->scalar), type_scalar(c, type->scalar)))
            return false;
        if (type->kind == TYPE_MATRIX && part->rows != (first->rows == 1 ? 1 : type->rows))
            return false;
        lanes += part->rows;
    }
    if (lanes != type_lanes(type) && (lanes != 1 || type->kind != TYPE_VECTOR))
        return false;
    for (unsigned i = 0; i < e->count; i++)
        (void)check_try_convert(c, e->operands[i],
                                type_with_scalar(c, e->operands[i]->type, type->scalar));
    return true;
}

static _Noreturn void reject_constructor(compiler *c, const expr *e, const char *name)
{
    reject(c, e->at, "%s cannot be made from (%s)", name, check_operand_text(c, e));
}

static void check_constructor(compiler *c, expr *e, datatype *type)
{
    const char *name = e->callee->name->text;
    e->kind = EXPR_CONSTRUCT;
    if (!type_is_constructible(type))
        reject(c, e->at, "%s has no constructor", type_text(c, type));
    if (e->count && type_is_numeric(type)) {
        if (!construct_numeric(c, e, type))
            reject_constructor(c, e, type_is_abstract(type) ? name : type_text(c, type));
    } else if (e->count) {
        check_count(c, e, name, type->count);
        for (unsigned i = 0; i < e->count; i++)
            convert_argument(c, e, i, type_item(type, i), name);
    }
    check_finish(c, e, type, PHASE_CONST);
}

/* The type that `vec3(...)`, `mat2x2(...)` or `array(...)` makes, or NULL. */
static datatype *infer_type(compiler *c, const expr *e, const predeclared *generator)
{
    scalar_kind scalar = common_scalar(e);
    if (generator->kind == PREDECLARED_ARRAY) {
        datatype *element = e->count ? e->operands[0]->type : NULL;
        if (!element || !type_is_constructible(element))
            return NULL;
        if (type_is_abstract(element) && scalar != SCALAR_NONE)
            element = type_with_scalar(c, element, scalar);
        return type_array(c, element, e->count, NULL, e->at);
    }
    if (generator->columns > 1)
        scalar = e->count ? scalar_pick(scalar, SET_FLOAT) : SCALAR_NONE;
    return scalar == SCALAR_NONE ? NULL
                                 : type_numeric(c, scalar, generator->columns, generator->rows);
}

void check_call(compiler *c, expr *e)
{
    expr *callee = e->callee;
    const predeclared *meaning = check_name(callee);
    if (meaning ? meaning->kind != PREDECLARED_FUNCTION && !predeclared_is_type(meaning)
                : callee->symbol->kind < SYMBOL_ALIAS)
        reject(c, callee->at, "`%s` is %s, so it cannot be called", callee->name->text,
               check_describe(callee));
    if (e->format && !meaning)
        reject(c, callee->at, "`%s` is declared in this source, so it takes no string",
               callee->name->text);
    for (unsigned i = 0; i < e->count; i++)
        (void)check_value(c, e->operands[i]);

    if (!meaning && callee->symbol->function) {
        check_function_call(c, e, callee->symbol);
    } else if (meaning && meaning->kind == PREDECLARED_FUNCTION) {
        check_builtin(c, e, &builtin_table[meaning->value]);
    } else if (meaning && !callee->count &&
               (meaning->kind == PREDECLARED_ARRAY ||
                (meaning->kind == PREDECLARED_NUMERIC && meaning->value == SCALAR_NONE))) {
        datatype *type = infer_type(c, e, meaning);
        if (!type)
            reject_constructor(c, e, meaning->name);
        check_constructor(c, e, type);
    } else {
        check_constructor(c, e, check_specifier(c, callee));
    }
}
