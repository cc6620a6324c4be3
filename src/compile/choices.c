#include "compile/choices.h"

#include <inttypes.h>

/* A longer list would no longer help. */
enum { MOST_LISTED = 24 };

static const char *listed(arena *memory, const name_list *names)
{
    const char *list = names->count ? "" : "none";
    for (size_t i = 0; i < min_u64(names->count, MOST_LISTED); i++)
        list = arena_printf(memory, "%s%s`%s`", list, i ? ", " : "", names->items[i]);
    return names->count > MOST_LISTED ? arena_printf(memory, "%s ...", list) : list;
}

const char *entry_point_choose(arena *memory, const name_list *names, const char *wanted,
                               const char **chosen)
{
    size_t matches = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (!wanted || strcmp(wanted, names->items[i]) == 0) {
            *chosen = names->items[i];
            matches++;
        }
    }
    if (matches == 1)
        return NULL;
    if (names->count == 0)
        return "there is no compute entry point";
    if (matches == 0)
        return arena_printf(memory, "there is no compute entry point `%s`; choose from %s", wanted,
                            listed(memory, names));
    return arena_printf(memory, "there are several compute entry points; choose from %s",
                        listed(memory, names));
}

const char *constant_label(arena *memory, const shoal_constant *given)
{
    return given->name ? arena_printf(memory, "`%s`", given->name)
                       : arena_printf(memory, "with id %" PRIu32, given->id);
}

const char *constant_unknown(arena *memory, const name_list *names, const shoal_constant *given)
{
    return arena_printf(memory, "there is no constant %s; the kernel has %s",
                        constant_label(memory, given), listed(memory, names));
}

static bool is_signed(shoal_type type)
{
    return type == SHOAL_I8 || type == SHOAL_I16 || type == SHOAL_I32 || type == SHOAL_I64;
}

static bool is_unsigned(shoal_type type)
{
    return type == SHOAL_U8 || type == SHOAL_U16 || type == SHOAL_U32 || type == SHOAL_U64;
}

/* What the low bits of `bits` are as an integer of `type`. */
static any_integer as_type(uint64_t bits, shoal_type type)
{
    size_t spare = 64 - 8 * shoal_type_size(type);
    if (!is_signed(type))
        return (any_integer){bits << spare >> spare, false};
    int64_t value = (int64_t)(bits << spare) >> spare;
    return (any_integer){(uint64_t)value, value < 0};
}

bool integer_from_scalar(shoal_scalar value, any_integer *result)
{
    if (!is_signed(value.type) && !is_unsigned(value.type))
        return false;
    *result = as_type(value.u64, value.type);
    return true;
}

const char *constant_misfit(arena *memory, const char *label, shoal_type type, any_integer value)
{
    any_integer held = as_type(value.bits, type);
    if (held.bits == value.bits && held.negative == value.negative)
        return NULL;
    return arena_printf(memory, "the constant %s is %s, which cannot hold %s%" PRIu64, label,
                        shoal_type_name(type), value.negative ? "-" : "",
                        value.negative ? 0 - value.bits : value.bits);
}
