/* The NAME=VALUE operands of a run, as the arguments of a dispatch. */
#ifndef SHOAL_CLI_ARGUMENTS_H
#define SHOAL_CLI_ARGUMENTS_H

#include "values.h"

typedef struct argument {
    shoal_parameter place;
    value value;
    shoal_buffer *buffer; /* Of a storage block, in the first argument that lies in it. */
} argument;

typedef struct arguments {
    const shoal_reflection *kernel;
    argument *items;
    size_t count;
} arguments;

/* Reads the values. Whether or not this works, release_arguments() must follow. */
bool load_arguments(const shoal_reflection *kernel, strings assignments, arguments *all);

/* Makes the storage buffers, and sets the launch's arguments. */
bool bind_arguments(arguments *all, shoal_device *device, shoal_launch *launch);

/* Finds a part of a storage block that was given. Its value has no data yet. */
bool find_result(const arguments *all, const char *name, argument *result);
bool read_result(const arguments *all, shoal_stream *stream, argument *result);

void release_arguments(arguments *all);

#endif
