/* Types. Each exists once in a compile, so two are the same if their pointers are. */
#ifndef SHOAL_COMPILE_WGSL_TYPES_H
#define SHOAL_COMPILE_WGSL_TYPES_H

#include "base/array.h"

#include <shoal/types.h>

typedef struct compiler compiler;
typedef struct datatype datatype;
typedef struct expr expr;
typedef struct identifier identifier;
typedef struct symbol symbol;

/* Bytes of the source. */
typedef struct span {
    uint32_t offset;
    uint32_t length;
} span;

/* An abstract number prefers the earliest kind that it converts to ("Conversion Rank"). */
typedef enum scalar_kind {
    SCALAR_ABSTRACT_INT,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_ABSTRACT_FLOAT,
    SCALAR_F32,
    SCALAR_F16,
    SCALAR_F64,
    SCALAR_BOOL,
    SCALAR_COUNT,
    SCALAR_NONE = SCALAR_COUNT
} scalar_kind;

/* Sets of scalar kinds. */
enum {
    SET_BOOL = 1 << SCALAR_BOOL,
    SET_F16 = 1 << SCALAR_F16,
    SET_F32 = 1 << SCALAR_F32,
    SET_F64 = 1 << SCALAR_F64,
    SET_INT32 = 1 << SCALAR_I32 | 1 << SCALAR_U32,
    SET_INT64 = 1 << SCALAR_I64 | 1 << SCALAR_U64,
    SET_ABSTRACT = 1 << SCALAR_ABSTRACT_INT | 1 << SCALAR_ABSTRACT_FLOAT,
    SET_UNSIGNED = 1 << SCALAR_U32 | 1 << SCALAR_U64,
    SET_INT = 1 << SCALAR_ABSTRACT_INT | SET_INT32 | SET_INT64,
    SET_NARROW_FLOAT = 1 << SCALAR_ABSTRACT_FLOAT | SET_F32 | SET_F16,
    SET_FLOAT = SET_NARROW_FLOAT | SET_F64,
    SET_NUMBER = SET_INT | SET_FLOAT,
    SET_SIGNED = SET_NUMBER & ~SET_UNSIGNED,
    SET_ANY = SET_NUMBER | SET_BOOL
};

static inline bool scalar_in(scalar_kind scalar, unsigned set)
{
    return set >> scalar & 1;
}

typedef struct scalar_traits {
    const char *name;
    unsigned bits;
    unsigned converts_to; /* Without being asked. */
    shoal_type public_type;
} scalar_traits;

extern const scalar_traits scalar_table[SCALAR_COUNT + 1];

/* The first kind in `set` that `scalar` converts to, or SCALAR_NONE. */
scalar_kind scalar_pick(scalar_kind scalar, unsigned set);

/* The kind that both convert to, or SCALAR_NONE. */
scalar_kind scalar_common(scalar_kind a, scalar_kind b);

typedef enum address_space {
    SPACE_FUNCTION,
    SPACE_PRIVATE,
    SPACE_WORKGROUP,
    SPACE_UNIFORM,
    SPACE_STORAGE,
    SPACE_IMMEDIATE,
    SPACE_HANDLE,
    SPACE_COUNT
} address_space;

typedef enum access_mode { ACCESS_READ = 1, ACCESS_WRITE, ACCESS_READ_WRITE } access_mode;

extern const char *const space_names[SPACE_COUNT];

/* Whether the host sees the space, so that its types have an explicit layout. */
static inline bool space_is_buffer(address_space space)
{
    return space == SPACE_UNIFORM || space == SPACE_STORAGE || space == SPACE_IMMEDIATE;
}

/* Whether its variables have a group and a binding. */
static inline bool space_is_bound(address_space space)
{
    return space == SPACE_UNIFORM || space == SPACE_STORAGE || space == SPACE_HANDLE;
}

