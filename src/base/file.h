#ifndef SHOAL_BASE_FILE_H
#define SHOAL_BASE_FILE_H

#include "base/error.h"
#include "base/text.h"

/* Appends a whole file to `contents`, which the caller frees even on failure. A file longer than
 * `limit` bytes is SHOAL_ERROR_LIMIT, and one that cannot be read SHOAL_ERROR_FILE. */
shoal_status file_read(const char *path, size_t limit, text *contents);

#endif
