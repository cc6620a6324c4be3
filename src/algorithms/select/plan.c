#include "algorithms/select/plan.h"

#include "algorithms/common/look_back.h"
#include "algorithms/select/cpu.h"

static const builtin_shader shader = {"algorithms/select/select.glsl",
                                      {TILE_OPTIONS, "IN_TYPE", "TEST", "PARTITION", "COUNT_VIEW",
                                       "FIRST", "FIRST_TYPE", "SECOND", "SECOND_TYPE"}};
enum {
    OPTION_IN_TYPE = TILE_OWN_OPTIONS,
    OPTION_TEST,
    OPTION_PARTITION,
    OPTION_COUNT_VIEW,
    OPTION_COLUMNS
};
enum { SLOT_TESTED = LOOK_BACK_SLOT + 1, SLOT_COLUMNS, SLOT_COUNT = SLOT_COLUMNS + 4 };

/* As in select.glsl. */
enum { TEST_COMPARISON, TEST_EXPRESSION, TEST_RUN_START };
typedef enum column_kind {
    COLUMN_NONE,
    COLUMN_TESTED,
    COLUMN_LOADED,
    COLUMN_INDICES,
    COLUMN_LENGTHS
} column_kind;

static const tile_tuning tuning = {{256, 4}, 16 * KIB, {256, 8}};
enum { PACKED_BYTES_PER_VECTOR = 16 };

typedef struct column {
    column_kind kind;
    shoal_view from, to;
} column;

static column first_column(const selection *job)
{
    if (!job->out.buffer)
        return (column){COLUMN_NONE};
    return job->mask.buffer ? (column){COLUMN_LOADED, job->in, job->out}
                            : (column){COLUMN_TESTED, .to = job->out};
}

static column second_column(const selection *job)
{
    if (job->out_values.buffer)
        return (column){COLUMN_LOADED, job->values, job->out_values};
    if (job->out_indices.buffer)
        return (column){COLUMN_INDICES, .to = job->out_indices};
    return (column){job->out_lengths.buffer ? COLUMN_LENGTHS : COLUMN_NONE, .to = job->out_lengths};
}

static void set_column(pass *work, size_t index, column given)
{
    work->options[OPTION_COLUMNS + 2 * index] = given.kind;
    work->options[OPTION_COLUMNS + 2 * index + 1] = type_as_bits(given.to.type);
    work->views[SLOT_COLUMNS + 2 * index] = given.from;
    work->views[SLOT_COLUMNS + 2 * index + 1] = given.to;
}

static shoal_status set_test(shoal_stream *stream, const selection *job, pass *work,
                             uint64_t params[SHOAL_MAX_PARAMS])
{
    static const shoal_predicate is_set = {SHOAL_COMPARE_NOT_EQUAL, {SHOAL_U32}};
    const shoal_predicate *keep = job->mask.buffer ? &is_set : job->keep;
    shoal_type type = job->mask.buffer ? SHOAL_U32 : job->in.type;
    work->views[SLOT_TESTED] = job->mask.buffer ? job->mask : job->in;
    work->options[OPTION_IN_TYPE] = keep ? type : type_as_bits(type);
    work->options[OPTION_TEST] = !keep              ? TEST_RUN_START
                                 : keep->expression ? TEST_EXPRESSION
                                                    : TEST_COMPARISON;
    return keep ? predicate_apply(stream, keep, type, work, params) : SHOAL_OK;
}

/* The count is copied from the scratch if no binding is left for it, or if workgroups that are yet
 * to start would read it as their length. */
static shoal_status run_with_count(shoal_stream *stream, const selection *job, look_back *chain,
                                   pass *work)
{
    bool direct = job->out_count.buffer && pass_spare_bindings(stream->device, work) > 0 &&
                  !view_holds_count(job->out_count, job->in);
    if (direct) {
        work->options[OPTION_COUNT_VIEW] = true;
        work->views[SLOT_COUNT] = job->out_count;
    }
    TRY(look_back_run(stream, chain, work));
    if (direct || !job->out_count.buffer)
        return SHOAL_OK;
    return shoal_copy(stream, job->out_count,
                      shoal_slice(work->views[LOOK_BACK_SLOT], 0, sizeof(uint32_t)));
}

shoal_status selection_run(shoal_stream *stream, const selection *job)
{
    if (selection_is_native(stream->device, job))
        return selection_run_natively(stream, job);
    struct {
        uint64_t params[SHOAL_MAX_PARAMS];
        look_back_arguments chain;
    } arguments = {0};
    /* While it waits, a tile with a mask has its elements to load. A partition's hardly waits. */
    bool looks_ahead = !job->mask.buffer && !job->partitions;
    shoal_view tested = job->mask.buffer ? job->mask : job->in;
    tiling views = {
        &shader,    &tuning, job->in, tested, {job->in, job->values}, PACKED_BYTES_PER_VECTOR,
        looks_ahead};
    pass work = tile_pass(stream->device, &views);
    work.arguments = &arguments;
    work.argument_size = sizeof arguments;
    work.options[OPTION_PARTITION] = job->partitions;
    TRY(set_test(stream, job, &work, arguments.params));

    column first = first_column(job), second = second_column(job);
    look_back chain = {&arguments.chain, .wide = second.kind == COLUMN_LENGTHS};
    TRY(look_back_begin(stream, &chain, &work));
    if (job->partitions) {
        /* With no columns, counting needs few registers and little shared memory. */
        set_column(&work, 0, (column){COLUMN_NONE});
        set_column(&work, 1, (column){COLUMN_NONE});
        TRY(look_back_prime(stream, &chain, &work));
        work.checks_counts = false;
    }
    set_column(&work, 0, first);
    set_column(&work, 1, second);

    /* Short of bindings, the columns go one at a time. Run lengths, whose state differs, always
     * fit beside their elements. */
    if (pass_spare_bindings(stream->device, &work) < 0) {
        set_column(&work, 1, (column){COLUMN_NONE});
        TRY(look_back_run(stream, &chain, &work));
        set_column(&work, 0, (column){COLUMN_NONE});
        set_column(&work, 1, second);
        work.checks_counts = false;
    }
    return run_with_count(stream, job, &chain, &work);
}
