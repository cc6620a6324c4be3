/* The `buffer` types, and the functions that view their bytes as other types. */
#include "compile/wgsl/check.h"

datatype *check_buffer_type(compiler *c, const expr *e)
{
    check_template_count(c, e, 0, 1);
    if (!e->count)
        return type_buffer(c, 0, NULL);
    expr *size = e->operands[0];
    check_size(c, size, "a buffer's size");
    if (size->phase == PHASE_OVERRIDE)
        return type_buffer(c, 0, size);
    uint32_t bytes = fold_buffer_size(c, size);
    c->halfword_buffers |= bytes % 4 != 0;
    return type_buffer(c, bytes, NULL);
}

datatype *check_view_call(compiler *c, expr *e, const expr *callee)
{
    bool measures = e->builtin->id == BUILTIN_bufferLength;
    check_template_count(c, callee, !measures, !measures);
    if (e->count != strlen(e->builtin->signature + 2))
        return NULL;
    const datatype *pointer = e->operands[0]->type;
    if (pointer->kind != TYPE_POINTER || pointer->element->kind != TYPE_BUFFER)
        return NULL;
    for (unsigned i = 1; i < e->count; i++)
        if (!type_is_scalar(check_concretize(c, e->operands[i]), SET_INT32))
            return NULL;
    if (measures)
        return type_scalar(c, SCALAR_U32);

    datatype *viewed = check_specifier(c, callee->operands[0]);
    if (!type_is_plain(viewed) || viewed->scalars & SET_BOOL ||
        viewed->holds & (HOLDS_ATOMIC | HOLDS_OVERRIDE_ARRAY))
        reject(c, callee->operands[0]->at, "a buffer cannot be viewed as %s", type_text(c, viewed));
    if (e->count == 3 && !(viewed->holds & HOLDS_RUNTIME_ARRAY))
        reject(c, callee->operands[0]->at, "%s() needs a type that ends in a runtime-sized array",
               e->builtin->name);
    c->halfword_buffers |= (viewed->scalars & SET_F16) != 0;
    return type_pointer(c, pointer->space, viewed, pointer->access);
}
