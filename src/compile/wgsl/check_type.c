/* Names that stand for types and enumerants, and what each address space may hold. */
#include "compile/wgsl/check.h"

const predeclared *check_name(expr *name)
{
    if (!name->symbol)
        name->symbol = name->name->global;
    return name->symbol ? NULL : name->name->meaning;
}

const char *check_describe(const expr *name)
{
    static const char *const declared[] = {
        [SYMBOL_CONST] = "a constant", [SYMBOL_OVERRIDE] = "an override",
        [SYMBOL_LET] = "a `let`",      [SYMBOL_PARAMETER] = "a parameter",
        [SYMBOL_VAR] = "a variable",   [SYMBOL_FUNCTION] = "a function",
        [SYMBOL_ALIAS] = "a type",     [SYMBOL_STRUCT] = "a type"};
    static const char *const built_in[] = {[PREDECLARED_NUMERIC... PREDECLARED_TEXTURE] = "a type",
                                           [PREDECLARED_SPACE] = "an address space",
                                           [PREDECLARED_ACCESS] = "an access mode",
                                           [PREDECLARED_FORMAT] = "a texel format",
                                           [PREDECLARED_FUNCTION] = "a built-in function"};
    return name->symbol ? declared[name->symbol->kind] : built_in[name->name->meaning->kind];
}

static _Noreturn void reject_meaning(compiler *c, const expr *e, const char *wanted)
{
    if (e->kind != EXPR_NAME)
        reject(c, e->at, "expected %s", wanted);
    reject(c, e->at, "`%s` is %s, not %s", e->name->text, check_describe(e), wanted);
}

void check_template_count(compiler *c, const expr *name, unsigned least, unsigned most)
{
    if (name->count >= least && name->count <= most)
        return;
    if (!most)
        reject(c, name->at, "`%s` takes no template arguments", name->name->text);
    if (least == most)
        reject(c, name->at, "`%s` takes %u template argument%s", name->name->text, least,
               least == 1 ? "" : "s");
    reject(c, name->at, "`%s` takes %u or %u template arguments", name->name->text, least, most);
}

static unsigned check_enumerant(compiler *c, expr *e, predeclared_kind kind)
{
    const predeclared *meaning = e->kind == EXPR_NAME ? check_name(e) : NULL;
    if (!meaning || meaning->kind != kind)
        reject_meaning(c, e,
                       kind == PREDECLARED_SPACE    ? "an address space"
                       : kind == PREDECLARED_ACCESS ? "an access mode"
                                                    : "a texel format");
    check_template_count(c, e, 0, 0);
    return meaning->value;
}

void check_scalar_enabled(compiler *c, scalar_kind scalar, span at)
{
    if (scalar == SCALAR_F16 && !(c->extensions & EXTENSION_F16))
        reject(c, at, "f16 needs `enable f16;` at the top of the module");
}

/* The one template argument of `name`, which is a scalar type from `set`. */
static scalar_kind scalar_argument(compiler *c, const expr *name, unsigned set)
{
    check_template_count(c, name, 1, 1);
    const datatype *type = check_specifier(c, name->operands[0]);
    if (!type_is_scalar(type, set))
        reject(c, name->operands[0]->at, "`%s` cannot hold %s", name->name->text,
               type_text(c, type));
    return type->scalar;
}

static datatype *numeric_type(compiler *c, const expr *e, const predeclared *meaning)
{
    scalar_kind scalar = (scalar_kind)meaning->value;
    if (scalar == SCALAR_NONE)
        scalar = scalar_argument(c, e, meaning->columns > 1 ? SET_FLOAT : SET_ANY);
    else
        check_template_count(c, e, 0, 0);
    check_scalar_enabled(c, scalar, e->at);
    return type_numeric(c, scalar, meaning->columns, meaning->rows);
}

void check_size(compiler *c, expr *size, const char *what)
{
    bool unevaluated = c->unevaluated;
    c->unevaluated = false;
    check_integer(c, size, PHASE_OVERRIDE, what);
    c->unevaluated = unevaluated;
}

static datatype *array_type(compiler *c, const expr *e)
{
    check_template_count(c, e, 1, 2);
    datatype *element = check_specifier(c, e->operands[0]);
    if (!type_is_plain(element) || element->holds & (HOLDS_RUNTIME_ARRAY | HOLDS_OVERRIDE_ARRAY))
        reject(c, e->operands[0]->at, "an array cannot hold %s", type_text(c, element));
    if (e->count == 1)
        return type_array(c, element, 0, NULL, e->at);

    expr *count = e->operands[1];
    check_size(c, count, "an array's size");
    if (count->phase == PHASE_OVERRIDE)
        return type_array(c, element, 0, count, e->at);
    return type_array(c, element, fold_positive(c, count, "an array's size"), NULL, e->at);
}

