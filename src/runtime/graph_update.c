/* Changing a recorded graph's values and buffers. */
#include "runtime/graph.h"

#include "runtime/buffer.h"

static void note_changed(shoal_graph *graph, argument_slot *slot)
{
    slot->is_changed = graph->values_changed = true;
    graph_role *role = slot->uploaded ? graph_role_of(graph, slot->uploaded) : NULL;
    if (role)
        role->values = slot;
    graph->state_is_stale = true;
}

/* The user's dispatches that have the label, or with NULL all of them. */
static dispatch_list labelled(const shoal_graph *graph, const char *label)
{
    const dispatch_list *found =
        label ? map_find(&graph->by_label, label, strlen(label)) : &graph->by_user;
    return found ? *found : (dispatch_list){0};
}

/* Gives the origin of one of those if shoal_graph_set() is meant for it. */
static dispatch_origin *chosen_origin(const command *next, const char *label, const shoal_arg *arg)
{
    dispatch_origin *origin = next->dispatch.origin;
    return label || arguments_name_exists(origin->kernel, arg) ? origin : NULL;
}

static shoal_status fail_none_chosen(const char *label, const shoal_arg *arg)
{
    if (label)
        return fail(SHOAL_ERROR_INVALID, "no dispatch of the graph has the label '%s'", label);
    return fail(SHOAL_ERROR_INVALID, "no dispatch of the graph has a parameter '%s'",
                arg->name ? arg->name : "at that binding");
}

/* Checks the change against each chosen dispatch, and makes it too if `apply` is set. */
static shoal_status set_in_each(shoal_graph *graph, const char *label, const shoal_arg *arg,
                                bool apply)
{
    size_t chosen = 0;
    dispatch_list candidates = labelled(graph, label);
    array_for_each (next, &candidates) {
        dispatch_origin *origin = chosen_origin(*next, label, arg);
        if (!origin)
            continue;
        argument_slot *slot;
        TRY(error_context(arguments_update(origin->kernel, &origin->given, arg, apply, &slot),
                          "dispatch '%s'", (*next)->label));
        if (apply)
            note_changed(graph, slot);
        chosen++;
    }
    return chosen ? SHOAL_OK : fail_none_chosen(label, arg);
}

shoal_status shoal_graph_find(const shoal_graph *graph, const char *label, const char *name,
                              shoal_parameter *parameter)
{
    REQUIRE(graph);
    shoal_arg arg = {name};
    REQUIRE(name);
    dispatch_list candidates = labelled(graph, label);
    array_for_each (next, &candidates) {
        dispatch_origin *origin = chosen_origin(*next, label, &arg);
        if (origin)
            return shoal_reflection_find(&origin->kernel->module->reflection, name, parameter);
    }
    return fail_none_chosen(label, &arg);
}

shoal_status shoal_graph_set(shoal_graph *graph, const char *label, shoal_arg arg)
{
    REQUIRE(graph);
    TRY(set_in_each(graph, label, &arg, false));
    return set_in_each(graph, label, &arg, true);
}

static void recast(shoal_graph *graph, graph_role *role, allocation *piece)
{
    if (!role)
        return;
    if (role->current != role->recorded)
        allocation_release(role->current);
    role->current = piece == role->recorded ? piece : allocation_retain(piece);
    /* The role was taken out of the map, so there is room to put it back. */
    (void)map_put(&graph->role_now, &role->current, sizeof(allocation *), role);
    array_for_each (given, &role->addresses) {
        uint64_t address = piece->memory->address + piece->offset + given->offset;
        memcpy(given->slot->bytes + given->place, &address, sizeof address);
        note_changed(graph, given->slot);
    }
    graph->state_is_stale = true;
}

shoal_status shoal_graph_swap(shoal_graph *graph, shoal_buffer *a, shoal_buffer *b)
{
    REQUIRE(graph);
    TRY(view_check(graph->device, shoal_buffer_view(a), VIEW_READ, "`a`"));
    TRY(view_check(graph->device, shoal_buffer_view(b), VIEW_READ, "`b`"));
    if (a->size != b->size || a->type != b->type)
        return fail(SHOAL_ERROR_INVALID,
                    "cannot swap buffer '%s' (%" PRIu64 " bytes of %s) with '%s' (%" PRIu64
                    " of %s)",
                    a->label, a->size, shoal_type_name(a->type), b->label, b->size,
                    shoal_type_name(b->type));

    const shoal_buffer *buffers[] = {a, b};
    graph_role *roles[2];
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        roles[i] = map_find(&graph->role_now, &buffers[i]->storage, sizeof(allocation *));
        if (roles[i] && roles[i]->is_pinned)
            return fail(SHOAL_ERROR_INVALID,
                        "cannot swap buffer '%s': a kernel reaches it through a stored address",
                        buffers[i]->label);
    }
    if (!roles[0] && !roles[1])
        return fail(SHOAL_ERROR_INVALID, "the graph uses neither buffer '%s' nor '%s'", a->label,
                    b->label);
    if (a == b)
        return SHOAL_OK;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        map_remove(&graph->role_now, &buffers[i]->storage, sizeof(allocation *));
    recast(graph, roles[0], b->storage);
    recast(graph, roles[1], a->storage);
    return SHOAL_OK;
}
