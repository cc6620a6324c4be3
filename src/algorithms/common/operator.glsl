// The operator of a reduction or scan. ARGUMENTS must start with `uvec2 params[4], identity`.
//
// OP           what it is
// IN_TYPE      the type of an Element
// TYPE         the type of the work, and of a Result
// TRANSFORMED  the user's expression makes each term
// VALUE_TYPE   for argmin and argmax, the type of what goes with a key
//
// Elements become a State with lift(), states are merged with combine(), and lower() gives the
// Result. An operator with two results has lower_second() as well.

#define OP_SUM 0
#define OP_MIN 1
#define OP_MAX 2
#define OP_MIN_MAX 3
#define OP_CUSTOM 4
#define OP_ARGMIN 5
#define OP_ARGMAX 6

#define STATE_IS_SUM (OP == OP_SUM && (TYPE == U32 || TYPE == I32))
#define Element BITS(IN_TYPE)
#define Result BITS(TYPE)

#if TRANSFORMED || OP == OP_CUSTOM
#include "expression"
#endif

Result term(Element x, uint i)
{
#if TRANSFORMED
    return user_transform(x, i);
#elif IN_TYPE == TYPE
    return x;
#elif IN_TYPE == F32
    return unpackDouble2x32(double(uintBitsToFloat(x)));
#else
    return uvec2(x, IN_TYPE == I32 ? uint(int(x) >> 31) : 0u);
#endif
}

uvec2 two_words(uint bits)
{
    return uvec2(bits, 0u);
}

uvec2 two_words(uvec2 bits)
{
    return bits;
}

// Minima and maxima work on ranks: unsigned numbers of which the lowest wins. Adding the number of
// NaNs of one sign to a float's key wraps those of the other sign round to the bottom as well. All
// of them then take the rank NAN_RANK.

const Result WORST_RANK = Result(~0u);
#if TYPE == F32
const uint NANS = F32_NEGATIVE_NANS, NAN_RANK = 0x00fffffdu, QUIET_NAN = 0x7fc00000u;
#elif TYPE == F64
const uvec2 NANS = F64_NEGATIVE_NANS, NAN_RANK = uvec2(0xfffffffdu, 0x001fffffu);
const uvec2 QUIET_NAN = uvec2(0u, 0x7ff80000u);
#else
const Result NANS = Result(0u), NAN_RANK = Result(0u);
#endif

Result rank_of(Result bits, bool greatest_wins)
{
    Result key = total_key(bits, TYPE), rank = add(greatest_wins ? ~key : key, NANS);
    return less(rank, NAN_RANK) ? NAN_RANK : rank;
}

Result from_rank(Result rank, bool greatest_wins)
{
    Result key = subtract(rank, NANS), bits = from_total_key(greatest_wins ? ~key : key, TYPE);
#if IS_FLOAT(TYPE)
    bits = rank == NAN_RANK ? QUIET_NAN : bits;
#endif
    return bits;
}

Result best_rank(Result a, Result b)
{
    return less(b, a) ? b : a;
}

#if OP == OP_SUM || OP == OP_CUSTOM

#define State Result
#define IDENTITY (OP == OP_SUM ? State(0u) : State(args.identity))
#define lift term

State combine(State a, State b)
{
#if OP == OP_CUSTOM
    return user_combine(a, b);
#elif TYPE == F32
    return floatBitsToUint(uintBitsToFloat(a) + uintBitsToFloat(b));
#elif TYPE == F64
    return unpackDouble2x32(packDouble2x32(a) + packDouble2x32(b));
#else
    return add(a, b);
#endif
}

Result lower(State state)
{
    return state;
}

#elif OP == OP_MIN || OP == OP_MAX

#define State Result
#define IDENTITY WORST_RANK
#define combine best_rank

State lift(Element x, uint i)
{
    return rank_of(term(x, i), OP == OP_MAX);
}

Result lower(State state)
{
    return from_rank(state, OP == OP_MAX);
}

#else

#define HAS_SECOND
#if TYPE >= U64 || (OP != OP_MIN_MAX && VALUE_TYPE >= U64)
#define WIDE_PAIR
#define State uvec4
#define PAIR(first, second) uvec4(two_words(first), two_words(second))
#define FIRST_OF xy
#define SECOND_OF zw
#else
#define State uvec2
#define PAIR(first, second) uvec2(first, second)
#define FIRST_OF x
#define SECOND_OF y
#endif

Result lower(State state)
{
    return from_rank(Result(state.FIRST_OF), OP == OP_ARGMAX);
}

#if OP == OP_MIN_MAX

#define SECOND_TYPE TYPE
#define IDENTITY PAIR(WORST_RANK, WORST_RANK)

State lift(Element x, uint i)
{
    Result bits = term(x, i);
    return PAIR(rank_of(bits, false), rank_of(bits, true));
}

State combine(State a, State b)
{
    return PAIR(best_rank(Result(a.FIRST_OF), Result(b.FIRST_OF)),
                best_rank(Result(a.SECOND_OF), Result(b.SECOND_OF)));
}

Result lower_second(State state)
{
    return from_rank(Result(state.SECOND_OF), true);
}

#else

#define SECOND_TYPE VALUE_TYPE
#define Value BITS(VALUE_TYPE)
#define IDENTITY PAIR(WORST_RANK, Value(~0u))

// In place of the index, it takes the value, which may be the index.
State lift(Element x, Value value)
{
    return PAIR(rank_of(x, OP == OP_ARGMAX), sort_key(value, VALUE_TYPE));
}

State combine(State a, State b)
{
    Result rank_a = Result(a.FIRST_OF), rank_b = Result(b.FIRST_OF);
    bool lower_rank = less(rank_b, rank_a), tied = rank_a == rank_b;
    bool lower_value = less(Value(b.SECOND_OF), Value(a.SECOND_OF));
    bool wins_tie = tied && lower_value, b_wins = lower_rank || wins_tie;
    return b_wins ? b : a;
}

Value lower_second(State state)
{
    return from_sort_key(Value(state.SECOND_OF), VALUE_TYPE);
}

#endif
#endif
