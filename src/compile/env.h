/* The compile environment. */
#ifndef SHOAL_COMPILE_ENV_H
#define SHOAL_COMPILE_ENV_H

#include <shoal/env.h>

/* Leaves features off and tightens limits, as shoal_device_desc describes. */
void env_restrict(shoal_env *env, shoal_features disabled, const uint64_t *limits);

#endif
