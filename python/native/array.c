/* Device arrays: making them, and other views of their memory. */
#include "binding.h"

/* -1 if that overflows. */
static Py_ssize_t size_in_bytes(const array_shape *shape, Py_ssize_t item_size)
{
    Py_ssize_t size = item_size;
    for (int i = 0; i < shape->count; i++)
        if (__builtin_mul_overflow(size, shape->sizes[i], &size))
            return -1;
    return size;
}

static array_object *array_create(device_object *device, const array_shape *shape, PyObject *dtype,
                                  shoal_buffer_desc desc)
{
    array_object *self = device ? (array_object *)PyType_GenericAlloc(array_type, 0) : NULL;
    if (!self)
        return NULL;
    self->device = (device_object *)Py_NewRef((PyObject *)device);
    self->shape = *shape;
    self->dtype = parse_dtype(dtype, &desc.type, &self->item_size);
    Py_ssize_t size = size_in_bytes(shape, self->item_size);
    if (self->dtype && size < 0)
        PyErr_SetString(PyExc_OverflowError, "the array is too large");
    desc.length = (uint64_t)size / shoal_type_size(desc.type);
    shoal_buffer *buffer;
    if (PyErr_Occurred() || !CALL(shoal_buffer_create(device->device, &desc, &buffer)))
        Py_CLEAR(self);
    else
        self->view = shoal_buffer_view(buffer);
    return self;
}

array_object *array_upload(device_object *device, const host_array *host, const char *label)
{
    array_shape shape = {host->memory.ndim};
    if (shape.count > MAX_DIMENSIONS)
        return (array_object *)PyErr_Format(PyExc_ValueError, "an array has at most %d dimensions",
                                            MAX_DIMENSIONS);
    for (int i = 0; i < shape.count; i++)
        shape.sizes[i] = host->memory.shape[i];
    return array_create(device, &shape, host->dtype,
                        (shoal_buffer_desc){.label = label, .data = host->memory.buf});
}

array_object *array_alias(array_object *self)
{
    array_object *alias = (array_object *)PyType_GenericAlloc(array_type, 0);
    if (!alias)
        return NULL;
    *alias = (array_object){alias->ob_base,
                            self->view,
                            self->device,
                            self->dtype,
                            self->item_size,
                            self->shape,
                            self->owner ? self->owner : self};
    alias->view = shoal_slice(self->view, 0, self->view.length);
    Py_INCREF((PyObject *)alias->device);
    Py_INCREF(alias->dtype);
    Py_INCREF((PyObject *)alias->owner);
    return alias;
}

array_object *array_live(array_object *self)
{
    if (!self->count)
        return (array_object *)Py_NewRef((PyObject *)self);
    uint32_t count;
    if (!device_read(self->device, shoal_slice(self->count->view, 0, 1), &count))
        return NULL;

    if (count > self->view.length)
        return raise_status(SHOAL_ERROR_RANGE,
                            PyUnicode_FromFormat("the count %u is past the array's length of %zd",
                                                 count, self->shape.sizes[0]),
                            PyList_New(0));
    array_object *live = array_alias(self);
    if (live)
        live->view = shoal_slice(self->view, 0, (uint64_t)(live->shape.sizes[0] = count));
    return live;
}

static void array_dealloc(array_object *self)
{
    if (!self->owner)
        shoal_buffer_destroy(self->view.buffer);
    Py_XDECREF((PyObject *)self->owner);
    Py_XDECREF((PyObject *)self->count);
    Py_XDECREF(self->dtype);
    Py_XDECREF((PyObject *)self->device);
    free_object(self);
}

static PyObject *counted(array_object *self, PyObject *argument)
{
    array_object *count = as_array(argument);
    if (argument == Py_None)
        return (PyObject *)array_alias(self);
    if (!count || count->view.type != SHOAL_U32 || count->view.length != 1)
        return PyErr_Format(PyExc_TypeError, "a count is a device array of one uint32");
    if (self->shape.count != 1 || self->view.type == SHOAL_BYTES)
        return PyErr_Format(PyExc_TypeError, "only a flat array of numbers can have a count");
    array_object *result = array_alias(self);
    if (result && (result->count = array_alias(count)))
        result->view = shoal_counted(self->view, count->view);
    else
        Py_CLEAR(result);
    return (PyObject *)result;
}

