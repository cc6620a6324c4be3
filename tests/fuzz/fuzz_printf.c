/* Kernel printf. The input is a format and, after a null character, the words that a kernel wrote.
 * It needs no seeds. */
#include "compile/spirv/print_format.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *format = strndup((const char *)data, size);
    size_t length = strlen(format), count = (size - length) / sizeof(uint32_t), needed = 0;
    uint32_t *words = malloc(count * sizeof *words + 1);
    memcpy(words, data + size - count * sizeof *words, count * sizeof *words);

    bool is_valid = true;
    conversion next;
    for (const char *at = format; format_next(at, &next); at = next.end) {
        EXPECT(at <= next.start && next.start < next.end && next.end <= format + length);
        is_valid = is_valid && next.letter;
        needed += (size_t)next.lanes << next.wide;
    }
    /* Any other format is a compile error, and never reaches a printer. */
    if (is_valid) {
        text message = {0};
        size_t taken = format_message(&message, format, words, count);
        EXPECT(taken == (needed <= count ? needed : SIZE_MAX));
        EXPECT(!message.failed && strlen(text_string(&message)) == message.count);
        text_free(&message);
    }
    free(words);
    free(format);
    return 0;
}
