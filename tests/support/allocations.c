#include "support/allocations.h"

#include <stdatomic.h>
#include <stddef.h>

static _Atomic uint64_t made;
bool (*_Atomic allocation_fails)(void);

uint64_t allocations_made(void)
{
    return made;
}

/* The linker's --wrap option sets these names. */
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#define WRAP(name, parameters, arguments)                                               \
    void *__real_##name parameters;                                                     \
    void *__wrap_##name parameters;                                                     \
    void *__wrap_##name parameters                                                      \
    {                                                                                   \
        made++;                                                                         \
        return allocation_fails && allocation_fails() ? NULL : __real_##name arguments; \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
