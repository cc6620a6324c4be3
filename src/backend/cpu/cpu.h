/* The back end that needs no driver. Whoever submits a list runs it, helped by the list's crew. */
#ifndef SHOAL_BACKEND_CPU_CPU_H
#define SHOAL_BACKEND_CPU_CPU_H

#include "backend/backend.h"

struct backend_pipeline {
    pipeline_twin twin;
};

/* Runs a dispatch's twin over its grid. */
void cpu_dispatch(const command *next, crew threads);

#endif
