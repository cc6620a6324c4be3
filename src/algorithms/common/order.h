/* Elements as unsigned keys that compare as the elements do. types.glsl has the same mapping. */
#ifndef SHOAL_ALGORITHMS_ORDER_H
#define SHOAL_ALGORITHMS_ORDER_H

#include "algorithms/common/checks.h"

_Static_assert(SHOAL_U32 == 6 && SHOAL_I32 == 7 && SHOAL_F32 == 8 && SHOAL_U64 == 9 &&
                   SHOAL_I64 == 10 && SHOAL_F64 == 11,
               "types.glsl numbers the types as shoal_type does");

static inline bool type_is_wide(shoal_type type)
{
    return type == SHOAL_U64 || type == SHOAL_I64 || type == SHOAL_F64;
}

/* The type to compile for where elements are only moved, so that types of one size share kernels.
 */
static inline shoal_type type_as_bits(shoal_type type)
{
    return type_is_wide(type) ? SHOAL_U64 : SHOAL_U32;
}

/* Every bit of an element of the type. */
static inline uint64_t type_mask(shoal_type type)
{
    return type_is_wide(type) ? UINT64_MAX : UINT32_MAX;
}

static inline uint64_t scalar_bits(shoal_scalar value)
{
    return type_is_wide(value.type) ? value.u64 : value.u32;
}

/* Floats come in IEEE 754's total order: -NaN, -infinity, ..., -0, +0, ..., +infinity, +NaN. */
static inline uint64_t total_key(uint64_t bits, shoal_type type)
{
    uint64_t all = type_mask(type), sign = all ^ all >> 1;
    if (type == SHOAL_U32 || type == SHOAL_U64)
        return bits;
    return bits ^ (type_in(type, FLOAT_TYPES) && bits & sign ? all : sign);
}

#endif
