#include "compile/wgsl/compiler.h"
#include "compile/wgsl/names.h"

const scalar_traits scalar_table[SCALAR_COUNT + 1] = {
    [SCALAR_ABSTRACT_INT] = {"abstract-int", 64, SET_NUMBER, SHOAL_I64},
    [SCALAR_I32] = {"i32", 32, 1 << SCALAR_I32, SHOAL_I32},
    [SCALAR_U32] = {"u32", 32, 1 << SCALAR_U32, SHOAL_U32},
    [SCALAR_I64] = {"i64", 64, 1 << SCALAR_I64, SHOAL_I64},
    [SCALAR_U64] = {"u64", 64, 1 << SCALAR_U64, SHOAL_U64},
    [SCALAR_ABSTRACT_FLOAT] = {"abstract-float", 64, SET_FLOAT, SHOAL_F64},
    [SCALAR_F32] = {"f32", 32, SET_F32, SHOAL_F32},
    [SCALAR_F16] = {"f16", 16, SET_F16, SHOAL_F16},
    [SCALAR_F64] = {"f64", 64, SET_F64, SHOAL_F64},
    [SCALAR_BOOL] = {"bool", 32, SET_BOOL, SHOAL_BOOL},
    [SCALAR_NONE] = {"", 0, 0, SHOAL_BYTES},
};

const char *const space_names[SPACE_COUNT] = {"function", "private",   "workgroup", "uniform",
                                              "storage",  "immediate", "handle"};
static const char *const access_names[] = {"", "read", "write", "read_write"};

enum { STD140_ALIGNMENT = 16 };

scalar_kind scalar_pick(scalar_kind scalar, unsigned set)
{
    return (scalar_kind)__builtin_ctz((scalar_table[scalar].converts_to & set) | 1 << SCALAR_NONE);
}

scalar_kind scalar_common(scalar_kind a, scalar_kind b)
{
    return scalar_pick(a, scalar_table[b].converts_to);
}

static datatype *new_type(compiler *c, type_kind kind)
{
    datatype *type = arena_new(c->memory, datatype);
    type->kind = kind;
    type->scalar = SCALAR_NONE;
    return type;
}

typedef struct type_key {
    const void *first;
    const void *second;
    uint32_t kind;
    uint32_t detail;
} type_key;

static datatype *find_type(compiler *c, const type_key *key)
{
    return map_find(&c->types, key, sizeof *key);
}

static datatype *keep_type(compiler *c, const type_key *key, datatype *type)
{
    (void)map_put(&c->types, arena_copy(c->memory, key, sizeof *key), sizeof *key, type);
    return type;
}

static void contain(compiler *c, datatype *outer, const datatype *inner, span at)
{
    if (inner->depth == MAX_TYPE_DEPTH)
        reject(c, at, "the type is nested more than %d deep", MAX_TYPE_DEPTH);
    outer->depth = (uint8_t)max_u64(outer->depth, inner->depth + 1U);
    outer->holds |= inner->holds;
    outer->scalars |= inner->scalars;
}

static uint32_t checked_size(compiler *c, uint64_t size, span at)
{
    if (size > UINT32_MAX)
        reject(c, at, "the type takes 4 GiB or more");
    return (uint32_t)size;
}

static datatype *make_numeric(compiler *c, scalar_kind scalar, unsigned columns, unsigned rows)
{
    datatype *type = new_type(c, TYPE_SCALAR);
    type->scalar = scalar;
    type->scalars = 1U << scalar;
    type->rows = (uint8_t)rows;
    type->columns = (uint8_t)columns;
    uint32_t width = scalar_table[scalar].bits / 8;
    type->size = rows * width;
    type->align = (rows == 3 ? 4 : rows) * width;
    if (columns > 1) {
        type->kind = TYPE_MATRIX;
        type->count = columns;
        type->element = type_vector(c, scalar, rows);
        type->size = columns * type->align;
        type->holds = type->align % STD140_ALIGNMENT ? HOLDS_TIGHT_LAYOUT : 0;
    } else if (rows > 1) {
        type->kind = TYPE_VECTOR;
        type->count = rows;
        type->element = type_scalar(c, scalar);
    }
    return type;
}

datatype *type_numeric(compiler *c, scalar_kind scalar, unsigned columns, unsigned rows)
{
    datatype **slot = &c->numeric[scalar][columns - 1][rows - 1];
    if (!*slot)
        *slot = make_numeric(c, scalar, columns, rows);
    return *slot;
}

datatype *type_atomic(compiler *c, scalar_kind scalar)
{
    type_key key = {.kind = TYPE_ATOMIC, .detail = scalar};
    datatype *type = find_type(c, &key);
    if (type)
        return type;
    type = new_type(c, TYPE_ATOMIC);
    type->element = type_scalar(c, scalar);
    type->scalar = scalar;
    type->scalars = type->element->scalars;
    type->size = type->align = type->element->size;
    type->holds = HOLDS_ATOMIC;
    return keep_type(c, &key, type);
}

