/* Listing the devices of every back end, and choosing one. */
#include "runtime/device.h"

#include <strings.h>

static const backend *const built_in[] = {
#if SHOAL_WITH_VULKAN
    &vulkan_backend,
#endif
#if SHOAL_WITH_GL
    &gl_backend,
#endif
#if SHOAL_WITH_GLES
    &gles_backend,
#endif
    &cpu_backend,
};

static const char *const backend_names[] = {[SHOAL_BACKEND_VULKAN] = "vulkan",
                                            [SHOAL_BACKEND_GL] = "gl",
                                            [SHOAL_BACKEND_GLES] = "gles",
                                            [SHOAL_BACKEND_CPU] = "cpu"};

const char *shoal_backend_name(shoal_backend id)
{
    return (size_t)id < COUNT_OF(backend_names) ? backend_names[id] : "unknown back end";
}

const char *shoal_device_kind_name(shoal_device_kind kind)
{
    static const char *const names[] = {
        [SHOAL_DEVICE_SOFTWARE] = "software", [SHOAL_DEVICE_OTHER] = "other",
        [SHOAL_DEVICE_VIRTUAL] = "virtual",   [SHOAL_DEVICE_INTEGRATED] = "integrated",
        [SHOAL_DEVICE_DISCRETE] = "discrete",
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : "unknown kind";
}

typedef struct connection {
    const backend *api;
    backend_driver *driver;
} connection;

typedef struct candidate {
    const shoal_device_info *info;
    size_t connection;
} candidate;

/* The back ends that have been asked, and the devices that they offer, the best first. */
typedef struct survey {
    ARRAY(connection) connections;
    ARRAY(candidate) candidates;
    text problems;
    unsigned asked; /* While choosing, a bit for each back end. */
} survey;

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->info->kind != b->info->kind)
        return a->info->kind > b->info->kind ? -1 : 1;
    if (a->connection != b->connection)
        return a->connection < b->connection ? -1 : 1;
    if (a->info->memory_bytes != b->info->memory_bytes)
        return a->info->memory_bytes > b->info->memory_bytes ? -1 : 1;
    return a->info->index < b->info->index ? -1 : 1;
}

/* A back end that cannot be loaded is a problem to note, not a failure. */
static shoal_status survey_add(survey *found, const backend *api, const shoal_device_desc *desc)
{
    if (!array_reserve(&found->connections, 1))
        return fail_no_memory();
    backend_driver *driver;
    shoal_status status = api->connect(desc, &driver);
    if (status != SHOAL_OK) {
        text_printf(&found->problems, "%s: %s\n", shoal_backend_name(api->id), shoal_last_error());
        return status == SHOAL_ERROR_HOST_MEMORY ? status : SHOAL_OK;
    }
    size_t index = found->connections.count++;
    found->connections.items[index] = (connection){api, driver};
    text_printf(&found->problems, "%s", driver->problems);
    for (size_t i = 0; i < driver->device_count; i++)
        if (!array_push(&found->candidates, (candidate){&driver->devices[i], index}))
            return fail_no_memory();
    if (found->candidates.count)
        qsort(found->candidates.items, found->candidates.count, sizeof(candidate),
              compare_candidates);
    return SHOAL_OK;
}

static void survey_free(survey *found)
{
    array_for_each (link, &found->connections)
        if (link->driver)
            link->api->disconnect(link->driver);
    array_free(&found->connections);
    array_free(&found->candidates);
    text_free(&found->problems);
}

typedef struct device_list {
    shoal_device_list public;
    survey found;
    ARRAY(shoal_device_info) devices;
} device_list;

static shoal_status fill_list(device_list *all)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        TRY(survey_add(&all->found, built_in[i], &(shoal_device_desc){0}));
    array_for_each (next, &all->found.candidates)
        if (!array_push(&all->devices, *next->info))
            return fail_no_memory();
    all->public = (shoal_device_list){all->devices.items, all->devices.count,
                                      text_string(&all->found.problems)};
    return all->found.problems.failed ? fail_no_memory() : SHOAL_OK;
}

shoal_status shoal_device_list_create(shoal_device_list **result)
{
    REQUIRE(result);
    *result = NULL;
    device_list *all = calloc(1, sizeof *all);
    if (!all)
        return fail_no_memory();
    shoal_status status = fill_list(all);
    if (status == SHOAL_OK)
        *result = &all->public;
    else
        shoal_device_list_destroy(&all->public);
    return status;
}

