#include "support/device.h"

#include "kernels.h"

#define MIB ((size_t)1 << 20)

static uint8_t *random_bytes(size_t size, uint64_t seed)
{
    uint64_t *words = malloc(size + sizeof *words);
    assert_non_null(words);
    for (size_t i = 0; i <= size / sizeof *words; i++)
        words[i] = random_next(&seed);
    return (uint8_t *)words;
}

TEST(a_new_buffer_is_zero_even_where_memory_is_reused)
{
    shoal_buffer *dirty;
    assert_ok(shoal_buffer_create(
        gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 3, .data = (uint32_t[]){7, 8, 9}},
        &dirty));
    assert_u32s(shoal_buffer_view(dirty), 7, 8, 9);
    shoal_buffer_destroy(dirty);
    assert_u32s(make_view(SHOAL_U32, 3, NULL), 0, 0, 0);
}

TEST(a_buffer_that_the_device_owns_lasts_until_it_closes)
{
    shoal_device *device;
    shoal_view view;
    uint32_t host[3] = {0};
    shoal_device_desc desc = device_profile();
    assert_ok(shoal_device_open(&desc, &device));
    assert_refused(SHOAL_ERROR_LIMIT, "'vast'",
                   shoal_alloc(device, "vast", SHOAL_U32, UINT64_MAX, NULL, &view));
    assert_ok(shoal_alloc(device, NULL, SHOAL_U32, 3, (uint32_t[]){7, 8, 9}, &view));
    shoal_buffer_destroy(view.buffer);
    assert_ok(shoal_read(shoal_device_stream(device), view, host));
    assert_int_equal(host[2], 9);

    /* Another buffer keeps the device's figures in reach after it is closed. */
    shoal_buffer *other;
    assert_ok(shoal_buffer_create(device, &(shoal_buffer_desc){0}, &other));
    uint64_t used = shoal_device_memory(device).used;
    assert_ok(shoal_alloc(device, NULL, SHOAL_BYTES, MIB, NULL, &view));
    shoal_device_close(device);
    assert_true(shoal_device_memory(device).used < used);
    shoal_buffer_destroy(other);
}

TEST(a_refused_write_changes_nothing)
{
    shoal_buffer *buffer;
    assert_ok(shoal_buffer_create(gpu, &(shoal_buffer_desc){"tiny", SHOAL_U32, 1}, &buffer));
    shoal_view view = shoal_buffer_view(buffer);
    assert_string_equal(shoal_buffer_label(buffer), "tiny");
    assert_refused(SHOAL_ERROR_RANGE, "8 bytes into a view of buffer 'tiny' that has 4",
                   shoal_write(queue, view, (uint32_t[]){1, 2}, 8));
    assert_u32s(view, 0);
    assert_ok(shoal_write(queue, view, (uint32_t[]){5}, 4));
    assert_u32s(view, 5);
    shoal_buffer_destroy(buffer);
}

TEST(views_that_cannot_be_made_say_why)
{
    shoal_view view = U32S(1, 2, 3);
    uint32_t host[4];
    assert_refused(SHOAL_ERROR_RANGE, "slice", shoal_read(queue, shoal_slice(view, 2, 2), host));
    assert_refused(SHOAL_ERROR_RANGE, "slice",
                   shoal_read(queue, shoal_cast(shoal_slice(view, UINT64_MAX, 2), SHOAL_U8), host));
    assert_refused(SHOAL_ERROR_INVALID, "multiples of 8",
                   shoal_read(queue, shoal_cast(view, SHOAL_F64), host));
    assert_refused(SHOAL_ERROR_INVALID, "not a view of a u32",
                   shoal_read(queue, shoal_counted(view, shoal_cast(view, SHOAL_F32)), host));
    assert_refused(SHOAL_ERROR_INVALID, "no buffer", shoal_read(queue, (shoal_view){0}, host));
    view.length = UINT64_MAX / 4 + 2;
    assert_refused(SHOAL_ERROR_RANGE, "pass the end", shoal_read(queue, view, host));
    view.length = 3;
    view.read_only = true;
    assert_refused(SHOAL_ERROR_INVALID, "read-only", shoal_fill(queue, view, shoal_u32(1)));
}

