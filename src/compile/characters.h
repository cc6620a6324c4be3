/* Characters of null-terminated source text, for both languages. */
#ifndef SHOAL_COMPILE_CHARACTERS_H
#define SHOAL_COMPILE_CHARACTERS_H

#include "base/arena.h"

/* The length of the sequence that starts with a byte past ASCII, or 0 if it is not UTF-8. */
unsigned utf8_decode(const char *at, uint32_t *code_point);

/* The message for a character that has no place at `at`. One that may not show goes by number. */
const char *unexpected_character(arena *memory, const char *at);

#endif
