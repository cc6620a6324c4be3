#include "algorithms/common/predicate.h"

#include "algorithms/common/order.h"

#include <math.h>

static expression expression_of(const shoal_predicate *test, shoal_type type)
{
    return (expression){"`keep.expression`", test->expression, SHOAL_BOOL,
                        {{"x", type}},       .indexed = true,  .params = test->params};
}

shoal_status predicate_check(const shoal_device *device, const shoal_predicate *test,
                             shoal_type type)
{
    if (test->expression) {
        if (test->comparison || test->value.type || test->upper.type)
            return fail(SHOAL_ERROR_INVALID, "`keep` has both a comparison and an expression");
        expression code = expression_of(test, type);
        return expression_check(device, &code);
    }
    if (test->comparison == SHOAL_COMPARE_NONE ||
        (unsigned)test->comparison > SHOAL_COMPARE_BETWEEN)
        return fail(SHOAL_ERROR_INVALID, "`keep` needs a comparison or an expression");
    TRY(check_scalar(test->value, TYPE_BIT(type), "`keep.value`"));
    if (test->comparison == SHOAL_COMPARE_BETWEEN)
        return check_scalar(test->upper, TYPE_BIT(type), "`keep.upper`");
    return test->upper.type ? fail(SHOAL_ERROR_INVALID, "`keep.upper` needs SHOAL_COMPARE_BETWEEN")
                            : SHOAL_OK;
}

static double as_real(shoal_scalar value)
{
    return value.type == SHOAL_F32 ? value.f32 : value.type == SHOAL_F64 ? value.f64 : 1;
}

/* The least or greatest key of the elements that equal `value`. Only zeros have two. */
static uint64_t edge_key(shoal_scalar value, bool greatest)
{
    if (as_real(value) == 0)
        return total_key(0, value.type) - !greatest;
    return total_key(scalar_bits(value), value.type);
}

key_range key_range_between(shoal_scalar lower, bool lower_included, shoal_scalar upper,
                            bool upper_included)
{
    uint64_t low = edge_key(lower, !lower_included), high = edge_key(upper, upper_included);
    unsigned left_out = !lower_included + !upper_included;
    if (isnan(as_real(lower)) || isnan(as_real(upper)) || low > high || high - low < left_out)
        return (key_range){.empty = true};
    return (key_range){low + !lower_included, high - low - left_out};
}

key_range predicate_range(const shoal_predicate *test)
{
    static const shoal_scalar ends[SHOAL_TYPE_COUNT][2] = {
        [SHOAL_U32] = {{SHOAL_U32, .u32 = 0}, {SHOAL_U32, .u32 = UINT32_MAX}},
        [SHOAL_I32] = {{SHOAL_I32, .i32 = INT32_MIN}, {SHOAL_I32, .i32 = INT32_MAX}},
        [SHOAL_F32] = {{SHOAL_F32, .f32 = -INFINITY}, {SHOAL_F32, .f32 = INFINITY}},
        [SHOAL_U64] = {{SHOAL_U64, .u64 = 0}, {SHOAL_U64, .u64 = UINT64_MAX}},
        [SHOAL_I64] = {{SHOAL_I64, .i64 = INT64_MIN}, {SHOAL_I64, .i64 = INT64_MAX}},
        [SHOAL_F64] = {{SHOAL_F64, .f64 = -INFINITY}, {SHOAL_F64, .f64 = INFINITY}},
    };
    shoal_scalar value = test->value;
    shoal_comparison comparison = test->comparison;
    if (comparison == SHOAL_COMPARE_LESS || comparison == SHOAL_COMPARE_LESS_EQUAL)
        return key_range_between(ends[value.type][0], true, value,
                                 comparison == SHOAL_COMPARE_LESS_EQUAL);
    if (comparison == SHOAL_COMPARE_GREATER || comparison == SHOAL_COMPARE_GREATER_EQUAL)
        return key_range_between(value, comparison == SHOAL_COMPARE_GREATER_EQUAL,
                                 ends[value.type][1], true);

    key_range range = key_range_between(
        value, true, comparison == SHOAL_COMPARE_BETWEEN ? test->upper : value, true);
    if (comparison != SHOAL_COMPARE_NOT_EQUAL)
        return range;
    uint64_t inside = range.empty ? 0 : range.span + 1;
    return (key_range){range.low + inside, type_mask(value.type) - inside};
}

shoal_status predicate_apply(shoal_stream *stream, const shoal_predicate *test, shoal_type type,
                             pass *work, uint64_t params[SHOAL_MAX_PARAMS])
{
    if (test->expression) {
        expression code = expression_of(test, type);
        return expression_add(stream, &code, "passes", work, params);
    }
    key_range range = predicate_range(test);
    params[0] = range.low;
    params[1] = range.span;
    params[2] = range.empty;
    return SHOAL_OK;
}
