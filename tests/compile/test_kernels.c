/* Kernels on a device: constants, the caches, workers and reloading. */
#include "support/device.h"

#include "compile/files.h"
#include "runtime/device.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

#define WRITES_N GLSL_OUT "void main() { o[0] = N; }"

static shoal_kernel_desc writing(uint32_t n)
{
    return (shoal_kernel_desc){.label = "k", .source = format("#define N %uu\n" WRITES_N, n)};
}

/* Runs one invocation over `words` zeros, and reads them back. */
static void run_on(shoal_device *device, shoal_kernel *kernel, uint32_t *words, size_t count)
{
    shoal_buffer *buffer;
    assert_ok(shoal_buffer_create(device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = count},
                                  &buffer));
    shoal_stream *stream = shoal_device_stream(device);
    shoal_view view = shoal_buffer_view(buffer);
    assert_ok(shoal_dispatch(
        stream, kernel, &(shoal_launch){.groups = {1}, SHOAL_ARGS(shoal_arg_view("o", view))}));
    assert_ok(shoal_read(stream, view, words));
    shoal_buffer_destroy(buffer);
}

static uint32_t result_of(shoal_device *device, shoal_kernel *kernel)
{
    uint32_t word;
    run_on(device, kernel, &word, 1);
    return word;
}

static shoal_device *open_with_workers(int32_t workers)
{
    shoal_device_desc desc = device_profile();
    desc.workers = workers;
    shoal_device *device;
    assert_ok(shoal_device_open(&desc, &device));
    return device;
}

static shoal_kernel *start(shoal_device *device, shoal_kernel_desc desc)
{
    shoal_kernel *kernel;
    assert_ok(shoal_kernel_create_async(device, &desc, &kernel));
    return kernel;
}

static bool is_cached(shoal_kernel_desc desc)
{
    shoal_kernel *found;
    assert_ok(shoal_kernel_cache_find(gpu, &desc, &found));
    shoal_kernel_release(found);
    return found != NULL;
}

TEST(constants_arrive_exactly)
{
    const char *source = GLSL_OUT "layout(constant_id = 0) const float x = 1;\n"
                                  "layout(constant_id = 1) const bool on = false;\n"
                                  "void main() { if (on) o[0] = floatBitsToUint(x); }";
    const float values[] = {1e-9F, INFINITY, -INFINITY, NAN, -0.0F};
    for (size_t i = 0; i < 2 * LENGTH(values); i++) {
        shoal_scalar value = shoal_f32(values[i / 2]);
        shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){
            .source = source, CONSTANTS({"x", value}, {"on", shoal_bool(i % 2)})});
        assert_int_equal(result_of(gpu, kernel), i % 2 ? value.u32 : 0);
    }
}

TEST(a_kernel_sees_the_limits_that_its_device_reports)
{
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_GROUP_SIZE_Y] = 33;
    desc.limits[SHOAL_LIMIT_GROUPS_Z] = 77;
    shoal_device *device;
    assert_ok(shoal_device_open(&desc, &device));
    shoal_kernel *kernel =
        start(device, (shoal_kernel_desc){.source = GLSL_OUT
                                          "void main() { for (int i = 0; i < 3; i++) {\n"
                                          "o[i] = gl_MaxComputeWorkGroupSize[i];\n"
                                          "o[3 + i] = gl_MaxComputeWorkGroupCount[i]; } }"});
    uint32_t seen[6];
    run_on(device, kernel, seen, LENGTH(seen));
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(seen[i], shoal_device_env(device)->limits[SHOAL_LIMIT_GROUP_SIZE_X + i]);
        assert_int_equal(seen[3 + i], shoal_device_env(device)->limits[SHOAL_LIMIT_GROUPS_X + i]);
    }
    assert_int_equal(seen[1], 33);
    shoal_kernel_release(kernel);
    shoal_device_close(device);
}

