/* Turns a VALUE of the command line into an image or a sampler. */
#include "images.h"
#include "numbers.h"

bool find_image(const shoal_reflection *kernel, const char *name, image_argument *found)
{
    static const char suffix[] = ".sampler";
    *found = (image_argument){.name = name};
    if (shoal_reflection_find(kernel, name, &found->place) == SHOAL_OK) {
        found->is_sampler = found->place.binding->kind == SHOAL_BINDING_SAMPLER;
        return !found->place.layout;
    }
    if (!has_extension(name, suffix))
        return false;
    found->name = formatted("%.*s", (int)(strlen(name) - strlen(suffix)), name);
    found->is_sampler = true;
    return shoal_reflection_find(kernel, found->name, &found->place) == SHOAL_OK &&
           found->place.binding->kind == SHOAL_BINDING_SAMPLED_TEXTURE;
}

static int find_word(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return (int)i;
    return -1;
}

/* Each address mode holds from its axis on. */
static bool parse_sampler(image_argument *a)
{
    static const char *const filters[] = {
        [SHOAL_FILTER_LINEAR] = "linear", [SHOAL_FILTER_NEAREST] = "nearest"};
    static const char *const modes[] = {[SHOAL_ADDRESS_CLAMP] = "clamp",
                                        [SHOAL_ADDRESS_REPEAT] = "repeat",
                                        [SHOAL_ADDRESS_MIRROR] = "mirror",
                                        [SHOAL_ADDRESS_BORDER] = "border"};
    shoal_sampler *s = &a->sampler;
    shoal_address *addresses[] = {&s->address_u, &s->address_v, &s->address_w};
    size_t axis = 0, filter_count = 0;
    for (char *rest = formatted("%s", a->text); rest;) {
        const char *word = strsep(&rest, ",");
        int filter = find_word(word, filters, COUNT_OF(filters));
        int mode = find_word(word, modes, COUNT_OF(modes));
        if (filter >= 0 && filter_count++ == 0) {
            s->mag_filter = s->min_filter = s->mip_filter = (shoal_filter)filter;
        } else if (mode >= 0 && axis < COUNT_OF(addresses)) {
            for (size_t later = axis++; later < COUNT_OF(addresses); later++)
                *addresses[later] = (shoal_address)mode;
        } else {
            return fail(NULL,
                        "'%s' is not a sampler for '%s'; give linear or nearest, and up to three "
                        "of clamp, repeat, mirror and border, with commas between them",
                        a->text, a->name);
        }
    }
    return true;
}

size_t array_axes(shoal_shape shape, int axes[3])
{
    axes[0] = 0;
    axes[1] = shape == SHOAL_SHAPE_1D_ARRAY ? 2 : 1;
    axes[2] = 2;
    if (shape == SHOAL_SHAPE_1D)
        return 1;
    return shape == SHOAL_SHAPE_2D || shape == SHOAL_SHAPE_1D_ARRAY ? 2 : 3;
}

static const shoal_image_type *declared(const image_argument *a)
{
    return &a->place.binding->image;
}

/* "'photo' (2d rgba8unorm)" */
static const char *described(const image_argument *a)
{
    const shoal_format_info *format = shoal_format_get_info(a->format);
    return formatted("'%s' (%s %s)", a->name, shoal_shape_name(declared(a)->shape),
                     format ? format->name : shoal_type_name(declared(a)->kernel_type));
}

/* Where the kernel states no format, the first that holds such channels and gives it its type. */
static shoal_format format_for(const image_argument *a, shoal_type stored, uint32_t channels)
{
    for (shoal_format format = SHOAL_R8_UNORM; format < SHOAL_FORMAT_COUNT; format++) {
        const shoal_format_info *info = shoal_format_get_info(format);
        if (info->stored_type == stored && info->channels == channels && !is_packed(format) &&
            info->kernel_type == declared(a)->kernel_type)
            return format;
    }
    return SHOAL_FORMAT_ANY;
}

