#include "support/device.h"

#include "kernels.h"

#include <pthread.h>

/* Counts its invocations, and keeps the greatest ids and the group counts that it sees. */
static const char census_source[] = "#version 450\n"
                                    "layout(local_size_x = 4, local_size_y = 2) in;\n"
                                    "layout(binding = 0) buffer Census { uint census[]; };\n"
                                    "void main() {\n"
                                    "  atomicAdd(census[0], 1u);\n"
                                    "  for (int i = 0; i < 3; i++) {\n"
                                    "    atomicMax(census[1 + i], gl_GlobalInvocationID[i]);\n"
                                    "    atomicMax(census[4 + i], gl_NumWorkGroups[i]);\n"
                                    "  }\n"
                                    "}\n";

static void census_in_c(const shoal_twin_part *part)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint32_t *census = WORDS_OF(part, 0), invocations = 1;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 3; i++) {
        invocations *= (uint32_t)(part->end[i] - part->first[i]);
        census[1 + i] = census[1 + i] < part->end[i] ? (uint32_t)part->end[i] - 1 : census[1 + i];
        census[4 + i] = part->groups[i];
    }
    census[0] += invocations;
    pthread_mutex_unlock(&lock);
}

static const shoal_twin census_twin = {census_in_c, {"census"}};

/* A device that takes at most 3 x 2 x 2 groups at a time, with the kernel and its buffers. */
static struct {
    shoal_device *device;
    shoal_stream *stream;
    shoal_kernel *kernel;
    shoal_buffer *buffer;
    shoal_view census;
    shoal_view words;
} small;

static int open_small(void **state)
{
    shoal_device_desc desc = device_profile();
    desc.limits[SHOAL_LIMIT_GROUPS_X] = 3;
    desc.limits[SHOAL_LIMIT_GROUPS_Y] = desc.limits[SHOAL_LIMIT_GROUPS_Z] = 2;
    assert_ok(shoal_device_open(&desc, &small.device));
    small.stream = shoal_device_stream(small.device);
    assert_ok(shoal_kernel_create(
        small.device, &(shoal_kernel_desc){"census", .source = census_source, .twin = &census_twin},
        &small.kernel));
    assert_ok(shoal_buffer_create(small.device, &(shoal_buffer_desc){"words", SHOAL_U32, 200},
                                  &small.buffer));
    small.census = shoal_slice(shoal_buffer_view(small.buffer), 0, 7);
    small.words = shoal_slice(shoal_buffer_view(small.buffer), 99, 100);
    return device_setup(state);
}

static int close_small(void **state)
{
    shoal_kernel_release(small.kernel);
    shoal_buffer_destroy(small.buffer);
    shoal_device_close(small.device);
    return device_teardown(state);
}

static shoal_status take_census(shoal_launch launch)
{
    launch.args = (shoal_arg[]){shoal_arg_view("census", small.census)};
    launch.arg_count = 1;
    assert_ok(shoal_fill(small.stream, small.census, shoal_u32(0)));
    return shoal_dispatch(small.stream, small.kernel, &launch);
}

static void check_census(uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t expected[7] = {8 * x * y * z, 4 * x - 1, 2 * y - 1, z - 1, x, y, z};
    if (expected[0] == 0)
        memset(expected, 0, sizeof expected);
    uint32_t got[7];
    assert_ok(shoal_read(small.stream, small.census, got));
    assert_memory_equal(got, expected, sizeof got);
}

TEST(grids_run_whole_in_every_dimension)
{
    assert_ok(take_census((shoal_launch){.threads = {5}}));
    check_census(2, 1, 1);
    assert_ok(take_census((shoal_launch){.threads = {41, 9}}));
    check_census(11, 5, 1);
    assert_ok(take_census((shoal_launch){.groups = {7, 3, 5}}));
    check_census(7, 3, 5);
    assert_ok(take_census((shoal_launch){.over = small.words}));
    check_census(25, 1, 1);
}

