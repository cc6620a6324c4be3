// Scans a tile, given the total of each of its vectors. Each thread takes over ROWS neighbouring
// totals through shared memory, so that one scan of the workgroup serves for all the rows.
//
// Before including this, define ROW_VALUE and ROW_COMBINE, and declare tile_scan() for them with
// group.glsl. A kernel that has its own use for `exchange` afterwards defines EXCHANGE_ROOM.

#ifndef EXCHANGE_ROOM
#define EXCHANGE_ROOM 0u
#endif

// A gap after every 32 keeps threads that read ROWS apart on different banks.
shared ROW_VALUE exchange[max(TILE_VECTORS + TILE_VECTORS / 32u, EXCHANGE_ROOM)];

uint exchange_index(uint vector)
{
    return vector + vector / 32u;
}

// This and the runs below are written so that the row or step is a constant offset.
uint row_index(uint row)
{
    return exchange_index(row * uint(THREADS)) + exchange_index(THREAD);
}

// Gives the total of the tile. After the next barrier, row_prefix() holds.
ROW_VALUE scan_rows(ROW_VALUE totals[ROWS])
{
    FOR_ROWS(row) exchange[row_index(row)] = totals[row];
    barrier();

    uint run = exchange_index(THREAD * uint(ROWS));
    ROW_VALUE running = exchange[run], total;
    [[unroll]] for (uint i = 1u; i < uint(ROWS); i++)
        running = ROW_COMBINE(running, exchange[run + i]);
    running = tile_scan(running, total);
    FOR_ROWS(i) {
        ROW_VALUE next = ROW_COMBINE(running, exchange[run + i]);
        exchange[run + i] = running;
        running = next;
    }
    return total;
}

// The combination of everything in the tile before the thread's vector in a row.
ROW_VALUE row_prefix(uint row)
{
    return exchange[row_index(row)];
}
