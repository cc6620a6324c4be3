/* The way between the host's memory and the device's, which buffers and images share. */
#ifndef SHOAL_RUNTIME_TRANSFER_H
#define SHOAL_RUNTIME_TRANSFER_H

#include "runtime/stream.h"

typedef struct host_copy {
    uint8_t *to;
    const uint8_t *from; /* NULL for zeros. */
    uint64_t size;       /* Without padding. */
    uint64_t row_bytes;
    uint64_t to_pitch;
    uint64_t from_pitch;
} host_copy;

/* Uses the device's workers if it is large. */
void copy_rows_on_host(shoal_device *device, host_copy copy);
void copy_on_host(shoal_device *device, void *to, const void *from, uint64_t size);

/* The view's memory, if it is mapped and neither a batch nor the application may be using it. A
 * graph needs a command in any case, and gets NULL. */
uint8_t *idle_memory(const shoal_stream *stream, shoal_view view);

shoal_status record_copy(shoal_stream *stream, allocation *to, uint64_t to_offset, allocation *from,
                         uint64_t from_offset, uint64_t size);
/* `offset` and `size` are multiples of 4. */
shoal_status record_fill(shoal_stream *stream, allocation *to, uint64_t offset, uint64_t size,
                         uint32_t word);
shoal_status record_upload(shoal_stream *stream, allocation *to, uint64_t offset,
                           const uint8_t *data, uint64_t size);

/* Puts `size` bytes at `to`: those that `data` gives for a view from its byte `first` on. */
typedef void upload_source(shoal_device *device, void *to, const void *data, uint64_t first,
                           uint64_t size);

/* Writes to the start of a checked view, inside a bracket. */
shoal_status write_from(shoal_stream *stream, shoal_view to, upload_source *source,
                        const void *data, uint64_t size);

/* How much of a transfer to stage at a time: at least 1 MiB. */
uint64_t piece_size_for(uint64_t size);

typedef struct transfer_piece {
    uint64_t first; /* In bytes from the start of the transfer. */
    uint64_t size;
} transfer_piece;

/* What to stage next of the `size` bytes at `offset` in a buffer, once `done` of them have gone. */
transfer_piece next_piece(uint64_t offset, uint64_t size, uint64_t done);

/* Mapped memory that the current batch holds, for `size` bytes of a transfer of `whole`, from
 * `small_zone` if that is small. It may submit, and wait for earlier pieces to leave room in the
 * bounded staging memory. */
shoal_status take_staging(shoal_stream *stream, heap_zone small_zone, uint64_t whole, uint64_t size,
                          allocation **piece);

/* Gives the status of queuing a read. After a failure the caller is free to let go of its memory,
 * so this then waits until no piece is under way. */
shoal_status end_download(shoal_stream *stream, shoal_status status);

#endif
