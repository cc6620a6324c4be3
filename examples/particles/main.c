/* A shoal of fish, which start out every way and fall into streams and whirls. A step sorts them
 * into the cells of a grid (hash, histogram, scan, scatter), so that each can find its neighbours.
 * The step is recorded once, as a graph, and replayed. */
#include "draw.wgsl.h"
#include "particles.h"
#include "swim.wgsl.h"

#include <unistd.h>

enum { FISH_PER_CELL = 3, WIDTH = 1600, HEIGHT = 900, MOST_DRAWN = 30000 };

/* The device caches the kernel, and a graph or queued work keeps it for as long as it is needed. */
static void run(shoal_stream *s, const char *source, const char *entry, shoal_launch launch)
{
    shoal_kernel *kernel;
    shoal_kernel_desc desc = {.label = entry, .source = source, .entry_point = entry};
    CHECK(shoal_kernel_create(shoal_stream_device(s), &desc, &kernel));
    CHECK(shoal_dispatch(s, kernel, &launch));
    shoal_kernel_release(kernel);
}

static shoal_graph *record_step(shoal_device *gpu, shoal_view all, uint32_t n,
                                const uint32_t tank[2])
{
    shoal_view cells, by_cell, bounds;
    CHECK(shoal_alloc(gpu, "cells", SHOAL_U32, n, NULL, &cells));
    CHECK(shoal_alloc(gpu, "by_cell", SHOAL_BYTES, n * sizeof(fish), NULL, &by_cell));
    CHECK(shoal_alloc(gpu, "bounds", SHOAL_U32, tank[0] * tank[1] + 1, NULL, &bounds));

    /* One launch serves three kernels, since each ignores the arguments that it does not use. */
    shoal_launch each_fish = {
        .threads = {n},
        SHOAL_ARGS(shoal_arg_values("tank", SHOAL_U32, tank, 2), shoal_arg_view("fish", all),
                   shoal_arg_view("cells", cells), shoal_arg_view("by_cell", by_cell),
                   shoal_arg_view("ends", bounds), shoal_arg_view("starts", bounds))};

    shoal_stream *s = shoal_device_stream(gpu);
    shoal_graph *step;
    CHECK(shoal_graph_begin(s));
    run(s, swim_wgsl, "hash", each_fish);
    CHECK(shoal_histogram(s, &(shoal_histogram_desc){.in = cells, .out = bounds}));
    CHECK(shoal_scan(s, &(shoal_scan_desc){.in = bounds}));
    run(s, swim_wgsl, "scatter", each_fish);
    run(s, swim_wgsl, "swim", each_fish);
    CHECK(shoal_graph_end(s, &step));
    return step;
}

/* Swims on with the shutter open. The light grows, so that each fish has a head and a tail. */
static picture photograph(shoal_device *gpu, shoal_graph *step, shoal_view all, uint32_t n,
                          float zoom)
{
    shoal_stream *s = shoal_device_stream(gpu);
    shoal_view film;
    shoal_image *photo;
    CHECK(shoal_alloc(gpu, "film", SHOAL_U32, (uint64_t)3 * WIDTH * HEIGHT, NULL, &film));
    CHECK(shoal_image_create(gpu, &(shoal_image_desc){.width = WIDTH, .height = HEIGHT}, &photo));
    shoal_arg size = shoal_arg_values("size", SHOAL_U32, (uint32_t[]){WIDTH, HEIGHT}, 2);

    int steps = (int)ceilf(450 / zoom); /* Tails of the same length in a tank of any size. */
    for (int i = 1; i <= steps; i++) {
        CHECK(shoal_graph_replay(s, step));
        run(s, draw_wgsl, "expose",
            (shoal_launch){.threads = {n < MOST_DRAWN ? n : MOST_DRAWN},
                           SHOAL_ARGS(size, shoal_arg_f32("zoom", zoom),
                                      shoal_arg_f32("glow", 3 * powf((float)i / (float)steps, 2)),
                                      shoal_arg_view("fish", all), shoal_arg_view("film", film))});
    }
    run(s, draw_wgsl, "develop",
        (shoal_launch){
            .threads = {WIDTH, HEIGHT},
            SHOAL_ARGS(size, shoal_arg_view("film", film), shoal_arg_image("photo", photo))});
    picture result = read_image(s, photo);
    shoal_image_destroy(photo);
    return result;
}

static void simulate(shoal_stream *s, shoal_graph *step, uint32_t steps)
{
    double start = seconds();
    for (uint32_t done = 0, percent = 10; percent <= 100; percent += 10) {
        for (; done < steps * percent / 100; done++)
            CHECK(shoal_graph_replay(s, step));
        CHECK(shoal_finish(s));
        printf(percent == 10 ? "Swimming: %u%%" : " %u%%", percent);
        fflush(stdout);
    }
    printf("\nTime: %.3f ms a step, over %u steps\n", (seconds() - start) * 1e3 / steps, steps);
}

int main(int argc, char **argv)
{
    shoal_device *gpu = open_device(NULL);
    shoal_stream *s = shoal_device_stream(gpu);
    const char *usage = "example-particles [-o OUT.png] [FISH]", *path = "particles.png";
    for (int option; (option = getopt(argc, argv, "o:")) != -1;) {
        if (option != 'o')
            fail("usage: %s", usage);
        path = optarg;
    }
    uint32_t n = choose_size(gpu, argv[optind], (sizes){usage, 16000, 250000, 50000000});

    uint32_t rows = (uint32_t)ceilf(sqrtf((float)n / FISH_PER_CELL * HEIGHT / WIDTH));
    uint32_t tank[2] = {(rows * WIDTH + HEIGHT - 1) / HEIGHT, rows};
    printf("Tank: %u fish in %u x %u cells\n", n, tank[0], tank[1]);
    fish *before = allocate(n, sizeof *before), *after = allocate(n, sizeof *after);
    for (uint64_t i = 0; i < n; i++) {
        float heading = 2 * (float)M_PI * random_at(3 * i);
        before[i] = (fish){(float)tank[0] * random_at(3 * i + 1),
                           (float)tank[1] * random_at(3 * i + 2), cosf(heading), sinf(heading)};
    }
    shoal_view all;
    CHECK(shoal_alloc(gpu, "fish", SHOAL_BYTES, n * sizeof(fish), before, &all));

    shoal_graph *step = record_step(gpu, all, n, tank);
    simulate(s, step, 4 * rows);
    picture photo = photograph(gpu, step, all, n, HEIGHT / (float)rows);

    /* The motion is chaotic, so only single steps can be compared. */
    CHECK(shoal_read(s, all, before));
    CHECK(shoal_graph_replay(s, step));
    CHECK(shoal_read(s, all, after));
    check_step(before, after, n, tank);
    write_png(path, photo);

    free(photo.pixels);
    free(after);
    free(before);
    shoal_graph_destroy(step);
    shoal_device_close(gpu);
}
