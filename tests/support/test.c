#include "support/test.h"

#include <malloc.h>

void check_status(shoal_status got, shoal_status expected, const char *words, const char *file,
                  int line)
{
    if (got != expected) {
        print_error("expected %s, but got %s: %s\n", shoal_status_name(expected),
                    shoal_status_name(got), got == SHOAL_OK ? "" : shoal_last_error());
        _fail(file, line);
    }
    check_contains(shoal_last_error(), words, file, line);
}

void check_contains(const char *string, const char *words, const char *file, int line)
{
    if (!strstr(string, words)) {
        print_error("expected \"%s\" in: %s\n", words, string);
        _fail(file, line);
    }
}

uint64_t setting(const char *name, uint64_t usual)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : usual;
}

size_t heap_in_use(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

/* SplitMix64. */
uint64_t random_next(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    return random_next(seed) % bound;
}

#ifdef __SANITIZE_THREAD__
/* The validation layer takes its own locks in more than one order. */
SHOAL_API const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "deadlock:libVkLayer_khronos_validation.so\n";
}
#endif

#ifdef __SANITIZE_ADDRESS__
/* The layer leaks cycles of its own state. It reports any Vulkan object that Shoal leaves. */
SHOAL_API const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libVkLayer_khronos_validation.so\n";
}
#endif
