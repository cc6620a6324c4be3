/* Devices, their waits and their printf output. */
#include "binding.h"

#include <stdatomic.h>

bool a_device_was_lost;

static void keep_message(void *user, const char *kernel, const char *message)
{
    (void)kernel;
    device_object *self = user;
    size_t size = strlen(message) + 1;
    pthread_mutex_lock(&self->printed_lock);
    size_t needed = self->printed_size + size;
    char *grown = needed > self->printed_capacity ? realloc(self->printed, 2 * needed) : NULL;
    if (grown) {
        self->printed = grown;
        self->printed_capacity = 2 * needed;
    }
    if (needed <= self->printed_capacity) {
        memcpy(self->printed + self->printed_size, message, size);
        self->printed_size = needed;
        self->unprinted++;
    } else {
        self->dropped++;
    }
    pthread_mutex_unlock(&self->printed_lock);
}

static void count_dropped(void *user, const char *kernel, uint64_t count)
{
    (void)kernel;
    ((device_object *)user)->dropped += count;
}

static bool print_message(device_object *self, const char *message)
{
    size_t length = strlen(message);
    length -= length && message[length - 1] == '\n';
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)length, "replace");
    if (!text)
        return false;
    if (self->printer && self->printer != Py_None) {
        PyObject *printer = Py_NewRef(self->printer);
        Py_XDECREF(PyObject_CallFunctionObjArgs(printer, text, NULL));
        Py_DECREF(printer);
    } else {
        PySys_FormatStdout("%U\n", text);
    }
    Py_DECREF(text);
    return !PyErr_Occurred();
}

static bool deliver_messages(device_object *self)
{
    if (!self->unprinted && !self->dropped)
        return true;
    pthread_mutex_lock(&self->printed_lock);
    char *messages = self->printed;
    size_t size = self->printed_size;
    self->printed = NULL;
    self->printed_size = self->printed_capacity = 0;
    self->unprinted = 0;
    pthread_mutex_unlock(&self->printed_lock);

    bool ok = true;
    for (size_t at = 0; ok && at < size; at += strlen(messages + at) + 1)
        ok = print_message(self, messages + at);
    free(messages);
    unsigned long long dropped = atomic_exchange(&self->dropped, 0);
    return ok && (!dropped || PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                                               "%llu printf messages did not fit", dropped) == 0);
}

/* Repeats a wait that has timed out until the stream is idle, or a signal's handler raises. */
static bool keep_waiting(device_object *self, shoal_status status)
{
    shoal_ticket ticket = {0};
    while (status == SHOAL_ERROR_TIMEOUT) {
        if (PyErr_CheckSignals() < 0)
            return false;
        PyThreadState *thread = PyEval_SaveThread();
        status = ticket.stream ? SHOAL_OK : shoal_submit(self->stream, &ticket);
        if (status == SHOAL_OK)
            status = shoal_ticket_wait(ticket, WAIT_STEP_NS);
        PyEval_RestoreThread(thread);
    }
    return succeeded(status) && deliver_messages(self);
}

bool device_finish(device_object *self)
{
    return keep_waiting(self, SHOAL_ERROR_TIMEOUT);
}

/* Each try waits twice as long, so other threads that keep the stream busy cannot starve it. */
bool device_read(device_object *self, shoal_view from, void *data)
{
    shoal_status status = SHOAL_ERROR_TIMEOUT;
    for (uint64_t patience = WAIT_STEP_NS; status == SHOAL_ERROR_TIMEOUT; patience *= 2) {
        PyThreadState *thread = PyEval_SaveThread();
        status = shoal_read_within(self->stream, from, data, patience);
        PyEval_RestoreThread(thread);
        if (!keep_waiting(self, status))
            return false;
    }
    return true;
}

/* Takes over the reference to `device`. It keeps the GIL, or two threads could each wrap the
 * default device, and one of them would get the other's messages. */
static device_object *wrap_device(shoal_device *device)
{
    device_object *self = (device_object *)PyType_GenericAlloc(device_type, 0);
    if (!self) {
        shoal_device_close(device);
        return NULL;
    }
    self->device = device;
    self->stream = shoal_device_stream(device);
    pthread_mutex_init(&self->printed_lock, NULL);
    shoal_printer printer = {keep_message, count_dropped, self};
    if (!succeeded(shoal_stream_set_printer(self->stream, &printer)))
        Py_CLEAR(self);
    return self;
}

/* A default device is never released, since the library keeps it and it keeps our printer. */
static device_object *default_device(void)
{
    static device_object *current;
    if (current && !a_device_was_lost)
        return current;
    shoal_device *device;
    a_device_was_lost = false;
    if (!CALL(shoal_device_open_shared(&device)))
        return NULL;
    if (current && current->device == device)
        return current;
    device_object *opened = wrap_device(device);
    return opened ? current = opened : NULL;
}

