#include "algorithms/common/one_call.h"

#include "algorithms/common/order.h"
#include "runtime/host/call.h"

#include <shoal/shoal.h>

typedef union any_desc {
#define DESC_MEMBER(name, desc) shoal_##desc##_desc name;
    EACH_ALGORITHM(DESC_MEMBER)
} any_desc;

#define DEFINE_RUN(name, desc)                                                 \
    static shoal_status run_##name(shoal_stream *stream, const any_desc *copy) \
    {                                                                          \
        return shoal_##name(stream, &copy->name);                              \
    }
EACH_ALGORITHM(DEFINE_RUN)

static const struct {
    shoal_status (*run)(shoal_stream *stream, const any_desc *copy);
    size_t desc_size;
} functions[] = {
#define FUNCTION_ROW(name, desc) {run_##name, sizeof(shoal_##desc##_desc)},
    EACH_ALGORITHM(FUNCTION_ROW)};

enum { MOST_ARRAYS = 7 };

typedef struct algorithm_call {
    host_call call;
    algorithm_id id;
    any_desc desc;
    host_array arrays[MOST_ARRAYS];
} algorithm_call;

static void add(host_call *call, const char *name, shoal_view *member, array_use use)
{
    if (view_given(*member))
        call->arrays[call->array_count++] = (host_array){name, member, use};
}

#define ADD(desc, member, use) add(call, "`" #member "`", &(desc)->member, use)

/* An input, and the output that it stands for when that is left out. */
#define ADD_PAIR(desc, in, out)                                           \
    (ADD(desc, in, view_given((desc)->out) ? ARRAY_READ : ARRAY_UPDATED), \
     ADD(desc, out, ARRAY_EACH))

/* The outputs that select, partition and unique share. */
#define ADD_SELECTED(desc, use)                                                             \
    (ADD(desc, out, use), ADD(desc, out_count, ARRAY_COUNT), ADD(desc, values, ARRAY_READ), \
     ADD(desc, out_values, use), ADD(desc, out_indices, use))

/* Lists the descriptor's arrays, the one that gives the length first. Gives whether it has GLSL. */
static bool list_arrays(host_call *call, algorithm_id id, any_desc *d)
{
    switch (id) {
    case ALGORITHM_reduce:
        ADD(&d->reduce, in, ARRAY_READ);
        ADD(&d->reduce, offsets, ARRAY_READ);
        ADD(&d->reduce, out, ARRAY_UPDATED);
        return d->reduce.transform || d->reduce.combine;
    case ALGORITHM_argmin:
    case ALGORITHM_argmax:
        ADD(&d->argmin, keys, ARRAY_READ);
        ADD(&d->argmin, values, ARRAY_READ);
        ADD(&d->argmin, out_key, ARRAY_UPDATED);
        ADD(&d->argmin, out_value, ARRAY_UPDATED);
        return false;
    case ALGORITHM_scan:
        ADD_PAIR(&d->scan, in, out);
        return d->scan.transform || d->scan.combine;
    case ALGORITHM_select:
    case ALGORITHM_partition:
        ADD(&d->select, in, ARRAY_READ);
        ADD(&d->select, mask, ARRAY_READ);
        ADD_SELECTED(&d->select, id == ALGORITHM_select ? ARRAY_KEPT : ARRAY_EACH);
        return d->select.keep.expression;
    case ALGORITHM_unique:
        ADD(&d->unique, in, ARRAY_READ);
        ADD_SELECTED(&d->unique, ARRAY_KEPT);
        return false;
    case ALGORITHM_run_length:
        ADD(&d->run_length, in, ARRAY_READ);
        ADD(&d->run_length, out, ARRAY_KEPT);
        ADD(&d->run_length, out_lengths, ARRAY_KEPT);
        ADD(&d->run_length, out_count, ARRAY_COUNT);
        return false;
    case ALGORITHM_mask:
        ADD_PAIR(&d->mask, in, out);
        return d->mask.keep.expression;
    case ALGORITHM_histogram:
        ADD(&d->histogram, in, ARRAY_READ);
        ADD(&d->histogram, out, ARRAY_UPDATED);
        return false;
    case ALGORITHM_map:
        ADD_PAIR(&d->map, in, out);
        return true;
    case ALGORITHM_zip:
        ADD_PAIR(&d->zip, x, out);
        ADD(&d->zip, y, ARRAY_READ);
        return true;
    case ALGORITHM_gather:
        ADD_PAIR(&d->gather, indices, out);
        ADD(&d->gather, in, ARRAY_READ);
        return false;
    default:
        ADD_PAIR(&d->sort, keys, out_keys);
        ADD_PAIR(&d->sort, values, out_values);
        ADD(&d->sort, out_indices, ARRAY_EACH);
        ADD(&d->sort, offsets, ARRAY_READ);
        return false;
    }
}

/* Where it is not known how much of an output is written, the rest must survive the trip. */
static void settle_uses(host_call *call, bool by_segments)
{
    host_array *end = call->arrays + call->array_count;
    bool has_count = false;
    for (const host_array *array = call->arrays; array < end; array++)
        has_count |= array->use == ARRAY_COUNT;
    for (host_array *array = call->arrays; array < end; array++)
        if (array->use == ARRAY_KEPT
                ? !has_count
                : array->use == ARRAY_EACH && (by_segments || call->arrays->member->count_buffer))
            array->use = ARRAY_UPDATED;
}

static shoal_status run(host_call *call, shoal_stream *stream)
{
    const algorithm_call *self = CONTAINER_OF(call, algorithm_call, call);
    return functions[self->id].run(stream, &self->desc);
}

/* Calls are of one kind if they agree in the function, the size of an element and roughly the
 * number of arrays. */
enum { ARRAY_CLASSES = 4 };
_Static_assert(ALGORITHM_COUNT * 2 * ARRAY_CLASSES <= HOST_CALL_KINDS, "each kind has its costs");

shoal_status one_call(shoal_stream *host_stream, algorithm_id id, const void *desc)
{
    algorithm_call self;
    host_call *call = &self.call;
    *call = (host_call){self.arrays, .run = run};
    self.id = id;
    memcpy(&self.desc, desc, functions[id].desc_size);
    call->needs_driver = list_arrays(call, id, &self.desc);
    settle_uses(call, id == ALGORITHM_sort && view_given(self.desc.sort.offsets));
    bool wide = call->array_count && type_is_wide(call->arrays->member->type);
    call->kind = (2 * id + wide) * ARRAY_CLASSES + (unsigned)call->array_count % ARRAY_CLASSES;
    return host_call_run(host_stream, call);
}
