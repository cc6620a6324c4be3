/* The public selections and their checks. */
#include "algorithms/common/one_call.h"
#include "algorithms/select/plan.h"

static shoal_status check_views(const shoal_device *device, selection *job)
{
    bool has_values = view_given(job->values);
    if (has_values != view_given(job->out_values))
        return fail(SHOAL_ERROR_INVALID, "`values` and `out_values` go together");
    if (has_values && view_given(job->out_indices))
        return fail(SHOAL_ERROR_INVALID, "give `values` or `out_indices`, not both");
    if (!has_values && !view_given(job->out) && !view_given(job->out_count) &&
        !view_given(job->out_indices) && !view_given(job->out_lengths))
        return fail(SHOAL_ERROR_INVALID, "no output is given");

    unsigned u32 = TYPE_BIT(SHOAL_U32), masks = u32 | TYPE_BIT(SHOAL_I32) | TYPE_BIT(SHOAL_BOOL);
    unsigned output = OPERAND_WRITTEN | OPERAND_OPTIONAL;
    const operand operands[] = {
        {"`in`", &job->in, ELEMENT_TYPES},
        {"`mask`", &job->mask, masks, OPERAND_OPTIONAL},
        {"`values`", &job->values, ELEMENT_TYPES, OPERAND_OPTIONAL},
        {"`out`", &job->out, type_set(job->in.type), output | OPERAND_ROOM},
        {"`out_values`", &job->out_values, type_set(job->values.type), output | OPERAND_ROOM},
        {"`out_indices`", &job->out_indices, u32, output | OPERAND_ROOM},
        {"`out_lengths`", &job->out_lengths, u32, output | OPERAND_ROOM},
        {"`out_count`", &job->out_count, u32, output | OPERAND_ONE},
    };
    return check_operands(device, operands, COUNT_OF(operands));
}

static shoal_status check(const shoal_device *device, selection *job, bool by_runs)
{
    if (!by_runs && (job->keep != NULL) == view_given(job->mask))
        return fail(SHOAL_ERROR_INVALID, "give one of `keep` and `mask`");
    TRY(check_views(device, job));
    return job->keep ? predicate_check(device, job->keep, job->in.type) : SHOAL_OK;
}

static shoal_status call(shoal_stream *stream, const char *function, selection job, bool by_runs)
{
    TRY(stream_begin(stream));
    shoal_status status = check(stream->device, &job, by_runs);
    return algorithm_end(stream, function, status ? status : selection_run(stream, &job));
}

static selection selection_of(const shoal_select_desc *desc, bool partitions)
{
    return (selection){.in = desc->in,
                       .keep = predicate_given(&desc->keep) ? &desc->keep : NULL,
                       .mask = desc->mask,
                       .partitions = partitions,
                       .out = desc->out,
                       .out_count = desc->out_count,
                       .values = desc->values,
                       .out_values = desc->out_values,
                       .out_indices = desc->out_indices};
}

shoal_status shoal_select(shoal_stream *stream, const shoal_select_desc *desc)
{
    ALGORITHM_ENTRY(select, stream, desc);
    return call(stream, __func__, selection_of(desc, false), false);
}

shoal_status shoal_partition(shoal_stream *stream, const shoal_select_desc *desc)
{
    ALGORITHM_ENTRY(partition, stream, desc);
    return call(stream, __func__, selection_of(desc, true), false);
}

shoal_status shoal_unique(shoal_stream *stream, const shoal_unique_desc *desc)
{
    ALGORITHM_ENTRY(unique, stream, desc);
    selection job = {.in = desc->in,
                     .out = desc->out,
                     .out_count = desc->out_count,
                     .values = desc->values,
                     .out_values = desc->out_values,
                     .out_indices = desc->out_indices};
    return call(stream, __func__, job, true);
}

shoal_status shoal_run_length(shoal_stream *stream, const shoal_run_length_desc *desc)
{
    ALGORITHM_ENTRY(run_length, stream, desc);
    if (!view_given(desc->out_lengths))
        return fail(SHOAL_ERROR_INVALID, "%s: `out_lengths` is not given", __func__);
    selection job = {.in = desc->in,
                     .out = desc->out,
                     .out_count = desc->out_count,
                     .out_lengths = desc->out_lengths};
    return call(stream, __func__, job, true);
}
