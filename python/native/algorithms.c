/* The algorithms. Each is one function, whose keywords are the members of its descriptor. */
#include "binding.h"

enum { MAX_FIELDS = 12 };

typedef union any_desc {
    shoal_reduce_desc reduce;
    shoal_extreme_desc extreme;
    shoal_scan_desc scan;
    shoal_mask_desc mask;
    shoal_select_desc select;
    shoal_unique_desc unique;
    shoal_run_length_desc run_length;
    shoal_sort_desc sort;
    shoal_histogram_desc histogram;
    shoal_map_desc map;
    shoal_zip_desc zip;
    shoal_gather_desc gather;
} any_desc;

typedef struct call {
    device_object *device;    /* That of the first device array, or NULL if there is none. */
    shoal_type input, output; /* Of the first view of each sort. They come before any number. */
    host_array hosts[MAX_FIELDS];
    array_object *uploads[MAX_FIELDS];
    size_t host_count;
} call;

typedef bool field_parser(call *state, PyObject *value, void *member);

static bool holds_numbers(shoal_type type, PyObject *dtype)
{
    return type != SHOAL_BYTES ||
           PyErr_Format(PyExc_TypeError, "the algorithms take numbers, not %S", dtype);
}

static bool parse_view(call *state, PyObject *value, shoal_view *view, bool written)
{
    if (as_array(value)) {
        *view = as_array(value)->view;
        if (written)
            *view = shoal_slice(*view, 0, view->length);
        return holds_numbers(view->type, as_array(value)->dtype);
    }
    if (written && state->device)
        return PyErr_Format(PyExc_TypeError, "beside a device array, the first input and the "
                                             "outputs must be device arrays too");
    host_array *host = &state->hosts[state->host_count];
    array_object **upload = &state->uploads[state->host_count];
    if (!(written ? host_array_open_output : host_array_open)(value, host))
        return false;
    state->host_count++;
    *upload = NULL;
    if (!holds_numbers(host->type, host->dtype))
        return false;
    if (state->device && !(*upload = array_upload(state->device, host, NULL)))
        return false;
    *view = *upload ? (*upload)->view
                    : shoal_array(host->type, host->memory.buf,
                                  (uint64_t)(host->memory.len / host->memory.itemsize));
    view->read_only = !written;
    return true;
}

static bool input(call *state, PyObject *value, void *member)
{
    bool ok = parse_view(state, value, member, false);
    state->input = state->input ? state->input : ((shoal_view *)member)->type;
    return ok;
}

static bool output(call *state, PyObject *value, void *member)
{
    bool ok = parse_view(state, value, member, true);
    state->output = state->output ? state->output : ((shoal_view *)member)->type;
    return ok;
}

static bool flag(call *state, PyObject *value, void *member)
{
    (void)state;
    int truth = PyObject_IsTrue(value);
    *(bool *)member = truth == 1;
    return truth >= 0;
}

/* A uint32_t or an enumeration. */
static bool word(call *state, PyObject *value, void *member)
{
    (void)state;
    shoal_scalar scalar;
    bool ok = parse_scalar(value, SHOAL_U32, &scalar);
    memcpy(member, &scalar.u32, sizeof scalar.u32);
    return ok;
}

static bool text(call *state, PyObject *value, void *member)
{
    (void)state;
    return PyArg_Parse(value, "s", member);
}

static bool element(call *state, PyObject *value, void *member)
{
    return parse_scalar(value, state->input, member);
}

static bool result(call *state, PyObject *value, void *member)
{
    return parse_scalar(value, state->output, member);
}

/* A histogram of integers takes bounds that their own type cannot hold. */
static bool bound(call *state, PyObject *value, void *member)
{
    return PyLong_Check(value) ? parse_loose_scalar(value, state->input, member)
                               : element(state, value, member);
}

static bool params(call *state, PyObject *value, void *member)
{
    PyObject *all = PySequence_Tuple(value);
    bool ok = all && (PyTuple_Size(all) <= SHOAL_MAX_PARAMS ||
                      PyErr_Format(PyExc_ValueError, "an expression has at most %d parameters",
                                   SHOAL_MAX_PARAMS));
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(all); i++)
        ok = parse_loose_scalar(PyTuple_GetItem(all, i), state->input, (shoal_scalar *)member + i);
    Py_XDECREF(all);
    return ok;
}

typedef struct field {
    const char *name;
    field_parser *parse;
    size_t offset;
    PyObject *interned;
} field;

#define NAMED(name, desc, member, parse)             \
    {                                                \
        name, parse, offsetof(any_desc, desc.member) \
    }
#define FIELD(desc, member, parse) NAMED(#member, desc, member, parse)
#define INPUT(desc) NAMED("x", desc, in, input), FIELD(desc, out, output)
#define EXPRESSION(desc) FIELD(desc, expression, text), FIELD(desc, params, params)
#define OPERATOR(desc)                                                               \
    FIELD(desc, op, word), FIELD(desc, transform, text), FIELD(desc, combine, text), \
        FIELD(desc, identity, result), FIELD(desc, params, params)
#define PREDICATE(desc)                                                                          \
    NAMED("comparison", desc, keep.comparison, word), NAMED("value", desc, keep.value, element), \
        NAMED("upper", desc, keep.upper, element),                                               \
        NAMED("expression", desc, keep.expression, text),                                        \
        NAMED("params", desc, keep.params, params)
#define COMPANIONS(desc) \
    FIELD(desc, values, input), FIELD(desc, out_values, output), FIELD(desc, out_indices, output)
#define SELECT_FIELDS                                                            \
    INPUT(select), FIELD(select, mask, input), FIELD(select, out_count, output), \
        COMPANIONS(select), PREDICATE(select)
