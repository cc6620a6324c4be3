// Where the tiles are. An unsegmented sort cuts its keys into them, and a segmented one has a list.
//
// TILE    items in a tile
// LISTED  there may be a list, so `state` is declared before this is included

struct Tile {
    uint index;
    uint first, size; // In items.
    uint segment_start, segment_end;
    uint segment_tile, segment_tiles; // The segment's first tile, and how many it has.
};

const Tile NO_TILE = Tile(0u, 0u, 0u, 0u, 0u, 0u, 0u);

uint count_tiles(uint key_count)
{
#if LISTED
    if (args.tile_list != 0u)
        return AT(state, STATE_BAD_OFFSETS) != 0u ? 0u : AT(state, STATE_LONG_TILES);
#endif
    return divide_up(key_count, uint(TILE));
}

Tile find_tile(uint index, uint key_count)
{
    uint start = 0u, end = key_count, segment_tile = 0u;
#if LISTED
    if (args.tile_list != 0u) {
        uint entry = args.tile_list + 3u * index;
        start = AT(state, entry);
        end = AT(state, entry + 1u);
        segment_tile = AT(state, entry + 2u);
    }
#endif
    uint first = start + (index - segment_tile) * uint(TILE);
    return Tile(index, first, min(end - first, uint(TILE)), start, end, segment_tile,
                divide_up(end - start, uint(TILE)));
}
