/* Python values as a kernel's arguments. */
#include "binding.h"

/* Gives up `object`, which may be NULL, but keeps it alive in a list that is made on first need. */
static bool keep(PyObject **list, PyObject *object)
{
    bool ok = object && (*list || (*list = PyList_New(0))) && PyList_Append(*list, object) == 0;
    Py_XDECREF(object);
    return ok;
}

static shoal_arg *next_arg(argument_list *list, const shoal_arg *named, shoal_arg_kind kind)
{
    shoal_arg *arg = &list->args[list->count++];
    *arg = *named;
    arg->kind = kind;
    return arg;
}

/* False if a runtime array's elements are padded, or would run on from one row into the next. */
static bool rows_are_plain(const shoal_layout *layout, const array_shape *shape)
{
    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(layout, &start);
    if (shape->count < 2 || !array || start != 0 || layout->type == SHOAL_BYTES)
        return true;
    uint64_t scalars = array->children->scalars;
    return scalars * shoal_type_size(layout->type) == array->stride &&
           (uint64_t)shape->sizes[shape->count - 1] % scalars == 0;
}

/* The library checks types and sizes, but sees neither a dtype's fields nor an array's shape. */
static bool check_elements(const shoal_arg *named, PyObject *declared, PyObject *dtype,
                           shoal_type type, const array_shape *shape)
{
    const shoal_layout *layout = named->resolved.layout;
    if (!layout || layout->kind == SHOAL_LAYOUT_ADDRESS || dtype == declared ||
        (type != SHOAL_BYTES && rows_are_plain(layout, shape)))
        return true;
    PyObject *checked = PyObject_CallMethod(imported.convert, "check_layout", "NOO",
                                            shape_to_python(shape), dtype, declared);
    Py_XDECREF(checked);
    return checked;
}

static bool add_array(argument_list *list, const shoal_arg *named, PyObject *declared,
                      array_object *array)
{
    next_arg(list, named, SHOAL_ARG_VIEW)->view = array->view;
    return check_elements(named, declared, array->dtype, array->view.type, &array->shape);
}

/* A NumPy array for a storage block goes through a buffer, and is read back if it is written. */
static bool add_uploaded(argument_list *list, const shoal_arg *named, PyObject *declared,
                         PyObject *value)
{
    bool written = named->resolved.binding->access & SHOAL_ACCESS_WRITE;
    host_array host;
    if (!(written ? host_array_open_output : host_array_open)(value, &host))
        return false;
    array_object *array = array_upload(list->device, &host, named->name);
    host_array_close(&host);
    return keep(&list->kept, (PyObject *)array) && add_array(list, named, declared, array) &&
           (!written || keep(&list->written, PyTuple_Pack(2, array, value)));
}

/* `array` is given up. Structured data and bytes are laid out already, and numbers are not. */
static bool add_values(argument_list *list, const shoal_arg *named, PyObject *declared,
                       PyObject *array)
{
    host_array host;
    bool opened = array && host_array_open(array, &host);
    Py_XDECREF(array);
    if (!opened)
        return false;
    shoal_arg *arg = next_arg(list, named, host.type ? SHOAL_ARG_VALUES : SHOAL_ARG_RAW);
    arg->values.type = host.type;
    arg->values.data = host.memory.buf;
    arg->values.count = (uint64_t)host.memory.len / shoal_type_size(host.type);
    bool ok = keep(&list->kept, Py_NewRef(host.array)) &&
              check_elements(named, declared, host.dtype, host.type, &(array_shape){0});
    host_array_close(&host);
    return ok;
}

static bool is_flat_tuple(PyObject *value)
{
    bool flat = PyTuple_CheckExact(value);
    for (Py_ssize_t i = 0; flat && i < PyTuple_Size(value); i++)
        flat = PyFloat_Check(PyTuple_GetItem(value, i)) || PyLong_Check(PyTuple_GetItem(value, i));
    return flat;
}

