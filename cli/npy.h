/* NumPy's .npy files, versions 1 to 3. */
#ifndef SHOAL_CLI_NPY_H
#define SHOAL_CLI_NPY_H

#include "files.h"

enum { NPY_MAX_RANK = 64 };

typedef struct npy_shape {
    uint64_t sizes[NPY_MAX_RANK];
    size_t rank;
} npy_shape;

/* Adjacent scalars of one type within an item. */
typedef struct npy_run {
    shoal_type type;
    uint64_t count;
    bool swapped; /* In the file. */
} npy_run;

/* The data is in C order and the host's byte order, with no padding, whatever the file had. */
typedef struct npy_array {
    npy_shape shape;
    uint64_t length; /* In items. */
    bytes data;

    /* An item is one scalar, or in a structured array, a record with named fields. */
    const npy_run *runs;
    size_t run_count;
    uint64_t item_scalars;
    strings field_names;
} npy_array;

bool npy_read(const char *path, npy_array *array);

/* The same for a file's bytes, which it may change and the array may point into. */
bool npy_parse(const char *path, bytes data, npy_array *array);

/* "float32" and so on. */
const char *npy_type_name(shoal_type type);

/* As Python source: "'<f4'" and "(3, 4)". */
const char *npy_type_literal(shoal_type type);
const char *npy_shape_literal(const npy_shape *shape);

/* What goes before the data in a file. `item_type` is Python source. */
bytes npy_header(const char *item_type, const npy_shape *shape);

#endif
