/* Declarations. */
#include "compile/wgsl/check.h"

#include <inttypes.h>

/* The argument of an attribute that takes a constant which is not negative. */
static uint32_t attribute_number(compiler *c, const attribute *a)
{
    expr *argument = a->arguments[0];
    check_integer(c, argument, PHASE_CONST, "an attribute's argument");
    if (argument->value->lanes[0].i < 0)
        reject(c, argument->at, "the argument of @%s cannot be negative", a->name);
    return (uint32_t)argument->value->lanes[0].u;
}

void check_io_attributes(compiler *c, attribute *list)
{
    for (; list; list = list->next)
        if (list->kind == ATTRIBUTE_LOCATION || list->kind == ATTRIBUTE_BLEND_SRC)
            (void)attribute_number(c, list);
}

/* Gives the declaration its type, from what it states or from its initializer. */
static void check_initializer(compiler *c, symbol *decl)
{
    expr *initializer = decl->initializer;
    if (decl->declared_type)
        decl->type = check_specifier(c, decl->declared_type);
    if (!initializer)
        return;
    (void)check_value(c, initializer);
    if (!decl->type)
        decl->type =
            decl->kind == SYMBOL_CONST ? initializer->type : check_concretize(c, initializer);
    else if (!check_try_convert(c, initializer, decl->type))
        reject(c, initializer->at, "cannot initialize `%s`, of type %s, with %s", decl->name->text,
               type_text(c, decl->type), type_text(c, initializer->type));
    if (decl->kind == SYMBOL_CONST || decl->global)
        check_phase(c, initializer, decl->kind == SYMBOL_CONST ? PHASE_CONST : PHASE_OVERRIDE,
                    "this initializer");
}

static void check_binding(compiler *c, const symbol *decl)
{
    const attribute *group = attribute_find(decl->attributes, ATTRIBUTE_GROUP);
    const attribute *binding = attribute_find(decl->attributes, ATTRIBUTE_BINDING);
    if (!space_is_bound(decl->space)) {
        if (decl->attributes)
            reject(c, decl->attributes->at, "@%s does not apply to a variable in the %s space",
                   decl->attributes->name, space_names[decl->space]);
        return;
    }
    if (!group || !binding)
        reject(c, decl->at, "`%s` needs both @group and @binding", decl->name->text);
    decl->global->slot.group = attribute_number(c, group);
    decl->global->slot.binding = attribute_number(c, binding);
}

static void check_var(compiler *c, symbol *decl)
{
    address_space space = decl->global ? SPACE_HANDLE : SPACE_FUNCTION;
    access_mode access = ACCESS_READ_WRITE;
    const expr *qualifiers = decl->qualifiers;
    if (qualifiers) {
        check_template_count(c, qualifiers, 1, 2);
        check_space(c, qualifiers->operands[0],
                    qualifiers->count == 2 ? qualifiers->operands[1] : NULL, &space, &access);
        if ((space == SPACE_FUNCTION) != !decl->global)
            reject(c, qualifiers->at, "a variable in the %s space belongs %s", space_names[space],
                   decl->global ? "in a function" : "at module scope");
    }
    decl->space = space;
    decl->access = access;
    if (space != SPACE_HANDLE)
        check_store_type(c, space, access, decl->type, decl->at);
    else if (!type_is_handle(decl->type))
        reject(c, decl->at, "`%s` needs an address space, as in var<private> or var<storage>",
               decl->name->text);
    if (decl->type->holds & HOLDS_RUNTIME_ARRAY && space != SPACE_STORAGE)
        reject(c, decl->at, "only storage can hold %s, which has no fixed size",
               type_text(c, decl->type));
    if (decl->initializer && space > SPACE_PRIVATE)
        reject(c, decl->initializer->at, "a variable in the %s space cannot have an initializer",
               space_names[space]);
    check_binding(c, decl);
}

void check_variable(compiler *c, symbol *decl)
{
    check_initializer(c, decl);
    if (decl->kind == SYMBOL_VAR)
        check_var(c, decl);
    else if (decl->kind == SYMBOL_CONST)
        decl->value = decl->initializer->value;
    else if (decl->type->kind == TYPE_POINTER)
        decl->root = check_root(decl->initializer);
}