/* A texture has one trait from each group. A built-in lists all the traits that it takes. */
enum {
    TEXTURE_FLOAT = 1 << 0,
    TEXTURE_INTEGER = 1 << 1,
    TEXTURE_DEPTH = 1 << 2,
    TEXTURE_EXTERNAL = 1 << 3,
    TEXTURE_READ_ONLY = 1 << 4,
    TEXTURE_WRITE_ONLY = 1 << 5,
    TEXTURE_READ_WRITE = 1 << 6,

    TEXTURE_1D = 1 << 7,
    TEXTURE_2D = 1 << 8,
    TEXTURE_2D_ARRAY = 1 << 9,
    TEXTURE_3D = 1 << 10,
    TEXTURE_CUBE = 1 << 11,
    TEXTURE_CUBE_ARRAY = 1 << 12,
    TEXTURE_MULTISAMPLED = 1 << 13,

    TEXTURE_COLOUR = TEXTURE_FLOAT | TEXTURE_INTEGER,
    TEXTURE_STORAGE = TEXTURE_READ_ONLY | TEXTURE_WRITE_ONLY | TEXTURE_READ_WRITE,
    TEXTURE_ARRAYED = TEXTURE_2D_ARRAY | TEXTURE_CUBE_ARRAY,
    TEXTURE_CUBIC = TEXTURE_CUBE | TEXTURE_CUBE_ARRAY
};

typedef struct texel_format {
    const char *name;
    scalar_kind scalar;
    uint32_t spirv;
    bool extended; /* It needs SPIR-V's StorageImageExtendedFormats. */
} texel_format;

typedef enum type_kind {
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ATOMIC,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_BUFFER,
    TYPE_POINTER,
    TYPE_TEXTURE,
    TYPE_SAMPLER,
    TYPE_COMPARISON_SAMPLER,
    TYPE_VOID
} type_kind;

/* What a type is or holds, at any depth. */
enum {
    HOLDS_ATOMIC = 1 << 0,
    HOLDS_ARRAY = 1 << 1,
    HOLDS_RUNTIME_ARRAY = 1 << 2,
    HOLDS_OVERRIDE_ARRAY = 1 << 3,
    HOLDS_TIGHT_LAYOUT = 1 << 4 /* Something closer packed than std140 allows. */
};

/* The structs that built-in functions return. */
typedef enum result_struct {
    RESULT_NONE,
    RESULT_FREXP,
    RESULT_MODF,
    RESULT_EXCHANGE
} result_struct;

typedef struct member_key {
    const datatype *owner;
    const identifier *name;
} member_key;

typedef struct member {
    member_key key;
    datatype *type;
    uint32_t offset;
    uint32_t size; /* These two are 0 for the type's own. */
    uint32_t align;
    symbol *declaration;
} member;

struct datatype {
    type_kind kind;
    scalar_kind scalar; /* Of the numbers, an array's elements, a texel or a result_struct. */
    uint8_t rows;       /* A scalar is 1 by 1, and a vector has one column. */
    uint8_t columns;
    uint8_t depth;
    uint8_t holds;
    uint32_t scalars; /* The set of all kinds inside. */
    uint32_t size;    /* A runtime array counts as one element. */
    uint32_t align;

    uint32_t count;    /* Of components, columns, elements, members or a buffer's bytes, or 0. */
    datatype *element; /* The component, column, element, or what an atomic or pointer holds. */
    expr *count_expr;  /* The override-expression that sizes an array or a buffer. */

    const char *name; /* Of a struct or a texture. */
    member *members;
    result_struct result;

    address_space space;
    access_mode access;
    unsigned texture; /* Its traits. */
    const texel_format *format;

    /* The emitter's: plain and with an explicit layout, and pointers to it. */
    uint32_t ids[2];
    uint32_t pointer_ids[SPACE_COUNT];
};

