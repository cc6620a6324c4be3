#include "support/allocations.h"
#include "support/device.h"

#include "kernels.h"

#include <pthread.h>
#include <stdio.h>

/* Short graphs are copied into the stream and long ones submitted whole, so tests try both. */
static const uint32_t lengths[] = {1, 12};

/* to[i] = from[i] * gain + bias, with one value in each kind of block. */
static const char step_source[] =
    "#version 450\nlayout(local_size_x = 1) in;\n"
    "layout(binding = 0) buffer From { uint from[]; };\n"
    "layout(binding = 1) buffer To { uint to[]; };\n"
    "layout(binding = 2) uniform Block { uint gain; };\n"
    "layout(push_constant) uniform Push { uint bias; };\n"
    "void main() { uint i = gl_GlobalInvocationID.x; to[i] = from[i] * gain + bias; }\n";

static void step_in_c(const shoal_twin_part *part)
{
    FOR_INVOCATIONS (i, part)
        WORDS_OF(part, 0)[i] = WORDS_OF(part, 1)[i] * *WORDS_OF(part, 2) + *WORDS_OF(part, 3);
}

static const shoal_twin step_twin = {step_in_c, {"to", "from", "gain", "bias"}};

static void step(shoal_view to, shoal_view from, const char *label)
{
    assert_ok(shoal_dispatch(
        queue, make_twinned(step_source, step_twin),
        &(shoal_launch){.over = to,
                        .label = label,
                        SHOAL_ARGS(shoal_arg_view("to", to), shoal_arg_view("from", from),
                                   shoal_arg_u32("gain", 1), shoal_arg_u32("bias", 1))}));
}

/* Ends the recording, after padding it to `length` commands or more. */
static shoal_graph *end_padded(uint32_t length)
{
    shoal_view idle = U32S(0);
    for (uint32_t i = 1; i < length; i++)
        assert_ok(shoal_fill(queue, idle, shoal_u32(i)));
    shoal_graph *graph;
    assert_ok(shoal_graph_end(queue, &graph));
    return graph;
}

TEST(ten_thousand_replays_count_to_ten_thousand_and_allocate_nothing)
{
    shoal_kernel *kernel = make_add();
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        shoal_view data = U32S(0);
        uint32_t replays = lengths[i] == 1 ? 10000 : 500;
        assert_ok(shoal_graph_begin(queue));
        assert_ok(add(queue, kernel, data, 1));
        shoal_graph *graph = end_padded(lengths[i]);
        assert_u32s(data, 0);

        /* The stream's own batches grow to their working size in the first rounds. */
        uint64_t made = 0;
        for (int round = 0; round < 3; round++) {
            assert_ok(shoal_fill(queue, data, shoal_u32(0)));
            made = allocations_made();
            for (uint32_t j = 0; j < replays; j++)
                assert_ok(shoal_graph_replay(queue, graph));
            made = allocations_made() - made;
            assert_u32s(data, replays);
        }
        assert_int_equal(made, 0);
        shoal_graph_destroy(graph);
    }
}

TEST(a_replay_is_ordered_with_the_work_around_it)
{
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        shoal_view in = U32S(0, 0);
        shoal_view middle = U32S(0, 0);
        shoal_view out = U32S(0, 0);
        assert_ok(shoal_graph_begin(queue));
        assert_ok(shoal_write(queue, shoal_slice(in, 1, 1), (uint32_t[]){50}, 4));
        assert_ok(shoal_copy(queue, middle, in));
        step(out, middle, NULL);
        assert_ok(shoal_fill(queue, middle, shoal_u32(0)));
        shoal_graph *graph = end_padded(lengths[i]);
        assert_u32s(in, 0, 0);
        for (int j = 0; j < 20; j++) {
            assert_ok(shoal_graph_replay(queue, graph));
            step(in, out, NULL);
        }
        assert_u32s(in, 40, 52);
        shoal_graph_destroy(graph);
    }
}

