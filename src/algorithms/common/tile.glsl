// A tile is the elements that a workgroup takes at once: ROWS rows, in each of which every thread
// has a vector of LANES neighbouring elements. A thread's ITEMS elements are numbered row by row.
//
// TILE_INPUT(name, slot, words) adds to VECTOR_INPUT
//     void name_load(uint tile, uint size, out Bits items[ITEMS])
// and TILE_OUTPUT(name, slot, words) adds to VECTOR_OUTPUT
//     void name_store(uint tile, uint size, Bits items[ITEMS])
// `size` is the number of live elements in the tile, and is not 0. Items past it load as copies of
// the last live one, and are not stored.

#include "algorithms/common/vectors.glsl"

const uint ITEMS = uint(ROWS * LANES);
const uint TILE_VECTORS = uint(ROWS * THREADS);
const uint TILE = TILE_VECTORS * uint(LANES);

#define FOR_ROWS(row) [[unroll]] for (uint row = 0u; row < uint(ROWS); row++)
#define FOR_LANES(lane) [[unroll]] for (uint lane = 0u; lane < uint(LANES); lane++)
#define FOR_ITEMS(item) [[unroll]] for (uint item = 0u; item < ITEMS; item++)

uint item_at(uint row, uint lane)
{
    return row * uint(LANES) + lane;
}

// Where one of the thread's vectors or items is in the tile.
uint vector_place(uint row)
{
    return row * uint(THREADS) + THREAD;
}

uint item_place(uint item)
{
    return vector_place(item / uint(LANES)) * uint(LANES) + item % uint(LANES);
}

uint tile_size(uint tile, uint elements)
{
    return min(elements - tile * TILE, TILE);
}

#define TILE_INPUT(name, slot, words)                                                              \
    VECTOR_INPUT(name, slot, words)                                                                \
    void PASTE(name, _load)(uint tile, uint size, out UINTS(words) items[ITEMS])                   \
    {                                                                                              \
        if (size == TILE && IS_ALIGNED(name)) {                                                    \
            FOR_ROWS(row) {                                                                        \
                UINTS(words) lanes[LANES] =                                                        \
                    PASTE(name, _vector)(tile * TILE_VECTORS + vector_place(row));                 \
                FOR_LANES(lane) items[item_at(row, lane)] = lanes[lane];                           \
            }                                                                                      \
        } else {                                                                                   \
            FOR_ITEMS(item)                                                                        \
                items[item] = PASTE(name, _element)(tile * TILE + min(item_place(item), size - 1u)); \
        }                                                                                          \
    }

#define TILE_OUTPUT(name, slot, words)                                                             \
    VECTOR_OUTPUT(name, slot, words)                                                               \
    void PASTE(name, _store)(uint tile, uint size, UINTS(words) items[ITEMS])                      \
    {                                                                                              \
        if (size == TILE && IS_ALIGNED(name)) {                                                    \
            FOR_ROWS(row) {                                                                        \
                UINTS(words) lanes[LANES];                                                         \
                FOR_LANES(lane) lanes[lane] = items[item_at(row, lane)];                           \
                PASTE(name, _set_vector)(tile * TILE_VECTORS + vector_place(row), lanes);          \
            }                                                                                      \
        } else {                                                                                   \
            FOR_ITEMS(item) {                                                                      \
                if (item_place(item) < size)                                                       \
                    PASTE(name, _set_element)(tile * TILE + item_place(item), items[item]);        \
            }                                                                                      \
        }                                                                                          \
    }
