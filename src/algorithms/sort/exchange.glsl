// How scatter.glsl takes a tile from the input, through shared memory, to the output.
//
// What is first sorted in shared memory is an entry for each item. Where that is enough, it is the
// item itself. Otherwise it is a tag, the digit over the item's origin in the tile, and the keys
// and then the values are picked up by their tags.
//
// TIES_DIFFER  items whose keys compare equal may differ
#define TAGGED (VALUE_WORDS != 0 || (GUESS != 0 && TIES_DIFFER != 0))

shared uint pool[TILE * (ITEM_WORDS > VALUE_WORDS ? ITEM_WORDS : VALUE_WORDS)];
#define POOL_WORD(place) pool[word * uint(TILE) + (place)]

// For each value of the digit, what takes a place in the sorted tile to one in the output.
#define DISPLACEMENT(value) counters[value]

// Compilers keep every row's addresses in registers from one phase to the next, which halves the
// workgroups that fit. A zero that they cannot see through, read anew in each phase, stops that.
shared uint shared_zero;
uint zero = 0u;

void next_phase()
{
    barrier();
    zero = shared_zero;
}

// Where in the tile a thread's item is: as it is loaded, and as it is stored.
#define ORIGIN(row) (((TEAM_FIRST + LANE) ^ zero) + (row) * TEAM_SIZE)
#define SORTED(row) ((THREAD ^ zero) + (row) * uint(THREADS))

// Rows past the end repeat the last item, because a branch round each load would serialise them.
#define SOURCE(tile, row) min(tile.first + ORIGIN(row), tile.first + tile.size - 1u)

Item items[ROWS];

// Nothing waits for the loads until encode_items().
void load_items(Tile tile)
{
    EACH_ROW items[row] = Item(0u);
    if (tile.size > 0u)
        EACH_ROW items[row] = ITEM_AT(SOURCE(tile, row));
}

void encode_items(Tile tile)
{
    EACH_ROW items[row] = encode(items[row]);
    if (tile.size < uint(TILE))
        EACH_ROW items[row] = ORIGIN(row) < tile.size ? items[row] : PADDING;
}

void put_item(uint place, Item item)
{
    EACH_WORD(ITEM_WORDS) POOL_WORD(place) = WORD(ITEM_WORDS, item);
}

Item get_item(uint place)
{
    Item item;
    EACH_WORD(ITEM_WORDS) WORD(ITEM_WORDS, item) = POOL_WORD(place);
    return item;
}

void put_entry(uint place, Item item, uint value, uint origin)
{
#if TAGGED
    pool[place] = value << TAG_BITS | origin;
#else
    put_item(place, item);
#endif
}

// Tags are rightly placed if they ascend. So are plain keys if they ascend in all the bits that the
// steps so far have sorted by, and none has changed places with the padding.
#if TAGGED
#define ENTRY_ORDER(place) pool[place]
#else
#define ENTRY_ORDER(place) (KEY_OF(get_item(place)) & sorted_bits)
#endif

bool are_entries_wrong(Tile tile, Field digit, uint left_digits)
{
    Key sorted_bits = bits_below(digit.shift + DIGIT_BITS);
    if (KEY_WORDS == 2)
        sorted_bits &= sorted_digits(left_digits);
    uint first = (THREAD ^ zero) * uint(ROWS);
    bool wrong = less(ENTRY_ORDER(first), ENTRY_ORDER(max(first, 1u) - 1u));
    EACH_ROW if (row > 0u) {
        bool descends = less(ENTRY_ORDER(first + row), ENTRY_ORDER(first + row - 1u));
        wrong = wrong || descends;
    }
#if !TAGGED
    for (uint place = max(first, tile.size); place < first + uint(ROWS); place++)
        wrong = wrong || get_item(place) != PADDING;
#endif
    return wrong;
}

// Mends a wrong guess. It is slow, but small and plainly stable.
void put_entries_serially(Tile tile, Field digit, uint value, uint place)
{
    for (uint origin = 0u; origin < tile.size; origin++) {
        Item item = encode(AT(keys, tile.first + origin));
        if (field_of(item, digit) == value)
            put_entry(place++, item, value, origin);
    }
}

// Both forms of store_tile() load the items of `next`, unless it is empty, as soon as they can.
#if TAGGED

#define STORE_ROW(to, Type, words)                                                                 \
    {                                                                                              \
        Type moved;                                                                                \
        EACH_WORD(words) WORD(words, moved) = POOL_WORD(tags[row] & (TAG_MASK ^ zero));            \
        AT(to, DISPLACEMENT(tags[row] >> (TAG_BITS ^ zero)) + SORTED(row)) = moved;                \
    }
#define STORE_ROWS(to, Type, words)                                                                \
    if (tile.size == uint(TILE)) {                                                                 \
        EACH_ROW STORE_ROW(to, Type, words)                                                        \
    } else {                                                                                       \
        EACH_ROW if (SORTED(row) < tile.size) STORE_ROW(to, Type, words)                           \
    }

void store_tile(Tile tile, Field digit, Tile next)
{
    uint tags[ROWS];
    EACH_ROW tags[row] = pool[SORTED(row)];
    next_phase();
#if MOVES_KEYS
    EACH_ROW put_item(ORIGIN(row), decode(items[row]));
#endif
#if VALUE_WORDS
    Value row_values[ROWS];
    EACH_ROW row_values[row] = VALUE_AT(SOURCE(tile, row));
#if MOVES_KEYS
    next_phase();
    STORE_ROWS(out_keys, Item, ITEM_WORDS)
    next_phase();
#endif
    EACH_ROW EACH_WORD(VALUE_WORDS) POOL_WORD(ORIGIN(row)) = WORD(VALUE_WORDS, row_values[row]);
#endif

    load_items(next);
    next_phase();
#if VALUE_WORDS
    STORE_ROWS(out_values, Value, VALUE_WORDS)
#else
    STORE_ROWS(out_keys, Item, ITEM_WORDS)
#endif
}

#else

void store_tile(Tile tile, Field digit, Tile next)
{
    load_items(next);
    for (uint place = THREAD; place < tile.size; place += uint(THREADS)) {
        Item item = get_item(place);
        AT(out_keys, DISPLACEMENT(field_of(item, digit)) + place) = decode(item);
    }
}

#endif

#define COPY_RUN(Type, from, to)                                                                   \
    {                                                                                              \
        Type run[RUN];                                                                             \
        [[unroll]] for (uint i = 0u; i < RUN; i++)                                                 \
            run[i] = from(tile.first + min(first + i * uint(THREADS), last));                      \
        [[unroll]] for (uint i = 0u; i < RUN; i++)                                                 \
            AT(to, tile.first + min(first + i * uint(THREADS), last)) = run[i];                    \
    }

void copy_tile(Tile tile)
{
    const uint RUN = 16u / uint(ITEM_WORDS);
    // Rows past the end repeat the thread's own last item.
    uint last = tile.size - 1u - (tile.size - 1u - THREAD) % uint(THREADS);
    for (uint first = THREAD; first < tile.size; first += RUN * uint(THREADS)) {
#if MOVES_KEYS
        COPY_RUN(Item, ITEM_AT, out_keys)
#endif
#if VALUE_WORDS
        COPY_RUN(Value, VALUE_AT, out_values)
#endif
    }
}
