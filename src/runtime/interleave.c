#include "runtime/interleave.h"

#include <shoal/stream.h>

static bool is_for_host(const command *next)
{
    switch (next->kind) {
    case COMMAND_TASK:
        return true;
    case COMMAND_MARK:
        return next->time != NULL;
    case COMMAND_COPY:
    case COMMAND_FILL:
        return next->ranges[0].memory->host && next->ranges[next->range_count - 1].memory->host;
    default:
        return false;
    }
}

shoal_status interleave_encode(shoal_device *device, batch *work)
{
    const command *next = work->sealed.commands, *end = next + work->sealed.count;
    for (work->stretches_used = 0;; work->stretches_used++) {
        while (next < end && is_for_host(next))
            next++;
        if (next == end)
            return SHOAL_OK;
        if (work->stretches_used == work->stretches.count &&
            !array_push(&work->stretches, (stretch){0}))
            return fail_no_memory();
        stretch *part = &work->stretches.items[work->stretches_used];
        command_list *commands = arena_copy(&work->memory, &work->sealed, sizeof *commands);
        if (!commands)
            return fail_no_memory();
        commands->commands = next;
        for (commands->count = 0; next < end && !is_for_host(next); next++)
            commands->count++;
        commands->last = (barrier){USAGE_ON_DEVICE, USAGE_HOST_READ};
        part->commands = commands;
        TRY(device->api->encode(device->handle, commands, &part->recording));
    }
}

static shoal_status run_by_turns(shoal_device *device, const batch *work, uint64_t *driver_serial)
{
    const stretch *part = work->stretches.items;
    const command *next = work->sealed.commands, *end = next + work->sealed.count;
    while (next < end) {
        if (is_for_host(next)) {
            cpu_run_command(next++, work->sealed.threads);
            continue;
        }
        TRY(device->api->submit(device->handle, part->recording, *driver_serial + 1));
        ++*driver_serial;
        next += part++->commands->count;
        bool done;
        if (next < end)
            TRY(device->api->wait(device->handle, *driver_serial, SHOAL_FOREVER, &done));
    }
    return SHOAL_OK;
}

shoal_status interleave_submit(shoal_device *device, const batch *work, uint64_t serial)
{
    TRY(queue_finish(device, serial - 1));
    uint64_t driver_serial = serial - 1 + (uint64_t)device->queue.driver_lead;
    shoal_status status = run_by_turns(device, work, &driver_serial);
    if (status == SHOAL_OK) {
        device->queue.driver_lead = (int64_t)(driver_serial - serial);
        return SHOAL_OK;
    }
    /* Part of the batch has run, so it can be neither taken back nor submitted again. */
    return SHOAL_ERROR_DEVICE_LOST;
}
