/* A compile's whole input as one run of bytes: the options, the source, and every file that an
 * #include in it could name. It is the key of the caches in memory, and the only thing that a
 * compile reads, so nothing can change a result without changing its key. */
#ifndef SHOAL_COMPILE_REQUEST_H
#define SHOAL_COMPILE_REQUEST_H

#include "base/map.h"
#include "compile/compiler.h"
#include "compile/record.h"

#include <shoal/module.h>

/* Checks `desc`, reads its files and appends it all to `key`, which the caller frees. */
shoal_status request_capture(const shoal_kernel_desc *desc, text *key);

/* Appends the options that still matter once the source is assembled. */
shoal_status request_put_options(const shoal_kernel_desc *desc, text *key);

bool request_has_plain_options(const shoal_kernel_desc *desc);

/* A named constant's id is written only `with_ids`. */
void request_put_constants(const shoal_constant *constants, size_t count, bool with_ids, text *to);
const shoal_constant *request_get_constants(compiler *c, record_reader *from, size_t *count);

/* What one #include names. A problem with it counts only if the directive is active. */
typedef struct request_include {
    shoal_status status;
    const char *problem;
    size_t file;
} request_include;

typedef struct request_file {
    source code;
    map includes; /* From the name as written to a request_include. */
    bool on_disk;
    bool used;
    bool once; /* It has said #pragma once. */
} request_file;

typedef struct request {
    shoal_kernel_desc desc;    /* The label, a definite language, the defines and the options. */
    ARRAY(request_file) files; /* The main one first. */
} request;

/* Unpacks what request_capture() wrote. The result points into the key. */
request request_read(compiler *c, record_reader key);

/* Marks a file as used and gives it as text, without a byte-order mark or carriage returns. */
const source *request_text(compiler *c, request_file *file);

#endif
