/* The public reductions: their checks, and handing results to the host. */
#include "algorithms/common/one_call.h"
#include "algorithms/reduce/plan.h"

#include <shoal/reduce.h>

/* Memory that a kernel writes its results straight into. It is held past the end of the batch. */
enum { RESULT_BYTES = 8 };

static shoal_status run_to_host(shoal_stream *stream, reduction *job, const shoal_type *types,
                                size_t count, allocation **memory)
{
    TRY(stream_check_live(stream, "give a `result` to the host, in place of a view,"));
    allocation *piece;
    shoal_view bytes;
    TRY(stream_temporary(stream, ZONE_HOST, count * RESULT_BYTES, &piece));
    TRY(stream_view_of(stream, piece, count * RESULT_BYTES, &bytes));
    for (size_t i = 0; i < count; i++)
        job->outputs[i] = (shoal_view){bytes.buffer, i * RESULT_BYTES, 1, types[i]};
    TRY(reduce_whole(stream, job));
    *memory = allocation_retain(piece);
    return SHOAL_OK;
}

/* Closes the bracket. If there is `memory`, waits for it and hands over the results. */
static shoal_status finish(shoal_stream *stream, const char *function, shoal_status status,
                           const reduction *job, allocation *memory, shoal_scalar *const results[2])
{
    status = algorithm_end(stream, function, status);
    if (!memory)
        return status;
    if (status == SHOAL_OK)
        status = shoal_finish(stream);
    for (size_t i = 0; i < COUNT_OF(job->outputs) && status == SHOAL_OK; i++) {
        shoal_type type = job->outputs[i].type;
        if (type == SHOAL_BYTES)
            continue;
        *results[i] = (shoal_scalar){type};
        memcpy(&results[i]->u64, memory->host + i * RESULT_BYTES, shoal_type_size(type));
    }
    allocation_release(memory);
    return status;
}

static shoal_status check_result_type(const shoal_reduce_desc *desc, shoal_type *type)
{
    bool has_out = view_given(desc->out);
    if (has_out == (desc->result != NULL))
        return fail(SHOAL_ERROR_INVALID, "give one of `out` and `result`");
    *type = desc->type ? desc->type : has_out ? desc->out.type : desc->in.type;
    return has_out && desc->type && type_in(desc->type, ELEMENT_TYPES)
               ? check_type(desc->out.type, TYPE_BIT(desc->type), "`out`")
               : SHOAL_OK;
}