static bool convert(image_argument *a, const char *remedy)
{
    losses lost = convert_texels(&a->contents, form_of(a->format));
    if (!lost.rounded && !lost.clamped)
        return true;
    uint64_t count = lost.clamped ? lost.clamped : lost.rounded;
    return fail(a->text, "%s would %s %" PRIu64 " value%s; %s, or declare a wider format",
                described(a), lost.clamped ? "clamp" : "round", count, plural(count), remedy);
}

static bool load_zeros(image_argument *a, const char *sizes)
{
    static const char *const forms[] = {"W", "WxH", "WxHxD"};
    int axes[3];
    size_t rank = array_axes(declared(a)->shape, axes), given = 0;
    if (declared(a)->shape == SHOAL_SHAPE_CUBE) {
        a->contents.size[2] = 6;
        rank = 2;
    }
    char *rest = formatted("%s", sizes);
    for (; rest && given < rank; given++) {
        uint32_t *size = &a->contents.size[axes[given]];
        if (parse_number(strsep(&rest, "x"), SHOAL_U32, size) || *size == 0)
            break;
    }
    if (rest || given < rank)
        return fail(NULL, "%s takes zeros:%s, with no size of 0, but is given '%s'", described(a),
                    forms[rank - 1], a->text);
    if (!a->format)
        a->format = format_for(a, declared(a)->kernel_type, 4);
    a->contents.form = form_of(a->format);
    return true;
}

/* Whether the first `kept` channels tell all of an RGBA picture: it is opaque, and either grey or
 * black in the other colours. */
static bool fits_channels(const texels *picture, uint32_t kept)
{
    static const unsigned char zero[4], full[2] = {UINT8_MAX, UINT8_MAX};
    size_t size = shoal_type_size(picture->form.type);
    bytes all = texel_bytes(picture);
    bool is_grey = true, is_black = true;
    for (const unsigned char *at = all.data; kept < 4 && at < all.data + all.size; at += 4 * size) {
        is_grey = is_grey && memcmp(at, at + size, 2 * size) == 0;
        is_black = is_black && memcmp(at + kept * size, zero, (3 - kept) * size) == 0;
        if (memcmp(at + 3 * size, full, size) != 0 || (!is_grey && !is_black))
            return false;
    }
    return true;
}

/* The narrowest format that keeps a PNG's bits, and that the device can use as the kernel does. */
static shoal_format format_for_png(const image_argument *a, shoal_device *device)
{
    static const shoal_type types[] = {SHOAL_U8,  SHOAL_U16, SHOAL_U32,
                                       SHOAL_I32, SHOAL_F32, SHOAL_F16};
    uint32_t use = declared(a)->kernel_type == SHOAL_F32 ? SHOAL_USE_FILTER : SHOAL_USE_TEXTURE;
    if (a->place.binding->kind == SHOAL_BINDING_STORAGE_IMAGE)
        use = SHOAL_USE_STORAGE;
    for (size_t i = a->contents.form.type == SHOAL_U16; i < COUNT_OF(types); i++)
        if (shoal_device_format_uses(device, format_for(a, types[i], 4)) & use)
            return format_for(a, types[i], 4);
    return format_for(a, declared(a)->kernel_type, 4);
}

static bool load_png(image_argument *a, shoal_device *device)
{
    shoal_shape shape = declared(a)->shape;
    if ((shape != SHOAL_SHAPE_2D && shape != SHOAL_SHAPE_1D) || (a->format && is_packed(a->format)))
        return fail(a->text, "a PNG cannot give %s; use a .npy file", described(a));
    if (!png_load(a->text, shoal_device_env(device)->limits[SHOAL_LIMIT_IMAGE_SIZE], &a->contents))
        return false;
    a->contents.form.normalised = declared(a)->kernel_type == SHOAL_F32;
    if (!a->format)
        a->format = format_for_png(a, device);
    uint32_t kept = form_of(a->format).channels;
    if (!fits_channels(&a->contents, kept))
        return fail(a->text,
                    "%s would keep only its %s; save it as opaque grey, or declare a format with 4 "
                    "channels",
                    described(a), kept == 1 ? "red" : "red and green");
    return convert(a, "save it with fewer bits");
}

