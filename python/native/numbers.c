/* Dtypes, shapes, numbers and NumPy arrays, as the library takes them. */
#include "binding.h"

#include <math.h>

typedef enum number_kind { UNTYPED, UNSIGNED, SIGNED, FLOAT } number_kind;

static struct {
    const char *code;
    number_kind kind;
    PyObject *dtype;
} types[SHOAL_TYPE_COUNT] = {
    [SHOAL_BYTES] = {"V1", UNTYPED}, [SHOAL_U8] = {"u1", UNSIGNED}, [SHOAL_I8] = {"i1", SIGNED},
    [SHOAL_U16] = {"u2", UNSIGNED},  [SHOAL_I16] = {"i2", SIGNED},  [SHOAL_F16] = {"f2", FLOAT},
    [SHOAL_U32] = {"u4", UNSIGNED},  [SHOAL_I32] = {"i4", SIGNED},  [SHOAL_F32] = {"f4", FLOAT},
    [SHOAL_U64] = {"u8", UNSIGNED},  [SHOAL_I64] = {"i8", SIGNED},  [SHOAL_F64] = {"f8", FLOAT},
    [SHOAL_BOOL] = {"u4", UNSIGNED},
};

bool numbers_init(void)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (!(types[i].dtype = PyObject_CallFunction(imported.dtype, "s", types[i].code)))
            return false;
    return true;
}

PyObject *dtype_of_type(shoal_type type)
{
    return types[type].dtype;
}

/* NumPy keeps one object for each usual dtype, so identity settles most. */
static shoal_type usual_type(PyObject *dtype)
{
    for (shoal_type type = SHOAL_U8; type <= SHOAL_F64; type++)
        if (types[type].dtype == dtype)
            return type;
    return SHOAL_BYTES;
}

static shoal_type type_of_dtype(PyObject *dtype)
{
    shoal_type found = usual_type(dtype);
    for (shoal_type type = SHOAL_U8; !found && type <= SHOAL_F64; type++)
        if (PyObject_RichCompareBool(dtype, types[type].dtype, Py_EQ) == 1)
            found = type;
    return found;
}

PyObject *parse_dtype(PyObject *like, shoal_type *type, Py_ssize_t *item_size)
{
    PyObject *dtype = usual_type(like) ? Py_NewRef(like)
                                       : PyObject_CallFunctionObjArgs(imported.dtype, like, NULL);
    if (!dtype)
        return NULL;
    *type = type_of_dtype(dtype);
    *item_size = (Py_ssize_t)shoal_type_size(*type);
    if (*type != SHOAL_BYTES)
        return dtype;

    /* An empty array shows what NumPy makes of the dtype, and whether it is plain data. */
    host_array sample;
    PyObject *empty = PyObject_CallFunction(imported.empty, "iN", 0, dtype);
    bool opened = empty && host_array_open(empty, &sample);
    Py_XDECREF(empty);
    if (!opened)
        return NULL;
    dtype = Py_NewRef(sample.dtype);
    *type = sample.type;
    *item_size = sample.memory.itemsize;
    host_array_close(&sample);
    return dtype;
}

bool parse_shape(PyObject *object, array_shape *shape)
{
    bool single = !PyTuple_Check(object) && !PyList_Check(object);
    Py_ssize_t count = single ? 1 : PySequence_Size(object);
    if (count > MAX_DIMENSIONS)
        return PyErr_Format(PyExc_ValueError, "a shape has at most %d dimensions", MAX_DIMENSIONS);
    shape->count = (int)count;
    for (int i = 0; i < shape->count; i++) {
        PyObject *size = single ? Py_NewRef(object) : PySequence_GetItem(object, i);
        shape->sizes[i] = size ? PyNumber_AsSsize_t(size, PyExc_OverflowError) : -1;
        Py_XDECREF(size);
        if (shape->sizes[i] < 0)
            return !PyErr_Occurred() && PyErr_Format(PyExc_ValueError, "%R is negative", object);
    }
    return true;
}

