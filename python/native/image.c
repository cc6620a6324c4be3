/* Images. An object is a region of one, which is also how a kernel is given levels and layers. */
#include "binding.h"

static const shoal_image_desc *desc_of(const image_object *self)
{
    return shoal_image_get_desc(self->region.image);
}

static bool is_flat(shoal_shape kind)
{
    return kind == SHOAL_SHAPE_1D || kind == SHOAL_SHAPE_1D_ARRAY;
}

static bool is_layered(shoal_shape kind)
{
    return kind != SHOAL_SHAPE_1D && kind != SHOAL_SHAPE_2D;
}

/* The region's axes in NumPy's order: layers or depth, height, width. */
static int list_axes(shoal_shape kind, int axes[3])
{
    int count = 0;
    if (is_layered(kind))
        axes[count++] = 2;
    if (!is_flat(kind))
        axes[count++] = 1;
    axes[count++] = 0;
    return count;
}

static PyObject *texel_dtype(const image_object *self)
{
    return dtype_of_type(shoal_format_get_info(desc_of(self)->format)->stored_type);
}

static uint32_t stored_channels(const shoal_format_info *format)
{
    return format->texel_bytes / (uint32_t)shoal_type_size(format->stored_type);
}

static PyObject *get_shape(image_object *self, void *unused)
{
    (void)unused;
    int axes[3];
    array_shape shape = {list_axes(desc_of(self)->shape, axes)};
    for (int i = 0; i < shape.count; i++)
        shape.sizes[i] = self->region.size[axes[i]];
    uint32_t channels = stored_channels(shoal_format_get_info(desc_of(self)->format));
    if (channels > 1)
        shape.sizes[shape.count++] = channels;
    return shape_to_python(&shape);
}

bool image_to_view(const image_object *self, shoal_image_view *view)
{
    const shoal_region *part = &self->region;
    shoal_region all = shoal_image_level(part->image, part->level);
    bool is_3d = desc_of(self)->shape == SHOAL_SHAPE_3D;
    if (memcmp(part->size, all.size, (is_3d ? 3 : 2) * sizeof *all.size) != 0 || !part->size[2])
        return PyErr_Format(PyExc_ValueError, "a kernel takes whole levels and layers, not a crop");
    *view = (shoal_image_view){part->image, part->level, self->one_level, part->origin[2],
                               is_3d ? 0 : part->size[2]};
    return true;
}

static PyObject *part_of(image_object *self, shoal_region region, bool one_level)
{
    image_object *part = (image_object *)PyType_GenericAlloc(image_type, 0);
    if (!part)
        return NULL;
    *part = (image_object){part->ob_base, region, self->device, self->owner ? self->owner : self,
                           one_level};
    Py_INCREF((PyObject *)part->device);
    Py_INCREF((PyObject *)part->owner);
    return (PyObject *)part;
}

static PyObject *level(image_object *self, PyObject *number)
{
    shoal_scalar index;
    if (!parse_scalar(number, SHOAL_U32, &index))
        return NULL;
    if (self->owner)
        return PyErr_Format(PyExc_ValueError, "take the level first, and then a part of it");
    if (index.u32 >= desc_of(self)->levels)
        return PyErr_Format(PyExc_IndexError, "the image has %u levels", desc_of(self)->levels);
    return part_of(self, shoal_image_level(self->region.image, index.u32), true);
}

static PyObject *subscript(image_object *self, PyObject *key)
{
    int axes[3];
    shoal_region region = self->region;
    Py_ssize_t count = PyTuple_Check(key) ? PyTuple_Size(key) : 1;
    if (count > list_axes(desc_of(self)->shape, axes))
        return PyErr_Format(PyExc_IndexError, "too many indices");
    for (Py_ssize_t i = 0; key != Py_Ellipsis && i < count; i++) {
        PyObject *slice = PyTuple_Check(key) ? PyTuple_GetItem(key, i) : key;
        Py_ssize_t first, stop, step = 0;
        if (PySlice_Check(slice) && PySlice_Unpack(slice, &first, &stop, &step) < 0)
            return NULL;
        if (step != 1)
            return PyErr_Format(PyExc_IndexError, "an image takes slices with no step");
        uint32_t *size = &region.size[axes[i]];
        *size = (uint32_t)PySlice_AdjustIndices(*size, &first, &stop, step);
        region.origin[axes[i]] += (uint32_t)first;
    }
    return part_of(self, region, self->one_level);
}

