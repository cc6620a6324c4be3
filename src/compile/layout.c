/* Walking reflected memory layouts. */
#include "base/util.h"

#include <shoal/reflection.h>

typedef struct walk {
    uint64_t runtime_length;
    shoal_layout_visitor *visit;
    void *user;
} walk;

/* The scalars are of one type and lie in order with nothing between them. */
static bool is_dense(const shoal_layout *layout)
{
    size_t size = shoal_type_size(layout->type);
    if (layout->type == SHOAL_BYTES || layout->size != layout->scalars * size)
        return false;
    if (layout->kind == SHOAL_LAYOUT_ARRAY)
        return layout->length != 0 && is_dense(layout->children);
    if (layout->kind != SHOAL_LAYOUT_STRUCT)
        return layout->columns <= 1 || !layout->row_major;
    uint64_t end = 0;
    for (uint64_t i = 0; i < layout->length; end += layout->children[i++].size)
        if (layout->children[i].offset != end || !is_dense(&layout->children[i]))
            return false;
    return true;
}

static bool walk_matrix(const walk *by, const shoal_layout *matrix, uint64_t offset)
{
    size_t size = shoal_type_size(matrix->type);
    bool going = true;
    for (uint64_t column = 0; going && column < matrix->columns; column++) {
        if (!matrix->row_major)
            going =
                by->visit(by->user, matrix->type, offset + column * matrix->stride, matrix->rows);
        for (uint64_t row = 0; going && matrix->row_major && row < matrix->rows; row++)
            going =
                by->visit(by->user, matrix->type, offset + row * matrix->stride + column * size, 1);
    }
    return going;
}

static bool walk_layout(const walk *by, const shoal_layout *layout, uint64_t offset)
{
    if (is_dense(layout))
        return by->visit(by->user, layout->type, offset, layout->scalars);
    if (layout->kind == SHOAL_LAYOUT_NUMBERS)
        return walk_matrix(by, layout, offset);

    const shoal_layout *children = layout->children;
    bool going = true;
    if (layout->kind == SHOAL_LAYOUT_STRUCT) {
        for (uint64_t i = 0; going && i < layout->length; i++)
            going = walk_layout(by, &children[i], offset + children[i].offset);
        return going;
    }
    uint64_t length = layout->length ? layout->length : by->runtime_length;
    if (length && children->size == layout->stride && is_dense(children))
        return by->visit(by->user, children->type, offset, length * children->scalars);
    for (uint64_t i = 0; going && i < length; i++)
        going = walk_layout(by, children, offset + i * layout->stride);
    return going;
}

bool shoal_layout_visit(const shoal_layout *layout, uint64_t runtime_length,
                        shoal_layout_visitor *visit, void *user)
{
    return walk_layout(&(walk){runtime_length, visit, user}, layout, 0);
}

const shoal_layout *shoal_layout_runtime_array(const shoal_layout *layout, uint64_t *offset)
{
    *offset = 0;
    while (layout->kind == SHOAL_LAYOUT_STRUCT && layout->length) {
        layout = &layout->children[layout->length - 1];
        *offset += layout->offset;
    }
    return layout->kind == SHOAL_LAYOUT_ARRAY && layout->length == 0 ? layout : NULL;
}

static bool has_wide_vector(const shoal_layout *layout)
{
    if (!layout->children)
        return shoal_type_size(layout->type) == 8 && max_u64(layout->rows, layout->columns) > 2;
    for (uint64_t i = 0; i < (layout->kind == SHOAL_LAYOUT_STRUCT ? layout->length : 1); i++)
        if (has_wide_vector(&layout->children[i]))
            return true;
    return false;
}

uint64_t shoal_layout_padded_size(const shoal_layout *layout, uint64_t size)
{
    uint64_t unit = layout && has_wide_vector(layout) ? 32 : 16;
    return multiply_sizes(divide_up(size, unit), unit);
}
