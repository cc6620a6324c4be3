// A tile is the elements that a workgroup takes at once: ROWS rows, in each of which every thread
// has a vector of LANES neighbouring elements. A thread's ITEMS elements are numbered row by row.
//
// A view may start at any element, but a vector is an aligned access. So the tiles are shifted to
// match one view, the leader: TILE_LEAD places at the start of the first tile hold no element.
// Define that as the leader's MISALIGNMENT. A tiled output is always the leader.
//
// ROWS, LANES  the tile's shape; LANES is 4, or 2 if any tiled view has 64-bit elements
// RAGGED       some input cannot be read in the leader's vectors, so all are read by elements
// AHEAD        how many tiles on to warm the cache, as ahead.glsl does; or 0
//
// TILE_INPUT(name, slot, words) declares
//     void name_load(Tile tile, out Bits items[ITEMS])
//     Bits name_before(Tile tile, uint row)    the element before the thread's vector, if live
// and TILE_OUTPUT(name, slot, words) declares
//     void name_store(Tile tile, Bits items[ITEMS])
// Items that are not live load as anything, and are not stored.

#define MISALIGNMENT(slot, words) (FIRST_WORD(slot) % uint(words * LANES) / uint(words))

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

// Loads are clamped to what is live, where a branch would keep them from being issued together. A
// vector with any live element can be read whole, because pass.c pads what it binds.
uint live_index(Tile tile, uint item)
{
    return tile.start + clamp(item_place(item), tile.first, tile.end - 1u);
}

uint live_vector(Tile tile, uint row)
{
    return tile.number * TILE_VECTORS + min(vector_place(row), (tile.end - 1u) / uint(LANES));
}

#define VECTOR_WORDS(words) PASTE(VECTOR_WORDS_, words)
#if LANES == 4
#define VECTOR_WORDS_1 4
#define JOIN(a, i) a[i], a[i + 1u], a[i + 2u], a[i + 3u]
#else
#define VECTOR_WORDS_1 2
#define VECTOR_WORDS_2 4
#define JOIN(a, i) a[i], a[i + 1u]
#endif

#define GET_LANE_1(v, lane) v[lane]
#define GET_LANE_2(v, lane) uvec2(v[2u * lane], v[2u * lane + 1u])
#define SET_LANE_1(v, lane, value) v[lane] = value
#define SET_LANE_2(v, lane, value) v[2u * lane] = value.x, v[2u * lane + 1u] = value.y

#if RAGGED

#define TILE_INPUT(name, slot, words)                                                              \
    VIEW(name, slot, readonly, words)                                                              \
    void PASTE(name, _load)(Tile tile, out UINTS(words) items[ITEMS])                              \
    {                                                                                              \
        FOR_ITEMS(item) items[item] = AT(name, live_index(tile, item));                            \
    }                                                                                              \
    UINTS(words) PASTE(name, _before)(Tile tile, uint row)                                         \
    {                                                                                              \
        return AT(name, max(live_index(tile, item_at(row, 0u)), 1u) - 1u);                         \
    }

#else

#define TILE_INPUT(name, slot, words)                                                              \
    VIEW(name, slot, readonly, VECTOR_WORDS(words))                                                \
    void PASTE(name, _load)(Tile tile, out UINTS(words) items[ITEMS])                              \
    {                                                                                              \
        FOR_ROWS(row) {                                                                            \
            UINTS(VECTOR_WORDS(words)) whole = AT(name, live_vector(tile, row));                   \
            FOR_LANES(lane) items[item_at(row, lane)] = PASTE(GET_LANE_, words)(whole, lane);      \
        }                                                                                          \
    }                                                                                              \
    UINTS(words) PASTE(name, _before)(Tile tile, uint row)                                         \
    {                                                                                              \
        uint vector = max(live_vector(tile, row), 1u) - 1u;                                        \
        return PASTE(GET_LANE_, words)(AT(name, vector), uint(LANES - 1));                         \
    }

#endif

#define TILE_OUTPUT(name, slot, words)                                                             \
    VIEW(name, slot, writeonly, VECTOR_WORDS(words))                                               \
    void PASTE(name, _store)(Tile tile, UINTS(words) items[ITEMS])                                 \
    {                                                                                              \
        uint first = tile.number * TILE_VECTORS;                                                   \
        if (is_full(tile)) {                                                                       \
            FOR_ROWS(row)                                                                          \
                AT(name, first + vector_place(row)) =                                              \
                    UINTS(VECTOR_WORDS(words))(JOIN(items, item_at(row, 0u)));                     \
            return;                                                                                \
        }                                                                                          \
        FOR_ROWS(row) FOR_LANES(lane) {                                                            \
            uint item = item_at(row, lane), vector = first + vector_place(row);                    \
            if (is_live(tile, item))                                                               \
                PASTE(SET_LANE_, words)(AT(name, vector), lane, items[item]);                      \
        }                                                                                          \
    }
