/* Counts the calls that the library and the test make to malloc(), calloc() and realloc(). The
 * linker redirects them in any program that includes this. Drivers' own calls are not seen. */
#ifndef SHOAL_TESTS_ALLOCATIONS_H
#define SHOAL_TESTS_ALLOCATIONS_H

#include <stdint.h>

uint64_t allocations_made(void);

#endif
