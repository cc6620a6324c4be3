/* What every test includes: cmocka, checks of a status, and seeded random numbers. */
#ifndef SHOAL_TESTS_TEST_H
#define SHOAL_TESTS_TEST_H

#include <shoal/shoal.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Clang does not define GCC's names for the sanitizers. */
#ifdef __has_feature
#if __has_feature(address_sanitizer) && !defined __SANITIZE_ADDRESS__
#define __SANITIZE_ADDRESS__ 1
#endif
#if __has_feature(thread_sanitizer) && !defined __SANITIZE_THREAD__
#define __SANITIZE_THREAD__ 1
#endif
#endif

/* The library's own fail() has the name of cmocka's, which fail_msg() uses. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Starts a test's definition. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(...) check_status((__VA_ARGS__), SHOAL_OK, "", __FILE__, __LINE__)

/* The call fails with `status`, and its message holds `words`. */
#define assert_refused(status, words, ...) \
    check_status((__VA_ARGS__), status, words, __FILE__, __LINE__)

#define assert_contains(string, words) check_contains(string, words, __FILE__, __LINE__)

void check_status(shoal_status got, shoal_status expected, const char *words, const char *file,
                  int line);
void check_contains(const char *string, const char *words, const char *file, int line);

/* The number in an environment variable, by which a long run scales a test up. */
uint64_t setting(const char *name, uint64_t usual);

/* The bytes taken from the C library's heap, by drivers too. A sanitizer's heap is not seen, and
 * there its leak check does the work. */
size_t heap_in_use(void);

/* The next number of the sequence that `seed` stands in, and the next below `bound`. */
uint64_t random_next(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t bound);

#endif