TEST(values_change_between_replays_that_are_still_queued)
{
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        shoal_view a = U32S(1);
        shoal_view b = U32S(0);
        assert_ok(shoal_graph_begin(queue));
        step(b, a, "there");
        step(a, b, "back");
        shoal_graph *graph = end_padded(lengths[i]);
        uint32_t expected = 1;
        for (uint32_t j = 0; j < 30; j++) {
            assert_ok(shoal_graph_set(graph, "there", shoal_arg_u32("gain", 1 + j % 7)));
            assert_ok(shoal_graph_set(graph, NULL, shoal_arg_u32("bias", j % 2)));
            assert_ok(shoal_graph_replay(queue, graph));
            expected = expected * (1 + j % 7) + 2 * (j % 2);
        }
        assert_refused(SHOAL_ERROR_INVALID, "was given f32",
                       shoal_graph_set(graph, NULL, shoal_arg_f32("bias", 9)));
        assert_refused(SHOAL_ERROR_INVALID, "label 'nowhere'",
                       shoal_graph_set(graph, "nowhere", shoal_arg_u32("bias", 9)));
        assert_refused(SHOAL_ERROR_INVALID, "parameter 'base'",
                       shoal_graph_set(graph, NULL, shoal_arg_u32("base", 9)));
        assert_refused(SHOAL_ERROR_INVALID, "swap buffers",
                       shoal_graph_set(graph, NULL, shoal_arg_view("to", a)));
        assert_u32s(a, expected);
        shoal_graph_destroy(graph);
    }
}

TEST(each_of_many_labels_sets_its_own_dispatches)
{
    enum { LABELS = 300 };
    shoal_view data = U32S(0);
    char label[16];
    assert_ok(shoal_graph_begin(queue));
    for (int i = 0; i < 2 * LABELS; i++) {
        (void)snprintf(label, sizeof label, "%d", i % LABELS);
        step(data, data, label);
    }
    shoal_graph *graph = end_padded(1);
    for (uint32_t i = 0; i < LABELS; i++) {
        (void)snprintf(label, sizeof label, "%u", i);
        assert_ok(shoal_graph_set(graph, label, shoal_arg_u32("bias", i)));
    }
    assert_ok(shoal_graph_replay(queue, graph));
    assert_u32s(data, LABELS * (LABELS - 1));
    shoal_graph_destroy(graph);
}

TEST(a_graph_describes_its_parameters)
{
    assert_ok(shoal_graph_begin(queue));
    step(U32S(0), U32S(1), "first");
    shoal_graph *graph = end_padded(1);
    shoal_parameter found;
    assert_ok(shoal_graph_find(graph, NULL, "bias", &found));
    assert_int_equal(found.binding->kind, SHOAL_BINDING_PUSH);
    assert_refused(SHOAL_ERROR_INVALID, "label 'last'",
                   shoal_graph_find(graph, "last", "bias", &found));
    shoal_graph_destroy(graph);
}

TEST(buffers_swap_between_replays)
{
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        shoal_view a = U32S(0, 10);
        shoal_view b = U32S(0, 0);
        shoal_view c = U32S(100, 200);
        assert_ok(shoal_graph_begin(queue));
        step(b, a, NULL);
        shoal_graph *graph = end_padded(lengths[i]);
        for (int j = 0; j < 10; j++) {
            assert_ok(shoal_graph_replay(queue, graph));
            assert_ok(shoal_graph_swap(graph, a.buffer, b.buffer));
        }
        assert_u32s(a, 10, 20);
        assert_refused(SHOAL_ERROR_INVALID, "8 bytes of u32",
                       shoal_graph_swap(graph, a.buffer, U32S(1).buffer));
        assert_ok(shoal_graph_swap(graph, c.buffer, a.buffer));
        assert_refused(SHOAL_ERROR_INVALID, "neither",
                       shoal_graph_swap(graph, a.buffer, U32S(1, 2).buffer));
        assert_ok(shoal_graph_replay(queue, graph));
        assert_u32s(b, 101, 201);
        shoal_graph_destroy(graph);
    }
}

