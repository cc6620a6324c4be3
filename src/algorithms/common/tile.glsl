// A tile is the elements that a workgroup takes at once: ROWS rows, in each of which every thread
// has a vector of LANES neighbouring elements. A thread's ITEMS elements are numbered row by row.
//
// Stores that are not aligned run at half the speed, and such loads at nearly the full one. So a
// kernel with a tiled output defines TILE_LEAD as its MISALIGNMENT, which shifts the tiles to match:
// that many places at the start of the first tile then hold no element.
//
// TILE_INPUT(name, slot, words) adds to VECTOR_INPUT
//     void name_load(Tile tile, out Bits items[ITEMS])
// and TILE_OUTPUT(name, slot, words) adds to VECTOR_OUTPUT
//     void name_store(Tile tile, Bits items[ITEMS])
// Items that are not live load as copies of a live one, and are not stored.

#ifndef TILE_LEAD
#define TILE_LEAD 0u
#endif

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

struct Tile {
    uint number;
    uint start;      // The index of the element at place 0, wrapping if there is none.
    uint first, end; // The live places, of which there is at least one.
};

uint tile_count(uint elements)
{
    return elements == 0u ? 0u : elements / TILE + divide_up(elements % TILE + TILE_LEAD, TILE);
}

Tile tile_at(uint number, uint elements)
{
    uint start = number * TILE - TILE_LEAD, first = number == 0u ? TILE_LEAD : 0u;
    return Tile(number, start, first, first + min(elements - (start + first), TILE - first));
}

bool is_full(Tile tile)
{
    return tile.end - tile.first == TILE;
}

bool is_live(Tile tile, uint item)
{
    return item_place(item) - tile.first < tile.end - tile.first;
}

uint item_index(Tile tile, uint item)
{
    return tile.start + item_place(item);
}

#define TILE_INPUT(name, slot, words)                                                              \
    VECTOR_INPUT(name, slot, words)                                                                \
    void PASTE(name, _load)(Tile tile, out UINTS(words) items[ITEMS])                              \
    {                                                                                              \
        if (is_full(tile) && MISALIGNMENT(slot, words) == TILE_LEAD) {                             \
            FOR_ROWS(row) {                                                                        \
                UINTS(words) lanes[LANES] =                                                        \
                    PASTE(name, _vector)(tile.number * TILE_VECTORS + vector_place(row));          \
                FOR_LANES(lane) items[item_at(row, lane)] = lanes[lane];                           \
            }                                                                                      \
        } else {                                                                                   \
            FOR_ITEMS(item) {                                                                      \
                uint place = clamp(item_place(item), tile.first, tile.end - 1u);                   \
                items[item] = PASTE(name, _element)(tile.start + place);                           \
            }                                                                                      \
        }                                                                                          \
    }

#define TILE_OUTPUT(name, slot, words)                                                             \
    VECTOR_OUTPUT(name, slot, words)                                                               \
    void PASTE(name, _store)(Tile tile, UINTS(words) items[ITEMS])                                 \
    {                                                                                              \
        if (is_full(tile) && MISALIGNMENT(slot, words) == TILE_LEAD) {                             \
            FOR_ROWS(row) {                                                                        \
                UINTS(words) lanes[LANES];                                                         \
                FOR_LANES(lane) lanes[lane] = items[item_at(row, lane)];                           \
                PASTE(name, _set_vector)(tile.number * TILE_VECTORS + vector_place(row), lanes);   \
            }                                                                                      \
        } else {                                                                                   \
            FOR_ITEMS(item) {                                                                      \
                if (is_live(tile, item))                                                           \
                    PASTE(name, _set_element)(item_index(tile, item), items[item]);                \
            }                                                                                      \
        }                                                                                          \
    }