/* The usual way to give a vector, which NumPy would take microseconds over. */
static bool add_flat_tuple(argument_list *list, const shoal_arg *named, PyObject *tuple)
{
    shoal_type type = named->resolved.layout->type;
    Py_ssize_t count = PyTuple_Size(tuple), size = (Py_ssize_t)shoal_type_size(type);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, count * size);
    if (!keep(&list->kept, bytes))
        return false;
    char *data = PyBytes_AsString(bytes);
    for (Py_ssize_t i = 0; i < count; i++) {
        shoal_scalar scalar;
        if (!parse_scalar(PyTuple_GetItem(tuple, i), type, &scalar))
            return false;
        memcpy(data + i * size, &scalar.u64, (size_t)size);
    }
    shoal_arg *arg = next_arg(list, named, SHOAL_ARG_VALUES);
    arg->values = shoal_arg_values(NULL, type, data, (uint64_t)count).values;
    return true;
}

static bool add_data(argument_list *list, const shoal_arg *named, PyObject *declared,
                     PyObject *value)
{
    const shoal_parameter *target = &named->resolved;
    shoal_type type = target->layout->type;
    if (PyLong_Check(value) || PyFloat_Check(value))
        return parse_scalar(value, type, &next_arg(list, named, SHOAL_ARG_SCALAR)->scalar);
    if (list->device && target->whole && target->binding->kind == SHOAL_BINDING_STORAGE &&
        PyObject_TypeCheck(value, (PyTypeObject *)imported.ndarray))
        return add_uploaded(list, named, declared, value);
    if (type != SHOAL_BYTES && is_flat_tuple(value))
        return add_flat_tuple(list, named, value);
    return add_values(list, named, declared,
                      PyObject_CallMethod(imported.convert, "values", "OO", value,
                                          type ? dtype_of_type(type) : Py_None));
}

/* `codes` is a shoal.Sampler's, in the order of the members. */
static bool add_sampler(argument_list *list, const shoal_arg *named, PyObject *value)
{
    PyObject *codes = PyObject_CallMethod(imported.records, "sampler_codes", "(O)", value);
    PyObject *bytes = codes ? PyBytes_FromStringAndSize(NULL, sizeof(shoal_sampler)) : NULL;
    bool ok = keep(&list->kept, bytes);
    if (ok) {
        shoal_sampler *sampler = memset(PyBytes_AsString(bytes), 0, sizeof *sampler);
        next_arg(list, named, SHOAL_ARG_SAMPLER)->sampler = sampler;
        ok = PyArg_ParseTuple(codes, "iiiiiii", &sampler->mag_filter, &sampler->min_filter,
                              &sampler->mip_filter, &sampler->address_u, &sampler->address_v,
                              &sampler->address_w, &sampler->depth_test);
    }
    Py_XDECREF(codes);
    return ok;
}

static bool add_single(argument_list *list, const shoal_arg *named, PyObject *declared,
                       PyObject *value)
{
    if (as_array(value))
        return add_array(list, named, declared, as_array(value));
    if (Py_IS_TYPE(value, image_type))
        return image_to_view((image_object *)value, &next_arg(list, named, SHOAL_ARG_IMAGE)->image);
    return named->resolved.layout ? add_data(list, named, declared, value)
                                  : add_sampler(list, named, value);
}

static bool blame(const char *name)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    Py_XDECREF(PyObject_CallMethod(exception, "add_note", "N",
                                   PyUnicode_FromFormat("in the argument '%s'", name)));
    PyErr_Restore(type, exception, traceback);
    return false;
}

bool arguments_add(argument_list *list, const shoal_arg *named, PyObject *dtype, PyObject *value)
{
    bool is_pair = !named->resolved.layout && PyTuple_CheckExact(value) && PyTuple_Size(value) == 2;
    bool ok = is_pair ? add_single(list, named, dtype, PyTuple_GetItem(value, 0)) &&
                            add_single(list, named, dtype, PyTuple_GetItem(value, 1))
                      : add_single(list, named, dtype, value);
    return ok || blame(named->name);
}

bool arguments_read_back(argument_list *list)
{
    for (Py_ssize_t i = 0; list->written && i < PyList_Size(list->written); i++) {
        PyObject *pair = PyList_GetItem(list->written, i);
        PyObject *read = array_read(as_array(PyTuple_GetItem(pair, 0)), PyTuple_GetItem(pair, 1));
        if (!read)
            return false;
        Py_DECREF(read);
    }
    return true;
}

void arguments_release(argument_list *list)
{
    Py_CLEAR(list->kept);
    Py_CLEAR(list->written);
}
