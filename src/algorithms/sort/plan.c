/* The dispatches of a sort.
 *
 *     one tile      local
 *     merging       local for each tile, then merge
 *     single pass   survey, then scatter for each digit
 *     multi-pass    survey, then count, accumulate and scatter for each digit
 *     64-bit keys   either of those two, then settle
 *     segments      segments and local, then merging or multi-pass for the long ones */
#include "algorithms/common/pass.h"
#include "algorithms/sort/tuning.h"
#include "base/clock.h"

#define KEY_OPTIONS PASS_OPTIONS, "KEY_WORDS", "ITEM_WORDS", "FLOATS"
#define MOVE_OPTIONS KEY_OPTIONS, "MOVES_KEYS", "VALUE_WORDS", "INDICES"

/* The values of those options. move() fills in the last three. */
#define KEY_VALUES(job) \
    (job)->key_words, (job)->item_words, type_in((job)->in.keys.type, FLOAT_TYPES)
#define MOVE_VALUES(job) KEY_VALUES(job), 0, 0, 0
enum { MOVES_KEYS_OPTION = 3, VALUE_WORDS_OPTION, INDICES_OPTION };

/* These agree with common.glsl. */
enum {
    STATE_SLOT,
    KEYS_SLOT,
    OUT_KEYS_SLOT,
    VALUES_SLOT,
    OUT_VALUES_SLOT,
    OFFSETS_SLOT,
    FAULT_SLOT
};
enum { STATE_HEADER_WORDS = 64, HISTOGRAM_WORDS = 8 * SORT_RADIX, TILE_LIST_WORDS = 3 };

typedef struct sort_arguments {
    uint32_t flip[2]; /* Makes the keys ascend. The second is for the top word. */
    uint32_t first_bit, bit_count;
    uint32_t step, steps;
    uint32_t least_steps;             /* 1 if the data must move even when no digit varies. */
    uint32_t heads, tile_list, table; /* Where these are in the state, in words, or 0. */
    uint32_t table_stride;
    uint32_t tickets; /* How many a workgroup may draw, or 0 to take tiles by its number. */
    uint32_t zero;    /* For where a compiler must not know a value. */
    uint32_t seed;    /* Differs between calls, so that no input can hide from the samples. */
} sort_arguments;

typedef struct sort_plan {
    shoal_stream *stream;
    const sort_job *job;
    sort_tuning tuning;
    sort_arguments arguments;
    shoal_view state;
    uint64_t tiles; /* The most that the method can have. */
} sort_plan;

static bool is_segmented(const sort_plan *plan)
{
    return plan->job->offsets.buffer != NULL;
}

/* For a kernel that strides over its pieces of work: `waves` times as many as fill the device. */
static uint64_t groups_for(const sort_plan *plan, uint64_t pieces, uint64_t waves)
{
    uint64_t least = divide_up(pieces, plan->tuning.rounds);
    return min_u64(pieces, max_u64(waves * plan->tuning.groups, least));
}

static shoal_view read_only(shoal_view view)
{
    view.read_only = true;
    return view;
}

static shoal_status run(const sort_plan *plan, pass work)
{
    work.views[STATE_SLOT] = plan->state;
    work.arguments = &plan->arguments;
    work.argument_size = sizeof plan->arguments;
    return pass_run(plan->stream, &work);
}

static shoal_status move_part(const sort_plan *plan, pass work, sort_arrays from, sort_arrays to)
{
    work.options[MOVES_KEYS_OPTION] = to.keys.buffer != NULL;
    work.views[KEYS_SLOT] = read_only(from.keys);
    work.views[OUT_KEYS_SLOT] = to.keys;
    if (to.values.buffer) {
        work.options[VALUE_WORDS_OPTION] = plan->job->value_words;
        work.options[INDICES_OPTION] = from.values.buffer == NULL;
        work.views[VALUES_SLOT] = read_only(from.values);
        work.views[OUT_VALUES_SLOT] = to.values;
    }
    return run(plan, work);
}

/* Runs a kernel that moves the data. Values go first, while their keys are still in place. */
static shoal_status move(const sort_plan *plan, pass work, sort_arrays from, sort_arrays to)
{
    if (plan->tuning.values_apart) {
        TRY(move_part(plan, work, from, (sort_arrays){.values = to.values}));
        to.values = (shoal_view){0};
        work.checks_counts = false;
    }
    return move_part(plan, work, from, to);
}

