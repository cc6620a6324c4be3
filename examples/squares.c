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
    shoal_buffer *buffer;
    if (shoal_device_shared(&gpu) ||
        shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = glsl}, &square) ||
        shoal_buffer_create(gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1000}, &buffer))
        return fprintf(stderr, "%s\n", shoal_last_error()), 1;

    shoal_stream *stream = shoal_device_stream(gpu);
    shoal_view view = shoal_buffer_view(buffer);
    shoal_launch launch = {.threads = {1000}, SHOAL_ARGS(shoal_arg_view("squares", view))};
    shoal_scalar sum;
    if (shoal_dispatch(stream, square, &launch) ||
        shoal_reduce(stream, &(shoal_reduce_desc){.in = view, .op = SHOAL_OP_SUM, .result = &sum}))
        return fprintf(stderr, "%s\n", shoal_last_error()), 1;

    printf("The sum of the squares below 1000 is %u.\n", sum.u32);
    shoal_buffer_destroy(buffer);
    shoal_kernel_release(square);
    shoal_device_close(gpu);
}
