/* Checks a sort's descriptor and makes a job of it. */
#include "algorithms/common/one_call.h"
#include "algorithms/common/pass.h"
#include "algorithms/sort/job.h"
#include "runtime/task.h"

#include <shoal/sort.h>

static const unsigned VALUE_TYPES = ELEMENT_TYPES | TYPE_BIT(SHOAL_BOOL);

static uint32_t words_of(shoal_view view)
{
    return view.buffer ? (uint32_t)(shoal_type_size(view.type) / sizeof(uint32_t)) : 0;
}

static shoal_status check_payload(const shoal_sort_desc *desc)
{
    if (view_given(desc->values) + view_given(desc->out_indices) + desc->interleaved > 1)
        return fail(SHOAL_ERROR_INVALID,
                    "give at most one of `values`, `out_indices` and `interleaved`");
    if (view_given(desc->out_values) && !view_given(desc->values))
        return fail(SHOAL_ERROR_INVALID, "`out_values` is given without `values`");
    return SHOAL_OK;
}

static shoal_status check_views(const shoal_device *device, const shoal_sort_desc *desc,
                                sort_job *job)
{
    enum { OUTPUT = OPERAND_WRITTEN | OPERAND_ROOM | OPERAND_OPTIONAL };
    bool keys_move = view_given(desc->out_keys), values_move = view_given(desc->out_values);
    shoal_view indices = desc->out_indices;
    job->in = (sort_arrays){desc->keys, desc->values};
    job->out.keys = keys_move ? desc->out_keys : desc->keys;
    job->out.values = values_move ? desc->out_values : desc->values;
    job->offsets = desc->offsets;
    const operand operands[] = {
        {"`keys`", &job->in.keys, ELEMENT_TYPES},
        {"`values`", &job->in.values, VALUE_TYPES, OPERAND_OPTIONAL},
        {"`offsets`", &job->offsets, TYPE_BIT(SHOAL_U32), OPERAND_OPTIONAL | OPERAND_OWN_LENGTH},
        {keys_move ? "`out_keys`" : "`keys`", &job->out.keys, type_set(desc->keys.type),
         OUTPUT | OPERAND_IN_PLACE},
        {values_move ? "`out_values`" : "`values`", &job->out.values, type_set(desc->values.type),
         OUTPUT | OPERAND_IN_PLACE},
        {"`out_indices`", &indices, TYPE_BIT(SHOAL_U32), OUTPUT},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    if (job->in.values.buffer && (views_overlap(job->out.keys, job->in.values) ||
                                  views_overlap(job->out.values, job->in.keys)))
        return fail(SHOAL_ERROR_INVALID, "the keys and the values overlap; an output may replace "
                                         "only its own input");
    if (indices.buffer)
        job->out.values = indices;
    return SHOAL_OK;
}

static shoal_status check_pairs(shoal_view view, const char *name)
{
    uint64_t pair_size = 2 * shoal_type_size(view.type);
    if (view.length % 2)
        return fail(SHOAL_ERROR_INVALID,
                    "%s has %" PRIu64 " elements, but interleaved pairs need an even number", name,
                    view.length);
    if (view.offset % pair_size)
        return fail(SHOAL_ERROR_INVALID,
                    "%s starts at byte %" PRIu64 ", but interleaved pairs start at a multiple of "
                    "%" PRIu64,
                    name, view.offset, pair_size);
    return SHOAL_OK;
}

static shoal_status check_bit_range(const shoal_sort_desc *desc, sort_job *job)
{
    shoal_type type = desc->keys.type;
    uint32_t width = 32 * job->key_words;
    if (desc->first_bit >= width || desc->bit_count > width - desc->first_bit)
        return fail(SHOAL_ERROR_RANGE,
                    "`first_bit` %" PRIu32 " and `bit_count` %" PRIu32 " pass the %" PRIu32
                    " bits of %s",
                    desc->first_bit, desc->bit_count, width, shoal_type_name(type));
    job->first_bit = desc->first_bit;
    job->bit_count = desc->bit_count ? desc->bit_count : width - desc->first_bit;
    if (job->bit_count < width && type != SHOAL_U32 && type != SHOAL_U64)
        return fail(SHOAL_ERROR_INVALID, "a bit range needs keys of u32 or u64, not %s",
                    shoal_type_name(type));
    return SHOAL_OK;
}

static shoal_status check_sort(const shoal_device *device, const shoal_sort_desc *desc,
                               sort_job *job)
{
    *job = (sort_job){.descending = desc->descending};
    TRY(check_payload(desc));
    TRY(check_views(device, desc, job));
    job->items = job->in.keys;
    job->item_words = job->key_words = words_of(job->in.keys);
    job->value_words = words_of(job->out.values);
    if (desc->interleaved) {
        TRY(check_pairs(job->in.keys, "`keys`"));
        TRY(check_pairs(job->out.keys, "`out_keys`"));
        job->items.length /= 2;
        job->item_words *= 2;
    }
    return check_bit_range(desc, job);
}

shoal_status shoal_sort(shoal_stream *stream, const shoal_sort_desc *desc)
{
    ALGORITHM_ENTRY(sort, stream, desc);
    TRY(stream_begin(stream));
    sort_job job;
    shoal_status status = check_sort(stream->device, desc, &job);
    if (status == SHOAL_OK)
        status =
            (device_takes_tasks(stream->device) ? sort_natively : sort_on_device)(stream, &job);
    return algorithm_end(stream, __func__, status);
}