TEST(counts_and_indirect_sizes_are_read_at_each_replay)
{
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        shoal_view data = U32S(0, 0, 0, 0);
        shoal_view size = U32S(0, 1, 1);
        shoal_view sum = U32S(0);
        shoal_launch launch = {.indirect = size,
                               SHOAL_ARGS(shoal_arg_view("to", data), shoal_arg_view("from", data),
                                          shoal_arg_u32("gain", 1), shoal_arg_u32("bias", 1))};
        assert_ok(shoal_graph_begin(queue));
        assert_ok(shoal_dispatch(queue, make_twinned(step_source, step_twin), &launch));
        assert_ok(
            shoal_reduce(queue, &(shoal_reduce_desc){.in = shoal_counted(data, size), .out = sum}));
        shoal_graph *graph = end_padded(lengths[i]);

        /* Only the replay in the middle has a count past the view. */
        static const uint32_t counts[] = {1, 2, 3, 4, 5, 1, 1, 1, 1, 1, 2};
        for (size_t j = 0; j < LENGTH(counts); j++) {
            assert_ok(shoal_write(queue, size, &counts[j], sizeof *counts));
            assert_ok(shoal_graph_replay(queue, graph));
        }
        assert_refused(SHOAL_ERROR_RANGE, "was 5", shoal_finish(queue));
        assert_u32s(data, 11, 5, 3, 2);
        assert_u32s(sum, 16);
        for (int j = 0; j < 8; j++)
            assert_ok(shoal_graph_replay(queue, graph));
        assert_u32s(sum, 32);
        shoal_graph_destroy(graph);
    }
}

TEST(a_graph_keeps_what_it_uses_and_may_be_part_of_another)
{
    shoal_buffer *buffer;
    shoal_view out = U32S(0);
    assert_ok(
        shoal_buffer_create(gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1}, &buffer));
    assert_ok(shoal_graph_begin(queue));
    assert_ok(add(queue, make_add(), shoal_buffer_view(buffer), 3));
    assert_ok(shoal_copy(queue, out, shoal_buffer_view(buffer)));
    shoal_graph *inner = end_padded(12);
    shoal_buffer_destroy(buffer);

    assert_ok(shoal_graph_begin(queue));
    assert_ok(shoal_graph_replay(queue, inner));
    assert_ok(shoal_graph_replay(queue, inner));
    shoal_graph *outer = end_padded(1);
    shoal_graph_destroy(inner);
    assert_u32s(U32S(77), 77);

    shoal_stream *other;
    assert_ok(shoal_stream_create(gpu, NULL, &other));
    assert_ok(shoal_graph_replay(other, outer));
    shoal_graph_destroy(outer);
    shoal_stream_destroy(other);
    assert_u32s(out, 6);
}

TEST(what_cannot_be_recorded_is_refused_and_the_recording_goes_on)
{
    static uint32_t host[20000];
    shoal_view data = make_view(SHOAL_U32, LENGTH(host), NULL);
    shoal_graph *graph;
    assert_refused(SHOAL_ERROR_INVALID, "not recording", shoal_graph_end(queue, &graph));
    assert_ok(shoal_graph_begin(queue));
    assert_ok(shoal_fill(queue, data, shoal_u32(4)));
    const char *why = "is recording a graph";
    shoal_scalar sum;
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_graph_begin(queue));
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_read(queue, data, host));
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_read_async(queue, data, host));
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_write(queue, data, host, sizeof host));
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_finish(queue));
    assert_refused(SHOAL_ERROR_INVALID, why, shoal_buffer_resize(queue, data.buffer, 1));
    assert_refused(SHOAL_ERROR_INVALID, why,
                   shoal_reduce(queue, &(shoal_reduce_desc){.in = data, .result = &sum}));
    graph = end_padded(1);
    assert_ok(shoal_graph_replay(queue, graph));
    assert_u32s(shoal_slice(data, 0, 2), 4, 4);

    assert_ok(shoal_buffer_resize(queue, data.buffer, 1));
    assert_refused(SHOAL_ERROR_INVALID, "resized", shoal_graph_replay(queue, graph));
    shoal_graph_destroy(graph);
}

static void double_cell(const shoal_twin_part *part)
{
    **(uint32_t **)part->args[0].data *= 2;
}