TEST(a_buffer_past_the_limit_is_refused)
{
    shoal_buffer *buffer;
    assert_refused(
        SHOAL_ERROR_LIMIT, "buffer 'vast'",
        shoal_buffer_create(gpu, &(shoal_buffer_desc){"vast", SHOAL_F64, UINT64_MAX / 4}, &buffer));
    assert_null(buffer);
    assert_refused(SHOAL_ERROR_INVALID, "newer",
                   shoal_buffer_create(gpu, &(shoal_buffer_desc){.reserved = {1}}, &buffer));
}

TEST(work_on_nothing_is_valid)
{
    shoal_view empty = make_view(SHOAL_F32, 0, NULL);
    assert_ok(shoal_write(queue, empty, NULL, 0));
    assert_ok(shoal_fill(queue, empty, shoal_f32(1)));
    assert_ok(shoal_copy(queue, empty, empty));
    assert_ok(shoal_read_async(queue, empty, NULL));
    assert_ok(shoal_read(queue, empty, NULL));
}

TEST(a_counted_read_gives_the_live_elements)
{
    shoal_view view = U32S(1, 2, 3);
    uint32_t host[3] = {0};
    assert_ok(shoal_read(queue, shoal_counted(view, U32S(2)), host));
    assert_memory_equal(host, ((uint32_t[]){1, 2, 0}), sizeof host);
    assert_refused(SHOAL_ERROR_RANGE, "is 4, past its length of 3",
                   shoal_read(queue, shoal_counted(view, U32S(4)), host));
    assert_refused(SHOAL_ERROR_INVALID, "has a count",
                   shoal_copy(queue, U32S(0, 0, 0), shoal_counted(view, U32S(2))));
}

TEST(copies_need_one_type_enough_room_and_no_overlap)
{
    shoal_view view = U32S(1, 2, 3, 4);
    assert_refused(SHOAL_ERROR_INVALID, "overlap",
                   shoal_copy(queue, shoal_slice(view, 1, 2), shoal_slice(view, 0, 2)));
    assert_refused(SHOAL_ERROR_RANGE, "16 bytes", shoal_copy(queue, U32S(0), view));
    assert_refused(SHOAL_ERROR_INVALID, "f32",
                   shoal_copy(queue, make_view(SHOAL_F32, 4, NULL), view));
    assert_refused(SHOAL_ERROR_INVALID, "with a f32", shoal_fill(queue, view, shoal_f32(1)));
    assert_ok(shoal_copy(queue, view, shoal_slice(view, 2, 2)));
    assert_u32s(view, 3, 4, 3, 4);
}

/* Random writes, copies, fills and reads at every alignment, against the same done on the host. */
TEST(transfers_agree_with_a_serial_model)
{
    enum { SIZE = 80000, STEPS = 600 };
    static const shoal_type types[] = {SHOAL_U8, SHOAL_U16, SHOAL_U32, SHOAL_U64};
    uint64_t seed = 3;
    uint8_t *model = random_bytes(SIZE, 1);
    uint8_t *source = random_bytes(SIZE, 2);
    shoal_view all = make_view(SHOAL_BYTES, SIZE, model);
    for (int step = 0; step < STEPS; step++) {
        shoal_type type = types[random_below(&seed, LENGTH(types))];
        size_t width = shoal_type_size(type);
        size_t size = random_below(&seed, step % 3 ? 24 : SIZE / 2) / width * width;
        size_t at = random_below(&seed, SIZE - size) / width * width;
        size_t from = random_below(&seed, SIZE - size);
        shoal_view part = shoal_cast(shoal_slice(all, at, size), type);
        shoal_scalar value = {type, .u64 = step % 5 ? random_next(&seed) : 0};
        switch (random_below(&seed, 7) / 2) {
        case 0:
            assert_ok(shoal_write(queue, part, source + from, size));
            memcpy(model + at, source + from, size);
            break;
        case 1:
            assert_ok(shoal_fill(queue, part, value));
            for (size_t i = 0; i < size; i += width)
                memcpy(model + at + i, &value.u64, width);
            break;
        case 2:
            if (from + size <= at || at + size <= from) {
                assert_ok(shoal_copy(queue, part, shoal_slice(all, from, size)));
                memcpy(model + at, model + from, size);
            }
            break;
        default:
            assert_view(all, model, SIZE);
        }
    }
    assert_view(all, model, SIZE);
    free(model);
    free(source);
}

