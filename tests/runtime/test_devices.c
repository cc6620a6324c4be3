#include "support/device.h"

#include "kernels.h"
#include "runtime/device.h"

/* Two back ends that offer made-up devices and can do no more than open them. */
static struct {
    shoal_device_info devices[2][4];
    backend_driver drivers[2];
    int connections[2];
    const char *broken;
} fake;

static shoal_status connect_to(size_t which, backend_driver **driver)
{
    fake.connections[which]++;
    *driver = &fake.drivers[which];
    return (*driver)->device_count ? SHOAL_OK : fail(SHOAL_ERROR_NO_DEVICE, "nothing is installed");
}

static shoal_status connect_first(const shoal_device_desc *desc, backend_driver **driver)
{
    (void)desc;
    return connect_to(0, driver);
}

static shoal_status connect_second(const shoal_device_desc *desc, backend_driver **driver)
{
    (void)desc;
    return connect_to(1, driver);
}

static void disconnect(backend_driver *driver)
{
    (void)driver;
}

static shoal_status open_fake(backend_driver *driver, uint32_t index, const shoal_env *env,
                              backend_device **device)
{
    (void)env;
    *device = NULL;
    bool broken = fake.broken && strcmp(fake.broken, driver->devices[index].name) == 0;
    return broken ? fail(SHOAL_ERROR_DRIVER, "it is broken") : SHOAL_OK;
}

static void close_fake(backend_device *device)
{
    (void)device;
}

static void offer(size_t which, const char *name, shoal_device_kind kind)
{
    uint32_t index = (uint32_t)fake.drivers[which].device_count;
    fake.devices[which][index] = (shoal_device_info){.index = index, .kind = kind, .name = name};
    fake.drivers[which] = (backend_driver){fake.devices[which], index + 1, ""};
}

static shoal_status choose(shoal_device_desc desc, const char **name)
{
    static const backend first = {
        .connect = connect_first, .disconnect = disconnect, .open = open_fake, .close = close_fake};
    static const backend second = {.connect = connect_second,
                                   .disconnect = disconnect,
                                   .open = open_fake,
                                   .close = close_fake};
    shoal_device *device;
    desc.select = desc.select ? desc.select : "";
    TRY(device_choose((const backend *[]){&first, &second}, 2, &desc, &device));
    *name = shoal_device_get_info(device)->name;
    shoal_device_close(device);
    return SHOAL_OK;
}

static const char *chosen(const char *select)
{
    const char *name = NULL;
    assert_ok(choose((shoal_device_desc){.select = select}, &name));
    return name;
}

TEST(the_best_device_that_opens_is_chosen)
{
    memset(&fake, 0, sizeof fake);
    offer(0, "soft", SHOAL_DEVICE_SOFTWARE);
    offer(0, "Onboard 630", SHOAL_DEVICE_INTEGRATED);
    offer(0, "Card 4090", SHOAL_DEVICE_DISCRETE);
    offer(1, "the same card", SHOAL_DEVICE_DISCRETE);
    assert_string_equal(chosen(NULL), "Card 4090");
    assert_int_equal(fake.connections[1], 0);

    assert_string_equal(chosen("vulkan:1"), "Onboard 630");
    assert_string_equal(chosen("vulkan:630"), "Onboard 630");
    assert_string_equal(chosen("Vulkan:SOFT"), "soft");
    const char *name;
    assert_refused(SHOAL_ERROR_NO_DEVICE, "vulkan:2 (Card 4090): not the one",
                   choose((shoal_device_desc){"vulkan:9"}, &name));
    assert_refused(SHOAL_ERROR_INVALID, "names no back end",
                   choose((shoal_device_desc){"metal"}, &name));
    fake.broken = "Card 4090";
    assert_string_equal(chosen("vulkan:card"), "the same card");
}

TEST(hardware_of_a_later_back_end_beats_software)
{
    memset(&fake, 0, sizeof fake);
    offer(0, "soft", SHOAL_DEVICE_SOFTWARE);
    const char *name;
    assert_refused(SHOAL_ERROR_NO_DEVICE, "(soft): a software device",
                   choose((shoal_device_desc){.hardware_only = true}, &name));
    assert_contains(shoal_last_error(), "nothing is installed");
    offer(1, "card", SHOAL_DEVICE_INTEGRATED);
    assert_string_equal(chosen(NULL), "card");
    fake.broken = "card";
    assert_string_equal(chosen(NULL), "soft");
}

static const char *chosen_by_rank(const char *select, uint64_t rank)
{
    const char *name = NULL;
    assert_ok(choose((shoal_device_desc){.select = select, .rank = rank}, &name));
    return name;
}

