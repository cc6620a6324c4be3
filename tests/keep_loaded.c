/* Linked into every program of a sanitized build. Drivers keep memory in their static data, which
 * would look leaked, and have no names in a report, once the Vulkan loader had unloaded them. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
