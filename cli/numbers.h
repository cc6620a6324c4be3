/* Numbers as text. */
#ifndef SHOAL_CLI_NUMBERS_H
#define SHOAL_CLI_NUMBERS_H

#include "cli.h"

/* NumPy's letter for a type: 'u', 'i' or 'f'. A bool is 'u', and untyped bytes are 0. */
char number_kind(shoal_type type);

/* Stores a number at `to`, which need not be aligned. Returns NULL, or else what is wrong with
 * the text, to follow it in a sentence. */
const char *parse_number(const char *text, shoal_type type, void *to);

/* The bits of the nearest f16, and their value. */
uint16_t to_half(double value);
double from_half(uint16_t bits);

enum { NUMBER_TEXT_SIZE = 32 };

/* A float gets few digits, but enough to be read back as the same value. Returns `text`. */
const char *format_number(char text[NUMBER_TEXT_SIZE], shoal_type type, const void *from);

#endif