device_object *parse_device(PyObject *object)
{
    if (!object || object == Py_None)
        return default_device();
    if (Py_IS_TYPE(object, device_type))
        return (device_object *)object;
    return (device_object *)PyErr_Format(PyExc_TypeError, "%R is not a shoal.Device", object);
}

static PyObject *device_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)type;
    static char *names[] = {"select", "hardware_only", NULL};
    shoal_device_desc desc = {0};
    int hardware_only = false;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|z$p:Device", names, &desc.select,
                                     &hardware_only))
        return NULL;
    desc.hardware_only = hardware_only;
    shoal_device *device;
    return CALL(shoal_device_open(&desc, &device)) ? (PyObject *)wrap_device(device) : NULL;
}

static void device_dealloc(device_object *self)
{
    PyThreadState *thread = PyEval_SaveThread();
    shoal_device_close(self->device);
    PyEval_RestoreThread(thread);
    pthread_mutex_destroy(&self->printed_lock);
    free(self->printed);
    Py_XDECREF(self->printer);
    free_object(self);
}

static PyObject *info_to_python(const shoal_device_info *info)
{
    PyObject *features = PyList_New(0), *limits = PyList_New(0);
    for (shoal_feature i = 0; features && i < SHOAL_FEATURE_COUNT; i++)
        if (shoal_env_has(&info->env, i))
            append(&features, PyUnicode_FromString(shoal_feature_name(i)));
    for (shoal_limit i = 0; limits && i < SHOAL_LIMIT_COUNT; i++)
        append(&limits, Py_BuildValue("sK", shoal_limit_name(i), info->env.limits[i]));
    return make_record("DeviceInfo",
                       Py_BuildValue("ssIssKNN", info->name, shoal_backend_name(info->backend),
                                     info->index, shoal_device_kind_name(info->kind), info->driver,
                                     info->memory_bytes, features, dict_of(limits)));
}

static PyObject *get_info(device_object *self, void *unused)
{
    (void)unused;
    return info_to_python(shoal_device_get_info(self->device));
}

static PyObject *device_repr(device_object *self)
{
    const shoal_device_info *info = shoal_device_get_info(self->device);
    return PyUnicode_FromFormat("<shoal.Device %s:%u, %s>", shoal_backend_name(info->backend),
                                info->index, info->name);
}

static PyObject *finish(device_object *self, PyObject *unused)
{
    (void)unused;
    return none_if(device_finish(self));
}

static PyObject *submit(device_object *self, PyObject *unused)
{
    (void)unused;
    return none_if(CALL(shoal_submit(self->stream, NULL)));
}

static PyObject *trim(device_object *self, PyObject *unused)
{
    (void)unused;
    return none_if(device_finish(self) && CALL(shoal_stream_trim(self->stream)));
}

static PyObject *memory(device_object *self, PyObject *unused)
{
    (void)unused;
    shoal_memory_usage usage = shoal_device_memory(self->device);
    return make_record("MemoryUsage", Py_BuildValue("KKKK", usage.used, usage.peak_used, usage.held,
                                                    usage.peak_held));
}

static PyMethodDef methods[] = {
    {"finish", METHOD(finish), METH_NOARGS, "Waits for all queued work."},
    {"submit", METHOD(submit), METH_NOARGS, "Starts all queued work, without waiting."},
    {"trim", METHOD(trim), METH_NOARGS, "Waits, and gives back memory kept for later calls."},
    {"memory", METHOD(memory), METH_NOARGS, "The device memory in use, in bytes."},
    {0},
};

static PyGetSetDef properties[] = {{"info", (getter)get_info}, {0}};

static PyMemberDef members[] = {
    {"printer", T_OBJECT, offsetof(device_object, printer), 0,
     "Called with each message of a kernel's printf. With None they go to sys.stdout."},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Device(select=None, *, hardware_only=False)\n--\n\n"
                "Opens a device, such as 'vulkan:1'. It stays open while anything uses it."},
    {Py_tp_new, device_new},
    {Py_tp_dealloc, device_dealloc},
    {Py_tp_repr, device_repr},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {Py_tp_members, members},
    {0},
};

PyType_Spec device_spec = {"shoal.Device", sizeof(device_object), 0, FINAL_TYPE, slots};

static PyObject *get_default(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return Py_XNewRef((PyObject *)default_device());
}

static PyObject *list_devices(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    shoal_device_list *found;
    if (!CALL(shoal_device_list_create(&found)))
        return NULL;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < found->count; i++)
        append(&list, info_to_python(&found->devices[i]));
    shoal_device_list_destroy(found);
    return list;
}

PyMethodDef device_functions[] = {
    {"default_device", get_default, METH_NOARGS, "The best device, or SHOAL_DEVICE's choice."},
    {"devices", list_devices, METH_NOARGS, "The usable devices, the best first."},
    {0},
};