/* `how` is the function of shoal._convert that gives the new shape and dtype. */
static PyObject *reinterpret(array_object *self, const char *how, PyObject *argument)
{
    array_object *live = array_live(self);
    array_object *result = live ? array_alias(live) : NULL;
    Py_XDECREF((PyObject *)live);
    PyObject *answer =
        result ? PyObject_CallMethod(imported.convert, how, "NOO", shape_to_python(&result->shape),
                                     self->dtype, argument)
               : NULL;
    shoal_type type;
    PyObject *dtype = answer && parse_shape(PyTuple_GetItem(answer, 0), &result->shape)
                          ? parse_dtype(PyTuple_GetItem(answer, 1), &type, &result->item_size)
                          : NULL;
    Py_XDECREF(answer);
    if (!dtype) {
        Py_XDECREF((PyObject *)result);
        return NULL;
    }
    Py_DECREF(result->dtype);
    result->dtype = dtype;
    result->view = shoal_cast(result->view, type);
    return (PyObject *)result;
}

static PyObject *reshape(array_object *self, PyObject *args)
{
    return reinterpret(self, "reshaped", args);
}

static PyObject *view(array_object *self, PyObject *dtype)
{
    return reinterpret(self, "viewed", dtype);
}

static PyObject *copy(array_object *self, PyObject *unused)
{
    (void)unused;
    array_object *live = array_live(self);
    array_object *result = live ? array_create(self->device, &live->shape, self->dtype,
                                               (shoal_buffer_desc){.uninitialized = true})
                                : NULL;
    if (result && !array_write(result, (PyObject *)live))
        Py_CLEAR(result);
    Py_XDECREF((PyObject *)live);
    return (PyObject *)result;
}

static PyObject *fill(array_object *self, PyObject *value)
{
    return none_if(array_write(self, value));
}

static PyObject *read_method(array_object *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"out", NULL};
    PyObject *out = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O:read", names, &out))
        return NULL;
    return array_read(self, out == Py_None ? NULL : out);
}

/* NumPy converts to the dtype that it asked for by itself. */
static PyObject *to_numpy(array_object *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"dtype", "copy", NULL};
    PyObject *dtype, *copies = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|OO:__array__", names, &dtype, &copies))
        return NULL;
    if (copies == Py_False)
        return PyErr_Format(PyExc_ValueError, "a device array cannot be read without a copy");
    return array_read(self, NULL);
}

/* Gives `convert` of `value`, and gives that up. */
static PyObject *converted(PyObject *value, PyObject *(*convert)(PyObject *))
{
    PyObject *result = value ? convert(value) : NULL;
    Py_XDECREF(value);
    return result;
}

static PyObject *to_int(array_object *self)
{
    return converted(array_item(self, NULL), PyNumber_Long);
}

static PyObject *to_float(array_object *self)
{
    return converted(array_item(self, NULL), PyNumber_Float);
}

static int to_bool(array_object *self)
{
    PyObject *item = array_item(self, NULL);
    int truth = item ? PyObject_IsTrue(item) : -1;
    Py_XDECREF(item);
    return truth;
}

static PyObject *iterate(array_object *self)
{
    return converted(array_read(self, NULL), PyObject_GetIter);
}

/* `x == 0` would otherwise be False, and pass for an answer. */
static PyObject *compare(PyObject *self, PyObject *other, int operation)
{
    (void)self, (void)other, (void)operation;
    return PyErr_Format(PyExc_TypeError, "device arrays have no comparisons: use shoal.mask(), or "
                                         "numpy.asarray() to read one");
}

static bool live_shape(array_object *self, array_shape *shape)
{
    array_object *live = array_live(self);
    if (live)
        *shape = live->shape;
    Py_XDECREF((PyObject *)live);
    return live;
}

static Py_ssize_t length(array_object *self)
{
    array_shape shape;
    if (self->shape.count == 0)
        PyErr_SetString(PyExc_TypeError, "an array with no dimensions has no length");
    return self->shape.count && live_shape(self, &shape) ? shape.sizes[0] : -1;
}

static PyObject *get_shape(array_object *self, void *unused)
{
    (void)unused;
    array_shape shape;
    return live_shape(self, &shape) ? shape_to_python(&shape) : NULL;
}

static PyObject *get_size(array_object *self, void *in_bytes)
{
    array_shape shape;
    if (!live_shape(self, &shape))
        return NULL;
    return PyLong_FromSsize_t(size_in_bytes(&shape, in_bytes ? self->item_size : 1));
}

static PyObject *get_address(array_object *self, void *unused)
{
    (void)unused;
    uint64_t address;
    return succeeded(shoal_view_address(self->view, &address))
               ? PyLong_FromUnsignedLongLong(address)
               : NULL;
}

