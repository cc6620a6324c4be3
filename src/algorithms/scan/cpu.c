#include "algorithms/scan/cpu.h"

#include "algorithms/scan/loops.h"

#define TILE_BYTES (128 * KIB)
#define LEAST_STREAMED (16 * MIB)
#define FETCHED_AHEAD (8 * KIB)

typedef struct scan_task {
    native_fold how;
    bool exclusive;
} scan_task;

typedef struct scan_run {
    turnstile gate;
    fold_state before; /* Of the tile whose turn it is. */
    const scan_task *work;
    const void *in;
    void *out;
    size_t length, tile;
} scan_run;

static fold_state scan_elements(const native_fold *how, scan_span span, fold_state before)
{
    const scan_loops *loops = scan_loops_for(how->type);
    if (how->kind == FOLD_REALS)
        return (fold_state){.real = loops->sums_of_reals(span, before.real)};
    return (fold_state){how->kind == FOLD_RANKS ? loops->least_ranks(span, &how->ranks, before.bits)
                                                : loops->sums(span, before.bits)};
}

static void scan_portion(const scan_run *run, portion part, fold_state before, bool is_cached)
{
    const native_fold *how = &run->work->how;
    bool widens = how->in_type != how->type;
    bool streams = !widens && run->in != run->out &&
                   run->length * shoal_type_size(how->type) >= LEAST_STREAMED;
    size_t step = widens ? WIDENED : part.length;
    uint64_t room[WIDENED];
    for (size_t done = 0; done < part.length; done += step) {
        portion piece = {part.start + done, min_u64(step, part.length - done)};
        scan_span span = {widens ? fold_widen(how, run->in, piece, room)
                                 : element_at(run->in, how->type, piece.start),
                          element_at(run->out, how->type, piece.start),
                          piece.length,
                          run->work->exclusive,
                          streams,
                          is_cached || widens ? 0 : FETCHED_AHEAD};
        before = scan_elements(how, span, before);
    }
}

static void scan_tile(void *user, size_t index)
{
    scan_run *run = user;
    const native_fold *how = &run->work->how;
    portion tile = portion_of(run->length, run->tile, index);
    bool is_last = tile.start + tile.length == run->length;
    fold_state own = is_last ? fold_identity(how) : fold_portion(how, run->in, tile);

    turnstile_enter(&run->gate, index);
    fold_state before = run->before;
    run->before = fold_combine(how, before, own);
    turnstile_leave(&run->gate, index);
    scan_portion(run, tile, before, !is_last);
}

static void run_scan(const task_call *call)
{
    const scan_task *work = call->arguments;
    size_t length = call->views[0].length, size = shoal_type_size(work->how.type);
    scan_run run = {.before = fold_identity(&work->how),
                    .work = work,
                    .in = call->views[0].data,
                    .out = call->views[1].data,
                    .length = length,
                    .tile = TILE_BYTES / size};
    /* Threads read their tiles twice, and win that back only if each has more than one. */
    crew threads = crew_for_bytes(call->threads, length * size / 2);

    /* Floats keep to the tiles on one thread too, so that they round the same way. */
    if (threads.count == 1 && work->how.kind != FOLD_REALS)
        scan_portion(&run, (portion){0, length}, run.before, false);
    else
        crew_for(threads, divide_up(length, run.tile), scan_tile, &run);
}

shoal_status scan_natively(shoal_stream *stream, const fold *how, shoal_view in, shoal_view out,
                           bool exclusive)
{
    scan_task work = {native_fold_of(how->op, how->in_type, how->type), exclusive};
    return task_record(stream, &(task){"scan/cpu", run_scan, &work, sizeof work, {in, out}});
}
