#include "algorithms/common/look_back.h"

/* As in look_back.glsl. */
enum { ONLY_PUBLISH = 1 << 0, ONLY_LINK = 1 << 1, LAST_FIRST = 1 << 2, IN_PLACE = 1 << 3 };

/* How many times a thread looks for an entry before its workgroup makes that entry itself. Even
 * with forward progress there is a bound, since nothing promises that groups start in order. */
enum { PATIENCE = 64, PATIENCE_WITH_PROGRESS = 4096 };

static uint64_t window_tiles(const pass *work)
{
    return work->threads - 1;
}

shoal_status look_back_begin(shoal_stream *stream, const look_back *chain, pass *work)
{
    uint64_t windows = work->groups / window_tiles(work) + 1;
    uint64_t size = windows * work->threads * (chain->wide ? 16 : 8);
    return stream_scratch(stream, size, size, &work->views[LOOK_BACK_SLOT]);
}

/* A software driver gives each of its threads a long run of workgroups, so the first of a run would
 * find nothing before it done, and would do the work of all the other threads again. */
static bool wants_single_pass(const shoal_device *device)
{
    if (is_forced(device, FORCE_SINGLE_PASS | FORCE_FALLBACK | FORCE_MULTI_PASS))
        return !is_forced(device, FORCE_MULTI_PASS);
    return device->info.kind != SHOAL_DEVICE_SOFTWARE;
}

shoal_status look_back_prime(shoal_stream *stream, look_back *chain, const pass *work)
{
    chain->primed = true;
    chain->arguments->mode = ONLY_PUBLISH;
    TRY(pass_run(stream, work));
    if (work->groups <= window_tiles(work) || wants_single_pass(stream->device))
        return SHOAL_OK;
    pass link = *work;
    link.groups = 1;
    chain->arguments->mode = ONLY_LINK;
    return pass_run(stream, &link);
}

shoal_status look_back_run(shoal_stream *stream, look_back *chain, pass *work)
{
    const shoal_device *device = stream->device;
    bool hostile = is_forced(device, FORCE_FALLBACK);
    bool progresses = device_has(device, SHOAL_FEATURE_FORWARD_PROGRESS);
    chain->arguments->patience = hostile ? 0 : progresses ? PATIENCE_WITH_PROGRESS : PATIENCE;

    if (!chain->primed && work->groups > 1 && !wants_single_pass(device))
        TRY(look_back_prime(stream, chain, work));
    chain->primed = true;
    chain->arguments->mode = (hostile ? LAST_FIRST : 0) | (chain->in_place ? IN_PLACE : 0);
    return pass_run(stream, work);
}
