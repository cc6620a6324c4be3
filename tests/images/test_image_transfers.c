#include "support/device.h"

#include "images.h"

static const shoal_image_desc shapes[] = {
    {.shape = SHOAL_SHAPE_1D, .width = 37},
    {.shape = SHOAL_SHAPE_1D_ARRAY, .width = 19, .layers = 3},
    {.shape = SHOAL_SHAPE_2D, .width = 23, .height = 10},
    {.shape = SHOAL_SHAPE_2D_ARRAY, .width = 9, .height = 14, .layers = 5},
    {.shape = SHOAL_SHAPE_3D, .width = 7, .height = 5, .depth = 11},
    {.shape = SHOAL_SHAPE_CUBE, .width = 9, .height = 9},
    {.shape = SHOAL_SHAPE_CUBE_ARRAY, .width = 5, .height = 5, .layers = 12},
};

TEST(every_level_of_a_new_image_is_zero_even_where_memory_is_reused)
{
    static const uint8_t zeros[64 * 64 * 4];
    shoal_image_desc desc = {.width = 64, .height = 64, .levels = SHOAL_ALL_LEVELS};
    shoal_image *dirty;
    assert_ok(shoal_image_create(gpu, &desc, &dirty));
    for (uint32_t level = 0; level < 7; level++)
        assert_ok(shoal_image_fill(queue, shoal_image_level(dirty, level), "junk"));
    assert_ok(shoal_finish(queue));
    shoal_image_destroy(dirty);

    shoal_image *image = make_image(&desc);
    assert_int_equal(shoal_image_get_desc(image)->levels, 7);
    assert_int_equal(shoal_image_get_desc(image)->format, SHOAL_RGBA8_UNORM);
    for (uint32_t level = 0; level < 7; level++)
        assert_texels(shoal_image_level(image, level), zeros);
}

TEST(every_format_keeps_its_bits)
{
    unsigned tried = 0;
    for (shoal_format format = SHOAL_R8_UNORM; format < SHOAL_FORMAT_COUNT; format++) {
        const shoal_format_info *info = shoal_format_get_info(format);
        /* These bytes make no NaN, no depth past 1 and no second spelling of -1. */
        uint8_t *texels = make_noise(sizeof(uint8_t[5 * 3][16]), format);
        for (size_t i = 0; i < sizeof(uint8_t[5 * 3][16]); i++)
            texels[i] = (texels[i] & 0x19) | 0x22;
        shoal_image_desc desc = {.format = format, .width = 5, .height = 3, .data = texels};
        if (shoal_device_format_uses(gpu, format)) {
            assert_texels(shoal_image_level(make_image(&desc), 0), texels);
            tried++;
        } else {
            shoal_image *image;
            assert_refused(SHOAL_ERROR_UNSUPPORTED, info->name,
                           shoal_image_create(gpu, &desc, &image));
        }
    }
    assert_true(tried >= 24);
}

TEST(depths_in_three_dimensions_are_made_or_refused_as_unsupported)
{
    shoal_image *image = NULL;
    shoal_status status = shoal_image_create(
        gpu, &(shoal_image_desc){"depths", SHOAL_SHAPE_3D, SHOAL_DEPTH16_UNORM, 2, 2, 2}, &image);
    if (status != SHOAL_OK)
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "depths", status);
    shoal_image_destroy(image);
}

TEST(formats_are_described_as_webgpu_does)
{
    const shoal_format_info *half = shoal_format_get_info(SHOAL_RG16_FLOAT);
    assert_string_equal(half->name, "rg16float");
    assert_int_equal(half->texel_bytes, 4);
    assert_int_equal(half->stored_type, SHOAL_F16);
    assert_int_equal(half->kernel_type, SHOAL_F32);
    assert_int_equal(shoal_format_get_info(SHOAL_RGBA32_SINT)->texel_bytes, 16);
    assert_int_equal(shoal_format_get_info(SHOAL_R8_SINT)->kernel_type, SHOAL_I32);
    assert_null(shoal_format_get_info(SHOAL_FORMAT_ANY));
    assert_null(shoal_format_get_info(SHOAL_FORMAT_COUNT));
}

static shoal_region random_part(uint64_t *seed, shoal_region whole)
{
    for (int axis = 0; axis < 3; axis++) {
        whole.origin[axis] = (uint32_t)random_below(seed, whole.size[axis]);
        whole.size[axis] = 1 + (uint32_t)random_below(seed, whole.size[axis] - whole.origin[axis]);
    }
    return whole;
}

/* The serial model of a level: its u32 texels with no padding. */
static uint32_t *model_row(uint32_t *level, shoal_region part, size_t row)
{
    shoal_region whole = shoal_image_level(part.image, part.level);
    size_t y = part.origin[1] + row % part.size[1];
    size_t z = part.origin[2] + row / part.size[1];
    return level + (z * whole.size[1] + y) * whole.size[0] + part.origin[0];
}

