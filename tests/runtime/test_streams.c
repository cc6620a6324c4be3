#include "support/allocations.h"
#include "support/device.h"

#include "kernels.h"
#include "runtime/stream.h"

#include <pthread.h>

/* to[i] += from[0], with no qualifier to tell that `from` is only read. */
static const char accumulate_source[] = "#version 450\n"
                                        "layout(local_size_x = 1) in;\n"
                                        "layout(binding = 0) buffer To { uint to[]; };\n"
                                        "layout(binding = 1) buffer From { uint from[]; };\n"
                                        "void main() { to[gl_GlobalInvocationID.x] += from[0]; }\n";

static void accumulate(shoal_view to, shoal_view from)
{
    assert_ok(shoal_dispatch(
        queue, make_twinned(accumulate_source, (shoal_twin){add_in_c, {"to", "from"}}),
        &(shoal_launch){.over = to,
                        SHOAL_ARGS(shoal_arg_view("to", to), shoal_arg_view("from", from))}));
}

static uint64_t barriers(void)
{
    return shoal_stream_get_stats(queue).barriers;
}

TEST(dependent_dispatches_run_in_order)
{
    shoal_view data = U32S(0, 0, 0);
    shoal_kernel *kernel = make_add();
    uint64_t before = barriers();
    for (int i = 0; i < 3; i++)
        assert_ok(add(queue, kernel, data, 1));
    assert_int_equal(barriers() - before, 2);
    assert_u32s(data, 3, 3, 3);
}

TEST(every_kind_of_hazard_gets_a_barrier)
{
    shoal_view a = U32S(1);
    shoal_view b = U32S(0);
    shoal_view c = U32S(0);
    uint64_t before = barriers();
    accumulate(b, a);
    assert_ok(shoal_fill(queue, a, shoal_u32(5))); /* Write after read. */
    assert_ok(shoal_copy(queue, a, U32S(7)));      /* Write after write. */
    accumulate(b, a);                              /* Dispatch after copy. */
    assert_ok(shoal_copy(queue, c, b));            /* Copy after dispatch. */
    assert_int_equal(barriers() - before, 4);
    assert_u32s(c, 8);
}

TEST(writes_keep_their_place_within_a_batch)
{
    shoal_view k = U32S(0);
    shoal_view total = U32S(0);
    assert_ok(shoal_write(queue, k, (uint32_t[]){1}, 4));
    accumulate(total, k);
    assert_ok(shoal_write(queue, k, (uint32_t[]){10}, 4));
    accumulate(total, k);
    assert_u32s(total, 11);
}

TEST(independent_dispatches_get_no_barrier)
{
    enum { PARTS = 6, STRIDE = 128 };
    shoal_view shared = U32S(3);
    shoal_view all = make_view(SHOAL_U32, (uint64_t)PARTS * STRIDE, NULL);
    uint64_t before = barriers();
    for (size_t i = 0; i < PARTS; i++)
        accumulate(shoal_slice(all, i * STRIDE, 1), shared);
    assert_int_equal(barriers() - before, 0);

    /* Disjoint ranges of one buffer as input and output, where the input was written long ago. */
    accumulate(shoal_slice(all, 64, 1), shoal_slice(all, (uint64_t)5 * STRIDE, 1));
    assert_int_equal(barriers() - before, 1);
    const uint32_t *values = read_view(all);
    for (size_t i = 0; i < all.length; i++)
        assert_int_equal(values[i], i % STRIDE == 0 || i == 64 ? 3 : 0);
}

TEST(submission_is_batched)
{
    shoal_view data = U32S(0);
    shoal_kernel *kernel = make_add();
    shoal_stream_stats before = shoal_stream_get_stats(queue);
    for (int i = 0; i < 3000; i++)
        assert_ok(add(queue, kernel, data, 1));
    shoal_stream_stats after = shoal_stream_get_stats(queue);
    assert_int_equal(after.dispatches - before.dispatches, 3000);
    assert_in_range(after.submissions - before.submissions, 1, 100);
    assert_u32s(data, 3000);
}

