/* Graphs. */
#include "binding.h"

typedef struct graph_object {
    PyObject ob_base;
    shoal_graph *graph; /* Set once, when its recording ends. */
    device_object *device;
    bool recording;
    pthread_mutex_t lock; /* A graph is for one thread at a time, and calls release the GIL. */
} graph_object;

#define CALL_LOCKED(self, call)              \
    CALL(__extension__({                     \
        pthread_mutex_lock(&(self)->lock);   \
        shoal_status locked_ = (call);       \
        pthread_mutex_unlock(&(self)->lock); \
        locked_;                             \
    }))

static PyObject *graph_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"device", NULL};
    PyObject *given = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O:Graph", names, &given))
        return NULL;
    device_object *device = parse_device(given);
    graph_object *self = device ? (graph_object *)PyType_GenericAlloc(type, 0) : NULL;
    if (self) {
        self->device = (device_object *)Py_NewRef((PyObject *)device);
        pthread_mutex_init(&self->lock, NULL);
    }
    return (PyObject *)self;
}

static void graph_dealloc(graph_object *self)
{
    if (self->recording)
        (void)shoal_graph_end(self->device->stream, NULL);
    shoal_graph_destroy(self->graph);
    pthread_mutex_destroy(&self->lock);
    Py_DECREF((PyObject *)self->device);
    free_object(self);
}

static PyObject *enter(graph_object *self, PyObject *unused)
{
    (void)unused;
    if (self->graph)
        return PyErr_Format(PyExc_RuntimeError, "the graph is recorded already");
    if (!CALL(shoal_graph_begin(self->device->stream)))
        return NULL;
    self->recording = true;
    return Py_NewRef((PyObject *)self);
}

static PyObject *leave(graph_object *self, PyObject *args)
{
    PyObject *raised, *value, *traceback;
    if (!PyArg_ParseTuple(args, "OOO", &raised, &value, &traceback))
        return NULL;
    if (!self->recording)
        return PyErr_Format(PyExc_RuntimeError, "the graph is not being recorded");
    self->recording = false;
    shoal_graph *graph = NULL;
    bool ok = CALL(shoal_graph_end(self->device->stream, raised == Py_None ? &graph : NULL));
    self->graph = graph;
    return none_if(ok);
}

static bool is_recorded(const graph_object *self)
{
    return self->graph || PyErr_Format(PyExc_RuntimeError, "the graph has not been recorded");
}

static PyObject *replay(graph_object *self, PyObject *unused)
{
    (void)unused;
    return none_if(is_recorded(self) &&
                   CALL_LOCKED(self, shoal_graph_replay(self->device->stream, self->graph)));
}

static bool set_one(graph_object *self, const char *label, PyObject *name, PyObject *value)
{
    shoal_arg named = {PyUnicode_AsUTF8AndSize(name, NULL)}, args[2];
    if (!named.name ||
        !CALL_LOCKED(self, shoal_graph_find(self->graph, label, named.name, &named.resolved)))
        return false;
    bool is_number = PyLong_Check(value) || PyFloat_Check(value);
    PyObject *dtype = element_dtype(is_number ? NULL : named.resolved.layout);
    argument_list list = {.args = args};
    bool ok = dtype && arguments_add(&list, &named, dtype, value) &&
              CALL_LOCKED(self, shoal_graph_set(self->graph, label, args[0]));
    arguments_release(&list);
    Py_XDECREF(dtype);
    return ok;
}

static PyObject *set(graph_object *self, PyObject *const *args, Py_ssize_t count, PyObject *names)
{
    const char *label = NULL;
    if (count > 1)
        return PyErr_Format(PyExc_TypeError, "set() takes a label, and values by keyword");
    bool ok = is_recorded(self) && (count == 0 || PyArg_Parse(args[0], "z:set", &label));
    for (Py_ssize_t i = 0; ok && names && i < PyTuple_Size(names); i++)
        ok = set_one(self, label, PyTuple_GetItem(names, i), args[count + i]);
    return none_if(ok);
}

static bool is_whole(const array_object *array)
{
    shoal_view all = shoal_buffer_view(array->view.buffer);
    return array->view.length * shoal_type_size(array->view.type) ==
               all.length * shoal_type_size(all.type) ||
           PyErr_Format(PyExc_ValueError, "only whole arrays can be swapped, not slices");
}

static PyObject *swap(graph_object *self, PyObject *args)
{
    array_object *a, *b;
    return none_if(
        PyArg_ParseTuple(args, "O!O!:swap", array_type, &a, array_type, &b) && is_recorded(self) &&
        is_whole(a) && is_whole(b) &&
        CALL_LOCKED(self, shoal_graph_swap(self->graph, a->view.buffer, b->view.buffer)));
}

static PyMethodDef methods[] = {
    {"__enter__", METHOD(enter), METH_NOARGS},
    {"__exit__", METHOD(leave), METH_VARARGS},
    {"replay", METHOD(replay), METH_NOARGS, "Queues the recorded calls."},
    {"set", METHOD(set), METH_FASTCALL | METH_KEYWORDS,
     "Changes kernels' values for later replays, in every dispatch or in those with a label."},
    {"swap", METHOD(swap), METH_VARARGS, "Exchanges the parts that two arrays play."},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Graph(device=None)\n--\n\n"
                "Records, and does not run, the device's calls within a `with` block."},
    {Py_tp_new, graph_new},
    {Py_tp_dealloc, graph_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec graph_spec = {"shoal.Graph", sizeof(graph_object), 0, FINAL_TYPE, slots};
