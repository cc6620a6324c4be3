#include "algorithms/common/pass.h"

/* These four agree with pass.glsl. */
enum { COUNT_BINDING = PASS_VIEWS, FAULT_BINDING = COUNT_BINDING + PASS_LENGTHS };
enum { COUNT_IS_READ = 1, COUNT_IS_CHECKED = 2, COUNT_OPTION_BITS = 2 };
enum { VECTOR_BYTES = 16, COUNT_BLOCK_BYTES = 256 };

typedef struct push_block {
    uint64_t places[PASS_VIEWS]; /* An address, or an offset in words and then in pairs. */
    uint32_t lengths[PASS_LENGTHS];
    uint32_t count_words[PASS_LENGTHS];
    uint8_t arguments[PASS_ARGUMENT_BYTES];
} push_block;

_Static_assert(sizeof(push_block) == 128, "it fits the least limit on push constants");
_Static_assert(HEAP_GRANULE % COUNT_BLOCK_BYTES == 0, "padding stays inside the allocation");

enum { MAX_BINDINGS = FAULT_BINDING + PASS_LENGTHS };

typedef struct recording {
    shoal_stream *stream;
    push_block push;
    shoal_arg *args;
    size_t arg_count;
    shoal_view *uses;
    size_t use_count;
} recording;

uint32_t pass_subgroup_size(const shoal_device *device)
{
    /* Without size control, a driver that has a choice may run any width, or part-filled ones. */
    bool is_certain = device_has(device, SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL) ||
                      device_limit(device, SHOAL_LIMIT_SUBGROUP_MIN) ==
                          device_limit(device, SHOAL_LIMIT_SUBGROUP_MAX);
    uint64_t size = device_limit(device, SHOAL_LIMIT_SUBGROUP_SIZE);
    return is_certain && size >= 4 && !is_forced(device, FORCE_NO_SUBGROUPS) ? (uint32_t)size : 0;
}

uint32_t pass_threads(const shoal_device *device, uint32_t wanted)
{
    uint64_t most = min_u64(device_limit(device, SHOAL_LIMIT_GROUP_THREADS),
                            device_limit(device, SHOAL_LIMIT_GROUP_SIZE_X));
    /* Narrow subgroups would otherwise pass maxComputeWorkgroupSubgroups. */
    enum { MAX_SUBGROUPS = 32 };
    uint64_t width = pass_subgroup_size(device);
    if (width)
        most = min_u64(most, MAX_SUBGROUPS * width);
    return 1U << floor_log2(max_u64(min_u64(wanted, most), 128));
}

uint32_t pass_compute_units(const shoal_device *device)
{
    static const uint32_t guesses[] = {
        [SHOAL_DEVICE_SOFTWARE] = 4,    [SHOAL_DEVICE_OTHER] = 128,    [SHOAL_DEVICE_VIRTUAL] = 64,
        [SHOAL_DEVICE_INTEGRATED] = 16, [SHOAL_DEVICE_DISCRETE] = 128,
    };
    return device->info.compute_units ? device->info.compute_units : guesses[device->info.kind];
}

int pass_spare_bindings(const shoal_device *device, const pass *work)
{
    int spare = (int)min_u64(device_limit(device, SHOAL_LIMIT_STORAGE_BINDINGS), MAX_BINDINGS);
    for (size_t slot = 0; slot < PASS_VIEWS; slot++)
        spare -= work->views[slot].buffer != NULL;
    return spare;
}

uint64_t pass_reach(const shoal_device *device)
{
    if (device_has(device, SHOAL_FEATURE_BUFFER_ADDRESSES))
        return UINT64_MAX;
    return device_limit(device, SHOAL_LIMIT_STORAGE_BYTES) - HEAP_GRANULE - VECTOR_BYTES;
}

typedef struct span {
    uint64_t start, size;
} span;

/* Whole units round a view. They may pass the end of the buffer, into its allocation's padding. A
 * dispatch cuts them short where there is none. */
static span span_round(shoal_view view, uint64_t start_alignment, uint64_t unit)
{
    uint64_t start = view.offset & ~(max_u64(start_alignment, unit) - 1);
    return (span){start, align_up(view.offset + view_size(view), unit) - start};
}

static span storage_span(const shoal_device *device, shoal_view view)
{
    return span_round(view, device_limit(device, SHOAL_LIMIT_STORAGE_ALIGNMENT), VECTOR_BYTES);
}

static shoal_status bind_span(recording *to, uint32_t binding, shoal_view view, span bytes)
{
    shoal_view bound;
    TRY(stream_view_of(to->stream, view.buffer->storage, bytes.start + bytes.size, &bound));
    bound.type = SHOAL_BYTES;
    bound.offset += bytes.start;
    bound.length = bytes.size;
    to->args[to->arg_count++] = shoal_arg_binding(0, binding, bound);
    return SHOAL_OK;
}

