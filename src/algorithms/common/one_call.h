/* The algorithms on a host stream. */
#ifndef SHOAL_ALGORITHMS_ONE_CALL_H
#define SHOAL_ALGORITHMS_ONE_CALL_H

#include "runtime/stream.h"

/* Each function, and the shoal_NAME_desc that it takes. */
/* clang-format off */
#define EACH_ALGORITHM(X) \
    X(reduce, reduce) X(argmin, extreme) X(argmax, extreme) X(scan, scan) \
    X(select, select) X(partition, select) X(unique, unique) X(run_length, run_length) \
    X(mask, mask) X(histogram, histogram) X(map, map) X(zip, zip) X(gather, gather) X(sort, sort)
/* clang-format on */

#define ALGORITHM_ID(name, desc) ALGORITHM_##name,
typedef enum algorithm_id { EACH_ALGORITHM(ALGORITHM_ID) ALGORITHM_COUNT } algorithm_id;

/* Calls the function again, on a device's stream and with views in place of the arrays. */
shoal_status one_call(shoal_stream *host_stream, algorithm_id id, const void *desc);

/* Starts the public function shoal_NAME(stream, desc). */
#define ALGORITHM_ENTRY(name, stream, desc)                  \
    do {                                                     \
        REQUIRE_DESC(desc);                                  \
        if (stream_is_host(stream))                          \
            return one_call(stream, ALGORITHM_##name, desc); \
    } while (0)

#endif
