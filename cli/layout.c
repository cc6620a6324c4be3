/* Questions about reflected layouts. */
#include "values.h"

const char *type_text(const shoal_layout *layout)
{
    const char *scalar = shoal_type_name(layout->type);
    if (layout->kind == SHOAL_LAYOUT_STRUCT)
        return "struct";
    if (layout->kind == SHOAL_LAYOUT_ADDRESS)
        return "address";
    if (layout->kind == SHOAL_LAYOUT_ARRAY && layout->length)
        return formatted("array<%s, %" PRIu64 ">", type_text(layout->children), layout->length);
    if (layout->kind == SHOAL_LAYOUT_ARRAY)
        return formatted("array<%s>", type_text(layout->children));
    if (layout->columns > 1)
        return formatted("mat%" PRIu32 "x%" PRIu32 "<%s>", layout->columns, layout->rows, scalar);
    return layout->rows > 1 ? formatted("vec%" PRIu32 "<%s>", layout->rows, scalar) : scalar;
}

const shoal_layout *unwrapped(const shoal_layout *layout)
{
    while (layout->kind == SHOAL_LAYOUT_STRUCT && layout->length == 1)
        layout = layout->children;
    return layout;
}

const shoal_layout *runtime_array(const shoal_layout *layout)
{
    return shoal_layout_runtime_array(layout, &(uint64_t){0});
}

uint64_t value_size(const value *of)
{
    uint64_t offset;
    const shoal_layout *array = shoal_layout_runtime_array(of->layout, &offset);
    return array ? offset + of->runtime_length * array->stride : of->layout->size;
}

uint64_t value_scalars(const value *of)
{
    const shoal_layout *array = runtime_array(of->layout);
    return of->layout->scalars + (array ? of->runtime_length * array->children->scalars : 0);
}

static bool follows_on(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    uint64_t *end = user;
    bool adjacent = offset == *end;
    *end = offset + count * shoal_type_size(type);
    return adjacent;
}

bool is_dense(const value *of)
{
    uint64_t end = 0;
    return shoal_layout_visit(of->layout, of->runtime_length, follows_on, &end) &&
           end == value_size(of);
}
