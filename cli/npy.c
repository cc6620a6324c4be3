/* The format is that of numpy.lib.format: a magic string, a version, the header's length, a Python
 * dictionary as the header, and then the data. */
#include "npy.h"

#include "numbers.h"

#include <ctype.h>
#include <stdlib.h>

static const char magic[6] = "\x93NUMPY";
static const char host_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

enum { MAX_HEADER = 1 << 20, MAX_RUNS = 1 << 16, MAX_NESTING = 32 };

typedef struct parser {
    const char *at;      /* The header ends in a null character. */
    const char *problem; /* If it is more than wrong syntax. */
    npy_run *runs;       /* Padding is a run of SHOAL_BYTES. */
    size_t run_count;
    strings field_names;
    npy_shape shape;
    bool fortran_order;
} parser;

static bool refuse(parser *p, const char *problem)
{
    p->problem = problem;
    return false;
}

static bool accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    bool found = strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

/* After an item of a list: whether a comma follows, or the list's end, which is left unread. */
static bool parse_separator(parser *p, char closing)
{
    return accept(p, ",") || *p->at == closing;
}

static const char *parse_string(parser *p)
{
    if (!accept(p, "'") && !accept(p, "\""))
        return NULL;
    const char *start = p->at, *end = start;
    for (; *end != start[-1]; end += *end == '\\' && end[1] ? 2 : 1)
        if (!*end)
            return NULL;
    p->at = end + 1;
    return formatted("%.*s", (int)(end - start), start);
}

static bool parse_shape(parser *p, npy_shape *shape)
{
    shape->rank = 0;
    if (!accept(p, "("))
        return false;
    while (!accept(p, ")")) {
        if (!isdigit((unsigned char)*p->at) || shape->rank == NPY_MAX_RANK)
            return false;
        char *end;
        shape->sizes[shape->rank++] = strtoull(p->at, &end, 10);
        p->at = end + (*end == 'L'); /* Python 2 marked long integers. */
        if (!parse_separator(p, ')'))
            return false;
    }
    return true;
}