TEST(large_copies_are_exact_at_every_alignment)
{
    enum { SIZE = 5 << 20 };
    static const size_t offsets[][2] = {{0, 0},   {260, 20}, {8, 1028}, {3, 16},  {1, 17},
                                        {5, 255}, {0, 1},    {7, 3},    {256, 2}, {2, 1}};
    uint8_t *model = random_bytes((size_t)2 * SIZE, 6);
    shoal_view all = make_view(SHOAL_BYTES, (size_t)2 * SIZE, model);
    for (size_t i = 0; i < LENGTH(offsets); i++) {
        size_t to = i % 2 * SIZE + offsets[i][0];
        size_t from = (i + 1) % 2 * SIZE + offsets[i][1];
        size_t size = SIZE - 2000 - 7 * i;
        assert_ok(shoal_copy(queue, shoal_slice(all, to, size), shoal_slice(all, from, size)));
        memcpy(model + to, model + from, size);
        assert_view(all, model, (size_t)2 * SIZE);
    }
    free(model);
}

TEST(a_large_copy_may_share_a_word_with_its_source_and_end_with_its_buffer)
{
    for (size_t size = 4 * MIB + 1; size < 4 * MIB + 4; size++) {
        uint8_t *model = random_bytes(2 * size + 1, size);
        shoal_view all = make_view(SHOAL_BYTES, 2 * size + 1, model);
        assert_ok(shoal_copy(queue, shoal_slice(all, 1, size), shoal_slice(all, size + 1, size)));
        memcpy(model + 1, model + size + 1, size);
        assert_view(all, model, 2 * size + 1);
        free(model);
    }
}

TEST(large_fills_are_exact_at_every_alignment)
{
    enum { SIZE = 5 << 20 };
    static const shoal_type types[] = {SHOAL_U8, SHOAL_U16, SHOAL_U32, SHOAL_U64};
    static const size_t firsts[] = {0, 1, 275};
    uint64_t seed = 7;
    uint8_t *model = random_bytes(SIZE, 8);
    shoal_view all = make_view(SHOAL_BYTES, SIZE, model);
    for (size_t i = 0; i < LENGTH(types) * LENGTH(firsts); i++) {
        shoal_scalar value = {types[i % LENGTH(types)], .u64 = i % 5 ? random_next(&seed) : 0};
        size_t width = shoal_type_size(value.type);
        size_t first = firsts[i / LENGTH(types)], end = SIZE / width - i;
        assert_ok(
            shoal_fill(queue, shoal_slice(shoal_cast(all, value.type), first, end - first), value));
        for (size_t j = first; j < end; j++)
            memcpy(model + j * width, &value.u64, width);
        assert_view(all, model, SIZE);
    }
    free(model);
}

