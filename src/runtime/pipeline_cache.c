/* The second level of the disk cache: what a driver made of some SPIR-V. */
#include "compile/cache/cache.h"
#include "runtime/kernel.h"

static void put_key(const shoal_device_info *device, const pipeline_desc *desc, text *key)
{
    record_put_number(key, device->backend);
    record_put_number(key, device->vendor_id);
    record_put_number(key, device->device_id);
    record_put_string(key, device->name);
    record_put_string(key, device->driver);
    text_append(key, device->compiler_id, sizeof device->compiler_id);
    text_append(key, &device->env, sizeof device->env);

    record_put_number(key, desc->push_size);
    record_put_number(key, desc->subgroup_size);
    record_put_number(key, desc->unchecked);
    record_put_bytes(key, desc->bindings, desc->binding_count * sizeof *desc->bindings);
    record_put_bytes(key, desc->code.words, desc->code.count * sizeof(uint32_t));
}

shoal_status pipeline_create_cached(shoal_device *device, pipeline_desc desc,
                                    backend_pipeline **pipeline)
{
    text key = {0};
    text blob = {0};
    if (cache_disk_is_on()) {
        put_key(&device->info, &desc, &key);
        if (disk_load(DISK_PIPELINE, &key, &blob))
            desc.saved = &blob;
        else
            desc.save = &blob;
    }
    if (!desc.saved)
        cache_count(CACHE_PIPELINE_BUILDS);

    shoal_status status = device->api->pipeline_create(device->handle, &desc, pipeline);
    if (status == SHOAL_OK && desc.save && blob.count)
        disk_store(DISK_PIPELINE, &key, &blob);
    text_free(&key);
    text_free(&blob);
    return queue_note(device, status);
}
