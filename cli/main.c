/* The command line: chooses a command and checks what it was given. */
#include "cli.h"

#include <signal.h>
#include <stdlib.h>

#define COMPILE_OPTIONS                                                                \
    (OPTION(DEFINE) | OPTION(INCLUDE) | OPTION(ENTRY) | OPTION(CONST) | OPTION(LANG) | \
     OPTION(NARROW))

typedef struct command {
    const char *name;
    bool (*run)(const options *);
    const char *synopsis;
    const char *summary;
    const char *operand; /* What the one operand is, or NULL if there is none. */
    option_set allowed, required;
    bool takes_arguments; /* NAME=VALUE operands follow the first. */
    const char *notes;
} command;

static const command commands[] = {
    {"devices", command_devices, "[--json]",
     "List the devices, the best first, and say which is chosen", NULL, OPTION(JSON)},
    {"check", command_check, "KERNEL [--json]",
     "Compile a kernel with no device, and describe its interface", "a kernel",
     COMPILE_OPTIONS | OPTION(JSON) | OPTION(PORTABLE)},
    {"compile", command_compile, "KERNEL -o FILE [--to spirv|glsl|essl]",
     "Compile a kernel with no device, and save it", "a kernel",
     COMPILE_OPTIONS | OPTION(TO) | OPTION(PORTABLE), OPTION(OUTPUT)},
    {"run", command_run, "KERNEL (--threads X[,Y[,Z]] | --groups X[,Y[,Z]]) NAME=VALUE...",
     "Run a kernel", "a kernel",
     COMPILE_OPTIONS | OPTION(DEVICE) | OPTION(THREADS) | OPTION(GROUPS) | OPTION(OUT) |
         OPTION(PRINT) | OPTION(REPEAT) | OPTION(TRACE) | OPTION(WATCH),
     .takes_arguments = true,
     .notes = "NAME is a variable, a block, a block's instance or a member. VALUE is FILE.npy,\n"
              "FILE.bin (raw bytes), numbers with commas between them, or zeros:N. An image is\n"
              "FILE.png, FILE.npy or zeros:WxH, and a sampler is words such as nearest,repeat."},
    {"reduce", command_reduce, "--op sum|min|max IN.npy",
     "Print the sum, minimum or maximum of an array", "a .npy file", OPTION(DEVICE), OPTION(OP)},
    {"scan", command_scan, "[--exclusive] IN.npy -o OUT.npy", "Save the running sums of an array",
     "a .npy file", OPTION(DEVICE) | OPTION(EXCLUSIVE), OPTION(OUTPUT)},
    {"sort", command_sort, "[--descending] IN.npy -o OUT.npy [--indices FILE.npy]",
     "Sort an array, keeping the order of equal elements", "a .npy file",
     OPTION(DEVICE) | OPTION(DESCENDING) | OPTION(INDICES), OPTION(OUTPUT)},
    {"cache", command_cache, "info|clear", "Describe or empty the disk cache of compiled kernels",
     "info or clear"},
};

static void print_overview(void)
{
    puts("usage: shoal COMMAND [OPTION...]\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-9s%s\n", commands[i].name, commands[i].summary);
    puts("\n'shoal COMMAND --help' describes a command, and 'shoal --version' prints the version.");
}

static void print_help(const command *c)
{
    printf("usage: shoal %s %s\n\n%s.\n\n", c->name, c->synopsis, c->summary);
    if (c->notes)
        printf("%s\n\n", c->notes);
    print_options(c->allowed | c->required);
}

static const command *take_command(strings *operands)
{
    if (operands->count == 0)
        usage_error("no command given");
    const char *name = *operands->items++;
    operands->count--;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    usage_error("unknown command '%s'", name);
}

static void check_usage(const command *c, const options *parsed)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (parsed->given[id].count && !((c->allowed | c->required) >> id & 1))
            usage_error("%s does not take %s", c->name, option_name(id));
        if (!parsed->given[id].count && c->required >> id & 1)
            usage_error("%s needs %s", c->name, option_name(id));
    }
    size_t expected = c->operand ? 1 : 0;
    if (parsed->operands.count < expected)
        usage_error("%s needs %s", c->name, c->operand);
    if (parsed->operands.count > expected && !c->takes_arguments)
        usage_error("unexpected '%s'", parsed->operands.items[expected]);
}

static bool obey(options *parsed)
{
    bool wants_help = option_value(parsed, OPTION_HELP) != NULL;
    if (option_value(parsed, OPTION_VERSION)) {
        printf("shoal %s\n", shoal_version());
        return true;
    }
    if (wants_help && parsed->operands.count == 0) {
        print_overview();
        return true;
    }
    const command *chosen = take_command(&parsed->operands);
    if (wants_help) {
        print_help(chosen);
        return true;
    }
    check_usage(chosen, parsed);
    return chosen->run(parsed);
}

int main(int argc, char **argv)
{
    /* Passing the limit on a file's size is then a failed write, which is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    options parsed;
    parse_options(argc, argv, &parsed);
    bool passed = obey(&parsed) && flush_standard_output();
    release_since(NULL);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
