#include "algorithms/map/cpu.h"

#include "algorithms/map/loops.h"

enum { TILE = 1 << 14 };
enum { VIEW_EACH, VIEW_OUT, VIEW_GATHERED, VIEW_FAULT };

/* An element's work, in bytes read in order. */
enum { MASK_COST = 8, GATHER_COST = 32 };

typedef struct map_task {
    shoal_type type;
    key_test test;
} map_task;

static void map_tile(void *user, size_t index)
{
    const task_call *call = user;
    const map_task *work = call->arguments;
    const task_view *views = call->views;
    const map_loops *loops = map_loops_for(work->type);
    portion tile = portion_of(views[VIEW_EACH].length, TILE, index);
    if (!views[VIEW_GATHERED].data) {
        loops->mask(element_at(views[VIEW_EACH].data, work->type, tile.start), tile.length,
                    &work->test, element_at(views[VIEW_OUT].data, SHOAL_U32, tile.start));
        return;
    }
    size_t wrong =
        loops->gather(views[VIEW_GATHERED].data, views[VIEW_GATHERED].length,
                      element_at(views[VIEW_EACH].data, SHOAL_U32, tile.start), tile.length,
                      element_at(views[VIEW_OUT].data, work->type, tile.start));
    if (wrong)
        atomic_store((_Atomic uint32_t *)views[VIEW_FAULT].data, (uint32_t)(tile.start + wrong));
}

static void run_map(const task_call *call)
{
    size_t length = call->views[VIEW_EACH].length;
    uint64_t cost = call->views[VIEW_GATHERED].data ? GATHER_COST : MASK_COST;
    crew_for(crew_for_bytes(call->threads, length * cost), divide_up(length, TILE), map_tile,
             (void *)call);
}

shoal_status mask_natively(shoal_stream *stream, shoal_view in, shoal_view out,
                           const shoal_predicate *keep)
{
    map_task work = {in.type, key_test_for(in.type, predicate_range(keep))};
    return task_record(stream, &(task){"map/cpu", run_map, &work, sizeof work, {in, out}});
}

shoal_status gather_natively(shoal_stream *stream, shoal_view indices, shoal_view out,
                             shoal_view in)
{
    map_task work = {in.type};
    shoal_view fault;
    TRY(stream_fault_word(stream, indices, "is an index past the input", &fault));
    return task_record(stream,
                       &(task){"map/cpu", run_map, &work, sizeof work, {indices, out, in, fault}});
}