static void change_at_random(uint64_t *seed, shoal_region part, uint32_t *model)
{
    size_t rows = (size_t)part.size[1] * part.size[2];
    size_t row = part.size[0] * sizeof *model;
    size_t way = random_below(seed, 3);
    size_t pitch = row + (way == 0 ? 1 : sizeof *model) * random_below(seed, 4);
    size_t size = (rows - 1) * pitch + row;
    uint8_t *data = make_noise(size + 4, random_next(seed));
    if (way == 0) {
        assert_ok(shoal_image_write(queue, part, data + 4, size, pitch));
    } else if (way == 1) {
        shoal_view bytes = shoal_slice(make_view(SHOAL_BYTES, size + 4, data), 4, size);
        assert_ok(shoal_image_from_buffer(queue, part, bytes, pitch));
    } else {
        assert_ok(shoal_image_fill(queue, part, data));
        for (size_t at = 4; at < size + 4; at += 4)
            memcpy(data + at, data, 4);
    }
    for (size_t i = 0; i < rows; i++)
        memcpy(model_row(model, part, i), data + 4 + i * pitch, row);
}

static void compare_at_random(uint64_t *seed, shoal_region part, uint32_t *model)
{
    size_t rows = (size_t)part.size[1] * part.size[2];
    size_t row = part.size[0] * sizeof *model;
    size_t pitch = row + sizeof *model * random_below(seed, 3);
    size_t size = (rows - 1) * pitch + row;
    uint8_t *got = make_noise(size, 7);
    uint8_t *expected = make_noise(size, 7);
    for (size_t i = 0; i < rows; i++)
        memcpy(expected + i * pitch, model_row(model, part, i), row);
    shoal_view bytes = make_view(SHOAL_BYTES, size, got);
    assert_ok(shoal_image_to_buffer(queue, bytes, part, pitch));
    assert_ok(shoal_image_read_async(queue, part, got, size, pitch));
    assert_view(bytes, expected, size);
    assert_memory_equal(got, expected, size);
}

TEST(regions_of_every_shape_follow_a_serial_model_and_leave_padding_alone)
{
    uint64_t seed = 6;
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        shoal_image_desc desc = shapes[i];
        desc.format = SHOAL_R32_UINT;
        desc.levels = 3;
        if (!gpu_has_shape(desc.shape)) {
            shoal_image *image;
            assert_refused(SHOAL_ERROR_UNSUPPORTED, "needs the feature",
                           shoal_image_create(gpu, &desc, &image));
            continue;
        }
        shoal_image *image = make_image(&desc);
        uint32_t model[3][1024] = {0};
        for (int step = 0; step < 30; step++) {
            uint32_t level = (uint32_t)random_below(&seed, 3);
            shoal_region whole = shoal_image_level(image, level);
            change_at_random(&seed, random_part(&seed, whole), model[level]);
            if (step % 3 == 2)
                compare_at_random(&seed, random_part(&seed, whole), model[level]);
        }
        for (uint32_t level = 0; level < 3; level++)
            assert_texels(shoal_image_level(image, level), model[level]);
    }
}

TEST(images_larger_than_the_staging_memory_go_in_pieces)
{
    const shoal_image_desc large[] = {
        {.format = SHOAL_RGBA32_UINT, .width = 2047, .height = 1101},
        {.shape = SHOAL_SHAPE_2D_ARRAY, .width = 701, .height = 401, .layers = 3},
        {.shape = SHOAL_SHAPE_3D, .width = 101, .height = 99, .depth = 103},
    };
    for (size_t i = 0; i < LENGTH(large); i++) {
        shoal_region whole = shoal_image_level(make_image(&large[i]), 0);
        size_t rows = (size_t)whole.size[1] * whole.size[2];
        size_t row = region_bytes(whole) / rows;
        uint8_t *data = make_noise(rows * (row + 3), i);
        assert_ok(shoal_image_write(queue, whole, data, rows * (row + 3), row + 3));
        const uint8_t *got = read_region(whole);
        for (size_t y = 0; y < rows; y++)
            assert_true(memcmp(got + y * row, data + y * (row + 3), row) == 0);
    }
}

TEST(a_fill_of_many_pieces_reaches_every_texel_of_its_region)
{
    enum { SIDE = 700 };
    const uint32_t texel[] = {1, 2, 3, 4};
    shoal_region whole = shoal_image_level(
        make_image(&(shoal_image_desc){.format = SHOAL_RGBA32_UINT, .width = SIDE, .height = SIDE}),
        0);
    assert_ok(shoal_image_fill(queue, shoal_crop(whole, 1, 1, SIDE - 1, SIDE - 1), texel));
    const uint32_t *got = read_region(whole);
    size_t wrong = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE * 4; i++)
        wrong += got[i] != (i / 4 % SIDE && i / 4 / SIDE ? texel[i % 4] : 0);
    assert_int_equal(wrong, 0);
}

