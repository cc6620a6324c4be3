#include "base/file.h"

#include <stdio.h>

shoal_status file_read(const char *path, size_t limit, text *contents)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(SHOAL_ERROR_FILE, "cannot open '%s': %m", path);

    char piece[16384];
    size_t total = 0;
    size_t size;
    do {
        size = fread(piece, 1, sizeof piece, file);
        text_append(contents, piece, size);
        total += size;
    } while (size == sizeof piece && total <= limit && !contents->failed);

    shoal_status status = SHOAL_OK;
    if (ferror(file))
        status = fail(SHOAL_ERROR_FILE, "cannot read '%s': %m", path);
    else if (total > limit)
        status = fail(SHOAL_ERROR_LIMIT, "'%s' is longer than the limit of %zu bytes", path, limit);
    else if (contents->failed)
        status = fail_no_memory();
    (void)fclose(file);
    return status;
}