static void check_override(compiler *c, symbol *decl)
{
    check_initializer(c, decl);
    if (decl->type->kind != TYPE_SCALAR)
        reject(c, decl->at, "an override must be a scalar, but `%s` is %s", decl->name->text,
               type_text(c, decl->type));
    uint32_t *id = &decl->global->override_id;
    *id = NO_OVERRIDE_ID;
    if (!decl->attributes)
        return;
    *id = attribute_number(c, decl->attributes);
    const symbol *other = map_find(&c->override_ids, id, sizeof *id);
    if (other)
        reject(c, decl->attributes->at, "`%s` already has this id", other->name->text);
    if (*id > UINT16_MAX)
        reject(c, decl->attributes->at, "an override's id must be at most %d", UINT16_MAX);
    (void)map_put(&c->override_ids, id, sizeof *id, decl);
}

static member check_member(compiler *c, symbol *decl, bool is_last)
{
    member m = {.key.name = decl->name, .declaration = decl};
    m.type = decl->type = check_specifier(c, decl->declared_type);
    bool unsized = m.type->holds & HOLDS_RUNTIME_ARRAY;
    if (!type_is_plain(m.type) || m.type->holds & HOLDS_OVERRIDE_ARRAY ||
        (unsized && m.type->kind == TYPE_STRUCT))
        reject(c, decl->declared_type->at, "a struct cannot hold %s", type_text(c, m.type));
    if (unsized && !is_last)
        reject(c, decl->at, "only the last member can be a runtime-sized array");

    check_io_attributes(c, decl->attributes);
    const attribute *align = attribute_find(decl->attributes, ATTRIBUTE_ALIGN);
    const attribute *size = attribute_find(decl->attributes, ATTRIBUTE_SIZE);
    m.align = align ? attribute_number(c, align) : 0;
    m.size = size ? attribute_number(c, size) : 0;
    if (align && (!is_power_of_two(m.align) || m.align < m.type->align))
        reject(c, align->at, "the alignment of %s must be a power of two, and at least %" PRIu32,
               type_text(c, m.type), m.type->align);
    if (size && unsized)
        reject(c, size->at, "@size does not apply to a runtime-sized array");
    if (size && m.size < m.type->size)
        reject(c, size->at, "the size of %s must be at least %" PRIu32, type_text(c, m.type),
               m.type->size);
    return m;
}

static void check_struct(compiler *c, symbol *decl)
{
    if (!decl->count)
        reject(c, decl->at, "a struct needs at least one member");
    member *members = arena_new_array(c->memory, member, decl->count);
    for (unsigned i = 0; i < decl->count; i++)
        members[i] = check_member(c, decl->children[i], i + 1 == decl->count);
    decl->type = type_struct(c, decl->name->text, members, decl->count, decl->at);
}

static void check_function(compiler *c, symbol *decl)
{
    for (unsigned i = 0; i < decl->count; i++) {
        symbol *parameter = decl->children[i];
        const datatype *type = parameter->type = check_specifier(c, parameter->declared_type);
        if (type->kind <= TYPE_BUFFER && !type_is_constructible(type))
            reject(c, parameter->declared_type->at, "%s cannot be passed by value; pass a pointer",
                   type_text(c, type));
    }
    decl->type =
        decl->declared_type ? check_specifier(c, decl->declared_type) : type_opaque(c, TYPE_VOID);
    if (decl->declared_type && !type_is_constructible(decl->type))
        reject(c, decl->declared_type->at, "a function cannot return %s", type_text(c, decl->type));
    const attribute *must_use = attribute_find(decl->attributes, ATTRIBUTE_MUST_USE);
    if (must_use && !decl->declared_type)
        reject(c, must_use->at, "@must_use needs a function that returns a value");
    check_entry_point(c, decl);
    check_body(c, decl);
}

void check_module(compiler *c)
{
    array_for_each (slot, &c->declarations) {
        symbol *decl = *slot;
        switch (decl->kind) {
        case SYMBOL_OVERRIDE:
            check_override(c, decl);
            break;
        case SYMBOL_ALIAS:
            decl->type = check_specifier(c, decl->declared_type);
            break;
        case SYMBOL_STRUCT:
            check_struct(c, decl);
            break;
        case SYMBOL_FUNCTION:
            check_function(c, decl);
            break;
        case SYMBOL_ASSERT:
            check_assertion(c, decl->initializer);
            break;
        default:
            check_variable(c, decl);
        }
    }
}
