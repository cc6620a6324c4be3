// Declares `bool passes(BITS(IN_TYPE) x, uint i)`. ARGUMENTS must have `uvec2 params[4]`.
//
// BY_EXPRESSION  it is the user's; otherwise `params` hold a key_range, as predicate.h describes

#if BY_EXPRESSION
#include "expression"
#else
bool passes(BITS(IN_TYPE) x, uint i)
{
    BITS(IN_TYPE) low = BITS(IN_TYPE)(args.params[0]), span = BITS(IN_TYPE)(args.params[1]);
    bool inside = !less(span, subtract(total_key(x, IN_TYPE), low));
    bool possible = args.params[2].x == 0u;
    return inside && possible;
}
#endif
