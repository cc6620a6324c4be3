/* A graph is a batch that is never submitted. A replay submits a copy, with its updates applied. */
#ifndef SHOAL_RUNTIME_GRAPH_H
#define SHOAL_RUNTIME_GRAPH_H

#include "runtime/arguments.h"
#include "runtime/stream.h"

#include <shoal/graph.h>

/* What a recorded dispatch was made from. */
typedef struct dispatch_origin {
    const shoal_kernel *kernel;
    arguments given;
    bool by_user; /* Not a pass of an algorithm. */
} dispatch_origin;

/* An address among a dispatch's values. */
typedef struct graph_address {
    uint64_t offset; /* Into the role's allocation. */
    argument_slot *slot;
    uint64_t place; /* In the slot's bytes. */
} graph_address;

/* The part that one allocation of the recording plays, and what plays it now. */
typedef struct graph_role {
    allocation *recorded;
    allocation *current;         /* Held, unless it is `recorded`. */
    allocation *in_copy;         /* In the copy that is being made. */
    const argument_slot *values; /* Changed values, which each copy uploads for itself. */
    bool is_report;              /* Kernels report in it, so each copy has its own. */
    bool is_pinned;              /* Its address is stored where the graph cannot change it. */
    ARRAY(graph_address) addresses;
} graph_role;

typedef ARRAY(const command *) dispatch_list;

/* An encoded copy, which can be submitted again while the graph's state matches its own. */
typedef struct graph_variant {
    batch *copy;
    text state;
    bool is_encoded;
    uint64_t last_use; /* A serial. */
} graph_variant;

enum { GRAPH_VARIANTS = 4 };

struct shoal_graph {
    atomic_uint references; /* The user's, and one for each batch that replays it. */
    shoal_device *device;
    batch *recording; /* Its arena holds the arrays below. */
    uint64_t dispatches;

    ARRAY(graph_role *) roles;
    map role_of;  /* From the address of the recorded allocation. */
    map role_now; /* From that of the current one. */
    dispatch_list by_user;
    map by_label; /* To a dispatch_list of those. */

    /* All that updates have changed: each role's allocation, then the values that were set. */
    text state;
    bool state_is_stale;
    bool values_changed;
    graph_variant variants[GRAPH_VARIANTS];
};

static inline graph_role *graph_role_of(const shoal_graph *graph, const allocation *recorded)
{
    return map_find(&graph->role_of, &recorded, sizeof(allocation *));
}

/* Refuses a graph whose buffers are no longer those that it recorded. */
shoal_status graph_check_buffers(const shoal_graph *graph);

/* Records the graph's commands, as they now are, into the stream's batch. It needs a bracket, and
 * the graph must outlive that batch's run. */
shoal_status graph_copy_into(shoal_stream *stream, shoal_graph *graph);

/* Has the stream's batch keep the graph alive. */
shoal_status graph_hold(shoal_stream *stream, shoal_graph *graph);

#endif
