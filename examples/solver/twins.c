/* What the `cpu` device runs in place of steps.comp. Nothing checks a twin's bounds, so each stops
 * at the length of its first argument. */
#include "solver.h"

static double ratio(const shoal_twin_arg *a, const shoal_twin_arg *b)
{
    double above = *(const double *)a->data, below = *(const double *)b->data;
    return below > 0 ? above / below : 0;
}

static void multiply(const shoal_twin_part *part)
{
    const shoal_twin_arg *arg = part->args;
    double *q = arg[0].data, *terms = arg[1].data;
    const double *p = arg[2].data, *entries = arg[3].data;
    const uint32_t *starts = arg[4].data, *columns = arg[5].data;
    for (uint64_t i = part->first[0]; i < part->end[0] && i < arg->length; i++) {
        double sum = 0;
        for (uint32_t k = starts[i]; k < starts[i + 1]; k++)
            sum += entries[k] * p[columns[k]];
        q[i] = sum;
        terms[i] = p[i] * sum;
    }
}
const shoal_twin multiply_twin = {multiply, {"q", "terms", "p", "entries", "starts", "columns"}};

static void advance(const shoal_twin_part *part)
{
    const shoal_twin_arg *arg = part->args;
    double *x = arg[0].data, *r = arg[1].data, *terms = arg[2].data;
    const double *p = arg[3].data, *q = arg[4].data, alpha = ratio(&arg[5], &arg[6]);
    for (uint64_t i = part->first[0]; i < part->end[0] && i < arg->length; i++) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        terms[i] = r[i] * r[i];
    }
}
const shoal_twin advance_twin = {advance, {"x", "r", "terms", "p", "q", "rr", "pq"}};

static void turn(const shoal_twin_part *part)
{
    const shoal_twin_arg *arg = part->args;
    double *p = arg[0].data;
    const double *r = arg[1].data, beta = ratio(&arg[2], &arg[3]);
    for (uint64_t i = part->first[0]; i < part->end[0] && i < arg->length; i++)
        p[i] = r[i] + beta * p[i];
}
const shoal_twin turn_twin = {turn, {"p", "r", "next_rr", "rr"}};
