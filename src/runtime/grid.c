#include "runtime/grid.h"

#include "runtime/buffer.h"
#include "runtime/builtin.h"
#include "runtime/task.h"

/* Kernels number their invocations with 32 bits. */
#define MOST_THREADS (UINT64_C(1) << 32)
#define MOST_PIECES (UINT64_C(1) << 17)

/* A row of the table, as grid.glsl writes it. Rows are HEAP_GRANULE apart, so each can be bound. */
typedef struct table_row {
    grid_piece built_ins;
    uint32_t groups[4];
} table_row;

static uint64_t group_limit(const shoal_device *device, int axis)
{
    return device_limit(device, (shoal_limit)(SHOAL_LIMIT_GROUPS_X + axis));
}

static uint64_t most_groups(const shoal_kernel *kernel, int axis)
{
    return min_u64(MOST_THREADS / kernel->module->reflection.group_size[axis], UINT32_MAX);
}

static uint32_t given_dimensions(const uint64_t extent[3])
{
    return extent[2] ? 3 : extent[1] ? 2 : extent[0] ? 1 : 0;
}

static shoal_status measure_extent(const shoal_kernel *kernel, const uint64_t extent[3],
                                   uint32_t dimensions, bool in_threads, grid *result)
{
    dimensions = (uint32_t)max_u64(max_u64(dimensions, given_dimensions(extent)), 1);
    result->pieces = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = kernel->module->reflection.group_size[axis];
        uint64_t count = (uint32_t)axis < dimensions ? extent[axis] : 1;
        uint64_t groups = in_threads ? divide_up(count, size) : count;
        if (groups > most_groups(kernel, axis))
            return fail(SHOAL_ERROR_LIMIT,
                        "%" PRIu64 " groups of %" PRIu32 " along %c pass the limit of %" PRIu64
                        " threads that a kernel can number",
                        groups, size, "xyz"[axis], MOST_THREADS);
        result->groups[axis] = groups;
        result->pieces =
            multiply_sizes(result->pieces, divide_up(groups, group_limit(kernel->device, axis)));
    }
    if (result->pieces > MOST_PIECES)
        return fail(SHOAL_ERROR_LIMIT,
                    "the grid would take %" PRIu64
                    " dispatches on this device, and the limit is %" PRIu64,
                    result->pieces, MOST_PIECES);
    return SHOAL_OK;
}

shoal_status grid_measure(const shoal_kernel *kernel, const shoal_launch *launch, grid *result)
{
    *result = (grid){.source = GRID_FIXED};
    bool by_threads = given_dimensions(launch->threads) > 0;
    bool by_groups = given_dimensions(launch->groups) > 0;
    if (by_threads + by_groups + !!launch->over.buffer + !!launch->indirect.buffer > 1)
        return fail(SHOAL_ERROR_INVALID,
                    "give only one of `threads`, `groups`, `over` and `indirect`");
    if (launch->dimensions > 3)
        return fail(SHOAL_ERROR_INVALID, "`dimensions` is %" PRIu32 ", and a grid has at most 3",
                    launch->dimensions);

    if (launch->indirect.buffer) {
        shoal_view counts = launch->indirect;
        TRY(view_check(kernel->device, counts, VIEW_READ, "`indirect`"));
        if (counts.type != SHOAL_U32 || counts.length < 3)
            return fail(SHOAL_ERROR_INVALID,
                        "`indirect` must be a view of three u32, not %" PRIu64 " %s", counts.length,
                        shoal_type_name(counts.type));
        *result = (grid){.source = GRID_INDIRECT, .pieces = 1};
        return SHOAL_OK;
    }
    if (launch->over.buffer) {
        TRY(view_check(kernel->device, launch->over, VIEW_MAY_BE_COUNTED, "`over`"));
        TRY(measure_extent(kernel, (uint64_t[3]){launch->over.length}, 1, true, result));
        /* Even with no room for an element, a count can be too great and must be looked at. */
        if (launch->over.count_buffer) {
            result->source = GRID_COUNTED;
            result->pieces = max_u64(result->pieces, 1);
        }
        return SHOAL_OK;
    }
    return measure_extent(kernel, by_groups ? launch->groups : launch->threads, launch->dimensions,
                          !by_groups, result);
}

static table_row fixed_row(const shoal_device *device, const grid *shape, uint64_t index)
{
    table_row row = {0};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t limit = group_limit(device, axis);
        uint64_t along = divide_up(shape->groups[axis], limit);
        uint64_t first = index % along * limit;
        index /= along;
        row.built_ins.first_group[axis] = (uint32_t)first;
        row.built_ins.total_groups[axis] = (uint32_t)shape->groups[axis];
        row.groups[axis] = (uint32_t)min_u64(limit, shape->groups[axis] - first);
    }
    return row;
}

static shoal_status check_indirect(shoal_device *device, const epilogue *self)
{
    (void)device;
    uint32_t found[6];
    memcpy(found, self->source->host, sizeof found);
    if (found[3] == 0)
        return SHOAL_OK;
    return fail(SHOAL_ERROR_LIMIT,
                "kernel '%s' did not run: its indirect dispatch asked for %" PRIu32 " x %" PRIu32
                " x %" PRIu32 " groups, and the limit is %" PRIu32 " x %" PRIu32 " x %" PRIu32,
                (const char *)self->data, found[0], found[1], found[2], found[3], found[4],
                found[5]);
}

