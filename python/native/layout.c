/* A kernel's interface, as dtypes and records. */
#include "binding.h"

/* Gives up `dtype`. */
static PyObject *repeated(PyObject *dtype, uint64_t count)
{
    return PyObject_CallMethod(imported.convert, "repeated", "NK", dtype, count);
}

static PyObject *layout_dtype(const shoal_layout *layout, uint64_t stride);

/* NumPy has no padding between an array's elements, so that of numbers shows as more of them. */
static PyObject *numbers_dtype(const shoal_layout *layout, uint64_t stride)
{
    PyObject *scalar = Py_NewRef(dtype_of_type(layout->type));
    size_t size = shoal_type_size(layout->type);
    if (layout->columns > 1)
        return repeated(repeated(scalar, layout->stride / size),
                        layout->row_major ? layout->rows : layout->columns);
    uint64_t count = (stride ? stride : layout->size) / size;
    return count == 1 ? scalar : repeated(scalar, count);
}

static PyObject *struct_dtype(const shoal_layout *layout, uint64_t stride)
{
    PyObject *members = PyList_New(0);
    for (uint64_t i = 0; members && i < layout->length; i++) {
        const shoal_layout *member = &layout->children[i];
        append(&members,
               Py_BuildValue("sNK", member->name, layout_dtype(member, 0), member->offset));
    }
    return PyObject_CallMethod(imported.convert, "structured", "NK", members, stride);
}

/* `stride` is that of the array that it is an element of, or 0. */
static PyObject *layout_dtype(const shoal_layout *layout, uint64_t stride)
{
    if (layout->kind == SHOAL_LAYOUT_ARRAY)
        return repeated(layout_dtype(layout->children, layout->stride), layout->length);
    return layout->kind == SHOAL_LAYOUT_STRUCT ? struct_dtype(layout, stride)
                                               : numbers_dtype(layout, stride);
}

PyObject *element_dtype(const shoal_layout *layout)
{
    if (!layout)
        return Py_NewRef(Py_None);
    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(layout, &start);
    return array && start == 0 ? layout_dtype(array->children, array->stride)
                               : layout_dtype(layout, 0);
}

PyObject *bindings_to_python(const shoal_reflection *reflection)
{
    static const char *const kinds[] = {"storage", "uniform", "push",           "storage_image",
                                        "texture", "sampler", "sampled_texture"};
    static const char *const accesses[] = {"none", "read", "write", "read_write"};
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        PyObject *fields =
            Py_BuildValue("sssIIN", *binding->name ? binding->name : binding->block_name,
                          kinds[binding->kind], accesses[binding->access], binding->set,
                          binding->binding, element_dtype(binding->layout));
        append(&list, make_record("Binding", fields));
    }
    return list;
}