TEST(a_kernel_past_the_devices_limits_never_reaches_the_driver)
{
    uint64_t limit = gpu_limit(SHOAL_LIMIT_SHARED_BYTES);
    shoal_kernel_desc desc = {
        .source = format("shared uint s[%d]; void main() { s[1] = 1; }", (int)limit / 4 + 1)};
    uint64_t builds = cache_info().pipeline_builds;
    shoal_kernel *kernel = NULL;
    assert_refused(SHOAL_ERROR_LIMIT, format("%d", (int)limit + 4),
                   shoal_kernel_create(gpu, &desc, &kernel));
    assert_contains(shoal_last_error(), format("%d", (int)limit));

    shoal_env roomy = *shoal_device_env(gpu);
    roomy.limits[SHOAL_LIMIT_SHARED_BYTES] *= 2;
    desc = (shoal_kernel_desc){.module = compile_for(&roomy, &desc)};
    assert_refused(SHOAL_ERROR_LIMIT, "shared", shoal_kernel_create(gpu, &desc, &kernel));
    assert_null(kernel);
    assert_int_equal(cache_info().pipeline_builds, builds);
}

TEST(the_same_input_gives_the_same_kernel_until_it_is_evicted)
{
    shoal_kernel_desc descs[] = {writing(1), writing(2)};
    assert_false(is_cached(descs[0]));
    shoal_kernel *kernels[] = {make_kernel(&descs[0]), make_kernel(&descs[1])};
    assert_ptr_equal(make_kernel(&descs[0]), kernels[0]);
    assert_int_equal(result_of(gpu, kernels[1]), 2);
    assert_int_equal(shoal_kernel_cache_get_info(gpu).kernels, 2);

    shoal_kernel_cache_evict(kernels[0]);
    assert_false(is_cached(descs[0]));
    assert_true(is_cached(descs[1]));
    assert_ptr_not_equal(make_kernel(&descs[0]), kernels[0]);

    shoal_kernel_cache_clear(gpu);
    assert_int_equal(shoal_kernel_cache_get_info(gpu).bytes, 0);
    assert_false(is_cached(descs[1]));
    assert_int_equal(result_of(gpu, kernels[0]), 1);
}

TEST(a_portable_module_runs_and_gives_one_kernel)
{
    shoal_kernel_desc source = writing(5);
    shoal_kernel_desc desc = {.module = compile_for(NULL, &source)};
    assert_ptr_equal(make_kernel(&desc), make_kernel(&desc));
    assert_ptr_equal(shoal_kernel_module(make_kernel(&desc)), desc.module);
    assert_int_equal(result_of(gpu, make_kernel(&desc)), 5);
}

TEST(the_kernel_cache_is_bounded_and_evicts_the_least_recently_used)
{
    shoal_kernel_desc kept = writing(10);
    make_kernel(&kept);
    uint64_t bound = shoal_kernel_cache_get_info(gpu).bytes * 7 / 2;
    assert_ok(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true, .memory_limit = bound}));
    for (uint32_t n = 11; n < 17; n++) {
        shoal_kernel_desc desc = writing(n);
        make_kernel(&desc);
        make_kernel(&kept);
        assert_true(shoal_kernel_cache_get_info(gpu).bytes <= bound);
    }
    assert_true(is_cached(kept) && is_cached(writing(16)));
    assert_false(is_cached(writing(11)));
}

/* Makes a kernel as a new process would, and gives whether the driver had its pipeline from disk.
 */
static bool loads_pipeline(shoal_device *device, uint32_t n)
{
    shoal_cache_clear_memory();
    shoal_kernel_cache_clear(device);
    uint64_t loads = cache_info().pipeline_loads;
    shoal_kernel *kernel = start(device, writing(n));
    assert_int_equal(result_of(device, kernel), n);
    shoal_kernel_release(kernel);
    return cache_info().pipeline_loads > loads;
}

TEST(both_levels_come_back_from_disk)
{
    assert_false(loads_pipeline(gpu, 3));
    uint64_t compiles = cache_info().compiles;
    assert_true(loads_pipeline(gpu, 3));
    assert_int_equal(cache_info().compiles, compiles);
}

TEST(another_device_shares_the_module_but_not_the_pipeline)
{
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_BUFFER_BYTES] = 1 << 28;
    shoal_device *other;
    assert_ok(shoal_device_open(&desc, &other));
    loads_pipeline(gpu, 3);
    size_t count;
    size_t size;
    const char *first = cache_files(".pipeline", &count)[0];
    const char *bytes = read_bytes(first, &size);
    assert_int_equal(unlink(first), 0);

    uint64_t compiles = cache_info().compiles;
    assert_false(loads_pipeline(other, 3));
    assert_int_equal(cache_info().compiles, compiles);

    /* Nor does it take the first device's file under its own name. */
    write_bytes(cache_files(".pipeline", &count)[0], bytes, size);
    assert_false(loads_pipeline(other, 3));
    assert_true(loads_pipeline(other, 3));
    shoal_device_close(other);
}

