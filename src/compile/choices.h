/* Applying a descriptor's entry point and constants: what is the same for every front end.
 * Messages lie in `memory`, whose `on_failure` must be set. */
#ifndef SHOAL_COMPILE_CHOICES_H
#define SHOAL_COMPILE_CHOICES_H

#include "base/array.h"

#include <shoal/reflection.h>

typedef ARRAY(const char *) name_list;

/* Finds `wanted` among the compute entry points, or with NULL the only one. Gives NULL, or why
 * there is none to choose. */
const char *entry_point_choose(arena *memory, const name_list *names, const char *wanted,
                               const char **chosen);

/* "`name`" or "with id 3". */
const char *constant_label(arena *memory, const shoal_constant *given);

/* The message for a constant that is not among those that the kernel has. */
const char *constant_unknown(arena *memory, const name_list *names, const shoal_constant *given);

/* The value of an integer of any type. */
typedef struct any_integer {
    uint64_t bits; /* Extended to 64. */
    bool negative;
} any_integer;

/* False if the scalar is no integer. */
bool integer_from_scalar(shoal_scalar value, any_integer *result);

/* Gives NULL if the integer type can hold the value, and otherwise the message. */
const char *constant_misfit(arena *memory, const char *label, shoal_type type, any_integer value);

#endif
