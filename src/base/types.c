#include "base/util.h"

#include <shoal/types.h>

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [SHOAL_BYTES] = {"bytes", 1}, [SHOAL_U8] = {"u8", 1},   [SHOAL_I8] = {"i8", 1},
    [SHOAL_U16] = {"u16", 2},     [SHOAL_I16] = {"i16", 2}, [SHOAL_F16] = {"f16", 2},
    [SHOAL_U32] = {"u32", 4},     [SHOAL_I32] = {"i32", 4}, [SHOAL_F32] = {"f32", 4},
    [SHOAL_U64] = {"u64", 8},     [SHOAL_I64] = {"i64", 8}, [SHOAL_F64] = {"f64", 8},
    [SHOAL_BOOL] = {"bool", 4},
};
_Static_assert(COUNT_OF(types) == SHOAL_TYPE_COUNT, "every type is described");

size_t shoal_type_size(shoal_type type)
{
    return (size_t)type < COUNT_OF(types) ? types[type].size : 0;
}

const char *shoal_type_name(shoal_type type)
{
    return (size_t)type < COUNT_OF(types) ? types[type].name : "unknown type";
}

const char *shoal_version(void)
{
    return SHOAL_VERSION;
}
