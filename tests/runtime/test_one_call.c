/* Calls on host streams. Each runs in every place, and the device's are staged as a GPU's are. */
#include "support/device.h"

#include "kernels.h"
#include "runtime/host/costs.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARRAY_OF(type, name) shoal_array(type, name, LENGTH(name))
#define assert_words(name, ...) \
    assert_memory_equal(name, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

static void in_each_place(void (*check)(shoal_stream *host))
{
    for (shoal_place place = SHOAL_PLACE_BEST; place <= SHOAL_PLACE_DEVICE; place++) {
        check(shoal_host_stream(place));
        if (place != SHOAL_PLACE_BEST)
            assert_int_equal(shoal_last_place(), gpu_is_cpu() ? SHOAL_PLACE_CPU : place);
    }
}

static bool is_loaded(const char *library)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    char line[4096];
    bool found = false;
    while (fgets(line, sizeof line, maps))
        found = found || strstr(line, library);
    (void)fclose(maps);
    return found;
}

/* This runs before the program has opened any device. */
TEST(small_calls_load_no_driver)
{
    uint32_t numbers[] = {1, 2, 3};
    shoal_scalar total;
    assert_int_equal(shoal_last_place(), SHOAL_PLACE_BEST);
    for (int i = 0; i < 10000; i++)
        assert_ok(shoal_reduce(
            SHOAL_HOST, &(shoal_reduce_desc){ARRAY_OF(SHOAL_U32, numbers), .result = &total}));
    assert_int_equal(total.u32, 6);
    assert_int_equal(shoal_last_place(), SHOAL_PLACE_CPU);
    assert_false(is_loaded("libvulkan") || is_loaded("libEGL"));
}

/* Makes calls that take these times, and gives how many went to the device. */
static unsigned simulate(unsigned kind, unsigned calls, uint64_t on_cpu, uint64_t on_device)
{
    unsigned chosen = 0;
    for (unsigned i = 0; i < calls; i++) {
        shoal_place place = costs_choose(kind, MIB);
        shoal_device *shared;
        if (place == SHOAL_PLACE_DEVICE && chosen++ == 0) {
            assert_ok(shoal_device_open_shared(&shared));
            shoal_device_close(shared);
        }
        costs_record(kind, MIB, place, place == SHOAL_PLACE_CPU ? on_cpu : on_device);
    }
    return chosen;
}

/* So does this, since a software device is ruled out once it is seen. */
TEST(the_quicker_place_is_chosen_once_it_has_paid_for_opening)
{
    enum { KIND = HOST_CALL_KINDS - 3 };
    assert_int_equal(simulate(KIND, 100000, 40000, 100000), 0);
    assert_int_equal(simulate(KIND + 1, 100, 1000000, 100000), 0);
    assert_false(device_shared_is_open());
    assert_in_range(simulate(KIND + 1, 1000, 1000000, 100000), 700, 900);
    assert_in_range(simulate(KIND + 1, 1000, 1000000, 100000), 990, 999);
    assert_in_range(simulate(KIND + 1, 1000, 1000000, 5000000), 1, 30);
    assert_in_range(simulate(KIND + 2, 1000, 1000000, 2000000), 3, 20);
}

