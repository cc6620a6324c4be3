// Packing a column of a tile into `exchange`, in the output's order, and writing it from there.

uint packed_count()
{
    return PARTITION != 0 ? tile.end - tile.first : flagged_count;
}

// The high words of a 64-bit column follow all of its low words.
const uint HIGH_WORDS = TILE;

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

// Items past the end are not flagged, and so are packed after all the live ones.
uint partition_place(uint item, uint rank)
{
    return is_flagged(item) ? rank : flagged_count + (item_place(item) - tile.first - rank);
}

#define PACK(column)                                                                               \
    barrier();                                                                                     \
    FOR_ROWS(row) {                                                                                \
        uint rank = flagged_before[row];                                                           \
        FOR_LANES(lane) {                                                                          \
            uint item = item_at(row, lane);                                                        \
            if (PARTITION != 0 && (row > 0u || item_place(item) >= tile.first))                    \
                put_packed(partition_place(item, rank), column[item]);                             \
            else if (is_flagged(item))                                                             \
                put_packed(rank, column[item]);                                                    \
            rank += uint(is_flagged(item));                                                        \
        }                                                                                          \
    }

uint output_index(uint place)
{
    bool is_other = PARTITION != 0 && place >= flagged_count;
    return place + (is_other ? others_start - flagged_count : flagged_start);
}

// A barrier must come between PACK and this.
#define WRITE_PACKED(view, type)                                                                   \
    for (uint place = THREAD; place < packed_count(); place += uint(THREADS))                      \
        AT(view, output_index(place)) = PASTE(GET_PACKED_, WORDS(type))(place);