TEST(a_steady_loop_allocates_nothing)
{
    shoal_kernel *kernel = make_twinned("#version 450\nlayout(local_size_x = 1) in;\n"
                                        "layout(binding = 0) buffer Data { uint data[]; };\n"
                                        "layout(binding = 1) uniform Block { uint k; };\n"
                                        "void main() { data[0] += k; }",
                                        (shoal_twin){add_in_c, {"data", "k"}});
    shoal_view data = U32S(0);
    uint64_t made = 0;
    for (uint32_t round = 1, total; round <= 60; round++) {
        if (round == 40)
            made = allocations_made() + shoal_device_memory(gpu).allocations;
        for (int i = 0; i < 40; i++)
            assert_ok(add(queue, kernel, data, 1));
        assert_ok(shoal_read(queue, data, &total));
        assert_int_equal(total, 40 * round);
    }
    assert_true(made > 0);
    assert_int_equal(allocations_made() + shoal_device_memory(gpu).allocations, made);
}

TEST(endless_dispatches_leave_memory_flat)
{
    uint32_t dispatches = (uint32_t)setting("SHOAL_TEST_DISPATCHES", 8000);
    shoal_kernel *kernel = make_add();
    shoal_view data = U32S(0);
    size_t settled = 0;
    for (uint32_t i = 0; i < dispatches; i++) {
        assert_ok(add(queue, kernel, data, 1));
        settled = i == 5000 ? heap_in_use() + shoal_device_memory(gpu).held : settled;
    }
    assert_u32s(data, dispatches);
    assert_in_range(heap_in_use() + shoal_device_memory(gpu).held, 0, settled + (4 << 20));
}

TEST(a_ticket_orders_another_stream)
{
    shoal_view data = U32S(1);
    shoal_view copy = U32S(0);
    shoal_stream *other;
    shoal_ticket ticket;
    assert_ok(shoal_stream_create(gpu, &(shoal_stream_desc){"other"}, &other));
    assert_ptr_equal(shoal_stream_device(other), gpu);
    assert_ok(add(other, make_add(), data, 4));
    assert_ok(shoal_submit(other, &ticket));
    assert_ok(shoal_stream_after(queue, ticket));
    assert_ok(shoal_copy(queue, copy, data));
    assert_u32s(copy, 5);

    bool done;
    assert_ok(shoal_ticket_poll(ticket, &done));
    assert_true(done);
    ticket.serial += 1000;
    assert_refused(SHOAL_ERROR_INVALID, "ticket", shoal_ticket_wait(ticket, 0));
    shoal_stream_destroy(other);
}

TEST(objects_may_be_destroyed_while_work_uses_them)
{
    shoal_buffer *buffer;
    shoal_kernel *kernel;
    shoal_view result = U32S(0);
    assert_ok(
        shoal_buffer_create(gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1}, &buffer));
    assert_ok(shoal_kernel_create(gpu, &(shoal_kernel_desc){ADD_KERNEL}, &kernel));
    assert_ok(add(queue, kernel, shoal_buffer_view(buffer), 6));
    assert_ok(shoal_copy(queue, result, shoal_buffer_view(buffer)));
    shoal_kernel_release(kernel);
    shoal_buffer_destroy(buffer);
    assert_u32s(U32S(99), 99);
    assert_u32s(result, 6);
}

typedef struct adder {
    shoal_stream *stream; /* NULL for one of its own. */
    shoal_kernel *kernel;
    shoal_view data;
    int steps;
    shoal_status status;
} adder;

