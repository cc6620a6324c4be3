/* The interfaces of entry points. Those of vertex and fragment shaders are never used, so their
 * rules are not enforced. */
#include "compile/wgsl/check.h"

input_id check_input(compiler *c, const symbol *decl)
{
    const attribute *a = attribute_find(decl->attributes, ATTRIBUTE_BUILTIN);
    if (!a)
        reject(c, decl->at, "`%s` needs @builtin: a compute entry point has no other inputs",
               decl->name->text);
    suggestion search = {a->words[0]->text};
    for (input_id id = 0; id < INPUT_COUNT; id++)
        if (a->count == 1 && strcmp(search.wrong, input_table[id].name) == 0)
            return id;
    for (input_id id = 0; id < INPUT_COUNT; id++)
        suggestion_offer(&search, input_table[id].name);
    reject(c, a->at, "`%s` is not a built-in value of compute shaders%s", search.wrong,
           suggestion_text(c, &search));
}

static void check_compute_input(compiler *c, const symbol *decl, unsigned *seen)
{
    input_id id = check_input(c, decl);
    const datatype *type = type_vector(c, SCALAR_U32, input_table[id].rows);
    if (decl->type != type)
        reject(c, decl->declared_type->at, "%s must be %s, but is %s", input_table[id].name,
               type_text(c, type), type_text(c, decl->type));
    if (*seen >> id & 1)
        reject(c, decl->at, "%s is taken twice", input_table[id].name);
    *seen |= 1U << id;
    for (const attribute *a = decl->attributes; a; a = a->next)
        if (a->kind != ATTRIBUTE_BUILTIN && a->kind != ATTRIBUTE_ALIGN && a->kind != ATTRIBUTE_SIZE)
            reject(c, a->at, "@%s does not apply to a compute shader's input", a->name);
}

static void check_sizes(compiler *c, const attribute *a)
{
    /* wgpu lets them differ in type. */
    for (unsigned i = 0; i < a->count; i++) {
        check_integer(c, a->arguments[i], PHASE_OVERRIDE, "this size");
        if (a->arguments[i]->value)
            (void)fold_positive(c, a->arguments[i], "this size");
    }
}

static void check_compute(compiler *c, const symbol *decl)
{
    if (!attribute_find(decl->attributes, ATTRIBUTE_WORKGROUP_SIZE))
        reject(c, decl->at, "`%s` needs @workgroup_size", decl->name->text);
    if (decl->declared_type)
        reject(c, decl->declared_type->at, "a compute entry point returns nothing");
    unsigned seen = 0;
    for (unsigned i = 0; i < decl->count; i++) {
        const symbol *parameter = decl->children[i];
        if (parameter->type->kind != TYPE_STRUCT || parameter->attributes)
            check_compute_input(c, parameter, &seen);
        else
            for (uint32_t k = 0; k < parameter->type->count; k++)
                check_compute_input(c, parameter->type->members[k].declaration, &seen);
    }
}

static void check_io(compiler *c, const function *f, attribute *list)
{
    if (list && !f->stage)
        reject(c, list->at, "@%s applies only to an entry point's interface", list->name);
    check_io_attributes(c, list);
}

void check_entry_point(compiler *c, symbol *decl)
{
    function *f = decl->function;
    bool is_compute = attribute_find(decl->attributes, ATTRIBUTE_COMPUTE);
    for (attribute *a = decl->attributes; a; a = a->next) {
        if (a->kind == ATTRIBUTE_COMPUTE || a->kind == ATTRIBUTE_VERTEX ||
            a->kind == ATTRIBUTE_FRAGMENT) {
            if (f->stage)
                reject(c, f->stage->at, "`%s` already has a stage", decl->name->text);
            f->stage = a;
        } else if (a->kind == ATTRIBUTE_WORKGROUP_SIZE || a->kind == ATTRIBUTE_SUBGROUP_SIZE) {
            if (!is_compute)
                reject(c, a->at, "@%s needs @compute", a->name);
            if (a->kind == ATTRIBUTE_SUBGROUP_SIZE &&
                !(c->extensions & EXTENSION_SUBGROUP_SIZE_CONTROL))
                reject(c, a->at, "@subgroup_size needs `enable subgroup_size_control;`");
            check_sizes(c, a);
        }
    }
    check_io(c, f, f->result_attributes);
    for (unsigned i = 0; i < decl->count; i++)
        check_io(c, f, decl->children[i]->attributes);
    if (is_compute)
        check_compute(c, decl);
}
