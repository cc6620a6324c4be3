/* The reference: put the solution back into the equation, with no matrix. */
#include "solver.h"

static double at(const double *x, int side, int i, int j, int k)
{
    bool inside = i >= 0 && i < side && j >= 0 && j < side && k >= 0 && k < side;
    return inside ? x[(k * side + j) * side + i] : 0;
}

void check_solution(uint32_t side, const double *b, const double *x)
{
    int s = (int)side;
    double residual = 0, size = 0;
    for (int k = 0; k < s; k++)
        for (int j = 0; j < s; j++)
            for (int i = 0; i < s; i++) {
                double around = at(x, s, i - 1, j, k) + at(x, s, i + 1, j, k) +
                                at(x, s, i, j - 1, k) + at(x, s, i, j + 1, k) +
                                at(x, s, i, j, k - 1) + at(x, s, i, j, k + 1);
                double source = at(b, s, i, j, k), flow = 6 * at(x, s, i, j, k) - around;
                residual += (source - flow) * (source - flow);
                size += source * source;
            }
    /* Rounding parts the true residual from the one that the solver keeps. */
    double relative = sqrt(residual / size);
    if (!(relative < 10 * TOLERANCE))
        fail("the residual is %g of the right-hand side", relative);
    printf("Checked: the residual is %.1e of the right-hand side\n", relative);
}
