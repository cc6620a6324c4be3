/* Reading whole files, and writing them all or not at all. */
#ifndef SHOAL_CLI_FILES_H
#define SHOAL_CLI_FILES_H

#include "cli.h"

typedef struct bytes {
    unsigned char *data;
    uint64_t size;
} bytes;

/* In either case of letters. */
bool has_extension(const char *path, const char *extension);

bool is_regular_file(const char *path);
bool is_same_file(const char *a, const char *b);

/* The bytes may be changed without changing the file. */
bool read_file(const char *path, bytes *contents);

typedef struct output {
    const char *path;
    bytes parts[2];
} output;

/* No file is replaced until all of them have been written. */
bool write_files(const output *outputs, size_t count);

#endif
