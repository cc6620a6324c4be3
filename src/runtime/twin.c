#include "runtime/twin.h"

shoal_status twin_put(const shoal_kernel_desc *desc, text *key)
{
    const shoal_twin *twin = desc->twin;
    if (!twin) {
        const char *path = desc->module ? desc->module->label : desc->path;
        return fail(SHOAL_ERROR_UNSUPPORTED, "kernel '%s' has no C twin, so it " NEEDS_A_DRIVER,
                    desc->label ? desc->label
                    : path      ? path
                                : "kernel");
    }
    REQUIRE_DESC(twin);
    REQUIRE(twin->run);
    text_append(key, &twin->run, sizeof twin->run);
    text_append(key, &twin->user, sizeof twin->user);
    size_t count = 0;
    while (count < SHOAL_MAX_TWIN_ARGS && twin->names[count])
        count++;
    record_put_number(key, count);
    for (size_t i = 0; i < count; i++)
        record_put_string(key, twin->names[i]);
    return SHOAL_OK;
}

shoal_twin twin_get(record_reader *key)
{
    shoal_twin twin = {0};
    memcpy(&twin.run, key->next, sizeof twin.run);
    memcpy(&twin.user, key->next + sizeof twin.run, sizeof twin.user);
    key->next += sizeof twin.run + sizeof twin.user;
    for (size_t i = 0, count = record_get_number(key); i < count; i++)
        twin.names[i] = record_get_string(key);
    return twin;
}

/* How many of a dispatch's ranges are for the bindings before `end`. */
static uint32_t ranges_before(const shoal_reflection *reflection, const shoal_binding *end)
{
    uint32_t count = 0;
    for (const shoal_binding *binding = reflection->bindings; binding < end; binding++)
        if (binding->access != SHOAL_ACCESS_NONE && binding->kind != SHOAL_BINDING_PUSH)
            count += binding_elements(binding);
    return count;
}

static shoal_status find_place(const shoal_reflection *reflection, const char *name,
                               twin_place *place)
{
    shoal_parameter found;
    TRY(shoal_reflection_find(reflection, name, &found));
    if (!found.layout)
        return fail(SHOAL_ERROR_UNSUPPORTED, "'%s' is an image or a sampler, which " NEEDS_A_DRIVER,
                    name);
    if (found.binding->access == SHOAL_ACCESS_NONE)
        return fail(SHOAL_ERROR_INVALID, "the kernel does not use '%s'", name);

    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(found.layout, &start);
    *place = (twin_place){
        .range = found.binding->kind == SHOAL_BINDING_PUSH
                     ? TWIN_PUSHED
                     : ranges_before(reflection, found.binding) + found.element,
        .offset = found.offset,
        .end = found.offset + (array ? start : found.layout->size),
        .stride = array ? array->stride : 0,
        .length = found.layout->kind == SHOAL_LAYOUT_ARRAY ? found.layout->length : 1,
    };
    return SHOAL_OK;
}

shoal_status twin_build_pipeline(const shoal_kernel *kernel, pipeline_form form,
                                 backend_pipeline **pipeline)
{
    const shoal_reflection *reflection = &kernel->module->reflection;
    record_reader key = record_open(&kernel->entry.key);
    shoal_twin given = twin_get(&key);
    pipeline_twin twin = {
        .run = given.run,
        .user = given.user,
        .binding_count =
            ranges_before(reflection, reflection->bindings + reflection->binding_count),
        .is_split = form == PIPELINE_SPLIT,
    };
    memcpy(twin.group_size, reflection->group_size, sizeof twin.group_size);
    for (uint32_t i = 0; i < SHOAL_MAX_TWIN_ARGS && given.names[i]; i = ++twin.place_count)
        TRY(error_context(find_place(reflection, given.names[i], &twin.places[i]), "its twin"));
    const shoal_device *device = kernel->device;
    return device->api->pipeline_create(device->handle, &(pipeline_desc){.twin = &twin}, pipeline);
}
