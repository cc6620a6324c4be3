/* The barriers at either end of a submission. A software driver gives the right results without
 * them and the validation layers do not miss them, so these tests look at the command lists. */
#include "support/device.h"

#include "kernels.h"
#include "runtime/device.h"

static const backend *real;
static barrier first, last; /* Of the list that was encoded last. */

static shoal_status note_barriers(backend_device *device, const command_list *commands,
                                  backend_recording **recording)
{
    first = commands->commands[0].barrier;
    last = commands->last;
    return real->encode(device, commands, recording);
}

static int open_watched(void **state)
{
    static backend api;
    device_setup(state);
    real = gpu->api;
    api = *real;
    api.encode = note_barriers;
    gpu->api = &api;
    return 0;
}

static void assert_dispatch_follows_everything(void)
{
    assert_int_equal(first.before, USAGE_ON_DEVICE);
    assert_int_equal(first.after & USAGE_STORAGE_READ, USAGE_STORAGE_READ);
}

TEST(a_submission_follows_those_that_may_still_be_running)
{
    shoal_view data = U32S(0);
    shoal_kernel *kernel = make_add();
    assert_ok(shoal_finish(queue));
    assert_ok(add(queue, kernel, data, 1));
    assert_ok(shoal_submit(queue, NULL));
    assert_int_equal(first.before, 0);

    assert_ok(add(queue, kernel, data, 1));
    assert_ok(shoal_submit(queue, NULL));
    assert_dispatch_follows_everything();
    assert_u32s(data, 2);
}

TEST(a_graph_that_is_encoded_once_follows_whatever_comes_before_it)
{
    shoal_view data = U32S(0);
    shoal_kernel *kernel = make_add();
    shoal_graph *graph;
    assert_ok(shoal_graph_begin(queue));
    for (int i = 0; i < 20; i++)
        assert_ok(add(queue, kernel, data, 1));
    assert_ok(shoal_graph_end(queue, &graph));
    assert_ok(shoal_finish(queue));
    first = (barrier){0};
    assert_ok(shoal_graph_replay(queue, graph));
    assert_dispatch_follows_everything();
    shoal_graph_destroy(graph);
    assert_u32s(data, 20);
}

TEST(what_is_written_to_mapped_memory_is_made_visible_to_the_host)
{
    shoal_buffer *mapped;
    assert_ok(shoal_buffer_create(
        gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1, .host_mapped = true}, &mapped));
    assert_ok(add(queue, make_add(), shoal_buffer_view(mapped), 1));
    assert_ok(shoal_finish(queue));
    assert_int_equal(last.before & USAGE_STORAGE_WRITE, USAGE_STORAGE_WRITE);
    assert_int_equal(last.after, USAGE_HOST_READ);
    shoal_buffer_destroy(mapped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_submission_follows_those_that_may_still_be_running),
        DEVICE_TEST(a_graph_that_is_encoded_once_follows_whatever_comes_before_it),
        DEVICE_TEST(what_is_written_to_mapped_memory_is_made_visible_to_the_host),
    };
    return cmocka_run_group_tests(tests, open_watched, device_teardown);
}
