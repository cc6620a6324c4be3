/* The reference: the same geometry in doubles, one splat at a time. */
#include "splats.h"

/* The device rounds to f32, so a splat this close to an edge or to another may go either way. */
#define SLACK 1e-5

static double along(const camera *eye, int axis, splat at)
{
    return (double)eye->view[0][axis] * at.x + (double)eye->view[1][axis] * at.y +
           (double)eye->view[2][axis] * at.z + eye->view[3][axis];
}

/* How far the splat could move and still be seen, which is negative for one that is not. */
static double margin(const camera *eye, splat at)
{
    double z = along(eye, 2, at), side = fmax(fabs(along(eye, 0, at)), fabs(along(eye, 1, at)));
    double slope = eye->slope;
    return fmin(z - eye->near, at.radius - (side - slope * z) / sqrt(1 + slope * slope));
}

void check_order(const splat *splats, uint32_t n, camera eye, const uint32_t *order, uint32_t count)
{
    bool *listed = allocate(n, sizeof *listed);
    double nearest = INFINITY;
    for (uint32_t place = 0; place < count; place++) {
        uint32_t i = order[place];
        if (i >= n || listed[i])
            fail("place %u holds %u, which is no splat or is listed twice", place, i);
        listed[i] = true;
        double depth = along(&eye, 2, splats[i]);
        if (depth > nearest + SLACK)
            fail("splat %u, at depth %g, comes after one at %g", i, depth, nearest);
        nearest = fmin(nearest, depth);
    }
    for (uint32_t i = 0; i < n; i++) {
        double inside = margin(&eye, splats[i]);
        if (listed[i] ? inside < -SLACK : inside > SLACK)
            fail("splat %u was wrongly %s", i, listed[i] ? "kept" : "culled");
    }
    free(listed);
    printf("Checked: the %u visible splats run from back to front\n", count);
}
