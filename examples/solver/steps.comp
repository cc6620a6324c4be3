// The three kernels of a conjugate-gradient iteration; a define chooses one. The first two leave
// the terms of a dot product for shoal_reduce(), and the sums never leave the device.
#version 450
layout(local_size_x = 128) in;

// The matrix A, as compressed sparse rows.
buffer Starts { uint starts[]; };
buffer Columns { uint columns[]; };
buffer Entries { double entries[]; };

buffer X { double x[]; }; // The solution so far.
buffer R { double r[]; }; // Its residual, b - A x.
buffer P { double p[]; }; // The direction of search.
buffer Q { double q[]; }; // A p.
buffer Terms { double terms[]; };
buffer Dots { double pq, rr, next_rr; };

// Iterations go on for a while after the residual is small enough, and it may reach exactly 0.
double ratio(double a, double b)
{
    return b > 0.0 ? a / b : 0.0;
}

void main()
{
    uint i = gl_GlobalInvocationID.x;
#if defined(MULTIPLY)
    double sum = 0.0;
    for (uint k = starts[i], end = starts[i + 1]; k < end; k++)
        sum += entries[k] * p[columns[k]];
    q[i] = sum;
    terms[i] = p[i] * sum;
#elif defined(ADVANCE)
    double alpha = ratio(rr, pq);
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    terms[i] = r[i] * r[i];
#elif defined(TURN)
    p[i] = r[i] + ratio(next_rr, rr) * p[i];
#endif
}
