/* Names, operators and accesses. */
#include "compile/wgsl/check.h"

void check_finish(compiler *c, expr *e, datatype *type, phase least)
{
    phase latest = least;
    for (unsigned i = 0; i < e->count; i++) {
        phase operand = e->operands[i]->phase;
        latest = operand > latest ? operand : latest;
        e->uses_override |= operand == PHASE_OVERRIDE;
    }
    e->type = type;
    e->phase = latest;
    if (c->unevaluated)
        return;
    if (latest == PHASE_CONST)
        (void)fold(c, e);
    else
        fold_check_operands(c, e);
}

bool check_try_convert(compiler *c, expr *e, datatype *type)
{
    if (e->type == type)
        return true;
    if (!type_converts(c, e->type, type))
        return false;
    e->type = type;
    e->value = c->unevaluated || !e->value ? NULL : constant_convert(c, e->value, type, e->at);
    return true;
}

void check_convert(compiler *c, expr *e, datatype *type, const char *what)
{
    if (!check_try_convert(c, e, type))
        reject(c, e->at, "%s must be %s, but is %s", what, type_text(c, type),
               type_text(c, e->type));
}

datatype *check_concretize(compiler *c, expr *e)
{
    (void)check_try_convert(c, e, type_concrete(c, e->type));
    return e->type;
}

void check_phase(compiler *c, const expr *e, phase latest, const char *what)
{
    if (e->phase > latest)
        reject(c, e->at, "%s must be a const-expression%s", what,
               latest == PHASE_OVERRIDE ? " or an override-expression" : "");
}

void check_integer(compiler *c, expr *e, phase latest, const char *what)
{
    (void)check_value(c, e);
    if (!type_is_scalar(check_concretize(c, e), SET_INT32))
        reject(c, e->at, "%s must be i32 or u32, but is %s", what, type_text(c, e->type));
    check_phase(c, e, latest, what);
}

symbol *check_root(const expr *e)
{
    while (e->kind != EXPR_NAME)
        e = e->operands[0];
    return e->symbol->root ? e->symbol->root : e->symbol;
}

void check_note_access(compiler *c, const expr *e, unsigned mode)
{
    symbol *root = check_root(e);
    if (root->global && c->function) {
        if (root->global->last_accessor != c->function)
            root->accessed = 0;
        root->global->last_accessor = c->function;
        if (mode & ~(unsigned)root->accessed)
            array_push_in(c->memory, &c->function->accesses, (global_access){root, mode});
    }
    root->accessed |= mode & ACCESS_READ_WRITE;
}

void check_note_fragment_only(compiler *c, const char *what, span at)
{
    if (c->function && !c->function->fragment_only) {
        c->function->fragment_only = what;
        c->function->fragment_only_at = at;
    }
}

/* The specification's load rule. */
static datatype *load(compiler *c, const expr *e)
{
    if (e->type->kind == TYPE_VOID)
        reject(c, e->at, "the function returns no value");
    if (!e->is_reference)
        return e->type;
    if (!type_is_constructible(e->type))
        reject(c, e->at, "%s cannot be read as a value%s", type_text(c, e->type),
               e->type->kind == TYPE_ATOMIC ? "; use atomicLoad" : "");
    check_note_access(c, e, ACCESS_READ);
    return e->type;
}

datatype *check_value(compiler *c, expr *e)
{
    check_expr(c, e);
    return load(c, e);
}

static void make_reference(expr *e, address_space space, access_mode access)
{
    e->is_reference = true;
    e->space = space;
    e->access = access;
}

static void check_identifier(compiler *c, expr *e)
{
    if (check_name(e) || e->symbol->kind > SYMBOL_PARAMETER)
        reject(c, e->at, "`%s` is %s, not a value", e->name->text, check_describe(e));
    check_template_count(c, e, 0, 0);
    const symbol *decl = e->symbol;
    if (decl->skipped_in && decl->skipped_in->in_continuing)
        reject(c, e->at,
               "a `continue` can skip the declaration of `%s`, so `continuing` cannot use it",
               e->name->text);
    e->type = decl->type;
    e->phase = decl->kind == SYMBOL_OVERRIDE ? PHASE_OVERRIDE : PHASE_RUNTIME;
    if (decl->kind == SYMBOL_CONST) {
        e->phase = PHASE_CONST;
        e->value = decl->value;
    } else if (decl->kind == SYMBOL_VAR && decl->space != SPACE_HANDLE) {
        make_reference(e, decl->space, decl->access);
    }
}

static void check_unary(compiler *c, expr *e)
{
    datatype *type = check_value(c, e->operands[0]);
    unsigned set = e->op == TOKEN_MINUS ? SET_SIGNED : e->op == TOKEN_NOT ? SET_BOOL : SET_INT;
    if (!type_is_scalar_or_vector(type) || !scalar_in(type->scalar, set))
        reject(c, e->at, "operator `%s` does not take %s", token_texts[e->op], type_text(c, type));
    check_finish(c, e, type, PHASE_CONST);
}