static shoal_status check_segmented(const shoal_device *device, const shoal_reduce_desc *desc,
                                    segmented_reduction *job)
{
    if (desc->result || desc->op == SHOAL_OP_MIN_MAX)
        return fail(SHOAL_ERROR_INVALID, "`offsets` cannot be used with %s",
                    desc->result ? "`result`" : "SHOAL_OP_MIN_MAX");
    shoal_type type;
    TRY(check_result_type(desc, &type));
    *job = (segmented_reduction){FOLD_OF(desc, type), desc->in, desc->offsets, desc->out};
    uint64_t segments = max_u64(job->offsets.length, 1) - 1;
    if (job->out.count_buffer && job->offsets.count_buffer)
        return fail(SHOAL_ERROR_INVALID, "only one of `offsets` and `out` may have a count");

    const operand operands[] = {
        {"`in`", &job->in, ELEMENT_TYPES},
        {"`offsets`", &job->offsets, TYPE_BIT(SHOAL_U32), OPERAND_OWN_LENGTH},
        {"`out`", &job->out, ELEMENT_TYPES, OPERAND_WRITTEN | OPERAND_OWN_LENGTH},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    if (job->out.length < segments)
        return fail(SHOAL_ERROR_RANGE,
                    "`out` is too short: it has %" PRIu64 " elements for %" PRIu64 " segments",
                    job->out.length, segments);
    job->out.length = segments;
    return fold_check(device, &job->how);
}

static shoal_status check_whole(const shoal_device *device, const shoal_reduce_desc *desc,
                                reduction *job)
{
    shoal_type type;
    TRY(check_result_type(desc, &type));
    *job = (reduction){FOLD_OF(desc, type), desc->in};
    shoal_view out = desc->out;
    unsigned length = desc->op == SHOAL_OP_MIN_MAX ? OPERAND_TWO : OPERAND_ONE;
    const operand operands[] = {
        {"`in`", &job->in, ELEMENT_TYPES},
        {"`out`", &out, ELEMENT_TYPES, OPERAND_WRITTEN | OPERAND_OPTIONAL | length},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    for (size_t i = 0; i < out.length; i++)
        job->outputs[i] = shoal_slice(out, i, 1);
    return fold_check(device, &job->how);
}

static shoal_status reduce(shoal_stream *stream, const shoal_reduce_desc *desc, reduction *job,
                           allocation **memory)
{
    if (view_given(desc->offsets)) {
        segmented_reduction segmented;
        TRY(check_segmented(stream->device, desc, &segmented));
        return reduce_segments(stream, &segmented);
    }
    TRY(check_whole(stream->device, desc, job));
    if (!desc->result)
        return reduce_whole(stream, job);
    const shoal_type types[] = {job->how.type, job->how.type};
    return run_to_host(stream, job, types, desc->op == SHOAL_OP_MIN_MAX ? 2 : 1, memory);
}

shoal_status shoal_reduce(shoal_stream *stream, const shoal_reduce_desc *desc)
{
    ALGORITHM_ENTRY(reduce, stream, desc);
    TRY(stream_begin(stream));
    reduction job;
    allocation *memory = NULL;
    shoal_status status = reduce(stream, desc, &job, &memory);
    shoal_scalar *const results[] = {desc->result, desc->result ? desc->result + 1 : NULL};
    return finish(stream, __func__, status, &job, memory, results);
}

static shoal_type value_type(const shoal_extreme_desc *desc)
{
    return view_given(desc->values) ? desc->values.type : SHOAL_U32;
}

static shoal_status check_extreme(const shoal_device *device, const shoal_extreme_desc *desc,
                                  reduction *job)
{
    if ((view_given(desc->out_key) || view_given(desc->out_value)) == (desc->result != NULL))
        return fail(SHOAL_ERROR_INVALID, "give `out_key` or `out_value`, or else `result`");
    unsigned output = OPERAND_WRITTEN | OPERAND_OPTIONAL | OPERAND_ONE;
    const operand operands[] = {
        {"`keys`", &job->in, ELEMENT_TYPES},
        {"`values`", &job->values, ELEMENT_TYPES, OPERAND_OPTIONAL},
        {"`out_key`", &job->outputs[0], type_set(desc->keys.type), output},
        {"`out_value`", &job->outputs[1], type_set(value_type(desc)), output},
    };
    return check_operands(device, operands, COUNT_OF(operands));
}

static shoal_status find_extreme(shoal_stream *stream, const shoal_extreme_desc *desc, unsigned op,
                                 const char *function)
{
    TRY(stream_begin(stream));
    reduction job = {{op, desc->keys.type, desc->keys.type},
                     desc->keys,
                     desc->values,
                     {desc->out_key, desc->out_value}};
    const shoal_type types[] = {desc->keys.type, value_type(desc)};
    allocation *memory = NULL;
    shoal_status status = check_extreme(stream->device, desc, &job);
    if (status == SHOAL_OK)
        status = desc->result ? run_to_host(stream, &job, types, COUNT_OF(types), &memory)
                              : reduce_whole(stream, &job);
    shoal_scalar *const results[] = {desc->result ? &desc->result->key : NULL,
                                     desc->result ? &desc->result->value : NULL};
    return finish(stream, function, status, &job, memory, results);
}

shoal_status shoal_argmin(shoal_stream *stream, const shoal_extreme_desc *desc)
{
    ALGORITHM_ENTRY(argmin, stream, desc);
    return find_extreme(stream, desc, OP_ARGMIN, __func__);
}

shoal_status shoal_argmax(shoal_stream *stream, const shoal_extreme_desc *desc)
{
    ALGORITHM_ENTRY(argmax, stream, desc);
    return find_extreme(stream, desc, OP_ARGMAX, __func__);
}
