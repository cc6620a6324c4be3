/* The one line of submissions that a device's streams share. Each gets the next serial, and starts
 * after those before it, so a stream is ordered after anything that has been submitted. */
#ifndef SHOAL_RUNTIME_QUEUE_H
#define SHOAL_RUNTIME_QUEUE_H

#include "runtime/batch.h"

typedef struct work_queue {
    pthread_mutex_t submit_lock;
    pthread_mutex_t retire_lock;
    pthread_mutex_t lock;                  /* For `spare`, `loss` and the streams' faults. */
    batch *running[BACKEND_MAX_IN_FLIGHT]; /* By serial. */
    list spare;
    _Atomic uint64_t submitted;
    _Atomic uint64_t retired; /* Finished, with its epilogues run and its references let go. */
    /* How far the back end's serial is ahead of ours, for those that are not retired. An
     * interleaved batch takes any number of its serials, or none. */
    _Atomic int64_t driver_lead;
    atomic_bool lost;
    saved_error loss;
} work_queue;

void queue_init(shoal_device *device);
void queue_destroy(shoal_device *device);

/* Fails once the device is lost, as one with a driver is to a forked child. */
shoal_status queue_check(shoal_device *device);

/* Marks the device as lost if `status` says so, and gives it back. */
shoal_status queue_note(shoal_device *device, shoal_status status);

/* Gives an empty batch, and takes back one that will not be submitted. */
shoal_status queue_take_batch(shoal_device *device, batch **work);
void queue_return_batch(shoal_device *device, batch *work);

/* `after_others` starts it with a barrier, for earlier submissions that may still be running. */
shoal_status queue_encode(shoal_device *device, batch *work, bool after_others);

/* Takes a batch that has commands or a replay. On failure it is still the caller's, unchanged. */
shoal_status queue_submit(shoal_device *device, batch *work, uint64_t *serial);

/* Sets `done` if the submission is retired in time. */
shoal_status queue_wait(shoal_device *device, uint64_t serial, uint64_t timeout_ns, bool *done);

/* Waits for it however long that takes. */
shoal_status queue_finish(shoal_device *device, uint64_t serial);

/* Reports, and forgets, the first failure of the stream's epilogues. */
shoal_status queue_take_fault(shoal_stream *stream);

#endif
