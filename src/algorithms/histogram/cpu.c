/* Each thread counts tiles in a table of its own, and the tables are then added up. If the
 * counts are not spread, the first table is the output itself. */
#include "algorithms/common/native.h"
#include "algorithms/histogram/loops.h"

enum { VIEW_IN, VIEW_OUT, VIEW_TABLES };
enum { TILE = 1 << 15, BINS_AT_ONCE = 1 << 13 };

/* An element's work, in bytes read in order. */
enum { COST = 32 };

/* A table is worth clearing and adding up only if this many elements come to each count. */
enum { ELEMENTS_PER_COUNT = 8 };

/* Spread counts must stay in the first cache. */
enum { MOST_SPREAD = 2, MOST_SPREAD_COUNTS = 6000 };

typedef struct histogram_task {
    shoal_type type;
    bin_rules rules;
    size_t table_length;
    unsigned tables;
} histogram_task;

typedef struct histogram_run {
    const histogram_task *work;
    const task_view *views;
    unsigned tables;
    atomic_size_t next_tile;
} histogram_run;

static uint32_t *table_of(const histogram_run *run, size_t index)
{
    size_t in_output = !run->work->rules.spread;
    if (index < in_output)
        return run->views[VIEW_OUT].data;
    return (uint32_t *)run->views[VIEW_TABLES].data + (index - in_output) * run->work->table_length;
}

static void fill_table(void *user, size_t index)
{
    histogram_run *run = user;
    const histogram_task *work = run->work;
    task_view in = run->views[VIEW_IN];
    size_t counts = run->views[VIEW_OUT].length << work->rules.spread;
    uint32_t *table = memset(table_of(run, index), 0, counts * sizeof *table);
    for (portion tile; (tile = portion_of(in.length, TILE, run->next_tile++)).length;)
        histogram_loops_for(work->type)
            ->count(element_at(in.data, work->type, tile.start), tile.length, &work->rules, table);
}

static void add_tables(void *user, size_t index)
{
    const histogram_run *run = user;
    unsigned spread = run->work->rules.spread;
    portion bins = portion_of(run->views[VIEW_OUT].length, BINS_AT_ONCE, index);
    uint32_t *out = (uint32_t *)run->views[VIEW_OUT].data + bins.start;
    if (spread)
        memset(out, 0, bins.length * sizeof *out);
    for (unsigned table = !spread; table < run->tables; table++) {
        const uint32_t *counts = table_of(run, table) + (bins.start << spread);
        for (size_t i = 0; i < bins.length << spread; i++)
            out[i >> spread] += counts[i];
    }
}

static void run_histogram(const task_call *call)
{
    histogram_run run = {call->arguments, call->views};
    size_t bins = call->views[VIEW_OUT].length;
    crew threads = crew_for_bytes(call->threads, call->views[VIEW_IN].length * COST);
    run.tables = (unsigned)min_u64(run.work->tables, threads.count);
    crew_for(threads, run.tables, fill_table, &run);
    crew_for(crew_for_bytes(call->threads, bins * (run.tables - 1) * COST),
             divide_up(bins, BINS_AT_ONCE), add_tables, &run);
}

shoal_status histogram_natively(shoal_stream *stream, const histogram_job *job)
{
    const bin_layout *layout = &job->layout;
    key_test counted = key_test_for(job->in.type, (key_range){layout->low, layout->span});
    histogram_task work = {job->in.type, {job->method, *layout, counted.order}};
    uint64_t counts = layout->bins, affordable = job->in.length / ELEMENTS_PER_COUNT;
    for (; work.rules.spread < MOST_SPREAD && 2 * counts <= min_u64(affordable, MOST_SPREAD_COUNTS);
         counts *= 2)
        work.rules.spread++;
    work.table_length = align_up(counts, HEAP_GRANULE / sizeof(uint32_t));
    work.tables = (unsigned)min_u64(max_u64(affordable / counts, 1), stream->device->threads.count);

    shoal_view tables;
    uint64_t in_scratch = work.tables - !work.rules.spread;
    TRY(stream_scratch_reused(stream, in_scratch * work.table_length * sizeof(uint32_t), &tables));
    return task_record(
        stream,
        &(task){"histogram/cpu", run_histogram, &work, sizeof work, {job->in, job->out, tables}});
}