static void check_algorithms(shoal_stream *host)
{
    uint32_t keys[] = {5, 1, 4, 1}, values[] = {0, 1, 2, 3}, out[] = {9, 9, 9, 9, 9}, count = 0;
    shoal_view in = ARRAY_OF(SHOAL_U32, keys), to = ARRAY_OF(SHOAL_U32, out);
    shoal_view kept = shoal_array(SHOAL_U32, &count, 1), other = ARRAY_OF(SHOAL_U32, values);
    shoal_predicate large = {SHOAL_COMPARE_GREATER, shoal_u32(1)};
    assert_ok(shoal_select(host, &(shoal_select_desc){in, large, .out = to, .out_count = kept}));
    assert_words(out, 5, 4, 9, 9, 9);
    assert_int_equal(count, 2);
    assert_ok(shoal_select(host, &(shoal_select_desc){in, large, .out_indices = to}));
    assert_words(out, 0, 2, 9, 9, 9);
    assert_ok(shoal_scan(host, &(shoal_scan_desc){shoal_counted(in, kept), to}));
    assert_words(out, 5, 6, 9, 9, 9);
    assert_ok(shoal_partition(host, &(shoal_select_desc){in, large, .out = to}));
    assert_words(out, 5, 4, 1, 1, 9);
    assert_ok(shoal_mask(host, &(shoal_mask_desc){in, to, large}));
    assert_words(out, 1, 0, 1, 0, 9);
    assert_ok(shoal_sort(host, &(shoal_sort_desc){in, .values = other}));
    assert_words(keys, 1, 1, 4, 5);
    assert_words(values, 1, 3, 2, 0);
    assert_ok(shoal_gather(host, &(shoal_gather_desc){in, other, to}));
    assert_words(out, 1, 5, 4, 1, 9);
    assert_ok(shoal_unique(host, &(shoal_unique_desc){in, to, kept}));
    assert_words(out, 1, 4, 5, 1, 9);
    assert_ok(shoal_run_length(host, &(shoal_run_length_desc){in, .out_lengths = to, kept}));
    assert_words(out, 2, 1, 1, 1, 9);
    assert_ok(shoal_histogram(host, &(shoal_histogram_desc){in, to}));
    assert_words(out, 0, 2, 0, 0, 1);
    assert_ok(shoal_argmax(host, &(shoal_extreme_desc){in, .out_value = to}));
    assert_words(out, 3, 2, 0, 0, 1);
    assert_ok(shoal_reduce(host, &(shoal_reduce_desc){shoal_slice(in, 1, 3), .out = kept}));
    assert_int_equal(count, 10);
    assert_ok(shoal_sort(host, &(shoal_sort_desc){shoal_array(SHOAL_F64, NULL, 0)}));
}

TEST(every_algorithm_writes_what_it_makes_and_no_more)
{
    in_each_place(check_algorithms);
}

static void check_refusals(shoal_stream *host)
{
    uint32_t words[] = {1, 2, 3, 4}, index = 4;
    shoal_view all = ARRAY_OF(SHOAL_U32, words), past = shoal_array(SHOAL_U32, &index, 1);
    const struct {
        shoal_view in, out;
        shoal_status status;
        const char *words;
    } cases[] = {
        {shoal_slice(all, 0, 3), shoal_slice(all, 1, 3), SHOAL_ERROR_INVALID,
         "`out` overlaps `in`"},
        {all, past, SHOAL_ERROR_RANGE, "`out` is too short"},
        {shoal_slice(all, 1, 4), .status = SHOAL_ERROR_RANGE, "passes the end"},
        {shoal_array(SHOAL_U32, NULL, 1), .status = SHOAL_ERROR_INVALID, "`in`: the array is NULL"},
        {shoal_array(SHOAL_U32, (char *)words + 1, 1), .status = SHOAL_ERROR_INVALID,
         "multiples of 4"},
        {U32S(1), .status = SHOAL_ERROR_INVALID, "only views from shoal_array()"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i].status, cases[i].words,
                       shoal_scan(host, &(shoal_scan_desc){cases[i].in, cases[i].out}));
    assert_refused(SHOAL_ERROR_RANGE, "past the input",
                   shoal_gather(host, &(shoal_gather_desc){all, past, past}));
    assert_refused(SHOAL_ERROR_INVALID, "needs a host stream",
                   shoal_scan(queue, &(shoal_scan_desc){all}));
    assert_refused(SHOAL_ERROR_INVALID, "a device's stream", shoal_finish(host));
    assert_ok(shoal_scan(host, &(shoal_scan_desc){all, all}));
    assert_words(words, 1, 3, 6, 10);
}

TEST(wrong_arrays_are_refused_and_the_next_call_works)
{
    in_each_place(check_refusals);
}

