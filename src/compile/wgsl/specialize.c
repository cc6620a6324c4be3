/* Makes one kernel of the module: chooses the entry point, finds what it uses, and gives the
 * overrides their values. */
#include "compile/wgsl/fold.h"

#include <inttypes.h>
#include <math.h>

#define refuse(c, at, ...) reject_as(c, SHOAL_ERROR_INVALID, at, __VA_ARGS__)

static bool is_kernel(const symbol *decl)
{
    return decl->function && attribute_find(decl->attributes, ATTRIBUTE_COMPUTE);
}

static bool is_override(const symbol *decl)
{
    return decl->kind == SYMBOL_OVERRIDE;
}

static const char *list_names(compiler *c, bool (*wanted)(const symbol *))
{
    enum { MOST_LISTED = 24 };
    const char *text = NULL;
    unsigned count = 0;
    array_for_each (decl, &c->declarations) {
        if (!wanted(*decl))
            continue;
        if (count++ == MOST_LISTED)
            return arena_printf(c->memory, "%s ...", text);
        text = arena_printf(c->memory, "%s%s`%s`", text ? text : "", text ? ", " : "",
                            (*decl)->name->text);
    }
    return text ? text : "none";
}

static symbol *find_global(compiler *c, const char *text)
{
    const identifier *name = map_find(&c->names, text, strlen(text));
    return name ? name->global : NULL;
}

static symbol *choose_entry_point(compiler *c)
{
    symbol *only = NULL;
    size_t count = 0;
    array_for_each (decl, &c->declarations) {
        if (is_kernel(*decl)) {
            only = *decl;
            count++;
        }
    }
    const char *name = c->request->desc->entry_point;
    if (!only)
        reject(c, NOWHERE, "there is no compute entry point");
    if (!name && count > 1)
        refuse(c, NOWHERE, "there are several compute entry points; choose from %s",
               list_names(c, is_kernel));
    symbol *chosen = name ? find_global(c, name) : only;
    if (!chosen || !is_kernel(chosen))
        refuse(c, NOWHERE, "there is no compute entry point `%s`; choose from %s", name,
               list_names(c, is_kernel));
    return chosen;
}

/* Any integer suits any integer type that can hold it. */
static bool read_integer(shoal_scalar given, number *value, bool *negative)
{
    bool is_signed = given.type == SHOAL_I8 || given.type == SHOAL_I16 || given.type == SHOAL_I32 ||
                     given.type == SHOAL_I64;
    if (!is_signed && given.type != SHOAL_U8 && given.type != SHOAL_U16 &&
        given.type != SHOAL_U32 && given.type != SHOAL_U64)
        return false;
    size_t spare = 64 - 8 * shoal_type_size(given.type);
    value->u = given.u64 << spare;
    *negative = is_signed && value->i < 0;
    value->u = is_signed ? (uint64_t)(value->i >> spare) : value->u >> spare;
    return true;
}

static void set_override(compiler *c, symbol *decl, shoal_scalar given)
{
    scalar_kind scalar = decl->type->scalar;
    const char *type = scalar_table[scalar].name;
    number value;
    bool negative;
    if (decl->value)
        refuse(c, decl->at, "the constant `%s` is given twice", decl->name->text);
    if (scalar_in(scalar, SET_INT) && read_integer(given, &value, &negative)) {
        if (negative ? value.i < integer_min(scalar) : value.u > integer_max(scalar))
            refuse(c, decl->at, "the constant `%s` is %s, which cannot hold %s", decl->name->text,
                   type, number_text(c, negative ? SCALAR_I64 : SCALAR_U64, value));
    } else if (scalar_in(scalar, SET_FLOAT) && read_integer(given, &value, &negative)) {
        /* An override with no default has no reflection yet to tell a caller its type. */
        long double exact = negative ? (long double)value.i : (long double)value.u;
        value.f = float_round(scalar, (double)exact);
        if (value.f != exact)
            refuse(c, decl->at, "the constant `%s` is %s, which cannot hold %.0Lf exactly",
                   decl->name->text, type, exact);
    } else if (given.type != scalar_table[scalar].public_type) {
        refuse(c, decl->at, "the constant `%s` is %s, but the value given is %s", decl->name->text,
               type, shoal_type_name(given.type));
    } else if (scalar == SCALAR_BOOL) {
        value.u = given.u32 != 0;
    } else {
        value = number_from_bits(scalar, given.u64);
        c->allow_nonfinite |= !isfinite(value.f);
    }
    decl->value = constant_scalar(c, scalar, value);
}

