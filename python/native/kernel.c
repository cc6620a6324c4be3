/* Compiling kernels. */
#include "binding.h"

/* A descriptor, and the objects that it points into. */
typedef struct request {
    shoal_kernel_desc desc;
    PyObject *kept;
} request;

/* Gives up `object`, which may be NULL, but keeps it for as long as the request. */
static PyObject *hold(request *r, PyObject *object)
{
    bool ok = object && PyList_Append(r->kept, object) == 0;
    Py_XDECREF(object);
    return ok ? object : NULL;
}

static bool parse_path(request *r, PyObject *object, const char **path)
{
    PyObject *bytes;
    return PyUnicode_FSConverter(object, &bytes) && hold(r, bytes) &&
           (*path = PyBytes_AsString(bytes));
}

static PyObject *list_of_folders(PyObject *given)
{
    if (PyUnicode_Check(given))
        return PyErr_Format(PyExc_TypeError, "`include_paths` takes a list of folders, not a str");
    return PySequence_List(given);
}

static bool parse_include_path(request *r, PyObject *item, void *entry)
{
    return parse_path(r, item, entry);
}

static bool parse_snippet(request *r, PyObject *item, void *entry)
{
    (void)r;
    shoal_snippet *snippet = entry;
    return PyArg_ParseTuple(item, "ss:snippets", &snippet->name, &snippet->text);
}

static bool parse_define(request *r, PyObject *item, void *entry)
{
    shoal_define *define = entry;
    PyObject *value;
    if (!PyArg_ParseTuple(item, "sO:defines", &define->name, &value))
        return false;
    if (PyBool_Check(value))
        return (define->value = value == Py_True ? "1" : "0");
    return value == Py_None || ((value = hold(r, PyObject_Str(value))) &&
                                PyArg_Parse(value, "s:defines", &define->value));
}

static bool parse_constant(request *r, PyObject *item, void *entry)
{
    (void)r;
    shoal_constant *constant = entry;
    PyObject *key, *value;
    shoal_scalar id = {0};
    bool ok = PyArg_ParseTuple(item, "OO:constants", &key, &value) &&
              (PyLong_Check(key) ? parse_scalar(key, SHOAL_U32, &id)
                                 : PyArg_Parse(key, "s:constants", &constant->name));
    constant->id = id.u32;
    return ok && parse_loose_scalar(value, SHOAL_I32, &constant->value);
}

/* Makes an array of descriptors from a list, which is given up. */
static const void *parse_list(request *r, PyObject *list, size_t entry_size, size_t *count,
                              bool (*parse)(request *, PyObject *, void *))
{
    if (!hold(r, list))
        return NULL;
    *count = (size_t)PyList_Size(list);
    PyObject *bytes = hold(r, PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(*count * entry_size)));
    char *entries = bytes ? memset(PyBytes_AsString(bytes), 0, *count * entry_size) : NULL;
    for (size_t i = 0; entries && i < *count; i++)
        if (!parse(r, PyList_GetItem(list, (Py_ssize_t)i), entries + i * entry_size))
            return NULL;
    return entries;
}

