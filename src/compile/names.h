/* Naming a kernel's parameters. */
#ifndef SHOAL_COMPILE_NAMES_H
#define SHOAL_COMPILE_NAMES_H

#include <shoal/reflection.h>

/* The name that stands for the whole binding. */
const char *binding_name(const shoal_binding *binding);

/* The same, but a block that is only a wrapper goes by its one member, as in the kernel's code. */
const char *binding_name_in_code(const shoal_binding *binding);

#endif
