/* From the compile options to what the library compiles. */
#ifndef SHOAL_CLI_SOURCE_H
#define SHOAL_CLI_SOURCE_H

#include "cli.h"

/* For commands that open no device: the widest environment, or the portable one if asked. */
const shoal_env *deviceless_env(const options *parsed);

/* Reads the options, but no file. The constants' types are guesses until type_constants(). */
shoal_kernel_desc describe_kernel(const options *parsed);

/* Gives the constants the types that the kernel declares. Returns what is wrong, or NULL. */
const char *type_constants(const options *parsed, const shoal_env *env, shoal_kernel_desc *desc);

/* Its name, or its id if it has none. */
const char *constant_name(const shoal_constant *constant);

void print_warnings(const shoal_module *module);

#endif
