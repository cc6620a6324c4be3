// Gives each tile the combination of all tiles before it, within one dispatch.
//
// Tiles come in windows of THREADS - 1. A window has an entry for the prefix of everything before
// it, then one for each of its tiles' aggregates. A tile publishes its aggregate, reads the earlier
// entries of its window, one to a thread, and reduces them. The first tile after a window reads all
// of that window, and publishes the result as the next prefix. So one trip to memory is usually
// enough, and the grouping never depends on timing, which makes sums of floats repeatable.
//
// No workgroup waits without bound. One that does not get an entry in time makes the entry itself,
// as in "Decoupled Fallback" (Smith, Levien and Owens, SPAA 2025). It does so with the code that
// the entry's owner runs, so an entry has the same bits whoever writes it.
//
// ARGUMENTS must have `uint mode, patience`. Before including this, define State (uint, or uvec2
// with WIDE_STATE), IDENTITY, combine() and STATE_IS_SUM, for group.glsl. After it, define these
// two, which the whole workgroup calls.

// Loads a tile, replacing the one before, passes at least one barrier and gives its aggregate.
State prepare_tile(uint number);

// Does what can be done for the workgroup's own tile while the tiles before it catch up.
void settle_tile(State aggregate);

#include "algorithms/common/entry.glsl"

// Bits of `mode`. The first two are the early dispatches of the multi-pass plan, after which every
// entry is there to be read.
const uint ONLY_PUBLISH = 1u, ONLY_LINK = 2u, LAST_FIRST = 4u, IN_PLACE = 8u;

const uint WINDOW = uint(THREADS - 1), NOTHING = ~0u;

#if WIDE_STATE
#define ENTRY_WORDS 4
#else
#define ENTRY_WORDS 2
#endif
#define Entry UINTS(ENTRY_WORDS)

// The first window's prefix is the identity, so its entry is free for the kernel's own use.
VIEW(entries, 0, coherent volatile, ENTRY_WORDS)

#define GROUP_NAME window
#define GROUP_VALUE State
#define GROUP_COMBINE combine
#define GROUP_IDENTITY IDENTITY
#define GROUP_IS_SUM STATE_IS_SUM
#include "algorithms/common/group.glsl"

// The latest place in the window whose entry did not come, plus one; or 0.
shared uint last_missing;

// The last thread publishes, because it seldom has an entry to read.
bool is_publisher()
{
    return THREAD == WINDOW;
}

void publish_aggregate(uint tile, State aggregate, bool is_own)
{
    uint index = tile + tile / WINDOW + 1u;
    Entry entry = to_entry(aggregate);
    if (!is_publisher())
        return;
    if (is_own) {
        AT(entries, index) = entry;
        if ((args.mode & IN_PLACE) != 0u)
            memoryBarrierBuffer();
    } else {
        // The owner may have been overwriting the tile while we read it. But it publishes first,
        // so in that case none of these swaps takes place.
        memoryBarrierBuffer();
        [[unroll]] for (int word = 0; word < ENTRY_WORDS; word++)
            atomicCompSwap(AT(entries, index)[word], 0u, entry[word]);
    }
}

// The first tile of the window that ends at or after `end`.
uint window_start(uint end)
{
    return (max(end, 1u) - 1u) / WINDOW * WINDOW;
}

// Combines the tiles before `end`. The result is good if last_missing is still 0.
State read_window(uint end, uint patience)
{
    uint start = window_start(end);
    State state = IDENTITY;
    if (THREAD <= end - start && start + THREAD > 0u) {
        uint index = start + start / WINDOW + THREAD;
        Entry entry;
        do {
            entry = AT(entries, index);
        } while (!is_ready(entry) && patience-- > 0u);
        if (is_ready(entry))
            state = from_entry(entry);
        else
            atomicMax(last_missing, THREAD + 1u);
    }
    return window_reduce(state);
}

// Leaves the workgroup's own tile settled, and gives its prefix and aggregate; or returns false if
// the workgroup has nothing more to do. A barrier has been passed since settle_tile().
bool look_back(uint tiles, out State prefix, out State aggregate)
{
    bool links = (args.mode & ONLY_LINK) != 0u;
    uint own = (args.mode & LAST_FIRST) != 0u ? GROUPS - 1u - GROUP : GROUP;
    own = links ? window_start(tiles) : own;
    if (own >= tiles)
        return false;

    // `end` goes back to a window whose prefix is known, and from there forward to `own`.
    uint end = links ? min(WINDOW, own) : own;
    uint wanted = links ? NOTHING : own, patience = args.patience;
    bool holds_own = links;
    if (THREAD == 0u)
        last_missing = 0u;
    if (links)
        barrier();

    for (;;) {
        if (wanted != NOTHING) {
            aggregate = prepare_tile(wanted);
            holds_own = wanted == own;
            publish_aggregate(wanted, aggregate, holds_own);
            if ((args.mode & ONLY_PUBLISH) != 0u)
                return false;
            if (holds_own) {
                settle_tile(aggregate);
            } else {
                memoryBarrierBuffer();
                barrier();
            }
        }

        prefix = read_window(end, patience);
        uint missing = last_missing;
        if (missing == 0u && end > 0u && end % WINDOW == 0u && is_publisher())
            AT(entries, end + end / WINDOW) = to_entry(prefix);
        if (missing == 0u && end == own && holds_own)
            return !links;

        wanted = NOTHING;
        if (missing > 1u)
            wanted = window_start(end) + missing - 2u;
        else if (missing == 1u)
            end = window_start(end);
        else if (end < own)
            end = min(end + WINDOW, own);
        else
            wanted = own;
        patience = 0u;

        memoryBarrierBuffer();
        barrier();
        if (THREAD == 0u)
            last_missing = 0u;
        barrier();
    }
}
