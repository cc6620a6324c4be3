/* Faults that kernels find and the next wait reports. Each command that may find one gets mapped
 * memory of its own, so reports neither race with one another nor order the commands. */
#include "runtime/buffer.h"
#include "runtime/stream.h"

typedef struct fault_site {
    shoal_status status;
    const char *what;
    const char *label;
    uint64_t limit;
} fault_site;

shoal_status stream_report_area(shoal_stream *stream, uint64_t size, epilogue check,
                                shoal_view *area)
{
    allocation *piece = NULL;
    if (!stream->rehearsing) {
        TRY(stream_temporary(stream, ZONE_HOST, size, &piece));
        memset(piece->host, 0, size);
        check.source = piece;
        check.size = size;
        TRY(stream_add_epilogue(stream, check));
    }
    return stream_view_of(stream, piece, size, area);
}

static shoal_status check_fault_word(shoal_device *device, const epilogue *self)
{
    (void)device;
    const fault_site *site = self->data;
    uint32_t found;
    memcpy(&found, self->source->host, sizeof found);
    if (found == 0)
        return SHOAL_OK;
    return fail(site->status, "on the device, %s '%s' was %" PRIu32 ", past the limit of %" PRIu64,
                site->what, site->label, found, site->limit);
}

shoal_status stream_fault_word(shoal_stream *stream, shoal_status status, const char *what,
                               const char *label, uint64_t limit, shoal_view *word)
{
    arena *memory = &stream->batch->memory;
    fault_site *site = arena_take(memory, sizeof *site);
    if (!site || !(label = arena_string(memory, label)))
        return fail_no_memory();
    *site = (fault_site){status, what, label, limit};
    TRY(stream_report_area(stream, sizeof(uint32_t), (epilogue){check_fault_word, .data = site},
                           word));
    *word = shoal_cast(*word, SHOAL_U32);
    return SHOAL_OK;
}

shoal_status stream_count_fault_word(shoal_stream *stream, shoal_view counted, shoal_view *word)
{
    return stream_fault_word(stream, SHOAL_ERROR_RANGE, "the count for a view of buffer",
                             counted.buffer->label, counted.length, word);
}
