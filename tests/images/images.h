/* What the tests of images share. */
#ifndef SHOAL_TESTS_IMAGES_H
#define SHOAL_TESTS_IMAGES_H

#include "support/device.h"

#define IMAGE_TEST(name) cmocka_unit_test_teardown(name, image_test_teardown)
int image_test_teardown(void **state);

/* What these give is destroyed when the test ends. */
shoal_image *make_image(const shoal_image_desc *desc);
uint8_t *make_noise(size_t size, uint64_t seed);
void *read_region(shoal_region region);

/* Whether `gpu` has images of this shape. */
bool gpu_has_shape(shoal_shape shape);

size_t region_bytes(shoal_region region);

/* The region has exactly these texels. */
#define assert_texels(region, ...) \
    assert_memory_equal(read_region(region), (__VA_ARGS__), region_bytes(region))

#endif