TEST(large_fills_and_copies_follow_a_swap_and_pass_the_limit_of_a_binding)
{
    enum { SIZE = 9 << 20 };
    shoal_device *device;
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_STORAGE_BYTES] = 4 * MIB;
    assert_ok(shoal_device_open(&desc, &device));
    shoal_stream *stream = shoal_device_stream(device);
    uint8_t *model = random_bytes(SIZE, 9), *got = malloc(SIZE);
    shoal_view a, b;
    assert_ok(shoal_alloc(device, "a", SHOAL_U8, SIZE, NULL, &a));
    assert_ok(shoal_alloc(device, "b", SHOAL_U8, SIZE, model, &b));

    shoal_graph *graph;
    shoal_scalar value = {SHOAL_U8, .u64 = 0x5a};
    assert_ok(shoal_graph_begin(stream));
    assert_ok(shoal_copy(stream, shoal_slice(b, 241, SIZE - 255), shoal_slice(a, 240, SIZE - 255)));
    assert_ok(shoal_fill(stream, shoal_slice(a, 3, SIZE - 4), value));
    assert_ok(shoal_graph_end(stream, &graph));
    assert_ok(shoal_graph_swap(graph, a.buffer, b.buffer));
    assert_ok(shoal_graph_replay(stream, graph));
    shoal_graph_destroy(graph);

    assert_ok(shoal_read(stream, a, got));
    assert_true(memcmp(got + 241, model + 240, SIZE - 255) == 0);
    assert_int_equal(got[240] | got[SIZE - 14], 0);
    assert_ok(shoal_read(stream, b, got));
    memset(model + 3, 0x5a, SIZE - 4);
    assert_true(memcmp(got, model, SIZE) == 0);
    shoal_device_close(device);
    free(model);
    free(got);
}

TEST(a_large_new_buffer_is_zero_and_a_rehearsed_fill_leaves_it_so)
{
    enum { SIZE = (5 << 20) + 3 };
    uint8_t *dirt = random_bytes(SIZE, 10);
    shoal_buffer *dirty;
    assert_ok(shoal_buffer_create(gpu, &(shoal_buffer_desc){.length = SIZE, .data = dirt}, &dirty));
    assert_ok(shoal_finish(queue));
    shoal_buffer_destroy(dirty);
    shoal_view view = make_view(SHOAL_U8, SIZE, NULL);
    assert_ok(shoal_rehearsal_begin(queue));
    assert_ok(shoal_fill(queue, view, (shoal_scalar){SHOAL_U8, .u64 = 1}));
    assert_ok(shoal_rehearsal_end(queue, NULL));
    assert_view(view, memset(dirt, 0, SIZE), SIZE);
    free(dirt);
}

TEST(transfers_of_several_pieces_are_exact_at_any_offset)
{
    enum { SIZE = 3 << 20 };
    static const size_t ranges[][2] = {{1, SIZE - 1}, {255, MIB + 1}, {260, 2 * MIB + 252}};
    uint8_t *model = random_bytes(SIZE, 11), *data = random_bytes(SIZE, 12);
    shoal_view all = make_view(SHOAL_BYTES, SIZE, model);
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        shoal_view part = shoal_slice(all, ranges[i][0], ranges[i][1]);
        assert_ok(shoal_write(queue, part, data, part.length));
        memcpy(model + part.offset, data, part.length);
        assert_view(part, data, part.length);
        assert_view(all, model, SIZE);
    }
    free(model);
    free(data);
}