static shoal_status add_on(shoal_stream *host, shoal_view data, const shoal_kernel_desc *kernel)
{
    return shoal_run(
        host, kernel,
        &(shoal_launch){.over = data,
                        SHOAL_ARGS(shoal_arg_view("data", data), shoal_arg_u32("k", 5))});
}

static void check_kernel(shoal_stream *host)
{
    uint32_t words[] = {1, 2, 3, 4};
    assert_ok(add_on(host, shoal_array(SHOAL_U32, words + 1, 2), &(shoal_kernel_desc){ADD_KERNEL}));
    assert_words(words, 1, 7, 8, 4);
}

static void ignore_message(void *user, const char *kernel, const char *message)
{
    (void)user;
    (void)kernel;
    (void)message;
}

TEST(calls_that_need_a_device_refuse_host_streams_and_arrays)
{
    shoal_view array = shoal_array(SHOAL_U32, &(uint32_t){0}, 1);
    shoal_printer printer = {ignore_message};
    assert_refused(SHOAL_ERROR_INVALID, "host stream",
                   shoal_stream_set_printer(SHOAL_HOST, &printer));
    assert_refused(SHOAL_ERROR_INVALID, "did not come from",
                   shoal_ticket_wait((shoal_ticket){SHOAL_HOST}, 0));
    assert_refused(SHOAL_ERROR_INVALID, "the application's",
                   shoal_buffer_resize(queue, array.buffer, 2));
    shoal_buffer_destroy(array.buffer);
}

TEST(a_kernel_or_its_twin_runs_over_arrays)
{
    in_each_place(check_kernel);
}

TEST(glsl_goes_to_the_driver_or_says_which_to_install)
{
    uint32_t words[] = {1, 2};
    shoal_view all = ARRAY_OF(SHOAL_U32, words);
    shoal_kernel_desc no_twin = {.source = ADD_SOURCE};
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "has no C twin",
                   add_on(shoal_host_stream(SHOAL_PLACE_CPU), all, &no_twin));
    assert_ok_with_glsl(shoal_map(SHOAL_HOST, &(shoal_map_desc){all, .expression = "x * 2u"}));
    assert_ok(add_on(SHOAL_HOST, all, &no_twin));
    assert_int_equal(shoal_last_place(), SHOAL_PLACE_DEVICE);
    assert_words(words, 7, 9);
}

TEST(too_many_elements_or_bins_are_refused_before_any_is_touched)
{
    uint32_t words[] = {2, 1};
    shoal_stream *cpu = shoal_host_stream(SHOAL_PLACE_CPU);
    shoal_view vast = shoal_array(SHOAL_U32, words, UINT64_C(1) << 32);
    assert_refused(SHOAL_ERROR_LIMIT, "4294967295", shoal_scan(cpu, &(shoal_scan_desc){vast}));
    assert_refused(SHOAL_ERROR_LIMIT, "4294967295", shoal_sort(cpu, &(shoal_sort_desc){vast}));
    shoal_histogram_desc bins = {shoal_slice(vast, 0, 1), shoal_slice(vast, 1, SHOAL_MAX_BINS + 1)};
    assert_refused(SHOAL_ERROR_LIMIT, "16777217 bins", shoal_histogram(cpu, &bins));
    assert_words(words, 2, 1);
}

TEST(a_twin_names_parameters_that_its_kernel_uses)
{
    shoal_view none = shoal_array(SHOAL_U32, NULL, 0);
    shoal_kernel_desc misnamed = {.source = ADD_SOURCE, .twin = &(shoal_twin){add_in_c, {"date"}}};
    assert_refused(SHOAL_ERROR_INVALID, "date",
                   add_on(shoal_host_stream(SHOAL_PLACE_CPU), none, &misnamed));
}

static const backend *working_api;

static shoal_status wait_and_lose(backend_device *device, uint64_t serial, uint64_t timeout_ns,
                                  bool *done)
{
    (void)timeout_ns;
    TRY(working_api->wait(device, serial, SHOAL_FOREVER, done));
    return fail(SHOAL_ERROR_DEVICE_LOST, "it fell off the bus");
}

