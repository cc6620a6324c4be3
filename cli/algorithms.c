/* shoal reduce, scan and sort. Each takes its array flattened in C order. */
#include "npy.h"
#include "numbers.h"

#include <stdlib.h>

/* Elements that are on a device, or else in `memory`. */
typedef struct column {
    shoal_view view;
    void *memory;
} column;

typedef struct job {
    shoal_device *device; /* NULL unless one was asked for. */
    shoal_stream *stream;
    npy_array array;
    column in;
} job;

/* For one call, opening a GPU and moving the array there and back takes longer than the CPU does.
 */
static bool asks_for_device(const options *parsed)
{
    const char *variable = getenv("SHOAL_DEVICE");
    return option_value(parsed, OPTION_DEVICE) || (variable && *variable);
}

/* As long as the input. `data` may be NULL. */
static bool make_column(const job *j, const char *label, shoal_type type, void *data, column *made)
{
    uint64_t length = j->array.length, size = shoal_type_size(type);
    *made = (column){.memory = data};
    if (j->device)
        return succeeded(shoal_alloc(j->device, label, type, length, data, &made->view));
    if (!data || (uintptr_t)data % size) {
        made->memory = allocate(length, size);
        if (data)
            memcpy(made->memory, data, length * size);
    }
    made->view = shoal_array(type, made->memory, length);
    return true;
}

/* A device works in place. On the host, that would have each page of the file copied first. */
static bool make_result(const job *j, const char *path, column *made)
{
    *made = j->in;
    return j->device || make_column(j, path, j->in.view.type, NULL, made);
}

static bool begin(const options *parsed, job *j)
{
    const char *path = parsed->operands.items[0];
    *j = (job){0};
    if (!npy_read(path, &j->array))
        return false;
    shoal_type type = j->array.runs[0].type;
    if (j->array.field_names.count)
        return fail(path, "wrong element type: it is a structured array, not one of plain numbers");
    if (shoal_type_size(type) < 4)
        return fail(path,
                    "wrong element type: it has %s (%s), but the algorithms take 32- and 64-bit "
                    "numbers; convert it with astype()",
                    npy_type_name(type), shoal_type_name(type));

    if (asks_for_device(parsed) && !open_device(parsed, &j->device))
        return false;
    j->stream = j->device ? shoal_device_stream(j->device) : shoal_host_stream(SHOAL_PLACE_CPU);
    return make_column(j, path, type, j->array.data.data, &j->in);
}

static bool end(job *j, bool done)
{
    shoal_device_close(j->device);
    return done;
}

static bool read_output(const job *j, column from, const char *path, output *file)
{
    shoal_view view = from.view;
    size_t size = shoal_type_size(view.type);
    bytes data = {j->device ? allocate(view.length, size) : from.memory, view.length * size};
    *file = (output){
        path, {npy_header(npy_type_literal(view.type), &(npy_shape){{view.length}, 1}), data}};
    return !j->device || succeeded(shoal_read(j->stream, view, data.data));
}

bool command_reduce(const options *parsed)
{
    static const shoal_op ops[] = {SHOAL_OP_SUM, SHOAL_OP_MIN, SHOAL_OP_MAX};
    shoal_op op = ops[option_choice(parsed, OPTION_OP)];
    job j;
    shoal_scalar result;
    bool done = begin(parsed, &j) &&
                succeeded(shoal_reduce(
                    j.stream, &(shoal_reduce_desc){.in = j.in.view, .op = op, .result = &result}));
    char text[NUMBER_TEXT_SIZE];
    if (done)
        puts(format_number(text, result.type, &result.u64));
    return end(&j, done);
}

bool command_scan(const options *parsed)
{
    const char *path = option_value(parsed, OPTION_OUTPUT);
    bool exclusive = option_value(parsed, OPTION_EXCLUSIVE) != NULL;
    job j;
    column sums;
    output file;
    bool done = begin(parsed, &j) && make_result(&j, path, &sums) &&
                succeeded(shoal_scan(
                    j.stream, &(shoal_scan_desc){j.in.view, sums.view, .exclusive = exclusive})) &&
                read_output(&j, sums, path, &file) && write_files(&file, 1);
    return end(&j, done);
}

static bool sort(const options *parsed, const job *j)
{
    const char *path = option_value(parsed, OPTION_OUTPUT);
    const char *indices_path = option_value(parsed, OPTION_INDICES);
    column keys, indices = {0};
    if (!make_result(j, path, &keys) ||
        (indices_path && !make_column(j, indices_path, SHOAL_U32, NULL, &indices)))
        return false;
    shoal_sort_desc desc = {j->in.view, keys.view, .out_indices = indices.view,
                            .descending = option_value(parsed, OPTION_DESCENDING) != NULL};
    output files[2];
    return succeeded(shoal_sort(j->stream, &desc)) && read_output(j, keys, path, &files[0]) &&
           (!indices_path || read_output(j, indices, indices_path, &files[1])) &&
           write_files(files, indices_path ? 2 : 1);
}

bool command_sort(const options *parsed)
{
    job j;
    return end(&j, begin(parsed, &j) && sort(parsed, &j));
}
