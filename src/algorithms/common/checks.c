#include "algorithms/common/checks.h"

#include <stdio.h>

shoal_status check_type(shoal_type type, unsigned types, const char *name)
{
    if (type_in(type, types))
        return SHOAL_OK;
    char wanted[SHOAL_TYPE_COUNT * sizeof ", bytes"] = "";
    for (int length = 0; types; types &= types - 1) {
        const char *joint = length == 0 ? "" : is_power_of_two(types) ? " or " : ", ";
        length += snprintf(wanted + length, sizeof wanted - (size_t)length, "%s%s", joint,
                           shoal_type_name((shoal_type)__builtin_ctz(types)));
    }
    return fail(SHOAL_ERROR_INVALID, "%s has type %s, but must be %s", name, shoal_type_name(type),
                wanted);
}

shoal_status check_scalar(shoal_scalar value, unsigned types, const char *name)
{
    return value.type ? check_type(value.type, types, name)
                      : fail(SHOAL_ERROR_INVALID, "%s is not given", name);
}

shoal_status check_device_has_type(const shoal_device *device, shoal_type type)
{
    shoal_feature feature = type == SHOAL_F64 ? SHOAL_FEATURE_F64 : SHOAL_FEATURE_I64;
    if (shoal_type_size(type) < 8 || device_has(device, feature))
        return SHOAL_OK;
    return fail(SHOAL_ERROR_UNSUPPORTED, "arithmetic on %s needs the feature %s, which %s lacks",
                shoal_type_name(type), shoal_feature_name(feature), device->info.name);
}

static shoal_status check_length(const operand *item, const operand *first)
{
    shoal_view *view = item->view;
    if (item == first || item->flags & (OPERAND_OWN_LENGTH | OPERAND_UNCOUNTED)) {
        if (view->length <= UINT32_MAX)
            return SHOAL_OK;
        return fail(SHOAL_ERROR_LIMIT, "%s has %" PRIu64 " elements; the limit is %" PRIu32,
                    item->name, view->length, UINT32_MAX);
    }

    uint64_t needed = item->flags & OPERAND_ONE   ? 1
                      : item->flags & OPERAND_TWO ? 2
                                                  : first->view->length;
    if (view->length < needed)
        return fail(SHOAL_ERROR_RANGE,
                    "%s is too short: it has %" PRIu64
                    " elements of buffer '%s' and needs %" PRIu64,
                    item->name, view->length, view->buffer->label, needed);
    if (view->count_buffer && !(item->flags & OPERAND_ROOM) &&
        (view->count_buffer != first->view->count_buffer ||
         view->count_offset != first->view->count_offset))
        return fail(SHOAL_ERROR_INVALID, "%s has a count that is not the count of %s", item->name,
                    first->name);
    *view = (shoal_view){view->buffer, view->offset, needed, view->type, view->read_only};
    return SHOAL_OK;
}

static shoal_status check_operand(const shoal_device *device, const operand *item,
                                  const operand *first)
{
    shoal_view *view = item->view;
    if (!view_given(*view)) {
        if (item->flags & OPERAND_OPTIONAL)
            return SHOAL_OK;
        return fail(SHOAL_ERROR_INVALID, "%s is not given", item->name);
    }
    bool written = item->flags & OPERAND_WRITTEN;
    bool countable = !(item->flags & (OPERAND_UNCOUNTED | OPERAND_ONE | OPERAND_TWO));
    unsigned use = (written ? VIEW_WRITTEN : VIEW_READ) | (countable ? VIEW_MAY_BE_COUNTED : 0);
    TRY(view_check(device, *view, use, item->name));
    TRY(check_type(view->type, item->types, item->name));
    view->read_only = !written;
    return check_length(item, first);
}

static shoal_status check_overlap(const operand *output, const operand *other)
{
    shoal_view written = *output->view, view = *other->view;
    if (!(output->flags & OPERAND_ONE) && view_holds_count(written, view))
        return fail(SHOAL_ERROR_INVALID, "%s overlaps the count of %s", output->name, other->name);
    if (output == other || !views_overlap(written, view))
        return SHOAL_OK;

    bool may_replace =
        output->flags & OPERAND_IN_PLACE && view.read_only && !(other->flags & OPERAND_OWN_LENGTH);
    if (may_replace && views_coincide(written, view) &&
        shoal_type_size(written.type) == shoal_type_size(view.type))
        return SHOAL_OK;
    return fail(SHOAL_ERROR_INVALID, "%s overlaps %s in buffer '%s'%s", output->name, other->name,
                view.buffer->label,
                may_replace ? "; to work in place, they must start together and have elements of "
                              "one size"
                            : "");
}

shoal_status check_operands(const shoal_device *device, const operand *operands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(check_operand(device, &operands[i], &operands[0]));
    for (size_t i = 0; i < count; i++) {
        if (!operands[i].view->buffer || !(operands[i].flags & OPERAND_WRITTEN))
            continue;
        for (size_t j = 0; j < count; j++)
            if (operands[j].view->buffer)
                TRY(check_overlap(&operands[i], &operands[j]));
    }
    return SHOAL_OK;
}
