/* The compile environment. */
#ifndef SHOAL_COMPILE_ENV_H
#define SHOAL_COMPILE_ENV_H

#include <shoal/env.h>

/* Leaves features off and tightens limits, as shoal_device_desc describes. */
void env_restrict(shoal_env *env, shoal_features disabled, const uint64_t *limits);

/* All that a compile may see of `env`. What cannot change the SPIR-V or the reflection is set to
 * one fixed value, so devices that differ only there share their modules. */
shoal_env env_for_front_end(const shoal_env *env);

#endif
