/* What the libFuzzer targets share. To run one:
 *
 *   CC=clang CXX=clang++ cmake --preset asan -B build/fuzz -DSHOAL_FUZZ=ON
 *   ninja -C build/fuzz fuzz_NAME
 *   build/fuzz/bin/fuzz_NAME -max_total_time=900 NEW-FOLDER SEED-FOLDER
 *
 * Each target says what seeds it takes. */
#ifndef SHOAL_TESTS_FUZZ_FUZZ_H
#define SHOAL_TESTS_FUZZ_FUZZ_H

#include <shoal/shoal.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : report_finding(#condition))

static inline _Noreturn void report_finding(const char *condition)
{
    (void)fprintf(stderr, "expected %s; the last error is: %s\n", condition, shoal_last_error());
    abort();
}

#endif
