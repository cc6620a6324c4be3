#include "photo.h"

enum { RIDGES = 6 };

/* How far down the picture a ridge is, at `x` of the way across. */
static float skyline(int ridge, float x)
{
    float y = 0.3f + 0.11f * (float)ridge;
    for (int octave = 0; octave < 7; octave++) {
        float scale = powf(2.1f, (float)octave);
        y += 0.06f / scale * sinf(6 * scale * x + 7 * random_at(8 * ridge + octave));
    }
    return y;
}

picture foggy_hills(uint32_t width)
{
    uint32_t height = (width * 9 + 15) / 16;
    picture hills = {width, height, allocate((size_t)width * height, 4)};
    float(*tops)[RIDGES] = allocate(width, sizeof *tops);
    for (uint32_t x = 0; x < width; x++)
        for (int ridge = 0; ridge < RIDGES; ridge++)
            tops[x][ridge] = skyline(ridge, (float)x / (float)width);

    for (size_t y = 0, i = 0; y < height; y++) {
        float down = (float)y / (float)height;
        for (uint32_t x = 0; x < width; x++, i++) {
            int ridge = RIDGES - 1;
            while (ridge >= 0 && down < tops[x][ridge])
                ridge--;
            int grey = (int)(ridge < 0 ? 172 + 50 * down
                                       : 164 - 11 * (float)ridge + 60 * (down - tops[x][ridge]));
            int warmth = 3 - 5 * ridge;
            memcpy(hills.pixels[i], (uint8_t[]){grey + warmth, grey, grey - warmth / 2, 255}, 4);
        }
    }
    free(tops);
    return hills;
}