TEST(ranks_take_the_best_devices_in_turn)
{
    memset(&fake, 0, sizeof fake);
    offer(0, "onboard", SHOAL_DEVICE_INTEGRATED);
    offer(0, "big A", SHOAL_DEVICE_DISCRETE);
    offer(0, "small", SHOAL_DEVICE_DISCRETE);
    offer(0, "big B", SHOAL_DEVICE_DISCRETE);
    assert_string_equal(chosen_by_rank(NULL, 1), "small");
    assert_string_equal(chosen_by_rank(NULL, 2), "big B");
    assert_string_equal(chosen_by_rank(NULL, 3), "big A");
    assert_string_equal(chosen_by_rank("vulkan:big", 1), "big B");
    assert_string_equal(chosen_by_rank("vulkan:2", 1), "small");
    fake.broken = "small";
    assert_string_equal(chosen_by_rank(NULL, 1), "big B");
}

TEST(a_device_without_a_required_feature_is_passed_over)
{
    memset(&fake, 0, sizeof fake);
    offer(0, "card", SHOAL_DEVICE_DISCRETE);
    offer(1, "soft", SHOAL_DEVICE_SOFTWARE);
    shoal_device_desc desc = {.required_features = SHOAL_FEATURE_BIT(SHOAL_FEATURE_F64)};
    const char *name = NULL;
    assert_refused(SHOAL_ERROR_NO_DEVICE, "(card): it lacks the feature f64", choose(desc, &name));
    fake.devices[1][0].env.features = desc.required_features;
    assert_ok(choose(desc, &name));
    assert_string_equal(name, "soft");
}

TEST(the_list_holds_the_open_device)
{
    const shoal_device_info *open = shoal_device_get_info(gpu);
    shoal_device_list *all;
    assert_ok(shoal_device_list_create(&all));
    size_t matches = 0;
    for (const shoal_device_info *info = all->devices; info < all->devices + all->count; info++) {
        if (info->backend != open->backend || info->index != open->index)
            continue;
        matches++;
        assert_string_equal(info->name, open->name);
        assert_int_equal(open->env.features & ~info->env.features, 0);
        assert_true(info->env.limits[SHOAL_LIMIT_GROUP_THREADS] >= 128);
    }
    assert_int_equal(matches, 1);
    shoal_device_list_destroy(all);
}

TEST(a_software_driver_keeps_its_shaders_only_when_it_is_asked_for)
{
    const shoal_device_info *info = shoal_device_get_info(gpu);
    const char *asked = device_profile().select;
    bool by_default = asked && !*asked && info->kind == SHOAL_DEVICE_SOFTWARE &&
                      gpu_has(SHOAL_FEATURE_UNIFIED_MEMORY);
    assert_int_equal(info->native_algorithms, by_default || gpu_is_cpu());

    uint64_t kernels = shoal_kernel_cache_get_info(gpu).kernels;
    shoal_view words = U32S(1, 2, 3);
    assert_ok(shoal_scan(queue, &(shoal_scan_desc){words}));
    assert_u32s(words, 1, 3, 6);
    assert_int_equal(shoal_kernel_cache_get_info(gpu).kernels == kernels, info->native_algorithms);
}

static void *take_shared(void *device)
{
    return shoal_device_open_shared(device) == SHOAL_OK ? device : NULL;
}

TEST(the_shared_device_is_opened_once)
{
    shoal_device *devices[4] = {0};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_shared, &devices[i]), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 4; i++) {
        assert_ptr_equal(devices[i], devices[0]);
        shoal_device_close(devices[i]);
    }
    assert_ok(shoal_device_open_shared(&devices[1]));
    assert_ptr_equal(devices[1], devices[0]);
    assert_ok(shoal_finish(shoal_device_stream(devices[1])));
    shoal_device_close(devices[1]);
}

/* A real device whose waits can be made to see nothing finish, or to see it lost. */
typedef struct rig {
    shoal_device *device;
    shoal_stream *stream;
    shoal_kernel *kernel;
    shoal_view data;
} rig;

static const backend *real_api;
static enum { HEALTHY, STUCK, LOST } condition;

static shoal_status wait_by_condition(backend_device *device, uint64_t serial, uint64_t timeout_ns,
                                      bool *done)
{
    TRY(real_api->wait(device, serial, condition == LOST ? SHOAL_FOREVER : timeout_ns, done));
    *done = *done && condition == HEALTHY;
    return condition == LOST ? fail(SHOAL_ERROR_DEVICE_LOST, "it fell off the bus") : SHOAL_OK;
}

static rig open_rig(shoal_device_desc desc)
{
    static backend api;
    rig r;
    shoal_buffer *buffer;
    assert_ok(shoal_device_open(&desc, &r.device));
    real_api = r.device->api;
    api = *real_api;
    api.wait = wait_by_condition;
    r.device->api = &api;
    condition = HEALTHY;
    r.stream = shoal_device_stream(r.device);
    assert_ok(shoal_kernel_create(r.device, &(shoal_kernel_desc){ADD_KERNEL}, &r.kernel));
    assert_ok(shoal_buffer_create(r.device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 100},
                                  &buffer));
    r.data = shoal_buffer_view(buffer);
    assert_ok(add(r.stream, r.kernel, r.data, 7));
    return r;
}