static bool take_shape(image_argument *a, const npy_shape *shape)
{
    static const char *const forms[] = {"width", "height, width", "layers, height, width"};
    int axes[3];
    size_t rank = array_axes(declared(a)->shape, axes);
    uint64_t channels = shape->rank == rank + 1 ? shape->sizes[rank] : shape->rank == rank;
    bool fits = channels >= 1 && channels <= 4;
    for (size_t i = 0; fits && i < rank; i++) {
        uint64_t size = shape->sizes[rank - 1 - i];
        fits = size > 0 && size <= UINT32_MAX;
        a->contents.size[axes[i]] = (uint32_t)size;
    }
    a->contents.form.channels = (uint32_t)channels;
    return fits || fail(a->text,
                        "wrong size: its shape is %s, but %s takes (%s), none of them 0, and then "
                        "up to 4 channels",
                        npy_shape_literal(shape), described(a), forms[rank - 1]);
}

/* An array has the type that the format stores, or the one that the kernel sees. */
static bool load_array(image_argument *a)
{
    npy_array array;
    if (!npy_read(a->text, &array))
        return false;
    if (array.field_names.count)
        return fail(a->text, "it is a structured array, and %s takes a plain one", described(a));
    if (!take_shape(a, &array.shape))
        return false;
    shoal_type type = array.runs->type, seen = declared(a)->kernel_type;
    uint32_t given = a->contents.form.channels, channels = given == 3 ? 4 : given;
    if (!a->format)
        a->format = format_for(a, type, channels);
    texel_form form = a->format ? form_of(a->format) : (texel_form){seen};
    if (type != form.type && (type != seen || is_packed(a->format)))
        return fail(a->text,
                    "wrong element type: it has %s, which %s does not take; convert it "
                    "with astype('%s')",
                    npy_type_name(type), described(a), npy_type_name(form.type));
    if (channels != form.channels)
        return fail(a->text, "wrong size: it has %" PRIu32 " channel%s, and %s takes %" PRIu32,
                    given, plural(given), described(a), form.channels);
    a->contents.form = (texel_form){type, given, type == form.type && form.normalised};
    a->contents.data = array.data.data;
    return convert(a, formatted("give it as %s", npy_type_name(form.type)));
}

static bool load_contents(image_argument *a, shoal_device *device)
{
    static const char zeros[] = "zeros:";
    a->format = declared(a)->format;
    a->contents = (texels){.size = {1, 1, 1}};
    if (has_extension(a->text, ".png"))
        return load_png(a, device);
    if (has_extension(a->text, ".npy") || has_extension(a->text, ".npz"))
        return load_array(a);
    if (strncmp(a->text, zeros, strlen(zeros)) == 0)
        return load_zeros(a, a->text + strlen(zeros));
    return fail(NULL, "'%s', given for the image %s, is not FILE.png, FILE.npy or zeros:WxH",
                a->text, described(a));
}

bool bind_image(image_argument *a, shoal_device *device, shoal_arg *arg)
{
    if (a->is_sampler) {
        *arg = shoal_arg_sampler(a->name, &a->sampler);
        return parse_sampler(a);
    }
    if (!load_contents(a, device))
        return false;
    const uint32_t *size = a->contents.size;
    shoal_image_desc desc = {a->name, declared(a)->shape,      a->format, size[0],
                             size[1], .data = a->contents.data};
    *(desc.shape == SHOAL_SHAPE_3D ? &desc.depth : &desc.layers) = size[2];
    if (!succeeded(shoal_image_create(device, &desc, &a->image)))
        return false;
    *arg = shoal_arg_image(a->name, a->image);
    return true;
}