static shoal_status take_state(sort_plan *plan, uint64_t words, uint64_t zeroed_words)
{
    return stream_scratch(plan->stream, words * sizeof(uint32_t), zeroed_words * sizeof(uint32_t),
                          &plan->state);
}

/* A second copy of the arrays. Scratch is a single buffer, which the largest ones do not fit. */
static shoal_status take_spare(const sort_plan *plan, sort_arrays *spare)
{
    const sort_arrays *like = &plan->job->out;
    uint64_t key_bytes = view_size(like->keys), value_bytes = view_size(like->values);
    uint64_t values_start = align_up(key_bytes, HEAP_GRANULE), size = values_start + value_bytes;
    if (align_up(plan->state.length, HEAP_GRANULE) + align_up(size, HEAP_GRANULE) >
        device_limit(plan->stream->device, SHOAL_LIMIT_BUFFER_BYTES)) {
        TRY(stream_scratch_apart(plan->stream, key_bytes, &spare->keys));
        return value_bytes ? stream_scratch_apart(plan->stream, value_bytes, &spare->values)
                           : SHOAL_OK;
    }
    shoal_view both;
    TRY(stream_scratch(plan->stream, size, 0, &both));
    spare->keys = shoal_slice(both, 0, key_bytes);
    if (value_bytes)
        spare->values = shoal_slice(both, values_start, value_bytes);
    return SHOAL_OK;
}

/* Sorting in workgroups, and merging */

/* The length that local.glsl and merge.glsl cut into tiles, unless those are listed. */
static shoal_view tiled_length(const sort_plan *plan)
{
    return is_segmented(plan) ? (shoal_view){0} : plan->job->items;
}

static shoal_status sort_locally(const sort_plan *plan, uint32_t window, uint64_t groups,
                                 sort_arrays to)
{
    static const builtin_shader shader = {"algorithms/sort/local.glsl",
                                          {MOVE_OPTIONS, "ROWS", "WINDOW", "LISTED", "GUESS"}};
    const sort_tuning *tuning = &plan->tuning;
    pass work = {&shader,
                 .options = {MOVE_VALUES(plan->job), tuning->local.rows, window, is_segmented(plan),
                             tuning->guess},
                 .threads = tuning->local.threads,
                 .groups = groups,
                 .lengths = {tiled_length(plan)},
                 .checks_counts = true};
    return move(plan, work, plan->job->in, to);
}

static shoal_status sort_by_merging(const sort_plan *plan)
{
    static const builtin_shader shader = {"algorithms/sort/merge.glsl",
                                          {MOVE_OPTIONS, "TILE", "LISTED"}};
    tile_shape shape = plan->tuning.local;
    sort_arrays spare = {0};
    TRY(take_spare(plan, &spare));
    TRY(sort_locally(plan, 0, plan->tiles, spare));
    pass work = {&shader,
                 .options = {MOVE_VALUES(plan->job), tile_items(shape), is_segmented(plan)},
                 .threads = shape.threads, .groups = plan->tiles * shape.rows,
                 .lengths = {tiled_length(plan)}};
    return move(plan, work, spare, plan->job->out);
}

/* The radix sort */

/* With a workgroup of sample.glsl for this many keys, some six pairs are found for each other key
 * that shares a key's upper digits. */
enum { KEYS_FOR_EACH_SAMPLER = 1 << 18 };

static shoal_status survey(const sort_plan *plan)
{
    static const builtin_shader shader = {"algorithms/sort/survey.glsl",
                                          {KEY_OPTIONS, "ROWS", "COLUMNS", "SAMPLED"}};
    const sort_job *job = plan->job;
    const sort_tuning *tuning = &plan->tuning;
    uint32_t columns = tuning->method == SORT_SINGLE_PASS ? tuning->survey_columns : 0;
    uint32_t sampled = tuning->settles ? KEYS_FOR_EACH_SAMPLER : 0;
    uint64_t chunks = divide_up(job->items.length, tile_items(tuning->survey));
    uint64_t samplers = sampled ? divide_up(job->items.length, sampled) : 0;
    pass work = {&shader,
                 .options = {KEY_VALUES(job), tuning->survey.rows, columns, sampled},
                 .threads = tuning->survey.threads,
                 .groups = groups_for(plan, chunks, 1) + samplers,
                 .views[KEYS_SLOT] = job->in.keys,
                 .lengths = {job->items},
                 .checks_counts = !is_segmented(plan)};
    return run(plan, work);
}

