#include "compile/spirv/print_format.h"

#include <shoal/types.h>

#include <stdio.h>

enum { MAX_FLAGS = 5, MAX_DIGITS = 3 };

static const char *skip(const char *at, const char *set, size_t most)
{
    return at + min_u64(strspn(at, set), most);
}

bool format_next(const char *format, conversion *found)
{
    const char *at = strchr(format, '%');
    while (at && at[1] == '%')
        at = strchr(at + 2, '%');
    if (!at)
        return false;
    *found = (conversion){.start = at, .lanes = 1};
    at = skip(skip(at + 1, "-+ #0", MAX_FLAGS), "0123456789", MAX_DIGITS);
    if (*at == '.')
        at = skip(at + 1, "0123456789", MAX_DIGITS);
    found->style_length = (int)(at - found->start);
    if (at[0] == 'v' && at[1] >= '2' && at[1] <= '4') {
        found->lanes = (uint32_t)(at[1] - '0');
        at += 2;
    }
    found->wide = *at == 'l';
    at = skip(at, "hl", 2);
    if (*at && strchr("diuoxXaAeEfFgG", *at))
        found->letter = *at;
    found->end = at + (*at != '\0');
    return true;
}

bool conversion_is_float(const conversion *of)
{
    return strchr("aAeEfFgG", of->letter) != NULL;
}

/* Each '%' here is the first of a pair. */
static void append_plain(text *to, const char *start, const char *end)
{
    for (const char *sign; (sign = memchr(start, '%', (size_t)(end - start))); start = sign + 2)
        text_append(to, start, (size_t)(sign + 1 - start));
    text_append(to, start, (size_t)(end - start));
}

static void append_number(text *to, const conversion *as, const uint32_t *words)
{
    shoal_scalar value = {.u64 = as->wide ? (uint64_t)words[1] << 32 | words[0] : words[0]};
    bool is_float = conversion_is_float(as);
    char format[sizeof "%.lld" + MAX_FLAGS + 2 * (size_t)MAX_DIGITS];
    (void)snprintf(format, sizeof format, "%.*s%s%c", as->style_length, as->start,
                   is_float ? "" : "ll", as->letter);
    if (is_float)
        text_printf(to, format, as->wide ? value.f64 : value.f32);
    else if (as->letter == 'd' || as->letter == 'i')
        text_printf(to, format, (long long)(as->wide ? value.i64 : value.i32));
    else
        text_printf(to, format, (unsigned long long)value.u64);
}

size_t format_message(text *to, const char *format, const uint32_t *words, size_t count)
{
    size_t taken = 0;
    for (conversion next; format_next(format, &next); format = next.end) {
        append_plain(to, format, next.start);
        for (uint32_t lane = 0; lane < next.lanes; lane++, taken += 1U + next.wide) {
            if (taken + next.wide >= count)
                return SIZE_MAX;
            if (lane)
                text_append(to, ", ", 2);
            append_number(to, &next, words + taken);
        }
    }
    append_plain(to, format, format + strlen(format));
    return taken;
}
