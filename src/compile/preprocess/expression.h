/* Integer expressions, as in #if and in layout qualifiers. */
#ifndef SHOAL_COMPILE_PREPROCESS_EXPRESSION_H
#define SHOAL_COMPILE_PREPROCESS_EXPRESSION_H

#include "base/map.h"
#include "compile/preprocess/scanner.h"

/* Gives NULL, or what is wrong. `names` maps a name to its int64_t; with none, any name is 0. */
const char *pp_evaluate(const pp_token *tokens, size_t count, const map *names, int64_t *value);

#endif