TEST(damaged_pipelines_are_rebuilt)
{
    loads_pipeline(gpu, 4);
    size_t count;
    size_t size;
    const char *path = cache_files(".pipeline", &count)[0];
    char *bytes = read_bytes(path, &size);
    bytes[size - 1] ^= 1;
    const size_t sizes[] = {0, size - 1, size};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        write_bytes(path, bytes, sizes[i]);
        assert_false(loads_pipeline(gpu, 4));
        assert_true(loads_pipeline(gpu, 4));
    }
}

TEST(started_kernels_can_be_polled_awaited_or_just_dispatched)
{
    const int32_t workers[] = {SHOAL_NO_WORKERS, 1, 4};
    for (size_t w = 0; w < LENGTH(workers); w++) {
        shoal_device *device = open_with_workers(workers[w]);
        shoal_kernel *kernels[9];
        for (uint32_t i = 0; i < LENGTH(kernels); i++)
            kernels[i] = start(device, writing(100 * (uint32_t)w + i));
        for (uint32_t i = LENGTH(kernels); i-- > 0;) {
            bool done = false;
            while (i % 3 == 0 && !done) {
                assert_ok(shoal_kernel_poll(kernels[i], &done));
                assert_true(done || workers[w] != SHOAL_NO_WORKERS);
            }
            if (i % 3 == 1)
                assert_ok(shoal_kernel_wait(kernels[i], SHOAL_FOREVER));
            assert_int_equal(result_of(device, kernels[i]), 100 * w + i);
            shoal_kernel_release(kernels[i]);
        }
        shoal_device_close(device);
    }
}

TEST(a_started_kernel_keeps_its_own_copy_of_the_source)
{
    shoal_kernel_desc desc = writing(8);
    shoal_kernel *kernel = start(gpu, desc);
    memset((char *)desc.source, '?', strlen(desc.source));
    assert_int_equal(result_of(gpu, kernel), 8);
    shoal_kernel_release(kernel);
}

TEST(a_started_kernels_failure_reaches_whoever_waits)
{
    shoal_kernel_desc desc = {.label = "wrong", .source = WRITES_N};
    shoal_kernel *kernel = start(gpu, desc);
    assert_refused(SHOAL_ERROR_COMPILE, "'N'",
                   shoal_dispatch(queue, kernel, &(shoal_launch){.groups = {1}}));
    assert_refused(SHOAL_ERROR_COMPILE, "'N'", shoal_kernel_wait(kernel, 0));
    assert_error_at("wrong", 4, 22);
    assert_null(shoal_kernel_reflection(kernel));
    assert_false(is_cached(desc));
    shoal_kernel_release(kernel);
}

/* Holds a device's one worker until the barrier is reached a second time. */
typedef struct blocker {
    pool_job job;
    pthread_barrier_t barrier;
} blocker;

static void block(pool_job *job)
{
    pthread_barrier_wait(&((blocker *)job)->barrier);
    pthread_barrier_wait(&((blocker *)job)->barrier);
}

static shoal_device *open_blocked(blocker *busy)
{
    shoal_device *device = open_with_workers(1);
    *busy = (blocker){{block}};
    pthread_barrier_init(&busy->barrier, NULL, 2);
    pool_submit(&device->workers, &busy->job);
    pthread_barrier_wait(&busy->barrier);
    return device;
}

