/* Compiling WGSL in tests, with no device. */
#ifndef SHOAL_TESTS_WGSL_SOURCE_H
#define SHOAL_TESTS_WGSL_SOURCE_H

#include "support/test.h"

/* WGSL written in place, as one line. */
#define WGSL(...) #__VA_ARGS__

/* A module whose entry point has these statements. */
#define MAIN(...) " @compute @workgroup_size(1) fn main() { " #__VA_ARGS__ " }"

/* Compiles for the widest environment. */
shoal_status try_wgsl(const char *source, shoal_module **module);

/* The module's code passes the SPIR-V validator. */
void assert_valid(const shoal_module *module, const shoal_env *env);

/* The source compiles to valid code with no warnings. */
void assert_compiles(const char *source);

typedef struct refusal {
    const char *source;
    const char *words; /* Of the first message, without the source line. */
} refusal;

void assert_rejected(const char *source, const char *words);
void assert_all_rejected(const refusal *cases, size_t count);

#endif
