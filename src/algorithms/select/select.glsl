#version 450
// Select, partition, unique and run-length encoding. Each flags some elements, scans the flags, and
// writes the flagged elements' columns in order. A column is packed in shared memory first, so that
// neighbouring threads write neighbouring elements.
//
// IN_TYPE        the type of the view that is tested
// TEST           what flags an element of it
// FIRST, SECOND  what goes to each output; FIRST_TYPE and SECOND_TYPE are U32 or U64
// PARTITION      the elements that are not flagged follow the others
// COUNT_VIEW     the number flagged goes to a view of its own, not to the entries' first word

#define TEST_COMPARISON 0
#define TEST_EXPRESSION 1
#define TEST_RUN_START 2

#define COLUMN_NONE 0
#define COLUMN_TESTED 1
#define COLUMN_LOADED 2
#define COLUMN_INDICES 3
#define COLUMN_LENGTHS 4

#define ARGUMENTS                                                                                  \
    uvec2 params[4];                                                                               \
    uint mode, patience;
#include "algorithms/common/pass.glsl"

#define BY_EXPRESSION (TEST == TEST_EXPRESSION)
#include "algorithms/common/predicate.glsl"
#include "algorithms/common/tile.glsl"

TILE_INPUT(tested, 1, WORDS(IN_TYPE))
#if FIRST == COLUMN_LOADED
TILE_INPUT(first_input, 2, WORDS(FIRST_TYPE))
#endif
#if FIRST
VIEW(first_output, 3, writeonly, WORDS(FIRST_TYPE))
#endif
#if SECOND == COLUMN_LOADED
TILE_INPUT(second_input, 4, WORDS(SECOND_TYPE))
#endif
#if SECOND
VIEW(second_output, 5, writeonly, WORDS(SECOND_TYPE))
#endif
#if COUNT_VIEW
VIEW(count_output, 6, writeonly, 1)
#endif

#define GROUP_NAME tile
#include "algorithms/common/group.glsl"

#define ROW_VALUE uint
#define ROW_COMBINE add
#define EXCHANGE_ROOM (FIRST_TYPE == U64 || SECOND_TYPE == U64 ? 2u * TILE : TILE)
#include "algorithms/common/rows.glsl"

// A state is the number flagged and, for run lengths, the index of the last of them.
#if SECOND == COLUMN_LENGTHS
#define WIDE_STATE 1
#define State uvec2

State combine(State a, State b)
{
    return State(a.x + b.x, max(a.y, b.y));
}

#define GROUP_NAME latest
#define GROUP_VALUE uint
#define GROUP_COMBINE max
#define GROUP_IDENTITY 0u
#include "algorithms/common/group.glsl"
#else
#define WIDE_STATE 0
#define State uint
#define combine add
#endif
#define IDENTITY State(0u)

uint elements;
BITS(IN_TYPE) items[ITEMS];
uint flags; // A bit for each item.
const uint ROW_FLAGS = (1u << LANES) - 1u;

bool is_flagged(uint item)
{
    return (flags & 1u << item) != 0u;
}

void flag_items(uint tile, uint size)
{
    flags = 0u;
    FOR_ROWS(row) {
        uint first = item_place(item_at(row, 0u));
#if TEST == TEST_RUN_START
        BITS(IN_TYPE) before = tested_element(max(tile * TILE + min(first, size), 1u) - 1u);
#endif
        FOR_LANES(lane) {
            uint item = item_at(row, lane);
#if TEST == TEST_RUN_START
            bool flagged = items[item] != before;
            before = items[item];
#else
            bool flagged = passes(items[item], tile * TILE + first + lane);
#endif
            flags |= flagged ? 1u << item : 0u;
        }
    }
#if TEST == TEST_RUN_START
    flags |= uint(tile + THREAD == 0u);
#endif
    if (size < TILE) {
        FOR_ITEMS(item) flags &= item_place(item) < size ? ~0u : ~(1u << item);
    }
}

State prepare_tile(uint tile)
{
    uint size = tile_size(tile, elements);
    tested_load(tile, size, items);
    flag_items(tile, size);

    uint counts[ROWS];
    FOR_ROWS(row) counts[row] = uint(bitCount(flags & (ROW_FLAGS << item_at(row, 0u))));
#if SECOND == COLUMN_LENGTHS
    uint last = flags != 0u ? tile * TILE + item_place(uint(findMSB(flags))) : 0u;
    return State(scan_rows(counts), latest_reduce(last));
#else
    return scan_rows(counts);
#endif
}

