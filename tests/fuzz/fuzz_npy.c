/* The command line's .npy files and numbers. Seeds: files from numpy.save(). The option
 * -close_fd_mask=2 hides the messages. */
#include "../../cli/npy.h"
#include "../../cli/numbers.h"
#include "fuzz.h"

#include <string.h>

/* What is printed must read back as the same bits, NaNs aside. */
static void check_number(shoal_type type, const unsigned char *bits)
{
    char text[NUMBER_TEXT_SIZE];
    uint64_t again;
    EXPECT(parse_number(format_number(text, type, bits), type, &again) == NULL);
    EXPECT(strcmp(text, "nan") == 0 || memcmp(&again, bits, shoal_type_size(type)) == 0);
}

static void check_array(const npy_array *array)
{
    uint64_t at = 0, scalars = 0;
    for (const npy_run *run = array->runs; run < array->runs + array->run_count; run++) {
        if (array->length && run->count)
            check_number(run->type, array->data.data + at);
        at += run->count * shoal_type_size(run->type);
        scalars += run->count;
    }
    EXPECT(at * array->length == array->data.size);
    EXPECT(scalars == array->item_scalars && scalars > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes file = {memcpy(allocate(size, 1), data, size), size};
    npy_array array;
    if (npy_parse("input", file, &array))
        check_array(&array);
    release_since(NULL);
    return 0;
}
