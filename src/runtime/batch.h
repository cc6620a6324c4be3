/* A run of commands that is submitted as one, with the barriers that their ranges call for and a
 * reference to everything that they use. */
#ifndef SHOAL_RUNTIME_BATCH_H
#define SHOAL_RUNTIME_BATCH_H

#include "base/map.h"
#include "runtime/heap.h"

/* Host work that follows a batch, in order: handing over data that was read, or looking for a fault
 * that a kernel reported. A failure is reported by the next wait on the batch's stream. */
typedef struct epilogue {
    shoal_status (*run)(shoal_device *device, const struct epilogue *self);
    const allocation *source; /* Mapped, and held by the batch. */
    uint64_t size;
    void *data;
} epilogue;

typedef struct held_object {
    void *object;
    void (*release)(void *object);
} held_object;

/* Commands that the driver runs between two of the host's; see interleave.h. */
typedef struct stretch {
    const command_list *commands;
    backend_recording *recording;
} stretch;

typedef struct batch {
    list_link link;
    shoal_stream *stream;
    backend_recording *recording;
    struct batch *replayed; /* An encoded batch that runs in the place of this empty one. */
    bool is_reusable;

    bool has_tasks;
    bool is_interleaved;      /* It was encoded as stretches, and not into `recording`. */
    ARRAY(stretch) stretches; /* Those past the used ones keep their recordings for later. */
    size_t stretches_used;

    arena memory; /* For whatever its commands and epilogues point to. */
    ARRAY(command) commands;
    ARRAY(epilogue) epilogues;
    ARRAY(held_object) objects;
    map allocations; /* From the allocation's address to its `tracked`. */
    map foreign;     /* From an application's handle to the `tracked` of its first wrapper. */
    list tracked;
    command_list sealed;

    /* An epoch is the commands between two barriers, which are free to overlap. */
    uint64_t epoch;
    size_t epoch_start;
    usage_mask epoch_usage;
    bool barrier_owed;
    bool writes_mapped_memory;
    bool is_timed;
    uint64_t barriers;
} batch;

/* A point that a batch can be wound back to. */
typedef struct batch_mark {
    size_t commands;
    size_t epilogues;
} batch_mark;

shoal_status batch_hold(batch *work, allocation *piece);
bool batch_holds(const batch *work, const allocation *piece);

/* Takes over a reference, even on failure. */
shoal_status batch_adopt(batch *work, void *object, void (*release)(void *object));

/* Appends a command, with a barrier if it must follow one of the current epoch. Its ranges are
 * copied, and the time taken does not depend on the length of the batch. */
shoal_status batch_add(batch *work, const command *next);

/* Has the next command follow all earlier ones. */
static inline void batch_owe_barrier(batch *work)
{
    work->barrier_owed = true;
}

batch_mark batch_position(const batch *work);
void batch_rewind(batch *work, batch_mark mark);

/* Gives the finished list. `after_others` says that earlier submissions may still be running. */
const command_list *batch_seal(batch *work, bool after_others, bool shared);

/* Records that the batch was submitted as `serial`, in all that it uses. */
void batch_stamp(const batch *work, const shoal_stream *stream, uint64_t serial);

/* Lets go of all that the batch holds, and leaves it empty. */
void batch_clear(batch *work);
void batch_free(batch *work, shoal_device *device);

#endif