TEST(large_transfers_go_through_bounded_memory)
{
    size_t size = 100 * MIB + 13;
    uint8_t *data = random_bytes(size, 4);
    uint8_t *back = malloc(size);
    shoal_device *device;
    shoal_device_desc desc = device_profile();
    assert_ok(shoal_device_open(&desc, &device));
    shoal_stream *stream = shoal_device_stream(device);

    shoal_buffer *buffer;
    assert_ok(
        shoal_buffer_create(device, &(shoal_buffer_desc){.length = size, .data = data}, &buffer));
    assert_ok(shoal_read_async(stream, shoal_buffer_view(buffer), back));
    assert_ok(shoal_write(stream, shoal_buffer_view(buffer), data + 1, size - 1));
    assert_ok(shoal_finish(stream));
    assert_true(memcmp(back, data, size) == 0);
    assert_ok(shoal_read(stream, shoal_buffer_view(buffer), back));
    assert_true(memcmp(back, data + 1, size - 1) == 0);

    shoal_memory_usage usage = shoal_device_memory(device);
    assert_in_range(usage.used, size, size + 256);
    assert_in_range(usage.peak_held, size, size + 64 * MIB);
    shoal_buffer_destroy(buffer);
    usage = shoal_device_memory(device);
    assert_int_equal(usage.used, 0);
    assert_in_range(usage.peak_used, size, size + 256);
    assert_in_range(usage.held, 0, 64 * MIB);
    shoal_device_close(device);
    free(data);
    free(back);
}

TEST(a_queued_read_sees_its_place_in_the_stream)
{
    shoal_view view = U32S(1);
    shoal_kernel *kernel = make_add();
    uint32_t seen[3] = {0};
    for (int i = 0; i < 3; i++) {
        assert_ok(shoal_read_async(queue, view, &seen[i]));
        assert_ok(add(queue, kernel, view, 10));
    }
    assert_ok(shoal_finish(queue));
    assert_memory_equal(seen, ((uint32_t[]){1, 11, 21}), sizeof seen);
}

TEST(resizing_keeps_the_contents_and_zeroes_the_rest)
{
    shoal_view view = U32S(1, 2, 3);
    assert_ok(add(queue, make_add(), view, 1));
    assert_ok(shoal_buffer_resize(queue, view.buffer, 2));
    assert_refused(SHOAL_ERROR_RANGE, "pass the end", shoal_fill(queue, view, shoal_u32(0)));
    assert_refused(SHOAL_ERROR_LIMIT, "resizing",
                   shoal_buffer_resize(queue, view.buffer, UINT64_MAX));
    assert_ok(shoal_buffer_resize(queue, view.buffer, 5));
    assert_u32s(shoal_buffer_view(view.buffer), 2, 3, 0, 0, 0);
}

TEST(mapping_waits_for_work_on_any_stream)
{
    shoal_buffer *buffer;
    shoal_stream *other;
    uint32_t *memory;
    assert_ok(shoal_stream_create(gpu, NULL, &other));
    assert_ok(shoal_buffer_create(
        gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 2, .host_mapped = true}, &buffer));
    assert_ok(shoal_buffer_map(buffer, (void **)&memory));
    memory[1] = 40;
    assert_ok(add(other, make_add(), shoal_buffer_view(buffer), 2));
    assert_ok(shoal_buffer_map(buffer, (void **)&memory));
    assert_memory_equal(memory, ((uint32_t[]){2, 42}), 8);
    assert_refused(SHOAL_ERROR_INVALID, "host_mapped",
                   shoal_buffer_map(U32S(1).buffer, (void **)&memory));
    shoal_buffer_destroy(buffer);
    shoal_stream_destroy(other);
}

TEST(many_buffers_share_few_blocks_and_keep_their_contents)
{
    enum { LIVE = 400, STEPS = 2000 };
    shoal_buffer *buffers[LIVE] = {0};
    uint32_t marks[LIVE] = {0};
    uint64_t seed = 5;
    uint64_t before = shoal_device_memory(gpu).allocations;
    for (uint32_t step = 1; step <= STEPS; step++) {
        size_t i = random_below(&seed, LIVE);
        shoal_buffer_destroy(buffers[i]);
        shoal_buffer_desc desc = {.type = SHOAL_U32,
                                  .uninitialized = true,
                                  .length = 1 + random_below(&seed, 1U << random_below(&seed, 16))};
        assert_ok(shoal_buffer_create(gpu, &desc, &buffers[i]));
        assert_ok(shoal_fill(queue, shoal_buffer_view(buffers[i]), shoal_u32(marks[i] = step)));
    }
    assert_in_range(shoal_device_memory(gpu).allocations - before, 0, 20);
    for (size_t i = 0; i < LIVE; i++) {
        shoal_view view = shoal_buffer_view(buffers[i]);
        const uint32_t *contents = buffers[i] ? read_view(view) : NULL;
        for (size_t j = 0; j < view.length; j++)
            assert_int_equal(contents[j], marks[i]);
        shoal_buffer_destroy(buffers[i]);
    }
}

