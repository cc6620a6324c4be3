/* A user's program. It calls the compiler and a device, so it needs all that the library links. */
#include <shoal/shoal.h>

#include <stdio.h>

/* The library has inner symbols with these names, which must not clash with a program's own. */
int arena_alloc;
int vkCreateInstance;

int main(void)
{
    uint32_t keys[] = {3, 1, 2};
    shoal_module *module;
    shoal_kernel_desc kernel = {.source = "#version 450\nlayout(local_size_x = 8) in;\n"
                                          "void main() {}"};
    if (shoal_module_compile(NULL, &kernel, &module) != SHOAL_OK ||
        shoal_sort(shoal_host_stream(SHOAL_PLACE_DEVICE),
                   &(shoal_sort_desc){.keys = shoal_array(SHOAL_U32, keys, 3)}) != SHOAL_OK) {
        fprintf(stderr, "%s\n", shoal_last_error());
        return 1;
    }
    printf("%u %u %u %u\n", keys[0], keys[1], keys[2],
           shoal_module_reflection(module)->group_size[0]);
    shoal_module_release(module);
    return 0;
}
