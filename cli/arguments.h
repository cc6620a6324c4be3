/* The NAME=VALUE operands of a run, as the arguments of a dispatch. */
#ifndef SHOAL_CLI_ARGUMENTS_H
#define SHOAL_CLI_ARGUMENTS_H

#include "images.h"
#include "values.h"

typedef struct argument {
    shoal_parameter place;
    value value;
    shoal_buffer *buffer;  /* Of a storage block, in the first argument that lies in it. */
    image_argument *image; /* Of a result that is one. */
} argument;

typedef struct arguments {
    const shoal_reflection *kernel;
    argument *items;
    size_t count;
    image_argument *images; /* And samplers. */
    size_t image_count;
} arguments;

/* Reads the values. Whether or not this works, release_arguments() must follow. */
bool load_arguments(const shoal_reflection *kernel, strings assignments, arguments *all);

/* Makes the storage buffers and images, and sets the launch's arguments. */
bool bind_arguments(arguments *all, shoal_device *device, shoal_launch *launch);

/* Finds an image or a part of a storage block that was given. Its value has no data yet. */
bool find_result(const arguments *all, const char *name, argument *result);
bool read_result(const arguments *all, shoal_stream *stream, argument *result);

void release_arguments(arguments *all);

#endif
