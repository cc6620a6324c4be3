/* A kernel's interface. All of it belongs to the module, and never changes. */
#ifndef SHOAL_REFLECTION_H
#define SHOAL_REFLECTION_H

#include "env.h"
#include "format.h"

typedef enum shoal_layout_kind {
    SHOAL_LAYOUT_NUMBERS, /* A scalar, vector or matrix. */
    SHOAL_LAYOUT_ARRAY,
    SHOAL_LAYOUT_STRUCT,
    SHOAL_LAYOUT_ADDRESS /* A buffer reference: eight bytes, of type u64. */
} shoal_layout_kind;

/* Where a value lies in memory. */
typedef struct shoal_layout {
    shoal_layout_kind kind;
    const char *name; /* A member's name, or "". */
    uint64_t offset;  /* From the start of the enclosing struct; 0 for anything else. */
    uint64_t size;    /* Up to its last byte. A runtime array counts as empty. */

    /* The type of every scalar inside, or SHOAL_BYTES if they differ. A GLSL bool is a u32. */
    shoal_type type;
    uint64_t scalars; /* How many there are. A runtime array counts as empty. */

    /* Numbers: a scalar is 1 by 1, and a vector has one column. */
    uint32_t rows;
    uint32_t columns;
    bool row_major;

    bool used; /* Of a block's own member: the kernel may read or write it. */

    uint64_t stride; /* Between an array's elements, or a matrix's columns (rows, if row_major). */
    uint64_t length; /* An array's elements, 0 for a runtime array, or a struct's members. */
    const struct shoal_layout *children; /* An array's one element layout, or the members. */

    /* Of a block's own member: the `size` bytes that it holds if it is not given, or NULL. */
    const void *initial;

    /* Of a loose uniform in OpenGL's GLSL: its layout(location = N), if it has one. */
    bool has_location;
    uint32_t location;
    SHOAL_RESERVED(2);
} shoal_layout;

/* Receives `count` adjacent scalars of one type. Returning false ends the walk. */
typedef bool shoal_layout_visitor(void *user, shoal_type type, uint64_t offset, uint64_t count);

/* Walks the scalars of a layout in the order that values are given in: members and elements in
 * turn, and matrices column by column. Offsets count from the layout's own start, and a runtime
 * array has `runtime_length` elements. Returns false if the visitor did. */
SHOAL_API bool shoal_layout_visit(const shoal_layout *layout, uint64_t runtime_length,
                                  shoal_layout_visitor *visit, void *user);

/* The runtime array that a layout is or ends with, and its offset there; NULL if it has none. */
SHOAL_API const shoal_layout *shoal_layout_runtime_array(const shoal_layout *layout,
                                                         uint64_t *offset);

/* Rounds the size of a value up to the most that a C struct like it may take: a multiple of 16, or
 * of 32 if it holds a vector of three or four 64-bit numbers. */
SHOAL_API uint64_t shoal_layout_padded_size(const shoal_layout *layout, uint64_t size);

typedef enum shoal_binding_kind {
    SHOAL_BINDING_STORAGE,
    SHOAL_BINDING_UNIFORM,
    SHOAL_BINDING_PUSH,
    SHOAL_BINDING_STORAGE_IMAGE,
    SHOAL_BINDING_TEXTURE,
    SHOAL_BINDING_SAMPLER,
    SHOAL_BINDING_SAMPLED_TEXTURE /* A texture and its sampler in one, as in GLSL's sampler2D. */
} shoal_binding_kind;

typedef enum shoal_access {
    SHOAL_ACCESS_NONE, /* Declared, but the entry point does not use it. */
    SHOAL_ACCESS_READ,
    SHOAL_ACCESS_WRITE,
    SHOAL_ACCESS_READ_WRITE
} shoal_access;

/* What a kernel declares of a storage image or a texture. */
typedef struct shoal_image_type {
    shoal_shape shape;
    shoal_format format;    /* Or SHOAL_FORMAT_ANY. */
    shoal_type kernel_type; /* f32, u32 or i32. */
    bool multisampled;      /* Such a kernel compiles, but there is no image to give it. */
} shoal_image_type;

typedef struct shoal_binding {
    shoal_binding_kind kind;
    shoal_access access;    /* From what the code does, not from its qualifiers. */
    const char *name;       /* The variable or the block's instance, or "". */
    const char *block_name; /* The block or struct type, or "". */
    uint32_t set;           /* As in the source; both are 0 for push constants. */
    uint32_t binding;
    uint32_t array_length;      /* Of an array of bindings, or 0 for a single one. */
    const shoal_layout *layout; /* Of a buffer or push constants; NULL for the rest. */
    shoal_image_type image;     /* Of a storage image or a texture. */
    SHOAL_RESERVED(4);
} shoal_binding;

/* A texture that the kernel samples or gathers from, and the sampler that it does so with. Both
 * count in shoal_reflection.bindings, and for a sampled texture they are the same. */
typedef struct shoal_sampling {
    uint32_t texture;
    uint32_t sampler;
    bool compares; /* Against a depth. */
} shoal_sampling;

/* A specialisation constant, or a WGSL override. */
typedef struct shoal_constant {
    const char *name; /* When setting one, NULL chooses by `id`. */
    shoal_scalar value;
    uint32_t id;
} shoal_constant;

typedef struct shoal_reflection {
    const char *entry_point;
    uint32_t group_size[3];
    uint64_t shared_bytes;
    shoal_features features;       /* What the kernel needs of a device. */
    const shoal_binding *bindings; /* By set and binding, with push constants last. */
    size_t binding_count;
    const shoal_constant *constants; /* With the values in force. */
    size_t constant_count;
    const shoal_sampling *samplings;
    size_t sampling_count;
    const char *const *print_formats; /* One for each call of printf, in a normal form. */
    size_t print_format_count;
    bool narrowed_f64; /* It was written with f64, which its blocks hold, but computes in f32. */
    SHOAL_RESERVED(8);
} shoal_reflection;

/* What a name stands for: a binding, or a part of one. */
typedef struct shoal_parameter {
    const shoal_binding *binding;
    const shoal_layout *layout; /* The binding's own, or that of the part. */
    uint64_t offset;            /* Of the part, from the start of the block. */
    uint32_t element;           /* In an array of bindings. */
    bool whole;                 /* It is the binding, or the one member of its block. */
} shoal_parameter;

/* A name is a variable, a block, a block's instance or a member, and may go on into structs and
 * arrays: "params.lights[2].colour". A name that the kernel's own code could use hides the others;
 * any other ambiguity is an error that lists the choices, as an unknown name is. A loose uniform
 * also goes by its location, as "3". */
SHOAL_API shoal_status shoal_reflection_find(const shoal_reflection *reflection, const char *name,
                                             shoal_parameter *parameter);

#endif
