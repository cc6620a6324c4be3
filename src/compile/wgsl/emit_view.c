/* Buffer views. A `buffer` is declared as an array of words, or of halfwords if the module needs
 * those, and a place inside a view is a byte offset into it. An offset that is out of range comes
 * to an index into that array, and is checked as any other is. */
#include "compile/wgsl/emit.h"

static uint32_t fixed_size(const emitter *g, const datatype *buffer)
{
    return buffer->count_expr ? fold_buffer_size(g->c, buffer->count_expr) : buffer->count;
}

datatype *emit_buffer_array(emitter *g, const datatype *buffer)
{
    datatype *unit = type_scalar(g->c, g->c->halfword_buffers ? SCALAR_F16 : SCALAR_U32);
    return type_array(g->c, unit, (uint32_t)divide_up(fixed_size(g, buffer), unit->size), NULL,
                      g->at);
}

const place *emit_narrow_buffer(emitter *g, const place *buffer, const datatype *type)
{
    uint32_t bytes = fixed_size(g, type);
    if (!bytes || (buffer->index && bytes >= buffer->index))
        return buffer;
    place *narrowed = arena_copy(g->memory, buffer, sizeof *buffer);
    narrowed->index = bytes;
    return narrowed;
}

uint32_t emit_buffer_length(emitter *g, const place *buffer)
{
    if (buffer->index)
        return emit_u32(g, buffer->index);
    datatype *u32 = emit_u32_type(g);
    uint32_t units = OP(g, SpvOpArrayLength, u32, buffer->id, 0);
    return OP(g, SpvOpIMul, u32, units, emit_u32(g, type_stride(buffer->type)));
}

static uint32_t subtract_to_zero(emitter *g, uint32_t a, uint32_t b)
{
    datatype *u32 = emit_u32_type(g);
    return OP(g, SpvOpISub, u32, a, GLSL(g, GLSLstd450UMin, u32, a, b));
}

const place *emit_view(emitter *g, expr *e)
{
    datatype *u32 = emit_u32_type(g);
    datatype *type = e->type->element;
    const place *buffer = emit_place(g, e->operands[0]);
    uint32_t x[3] = {0};
    for (unsigned i = 1; i < e->count; i++)
        x[i] = emit_convert(g, emit_value(g, e->operands[i]), e->operands[i]->type, u32);
    fold_check_operands(g->c, e);

    place *view = arena_copy(g->memory, buffer, sizeof *buffer);
    view->parent = buffer;
    view->type = type;
    view->index = 0;
    view->viewed = true;
    view->id = OP(g, SpvOpBitwiseAnd, u32, x[1], emit_u32(g, 0 - type->align));
    if (type->holds & HOLDS_RUNTIME_ARRAY) {
        uint32_t start;
        const datatype *array = type_runtime_array(type, &start);
        uint32_t bytes = subtract_to_zero(g, emit_buffer_length(g, buffer), view->id);
        if (x[2])
            bytes = GLSL(g, GLSLstd450UMin, u32, bytes, x[2]);
        bytes = subtract_to_zero(g, bytes, emit_u32(g, start));
        view->length = OP(g, SpvOpUDiv, u32, bytes, emit_u32(g, type_stride(array)));
    }
    return view;
}

place emit_view_step(emitter *g, const place *view, uint32_t index_id, uint32_t index)
{
    datatype *u32 = emit_u32_type(g);
    const datatype *type = view->type;
    uint32_t offset = type->members
                          ? emit_u32(g, type->members[index].offset)
                          : OP(g, SpvOpIMul, u32, index_id, emit_u32(g, type_stride(type)));
    place part = *view;
    part.type = type_item(type, index);
    part.id = OP(g, SpvOpIAdd, u32, view->id, offset);
    return part;
}

/* Finds the buffer's elements that a scalar covers, and gives the type of them all together. */
static datatype *covered(emitter *g, const place *scalar, const place **units)
{
    datatype *u32 = emit_u32_type(g);
    const datatype *unit = scalar->parent->type->element;
    uint32_t first = OP(g, SpvOpUDiv, u32, scalar->id, emit_u32(g, unit->size));
    uint32_t count = scalar->type->size / unit->size;
    for (uint32_t i = 0; i < count; i++)
        units[i] =
            emit_step(g, scalar->parent, i ? OP(g, SpvOpIAdd, u32, first, emit_u32(g, i)) : first);
    return type_vector(g->c, unit->scalar, count);
}

uint32_t emit_view_load(emitter *g, const place *from)
{
    const place *units[4] = {NULL};
    datatype *type = covered(g, from, units);
    uint32_t parts[4] = {0};
    for (unsigned i = 0; i < type->rows; i++)
        parts[i] = emit_load(g, units[i]);
    uint32_t value =
        type->element ? emit_result(g, SpvOpCompositeConstruct, type, parts, type->rows) : parts[0];
    return type == from->type ? value : OP(g, SpvOpBitcast, from->type, value);
}

void emit_view_store(emitter *g, const place *to, uint32_t value)
{
    const place *units[4] = {NULL};
    datatype *type = covered(g, to, units);
    if (type != to->type)
        value = OP(g, SpvOpBitcast, type, value);
    for (unsigned i = 0; i < type->rows; i++)
        emit_store(g, units[i],
                   type->element ? OP(g, SpvOpCompositeExtract, type->element, value, i) : value);
}