static void check_address(compiler *c, expr *e)
{
    expr *target = e->operands[0];
    check_expr(c, target);
    if (!target->is_reference)
        reject(c, e->at, "cannot take the address of a value of type %s: it is not in memory",
               type_text(c, target->type));
    if ((target->kind == EXPR_INDEX || target->kind == EXPR_MEMBER) &&
        target->operands[0]->type->kind == TYPE_VECTOR)
        reject(c, e->at, "cannot take the address of a vector's component");
    check_finish(c, e, type_pointer(c, target->space, target->type, target->access), PHASE_RUNTIME);
}

static void dereference(compiler *c, expr *e)
{
    const datatype *pointer = e->operands[0]->type;
    if (pointer->kind != TYPE_POINTER)
        reject(c, e->at, "cannot dereference %s: it is not a pointer", type_text(c, pointer));
    make_reference(e, pointer->space, pointer->access);
    check_finish(c, e, pointer->element, PHASE_RUNTIME);
}

/* Checks what is indexed or has a member taken, where a pointer stands for what it points to. */
static expr *check_base(compiler *c, expr *e)
{
    expr *base = e->operands[0];
    check_expr(c, base);
    if (base->type->kind == TYPE_POINTER) {
        expr *pointee = arena_take(c->memory, sizeof *pointee + sizeof(expr *));
        *pointee = (expr){.kind = EXPR_DEREFERENCE, .count = 1, .at = base->at};
        pointee->operands[0] = base;
        dereference(c, pointee);
        base = e->operands[0] = pointee;
    }
    if (base->is_reference)
        make_reference(e, base->space, base->access);
    return base;
}

static void check_index(compiler *c, expr *e)
{
    expr *base = check_base(c, e);
    expr *index = e->operands[1];
    type_kind kind = base->type->kind;
    if (kind != TYPE_VECTOR && kind != TYPE_MATRIX && kind != TYPE_ARRAY)
        reject(c, e->at, "cannot index %s", type_text(c, base->type));
    check_integer(c, index, PHASE_RUNTIME, "an index");
    if (index->phase != PHASE_CONST)
        (void)check_concretize(c, base);
    if (index->phase == PHASE_RUNTIME && kind != TYPE_VECTOR && !base->is_reference) {
        const expr *whole = base;
        while (whole->kind == EXPR_INDEX || whole->kind == EXPR_MEMBER)
            whole = whole->operands[0];
        if (whole->kind == EXPR_NAME)
            whole->symbol->indexed = true;
    }
    check_finish(c, e, base->type->element, PHASE_CONST);
}

static void check_swizzle(compiler *c, expr *e, const expr *base)
{
    const char *text = e->name->text;
    const char *letters = strchr("rgba", text[0]) ? "rgba" : "xyzw";
    unsigned count = 0;
    for (; text[count]; count++) {
        const char *found = memchr(letters, text[count], base->type->rows);
        if (!found || count == 4)
            reject(c, e->at, "%s has no components `%s`", type_text(c, base->type), text);
        e->swizzle[count] = (uint8_t)(found - letters);
    }
    /* A swizzle of a swizzle of memory is one swizzle, so that it can be assigned to. */
    if (base->kind == EXPR_SWIZZLE && base->operands[0]->is_reference) {
        for (unsigned i = 0; i < count; i++)
            e->swizzle[i] = base->swizzle[e->swizzle[i]];
        base = e->operands[0] = base->operands[0];
        make_reference(e, base->space, base->access);
    }
    if (count == 1) {
        uint32_t component = e->swizzle[0];
        e->index = component;
    } else {
        e->kind = EXPR_SWIZZLE;
        e->is_reference = false;
        (void)load(c, base);
    }
    check_finish(c, e, type_vector(c, base->type->scalar, count), PHASE_CONST);
}

static void check_member(compiler *c, expr *e)
{
    const expr *base = check_base(c, e);
    const datatype *type = base->type;
    if (type->kind == TYPE_VECTOR) {
        check_swizzle(c, e, base);
        return;
    }
    const member *found = type_find_member(c, type, e->name);
    if (!found) {
        suggestion search = {e->name->text};
        for (uint32_t i = 0; type->members && i < type->count; i++)
            suggestion_offer(&search, type->members[i].key.name->text);
        reject(c, e->at, "%s has no member `%s`%s", type_text(c, type), search.wrong,
               suggestion_text(c, &search));
    }
    e->index = (uint32_t)(found - type->members);
    check_finish(c, e, found->type, PHASE_CONST);
}

