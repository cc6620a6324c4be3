#include "algorithms/reduce/plan.h"

#include "algorithms/reduce/cpu.h"

static const builtin_shader whole_shader = {"algorithms/reduce/reduce.glsl",
                                            {FOLD_OPTIONS, "VALUE_TYPE", "HAS_VALUES", "OUTPUTS"}};
enum { OPTION_VALUE_TYPE = FOLD_OWN_OPTIONS, OPTION_HAS_VALUES, OPTION_OUTPUTS };

static const builtin_shader segments_shader = {"algorithms/reduce/segments.glsl",
                                               {FOLD_OPTIONS, "STAGE"}};
enum { OPTION_STAGE = FOLD_OWN_OPTIONS };
enum { STAGE_ALONE, STAGE_TILES, STAGE_AFTER_TILES };

enum { SLOT_SCRATCH, SLOT_IN, SLOT_VALUES, SLOT_OUTPUTS };
enum { SLOT_OFFSETS = SLOT_VALUES, SLOT_FAULT = SLOT_OUTPUTS + 1 };

/* The scratch of reduce.glsl, in bytes. */
enum { ENTRY_BYTES = 16, RESULTS_AT = 16, RESULT_BYTES = 8, PARTIALS_AT = 32 };

static const tile_tuning whole_tuning = {{256, 4}, 64 * KIB, {256, 8}};
static const tile_tuning segments_tuning = {{256, 8}, 0, {256, 8}};
enum { THREADS_PER_UNIT = 1024 };

/* Up to this length, one workgroup reads even the whole input sooner than another dispatch runs. */
enum { LONGEST_WITHOUT_TILES = 1 << 16 };

/* As in segments.glsl. */
enum { CREW_BATCH = 8 };

typedef struct whole_arguments {
    fold_arguments fold;
    uint32_t piece_start, piece_length, first_partial, partial_count;
} whole_arguments;

static shoal_status copy_results(shoal_stream *stream, const reduction *job, shoal_view scratch)
{
    for (size_t i = 0; i < COUNT_OF(job->outputs); i++) {
        shoal_view out = job->outputs[i];
        if (out.buffer)
            TRY(shoal_copy(stream, out,
                           shoal_slice(scratch, RESULTS_AT + i * RESULT_BYTES, view_size(out))));
    }
    return SHOAL_OK;
}

/* Gives the results views of their own if there are bindings for them all. */
static void bind_outputs(const shoal_device *device, const reduction *job, pass *work)
{
    int wanted = (job->outputs[0].buffer != NULL) + (job->outputs[1].buffer != NULL);
    if (wanted > pass_spare_bindings(device, work))
        return;
    for (unsigned i = 0; i < COUNT_OF(job->outputs); i++) {
        work->views[SLOT_OUTPUTS + i] = job->outputs[i];
        work->options[OPTION_OUTPUTS] |= job->outputs[i].buffer ? 1U << i : 0;
    }
}

shoal_status reduce_whole(shoal_stream *stream, const reduction *job)
{
    if (fold_is_native(stream->device, &job->how))
        return reduce_whole_natively(stream, job);
    const shoal_device *device = stream->device;
    pass work =
        tile_pass(device, &(tiling){&whole_shader, &whole_tuning, job->in, job->in, {job->values}});
    bool wide = work.options[TILE_LANES] == 2;
    whole_arguments arguments = {0};
    work.arguments = &arguments;
    work.argument_size = sizeof arguments;
    TRY(fold_apply(stream, &job->how, &work, &arguments.fold));
    work.options[OPTION_VALUE_TYPE] = job->values.buffer ? job->values.type : SHOAL_U32;
    work.options[OPTION_HAS_VALUES] = job->values.buffer != NULL;

    uint64_t tile = tile_length(&work), length = job->in.length;
    uint64_t piece_tiles =
        max_u64(min_u64(pass_reach(device) / (wide ? 8 : 4) / tile, work.groups), 1);
    uint64_t piece_length = piece_tiles * tile,
             pieces = max_u64(divide_up(length, piece_length), 1);
    work.groups = tile_striding_groups(device, &work, piece_tiles, THREADS_PER_UNIT);
    arguments.partial_count = (uint32_t)(pieces * work.groups);
    bool pairs = job->how.op == SHOAL_OP_MIN_MAX || job->how.op >= OP_ARGMIN;
    uint64_t scratch_size =
        PARTIALS_AT + pieces * work.groups * ENTRY_BYTES *
                          (pairs && (wide || type_is_wide(job->how.type)) ? 2 : 1);
    TRY(stream_scratch(stream, scratch_size, scratch_size, &work.views[SLOT_SCRATCH]));
    work.views[SLOT_IN] = job->in;
    work.views[SLOT_VALUES] = job->values;
    bind_outputs(device, job, &work);

    for (uint64_t piece = 0; piece < pieces; piece++) {
        uint64_t start = piece * piece_length, size = min_u64(length - start, piece_length);
        arguments.piece_start = (uint32_t)start;
        arguments.piece_length = (uint32_t)size;
        arguments.first_partial = (uint32_t)(piece * work.groups);
        work.views[SLOT_IN] = shoal_slice(job->in, start, size);
        if (job->values.buffer)
            work.views[SLOT_VALUES] = shoal_slice(job->values, start, size);
        TRY(pass_run(stream, &work));
    }
    return work.options[OPTION_OUTPUTS] ? SHOAL_OK
                                        : copy_results(stream, job, work.views[SLOT_SCRATCH]);
}

shoal_status reduce_segments(shoal_stream *stream, const segmented_reduction *job)
{
    if (fold_is_native(stream->device, &job->how))
        return reduce_segments_natively(stream, job);
    bool out_is_counted = job->out.count_buffer != NULL;
    struct {
        fold_arguments fold;
        uint32_t extra_offsets, unused;
    } arguments = {.extra_offsets = !out_is_counted};
    pass work =
        tile_pass(stream->device, &(tiling){&segments_shader, &segments_tuning, job->in, job->in});
    work.options[TILE_RAGGED] = true;
    work.arguments = &arguments;
    work.argument_size = sizeof arguments;
    TRY(fold_apply(stream, &job->how, &work, &arguments.fold));
    work.lengths[1] = out_is_counted ? job->out : job->offsets;
    work.views[SLOT_IN] = job->in;
    work.views[SLOT_OFFSETS] = job->offsets;
    TRY(stream_fault_word(stream, job->offsets,
                          "is less than the offset before it, or past the input",
                          &work.views[SLOT_FAULT]));

    uint64_t groups =
        divide_up(max_u64(job->in.length / CREW_BATCH, job->out.length), work.threads);
    if (job->in.length > LONGEST_WITHOUT_TILES) {
        TRY(stream_scratch(stream, work.groups * shoal_type_size(job->how.type), 0,
                           &work.views[SLOT_SCRATCH]));
        /* Enough groups to check the offsets, where those outnumber the elements. */
        work.groups = max_u64(work.groups, divide_up(job->out.length, tile_length(&work)));
        work.options[OPTION_STAGE] = STAGE_TILES;
        TRY(pass_run(stream, &work));
        work.options[OPTION_STAGE] = STAGE_AFTER_TILES;
        work.views[SLOT_FAULT] = (shoal_view){0};
        work.checks_counts = false;
    }
    work.views[SLOT_OUTPUTS] = job->out;
    /* The kernel rounds the mean length down, and so may want one more group. */
    work.groups = groups + 1;
    return pass_run(stream, &work);
}
