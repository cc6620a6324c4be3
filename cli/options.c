/* Reading the command line. */
#include "cli.h"

#include <getopt.h>

static const struct {
    const char *name;  /* With its dashes. */
    const char *value; /* As the help shows it, or NULL if there is none. */
    const char *help;
    bool repeats;
} specs[] = {
    [OPTION_THREADS] = {"--threads", "X[,Y[,Z]]",
                        "the grid in threads, rounded up to whole groups"},
    [OPTION_GROUPS] = {"--groups", "X[,Y[,Z]]", "the grid in workgroups"},
    [OPTION_OUT] = {"--out", "NAME=FILE", "save a buffer or an image as .npy, .bin or .png", true},
    [OPTION_PRINT] = {"--print", "NAME", "write a buffer's numbers to standard output", true},
    [OPTION_REPEAT] = {"--repeat", "N", "dispatch N times, and give the times on standard error"},
    [OPTION_TRACE] = {"--trace", "FILE.json", "save a Chrome trace, which Perfetto opens"},
    [OPTION_WATCH] = {"--watch", NULL, "run again when the kernel or an include changes"},
    [OPTION_OP] = {"--op", "sum|min|max", "the operator"},
    [OPTION_OUTPUT] = {"-o", "FILE", "the output"},
    [OPTION_TO] = {"--to", "spirv|glsl|essl", "what to write; the default is SPIR-V"},
    [OPTION_EXCLUSIVE] = {"--exclusive", NULL, "leave each element out of its own sum"},
    [OPTION_DESCENDING] = {"--descending", NULL, "put the greatest first"},
    [OPTION_INDICES] = {"--indices", "FILE.npy", "also save the place that each element came from"},
    [OPTION_JSON] = {"--json", NULL, "write JSON"},
    [OPTION_PORTABLE] = {"--portable", NULL, "allow only what every device can do"},
    [OPTION_DEFINE] = {"-D", "NAME[=VALUE]", "define a macro", true},
    [OPTION_INCLUDE] = {"-I", "DIR", "look for includes in DIR too", true},
    [OPTION_ENTRY] = {"--entry", "NAME", "the entry point, if there are several"},
    [OPTION_CONST] = {"--const", "NAME=VALUE", "set a specialisation constant or an override",
                      true},
    [OPTION_LANG] = {"--lang", "glsl|wgsl|spirv", "the language, if the extension does not say"},
    [OPTION_NARROW] = {"--narrow-f64", NULL, "compute f64 in f32; buffers keep their layout"},
    [OPTION_DEVICE] = {"--device", "BACKEND[:WHICH]",
                       "the device; WHICH is an index or part of a name"},
    [OPTION_HELP] = {"--help", NULL, "describe the command"},
    [OPTION_VERSION] = {"--version", NULL, "print the version"},
};
_Static_assert(COUNT_OF(specs) == OPTION_COUNT, "every option is described");

/* What getopt_long() returns for an operand, and for the first long option. */
enum { OPERAND = 1, FIRST_LONG = 256 };

static bool is_short(option_id id)
{
    return specs[id].name[1] != '-';
}

static option_id option_for(int code)
{
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (code == (is_short(id) ? specs[id].name[1] : FIRST_LONG + (int)id))
            return id;
    return code == 'h' ? OPTION_HELP : OPTION_COUNT;
}

static void append(strings *list, const char *item, int capacity)
{
    if (!list->items)
        list->items = allocate((size_t)capacity, sizeof *list->items);
    list->items[list->count++] = item;
}

_Noreturn static void refuse_option(const char *word)
{
    option_id id = option_for(optopt);
    if (id == OPTION_COUNT)
        usage_error("unknown option '%s'", optopt ? formatted("-%c", optopt) : word);
    if (specs[id].value)
        usage_error("%s needs a value: %s", specs[id].name, specs[id].value);
    usage_error("%s takes no value", specs[id].name);
}

void parse_options(int argc, char **argv, options *parsed)
{
    const char *shorts = "-:h";
    struct option longs[OPTION_COUNT + 1] = {0}, *next = longs;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        bool has_value = specs[id].value != NULL;
        if (is_short(id))
            shorts = formatted("%s%s%s", shorts, specs[id].name + 1, has_value ? ":" : "");
        else
            *next++ = (struct option){specs[id].name + 2, has_value, NULL, FIRST_LONG + (int)id};
    }

    *parsed = (options){0};
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        option_id id = option_for(code);
        if (code == OPERAND)
            append(&parsed->operands, optarg, argc);
        else if (id == OPTION_COUNT)
            refuse_option(argv[optind - 1]);
        else if (parsed->given[id].count && !specs[id].repeats)
            usage_error("%s is given twice", specs[id].name);
        else
            append(&parsed->given[id], optarg ? optarg : "", argc);
    }
    while (optind < argc)
        append(&parsed->operands, argv[optind++], argc);
}

const char *option_name(option_id id)
{
    return specs[id].name;
}

void print_options(option_set set)
{
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (set >> id & 1)
            printf("  %-26s%s\n",
                   formatted("%s %s", specs[id].name, specs[id].value ? specs[id].value : ""),
                   specs[id].help);
}

const char *option_value(const options *parsed, option_id id)
{
    return parsed->given[id].count ? parsed->given[id].items[0] : NULL;
}

int option_choice(const options *parsed, option_id id)
{
    const char *value = option_value(parsed, id);
    if (!value)
        return -1;
    char *choices = formatted("%s", specs[id].value);
    for (int position = 0; choices; position++)
        if (strcmp(strsep(&choices, "|"), value) == 0)
            return position;
    usage_error("%s takes %s, not '%s'", specs[id].name, specs[id].value, value);
}

const char *split_assignment(const char *text, const char **value)
{
    const char *sign = strchr(text, '=');
    *value = sign ? sign + 1 : NULL;
    return sign ? formatted("%.*s", (int)(sign - text), text) : text;
}