TEST(a_queued_kernel_times_out_and_is_cancelled_only_if_nobody_else_holds_it)
{
    blocker busy;
    shoal_device *device = open_blocked(&busy);
    uint64_t compiles = cache_info().compiles;
    shoal_kernel *kernel = start(device, writing(1));
    assert_refused(SHOAL_ERROR_TIMEOUT, "", shoal_kernel_wait(kernel, 1000000));
    assert_ptr_equal(start(device, writing(1)), kernel);
    assert_false(shoal_kernel_cancel(kernel));
    shoal_kernel_release(kernel);
    assert_true(shoal_kernel_cancel(kernel));
    assert_refused(SHOAL_ERROR_CANCELLED, "cancelled", shoal_kernel_wait(kernel, SHOAL_FOREVER));
    shoal_kernel_release(kernel);
    assert_int_equal(cache_info().compiles, compiles);

    /* A dispatch does not wait behind the queue. */
    kernel = start(device, writing(1));
    assert_int_equal(result_of(device, kernel), 1);
    assert_false(shoal_kernel_cancel(kernel));
    shoal_kernel_release(kernel);

    pthread_barrier_wait(&busy.barrier);
    shoal_device_close(device);
    pthread_barrier_destroy(&busy.barrier);
}

TEST(a_rehearsal_starts_an_algorithms_kernels_without_waiting)
{
    blocker busy;
    shoal_device *device = open_blocked(&busy);
    shoal_stream *stream = shoal_device_stream(device);
    shoal_buffer *buffer;
    shoal_buffer_desc contents = {.type = SHOAL_U32, .length = 4, .data = (uint32_t[]){1, 2, 3, 0}};
    assert_ok(shoal_buffer_create(device, &contents, &buffer));
    shoal_view all = shoal_buffer_view(buffer);
    shoal_reduce_desc sum = {
        .in = shoal_slice(all, 0, 3), .out = shoal_slice(all, 3, 1), .transform = "2u * x"};

    uint64_t builds = cache_info().pipeline_builds;
    assert_ok(shoal_rehearsal_begin(stream));
    assert_ok(shoal_reduce(stream, &sum));
    assert_ok(shoal_rehearsal_end(stream, NULL));
    assert_int_equal(cache_info().pipeline_builds, builds);
    uint64_t started = shoal_kernel_cache_get_info(device).misses;
    assert_true(started > 0);

    pthread_barrier_wait(&busy.barrier);
    uint32_t total;
    assert_ok(shoal_reduce(stream, &sum));
    assert_ok(shoal_read(stream, sum.out, &total));
    assert_int_equal(total, 12);
    assert_int_equal(shoal_kernel_cache_get_info(device).misses, started);
    shoal_buffer_destroy(buffer);
    shoal_device_close(device);
    pthread_barrier_destroy(&busy.barrier);
}

TEST(closing_a_device_finishes_its_kernels_and_lets_go_of_them)
{
    shoal_device *device = open_with_workers(2);
    uint64_t builds = cache_info().pipeline_builds;
    for (uint32_t n = 0; n < 6; n++)
        shoal_kernel_release(start(device, writing(n)));
    shoal_kernel *kernel = start(device, writing(6));
    shoal_device_close(device);
    assert_int_equal(cache_info().pipeline_builds - builds, 7);
    assert_ok(shoal_kernel_wait(kernel, 0));
    assert_int_equal(device->references, 1); /* That kernel's. */
    shoal_kernel_release(kernel);
}

enum { SHARED_KERNELS = 6 };

typedef struct racer {
    pthread_t thread;
    const shoal_kernel_desc *descs;
    uint64_t seed;
    bool meddles;
    bool failed;
} racer;

static void *race(void *argument)
{
    racer *self = argument;
    for (int i = 0; i < 40 && !self->failed; i++) {
        const shoal_kernel_desc *desc = &self->descs[(i + self->seed) % SHARED_KERNELS];
        uint64_t choice = random_below(&(uint64_t){self->seed * 100 + i}, 8);
        shoal_kernel *kernel = NULL;
        self->failed =
            (choice % 2 ? shoal_kernel_create_async : shoal_kernel_create)(gpu, desc, &kernel);
        bool cancelled = self->meddles && choice < 4 && shoal_kernel_cancel(kernel);
        if (self->meddles && choice == 5)
            shoal_kernel_cache_evict(kernel);
        if (self->meddles && choice == 7)
            shoal_kernel_cache_clear(gpu);
        self->failed |= shoal_kernel_wait(kernel, SHOAL_FOREVER) !=
                        (cancelled ? SHOAL_ERROR_CANCELLED : SHOAL_OK);
        shoal_kernel_release(kernel);
    }
    return NULL;
}