static shoal_status choose_addresses(const shoal_device *device, const pass *work, bool *by_address)
{
    bool has_addresses = device_has(device, SHOAL_FEATURE_BUFFER_ADDRESSES);
    uint64_t limit = device_limit(device, SHOAL_LIMIT_STORAGE_BYTES);
    *by_address = has_addresses && is_forced(device, FORCE_ADDRESSES);
    for (const shoal_view *view = work->views; view < work->views + PASS_VIEWS; view++) {
        if (!view->buffer || storage_span(device, *view).size <= limit)
            continue;
        if (!has_addresses)
            return fail(SHOAL_ERROR_LIMIT,
                        "a view of buffer '%s' needs a binding of %" PRIu64
                        " bytes; the limit storage_bytes is %" PRIu64
                        ", and the device has no buffer_addresses",
                        view->buffer->label, storage_span(device, *view).size, limit);
        *by_address = true;
    }
    return SHOAL_OK;
}

static shoal_status add_view(recording *to, uint32_t slot, shoal_view view, bool by_address)
{
    if (by_address) {
        TRY(shoal_view_address(view, &to->push.places[slot]));
        view.count_buffer = NULL;
        view.count_offset = 0;
        to->uses[to->use_count++] = view;
        return SHOAL_OK;
    }
    span bytes = storage_span(to->stream->device, view);
    uint64_t offset = view.offset - bytes.start;
    to->push.places[slot] = offset / sizeof(uint32_t) | offset / sizeof(uint64_t) << 32;
    return bind_span(to, slot, view, bytes);
}

static shoal_status add_length(recording *to, uint32_t index, shoal_view view, bool checked)
{
    to->push.lengths[index] = (uint32_t)view.length;
    if (!view.count_buffer)
        return SHOAL_OK;
    shoal_view count = view_count(view), fault;
    span bytes = span_round(count, COUNT_BLOCK_BYTES, COUNT_BLOCK_BYTES);
    to->push.count_words[index] = (uint32_t)((count.offset - bytes.start) / sizeof(uint32_t));
    TRY(bind_span(to, COUNT_BINDING + index, count, bytes));
    if (checked) {
        TRY(stream_count_fault_word(to->stream, view, &fault));
        to->args[to->arg_count++] = shoal_arg_binding(0, FAULT_BINDING + index, fault);
    }
    return SHOAL_OK;
}

static shoal_status record(shoal_stream *stream, const pass *work, bool by_address, bool checked)
{
    const shoal_device *device = stream->device;
    uint32_t width = pass_subgroup_size(device), counts = 0;
    for (uint32_t i = 0; i < PASS_LENGTHS; i++)
        if (work->lengths[i].count_buffer)
            counts |= (checked ? COUNT_IS_CHECKED : COUNT_IS_READ) << (i * COUNT_OPTION_BITS);
    builtin_variant variant = {work->shader, work->user_code,
                               .options = {work->threads, width, by_address, counts}};
    memcpy(&variant.options[BUILTIN_MAX_OPTIONS - PASS_OWN_OPTIONS], work->options,
           sizeof work->options);
    if (device_has(device, SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL))
        variant.subgroup_size = width;
    if (stream->rehearsing)
        return builtin_dispatch(stream, &variant, &(shoal_launch){0});

    shoal_arg args[MAX_BINDINGS + 1];
    shoal_view uses[PASS_VIEWS];
    recording to = {stream, .args = args, .uses = uses};
    for (uint32_t slot = 0; slot < PASS_VIEWS; slot++)
        if (work->views[slot].buffer)
            TRY(add_view(&to, slot, work->views[slot], by_address));
    for (uint32_t i = 0; i < PASS_LENGTHS; i++)
        TRY(add_length(&to, i, work->lengths[i], checked));
    if (work->argument_size)
        memcpy(to.push.arguments, work->arguments, work->argument_size);
    args[to.arg_count++] =
        shoal_arg_raw("args", &to.push, offsetof(push_block, arguments) + work->argument_size);

    shoal_launch launch = {.groups = {work->groups},
                           .args = args,
                           .arg_count = to.arg_count,
                           .uses = uses,
                           .use_count = to.use_count};
    return builtin_dispatch(stream, &variant, &launch);
}

shoal_status pass_run(shoal_stream *stream, const pass *work)
{
    static const builtin_shader count_checker = {"algorithms/common/check_counts.glsl",
                                                 {PASS_OPTIONS}};
    bool by_address;
    TRY(choose_addresses(stream->device, work, &by_address));

    int faults = 0;
    for (size_t i = 0; i < PASS_LENGTHS; i++)
        faults += work->checks_counts && work->lengths[i].count_buffer;
    if (faults > 0 && !by_address && faults > pass_spare_bindings(stream->device, work)) {
        pass check = {&count_checker, .threads = 128, .groups = 1};
        memcpy(check.lengths, work->lengths, sizeof check.lengths);
        TRY(record(stream, &check, false, true));
        faults = 0;
    }
    return record(stream, work, by_address, faults > 0);
}

shoal_status algorithm_end(shoal_stream *stream, const char *function, shoal_status status)
{
    return stream_end(stream, error_context(status, "%s", function));
}
