/* Chooses the works and sizes, and runs them. */
#include "bench.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const work *const areas[] = {runtime_works, algorithm_works, sort_works,    kernel_works,
                                    image_works,   compile_works,   startup_works, host_works};

extern const shoal_snippet embedded_shaders[];
extern const size_t embedded_shader_count;

enum { MAX_ITEMS = 64 };

/* Apart from failure and wrong usage, since scripts/bench gives every program the same names. */
enum { EXIT_NO_MATCH = 3 };

static struct {
    const char *patterns[MAX_ITEMS + 1];
    uint64_t sizes[MAX_ITEMS + 1];
    double budget_us;
    uint32_t offset;
} options = {.patterns = {"*"}, .budget_us = 30e3};

static shoal_device *device;
static int matches, failures;

const char *kernel_source(const char *name)
{
    for (size_t i = 0; i < embedded_shader_count; i++)
        if (strcmp(embedded_shaders[i].name, name) == 0)
            return embedded_shaders[i].text;
    errx(1, "there is no kernels/%s", name);
}

_Noreturn static void usage(void)
{
    fputs("usage: shoal-bench [--works NAME,...] [--sizes N,...] [--budget MS] [--offset N]\n"
          "                   [FILE.wgsl...]\n",
          stderr);
    exit(2);
}

static uint64_t parse_size(const char *text)
{
    bool is_power = strncmp(text, "2^", 2) == 0;
    char *end;
    double number = strtod(text + (is_power ? 2 : 0), &end);
    double size = is_power ? exp2(number) : number;
    if (*end || !(size >= 1 && size <= 0x1p32))
        usage();
    return (uint64_t)size;
}

/* Returns the names of the files, which end in NULL. */
static char **parse_options(int argc, char **argv)
{
    static const struct option names[] = {{"works", required_argument, NULL, 'w'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"budget", required_argument, NULL, 'b'},
                                          {"offset", required_argument, NULL, 'o'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "", names, NULL)) != -1;) {
        if (option == '?')
            usage();
        for (size_t i = 0; optarg; i++) {
            const char *item = strsep(&optarg, ",");
            if (i == MAX_ITEMS)
                usage();
            if (option == 'w') {
                options.patterns[i] = item;
                options.patterns[i + 1] = NULL;
            } else if (option == 's') {
                options.sizes[i] = parse_size(item);
                options.sizes[i + 1] = 0;
            } else if (option == 'o') {
                options.offset = (uint32_t)parse_size(item);
            } else {
                options.budget_us = 1e3 * strtod(item, NULL);
            }
        }
    }
    return argv + optind;
}

static bool is_wanted(const char *name)
{
    for (const char *const *pattern = options.patterns; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static void run(const work *w, const char *name, uint64_t size, const char *source)
{
    if (!is_wanted(name))
        return;
    matches++;
    job j = {name,
             size,
             w->type ? w->type : SHOAL_U32,
             w->pattern,
             w->variant,
             source,
             w->mean_segment,
             options.offset};
    if (!w->host_only) {
        if (!device && shoal_device_open(NULL, &device) != SHOAL_OK)
            errx(1, "%s", shoal_last_error());
        j.device = device;
        j.stream = shoal_device_stream(device);
    }
    failures += !run_job(w->run, &j, options.budget_us);
}

static void run_on_source(const work *w, const char *path, const char *source)
{
    const char *base = basename(path), *extension = strrchr(base, '.');
    if (!extension || strcmp(extension, ".wgsl") != 0)
        return;
    char name[512];
    snprintf(name, sizeof name, "%s.%.*s", w->name, (int)(extension - base), base);
    run(w, name, strlen(source), source);
}

static void run_on_sources(const work *w, char **files)
{
    for (size_t i = 0; i < embedded_shader_count; i++)
        run_on_source(w, embedded_shaders[i].name, embedded_shaders[i].text);
    for (char **path = files; *path; path++) {
        FILE *file = fopen(*path, "r");
        char *text = NULL;
        if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
            err(1, "%s", *path);
        fclose(file);
        run_on_source(w, *path, text);
        free(text);
    }
}

int main(int argc, char **argv)
{
    run_as_child(argc, argv);
    char **files = parse_options(argc, argv);
    puts("work,size,library,device,calls,median_us,min_us,max_us");
    for (size_t i = 0; i < sizeof areas / sizeof(const work *); i++) {
        for (const work *w = areas[i]; w->name; w++) {
            if (!w->sizes) {
                run_on_sources(w, files);
                continue;
            }
            const uint64_t *size = options.sizes[0] && !w->fixed_size ? options.sizes : w->sizes;
            for (; *size; size++)
                run(w, w->name, *size, NULL);
        }
    }
    shoal_device_close(device);
    if (!matches)
        errx(EXIT_NO_MATCH, "none of its works matches --works");
    return failures != 0;
}
