// Elements are handled as their bits: a uint, or a uvec2 with the low word first. So only
// arithmetic on f64, and users' expressions, need 64-bit types of the device. A `type` argument is
// always a constant, and the branches on it fold away.

// As in shoal_type.
#define U32 6
#define I32 7
#define F32 8
#define U64 9
#define I64 10
#define F64 11

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

// How many words an element of a type has, and the GLSL type that holds them.
#define WORDS(type) PASTE(WORDS_OF_, type)
#define BITS(type) UINTS(WORDS(type))
#define UINTS(count) PASTE(UINTS_, count)

#define WORDS_OF_6 1
#define WORDS_OF_7 1
#define WORDS_OF_8 1
#define WORDS_OF_9 2
#define WORDS_OF_10 2
#define WORDS_OF_11 2
#define UINTS_1 uint
#define UINTS_2 uvec2
#define UINTS_3 uvec3
#define UINTS_4 uvec4

#define IS_FLOAT(type) ((type) == F32 || (type) == F64)

const uint SIGN_BIT = 0x80000000u;

// Unsigned arithmetic, wrapping, under one name for both sizes.

bool less(uint a, uint b)
{
    return a < b;
}

bool less(uvec2 a, uvec2 b)
{
    // Named first, because glslang makes a branch of any operand that it would have to work out.
    bool high_less = a.y < b.y, high_equal = a.y == b.y, low_less = a.x < b.x;
    bool by_low = high_equal && low_less;
    return high_less || by_low;
}

uint add(uint a, uint b)
{
    return a + b;
}

uvec2 add(uvec2 a, uvec2 b)
{
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

uint subtract(uint a, uint b)
{
    return a - b;
}

uvec2 subtract(uvec2 a, uvec2 b)
{
    return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x));
}

// Keys are unsigned numbers that compare as the elements do. Floats are never compared as floats,
// because drivers may flush subnormals and need not keep NaNs.

// The bits to flip in an element with this top word.
uint key_flip(uint top, int type)
{
    uint negative = uint(int(top) >> 31);
    return type == U32 || type == U64 ? 0u : IS_FLOAT(type) ? negative | SIGN_BIT : SIGN_BIT;
}

uvec2 wide_key_flip(uint top, int type)
{
    return uvec2(IS_FLOAT(type) ? uint(int(top) >> 31) : 0u, key_flip(top, type));
}

// Floats come in IEEE 754's total order: -NaN, -infinity, ..., -0, +0, ..., +infinity, +NaN.
uint total_key(uint bits, int type)
{
    return bits ^ key_flip(bits, type);
}

uvec2 total_key(uvec2 bits, int type)
{
    return bits ^ wide_key_flip(bits.y, type);
}

uint from_total_key(uint key, int type)
{
    return key ^ key_flip(~key, type);
}

uvec2 from_total_key(uvec2 key, int type)
{
    return key ^ wide_key_flip(~key.y, type);
}

// The order of a sort: -infinity, ..., -0, +0, ..., +infinity, then every NaN. Taking away the
// total key of -infinity wraps the negative NaNs round to the top, and loses no bits.
const uint F32_NEGATIVE_NANS = 0x007fffffu;
const uvec2 F64_NEGATIVE_NANS = uvec2(0xffffffffu, 0x000fffffu);

uint sort_key(uint bits, int type)
{
    return total_key(bits, type) - (type == F32 ? F32_NEGATIVE_NANS : 0u);
}

uvec2 sort_key(uvec2 bits, int type)
{
    return subtract(total_key(bits, type), type == F64 ? F64_NEGATIVE_NANS : uvec2(0));
}

uint from_sort_key(uint key, int type)
{
    return from_total_key(key + (type == F32 ? F32_NEGATIVE_NANS : 0u), type);
}

uvec2 from_sort_key(uvec2 key, int type)
{
    return from_total_key(add(key, type == F64 ? F64_NEGATIVE_NANS : uvec2(0)), type);
}