#define PARSE_LIST(r, given, to_list, name)                                        \
    ((given) == Py_None ||                                                         \
     ((r)->desc.name##s = parse_list(r, to_list(given), sizeof *(r)->desc.name##s, \
                                     &(r)->desc.name##_count, parse_##name)))

static bool parse_source(request *r, PyObject *source)
{
    if (!PyUnicode_Check(source) && !PyBytes_Check(source))
        return source == Py_None || parse_path(r, source, &r->desc.path);
    Py_ssize_t size;
    bool ok = PyArg_Parse(source, "s#", &r->desc.source, &size);
    r->desc.source_size = ok ? (size_t)size : 0;
    return ok;
}

static bool parse_language(const char *name, shoal_language *language)
{
    static const char *const names[] = {"auto", "glsl", "wgsl", "spirv"};
    for (*language = 0; *language < COUNT_OF(names); ++*language)
        if (strcmp(name, names[*language]) == 0)
            return true;
    return PyErr_Format(PyExc_ValueError, "the language '%s' is not glsl, wgsl or spirv", name);
}

static device_object *parse_request(request *r, PyObject *args, PyObject *keywords)
{
    static char *names[] = {
        "source",      "path",       "device",        "label",    "language",
        "entry_point", "defines",    "constants",     "snippets", "include_paths",
        "unchecked",   "narrow_f64", "subgroup_size", NULL};
    PyObject *source = Py_None, *path = Py_None, *device = Py_None, *defines = Py_None,
             *constants = Py_None, *snippets = Py_None, *folders = Py_None;
    const char *language = "auto";
    int unchecked = false, narrow_f64 = false, subgroup_size = 0;
    shoal_kernel_desc *desc = &r->desc;
    bool ok = PyArg_ParseTupleAndKeywords(args, keywords, "|O$OOzszOOOOppi:Kernel", names, &source,
                                          &path, &device, &desc->label, &language,
                                          &desc->entry_point, &defines, &constants, &snippets,
                                          &folders, &unchecked, &narrow_f64, &subgroup_size) &&
              parse_source(r, source) && (path == Py_None || parse_path(r, path, &desc->path)) &&
              parse_language(language, &desc->language) &&
              PARSE_LIST(r, defines, PyMapping_Items, define) &&
              PARSE_LIST(r, constants, PyMapping_Items, constant) &&
              PARSE_LIST(r, snippets, PyMapping_Items, snippet) &&
              PARSE_LIST(r, folders, list_of_folders, include_path);
    desc->unchecked = unchecked;
    desc->narrow_f64 = narrow_f64;
    desc->subgroup_size = (uint32_t)subgroup_size;
    return ok ? parse_device(device) : NULL;
}

static PyObject *kernel_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    request r = {.kept = PyList_New(0)};
    device_object *device = r.kept ? parse_request(&r, args, keywords) : NULL;
    kernel_object *self = device ? (kernel_object *)PyType_GenericAlloc(type, 0) : NULL;
    if (self) {
        self->device = (device_object *)Py_NewRef((PyObject *)device);
        if (!(self->parameters = PyDict_New()) ||
            !CALL(shoal_kernel_create(device->device, &r.desc, &self->kernel)))
            Py_CLEAR(self);
    }
    Py_XDECREF(r.kept);
    return (PyObject *)self;
}

static void kernel_dealloc(kernel_object *self)
{
    shoal_kernel_release(self->kernel);
    Py_XDECREF(self->parameters);
    Py_XDECREF((PyObject *)self->device);
    free_object(self);
}

static PyObject *dtype(kernel_object *self, PyObject *name)
{
    PyObject *parameter = kernel_parameter(self, name);
    if (!parameter)
        return NULL;
    if (PyLong_Check(parameter) || PyTuple_GetItem(parameter, 1) == Py_None)
        return PyErr_Format(PyExc_ValueError, "%R is not data of this kernel", name);
    return Py_NewRef(PyTuple_GetItem(parameter, 1));
}

static PyObject *get_group_size(kernel_object *self, void *unused)
{
    (void)unused;
    const uint32_t *size = shoal_kernel_reflection(self->kernel)->group_size;
    return Py_BuildValue("III", size[0], size[1], size[2]);
}

static PyObject *get_bindings(kernel_object *self, void *unused)
{
    (void)unused;
    return bindings_to_python(shoal_kernel_reflection(self->kernel));
}

static PyObject *get_warnings(kernel_object *self, void *unused)
{
    (void)unused;
    size_t count;
    const shoal_diagnostic *found =
        shoal_module_warnings(shoal_kernel_module(self->kernel), &count);
    return diagnostics_to_python(found, count);
}

static PyObject *kernel_repr(kernel_object *self)
{
    return PyUnicode_FromFormat("<shoal.Kernel '%s'>",
                                shoal_module_label(shoal_kernel_module(self->kernel)));
}

static PyMethodDef methods[] = {
    {"dtype", METHOD(dtype), METH_O, "The layout of a parameter, or of an element of its array."},
    {0},
};

static PyGetSetDef properties[] = {
    {"group_size", (getter)get_group_size},
    {"bindings", (getter)get_bindings},
    {"warnings", (getter)get_warnings},
    {0},
};

static PyMemberDef members[] = {{"device", T_OBJECT, offsetof(kernel_object, device), READONLY},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Compiles WGSL or GLSL text, SPIR-V bytes, or the file at `path`.\n\n"
                "Calling it queues a dispatch: kernel(threads, name=value, ...)."},
    {Py_tp_new, kernel_new},
    {Py_tp_dealloc, kernel_dealloc},
    {Py_tp_call, kernel_call},
    {Py_tp_repr, kernel_repr},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {Py_tp_members, members},
    {0},
};

PyType_Spec kernel_spec = {"shoal.Kernel", sizeof(kernel_object), 0, FINAL_TYPE, slots};
