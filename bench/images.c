/* A photograph's way through the device. */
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

static bool blur(job *j)
{
    uint32_t height = (uint32_t)ceil(sqrt(0.75 * (double)j->size));
    uint32_t width = (uint32_t)(j->size / height);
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

const work image_works[] = {
    {"image_blur", blur, SIZES(1 << 18, 2000000, 12000000)},
    {"image_blur.kernel", blur, SIZES(12000000), .variant = KERNEL_ONLY},
    {0},
};
