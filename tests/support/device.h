/* The device that a test program runs on.
 *
 * SHOAL_DEVICE chooses it, and the default is "vulkan", by name, which keeps the shaders.
 * SHOAL_TEST_PROFILE is "full" (the default), "floor" for no optional features and the least
 * limits, "cpu" for that device, or "hybrid" for the library's own choice, which on a software
 * driver runs algorithms as native C. The driver's validation is on, and any message from it fails
 * the test; SHOAL_TEST_VALIDATE=0 turns it off, for a machine that has only the driver. */
#ifndef SHOAL_TESTS_DEVICE_H
#define SHOAL_TESTS_DEVICE_H

#include "support/test.h"

extern shoal_device *gpu;
extern shoal_stream *queue; /* Its default stream. */

/* An entry in a program's list of tests, and the call that runs the list. */
#define DEVICE_TEST(name) cmocka_unit_test_teardown(name, device_test_teardown)
#define RUN_DEVICE_TESTS(tests) cmocka_run_group_tests(tests, device_setup, device_teardown)

int device_setup(void **state);
int device_teardown(void **state);
int device_test_teardown(void **state);

/* How `gpu` was opened, to change and open another like it. */
shoal_device_desc device_profile(void);

bool gpu_is_cpu(void);

/* For a call with a GLSL expression. On the `cpu` device it must say what to install, and the
 * calling function then returns. */
#define assert_ok_with_glsl(...)                                                               \
    do {                                                                                       \
        shoal_status glsl_status = (__VA_ARGS__);                                              \
        if (gpu_is_cpu()) {                                                                    \
            assert_refused(SHOAL_ERROR_UNSUPPORTED, "install your GPU's driver", glsl_status); \
            return;                                                                            \
        }                                                                                      \
        assert_ok(glsl_status);                                                                \
    } while (0)

bool gpu_has(shoal_feature feature);
uint64_t gpu_limit(shoal_limit limit);

/* What these make on `gpu` is destroyed when the test ends. NULL data gives zeros. */
shoal_view make_view(shoal_type type, uint64_t length, const void *data);
shoal_kernel *make_kernel(const shoal_kernel_desc *desc);
shoal_kernel *make_glsl(const char *source);

/* Reads a whole view into memory that is freed when the test ends. */
void *read_view(shoal_view view);

#define U32S(...) \
    make_view(SHOAL_U32, LENGTH(((uint32_t[]){__VA_ARGS__})), (uint32_t[]){__VA_ARGS__})

#define assert_u32s(view, ...)                                                               \
    check_view(view, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}), __FILE__, \
               __LINE__)

/* The view has exactly these bytes. */
#define assert_view(view, expected, size) check_view(view, expected, size, __FILE__, __LINE__)

void check_view(shoal_view view, const void *expected, size_t size, const char *file, int line);

#endif
