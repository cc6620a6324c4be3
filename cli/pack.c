/* Turns a VALUE of the command line into bytes in a kernel's layout. */
#include "numbers.h"
#include "values.h"

#include <ctype.h>

/* "'points' (array<vec3<f32>>)" */
static const char *described(const value *v)
{
    return formatted("'%s' (%s)", v->name, type_text(unwrapped(v->layout)));
}

/* Sets the runtime length from the number of scalars that `source` gives. */
static bool fit_scalars(value *v, uint64_t count, const char *source)
{
    const shoal_layout *array = runtime_array(v->layout);
    uint64_t fixed = v->layout->scalars, each = array ? array->children->scalars : 0;
    if (each && count >= fixed && (count - fixed) % each == 0)
        v->runtime_length = (count - fixed) / each;
    if (value_scalars(v) == count)
        return true;

    const char *need = formatted("%" PRIu64 " number%s", fixed, plural(fixed));
    if (each)
        need = formatted("%s%s%" PRIu64 " number%s for each element", fixed ? need : "",
                         fixed ? " and then " : "", each, plural(each));
    return fail(source, "wrong size: %s takes %s, but is given %" PRIu64, described(v), need,
                count);
}

/* Numbers */

typedef struct number_reader {
    const value *to;
    char *rest;
} number_reader;

static char *trimmed(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t\r\n");
}

static bool read_numbers(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    number_reader *reader = user;
    for (uint64_t i = 0; i < count; i++) {
        const char *text = trimmed(strsep(&reader->rest, ","));
        const char *problem =
            parse_number(text, type, reader->to->data + offset + i * shoal_type_size(type));
        if (problem)
            return fail(NULL, "'%s', given for %s, %s", text, described(reader->to), problem);
    }
    return true;
}

static bool looks_like_numbers(const char *text)
{
    char *first = trimmed(formatted("%.*s", (int)strcspn(text, ","), text));
    uint64_t ignored;
    return isdigit((unsigned char)*first) || !parse_number(first, SHOAL_F64, &ignored) ||
           !parse_number(first, SHOAL_BOOL, &ignored);
}

static bool load_numbers(value *v, const char *text)
{
    if (!looks_like_numbers(text))
        return fail(NULL, "'%s', given for %s, is not FILE.npy, FILE.bin, numbers or zeros:N", text,
                    described(v));
    uint64_t count = 1;
    for (const char *c = text; *c; c++)
        count += *c == ',';
    if (!fit_scalars(v, count, NULL))
        return false;
    v->data = allocate(value_size(v), 1);
    return shoal_layout_visit(v->layout, v->runtime_length, read_numbers,
                              &(number_reader){v, formatted("%s", text)});
}

/* zeros:N */

static bool load_zeros(value *v, const char *text)
{
    uint64_t length;
    const char *problem = parse_number(text, SHOAL_U64, &length);
    if (problem)
        return fail(NULL, "'zeros:%s', given for %s, needs a count of elements", text,
                    described(v));

    const shoal_layout *array = runtime_array(v->layout), *inner = unwrapped(v->layout);
    if (array) {
        v->runtime_length = length;
        return length <= INT64_MAX / array->stride ||
               fail(NULL, "'zeros:%s' is too large for %s", text, described(v));
    }
    uint64_t elements = inner->kind == SHOAL_LAYOUT_ARRAY ? inner->length : 1;
    return length == elements || length == inner->scalars ||
           fail(NULL, "wrong size: %s has %" PRIu64 " element%s, but is given %" PRIu64,
                described(v), elements, plural(elements), length);
}

/* FILE.bin */

static bool load_raw(value *v, const char *path)
{
    bytes file;
    if (!read_file(path, &file))
        return false;
    v->data = file.data;

    const shoal_layout *array = runtime_array(v->layout);
    uint64_t fixed = value_size(v);
    if (!array) {
        /* A file written from a C struct has the padding after the last member too. */
        uint64_t padded =
            v->layout->scalars > 1 ? shoal_layout_padded_size(v->layout, fixed) : fixed;
        return (file.size >= fixed && file.size <= padded) ||
               fail(path, "wrong size: %s takes %" PRIu64 " bytes, but the file has %" PRIu64,
                    described(v), fixed, file.size);
    }
    v->runtime_length = file.size > fixed ? (file.size - fixed) / array->stride : 0;
    return file.size == value_size(v) ||
           fail(path,
                "wrong size: %s takes %s%" PRIu64
                " bytes for each element%s, but the file has %" PRIu64,
                described(v), fixed ? formatted("%" PRIu64 " bytes and then ", fixed) : "",
                array->stride, array->stride > array->children->size ? ", padding included" : "",
                file.size);
}

/* FILE.npy */