datatype *type_numeric(compiler *c, scalar_kind scalar, unsigned columns, unsigned rows);
datatype *type_atomic(compiler *c, scalar_kind scalar);
datatype *type_pointer(compiler *c, address_space space, datatype *store, access_mode access);
datatype *type_texture(compiler *c, const char *name, unsigned traits, scalar_kind scalar,
                       const texel_format *format);
datatype *type_opaque(compiler *c, type_kind kind); /* A sampler, or void. */
datatype *type_result(compiler *c, result_struct result, datatype *of);

/* With neither `count` nor `count_expr` it is a runtime array. */
datatype *type_array(compiler *c, datatype *element, uint32_t count, expr *count_expr, span at);
datatype *type_buffer(compiler *c, uint32_t count, expr *count_expr);

/* Takes members with their names, types and attributes' values, and lays them out. */
datatype *type_struct(compiler *c, const char *name, member *members, uint32_t count, span at);
member *type_find_member(compiler *c, const datatype *type, const identifier *name);

static inline datatype *type_vector(compiler *c, scalar_kind scalar, unsigned rows)
{
    return type_numeric(c, scalar, 1, rows);
}

static inline datatype *type_scalar(compiler *c, scalar_kind scalar)
{
    return type_numeric(c, scalar, 1, 1);
}

/* The same shape, made of another kind of number. */
datatype *type_with_scalar(compiler *c, datatype *type, scalar_kind scalar);
datatype *type_concrete(compiler *c, datatype *type);
bool type_converts(compiler *c, datatype *from, const datatype *to);

/* As it is written in WGSL. */
const char *type_text(compiler *c, const datatype *type);

static inline bool type_is_numeric(const datatype *type)
{
    return type->kind <= TYPE_MATRIX;
}

static inline bool type_is_scalar_or_vector(const datatype *type)
{
    return type->kind <= TYPE_VECTOR;
}

static inline bool type_is_scalar(const datatype *type, unsigned set)
{
    return type->kind == TYPE_SCALAR && scalar_in(type->scalar, set);
}

static inline bool type_is_plain(const datatype *type)
{
    return type->kind <= TYPE_STRUCT;
}

static inline bool type_is_handle(const datatype *type)
{
    return type->kind >= TYPE_TEXTURE && type->kind <= TYPE_COMPARISON_SAMPLER;
}

static inline bool type_is_abstract(const datatype *type)
{
    return type->scalars & SET_ABSTRACT;
}

static inline bool type_is_constructible(const datatype *type)
{
    return type_is_plain(type) &&
           !(type->holds & (HOLDS_ATOMIC | HOLDS_RUNTIME_ARRAY | HOLDS_OVERRIDE_ARRAY));
}

static inline unsigned type_lanes(const datatype *type)
{
    return (unsigned)type->rows * type->columns;
}

/* Between an array's elements or a matrix's columns. */
static inline uint32_t type_stride(const datatype *type)
{
    return (uint32_t)align_up(type->element->size, type->element->align);
}

/* The type of a composite's component, column, element or member. */
static inline datatype *type_item(const datatype *type, uint32_t index)
{
    return type->kind == TYPE_STRUCT ? type->members[index].type : type->element;
}

/* The runtime array that a type is or ends with, and its offset there. */
static inline const datatype *type_runtime_array(const datatype *type, uint32_t *offset)
{
    const member *last = type->members ? &type->members[type->count - 1] : NULL;
    *offset = last ? last->offset : 0;
    return last ? last->type : type;
}

/* How many numbers address a texel, not counting the layer. */
static inline unsigned texture_coordinates(const datatype *type)
{
    if (type->texture & TEXTURE_1D)
        return 1;
    return type->texture & (TEXTURE_3D | TEXTURE_CUBIC) ? 3 : 2;
}

static inline bool texture_has_levels(const datatype *type)
{
    return !(type->texture & (TEXTURE_STORAGE | TEXTURE_EXTERNAL | TEXTURE_MULTISAMPLED));
}

#endif
