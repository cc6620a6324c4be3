#include "support/device.h"

#include <stdatomic.h>
#include <stdio.h>

shoal_device *gpu;
shoal_stream *queue;

static atomic_int driver_messages;

typedef struct owned {
    struct owned *next;
    shoal_buffer *buffer;
    shoal_kernel *kernel;
    void *memory;
} owned;

static owned *owned_by_test;

static void own(owned item)
{
    item.next = owned_by_test;
    owned_by_test = malloc(sizeof item);
    assert_non_null(owned_by_test);
    *owned_by_test = item;
}

static void on_driver_message(void *user, const char *message)
{
    (void)user;
    (void)fprintf(stderr, "driver: %s\n", message);
    driver_messages++;
}

static bool variable_is(const char *name, const char *value)
{
    const char *found = getenv(name);
    return found && strcmp(found, value) == 0;
}

shoal_device_desc device_profile(void)
{
    shoal_device_desc desc = {0};
    if (!variable_is("SHOAL_TEST_VALIDATE", "0"))
        desc.debug = on_driver_message;
    if (variable_is("SHOAL_TEST_PROFILE", "floor")) {
        desc.disabled_features = SHOAL_ALL_FEATURES;
        memcpy(desc.limits, shoal_env_portable()->limits, sizeof desc.limits);
    }
    /* Three workers, so that work is divided as on a larger machine. */
    if (variable_is("SHOAL_TEST_PROFILE", "cpu")) {
        desc.select = "cpu";
        desc.workers = 3;
    } else if (variable_is("SHOAL_TEST_PROFILE", "hybrid")) {
        desc.select = "";
    } else if (!getenv("SHOAL_DEVICE")) {
        desc.select = "vulkan";
    }
    return desc;
}

int device_setup(void **state)
{
    (void)state;
    shoal_device_desc desc = device_profile();
    assert_ok(shoal_device_open(&desc, &gpu));
    queue = shoal_device_stream(gpu);
    return 0;
}

int device_teardown(void **state)
{
    (void)state;
    shoal_device_close(gpu);
    /* cmocka does not count a failure of the group's teardown. */
    if (driver_messages)
        exit(EXIT_FAILURE);
    return 0;
}

int device_test_teardown(void **state)
{
    (void)state;
    while (owned_by_test) {
        owned *item = owned_by_test;
        owned_by_test = item->next;
        shoal_buffer_destroy(item->buffer);
        shoal_kernel_release(item->kernel);
        free(item->memory);
        free(item);
    }
    assert_ok(shoal_finish(queue));
    return atomic_exchange(&driver_messages, 0) ? -1 : 0;
}

bool gpu_is_cpu(void)
{
    return shoal_device_get_info(gpu)->backend == SHOAL_BACKEND_CPU;
}

bool gpu_has(shoal_feature feature)
{
    return shoal_env_has(shoal_device_env(gpu), feature);
}

uint64_t gpu_limit(shoal_limit limit)
{
    return shoal_device_env(gpu)->limits[limit];
}

shoal_view make_view(shoal_type type, uint64_t length, const void *data)
{
    shoal_buffer *buffer;
    shoal_buffer_desc desc = {.type = type, .length = length, .data = data};
    assert_ok(shoal_buffer_create(gpu, &desc, &buffer));
    own((owned){.buffer = buffer});
    return shoal_buffer_view(buffer);
}

shoal_kernel *make_kernel(const shoal_kernel_desc *desc)
{
    shoal_kernel *kernel;
    assert_ok(shoal_kernel_create(gpu, desc, &kernel));
    own((owned){.kernel = kernel});
    return kernel;
}

shoal_kernel *make_glsl(const char *source)
{
    return make_kernel(&(shoal_kernel_desc){.source = source, .language = SHOAL_LANGUAGE_GLSL});
}

void *read_view(shoal_view view)
{
    void *memory = calloc(view.length + 1, shoal_type_size(view.type));
    assert_non_null(memory);
    own((owned){.memory = memory});
    assert_ok(shoal_read(queue, view, memory));
    return memory;
}

void check_view(shoal_view view, const void *expected, size_t size, const char *file, int line)
{
    size_t element_size = shoal_type_size(view.type);
    _assert_int_equal(view.length * element_size, size, file, line);
    const char *got = read_view(view);
    if (size == 0 || memcmp(got, expected, size) == 0)
        return;
    for (size_t i = 0; i < view.length; i++) {
        unsigned long long bits[2] = {0};
        memcpy(&bits[0], got + i * element_size, element_size);
        memcpy(&bits[1], (const char *)expected + i * element_size, element_size);
        if (bits[0] != bits[1]) {
            print_error("element %zu of %zu is %llu (%#llx), not %llu (%#llx)\n", i,
                        size / element_size, bits[0], bits[0], bits[1], bits[1]);
            _fail(file, line);
        }
    }
}
