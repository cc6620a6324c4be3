/* Map, zip, gather and mask. */
#include "algorithms/common/one_call.h"
#include "algorithms/common/predicate.h"
#include "algorithms/common/tile.h"
#include "algorithms/map/cpu.h"

#include <shoal/map.h>

/* As in map.glsl. */
typedef enum map_kind {
    KIND_MAP,
    KIND_ZIP,
    KIND_GATHER,
    KIND_MASK_BY_COMPARISON,
    KIND_MASK_BY_EXPRESSION
} map_kind;

typedef struct map_job {
    map_kind kind;
    shoal_view in;    /* Gives the length; for a gather it is the indices. */
    shoal_view other; /* A zip's second input, or what is gathered. */
    shoal_view out;
    expression code;
    const shoal_predicate *keep;
} map_job;

static const builtin_shader shader = {"algorithms/map/map.glsl",
                                      {TILE_OPTIONS, "KIND", "IN_TYPE", "OTHER_TYPE", "OUT_TYPE"}};
enum { OPTION_KIND = TILE_OWN_OPTIONS, OPTION_IN_TYPE, OPTION_OTHER_TYPE, OPTION_OUT_TYPE };
enum { SLOT_IN, SLOT_OUT, SLOT_OTHER, SLOT_FAULT };

static const tile_tuning tuning = {{256, 1}, 0, {256, 1}};

static shoal_status run(shoal_stream *stream, const map_job *job)
{
    if (device_takes_tasks(stream->device) && job->kind == KIND_GATHER)
        return gather_natively(stream, job->in, job->out, job->other);
    if (device_takes_tasks(stream->device) && job->kind == KIND_MASK_BY_COMPARISON)
        return mask_natively(stream, job->in, job->out, job->keep);
    uint64_t params[SHOAL_MAX_PARAMS] = {0};
    tiling views = {&shader, &tuning, job->in, job->out, {job->in}};
    if (job->kind == KIND_ZIP)
        views.others[1] = job->other;
    pass work = tile_pass(stream->device, &views);
    work.arguments = params;
    work.argument_size = sizeof params;
    work.views[SLOT_IN] = job->in;
    work.views[SLOT_OUT] = job->out;
    work.views[SLOT_OTHER] = job->other;
    work.options[OPTION_KIND] = job->kind;
    work.options[OPTION_IN_TYPE] = job->in.type;
    work.options[OPTION_OTHER_TYPE] = type_as_bits(job->other.type);
    work.options[OPTION_OUT_TYPE] = type_as_bits(job->out.type);

    if (job->kind == KIND_GATHER) {
        work.lengths[1] = job->other;
        TRY(stream_fault_word(stream, job->in, "is an index past the input",
                              &work.views[SLOT_FAULT]));
    } else if (job->keep) {
        TRY(predicate_apply(stream, job->keep, job->in.type, &work, params));
    } else {
        TRY(expression_add(stream, &job->code, "user_map", &work, params));
    }
    return pass_run(stream, &work);
}

enum { OUTPUT = OPERAND_WRITTEN | OPERAND_IN_PLACE };

static shoal_status check_gather(const shoal_device *device, map_job *job)
{
    const operand operands[] = {
        {"`indices`", &job->in, TYPE_BIT(SHOAL_U32)},
        {"`in`", &job->other, ELEMENT_TYPES, OPERAND_OWN_LENGTH},
        {"`out`", &job->out, type_set(job->other.type), OUTPUT},
    };
    return check_operands(device, operands, COUNT_OF(operands));
}

static shoal_status check(const shoal_device *device, map_job *job)
{
    if (job->kind == KIND_GATHER)
        return check_gather(device, job);
    bool zips = job->kind == KIND_ZIP;
    unsigned masks = TYPE_BIT(SHOAL_U32) | TYPE_BIT(SHOAL_BOOL);
    const operand operands[] = {
        {zips ? "`x`" : "`in`", &job->in, ELEMENT_TYPES},
        {"`y`", &job->other, ELEMENT_TYPES, zips ? 0 : OPERAND_OPTIONAL},
        {"`out`", &job->out, job->keep ? masks : ELEMENT_TYPES, OUTPUT},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    return job->keep ? predicate_check(device, job->keep, job->in.type)
                     : expression_check(device, &job->code);
}

static shoal_status call(shoal_stream *stream, const char *function, map_job job)
{
    TRY(stream_begin(stream));
    shoal_status status = check(stream->device, &job);
    return algorithm_end(stream, function, status ? status : run(stream, &job));
}

static map_job mapping(map_kind kind, shoal_view x, shoal_view y, shoal_view out,
                       const char *source, const shoal_scalar *params)
{
    map_job job = {kind, x, y, view_given(out) ? out : x};
    job.code =
        (expression){"`expression`",  source,
                     job.out.type,    {{"x", x.type}, {kind == KIND_ZIP ? "y" : NULL, y.type}},
                     .indexed = true, .params = params};
    return job;
}

shoal_status shoal_map(shoal_stream *stream, const shoal_map_desc *desc)
{
    ALGORITHM_ENTRY(map, stream, desc);
    return call(
        stream, __func__,
        mapping(KIND_MAP, desc->in, (shoal_view){0}, desc->out, desc->expression, desc->params));
}

shoal_status shoal_zip(shoal_stream *stream, const shoal_zip_desc *desc)
{
    ALGORITHM_ENTRY(zip, stream, desc);
    return call(stream, __func__,
                mapping(KIND_ZIP, desc->x, desc->y, desc->out, desc->expression, desc->params));
}

shoal_status shoal_gather(shoal_stream *stream, const shoal_gather_desc *desc)
{
    ALGORITHM_ENTRY(gather, stream, desc);
    return call(stream, __func__, (map_job){KIND_GATHER, desc->indices, desc->in, desc->out});
}

shoal_status shoal_mask(shoal_stream *stream, const shoal_mask_desc *desc)
{
    ALGORITHM_ENTRY(mask, stream, desc);
    map_kind kind = desc->keep.expression ? KIND_MASK_BY_EXPRESSION : KIND_MASK_BY_COMPARISON;
    return call(stream, __func__, (map_job){kind, desc->in, .out = desc->out, .keep = &desc->keep});
}
