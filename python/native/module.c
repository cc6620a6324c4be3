/* The module shoal._native, and errors. */
#include "binding.h"

imports imported;
PyTypeObject *device_type, *array_type, *kernel_type, *graph_type, *image_type;

void append(PyObject **list, PyObject *item)
{
    if (!item || (*list && PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

PyObject *make_record(const char *name, PyObject *fields)
{
    return PyObject_CallMethod(imported.records, name, "N", fields);
}

PyObject *dict_of(PyObject *pairs)
{
    return PyObject_CallFunction((PyObject *)&PyDict_Type, "(N)", pairs);
}

void free_object(void *object)
{
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    PyObject_Free(object);
    Py_DECREF((PyObject *)type);
}

/* A message may quote a path or a line of source, which need not be UTF-8. */
static PyObject *message_to_python(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

PyObject *diagnostics_to_python(const shoal_diagnostic *diagnostics, size_t count)
{
    static const char *const severities[] = {"error", "warning", "note"};
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        const shoal_diagnostic *next = &diagnostics[i];
        append(&list, make_record("Diagnostic",
                                  Py_BuildValue("sNIINN", severities[next->severity],
                                                message_to_python(next->file), next->line,
                                                next->column, message_to_python(next->message),
                                                message_to_python(next->formatted))));
    }
    return list;
}

void *raise_status(shoal_status status, PyObject *message, PyObject *diagnostics)
{
    PyObject *exception =
        PyObject_CallFunction(imported.exception_for, "iNN", status, message, diagnostics);
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

bool succeeded(shoal_status status)
{
    if (status == SHOAL_OK)
        return true;
    a_device_was_lost |= status == SHOAL_ERROR_DEVICE_LOST;

    /* A collection could destroy an object, and that call would end the messages' life. */
    int collecting = PyGC_Disable();
    size_t count;
    const shoal_diagnostic *found = shoal_last_diagnostics(&count);
    PyObject *message = message_to_python(shoal_last_error());
    PyObject *diagnostics = message ? diagnostics_to_python(found, count) : NULL;
    if (collecting)
        PyGC_Enable();
    return raise_status(status, message, diagnostics);
}

static bool import_all(void)
{
    const struct {
        PyObject **object;
        const char *module, *name;
    } wanted[] = {
        {&imported.ndarray, "numpy", "ndarray"},
        {&imported.generic, "numpy", "generic"},
        {&imported.dtype, "numpy", "dtype"},
        {&imported.empty, "numpy", "empty"},
        {&imported.plain, "shoal._convert", "plain"},
        {&imported.exact, "shoal._convert", "exact"},
        {&imported.exception_for, "shoal._errors", "exception_for"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        PyObject *module = PyImport_ImportModule(wanted[i].module);
        *wanted[i].object = module ? PyObject_GetAttrString(module, wanted[i].name) : NULL;
        Py_XDECREF(module);
        if (!*wanted[i].object)
            return false;
    }
    return (imported.convert = PyImport_ImportModule("shoal._convert")) &&
           (imported.records = PyImport_ImportModule("shoal._records")) &&
           (imported.size_name = PyUnicode_InternFromString("size")) &&
           (imported.dtype_name = PyUnicode_InternFromString("dtype"));
}

static bool add_members(PyObject *module)
{
    const struct {
        PyTypeObject **type;
        PyType_Spec *spec;
    } types[] = {{&device_type, &device_spec},
                 {&array_type, &array_spec},
                 {&kernel_type, &kernel_spec},
                 {&graph_type, &graph_spec},
                 {&image_type, &image_spec}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *types[i].type = (PyTypeObject *)PyType_FromSpec(types[i].spec);
        if (!*types[i].type || PyModule_AddType(module, *types[i].type) < 0)
            return false;
    }
    PyMethodDef *tables[] = {device_functions, array_functions, image_functions,
                             profiler_functions};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return false;
    return algorithms_init(module) &&
           PyModule_AddStringConstant(module, "version", shoal_version()) == 0;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "shoal._native", .m_size = -1};
    PyObject *module = import_all() && numbers_init() ? PyModule_Create(&definition) : NULL;
    if (module && !add_members(module))
        Py_CLEAR(module);
    return module;
}
