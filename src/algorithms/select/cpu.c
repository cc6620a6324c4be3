/* Each tile marks its elements in a bit set, learns in its turn how many were kept before it, and
 * packs each column by those marks. */
#include "algorithms/select/cpu.h"

#include "algorithms/select/loops.h"

enum { TILE = 1 << 15, TILE_MARKS = TILE / 64 };
enum { VIEW_IN, VIEW_MASK, VIEW_VALUES, VIEW_OUT, VIEW_OUT_OTHER, VIEW_OUT_LENGTHS, VIEW_COUNT };

typedef struct select_task {
    shoal_type type, tested_type;
    shoal_type other_type; /* Of the values, or of the indices if there are none. */
    bool by_runs, partitions;
    key_test test;
} select_task;

typedef struct select_run {
    turnstile gate;
    size_t kept, last_kept; /* Before the tile whose turn it is: how many, and the last index. */
    atomic_size_t all_kept; /* For a partition. */
    const select_task *work;
    const task_view *views;
} select_run;

static size_t mark_tile(const select_run *run, portion tile, uint64_t *marks)
{
    const select_task *work = run->work;
    const select_loops *loops = select_loops_for(work->tested_type);
    const void *mask = run->views[VIEW_MASK].data;
    const void *tested =
        element_at(mask ? mask : run->views[VIEW_IN].data, work->tested_type, tile.start);
    return work->by_runs ? loops->mark_run_starts(tested, tile.length, tile.start > 0, marks)
                         : loops->mark_passing(tested, tile.length, &work->test, marks);
}

static void count_tile(void *user, size_t index)
{
    select_run *run = user;
    uint64_t marks[TILE_MARKS];
    run->all_kept += mark_tile(run, portion_of(run->views[VIEW_IN].length, TILE, index), marks);
}

static void pack_column(task_view from, task_view to, shoal_type type, portion tile,
                        const uint64_t *marks, size_t place)
{
    if (to.data)
        select_loops_for(type)->pack(from.data, tile.start, tile.length, marks,
                                     element_at(to.data, type, place));
}

static void pack_columns(const select_run *run, portion tile, const uint64_t *marks, size_t place)
{
    const task_view *views = run->views;
    pack_column(views[VIEW_IN], views[VIEW_OUT], run->work->type, tile, marks, place);
    pack_column(views[VIEW_VALUES], views[VIEW_OUT_OTHER], run->work->other_type, tile, marks,
                place);
}

/* The start of each run ends the one before it, which may be an earlier tile's. */
static void write_lengths(uint32_t *lengths, portion tile, const uint64_t *marks, size_t count,
                          size_t place, size_t last_start)
{
    if (count == 0)
        return;
    uint32_t starts[TILE / 16];
    for (size_t done = 0; done < tile.length; done += COUNT_OF(starts)) {
        size_t length = min_u64(COUNT_OF(starts), tile.length - done), found = 0;
        select_loops_for(SHOAL_U32)->pack(NULL, tile.start + done, length, marks + done / 64,
                                          starts);
        for (size_t i = 0; i < length; i += 64)
            found += (size_t)__builtin_popcountll(marks[(done + i) / 64]);
        for (size_t i = 0; i < found; last_start = starts[i++], place++)
            if (place > 0)
                lengths[place - 1] = (uint32_t)(starts[i] - last_start);
    }
}

static size_t last_marked(portion tile, const uint64_t *marks)
{
    size_t i = (tile.length - 1) / 64;
    while (!marks[i])
        i--;
    return tile.start + i * 64 + floor_log2(marks[i]);
}

static void invert(uint64_t *marks, size_t length)
{
    for (size_t i = 0; i < length; i += 64)
        marks[i / 64] ^= UINT64_MAX >> (64 - min_u64(length - i, 64));
}

static void select_tile(void *user, size_t index)
{
    select_run *run = user;
    portion tile = portion_of(run->views[VIEW_IN].length, TILE, index);
    uint64_t marks[TILE_MARKS];
    size_t count = mark_tile(run, tile, marks), own_last = count ? last_marked(tile, marks) : 0;

    turnstile_enter(&run->gate, index);
    size_t place = run->kept, last_kept = run->last_kept;
    run->kept += count;
    run->last_kept = max_u64(last_kept, own_last);
    turnstile_leave(&run->gate, index);

    pack_columns(run, tile, marks, place);
    if (run->views[VIEW_OUT_LENGTHS].data)
        write_lengths(run->views[VIEW_OUT_LENGTHS].data, tile, marks, count, place, last_kept);
    if (run->work->partitions) {
        invert(marks, tile.length);
        pack_columns(run, tile, marks, run->all_kept + tile.start - place);
    }
}

static void run_selection(const task_call *call)
{
    select_run run = {.work = call->arguments, .views = call->views};
    size_t length = call->views[VIEW_IN].length, tiles = divide_up(length, TILE);
    crew threads = crew_for_bytes(call->threads, 2 * length * shoal_type_size(run.work->type));
    if (run.work->partitions)
        crew_for(threads, tiles, count_tile, &run);
    crew_for(threads, tiles, select_tile, &run);

    uint32_t *lengths = call->views[VIEW_OUT_LENGTHS].data, *count = call->views[VIEW_COUNT].data;
    if (lengths && run.kept)
        lengths[run.kept - 1] = (uint32_t)(length - run.last_kept);
    if (count)
        *count = (uint32_t)run.kept;
}

shoal_status selection_run_natively(shoal_stream *stream, const selection *job)
{
    static const shoal_predicate is_set = {SHOAL_COMPARE_NOT_EQUAL, {SHOAL_U32}};
    const shoal_predicate *keep = job->mask.buffer ? &is_set : job->keep;
    shoal_view other = job->out_values.buffer ? job->out_values : job->out_indices;
    select_task work = {job->in.type, keep ? keep->value.type : job->in.type, other.type, !keep,
                        job->partitions};
    if (keep)
        work.test = key_test_for(work.tested_type, predicate_range(keep));
    return task_record(stream, &(task){"select/cpu",
                                       run_selection,
                                       &work,
                                       sizeof work,
                                       {job->in, job->mask, job->values, job->out, other,
                                        job->out_lengths, job->out_count}});
}