TEST(large_results_reuse_their_memory_until_a_trim)
{
    shoal_buffer_desc desc = {.length = 64 * MIB, .uninitialized = true};
    shoal_buffer *input, *result;
    assert_ok(shoal_stream_trim(queue));
    assert_ok(shoal_buffer_create(gpu, &desc, &input));
    shoal_memory_usage before = shoal_device_memory(gpu);
    for (int i = 0; i < 5; i++) {
        assert_ok(shoal_buffer_create(gpu, &desc, &result));
        shoal_buffer_destroy(result);
    }
    assert_int_equal(shoal_device_memory(gpu).allocations, before.allocations + 1);
    assert_ok(shoal_stream_trim(queue));
    assert_in_range(shoal_device_memory(gpu).held, 0, before.held);
    shoal_buffer_destroy(input);
}

TEST(destroyed_buffers_do_not_pile_up_behind_queued_work)
{
    for (int i = 0; i < 12; i++) {
        shoal_buffer *buffer;
        assert_ok(shoal_buffer_create(
            gpu, &(shoal_buffer_desc){.length = 100 * MIB, .uninitialized = true}, &buffer));
        assert_ok(shoal_fill(queue,
                             shoal_cast(shoal_slice(shoal_buffer_view(buffer), 0, 4), SHOAL_U32),
                             shoal_u32(1)));
        shoal_buffer_destroy(buffer);
        assert_in_range(shoal_device_memory(gpu).held, 0, 500 * MIB);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_new_buffer_is_zero_even_where_memory_is_reused),
        DEVICE_TEST(a_buffer_that_the_device_owns_lasts_until_it_closes),
        DEVICE_TEST(a_refused_write_changes_nothing),
        DEVICE_TEST(views_that_cannot_be_made_say_why),
        DEVICE_TEST(a_buffer_past_the_limit_is_refused),
        DEVICE_TEST(work_on_nothing_is_valid),
        DEVICE_TEST(a_counted_read_gives_the_live_elements),
        DEVICE_TEST(copies_need_one_type_enough_room_and_no_overlap),
        DEVICE_TEST(transfers_agree_with_a_serial_model),
        DEVICE_TEST(large_copies_are_exact_at_every_alignment),
        DEVICE_TEST(a_large_copy_may_share_a_word_with_its_source_and_end_with_its_buffer),
        DEVICE_TEST(large_fills_are_exact_at_every_alignment),
        DEVICE_TEST(large_fills_and_copies_follow_a_swap_and_pass_the_limit_of_a_binding),
        DEVICE_TEST(a_large_new_buffer_is_zero_and_a_rehearsed_fill_leaves_it_so),
        DEVICE_TEST(transfers_of_several_pieces_are_exact_at_any_offset),
        DEVICE_TEST(large_transfers_go_through_bounded_memory),
        DEVICE_TEST(a_queued_read_sees_its_place_in_the_stream),
        DEVICE_TEST(resizing_keeps_the_contents_and_zeroes_the_rest),
        DEVICE_TEST(mapping_waits_for_work_on_any_stream),
        DEVICE_TEST(many_buffers_share_few_blocks_and_keep_their_contents),
        DEVICE_TEST(large_results_reuse_their_memory_until_a_trim),
        DEVICE_TEST(destroyed_buffers_do_not_pile_up_behind_queued_work),
    };
    return RUN_DEVICE_TESTS(tests);
}