typedef struct table_rules {
    uint32_t limits[3];
    uint32_t capacity, group_size;
    bool counted;
} table_rules;

/* What grid.glsl does, for the `cpu` device. The views are the source, the table and the fault. */
static void write_table_on_host(const task_call *call)
{
    const table_rules *rules = call->arguments;
    const uint32_t *source = call->views[0].data, *limits = rules->limits;
    uint32_t *fault = call->views[2].data;
    table_row row = {0};
    uint32_t *total = row.built_ins.total_groups;
    if (rules->counted) {
        fault[0] = source[0] > rules->capacity ? source[0] : 0;
        total[0] = (uint32_t)divide_up(min_u64(source[0], rules->capacity), rules->group_size);
        total[1] = total[2] = 1;
    } else if (source[0] > limits[0] || source[1] > limits[1] || source[2] > limits[2]) {
        memcpy(fault, source, sizeof rules->limits);
        memcpy(fault + 3, limits, sizeof rules->limits);
    } else {
        memcpy(total, source, sizeof rules->limits);
    }
    memcpy(row.groups, total, sizeof row.groups);
    for (uint64_t at = 0; at < call->views[1].length; at += HEAP_GRANULE) {
        row.groups[0] = (uint32_t)min_u64(total[0] - row.built_ins.first_group[0], limits[0]);
        memcpy((uint8_t *)call->views[1].data + at, &row, sizeof row);
        row.built_ins.first_group[0] += row.groups[0];
    }
}

/* Group counts on the device go through a kernel of ours, so that the driver sees only sane ones.
 */
static shoal_status write_table_on_device(shoal_stream *stream, const shoal_kernel *kernel,
                                          const shoal_launch *launch, const grid *shape)
{
    static const builtin_shader shader = {"runtime/grid.glsl", {"COUNTED"}};
    bool counted = shape->source == GRID_COUNTED;
    shoal_view source;
    shoal_view fault;
    if (counted) {
        source = view_count(launch->over);
        TRY(stream_count_fault_word(stream, launch->over, &fault));
    } else {
        source = shoal_slice(launch->indirect, 0, 3);
        /* The batch holds the kernel, and with it the label. */
        epilogue check = {check_indirect, .data = (void *)kernel->module->label};
        TRY(stream_report_area(stream, sizeof(uint32_t[6]), check, &fault));
    }

    shoal_view table;
    TRY(stream_view_of(stream, shape->table, shape->pieces * HEAP_GRANULE, &table));
    table_rules rules = {.capacity = (uint32_t)min_u64(launch->over.length, UINT32_MAX),
                         .group_size = kernel->module->reflection.group_size[0],
                         .counted = counted};
    for (int axis = 0; axis < 3; axis++)
        rules.limits[axis] =
            (uint32_t)min_u64(group_limit(stream->device, axis), most_groups(kernel, axis));
    source.read_only = true;
    if (device_is_cpu(stream->device))
        return task_record(
            stream,
            &(task){"grid", write_table_on_host, &rules, sizeof rules, {source, table, fault}});

    uint32_t skipped;
    source = view_align_down(source, HEAP_GRANULE, &skipped);
    return builtin_dispatch(
        stream, &(builtin_variant){&shader, .options = {counted}},
        &(shoal_launch){.threads = {shape->pieces},
                        SHOAL_ARGS(shoal_arg_view("source", source), shoal_arg_view("table", table),
                                   shoal_arg_view("fault", fault),
                                   shoal_arg_values("group_limit", SHOAL_U32, rules.limits, 3),
                                   shoal_arg_u32("first", skipped / (uint32_t)sizeof(uint32_t)),
                                   shoal_arg_u32("rows", (uint32_t)shape->pieces),
                                   shoal_arg_u32("capacity", rules.capacity),
                                   shoal_arg_u32("group_size", rules.group_size))});
}

shoal_status grid_prepare(shoal_stream *stream, const shoal_kernel *kernel,
                          const shoal_launch *launch, grid *shape)
{
    uint64_t size = shape->pieces * HEAP_GRANULE;
    if (shape->source != GRID_FIXED) {
        TRY(stream_temporary(stream, ZONE_DEVICE, size, &shape->table));
        return write_table_on_device(stream, kernel, launch, shape);
    }
    if (shape->pieces > 1) {
        TRY(stream_temporary(stream, ZONE_UPLOAD, size, &shape->table));
        for (uint64_t i = 0; i < shape->pieces; i++) {
            table_row row = fixed_row(stream->device, shape, i);
            memcpy(shape->table->host + i * HEAP_GRANULE, &row, sizeof row);
        }
    }
    return SHOAL_OK;
}

void grid_describe_piece(const shoal_device *device, const grid *shape, uint64_t index,
                         command *dispatch, command_range *built_ins, command_range *counts)
{
    uint64_t row = index * HEAP_GRANULE;
    if (built_ins)
        *built_ins = allocation_range(shape->table, row, sizeof(grid_piece), USAGE_UNIFORM);
    if (shape->source != GRID_FIXED)
        *counts = allocation_range(shape->table, row + offsetof(table_row, groups),
                                   sizeof(uint32_t[3]), USAGE_INDIRECT);
    else
        memcpy(dispatch->dispatch.groups, fixed_row(device, shape, index).groups,
               sizeof dispatch->dispatch.groups);
}
