/* Fails each allocation and each back-end call in turn. The sanitizers look for leaks. */
#include "support/allocations.h"
#include "support/device.h"

#include "kernels.h"
#include "runtime/device.h"

/* Which of the chances to fail are taken. */
static struct {
    bool armed;
    bool persists; /* All later ones are taken too. */
    uint64_t first;
    uint64_t seen;
    uint64_t taken;
    shoal_status status;
} fault;

static bool takes_chance(void)
{
    if (!fault.armed)
        return false;
    bool taken = fault.persists ? fault.seen >= fault.first : fault.seen == fault.first;
    fault.seen++;
    fault.taken += taken;
    return taken;
}

static const backend *real;

#define FAILING(name, parameters, arguments)                                           \
    static shoal_status failing_##name parameters                                      \
    {                                                                                  \
        return takes_chance() ? fail(fault.status, "injected") : real->name arguments; \
    }

/* clang-format off */
FAILING(memory_create, (backend_device *d, memory_kind kind, uint64_t size, backend_memory **made), (d, kind, size, made))
FAILING(image_create, (backend_device *d, const shoal_image_desc *desc, backend_image **made), (d, desc, made))
FAILING(image_bind, (backend_device *d, backend_image *image, backend_memory *block, uint64_t at), (d, image, block, at))
FAILING(view_create, (backend_device *d, const backend_view *wanted, backend_view **made), (d, wanted, made))
FAILING(sampler_create, (backend_device *d, const shoal_sampler *desc, backend_sampler **made), (d, desc, made))
FAILING(pipeline_create, (backend_device *d, const pipeline_desc *desc, backend_pipeline **made), (d, desc, made))
FAILING(encode, (backend_device *d, const command_list *commands, backend_recording **made), (d, commands, made))
FAILING(submit, (backend_device *d, backend_recording *recording, uint64_t serial), (d, recording, serial))
/* clang-format on */

static void make_backend_fail(shoal_device *device)
{
    static backend api;
    real = device->api;
    api = *real;
    api.memory_create = failing_memory_create;
    api.image_create = failing_image_create;
    api.image_bind = failing_image_bind;
    api.view_create = failing_view_create;
    api.sampler_create = failing_sampler_create;
    api.pipeline_create = failing_pipeline_create;
    api.encode = failing_encode;
    api.submit = failing_submit;
    device->api = device->memory.api = &api;
}

/* All that the steps below make. */
typedef struct world {
    shoal_device *device;
    shoal_stream *stream;
    shoal_buffer *numbers;
    shoal_buffer *count;
    shoal_image *image;
    shoal_kernel *add;
    shoal_kernel *sample;
    shoal_graph *graph;
} world;

enum { COUNT = 20000 };
static uint32_t host[COUNT];

static const char sample_source[] =
    "@group(0) @binding(0) var<storage, read_write> count: u32;\n"
    "@group(0) @binding(1) var picture: texture_2d<f32>;\n"
    "@group(0) @binding(2) var how: sampler;\n"
    "@compute @workgroup_size(1) fn main() {\n"
    "  count = u32(round(255 * textureSampleLevel(picture, how, vec2(0.5), 0).r));\n"
    "}\n";

static shoal_status create_objects(world *w, int step)
{
    switch (step) {
    case 0:
        return shoal_stream_create(w->device, NULL, &w->stream);
    case 1:
        return shoal_buffer_create(
            w->device, &(shoal_buffer_desc){"numbers", SHOAL_U32, COUNT / 2, host}, &w->numbers);
    case 2:
        return shoal_buffer_create(w->device, &(shoal_buffer_desc){"count", SHOAL_U32, 1},
                                   &w->count);
    case 3:
        return shoal_image_create(
            w->device,
            &(shoal_image_desc){.format = SHOAL_RGBA8_UNORM, .width = 1, .data = (uint8_t[4]){64}},
            &w->image);
    case 4:
        return shoal_kernel_create(w->device, &(shoal_kernel_desc){.source = ADD_SOURCE}, &w->add);
    default:
        return shoal_kernel_create(w->device, &(shoal_kernel_desc){.source = sample_source},
                                   &w->sample);
    }
}

