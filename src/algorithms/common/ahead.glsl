// A tile that waits for those before it has no loads in flight, and memory idles. So meanwhile it
// reads a word from each cache line of a later tile of AHEAD_VIEW, whose own loads then end sooner.
// Include this after look_back.glsl.

#if AHEAD

const uint LINE_VECTORS = 8u, LINES_EACH = (uint(ROWS) + LINE_VECTORS - 1u) / LINE_VECTORS;

// Signed, because glslang 12 would give a uint[2] the stride of those in `args`, which is not valid.
int ahead_words[LINES_EACH];

void start_looking_ahead(Tile tile, uint elements)
{
    uint later = tile.number + uint(AHEAD);
    [[unroll]] for (uint i = 0u; i < LINES_EACH; i++) {
        uint place = min(vector_place(i) * LINE_VECTORS, TILE_VECTORS - 1u);
        uint vector = later < elements / TILE ? later * TILE_VECTORS + place : 0u;
        ahead_words[i] = int(AT(AHEAD_VIEW, vector).x);
    }
}

// GLSL has no prefetch, so the words must seem to be used. No mode has all of its bits set.
void finish_looking_ahead()
{
    uint words = 0u;
    [[unroll]] for (uint i = 0u; i < LINES_EACH; i++)
        words |= uint(ahead_words[i]);
    if (words == 1u && args.mode == ~0u)
        AT(entries, 0u).x = words;
}

#else

void start_looking_ahead(Tile tile, uint elements) {}
void finish_looking_ahead() {}

#endif