TEST(addresses_that_were_passed_follow_a_swap)
{
    shoal_view a = U32S(0, 1);
    shoal_view b = U32S(0, 10);
    uint64_t address;
    if (!gpu_has(SHOAL_FEATURE_BUFFER_ADDRESSES)) {
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "buffer_addresses",
                       shoal_view_address(a, &address));
        return;
    }
    shoal_kernel *kernel = make_twinned(
        "#version 450\n#extension GL_EXT_buffer_reference : require\n"
        "layout(local_size_x = 1) in;\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };\n"
        "layout(push_constant) uniform P { Cell cell; };\n"
        "void main() { cell.value *= 2; }",
        (shoal_twin){double_cell, {"cell"}});
    shoal_view stored = U32S(0, 0);
    assert_ok(shoal_graph_begin(queue));
    assert_ok(
        shoal_dispatch(queue, kernel,
                       &(shoal_launch){.threads = {1},
                                       .uses = &stored,
                                       .use_count = 1,
                                       SHOAL_ARGS(shoal_arg_view("cell", shoal_slice(a, 1, 1)))}));
    shoal_graph *graph = end_padded(12);
    assert_ok(shoal_graph_replay(queue, graph));
    assert_refused(SHOAL_ERROR_INVALID, "stored address",
                   shoal_graph_swap(graph, stored.buffer, b.buffer));
    assert_ok(shoal_graph_swap(graph, a.buffer, b.buffer));
    assert_ok(shoal_graph_replay(queue, graph));
    assert_u32s(a, 0, 2);
    assert_u32s(b, 0, 20);
    shoal_graph_destroy(graph);
}

TEST(a_recording_that_is_left_open_is_thrown_away)
{
    shoal_stream *other;
    shoal_view data = U32S(1);
    assert_ok(shoal_stream_create(gpu, NULL, &other));
    assert_ok(shoal_graph_begin(other));
    assert_ok(add(other, make_add(), data, 1));
    shoal_stream_destroy(other);
    assert_u32s(data, 1);
}

typedef struct bystander {
    shoal_view data;
    shoal_status filled, mapped;
} bystander;

/* Mapping visits every stream, and needs nothing of one that is recording. */
static void *fill_and_map(void *user)
{
    bystander *job = user;
    void *memory;
    job->filled = shoal_fill(queue, job->data, shoal_u32(7));
    job->mapped = shoal_buffer_map(job->data.buffer, &memory);
    return NULL;
}

static shoal_status fill_on_another_thread(shoal_view data)
{
    bystander job = {data};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fill_and_map, &job), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(job.mapped, SHOAL_OK);
    return job.filled;
}

TEST(another_threads_call_is_refused_and_not_swallowed)
{
    shoal_buffer *buffer;
    assert_ok(shoal_buffer_create(
        gpu, &(shoal_buffer_desc){"data", SHOAL_U32, 1, .host_mapped = true}, &buffer));
    shoal_view data = shoal_buffer_view(buffer);
    assert_ok(shoal_graph_begin(queue));
    shoal_status in_graph = fill_on_another_thread(data);
    assert_ok(shoal_graph_end(queue, NULL));
    assert_ok(shoal_rehearsal_begin(queue));
    shoal_status in_rehearsal = fill_on_another_thread(data);
    assert_ok(shoal_rehearsal_end(queue, NULL));
    assert_int_equal(in_graph, SHOAL_ERROR_INVALID);
    assert_int_equal(in_rehearsal, SHOAL_ERROR_INVALID);
    assert_int_equal(fill_on_another_thread(data), SHOAL_OK);
    assert_u32s(data, 7);
    shoal_buffer_destroy(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(ten_thousand_replays_count_to_ten_thousand_and_allocate_nothing),
        DEVICE_TEST(a_replay_is_ordered_with_the_work_around_it),
        DEVICE_TEST(values_change_between_replays_that_are_still_queued),
        DEVICE_TEST(each_of_many_labels_sets_its_own_dispatches),
        DEVICE_TEST(a_graph_describes_its_parameters),
        DEVICE_TEST(buffers_swap_between_replays),
        DEVICE_TEST(counts_and_indirect_sizes_are_read_at_each_replay),
        DEVICE_TEST(a_graph_keeps_what_it_uses_and_may_be_part_of_another),
        DEVICE_TEST(what_cannot_be_recorded_is_refused_and_the_recording_goes_on),
        DEVICE_TEST(addresses_that_were_passed_follow_a_swap),
        DEVICE_TEST(a_recording_that_is_left_open_is_thrown_away),
        DEVICE_TEST(another_threads_call_is_refused_and_not_swallowed),
    };
    return RUN_DEVICE_TESTS(tests);
}
