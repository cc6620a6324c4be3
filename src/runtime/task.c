#include "runtime/task.h"

#include "runtime/buffer.h"

/* The command's ranges are those of each view that is given, and after a counted one those of its
 * count and its fault word. */
enum { MOST_RANGES = 3 * TASK_VIEWS };

typedef struct recorded_task {
    void (*run)(const task_call *call);
    struct {
        uint64_t length;
        bool given, counted;
    } views[TASK_VIEWS];
    uint64_t arguments[];
} recorded_task;

static void run_task(const command *self, crew threads)
{
    const recorded_task *work = self->task.data;
    const command_range *range = self->ranges;
    task_call call = {threads, work->arguments};
    for (size_t i = 0; i < TASK_VIEWS; i++) {
        if (!work->views[i].given)
            continue;
        task_view *view = &call.views[i];
        *view = (task_view){range_memory(range++), work->views[i].length};
        if (!work->views[i].counted)
            continue;
        uint32_t count = *(const uint32_t *)range_memory(range++);
        uint32_t *fault = (uint32_t *)range_memory(range++);
        if (count > view->length)
            *fault = count;
        view->length = min_u64(view->length, count);
    }
    work->run(&call);
}

shoal_status task_record(shoal_stream *stream, const task *work)
{
    if (stream->rehearsing)
        return SHOAL_OK;
    recorded_task *kept = arena_alloc(&stream->batch->memory, sizeof *kept + work->argument_size);
    if (!kept)
        return fail_no_memory();
    kept->run = work->run;
    memcpy(kept->arguments, work->arguments, work->argument_size);

    command_range ranges[MOST_RANGES];
    command next = {COMMAND_TASK, .ranges = ranges, .label = work->label, .task = {run_task, kept}};
    for (size_t i = 0; i < TASK_VIEWS; i++) {
        shoal_view view = work->views[i], fault;
        if (!view.buffer)
            continue;
        kept->views[i].given = true;
        kept->views[i].length = view.length;
        ranges[next.range_count++] =
            view_range(view, USAGE_STORAGE_READ | (view.read_only ? 0 : USAGE_STORAGE_WRITE));
        if (!view.count_buffer)
            continue;
        kept->views[i].counted = true;
        TRY(stream_count_fault_word(stream, view, &fault));
        ranges[next.range_count++] = view_range(view_count(view), USAGE_STORAGE_READ);
        ranges[next.range_count++] = view_range(fault, USAGE_STORAGE_WRITE);
    }
    return stream_record(stream, &next);
}
