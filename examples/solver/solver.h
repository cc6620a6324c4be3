#ifndef SOLVER_H
#define SOLVER_H

#include "example.h"

/* The solver stops when the residual is this part of the right-hand side. */
#define TOLERANCE 1e-10

/* The kernels of steps.comp, in C. */
extern const shoal_twin multiply_twin, advance_twin, turn_twin;

/* Fails unless `x` is the steady temperature of a cube, with sources `b` and faces held at 0. */
void check_solution(uint32_t side, const double *b, const double *x);

#endif
