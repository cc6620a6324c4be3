/* JSON output, over jansson. */
#ifndef SHOAL_CLI_JSON_H
#define SHOAL_CLI_JSON_H

#include "cli.h"

#include <jansson.h>

/* JSON holds only Unicode, so in text that is not UTF-8, each byte past ASCII becomes "?". */
json_t *json_text(const char *text);

json_t *json_size(uint64_t size);
json_t *json_features(shoal_features features);

typedef struct json_member {
    const char *key;
    json_t *value; /* NULL leaves the member out. */
} json_member;

/* Takes over the values. The list ends in an empty member. */
json_t *json_object_of(const json_member *members);

/* Prints a value and releases it. */
bool print_json(json_t *value);

#endif
