/* Device memory, views of it, and moving data in and out. */
#ifndef SHOAL_BUFFER_H
#define SHOAL_BUFFER_H

#include "status.h"

typedef struct shoal_buffer_desc {
    const char *label;  /* Names the buffer in messages. */
    shoal_type type;    /* The element type of shoal_buffer_view(). */
    uint64_t length;    /* In elements. */
    const void *data;   /* The contents. Without it the buffer is zeroed. */
    bool uninitialized; /* Skip the zeroing. */
    bool host_mapped;   /* Keep it in host memory, for shoal_buffer_map(). Kernels reach that
                           memory slowly on a discrete card, so it suits small results. */
    SHOAL_RESERVED(4);
} shoal_buffer_desc;

/* A run of elements in a buffer. It is a plain value, and does not keep the buffer alive. */
typedef struct shoal_view {
    shoal_buffer *buffer;
    uint64_t offset; /* In bytes. */
    uint64_t length; /* In elements. With a count, the most that the count may be. */
    shoal_type type;
    bool read_only; /* Refuse any call or kernel that would write to it. */

    /* Where the device holds the number of live elements, as a u32, or NULL. */
    shoal_buffer *count_buffer;
    uint64_t count_offset;
} shoal_view;

/* The contents are ready for every stream when this returns. */
SHOAL_API shoal_status shoal_buffer_create(shoal_device *device, const shoal_buffer_desc *desc,
                                           shoal_buffer **buffer);
SHOAL_API void shoal_buffer_destroy(shoal_buffer *buffer);

/* Creates a buffer that the device owns, and gives its view: for memory that is needed for as long
 * as the device is. shoal_device_close() destroys it, and shoal_buffer_destroy() leaves it as it
 * is. The shared device stays open, so there it lasts as long as the process. `label` and `data`
 * are as in shoal_buffer_desc, and may be NULL. */
SHOAL_API shoal_status shoal_alloc(shoal_device *device, const char *label, shoal_type type,
                                   uint64_t length, const void *data, shoal_view *view);

SHOAL_API const char *shoal_buffer_label(const shoal_buffer *buffer);

/* The whole buffer, with the type that it was created with. */
SHOAL_API shoal_view shoal_buffer_view(shoal_buffer *buffer);

/* Changes the length in stream order, keeping the contents and zeroing what is added. Views stay
 * valid as far as they fit; addresses and mapped pointers do not. No other thread may use the
 * buffer during the call. */
SHOAL_API shoal_status shoal_buffer_resize(shoal_stream *stream, shoal_buffer *buffer,
                                           uint64_t length);

/* Waits for all work that uses a host-mapped buffer, on any stream, and gives its memory. Leave
 * the memory alone from the next call that uses the buffer until you have mapped it again. */
SHOAL_API shoal_status shoal_buffer_map(shoal_buffer *buffer, void **memory);

/* The view's address on the device, to store where a kernel reads a buffer reference. Name the
 * view in shoal_launch.uses for each dispatch that follows the address. */
SHOAL_API shoal_status shoal_view_address(shoal_view view, uint64_t *address);

/* The next three make one view from another. If that cannot be done, the call that is given the
 * result fails and says why. */

/* `length` elements from element `first`, with no count. */
SHOAL_API shoal_view shoal_slice(shoal_view view, uint64_t first, uint64_t length);

/* The same bytes as elements of another type, with no count. */
SHOAL_API shoal_view shoal_cast(shoal_view view, shoal_type type);

/* The view with its live length read, on the device, from the first element of a u32 view. */
SHOAL_API shoal_view shoal_counted(shoal_view view, shoal_view count);

/* Of the calls below, only the two reads that wait take a view with a count. */

/* Queues a write of `size` bytes, at most the view's size, to the start of a view. `data` may be
 * reused at once. */
SHOAL_API shoal_status shoal_write(shoal_stream *stream, shoal_view to, const void *data,
                                   uint64_t size);

/* Waits for the stream and reads a view into `data`, which has room for all of it. Of a counted
 * view, only the live elements are read. */
SHOAL_API shoal_status shoal_read(shoal_stream *stream, shoal_view from, void *data);

/* The same, but if the stream's earlier work is still running after `timeout_ns`, it fails with
 * SHOAL_ERROR_TIMEOUT and leaves `data` alone for good. */
SHOAL_API shoal_status shoal_read_within(shoal_stream *stream, shoal_view from, void *data,
                                         uint64_t timeout_ns);

/* Queues a read of a whole view. `data` must stay valid until a later ticket of this stream is
 * done or the stream is destroyed, and holds the contents from then on. Staging memory is bounded,
 * so with tens of megabytes under way the call waits for the earlier part. */
SHOAL_API shoal_status shoal_read_async(shoal_stream *stream, shoal_view from, void *data);

/* Queues a copy of a whole view to the start of another, of the same type or untyped. The two may
 * be in one buffer, but may not overlap. */
SHOAL_API shoal_status shoal_copy(shoal_stream *stream, shoal_view to, shoal_view from);

/* Queues setting every element of a view to `value`, which has the view's type. A value of all
 * zero bits clears a view of any type. */
SHOAL_API shoal_status shoal_fill(shoal_stream *stream, shoal_view to, shoal_scalar value);

#endif