static void doom_the_shared_device(void)
{
    static backend api;
    shoal_device *shared;
    assert_ok(shoal_device_open_shared(&shared));
    shoal_device_close(shared);
    working_api = shared->api;
    api = *working_api;
    api.wait = wait_and_lose;
    shared->api = &api;
}

/* The `cpu` device is never staged to, so there it is the CPU that runs every call. */
TEST(after_a_loss_the_cpu_finishes_and_the_shared_device_opens_again)
{
    uint32_t words[] = {1, 2};
    shoal_view all = ARRAY_OF(SHOAL_U32, words);
    doom_the_shared_device();
    assert_ok(add_on(SHOAL_HOST, all, &(shoal_kernel_desc){ADD_KERNEL}));
    assert_int_equal(shoal_last_place(), SHOAL_PLACE_CPU);
    assert_words(words, 6, 7);

    shoal_map_desc twice = {all, .expression = "x * 2u"};
    assert_ok_with_glsl(shoal_map(SHOAL_HOST, &twice));
    doom_the_shared_device();
    assert_refused(SHOAL_ERROR_DEVICE_LOST, "fell off", shoal_map(SHOAL_HOST, &twice));
    assert_words(words, 12, 14);
    assert_ok(shoal_map(SHOAL_HOST, &twice));
    assert_words(words, 24, 28);
}

static void *scan_ones(void *host)
{
    enum { COUNT = 300000 };
    uint32_t *words = malloc(COUNT * sizeof *words);
    bool right = words != NULL;
    for (uint32_t round = 1; right && round <= 5; round++) {
        for (uint32_t i = 0; i < COUNT; i++)
            words[i] = round;
        right =
            shoal_scan(host, &(shoal_scan_desc){shoal_array(SHOAL_U32, words, COUNT)}) == SHOAL_OK;
        for (uint32_t i = 0; i < COUNT; i++)
            right = right && words[i] == (i + 1) * round;
    }
    free(words);
    return right ? host : NULL;
}