TEST(an_empty_grid_runs_nothing)
{
    const shoal_launch empty[] = {{.threads = {0}},
                                  {.threads = {0, 5}},
                                  {.groups = {2, 0, 2}},
                                  {.threads = {5, 0}, .dimensions = 2},
                                  {.over = shoal_slice(small.words, 0, 0)}};
    for (size_t i = 0; i < LENGTH(empty); i++) {
        assert_ok(take_census(empty[i]));
        check_census(0, 0, 0);
    }
}

TEST(a_grid_that_makes_no_sense_is_refused)
{
    assert_refused(SHOAL_ERROR_INVALID, "only one",
                   take_census((shoal_launch){.threads = {1}, .groups = {1}}));
    assert_refused(SHOAL_ERROR_INVALID, "three u32",
                   take_census((shoal_launch){.indirect = shoal_slice(small.words, 0, 2)}));
    assert_refused(SHOAL_ERROR_LIMIT, "can number",
                   take_census((shoal_launch){.threads = {UINT64_MAX}}));
    assert_refused(SHOAL_ERROR_LIMIT, "can number",
                   take_census((shoal_launch){.threads = {1, (1ULL << 32) + 1}}));
    /* Rounding this up in 32 bits would give an empty grid. */
    assert_refused(SHOAL_ERROR_LIMIT, "357913942 dispatches",
                   take_census((shoal_launch){.threads = {UINT32_MAX}}));
}

TEST(a_count_on_the_device_sizes_the_grid)
{
    static const uint32_t counts[] = {0, 1, 12, 13, 77, 100};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        assert_ok(shoal_write(small.stream, small.words, &counts[i], sizeof *counts));
        assert_ok(take_census((shoal_launch){.over = shoal_counted(small.words, small.words)}));
        check_census((counts[i] + 3) / 4, 1, 1);
    }
}

TEST(a_count_past_its_view_is_reported_once_and_kept_within_it)
{
    assert_ok(shoal_fill(small.stream, small.words, shoal_u32(UINT32_MAX)));
    assert_ok(take_census(
        (shoal_launch){.over = shoal_counted(shoal_slice(small.words, 0, 8), small.words)}));
    assert_refused(SHOAL_ERROR_RANGE, "buffer 'words' was 4294967295, past the limit of 8",
                   shoal_finish(small.stream));
    check_census(2, 1, 1);
}

TEST(an_oversized_indirect_dispatch_runs_nothing_and_is_reported)
{
    assert_ok(shoal_write(small.stream, small.words, (uint32_t[]){3, 2, 2, 1, 3, 1}, 24));
    assert_ok(take_census((shoal_launch){.indirect = small.words}));
    check_census(3, 2, 2);
    assert_ok(take_census((shoal_launch){.indirect = shoal_slice(small.words, 3, 3)}));
    assert_refused(SHOAL_ERROR_LIMIT,
                   "'census' did not run: its indirect dispatch asked for 1 x 3 x 1 groups, and "
                   "the limit is 3 x 2 x 2",
                   shoal_finish(small.stream));
    check_census(0, 0, 0);
}

TEST(an_indirect_dispatch_follows_the_kernel_that_sized_it)
{
    shoal_view groups = U32S(2, 0, 0);
    shoal_view census = make_view(SHOAL_U32, 7, NULL);
    assert_ok(add(queue, make_add(), groups, 1));
    assert_ok(shoal_dispatch(
        queue, make_twinned(census_source, census_twin),
        &(shoal_launch){.indirect = groups, SHOAL_ARGS(shoal_arg_view("census", census))}));
    assert_u32s(census, 24, 11, 1, 0, 3, 1, 1);
}

static void number_in_c(const shoal_twin_part *part)
{
    FOR_INVOCATIONS (i, part) {
        WORDS_OF(part, 0)[i] = (uint32_t)i;
        if (i == part->args[0].length - 1)
            memcpy(part->args[1].data,
                   (uint32_t[]){(uint32_t)i / part->group_size[0], part->groups[0]}, 8);
    }
}