#include "algorithms/common/look_back.glsl"

// Where this tile's elements go.
uint flagged_before[ROWS]; // In the tile, before each of the thread's vectors.
uint flagged_count, flagged_start;
uint packed_count, others_start;

uint output_index(uint place)
{
#if PARTITION
    if (place >= flagged_count)
        return others_start + (place - flagged_count);
#endif
    return flagged_start + place;
}

// The high words of a 64-bit column follow all of its low words.
const uint HIGH_WORDS = EXCHANGE_ROOM - TILE;

void put_packed(uint place, uint value)
{
    exchange[place] = value;
}

void put_packed(uint place, uvec2 value)
{
    exchange[place] = value.x;
    exchange[HIGH_WORDS + place] = value.y;
}

#define GET_PACKED_1(place) exchange[place]
#define GET_PACKED_2(place) uvec2(exchange[place], exchange[HIGH_WORDS + place])

// In a partition, items past the end are not flagged, and so are packed after all the live ones.
#define PACK(column)                                                                               \
    barrier();                                                                                     \
    FOR_ROWS(row) {                                                                                \
        uint rank = flagged_before[row];                                                           \
        FOR_LANES(lane) {                                                                          \
            uint item = item_at(row, lane);                                                        \
            if (PARTITION != 0)                                                                    \
                put_packed(is_flagged(item) ? rank : flagged_count + item_place(item) - rank,      \
                           column[item]);                                                          \
            else if (is_flagged(item))                                                             \
                put_packed(rank, column[item]);                                                    \
            rank += uint(is_flagged(item));                                                        \
        }                                                                                          \
    }                                                                                              \
    barrier();

#define WRITE_PACKED(view, type)                                                                   \
    for (uint place = THREAD; place < packed_count; place += uint(THREADS))                        \
        AT(view, output_index(place)) = PASTE(GET_PACKED_, WORDS(type))(place);

void write_first(uint tile, uint size)
{
#if FIRST == COLUMN_TESTED
    PACK(items)
#elif FIRST == COLUMN_LOADED
    BITS(FIRST_TYPE) column[ITEMS];
    first_input_load(tile, size, column);
    PACK(column)
#endif
#if FIRST
    WRITE_PACKED(first_output, FIRST_TYPE)
#endif
}

void write_second(uint tile, uint size, State prefix)
{
#if SECOND
    BITS(SECOND_TYPE) column[ITEMS];
#if SECOND == COLUMN_LOADED
    second_input_load(tile, size, column);
#else
    FOR_ITEMS(item) column[item] = tile * TILE + item_place(item);
#endif
    PACK(column)
#endif

#if SECOND == COLUMN_LENGTHS
    // The start of a run gives the length of the one before.
    for (uint place = THREAD; place < flagged_count; place += uint(THREADS)) {
        uint before = place > 0u ? exchange[place - 1u] : prefix.y;
        if (flagged_start + place > 0u)
            AT(second_output, flagged_start + place - 1u) = exchange[place] - before;
    }
#elif SECOND
    WRITE_PACKED(second_output, SECOND_TYPE)
#endif
}

void write_total(State total)
{
#if COUNT_VIEW
    AT(count_output, 0u) = uint(total);
#else
    AT(entries, 0u).x = uint(total);
#endif
#if SECOND == COLUMN_LENGTHS
    if (total.x > 0u)
        AT(second_output, total.x - 1u) = elements - total.y;
#endif
}

void main()
{
    check_counts();
    elements = live_length(0);
    uint tile, tiles = divide_up(elements, TILE);
    if (tiles == 0u && GROUP + THREAD == 0u)
        write_total(IDENTITY);
    State prefix, aggregate;
    if (!look_back(tiles, tile, prefix, aggregate))
        return;
    if (tile == tiles - 1u && THREAD == 0u)
        write_total(combine(prefix, aggregate));

    uint size = tile_size(tile, elements);
    FOR_ROWS(row) flagged_before[row] = row_prefix(row);
    flagged_start = uint(prefix);
    flagged_count = uint(aggregate);
    packed_count = PARTITION != 0 ? size : flagged_count;
#if PARTITION
    barrier();
    others_start = total_of_tiles(tiles) + (tile * TILE - flagged_start);
#endif
    if (packed_count > 0u) {
        write_first(tile, size);
        write_second(tile, size, prefix);
    }
}
