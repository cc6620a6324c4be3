/* Graphs: a stream's calls, recorded once and replayed at almost no cost to the host.
 *
 * A graph keeps alive the buffers, images and kernels that it uses, and has scratch memory of its
 * own. It is for one thread at a time. */
#ifndef SHOAL_GRAPH_H
#define SHOAL_GRAPH_H

#include "dispatch.h"

typedef struct shoal_graph shoal_graph;

/* Until shoal_graph_end(), the stream records its calls and does not run them. It takes dispatches,
 * algorithms, copies, fills, scopes, replays of other graphs, and writes of up to 32 KiB, whose
 * data is kept. Anything that needs the device to run, such as a read or a wait, is refused. So
 * are other threads' calls on a default stream, except the one that ends the recording. */
SHOAL_API shoal_status shoal_graph_begin(shoal_stream *stream);

/* Ends the recording, even on failure. With a NULL `graph` it is thrown away. */
SHOAL_API shoal_status shoal_graph_end(shoal_stream *stream, shoal_graph **graph);

SHOAL_API void shoal_graph_destroy(shoal_graph *graph);

/* Queues the recorded calls on any stream of the graph's device. It is refused once a buffer that
 * the graph uses has been resized. */
SHOAL_API shoal_status shoal_graph_replay(shoal_stream *stream, shoal_graph *graph);

/* What a name stands for in the first dispatch that shoal_graph_set() would change. The parameter
 * lives as long as the graph. */
SHOAL_API shoal_status shoal_graph_find(const shoal_graph *graph, const char *label,
                                        const char *name, shoal_parameter *parameter);

/* The next two change later replays, and leave those that are queued as they were. */

/* Changes numbers or bytes that were given to shoal_dispatch(): in each dispatch with this label,
 * or with a NULL label in each one that has such a parameter. */
SHOAL_API shoal_status shoal_graph_set(shoal_graph *graph, const char *label, shoal_arg arg);

/* Exchanges the parts that two buffers of one size and type play. If the graph uses only one of
 * them, the other takes its place. Addresses that were passed as arguments follow. A buffer that a
 * kernel reaches through an address stored in memory cannot be swapped. */
SHOAL_API shoal_status shoal_graph_swap(shoal_graph *graph, shoal_buffer *a, shoal_buffer *b);

#endif
