/* Running WGSL that checks its own values. Drivers compile slowly, so a kernel holds many checks.
 */
#ifndef SHOAL_TESTS_WGSL_RUN_H
#define SHOAL_TESTS_WGSL_RUN_H

#include "wgsl/source.h"

/* Makes a kernel on the test's device, and validates its code. */
shoal_kernel *make_wgsl(shoal_kernel_desc desc);

/* Runs one workgroup of a module. Every `check(condition)` in it must be reached, and must hold
 * each time. The module may pass a number through u(), i(), f() or b() to hide it from every
 * compiler until run time. Group 3 is taken. */
void assert_checks(const char *source);

/* The same with the launch's grid and arguments, and the descriptor's options. */
void assert_checks_with(shoal_kernel_desc desc, shoal_launch launch);

/* Runs statements twice: as above, and as constant expressions, where `let` is `const`, `check` is
 * `const_assert`, and u() and the rest are constructors. `NEAR(a, b)` allows for rounding. */
void assert_checks_both_ways(const char *directives, const char *statements);

/* True if the device has the feature. Otherwise, the source must be refused by its name. */
bool has_feature_or_refuses(shoal_feature feature, const char *source);

#endif
