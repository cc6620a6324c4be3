/* The text of every .glsl file under src/, which the build puts in the library. */
#ifndef SHOAL_BASE_EMBEDDED_H
#define SHOAL_BASE_EMBEDDED_H

#include <shoal/module.h>

#include <string.h>

/* Each is named by its path under src/. */
extern const shoal_snippet embedded_shaders[];
extern const size_t embedded_shader_count;

/* NULL if there is none of that name. */
static inline const char *embedded_shader(const char *path)
{
    for (size_t i = 0; i < embedded_shader_count; i++)
        if (strcmp(embedded_shaders[i].name, path) == 0)
            return embedded_shaders[i].text;
    return NULL;
}

#endif
