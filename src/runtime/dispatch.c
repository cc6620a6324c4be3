/* Turning a launch into commands. */
#include "runtime/buffer.h"
#include "runtime/graph.h"
#include "runtime/grid.h"
#include "runtime/report.h"
#include "runtime/stream.h"

static usage_mask usage_of(const shoal_binding *binding)
{
    if (binding->kind == SHOAL_BINDING_UNIFORM)
        return USAGE_UNIFORM;
    /* A write is ordered after earlier writes as a read is, whether or not it also reads. */
    return USAGE_STORAGE_READ | (binding->access & SHOAL_ACCESS_WRITE ? USAGE_STORAGE_WRITE : 0);
}

static shoal_status range_of_slot(shoal_stream *stream, argument_slot *slot, command_range *range)
{
    if (slot->texels)
        return image_slot_range(stream->device, slot, range);
    usage_mask usage = usage_of(slot->binding);
    if (slot->view.buffer && slot->size) {
        /* Algorithms bind a few bytes of padding, which a wrapped buffer may not have. */
        allocation *storage = slot->view.buffer->storage;
        uint64_t size = min_u64(slot->size, storage->size - slot->view.offset);
        *range = allocation_range(storage, slot->view.offset, size, usage);
        return SHOAL_OK;
    }
    allocation *piece;
    TRY(stream_temporary(stream, ZONE_UPLOAD, slot->size, &piece));
    if (slot->size)
        memcpy(piece->host, slot->bytes, slot->size);
    else
        memset(piece->host, 0, HEAP_GRANULE);
    slot->uploaded = piece;
    *range = allocation_range(piece, 0, slot->size, usage);
    return SHOAL_OK;
}

static shoal_status add_bindings(shoal_stream *stream, const arguments *given, command *dispatch)
{
    for (size_t i = 0; i < given->slot_count; i++) {
        argument_slot *slot = &given->slots[i];
        if (slot->binding->access == SHOAL_ACCESS_NONE)
            continue;
        if (slot->binding->kind != SHOAL_BINDING_PUSH) {
            TRY(range_of_slot(stream, slot, &dispatch->ranges[dispatch->range_count++]));
            continue;
        }
        dispatch->dispatch.push_size = (uint32_t)align_up(slot->size, 4);
        dispatch->dispatch.push = slot->bytes =
            arena_copy(&stream->batch->memory, slot->bytes, dispatch->dispatch.push_size);
        if (!dispatch->dispatch.push)
            return fail_no_memory();
    }
    return SHOAL_OK;
}

static shoal_status record_pieces(shoal_stream *stream, shoal_kernel *kernel, const grid *shape,
                                  dispatch_origin *origin, const char *label)
{
    const arguments *given = &origin->given;
    bool split = shape->pieces > 1;
    command dispatch = {COMMAND_DISPATCH, .label = label,
                        .dispatch = {.indirect = shape->source != GRID_FIXED,
                                     .origin = stream->diverted.live ? origin : NULL}};
    TRY(kernel_pipeline(kernel, split ? PIPELINE_SPLIT : PIPELINE_WHOLE,
                        &dispatch.dispatch.pipeline));
    size_t most_ranges = given->slot_count + given->addressed.count + 3;
    dispatch.ranges = arena_take(&stream->call_memory, most_ranges * sizeof(command_range));
    if (!dispatch.ranges)
        return fail_no_memory();

    TRY(add_bindings(stream, given, &dispatch));
    if (kernel->reports)
        TRY(report_prepare(stream, kernel, &dispatch.ranges[dispatch.range_count++]));
    command_range *built_ins = split ? &dispatch.ranges[dispatch.range_count++] : NULL;
    array_for_each (view, &given->addressed) {
        command_range *range = &dispatch.ranges[dispatch.range_count++];
        *range =
            view_range(*view, USAGE_STORAGE_READ | (view->read_only ? 0 : USAGE_STORAGE_WRITE));
        range->by_address = true;
    }
    command_range *counts = &dispatch.ranges[dispatch.range_count];
    dispatch.range_count += dispatch.dispatch.indirect;

    for (uint64_t i = 0; i < shape->pieces; i++) {
        grid_describe_piece(stream->device, shape, i, &dispatch, built_ins, counts);
        TRY(stream_record(stream, &dispatch));
    }
    return SHOAL_OK;
}

static void release_kernel(void *kernel)
{
    shoal_kernel_release(kernel);
}

static shoal_status record_launch(shoal_stream *stream, shoal_kernel *kernel,
                                  const shoal_launch *launch)
{
    if (kernel->device != stream->device)
        return fail(SHOAL_ERROR_INVALID, "it belongs to another device");

    /* A graph keeps the arguments, so that they can be changed. */
    arena *memory = stream->diverted.live ? &stream->batch->memory : &stream->call_memory;
    dispatch_origin *origin = arena_take(memory, sizeof *origin);
    if (!origin)
        return fail_no_memory();
    *origin = (dispatch_origin){kernel, .by_user = stream->depth == 1};
    grid shape;
    TRY(grid_measure(kernel, launch, &shape));
    TRY(arguments_gather(memory, kernel, launch, &origin->given));
    if (shape.pieces == 0 || stream->rehearsing)
        return SHOAL_OK;

    const char *label =
        launch->label ? arena_string(&stream->batch->memory, launch->label) : kernel->module->label;
    if (!label)
        return fail_no_memory();
    TRY(batch_adopt(stream->batch, shoal_kernel_retain(kernel), release_kernel));
    TRY(grid_prepare(stream, kernel, launch, &shape));
    return record_pieces(stream, kernel, &shape, origin, label);
}

shoal_status shoal_dispatch(shoal_stream *stream, shoal_kernel *kernel, const shoal_launch *launch)
{
    REQUIRE(kernel);
    TRY(kernel_await(kernel));
    REQUIRE_DESC(launch);
    if (launch->arg_count)
        REQUIRE(launch->args);
    if (launch->use_count)
        REQUIRE(launch->uses);
    TRY(stream_begin(stream));
    shoal_status status = record_launch(stream, kernel, launch);
    if (status != SHOAL_OK)
        (void)error_context(status, "kernel '%s'", kernel->module->label);
    return stream_end(stream, status);
}
