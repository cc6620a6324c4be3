// What the sort's kernels share: their arguments, and keys as strings of 8-bit digits.
//
// KEY_WORDS   1 or 2
// ITEM_WORDS  of an item, which is a key and any value that is interleaved with it
// FLOATS      the keys are floats

// As sort_arguments in plan.c.
#define ARGUMENTS                                                                                  \
    uvec2 flip;                                                                                    \
    uint first_bit, bit_count;                                                                     \
    uint step, steps, least_steps;                                                                 \
    uint heads, tile_list, table, table_stride;                                                    \
    uint tickets, zero, seed;
#include "algorithms/common/pass.glsl"

// As in plan.c.
#define STATE_SLOT 0
#define KEYS_SLOT 1
#define OUT_KEYS_SLOT 2
#define VALUES_SLOT 3
#define OUT_VALUES_SLOT 4
#define OFFSETS_SLOT 5
#define FAULT_SLOT 6

// Words of the state, the one piece of scratch that the kernels share.
const uint STATE_KEY_COUNT = 0u;   // The number of live keys.
const uint STATE_VARYING = 1u;     // A bit for each digit that is not the same in all keys.
const uint STATE_LONG_TILES = 2u;  // How many tiles the long segments have.
const uint STATE_BAD_OFFSETS = 3u; // Not zero if nothing is to be sorted.
const uint STATE_PAIR_LIMIT = 4u;  // Fewer pairs than this are worth settling. 0 without samples.
const uint STATE_PAIRS = 8u;       // Those sampled, for each number of digits that could be left.
const uint STATE_TICKETS = 32u;    // For each step, the next tile to take.
const uint STATE_HISTOGRAMS = 64u; // For each value, how many keys have it as each digit.

#define RADIX 256u
#define DIGIT_BITS 8u

// Of a 64-bit key, for settle.glsl. It takes the time of a pass, and two digits part too few keys.
const uint LEAST_LEFT_DIGITS = 2u, MOST_LEFT_DIGITS = 5u;

// A tag is a word that stands for an item: some bits of its key, over its place in a tile.
const uint TAG_BITS = 16u, TAG_MASK = 0xffffu;

#ifdef KEY_WORDS

#define Key UINTS(KEY_WORDS)
#define Item UINTS(ITEM_WORDS)
#define DIGITS uint(4 * KEY_WORDS)

#if ITEM_WORDS == KEY_WORDS
#define KEY_OF(item) item
#elif KEY_WORDS == 1
#define KEY_OF(item) item.x
#else
#define KEY_OF(item) item.xy
#endif

#if KEY_WORDS == 1
#define KEY_TYPE (FLOATS != 0 ? F32 : U32)
#define FLIP args.flip.y
#else
#define KEY_TYPE (FLOATS != 0 ? F64 : U64)
#define FLIP args.flip
#endif

// Inside a kernel, a key is an unsigned number, and the sort ascends.
Item encode(Item item)
{
    KEY_OF(item) = sort_key(KEY_OF(item), KEY_TYPE) ^ FLIP;
    return item;
}

Item decode(Item item)
{
    KEY_OF(item) = from_sort_key(KEY_OF(item) ^ FLIP, KEY_TYPE);
    return item;
}

// Fills up a tile. It starts after every real item and has the greatest digits, so it stays there.
const Item PADDING = Item(~0u);

// A word with its lowest `count` bits set, for any count.
uint low_bits(int count)
{
    return count >= 32 ? ~0u : (1u << max(count, 0)) - 1u;
}

Key bits_below(uint bit)
{
    return Key(uvec2(low_bits(int(bit)), low_bits(int(bit) - 32)));
}

// The bits of a key above the digits that are left to settle.glsl.
Key sorted_digits(uint left)
{
    return ~bits_below(args.first_bit + left * DIGIT_BITS);
}

// An item's key, with only the bits that are compared.
Key compared_key(Item item)
{
    item = encode(item);
    return KEY_OF(item) & bits_below(args.first_bit + args.bit_count) & ~bits_below(args.first_bit);
}

uint word_from(uint key, uint bit)
{
    return key >> bit;
}

uint word_from(uvec2 key, uint bit)
{
    uint shift = bit % 32u;
    return (bit < 32u ? key.x : key.y) >> shift | (bit < 32u ? key.y << 1 : 0u) << (31u - shift);
}

// Some neighbouring bits of a key.
struct Field {
    uint shift, mask;
};

// Up to `width` of the bits that are compared, from `offset` places above the lowest.
Field field_at(uint offset, uint width)
{
    return Field((args.first_bit + offset) % uint(32 * KEY_WORDS),
                 low_bits(min(int(width), int(args.bit_count - offset))));
}

uint field_of(Item item, Field field)
{
    return word_from(KEY_OF(item), field.shift) & field.mask;
}

#endif
