#include "algorithms/common/operator.h"

static expression transform_of(const fold *how)
{
    return (expression){"`transform`",         how->transform,  how->type,
                        {{"x", how->in_type}}, .indexed = true, .params = how->params};
}

static expression combine_of(const fold *how)
{
    return (expression){"`combine`",
                        how->combine,
                        how->type,
                        {{"a", how->type}, {"b", how->type}},
                        .params = how->params};
}

static shoal_status check_conversion(const shoal_device *device, const fold *how)
{
    static const unsigned wider[SHOAL_TYPE_COUNT] = {
        [SHOAL_U32] = TYPE_BIT(SHOAL_U64) | TYPE_BIT(SHOAL_I64),
        [SHOAL_I32] = TYPE_BIT(SHOAL_I64),
        [SHOAL_F32] = TYPE_BIT(SHOAL_F64),
    };
    if (how->transform) {
        expression transform = transform_of(how);
        return expression_check(device, &transform);
    }
    if (how->type != how->in_type && !type_in(how->type, wider[how->in_type]))
        return fail(SHOAL_ERROR_INVALID,
                    "the result has type %s, which does not hold every %s of the input; give a "
                    "`transform` to convert",
                    shoal_type_name(how->type), shoal_type_name(how->in_type));
    if (how->type == SHOAL_F64 && (how->op == SHOAL_OP_SUM || how->in_type == SHOAL_F32))
        return check_device_has_type(device, SHOAL_F64);
    return SHOAL_OK;
}

shoal_status fold_check(const shoal_device *device, const fold *how)
{
    if (how->op > SHOAL_OP_CUSTOM)
        return fail(SHOAL_ERROR_INVALID, "`op` is %u, which is no operator", how->op);
    TRY(check_type(how->type, ELEMENT_TYPES, "the result"));
    TRY(check_conversion(device, how));
    if (how->op != SHOAL_OP_CUSTOM)
        return how->combine || how->identity.type
                   ? fail(SHOAL_ERROR_INVALID, "`combine` and `identity` need SHOAL_OP_CUSTOM")
                   : SHOAL_OK;
    expression combine = combine_of(how);
    if (how->combine)
        TRY(check_scalar(how->identity, TYPE_BIT(how->type), "`identity`"));
    return expression_check(device, &combine);
}

shoal_status fold_apply(shoal_stream *stream, const fold *how, pass *work,
                        fold_arguments *arguments)
{
    /* Signed and unsigned sums have the same bits, and so can have the same kernel. */
    bool signless = how->op == SHOAL_OP_SUM && !how->transform && how->type == how->in_type &&
                    type_in(how->type, INTEGER_TYPES);
    uint32_t *options = &work->options[TILE_OWN_OPTIONS];
    options[0] = how->op;
    options[1] = signless ? type_as_bits(how->type) : how->in_type;
    options[2] = signless ? type_as_bits(how->type) : how->type;
    options[3] = how->transform != NULL;

    arguments->identity = scalar_bits(how->identity);
    expression transform = transform_of(how), combine = combine_of(how);
    if (how->transform)
        TRY(expression_add(stream, &transform, "user_transform", work, arguments->params));
    if (how->combine)
        TRY(expression_add(stream, &combine, "user_combine", work, arguments->params));
    return SHOAL_OK;
}
