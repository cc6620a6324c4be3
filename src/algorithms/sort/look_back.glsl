// The single-pass form: a tile learns from the table how many earlier items have each value of the
// digit. This is Onesweep (Adinets and Merrill, 2022), with several entries read at a time.
//
// POLLS  how often to find a tile unready before counting its keys here; 0 counts one regardless

// Entries read at a time. The histograms before the table take the reads that pass its start.
const uint LOOK_AT_ONCE = 8u;

// An entry is a count under a two-bit stage. A step leaves every entry at RUNNING_TOTAL, and each
// step adds 2 to the stages, so that is the next step's UNREADY and the table is never cleared.
const uint COUNT_BITS = 30u, COUNT_MASK = (1u << COUNT_BITS) - 1u;
const uint UNREADY = 0u, OWN_COUNT = 1u << COUNT_BITS, RUNNING_TOTAL = 2u << COUNT_BITS;
#define STAGE_BIAS (args.step << (COUNT_BITS + 1u))
#define ENTRY(tile, value) AT(state, args.table + (tile) * RADIX + (value))

void publish_count(uint tile, uint value, uint count)
{
    ENTRY(tile, value) = STAGE_BIAS + (tile == 0u ? RUNNING_TOTAL : OWN_COUNT) + count;
}

// Far slower than waiting, but it ends whatever the other workgroups do.
uint recount(uint tile, Field digit, uint value)
{
    uint count = 0u;
    for (uint i = 0u; i < uint(TILE); i++)
        count += uint(field_of(encode(AT(keys, tile * uint(TILE) + i)), digit) == value);
    return count;
}

// Gives the count in all earlier tiles, and publishes the running total.
uint look_back(uint tile, Field digit, uint value, uint own_count)
{
    uint sum = 0u, left = tile, polls = 0u;
    if (POLLS == 0 && left > 0u)
        sum = recount(--left, digit, value);
    while (left > 0u) {
        uint entries[LOOK_AT_ONCE], stage = OWN_COUNT;
        [[unroll]] for (uint i = 0u; i < LOOK_AT_ONCE; i++)
            entries[i] = ENTRY(left - 1u - i, value) - STAGE_BIAS;
        [[unroll]] for (uint i = 0u; i < LOOK_AT_ONCE; i++) {
            if (stage == OWN_COUNT) {
                stage = entries[i] & ~COUNT_MASK;
                sum += stage == UNREADY ? 0u : entries[i] & COUNT_MASK;
                left -= uint(stage == OWN_COUNT);
            }
        }
        if (stage == RUNNING_TOTAL)
            break;
        if (stage == UNREADY && ++polls > uint(POLLS))
            sum += recount(--left, digit, value);
    }
    ENTRY(tile, value) = STAGE_BIAS + RUNNING_TOTAL + sum + own_count;
    return sum;
}
