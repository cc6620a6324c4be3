#include "images.h"

static shoal_image *images[512];
static void *blocks[4096];
static size_t image_count;
static size_t block_count;

int image_test_teardown(void **state)
{
    while (image_count)
        shoal_image_destroy(images[--image_count]);
    while (block_count)
        free(blocks[--block_count]);
    return device_test_teardown(state);
}

shoal_image *make_image(const shoal_image_desc *desc)
{
    assert_true(image_count < LENGTH(images));
    assert_ok(shoal_image_create(gpu, desc, &images[image_count]));
    return images[image_count++];
}

uint8_t *make_noise(size_t size, uint64_t seed)
{
    assert_true(block_count < LENGTH(blocks));
    uint64_t *words = malloc(size + sizeof *words);
    assert_non_null(words);
    blocks[block_count++] = words;
    for (size_t i = 0; i <= size / sizeof *words; i++)
        words[i] = random_next(&seed);
    return (uint8_t *)words;
}

bool gpu_has_shape(shoal_shape shape)
{
    if (shape == SHOAL_SHAPE_1D || shape == SHOAL_SHAPE_1D_ARRAY)
        return gpu_has(SHOAL_FEATURE_IMAGES_1D);
    return shape != SHOAL_SHAPE_CUBE_ARRAY || gpu_has(SHOAL_FEATURE_CUBE_ARRAYS);
}

size_t region_bytes(shoal_region region)
{
    size_t texel = shoal_format_get_info(shoal_image_get_desc(region.image)->format)->texel_bytes;
    return texel * region.size[0] * region.size[1] * region.size[2];
}

void *read_region(shoal_region region)
{
    size_t size = region_bytes(region);
    void *texels = make_noise(size, 1);
    assert_ok(shoal_image_read(queue, region, texels, size, 0));
    return texels;
}
