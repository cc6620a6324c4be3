/* Checking the views of an algorithm's descriptor. Nothing here depends on how the work is run. */
#ifndef SHOAL_ALGORITHMS_CHECKS_H
#define SHOAL_ALGORITHMS_CHECKS_H

#include "base/error.h"
#include "runtime/buffer.h"

/* Sets of types. */
#define TYPE_BIT(type) (1U << (type))
enum {
    INTEGER_TYPES =
        TYPE_BIT(SHOAL_U32) | TYPE_BIT(SHOAL_I32) | TYPE_BIT(SHOAL_U64) | TYPE_BIT(SHOAL_I64),
    FLOAT_TYPES = TYPE_BIT(SHOAL_F32) | TYPE_BIT(SHOAL_F64),
    ELEMENT_TYPES = INTEGER_TYPES | FLOAT_TYPES
};

/* The set of one type, which need not have been checked. */
static inline unsigned type_set(shoal_type type)
{
    return (unsigned)type < SHOAL_TYPE_COUNT ? TYPE_BIT(type) : 0;
}

static inline bool type_in(shoal_type type, unsigned types)
{
    return (types & type_set(type)) != 0;
}

/* `name` is the descriptor's member, as in "`in`". */
shoal_status check_type(shoal_type type, unsigned types, const char *name);

/* The same for a number, which is not given if it was left zero. */
shoal_status check_scalar(shoal_scalar value, unsigned types, const char *name);

/* Kernels move and compare elements as 32-bit words, on any device. This is for arithmetic. */
shoal_status check_device_has_type(const shoal_device *device, shoal_type type);

static inline bool view_given(shoal_view view)
{
    return view.buffer || view.offset || view.length || view.type || view.count_buffer;
}

enum {
    OPERAND_WRITTEN = 1 << 0,
    OPERAND_OPTIONAL = 1 << 1,
    OPERAND_IN_PLACE = 1 << 2, /* May start where an input with elements of its size does. */

    /* Its length; without one of these it is as long as the first operand, and shares any count. */
    OPERAND_OWN_LENGTH = 1 << 3, /* Any, with any count. */
    OPERAND_UNCOUNTED = 1 << 4,  /* Any, with no count. */
    OPERAND_ROOM = 1 << 5,       /* As long as the first operand. Its count is ignored. */
    OPERAND_ONE = 1 << 6,        /* One element, which may be another operand's count. */
    OPERAND_TWO = 1 << 7
};

typedef struct operand {
    const char *name;
    shoal_view *view;
    unsigned types;
    unsigned flags;
} operand;

/* Checks each view's range, type and length, and that no output does harm by overlapping another
 * view or a count. The first operand gives the call's length. The views, which should be copies of
 * the user's, are cut to the lengths in use, and the inputs are marked read_only. */
shoal_status check_operands(const shoal_device *device, const operand *operands, size_t count);

/* Whether two checked views start at the same byte. */
static inline bool views_coincide(shoal_view a, shoal_view b)
{
    return a.buffer == b.buffer && a.offset == b.offset;
}

/* Whether a checked view holds any of another's count. */
static inline bool view_holds_count(shoal_view view, shoal_view counted)
{
    return view.buffer && counted.count_buffer && views_overlap(view, view_count(counted));
}

#endif