static void *add_many(void *argument)
{
    adder *job = argument;
    shoal_stream *stream = job->stream;
    job->status = stream ? SHOAL_OK : shoal_stream_create(gpu, NULL, &stream);
    for (int i = 1; i <= job->steps && job->status == SHOAL_OK; i++) {
        uint32_t seen;
        job->status = add(stream, job->kernel, job->data, 1);
        if (job->status == SHOAL_OK && i % 100 == 0)
            job->status = shoal_read(stream, job->data, &seen);
    }
    shoal_stream_destroy(stream);
    return NULL;
}

static void run_adders(adder jobs[8])
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_many, &jobs[i]), 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 8; i++)
        assert_int_equal(jobs[i].status, SHOAL_OK);
}

TEST(threads_share_the_default_stream)
{
    adder job = {queue, make_add(), U32S(0), 1000};
    run_adders((adder[]){job, job, job, job, job, job, job, job});
    assert_u32s(job.data, 8000);
}

TEST(threads_run_streams_of_their_own)
{
    adder jobs[8];
    for (uint32_t i = 0; i < 8; i++)
        jobs[i] = (adder){NULL, make_add(), U32S(i), 250};
    run_adders(jobs);
    for (uint32_t i = 0; i < 8; i++)
        assert_u32s(jobs[i].data, 250 + i);
}

TEST(a_rehearsal_runs_nothing)
{
    shoal_view data = U32S(1);
    uint32_t host;
    assert_ok(shoal_rehearsal_begin(queue));
    assert_refused(SHOAL_ERROR_INVALID, "already", shoal_rehearsal_begin(queue));
    assert_ok(add(queue, make_add(), data, 1));
    assert_ok(shoal_fill(queue, data, shoal_u32(0)));
    assert_refused(SHOAL_ERROR_INVALID, "rehearsal", shoal_read(queue, data, &host));
    assert_ok(shoal_rehearsal_end(queue, NULL));
    assert_u32s(data, 1);
}

TEST(scratch_is_reserved_and_given_back)
{
    uint64_t before = shoal_device_memory(gpu).used;
    assert_ok(shoal_stream_reserve(queue, 10000000));
    uint64_t held = shoal_stream_get_stats(queue).scratch_bytes;
    assert_true(held >= 10000000);
    assert_int_equal(shoal_device_memory(gpu).used, before + held);
    assert_ok(shoal_stream_trim(queue));
    assert_int_equal(shoal_device_memory(gpu).used, before);
}

TEST(scratch_for_one_call_counts_as_used_until_the_call_has_run)
{
    shoal_view scratch;
    assert_ok(shoal_finish(queue));
    uint64_t before = shoal_device_memory(gpu).used;
    assert_ok(stream_begin(queue));
    assert_ok(stream_end(queue, stream_scratch_apart(queue, MIB, &scratch)));
    assert_int_equal(shoal_device_memory(gpu).used, before + MIB);
    assert_ok(shoal_finish(queue));
    assert_int_equal(shoal_device_memory(gpu).used, before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(dependent_dispatches_run_in_order),
        DEVICE_TEST(every_kind_of_hazard_gets_a_barrier),
        DEVICE_TEST(writes_keep_their_place_within_a_batch),
        DEVICE_TEST(independent_dispatches_get_no_barrier),
        DEVICE_TEST(submission_is_batched),
        DEVICE_TEST(a_steady_loop_allocates_nothing),
        DEVICE_TEST(endless_dispatches_leave_memory_flat),
        DEVICE_TEST(a_ticket_orders_another_stream),
        DEVICE_TEST(objects_may_be_destroyed_while_work_uses_them),
        DEVICE_TEST(threads_share_the_default_stream),
        DEVICE_TEST(threads_run_streams_of_their_own),
        DEVICE_TEST(a_rehearsal_runs_nothing),
        DEVICE_TEST(scratch_is_reserved_and_given_back),
        DEVICE_TEST(scratch_for_one_call_counts_as_used_until_the_call_has_run),
    };
    return RUN_DEVICE_TESTS(tests);
}