static void set_overrides(compiler *c)
{
    const shoal_kernel_desc *desc = c->request->desc;
    for (size_t i = 0; i < desc->constant_count; i++) {
        const shoal_constant *given = &desc->constants[i];
        symbol *decl = given->name ? find_global(c, given->name)
                                   : map_find(&c->override_ids, &given->id, sizeof given->id);
        if (given->name && (!decl || !is_override(decl)))
            refuse(c, NOWHERE, "there is no constant `%s`; the kernel has %s", given->name,
                   list_names(c, is_override));
        if (!decl)
            refuse(c, NOWHERE, "there is no constant with id %" PRIu32 "; the kernel has %s",
                   given->id, list_names(c, is_override));
        set_override(c, decl, given->value);
    }
}

/* Users come after what they use, so one pass backwards reaches everything. */
static void mark_used(compiler *c)
{
    c->entry->global->used = true;
    for (size_t i = c->declarations.count; i--;) {
        const symbol *decl = c->declarations.items[i];
        if (!decl->global->used || (is_override(decl) && decl->value))
            continue;
        for (const use *next = decl->global->uses; next; next = next->next)
            if (next->name->global)
                next->name->global->global->used = true;
        const function *f = decl->function;
        if (f && f->fragment_only)
            reject(c, f->fragment_only_at, "`%s` is only for fragment shaders, but `%s` reaches it",
                   f->fragment_only, c->entry->name->text);
        c->effects |= f ? f->effects : 0;
    }
}

static void evaluate_overrides(compiler *c, wgsl_result *result)
{
    ARRAY(shoal_constant) constants = {0};
    array_for_each (slot, &c->declarations) {
        symbol *decl = *slot;
        if (!is_override(decl))
            continue;
        if (!decl->value && decl->initializer)
            decl->value =
                decl->global->used ? fold(c, decl->initializer) : decl->initializer->value;
        if (!decl->value && decl->global->used)
            refuse(c, decl->at, "the constant `%s` (%s) has no default, so it must be given",
                   decl->name->text, type_text(c, decl->type));
        if (!decl->value)
            continue;
        scalar_kind scalar = decl->type->scalar;
        shoal_scalar value = {scalar_table[scalar].public_type,
                              {number_bits(scalar, decl->value->lanes[0])}};
        array_push_in(c->memory, &constants,
                      (shoal_constant){decl->name->text, value, decl->global->override_id});
    }
    result->constants = constants.items;
    result->constant_count = constants.count;
}

static void evaluate_sizes(compiler *c, wgsl_result *result)
{
    const attribute *size = attribute_find(c->entry->attributes, ATTRIBUTE_WORKGROUP_SIZE);
    for (unsigned i = 0; i < 3; i++)
        c->group_size[i] =
            i < size->count ? fold_positive(c, size->arguments[i], "a workgroup's size") : 1;

    const attribute *width = attribute_find(c->entry->attributes, ATTRIBUTE_SUBGROUP_SIZE);
    if (!width)
        return;
    result->subgroup_size = fold_positive(c, width->arguments[0], "a subgroup's size");
    if (!is_power_of_two(result->subgroup_size) || c->group_size[0] % result->subgroup_size)
        reject(c, width->at, "a subgroup's size must be a power of two that divides %" PRIu32,
               c->group_size[0]);
    uint32_t asked = c->request->desc->subgroup_size;
    if (asked && asked != result->subgroup_size)
        refuse(c, width->at, "`subgroup_size` is %" PRIu32 ", but the source asks for %" PRIu32,
               asked, result->subgroup_size);
}

void specialize(compiler *c, wgsl_result *result)
{
    c->entry = choose_entry_point(c);
    set_overrides(c);
    mark_used(c);
    evaluate_overrides(c, result);
    evaluate_sizes(c, result);
}
