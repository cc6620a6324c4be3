/* Makes one kernel of the module: chooses the entry point, finds what it uses, and gives the
 * overrides their values. */
#include "compile/choices.h"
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

static name_list names_of(compiler *c, bool (*wanted)(const symbol *))
{
    name_list names = {0};
    array_for_each (decl, &c->declarations)
        if (wanted(*decl))
            array_push_in(c->memory, &names, (*decl)->name->text);
    return names;
}

static symbol *find_global(compiler *c, const char *text)
{
    const identifier *name = map_find(&c->names, text, strlen(text));
    return name ? name->global : NULL;
}

static symbol *find_entry_point(compiler *c)
{
    name_list names = names_of(c, is_kernel);
    const char *chosen;
    const char *problem =
        entry_point_choose(c->memory, &names, c->request->desc->entry_point, &chosen);
    if (problem)
        reject_as(c, names.count ? SHOAL_ERROR_INVALID : SHOAL_ERROR_COMPILE, NOWHERE, "%s",
                  problem);
    return find_global(c, chosen);
}

static void set_override(compiler *c, symbol *decl, shoal_scalar given)
{
    scalar_kind scalar = decl->type->scalar;
    const char *type = scalar_table[scalar].name;
    number value;
    any_integer integer;
    if (decl->value)
        refuse(c, decl->at, "the constant `%s` is given twice", decl->name->text);
    if (scalar_in(scalar, SET_INT) && integer_from_scalar(given, &integer)) {
        const char *label = constant_label(c->memory, &(shoal_constant){decl->name->text});
        const char *problem =
            constant_misfit(c->memory, label, scalar_table[scalar].public_type, integer);
        if (problem)
            refuse(c, decl->at, "%s", problem);
        value.u = integer.bits;
    } else if (scalar_in(scalar, SET_FLOAT) && integer_from_scalar(given, &integer)) {
        /* An override with no default has no reflection yet to tell a caller its type. */
        long double exact =
            integer.negative ? (long double)(int64_t)integer.bits : (long double)integer.bits;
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
        if (!decl || !is_override(decl)) {
            name_list names = names_of(c, is_override);
            refuse(c, NOWHERE, "%s", constant_unknown(c->memory, &names, given));
        }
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
    c->entry = find_entry_point(c);
    set_overrides(c);
    mark_used(c);
    evaluate_overrides(c, result);
    evaluate_sizes(c, result);
}
