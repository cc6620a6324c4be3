#version 450
// Select, partition, unique and run-length encoding. Each flags some elements, scans the flags, and
// writes the flagged elements' columns in order. A column is packed in shared memory first, so that
// neighbouring threads write neighbouring elements.
//
// IN_TYPE        the type of the view that is tested
// TEST           what flags an element of it
// FIRST, SECOND  what goes to each output; FIRST_TYPE and SECOND_TYPE are U32 or U64
// PARTITION      the elements that are not flagged follow the others, which an earlier dispatch
//                has counted into the entries' second word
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

#define TILE_LEAD MISALIGNMENT(1, WORDS(IN_TYPE))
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
#define PACKED_WORDS (FIRST_TYPE == U64 || SECOND_TYPE == U64 ? 2u : 1u)
#define EXCHANGE_ROOM (FIRST + SECOND > 0 ? PACKED_WORDS * TILE : 0u)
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
#define STATE_IS_SUM (SECOND != COLUMN_LENGTHS)

#include "algorithms/common/look_back.glsl"

#define AHEAD_VIEW tested
#include "algorithms/common/ahead.glsl"

// Run lengths have no register to spare for a count: on Hopper one more costs a third of the
// workgroups that fit. A fixed length needs none.
#define SHARES_COUNT (COUNTS != 0 && SECOND == COLUMN_LENGTHS)
#if SHARES_COUNT
shared uint elements;
#else
uint elements;
#endif

Tile tile;
BITS(IN_TYPE) items[ITEMS];

// A bit for each item.
const uint FLAG_WORDS = (ITEMS + 31u) / 32u, ROW_FLAGS = (1u << LANES) - 1u;
uint flags[FLAG_WORDS];

bool is_flagged(uint item)
{
    return (flags[item / 32u] & (1u << item % 32u)) != 0u;
}

uint flagged_in_row(uint row)
{
    uint item = item_at(row, 0u);
    return uint(bitCount(flags[item / 32u] & (ROW_FLAGS << item % 32u)));
}

void flag_items()
{
    [[unroll]] for (uint word = 0u; word < FLAG_WORDS; word++)
        flags[word] = 0u;
    FOR_ROWS(row) {
#if TEST == TEST_RUN_START
        BITS(IN_TYPE) before = tested_before(tile, row);
#endif
        FOR_LANES(lane) {
            uint item = item_at(row, lane);
#if TEST == TEST_RUN_START
            bool flagged = items[item] != before;
            before = items[item];
#else
            bool flagged = passes(items[item], item_index(tile, item));
#endif
            flags[item / 32u] |= flagged ? 1u << item % 32u : 0u;
        }
    }
#if TEST == TEST_RUN_START
    flags[0] |= uint(tile.number + THREAD == 0u) << tile.first;
#endif
    if (is_full(tile))
        return;
    FOR_ROWS(row) {
        uint item = item_at(row, 0u);
        uint live = uint(clamp(int(tile.end - item_place(item)), 0, LANES));
        flags[item / 32u] &= ~((ROW_FLAGS << live & ROW_FLAGS) << item % 32u);
    }
    flags[0] &= ~0u << (THREAD == 0u ? tile.first : 0u);
}

uint last_flagged_index()
{
    uint index = 0u;
    [[unroll]] for (uint word = 0u; word < FLAG_WORDS; word++) {
        if (flags[word] != 0u)
            index = item_index(tile, 32u * word + uint(findMSB(flags[word])));
    }
    return index;
}

State prepare_tile(uint number)
{
    tile = tile_at(number, elements);
    tested_load(tile, items);
    flag_items();

    uint counts[ROWS];
    FOR_ROWS(row) counts[row] = flagged_in_row(row);
    uint count = scan_rows(counts);
#if PARTITION
    if ((args.mode & ONLY_PUBLISH) != 0u && THREAD == 0u)
        atomicAdd(AT(entries, 0u).y, count);
#endif
#if SECOND == COLUMN_LENGTHS
    return State(count, latest_reduce(last_flagged_index()));
#else
    return count;
#endif
}

// Where the tile's elements go.
uint flagged_before[ROWS]; // In the tile, before each of the thread's vectors.
uint flagged_count, flagged_start, others_start;

#include "algorithms/select/packing.glsl"

void pack_first()
{
#if FIRST == COLUMN_TESTED
    PACK(items)
#elif FIRST == COLUMN_LOADED
    BITS(FIRST_TYPE) column[ITEMS];
    first_input_load(tile, column);
    PACK(column)
#endif
}

void pack_second()
{
#if SECOND
    BITS(SECOND_TYPE) column[ITEMS];
#if SECOND == COLUMN_LOADED
    second_input_load(tile, column);
#else
    FOR_ITEMS(item) column[item] = item_index(tile, item);
#endif
    PACK(column)
#endif
}

void write_second(State prefix)
{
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

void settle_tile(State aggregate)
{
    start_looking_ahead(tile, elements);
    flagged_count = uint(aggregate);
    if (packed_count() == 0u)
        return;
    barrier();
    FOR_ROWS(row) flagged_before[row] = row_prefix(row);
#if FIRST
    pack_first();
#else
    pack_second();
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
#if SHARES_COUNT
    if (THREAD == 0u)
        elements = live_length(0);
    barrier();
#else
    elements = live_length(0);
#endif
    uint tiles = tile_count(elements);
    if (tiles == 0u && GROUP + THREAD == 0u)
        write_total(IDENTITY);
#if PARTITION
    uint all_flagged = AT(entries, 0u).y;
#endif
    State prefix, aggregate;
    if (!look_back(tiles, prefix, aggregate))
        return;
    if (tile.number == tiles - 1u && THREAD == 0u)
        write_total(combine(prefix, aggregate));
    if (packed_count() == 0u)
        return;

    flagged_start = uint(prefix);
#if PARTITION
    others_start = all_flagged + (tile.start + tile.first - flagged_start);
#endif
#if FIRST
    WRITE_PACKED(first_output, FIRST_TYPE)
#endif
#if FIRST && SECOND
    pack_second();
    barrier();
#endif
    write_second(prefix);
    finish_looking_ahead();
}
