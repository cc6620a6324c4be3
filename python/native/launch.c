/* Calling a kernel. */
#include "binding.h"

enum { USUAL_ARGUMENTS = 16 };

typedef struct call {
    shoal_launch launch;
    argument_list arguments;
    PyObject *uses; /* A tuple, which keeps its arrays alive without the GIL. */
    int grids;
} call;

static bool parse_sizes(call *state, PyObject *value, uint64_t sizes[3])
{
    array_shape shape;
    if (!parse_shape(value, &shape))
        return false;
    if (shape.count < 1 || shape.count > 3)
        return PyErr_Format(PyExc_ValueError, "a grid has one to three sizes, not %R", value);
    for (int i = 0; i < shape.count; i++)
        sizes[i] = (uint64_t)shape.sizes[i];
    state->launch.dimensions = (uint32_t)shape.count;
    return true;
}

static bool set_threads(call *state, PyObject *value)
{
    const array_object *array = as_array(value);
    state->grids++;
    if (!array)
        return parse_sizes(state, value, state->launch.threads);
    if (array->shape.count != 1)
        return PyErr_Format(PyExc_ValueError, "only a flat array can give the number of threads");
    if (array->count)
        state->launch.over = array->view;
    else
        state->launch.threads[0] = (uint64_t)array->shape.sizes[0];
    return true;
}

static bool set_groups(call *state, PyObject *value)
{
    state->grids++;
    if (!as_array(value))
        return parse_sizes(state, value, state->launch.groups);
    state->launch.indirect = as_array(value)->view;
    return true;
}

static bool set_label(call *state, PyObject *value)
{
    return value == Py_None || (state->launch.label = PyUnicode_AsUTF8AndSize(value, NULL));
}

static bool set_uses(call *state, PyObject *value)
{
    if (!(state->uses = PySequence_Tuple(value)))
        return false;
    size_t count = (size_t)PyTuple_Size(state->uses);
    shoal_view *views = PyMem_Calloc(count + 1, sizeof *views);
    if (!(state->launch.uses = views))
        return PyErr_NoMemory();
    for (size_t i = 0; i < count; i++) {
        const array_object *array = as_array(PyTuple_GetItem(state->uses, (Py_ssize_t)i));
        if (!array)
            return PyErr_Format(PyExc_TypeError, "`uses` takes device arrays");
        views[state->launch.use_count++] = array->view;
    }
    return true;
}

static const struct {
    const char *name;
    bool (*set)(call *, PyObject *);
} options[] = {
    {"threads", set_threads}, {"groups", set_groups}, {"label", set_label}, {"uses", set_uses}};

/* The kernel's own names come first, so that none of them is out of reach. */
static PyObject *look_up(kernel_object *self, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    if (!text)
        return NULL;
    shoal_arg arg = {text};
    shoal_status status = shoal_kernel_resolve(self->kernel, &arg, 1);
    for (size_t i = 0; status != SHOAL_OK && i < COUNT_OF(options); i++)
        if (strcmp(text, options[i].name) == 0)
            return PyLong_FromSize_t(i);
    if (!succeeded(status))
        return NULL;
    return Py_BuildValue("y#NO", &arg, (Py_ssize_t)sizeof arg, element_dtype(arg.resolved.layout),
                         name);
}

PyObject *kernel_parameter(kernel_object *self, PyObject *name)
{
    PyObject *found = PyDict_GetItemWithError(self->parameters, name);
    if (found || PyErr_Occurred() || !(found = look_up(self, name)))
        return found;

    /* An entry is never replaced, as another thread may be using it. */
    bool ok = PyDict_GetItemWithError(self->parameters, name) ||
              PyDict_SetItem(self->parameters, name, found) == 0;
    Py_DECREF(found);
    return ok ? PyDict_GetItemWithError(self->parameters, name) : NULL;
}

static bool take_keywords(kernel_object *self, call *state, PyObject *keywords)
{
    PyObject *name, *value;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &value);) {
        PyObject *parameter = kernel_parameter(self, name);
        if (!parameter)
            return false;
        if (PyLong_CheckExact(parameter)) {
            if (!options[PyLong_AsLong(parameter)].set(state, value))
                return false;
            continue;
        }
        shoal_arg named;
        memcpy(&named, PyBytes_AsString(PyTuple_GetItem(parameter, 0)), sizeof named);
        if (!arguments_add(&state->arguments, &named, PyTuple_GetItem(parameter, 1), value))
            return false;
    }
    return true;
}

static bool dispatch(kernel_object *self, call *state, PyObject *positional, PyObject *keywords)
{
    Py_ssize_t given = PyTuple_Size(positional);
    if ((given == 1 && !set_threads(state, PyTuple_GetItem(positional, 0))) ||
        !take_keywords(self, state, keywords))
        return false;
    if (given > 1 || state->grids != 1)
        return PyErr_Format(PyExc_TypeError, "a kernel takes either its threads or `groups`, and "
                                             "all else by keyword");
    state->launch.args = state->arguments.args;
    state->launch.arg_count = state->arguments.count;
    return CALL(shoal_dispatch(self->device->stream, self->kernel, &state->launch)) &&
           arguments_read_back(&state->arguments);
}

PyObject *kernel_call(kernel_object *self, PyObject *positional, PyObject *keywords)
{
    shoal_arg usual[2 * USUAL_ARGUMENTS];
    size_t count = keywords ? (size_t)PyDict_Size(keywords) : 0;
    shoal_arg *args = count <= USUAL_ARGUMENTS ? usual : PyMem_Calloc(2 * count, sizeof *args);
    if (!args)
        return PyErr_NoMemory();

    /* The dictionary can be the caller's own, which another thread may change. */
    PyObject *held =
        keywords && Py_REFCNT(keywords) > 1 ? PyDict_Copy(keywords) : Py_XNewRef(keywords);
    call state = {.arguments = {self->device, args}};
    bool ok = (held || !keywords) && dispatch(self, &state, positional, held);
    arguments_release(&state.arguments);
    Py_XDECREF(held);
    Py_XDECREF(state.uses);
    PyMem_Free((void *)state.launch.uses);
    if (args != usual)
        PyMem_Free(args);
    return none_if(ok);
}
