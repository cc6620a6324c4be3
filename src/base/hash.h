#ifndef SHOAL_BASE_HASH_H
#define SHOAL_BASE_HASH_H

#include "base/util.h"

/* XXH3. It is the same in every process, so it may be stored. Chain runs through `seed`. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

#endif