datatype *type_pointer(compiler *c, address_space space, datatype *store, access_mode access)
{
    type_key key = {store, .kind = TYPE_POINTER, .detail = space << 2 | access};
    datatype *type = find_type(c, &key);
    if (type)
        return type;
    type = new_type(c, TYPE_POINTER);
    type->element = store;
    type->space = space;
    type->access = access;
    return keep_type(c, &key, type);
}

datatype *type_texture(compiler *c, const char *name, unsigned traits, scalar_kind scalar,
                       const texel_format *format)
{
    type_key key = {format, .kind = TYPE_TEXTURE, .detail = traits << 4 | scalar};
    datatype *type = find_type(c, &key);
    if (type)
        return type;
    type = new_type(c, TYPE_TEXTURE);
    type->name = name;
    type->texture = traits;
    type->scalar = scalar;
    type->format = format;
    type->access = traits & TEXTURE_READ_WRITE   ? ACCESS_READ_WRITE
                   : traits & TEXTURE_WRITE_ONLY ? ACCESS_WRITE
                                                 : ACCESS_READ;
    return keep_type(c, &key, type);
}

datatype *type_opaque(compiler *c, type_kind kind)
{
    type_key key = {.kind = kind};
    datatype *type = find_type(c, &key);
    return type ? type : keep_type(c, &key, new_type(c, kind));
}

/* Sizes that depend on overrides are the same only if both name one declaration. */
static type_key sized_key(type_kind kind, const datatype *element, uint32_t count,
                          const expr *count_expr)
{
    bool named = count_expr && count_expr->kind == EXPR_NAME;
    return (type_key){element, named ? (const void *)count_expr->symbol : count_expr, kind, count};
}

static void set_count(datatype *type, uint32_t count, expr *count_expr)
{
    type->count = count;
    type->count_expr = count_expr;
    if (!count)
        type->holds |= count_expr ? HOLDS_OVERRIDE_ARRAY : HOLDS_RUNTIME_ARRAY;
}

datatype *type_buffer(compiler *c, uint32_t count, expr *count_expr)
{
    type_key key = sized_key(TYPE_BUFFER, NULL, count, count_expr);
    datatype *type = find_type(c, &key);
    if (type)
        return type;
    type = new_type(c, TYPE_BUFFER);
    set_count(type, count, count_expr);
    return keep_type(c, &key, type);
}

datatype *type_array(compiler *c, datatype *element, uint32_t count, expr *count_expr, span at)
{
    type_key key = sized_key(TYPE_ARRAY, element, count, count_expr);
    datatype *type = find_type(c, &key);
    if (type)
        return type;

    type = new_type(c, TYPE_ARRAY);
    type->element = element;
    type->scalar = element->scalar;
    set_count(type, count, count_expr);
    type->align = element->align;
    uint64_t stride = align_up(element->size, element->align);
    type->size = checked_size(c, stride * max_u64(count, 1), at);
    contain(c, type, element, at);
    type->holds |= HOLDS_ARRAY | (stride % STD140_ALIGNMENT ? HOLDS_TIGHT_LAYOUT : 0);
    return keep_type(c, &key, type);
}

datatype *type_struct(compiler *c, const char *name, member *members, uint32_t count, span at)
{
    datatype *type = new_type(c, TYPE_STRUCT);
    type->name = name;
    type->members = members;
    type->count = count;
    type->align = 1;
    uint64_t end = 0;
    uint64_t std140_end = 0;
    for (member *m = members; m < members + count; m++) {
        m->key.owner = type;
        if (map_find(&c->members, &m->key, sizeof m->key))
            reject(c, m->declaration ? m->declaration->at : at, "`%s` has two members named `%s`",
                   name, m->key.name->text);
        (void)map_put(&c->members, &m->key, sizeof m->key, m);

        uint32_t align = m->align ? m->align : m->type->align;
        m->offset = checked_size(c, align_up(end, align), at);
        end = (uint64_t)m->offset + (m->size ? m->size : m->type->size);
        type->align = (uint32_t)max_u64(type->align, align);
        contain(c, type, m->type, at);

        bool padded = !type_is_scalar_or_vector(m->type);
        if (m->offset < std140_end || (padded && m->offset % STD140_ALIGNMENT))
            type->holds |= HOLDS_TIGHT_LAYOUT;
        std140_end = padded ? m->offset + align_up(m->type->size, STD140_ALIGNMENT) : 0;
    }
    type->size = checked_size(c, align_up(end, type->align), at);
    return type;
}

member *type_find_member(compiler *c, const datatype *type, const identifier *name)
{
    member_key key = {type, name};
    return map_find(&c->members, &key, sizeof key);
}

