/* A photograph's way through the device, and each way to move texels. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { WHOLE_TRIP, KERNEL_ONLY };

typedef struct photo {
    int64_t width, height;
    const uint8_t *sharp;
    uint8_t *blurred;
} photo;

static int64_t within(int64_t value, int64_t size)
{
    return value < 0 ? 0 : value < size ? value : size - 1;
}

static uint64_t count_wrong(const void *user, uint64_t first, uint64_t end)
{
    const photo *p = user;
    uint64_t wrong = 0;
    for (int64_t at = (int64_t)first; at < (int64_t)end; at++) {
        int64_t channel = at % 4;
        int sum = 0;
        for (int64_t y = at / p->width - 2; y <= at / p->width + 2; y++)
            for (int64_t x = at % p->width - 2; x <= at % p->width + 2; x++)
                sum +=
                    p->sharp[4 * (within(y, p->height) * p->width + within(x, p->width)) + channel];
        wrong += abs(25 * p->blurred[4 * at + channel] - sum) > 25;
    }
    return wrong;
}

static uint32_t height_of(const job *j)
{
    return (uint32_t)ceil(sqrt(0.75 * (double)j->size));
}

static bool blur(job *j)
{
    uint32_t height = height_of(j), width = (uint32_t)(j->size / height);
    uint64_t texels = (uint64_t)width * height;
    photo p = {width, height, generate(SHOAL_U32, RANDOM, texels, UINT32_MAX),
               make_memory(4 * texels)};
    shoal_image_desc desc = {.width = width, .height = height, .data = p.sharp};
    shoal_region sharp = shoal_image_level(make_image(j, &desc), 0);
    shoal_region blurred = shoal_image_level(make_image(j, &desc), 0);
    shoal_kernel *kernel = make_kernel(j, &(shoal_kernel_desc){.source = kernel_source("blur.wgsl"),
                                                               .language = SHOAL_LANGUAGE_WGSL});
    shoal_launch launch = {.threads = {width, height},
                           SHOAL_ARGS(shoal_arg_image("sharp", sharp.image),
                                      shoal_arg_image("blurred", blurred.image))};
    if (j->variant == KERNEL_ONLY) {
        while (next_call(j))
            must(shoal_dispatch(j->stream, kernel, &launch));
        must(shoal_image_read(j->stream, blurred, p.blurred, 4 * texels, 0));
    } else {
        must(shoal_image_fill(j->stream, sharp, NULL));
        while (next_blocking_call()) {
            must(shoal_image_write(j->stream, sharp, p.sharp, 4 * texels, 0));
            must(shoal_dispatch(j->stream, kernel, &launch));
            must(shoal_image_read(j->stream, blurred, p.blurred, 4 * texels, 0));
        }
    }
    return parallel_total(texels, count_wrong, &p) == 0;
}

enum { WRITE, READ, COPY, FILL, FROM_BUFFER, TO_BUFFER, CREATE };

/* The job's offset is a margin to the left of the region. */
static shoal_region make_region(job *j, shoal_image_desc desc)
{
    uint32_t width = desc.width;
    desc.width += j->offset;
    return shoal_crop(shoal_image_level(make_image(j, &desc), 0), j->offset, 0, width, desc.height);
}

static bool move(job *j)
{
    shoal_image_desc desc = {.format = j->type == SHOAL_F32 ? SHOAL_R32_FLOAT : SHOAL_RGBA8_UNORM,
                             .width = (uint32_t)(j->size / height_of(j)),
                             .height = height_of(j)};
    uint64_t texels = (uint64_t)desc.width * desc.height, size = 4 * texels;
    const void *host = generate(j->type, j->pattern, texels, UINT32_MAX);
    void *result = make_memory(size);
    shoal_region from = make_region(j, desc), to = make_region(j, desc);
    shoal_view view = make_view(j, j->type, texels, j->variant == FROM_BUFFER ? host : NULL);
    shoal_image *made = NULL;
    must(shoal_image_write(j->stream, from, host, size, 0));
    wake_before_timing(j);
    while (j->variant == WRITE || j->variant == READ || j->variant == CREATE ? next_blocking_call()
                                                                             : next_call(j)) {
        switch (j->variant) {
        case WRITE:
            must(shoal_image_write(j->stream, to, host, size, 0));
            must(shoal_finish(j->stream));
            break;
        case READ:
            must(shoal_image_read(j->stream, from, result, size, 0));
            break;
        case COPY:
            must(shoal_image_copy(j->stream, to, from));
            break;
        case FILL:
            must(shoal_image_fill(j->stream, to, host));
            break;
        case FROM_BUFFER:
            must(shoal_image_from_buffer(j->stream, to, view, 0));
            break;
        case TO_BUFFER:
            must(shoal_image_to_buffer(j->stream, view, from, 0));
            break;
        default:
            shoal_image_destroy(made);
            desc.data = host;
            must(shoal_image_create(j->device, &desc, &made));
            to = shoal_image_level(made, 0);
        }
    }
    if (j->variant == TO_BUFFER)
        must(shoal_read(j->stream, view, result));
    else if (j->variant != READ)
        must(shoal_image_read(j->stream, to, result, size, 0));
    shoal_image_destroy(made);
    return same_bytes(result, host, size);
}

const work image_works[] = {
    {"image_blur", blur, SIZES(1 << 18, 2000000, 12000000)},
    {"image_blur.kernel", blur, SIZES(12000000), .variant = KERNEL_ONLY},
    {"image_write", move, SIDE_SIZES, .variant = WRITE},
    {"image_read", move, SIDE_SIZES, .variant = READ},
    {"image_read.f32", move, SIDE_SIZES, SHOAL_F32, .variant = READ},
    {"image_copy", move, SIDE_SIZES, .variant = COPY},
    {"image_fill", move, SIDE_SIZES, .pattern = CONSTANT, .variant = FILL},
    {"image_from_buffer", move, SIDE_SIZES, .variant = FROM_BUFFER},
    {"image_to_buffer", move, SIDE_SIZES, .variant = TO_BUFFER},
    {"image_create", move, SIDE_SIZES, .variant = CREATE},
    {0},
};