TEST(a_fill_of_many_pieces_reaches_every_layer_of_its_region)
{
    static const shoal_image_desc descs[] = {
        {.shape = SHOAL_SHAPE_2D_ARRAY, .width = 301, .height = 700, .layers = 5},
        {.shape = SHOAL_SHAPE_3D, .width = 65, .height = 67, .depth = 150},
        {.shape = SHOAL_SHAPE_CUBE, .width = 257, .height = 257}};
    const uint32_t texel = 0x01020304;
    for (size_t i = 0; i < LENGTH(descs); i++) {
        shoal_region whole = shoal_image_level(make_image(&descs[i]), 0);
        size_t width = whole.size[0], area = width * whole.size[1];
        shoal_region part = shoal_crop(whole, 0, 1, whole.size[0], whole.size[1] - 1);
        assert_ok(shoal_image_fill(queue, shoal_layers(part, 1, whole.size[2] - 1), &texel));
        const uint32_t *got = read_region(whole);
        size_t wrong = 0;
        for (size_t z = 0; z < whole.size[2]; z++)
            for (size_t j = 0; j < area; j++)
                wrong += got[z * area + j] != (z > 0 && j >= width ? texel : 0);
        assert_int_equal(wrong, 0);
    }
}

TEST(copies_move_boxes_between_levels_layers_and_images)
{
    shoal_image *flat = make_image(&(shoal_image_desc){
        .format = SHOAL_R8_UINT, .width = 4, .height = 2, .levels = 2, .data = "abcdefgh"});
    shoal_image *cube = make_image(&(shoal_image_desc){
        .shape = SHOAL_SHAPE_CUBE, .format = SHOAL_R8_UINT, .width = 2, .height = 2});
    shoal_region top = shoal_image_level(flat, 0);
    shoal_region faces = shoal_image_level(cube, 0);
    assert_ok(shoal_image_copy(queue, shoal_layers(faces, 4, 1), shoal_crop(top, 1, 0, 2, 2)));
    assert_ok(shoal_image_copy(queue, shoal_image_level(flat, 1), shoal_crop(top, 2, 1, 2, 1)));
    assert_ok(shoal_image_copy(queue, top, shoal_crop(top, 2, 0, 2, 2)));
    assert_ok(shoal_image_copy(queue, faces, shoal_layers(faces, 3, 2)));
    assert_texels(top, "cdcdghgh");
    assert_texels(shoal_image_level(flat, 1), "gh");
    assert_texels(faces, "\0\0\0\0bcfg\0\0\0\0\0\0\0\0bcfg\0\0\0\0");
}

TEST(a_refused_transfer_says_why_and_changes_nothing)
{
    shoal_image *image = make_image(
        &(shoal_image_desc){"tile", .width = 2, .height = 2, .data = "0123456789abcdef"});
    shoal_region all = shoal_image_level(image, 0);
    shoal_region other = shoal_image_level(
        make_image(&(shoal_image_desc){.format = SHOAL_R32_UINT, .width = 2, .height = 2}), 0);
    shoal_view bytes = make_view(SHOAL_BYTES, 64, NULL);
    char data[64] = {0};
    assert_refused(SHOAL_ERROR_RANGE,
                   "15 bytes were given, and the region of image 'tile' takes 16",
                   shoal_image_write(queue, all, data, 15, 0));
    assert_refused(SHOAL_ERROR_RANGE, "takes 20", shoal_image_read(queue, all, data, 19, 12));
    assert_refused(SHOAL_ERROR_RANGE, "takes",
                   shoal_image_read(queue, all, data, UINT64_MAX, UINT64_MAX));
    assert_refused(SHOAL_ERROR_INVALID, "`row_pitch` is 7",
                   shoal_image_write(queue, all, data, 64, 7));
    assert_refused(SHOAL_ERROR_INVALID, "NULL", shoal_image_write(queue, all, NULL, 64, 0));
    assert_refused(SHOAL_ERROR_INVALID, "NULL", shoal_image_fill(queue, (shoal_region){0}, NULL));
    assert_refused(SHOAL_ERROR_RANGE, "no level 1",
                   shoal_image_fill(queue, shoal_image_level(image, 1), NULL));
    assert_refused(
        SHOAL_ERROR_RANGE, "edge of its region",
        shoal_image_fill(queue, shoal_crop(shoal_crop(all, 0, 0, 1, 1), 1, 0, 1, 1), NULL));
    assert_refused(SHOAL_ERROR_RANGE, "2 texels from y = 1",
                   shoal_image_fill(queue, (shoal_region){image, 0, {0, 1, 0}, {1, 2, 1}}, NULL));
    assert_refused(SHOAL_ERROR_INVALID, "multiple of 4",
                   shoal_image_from_buffer(queue, all, shoal_slice(bytes, 2, 16), 0));
    assert_refused(SHOAL_ERROR_INVALID, "multiple of 4",
                   shoal_image_from_buffer(queue, all, bytes, 10));
    assert_refused(SHOAL_ERROR_INVALID, "2d r32uint", shoal_image_copy(queue, all, other));
    assert_refused(SHOAL_ERROR_INVALID, "overlap", shoal_image_copy(queue, all, all));
    assert_refused(SHOAL_ERROR_RANGE, "do not fit",
                   shoal_image_copy(queue, shoal_crop(all, 0, 0, 1, 1), all));
    assert_ok(shoal_image_write(queue, shoal_crop(all, 1, 1, 0, 1), NULL, 0, 0));
    assert_texels(all, "0123456789abcdef");
}

