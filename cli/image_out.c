/* Turns an image into text or a file. */
#include "images.h"
#include "numbers.h"

bool read_image(image_argument *a, shoal_stream *stream)
{
    uint64_t size = texel_bytes(&a->contents).size;
    a->contents.data = allocate(size, 1);
    return succeeded(
        shoal_image_read(stream, shoal_image_level(a->image, 0), a->contents.data, size, 0));
}

void print_image(const image_argument *a)
{
    texel_form form = a->contents.form;
    bytes all = texel_bytes(&a->contents);
    uint64_t size = shoal_type_size(form.type), row = size * form.channels * a->contents.size[0];
    char text[NUMBER_TEXT_SIZE];
    for (uint64_t at = 0; at < all.size; at += size) {
        fputs(format_number(text, form.type, all.data + at), stdout);
        putchar((at + size) % row ? ' ' : '\n');
    }
}

static bool png_file(const image_argument *a, const char *path, bytes *file)
{
    const shoal_format_info *format = shoal_format_get_info(a->format);
    if (a->contents.size[2] > 1 || is_packed(a->format))
        return fail(path, "a PNG cannot hold '%s' (%s %s); save it as .npy", a->name,
                    shoal_shape_name(a->place.binding->image.shape), format->name);
    bool is_integer = format->kernel_type != SHOAL_F32;
    bool is_wide = format->stored_type == SHOAL_U16 || format->stored_type == SHOAL_I16;
    texel_form form = {is_wide ? SHOAL_U16 : SHOAL_U8, format->channels == 2 ? 3 : format->channels,
                       !is_integer};
    texels picture = a->contents;
    uint64_t clamped = convert_texels(&picture, form).clamped;
    if (clamped && is_integer) {
        form.type = SHOAL_U16;
        picture = a->contents;
        if (convert_texels(&picture, form).clamped)
            return fail(path,
                        "'%s' has values outside 0 to 65535, which a PNG cannot hold; save "
                        "it as .npy",
                        a->name);
    } else if (clamped) {
        return fail(path,
                    "'%s' has %" PRIu64 " value%s outside 0 to 1, which a PNG cannot hold; clamp() "
                    "in the kernel, or save it as .npy",
                    a->name, clamped, plural(clamped));
    }
    return png_encode(path, &picture, file);
}

bool image_file(const image_argument *a, const char *path, output *file)
{
    *file = (output){path, {{0}, texel_bytes(&a->contents)}};
    if (has_extension(path, ".png"))
        return png_file(a, path, &file->parts[1]);
    if (has_extension(path, ".npy")) {
        int axes[3];
        npy_shape shape = {.rank = array_axes(a->place.binding->image.shape, axes)};
        for (size_t i = 0; i < shape.rank; i++)
            shape.sizes[i] = a->contents.size[axes[shape.rank - 1 - i]];
        if (a->contents.form.channels > 1)
            shape.sizes[shape.rank++] = a->contents.form.channels;
        file->parts[0] = npy_header(npy_type_literal(a->contents.form.type), &shape);
    }
    return true;
}