TEST(any_number_of_threads_may_call_at_once)
{
    pthread_t threads[6];
    for (unsigned i = 0; i < LENGTH(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, scan_ones, shoal_host_stream(i % 3)), 0);
    for (unsigned i = 0; i < LENGTH(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

static void assert_succeeds(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(a_child_process_can_use_the_cpu)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* ThreadSanitizer allows no new thread in the child. */
#endif
    shoal_stream *host = shoal_host_stream(SHOAL_PLACE_CPU);
    assert_non_null(scan_ones(host));
    pid_t child = fork();
    if (child == 0)
        _exit(scan_ones(host) == NULL);
    assert_succeeds(child);
}

TEST(a_child_process_is_refused_its_parents_driver)
{
    uint32_t words[] = {1, 2};
    shoal_view all = ARRAY_OF(SHOAL_U32, words);
    shoal_kernel_desc with_twin = {ADD_KERNEL};
    assert_ok(add_on(SHOAL_HOST, all, &with_twin));
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        bool right = gpu_is_cpu() || (shoal_finish(queue) == SHOAL_ERROR_DEVICE_LOST &&
                                      strstr(shoal_last_error(), "forked"));
        right = right && add_on(SHOAL_HOST, all, &with_twin) == SHOAL_OK &&
                shoal_last_place() == SHOAL_PLACE_CPU;
        shoal_device_close(gpu);
        _exit(!right);
    }
    assert_succeeds(child);
}

TEST(a_child_process_is_refused_a_new_opengl_device)
{
    shoal_device_desc desc = device_profile();
    shoal_backend id = shoal_device_get_info(gpu)->backend;
    if (id != SHOAL_BACKEND_GL && id != SHOAL_BACKEND_GLES)
        skip();
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        shoal_device *device;
        _exit(shoal_device_open(&desc, &device) != SHOAL_ERROR_NO_DEVICE ||
              !strstr(shoal_last_error(), "forked"));
    }
    assert_succeeds(child);
}

static void check_doubles(shoal_stream *stream, shoal_view floats, shoal_view two)
{
    const double given[] = {0.1, -INFINITY, 0x1.fffffefp127}, too_great[] = {1, -0x1.ffffffp127};
    double found[3] = {0};
    assert_ok(shoal_write_f64(stream, floats, given, 3));
    assert_refused(SHOAL_ERROR_RANGE, "element 1 is -3.40282e+38",
                   shoal_write_f64(stream, floats, too_great, 2));
    assert_refused(SHOAL_ERROR_RANGE, "that has 3", shoal_write_f64(stream, floats, given, 4));
    assert_refused(SHOAL_ERROR_INVALID, "must be f32", shoal_read_f64(stream, two, found));
    assert_ok(shoal_read_f64(stream, shoal_counted(floats, two), found));
    assert_true(found[0] == 0.1F && found[1] == -INFINITY && found[2] == 0);
    assert_ok(shoal_read_f64(stream, floats, found));
    assert_true(found[2] == FLT_MAX);
}

TEST(many_doubles_keep_their_places)
{
    enum { LENGTH = 700001 };
    static double given[LENGTH], found[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        given[i] = i;
    shoal_view floats = make_view(SHOAL_F32, LENGTH, NULL);
    assert_ok(shoal_write_f64(queue, floats, given, LENGTH));
    given[0] = 1;
    given[400000] = given[LENGTH - 1] = 1e300;
    assert_refused(SHOAL_ERROR_RANGE, "element 400000",
                   shoal_write_f64(queue, floats, given, LENGTH));
    assert_ok(shoal_read_f64(queue, floats, found));
    for (int i = 0; i < LENGTH; i++)
        assert_true(found[i] == i);
}

TEST(doubles_are_rounded_to_floats_and_overflow_is_reported)
{
    float floats[3];
    check_doubles(queue, make_view(SHOAL_F32, 3, NULL), U32S(2));
    check_doubles(SHOAL_HOST, ARRAY_OF(SHOAL_F32, floats),
                  shoal_array(SHOAL_U32, &(uint32_t){2}, 1));
}

/* LeakSanitizer takes parts of a live lavapipe device for leaks, so this gives back the process's
 * own reference as well. */
static void close_the_shared_device(void)
{
    shoal_device *shared;
    shoal_host_trim();
    assert_ok(shoal_device_open_shared(&shared));
    shoal_device_close(shared);
    shoal_device_close(shared);
}

int main(void)
{
    const struct CMUnitTest first[] = {
        cmocka_unit_test(small_calls_load_no_driver),
        cmocka_unit_test(the_quicker_place_is_chosen_once_it_has_paid_for_opening),
    };
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_algorithm_writes_what_it_makes_and_no_more),
        DEVICE_TEST(wrong_arrays_are_refused_and_the_next_call_works),
        DEVICE_TEST(calls_that_need_a_device_refuse_host_streams_and_arrays),
        DEVICE_TEST(a_kernel_or_its_twin_runs_over_arrays),
        DEVICE_TEST(glsl_goes_to_the_driver_or_says_which_to_install),
        DEVICE_TEST(too_many_elements_or_bins_are_refused_before_any_is_touched),
        DEVICE_TEST(a_twin_names_parameters_that_its_kernel_uses),
        DEVICE_TEST(after_a_loss_the_cpu_finishes_and_the_shared_device_opens_again),
        DEVICE_TEST(any_number_of_threads_may_call_at_once),
        DEVICE_TEST(a_child_process_can_use_the_cpu),
        DEVICE_TEST(a_child_process_is_refused_its_parents_driver),
        DEVICE_TEST(a_child_process_is_refused_a_new_opengl_device),
        DEVICE_TEST(many_doubles_keep_their_places),
        DEVICE_TEST(doubles_are_rounded_to_floats_and_overflow_is_reported),
    };
    int failed = cmocka_run_group_tests(first, NULL, NULL) + RUN_DEVICE_TESTS(tests);
    close_the_shared_device();
    return failed;
}
