/* Faults that kernels find and the next wait reports. Each command that may find one gets mapped
 * memory of its own, so reports neither race with one another nor order the commands. */
#include "runtime/buffer.h"
#include "runtime/stream.h"

typedef struct fault_site {
    const char *problem; /* Of an element of the view. NULL if the fault is in its count. */
    const char *label;
    uint64_t length;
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
    if (site->problem)
        return fail(SHOAL_ERROR_RANGE,
                    "on the device, element %" PRIu32 " of a view of buffer '%s' %s", found - 1,
                    site->label, site->problem);
    return fail(SHOAL_ERROR_RANGE,
                "on the device, the count for a view of buffer '%s' was %" PRIu32
                ", past the limit of %" PRIu64,
                site->label, found, site->length);
}

shoal_status stream_fault_word(shoal_stream *stream, shoal_view view, const char *problem,
                               shoal_view *word)
{
    arena *memory = &stream->batch->memory;
    fault_site *site = arena_take(memory, sizeof *site);
    const char *label = arena_string(memory, view.buffer->label);
    if (!site || !label)
        return fail_no_memory();
    *site = (fault_site){problem, label, view.length};
    TRY(stream_report_area(stream, sizeof(uint32_t), (epilogue){check_fault_word, .data = site},
                           word));
    *word = shoal_cast(*word, SHOAL_U32);
    return SHOAL_OK;
}

shoal_status stream_count_fault_word(shoal_stream *stream, shoal_view counted, shoal_view *word)
{
    return stream_fault_word(stream, counted, NULL, word);
}