/* Arithmetic on sizes stops at UINT64_MAX, which is more than any file holds. */
static uint64_t times(uint64_t a, uint64_t b)
{
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static uint64_t plus(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t shape_length(const npy_shape *shape)
{
    uint64_t length = 1;
    for (size_t i = 0; i < shape->rank; i++)
        length = times(length, shape->sizes[i]);
    return length;
}

static bool add_run(parser *p, npy_run run)
{
    if (p->run_count == MAX_RUNS)
        return refuse(p, formatted("its records have more than %d fields", MAX_RUNS));
    p->runs[p->run_count++] = run;
    return true;
}

static const char *describe_other_kind(char kind)
{
    static const char *const kinds[] = {"bbool", "ccomplex", "OPython objects", "Utext",
                                        "Stext", "Mdates",   "mtime spans",     "flong double"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i][0] == kind)
            return kinds[i] + 1;
    return "unknown";
}

static bool add_scalar(parser *p, const char *code, bool is_padding)
{
    bool swapped = (*code == '<' || *code == '>') && *code != host_order;
    const char *kind = code + strspn(code, "<>|=");
    char *end = "";
    uint64_t size = *kind ? strtoull(kind + 1, &end, 10) : 0;
    /* An empty run would cost time for each item, and no room in the file. */
    if (is_padding && *kind == 'V')
        return size == 0 || add_run(p, (npy_run){SHOAL_BYTES, size});
    for (shoal_type type = SHOAL_U8; type <= SHOAL_F64; type++)
        if (number_kind(type) == *kind && shoal_type_size(type) == size)
            return !*end && add_run(p, (npy_run){type, 1, swapped});
    return refuse(p, formatted("its element type '%s' (%s) is not one that kernels have; convert "
                               "it to integers or floats with astype()",
                               code, describe_other_kind(*kind)));
}

/* Turns the runs from `first` on into an array of them. */
static bool repeat_runs(parser *p, size_t first, uint64_t count)
{
    size_t end = p->run_count;
    if (count == 0)
        p->run_count = first;
    if (end == first + 1)
        p->runs[first].count = times(p->runs[first].count, count);
    for (uint64_t copy = 1; end > first + 1 && copy < count; copy++)
        for (size_t i = first; i < end; i++)
            if (!add_run(p, p->runs[i]))
                return false;
    return true;
}

static bool parse_type(parser *p, int depth, bool is_padding);

/* name or (title, name) */
static const char *parse_name(parser *p)
{
    if (!accept(p, "("))
        return parse_string(p);
    if (!parse_string(p)) {
        refuse(p, "a field has a title that is not text; save it with names alone");
        return NULL;
    }
    const char *name = accept(p, ",") ? parse_string(p) : NULL;
    return accept(p, ")") ? name : NULL;
}

/* (name, type) or (name, type, shape) */
static bool parse_field(parser *p, int depth)
{
    size_t first = p->run_count;
    const char *name = accept(p, "(") ? parse_name(p) : NULL;
    if (!name || !accept(p, ",") || !parse_type(p, depth + 1, !*name))
        return false;
    if (depth == 0 && *name && p->field_names.count < MAX_RUNS)
        p->field_names.items[p->field_names.count++] = name;
    npy_shape shape;
    if (accept(p, ",") && !(parse_shape(p, &shape) && repeat_runs(p, first, shape_length(&shape))))
        return false;
    return accept(p, ")");
}

/* A code such as '<f4', or a list of fields. */
static bool parse_type(parser *p, int depth, bool is_padding)
{
    if (!accept(p, "[")) {
        const char *code = parse_string(p);
        return code && add_scalar(p, code, is_padding);
    }
    if (depth == MAX_NESTING)
        return refuse(p, formatted("its records are nested more than %d deep", MAX_NESTING));
    while (!accept(p, "]"))
        if (!parse_field(p, depth) || !parse_separator(p, ']'))
            return false;
    return true;
}

static bool parse_dictionary(parser *p)
{
    bool has_type = false, has_order = false, has_shape = false;
    if (!accept(p, "{"))
        return false;
    while (!accept(p, "}")) {
        const char *key = parse_string(p);
        bool read = false;
        if (!key || !accept(p, ":"))
            return false;
        if (strcmp(key, "descr") == 0 && !has_type) {
            read = has_type = parse_type(p, 0, false);
        } else if (strcmp(key, "shape") == 0) {
            read = has_shape = parse_shape(p, &p->shape);
        } else if (strcmp(key, "fortran_order") == 0) {
            p->fortran_order = accept(p, "True");
            read = has_order = p->fortran_order || accept(p, "False");
        }
        if (!read || !parse_separator(p, '}'))
            return false;
    }
    return has_type && has_order && has_shape;
}

/* Reads the header, and leaves `file` as what follows it. */
static bool parse_header(const char *path, bytes *file, parser *p)
{
    const unsigned char *start = file->data;
    if (file->size == 0)
        return fail(path, "the file is empty");
    if (file->size >= 4 && memcmp(start, "PK\3\4", 4) == 0)
        return fail(path, "this is a .npz archive; save one array with numpy.save()");
    if (memcmp(start, magic, file->size < sizeof magic ? file->size : sizeof magic) != 0)
        return fail(path, "this is not a .npy file: it does not start as numpy.save() writes one");
    if (file->size < 12)
        return fail(path, "the file is truncated inside its header");
    if (start[6] < 1 || start[6] > 3 || start[7] != 0)
        return fail(path, "version %d.%d of the .npy format is not supported, only 1.0 to 3.0",
                    start[6], start[7]);

    size_t text_start = start[6] == 1 ? 10 : 12, text_size = 0;
    for (size_t i = text_start; i-- > 8;)
        text_size = text_size << 8 | start[i];
    if (text_size > file->size - text_start)
        return fail(path, "the file is truncated inside its header");
    if (text_size > MAX_HEADER)
        return fail(path, "its header has %zu bytes, and the limit is %d", text_size, MAX_HEADER);

    p->at = formatted("%.*s", (int)text_size, start + text_start);
    p->runs = allocate(MAX_RUNS, sizeof *p->runs);
    p->field_names.items = allocate(MAX_RUNS, sizeof *p->field_names.items);
    file->data += text_start + text_size;
    file->size -= text_start + text_size;
    return parse_dictionary(p) ||
           fail(path, "%s", p->problem ? p->problem : "its header is damaged");
}

static uint64_t run_size(const npy_run *run)
{
    return times(run->count, shoal_type_size(run->type));
}

#define SWAP_ALL(bits)                                      \
    for (uint64_t i = 0; i < count; i++) {                  \
        uint##bits##_t word;                                \
        memcpy(&word, data + i * sizeof word, sizeof word); \
        word = __builtin_bswap##bits(word);                 \
        memcpy(data + i * sizeof word, &word, sizeof word); \
    }

static void swap_bytes(unsigned char *data, uint64_t count, size_t size)
{
    if (size == 2)
        SWAP_ALL(16)
    if (size == 4)
        SWAP_ALL(32)
    if (size == 8)
        SWAP_ALL(64)
}

/* Drops padding and puts bytes in the host's order, in place. Returns the new size. */
static uint64_t normalise_items(const parser *p, unsigned char *data, uint64_t length)
{
    /* An array of plain scalars is treated as one long item. */
    uint64_t scale = p->run_count == 1 ? length : 1, items = p->run_count == 1 ? 1 : length;
    unsigned char *to = data, *from = data;
    for (uint64_t item = 0; item < items; item++) {
        for (const npy_run *run = p->runs; run < p->runs + p->run_count; run++) {
            uint64_t size = scale * run_size(run), kept = run->type == SHOAL_BYTES ? 0 : size;
            if (to != from)
                memmove(to, from, kept);
            if (run->swapped)
                swap_bytes(to, scale * run->count, shoal_type_size(run->type));
            to += kept;
            from += size;
        }
    }
    return (uint64_t)(to - data);
}

/* Steps are in bytes. Working in tiles keeps both sides in the cache. */
static void transpose(unsigned char *to, uint64_t row_step, const unsigned char *from,
                      uint64_t column_step, const uint64_t extent[2], uint64_t item_size)
{
    enum { TILE = 32 };
    for (uint64_t left = 0; left < extent[1]; left += TILE) {
        uint64_t right = left + TILE < extent[1] ? left + TILE : extent[1];
        for (uint64_t row = 0; row < extent[0]; row++)
            for (uint64_t column = left; column < right; column++)
                memcpy(to + row * row_step + column * item_size,
                       from + column * column_step + row * item_size, item_size);
    }
}

/* The first axis is adjacent in the file and the last must become so. That is one transposition
 * for each index on the axes between them. */
static void to_c_order(npy_array *array)
{
    const uint64_t *sizes = array->shape.sizes;
    size_t last = array->shape.rank - 1;
    uint64_t rows = sizes[0], columns = sizes[last], item_size = array->data.size / array->length;
    unsigned char *ordered = allocate(array->data.size, 1);
    for (uint64_t plane = 0; plane < array->length / rows / columns; plane++) {
        uint64_t file_plane = 0, rest = plane;
        for (size_t axis = last - 1; axis > 0; rest /= sizes[axis--])
            file_plane = file_plane * sizes[axis] + rest % sizes[axis];
        transpose(ordered + plane * columns * item_size, array->data.size / rows,
                  array->data.data + file_plane * rows * item_size, array->data.size / columns,
                  (uint64_t[]){rows, columns}, item_size);
    }
    array->data.data = ordered;
}

bool npy_parse(const char *path, bytes data, npy_array *array)
{
    parser p = {0};
    if (!parse_header(path, &data, &p))
        return false;

    uint64_t length = shape_length(&p.shape), item_size = 0;
    for (size_t i = 0; i < p.run_count; i++)
        item_size = plus(item_size, run_size(&p.runs[i]));
    uint64_t expected = times(length, item_size);
    const char *shape = npy_shape_literal(&p.shape);
    if (item_size == UINT64_MAX)
        return fail(path, "its records are too large for any file");
    if (expected == UINT64_MAX)
        return fail(path, "its shape %s is too large for any file", shape);
    if (data.size != expected)
        return fail(path,
                    "the file is %s: its shape %s needs %" PRIu64
                    " bytes of data, but it has %" PRIu64,
                    data.size < expected ? "truncated" : "too long", shape, expected, data.size);

    data.size = expected ? normalise_items(&p, data.data, length) : 0;
    *array = (npy_array){p.shape, length, data, p.runs, .field_names = p.field_names};
    for (size_t i = 0; i < p.run_count; i++) {
        if (p.runs[i].type != SHOAL_BYTES) {
            array->item_scalars += p.runs[i].count;
            p.runs[array->run_count++] = p.runs[i];
        }
    }
    if (array->run_count == 0)
        return fail(path, "its records hold no numbers");
    if (p.fortran_order && p.shape.rank > 1 && length > 0)
        to_c_order(array);
    return true;
}

bool npy_read(const char *path, npy_array *array)
{
    bytes data;
    return read_file(path, &data) && npy_parse(path, data, array);
}

const char *npy_type_name(shoal_type type)
{
    char kind = number_kind(type);
    return formatted("%s%zu",
                     kind == 'f'   ? "float"
                     : kind == 'i' ? "int"
                                   : "uint",
                     8 * shoal_type_size(type));
}

const char *npy_type_literal(shoal_type type)
{
    size_t size = shoal_type_size(type);
    return formatted("'%c%c%zu'", size == 1 ? '|' : host_order, number_kind(type), size);
}

const char *npy_shape_literal(const npy_shape *shape)
{
    const char *sizes = "";
    for (size_t i = 0; i < shape->rank; i++)
        sizes = formatted("%s%s%" PRIu64, sizes, i ? ", " : "", shape->sizes[i]);
    return formatted("(%s%s)", sizes, shape->rank == 1 ? "," : "");
}

bytes npy_header(const char *item_type, const npy_shape *shape)
{
    enum { ALIGNMENT = 64 };
    const char *text = formatted("{'descr': %s, 'fortran_order': False, 'shape': %s, }", item_type,
                                 npy_shape_literal(shape));
    /* Version 1, which every reader knows, has Latin-1 names and a 16-bit length. */
    size_t text_size = strlen(text);
    bool is_plain = text_size < UINT16_MAX - ALIGNMENT;
    for (size_t i = 0; i < text_size; i++)
        is_plain = is_plain && isascii(text[i]);

    size_t start = is_plain ? 10 : 12,
           size = (start + text_size) / ALIGNMENT * ALIGNMENT + ALIGNMENT;
    unsigned char *header = allocate(size + 1, 1);
    memcpy(header, magic, sizeof magic);
    header[6] = is_plain ? 1 : 3;
    for (size_t i = 8; i < start; i++)
        header[i] = (unsigned char)((size - start) >> 8 * (i - 8));
    snprintf((char *)header + start, size - start + 1, "%-*s\n", (int)(size - start - 1), text);
    return (bytes){header, size};
}