void shoal_device_list_destroy(shoal_device_list *public)
{
    if (!public)
        return;
    device_list *all = CONTAINER_OF(public, device_list, public);
    survey_free(&all->found);
    array_free(&all->devices);
    free(all);
}

typedef struct selector {
    const char *whole;
    bool any_backend;
    shoal_backend backend;
    const char *part; /* An index or part of a name, or "". */
} selector;

static shoal_status parse_selector(const char *string, selector *wanted)
{
    string = string ? string : getenv("SHOAL_DEVICE");
    *wanted = (selector){.whole = string ? string : "", .part = ""};
    wanted->any_backend = !*wanted->whole;
    if (wanted->any_backend)
        return SHOAL_OK;

    size_t length = strcspn(string, ":");
    wanted->part = string + length + (string[length] == ':');
    text choices = {0};
    for (size_t i = 0; i < COUNT_OF(backend_names); i++) {
        if (strlen(backend_names[i]) == length && !strncasecmp(string, backend_names[i], length)) {
            wanted->backend = (shoal_backend)i;
            text_free(&choices);
            return SHOAL_OK;
        }
        text_printf(&choices, "%s%s", i ? ", " : "", backend_names[i]);
    }
    error_set("'%s' names no back end; give one of %s, and optionally :INDEX or :PART-OF-NAME",
              string, text_string(&choices));
    text_free(&choices);
    return SHOAL_ERROR_INVALID;
}

/* A number is an index, unless no device has it: "vulkan:4090" is part of a name. */
static bool is_selected(const selector *wanted, const shoal_device_info *info, size_t device_count)
{
    char *end;
    unsigned long long index = strtoull(wanted->part, &end, 10);
    bool numeric = *wanted->part && !*end;
    if (numeric && (index < device_count || end - wanted->part < 3))
        return index == info->index;
    return strcasestr(info->name, wanted->part) != NULL;
}

static void note_device(text *notes, const shoal_device_info *info, const char *reason)
{
    text_printf(notes, "%s:%" PRIu32 " (%s): %s\n", shoal_backend_name(info->backend), info->index,
                info->name, reason);
}

static bool is_wanted(const survey *found, const candidate *next, const selector *wanted)
{
    const backend_driver *driver = found->connections.items[next->connection].driver;
    return is_selected(wanted, next->info, driver->device_count);
}

/* Leaves `*device` NULL, and notes why, if the candidate will not do. */
static shoal_status try_candidate(survey *found, const candidate *next, const selector *wanted,
                                  const shoal_device_desc *desc, shoal_device **device)
{
    const shoal_device_info *info = next->info;
    connection *link = &found->connections.items[next->connection];
    shoal_features missing =
        desc->required_features & (~info->env.features | desc->disabled_features);
    const char *reason = NULL;
    if (!is_wanted(found, next, wanted)) {
        reason = "not the one asked for";
    } else if (desc->hardware_only && info->kind == SHOAL_DEVICE_SOFTWARE) {
        reason = "a software device, and hardware was asked for";
    } else if (missing) {
        error_set("it lacks the feature %s", shoal_feature_name(__builtin_ctzll(missing)));
        reason = shoal_last_error();
    } else {
        shoal_status status = device_create(link->api, link->driver, info->index, desc, device);
        if (status == SHOAL_OK)
            link->driver = NULL;
        if (status == SHOAL_OK || status == SHOAL_ERROR_HOST_MEMORY)
            return status;
        reason = shoal_last_error();
    }
    note_device(&found->problems, info, reason);
    return SHOAL_OK;
}

/* The first candidate, or the one among its equals that falls to `rank`. */
static size_t turn_of(const survey *found, const selector *wanted, uint64_t rank)
{
    const candidate *all = found->candidates.items;
    size_t equals = 0;
    for (; equals < found->candidates.count; equals++)
        if (all[equals].connection != all->connection || all[equals].info->kind != all->info->kind)
            break;
    size_t matches = 0;
    for (size_t i = 0; i < equals; i++)
        matches += is_wanted(found, &all[i], wanted);
    if (!is_wanted(found, all, wanted) || matches < 2)
        return 0;
    size_t place = 0;
    for (uint64_t turn = rank % matches; turn > 0;)
        turn -= is_wanted(found, &all[++place], wanted);
    return place;
}

