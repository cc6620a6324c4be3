/* Brings out a dull photograph by histogram equalisation, from PNG to PNG. */
#include "equalise.comp.h"
#include "measure.comp.h"
#include "photo.h"

#include <unistd.h>

typedef struct filter {
    shoal_kernel *measure, *equalise;
    shoal_image *photo, *result;
    shoal_view levels, darker;
} filter;

static void apply(shoal_stream *s, const filter *f, uint32_t width, uint32_t height)
{
    shoal_launch measure = {
        .threads = {width, height},
        SHOAL_ARGS(shoal_arg_image("photo", f->photo), shoal_arg_view("levels", f->levels))};
    shoal_launch equalise = {
        .threads = {width, height},
        SHOAL_ARGS(shoal_arg_image("photo", f->photo), shoal_arg_image("result", f->result),
                   shoal_arg_view("levels", f->levels), shoal_arg_view("darker", f->darker))};

    /* The scan turns counts into the number of pixels below each level; the last is the total. */
    CHECK(shoal_dispatch(s, f->measure, &measure));
    CHECK(shoal_histogram(s, &(shoal_histogram_desc){.in = f->levels, .out = f->darker}));
    CHECK(shoal_scan(s, &(shoal_scan_desc){.in = f->darker, .exclusive = true}));
    CHECK(shoal_dispatch(s, f->equalise, &equalise));
    CHECK(shoal_finish(s));
}

static picture equalised(shoal_device *gpu, picture dull)
{
    uint32_t width = dull.width, height = dull.height;
    filter f;
    CHECK(shoal_kernel_create(gpu, &(shoal_kernel_desc){"measure", .source = measure_comp},
                              &f.measure));
    CHECK(shoal_kernel_create(gpu, &(shoal_kernel_desc){"equalise", .source = equalise_comp},
                              &f.equalise));
    shoal_image_desc blank = {.width = width, .height = height}, filled = blank;
    filled.data = dull.pixels;
    CHECK(shoal_image_create(gpu, &filled, &f.photo));
    CHECK(shoal_image_create(gpu, &blank, &f.result));
    CHECK(shoal_alloc(gpu, "levels", SHOAL_U32, (uint64_t)width * height, NULL, &f.levels));
    CHECK(shoal_alloc(gpu, "darker", SHOAL_U32, 257, NULL, &f.darker));

    /* The first run compiles the algorithms' kernels, so a second is timed. */
    shoal_stream *s = shoal_device_stream(gpu);
    apply(s, &f, width, height);
    double start = seconds();
    apply(s, &f, width, height);
    printf("Time: %.3f ms, for %u x %u pixels\n", (seconds() - start) * 1e3, width, height);
    picture vivid = read_image(s, f.result);

    shoal_image_destroy(f.result);
    shoal_image_destroy(f.photo);
    shoal_kernel_release(f.equalise);
    shoal_kernel_release(f.measure);
    return vivid;
}

int main(int argc, char **argv)
{
    shoal_device *gpu = open_device(NULL);
    sizes widths = {"example-photo [-o OUT.png] [-i IN.png | WIDTH]", 1280, 3840, 16384};
    const char *in = NULL, *out = "photo.png";
    for (int option; (option = getopt(argc, argv, "i:o:")) != -1;) {
        if (option == '?')
            fail("usage: %s", widths.usage);
        *(option == 'i' ? &in : &out) = optarg;
    }

    picture dull = in ? read_png(in) : foggy_hills(choose_size(gpu, argv[optind], widths));
    picture vivid = equalised(gpu, dull);
    check_equalised(dull, vivid);
    write_png(out, vivid);

    free(vivid.pixels);
    free(dull.pixels);
    shoal_device_close(gpu);
}
