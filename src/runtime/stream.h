/* Recording into a stream.
 *
 * A call that records is bracketed by stream_begin() and stream_end(). Brackets nest, so an
 * algorithm makes ordinary calls such as shoal_dispatch() inside its own. The outermost one makes
 * the whole a unit: no other thread's commands come between, and on failure none of it runs. The
 * other functions here may only be called inside a bracket. */
#ifndef SHOAL_RUNTIME_STREAM_H
#define SHOAL_RUNTIME_STREAM_H

#include "runtime/device.h"
#include "runtime/scratch.h"

#include <shoal/buffer.h>
#include <shoal/stream.h>

typedef struct scope_stack {
    unsigned depth;
    uint64_t timed; /* A bit for each open scope. */
} scope_stack;

struct shoal_stream {
    shoal_device *device;
    const char *label;
    list_link link;
    saved_error fault; /* Under the queue's lock. */

    pthread_mutex_t lock; /* Recursive. */
    unsigned depth;
    batch *batch;
    batch_mark call_start;
    size_t batch_limit; /* The number of commands at which the batch is submitted. */
    uint64_t staged;    /* Bytes of temporary memory that the batch holds. */
    uint64_t serial;    /* Of its last submission. */
    arena call_memory;  /* Emptied when the outermost bracket ends. */
    scratch_space scratch;
    bool rehearsing;  /* Commands are to be left out; see shoal_rehearsal_begin(). */
    pthread_t holder; /* The thread that began the rehearsal or the graph. */
    shoal_stream_stats stats;

    /* What is put aside while the stream records into a batch of a graph's. */
    struct {
        batch *live; /* NULL at other times. */
        scratch_space scratch;
        unsigned scope_depth;
    } diverted;

    struct profiler *profiler; /* From when it is first started. */
    bool profiling;
    scope_stack scopes;
    scope_stack call_scopes; /* As they were when the outermost bracket began. */
    shoal_printer printer;
};

/* Whether it came from shoal_host_stream(). Such a stream has nothing but its address. */
static inline bool stream_is_host(const shoal_stream *stream)
{
    return stream && !stream->device;
}

/* A stream that holds no reference to its device. Neither call needs a bracket. */
shoal_status stream_create(shoal_device *device, const char *label, shoal_stream **stream);
void stream_destroy(shoal_stream *stream);

/* Throws away what has not been submitted. Needs no bracket, but no other thread may be near. */
void stream_discard(shoal_stream *stream);

/* Submits the stream's batch, or with a `piece` only a batch that uses it. Needs no bracket. */
shoal_status stream_submit_if_using(shoal_stream *stream, const allocation *piece);

/* Refuses a null stream, a host stream, a lost device, and a default stream that another thread
 * holds for a rehearsal or a graph. Only on success is stream_end() owed. */
shoal_status stream_begin(shoal_stream *stream);

/* The same for a call that records nothing, which any thread may therefore make. */
shoal_status stream_begin_anywhere(shoal_stream *stream);

/* Gives `status`, or the reason why a full batch could not be submitted. */
shoal_status stream_end(shoal_stream *stream, shoal_status status);

/* Submits now. What the call has recorded so far can no longer be taken back. */
shoal_status stream_flush(shoal_stream *stream);

/* Refuses, in a rehearsal or a graph, an `action` that needs the device to run. */
shoal_status stream_check_live(const shoal_stream *stream, const char *action);

/* Between these the stream, which has just been flushed, records into `other`, with fresh scratch
 * memory. The second gives `other` back. */
void stream_divert(shoal_stream *stream, batch *other);
batch *stream_restore(shoal_stream *stream);

shoal_status stream_record(shoal_stream *stream, const command *next);
shoal_status stream_add_epilogue(shoal_stream *stream, epilogue step);

/* Memory from the device's heap. If there is none, this waits for running work to give some back.
 */
shoal_status stream_allocate(shoal_stream *stream, heap_zone zone, uint64_t size,
                             allocation **piece);

/* The same, for memory that lasts until the current batch has run. */
shoal_status stream_temporary(shoal_stream *stream, heap_zone zone, uint64_t size,
                              allocation **piece);

/* A view of the first `size` bytes of an allocation that the batch holds, good until the outermost
 * bracket ends. */
shoal_status stream_view_of(shoal_stream *stream, allocation *piece, uint64_t size,
                            shoal_view *view);

/* Gives a view of `size` zeroed bytes, aligned for binding, in which kernels can report to the
 * host. `check` looks at them once the batch has run; its `data` should lie in the batch's arena.
 */
shoal_status stream_report_area(shoal_stream *stream, uint64_t size, epilogue check,
                                shoal_view *area);

/* Gives a view of one zeroed u32, aligned for binding, in which a kernel may store 1 plus the index
 * of an element of `view`. The next wait then fails, and says that the element has the `problem`,
 * which is a constant string. */
shoal_status stream_fault_word(shoal_stream *stream, shoal_view view, const char *problem,
                               shoal_view *word);

/* The fault word for a counted view. A kernel that finds the count past the view's length stores
 * the count there, and keeps within the view. */
shoal_status stream_count_fault_word(shoal_stream *stream, shoal_view counted, shoal_view *word);

/* The failure of a wait that timed out. */
shoal_status fail_still_running(const shoal_stream *stream, uint64_t timeout_ns);

#endif