/* Tries the candidates of at least the given kind, and takes them off the list. */
static shoal_status try_candidates(survey *found, shoal_device_kind least, const selector *wanted,
                                   const shoal_device_desc *desc, shoal_device **device)
{
    candidate *best = found->candidates.items;
    while (!*device && found->candidates.count && best->info->kind >= least) {
        size_t place = turn_of(found, wanted, desc->rank);
        TRY(try_candidate(found, best + place, wanted, desc, device));
        memmove(best + place, best + place + 1, (--found->candidates.count - place) * sizeof *best);
    }
    return SHOAL_OK;
}

/* Tells a device that has just been opened why it is the one. */
static void note_choice(survey *found, const backend *const *apis, size_t api_count,
                        const selector *wanted, shoal_device *device)
{
    shoal_device_info *info = &device->info;
    text *notes = &found->problems;
    array_for_each (next, &found->candidates) {
        const shoal_device_info *other = next->info;
        note_device(notes, other,
                    !wanted->any_backend && *wanted->part ? "not the first that matches"
                    : other->kind != info->kind           ? "a slower kind of device"
                    : other->backend == SHOAL_BACKEND_CPU ? "it runs only kernels that have C twins"
                    : other->backend != info->backend     ? "no better a kind, on a slower back end"
                                                      : "no better a kind, with no more memory");
    }
    for (size_t i = 0; i < api_count; i++)
        if (!(found->asked & 1U << i))
            text_printf(notes, "%s: not loaded, since %s\n", shoal_backend_name(apis[i]->id),
                        wanted->any_backend ? "a GPU had been found" : "it was not asked for");
    device->passed_over = *notes;
    *notes = (text){0};
    info->passed_over = text_string(&device->passed_over);

    /* Native C is many times quicker than a software driver's shaders. */
    info->native_algorithms |= wanted->any_backend && info->kind == SHOAL_DEVICE_SOFTWARE &&
                               device_has(device, SHOAL_FEATURE_UNIFIED_MEMORY);
}

static shoal_status open_best(survey *found, const backend *const *apis, size_t api_count,
                              const shoal_device_desc *desc, shoal_device **device)
{
    selector wanted;
    TRY(parse_selector(desc->select, &wanted));

    bool is_built = wanted.any_backend;
    for (size_t i = 0; i < api_count; i++)
        is_built = is_built || wanted.backend == apis[i]->id;
    if (!is_built)
        return fail(SHOAL_ERROR_NO_DEVICE, "this build of Shoal leaves out the back end %s",
                    shoal_backend_name(wanted.backend));

    /* Loading a back end is slow, so the first that has a real GPU ends the search. */
    for (size_t i = 0; i < api_count && !*device; i++) {
        if (wanted.any_backend || wanted.backend == apis[i]->id) {
            found->asked |= 1U << i;
            TRY(survey_add(found, apis[i], desc));
        }
        TRY(try_candidates(found, SHOAL_DEVICE_INTEGRATED, &wanted, desc, device));
    }
    TRY(try_candidates(found, SHOAL_DEVICE_SOFTWARE, &wanted, desc, device));
    if (*device) {
        note_choice(found, apis, api_count, &wanted, *device);
        return SHOAL_OK;
    }

    int length = found->problems.count ? (int)found->problems.count - 1 : 0;
    return fail(SHOAL_ERROR_NO_DEVICE, "no device%s%s%s could be opened%s%.*s",
                wanted.any_backend ? "" : " for '", wanted.whole, wanted.any_backend ? "" : "'",
                length ? ":\n" : "", length, text_string(&found->problems));
}

shoal_status device_choose(const backend *const *apis, size_t api_count,
                           const shoal_device_desc *desc, shoal_device **device)
{
    survey found = {0};
    *device = NULL;
    shoal_status status = open_best(&found, apis, api_count, desc, device);
    survey_free(&found);
    return status;
}

shoal_status shoal_device_open(const shoal_device_desc *desc, shoal_device **device)
{
    static const shoal_device_desc defaults;
    REQUIRE(device);
    *device = NULL;
    desc = desc ? desc : &defaults;
    REQUIRE_DESC(desc);
    return device_choose(built_in, COUNT_OF(built_in), desc, device);
}
