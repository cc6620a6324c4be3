/* The calls behind shoal.Profile and shoal.scope. */
#include "binding.h"

static PyObject *profiler_start(PyObject *module, PyObject *given)
{
    (void)module;
    device_object *device = parse_device(given);
    return none_if(device && CALL(shoal_profiler_reset(device->stream)) &&
                   CALL(shoal_profiler_start(device->stream)));
}

static PyObject *profiler_stop(PyObject *module, PyObject *given)
{
    (void)module;
    device_object *device = parse_device(given);
    return none_if(device && CALL(shoal_profiler_stop(device->stream)));
}

/* With a name it begins a scope, and with None it ends one. */
static PyObject *scope(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *given;
    const char *name;
    device_object *device =
        PyArg_ParseTuple(args, "Oz", &given, &name) ? parse_device(given) : NULL;
    return none_if(device && CALL(name ? shoal_scope_begin(device->stream, name)
                                       : shoal_scope_end(device->stream)));
}

static PyObject *timings(PyObject *module, PyObject *given)
{
    (void)module;
    device_object *device = parse_device(given);
    shoal_profile *profile;
    if (!device || !CALL(shoal_profiler_collect(device->stream, &profile)))
        return NULL;
    PyObject *pairs = PyList_New(0);
    for (size_t i = 0; pairs && i < profile->count; i++) {
        const shoal_timing *t = &profile->timings[i];
        PyObject *fields = Py_BuildValue("KKKKKK", t->samples, t->last_ns, t->mean_ns, t->median_ns,
                                         t->min_ns, t->max_ns);
        append(&pairs, Py_BuildValue("sN", t->name, make_record("Timing", fields)));
    }
    PyObject *result = Py_BuildValue("Ns", dict_of(pairs), profile->table);
    shoal_profile_destroy(profile);
    return result;
}

static PyObject *trace(PyObject *module, PyObject *given)
{
    (void)module;
    device_object *device = parse_device(given);
    char *text;
    size_t size;
    FILE *file = device ? open_memstream(&text, &size) : NULL;
    if (!file)
        return device ? PyErr_NoMemory() : NULL;
    bool ok = CALL(shoal_profiler_write_trace(device->stream, file));
    if (fclose(file) != 0 && ok)
        ok = PyErr_NoMemory();
    PyObject *bytes = ok ? PyBytes_FromStringAndSize(text, (Py_ssize_t)size) : NULL;
    free(text);
    return bytes;
}

PyMethodDef profiler_functions[] = {
    {"profiler_start", profiler_start, METH_O},
    {"profiler_stop", profiler_stop, METH_O},
    {"scope", scope, METH_VARARGS},
    {"timings", timings, METH_O},
    {"trace", trace, METH_O},
    {0},
};