#define EXTREME_FIELDS NAMED("x", extreme, keys, input), FIELD(extreme, out_value, output)

/* X(function, its member of any_desc, fields...) */
#define ALGORITHMS(X)                                                                      \
    X(reduce, reduce, INPUT(reduce), FIELD(reduce, offsets, input), OPERATOR(reduce))      \
    X(argmin, extreme, EXTREME_FIELDS)                                                     \
    X(argmax, extreme, EXTREME_FIELDS)                                                     \
    X(scan, scan, INPUT(scan), FIELD(scan, exclusive, flag), OPERATOR(scan))               \
    X(mask, mask, INPUT(mask), PREDICATE(mask))                                            \
    X(select, select, SELECT_FIELDS)                                                       \
    X(partition, select, SELECT_FIELDS)                                                    \
    X(unique, unique, INPUT(unique), FIELD(unique, out_count, output), COMPANIONS(unique)) \
    X(run_length, run_length, INPUT(run_length), FIELD(run_length, out_lengths, output),   \
      FIELD(run_length, out_count, output))                                                \
    X(sort, sort, NAMED("x", sort, keys, input), NAMED("out", sort, out_keys, output),     \
      COMPANIONS(sort), FIELD(sort, offsets, input), FIELD(sort, descending, flag),        \
      FIELD(sort, first_bit, word), FIELD(sort, bit_count, word))                          \
    X(histogram, histogram, INPUT(histogram), FIELD(histogram, lower, bound),              \
      FIELD(histogram, upper, bound))                                                      \
    X(map, map, INPUT(map), EXPRESSION(map))                                               \
    X(zip, zip, FIELD(zip, x, input), FIELD(zip, y, input), FIELD(zip, out, output),       \
      EXPRESSION(zip))                                                                     \
    X(gather, gather, INPUT(gather), FIELD(gather, indices, input))

#define DEFINE_RUN(name, desc, ...)                                           \
    static shoal_status run_##name(shoal_stream *stream, const any_desc *all) \
    {                                                                         \
        return shoal_##name(stream, &all->desc);                              \
    }
ALGORITHMS(DEFINE_RUN)

typedef struct algorithm {
    PyMethodDef method;
    shoal_status (*run)(shoal_stream *, const any_desc *);
    field fields[MAX_FIELDS + 1];
} algorithm;

#define DEFINE_ROW(name, desc, ...) {{#name}, run_##name, {__VA_ARGS__}},
static algorithm algorithms[] = {ALGORITHMS(DEFINE_ROW)};

static shoal_place host_place = SHOAL_PLACE_BEST;

/* Sets each keyword's value, unless it is None, at the index of its field. The callers are the
 * package's own functions, so their keywords are interned. */
static bool match_keywords(const algorithm *chosen, PyObject *const *args, PyObject *names,
                           PyObject **values, call *state)
{
    for (Py_ssize_t i = 0, count = PyTuple_Size(names); i < count; i++) {
        PyObject *name = PyTuple_GetItem(names, i);
        const field *found = chosen->fields;
        while (found->name && found->interned != name)
            found++;
        if (!found->name)
            return PyErr_Format(PyExc_TypeError, "%s has no %R", chosen->method.ml_name, name);
        values[found - chosen->fields] = args[i] == Py_None ? NULL : args[i];
        if (!state->device && as_array(args[i]))
            state->device = as_array(args[i])->device;
    }
    return true;
}

static PyObject *run(PyObject *index, PyObject *const *args, Py_ssize_t count, PyObject *names)
{
    const algorithm *chosen = &algorithms[PyLong_AsLong(index)];
    if (count || !names)
        return PyErr_Format(PyExc_TypeError, "%s takes keywords", chosen->method.ml_name);
    PyObject *values[MAX_FIELDS] = {0};
    call state;
    state.device = NULL;
    state.input = state.output = SHOAL_BYTES;
    state.host_count = 0;
    any_desc desc;
    memset(&desc, 0, sizeof desc);

    bool ok = match_keywords(chosen, args, names, values, &state);
    for (size_t i = 0; ok && i < MAX_FIELDS; i++)
        if (values[i])
            ok = chosen->fields[i].parse(&state, values[i],
                                         (char *)&desc + chosen->fields[i].offset);
    shoal_stream *stream = state.device ? state.device->stream : shoal_host_stream(host_place);
    ok = ok && CALL(chosen->run(stream, &desc));
    for (size_t i = 0; i < state.host_count; i++) {
        host_array_close(&state.hosts[i]);
        Py_XDECREF((PyObject *)state.uploads[i]);
    }
    return none_if(ok);
}

static PyObject *set_place(PyObject *module, PyObject *place)
{
    (void)module;
    return none_if(word(NULL, place, &host_place));
}

static PyObject *last_place(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyLong_FromLong(shoal_last_place());
}

static bool add_algorithm(PyObject *module, algorithm *next)
{
    for (field *member = next->fields; member->name; member++)
        if (!(member->interned = PyUnicode_InternFromString(member->name)))
            return false;
    next->method.ml_meth = METHOD(run);
    next->method.ml_flags = METH_FASTCALL | METH_KEYWORDS;
    PyObject *index = PyLong_FromSsize_t(next - algorithms);
    PyObject *function = index ? PyCFunction_NewEx(&next->method, index, NULL) : NULL;
    bool ok = PyModule_AddObjectRef(module, next->method.ml_name, function) == 0;
    Py_XDECREF(function);
    Py_XDECREF(index);
    return ok;
}

bool algorithms_init(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"set_place", set_place, METH_O}, {"last_place", last_place, METH_NOARGS}, {0}};
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (!add_algorithm(module, &algorithms[i]))
            return false;
    return PyModule_AddFunctions(module, functions) == 0;
}
