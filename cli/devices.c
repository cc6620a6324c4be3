/* shoal devices, and opening the one that the options choose. */
#include "json.h"

bool open_device(const options *parsed, shoal_device **device)
{
    shoal_device_desc desc = {.select = option_value(parsed, OPTION_DEVICE)};
    return succeeded(shoal_device_open(&desc, device));
}

static const char *selector(const shoal_device_info *device)
{
    return formatted("%s:%" PRIu32, shoal_backend_name(device->backend), device->index);
}

static json_t *json_device(const shoal_device_info *device)
{
    json_t *limits = json_object(), *extensions = json_array();
    for (shoal_limit limit = 0; limit < SHOAL_LIMIT_COUNT; limit++)
        json_object_set_new(limits, shoal_limit_name(limit), json_size(device->env.limits[limit]));
    for (size_t i = 0; i < device->extension_count; i++)
        json_array_append_new(extensions, json_text(device->extensions[i]));
    return json_object_of((json_member[]){
        {"select", json_text(selector(device))},
        {"backend", json_text(shoal_backend_name(device->backend))},
        {"index", json_integer(device->index)},
        {"name", json_text(device->name)},
        {"kind", json_text(shoal_device_kind_name(device->kind))},
        {"driver", json_text(device->driver)},
        {"vendor_id", json_integer(device->vendor_id)},
        {"device_id", json_integer(device->device_id)},
        {"compute_units", json_integer(device->compute_units)},
        {"memory_bytes", json_size(device->memory_bytes)},
        {"limits", limits},
        {"features", json_features(device->env.features)},
        {"extensions", extensions},
        {0},
    });
}

static void print_device(const shoal_device_info *device)
{
    printf("%-10s%s\n", selector(device), device->name);
    printf("%-10s%s, ", "", shoal_device_kind_name(device->kind));
    if (device->memory_bytes)
        printf("%.1f GiB, ", (double)device->memory_bytes / 0x1p30);
    puts(device->driver);
}

/* Which device is chosen is known only once one has opened. */
static bool print_choice(const options *parsed)
{
    shoal_device *device;
    if (!open_device(parsed, &device))
        return false;
    const shoal_device_info *chosen = shoal_device_get_info(device);
    printf("\nChosen: %s (%s)\n", selector(chosen), chosen->name);
    if (chosen->backend == SHOAL_BACKEND_CPU)
        printf(
            "  Algorithms run as native C. Expressions, images and kernels with no C twin need a "
            "driver.\n");
    else if (chosen->native_algorithms)
        printf("  Kernels and expressions run on this driver, and algorithms as native C.\n");
    if (*chosen->passed_over)
        printf("Passed over:\n");
    for (char *notes = formatted("%s", chosen->passed_over); notes && *notes;)
        printf("  %s\n", strsep(&notes, "\n"));
    shoal_device_close(device);
    return true;
}

bool command_devices(const options *parsed)
{
    shoal_device_list *list;
    if (!succeeded(shoal_device_list_create(&list)))
        return false;

    bool done;
    if (option_value(parsed, OPTION_JSON)) {
        json_t *devices = json_array();
        for (size_t i = 0; i < list->count; i++)
            json_array_append_new(devices, json_device(&list->devices[i]));
        done = print_json(devices);
        for (char *problems = formatted("%s", list->problems); problems && *problems;)
            fprintf(stderr, "shoal: note: %s\n", strsep(&problems, "\n"));
    } else {
        for (size_t i = 0; i < list->count; i++)
            print_device(&list->devices[i]);
        done = print_choice(parsed);
    }
    shoal_device_list_destroy(list);
    return done;
}
