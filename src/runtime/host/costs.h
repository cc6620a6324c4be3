/* The times that calls on host streams have taken, and what follows from them. */
#ifndef SHOAL_RUNTIME_HOST_COSTS_H
#define SHOAL_RUNTIME_HOST_COSTS_H

#include "runtime/host/call.h"

/* Below this many bytes the CPU is done before a device has answered, so nothing is measured. */
#define LEAST_MEASURED (64 * KIB)

/* Where to run a call whose arrays have this many bytes: SHOAL_PLACE_CPU or SHOAL_PLACE_DEVICE. */
shoal_place costs_choose(unsigned kind, uint64_t bytes);

void costs_record(unsigned kind, uint64_t bytes, shoal_place place, uint64_t nanoseconds);

/* After a device has failed such a call, it has to earn its next try afresh. */
void costs_forget_device(unsigned kind, uint64_t bytes);

/* The shared device has turned out to be no GPU, so no later choice is for it. */
void costs_rule_out_device(void);

#endif