static shoal_status record_graph(world *w)
{
    shoal_view numbers = shoal_buffer_view(w->numbers);
    TRY(shoal_graph_begin(w->stream));
    shoal_status status = SHOAL_OK;
    for (int i = 0; i < 10 && status == SHOAL_OK; i++)
        status = add(w->stream, w->add, shoal_slice(numbers, 0, 1), 0);
    shoal_status ended = shoal_graph_end(w->stream, status == SHOAL_OK ? &w->graph : NULL);
    return status == SHOAL_OK ? ended : status;
}

enum { CREATING_STEPS = 6, STEPS = CREATING_STEPS + 12 };

/* Each step is one call, or can be repeated, and the last leaves the results in `host`. */
static shoal_status take_step(world *w, int step)
{
    if (step < CREATING_STEPS)
        return create_objects(w, step);
    shoal_stream *s = w->stream;
    shoal_view numbers = shoal_buffer_view(w->numbers);
    shoal_view count = shoal_buffer_view(w->count);
    shoal_view live = shoal_counted(numbers, count);
    switch (step - CREATING_STEPS) {
    case 0:
        return shoal_buffer_resize(s, w->numbers, COUNT);
    case 1:
        return add(s, w->add, numbers, 1);
    case 2:
        return shoal_dispatch(
            s, w->sample,
            &(shoal_launch){.threads = {1},
                            SHOAL_ARGS(shoal_arg_view("count", count),
                                       shoal_arg_image("picture", w->image),
                                       shoal_arg_sampler("how", &(shoal_sampler){0}))});
    case 3:
        return shoal_profiler_start(s);
    case 4:
        return add(s, w->add, live, 1);
    case 5:
        return shoal_profiler_stop(s);
    case 6:
        return shoal_scan(s, &(shoal_scan_desc){.in = numbers, .out = numbers});
    case 7:
        return record_graph(w);
    case 8:
        return shoal_graph_set(w->graph, NULL, shoal_arg_u32("k", 100));
    case 9:
        return shoal_graph_replay(s, w->graph);
    case 10:
        return shoal_reduce(s, &(shoal_reduce_desc){.in = shoal_slice(numbers, 1, 2),
                                                    .out = shoal_slice(numbers, 3, 1)});
    default:
        return shoal_read(s, numbers, host);
    }
}

static void check_results(void)
{
    assert_memory_equal(host, ((uint32_t[]){1002, 4, 6, 10, 10}), sizeof(uint32_t[5]));
    assert_int_equal(host[COUNT - 1], COUNT + 64);
}

static void destroy_world(world *w)
{
    shoal_device_close(w->device);
    shoal_graph_destroy(w->graph);
    shoal_kernel_release(w->add);
    shoal_kernel_release(w->sample);
    shoal_image_destroy(w->image);
    shoal_buffer_destroy(w->numbers);
    shoal_buffer_destroy(w->count);
    shoal_stream_destroy(w->stream);
}

/* Step -1 opens the device. */
static shoal_status attempt(world *w, int step)
{
    shoal_device_desc desc = device_profile();
    desc.workers = SHOAL_NO_WORKERS;
    fault.armed = true;
    shoal_status status = step < 0 ? shoal_device_open(&desc, &w->device) : take_step(w, step);
    fault.armed = false;
    if (step < 0) {
        memset(host, 0, sizeof host);
        if (status == SHOAL_OK && !allocation_fails)
            make_backend_fail(w->device);
    }
    return status;
}

/* A refused call changes nothing, so trying each step until it works must give the right results.
 */
static void retry_every_step(shoal_status status, bool persists)
{
    world w = {0};
    fault.status = status;
    fault.persists = persists;
    fault.taken = 0;
    shoal_cache_clear_memory();
    for (int step = -1; step < STEPS; step++) {
        for (fault.first = 0;; fault.first++) {
            fault.seen = 0;
            shoal_status got = attempt(&w, step);
            if (got == SHOAL_OK)
                break;
            if (got != status || fault.seen <= fault.first)
                fail_msg("step %d gave %s: %s", step, shoal_status_name(got), shoal_last_error());
        }
    }
    assert_true(fault.taken >= 10);
    check_results();
    destroy_world(&w);
}

TEST(running_out_of_host_memory_is_recoverable)
{
    allocation_fails = takes_chance;
    assert_ok(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true}));
    retry_every_step(SHOAL_ERROR_HOST_MEMORY, false);
    retry_every_step(SHOAL_ERROR_HOST_MEMORY, true);
    assert_ok(shoal_cache_configure(NULL));
}

