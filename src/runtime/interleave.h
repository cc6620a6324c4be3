/* Batches that a software driver and the host run by turns, on the same mapped memory. */
#ifndef SHOAL_RUNTIME_INTERLEAVE_H
#define SHOAL_RUNTIME_INTERLEAVE_H

#include "runtime/device.h"

/* A timed batch is interleaved too, so that all of a device's times are on the host's clock. */
static inline bool must_interleave(const shoal_device *device, const batch *work)
{
    return device->info.native_algorithms && !device_is_cpu(device) &&
           (work->has_tasks || (work->is_timed && !device->shared));
}

/* Encodes each stretch of a sealed batch that is the driver's. */
shoal_status interleave_encode(shoal_device *device, batch *work);

/* Runs an encoded batch as `serial`, once all before it have retired. On return only a last
 * stretch of the driver's may still be running. The caller holds the submit lock. */
shoal_status interleave_submit(shoal_device *device, const batch *work, uint64_t serial);

#endif
