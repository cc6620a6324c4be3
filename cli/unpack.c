/* Turns bytes in a kernel's layout into text or a file. */
#include "numbers.h"
#include "values.h"

#include <ctype.h>

typedef struct printer {
    const unsigned char *data;
    uint64_t per_line, printed;
} printer;

static bool print_numbers(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    printer *p = user;
    size_t size = shoal_type_size(type);
    char text[NUMBER_TEXT_SIZE];
    for (uint64_t i = 0; i < count; i++) {
        fputs(format_number(text, type, p->data + offset + i * size), stdout);
        putchar(++p->printed % p->per_line ? ' ' : '\n');
    }
    return true;
}

void print_value(const value *v)
{
    const shoal_layout *inner = unwrapped(v->layout);
    bool has_rows = inner->kind == SHOAL_LAYOUT_ARRAY && inner->children->scalars > 1;
    printer p = {v->data, has_rows ? inner->children->scalars : value_scalars(v)};
    shoal_layout_visit(v->layout, v->runtime_length, print_numbers, &p);
}

typedef struct gatherer {
    const unsigned char *from;
    bytes to;
} gatherer;

static bool gather(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    gatherer *g = user;
    size_t size = count * shoal_type_size(type);
    memcpy(g->to.data + g->to.size, g->from + offset, size);
    g->to.size += size;
    return true;
}

static bytes without_padding(const value *v)
{
    if (is_dense(v))
        return (bytes){v->data, value_size(v)};
    gatherer g = {v->data, {allocate(value_size(v), 1)}};
    shoal_layout_visit(v->layout, v->runtime_length, gather, &g);
    return g.to;
}

/* With no axis to spare, the last one grows. */
static void add_axis(npy_shape *shape, uint64_t size)
{
    enum { PORTABLE_RANK = 32 };
    if (shape->rank < PORTABLE_RANK)
        shape->sizes[shape->rank++] = size;
    else
        shape->sizes[shape->rank - 1] *= size;
}

/* A name from SPIR-V may be missing, or be any text at all. */
static const char *field_name(const char *name, uint64_t position)
{
    bool is_identifier = *name != '\0';
    for (const char *c = name; *c; c++)
        is_identifier = is_identifier && (isalnum((unsigned char)*c) || *c == '_' || !isascii(*c));
    return is_identifier ? name : formatted("f%" PRIu64, position);
}

/* Gives NumPy's item type for a layout, and adds its axes to `shape`. */
static const char *describe(const shoal_layout *layout, uint64_t runtime_length, npy_shape *shape)
{
    layout = unwrapped(layout);
    if (layout->kind == SHOAL_LAYOUT_ARRAY) {
        add_axis(shape, layout->length ? layout->length : runtime_length);
        return describe(layout->children, 0, shape);
    }
    if (layout->type == SHOAL_BYTES) {
        strings fields = {allocate(layout->length, sizeof *fields.items), layout->length};
        for (uint64_t i = 0; i < layout->length; i++) {
            npy_shape own = {0};
            const char *type = describe(&layout->children[i], runtime_length, &own);
            fields.items[i] = formatted("('%s', %s, %s)", field_name(layout->children[i].name, i),
                                        type, npy_shape_literal(&own));
        }
        return formatted("[%s]", joined(fields));
    }
    if (layout->kind == SHOAL_LAYOUT_STRUCT)
        add_axis(shape,
                 value_scalars(&(value){.layout = layout, .runtime_length = runtime_length}));
    if (layout->kind == SHOAL_LAYOUT_NUMBERS && layout->columns > 1)
        add_axis(shape, layout->columns);
    if (layout->kind == SHOAL_LAYOUT_NUMBERS && layout->rows > 1)
        add_axis(shape, layout->rows);
    return npy_type_literal(layout->type);
}

output value_file(const value *v, const char *path)
{
    if (has_extension(path, ".bin"))
        return (output){path, {{v->data, value_size(v)}}};
    npy_shape shape = {0};
    const char *type = describe(v->layout, v->runtime_length, &shape);
    return (output){path, {npy_header(type, v->shape ? v->shape : &shape), without_padding(v)}};
}