static void run_racers(bool meddle)
{
    shoal_kernel_desc descs[SHARED_KERNELS];
    for (uint32_t i = 0; i < SHARED_KERNELS; i++)
        descs[i] = writing(i);
    racer racers[8];
    for (size_t i = 0; i < LENGTH(racers); i++) {
        racers[i] = (racer){.descs = descs, .seed = i, .meddles = meddle};
        assert_int_equal(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
    }
    for (size_t i = 0; i < LENGTH(racers); i++)
        pthread_join(racers[i].thread, NULL);
    for (size_t i = 0; i < LENGTH(racers); i++)
        assert_false(racers[i].failed);
}

TEST(equal_requests_from_many_threads_build_once)
{
    shoal_cache_info before = cache_info();
    run_racers(false);
    assert_int_equal(cache_info().compiles - before.compiles, SHARED_KERNELS);
    assert_int_equal(cache_info().pipeline_builds - before.pipeline_builds, SHARED_KERNELS);
    assert_int_equal(cache_info().pipeline_loads, before.pipeline_loads);
}

TEST(one_threads_cancelling_and_evicting_never_fails_another)
{
    run_racers(true);
}

TEST(a_reload_takes_a_changed_include_and_a_failed_one_keeps_the_old_kernel)
{
    shoal_kernel_desc desc = {.path = "k.comp"};
    write_text("k.comp", "#include \"n.h\"\n" WRITES_N);
    write_text("n.h", "#define N 1");
    shoal_kernel *kernel = start(gpu, desc);
    shoal_kernel *first = shoal_kernel_retain(kernel);
    bool changed = true;
    shoal_kernel_cache_clear(gpu);
    assert_ok(shoal_kernel_reload(&kernel, &desc, &changed));
    assert_false(changed);

    write_text("n.h", "#define N oops");
    assert_refused(SHOAL_ERROR_COMPILE, "oops", shoal_kernel_reload(&kernel, &desc, &changed));
    assert_ptr_equal(kernel, first);

    write_text("n.h", "#define N 2");
    assert_ok(shoal_kernel_reload(&kernel, &desc, &changed));
    assert_true(changed);
    assert_int_equal(result_of(gpu, kernel), 2);
    assert_int_equal(result_of(gpu, first), 1);
    shoal_kernel_release(kernel);
    shoal_kernel_release(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_DEVICE_TEST(constants_arrive_exactly),
        SCRATCH_DEVICE_TEST(a_kernel_sees_the_limits_that_its_device_reports),
        SCRATCH_DEVICE_TEST(a_kernel_past_the_devices_limits_never_reaches_the_driver),
        SCRATCH_DEVICE_TEST(the_same_input_gives_the_same_kernel_until_it_is_evicted),
        SCRATCH_DEVICE_TEST(a_portable_module_runs_and_gives_one_kernel),
        SCRATCH_DEVICE_TEST(the_kernel_cache_is_bounded_and_evicts_the_least_recently_used),
        SCRATCH_DEVICE_TEST(both_levels_come_back_from_disk),
        SCRATCH_DEVICE_TEST(another_device_shares_the_module_but_not_the_pipeline),
        SCRATCH_DEVICE_TEST(damaged_pipelines_are_rebuilt),
        SCRATCH_DEVICE_TEST(started_kernels_can_be_polled_awaited_or_just_dispatched),
        SCRATCH_DEVICE_TEST(a_started_kernel_keeps_its_own_copy_of_the_source),
        SCRATCH_DEVICE_TEST(a_started_kernels_failure_reaches_whoever_waits),
        SCRATCH_DEVICE_TEST(
            a_queued_kernel_times_out_and_is_cancelled_only_if_nobody_else_holds_it),
        SCRATCH_DEVICE_TEST(a_rehearsal_starts_an_algorithms_kernels_without_waiting),
        SCRATCH_DEVICE_TEST(closing_a_device_finishes_its_kernels_and_lets_go_of_them),
        SCRATCH_DEVICE_TEST(equal_requests_from_many_threads_build_once),
        SCRATCH_DEVICE_TEST(one_threads_cancelling_and_evicting_never_fails_another),
        SCRATCH_DEVICE_TEST(a_reload_takes_a_changed_include_and_a_failed_one_keeps_the_old_kernel),
    };
    return RUN_DEVICE_TESTS(tests);
}
