/* Texels on the host, and converting them from one format to another. */
#ifndef SHOAL_CLI_TEXELS_H
#define SHOAL_CLI_TEXELS_H

#include "files.h"

/* How texels lie in memory. */
typedef struct texel_form {
    shoal_type type; /* Of a channel. */
    uint32_t channels;
    bool normalised; /* Integers stand for fractions of their greatest value. */
} texel_form;

typedef struct texels {
    texel_form form;
    uint32_t size[3]; /* The last is the depth or the layers. */
    unsigned char *data;
} texels;

/* A packed format is one channel of words. */
texel_form form_of(shoal_format format);
bool is_packed(shoal_format format);

bytes texel_bytes(const texels *of);

/* What a conversion could not keep. */
typedef struct losses {
    uint64_t rounded, clamped;
} losses;

/* Surplus channels are dropped. Those that are added are zero, or one for alpha. */
losses convert_texels(texels *image, texel_form to);

/* png.c. A file is read as RGBA of 8 or 16 bits, and written from 1, 3 or 4 such channels. */
bool png_load(const char *path, uint64_t largest_side, texels *image);
bool png_encode(const char *path, const texels *image, bytes *file);

#endif
