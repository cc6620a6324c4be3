/* Replaying a graph. */
#include "runtime/graph.h"

#include "runtime/buffer.h"

/* Copying this many commands into the stream's batch costs less than a submission of their own. */
enum { MOST_INLINED = 8 };

static shoal_status cast_role(shoal_stream *stream, graph_role *role)
{
    role->in_copy = role->current;
    if (role->values) {
        TRY(stream_temporary(stream, ZONE_UPLOAD, role->values->size, &role->in_copy));
        memcpy(role->in_copy->host, role->values->bytes, role->values->size);
    } else if (role->is_report) {
        TRY(stream_temporary(stream, ZONE_HOST, role->recorded->size, &role->in_copy));
        memset(role->in_copy->host, 0, role->recorded->size);
    }
    return SHOAL_OK;
}

static shoal_status copy_command(shoal_stream *stream, const shoal_graph *graph, command next)
{
    size_t size = next.range_count * sizeof *next.ranges;
    if (!(next.ranges = arena_copy(&stream->call_memory, next.ranges, size)))
        return fail_no_memory();
    for (command_range *range = next.ranges; range < next.ranges + next.range_count; range++) {
        allocation *piece = range->owner ? graph_role_of(graph, range->owner)->in_copy : NULL;
        if (piece != range->owner) {
            range->offset += piece->offset - range->owner->offset;
            range->memory = piece->memory;
            range->owner = piece;
            /* A wrapped buffer that was swapped in has no padding, and may have no address. */
            range->size = min_u64(range->size, piece->offset + piece->size - range->offset);
            if (range->by_address && !piece->memory->address)
                return fail(SHOAL_ERROR_INVALID, "buffer '%s' was not created with an address",
                            piece->label);
        }
    }
    next.barrier = (barrier){0};
    if (next.kind == COMMAND_DISPATCH) {
        next.dispatch.origin = NULL;
        next.dispatch.push =
            arena_copy(&stream->batch->memory, next.dispatch.push, next.dispatch.push_size);
        if (!next.dispatch.push)
            return fail_no_memory();
    }
    return stream_record(stream, &next);
}

shoal_status graph_copy_into(shoal_stream *stream, shoal_graph *graph)
{
    array_for_each (role, &graph->roles)
        TRY(cast_role(stream, *role));
    array_for_each (next, &graph->recording->commands)
        TRY(copy_command(stream, graph, *next));
    array_for_each (recorded, &graph->recording->epilogues) {
        epilogue step = *recorded;
        step.source = graph_role_of(graph, step.source)->in_copy;
        TRY(stream_add_epilogue(stream, step));
    }
    return SHOAL_OK;
}

static shoal_status refresh_state(shoal_graph *graph)
{
    text *state = &graph->state;
    *state = (text){state->items, 0, state->capacity};
    array_for_each (role, &graph->roles)
        text_append(state, &(*role)->current, sizeof(allocation *));
    for (size_t i = 0; graph->values_changed && i < graph->recording->commands.count; i++) {
        const command *next = &graph->recording->commands.items[i];
        const dispatch_origin *origin =
            next->kind == COMMAND_DISPATCH ? next->dispatch.origin : NULL;
        for (size_t j = 0; origin && j < origin->given.slot_count; j++)
            if (origin->given.slots[j].is_changed)
                text_append(state, origin->given.slots[j].bytes, origin->given.slots[j].size);
    }
    graph->state_is_stale = state->failed;
    return state->failed ? fail_no_memory() : SHOAL_OK;
}

static bool is_current(const shoal_graph *graph, const graph_variant *variant)
{
    return variant->is_encoded && variant->copy->sealed.shared == graph->device->shared &&
           variant->state.count == graph->state.count &&
           memcmp(text_string(&variant->state), text_string(&graph->state), graph->state.count) ==
               0;
}

static shoal_status encode_variant(shoal_stream *stream, shoal_graph *graph, graph_variant *variant)
{
    variant->is_encoded = false;
    variant->state = (text){variant->state.items, 0, variant->state.capacity};
    text_append(&variant->state, graph->state.items, graph->state.count);
    if (variant->state.failed || (!variant->copy && !(variant->copy = calloc(1, sizeof(batch)))))
        return fail_no_memory();

    batch_clear(variant->copy);
    stream_divert(stream, variant->copy);
    shoal_status status = graph_copy_into(stream, graph);
    stream_restore(stream);
    TRY(status);
    variant->copy->is_reusable = true;
    TRY(queue_encode(stream->device, variant->copy, true));
    variant->is_encoded = true;
    return SHOAL_OK;
}

/* A variant may be queued many times over, unless kernels report to the host through its memory. */
static shoal_status ready_variant(shoal_stream *stream, shoal_graph *graph, graph_variant **result)
{
    if (graph->state_is_stale)
        TRY(refresh_state(graph));
    shoal_device *device = stream->device;
    bool exclusive = graph->recording->epilogues.count > 0;
    graph_variant *chosen = graph->variants;
    for (graph_variant *variant = chosen; variant < graph->variants + GRAPH_VARIANTS; variant++) {
        if (is_current(graph, variant) &&
            (!exclusive || variant->last_use <= device->queue.retired)) {
            chosen = variant;
            break;
        }
        if (variant->last_use < chosen->last_use)
            chosen = variant;
    }
    *result = chosen;

    bool current = is_current(graph, chosen);
    if (exclusive || !current)
        TRY(queue_finish(device, chosen->last_use));
    if (!current)
        return encode_variant(stream, graph, chosen);
    array_for_each (step, &chosen->copy->epilogues)
        memset(step->source->host, 0, step->size);
    return SHOAL_OK;
}

static shoal_status submit_variant(shoal_stream *stream, shoal_graph *graph)
{
    graph_variant *variant;
    TRY(stream_flush(stream));
    TRY(ready_variant(stream, graph, &variant));
    TRY(graph_hold(stream, graph));
    stream->batch->replayed = variant->copy;
    shoal_status status = stream_flush(stream);
    stream->batch->replayed = NULL;
    TRY(status);
    variant->last_use = stream->serial;
    stream->stats.dispatches += graph->dispatches;
    return SHOAL_OK;
}

shoal_status graph_check_buffers(const shoal_graph *graph)
{
    if (graph->recording->has_tasks && graph->device->shared)
        return fail(SHOAL_ERROR_INVALID,
                    "the graph's algorithms run on the host, and the device's handles have since "
                    "been given out, so it must be recorded again");
    array_for_each (role, &graph->roles)
        if (atomic_load_explicit(&(*role)->current->is_superseded, memory_order_relaxed))
            return fail(SHOAL_ERROR_INVALID,
                        "a buffer of the graph has been resized, so it must be recorded again");
    return SHOAL_OK;
}

static shoal_status replay(shoal_stream *stream, shoal_graph *graph)
{
    if (graph->device != stream->device)
        return fail(SHOAL_ERROR_INVALID, "the graph belongs to another device");
    TRY(graph_check_buffers(graph));
    if (stream->rehearsing)
        return SHOAL_OK;

    /* The profiler times commands as they are recorded, and a graph takes in another's likewise. */
    if (graph->recording->commands.count > MOST_INLINED && !stream->profiling &&
        !stream->diverted.live)
        return submit_variant(stream, graph);
    TRY(graph_hold(stream, graph));
    return graph_copy_into(stream, graph);
}

shoal_status shoal_graph_replay(shoal_stream *stream, shoal_graph *graph)
{
    REQUIRE(graph);
    TRY(stream_begin(stream));
    return stream_end(stream, replay(stream, graph));
}
