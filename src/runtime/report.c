#include "runtime/report.h"

#include "compile/spirv/print_format.h"
#include "runtime/buffer.h"
#include "runtime/stream.h"

#define HEADER_SIZE (REPORT_MESSAGES * sizeof(uint32_t))
#define DEFAULT_PRINT_BYTES MIB

typedef struct report_reader {
    const shoal_module *module;
    shoal_printer printer;
} report_reader;

static uint64_t most_print_bytes(const shoal_device *device)
{
    return device_limit(device, SHOAL_LIMIT_STORAGE_BYTES) - HEADER_SIZE;
}

static shoal_status set_printer(shoal_stream *stream, const shoal_printer *printer)
{
    if (printer) {
        REQUIRE_DESC(printer);
        REQUIRE(printer->print);
        if (printer->bytes > most_print_bytes(stream->device))
            return fail(SHOAL_ERROR_LIMIT,
                        "the printer asks for %" PRIu64
                        " bytes, and the device's limit is %" PRIu64,
                        printer->bytes, most_print_bytes(stream->device));
    }
    stream->printer = printer ? *printer : (shoal_printer){0};
    if (printer && !printer->bytes)
        stream->printer.bytes = min_u64(DEFAULT_PRINT_BYTES, most_print_bytes(stream->device));
    return SHOAL_OK;
}

shoal_status shoal_stream_set_printer(shoal_stream *stream, const shoal_printer *printer)
{
    TRY(stream_begin(stream));
    return stream_end(stream, set_printer(stream, printer));
}

/* An unchecked kernel can write anywhere, so nothing in the block is trusted. */
static shoal_status print_messages(const report_reader *reader, const uint32_t *words, size_t count,
                                   text *message)
{
    const shoal_reflection *reflection = &reader->module->reflection;
    for (size_t at = 0; at < count;) {
        uint32_t format = words[at++];
        message->count = 0;
        size_t taken =
            format < reflection->print_format_count
                ? format_message(message, reflection->print_formats[format], words + at, count - at)
                : SIZE_MAX;
        if (taken == SIZE_MAX)
            return fail(SHOAL_ERROR_RANGE, "the printf output of kernel '%s' was overwritten",
                        reader->module->label);
        if (message->failed)
            return fail_no_memory();
        reader->printer.print(reader->printer.user, reader->module->label, text_string(message));
        at += taken;
    }
    return SHOAL_OK;
}

static shoal_status read_report(shoal_device *device, const epilogue *self)
{
    const report_reader *reader = self->data;
    const shoal_printer *printer = &reader->printer;
    const uint32_t *words = (const uint32_t *)self->source->host;
    shoal_status status = SHOAL_OK;
    if (printer->print) {
        text message = {0};
        size_t count = min_u64(words[REPORT_WRITTEN], printer->bytes / sizeof *words);
        status = print_messages(reader, words + REPORT_MESSAGES, count, &message);
        text_free(&message);
    }
    uint64_t dropped = (uint64_t)words[REPORT_DROPPED + 1] << 32 | words[REPORT_DROPPED];
    if (dropped && printer->dropped)
        printer->dropped(printer->user, reader->module->label, dropped);

    if (!words[REPORT_LOOP_CUT])
        return status;
    return fail(SHOAL_ERROR_LIMIT,
                "the results of kernel '%s' are wrong: its loops reached this driver's limit "
                "loop_steps of %" PRIu64
                " for each invocation, and were cut short; divide the work "
                "among more invocations or dispatches, or use Mesa 25.0.5 or later",
                reader->module->label, device_limit(device, SHOAL_LIMIT_LOOP_STEPS));
}

shoal_status report_prepare(shoal_stream *stream, const shoal_kernel *kernel, command_range *range)
{
    report_reader *reader = arena_new(&stream->batch->memory, report_reader);
    if (!reader)
        return fail_no_memory();
    reader->module = kernel->module;
    if (kernel->module->reflection.print_format_count)
        reader->printer = stream->printer;
    uint64_t size = HEADER_SIZE + reader->printer.bytes / sizeof(uint32_t) * sizeof(uint32_t);
    shoal_view area;
    TRY(stream_report_area(stream, size, (epilogue){read_report, .data = reader}, &area));
    *range = view_range(area, USAGE_STORAGE_READ | USAGE_STORAGE_WRITE);
    return SHOAL_OK;
}