typedef struct array_reader {
    const value *to;
    const char *path;
    const npy_array *array;
    const unsigned char *from;
    bool in_place; /* The file's data is the value already, so only the types are checked. */
    size_t run;
    uint64_t left; /* In that run. */
} array_reader;

static bool wrong_type(const char *path, const value *v, shoal_type given, shoal_type needed)
{
    const char *advice = formatted("convert it with astype('%s')", npy_type_name(needed));
    if (v->layout->type == SHOAL_BYTES)
        advice = "give a structured array with a field for each member";
    return fail(path, "wrong element type: it has %s (%s) where %s takes %s; %s",
                npy_type_name(given), shoal_type_name(given), described(v), shoal_type_name(needed),
                advice);
}

static bool read_scalars(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    array_reader *reader = user;
    const npy_array *array = reader->array;
    size_t size = count * shoal_type_size(type);
    while (count > 0) {
        while (reader->left == 0) {
            reader->run = (reader->run + 1) % array->run_count;
            reader->left = array->run_count == 1 ? UINT64_MAX : array->runs[reader->run].count;
        }
        if (array->runs[reader->run].type != type)
            return wrong_type(reader->path, reader->to, array->runs[reader->run].type, type);
        uint64_t taken = count < reader->left ? count : reader->left;
        count -= taken;
        reader->left -= taken;
    }
    if (!reader->in_place)
        memcpy(reader->to->data + offset, reader->from, size);
    reader->from += size;
    return true;
}

/* Rows of 4 for an array of vec3 may hold the right number of values, yet would be misread. */
static bool check_rows(const value *v, const shoal_layout *element, const npy_array *array,
                       const char *path)
{
    const npy_shape *shape = &array->shape;
    if (array->field_names.count || shape->rank < 2 ||
        shape->sizes[shape->rank - 1] % element->scalars == 0)
        return true;
    uint64_t row = 1;
    for (size_t axis = shape->rank; axis-- > 0 && row < element->scalars;)
        row *= shape->sizes[axis];
    return row == element->scalars ||
           fail(path,
                "wrong size: its shape is %s, but each element of %s takes %" PRIu64
                " numbers, with no padding",
                npy_shape_literal(shape), described(v), element->scalars);
}

/* Fields go by position, so names that say otherwise are a mistake. */
static bool check_fields(const shoal_layout *element, const npy_array *array, const char *path)
{
    for (size_t field = 0; element->kind == SHOAL_LAYOUT_STRUCT && field < array->field_names.count;
         field++)
        for (size_t member = 0; member < element->length; member++)
            if (member != field &&
                strcmp(array->field_names.items[field], element->children[member].name) == 0)
                return fail(path,
                            "wrong order: '%s' is field %zu of the file, but member %zu of the "
                            "kernel's struct",
                            element->children[member].name, field + 1, member + 1);
    return true;
}

static bool load_array(value *v, const char *path)
{
    npy_array *array = allocate(1, sizeof *array);
    if (!npy_read(path, array))
        return false;
    const shoal_layout *inner = unwrapped(v->layout);
    const shoal_layout *element = inner->kind == SHOAL_LAYOUT_ARRAY ? inner->children : inner;
    if (inner->type != SHOAL_BYTES && inner->type != array->runs[0].type)
        return wrong_type(path, v, array->runs[0].type, inner->type);
    if (!check_fields(element, array, path) ||
        (element != inner && element->scalars && !check_rows(v, element, array, path)) ||
        !fit_scalars(v, array->length * array->item_scalars, path))
        return false;

    bool in_place = is_dense(v);
    v->data = in_place ? array->data.data : allocate(value_size(v), 1);
    v->shape = array->field_names.count ? NULL : &array->shape;
    array_reader reader = {v, path, array, array->data.data, in_place, array->run_count - 1};
    return shoal_layout_visit(v->layout, v->runtime_length, read_scalars, &reader);
}

static bool holds_address(const shoal_layout *layout)
{
    uint64_t children =
        layout->kind == SHOAL_LAYOUT_STRUCT ? layout->length : layout->kind == SHOAL_LAYOUT_ARRAY;
    for (uint64_t i = 0; i < children; i++)
        if (holds_address(&layout->children[i]))
            return true;
    return layout->kind == SHOAL_LAYOUT_ADDRESS;
}

bool load_value(value *v, const char *text)
{
    static const char zeros[] = "zeros:";
    if (holds_address(v->layout))
        return fail(NULL, "'%s' holds a buffer reference, which only a program can give", v->name);
    if (has_extension(text, ".npy") || has_extension(text, ".npz"))
        return load_array(v, text);
    if (has_extension(text, ".bin"))
        return load_raw(v, text);
    if (strncmp(text, zeros, strlen(zeros)) == 0)
        return load_zeros(v, text + strlen(zeros));
    return load_numbers(v, text);
}