static void check_short_circuit(compiler *c, expr *e)
{
    datatype *boolean = type_scalar(c, SCALAR_BOOL);
    bool unevaluated = c->unevaluated;
    for (int i = 0; i < 2; i++) {
        expr *operand = e->operands[i];
        if (check_value(c, operand) != boolean)
            reject(c, operand->at, "operator `%s` takes bool, not %s", token_texts[e->op],
                   type_text(c, operand->type));
        if (operand->value && operand->value->lanes[0].u == (e->op == TOKEN_OR_OR))
            c->unevaluated = true;
    }
    c->unevaluated = unevaluated;
    check_finish(c, e, boolean, PHASE_CONST);
}

static datatype *shift_type(compiler *c, expr *left, expr *right)
{
    if (!type_is_scalar_or_vector(left->type) || !scalar_in(left->type->scalar, SET_INT) ||
        !check_try_convert(c, right, type_vector(c, SCALAR_U32, left->type->rows)))
        return NULL;
    return right->phase == PHASE_CONST ? left->type : check_concretize(c, left);
}

/* Of operands of one kind of number, of which at least one is a matrix. */
static datatype *matrix_type(compiler *c, token_kind op, datatype *a, datatype *b)
{
    if (op == TOKEN_PLUS || op == TOKEN_MINUS)
        return a == b ? a : NULL;
    if (op != TOKEN_STAR)
        return NULL;
    if (a->kind == TYPE_SCALAR || b->kind == TYPE_SCALAR)
        return a->kind == TYPE_SCALAR ? b : a;
    if (a->kind == TYPE_VECTOR)
        return a->rows == b->rows ? type_vector(c, a->scalar, b->columns) : NULL;
    return a->columns == b->rows ? type_numeric(c, a->scalar, b->columns, a->rows) : NULL;
}

/* Of operands of one kind of number. */
static datatype *operator_type(compiler *c, token_kind op, datatype *a, datatype *b)
{
    if (a->kind == TYPE_MATRIX || b->kind == TYPE_MATRIX)
        return matrix_type(c, op, a, b);
    if (op <= TOKEN_MINUS) {
        bool fits = a == b || a->kind == TYPE_SCALAR || b->kind == TYPE_SCALAR;
        return !fits || a->scalar == SCALAR_BOOL ? NULL : a->kind == TYPE_SCALAR ? b : a;
    }
    unsigned set = op == TOKEN_XOR     ? SET_INT
                   : op >= TOKEN_AND   ? SET_INT | SET_BOOL
                   : op >= TOKEN_EQUAL ? SET_ANY
                                       : SET_NUMBER;
    if (a != b || !scalar_in(a->scalar, set))
        return NULL;
    return token_is_comparison(op) ? type_with_scalar(c, a, SCALAR_BOOL) : a;
}

static datatype *binary_type(compiler *c, token_kind op, expr *left, expr *right)
{
    if (!type_is_numeric(left->type) || !type_is_numeric(right->type))
        return NULL;
    if (token_is_shift(op))
        return shift_type(c, left, right);
    scalar_kind scalar = scalar_common(left->type->scalar, right->type->scalar);
    if (scalar == SCALAR_NONE)
        return NULL;
    datatype *a = type_with_scalar(c, left->type, scalar);
    datatype *b = type_with_scalar(c, right->type, scalar);
    datatype *result = operator_type(c, op, a, b);
    return result && check_try_convert(c, left, a) && check_try_convert(c, right, b) ? result
                                                                                     : NULL;
}

static void check_binary(compiler *c, expr *e)
{
    (void)check_value(c, e->operands[0]);
    (void)check_value(c, e->operands[1]);
    datatype *type = binary_type(c, e->op, e->operands[0], e->operands[1]);
    if (!type)
        reject(c, e->at, "operator `%s` does not take %s and %s", token_texts[e->op],
               type_text(c, e->operands[0]->type), type_text(c, e->operands[1]->type));
    check_finish(c, e, type, PHASE_CONST);
}

void check_expr(compiler *c, expr *e)
{
    switch (e->kind) {
    case EXPR_LITERAL:
        e->type = e->value->type;
        check_scalar_enabled(c, e->type->scalar, e->at);
        break;
    case EXPR_NAME:
        check_identifier(c, e);
        break;
    case EXPR_UNARY:
        check_unary(c, e);
        break;
    case EXPR_ADDRESS:
        check_address(c, e);
        break;
    case EXPR_DEREFERENCE:
        (void)check_value(c, e->operands[0]);
        dereference(c, e);
        break;
    case EXPR_BINARY:
        if (token_is_short_circuit(e->op))
            check_short_circuit(c, e);
        else
            check_binary(c, e);
        break;
    case EXPR_INDEX:
        check_index(c, e);
        break;
    case EXPR_MEMBER:
        check_member(c, e);
        break;
    default:
        check_call(c, e);
    }
}