TEST(running_out_of_device_memory_is_recoverable)
{
    allocation_fails = NULL;
    retry_every_step(SHOAL_ERROR_DEVICE_MEMORY, false);
    retry_every_step(SHOAL_ERROR_DEVICE_MEMORY, true);
}

TEST(nothing_reads_back_after_a_loss_at_any_call)
{
    allocation_fails = NULL;
    fault.status = SHOAL_ERROR_DEVICE_LOST;
    fault.persists = false;
    shoal_status status;
    fault.first = 0;
    do {
        world w = {0};
        fault.seen = fault.taken = 0;
        status = SHOAL_OK;
        for (int step = -1; step < STEPS && status == SHOAL_OK; step++)
            status = attempt(&w, step);
        assert_int_equal(status, fault.taken ? SHOAL_ERROR_DEVICE_LOST : SHOAL_OK);
        if (fault.taken)
            assert_refused(SHOAL_ERROR_DEVICE_LOST, "is lost",
                           shoal_finish(shoal_device_stream(w.device)));
        destroy_world(&w);
        fault.first++;
    } while (status != SHOAL_OK);
    assert_true(fault.first > 10);
    check_results();
}

enum { WIDTH = 1000, HEIGHT = 1100, LAYERS = 2, WORDS = WIDTH * HEIGHT * LAYERS };

/* Writes ones over zeros on a new device that gives only so many more blocks of memory. */
static shoal_status write_with_blocks(uint64_t blocks, bool to_image, uint32_t *words)
{
    /* This leaves a last piece that is small enough for other memory than the rest take. */
    uint64_t length = to_image ? WORDS : 2 * MIB + 1, size = length * sizeof *words;
    shoal_device_desc desc = device_profile();
    shoal_device *device;
    shoal_image *image = NULL;
    shoal_view view;
    assert_ok(shoal_device_open(&desc, &device));
    shoal_stream *s = shoal_device_stream(device);
    assert_ok(shoal_alloc(device, NULL, SHOAL_U32, length, NULL, &view));
    if (to_image)
        assert_ok(
            shoal_image_create(device,
                               &(shoal_image_desc){"layers", SHOAL_SHAPE_2D_ARRAY, SHOAL_R32_UINT,
                                                   WIDTH, HEIGHT, .layers = LAYERS},
                               &image));
    /* A mapped buffer that nothing uses would be written in place. */
    shoal_kernel *kernel;
    assert_ok(shoal_kernel_create(device, &(shoal_kernel_desc){ADD_KERNEL}, &kernel));
    assert_ok(add(s, kernel, shoal_slice(view, 0, 1), 0));
    shoal_kernel_release(kernel);
    for (uint64_t i = 0; i < length; i++)
        words[i] = 1;

    backend api = *(real = device->api);
    api.memory_create = failing_memory_create;
    device->memory.api = &api;
    fault.first = blocks;
    fault.seen = 0;
    fault.armed = true;
    shoal_status status = image ? shoal_image_write(s, shoal_image_level(image, 0), words, size, 0)
                                : shoal_write(s, view, words, size);
    fault.armed = false;
    device->memory.api = real;

    assert_ok(image ? shoal_image_read(s, shoal_image_level(image, 0), words, size, 0)
                    : shoal_read(s, view, words));
    uint64_t written = 0;
    for (uint64_t i = 0; i < length; i++)
        written += words[i];
    assert_int_equal(written, status == SHOAL_OK ? length : 0);
    shoal_image_destroy(image);
    shoal_device_close(device);
    return status;
}

TEST(a_long_write_that_runs_out_of_memory_is_whole_or_changes_nothing)
{
    allocation_fails = NULL;
    fault.status = SHOAL_ERROR_DEVICE_MEMORY;
    fault.persists = true;
    uint32_t *words = malloc(WORDS * sizeof *words);
    for (int to_image = 0; to_image < 2; to_image++) {
        assert_int_equal(write_with_blocks(0, to_image, words), SHOAL_ERROR_DEVICE_MEMORY);
        assert_int_equal(write_with_blocks(1, to_image, words), SHOAL_OK);
    }
    free(words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(running_out_of_host_memory_is_recoverable),
        DEVICE_TEST(running_out_of_device_memory_is_recoverable),
        DEVICE_TEST(nothing_reads_back_after_a_loss_at_any_call),
        DEVICE_TEST(a_long_write_that_runs_out_of_memory_is_whole_or_changes_nothing),
    };
    return RUN_DEVICE_TESTS(tests);
}