static void check_and_close(rig r, shoal_status expected)
{
    uint32_t host[100] = {0};
    assert_int_equal(shoal_read(r.stream, r.data, host), expected);
    assert_int_equal(host[99], expected == SHOAL_OK ? 7 : 0);
    shoal_buffer_destroy(r.data.buffer);
    shoal_device_close(r.device);
    shoal_kernel_release(r.kernel);
}

TEST(a_wait_that_times_out_can_be_repeated)
{
    rig r = open_rig(device_profile());
    shoal_ticket ticket;
    bool done;
    assert_ok(shoal_submit(r.stream, &ticket));
    condition = STUCK;
    assert_refused(SHOAL_ERROR_TIMEOUT, "still running", shoal_ticket_wait(ticket, 1000000));
    assert_ok(shoal_ticket_poll(ticket, &done));
    assert_false(done);
    condition = HEALTHY;
    assert_ok(shoal_ticket_wait(ticket, SHOAL_FOREVER));
    check_and_close(r, SHOAL_OK);
}

TEST(a_read_that_times_out_never_touches_its_memory)
{
    enum { LARGE = 1 << 19 };
    static uint32_t abandoned[LARGE], host[LARGE];
    rig r = open_rig(device_profile());
    for (uint64_t length = 2; length <= LARGE; length *= 512) {
        shoal_buffer *buffer;
        assert_ok(shoal_buffer_create(
            r.device, &(shoal_buffer_desc){.type = SHOAL_U32, .length = length}, &buffer));
        shoal_view view = shoal_buffer_view(buffer);
        assert_ok(shoal_fill(r.stream, view, shoal_u32(7)));
        condition = STUCK;
        assert_refused(SHOAL_ERROR_TIMEOUT, "still running",
                       shoal_read_within(r.stream, view, abandoned, 1000000));
        condition = HEALTHY;
        assert_ok(shoal_read_within(r.stream, view, host, SHOAL_FOREVER - 1));
        assert_int_equal(host[length - 1], 7);
        assert_int_equal(abandoned[0], 0);
        shoal_buffer_destroy(buffer);
    }
    check_and_close(r, SHOAL_OK);
}

TEST(after_a_loss_every_call_fails_and_another_device_opens)
{
    rig r = open_rig(device_profile());
    uint32_t host[100] = {0};
    shoal_buffer *buffer;
    shoal_kernel *kernel;
    assert_ok(shoal_read_async(r.stream, r.data, host));
    condition = LOST;
    assert_refused(SHOAL_ERROR_DEVICE_LOST, "is lost: it fell off the bus", shoal_finish(r.stream));
    assert_int_equal(host[0], 0);
    assert_refused(SHOAL_ERROR_DEVICE_LOST, "is lost", add(r.stream, r.kernel, r.data, 1));
    assert_refused(SHOAL_ERROR_DEVICE_LOST, "is lost",
                   shoal_buffer_create(r.device, &(shoal_buffer_desc){0}, &buffer));
    assert_refused(SHOAL_ERROR_DEVICE_LOST, "is lost",
                   shoal_kernel_create(r.device, &(shoal_kernel_desc){ADD_KERNEL}, &kernel));
    check_and_close(r, SHOAL_ERROR_DEVICE_LOST);
    check_and_close(open_rig(device_profile()), SHOAL_OK);
}

TEST(opening_and_closing_leaves_memory_flat)
{
    uint64_t cycles = setting("SHOAL_TEST_CYCLES", 200);
    shoal_device_desc desc = device_profile();
    desc.debug = NULL;
    size_t settled = 0;
    for (uint64_t i = 0; i < cycles; i++) {
        check_and_close(open_rig(desc), SHOAL_OK);
        settled = i == cycles / 4 ? heap_in_use() : settled;
    }
    assert_in_range(heap_in_use(), 0, settled + cycles * 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_best_device_that_opens_is_chosen),
        DEVICE_TEST(hardware_of_a_later_back_end_beats_software),
        DEVICE_TEST(ranks_take_the_best_devices_in_turn),
        DEVICE_TEST(a_device_without_a_required_feature_is_passed_over),
        DEVICE_TEST(the_list_holds_the_open_device),
        DEVICE_TEST(a_software_driver_keeps_its_shaders_only_when_it_is_asked_for),
        DEVICE_TEST(the_shared_device_is_opened_once),
        DEVICE_TEST(a_wait_that_times_out_can_be_repeated),
        DEVICE_TEST(a_read_that_times_out_never_touches_its_memory),
        DEVICE_TEST(after_a_loss_every_call_fails_and_another_device_opens),
        DEVICE_TEST(opening_and_closing_leaves_memory_flat),
    };
    return RUN_DEVICE_TESTS(tests);
}
