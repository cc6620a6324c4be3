/* Recording a graph. */
#include "runtime/graph.h"

static void graph_free(shoal_graph *graph)
{
    shoal_device *device = graph->device;
    for (graph_variant *variant = graph->variants; variant < graph->variants + GRAPH_VARIANTS;
         variant++) {
        batch_free(variant->copy, device);
        text_free(&variant->state);
    }
    array_for_each (role, &graph->roles)
        if ((*role)->current != (*role)->recorded)
            allocation_release((*role)->current);
    batch_free(graph->recording, device);
    text_free(&graph->state);
    free(graph);
    device_release(device);
}

static void graph_release(void *object)
{
    shoal_graph *graph = object;
    if (--graph->references == 0)
        graph_free(graph);
}

void shoal_graph_destroy(shoal_graph *graph)
{
    if (graph)
        graph_release(graph);
}

shoal_status graph_hold(shoal_stream *stream, shoal_graph *graph)
{
    graph->references++;
    return batch_adopt(stream->batch, graph, graph_release);
}

static shoal_status begin_recording(shoal_stream *stream)
{
    TRY(stream_check_live(stream, "begin a graph"));
    TRY(stream_flush(stream));
    batch *recording = calloc(1, sizeof *recording);
    if (!recording)
        return fail_no_memory();
    stream_divert(stream, recording);
    return SHOAL_OK;
}

shoal_status shoal_graph_begin(shoal_stream *stream)
{
    TRY(stream_begin(stream));
    return stream_end(stream, begin_recording(stream));
}

static graph_role *find_or_add_role(shoal_graph *graph, allocation *piece)
{
    arena *memory = &graph->recording->memory;
    graph_role *role = graph_role_of(graph, piece);
    if (role)
        return role;
    if (!(role = arena_new(memory, graph_role)))
        return NULL;
    role->recorded = role->current = piece;
    return array_push_in(memory, &graph->roles, role) &&
                   map_put(&graph->role_of, &role->recorded, sizeof(allocation *), role) &&
                   map_put(&graph->role_now, &role->current, sizeof(allocation *), role)
               ? role
               : NULL;
}

/* Finds where a dispatch was given the address of a range that it reaches by address. */
static bool index_addresses(shoal_graph *graph, const dispatch_origin *origin, graph_role *role,
                            const command_range *range)
{
    uint64_t address = range->memory->address + range->offset;
    size_t before = role->addresses.count;
    for (size_t i = 0; origin && i < origin->given.slot_count; i++) {
        argument_slot *slot = &origin->given.slots[i];
        for (uint64_t at = 0; slot->bytes && at + sizeof address <= slot->size;
             at += sizeof address) {
            graph_address found = {range->offset - role->recorded->offset, slot, at};
            if (memcmp(slot->bytes + at, &address, sizeof address) == 0 &&
                !array_push_in(&graph->recording->memory, &role->addresses, found))
                return false;
        }
    }
    role->is_pinned |= role->addresses.count == before;
    return true;
}

static bool index_dispatch(shoal_graph *graph, const command *next)
{
    if (next->kind != COMMAND_DISPATCH || !next->dispatch.origin || !next->dispatch.origin->by_user)
        return true;
    arena *memory = &graph->recording->memory;
    size_t length = strlen(next->label);
    dispatch_list *alike = map_find(&graph->by_label, next->label, length);
    if (!alike && (!(alike = arena_new(memory, dispatch_list)) ||
                   !map_put(&graph->by_label, next->label, length, alike)))
        return false;
    return array_push_in(memory, alike, next) && array_push_in(memory, &graph->by_user, next);
}

static shoal_status index_recording(shoal_graph *graph)
{
    graph->role_of.memory = graph->role_now.memory = graph->by_label.memory =
        &graph->recording->memory;
    array_for_each (next, &graph->recording->commands) {
        graph->dispatches += command_computes(next);
        if (!index_dispatch(graph, next))
            return fail_no_memory();
        for (const command_range *range = next->ranges; range < next->ranges + next->range_count;
             range++) {
            if (!range->owner)
                continue;
            graph_role *role = find_or_add_role(graph, range->owner);
            if (!role ||
                (range->by_address && !index_addresses(graph, next->dispatch.origin, role, range)))
                return fail_no_memory();
        }
    }
    array_for_each (step, &graph->recording->epilogues) {
        graph_role *role = find_or_add_role(graph, (allocation *)step->source);
        if (!role)
            return fail_no_memory();
        role->is_report = true;
    }
    return SHOAL_OK;
}

static shoal_status end_recording(shoal_stream *stream, shoal_graph **result)
{
    if (!stream->diverted.live)
        return fail(SHOAL_ERROR_INVALID, "stream '%s' is not recording a graph", stream->label);
    bool balanced = stream->scopes.depth == stream->diverted.scope_depth;
    batch *recording = stream_restore(stream);
    shoal_graph *graph = result && balanced ? malloc(sizeof *graph) : NULL;
    if (!graph) {
        batch_free(recording, stream->device);
        if (!result)
            return SHOAL_OK;
        return balanced
                   ? fail_no_memory()
                   : fail(SHOAL_ERROR_INVALID, "a scope that began in the graph has not ended");
    }

    *graph = (shoal_graph){.references = 1,
                           .device = device_retain(stream->device),
                           .recording = recording,
                           .state_is_stale = true};
    shoal_status status = index_recording(graph);
    if (status == SHOAL_OK)
        *result = graph;
    else
        graph_free(graph);
    return status;
}

shoal_status shoal_graph_end(shoal_stream *stream, shoal_graph **graph)
{
    if (graph)
        *graph = NULL;
    TRY(stream_begin_anywhere(stream));
    return stream_end(stream, end_recording(stream, graph));
}
