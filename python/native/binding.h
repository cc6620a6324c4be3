/* What the parts of the extension share.
 *
 * A function that returns bool or a pointer has set an exception if that is false or NULL. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <structmember.h>

#include <shoal/shoal.h>

#include <pthread.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define WITH_KEYWORDS (METH_VARARGS | METH_KEYWORDS)
#define FINAL_TYPE (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE)
#define FACTORY_TYPE (FINAL_TYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION)

/* Makes a call that gives a status without the GIL, and tells whether it succeeded. */
#define CALL(call)                                    \
    __extension__({                                   \
        PyThreadState *thread_ = PyEval_SaveThread(); \
        shoal_status status_ = (call);                \
        PyEval_RestoreThread(thread_);                \
        succeeded(status_);                           \
    })

/* How long a wait runs between looks at pending signals. */
#define WAIT_STEP_NS 50000000

/* module.c */

typedef struct imports {
    PyObject *ndarray, *generic, *dtype, *empty; /* From numpy. */
    PyObject *exception_for, *plain, *exact;     /* From the package's Python part. */
    PyObject *records, *convert;                 /* Modules of that part. */
    PyObject *dtype_name, *size_name;
} imports;

extern imports imported;
extern PyTypeObject *device_type, *array_type, *kernel_type, *graph_type, *image_type;

bool succeeded(shoal_status status);

/* Raises the exception for a status, and gives NULL. It gives up the other two arguments. */
void *raise_status(shoal_status status, PyObject *message, PyObject *diagnostics);

PyObject *diagnostics_to_python(const shoal_diagnostic *diagnostics, size_t count);
void free_object(void *object);

/* Appends a new reference, or NULL, and gives it up. On failure `*list` is cleared. */
void append(PyObject **list, PyObject *item);

/* These two give up their argument, which may be NULL. A record is a class of shoal._records. */
PyObject *make_record(const char *name, PyObject *fields);
PyObject *dict_of(PyObject *pairs);

static inline PyObject *none_if(bool ok)
{
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* numbers.c */

enum { MAX_DIMENSIONS = 8 };

typedef struct array_shape {
    int count;
    Py_ssize_t sizes[MAX_DIMENSIONS];
} array_shape;

bool numbers_init(void);
PyObject *dtype_of_type(shoal_type type); /* Borrowed. */

/* Gives the dtype that `like` names, with the type and size of its elements. One that has no
 * counterpart, such as a structured one, is SHOAL_BYTES. */
PyObject *parse_dtype(PyObject *like, shoal_type *type, Py_ssize_t *item_size);
bool parse_shape(PyObject *object, array_shape *shape);
PyObject *shape_to_python(const array_shape *shape);

/* A number in the given type, or an error if that would change more than a float's rounding. */
bool parse_scalar(PyObject *number, shoal_type type, shoal_scalar *scalar);

/* A NumPy scalar keeps its type. A Python number takes `beside` if that can hold it. */
bool parse_loose_scalar(PyObject *number, shoal_type beside, shoal_scalar *scalar);

/* Anything that NumPy takes, as a contiguous, aligned array in the machine's byte order. */
typedef struct host_array {
    PyObject *array;
    PyObject *dtype;
    shoal_type type;
    Py_buffer memory;
} host_array;

bool host_array_open(PyObject *object, host_array *host);
void host_array_close(host_array *host);

/* The same for an array that is written to, so that a copy will not do. */
bool host_array_open_output(PyObject *object, host_array *host);

/* device.c */

typedef struct device_object {
    PyObject ob_base;
    shoal_device *device;
    shoal_stream *stream;
    PyObject *printer;

    /* The library prints while it holds locks, when taking the GIL could deadlock. So messages
     * gather here, each ended by a null character, until a wait hands them on. */
    pthread_mutex_t printed_lock;
    char *printed;
    size_t printed_size, printed_capacity;
    _Atomic uint64_t unprinted, dropped;
} device_object;

extern PyType_Spec device_spec;
extern PyMethodDef device_functions[];
extern bool a_device_was_lost;

/* Borrowed. NULL and None mean the default device. */
device_object *parse_device(PyObject *object);
bool device_finish(device_object *self);
bool device_read(device_object *self, shoal_view from, void *data);

/* array.c */

typedef struct array_object {
    PyObject ob_base;
    shoal_view view;
    device_object *device;
    PyObject *dtype;
    Py_ssize_t item_size;
    array_shape shape;
    struct array_object *owner; /* The array that owns the buffer, or NULL if this one does. */
    struct array_object *count;
} array_object;

extern PyType_Spec array_spec;
extern PyMethodDef array_functions[];

static inline array_object *as_array(PyObject *object)
{
    return Py_IS_TYPE(object, array_type) ? (array_object *)object : NULL;
}

array_object *array_upload(device_object *device, const host_array *host, const char *label);

/* Another array over the same buffer, for the caller to adjust. */
array_object *array_alias(array_object *self);

/* The array without its count, cut to the live elements. That waits if it has a count. */
array_object *array_live(array_object *self);

/* elements.c: indexing, reading and writing arrays. */

PyObject *array_read(array_object *self, PyObject *out);
PyObject *array_item(array_object *self, PyObject *unused);
PyObject *array_subscript(array_object *self, PyObject *key);
bool array_write(array_object *self, PyObject *value);
int array_assign(array_object *self, PyObject *key, PyObject *value);

/* layout.c */

/* The dtype of one element of a runtime array, or else of the whole layout. None for NULL. */
PyObject *element_dtype(const shoal_layout *layout);
PyObject *bindings_to_python(const shoal_reflection *reflection);

/* arguments.c */

/* Arguments for one call, with what they point into. */
typedef struct argument_list {
    device_object *device;
    shoal_arg *args; /* Room for two for each value that is added. */
    size_t count;
    PyObject *kept;    /* A list, or NULL. */
    PyObject *written; /* A list of (device array, NumPy array) to read back, or NULL. */
} argument_list;

/* `named` has its name and `resolved` set, and `dtype` is its element_dtype(), or None. */
bool arguments_add(argument_list *list, const shoal_arg *named, PyObject *dtype, PyObject *value);
bool arguments_read_back(argument_list *list);
void arguments_release(argument_list *list);

/* kernel.c and launch.c */

typedef struct kernel_object {
    PyObject ob_base;
    shoal_kernel *kernel;
    device_object *device;
    PyObject *parameters; /* By name: (a resolved shoal_arg, its dtype, the name), or an option. */
} kernel_object;

extern PyType_Spec kernel_spec;

/* Borrowed. */
PyObject *kernel_parameter(kernel_object *self, PyObject *name);
PyObject *kernel_call(kernel_object *self, PyObject *positional, PyObject *keywords);

/* image.c */

typedef struct image_object {
    PyObject ob_base;
    shoal_region region;
    device_object *device;
    struct image_object *owner;
    bool one_level; /* Otherwise a texture has all of them. */
} image_object;

extern PyType_Spec image_spec;
extern PyMethodDef image_functions[];

bool image_to_view(const image_object *self, shoal_image_view *view);

/* graph.c, profiler.c and algorithms.c */

extern PyType_Spec graph_spec;
extern PyMethodDef profiler_functions[];

bool algorithms_init(PyObject *module);

#endif
