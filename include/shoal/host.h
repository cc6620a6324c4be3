/* One call on plain C arrays, with no objects to manage.
 *
 *     shoal_sort(SHOAL_HOST, &(shoal_sort_desc){.keys = shoal_array(SHOAL_F32, depths, n)});
 *
 * Every algorithm takes a host stream in place of a device's, and then takes arrays in place of
 * views of buffers. Such a call returns with its results in the arrays, and reports itself what a
 * later wait would. Any number of threads may make such calls at once. */
#ifndef SHOAL_HOST_H
#define SHOAL_HOST_H

#include "dispatch.h"
#include "module.h"

/* A view of `length` elements of the caller's memory, which is aligned for their type. It can be
 * sliced, cast, counted by another array and made read_only, and is only for a host stream. */
SHOAL_API shoal_view shoal_array(shoal_type type, const void *data, uint64_t length);

typedef enum shoal_place {
    /* Whichever has proved quicker for such a call, transfers included. If the device is lost or
     * out of memory, the CPU finishes the call, unless that needs a driver. */
    SHOAL_PLACE_BEST,
    SHOAL_PLACE_CPU,   /* Native C, on the arrays themselves. No driver is loaded. */
    SHOAL_PLACE_DEVICE /* shoal_device_open_shared(), through pooled buffers. */
} shoal_place;

/* Needs no destroying, and is only for the algorithms and the functions of this header. */
SHOAL_API shoal_stream *shoal_host_stream(shoal_place place);
#define SHOAL_HOST shoal_host_stream(SHOAL_PLACE_BEST)

/* Where this thread's last successful call on a host stream ran; at first, SHOAL_PLACE_BEST. */
SHOAL_API shoal_place shoal_last_place(void);

/* Compiles a kernel or finds it in the cache, and runs it over arrays. Those that it uses are
 * uploaded, and those that it writes are read back. With SHOAL_PLACE_BEST it runs on the shared
 * device, and its twin, if it has one, stands in when that fails or has no driver. */
SHOAL_API shoal_status shoal_run(shoal_stream *host_stream, const shoal_kernel_desc *kernel,
                                 const shoal_launch *launch);

/* Gives back the buffers and scratch memory that are kept for later calls on host streams. */
SHOAL_API void shoal_host_trim(void);

/* shoal_write() and shoal_read() between doubles and a view of f32, or on a host stream an array of
 * f32. Values round to the nearest float, and infinities and NaNs stay what they are. If a finite
 * value would become infinite, nothing is written and SHOAL_ERROR_RANGE names it. */
SHOAL_API shoal_status shoal_write_f64(shoal_stream *stream, shoal_view to, const double *data,
                                       uint64_t length);
SHOAL_API shoal_status shoal_read_f64(shoal_stream *stream, shoal_view from, double *data);

#endif
