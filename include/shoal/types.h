/* The objects, scalar types and values that every other header shares. */
#ifndef SHOAL_TYPES_H
#define SHOAL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SHOAL_VERSION_MAJOR 0
#define SHOAL_VERSION_MINOR 1
#define SHOAL_VERSION_PATCH 0

#ifdef __cplusplus
#define SHOAL_API extern "C" __attribute__((visibility("default")))
#else
#define SHOAL_API __attribute__((visibility("default")))
#endif

/* Room for later members, so that a struct can grow without breaking built programs. Leave it
 * zero, as any initialiser does. */
#define SHOAL_RESERVED(words) uint64_t reserved[words]

typedef struct shoal_device shoal_device;
typedef struct shoal_stream shoal_stream;
typedef struct shoal_buffer shoal_buffer;
typedef struct shoal_image shoal_image;
typedef struct shoal_module shoal_module;
typedef struct shoal_kernel shoal_kernel;

typedef enum shoal_type {
    SHOAL_BYTES, /* Untyped: one byte an element, and accepted for any layout. */
    SHOAL_U8,
    SHOAL_I8,
    SHOAL_U16,
    SHOAL_I16,
    SHOAL_F16,
    SHOAL_U32,
    SHOAL_I32,
    SHOAL_F32,
    SHOAL_U64,
    SHOAL_I64,
    SHOAL_F64,
    SHOAL_BOOL, /* Four bytes holding 0 or 1, as kernels store it. */
    SHOAL_TYPE_COUNT
} shoal_type;

/* The size of one element in bytes, or 0 if `type` is no type. */
SHOAL_API size_t shoal_type_size(shoal_type type);

/* "u32", "f32" and so on. */
SHOAL_API const char *shoal_type_name(shoal_type type);

/* The version of the library in use, as "MAJOR.MINOR.PATCH". */
SHOAL_API const char *shoal_version(void);

/* One number with its type. A bool is `u32`, and an f16 is its bits in `u16`. */
typedef struct shoal_scalar {
    shoal_type type;
    union {
        uint64_t u64;
        int64_t i64;
        double f64;
        uint32_t u32;
        int32_t i32;
        float f32;
        uint16_t u16;
        int16_t i16;
        uint8_t u8;
        int8_t i8;
    };
} shoal_scalar;

#define SHOAL_DEFINE_SCALAR(name, c_type, tag, member)    \
    static inline shoal_scalar shoal_##name(c_type value) \
    {                                                     \
        shoal_scalar scalar = {tag, {0}};                 \
        scalar.member = value;                            \
        return scalar;                                    \
    }

/* shoal_u32(7), shoal_f32(0.5f), shoal_bool(true) and so on. */
SHOAL_DEFINE_SCALAR(u32, uint32_t, SHOAL_U32, u32)
SHOAL_DEFINE_SCALAR(i32, int32_t, SHOAL_I32, i32)
SHOAL_DEFINE_SCALAR(f32, float, SHOAL_F32, f32)
SHOAL_DEFINE_SCALAR(u64, uint64_t, SHOAL_U64, u64)
SHOAL_DEFINE_SCALAR(i64, int64_t, SHOAL_I64, i64)
SHOAL_DEFINE_SCALAR(f64, double, SHOAL_F64, f64)
SHOAL_DEFINE_SCALAR(bool, bool, SHOAL_BOOL, u32)
#undef SHOAL_DEFINE_SCALAR

#endif
