/* Values for a kernel's arguments: from the command line into the kernel's layout, and back. */
#ifndef SHOAL_CLI_VALUES_H
#define SHOAL_CLI_VALUES_H

#include "npy.h"

typedef struct value {
    const char *name; /* As the user wrote it. */
    const shoal_layout *layout;
    uint64_t runtime_length; /* Of the runtime array that the layout ends with. */
    unsigned char *data;     /* value_size() bytes, padding included. NULL is all zeros. */
    const npy_shape *shape;  /* Of the .npy file that it came from, or NULL. */
} value;

/* Layouts (layout.c) */

/* In WGSL's manner: "array<vec3<f32>, 4>". */
const char *type_text(const shoal_layout *layout);

/* A block with one member stands for that member. */
const shoal_layout *unwrapped(const shoal_layout *layout);

/* The runtime array that a layout is or ends with, or NULL. */
const shoal_layout *runtime_array(const shoal_layout *layout);

uint64_t value_size(const value *of);
uint64_t value_scalars(const value *of);

/* Whether the value's scalars lie in order with no padding. */
bool is_dense(const value *of);

/* In (pack.c). Given its name and layout, fills in the rest of a value from a VALUE. */
bool load_value(value *v, const char *text);

/* Out (unpack.c) */

void print_value(const value *v);

/* The contents of FILE.npy or FILE.bin. */
output value_file(const value *v, const char *path);

#endif
