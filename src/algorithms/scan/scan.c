#include "algorithms/common/look_back.h"
#include "algorithms/common/one_call.h"
#include "algorithms/common/operator.h"
#include "algorithms/scan/cpu.h"

#include <shoal/scan.h>

typedef struct scan_job {
    fold how;
    shoal_view in, out;
    bool exclusive;
} scan_job;

static const builtin_shader shader = {"algorithms/scan/scan.glsl", {FOLD_OPTIONS}};
enum { SLOT_IN = LOOK_BACK_SLOT + 1, SLOT_OUT };

static const tile_tuning tuning = {{256, 4}, 64 * KIB, {128, 16}};

static shoal_status run(shoal_stream *stream, const scan_job *job)
{
    if (fold_is_native(stream->device, &job->how))
        return scan_natively(stream, &job->how, job->in, job->out, job->exclusive);
    struct {
        fold_arguments fold;
        look_back_arguments chain;
        uint32_t exclusive, unused;
    } arguments = {.exclusive = job->exclusive};
    tiling views = {&shader,
                    &tuning,
                    job->in,
                    job->out,
                    {job->in},
                    .looks_ahead = true,
                    .shared_bytes = (uint32_t)shoal_type_size(job->how.type)};
    pass work = tile_pass(stream->device, &views);
    work.arguments = &arguments;
    work.argument_size = sizeof arguments;
    work.views[SLOT_IN] = job->in;
    work.views[SLOT_OUT] = job->out;
    TRY(fold_apply(stream, &job->how, &work, &arguments.fold));

    look_back chain = {&arguments.chain, .wide = type_is_wide(job->how.type),
                       .in_place = views_coincide(job->in, job->out)};
    TRY(look_back_begin(stream, &chain, &work));
    return look_back_run(stream, &chain, &work);
}

static shoal_status check(const shoal_device *device, const shoal_scan_desc *desc, scan_job *job)
{
    shoal_view out = view_given(desc->out) ? desc->out : desc->in;
    *job = (scan_job){FOLD_OF(desc, out.type), desc->in, out, desc->exclusive};
    const operand operands[] = {
        {"`in`", &job->in, ELEMENT_TYPES},
        {"`out`", &job->out, ELEMENT_TYPES, OPERAND_WRITTEN | OPERAND_IN_PLACE},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    if (desc->op == SHOAL_OP_MIN_MAX)
        return fail(SHOAL_ERROR_INVALID, "SHOAL_OP_MIN_MAX is only for reductions");
    return fold_check(device, &job->how);
}

shoal_status shoal_scan(shoal_stream *stream, const shoal_scan_desc *desc)
{
    ALGORITHM_ENTRY(scan, stream, desc);
    TRY(stream_begin(stream));
    scan_job job;
    shoal_status status = check(stream->device, desc, &job);
    return algorithm_end(stream, __func__, status ? status : run(stream, &job));
}
