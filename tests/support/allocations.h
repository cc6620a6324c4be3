/* Counts, and can fail, the calls that the library and the test make to malloc(), calloc() and
 * realloc(). The linker redirects them in any program that includes this. Drivers' own calls are
 * not seen. */
#ifndef SHOAL_TESTS_ALLOCATIONS_H
#define SHOAL_TESTS_ALLOCATIONS_H

#include <stdbool.h>
#include <stdint.h>

uint64_t allocations_made(void);

/* Asked before each one, which fails if it gives true. */
extern bool (*_Atomic allocation_fails)(void);

#endif
