/* Submitting a stream and waiting for it. */
#include "runtime/stream.h"

shoal_status shoal_submit(shoal_stream *stream, shoal_ticket *ticket)
{
    TRY(stream_begin(stream));
    shoal_status status = stream_flush(stream);
    if (status == SHOAL_OK && ticket)
        *ticket = (shoal_ticket){stream, stream->serial};
    return stream_end(stream, status);
}

shoal_status fail_still_running(const shoal_stream *stream, uint64_t timeout_ns)
{
    return fail(SHOAL_ERROR_TIMEOUT, "stream '%s' is still running after %" PRIu64 " ns",
                stream->label, timeout_ns);
}

static shoal_status ticket_check(shoal_ticket ticket)
{
    if (!ticket.stream || stream_is_host(ticket.stream) ||
        ticket.serial > ticket.stream->device->queue.submitted)
        return fail(SHOAL_ERROR_INVALID, "the ticket did not come from shoal_submit()");
    return SHOAL_OK;
}

static shoal_status ticket_await(shoal_ticket ticket, uint64_t timeout_ns, bool *done)
{
    TRY(ticket_check(ticket));
    TRY(queue_wait(ticket.stream->device, ticket.serial, timeout_ns, done));
    return *done ? queue_take_fault(ticket.stream) : SHOAL_OK;
}

shoal_status shoal_ticket_wait(shoal_ticket ticket, uint64_t timeout_ns)
{
    bool done;
    TRY(ticket_await(ticket, timeout_ns, &done));
    return done ? SHOAL_OK : fail_still_running(ticket.stream, timeout_ns);
}

shoal_status shoal_ticket_poll(shoal_ticket ticket, bool *done)
{
    REQUIRE(done);
    *done = false;
    return ticket_await(ticket, 0, done);
}

shoal_status shoal_stream_after(shoal_stream *stream, shoal_ticket ticket)
{
    REQUIRE(stream);
    TRY(ticket_check(ticket));
    if (ticket.stream->device != stream->device)
        TRY(queue_finish(ticket.stream->device, ticket.serial));

    /* The ticket's work is in the queue already, ahead of whatever this stream submits. */
    TRY(stream_begin(stream));
    if (ticket.stream->device == stream->device)
        stream->serial = max_u64(stream->serial, ticket.serial);
    return stream_end(stream, SHOAL_OK);
}

shoal_status shoal_finish(shoal_stream *stream)
{
    shoal_ticket ticket = {0};
    TRY(shoal_submit(stream, &ticket));
    return shoal_ticket_wait(ticket, SHOAL_FOREVER);
}
