// How many low digits get no pass, because settle.glsl orders them more cheaply.
//
// `state` must be declared before this is included.

uint find_left_digits()
{
    uint chosen = 0u;
#if KEY_WORDS != 1
    uint pair_limit = AT(state, STATE_PAIR_LIMIT), varying_digits = AT(state, STATE_VARYING);
    [[unroll]] for (uint left = LEAST_LEFT_DIGITS; left <= MOST_LEFT_DIGITS; left++) {
        uint passes_saved = uint(bitCount(varying_digits & (1u << left) - 1u));
        bool are_pairs_rare = AT(state, STATE_PAIRS + left) < pair_limit;
        chosen = are_pairs_rare && passes_saved >= LEAST_LEFT_DIGITS ? left : chosen;
    }
#endif
    return chosen;
}
