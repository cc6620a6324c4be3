// The views of a kernel that moves the data, and the loops over what a thread holds of it.
//
// MOVES_KEYS   0 in a dispatch for the values alone, where bindings are scarce
// VALUE_WORDS  of a value in a separate array, or 0
// INDICES      the kernel makes the values: each is the place that its key comes from

VIEW(keys, KEYS_SLOT, readonly, ITEM_WORDS)
#define ITEM_AT(index) AT(keys, index)
#if MOVES_KEYS
VIEW(out_keys, OUT_KEYS_SLOT, writeonly, ITEM_WORDS)
#endif

#if VALUE_WORDS
#define Value UINTS(VALUE_WORDS)
VIEW(out_values, OUT_VALUES_SLOT, writeonly, VALUE_WORDS)
#endif

#if INDICES
#define VALUE_AT(index) (index)
#elif VALUE_WORDS
VIEW(values, VALUES_SLOT, readonly, VALUE_WORDS)
#define VALUE_AT(index) AT(values, index)
#endif

#define EACH_ROW [[unroll]] for (uint row = 0u; row < uint(ROWS); row++)
#define EACH_WORD(words) [[unroll]] for (uint word = 0u; word < uint(words); word++)

// Within EACH_WORD, that word of a uint or a uvec.
#define WORD(words, x) PASTE(WORD_OF_, words)(x)
#define WORD_OF_1(x) x
#define WORD_OF_2(x) x[word]
#define WORD_OF_4(x) x[word]