static PyObject *array_repr(array_object *self)
{
    PyObject *shape = shape_to_python(&self->shape);
    PyObject *text =
        shape ? PyUnicode_FromFormat("<shoal.Array %s%S of %S>",
                                     self->count ? "counted, up to " : "", shape, self->dtype)
              : NULL;
    Py_XDECREF(shape);
    return text;
}

static PyMethodDef methods[] = {
    {"read", METHOD(read_method), WITH_KEYWORDS, "Waits, and gives the elements in NumPy."},
    {"item", METHOD(array_item), METH_NOARGS, "Waits, and gives the one element."},
    {"fill", METHOD(fill), METH_O, "Sets every element."},
    {"copy", METHOD(copy), METH_NOARGS, "A copy on the same device."},
    {"counted", METHOD(counted), METH_O, "The same memory, with its length held on the device."},
    {"reshape", METHOD(reshape), METH_VARARGS, "The same memory in another shape."},
    {"view", METHOD(view), METH_O, "The same memory as another dtype."},
    {"__array__", METHOD(to_numpy), WITH_KEYWORDS},
    {0},
};

static PyGetSetDef properties[] = {
    {"shape", (getter)get_shape},
    {"size", (getter)get_size},
    {"nbytes", (getter)get_size, .closure = "in bytes"},
    {"address", (getter)get_address, .doc = "To store where a kernel reads a buffer reference."},
    {0},
};

static PyMemberDef members[] = {
    {"dtype", T_OBJECT, offsetof(array_object, dtype), READONLY},
    {"device", T_OBJECT, offsetof(array_object, device), READONLY},
    {"count", T_OBJECT, offsetof(array_object, count), READONLY},
    {"ndim", T_INT, offsetof(array_object, shape.count), READONLY},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "A contiguous array on a device. shoal.array() and shoal.zeros() make one."},
    {Py_tp_dealloc, array_dealloc},
    {Py_tp_repr, array_repr},
    {Py_tp_iter, iterate},
    {Py_tp_richcompare, compare},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {Py_tp_members, members},
    {Py_mp_length, length},
    {Py_mp_subscript, array_subscript},
    {Py_mp_ass_subscript, array_assign},
    {Py_nb_int, to_int},
    {Py_nb_float, to_float},
    {Py_nb_bool, to_bool},
    {0},
};

PyType_Spec array_spec = {"shoal.Array", sizeof(array_object), 0, FACTORY_TYPE, slots};

static PyObject *allocate(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *sizes, *dtype, *device;
    array_shape shape;
    shoal_buffer_desc desc = {0};
    int zeroed;
    if (!PyArg_ParseTuple(args, "OOOzp", &sizes, &dtype, &device, &desc.label, &zeroed) ||
        !parse_shape(sizes, &shape))
        return NULL;
    desc.uninitialized = !zeroed;
    return (PyObject *)array_create(parse_device(device), &shape, dtype, desc);
}

static PyObject *upload(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *data, *device;
    const char *label;
    host_array host;
    if (!PyArg_ParseTuple(args, "OOz", &data, &device, &label) || !host_array_open(data, &host))
        return NULL;
    array_object *result = array_upload(parse_device(device), &host, label);
    host_array_close(&host);
    return (PyObject *)result;
}

/* Without waiting for a count. */
static PyObject *capacity(PyObject *module, PyObject *object)
{
    (void)module;
    array_object *array = as_array(object);
    return array ? PyLong_FromSsize_t(size_in_bytes(&array->shape, 1))
                 : PyObject_GetAttr(object, imported.size_name);
}

/* new(beside, dtype, shape): an output on the same side as `beside`. Without a shape it is flat,
 * with room for all of that. */
static PyObject *new_output(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    if (count != 2 && count != 3)
        return PyErr_Format(PyExc_TypeError, "new() takes an input, a dtype and perhaps a shape");
    PyObject *sizes = count == 3 ? Py_NewRef(args[2]) : capacity(module, args[0]);
    PyObject *result = NULL;
    array_shape shape;
    if (sizes && !as_array(args[0]))
        result = PyObject_CallFunctionObjArgs(imported.empty, sizes, args[1], NULL);
    else if (sizes && parse_shape(sizes, &shape))
        result = (PyObject *)array_create(as_array(args[0])->device, &shape, args[1],
                                          (shoal_buffer_desc){.uninitialized = true});
    Py_XDECREF(sizes);
    return result;
}

PyMethodDef array_functions[] = {
    {"new", METHOD(new_output), METH_FASTCALL},
    {"allocate", allocate, METH_VARARGS},
    {"upload", upload, METH_VARARGS},
    {"capacity", capacity, METH_O},
    {0},
};
