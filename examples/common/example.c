#include "example.h"

#include <png.h>
#include <stdarg.h>
#include <time.h>

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fflush(stdout);
    fputs("error: ", stderr);
    vfprintf(stderr, format, values);
    fputs("\n", stderr);
    va_end(values);
    _Exit(EXIT_FAILURE); /* Exit handlers would unload a driver that is still at work. */
}

shoal_device *open_device(const shoal_device_desc *desc)
{
    shoal_device *device;
    CHECK(shoal_device_open(desc, &device));
    const shoal_device_info *info = shoal_device_get_info(device);
    printf("Device: %s (%s:%u, %s)\n", info->name, shoal_backend_name(info->backend), info->index,
           shoal_device_kind_name(info->kind));
    fflush(stdout);
    return device;
}

uint32_t choose_size(const shoal_device *device, const char *argument, sizes choices)
{
    bool software = shoal_device_get_info(device)->kind == SHOAL_DEVICE_SOFTWARE;
    if (!argument)
        return software ? choices.software : choices.hardware;
    char *end;
    long long size = strtoll(argument, &end, 10);
    if (*end || size < 1 || size > choices.most)
        fail("'%s' is not a number from 1 to %u\nusage: %s", argument, choices.most, choices.usage);
    return (uint32_t)size;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        fail("no memory for %zu items of %zu bytes", count, size);
    return memory;
}

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

float random_at(uint64_t seed)
{
    /* SplitMix64 */
    uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (float)(bits >> 40) * 0x1p-24f;
}

picture read_png(const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        fail("cannot read %s: %s", path, png.message);
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    picture content = {png.width, png.height, allocate((size_t)png.width * png.height, 4)};
    if (!png_image_finish_read(&png, NULL, content.pixels, 0, NULL))
        fail("cannot read %s: %s", path, png.message);
    return content;
}

picture read_image(shoal_stream *stream, shoal_image *image)
{
    const shoal_image_desc *desc = shoal_image_get_desc(image);
    size_t count = (size_t)desc->width * desc->height;
    picture content = {desc->width, desc->height, allocate(count, 4)};
    CHECK(shoal_image_read(stream, shoal_image_level(image, 0), content.pixels, 4 * count, 0));
    return content;
}

void write_png(const char *path, picture content)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = content.width,
                     .height = content.height,
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&png, path, 0, content.pixels, 0, NULL))
        fail("cannot write %s: %s", path, png.message);
    printf("Picture: %s (%u x %u)\n", path, content.width, content.height);
}
