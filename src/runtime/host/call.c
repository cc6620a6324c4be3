#include "runtime/host/call.h"

#include "base/clock.h"
#include "runtime/host/costs.h"
#include "runtime/host/session.h"

shoal_buffer host_memory = {.size = UINT64_MAX, .owned = true, .label = "host memory"};

/* They have no device, which is how they are known. */
static shoal_stream host_streams[SHOAL_PLACE_DEVICE + 1];

static _Thread_local shoal_place last_place;

shoal_view shoal_array(shoal_type type, const void *data, uint64_t length)
{
    return (shoal_view){&host_memory, (uintptr_t)data, length, type};
}

shoal_stream *shoal_host_stream(shoal_place place)
{
    return (size_t)place < COUNT_OF(host_streams) ? &host_streams[place] : NULL;
}

shoal_place shoal_last_place(void)
{
    return last_place;
}

static shoal_status check_memory(shoal_view part)
{
    if (part.buffer != &host_memory)
        return fail(SHOAL_ERROR_INVALID, "a host stream takes only views from shoal_array()");
    if (part.length && !part.offset)
        return fail(SHOAL_ERROR_INVALID, "the array is NULL");
    return SHOAL_OK;
}

shoal_status array_check(shoal_view array, const char *name)
{
    shoal_status status = check_memory(array);
    if (status == SHOAL_OK && array.count_buffer)
        status = check_memory(view_count(array));
    return status == SHOAL_OK ? view_check(NULL, array, VIEW_MAY_BE_COUNTED, name)
                              : error_context(status, "%s", name);
}

static shoal_status run_in_session(session *on, host_call *call, uint64_t bytes)
{
    if (call->prepare)
        TRY(call->prepare(call, on->device));
    bool measured = bytes >= LEAST_MEASURED && !call->prefers_device && !call->needs_driver;
    uint64_t start = measured ? clock_now() : 0;
    TRY(on->place == SHOAL_PLACE_CPU ? session_run_in_place(on, call)
                                     : session_run_staged(on, call));
    if (measured)
        costs_record(call->kind, bytes, on->place, clock_now() - start);
    last_place = on->place;
    return SHOAL_OK;
}

/* `wants_gpu` passes over a software device. In any case the CPU needs no copies. */
static shoal_status attempt(shoal_place place, bool wants_gpu, host_call *call, uint64_t bytes)
{
    session *on;
    TRY(session_take(place, &on));
    if (place == SHOAL_PLACE_DEVICE && on->device->info.kind == SHOAL_DEVICE_SOFTWARE) {
        costs_rule_out_device();
        if (wants_gpu || device_is_cpu(on->device)) {
            session_return(on);
            TRY(session_take(SHOAL_PLACE_CPU, &on));
        }
    }
    shoal_status status = run_in_session(on, call, bytes);
    if (status == SHOAL_OK)
        session_return(on);
    else
        session_destroy(on);
    return status;
}

static bool is_the_devices_fault(shoal_status status)
{
    return status == SHOAL_ERROR_DEVICE_LOST || status == SHOAL_ERROR_DEVICE_MEMORY ||
           status == SHOAL_ERROR_DRIVER || status == SHOAL_ERROR_NO_DEVICE ||
           status == SHOAL_ERROR_LIMIT || status == SHOAL_ERROR_UNSUPPORTED;
}

shoal_status host_call_run(const shoal_stream *stream, host_call *call)
{
    uint64_t bytes = 0;
    for (host_array *array = call->arrays; array < call->arrays + call->array_count; array++) {
        array->given = *array->member;
        TRY(array_check(array->given, array->name));
        bytes = add_sizes(bytes, view_size(array->given));
    }
    shoal_place place = (shoal_place)(stream - host_streams);
    if (place != SHOAL_PLACE_BEST)
        return attempt(place, false, call, bytes);

    bool by_cost = !call->needs_driver && !call->prefers_device;
    place = by_cost ? costs_choose(call->kind, bytes) : SHOAL_PLACE_DEVICE;
    shoal_status status = attempt(place, by_cost, call, bytes);
    if (place == SHOAL_PLACE_CPU || status == SHOAL_OK)
        return status;
    if (by_cost)
        costs_forget_device(call->kind, bytes);
    if (call->needs_driver || call->overwrote || !is_the_devices_fault(status))
        return status;
    return attempt(SHOAL_PLACE_CPU, false, call, bytes);
}