void check_space(compiler *c, expr *space_name, expr *access_name, address_space *space,
                 access_mode *access)
{
    *space = (address_space)check_enumerant(c, space_name, PREDECLARED_SPACE);
    *access = space_is_buffer(*space) ? ACCESS_READ : ACCESS_READ_WRITE;
    if (!access_name)
        return;
    *access = (access_mode)check_enumerant(c, access_name, PREDECLARED_ACCESS);
    if (*space != SPACE_STORAGE)
        reject(c, access_name->at, "only the storage address space takes an access mode");
    if (*access == ACCESS_WRITE)
        reject(c, access_name->at, "storage is either `read` or `read_write`");
}

void check_store_type(compiler *c, address_space space, access_mode access, const datatype *type,
                      span at)
{
    const char *why = NULL;
    bool holds_views = space >= SPACE_WORKGROUP && space <= SPACE_STORAGE;
    if (type->kind == TYPE_BUFFER && !holds_views)
        why = "buffers belong in storage, uniform or workgroup memory";
    else if (type->kind > TYPE_BUFFER)
        why = type_is_handle(type) ? "declare it at module scope, with no address space"
                                   : "it is a pointer";
    else if (type->holds & HOLDS_RUNTIME_ARRAY && !holds_views)
        why = "it has no fixed size";
    else if (type->holds & HOLDS_OVERRIDE_ARRAY && space != SPACE_WORKGROUP)
        why = "only workgroup memory holds arrays that are sized by overrides";
    else if (type->holds & HOLDS_ATOMIC && space != SPACE_WORKGROUP &&
             (space != SPACE_STORAGE || access != ACCESS_READ_WRITE))
        why = "atomics need workgroup memory or read_write storage";
    else if (type->scalars & SET_BOOL && space_is_buffer(space))
        why = "bool cannot be shared with the host";
    if (why)
        reject(c, at, "the %s address space cannot hold %s: %s", space_names[space],
               type_text(c, type), why);
}

static datatype *pointer_type(compiler *c, const expr *e)
{
    check_template_count(c, e, 2, 3);
    address_space space;
    access_mode access;
    check_space(c, e->operands[0], e->count == 3 ? e->operands[2] : NULL, &space, &access);
    datatype *store = check_specifier(c, e->operands[1]);
    check_store_type(c, space, access, store, e->operands[1]->at);
    return type_pointer(c, space, store, access);
}

static datatype *texture_type(compiler *c, const expr *e, const predeclared *meaning)
{
    static const unsigned by_access[] = {[ACCESS_READ] = TEXTURE_READ_ONLY,
                                         [ACCESS_WRITE] = TEXTURE_WRITE_ONLY,
                                         [ACCESS_READ_WRITE] = TEXTURE_READ_WRITE};
    unsigned traits = meaning->value;
    scalar_kind scalar = SCALAR_F32;
    const texel_format *format = NULL;
    if (traits & TEXTURE_COLOUR) {
        scalar = scalar_argument(c, e, SET_INT32 | SET_F32);
        traits ^= scalar == SCALAR_F32 ? TEXTURE_INTEGER : TEXTURE_FLOAT;
    } else if (traits & TEXTURE_STORAGE) {
        check_template_count(c, e, 2, 2);
        format = &texel_formats[check_enumerant(c, e->operands[0], PREDECLARED_FORMAT)];
        scalar = format->scalar;
        traits ^=
            TEXTURE_STORAGE ^ by_access[check_enumerant(c, e->operands[1], PREDECLARED_ACCESS)];
    } else {
        check_template_count(c, e, 0, 0);
    }
    return type_texture(c, meaning->name, traits, scalar, format);
}

datatype *check_specifier(compiler *c, expr *e)
{
    if (e->kind != EXPR_NAME)
        reject_meaning(c, e, "a type");
    const predeclared *meaning = check_name(e);
    if (!meaning) {
        if (e->symbol->kind != SYMBOL_ALIAS && e->symbol->kind != SYMBOL_STRUCT)
            reject_meaning(c, e, "a type");
        check_template_count(c, e, 0, 0);
        return e->symbol->type;
    }
    switch (meaning->kind) {
    case PREDECLARED_NUMERIC:
        return numeric_type(c, e, meaning);
    case PREDECLARED_ARRAY:
        return array_type(c, e);
    case PREDECLARED_ATOMIC:
        return type_atomic(c, scalar_argument(c, e, SET_ATOMIC_INT | SET_F32));
    case PREDECLARED_BUFFER:
        return check_buffer_type(c, e);
    case PREDECLARED_POINTER:
        return pointer_type(c, e);
    case PREDECLARED_SAMPLER:
        check_template_count(c, e, 0, 0);
        return type_opaque(c, (type_kind)meaning->value);
    case PREDECLARED_TEXTURE:
        return texture_type(c, e, meaning);
    default:
        reject_meaning(c, e, "a type");
    }
}
