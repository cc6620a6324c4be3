#include "compile/characters.h"

unsigned utf8_decode(const char *at, uint32_t *code_point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned lead = (unsigned char)*at;
    if (lead < 0xC0 || lead > 0xF4)
        return 0;
    unsigned length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    *code_point = lead & 0x7FU >> length;
    for (unsigned i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *code_point = *code_point << 6 | (at[i] & 0x3F);
    }
    return *code_point >= least[length] ? length : 0;
}

const char *unexpected_character(arena *memory, const char *at)
{
    uint32_t code = (unsigned char)*at;
    if (code >= 0x80 && !utf8_decode(at, &code))
        return "the text is not valid UTF-8";
    return code > ' ' && code < 0x7F ? arena_printf(memory, "unexpected character `%c`", *at)
                                     : arena_printf(memory, "unexpected character U+%04X", code);
}
