/* Orders Gaussian splats for drawing, as a renderer must for every frame: cull, select, sort. How
 * many are visible is known only on the device, so a frame never waits for the host. */
#include "cull.wgsl.h"
#include "splats.h"

enum { FRAMES = 20 };

typedef struct scene {
    shoal_kernel *cull;
    shoal_view splats, depths;
    shoal_view keys, order, count; /* The visible splats' depths and numbers, and how many. */
} scene;

static void sort_frame(shoal_stream *s, const scene *world, camera eye)
{
    shoal_launch launch = {.over = world->depths,
                           SHOAL_ARGS(shoal_arg_raw("camera", &eye, sizeof eye),
                                      shoal_arg_view("splats", world->splats),
                                      shoal_arg_view("depths", world->depths))};
    CHECK(shoal_dispatch(s, world->cull, &launch));
    CHECK(shoal_select(s, &(shoal_select_desc){.in = world->depths,
                                               .keep = {SHOAL_COMPARE_GREATER, shoal_f32(0)},
                                               .out = world->keys,
                                               .out_indices = world->order,
                                               .out_count = world->count}));
    CHECK(shoal_sort(s, &(shoal_sort_desc){.keys = shoal_counted(world->keys, world->count),
                                           .values = world->order,
                                           .descending = true}));
}

/* The camera circles the origin, near enough that much of the scene is out of view. */
static camera camera_at(int frame)
{
    float c = cosf(0.1f * (float)frame), s = sinf(0.1f * (float)frame);
    return (camera){.view = {{c, 0, s, 0}, {0, 1, 0, 0}, {-s, 0, c, 0}, {0, 0, 1.2f, 1}},
                    .near = 0.1f,
                    .slope = 0.6f};
}

int main(int argc, char **argv)
{
    shoal_device *gpu = open_device(NULL);
    shoal_stream *s = shoal_device_stream(gpu);
    uint32_t n = choose_size(gpu, argc > 1 ? argv[1] : NULL,
                             (sizes){"example-splats [SPLATS]", 2000000, 6000000, 100000000});

    splat *splats = allocate(n, sizeof *splats);
    for (uint64_t i = 0; i < n; i++)
        splats[i] = (splat){2 * random_at(4 * i) - 1, 2 * random_at(4 * i + 1) - 1,
                            2 * random_at(4 * i + 2) - 1, 0.02f * random_at(4 * i + 3)};

    scene world;
    CHECK(shoal_kernel_create(gpu, &(shoal_kernel_desc){"cull", .source = cull_wgsl}, &world.cull));
    CHECK(shoal_alloc(gpu, "splats", SHOAL_BYTES, n * sizeof *splats, splats, &world.splats));
    CHECK(shoal_alloc(gpu, "depths", SHOAL_F32, n, NULL, &world.depths));
    CHECK(shoal_alloc(gpu, "keys", SHOAL_F32, n, NULL, &world.keys));
    CHECK(shoal_alloc(gpu, "order", SHOAL_U32, n, NULL, &world.order));
    CHECK(shoal_alloc(gpu, "count", SHOAL_U32, 1, NULL, &world.count));

    /* The first frame compiles the algorithms' kernels, so it is not timed. */
    sort_frame(s, &world, camera_at(0));
    CHECK(shoal_finish(s));
    double start = seconds();
    for (int frame = 1; frame <= FRAMES; frame++)
        sort_frame(s, &world, camera_at(frame));
    CHECK(shoal_finish(s));
    printf("Time: %.3f ms a frame, for %u splats\n", (seconds() - start) * 1e3 / FRAMES, n);

    /* A renderer would draw from `order` where it is. Only the check needs it here. */
    uint32_t count, *order = allocate(n, sizeof *order);
    CHECK(shoal_read(s, world.count, &count));
    CHECK(shoal_read(s, shoal_counted(world.order, world.count), order));
    check_order(splats, n, camera_at(FRAMES), order, count);

    free(order);
    free(splats);
    shoal_kernel_release(world.cull);
    shoal_device_close(gpu);
}
