/* What the examples share, none of which a program needs in order to use Shoal. Each function ends
 * the program, with a message, if it fails. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <shoal/shoal.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(call) ((call) == SHOAL_OK ? (void)0 : fail("%s", shoal_last_error()))

/* Opens a device and prints its name. `desc` may be NULL. */
shoal_device *open_device(const shoal_device_desc *desc);

/* The number in `argument`, from 1 to `most`, or without one the size that suits the device. */
typedef struct sizes {
    const char *usage;
    uint32_t software, hardware, most;
} sizes;
uint32_t choose_size(const shoal_device *device, const char *argument, sizes choices);

void *allocate(size_t count, size_t size); /* Zeroed. */
double seconds(void);

/* A number from 0 up to 1 that looks random, and depends only on `seed`. */
float random_at(uint64_t seed);

typedef struct picture {
    uint32_t width, height;
    uint8_t (*pixels)[4]; /* sRGB and alpha, row by row. The caller frees them. */
} picture;

picture read_png(const char *path);
picture read_image(shoal_stream *stream, shoal_image *image);
void write_png(const char *path, picture content);

#endif
