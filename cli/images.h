/* Images and samplers as the NAME=VALUE operands of a run, and as its results. */
#ifndef SHOAL_CLI_IMAGES_H
#define SHOAL_CLI_IMAGES_H

#include "npy.h"
#include "texels.h"

typedef struct image_argument {
    const char *name, *text; /* As the user wrote them, without any ".sampler". */
    shoal_parameter place;
    bool is_sampler;
    shoal_sampler sampler;

    shoal_format format;
    texels contents; /* With no data for zeros. */
    shoal_image *image;
} image_argument;

/* In (image_in.c) */

/* Whether `name` is an image, a sampler, or NAME.sampler for the sampler of a sampler2D. */
bool find_image(const shoal_reflection *kernel, const char *name, image_argument *found);

/* Reads the argument's text, and makes its image. */
bool bind_image(image_argument *a, shoal_device *device, shoal_arg *arg);

/* The axes of an array for an image of this shape, channels aside, from the last to the first. */
size_t array_axes(shoal_shape shape, int axes[3]);

/* Out (image_out.c) */

bool read_image(image_argument *a, shoal_stream *stream);
void print_image(const image_argument *a);

/* The contents of FILE.png, FILE.npy or FILE.bin. */
bool image_file(const image_argument *a, const char *path, output *file);

#endif