TEST(one_thread_past_65535_groups_runs)
{
    enum { THREADS = 65535 * 64 + 1 };
    shoal_view out = make_view(SHOAL_U32, THREADS, NULL);
    shoal_view last = U32S(0, 0);
    shoal_kernel *kernel = make_twinned("#version 450\nlayout(local_size_x = 64) in;\n"
                                        "layout(binding = 0) buffer Out { uint values[]; };\n"
                                        "layout(binding = 1) buffer Last { uint last[]; };\n"
                                        "void main() {\n"
                                        "  uint i = gl_GlobalInvocationID.x;\n"
                                        "  values[i] = i;\n"
                                        "  if (i == values.length() - 1) { last[0] = "
                                        "gl_WorkGroupID.x; last[1] = gl_NumWorkGroups.x; }\n"
                                        "}",
                                        (shoal_twin){number_in_c, {"values", "last"}});
    assert_ok(shoal_dispatch(
        queue, kernel,
        &(shoal_launch){.threads = {THREADS},
                        SHOAL_ARGS(shoal_arg_view("values", out), shoal_arg_view("last", last))}));
    assert_u32s(last, 65535, 65536);
    const uint32_t *values = read_view(out);
    for (uint32_t i = 0; i < THREADS; i++)
        if (values[i] != i)
            fail_msg("element %u is %u", i, values[i]);
}

TEST(a_workgroup_never_has_more_subgroups_than_the_driver_allows)
{
    shoal_device *device;
    shoal_device_desc desc = device_profile();
    assert_ok(shoal_device_open(&desc, &device));
    shoal_kernel *kernel;
    shoal_status status = shoal_kernel_create(
        device,
        &(shoal_kernel_desc){
            .source = "#version 450\nlayout(local_size_x = 1024) in; void main() {}",
            .subgroup_size = (uint32_t)shoal_device_env(device)->limits[SHOAL_LIMIT_SUBGROUP_MIN]},
        &kernel);
    /* Only the driver knows its limit, and its validation objects to a kernel that passes it. */
    if (status != SHOAL_OK && !gpu_is_cpu() &&
        shoal_env_has(shoal_device_env(device), SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL))
        assert_refused(SHOAL_ERROR_LIMIT, "subgroups", status);
    shoal_kernel_release(kernel);
    shoal_device_close(device);
}

TEST(a_picked_group_size_fits_the_limits_and_the_grid)
{
    static const struct {
        uint64_t threads[3];
        uint32_t expected[3];
    } rows[] = {{{1000000}, {128, 1, 1}},
                {{640, 480}, {16, 8, 1}},
                {{3, 1000}, {4, 32, 1}},
                {{1, 1, 999}, {1, 1, 64}},
                {{0}, {1, 1, 1}}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        uint32_t size[3];
        shoal_env_pick_group_size(shoal_env_portable(), rows[i].threads, size);
        assert_memory_equal(size, rows[i].expected, sizeof size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(grids_run_whole_in_every_dimension),
        DEVICE_TEST(an_empty_grid_runs_nothing),
        DEVICE_TEST(a_grid_that_makes_no_sense_is_refused),
        DEVICE_TEST(a_count_on_the_device_sizes_the_grid),
        DEVICE_TEST(a_count_past_its_view_is_reported_once_and_kept_within_it),
        DEVICE_TEST(an_oversized_indirect_dispatch_runs_nothing_and_is_reported),
        DEVICE_TEST(an_indirect_dispatch_follows_the_kernel_that_sized_it),
        DEVICE_TEST(one_thread_past_65535_groups_runs),
        DEVICE_TEST(a_workgroup_never_has_more_subgroups_than_the_driver_allows),
        DEVICE_TEST(a_picked_group_size_fits_the_limits_and_the_grid),
    };
    return cmocka_run_group_tests(tests, open_small, close_small);
}
