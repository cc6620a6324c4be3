/* Indexing, reading and writing device arrays. */
#include "binding.h"

static uint64_t bytes_in(const array_object *self)
{
    return self->view.length * shoal_type_size(self->view.type);
}

static bool same_dtype(PyObject *a, PyObject *b)
{
    return PyObject_RichCompareBool(a, b, Py_EQ) == 1;
}

static PyObject *read_into(array_object *live, PyObject *out)
{
    host_array host;
    if (!host_array_open_output(out, &host))
        return NULL;
    bool ok = same_dtype(host.dtype, live->dtype) && (uint64_t)host.memory.len == bytes_in(live);
    if (ok)
        ok = device_read(live->device, live->view, host.memory.buf);
    else
        PyErr_Format(PyExc_ValueError, "`out` must have the dtype and size of %R", live);
    host_array_close(&host);
    return ok ? Py_NewRef(out) : NULL;
}

static PyObject *read_new(array_object *live)
{
    Py_buffer memory;
    PyObject *out =
        PyObject_CallFunction(imported.empty, "NO", shape_to_python(&live->shape), live->dtype);
    if (!out || PyObject_GetBuffer(out, &memory, PyBUF_WRITABLE) < 0) {
        Py_XDECREF(out);
        return NULL;
    }
    if (!device_read(live->device, live->view, memory.buf))
        Py_CLEAR(out);
    PyBuffer_Release(&memory);
    return out;
}

PyObject *array_read(array_object *self, PyObject *out)
{
    array_object *live = array_live(self);
    if (!live)
        return NULL;
    PyObject *result = out ? read_into(live, out) : read_new(live);
    Py_DECREF((PyObject *)live);
    return result;
}

PyObject *array_item(array_object *self, PyObject *unused)
{
    (void)unused;
    if (self->view.type == SHOAL_U32 && self->view.length == 1 && !self->count) {
        uint32_t count;
        return device_read(self->device, self->view, &count) ? PyLong_FromUnsignedLong(count)
                                                             : NULL;
    }
    PyObject *array = array_read(self, NULL);
    PyObject *item = array ? PyObject_CallMethod(array, "item", NULL) : NULL;
    Py_XDECREF(array);
    return item;
}

/* Narrows the first axis, which an integer also removes. */
static bool narrow(array_object *part, PyObject *key)
{
    array_shape *shape = &part->shape;
    if (key == Py_Ellipsis)
        return true;
    if (shape->count == 0)
        return PyErr_Format(PyExc_IndexError, "too many indices");
    Py_ssize_t rows = shape->sizes[0], first, stop, step = 1;
    uint64_t row_length = rows ? part->view.length / (uint64_t)rows : 0;
    if (PySlice_Check(key)) {
        if (PySlice_Unpack(key, &first, &stop, &step) < 0)
            return false;
        if (step != 1)
            return PyErr_Format(PyExc_IndexError, "a slice of a device array has no step");
        rows = shape->sizes[0] = PySlice_AdjustIndices(rows, &first, &stop, step);
    } else {
        if (!PyIndex_Check(key) || PyBool_Check(key))
            return PyErr_Format(PyExc_IndexError, "a device array takes integers and slices; see "
                                                  "shoal.gather() and shoal.select()");
        first = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (PyErr_Occurred())
            return false;
        if (first < -rows || first >= rows)
            return PyErr_Format(PyExc_IndexError, "index %zd is outside a length of %zd", first,
                                rows);
        first += first < 0 ? rows : 0;
        rows = 1;
        memmove(shape->sizes, shape->sizes + 1, (size_t)--shape->count * sizeof *shape->sizes);
    }
    part->view = shoal_slice(part->view, (uint64_t)first * row_length, (uint64_t)rows * row_length);
    return true;
}

static array_object *select_part(array_object *self, PyObject *key)
{
    array_object *live = array_live(self);
    array_object *part = live ? array_alias(live) : NULL;
    Py_XDECREF((PyObject *)live);
    Py_ssize_t count = PyTuple_Check(key) ? PyTuple_Size(key) : 1;
    for (Py_ssize_t i = 0; part && i < count; i++) {
        PyObject *next = PyTuple_Check(key) ? PyTuple_GetItem(key, i) : key;
        bool contiguous = i == count - 1 || PyIndex_Check(next);
        if (!contiguous)
            PyErr_SetString(PyExc_IndexError, "only a device array's last index may be a slice");
        if (!contiguous || !narrow(part, next))
            Py_CLEAR(part);
    }
    return part;
}

PyObject *array_subscript(array_object *self, PyObject *key)
{
    array_object *part = select_part(self, key);
    if (!part || part->shape.count > 0 || key == Py_Ellipsis)
        return (PyObject *)part;
    PyObject *array = read_new(part);
    PyObject *no_index = array ? PyTuple_New(0) : NULL;
    PyObject *scalar = no_index ? PyObject_GetItem(array, no_index) : NULL;
    Py_XDECREF(no_index);
    Py_XDECREF(array);
    Py_DECREF((PyObject *)part);
    return scalar;
}

static bool has_shape(const array_object *self, int count, const Py_ssize_t *sizes)
{
    bool same = count == self->shape.count;
    for (int i = 0; same && i < count; i++)
        same = sizes[i] == self->shape.sizes[i];
    return same;
}

static bool copy_from(array_object *self, array_object *source)
{
    array_object *from = array_live(source);
    if (!from)
        return false;
    bool ok = same_dtype(self->dtype, from->dtype) &&
              has_shape(self, from->shape.count, from->shape.sizes);
    if (ok)
        ok = CALL(shoal_copy(self->device->stream, self->view, from->view));
    else
        PyErr_Format(PyExc_ValueError, "cannot copy %R into %R", from, self);
    Py_DECREF((PyObject *)from);
    return ok;
}

static bool write_from_host(array_object *self, PyObject *value)
{
    host_array host;
    PyObject *fitted = PyObject_CallMethod(imported.convert, "fitted", "ONO", value,
                                           shape_to_python(&self->shape), self->dtype);
    bool opened = fitted && host_array_open(fitted, &host);
    Py_XDECREF(fitted);
    if (!opened)
        return false;
    bool ok = CALL(
        shoal_write(self->device->stream, self->view, host.memory.buf, (uint64_t)host.memory.len));
    host_array_close(&host);
    return ok;
}

bool array_write(array_object *self, PyObject *value)
{
    array_object *live = array_live(self);
    if (!live)
        return false;
    bool is_number = PyLong_Check(value) || PyFloat_Check(value) ||
                     PyObject_TypeCheck(value, (PyTypeObject *)imported.generic);
    shoal_scalar scalar;
    bool ok;
    if (as_array(value))
        ok = copy_from(live, as_array(value));
    else if (is_number && live->view.type != SHOAL_BYTES)
        ok = parse_scalar(value, live->view.type, &scalar) &&
             CALL(shoal_fill(live->device->stream, live->view, scalar));
    else
        ok = write_from_host(live, value);
    Py_DECREF((PyObject *)live);
    return ok;
}

int array_assign(array_object *self, PyObject *key, PyObject *value)
{
    if (!value)
        PyErr_SetString(PyExc_TypeError, "an array's elements cannot be deleted");
    array_object *part = value ? select_part(self, key) : NULL;
    bool ok = part && array_write(part, value);
    Py_XDECREF((PyObject *)part);
    return ok ? 0 : -1;
}
