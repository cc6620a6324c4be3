#include "texels.h"

#include "numbers.h"

#include <math.h>

bool is_packed(shoal_format format)
{
    const shoal_format_info *info = shoal_format_get_info(format);
    return info->texel_bytes != info->channels * shoal_type_size(info->stored_type);
}

texel_form form_of(shoal_format format)
{
    const shoal_format_info *info = shoal_format_get_info(format);
    if (is_packed(format))
        return (texel_form){info->stored_type, 1};
    return (texel_form){info->stored_type, info->channels,
                        info->kernel_type == SHOAL_F32 && number_kind(info->stored_type) != 'f'};
}

static uint64_t texel_count(const texels *of)
{
    return (uint64_t)of->size[0] * of->size[1] * of->size[2];
}

bytes texel_bytes(const texels *of)
{
    return (bytes){of->data, texel_count(of) * of->form.channels * shoal_type_size(of->form.type)};
}

/* The values that a channel holds, and the one that stands for 1. */
typedef struct range {
    double least, greatest, unit;
} range;

static range range_of(texel_form form)
{
    static const range ranges[SHOAL_TYPE_COUNT] = {
        [SHOAL_U8] = {0, UINT8_MAX},         [SHOAL_I8] = {INT8_MIN, INT8_MAX},
        [SHOAL_U16] = {0, UINT16_MAX},       [SHOAL_I16] = {INT16_MIN, INT16_MAX},
        [SHOAL_U32] = {0, UINT32_MAX},       [SHOAL_I32] = {INT32_MIN, INT32_MAX},
        [SHOAL_F16] = {-INFINITY, INFINITY}, [SHOAL_F32] = {-INFINITY, INFINITY},
    };
    range of = ranges[form.type];
    of.unit = form.normalised ? of.greatest : 1;
    return of;
}

static double load(shoal_type type, const unsigned char *from)
{
    shoal_scalar number = {type};
    switch (type) {
    case SHOAL_U8:
        return *from;
    case SHOAL_I8:
        return (int8_t)*from;
    case SHOAL_U16:
    case SHOAL_I16:
    case SHOAL_F16:
        memcpy(&number.u16, from, sizeof number.u16);
        return type == SHOAL_F16   ? from_half(number.u16)
               : type == SHOAL_U16 ? number.u16
                                   : number.i16;
    default:
        memcpy(&number.u32, from, sizeof number.u32);
        return type == SHOAL_F32 ? number.f32 : type == SHOAL_U32 ? (double)number.u32 : number.i32;
    }
}

/* The value is within the type's range. */
static void store(shoal_type type, double value, unsigned char *to)
{
    shoal_scalar number = {type};
    switch (type) {
    case SHOAL_U8:
    case SHOAL_I8:
        *to = (unsigned char)lrint(value);
        break;
    case SHOAL_U16:
    case SHOAL_I16:
    case SHOAL_F16:
        number.u16 = type == SHOAL_F16 ? to_half(value) : (uint16_t)lrint(value);
        memcpy(to, &number.u16, sizeof number.u16);
        break;
    default:
        number = type == SHOAL_F32 ? shoal_f32((float)value) : shoal_u32((uint32_t)llrint(value));
        memcpy(to, &number.u32, sizeof number.u32);
    }
}

typedef struct conversion {
    shoal_type from, to;
    range source, target;
    double tolerance; /* Within it, converting back would give the first value. */
    losses lost;
} conversion;

static void convert_channel(conversion *c, const unsigned char *from, unsigned char *to)
{
    double value = load(c->from, from) / c->source.unit, scaled = value * c->target.unit;
    bool fits =
        isinf(c->target.greatest) || (scaled >= c->target.least && scaled <= c->target.greatest);
    store(c->to,
          fits            ? scaled
          : scaled > 0    ? c->target.greatest
          : isnan(scaled) ? 0
                          : c->target.least,
          to);
    /* Less than half a step outside the range is rounding like any other. */
    double kept = load(c->to, to);
    bool clamped = fits ? isinf(kept) && !isinf(scaled) : !(fabs(kept - scaled) < 0.5);
    c->lost.clamped += clamped;
    c->lost.rounded += !clamped && fabs(kept / c->target.unit - value) > c->tolerance;
}

losses convert_texels(texels *image, texel_form to)
{
    texel_form from = image->form;
    bool same_channels = from.type == to.type && from.normalised == to.normalised;
    if (same_channels && from.channels == to.channels)
        return (losses){0};
    conversion c = {from.type, to.type, range_of(from), range_of(to)};
    c.tolerance = number_kind(from.type) != 'f' ? 0.499 / c.source.unit : to.normalised ? 1e-7 : 0;

    size_t from_size = shoal_type_size(from.type), to_size = shoal_type_size(to.type);
    uint32_t kept = from.channels < to.channels ? from.channels : to.channels;
    uint64_t count = texel_count(image);
    unsigned char *converted = allocate(count, to.channels * to_size);
    for (uint64_t i = 0; i < count; i++) {
        const unsigned char *source = image->data + i * from.channels * from_size;
        unsigned char *target = converted + i * to.channels * to_size;
        if (same_channels)
            memcpy(target, source, kept * to_size);
        for (uint32_t channel = 0; !same_channels && channel < kept; channel++)
            convert_channel(&c, source + channel * from_size, target + channel * to_size);
        if (kept < 4 && to.channels == 4)
            store(to.type, c.target.unit, target + 3 * to_size);
    }
    image->form = to;
    image->data = converted;
    return c.lost;
}
