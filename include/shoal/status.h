/* How calls fail. */
#ifndef SHOAL_STATUS_H
#define SHOAL_STATUS_H

#include "types.h"

typedef enum shoal_status {
    SHOAL_OK,
    SHOAL_ERROR_INVALID,       /* A wrong argument: null, misnamed, mistyped, misaligned. */
    SHOAL_ERROR_RANGE,         /* An offset, length or device count past the end of its object. */
    SHOAL_ERROR_LIMIT,         /* More than the device or the library allows. */
    SHOAL_ERROR_UNSUPPORTED,   /* A feature that the device lacks. */
    SHOAL_ERROR_COMPILE,       /* A kernel's source is wrong; see shoal_last_diagnostics(). */
    SHOAL_ERROR_FILE,          /* A file could not be read or written. */
    SHOAL_ERROR_NO_DEVICE,     /* No device matches, or none opens. */
    SHOAL_ERROR_HOST_MEMORY,   /* The host is out of memory. */
    SHOAL_ERROR_DEVICE_MEMORY, /* The device is out of memory. */
    SHOAL_ERROR_DEVICE_LOST,   /* The device stopped. Destroy its objects and open another. */
    SHOAL_ERROR_DRIVER,        /* The driver refused something that should have worked. */
    SHOAL_ERROR_TIMEOUT,       /* The work is still running; wait again. */
    SHOAL_ERROR_CANCELLED,     /* The caller cancelled the work. */
    SHOAL_STATUS_COUNT
} shoal_status;

typedef enum shoal_severity {
    SHOAL_SEVERITY_ERROR,
    SHOAL_SEVERITY_WARNING,
    SHOAL_SEVERITY_NOTE
} shoal_severity;

/* One message from a compiler. */
typedef struct shoal_diagnostic {
    shoal_severity severity;
    uint32_t line;         /* From 1, or 0 if the message is about the whole file. */
    uint32_t column;       /* From 1, in characters, or 0 with no line. */
    const char *file;      /* The path or snippet name, or the label of a source string. */
    const char *message;   /* The bare text. */
    const char *formatted; /* "file:line:column: error: text", the source line and a caret. */
    SHOAL_RESERVED(2);
} shoal_diagnostic;

/* A few words for a status, such as "out of device memory". */
SHOAL_API const char *shoal_status_name(shoal_status status);

/* Why this thread's last failed call failed, or "". Valid until its next call into Shoal. */
SHOAL_API const char *shoal_last_error(void);

/* The compiler's messages behind shoal_last_error(), if any, with the same lifetime. */
SHOAL_API const shoal_diagnostic *shoal_last_diagnostics(size_t *count);

#endif
