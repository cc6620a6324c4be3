/* Recording a graph into an application's command buffer. */
#include "backend/vulkan_interop.h"
#include "runtime/foreign.h"
#include "runtime/graph.h"

/* A copy of the graph that is never submitted, and holds all that the commands use. */
struct shoal_vk_token {
    shoal_device *device;
    batch *copy;
};

/* The setup stream lends its bracket. It is never profiled, and must be submitted in any case. */
static shoal_status copy_graph(shoal_stream *setup, shoal_graph *graph, batch *copy)
{
    TRY(stream_flush(setup));
    stream_divert(setup, copy);
    shoal_status status = graph_hold(setup, graph);
    if (status == SHOAL_OK)
        status = graph_copy_into(setup, graph);
    stream_restore(setup);
    return status;
}

static shoal_status record(shoal_graph *graph, VkCommandBuffer commands, batch *copy)
{
    shoal_device *device = graph->device;
    shoal_stream *setup = device->setup_stream;
    TRY(stream_begin(setup));
    TRY(stream_end(setup, copy_graph(setup, graph, copy)));
    if (copy->commands.count == 0)
        return SHOAL_OK;
    array_for_each (role, &graph->roles)
        (*role)->current->shared = true;
    return queue_note(device, vk_encode_into(device->handle, batch_seal(copy, false, true),
                                             commands, &copy->recording));
}

shoal_status shoal_vk_graph_record(shoal_graph *graph, VkCommandBuffer commands,
                                   shoal_vk_token **result)
{
    REQUIRE(result);
    *result = NULL;
    REQUIRE(graph);
    REQUIRE(commands);
    shoal_device *device = graph->device;
    TRY(device_share(device, SHOAL_BACKEND_VULKAN));
    TRY(graph_check_buffers(graph));

    shoal_vk_token *token = malloc(sizeof *token);
    batch *copy = calloc(1, sizeof *copy);
    shoal_status status = token && copy ? record(graph, commands, copy) : fail_no_memory();
    if (status != SHOAL_OK) {
        batch_free(copy, device);
        free(token);
        return status;
    }
    *token = (shoal_vk_token){device_retain(device), copy};
    *result = token;
    return SHOAL_OK;
}

shoal_status shoal_vk_token_release(shoal_vk_token *token)
{
    if (!token)
        return SHOAL_OK;
    shoal_device *device = token->device;
    saved_error first = {0};
    array_for_each (step, &token->copy->epilogues) {
        shoal_status status = step->run(device, step);
        if (status != SHOAL_OK && first.status == SHOAL_OK)
            first = error_save(status);
    }
    batch_free(token->copy, device);
    free(token);
    device_release(device);
    shoal_status status = error_raise(&first);
    error_discard(&first);
    return status;
}