static shoal_status fill_table(const sort_plan *plan, shoal_view keys)
{
    static const builtin_shader count = {"algorithms/sort/count.glsl", {KEY_OPTIONS, "TILE"}};
    static const builtin_shader accumulate = {"algorithms/sort/accumulate.glsl",
                                              {PASS_OPTIONS, "TILE"}};
    tile_shape shape = plan->tuning.scatter;
    TRY(run(plan, (pass){&count, .options = {KEY_VALUES(plan->job), tile_items(shape)},
                         .threads = shape.threads, .groups = groups_for(plan, plan->tiles, 4),
                         .views[KEYS_SLOT] = read_only(keys)}));
    return run(plan, (pass){&accumulate, .options = {tile_items(shape)}, .threads = shape.threads,
                            .groups = SORT_RADIX});
}

static shoal_status run_step(const sort_plan *plan, sort_arrays from, sort_arrays to)
{
    static const builtin_shader shader = {
        "algorithms/sort/scatter.glsl",
        {MOVE_OPTIONS, "ROWS", "TIES_DIFFER", "GUESS", "SINGLE_PASS", "POLLS"}};
    const sort_job *job = plan->job;
    const sort_tuning *tuning = &plan->tuning;
    bool ties_differ = job->bit_count < 32 * job->item_words;
    bool single_pass = tuning->method == SORT_SINGLE_PASS;
    if (!single_pass)
        TRY(fill_table(plan, from.keys));
    pass work = {&shader,
                 .options = {MOVE_VALUES(job), tuning->scatter.rows, ties_differ && tuning->guess,
                             tuning->guess, single_pass, tuning->polls},
                 .threads = tuning->scatter.threads, .groups = groups_for(plan, plan->tiles, 1)};
    return move(plan, work, from, to);
}

/* A long run of equal upper digits holds up the tiles that it lies in, so those are small. */
static shoal_status settle(const sort_plan *plan, sort_arrays from)
{
    static const builtin_shader shader = {"algorithms/sort/settle.glsl", {MOVE_OPTIONS, "ROWS"}};
    const tile_shape shape = {128, 2};
    uint64_t tiles = divide_up(plan->job->items.length, tile_items(shape));
    pass work = {&shader, .options = {MOVE_VALUES(plan->job), shape.rows}, .threads = shape.threads,
                 .groups = groups_for(plan, tiles, 16)};
    return move(plan, work, from, plan->job->out);
}

/* The steps go back and forth between the output and a spare copy, and the last ends in the output.
 * Where an output is its input, the first cannot, so there is an even number of them. */
static shoal_status run_steps(sort_plan *plan)
{
    const sort_job *job = plan->job;
    sort_arguments *arguments = &plan->arguments;
    bool keys_stay = views_coincide(job->in.keys, job->out.keys);
    bool values_stay = job->value_words && views_coincide(job->in.values, job->out.values);
    arguments->least_steps = !keys_stay || (job->value_words && !values_stay);
    arguments->steps = (uint32_t)divide_up(job->bit_count, SORT_DIGIT_BITS);
    if (keys_stay || values_stay)
        arguments->steps += arguments->steps % 2;

    sort_arrays spare = {0}, from = job->in;
    if (arguments->steps > 1)
        TRY(take_spare(plan, &spare));
    if (plan->tuning.settles)
        arguments->seed = (uint32_t)clock_now();
    TRY(survey(plan));
    for (; arguments->step < arguments->steps; arguments->step++) {
        sort_arrays to = (arguments->steps - arguments->step) % 2 ? job->out : spare;
        TRY(run_step(plan, from, to));
        from = to;
    }
    return plan->tuning.settles ? settle(plan, spare) : SHOAL_OK;
}