/* `array` has the region's shape and dtype, and is given back unless the transfer fails. */
static PyObject *transfer(image_object *self, PyObject *array, bool reads)
{
    host_array host;
    shoal_stream *stream = self->device->stream;
    bool ok = array && host_array_open(array, &host);
    if (ok) {
        void *data = host.memory.buf;
        uint64_t size = (uint64_t)host.memory.len;
        ok = reads ? device_finish(self->device) &&
                         CALL(shoal_image_read(stream, self->region, data, size, 0))
                   : CALL(shoal_image_write(stream, self->region, data, size, 0));
        host_array_close(&host);
    }
    if (!ok)
        Py_CLEAR(array);
    return array;
}

static PyObject *read_texels(image_object *self, PyObject *args, PyObject *keywords)
{
    (void)args, (void)keywords;
    return transfer(
        self, PyObject_CallFunction(imported.empty, "NO", get_shape(self, NULL), texel_dtype(self)),
        true);
}

static bool fits(image_object *self, PyObject *other, PyObject *dtype)
{
    PyObject *ours = get_shape(self, NULL);
    PyObject *theirs = ours ? PyObject_GetAttrString(other, "shape") : NULL;
    bool same = theirs && PyObject_RichCompareBool(ours, theirs, Py_EQ) == 1 &&
                PyObject_RichCompareBool(dtype, texel_dtype(self), Py_EQ) == 1;
    if (theirs && !same)
        PyErr_Format(PyExc_ValueError, "the texels are %S of %S, not %S of %S", ours,
                     texel_dtype(self), theirs, dtype);
    Py_XDECREF(ours);
    Py_XDECREF(theirs);
    return same;
}

static bool write_texels(image_object *self, PyObject *value)
{
    shoal_stream *stream = self->device->stream;
    const array_object *array = as_array(value);
    if (array)
        return fits(self, value, array->dtype) &&
               CALL(shoal_image_from_buffer(stream, self->region, array->view, 0));
    if (Py_IS_TYPE(value, image_type))
        return fits(self, value, texel_dtype((image_object *)value)) &&
               CALL(shoal_image_copy(stream, self->region, ((image_object *)value)->region));
    PyObject *written = transfer(self,
                                 PyObject_CallMethod(imported.convert, "fitted", "ONO", value,
                                                     get_shape(self, NULL), texel_dtype(self)),
                                 false);
    Py_XDECREF(written);
    return written;
}

static int assign(image_object *self, PyObject *key, PyObject *value)
{
    if (!value)
        PyErr_SetString(PyExc_TypeError, "texels cannot be deleted");
    PyObject *part = value ? subscript(self, key) : NULL;
    bool ok = part && write_texels((image_object *)part, value);
    Py_XDECREF(part);
    return ok ? 0 : -1;
}

static PyObject *copy_to(image_object *self, PyObject *value)
{
    const array_object *array = as_array(value);
    if (!array)
        return PyErr_Format(PyExc_TypeError, "copy_to() takes a device array");
    return none_if(fits(self, value, array->dtype) &&
                   CALL(shoal_image_to_buffer(self->device->stream, array->view, self->region, 0)));
}

static void image_dealloc(image_object *self)
{
    if (!self->owner)
        shoal_image_destroy(self->region.image);
    Py_XDECREF((PyObject *)self->owner);
    Py_DECREF((PyObject *)self->device);
    free_object(self);
}

static PyObject *get_dtype(image_object *self, void *unused)
{
    (void)unused;
    return Py_NewRef(texel_dtype(self));
}

