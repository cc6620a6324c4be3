/* A machine with no Vulkan loader and no EGL, which the dlopen() below makes of any. */
#include "support/allocations.h"
#include "support/test.h"

#include <dlfcn.h>

void *dlopen(const char *file, int mode)
{
    (void)file, (void)mode;
    return NULL;
}

TEST(the_default_device_is_the_cpu_and_says_why)
{
    shoal_device *device;
    shoal_buffer *buffer;
    shoal_image *image;
    shoal_scalar total;
    assert_ok(shoal_device_open(&(shoal_device_desc){.select = ""}, &device));
    const shoal_device_info *info = shoal_device_get_info(device);
    assert_int_equal(info->backend, SHOAL_BACKEND_CPU);
    assert_true(!SHOAL_WITH_VULKAN || strstr(info->passed_over, "vulkan: "));

    shoal_buffer_desc numbers = {"numbers", SHOAL_U32, 3, (uint32_t[]){1, 2, 3}};
    assert_ok(shoal_buffer_create(device, &numbers, &buffer));
    assert_ok(shoal_reduce(shoal_device_stream(device),
                           &(shoal_reduce_desc){shoal_buffer_view(buffer), .result = &total}));
    assert_int_equal(total.u32, 6);
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "mesa-vulkan-drivers",
                   shoal_image_create(device,
                                      &(shoal_image_desc){.format = SHOAL_RGBA8_UNORM, .width = 1},
                                      &image));
    shoal_buffer_destroy(buffer);
    shoal_device_close(device);
    assert_refused(SHOAL_ERROR_NO_DEVICE, "hardware was asked for",
                   shoal_device_open(&(shoal_device_desc){"", .hardware_only = true}, &device));
}

static unsigned allocations_left;

static bool runs_out(void)
{
    return allocations_left-- == 0;
}

TEST(one_call_ends_on_the_cpu_and_survives_each_failed_allocation)
{
    unsetenv("SHOAL_DEVICE");
    uint32_t keys[] = {3, 1, 2};
    shoal_sort_desc desc = {shoal_array(SHOAL_U32, keys, 3)};
    unsigned failures = 0;
    for (;; failures++) {
        shoal_host_trim();
        allocations_left = failures;
        allocation_fails = runs_out;
        shoal_status status = shoal_sort(shoal_host_stream(SHOAL_PLACE_DEVICE), &desc);
        allocation_fails = NULL;
        if (status == SHOAL_OK && allocations_left <= failures)
            break;
        if (status != SHOAL_OK)
            assert_int_equal(status, SHOAL_ERROR_HOST_MEMORY);
        assert_int_equal(keys[0], status == SHOAL_OK ? 1 : 3);
        memcpy(keys, (uint32_t[]){3, 1, 2}, sizeof keys);
    }
    assert_true(failures > 5);
    assert_int_equal(shoal_last_place(), SHOAL_PLACE_CPU);
    assert_memory_equal(keys, ((uint32_t[]){1, 2, 3}), sizeof keys);
    shoal_host_trim();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_device_is_the_cpu_and_says_why),
        cmocka_unit_test(one_call_ends_on_the_cpu_and_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
