/* The formats of kernel printf: C's conversions for numbers, with "vN" before one for a vector. */
#ifndef SHOAL_COMPILE_SPIRV_PRINT_FORMAT_H
#define SHOAL_COMPILE_SPIRV_PRINT_FORMAT_H

#include "base/text.h"

typedef struct conversion {
    const char *start; /* Its '%'. */
    const char *end;
    int style_length; /* Of the '%', the flags, the width and the precision. */
    uint32_t lanes;
    bool wide;   /* It has an 'l'. In a normal format, that says that the numbers have 64 bits. */
    char letter; /* Or 0 if the conversion is not valid. */
} conversion;

/* Finds the first conversion that takes an argument. False if there is none. */
bool format_next(const char *format, conversion *found);

bool conversion_is_float(const conversion *of);

/* Appends a message in a normal format. Its numbers are the first of `count` words, one word each
 * or two if wide, the low one first. Gives how many words it took, or SIZE_MAX if too few. */
size_t format_message(text *to, const char *format, const uint32_t *words, size_t count);

#endif
