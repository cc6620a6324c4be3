/* The reference: a fish looks at every other, with no grid. */
#include "particles.h"

/* That takes n steps for each fish, so a large shoal is sampled. */
#define MOST_PAIRS 1e8

static fish swim(fish me, const fish *all, uint32_t n, const uint32_t tank[2])
{
    const float dt = 0.2f, following = 0.6f, avoiding = 0.8f;
    float drift_x = 0, drift_y = 0, push_x = 0, push_y = 0, crowd = 1;
    for (const fish *other = all; other < all + n; other++) {
        float dx = me.x - other->x, dy = me.y - other->y, closeness = 1 - dx * dx - dy * dy;
        if (closeness <= 0)
            continue;
        drift_x += closeness * (other->vx - me.vx);
        drift_y += closeness * (other->vy - me.vy);
        push_x += closeness * closeness * dx;
        push_y += closeness * closeness * dy;
        crowd += closeness;
    }
    float wall_x = fmaxf(-1, fminf(1, fmaxf(0, fminf(me.x, (float)tank[0])) - me.x));
    float wall_y = fmaxf(-1, fminf(1, fmaxf(0, fminf(me.y, (float)tank[1])) - me.y));
    float thrust = 1 - me.vx * me.vx - me.vy * me.vy;
    float vx =
        me.vx + following * drift_x / crowd + dt * (avoiding * push_x + wall_x + thrust * me.vx);
    float vy =
        me.vy + following * drift_y / crowd + dt * (avoiding * push_y + wall_y + thrust * me.vy);
    float brake = fmaxf(hypotf(vx, vy) / 2, 1);
    return (fish){me.x + dt * vx / brake, me.y + dt * vy / brake, vx / brake, vy / brake};
}

void check_step(const fish *before, const fish *after, uint32_t n, const uint32_t tank[2])
{
    uint32_t stride = (uint32_t)ceil((double)n * n / MOST_PAIRS), checked = 0;
    for (uint32_t i = 0; i < n; i += stride, checked++) {
        fish want = swim(before[i], before, n, tank), got = after[i];
        if (!(hypotf(got.vx - want.vx, got.vy - want.vy) < 1e-4f &&
              hypotf(got.x - want.x, got.y - want.y) < 1e-4f + 1e-6f * (float)tank[0]))
            fail("fish %u is at (%g, %g) going (%g, %g), and should be at (%g, %g) going (%g, %g)",
                 i, got.x, got.y, got.vx, got.vy, want.x, want.y, want.vx, want.vy);
    }
    printf("Checked: %u fish move as they would if they looked at every other\n", checked);
}
