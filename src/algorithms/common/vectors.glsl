// Views that are read or written LANES elements at a time, and may start at any element. Before
// including this, define LANES as 4, or as 2 if any such view has 64-bit elements.
//
// VECTOR_INPUT(name, slot, words) declares
//     Bits name_element(uint i)
//     Bits[LANES] name_vector(uint v)
// and VECTOR_OUTPUT(name, slot, words) declares
//     void name_set_element(uint i, Bits value)
//     void name_set_vector(uint v, Bits values[LANES])
// Vectors are aligned, so vector v starts at element v * LANES - MISALIGNMENT(slot, words).
//
// Each view is a single block of vectors, because a second block of scalars over the same memory
// would take another of OpenGL's bindings.

#define MISALIGNMENT(slot, words) (args.places[slot].x / uint(4 * words) % uint(LANES))

#if LANES == 4
#define VECTOR_WORDS_1 4
#define SPLIT_1(v) uint[4](v.x, v.y, v.z, v.w)
#define JOIN_1(a) uvec4(a[0], a[1], a[2], a[3])
#else
#define VECTOR_WORDS_1 2
#define VECTOR_WORDS_2 4
#define SPLIT_1(v) uint[2](v.x, v.y)
#define SPLIT_2(v) uvec2[2](v.xy, v.zw)
#define JOIN_1(a) uvec2(a[0], a[1])
#define JOIN_2(a) uvec4(a[0], a[1])
#endif

// Declares `vector` and `word`, which locate element i, without overflow for any i.
#define LOCATE(name, words, i)                                                                     \
    uint lane = MISALIGNMENT(PASTE(name, _slot), words) + i % uint(LANES);                         \
    uint vector = i / uint(LANES) + lane / uint(LANES), word = lane % uint(LANES) * uint(words);

#define GET_1(name) AT(name, vector)[word]
#define GET_2(name) uvec2(AT(name, vector)[word], AT(name, vector)[word + 1u])
#define SET_1(name) AT(name, vector)[word] = value;
#define SET_2(name) AT(name, vector)[word] = value.x; AT(name, vector)[word + 1u] = value.y;

#define VECTOR_INPUT(name, slot, words)                                                            \
    VIEW(name, slot, readonly, PASTE(VECTOR_WORDS_, words))                                        \
    UINTS(words) PASTE(name, _element)(uint i)                                                     \
    {                                                                                              \
        LOCATE(name, words, i)                                                                     \
        return PASTE(GET_, words)(name);                                                           \
    }                                                                                              \
    UINTS(words)[LANES] PASTE(name, _vector)(uint v)                                               \
    {                                                                                              \
        UINTS(PASTE(VECTOR_WORDS_, words)) whole = AT(name, v);                                    \
        return PASTE(SPLIT_, words)(whole);                                                        \
    }

#define VECTOR_OUTPUT(name, slot, words)                                                           \
    VIEW(name, slot, writeonly, PASTE(VECTOR_WORDS_, words))                                       \
    void PASTE(name, _set_element)(uint i, UINTS(words) value)                                     \
    {                                                                                              \
        LOCATE(name, words, i)                                                                     \
        PASTE(SET_, words)(name)                                                                   \
    }                                                                                              \
    void PASTE(name, _set_vector)(uint v, UINTS(words) values[LANES])                              \
    {                                                                                              \
        AT(name, v) = PASTE(JOIN_, words)(values);                                                 \
    }
