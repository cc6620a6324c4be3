#include "json.h"

#include <ctype.h>

json_t *json_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *plain = formatted("%s", text);
    for (char *c = plain; *c; c++)
        if (!isascii(*c))
            *c = '?';
    return json_string(plain);
}

json_t *json_size(uint64_t size)
{
    return size > INT64_MAX ? json_real((double)size) : json_integer((json_int_t)size);
}

json_t *json_object_of(const json_member *members)
{
    json_t *object = json_object();
    for (; members->key; members++)
        if (members->value)
            json_object_set_new(object, members->key, members->value);
    return object;
}

json_t *json_features(shoal_features features)
{
    json_t *names = json_array();
    for (shoal_feature feature = 0; feature < SHOAL_FEATURE_COUNT; feature++)
        if (features & SHOAL_FEATURE_BIT(feature))
            json_array_append_new(names, json_string(shoal_feature_name(feature)));
    return names;
}

bool print_json(json_t *value)
{
    if (!value)
        return fail(NULL, "out of memory");
    json_dumpf(value, stdout, JSON_INDENT(2));
    json_decref(value);
    putchar('\n');
    return true;
}
