#ifndef PARTICLES_H
#define PARTICLES_H

#include "example.h"

/* The unit of length is as far as a fish can see, which is also the side of a grid cell. */
typedef struct fish {
    float x, y, vx, vy;
} fish;

/* Fails unless `after` is one step on from `before`, in a tank of this many cells. */
void check_step(const fish *before, const fish *after, uint32_t n, const uint32_t tank[2]);

#endif