datatype *type_result(compiler *c, result_struct result, datatype *of)
{
    static const char *const names[][3] = {
        [RESULT_FREXP] = {"frexp_result", "fract", "exp"},
        [RESULT_MODF] = {"modf_result", "fract", "whole"},
        [RESULT_EXCHANGE] = {"atomic_compare_exchange_result", "old_value", "exchanged"},
    };
    type_key key = {of, .kind = TYPE_STRUCT, .detail = result};
    datatype *type = find_type(c, &key);
    if (type)
        return type;

    member *members = arena_new_array(c->memory, member, 2);
    for (int i = 0; i < 2; i++) {
        const char *text = names[result][i + 1];
        members[i] = (member){.key.name = name_intern(c, text, strlen(text)), .type = of};
    }
    if (result == RESULT_FREXP)
        members[1].type =
            type_with_scalar(c, of, type_is_abstract(of) ? SCALAR_ABSTRACT_INT : SCALAR_I32);
    else if (result == RESULT_EXCHANGE)
        members[1].type = type_scalar(c, SCALAR_BOOL);
    type = type_struct(c, names[result][0], members, 2, NOWHERE);
    type->result = result;
    type->scalar = of->scalar;
    return keep_type(c, &key, type);
}

datatype *type_with_scalar(compiler *c, datatype *type, scalar_kind scalar)
{
    if (type->scalar == scalar)
        return type;
    if (type_is_numeric(type))
        return type_numeric(c, scalar, type->columns, type->rows);
    datatype *item = type_with_scalar(c, type_item(type, 0), scalar);
    if (type->kind == TYPE_ARRAY)
        return type_array(c, item, type->count, NULL, NOWHERE);
    return type_result(c, type->result, item);
}

datatype *type_concrete(compiler *c, datatype *type)
{
    if (!type_is_abstract(type))
        return type;
    return type_with_scalar(c, type, scalar_pick(type->scalar, SET_ANY & ~SET_ABSTRACT));
}

/* A pointer to a buffer may forget some or all of its size. */
static bool pointer_converts(const datatype *from, const datatype *to)
{
    const datatype *a = from->element;
    const datatype *b = to->element;
    return from->space == to->space && from->access == to->access && a->kind == TYPE_BUFFER &&
           b->kind == TYPE_BUFFER && !b->count_expr && (!b->count || b->count < a->count);
}

bool type_converts(compiler *c, datatype *from, const datatype *to)
{
    if (from == to)
        return true;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return pointer_converts(from, to);
    return type_is_abstract(from) &&
           scalar_in(to->scalar, scalar_table[from->scalar].converts_to) &&
           type_with_scalar(c, from, to->scalar) == to;
}

/* The size of an array or a buffer, or "". */
static const char *count_text(compiler *c, const datatype *type)
{
    if (!type->count_expr)
        return type->count ? arena_printf(c->memory, "%u", type->count) : "";
    span at = type->count_expr->at;
    return arena_substring(c->memory, c->request->text + at.offset, at.length);
}

const char *type_text(compiler *c, const datatype *type)
{
    const char *scalar = scalar_table[type->scalar].name;
    const char *count = count_text(c, type);
    switch (type->kind) {
    case TYPE_SCALAR:
        return scalar;
    case TYPE_VECTOR:
        return arena_printf(c->memory, "vec%d<%s>", type->rows, scalar);
    case TYPE_MATRIX:
        return arena_printf(c->memory, "mat%dx%d<%s>", type->columns, type->rows, scalar);
    case TYPE_ATOMIC:
        return arena_printf(c->memory, "atomic<%s>", scalar);
    case TYPE_ARRAY:
        return arena_printf(c->memory, "array<%s%s%s>", type_text(c, type->element),
                            *count ? ", " : "", count);
    case TYPE_BUFFER:
        return *count ? arena_printf(c->memory, "buffer<%s>", count) : "buffer";
    case TYPE_STRUCT:
        if (!type->result)
            return type->name;
        return arena_printf(c->memory, "%s<%s>", type->name, type_text(c, type_item(type, 0)));
    case TYPE_POINTER:
        return arena_printf(c->memory, "ptr<%s, %s, %s>", space_names[type->space],
                            type_text(c, type->element), access_names[type->access]);
    case TYPE_TEXTURE:
        if (type->format)
            return arena_printf(c->memory, "%s<%s, %s>", type->name, type->format->name,
                                access_names[type->access]);
        return type->texture & TEXTURE_COLOUR
                   ? arena_printf(c->memory, "%s<%s>", type->name, scalar)
                   : type->name;
    case TYPE_SAMPLER:
        return "sampler";
    case TYPE_COMPARISON_SAMPLER:
        return "sampler_comparison";
    default:
        return "no value";
    }
}
