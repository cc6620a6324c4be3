/* Filling views, for the rest of the runtime. */
#ifndef SHOAL_RUNTIME_COPY_H
#define SHOAL_RUNTIME_COPY_H

#include "runtime/stream.h"

/* Repeats `element`, or with NULL zero, over a checked view of bytes, inside a bracket. `size`
 * divides 16, and the view's offset and length. */
shoal_status fill_bytes(shoal_stream *stream, shoal_view to, const void *element, size_t size);

#endif
