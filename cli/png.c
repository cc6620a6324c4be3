/* PNG files. Their numbers are taken as they are, whatever gamma or profile the file names. */
#include "texels.h"

#include <png.h>
#include <stdlib.h>

static void on_error(png_structp png, png_const_charp message)
{
    *(const char **)png_get_error_ptr(png) = formatted("%s", message);
    png_longjmp(png, 1);
}

/* libpng warns only of what does not change the pixels, such as a faulty colour profile. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep to, size_t size)
{
    bytes *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "the file is truncated");
    memcpy(to, rest->data, size);
    *rest = (bytes){rest->data + size, rest->size - size};
}

static png_bytepp row_pointers(const texels *image)
{
    png_bytepp rows = allocate(image->size[1], sizeof *rows);
    uint64_t pitch = texel_bytes(image).size / image->size[1];
    for (uint32_t y = 0; y < image->size[1]; y++)
        rows[y] = image->data + y * pitch;
    return rows;
}

static void use_host_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static bool decode(png_structp png, png_infop info, uint64_t largest_side, texels *image)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (width > largest_side || height > largest_side)
        png_error(png,
                  formatted("it is %" PRIu32 " x %" PRIu32 ", but the limit image_size is %" PRIu64,
                            width, height, largest_side));
    shoal_type type = png_get_bit_depth(png, info) == 16 ? SHOAL_U16 : SHOAL_U8;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_interlace_handling(png);
    use_host_order(png);
    png_read_update_info(png, info);

    *image = (texels){{type, 4}, {width, height, 1}};
    image->data = allocate(texel_bytes(image).size, 1);
    png_read_image(png, row_pointers(image));
    png_read_end(png, NULL);
    return true;
}

bool png_load(const char *path, uint64_t largest_side, texels *image)
{
    bytes file;
    if (!read_file(path, &file))
        return false;
    if (file.size == 0)
        return fail(path, "the file is empty");
    if (png_sig_cmp(file.data, 0, file.size) != 0)
        return fail(path, "this is not a PNG file: it does not start as one does");
    const char *problem = "out of memory";
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &problem, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, take_bytes);
    bool done = info && decode(png, info, largest_side, image);
    png_destroy_read_struct(&png, &info, NULL);
    return done || fail(path, "cannot read the PNG: %s", problem);
}

static bool encode(png_structp png, png_infop info, const texels *image)
{
    static const int colour_types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return false;
    /* The defaults take several times as long, for files that are only a little smaller. */
    png_set_compression_level(png, 2);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_IHDR(png, info, image->size[0], image->size[1], image->form.type == SHOAL_U8 ? 8 : 16,
                 colour_types[image->form.channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    use_host_order(png);
    png_write_image(png, row_pointers(image));
    png_write_end(png, NULL);
    return true;
}

bool png_encode(const char *path, const texels *image, bytes *file)
{
    const char *problem = "out of memory";
    char *data;
    size_t size;
    FILE *memory = open_memstream(&data, &size);
    if (!memory)
        return fail(path, "%s", problem);
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &problem, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, memory);
    bool done = info && encode(png, info, image);
    png_destroy_write_struct(&png, &info);
    done = fclose(memory) == 0 && done;
    adopt(data, 0);
    *file = (bytes){(unsigned char *)data, size};
    return done || fail(path, "cannot make a PNG: %s", problem);
}