static shoal_status sort_in_single_passes(sort_plan *plan)
{
    /* Where all the tiles run at once, the order in which they start does not matter. */
    if (plan->tiles > plan->tuning.groups)
        plan->arguments.tickets = plan->tuning.rounds;
    plan->arguments.table = STATE_HEADER_WORDS + HISTOGRAM_WORDS;
    uint64_t words = plan->arguments.table + plan->tiles * SORT_RADIX;
    TRY(take_state(plan, words, words));
    return run_steps(plan);
}

/* Places the multi-pass form's table, and gives where it ends. */
static uint64_t place_table(sort_plan *plan, uint64_t start)
{
    plan->arguments.table = (uint32_t)start;
    plan->arguments.table_stride = (uint32_t)plan->tiles + 1;
    return start + (plan->tiles + 1) * SORT_RADIX;
}

static shoal_status sort_whole(sort_plan *plan)
{
    shoal_view items = plan->job->items;
    if (items.length == 0 && !items.count_buffer)
        return SHOAL_OK;
    if (items.length <= tile_items(plan->tuning.local))
        return sort_locally(plan, 0, 1, plan->job->out);

    plan->tiles = divide_up(items.length, method_tile_items(&plan->tuning));
    if (plan->tuning.method == SORT_BY_MERGING)
        return sort_by_merging(plan);
    if (plan->tuning.method == SORT_SINGLE_PASS)
        return sort_in_single_passes(plan);
    TRY(take_state(plan, place_table(plan, STATE_HEADER_WORDS), STATE_HEADER_WORDS));
    return run_steps(plan);
}

/* Segments */

static shoal_status mark_segments(const sort_plan *plan)
{
    static const builtin_shader shader = {"algorithms/sort/segments.glsl",
                                          {PASS_OPTIONS, "CAPACITY", "TILE"}};
    const sort_job *job = plan->job;
    uint32_t threads = pass_threads(plan->stream->device, 256);
    pass work = {&shader,
                 .options = {tile_items(plan->tuning.local), method_tile_items(&plan->tuning)},
                 .threads = threads,
                 .groups = groups_for(plan, job->offsets.length / threads + 1, 4),
                 .views[OFFSETS_SLOT] = job->offsets,
                 .lengths = {job->items, job->offsets},
                 .checks_counts = true};
    TRY(stream_fault_word(plan->stream, job->offsets,
                          "is less than the offset before it, or past the keys",
                          &work.views[FAULT_SLOT]));
    return run(plan, work);
}

static shoal_status sort_segments(sort_plan *plan)
{
    const sort_job *job = plan->job;
    tile_shape local = plan->tuning.local;
    uint64_t length = job->items.length, capacity = tile_items(local);
    if (length > capacity)
        plan->tiles = length / method_tile_items(&plan->tuning) + length / capacity;

    /* The last workgroup of local.glsl reads a word of the bitmap for each of its threads. */
    plan->arguments.heads = STATE_HEADER_WORDS;
    plan->arguments.tile_list = (uint32_t)(STATE_HEADER_WORDS + length / 32 + local.threads);
    uint64_t words = place_table(plan, plan->arguments.tile_list + plan->tiles * TILE_LIST_WORDS);
    TRY(take_state(plan, words, plan->arguments.tile_list));
    TRY(mark_segments(plan));
    if (length == 0)
        return SHOAL_OK;

    /* The room after a window lets its last segment, if it is small, be sorted with the others. */
    uint32_t window = (uint32_t)(capacity - capacity / 8) / 32 * 32;
    TRY(sort_locally(plan, window, divide_up(length, window), job->out));
    if (plan->tiles == 0)
        return SHOAL_OK;
    return plan->tuning.method == SORT_BY_MERGING ? sort_by_merging(plan) : run_steps(plan);
}

shoal_status sort_on_device(shoal_stream *stream, const sort_job *job)
{
    uint32_t reverse = job->descending ? UINT32_MAX : 0;
    bool is_signed = job->in.keys.type == SHOAL_I32 || job->in.keys.type == SHOAL_I64;
    sort_plan plan = {stream, job, sort_tune(stream->device, job)};
    plan.arguments = (sort_arguments){.flip = {reverse, reverse ^ (uint32_t)is_signed << 31},
                                      .first_bit = job->first_bit,
                                      .bit_count = job->bit_count};
    return is_segmented(&plan) ? sort_segments(&plan) : sort_whole(&plan);
}
