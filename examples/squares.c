/* Squares the numbers below 1000 with a kernel, then sums them, all on the device. */
#include <shoal/shoal.h>
#include <stdio.h>

static const char *glsl = "layout(local_size_x = 64) in;\n"
                          "buffer Out { uint squares[]; };\n"
                          "void main() { uint i = gl_GlobalInvocationID.x; squares[i] = i * i; }";

int main(void)
{
    shoal_device *gpu;
    shoal_kernel *square;
    shoal_view out;
    shoal_scalar sum;
    if (shoal_device_open(NULL, &gpu) ||
        shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = glsl}, &square) ||
        shoal_alloc(gpu, "squares", SHOAL_U32, 1000, NULL, &out) ||
        shoal_dispatch(shoal_device_stream(gpu), square,
                       &(shoal_launch){.over = out, SHOAL_ARGS(shoal_arg_view("squares", out))}) ||
        shoal_reduce(shoal_device_stream(gpu), &(shoal_reduce_desc){.in = out, .result = &sum}))
        return fprintf(stderr, "%s\n", shoal_last_error()), 1;

    printf("The sum of the squares below 1000 is %u.\n", sum.u32);
    shoal_kernel_release(square);
    shoal_device_close(gpu);
}