TEST(a_wrong_descriptor_is_refused_with_the_member_at_fault)
{
    uint32_t side = (uint32_t)gpu_limit(SHOAL_LIMIT_IMAGE_SIZE);
    const struct {
        shoal_image_desc desc;
        shoal_status status;
        const char *words;
    } rows[] = {
        {{"sky"}, SHOAL_ERROR_INVALID, "image 'sky': `width` is 0"},
        {{.width = side + 1}, SHOAL_ERROR_LIMIT, "image_size"},
        {{.width = 4, .depth = 2}, SHOAL_ERROR_INVALID, "`depth` is 2"},
        {{.width = 4, .layers = 2}, SHOAL_ERROR_INVALID, "`layers` is 2"},
        {{.width = 4, .levels = 4}, SHOAL_ERROR_INVALID, "allows 3"},
        {{.shape = SHOAL_SHAPE_CUBE, .width = 4}, SHOAL_ERROR_INVALID, "square"},
        {{.shape = SHOAL_SHAPE_CUBE_ARRAY, .width = 1, .layers = 7}, SHOAL_ERROR_INVALID, "of 6"},
        {{.shape = SHOAL_SHAPE_2D_ARRAY, .width = 1, .layers = 1 << 30},
         SHOAL_ERROR_LIMIT,
         "layers"},
        {{.shape = SHOAL_SHAPE_COUNT, .width = 1}, SHOAL_ERROR_INVALID, "not a shape"},
        {{.format = SHOAL_FORMAT_COUNT, .width = 1}, SHOAL_ERROR_INVALID, "not a format"},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        shoal_image *image;
        assert_refused(rows[i].status, rows[i].words,
                       shoal_image_create(gpu, &rows[i].desc, &image));
        assert_null(image);
    }
}

TEST(an_image_may_be_destroyed_while_work_uses_it_and_its_memory_comes_back)
{
    shoal_memory_usage before = shoal_device_memory(gpu);
    shoal_view kept = make_view(SHOAL_U32, 1, NULL);
    for (uint32_t side = 1; side <= 1024; side *= 32) {
        shoal_image *image;
        shoal_image_desc desc = {.format = SHOAL_R32_UINT, .width = side, .height = side};
        assert_ok(shoal_image_create(gpu, &desc, &image));
        assert_true(shoal_device_memory(gpu).used >= before.used + 4ULL * side * side);
        shoal_region corner = shoal_crop(shoal_image_level(image, 0), side - 1, side - 1, 1, 1);
        assert_ok(shoal_image_fill(queue, corner, &side));
        assert_ok(shoal_image_to_buffer(queue, kept, corner, 0));
        shoal_image_destroy(image);
        assert_u32s(kept, side);
    }
    assert_true(shoal_device_memory(gpu).used <= before.used + 256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(every_level_of_a_new_image_is_zero_even_where_memory_is_reused),
        IMAGE_TEST(every_format_keeps_its_bits),
        IMAGE_TEST(depths_in_three_dimensions_are_made_or_refused_as_unsupported),
        IMAGE_TEST(formats_are_described_as_webgpu_does),
        IMAGE_TEST(regions_of_every_shape_follow_a_serial_model_and_leave_padding_alone),
        IMAGE_TEST(images_larger_than_the_staging_memory_go_in_pieces),
        IMAGE_TEST(a_fill_of_many_pieces_reaches_every_texel_of_its_region),
        IMAGE_TEST(a_fill_of_many_pieces_reaches_every_layer_of_its_region),
        IMAGE_TEST(copies_move_boxes_between_levels_layers_and_images),
        IMAGE_TEST(a_refused_transfer_says_why_and_changes_nothing),
        IMAGE_TEST(a_wrong_descriptor_is_refused_with_the_member_at_fault),
        IMAGE_TEST(an_image_may_be_destroyed_while_work_uses_it_and_its_memory_comes_back),
    };
    return RUN_DEVICE_TESTS(tests);
}
