/* shoal reduce, scan and sort. Each takes its array flattened in C order. */
#include "npy.h"
#include "numbers.h"

/* An array from the command's operand, on the device. */
typedef struct job {
    shoal_device *device;
    shoal_stream *stream;
    shoal_view view;
    shoal_buffer *indices;
    npy_array array;
} job;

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

    shoal_buffer *buffer;
    shoal_buffer_desc desc = {
        .label = path, .type = type, .length = j->array.length, .data = j->array.data.data};
    if (!open_device(parsed, &j->device) ||
        !succeeded(shoal_buffer_create(j->device, &desc, &buffer)))
        return false;
    j->stream = shoal_device_stream(j->device);
    j->view = shoal_buffer_view(buffer);
    return true;
}

static bool end(job *j, bool done)
{
    shoal_buffer_destroy(j->view.buffer);
    shoal_buffer_destroy(j->indices);
    shoal_device_close(j->device);
    return done;
}

static bool read_output(job *j, shoal_view view, const char *path, output *file)
{
    size_t size = shoal_type_size(view.type);
    bytes data = {allocate(view.length, size), view.length * size};
    *file = (output){
        path, {npy_header(npy_type_literal(view.type), &(npy_shape){{view.length}, 1}), data}};
    return succeeded(shoal_read(j->stream, view, data.data));
}

bool command_reduce(const options *parsed)
{
    static const shoal_op ops[] = {SHOAL_OP_SUM, SHOAL_OP_MIN, SHOAL_OP_MAX};
    shoal_op op = ops[option_choice(parsed, OPTION_OP)];
    job j;
    shoal_scalar result;
    bool done = begin(parsed, &j) &&
                succeeded(shoal_reduce(
                    j.stream, &(shoal_reduce_desc){.in = j.view, .op = op, .result = &result}));
    char text[NUMBER_TEXT_SIZE];
    if (done)
        puts(format_number(text, result.type, &result.u64));
    return end(&j, done);
}

bool command_scan(const options *parsed)
{
    bool exclusive = option_value(parsed, OPTION_EXCLUSIVE) != NULL;
    job j;
    output file;
    bool done =
        begin(parsed, &j) &&
        succeeded(shoal_scan(j.stream, &(shoal_scan_desc){.in = j.view, .exclusive = exclusive})) &&
        read_output(&j, j.view, option_value(parsed, OPTION_OUTPUT), &file) &&
        write_files(&file, 1);
    return end(&j, done);
}

static bool sort(const options *parsed, job *j)
{
    const char *indices_path = option_value(parsed, OPTION_INDICES);
    shoal_sort_desc desc = {.keys = j->view,
                            .descending = option_value(parsed, OPTION_DESCENDING) != NULL};
    if (indices_path) {
        shoal_buffer_desc indices = {.label = indices_path,
                                     .type = SHOAL_U32,
                                     .length = j->view.length,
                                     .uninitialized = true};
        if (!succeeded(shoal_buffer_create(j->device, &indices, &j->indices)))
            return false;
        desc.out_indices = shoal_buffer_view(j->indices);
    }
    output files[2];
    return succeeded(shoal_sort(j->stream, &desc)) &&
           read_output(j, j->view, option_value(parsed, OPTION_OUTPUT), &files[0]) &&
           (!indices_path || read_output(j, desc.out_indices, indices_path, &files[1])) &&
           write_files(files, indices_path ? 2 : 1);
}

bool command_sort(const options *parsed)
{
    job j;
    return end(&j, begin(parsed, &j) && sort(parsed, &j));
}
