/* The threads that one piece of work may use: the caller, and `count` - 1 of a pool's. */
#ifndef SHOAL_BASE_CREW_H
#define SHOAL_BASE_CREW_H

#include <stddef.h>

typedef struct crew {
    struct pool *workers;
    unsigned count;
} crew;

/* As pool_for(). A crew of one needs no pool. */
void crew_for(crew threads, size_t count, void (*body)(void *user, size_t index), void *user);

#endif