static PyObject *get_format(image_object *self, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(shoal_format_get_info(desc_of(self)->format)->name);
}

static PyObject *get_levels(image_object *self, void *unused)
{
    (void)unused;
    return PyLong_FromUnsignedLong(self->one_level ? 1 : desc_of(self)->levels);
}

static PyMethodDef methods[] = {
    {"read", METHOD(read_texels), METH_NOARGS, "Waits, and gives the texels as they are stored."},
    {"__array__", METHOD(read_texels), WITH_KEYWORDS},
    {"level", METHOD(level), METH_O, "One mip level."},
    {"copy_to", METHOD(copy_to), METH_O, "Copies the texels to a device array of their shape."},
    {0},
};

static PyGetSetDef properties[] = {
    {"shape", (getter)get_shape},
    {"dtype", (getter)get_dtype},
    {"format", (getter)get_format},
    {"levels", (getter)get_levels},
    {0},
};

static PyMemberDef members[] = {{"device", T_OBJECT, offsetof(image_object, device), READONLY},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "An image, or part of one. shoal.image() and shoal.blank_image() make one."},
    {Py_tp_dealloc, image_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {Py_tp_members, members},
    {Py_mp_subscript, subscript},
    {Py_mp_ass_subscript, assign},
    {0},
};

PyType_Spec image_spec = {"shoal.Image", sizeof(image_object), 0, FACTORY_TYPE, slots};

static bool parse_names(const char *kind, const char *format, shoal_image_desc *desc)
{
    for (desc->shape = 0; strcmp(kind, shoal_shape_name(desc->shape)) != 0;)
        if (++desc->shape == SHOAL_SHAPE_COUNT)
            return PyErr_Format(PyExc_ValueError, "'%s' is not a kind of image", kind);
    for (desc->format = 1; strcmp(format, shoal_format_get_info(desc->format)->name) != 0;)
        if (++desc->format == SHOAL_FORMAT_COUNT)
            return PyErr_Format(PyExc_ValueError, "'%s' is not an image format", format);
    return true;
}

static bool parse_size(PyObject *given, shoal_image_desc *desc)
{
    array_shape shape;
    int axes[3], count = list_axes(desc->shape, axes);
    uint32_t *sizes[] = {&desc->width, &desc->height,
                         desc->shape == SHOAL_SHAPE_3D ? &desc->depth : &desc->layers};
    if (!parse_shape(given, &shape))
        return false;
    bool ok = shape.count == count ||
              (shape.count == count + 1 &&
               shape.sizes[count] == stored_channels(shoal_format_get_info(desc->format)));
    for (int i = 0; ok && i < count; i++)
        ok = (*sizes[axes[i]] = (uint32_t)shape.sizes[i]) == shape.sizes[i] && shape.sizes[i];
    return ok ||
           PyErr_Format(PyExc_ValueError, "%R is not the shape of a %s image of %s", given,
                        shoal_shape_name(desc->shape), shoal_format_get_info(desc->format)->name);
}

static PyObject *create_image(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *shape, *given;
    const char *kind, *format;
    int levels;
    shoal_image_desc desc = {0};
    if (!PyArg_ParseTuple(args, "OssiOz", &shape, &format, &kind, &levels, &given, &desc.label) ||
        !parse_names(kind, format, &desc) || !parse_size(shape, &desc))
        return NULL;
    desc.levels = (uint32_t)levels;
    device_object *device = parse_device(given);
    image_object *self = device ? (image_object *)PyType_GenericAlloc(image_type, 0) : NULL;
    if (!self)
        return NULL;
    self->device = (device_object *)Py_NewRef((PyObject *)device);
    shoal_image *image;
    if (CALL(shoal_image_create(device->device, &desc, &image)))
        self->region = shoal_image_level(image, 0);
    else
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyMethodDef image_functions[] = {{"create_image", create_image, METH_VARARGS}, {0}};
