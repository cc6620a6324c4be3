/* The reference: count, then look each pixel up in a table. */
#include "photo.h"

/* Rec. 709's weights, in 256ths. */
static int brightness(const uint8_t pixel[4])
{
    return (54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2] + 128) / 256;
}

void check_equalised(picture before, picture after)
{
    size_t n = (size_t)before.width * before.height;
    double counts[256] = {0}, darker = 0;
    for (size_t i = 0; i < n; i++)
        counts[brightness(before.pixels[i])]++;
    int lift[256];
    for (int level = 0; level < 256; level++) {
        lift[level] = (int)lround(255 * (darker + counts[level] / 2) / (double)n) - level;
        darker += counts[level];
    }

    for (size_t i = 0; i < n; i++) {
        int change = lift[brightness(before.pixels[i])];
        for (int channel = 0; channel < 4; channel++) {
            int want = before.pixels[i][channel] + (channel < 3 ? change : 0);
            want = want < 0 ? 0 : want > 255 ? 255 : want;
            /* A device may round either way as it stores a pixel. */
            if (abs(after.pixels[i][channel] - want) > 1)
                fail("channel %d of pixel %zu is %d, and should be %d", channel, i,
                     after.pixels[i][channel], want);
        }
    }
    printf("Checked: all %zu pixels match the CPU's\n", n);
}
