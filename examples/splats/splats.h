#ifndef SPLATS_H
#define SPLATS_H

#include "example.h"

/* As much of a Gaussian as sorting needs: a sphere that holds it. */
typedef struct splat {
    float x, y, z, radius;
} splat;

/* Looks along its own +z. It sees what is past `near`, and within `slope` * z of that axis. */
typedef struct camera {
    float view[4][4]; /* From the world to the camera, column by column. */
    float near, slope;
} camera;

/* Fails unless `order` lists just the visible splats, the farthest first. */
void check_order(const splat *splats, uint32_t n, camera eye, const uint32_t *order,
                 uint32_t count);

#endif