PyObject *shape_to_python(const array_shape *shape)
{
    PyObject *tuple = PyTuple_New(shape->count);
    for (int i = 0; tuple && i < shape->count; i++) {
        PyObject *size = PyLong_FromSsize_t(shape->sizes[i]);
        if (!size || PyTuple_SetItem(tuple, i, size) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static bool fail_to_fit(PyObject *number, shoal_type type)
{
    PyErr_Clear();
    return PyErr_Format(PyExc_OverflowError, "%S does not fit in %s", number,
                        shoal_type_name(type));
}

static bool parse_integer(PyObject *number, shoal_type type, shoal_scalar *scalar)
{
    PyObject *whole = PyNumber_Index(number);
    if (!whole)
        return false;
    size_t spare = 64 - 8 * shoal_type_size(type);
    bool fits;
    if (types[type].kind == SIGNED) {
        scalar->i64 = PyLong_AsLongLong(whole);
        fits = (int64_t)(scalar->u64 << spare) >> spare == scalar->i64;
    } else {
        scalar->u64 = PyLong_AsUnsignedLongLong(whole);
        fits = scalar->u64 << spare >> spare == scalar->u64;
    }
    Py_DECREF(whole);
    scalar->u64 &= UINT64_MAX >> spare;
    return (fits && !PyErr_Occurred()) || fail_to_fit(number, type);
}

static bool convert_with_numpy(PyObject *number, shoal_type type, shoal_scalar *scalar)
{
    host_array host;
    PyObject *array = PyObject_CallFunctionObjArgs(imported.exact, number, types[type].dtype, NULL);
    bool opened = array && host_array_open(array, &host);
    Py_XDECREF(array);
    if (!opened)
        return false;
    bool single = host.memory.len == host.memory.itemsize;
    if (single)
        memcpy(&scalar->u64, host.memory.buf, (size_t)host.memory.len);
    host_array_close(&host);
    return single || PyErr_Format(PyExc_TypeError, "%R is not one number", number);
}

bool parse_scalar(PyObject *number, shoal_type type, shoal_scalar *scalar)
{
    *scalar = (shoal_scalar){type};
    if (types[type].kind == UNTYPED)
        return PyErr_Format(PyExc_TypeError, "%R was given for what is not a number", number);
    if (types[type].kind != FLOAT)
        return PyLong_Check(number) ? parse_integer(number, type, scalar)
                                    : convert_with_numpy(number, type, scalar);
    if (type == SHOAL_F16 || !(PyFloat_Check(number) || PyLong_Check(number)))
        return convert_with_numpy(number, type, scalar);
    double value = PyFloat_AsDouble(number);
    if (type == SHOAL_F64)
        scalar->f64 = value;
    else if (isinf(scalar->f32 = (float)value) && isfinite(value))
        return fail_to_fit(number, type);
    return !PyErr_Occurred();
}

bool parse_loose_scalar(PyObject *number, shoal_type beside, shoal_scalar *scalar)
{
    if (PyBool_Check(number)) {
        *scalar = shoal_bool(number == Py_True);
        return true;
    }
    if (PyFloat_CheckExact(number))
        return parse_scalar(number, shoal_type_size(beside) == 8 ? SHOAL_F64 : SHOAL_F32, scalar);
    if (PyLong_Check(number)) {
        const shoal_type choices[] = {beside, SHOAL_I32, SHOAL_I64};
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            if (parse_scalar(number, choices[i], scalar))
                return true;
            PyErr_Clear();
        }
        return parse_scalar(number, SHOAL_U64, scalar);
    }
    if (!PyObject_TypeCheck(number, (PyTypeObject *)imported.generic))
        return PyErr_Format(PyExc_TypeError, "%R is not a number", number);
    PyObject *dtype = PyObject_GetAttr(number, imported.dtype_name);
    shoal_type type = dtype ? type_of_dtype(dtype) : SHOAL_BYTES;
    Py_XDECREF(dtype);
    return dtype && parse_scalar(number, type, scalar);
}

static bool take_memory(PyObject *array, host_array *host)
{
    *host = (host_array){Py_NewRef(array), PyObject_GetAttr(array, imported.dtype_name)};
    if (host->dtype && PyObject_GetBuffer(array, &host->memory, PyBUF_STRIDES) == 0) {
        host->type = type_of_dtype(host->dtype);
        return true;
    }
    host_array_close(host);
    return false;
}

bool host_array_open(PyObject *object, host_array *host)
{
    if (Py_IS_TYPE(object, (PyTypeObject *)imported.ndarray)) {
        if (!take_memory(object, host))
            return false;
        if (host->type && PyBuffer_IsContiguous(&host->memory, 'C') &&
            (uintptr_t)host->memory.buf % shoal_type_size(host->type) == 0)
            return true;
        host_array_close(host);
    }
    PyObject *plain = PyObject_CallFunctionObjArgs(imported.plain, object, NULL);
    bool taken = plain && take_memory(plain, host);
    Py_XDECREF(plain);
    return taken;
}

bool host_array_open_output(PyObject *object, host_array *host)
{
    Py_buffer given;
    if (!PyObject_TypeCheck(object, (PyTypeObject *)imported.ndarray))
        return PyErr_Format(PyExc_TypeError, "an output must be an array, not %R", Py_TYPE(object));
    if (PyObject_GetBuffer(object, &given, PyBUF_STRIDES) < 0)
        return false;
    bool opened = host_array_open(object, host);
    bool usable = opened && !given.readonly && (given.buf == host->memory.buf || !given.len);
    PyBuffer_Release(&given);
    if (!opened || usable)
        return opened;
    host_array_close(host);
    return PyErr_Format(PyExc_ValueError, "an output must be writable, contiguous, aligned and in "
                                          "the machine's byte order");
}

void host_array_close(host_array *host)
{
    PyBuffer_Release(&host->memory);
    Py_CLEAR(host->dtype);
    Py_CLEAR(host->array);
}
